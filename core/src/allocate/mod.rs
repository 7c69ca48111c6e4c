//! The teaching language and its allocators.

/// How a target spells the teaching language's operations.
pub trait Backend: Sync {}
