//! The instructions that probe the stack, and how often they must.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use crate::mir::{Instruction, Operand};
use crate::proof::{ProbeStep, Probing};
use crate::targets::Config;

/// What a function may leave untouched when it calls another.
const LEFT_BYTES: i64 = 1024;
/// The extension of a register operand that leaves it as it is.
const WHOLE: &str = "24";

pub fn limits(config: &Config) -> Option<Probing> {
    let interval = config.stack_probe_interval()?;
    Some(Probing { reach: interval.max(LEFT_BYTES), left: LEFT_BYTES })
}

pub fn is_probe(instruction: &Instruction) -> bool {
    is_setup(instruction) && matches!(step(instruction), Some(ProbeStep::Touch))
}

/// The loop of an `alloca` is the program's own, and is there before the frame.
fn is_setup(instruction: &Instruction) -> bool {
    instruction.flags().contains("frame-setup")
}

pub fn step(instruction: &Instruction) -> Option<ProbeStep<'_>> {
    let opcode = instruction.opcode();
    if !matches!(opcode, "SUBXri" | "STRXui" | "LDRXui" | "SUBSXrx64" | "Bcc" | "B" | "ADDXri") {
        return None;
    }
    let operands: Vec<Operand> = instruction.operands().collect();
    let names: Vec<&str> = operands.iter().map(|operand| operand.value).collect();
    let results = operands.iter().map(|operand| if operand.is_def() { 'w' } else { 'r' });
    let is_goal = |operand: Operand| operand.physical().is_some_and(|name| name.starts_with('x'));
    Some(match (opcode, &names[..], results.collect::<String>().as_str()) {
        ("SUBXri", ["$sp", "$sp", _, shift @ ("0" | "12")], "wrrr") if is_setup(instruction) => {
            let amount = operands[2].immediate().filter(|amount| (1..4096).contains(amount))?;
            ProbeStep::Lower(if *shift == "0" { amount } else { amount << 12 })
        }
        ("STRXui", ["$xzr", "$sp", "0"], "rrr") | ("LDRXui", ["$xzr", "$sp", "0"], "wrr") => ProbeStep::Touch,
        ("SUBSXrx64", ["$xzr", "$sp", _, WHOLE, "$nzcv"], "wrrrw")
            if is_goal(operands[2]) && !operands[4].is_dead() =>
        {
            ProbeStep::Compare { goal: operands[2], is_reversed: false }
        }
        ("Bcc", [condition, _, "$nzcv"], "rrr") => {
            ProbeStep::Branch(outcomes(condition)?, operands[1].block()?)
        }
        ("B", [_], "r") => ProbeStep::Jump(operands[0].block()?),
        ("ADDXri", ["$sp", _, "0", "0"], "wrrr") if is_goal(operands[1]) => ProbeStep::Land(operands[1]),
        _ => return None,
    })
}

/// Two addresses in one stack compare alike with and without sign.
fn outcomes(condition: &str) -> Option<&'static [Ordering]> {
    Some(match condition {
        "0" => &[Equal],
        "1" => &[Less, Greater],
        "2" | "10" => &[Equal, Greater],
        "3" | "11" => &[Less],
        "8" | "12" => &[Greater],
        "9" | "13" => &[Less, Equal],
        _ => return None,
    })
}
