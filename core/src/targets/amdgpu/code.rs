//! The small questions and edits that both lowerings have.

use super::mentions::RegisterMentions;
use super::opcodes::control;
use super::registers::Register;
use crate::flow::{Control, first_terminator};
use crate::mir::{BlockId, Function, Instruction, InstructionId, LiveIn, Position};
use crate::targets::shared;
use crate::trace::Rewriter;

pub fn calls(function: &Function) -> impl Iterator<Item = (InstructionId, &Instruction)> {
    function.instructions().filter(|(_, each)| each.opcode() == "SI_CALL")
}

/// The return, tail call or end of the program in each block that has one.
pub fn returns(function: &Function) -> impl Iterator<Item = (InstructionId, &Instruction)> {
    let lasts = function.blocks().iter().filter_map(|block| function.last_code(block));
    lasts.filter(|(_, last)| control(last) == Control::Return)
}

/// The point before the terminators, in each block that returns.
pub fn exits(function: &Function) -> Vec<Position> {
    let blocks = returns(function).filter_map(|(id, _)| function.block(function.block_of(id)?));
    blocks.map(|block| first_terminator(function, block, &control)).collect()
}

pub fn add_live_ins(rewriter: &mut Rewriter, block: BlockId, registers: &[Register]) {
    shared::add_live_ins(rewriter, block, &as_live_ins(registers));
}

pub fn make_live_everywhere(rewriter: &mut Rewriter, registers: &[Register]) {
    make_live_from(rewriter, 0, registers);
}

/// Adds live-ins to the block at position `first` and to all later ones.
pub fn make_live_from(rewriter: &mut Rewriter, first: usize, registers: &[Register]) {
    let added = as_live_ins(registers);
    if added.is_empty() {
        return;
    }
    for position in first..rewriter.function().blocks().len() {
        shared::add_live_ins(rewriter, rewriter.function().blocks()[position].id, &added);
    }
}

fn as_live_ins(registers: &[Register]) -> Vec<LiveIn> {
    registers.iter().map(|register| LiveIn::new(register.name())).collect()
}

/// Sets a key of `machineFunctionInfo` to a register, or to none.
pub fn set_info_register(rewriter: &mut Rewriter, key: &str, register: Option<Register>) {
    let name = register.map(|register| register.to_string()).unwrap_or_default();
    rewriter.set_property_if_known(&format!("machineFunctionInfo.{key}"), format_args!("'{name}'"));
}

pub fn set_info_registers(rewriter: &mut Rewriter, key: &str, registers: &[Register]) {
    if !registers.is_empty() {
        let names: Vec<_> = registers.iter().map(|register| format!("'{register}'")).collect();
        rewriter
            .set_property(&format!("machineFunctionInfo.{key}"), format_args!("[ {} ]", names.join(", ")));
    }
}

/// Replaces every operand that is exactly `old`.
pub fn rename(rewriter: &mut Rewriter, old: Register, new: Register) {
    let (old_name, new_name) = (old.to_string(), new.to_string());
    let finder = memchr::memmem::Finder::new(&old_name);
    let mut renamed = String::new();
    for id in rewriter.function().select(|each| finder.find(each.text().as_bytes()).is_some()) {
        let instruction = &rewriter.function()[id];
        let (text, mut mentions, mut copied) = (instruction.text(), RegisterMentions::of(instruction), 0);
        renamed.clear();
        while mentions.any(|(register, _)| register == old) {
            let end = mentions.offset_in(instruction);
            let Some(head) = text[copied..end].strip_suffix(&old_name) else { continue };
            renamed.push_str(head.strip_suffix("renamable ").unwrap_or(head));
            renamed.push_str(&new_name);
            copied = end;
        }
        if copied > 0 {
            renamed.push_str(&text[copied..]);
            rewriter.rewrite(id, &renamed);
        }
    }
}
