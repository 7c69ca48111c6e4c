//! The symbolic machine behind the verdict and the stepper.

/// What a target's instructions do.
pub trait Semantics: Sync {}
