//! The facade. A [`Document`] opens whatever the user has, and answers every question about it as plain data.
//!
//! That is a `.mir` file, a pass log, assembly or an exported trace, or two of them. A `.mir` file is lowered;
//! where LLVM's own before and after are both there, they are aligned; anything else is a listing. All three
//! are a [`Trace`].
//!
//! ```
//! use spillscope_core::engine::{Document, Input};
//!
//! let assembly = "f:\n  str x0, [sp, #8] // 8-byte Spill\n  ldr x1, [sp, #8] // 8-byte Reload\n  ret\n";
//! let document = Document::open(vec![Input::new("f.s", assembly)], Default::default())?;
//! assert_eq!(document.show(0, None)?.report().summary.reload_instructions.value(), Some(1));
//! # Ok::<(), spillscope_core::Error>(())
//! ```

mod annotated_source;
mod document;
mod lives;
mod overview;
mod passes;
mod runs;
mod settings;
mod shown;
mod source;
mod source_files;
mod stored;
mod symbols;

pub use self::annotated_source::{AnnotatedSource, FileLine, LineFigures};
pub use self::document::Document;
pub use self::overview::{ModuleReport, ReportWithTables};
pub use self::passes::{PassVerdict, VerifiedHistory, VerifiedLog};
pub use self::settings::{TargetSettings, targets};
pub use self::shown::{AssemblyInput, Origin, Recovered, Shown, Sides};
pub use self::source::Input;
pub use self::symbols::readable_name;
pub use crate::check::{verify, verify_on};
pub use crate::input::{Kind, MAX_INPUT_BYTES};
pub use crate::isa::supply_tables;
pub use crate::mir::{BlockId, FrameIndex, InstructionId, MAX_SOURCE_BYTES, Text};
pub use crate::recover::log::{Effect, Journey, PassRun, Scrutiny, Stage};
pub use crate::session::Lowered;
pub use crate::targets::compare::Cost;
pub use crate::targets::{About, Pass, Setting, SettingOrigin, Strategy};
pub use crate::trace::{Change, Decision, Trace};
pub use crate::workers::{InOrder, Workers};

/// What the checker says. A [`Checker`](proof::Checker) gets there in slices, and an
/// [`Execution`](proof::Execution) runs one path step by step.
pub mod proof {
    pub use crate::check::{
        Checker, Execution, Finding, FindingKind, FindingSite, Holding, HoldingKind, Side, Verdict, Verified,
        VerifiedFunction,
    };
}

/// The life of each value through a register allocator.
pub mod life {
    pub use super::lives::{Account, FunctionLives, PassValue, ValueStage};
    pub use crate::life::{
        Chart, ChartRow, Competitor, Course, CourseRow, Life, Lives, Mark, Occupant, Piece, PlaceKind, Role,
        SpillCause, ValueId, Why,
    };
}

/// Why a function spills, and what that costs.
pub mod report {
    pub use crate::report::{
        Access, Allowances, Bases, Basis, BlockCost, Comparison, Constraint, ConstraintKind, Direction,
        GateFigures, Headline, Known, Limit, Live, LoopChange, LoopCost, Mention, Naming, Objection,
        Occupancy, Oddity, OddityKind, Pressure, Report, Saving, Site, SlotCost, SpillTraffic, SpilledValue,
        SpilledVariable, Stated, Step, Steps, Storage, Summary, TRIPS_ALLOWED, Table, TableCell, Transfers,
        Trend, TripsFrom, Unit, VariableChange, counted, rounded,
    };
}

/// Lowers every function of a `.mir` file. It is an error if none can be lowered.
pub fn lower(source: impl Into<Text>, options: &crate::Options) -> crate::Result<Lowered> {
    Document::open_mir(source, options.clone())?.lower()
}
