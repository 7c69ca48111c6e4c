//! Assembly text: its lines, and what a target has to say about them.

mod arithmetic;
pub(crate) mod cpu;
mod effects;
mod frame;
mod line;
mod routine;
mod row;
mod units;

pub use arithmetic::{CounterOperation, CounterRelation, CounterTerm, CounterTest, CounterWidth, Sum, Terms};
pub(crate) use effects::ValueBase;
pub use effects::{AddressValue, FrameAccess, LaneMove, LineEffects, RegisterValues};
pub use frame::{FrameConvention, FrameOrder};
pub use line::{Direction, Line, SPILL_AREA, SpillComment, Statement, immediate, starts_section, words};
pub use routine::{AccessRole, Routine, RoutineBlock, RoutineInstruction, Routines};
pub(crate) use row::{Disassembled, DisassemblyRow, RowLayout};
pub use units::Units;
pub(crate) use units::{CLASS_SIZE, MAX_CLASSES, PHYSICAL_UNITS};

use crate::Result;
use crate::flow::Control;
use crate::mir::{Function, IrFunction, Text};

/// Reads the instructions of one function, given what the registers hold before each.
pub type Interpreter<'a> = Box<dyn FnMut(Line<'a>, &RegisterValues) -> LineEffects + 'a>;

/// One assembly language.
pub trait Dialect: Sync {
    /// The triple of the file with this text.
    fn triple(&self, file: &str) -> &'static str;

    /// Whether no other processor's assembly could have this instruction.
    fn recognises(&self, _statement: &Statement) -> bool {
        false
    }

    /// Whether some of these lines are a disassembly that only this dialect can take apart.
    fn is_printed_in(&self, _lines: &str) -> bool {
        false
    }

    /// The functions of such a text. Nothing that follows here is asked about them.
    fn routines(&self, _text: &Text) -> Result<Routines> {
        Ok(Routines::default())
    }

    /// The directive of its own with which a file starts, if there is one.
    fn opening_directive(&self) -> Option<&'static str> {
        None
    }

    fn control(&self, _code: &str) -> Control {
        Control::Continues
    }

    /// Whether a jump stays in its function, and takes its target from a register or from memory.
    fn jumps_indirectly(&self, _statement: &Statement, _comment: &str) -> bool {
        false
    }

    /// The address to which a disassembled branch at `address` goes.
    fn destination(&self, branch: &Statement, _address: u64) -> Option<u64> {
        u64::from_str_radix(branch.last_operand().trim_start_matches("0x"), 16).ok()
    }

    /// Whether a jump after this instruction leaves the function, as it does once the frame is given up.
    fn precedes_tail_call(&self, _statement: &Statement) -> bool {
        false
    }

    /// Whether an instruction is of a kind with which a prologue starts to make its frame.
    fn opens_frame(&self, _statement: &Statement) -> bool {
        false
    }

    /// Whether an instruction is of a kind that fills the space up to an aligned address.
    fn is_padding(&self, statement: &Statement) -> bool {
        statement.mnemonic == "nop"
    }

    /// Whether an instruction names a label only to refer to the instruction there, and not to go to it.
    fn refers_back(&self, _code: &str) -> bool {
        false
    }

    /// What an instruction does to a loop's counter.
    fn operation(&self, _statement: &Statement) -> CounterOperation {
        CounterOperation::default()
    }

    /// The same for a line of code, in a dialect whose lines are not all statements.
    fn operation_in(&self, line: &str) -> CounterOperation {
        self.operation(&Statement::new(Line::new(line).code))
    }

    /// Whether an instruction is a call that may throw or never return.
    fn calls(&self, _statement: &Statement) -> bool {
        false
    }

    /// How many of the next instructions LLVM prints as part of this one, without comments of their own:
    /// a delay slot, or a clause.
    fn bundles(&self, _code: &str) -> usize {
        0
    }

    /// The instructions that spill to the lanes of a vector and reload from them, with no comment.
    fn lane_mnemonics(&self) -> &'static [&'static str] {
        &[]
    }

    /// `lanes` is the number of threads that run each instruction together.
    fn interpreter<'a>(&self, _function: &'a Function, _lanes: u32) -> Interpreter<'a> {
        Box::new(|_, _| LineEffects::default())
    }

    /// Whether an interpreter finds every register that is read or written, so that pressure can be counted.
    fn knows_every_register(&self) -> bool {
        false
    }

    /// The name in MIR of the register that has this number in debug info.
    fn dwarf_register(&self, _number: u16) -> Option<String> {
        None
    }

    /// What a call pushes on the stack.
    fn return_address_bytes(&self) -> i64 {
        0
    }

    /// `None` where spills cannot be found without LLVM's comments.
    fn frame(&self, _triple: &str) -> Option<&'static FrameConvention> {
        None
    }

    /// How a function's frame is ordered, if its code shows more of that than [`FrameConvention::order`] says.
    fn order(&self, _function: &Function) -> Option<FrameOrder> {
        None
    }

    /// Whether an instruction reads the value with which a function guards its stack.
    fn reads_guard(&self, _code: &str) -> bool {
        false
    }

    /// The names of the stack pointer and the frame pointer, on a target that outlines code.
    fn frame_registers(&self) -> &'static [&'static str] {
        &[]
    }

    /// The descriptor through which a function reaches its frame, on a target that has those.
    fn frame_descriptor(&self, _function: &Function) -> Option<Units> {
        None
    }

    /// Whether values are spilled to such a register by copying them.
    fn parks_in(&self, _register: Units) -> bool {
        false
    }

    /// What a file says of its functions, each given by its name and its text.
    fn declarations(&self, _file: &str, functions: &[(&str, &str)]) -> Declarations {
        Declarations { notes: Vec::new(), functions: vec![Declared::default(); functions.len()] }
    }
}

pub struct Declarations {
    /// What had to be assumed, each with the offset in the file of its cause.
    pub notes: Vec<(usize, String)>,
    pub functions: Vec<Declared>,
}

/// What directives, comments and metadata say of one function.
#[derive(Clone, Default)]
pub struct Declared {
    pub cpu: Option<String>,
    /// Whether `cpu` is only a guess from the instructions.
    pub is_cpu_assumed: bool,
    /// As for `-mattr`.
    pub features: String,
    /// The attributes that it was compiled with, as far as they show.
    pub definition: IrFunction,
    pub resources: StatedResources,
    pub totals: Vec<Total>,
    /// Whether a bundle that holds a spill has a comment for it.
    pub comments_bundles: bool,
}

/// What assembly says that a kernel takes, together with the functions it calls.
#[derive(Clone, Copy, Default)]
pub struct StatedResources {
    /// The registers used of the two classes of vector registers.
    pub vectors: Option<[u32; 2]>,
    /// The vector registers set aside, which is more than are used if the waves are capped.
    pub all_vectors: Option<u32>,
    /// The scalar registers together with the special ones.
    pub all_scalars: Option<u32>,
    pub shared_bytes: Option<u32>,
    pub waves: Option<u32>,
}

/// A figure that the file gives and that we count too.
#[derive(Clone)]
pub struct Total {
    pub measure: Measure,
    /// With its unit.
    pub what: &'static str,
    /// The key or comment that states it.
    pub key: &'static str,
    pub value: u32,
    /// Why our figure may be lower, and why higher.
    pub reasons: [&'static str; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    WordsStoredToLanes,
    WordsStoredElsewhere,
    BytesStored,
    BytesReloaded,
    MemoryBytes,
    /// Those of the first class, with this many that are reserved.
    Registers(u32),
    Waves,
}

impl Declared {
    pub fn total(&self, measure: Measure) -> Option<u32> {
        self.totals.iter().find(|total| total.measure == measure).map(|total| total.value)
    }
}
