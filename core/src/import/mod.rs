//! Opens whatever the user has: a `.mir` file, a pass log, assembly or an exported trace, or two of them.
//!
//! Each becomes functions in the one model. A `.mir` file is lowered; where LLVM's own before and after
//! are both there, they are aligned; anything else is a listing. All three are a [`Trace`](crate::trace::Trace).
//!
//! ```
//! use spillscope_core::import::{Input, open};
//!
//! let assembly = "f:\n  str x0, [sp, #8] // 8-byte Spill\n  ldr x1, [sp, #8] // 8-byte Reload\n  ret\n";
//! let document = open(vec![Input::new("f.s", assembly)], Default::default())?;
//! assert_eq!(document.show(0, None)?.report().summary.reload_instructions.value(), Some(1));
//! # Ok::<(), spillscope_core::Error>(())
//! ```

mod align;
mod assembly;
mod attribution;
mod blocks;
mod document;
mod log;
mod matching;
mod observation;
mod renumbering;
mod shown;
mod source;
mod stored;
mod verdicts;

use serde::{Deserialize, Serialize};

pub use self::document::{Document, ModuleReport};
pub use self::log::{Effect, Journey, PassRun, Scrutiny, Stage};
pub use self::shown::{Origin, Recovered, Shown};
pub use self::verdicts::{PassVerdict, VerifiedHistory, VerifiedLog};
use crate::Result;
use crate::mir::Text;
use crate::targets::Options;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The file's name, or empty for a paste. It never decides the format.
    pub name: String,
    pub text: Text,
}

impl Input {
    pub fn new(name: impl Into<String>, text: impl Into<Text>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}

/// Opens one input, or two as before and after. Functions are read when they are shown.
pub fn open(inputs: Vec<Input>, options: Options) -> Result<Document> {
    Document::open(inputs, options)
}
