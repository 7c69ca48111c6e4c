//! Why each PTX move is there.

use std::fmt;

use serde::Serialize;

use super::registers::{PtxClass, declared_type};
use crate::mir::{BlockId, FrameIndex};

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Reason {
    Declared { slot: FrameIndex, bits: i64 },
    Moved { slot: FrameIndex, is_reload: bool, class: PtxClass },
    Narrowed,
    Copied { class: PtxClass },
    SelfMove { register: String },
    PhiCopy { edge: BlockId },
    PhiReplaced,
    CycleBroken { register: String, spare: String },
    EdgeSplit { from: BlockId, to: BlockId, block: BlockId },
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declared { slot, bits } => write!(
                f,
                "PTX has as many registers as a program declares, so {slot} is simply one more: s{}, of type {}.",
                slot.id(),
                declared_type(*bits)
            ),
            Self::Moved { slot, is_reload, class } => write!(
                f,
                "{slot} is the register s{}, so this {} is a mov.{} and touches no memory.",
                slot.id(),
                if *is_reload { "reload" } else { "spill" },
                class.type_name.to_lowercase()
            ),
            Self::Narrowed => {
                f.write_str("The 2011 code picks the 32-bit move for a 64-bit integer register too.")
            }
            Self::Copied { class } => {
                write!(
                    f,
                    "Both registers have type .{}, which picks the move.",
                    class.type_name.to_lowercase()
                )
            }
            Self::SelfMove { register } => write!(f, "This moves {register} to itself, so it is dropped."),
            Self::PhiCopy { edge } => write!(f, "Sets the PHI's register on the way in from {edge}."),
            Self::PhiReplaced => {
                f.write_str("Every way into this block now sets the register, so the PHI is done.")
            }
            Self::CycleBroken { register, spare } => write!(
                f,
                "These PHIs exchange values, and each copy would overwrite another's source. {register} waits in {spare}."
            ),
            Self::EdgeSplit { from, to, block } => write!(
                f,
                "{from} ends in a conditional branch, so copies there would run whichever way it goes. Those for \
                 {to} get the new block {block}."
            ),
        }
    }
}
