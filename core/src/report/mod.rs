//! Why a function spills and what it costs.
//!
//! MIR and assembly are both reduced to `Code`: the registers that each instruction reads and writes, and
//! the values it moves to and from slots. Every answer is computed from that, so none depends on the kind
//! of input. A target takes part through its [`Budget`].

mod analysis;
mod budget;
mod code;
mod data;
mod frequency;
mod from_mir;
mod lanes;
mod lifetimes;
mod machines;
mod oddities;
mod pressure;
mod slots;
mod table;

pub(crate) use analysis::Analysis;
pub(crate) use budget::PHYSICAL_UNITS;
pub use budget::{Budget, Class, Limit, Occupancy, Resources, Saving, Units};
pub use code::Direction;
pub(crate) use code::{Array, Base, Code, Move, Place, Touch, within};
pub use data::{
    Access, BlockCost, Live, Oddity, OddityKind, Pressure, Report, Site, SlotCost, Stated, Storage, Summary,
};
pub(crate) use lanes::lane_register;
pub(crate) use machines::{budget_for, recognise};
pub(crate) use pressure::registers_used;
pub(crate) use slots::Slots;
pub use table::{Cell, Comparison, Table, rounded};

pub use crate::words::counted;
