//! The pushes, pops, moves of the stack pointer and directives that a frame is made of.

use super::WORD;
use super::reason::{Reason, Shared};
use super::registers::Register;
use crate::mir::{Flags, Function, Instruction, InstructionId, Position};
use crate::targets::emit::{Emitter, NewInstruction, Opcode, Value, marked};
use crate::trace::{Cause, Rewriter};

const fn setting_flags(name: &'static str) -> Opcode<'static> {
    Opcode { name, writes: &["eflags"], reads: &[] }
}

pub const ADD: Opcode = setting_flags("ADD64ri32");
pub const SUBTRACT: Opcode = setting_flags("SUB64ri32");
pub const AND: Opcode = setting_flags("AND64ri32");
pub const COMPARE: Opcode = setting_flags("CMP64rr");
pub const PUSH: Opcode = Opcode { name: "PUSH64r", writes: &["rsp"], reads: &["rsp"] };
pub const POP: Opcode = Opcode { name: "POP64r", writes: &["rsp"], reads: &["rsp"] };
pub const MOVE: Opcode = Opcode::named("MOV64rr");
pub const LEA: Opcode = Opcode::named("LEA64r");
const CFI: Opcode = Opcode::named("CFI_INSTRUCTION");
const SP: Register = Register::SP;

pub struct FrameWriter<'a> {
    pub rewriter: &'a mut Rewriter,
    pub emitter: Emitter,
    /// What marks the code as a prologue or an epilogue, or nothing.
    pub flag: &'static str,
    /// Whether the stack pointer is moved by `lea`, which leaves the flags alone.
    pub uses_lea: bool,
}

/// An addition to the stack pointer that is in the function already.
#[derive(Clone, Copy)]
pub struct StackAdjustment {
    pub id: InstructionId,
    pub bytes: i64,
}

impl FrameWriter<'_> {
    /// Starts a decision about the frame as a whole.
    pub fn because(&mut self, reason: Reason) {
        self.rewriter.because(Cause::FUNCTION, reason);
    }

    /// The same for a reason that holds on every CPU.
    pub fn as_usual(&mut self, reason: Shared) {
        self.rewriter.because(Cause::FUNCTION, reason);
    }

    pub fn emit(&mut self, code: NewInstruction<Register>) -> InstructionId {
        self.emitter.emit(self.rewriter, code.flag(self.flag))
    }

    pub fn emit_unmarked(&mut self, code: NewInstruction<Register>) -> InstructionId {
        self.emitter.emit(self.rewriter, code)
    }

    /// A directive for the unwinder.
    pub fn unwind(&mut self, directive: &str) {
        self.emit(CFI.code().with(Value::Text(directive)));
    }

    pub fn unwind_unmarked(&mut self, directive: &str) {
        self.emit_unmarked(CFI.code().with(Value::Text(directive)));
    }

    pub fn report_depth(&mut self, depth: i64) {
        self.as_usual(Shared::UnwindDepth { depth });
        self.unwind(&format!("def_cfa_offset {depth}"));
    }

    /// Adds to the stack pointer.
    pub fn adjust(&mut self, bytes: i64) {
        if self.uses_lea {
            self.emit(address(LEA.to(SP), SP, bytes));
        } else {
            self.emit(if bytes < 0 { SUBTRACT } else { ADD }.to(SP).with(SP).with(bytes.abs()).dead());
        }
    }

    /// Lowers the stack pointer; by one word, with a push of whatever `rax` holds.
    pub fn allocate(&mut self, bytes: i64) {
        if bytes == WORD {
            self.emit(PUSH.code().with(marked(Flags::UNDEF, Register::AX)));
        } else {
            self.adjust(-bytes);
        }
    }

    /// The move that precedes this point, but for debug values and one directive.
    pub fn previous_move(&self) -> Option<StackAdjustment> {
        let function = self.rewriter.function();
        let earlier = std::iter::successors(self.previous(), |&id| function.previous(id));
        let id = earlier.into_iter().find(|&id| !function[id].is_debug())?;
        StackAdjustment::at(
            if function[id].opcode() == CFI.name { function.previous(id)? } else { id },
            function,
        )
    }

    pub fn next_move(&self) -> Option<StackAdjustment> {
        let Position::Before(id) = self.emitter.position else { return None };
        StackAdjustment::at(id, self.rewriter.function())
    }

    pub fn previous(&self) -> Option<InstructionId> {
        match self.emitter.position {
            Position::Before(id) => self.rewriter.function().previous(id),
            Position::EndOf(block) => self.rewriter.function().block(block)?.last(),
        }
    }

    /// Removes a move that another takes over, with the directive that reports it.
    pub fn absorb(&mut self, StackAdjustment { id, .. }: StackAdjustment) {
        let function = self.rewriter.function();
        let directive = function.next(id).filter(|&next| reports_depth(&function[next]));
        for id in [id].into_iter().chain(directive) {
            if self.emitter.position == Position::Before(id) {
                self.emitter.position = past_debug_values(id, self.rewriter.function());
            }
            self.rewriter.remove(id);
        }
    }
}

impl StackAdjustment {
    fn at(id: InstructionId, function: &Function) -> Option<Self> {
        let instruction = &function[id];
        let sign =
            [(ADD.name, 1), (SUBTRACT.name, -1)].into_iter().find(|it| it.0 == instruction.opcode())?.1;
        let bytes = i32::try_from(instruction.immediate(2)?).ok()?;
        (instruction.operand(0)?.value == "$rsp").then(|| Self { id, bytes: sign * i64::from(bytes) })
    }
}

/// Appends the five operands of the address `base + offset`.
pub fn address(code: NewInstruction<Register>, base: Register, offset: i64) -> NewInstruction<Register> {
    code.with(base).with(1).with(Value::Text("$noreg")).with(offset).with(Value::Text("$noreg"))
}

/// The position of the next real instruction after `id`.
pub fn past_debug_values(id: InstructionId, function: &Function) -> Position {
    let values = std::iter::successors(function.next(id), |&id| function.next(id));
    function.after(values.take_while(|&id| function[id].is_debug()).last().unwrap_or(id))
}

fn reports_depth(instruction: &Instruction) -> bool {
    instruction.opcode() == CFI.name && instruction.operand_text()[1].contains("_cfa_offset ")
}
