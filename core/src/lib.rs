//! Lowers the register spills in LLVM MIR, records every decision as a trace, and checks the result.
//! Text goes in and plain data comes out; there is no I/O. [`engine::Document`] opens any input, and
//! [`lower`] is the short way for a `.mir` file.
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

pub mod check;
pub mod engine;
mod error;
mod life;
mod recover;
mod session;
pub mod teach;
pub mod view;
mod workers;

// These are private. The feature `internals` opens them to the project's own tests.
#[cfg(feature = "internals")]
pub mod backend;
#[cfg(not(feature = "internals"))]
mod backend;
#[cfg(feature = "internals")]
pub mod flow;
#[cfg(not(feature = "internals"))]
mod flow;
#[cfg(feature = "internals")]
pub mod input;
#[cfg(not(feature = "internals"))]
mod input;
#[cfg(feature = "internals")]
pub mod isa;
#[cfg(not(feature = "internals"))]
mod isa;
#[cfg(feature = "internals")]
pub mod listing;
#[cfg(not(feature = "internals"))]
mod listing;
#[cfg(feature = "internals")]
pub mod mir;
#[cfg(not(feature = "internals"))]
mod mir;
#[cfg(feature = "internals")]
pub mod proof;
#[cfg(not(feature = "internals"))]
mod proof;
#[cfg(feature = "internals")]
pub mod regalloc;
#[cfg(not(feature = "internals"))]
mod regalloc;
#[cfg(feature = "internals")]
pub mod report;
#[cfg(not(feature = "internals"))]
mod report;
#[cfg(feature = "internals")]
pub mod targets;
#[cfg(not(feature = "internals"))]
mod targets;
#[cfg(feature = "internals")]
pub mod trace;
#[cfg(not(feature = "internals"))]
mod trace;
#[cfg(feature = "internals")]
pub mod words;
#[cfg(not(feature = "internals"))]
mod words;

/// The entry point for reports: `import::open(inputs, options)?.report()`.
pub mod import {
    pub use crate::engine::{Document, Input, ModuleReport};

    /// The same as [`Document::open`].
    pub fn open(inputs: Vec<Input>, options: crate::Options) -> crate::Result<Document> {
        Document::open(inputs, options)
    }
}

/// The entry point for programs in the teaching language.
pub mod allocate {
    pub use crate::regalloc::Algorithm;
    pub use crate::teach::grading::{Grade, GradeOptions, grade};
    pub use crate::teach::{Allocation, Options, allocate};
}

pub use engine::{Lowered, lower};
pub use error::{Error, ErrorKind, Note, Result};
pub use input::decode;
#[cfg(feature = "internals")]
pub use session::{Lowering, Session};
pub use targets::Options;
