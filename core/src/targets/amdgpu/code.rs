//! Writes instructions at one point, and the small edits that both lowerings make.

use std::fmt::{self, Display};

use super::pseudo::Spill;
use super::registers::Register;
use crate::flow::{Control, first_terminator};
use crate::mir::{BlockId, Function, Instruction, LiveIn, Position};
use crate::targets::Target;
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
        let location = next.and_then(|id| function[id].debug_location());
        Self { position, location: location.map(|location| [", ", location].concat()).unwrap_or_default() }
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

/// The point before the return, in each block that returns.
pub fn exits(function: &Function) -> Vec<Position> {
    let returns = |block| {
        function
            .instructions_reversed(block)
            .find(|(_, last)| !last.is_debug())
            .is_some_and(|(_, last)| control(last) == Control::Return)
    };
    function
        .blocks()
        .iter()
        .filter(|block| returns(block))
        .map(|block| first_terminator(function, block, &control))
        .collect()
}

pub fn add_live_ins(rewriter: &mut Rewriter, block: BlockId, registers: &[Register]) {
    let mut live_ins =
        rewriter.function().block(block).map(|block| block.live_ins.clone()).unwrap_or_default();
    let count = live_ins.len();
    for name in registers.iter().map(|register| register.name()) {
        if !live_ins.iter().any(|live_in| live_in.register == name) {
            live_ins.push(LiveIn::new(name));
        }
    }
    if live_ins.len() > count {
        rewriter.set_live_ins(block, live_ins);
    }
}

pub fn make_live_everywhere(rewriter: &mut Rewriter, registers: &[Register]) {
    for position in 0..if registers.is_empty() { 0 } else { rewriter.function().blocks().len() } {
        add_live_ins(rewriter, rewriter.function().blocks()[position].id, registers);
    }
}

/// Sets a key of `machineFunctionInfo` to a register, or to none.
pub fn set_info_register(rewriter: &mut Rewriter, key: &str, register: Option<Register>) {
    let name = register.map(|register| register.to_string()).unwrap_or_default();
    rewriter.set_property(&format!("machineFunctionInfo.{key}"), format_args!("'{name}'"));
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
    let (old, new) = (old.to_string(), new.to_string());
    let finder = memchr::memmem::Finder::new(&old);
    let mentions =
        rewriter.function().instructions().filter(|(_, each)| finder.find(each.text().as_bytes()).is_some());
    let mut renamed = String::new();
    for (id, instruction) in mentions.map(|(id, each)| (id, each.clone())).collect::<Vec<_>>() {
        let (text, mut copied) = (instruction.text(), 0);
        renamed.clear();
        for operand in instruction.operands().filter(|operand| operand.physical() == Some(&old[1..])) {
            let start = operand.value.as_ptr() as usize - text.as_ptr() as usize;
            renamed.extend([text[copied..start].trim_end_matches("renamable "), &new]);
            copied = start + old.len();
        }
        if copied > 0 {
            rewriter.rewrite(id, format_args!("{renamed}{}", &text[copied..]));
        }
    }
}
