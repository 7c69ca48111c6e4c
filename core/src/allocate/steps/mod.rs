//! What an allocator decided and why, as data.

mod recorder;
mod sentences;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize, Serializer};

pub(super) use self::recorder::Recorder;
use super::code::{Code, Register, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Counted from zero. Spilling changes the code, so the allocator starts over on each new one.
    pub round: usize,
    /// The statement of that round's code that the step is about.
    pub statement: Option<usize>,
    pub line: Option<u32>,
    pub event: Event,
    /// Farthest next use only.
    pub table: Option<Table>,
}

/// A value or a register: its index, and what it is called.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub id: u32,
    pub text: ArcStr,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Event {
    /// A round begins, with spill code for the values that the last one gave up on.
    Start {
        spilled: Vec<Name>,
        rematerialized: Vec<Name>,
    },
    /// The value is live across a call, and no register on offer survives one.
    Clobbered {
        value: Name,
    },
    Victim(Choice),
    Finish {
        stores: usize,
        reloads: usize,
        slots: usize,
    },

    Assign {
        value: Name,
        register: Name,
        expired: Vec<Name>,
    },

    Coalesce {
        kept: Name,
        merged: Name,
        significant: usize,
        colors: usize,
    },
    KeepCopy {
        to: Name,
        from: Name,
        significant: usize,
        colors: usize,
    },
    Simplify {
        value: Name,
        degree: usize,
        colors: usize,
    },
    Color {
        value: Name,
        register: Name,
        optimistic: bool,
    },
    ActualSpill {
        value: Name,
    },

    Evict {
        value: Name,
        register: Name,
        cause: Eviction,
        stored: bool,
    },
    /// A value that a loop does not change is stored before it, and stays in its register.
    Clean {
        value: Name,
    },
    Reload {
        value: Name,
        register: Name,
        constant: Option<i32>,
    },
    Execute {
        result: Option<(Name, Name)>,
        freed: Vec<Name>,
    },
    /// Registers are rearranged to be as a label expects them.
    Reconcile {
        label: Name,
        stores: Vec<Name>,
        moves: Vec<Name>,
        reloads: Vec<Name>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Eviction {
    Victim,
    Call,
    IdleInLoop,
}

/// A point where a value has to give way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Choice {
    /// Counts a function's choices from zero. An [`Overrule`] refers to it.
    pub decision: usize,
    /// The value that found no register, if it is one in particular.
    pub needed_by: Option<Name>,
    /// The algorithm's own pick comes first.
    pub candidates: Vec<Candidate>,
    /// The position of the victim among them: zero unless overruled.
    pub chosen: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub value: Name,
    pub score: Score,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "by", rename_all = "kebab-case")]
pub enum Score {
    End {
        line: u32,
    },
    /// `futile`: the range is no longer than its spill code would be.
    Cost {
        cost: u64,
        degree: usize,
        futile: bool,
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
pub struct Table {
    pub entries: Vec<Entry>,
    /// Whether the statement has read its operands, so that distances count from after it.
    pub past: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub register: Register,
    pub value: Value,
    /// Its slot does not hold this value, so evicting it costs a store.
    pub dirty: bool,
}

/// Picks the victim of one [`Choice`]. It has no effect if that value is not a candidate there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overrule {
    /// The function's position in the program.
    #[serde(default)]
    pub function: usize,
    pub decision: usize,
    pub victim: String,
}

impl Code {
    pub fn name(&self, value: Value) -> Name {
        Name { id: value.0, text: self.variable(value).name.clone() }
    }
}

impl Choice {
    pub fn victim(&self) -> &Candidate {
        &self.candidates[self.chosen]
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
