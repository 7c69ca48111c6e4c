//! What is beyond the model, so that the verdict is unknown rather than wrong.

use super::convention::is_setup;
use super::memory;
use super::probes::is_filler;
use crate::Error;
use crate::isa::Traits;
use crate::mir::{Function, Instruction};
use crate::proof::AbiRules;
use crate::targets::Pair;
use crate::targets::frame::SavePoints;
use crate::targets::frame::progress::has;
use crate::targets::x86::registers::Register;
use crate::targets::x86::survey::register;
use crate::targets::x86::{ISA, support};

pub fn check(pair: Pair, convention: &AbiRules) -> Result<(), String> {
    let Pair { before, after, config } = pair;
    let unknown = |what: &str| Err(format!("The checker does not know {what}."));
    let refused = |error: Error| format!("The checker does not know {}.", error.message);
    match convention.frame {
        Some(_) => support::check_function(before, config),
        None => support::check_registers(before, config),
    }
    .map_err(refused)?;
    for (_, instruction) in before.code() {
        support::check_instruction(instruction, 0).map_err(refused)?;
        if convention.frame.is_some() && moves_pointer_unseen(instruction) {
            return unknown(&format!("what {} does to the stack", instruction.opcode()));
        } else if convention.had_frame() && reads_frame_unsized(instruction) {
            return unknown(&format!(
                "how much of the frame {} reads, as it has no memory operand",
                instruction.opcode()
            ));
        }
    }
    if convention.had_frame() && before.properties().flag("isDump") {
        return unknown("the passes after `prologepilog` in an x86 log; use two .mir files");
    }
    let is_unprinted = |each: &Instruction| each.text().contains("<unserializable cfi directive>");
    if has(before, is_unprinted) || has(after, is_unprinted) {
        return unknown(
            "how many bytes of arguments a landing pad skips, as llc cannot print that directive",
        );
    }
    if convention.builds_frame() && convention.frame.is_some_and(|frame| frame.red_zone > 0) {
        let entry = SavePoints::of(before, config).map_err(refused)?.entry;
        if !fillers_come_first(after, before.position(entry)) {
            return unknown("whether a push or probe that follows the program's own code hits the red zone");
        }
    }
    Ok(())
}

/// Whether it is opaque, and yet changes the stack pointer or borrows the base pointer.
fn moves_pointer_unseen(instruction: &Instruction) -> bool {
    let opcode = instruction.opcode();
    if instruction.is_inline_assembly() {
        return instruction
            .operands()
            .any(|operand| operand.is_def() && register(operand) == Some(Register::SP));
    }
    // Speculative load hardening keeps its state in the stack pointer's high bits.
    if opcode == "OR64rr" {
        return instruction.operand(0).and_then(register) == Some(Register::SP);
    }
    matches!(
        opcode,
        "RDFLAGS64" | "WRFLAGS64" | "PUSHF64" | "POPF64" | "LCMPXCHG16B_SAVE_RBX" | "MWAITX_SAVE_RBX"
    )
}

/// Whether it may read a spill slot that nothing identifies.
fn reads_frame_unsized(instruction: &Instruction) -> bool {
    let Some(info) = ISA.instruction(instruction.opcode()).filter(|info| info.has(Traits::LOADS)) else {
        return false;
    };
    let is_in_frame =
        |first| instruction.operand(first).is_some_and(|base| matches!(base.value, "$rsp" | "$rbp"));
    instruction.memory_operands().next().is_none()
        && !info.has(Traits::STORES)
        && memory::addresses(instruction, info).iter().any(|range| is_in_frame(range.start))
}

/// Whether whatever only makes room comes before all of the program's use of the frame.
fn fillers_come_first(function: &Function, entry: Option<usize>) -> bool {
    let is_prologue =
        |each: &Instruction| is_setup(each) || each.is_debug() || each.opcode() == "CFI_INSTRUCTION";
    let mut is_prologue_so_far = false;
    function.blocks().iter().enumerate().all(|(at, block)| {
        is_prologue_so_far |= Some(at) == entry;
        function.instructions_in(block).all(|(_, each)| {
            is_prologue_so_far &= is_prologue(each);
            is_prologue_so_far || !is_filler(each)
        })
    })
}
