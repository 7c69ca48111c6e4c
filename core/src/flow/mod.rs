//! Control flow. Each analysis is a side table indexed by a block's position in the function.

mod dominators;
mod graph;
mod loops;

pub use dominators::Dominators;
pub use graph::{Control, Graph, first_terminator};
pub use loops::{Loop, Loops};
