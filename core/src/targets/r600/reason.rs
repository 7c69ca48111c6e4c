//! Why a private access became the moves that it did.

use std::fmt;

use serde::Serialize;

use crate::mir::FrameIndex;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Reason {
    Placed { slot: FrameIndex, first: i64, last: i64 },
    Direct { is_load: bool, index: i64 },
    Indirect { is_load: bool, index: i64, offset: String },
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [noun, preposition] = match self {
            Self::Direct { is_load: true, .. } | Self::Indirect { is_load: true, .. } => ["load", "from"],
            _ => ["store", "to"],
        };
        match self {
            Self::Placed { slot, first, last } => write!(
                f,
                "This GPU has no stack, so {slot} lives in registers: one word in channel X of each of t{first} to t{last}."
            ),
            Self::Direct { index, .. } => {
                write!(
                    f,
                    "The address is known to be word {index}, so the {noun} is a plain move {preposition} $t{index}_x."
                )
            }
            Self::Indirect { index, offset, .. } => write!(
                f,
                "The address is known only at run time, in ${offset}. MOVA puts it in the address register, and the \
                 move goes {preposition} the register that many places after t{index}."
            ),
        }
    }
}
