//! Prints an instruction as a book would: `r1 = r2 + r3`, `M[s0] = r1`.

use super::backend::{BRANCHES, OPCODES};
use crate::backend::Operator;
use crate::backend::simulator::explicit_operands;
use crate::mir::{Function, Instruction, Operand};

pub fn print(instruction: &Instruction) -> Option<String> {
    let words: Vec<String> = explicit_operands(instruction).iter().map(word).collect();
    let address = |base: &str, offset: &str| match offset.strip_prefix('-') {
        Some(magnitude) => format!("M[{base} - {magnitude}]"),
        None if offset == "0" => format!("M[{base}]"),
        None => format!("M[{base} + {offset}]"),
    };
    Some(match (instruction.opcode(), &words[..]) {
        ("COPY" | "CONSTANT", [to, from]) => format!("{to} = {from}"),
        ("LOAD" | "FROM_SLOT", [register, slot]) => format!("{register} = M[{slot}]"),
        ("STORE", [slot, register]) | ("TO_SLOT", [register, slot]) => format!("M[{slot}] = {register}"),
        ("GET_ELEMENT", [to, array, index]) => format!("{to} = {array}[{index}]"),
        ("SET_ELEMENT", [value, array, index]) => format!("{array}[{index}] = {value}"),
        ("GET_WORD", [to, base, offset]) => format!("{to} = {}", address(base, offset)),
        ("SET_WORD", [value, base, offset]) => format!("{} = {value}", address(base, offset)),
        ("CALL", [to, callee, arguments @ ..]) => format!("{to} = {callee}({})", arguments.join(", ")),
        ("GOTO", [target]) => format!("goto {target}"),
        ("LEAVE_FUNCTION", []) => "return".to_owned(),
        ("LEAVE_FUNCTION", [result]) => format!("return {result}"),
        (opcode, [first, second, third]) => match BRANCHES.meaning(opcode) {
            Some(relation) => format!("if {first} {} {second} goto {third}", Operator::Compare(relation)),
            None => format!("{first} = {second} {} {third}", OPCODES.meaning(opcode)?),
        },
        _ => return None,
    })
}

pub fn file(functions: &[&Function]) -> Option<String> {
    let mut text = String::new();
    for function in functions {
        text += &format!("{}:\n", function.name());
        let targets: Vec<_> = function
            .instructions()
            .flat_map(|(_, each)| each.operands().filter_map(|it| it.block()))
            .collect();
        for block in function.blocks() {
            if targets.contains(&block.id) {
                text += &format!("bb.{}:\n", block.id.0);
            }
            for (_, instruction) in function.instructions_in(block) {
                text += &format!("    {}\n", print(instruction)?);
            }
        }
    }
    Some(text)
}

fn word(operand: &Operand) -> String {
    match operand.frame_index() {
        Some(slot) => format!("s{}", slot.id()),
        None => operand.value.trim_start_matches(['$', '&', '%']).to_owned(),
    }
}
