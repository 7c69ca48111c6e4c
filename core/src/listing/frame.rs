//! What has to be known of a target's frames and calls to find spills that nothing marks.

use super::Units;

pub struct FrameConvention {
    /// Lists of the registers that carry arguments, each in the order in which they are handed out.
    pub arguments: &'static [&'static [Units]],
    pub results: &'static [Units],
    /// The register that may point at the frame throughout a function.
    pub pointer: Option<Units>,
    pub order: FrameOrder,
    /// Whether it is a GPU's scratch memory, where variables cost as much as spills do.
    pub is_private: bool,
}

/// Where compilers put spill slots among a function's variables, by address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FrameOrder {
    SpillsBelow,
    SpillsAbove,
    /// All are sorted by how much they are used for their size, the busiest nearest to the register that reaches them.
    Mixed,
}
