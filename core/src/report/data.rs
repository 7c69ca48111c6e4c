//! The report as plain data. Every count says its unit in its name.

use arcstr::ArcStr;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use super::{
    Basis, Headline, Known, Limit, LoopCost, Occupancy, SpillTraffic, SpilledValue, SpilledVariable, Steps,
    Unit,
};
use crate::listing::Direction;
use crate::mir::{BlockId, FrameIndex, InstructionId};

/// Everything about one function's spills.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "FunctionReport"))]
pub struct Report {
    pub summary: Summary,
    /// `None` if nothing is spilled, or the counts are unknown.
    pub headline: Option<Headline>,
    /// What is spilled, by variable or else by source line, costliest first. Callee saves are left out.
    pub variables: Vec<SpilledVariable>,
    /// Costliest first, and staging lanes last. Where the counts are unknown, those that could be found.
    pub slots: Vec<SlotCost>,
    /// Outer loops first. Empty where the counts are unknown.
    pub loops: Vec<LoopCost>,
    /// In layout order.
    pub blocks: Vec<BlockCost>,
    /// One for each register class in use; empty where the target's registers are not known.
    pub pressure: Vec<Pressure>,
    /// Of a GPU kernel, the registers that it needs against those that each occupancy allows.
    pub steps: Option<Steps>,
    pub oddities: Vec<Oddity>,
    /// Our totals beside those that the assembly states itself.
    pub stated: Vec<Stated>,
    /// Whether branch probabilities were guessed, as the input has none.
    pub guessed_frequencies: bool,
    /// By position, the instruction's id in the trace.
    #[serde(skip)]
    pub instructions: Vec<InstructionId>,
}

/// A function's row in the module overview.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename_all = "camelCase"))]
pub struct Summary {
    pub name: String,
    pub instructions: Known<u32>,
    pub slots: Known<u32>,
    pub store_instructions: Known<u32>,
    pub reload_instructions: Known<u32>,
    /// Of both kinds, those inside a loop.
    pub instructions_in_loops: Known<u32>,
    /// The size of the slots that are in memory.
    pub memory_bytes: Known<u32>,
    /// Stores and reloads executed, in `costUnit`.
    pub cost: Known<f64>,
    /// The cost of its costliest slot.
    pub worst_slot_cost: Known<f64>,
    /// What its frequencies and costs count.
    pub cost_unit: Unit,
    /// Whether its costs rest on a guess of some loop's trips.
    pub guessed_trips: bool,
    /// `cost` by kind of storage, with the accesses to private arrays beside it.
    pub traffic: Known<SpillTraffic>,
    /// On a GPU, the scratch memory that is no spill.
    pub array_bytes: Known<u32>,
    /// `None` for a function that is no GPU kernel.
    pub occupancy: Option<Known<Occupancy>>,
    /// Whether the input lacks the function's start or end, so that all figures are of a part.
    pub is_excerpt: bool,
    /// Why the counts, or else the slots, are unknown.
    pub unknown_because: Option<String>,
    /// Why the function could not be read, if so.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SlotCost {
    pub index: FrameIndex,
    /// `%stack.3`, `frame+128`, `v40[2]`, `s32+16`.
    pub home: String,
    /// The names of the `variables` that wait in it, costliest first.
    #[cfg_attr(feature = "typescript", ts(as = "Vec<String>"))]
    pub names: Vec<ArcStr>,
    pub storage: Storage,
    /// Whether the input states that it is a spill slot, or that was inferred from how it is used.
    pub basis: Basis,
    /// Whether it keeps a register for the caller, rather than a value that did not fit.
    pub callee_saved: bool,
    /// Whether it is a lane that only carries other slots' values to memory and back.
    pub staging: bool,
    pub bytes: u32,
    pub store_instructions: u32,
    pub reload_instructions: u32,
    /// Of its deepest access.
    pub loop_depth: u32,
    pub cost: f64,
    /// In accesses to memory, of which one to a lane or a register is an eighth. Slots are ranked by it.
    pub weighted_cost: f64,
    /// In layout order.
    pub accesses: Vec<Access>,
    /// The stretches of positions, both ends included, over which it holds a value still wanted.
    pub lifetime: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Storage {
    Memory,
    Lanes,
    Register,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Access {
    pub direction: Direction,
    pub bytes: u32,
    /// How often it runs, in the summary's `costUnit`.
    pub frequency: f64,
    #[serde(skip)]
    pub(super) weight: f64,
    pub site: Site,
    pub value: SpilledValue,
}

/// An instruction of the function as it stands after the pass.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Site {
    /// Counted from 0 in layout order.
    pub position: u32,
    /// An index into [`Report::blocks`].
    pub block: u32,
    /// In the input; 0 for an instruction that spillscope wrote.
    pub line: u32,
    /// `file:line` of the program's source, from line info. Of inlined code, the user's own line.
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>"))]
    pub source: Option<ArcStr>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BlockCost {
    pub id: BlockId,
    /// The position of its first instruction, and how many it has.
    pub start: u32,
    pub instructions: u32,
    /// Indices into [`Report::blocks`].
    pub successors: Vec<u32>,
    pub loop_depth: u32,
    /// The index of the header of the innermost loop around it.
    pub loop_header: Option<u32>,
    pub frequency: f64,
    pub store_instructions: Known<u32>,
    pub reload_instructions: Known<u32>,
    pub cost: Known<f64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Pressure {
    pub class: &'static str,
    pub limit: Option<Limit>,
    /// By position, the registers live at that instruction.
    pub registers: Vec<u32>,
    /// By position, the registers' worth of this class that waits in slots.
    pub spilled_registers: Vec<u32>,
    /// Where the two together are highest.
    pub peak: Site,
    pub live_at_peak: Vec<Live>,
}

/// A value that is live at the peak.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "LiveValue"))]
pub struct Live {
    pub name: String,
    pub registers: u32,
    /// Set if it waits in a slot.
    pub slot: Option<FrameIndex>,
    /// The position of the closest write of it above the peak.
    pub written_at: Option<u32>,
    /// Its name in the source.
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>"))]
    pub variable: Option<ArcStr>,
    /// The first of its registers, if it is in any.
    #[serde(skip)]
    pub(super) unit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Oddity {
    pub kind: OddityKind,
    pub slot: Option<FrameIndex>,
    pub message: String,
    /// The instructions concerned.
    pub sites: Vec<Site>,
    /// How often they run in one call.
    pub cost: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum OddityKind {
    PrivateArray,
    RedundantReload,
    DeadStore,
    InvariantReload,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "StatedTotal"))]
pub struct Stated {
    /// With its unit.
    pub what: &'static str,
    /// The key or comment that states it.
    pub key: &'static str,
    pub ours: u32,
    pub theirs: u32,
    /// Why they differ, if they do.
    pub explanation: Option<String>,
}

/// How each of a [`Summary`]'s figures is known.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Bases {
    counts: Basis,
    slots: Basis,
    cost: Basis,
    occupancy: Option<Basis>,
}

impl Report {
    /// The loops that move anything themselves, costliest first.
    pub fn costly_loops(&self) -> Vec<&LoopCost> {
        let mut loops: Vec<_> = self.loops.iter().filter(|each| each.written.weighted() > 0.0).collect();
        loops.sort_by(|a, b| b.weighted_cost().total_cmp(&a.weighted_cost()));
        loops
    }
}

impl Summary {
    pub fn known_occupancy(&self) -> Option<&Occupancy> {
        self.occupancy.as_ref()?.get()
    }

    /// In accesses to memory, with those to private arrays.
    pub fn weighted_cost(&self) -> Known<f64> {
        self.traffic.map(SpillTraffic::weighted)
    }

    pub fn spill_instructions(&self) -> Known<u32> {
        self.store_instructions.combine(self.reload_instructions, u32::saturating_add)
    }
}

/// A figure is its value or null, and `basis` says how each is known.
impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let basis = Bases {
            counts: self.store_instructions.basis(),
            slots: self.slots.basis(),
            cost: self.cost.basis(),
            occupancy: self.occupancy.as_ref().map(Known::basis),
        };
        let mut fields = serializer.serialize_struct("Summary", 18)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("instructions", &self.instructions)?;
        fields.serialize_field("slots", &self.slots)?;
        fields.serialize_field("storeInstructions", &self.store_instructions)?;
        fields.serialize_field("reloadInstructions", &self.reload_instructions)?;
        fields.serialize_field("instructionsInLoops", &self.instructions_in_loops)?;
        fields.serialize_field("memoryBytes", &self.memory_bytes)?;
        fields.serialize_field("cost", &self.cost)?;
        fields.serialize_field("worstSlotCost", &self.worst_slot_cost)?;
        fields.serialize_field("costUnit", &self.cost_unit)?;
        fields.serialize_field("guessedTrips", &self.guessed_trips)?;
        fields.serialize_field("traffic", &self.traffic)?;
        fields.serialize_field("arrayBytes", &self.array_bytes)?;
        fields.serialize_field("occupancy", &self.occupancy)?;
        fields.serialize_field("basis", &basis)?;
        fields.serialize_field("isExcerpt", &self.is_excerpt)?;
        fields.serialize_field("unknownBecause", &self.unknown_because)?;
        fields.serialize_field("error", &self.error)?;
        fields.end()
    }
}

impl Pressure {
    /// The registers that it would take to spill nothing at a position.
    pub fn demand_at(&self, position: usize) -> u32 {
        self.registers[position] + self.spilled_registers[position]
    }
}

impl Access {
    pub(crate) fn weighted_cost(&self) -> f64 {
        self.frequency * self.weight
    }
}

impl SlotCost {
    /// Its most frequent access.
    pub fn hottest(&self) -> Option<&Access> {
        self.accesses.iter().rev().max_by(|a, b| a.frequency.total_cmp(&b.frequency))
    }
}

impl Storage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Lanes => "lanes",
            Self::Register => "register",
        }
    }
}

impl OddityKind {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::PrivateArray => {
                "The program itself keeps this in scratch: a variable that is indexed at run time or has its \
                 address taken, or an argument passed on the stack. Fewer live registers will not remove it."
            }
            Self::RedundantReload => "The register that was last stored or loaded has not changed since.",
            Self::DeadStore => "No path from the store reloads what it wrote.",
            Self::InvariantReload => {
                "The loop never stores to the slot, so a free register would take the reload out of it."
            }
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::PrivateArray => "Private array, not a spill",
            Self::RedundantReload => "Reload of a value still in a register",
            Self::DeadStore => "Store never reloaded",
            Self::InvariantReload => "Loop-invariant reload",
        }
    }
}
