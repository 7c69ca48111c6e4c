//! The functions that LLVM's outliner makes of repeated code, at `-Oz`. A spill that it moves there loses its comment.

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::Chunk;
use crate::listing::{Dialect, Line, words};
use crate::mir::{Function, count_lines};

/// The names, without Mach-O's underscore, of those that can hold no spill. `functions` are names and texts.
pub(super) fn without_frame_accesses(functions: &[(&str, &str)], dialect: &dyn Dialect) -> FxHashSet<String> {
    let may_spill = |line: Line| {
        let address = line.code.split_once(['[', '(']).map_or("", |(_, address)| address);
        line.code.contains(Function::OUTLINED)
            || words(address).any(|word| dialect.frame_registers().contains(&word))
    };
    let harmless = |&(name, text): &(&str, &str)| {
        let name = &name[name.find(Function::OUTLINED)?..];
        let mut instructions = text.lines().map(Line::new).filter(|line| line.is_instruction());
        (!instructions.any(may_spill)).then(|| name.to_owned())
    };
    functions.iter().filter_map(harmless).collect()
}

/// The first line that names an outlined function which may hold a spill, or which the file lacks.
pub(super) fn line_hiding_spills(chunk: &Chunk) -> Option<u32> {
    let is_harmless = |at: usize| {
        words(&chunk.text[at..]).next().is_some_and(|name| chunk.file.harmless_outlined.contains(name))
    };
    let is_code = |at: usize| {
        let start = chunk.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        start == 0 || Line::new(&chunk.text[start..at + Function::OUTLINED.len()]).is_instruction()
    };
    let at = memmem::find_iter(chunk.text.as_bytes(), Function::OUTLINED)
        .find(|&at| !is_harmless(at) && is_code(at))?;
    Some(chunk.line + count_lines(&chunk.text[..at]))
}
