//! What a target provides so that allocated code can be written and run for it.

mod c_convention;
mod operator;
pub mod simulator;

use std::fmt::{self, Write};

use arcstr::ArcStr;

pub use self::c_convention::{CConvention, assembly_file, block_label};
pub use self::operator::{ArithmeticOpcodes, Conditions, Operator, Relation, Spellings};
use self::simulator::{Launch, Simulator, THREADS};
use crate::mir::{BlockId, FrameIndex, Function};
use crate::regalloc::{RegisterFile, SpillSlot, ValueClass, ValueKind};
use crate::trace::Rewriter;

/// Writes MIR as it stands after register allocation: physical registers, frame indices and
/// spill pseudos, with no prologue. The target's ordinary lowerings do the rest.
pub trait Backend: Sync {
    /// As options spell it and as the page shows it, where the target has several machines.
    fn machine(&self) -> Option<(&'static str, &'static str)> {
        None
    }
    fn threads(&self) -> Threads;
    fn divides(&self) -> bool {
        true
    }
    /// The register that a variable of this name is.
    fn precolored(&self, _name: &str) -> Option<u8> {
        None
    }
    /// What the instruction for an operator asks of an allocator.
    fn demand(&self, _operator: Operator, _right_is_constant: bool) -> RegisterDemand {
        RegisterDemand::default()
    }
    /// The number of a register that [`Self::spell`] wrote, without its `$`.
    fn number(&self, name: &str) -> Option<u8> {
        name.trim_start_matches(char::is_alphabetic).parse().ok()
    }
    fn registers(&self, class: ValueClass) -> RegisterFile;
    /// How MIR writes a register that holds this kind of value.
    fn spell(&self, class: ValueClass, number: u8, kind: ValueKind) -> String;

    /// Where an input is when the function starts.
    fn input(&self, facts: &FunctionFacts, input: EntryValue) -> Location;
    /// Where a call's argument has to be.
    fn argument(&self, position: usize) -> Location;
    /// Where a call leaves its result.
    fn result(&self) -> Location {
        self.argument(0)
    }

    fn select(&self, facts: &FunctionFacts, body: &mut BodyText, instruction: MachineOperation);
    /// The `# RUN:` line and the IR module. Signatures past the last of `all_facts` are only called.
    fn module(&self, signatures: &[Signature], all_facts: &[FunctionFacts]) -> String;
    /// The keys of a function's YAML document, other than its name, slots and body.
    fn properties(&self, facts: &FunctionFacts) -> String;
    /// The rest of a slot's entry under `stack:`.
    fn slot(&self, slot: &SpillSlot) -> &'static str {
        if slot.kind == ValueKind::Array { "size: 8, alignment: 8" } else { "size: 4, alignment: 4" }
    }
    /// Registers that are live into a block beyond the program's own values.
    fn also_live(&self, _facts: &FunctionFacts, _is_entry: bool) -> &'static [&'static str] {
        &[]
    }

    /// The lowerings that follow, by LLVM's names for them.
    fn passes(&self) -> &'static [&'static str];
    /// Does whatever LLVM's allocator would do between one of them and the next.
    fn between_passes(&self, _rewriter: &mut Rewriter) {}

    /// A file for the machine's assembler. `uses_memory`: it needs the words of `M`.
    fn assembly(&self, _lowered: &[&Function], _uses_memory: bool) -> Option<String> {
        None
    }

    /// A machine that is about to enter a lowered function.
    fn simulator(&self, launch: Launch) -> Box<dyn Simulator>;
}

/// How many words `M` has. An address is taken modulo this.
pub const MEMORY_WORDS: i32 = 1 << 16;
/// The symbol of those words. No function can have this name.
pub const MEMORY_SYMBOL: &str = "M.words";

/// Registers are given by their numbers. The back end copes with any others, at the cost of copies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterDemand {
    /// The result overwrites the left operand.
    pub is_two_address: bool,
    /// Where the instruction has its result, its left and its right operand.
    pub works_in: [Option<u8>; 3],
    /// A bit for each register that no other value survives it in.
    pub destroys: u32,
}

/// How a machine runs a function, which decides what `tid` means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    /// A CPU: there is no `tid`.
    One,
    /// Every thread has registers of its own.
    Separate,
    /// Threads share the scalar registers and each has a lane of the vector ones.
    Lanes,
}

impl Threads {
    /// How many take part in a run.
    pub fn count(self) -> usize {
        if self == Self::One { 1 } else { THREADS }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub name: ArcStr,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: ArcStr,
    pub kind: ValueKind,
}

/// What a function is given when it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryValue {
    Parameter(usize),
    Thread,
}

/// What a back end needs to know about the function as a whole.
pub struct FunctionFacts<'a> {
    pub signature: &'a Signature,
    /// No function of the program calls it. On a GPU that makes it a kernel.
    pub is_root: bool,
    /// The most arguments that any of its calls passes, if it makes one.
    pub widest_call: Option<usize>,
    /// Its threads can take different branches.
    pub diverges: bool,
    /// Nothing in the program can write to an array.
    pub read_only: bool,
    pub slots: &'a [SpillSlot],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// By its number on the machine.
    Register(ValueClass, u8),
    Slot(ValueClass, FrameIndex),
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
pub enum MachineOperation<'a> {
    /// Comes before the inputs are moved to their homes.
    Enter,
    Move {
        to: Location,
        from: Location,
        kind: ValueKind,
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
    /// From the word of `M` at the sum of `address` and `offset`. Only where there is one thread.
    LoadWord {
        to: Location,
        address: Location,
        offset: i32,
    },
    StoreWord {
        address: Location,
        offset: i32,
        value: Location,
    },
    /// Comes before the arguments are moved into place.
    PrepareCall(&'a Signature),
    /// With the registers on offer that it overwrites.
    Call(&'a Signature, &'a [u8]),
    Branch {
        comparison: Relation,
        left: Location,
        right: Location,
        block: BlockId,
    },
    Jump {
        block: BlockId,
    },
    /// With the other values that are live out.
    Return(Option<Location>, &'a [Location]),
    /// Only in a function that diverges, which has no branches, jumps or returns but these.
    Mask(MaskStep),
}

/// Threads that share their instructions take a branch by waiting, switched off, until the code gets
/// to where it leads. Such a place has a number.
#[derive(Clone, Copy, Debug)]
pub enum MaskStep {
    /// Leaves on only the threads for which the comparison holds.
    Narrow { comparison: Relation, left: Location, right: Location },
    /// Switches to the threads that the last `Narrow` turned off.
    Others,
    /// The threads that are on will wait for this place.
    WaitFor(usize),
    /// Switches to the threads that wait for this place.
    Wake(usize),
    /// Goes back to the block if any thread is on.
    Repeat(BlockId),
    /// The threads that are on have their result, and wait for the end.
    Finish(Option<Location>),
    /// Switches them all on, and returns.
    End,
}

/// The text of a function's body so far.
#[derive(Default)]
pub struct BodyText {
    pub(crate) text: String,
    /// The source line of each instruction, in order.
    pub(crate) lines: Vec<u32>,
    pub(crate) line: u32,
}

impl BodyText {
    pub fn push(&mut self, instruction: fmt::Arguments) {
        self.text += "    ";
        // Writing to a string cannot fail.
        _ = self.text.write_fmt(instruction);
        self.text.push('\n');
        self.lines.push(self.line);
    }
}

/// Appends one instruction to a [`BodyText`], formatted as by `format!`.
macro_rules! emit {
    ($body:expr, $($format:tt)*) => {
        $body.push(format_args!($($format)*))
    };
}
pub(crate) use emit;
