//! Tells the checker whether a function has its frame yet, and whether a step is the one that builds it.

use super::{MAX_BYTES, is_built};
use crate::mir::{Function, Instruction, ObjectKind};
use crate::targets::shared::align;
use crate::targets::{Config, Pair};

pub fn has(function: &Function, test: impl Fn(&Instruction) -> bool) -> bool {
    function.instructions().any(|(_, each)| !each.is_debug() && test(each))
}

fn awaits_frame(function: &Function) -> bool {
    has(function, |each| each.has_frame_index() || each.opcode().starts_with("ADJCALLSTACK"))
}

/// Older releases have no flag for it, but on AArch64 they note then whether there is a red zone.
pub fn is_laid_out(function: &Function) -> bool {
    let properties = function.properties();
    let is_noted = match properties.text("frameInfo.isCalleeSavedInfoValid") {
        Some(_) => false,
        None if properties.flag("isDump") => properties.raw("frameInfo.stackSize").is_some(),
        None => properties.raw("machineFunctionInfo.hasRedZone").is_some() && properties.is_written_by_llc(),
    };
    is_built(function) || is_noted && !awaits_frame(function)
}

pub fn builds_frame(pair: Pair) -> bool {
    let Pair { before, after, .. } = pair;
    let has_virtuals = |function| has(function, Instruction::has_virtual_register);
    let properties = after.properties();
    match properties.text("frameInfo.isCalleeSavedInfoValid") {
        _ if has_virtuals(after) || pair.is_unchanged() => false,
        _ if is_laid_out(after) => true,
        Some(flag) => flag == "true",
        None if awaits_frame(after) || has_virtuals(before) => false,
        None => awaits_frame(before) || !properties.flag("isDump") && !properties.is_written_by_llc(),
    }
}

pub fn is_dynamic(function: &Function) -> bool {
    function.frame().objects().any(|object| object.kind == ObjectKind::VariableSized)
}

/// Whether the frame, once built, is sure to have a frame pointer, and a base pointer. No allocator may use them.
pub fn needs_pointers(Pair { before, config, .. }: Pair, stack_alignment: i64) -> (bool, bool) {
    let is_realigned = config.definition.attribute("no-realign-stack").is_none()
        && before.frame().objects().any(|object| object.alignment > stack_alignment && object.size > 0);
    let is_asked_for = match config.frame_pointer_policy() {
        Some("all") => true,
        Some("non-leaf" | "non-leaf-no-reserve") => before.properties().flag("frameInfo.hasCalls"),
        _ => false,
    };
    (is_asked_for || is_dynamic(before) || is_realigned, is_dynamic(before) && is_realigned)
}

/// Once the frame is built, the table can be followed only if the saves are known to be spill code.
pub fn has_unwind_table(Pair { before, after, .. }: Pair) -> bool {
    let has_directives = |function| has(function, |each| each.opcode() == "CFI_INSTRUCTION");
    let lists_saves = before.frame().objects().any(|object| object.callee_saved_register.is_some());
    match is_laid_out(before) {
        true => has_directives(before) && lists_saves && !before.properties().flag("isDump"),
        false => has_directives(after),
    }
}

/// Whether the function asks for a table that holds at every instruction, and LLVM then makes one.
pub fn unwinds_everywhere(config: &Config) -> bool {
    let has = |word| config.definition.has(word);
    has("uwtable") && !has("sync") && !has("minsize") && !config.triple.value.contains("apple")
}

/// A log does not give the frame's size, and its reader knows nothing of the arguments below the last object.
pub fn size_with_arguments(function: &Function, outgoing: i64, alignment: i64) -> i64 {
    let own = || function.frame().objects().filter(|object| !object.index.is_fixed());
    let depth = own().map(|object| object.offset.saturating_neg()).fold(0, i64::max).min(MAX_BYTES);
    align(depth + outgoing, own().map(|object| object.alignment).fold(alignment, i64::max))
}
