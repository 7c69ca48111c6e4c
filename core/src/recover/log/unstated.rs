//! What a `.mir` file states and a dump does not, as far as the dump's own instructions show it.

use std::fmt::Write;

use crate::mir::{FrameIndex, ObjectKind, StackObject, instructions_with};
use crate::targets::partial_readers;

/// The alignment of the stack on every target that the checker knows.
const STACK_ALIGNMENT: u64 = 16;

/// The constant pool, from the lines above the first block. They leave out each value's type.
pub(super) fn constants<'a>(header: impl Iterator<Item = &'a str>) -> String {
    let entries = header.filter_map(|line| {
        let (number, rest) = line.strip_prefix("cp#")?.split_once(": ")?;
        let (value, alignment) = rest.rsplit_once(", align=")?;
        let [number, alignment] = [number, alignment].map(|digits| digits.parse::<u32>().ok());
        Some(format!(
            "  - {{ id: {}, value: '{}', alignment: {} }}\n",
            number?,
            value.replace('\'', "''"),
            alignment?
        ))
    });
    let entries: String = entries.collect();
    if entries.is_empty() { entries } else { format!("constants:\n{entries}") }
}

/// The keys for a function with this `body`. Also names the register that each callee save keeps,
/// and counts offsets as MIR does.
pub(super) fn properties(body: &str, objects: &mut [StackObject], is_laid_out: bool) -> String {
    let facts = partial_readers().find_map(|target| target.dump_facts(body, is_laid_out)).unwrap_or_default();
    let mut keys = String::from("isDump: true\n");
    for object in objects.iter_mut() {
        object.offset = object.offset.saturating_sub(facts.pushed_by_call);
    }
    if is_laid_out {
        let in_frame =
            || objects.iter().filter(|object| !object.index.is_fixed() && object.stack_id.is_none());
        let above = in_frame().map(|object| object.offset.saturating_add(object.size)).max().unwrap_or(0);
        let below = in_frame().map(|object| object.offset.saturating_neg()).max().unwrap_or(0);
        let extent = above.max(below).max(0).cast_unsigned();
        let size = if facts.is_entry || above > 0 && !body.contains("<regmask") {
            extent
        } else {
            extent.next_multiple_of(STACK_ALIGNMENT)
        };
        // The arguments of calls lie below the last object, so the unwind information knows better.
        let unwound = instructions_with(body, " def_cfa_offset ")
            .filter_map(|line| line.text().rsplit(' ').next()?.parse::<u64>().ok());
        let size = match &facts.prologue {
            Some(seen) => {
                seen.bytes.max(extent).next_multiple_of(seen.alignment) - facts.pushed_by_call.cast_unsigned()
            }
            None => unwound.fold(size, u64::max),
        };
        _ = writeln!(keys, "frameInfo:\n  stackSize: {size}");
    }

    for save in instructions_with(body, "frame-setup ") {
        let slots = save.mentioned_frame_indices();
        let registers = save
            .arguments()
            .filter(|operand| !operand.is_implicit())
            .filter_map(|operand| operand.physical());
        for (slot, register) in slots.zip(registers).collect::<Vec<(FrameIndex, &str)>>() {
            if let Some(object) =
                objects.iter_mut().find(|object| object.index == slot && object.kind == ObjectKind::SpillSlot)
            {
                object.callee_saved_register = Some(register.to_owned());
            }
        }
    }

    keys + &facts.keys
}
