//! Notices that a `.mir` file stops inside a function.

use memchr::memmem;

use super::Cleaned;
use crate::flow::Control;
use crate::mir::{Function, Text, count_lines, lines, yaml};
use crate::targets::TARGETS;
use crate::{Error, Result};

/// Where the last function starts and what it is called, if it is not whole.
fn find(text: &Text) -> Option<(usize, Option<String>)> {
    if text
        .trim_end()
        .lines()
        .rev()
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .is_some_and(|line| line == "...")
    {
        return None;
    }
    let start = memmem::rfind(text.as_bytes(), b"\n---").map_or(0, |newline| newline + 1);
    let last = text.substr(start..);
    let name = lines(&last)
        .find_map(|(_, line)| line.strip_prefix("name:"))
        .map(|name| yaml::unescaped(name).into_owned());
    // People leave out the closing `...` of what they write; llc never does, nor do those who wrote it above.
    let would_be_closed = text[..start].contains("\n...")
        || last.contains("\nexposesReturnsTwice:")
        || !last.contains("\nbody:") && last.starts_with("---");
    if !would_be_closed
        || last.trim() == "---"
        || Function::read(last, 1).is_ok_and(|function| ends_properly(&function))
    {
        return None;
    }
    Some((start, name))
}

/// The name of a file's only function, if the file stops inside it.
pub(crate) fn cut_first_function(text: &Text) -> Option<String> {
    find(text).filter(|&(start, _)| !text[..start].contains("\nbody:"))?.1
}

/// Takes the last function out if it is not whole. It is an error if no other is left.
pub(super) fn remove(cleaned: &mut Cleaned) -> Result<()> {
    let text = &cleaned.text;
    let Some((start, name)) = find(text) else { return Ok(()) };
    let line = (cleaned.first_line + count_lines(text.trim_end()) as i32).max(1) as u32;
    let place = name
        .as_ref()
        .map_or_else(|| "before the next function starts".to_owned(), |name| format!("inside {name}"));
    let error =
        Error::invalid(line, format!("the file stops {place}; that function and any after it are missing"));
    if !text[..start].contains("\nbody:") {
        return Err(error);
    }
    cleaned.text = text.substr(..start);
    cleaned.cut_off = Some((name.unwrap_or_default(), error));
    Ok(())
}

/// Whether the last block ends in a way that cannot fall off the function's end.
fn ends_properly(function: &Function) -> bool {
    let last = function.blocks().last().and_then(|block| function.instructions_reversed(block).next());
    last.is_some_and(|(id, instruction)| {
        let leaves = |control| matches!(control, Control::Jump | Control::Return);
        function.is_bundled(id)
            || leaves(Control::guess(instruction))
            || TARGETS.iter().any(|target| leaves(target.control(instruction)))
    })
}
