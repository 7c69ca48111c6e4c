//! Debug info in MIR: which line an instruction is for, and where each variable is.
//!
//! A `.mir` file refers to the metadata of its module. A pass log has none, and spells out names and lines.

mod expression;
mod locations;
mod metadata;
mod values;

pub(crate) use expression::Expression;
pub(crate) use locations::{commented_paths, has_locations, source_map, source_paths};
pub(crate) use values::{DebugHolder, DebugVariable, debug_values};
