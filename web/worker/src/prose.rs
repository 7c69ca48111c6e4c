//! A sentence with links, as data.

use serde::{Deserialize, Serialize};
use spillscope_core::engine::{BlockId, FrameIndex, InstructionId};

use crate::Panel;

pub type Prose = Vec<Phrase>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Phrase {
    Text(String),
    Strong(String),
    Code(String),
    Badge(FrameIndex),
    Link(Destination, String),
}

/// Where a click leads.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Destination {
    Instruction(InstructionId),
    /// That, with its slot pinned.
    Access(InstructionId, FrameIndex),
    /// A loop's header, in the panes and in Flow.
    Loop(BlockId),
    /// By the key that the setting `function` holds.
    Function(String),
    /// A pass of the log, with a slot pinned.
    Pass(usize, Option<FrameIndex>),
    /// By its virtual register.
    Value(String),
    /// As `Instruction` and `Pass`, still following the value that Why tells of.
    ValueAt(InstructionId),
    ValueInPass(usize, Option<FrameIndex>),
    Panel(Panel),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Bad,
    Warn,
    /// Of interest, and nothing wrong.
    Current,
}

impl Phrase {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }
}

impl Destination {
    /// An element that has this as `data-frame-index` pins it when clicked.
    pub fn slot(&self) -> Option<i32> {
        if let Self::Access(_, slot) = self { Some(slot.0) } else { None }
    }
}
