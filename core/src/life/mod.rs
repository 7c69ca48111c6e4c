//! The life of each value through a register allocator: its pieces, where they are, and why it was spilled.
//!
//! A value is a virtual register of the before function. The proof says which reads of the two functions
//! agree, and [`follow`] goes back from those to where each value was made. [`pieces`] sorts what that finds
//! by value and by place. [`competition`] counts what is live before allocation, from which [`why`] argues.

mod absence;
mod chart;
mod clock;
mod competition;
mod course;
mod follow;
mod lookup;
mod pieces;
mod places;
mod sentence;
mod variables;
mod why;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub use self::chart::{Chart, ChartRow, Occupant};
use self::clock::Clock;
use self::competition::Competition;
pub use self::course::{Course, CourseRow};
use self::lookup::Lookup;
use self::pieces::Stay;
pub use self::places::PlaceKind;
use self::places::Places;
pub(crate) use self::variables::Variables;
pub use self::why::{Competitor, SpillCause, Why};
use crate::flow::BitSet;
use crate::listing::{PHYSICAL_UNITS, Units};
use crate::mir::{FrameIndex, Function, InstructionId};
use crate::proof::{Side, TrackedHome, Tracks};
use crate::report::{Analysis, Limit, PressureRegisters, RegisterLimits, live_out};

/// Each register that is live at the end of a block may have to be followed through it, at some 200 bytes.
const MOST_LIVE_OUT: usize = 1_000_000;

/// An index into [`Lives::values`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ValueId(pub u32);

/// The values of one function, across one pass.
pub struct Lives {
    pub values: Vec<Life>,
    /// Why the proof does not reach everywhere. A place that is not known to hold anything may then hold something.
    pub caveat: Option<String>,
    machine: &'static dyn RegisterLimits,
    clock: Clock,
    lookup: Lookup,
    places: Places,
    /// By value, in the order of their starts.
    stays: Vec<Vec<Stay>>,
    /// By place, in order.
    occupants: Vec<Vec<Occupant>>,
    /// By place, the times at which it holds anything.
    busy: Vec<Vec<[u32; 2]>>,
    /// By unit, its place.
    unit_places: FxHashMap<u32, usize>,
    /// The kinds of register of which some value is left without a physical one.
    unassigned_kinds: BitSet,
    /// The physical register that each word of a value is found in first.
    assigned: Assignments,
    competition: Option<Competition>,
    /// By position in the before function.
    lines: Vec<u32>,
    /// Whether only the registers that the after function uses are taken to be there.
    counts_used_only: bool,
    is_fast: bool,
    /// Whether the after function has no virtual registers.
    is_final: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Life {
    /// `%30`.
    pub name: String,
    /// What the debug information calls it.
    pub variables: Vec<String>,
    /// LLVM's register class.
    pub class: &'static str,
    /// Its definitions and uses, each counted as often as its block runs.
    pub weight: f64,
    /// The same for its stores and reloads.
    pub cost: f64,
    /// In the order in which they are first reached.
    pub pieces: Vec<Piece>,
    /// Those of the before function, and then those of the after function, each in order.
    pub marks: Vec<Mark>,
    /// The uses at which the proof does not find it.
    pub lost_at: Vec<InstructionId>,
}

/// A connected part of a value's life in one place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Piece {
    /// `rbx`, `v4–v7`, `slot 4`, or a virtual register whose assignment is not known.
    pub place: String,
    pub kind: PlaceKind,
    /// The virtual register that stands for it in the after function, if there still is one.
    pub virtual_register: Option<String>,
    /// The first and last instruction of each stretch of the after function, in order.
    pub spans: Vec<[InstructionId; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Mark {
    pub side: Side,
    pub id: InstructionId,
    pub role: Role,
    /// The index of the piece that the instruction writes or else reads. The before function has none.
    pub piece: Option<u32>,
}

/// An instruction with a folded access has two: a use and a reload, or a definition and a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Reload,
    Use,
    Copy,
    Definition,
    Remake,
    Store,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reload => "reload",
            Self::Use => "use",
            Self::Copy => "copy",
            Self::Definition => "definition",
            Self::Remake => "remake",
            Self::Store => "store",
        }
    }
}

/// By the name and word of a virtual register.
pub(crate) type Assignments = FxHashMap<(String, u32), TrackedHome>;

/// What [`Lives`] are worked out from.
pub(crate) struct LifeEvidence<'a> {
    pub before: &'a Analysis<'a>,
    /// An instruction that survives has the same id here.
    pub after: &'a Function,
    /// Or why the proof does not get that far.
    pub tracks: Result<Tracks, String>,
    /// The names of the registers that the allocator may not use, if they are known.
    pub reserved: Option<Vec<String>>,
    /// By class, on a processor where the function decides them.
    pub limits: Vec<Limit>,
    /// Whether the input may not show all that the function reserves, as a log does not.
    pub may_reserve_more: bool,
    /// The next pass, if that writes this one's decisions into the code.
    pub rewriter: Option<&'a Lives>,
    /// Whether the allocator is the one that looks at a block at a time.
    pub is_fast: bool,
}

impl Lives {
    /// `None` if the before function has no virtual registers.
    pub(crate) fn of(evidence: LifeEvidence) -> Option<Self> {
        let LifeEvidence { before, after, tracks, reserved, limits, may_reserve_more, rewriter, is_fast } =
            evidence;
        if before.code.virtuals.is_empty() {
            return None;
        }
        let machine = before.code.budget?;
        let values = values_of(before);
        let mut lives = Self {
            stays: vec![Vec::new(); values.len()],
            values,
            caveat: None,
            machine,
            lookup: Lookup::default(),
            busy: Vec::new(),
            unit_places: FxHashMap::default(),
            unassigned_kinds: BitSet::default(),
            clock: Clock::new(before, after),
            places: Places::default(),
            occupants: Vec::new(),
            assigned: Assignments::default(),
            competition: None,
            lines: before.ids.iter().map(|&id| before.function.line_of(id)).collect(),
            // The fast allocator leaves registers unused although it spills.
            counts_used_only: (may_reserve_more || reserved.is_none()) && !is_fast,
            is_fast,
            is_final: !after.code().any(|(_, instruction)| instruction.has_virtual_register()),
        };
        match tracks {
            Ok(mut tracks) => {
                let followed = follow::follow(&mut tracks, &lives.clock, &before.code.graph);
                lives.places =
                    Places::of(&tracks.homes, machine.registers(), rewriter.map(|it| &it.assigned));
                lives.gather(&followed, &tracks.homes, before);
                let reserved = lives.reserved(reserved.as_deref(), machine.registers());
                lives.competition = reserved
                    .map(|reserved| Competition::new(before, machine, &reserved, limits, &tracks.calls));
                let caveat = "The proof does not go through, so some of what the registers hold is unknown.";
                lives.caveat = (!tracks.is_whole).then(|| caveat.to_owned());
            }
            Err(reason) => lives.caveat = Some(format!("Where the values are is unknown. {reason}")),
        }
        if lives.caveat.is_some() {
            lives.find_losses(before.function);
        }
        lives.lookup = Lookup::new(&lives.values);
        Some(lives)
    }

    pub fn life(&self, value: ValueId) -> &Life {
        &self.values[value.0 as usize]
    }

    pub fn all(&self) -> impl Iterator<Item = ValueId> + use<> {
        (0..self.values.len() as u32).map(ValueId)
    }

    /// The line of an instruction of the before function.
    pub fn line_of(&self, id: InstructionId) -> Option<u32> {
        Some(self.lines[self.clock.before_position(id)? as usize])
    }

    /// Whether the pass gives any value a register or a slot, or splits one.
    pub fn places_any(&self) -> bool {
        self.is_final || self.values.iter().any(|life| !life.pieces.is_empty() && !life.is_untouched())
    }

    /// Where a value's words are at a time.
    fn stays_at(&self, value: ValueId, time: u32) -> impl Iterator<Item = &Stay> {
        let stays = &self.stays[value.0 as usize];
        let unfinished = &stays[stays.partition_point(|stay| stay.reach < time)..];
        unfinished.iter().take_while(move |stay| stay.from <= time).filter(move |stay| time <= stay.to)
    }

    /// The units that the allocator may not use, from their names if those are known.
    fn reserved(&self, names: Option<&[String]>, file: &PressureRegisters) -> Option<BitSet> {
        let named = names.into_iter().flatten().filter_map(|name| file.physical(name));
        let listed: BitSet = named.flat_map(Units::iter).collect();
        if !self.counts_used_only {
            return names.map(|_| listed);
        }
        let mut reserved: BitSet = (0..PHYSICAL_UNITS).collect();
        for (place, occupants) in self.places.all.iter().zip(&self.occupants) {
            let Some(unit) = place.unit else { continue };
            let has_value = occupants.iter().any(|occupant| occupant.value.is_some());
            // What only arguments pass through is the allocator's too, if it is known not to be reserved.
            let has_argument = !occupants.is_empty() && names.is_some() && !listed.contains(unit);
            if has_value || has_argument {
                reserved.remove(unit);
            }
        }
        Some(reserved)
    }

    /// A copy may rightly be gone, and so may a definition that is made again elsewhere.
    fn find_losses(&mut self, before: &Function) {
        for life in &mut self.values {
            let uses = |side| life.marks.iter().filter(move |it| it.side == side && it.role == Role::Use);
            let found: FxHashSet<_> = uses(Side::After).map(|mark| mark.id).collect();
            let is_lost = |id: &InstructionId| {
                !found.contains(id)
                    && self.clock.after_position(*id).is_some()
                    && !clock::is_copy(&before[*id])
            };
            life.lost_at = uses(Side::Before).map(|mark| mark.id).filter(is_lost).collect();
        }
    }
}

impl Life {
    /// `%30`, or `%30 (sum)`.
    pub fn title(&self) -> String {
        if self.variables.is_empty() {
            self.name.clone()
        } else {
            format!("{} ({})", self.name, self.variables.join(", "))
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = FrameIndex> {
        self.pieces.iter().filter_map(|piece| piece.kind.slot())
    }

    pub fn is_spilled(&self) -> bool {
        self.pieces.iter().any(|piece| !piece.kind.is_register())
    }

    /// Whether the pass leaves it for a later one to allocate.
    pub fn is_untouched(&self) -> bool {
        !self.pieces.is_empty()
            && self.pieces.iter().all(|piece| piece.kind == PlaceKind::Virtual && piece.place == self.name)
    }

    /// How many instructions of the after function have this role.
    pub fn count(&self, role: Role) -> usize {
        self.marks.iter().filter(|mark| mark.side == Side::After && mark.role == role).count()
    }
}

/// Says why not, if following a function's values would take too much memory.
pub(crate) fn check_size(before: &Analysis) -> Result<(), String> {
    let count: usize = live_out(&before.code).iter().map(|live| live.len()).sum();
    if count > MOST_LIVE_OUT {
        return Err(format!(
            "Over all blocks, {count} registers are live at the end of one, and the limit is {MOST_LIVE_OUT}."
        ));
    }
    Ok(())
}

/// Each virtual register, with what the before function says of it.
fn values_of(before: &Analysis) -> Vec<Life> {
    let virtuals = &before.code.virtuals;
    let unplaced = virtuals.iter().map(|register| Life {
        name: format!("%{}", register.name),
        variables: Vec::new(),
        class: register.llvm_class.name,
        weight: 0.0,
        cost: 0.0,
        pieces: Vec::new(),
        marks: Vec::new(),
        lost_at: Vec::new(),
    });
    let mut values: Vec<Life> = unplaced.collect();
    for touch in before.code.touches.iter().filter(|touch| !touch.units.is_physical()) {
        let life = &mut values[virtuals.partition_point(|each| each.units.first <= touch.units.first) - 1];
        let role = if touch.writes { Role::Definition } else { Role::Use };
        let mark = Mark { side: Side::Before, id: before.ids[touch.position()], role, piece: None };
        if life.marks.last() != Some(&mark) {
            life.marks.push(mark);
            life.weight += before.frequency_at(touch.position());
        }
    }
    values
}
