//! Names for the parts of a function. Each prints as MIR spells it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An instruction. Those that were read count from 0 in order and keep their ids through a
/// lowering; inserted ones follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct InstructionId(pub u32);

/// The `N` of `bb.N`, which need not be the block's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BlockId(pub u32);

/// `%stack.N` is `N`; `%fixed-stack.N` is `-1 - N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FrameIndex(pub i32);

impl InstructionId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    /// Reads the `%bb.N` that `text` starts with.
    pub fn parse(text: &str) -> Option<Self> {
        leading_number(text.strip_prefix("%bb.")?).map(Self)
    }
}

impl FrameIndex {
    /// Reads the `%stack.N` or `%fixed-stack.N` that `text` starts with.
    pub fn parse(text: &str) -> Option<Self> {
        let id = |digits| i32::try_from(leading_number(digits)?).ok();
        match text.as_bytes().split_first_chunk() {
            Some((b"%stack.", _)) => id(&text[7..]).map(Self),
            _ => id(text.strip_prefix("%fixed-stack.")?).map(Self::fixed),
        }
    }

    pub fn fixed(id: i32) -> Self {
        Self(!id)
    }

    pub fn is_fixed(self) -> bool {
        self.0 < 0
    }

    /// The `id` under which `stack:` or `fixedStack:` lists the object.
    pub fn id(self) -> i32 {
        if self.is_fixed() { !self.0 } else { self.0 }
    }
}

impl fmt::Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%bb.{}", self.0)
    }
}

impl fmt::Display for FrameIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}stack.{}", if self.is_fixed() { "fixed-" } else { "" }, self.id())
    }
}

pub(super) fn leading_number(text: &str) -> Option<u32> {
    let (mut number, mut rest) = (None, text.as_bytes());
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        (number, rest) =
            (Some(number.unwrap_or(0u32).checked_mul(10)?.checked_add((digit - b'0').into())?), tail);
    }
    number
}
