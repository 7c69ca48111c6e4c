//! Makes a whole function of a lone `body:` or a few instructions.

use std::collections::{BTreeMap, BTreeSet};

use super::Cleaned;
use crate::mir::{BlockId, FrameIndex, Function, Instruction, MAX_FRAME_BYTES, ObjectKind, StackObject};
use crate::targets::{TARGETS, partial_readers};

/// Puts what is missing above the text and below it, so that its own lines keep their numbers.
pub(super) fn complete(cleaned: &mut Cleaned) {
    let text = cleaned.text.as_str();
    let has_key = |key: &str| {
        text.starts_with(key)
            || memchr::memmem::find(text.as_bytes(), format!("\n{key}").as_bytes()).is_some()
    };
    if has_key("--- |") || has_key("name:") {
        return;
    }
    let mut above = format!("name: {}\n", Function::PASTED);
    if !has_key("stack:") && !has_key("fixedStack:") && text.contains("stack.") {
        above += &stack_objects(text);
        cleaned.notes.push(
            "The paste has no `stack:`, so the sizes of its slots are taken from the instructions."
                .to_owned(),
        );
    }
    let is_marker = |line: &str| line.starts_with("---") || line.starts_with("...");
    let is_comment = |line: &str| line.trim_start().starts_with('#');
    let has_body = has_key("body:");
    if !has_body {
        above += "body: |\n";
        let first = text
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with(['#', ';']) && !is_marker(line));
        if !first.is_some_and(|line| line.starts_with("bb.")) {
            let unused = block_numbers(text).0.last().map_or(0, |last| last.saturating_add(1));
            above += &format!("  bb.{unused}:\n");
        }
    }
    // A `RUN:` line counts only at the very top, so the leading comments go there too.
    let comments = text
        .lines()
        .take_while(|line| line.trim().is_empty() || is_comment(line))
        .filter(|line| is_comment(line));
    let mut whole: String = comments.flat_map(|line| [line.trim_start(), "\n"]).collect::<String>() + &above;
    cleaned.first_line -= whole.lines().count() as i32;
    for line in text.lines() {
        let line = if is_marker(line) || is_comment(line) { "" } else { line };
        let indent = match line.trim_start() {
            "" => "",
            _ if has_body => "",
            code if code.starts_with("bb.") => "  ",
            _ => "    ",
        };
        whole.extend([indent, if has_body { line } else { line.trim_start() }, "\n"]);
    }
    cleaned.text = (whole + &missing_blocks(text)).into();
}

/// Empty blocks for those that `body` names but does not have.
pub(crate) fn missing_blocks(body: &str) -> String {
    let (defined, named) = block_numbers(body);
    named.difference(&defined).map(|number| format!("  bb.{number}:\n")).collect()
}

/// The blocks that a body defines, and those that its code names.
fn block_numbers(body: &str) -> (BTreeSet<u32>, BTreeSet<u32>) {
    let (mut defined, mut named) = (BTreeSet::new(), BTreeSet::new());
    for line in body.lines().map(code) {
        defined.extend(
            line.strip_prefix("bb.")
                .and_then(|label| label.split(['.', ' ', ':']).next()?.parse::<u32>().ok()),
        );
        named.extend(line.match_indices("%bb.").filter_map(|(at, _)| Some(BlockId::parse(&line[at..])?.0)));
    }
    (defined, named)
}

fn code(line: &str) -> &str {
    line.split(';').next().unwrap_or(line).trim()
}

/// `stack:` and `fixedStack:` for the objects that the instructions name.
pub(crate) fn stack_objects(body: &str) -> String {
    let mut objects: BTreeMap<FrameIndex, StackObject> = BTreeMap::new();
    for instruction in body.lines().map(code).map(Instruction::new) {
        for index in instruction.mentioned_frame_indices() {
            let object =
                objects.entry(index).or_insert_with(|| StackObject::new(index, ObjectKind::Default, 0, 4));
            let named = instruction.arguments().find(|operand| operand.frame_index() == Some(index));
            object.name = named
                .and_then(|operand| operand.value.splitn(3, '.').nth(2))
                .unwrap_or(&object.name)
                .to_owned();
            let memory = instruction.memory_operands().find(|operand| {
                operand.find('%').and_then(|at| FrameIndex::parse(&operand[at..])) == Some(index)
            });
            let reached = TARGETS.iter().find_map(|target| target.bytes_reached(&instruction));
            if named.is_some() {
                object.size = object.size.max(reached.unwrap_or(0).min(MAX_FRAME_BYTES));
            }
            let pseudo = partial_readers().find_map(|target| target.pseudo_slot(&instruction));
            let Some(bits) = memory.and_then(bits_moved).or_else(|| pseudo.as_ref()?.bits) else {
                object.size = object.size.max(4);
                continue;
            };
            let offset = memory
                .and_then(|operand| operand.split_once(" + ")?.1.split([',', ')']).next()?.parse().ok());
            let offset: u32 = offset.unwrap_or(0);
            object.size = object.size.max(i64::from(offset) + i64::from(bits.div_ceil(8)));
            if object.name.is_empty() && !index.is_fixed() {
                object.kind = ObjectKind::SpillSlot;
            }
            match pseudo {
                Some(slot) => object.stack_id = slot.stack_id.map(str::to_owned),
                None => {
                    object.alignment =
                        object.alignment.max(i64::from(bits.div_ceil(8).next_power_of_two().min(16)))
                }
            }
        }
    }
    stack_lists(&objects.into_values().collect::<Vec<_>>())
}

/// The width in a memory operand such as `(store (s64) into %stack.0)`.
fn bits_moved(memory: &str) -> Option<u16> {
    let (_, rest) = memory.split_once("(s")?;
    rest.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// `stack:` and `fixedStack:`, on one line each.
pub(crate) fn stack_lists(objects: &[StackObject]) -> String {
    let list = |key: &str, fixed: bool| {
        let items: Vec<String> = objects
            .iter()
            .filter(|object| object.index.is_fixed() == fixed)
            .map(StackObject::to_string)
            .collect();
        format!("{key}: [ {} ]\n", items.join(", "))
    };
    list("fixedStack", true) + &list("stack", false)
}
