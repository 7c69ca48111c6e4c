//! Prints the instructions that the back end and the frame lowering write, with the ABI's register names.

use super::{BRANCHES, IMMEDIATE_OPCODES, NAMES, OPCODES, number};
use crate::backend::block_label;
use crate::backend::simulator::explicit_operands;
use crate::mir::{Function, Instruction, Operand};

/// The other opcodes that are their own mnemonics.
const PLAIN: [&str; 7] = ["ADD", "SUB", "ADDI", "SLLI", "LUI", "SLTIU", "SLTU"];

pub fn print(function: &Function, instruction: &Instruction) -> Option<String> {
    let word = |operand: &Operand| match (operand.immediate(), operand.block(), number(operand)) {
        (Some(constant), ..) => Some(constant.to_string()),
        (_, Some(block), _) => Some(block_label(function, block)),
        (.., Some(number)) => Some(NAMES[number].to_owned()),
        _ => Some(operand.text.trim_start_matches("target-flags(riscv-call) ").strip_prefix('@')?.to_owned()),
    };
    let (opcode, operands) = (instruction.opcode(), explicit_operands(instruction));
    if opcode == "PseudoCALL" {
        return Some(format!("call {}", word(operands.first()?)?));
    }
    let words: Vec<String> = operands.iter().map(word).collect::<Option<_>>()?;
    let is_known = PLAIN.contains(&opcode)
        || OPCODES.meaning(opcode).or(IMMEDIATE_OPCODES.meaning(opcode)).is_some()
        || BRANCHES.meaning(opcode).is_some();
    Some(match (opcode, &words[..]) {
        ("PseudoRET", []) => "ret".to_owned(),
        ("PseudoBR", [target]) => format!("j {target}"),
        ("PseudoLLA", [to, symbol]) => format!("lla {to}, {symbol}"),
        ("COPY", [to, from]) => format!("mv {to}, {from}"),
        ("ADDI", [to, zero, constant]) if zero == NAMES[0] => format!("li {to}, {constant}"),
        ("LW" | "LD" | "SW" | "SD", [value, base, offset]) => {
            format!("{} {value}, {offset}({base})", opcode.to_lowercase())
        }
        _ if is_known => format!("{} {}", opcode.to_lowercase(), words.join(", ")),
        _ => return None,
    })
}
