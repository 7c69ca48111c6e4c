//! Names for the parts of a function. Each prints as MIR spells it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An instruction. Those that were read count from 0 in order and keep their ids through a
/// lowering; inserted ones follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct InstructionId(pub u32);

/// The `N` of `bb.N`, which need not be the block's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlockId(pub u32);

/// `%stack.N` is `N`; `%fixed-stack.N` is `-1 - N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FrameIndex(pub i32);

impl InstructionId {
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
        match text.strip_prefix("%stack.") {
            Some(rest) => leading_number(rest).map(Self),
            None => leading_number(text.strip_prefix("%fixed-stack.")?).map(Self::fixed),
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

pub(super) fn leading_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    text[..text.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}
