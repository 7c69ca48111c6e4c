//! What a target provides so that the teaching language can be compiled for it.

use std::fmt::{self, Write};

use super::code::{Class, Input, Kind, Program, Signature};
use super::language::Threads;
use super::machine::{Launch, Machine};
use super::operator::{Comparison, Operator};
use super::registers::RegisterFile;
use super::slots::Slot;
use crate::trace::Rewriter;

/// Writes MIR as it stands after register allocation: physical registers, frame indices and
/// spill pseudos, with no prologue. The target's ordinary lowerings do the rest.
pub trait Backend: Sync {
    fn threads(&self) -> Threads;
    fn registers(&self, class: Class) -> RegisterFile;
    /// How MIR writes a register that holds this kind of value.
    fn spell(&self, class: Class, number: u8, kind: Kind) -> String;

    /// Where an input is when the function starts.
    fn input(&self, frame: &Frame, input: Input) -> Location;
    /// Where a call's argument has to be.
    fn argument(&self, position: usize) -> Location;
    /// Where a call leaves its result.
    fn result(&self) -> Location;

    fn select(&self, frame: &Frame, body: &mut Body, instruction: Selected);
    /// The `# RUN:` line and the IR module.
    fn module(&self, program: &Program, frames: &[Frame]) -> String;
    /// The keys of a function's YAML document, other than its name, slots and body.
    fn properties(&self, frame: &Frame) -> String;
    /// The rest of a slot's entry under `stack:`.
    fn slot(&self, slot: &Slot) -> &'static str {
        if slot.kind == Kind::Array { "size: 8, alignment: 8" } else { "size: 4, alignment: 4" }
    }
    /// Registers that are live into a block beyond the program's own values.
    fn also_live(&self, _frame: &Frame, _is_entry: bool) -> &'static [&'static str] {
        &[]
    }

    /// The lowerings that follow, by LLVM's names for them.
    fn passes(&self) -> &'static [&'static str];
    /// Does whatever LLVM's allocator would do between one of them and the next.
    fn between_passes(&self, _rewriter: &mut Rewriter) {}

    /// A machine that is about to enter a lowered function.
    fn machine(&self, launch: Launch) -> Box<dyn Machine>;
}

/// What a back end needs to know about the function as a whole.
pub struct Frame<'a> {
    pub signature: &'a Signature,
    /// No function of the program calls it. On a GPU that makes it a kernel.
    pub is_root: bool,
    /// The most arguments that any of its calls passes, if it makes one.
    pub widest_call: Option<usize>,
    /// Nothing in the program can write to an array.
    pub read_only: bool,
    pub slots: &'a [Slot],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// By its number on the machine.
    Register(Class, u8),
    Slot(Class, u32),
    Constant(i32),
    /// This parameter, in memory.
    Incoming(usize),
    /// This argument of the next call, in memory.
    Outgoing(usize),
    /// The thread's index, in no ordinary register.
    Thread,
}

/// An operation on machine locations. Outside a move or a return, each is a register or a constant.
#[derive(Clone, Copy, Debug)]
pub enum Selected<'a> {
    /// Comes before the inputs are moved to their homes.
    Enter,
    Move {
        to: Location,
        from: Location,
        kind: Kind,
    },
    Binary {
        to: Location,
        operator: Operator,
        left: Location,
        right: Location,
    },
    Load {
        to: Location,
        array: Location,
        index: Location,
    },
    Store {
        array: Location,
        index: Location,
        value: Location,
    },
    /// Comes before the arguments are moved into place.
    PrepareCall(&'a Signature),
    Call(&'a Signature),
    Branch {
        comparison: Comparison,
        left: Location,
        right: Location,
        block: usize,
    },
    Jump {
        block: usize,
    },
    Return(Option<Location>),
}

/// The text of a function's body so far.
#[derive(Default)]
pub struct Body {
    pub(super) text: String,
    /// The source line of each instruction, in order.
    pub(super) lines: Vec<u32>,
    pub(super) line: u32,
}

impl Body {
    pub fn push(&mut self, instruction: fmt::Arguments) {
        self.text += "    ";
        // Writing to a string cannot fail.
        _ = self.text.write_fmt(instruction);
        self.text.push('\n');
        self.lines.push(self.line);
    }
}

/// Appends one instruction to a [`Body`], formatted as by `format!`.
macro_rules! emit {
    ($body:expr, $($format:tt)*) => {
        $body.push(format_args!($($format)*))
    };
}
pub(crate) use emit;
