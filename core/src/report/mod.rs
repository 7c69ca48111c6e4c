//! Why a function spills and what it costs.
//!
//! MIR and assembly are both reduced to `ReportCode`: the registers that each instruction reads and writes, and
//! the values it moves to and from slots. Every answer is computed from that, so none depends on the kind
//! of input. A target takes part through its [`RegisterLimits`].

mod analysis;
mod budget;
mod code;
mod comparison;
mod cost;
mod coverage;
mod data;
mod from_mir;
mod gate;
mod known;
mod lanes;
mod lifetimes;
mod loop_changes;
mod mirrors;
mod oddities;
mod pressure;
mod registers;
mod slots;
mod steps;
mod table;
mod values;

pub(crate) use analysis::Analysis;
pub use budget::{Limit, Occupancy, Processor, RegisterLimits, Resources, Saving};
pub(crate) use code::{Array, ReportCode, Scale, SlotMove, SlotPlace, Touch, within};
pub use comparison::Comparison;
pub use cost::{LoopCost, SpillTraffic, TRIPS_ALLOWED, Transfers, TripsFrom, Unit};
pub(crate) use cost::{MeasuredProfile, Runs, is_callgrind, read_callgrind};
pub(crate) use coverage::Coverage;
pub use data::{
    Access, Bases, BlockCost, Live, Oddity, OddityKind, Pressure, Report, Site, SlotCost, Stated, Storage,
    Summary,
};
pub use gate::{Allowances, GateFigures, Objection};
pub use known::{Basis, Known};
pub(crate) use lanes::{borrowings, lane_register};
pub use loop_changes::{LoopChange, Trend};
pub(crate) use pressure::{live_out, registers_used};
pub use registers::{PressureClass, PressureRegisters};
pub(crate) use slots::Slots;
pub use steps::{Step, Steps};
pub use table::{Table, TableCell, rounded};
pub(crate) use values::{Binding, CodePoint, Seat, SourceFile, SourceFiles, explain};
pub use values::{
    Constraint, ConstraintKind, Headline, Mention, Naming, SpilledValue, SpilledVariable, VariableChange,
};

pub use crate::listing::Direction;
pub use crate::words::counted;
