//! The reasons in a trace that was recovered rather than recorded. They say what changed, not why.

use std::fmt;

use serde::Serialize;

use crate::mir::{BlockId, FrameIndex};
use crate::report::{Direction, counted};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub(super) enum Observation {
    Blocks,
    Moved {
        from: BlockId,
        to: BlockId,
    },
    Frame,
    Headers,
    Offset {
        slot: FrameIndex,
        offset: i64,
    },
    Expanded {
        direction: Direction,
        slot: FrameIndex,
        instructions: usize,
    },
    Added {
        direction: Direction,
        slot: FrameIndex,
    },
    Renumbered {
        from: FrameIndex,
        to: FrameIndex,
    },
    Addressed {
        slot: FrameIndex,
    },
    Rewritten,
    Allocated,
    Folded {
        slot: FrameIndex,
    },
    Replaced {
        removed: usize,
        inserted: usize,
    },
    /// Nothing changed; the instruction is an access of the slot.
    Access {
        direction: Direction,
        slot: FrameIndex,
    },
    /// The input has no number for the slot, which was found by where it is.
    Recovered {
        slot: FrameIndex,
        home: String,
    },
}

impl fmt::Display for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun =
            |direction: &Direction| if *direction == Direction::Store { "store to" } else { "reload from" };
        match self {
            Self::Blocks => f.write_str("Blocks were added, removed, moved or renumbered."),
            Self::Moved { from, to } if from == to => {
                write!(f, "{from} moved to another place in the function.")
            }
            Self::Moved { from, to } => write!(f, "{from} moved to another place in the function, as {to}."),
            Self::Frame => f.write_str("The list of stack objects changed."),
            Self::Headers => f.write_str(
                "Live-in lists, successors, bundles and function properties were brought up to date.",
            ),
            Self::Offset { slot, offset } => write!(f, "{slot} is at offset {offset}."),
            Self::Expanded { direction, slot, instructions: 0 } => {
                write!(f, "This {} slot {} was removed.", noun(direction), slot.0)
            }
            Self::Expanded { direction, slot, instructions } => {
                write!(
                    f,
                    "This {} slot {} became {}.",
                    noun(direction),
                    slot.0,
                    counted(*instructions, "instruction")
                )
            }
            Self::Added { direction, slot } => write!(f, "A new {} slot {}.", noun(direction), slot.0),
            Self::Renumbered { from, to } => {
                write!(f, "What was in slot {} is now in slot {}.", from.0, to.0)
            }
            Self::Addressed { slot } => write!(f, "{slot} was replaced with its address."),
            Self::Rewritten => f.write_str("The instruction's operands or flags changed."),
            Self::Allocated => f.write_str("The instruction's registers were allocated."),
            Self::Folded { slot } => {
                write!(f, "The instruction now has slot {} in place of a register.", slot.0)
            }
            Self::Replaced { removed: 0, inserted } => {
                write!(f, "{} added.", counted(*inserted, "instruction"))
            }
            Self::Replaced { removed, inserted: 0 } => {
                write!(f, "{} removed.", counted(*removed, "instruction"))
            }
            Self::Replaced { removed, inserted } => {
                write!(f, "{} replaced by {inserted}.", counted(*removed, "instruction"))
            }
            Self::Access { direction, slot } => write!(f, "A {} slot {}.", noun(direction), slot.0),
            Self::Recovered { slot, home } => write!(f, "Slot {} is our number for {home}.", slot.0),
        }
    }
}
