//! What a `.mir` file states and a dump does not, as far as the dump's own instructions show it.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::mir::{FrameIndex, Instruction, ObjectKind, StackObject};

/// The alignment of the stack on every target that the checker knows.
const STACK_ALIGNMENT: u64 = 16;

/// The keys for a function with this `body`. Also names the register that each callee save keeps.
pub(super) fn properties(body: &str, objects: &mut [StackObject], is_laid_out: bool) -> String {
    let lines_with = |word: &'static str| {
        body.lines().filter(move |line| line.contains(word)).map(|line| Instruction::new(line.trim()))
    };
    let is_kernel = body.contains(" S_ENDPGM");
    let mut keys = String::from("isDump: true\n");
    if is_laid_out {
        let in_frame =
            || objects.iter().filter(|object| !object.index.is_fixed() && object.stack_id.is_none());
        let above = in_frame().map(|object| object.offset.saturating_add(object.size)).max().unwrap_or(0);
        let below = in_frame().map(|object| object.offset.saturating_neg()).max().unwrap_or(0);
        let extent = above.max(below).max(0).cast_unsigned();
        let size = if is_kernel || above > 0 && !body.contains("<regmask") {
            extent
        } else {
            extent.next_multiple_of(STACK_ALIGNMENT)
        };
        // The arguments of calls lie below the last object, so the unwind information knows better.
        let unwound = lines_with(" def_cfa_offset ")
            .filter_map(|line| line.text().rsplit(' ').next()?.parse::<u64>().ok());
        _ = writeln!(keys, "frameInfo:\n  stackSize: {}", unwound.fold(size, u64::max));
    }

    for save in lines_with("frame-setup ") {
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

    _ = writeln!(keys, "machineFunctionInfo:\n  isEntryFunction: {is_kernel}");
    let is_resource = |name: &&str| name.starts_with("sgpr") && name.matches('_').count() == 3;
    let scratch = lines_with("BUFFER_").filter(|access| access.text().contains("addrspace 5"));
    let resource = scratch
        .filter_map(|access| {
            Some(access.arguments().filter_map(|operand| operand.physical()).find(is_resource)?.to_owned())
        })
        .next();
    if let Some(resource) = resource.or_else(|| (!is_kernel).then(|| "sgpr0_sgpr1_sgpr2_sgpr3".to_owned())) {
        _ = writeln!(keys, "  scratchRSrcReg: '${resource}'");
        // A kernel adds its wave's offset to the resource that it was given, which is taken on trust.
        let base = resource.split('_').next();
        let mut additions =
            lines_with("S_ADD_U32").filter(|add| add.operand(0).and_then(|to| to.physical()) == base);
        if let Some(add) = additions.next().filter(|_| is_kernel && is_laid_out)
            && let Some(offset) = add.operand(2).and_then(|offset| offset.physical())
        {
            keys += "  argumentInfo:\n    privateSegmentBuffer: { reg: '$sgpr0_sgpr1_sgpr2_sgpr3' }\n";
            _ = writeln!(keys, "    privateSegmentWaveByteOffset: {{ reg: '${offset}' }}");
        }
    }
    let holders: BTreeSet<String> = lines_with("SI_SPILL_S32_TO_VGPR")
        .filter_map(|spill| Some(format!("'${}'", spill.operand(0)?.physical()?)))
        .collect();
    _ = writeln!(keys, "  wwmReservedRegs: [ {} ]", Vec::from_iter(holders).join(", "));
    keys
}
