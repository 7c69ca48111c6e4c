//! Lowers the register spills in LLVM MIR, records every decision as a trace, and checks the result.
//! Text goes in and plain data comes out; there is no I/O.
//!
//! ```
//! let source = "\
//! name: f
//! stack:
//!   - { id: 0, type: spill-slot, size: 4, alignment: 4, stack-id: sgpr-spill }
//! body: |
//!   bb.0:
//!     SI_SPILL_S32_SAVE $sgpr4, %stack.0, implicit $exec, implicit $sgpr32
//!     S_ENDPGM 0
//! ";
//! let lowered = spillscope_core::lower(source, &Default::default())?;
//! assert!(lowered.output.contains("SI_SPILL_S32_TO_VGPR $sgpr4, 0"));
//! # Ok::<(), spillscope_core::Error>(())
//! ```

#![forbid(unsafe_code)]

pub mod backend;
pub mod check;
mod error;
pub mod flow;
pub mod import;
pub mod input;
pub mod isa;
pub mod listing;
pub mod mir;
pub mod regalloc;
pub mod report;
mod session;
pub mod targets;
pub mod teach;
pub mod trace;
pub mod view;
pub mod words;

/// The entry point for programs in the teaching language.
pub mod allocate {
    pub use crate::regalloc::Algorithm;
    pub use crate::teach::{Allocation, Options, allocate};
}

pub use error::{Error, ErrorKind, Note, Result};
pub use input::decode;
pub use session::{Lowered, Lowering, Session, lower};
pub use targets::Options;
