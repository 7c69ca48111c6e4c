//! Control flow. Each analysis is a side table indexed by a block's position in the function.

mod bit_set;
mod dominators;
mod graph;
mod liveness;
mod loops;

pub use bit_set::{BitSet, IdSet};
pub use dominators::Dominators;
pub use graph::{Control, Graph, first_terminator};
pub use liveness::Mentions;
pub use loops::Loops;
