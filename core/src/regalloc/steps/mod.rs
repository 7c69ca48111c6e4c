//! What an allocator decided and why, as data.

mod recorder;
mod sentences;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize, Serializer};

pub(super) use self::recorder::Recorder;
use super::{OfferedRegister, VariableId, WorkingCode};

#[derive(Clone, Debug, PartialEq)]
pub struct AllocatorStep {
    /// Counted from zero. Spilling changes the code, so the allocator starts over on each new one.
    pub round: usize,
    /// The statement of that round's code that the step is about.
    pub statement: Option<usize>,
    pub line: Option<u32>,
    pub event: StepEvent,
    /// Farthest next use only.
    pub table: Option<RegisterTable>,
    /// Set if the student could have had another node taken.
    pub turn: Option<Turn>,
}

/// A point where a colouring takes one of several nodes or moves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// Its position in the order that the student can give.
    pub number: usize,
    /// The algorithm's own comes first. A move is its two nodes, as in `c=d`.
    pub choices: Vec<ArcStr>,
    pub chosen: usize,
}

/// An id, and what it is called.
#[derive(Clone, Debug, PartialEq)]
pub struct IdAndName<Id> {
    pub id: Id,
    pub text: ArcStr,
}

pub type NamedValue = IdAndName<VariableId>;
pub type NamedRegister = IdAndName<OfferedRegister>;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum StepEvent {
    /// A round begins, with spill code for the values that the last one gave up on.
    Start {
        spilled: Vec<NamedValue>,
        rematerialized: Vec<NamedValue>,
    },
    /// The value is live across a call, and no register on offer survives one.
    Clobbered {
        value: NamedValue,
    },
    /// Every register that the value may take is overwritten or taken while it is live.
    Cornered {
        value: NamedValue,
    },
    /// A two-address instruction. `survives`: its first operand is read again later.
    Tied {
        result: NamedValue,
        operand: NamedValue,
        survives: bool,
    },
    /// An instruction works in these registers, so those that are live across it cannot be there.
    FixedRegisters {
        registers: Vec<NamedRegister>,
        survivors: Vec<NamedValue>,
    },
    Victim(VictimChoice),
    Finish {
        stores: u32,
        reloads: u32,
        slots: usize,
    },

    Assign {
        value: NamedValue,
        register: NamedRegister,
        expired: Vec<NamedValue>,
    },
    /// After one pass, the registers that spill code gets.
    Reserved {
        registers: Vec<NamedRegister>,
    },

    Coalesce {
        kept: NamedValue,
        merged: NamedValue,
        significant: usize,
        colors: usize,
    },
    KeepCopy {
        to: NamedValue,
        from: NamedValue,
        significant: usize,
        colors: usize,
    },
    /// By George's test.
    CoalesceWithRegister {
        kept: NamedValue,
        merged: NamedValue,
    },
    RefuseMove {
        one: NamedValue,
        other: NamedValue,
        obstacle: MoveObstacle,
    },
    Freeze {
        value: NamedValue,
    },
    Simplify {
        value: NamedValue,
        degree: usize,
        colors: usize,
    },
    Color {
        value: NamedValue,
        register: NamedRegister,
        optimistic: bool,
    },
    ActualSpill {
        value: NamedValue,
    },

    Phi {
        value: NamedValue,
        arguments: Vec<NamedValue>,
    },
    /// A value is coloured where it is defined. `taken` are the registers of those live there.
    Define {
        value: NamedValue,
        register: NamedRegister,
        taken: Vec<NamedRegister>,
    },
    /// What is left of the φ-functions on one edge: each result, and its argument in another register.
    EdgeCopies {
        moves: Vec<(NamedValue, NamedValue)>,
    },

    Evict {
        value: NamedValue,
        register: NamedRegister,
        cause: Eviction,
        stored: bool,
    },
    /// A value that a loop does not change is stored before it, and stays in its register.
    Clean {
        value: NamedValue,
    },
    Reload {
        value: NamedValue,
        register: NamedRegister,
        constant: Option<i32>,
    },
    Execute {
        result: Option<(NamedValue, NamedRegister)>,
        freed: Vec<NamedValue>,
    },
    /// Registers are rearranged to be as a label expects them.
    Reconcile {
        label: ArcStr,
        stores: Vec<NamedValue>,
        moves: Vec<NamedValue>,
        reloads: Vec<NamedValue>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Eviction {
    Victim,
    Call,
    Instruction,
    IdleInLoop,
}

/// Why a move is not coalesced. Only interference is for good.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "by", rename_all = "kebab-case")]
pub enum MoveObstacle {
    Interference,
    Briggs { significant: usize, colors: usize },
    George { neighbor: NamedValue },
}

/// A point where a value has to give way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VictimChoice {
    /// Counts a function's choices from zero. An [`Overrule`] refers to it.
    pub decision: usize,
    /// The value that found no register, if it is one in particular.
    pub needed_by: Option<NamedValue>,
    /// The algorithm's own pick comes first.
    pub candidates: Vec<Candidate>,
    /// The position of the victim among them: zero unless overruled.
    pub chosen: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub value: NamedValue,
    pub score: Score,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "by", rename_all = "kebab-case")]
pub enum Score {
    End {
        line: u32,
    },
    /// Of an interval that is given without a program.
    LastPoint {
        point: u32,
    },
    /// `futile`: the range is no longer than its spill code would be.
    Cost {
        cost: u64,
        degree: usize,
        futile: bool,
    },
    /// `points`: how many places with too many live values it is in the way at. `pressure` values are
    /// live at this one, which has `room` registers.
    Relief {
        cost: u64,
        points: usize,
        pressure: usize,
        room: usize,
    },
    NextUse {
        distance: Distance,
    },
}

/// How far ahead a value is next read. Anything outside a loop is farther than all of the loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Distance {
    pub loop_exits: u32,
    pub statements: u32,
}

/// What the registers hold after a step.
#[derive(Clone, Debug, PartialEq)]
pub struct RegisterTable {
    pub entries: Vec<Resident>,
    /// Whether the statement has read its operands, so that distances count from after it.
    pub has_read: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resident {
    pub register: OfferedRegister,
    pub value: VariableId,
    /// Its slot does not hold this value, so evicting it costs a store.
    pub dirty: bool,
}

/// Picks the victim of one [`VictimChoice`]. It has no effect if that value is not a candidate there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Overrule {
    /// The function's position in the program.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<usize>", optional))]
    pub function: usize,
    pub decision: usize,
    pub victim: String,
}

impl WorkingCode {
    pub fn name(&self, value: VariableId) -> NamedValue {
        IdAndName { id: value, text: self.variable(value).name.clone() }
    }
}

impl VictimChoice {
    pub fn victim(&self) -> &Candidate {
        &self.candidates[self.chosen]
    }
}

impl<Id> Serialize for IdAndName<Id> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
