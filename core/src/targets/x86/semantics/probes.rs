//! The instructions that probe the stack, or write to it only to make room.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::convention::is_setup;
use crate::mir::{Instruction, Operand};
use crate::proof::ProbeStep;

/// Whether it stores something that nothing will read.
pub fn is_filler(instruction: &Instruction) -> bool {
    let pushes_junk =
        || instruction.opcode() == "PUSH64r" && instruction.operand(0).is_some_and(|it| it.is_undef());
    is_setup(instruction) && pushes_junk() || matches!(step(instruction), Some(ProbeStep::Touch))
}

/// The loop of an `alloca` is the program's own, and is not marked as a prologue's.
pub fn step(instruction: &Instruction) -> Option<ProbeStep<'_>> {
    if !is_setup(instruction) {
        return None;
    }
    let operands: Vec<Operand> = instruction.operands().collect();
    let names: Vec<&str> = operands.iter().map(|it| it.value.trim_end_matches("(tied-def 0)")).collect();
    let roles: String = operands.iter().map(|operand| if operand.is_def() { 'w' } else { 'r' }).collect();
    let compares = || !operands[2].is_dead();
    Some(match (instruction.opcode(), &names[..], roles.as_str()) {
        ("SUB64ri32", ["$rsp", "$rsp", _, "$eflags"], "wrrw") => {
            ProbeStep::Lower(operands[2].immediate().filter(|bytes| (1..=i32::MAX.into()).contains(bytes))?)
        }
        ("LEA64r", ["$rsp", "$rsp", "1", "$noreg", _, "$noreg"], "wrrrrr") => {
            ProbeStep::Lower(-operands[4].immediate().filter(|bytes| (i32::MIN.into()..0).contains(bytes))?)
        }
        ("MOV64mi32", ["$rsp", "1", "$noreg", "0", "$noreg", "0"], "rrrrrr") => ProbeStep::Touch,
        ("CMP64rr", ["$rsp", "$r11", "$eflags"], "rrw") if compares() => {
            ProbeStep::Compare { goal: operands[1], is_reversed: false }
        }
        ("CMP64rr", ["$r11", "$rsp", "$eflags"], "rrw") if compares() => {
            ProbeStep::Compare { goal: operands[0], is_reversed: true }
        }
        ("JCC_1", [_, condition, "$eflags"], "rrr") => {
            ProbeStep::Branch(outcomes(condition)?, operands[0].block()?)
        }
        ("COPY" | "MOV64rr", ["$rsp", "$r11"], "wr") => ProbeStep::Land(operands[1]),
        _ => return None,
    })
}

/// Two addresses in one stack compare alike with and without sign.
fn outcomes(condition: &str) -> Option<&'static [Ordering]> {
    Some(match condition {
        "2" | "12" => &[Less],
        "3" | "13" => &[Equal, Greater],
        "4" => &[Equal],
        "5" => &[Less, Greater],
        "6" | "14" => &[Less, Equal],
        "7" | "15" => &[Greater],
        _ => return None,
    })
}
