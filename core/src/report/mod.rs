//! Why a function spills and what it costs.

/// A target's register classes and the limits on them.
pub trait Budget: Sync {}
