//! Writes instructions at one point, and the small edits that both lowerings make.

use std::fmt::{self, Display};

use super::mentions::Mentions;
use super::pseudo::Spill;
use super::registers::Register;
use crate::flow::{Control, first_terminator};
use crate::mir::{BlockId, Function, Instruction, InstructionId, LiveIn, Position};
use crate::targets::{Target, shared};
use crate::trace::Rewriter;

/// An insertion point, and the source location that new code there carries.
#[derive(Clone)]
pub struct Cursor {
    pub position: Position,
    location: String,
}

impl Cursor {
    pub fn without_location(position: Position) -> Self {
        Self { position, location: String::new() }
    }

    /// Takes the location of the first real instruction from `position` on.
    pub fn at(function: &Function, position: Position) -> Self {
        let Position::Before(first) = position else { return Self::without_location(position) };
        let next =
            std::iter::successors(Some(first), |&id| function.next(id)).find(|&id| !function[id].is_debug());
        Self { position, location: next.map(|id| shared::location(&function[id])).unwrap_or_default() }
    }

    /// `code` must have an operand after its opcode.
    pub fn emit(&self, rewriter: &mut Rewriter, code: impl Display) {
        rewriter.insert(self.position, format_args!("{code}{}", self.location));
    }

    pub fn emit_bare(&self, rewriter: &mut Rewriter, code: impl Display) {
        rewriter.insert(self.position, format_args!("{code}{}", self.location.trim_start_matches(',')));
    }

    pub fn emit_access(&self, rewriter: &mut Rewriter, code: impl Display, memory: impl Display) {
        rewriter.insert(self.position, format_args!("{code}{} :: {memory}", self.location));
    }

    /// Inserts a spill pseudo for a later phase to lower.
    pub fn emit_pseudo(&self, rewriter: &mut Rewriter, spill: &Spill, stack_pointer: Register) {
        let object = rewriter.function().frame().get(spill.slot);
        let memory = object.map(|object| spill.memory_operand(object, 0, 4).to_string()).unwrap_or_default();
        self.emit_access(rewriter, spill.text(stack_pointer), memory);
    }
}

/// `, flags $register` if `condition` holds, else nothing.
pub fn operand_if(condition: bool, flags: &'static str, register: Register) -> impl Display {
    fmt::from_fn(move |f| if condition { write!(f, ", {flags} {register}") } else { Ok(()) })
}

pub fn control(instruction: &Instruction) -> Control {
    super::Amdgpu.control(instruction)
}

/// The return, tail call or end of the program in each block that has one.
pub fn returns(function: &Function) -> impl Iterator<Item = (InstructionId, &Instruction)> {
    let last = |block| function.instructions_reversed(block).find(|(_, last)| !last.is_debug());
    function.blocks().iter().filter_map(last).filter(|(_, last)| control(last) == Control::Return)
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
    let users =
        rewriter.function().instructions().filter(|(_, each)| finder.find(each.text().as_bytes()).is_some());
    let mut renamed = String::new();
    for id in users.map(|(id, _)| id).collect::<Vec<_>>() {
        let instruction = &rewriter.function()[id];
        let (text, mut mentions, mut copied) = (instruction.text(), Mentions::of(instruction), 0);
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
