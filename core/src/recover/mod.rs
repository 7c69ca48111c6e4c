//! Recovers what a compiler did: reads a pass log or assembly into the one model, and aligns two versions of a
//! function into a [`Trace`](crate::trace::Trace).

mod align;
mod allocation;
pub(crate) mod assembly;
mod attribution;
mod blocks;
pub(crate) mod log;
mod matching;
mod observation;
mod renumbering;

pub(crate) use self::align::{align, mark_accesses};
pub(crate) use self::renumbering::Renumbering;
