//! The checker: whether a function does the same after a pass as before it.
//!
//! This module finds the target's [`Model`](crate::proof::Model) for a pair of functions, and pairs
//! the functions of two files. [`crate::proof`] does the proving.

mod checker;
mod files;

pub(crate) use checker::track;
pub use checker::{Checker, check};
pub use files::{agreed_config, verify, verify_on};

pub use crate::proof::{Execution, Holding, HoldingKind, Side};
pub use crate::proof::{Finding, FindingKind, FindingSite, Verdict, Verified, VerifiedFunction};
