//! The symbolic machine behind the verdict and the stepper.
//!
//! **State.** One state holds the registers and spill memory of both functions, each word a
//! symbolic [value](value). A vector word has two parts, for the threads that follow the current
//! path and for all other lanes, and either part may have single lanes written.
//!
//! **Steps.** A target states the [effects](Effects) of the instructions that spill code is made
//! of. Each side runs those on its own. All others are opaque: they must pair up in order and
//! read equal values, and then get the same fresh results ([`events`]).
//!
//! **Blocks.** Both sides must have the same. A loop that probes the stack is checked by itself and
//! then counts as one instruction ([`probe_loops`]).
//!
//! **Survey.** What needs no run is settled first ([`survey`]): LLVM's rules for operands, the
//! notes on liveness, and the ways out of each block.
//!
//! **Joins.** Words that hold one value on every edge share a phi ([`join`]). A loop is assumed
//! to change nothing until its back edge shows otherwise, and the function is walked again until
//! the assumptions hold. That last walk is an inductive proof over all paths.
//!
//! **Verdict.** A mismatch in that walk is only a suspicion. It is taken apart edge by edge
//! ([`compare`]), which dismisses it or suggests a path, and the path is then run with no
//! merging ([`Execution`]). `violated` means that a run went wrong. `proved` means that no
//! suspicion is left and nothing was left unmodelled. Anything else is `unknown`.

mod algebra;
mod calls;
mod classes;
mod compare;
mod confirmer;
mod decoder;
mod effects;
mod events;
mod execution;
mod exits;
mod explain;
mod finished_step;
mod frame;
mod generic;
mod inline_asm;
mod join;
mod lanes;
mod layout;
mod liveness;
mod machine;
mod masks;
mod memory;
mod model;
mod names;
mod normal;
mod op;
mod opaque;
mod order;
mod passages;
mod probe_loops;
mod probes;
mod program;
mod prover;
mod recomputed;
mod record;
mod rules;
mod scalable;
mod stale;
mod stand_in;
mod state;
mod survey;
mod tracking;
mod unchanging;
mod unwinding;
mod value;
mod verdict;
mod virtual_liveness;
mod walk;

pub use effects::EffectBuilder;
pub use execution::{Execution, Holding, HoldingKind};
pub use model::{AbiRules, CellShape, FrameShape, Model, OpcodeFacts, RegisterCell, RegisterCells, Side};
pub use op::{Lanes, MaskUse, MemoryAccess, Temp, TermOperator};
pub use opaque::Choice;
pub(crate) use passages::Passages;
pub use probe_loops::ProbeStep;
pub use probes::Probing;
pub use prover::Prover;
pub use rules::Review;
pub use scalable::VectorArea;
pub use stand_in::StandIn;
pub(crate) use tracking::{Held, HomeId, TrackedHome, TrackedStep, TrackedTerms, Tracks};
pub use value::AddressBase;
pub use verdict::{Finding, FindingKind, FindingSite, Verdict, Verified, VerifiedFunction};
