//! The slot list: each stack object, where it went, and how often it is used.

use std::collections::{BTreeMap, BTreeSet};

use super::text::shorten_registers;
use super::{PaneRow, PaneRows, Side, bytes, counted};
use crate::engine::{Origin, Shown};
use crate::mir::{FrameIndex, Instruction, ObjectKind, StackObject};
use crate::report::{Basis, Direction, Storage};
use crate::trace::{Change, Place, Trace};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotSummary {
    pub object: StackObject,
    /// Where each part is now, in order; empty until the slot is placed.
    pub places: Vec<Place>,
    /// For a slot recovered from its accesses, the address or lanes as the listing writes them.
    pub home: Option<String>,
    /// For a slot of assembly, whether the listing says that it is one.
    pub basis: Option<Basis>,
    /// Instructions as they came: a pseudo counts once, whatever it becomes.
    pub stores: usize,
    pub reloads: usize,
}

/// What a slot's badge says: `3` for `%stack.3`, `f0` for `%fixed-stack.0`.
pub fn slot_label(index: FrameIndex) -> String {
    format!("{}{}", if index.is_fixed() { "f" } else { "" }, index.id())
}

impl SlotSummary {
    /// `v3[1:2]`, `+32`, or nothing.
    pub fn location(&self) -> String {
        if let Some(home) = &self.home {
            return home.clone();
        }
        let next_lane = |a: &Place, b: &Place| {
            matches!((a, b), (Place::Lane { register, lane, .. }, Place::Lane { register: other, lane: next, .. })
                if register == other && lane.checked_add(1) == Some(*next))
        };
        let runs = self.places.chunk_by(next_lane).map(|run| match run {
            [Place::Lane { register, lane, .. }] => format!("{}[{lane}]", shorten_registers(register)),
            [Place::Lane { register, lane, .. }, .., Place::Lane { lane: last, .. }] => {
                format!("{}[{lane}:{last}]", shorten_registers(register))
            }
            [Place::Register { register, .. }] => shorten_registers(register),
            [Place::Memory { offset }] => format!("frame{offset:+}"),
            _ => String::new(),
        });
        runs.collect::<Vec<_>>().join(" ")
    }

    pub fn size(&self) -> String {
        if self.object.kind == ObjectKind::VariableSized {
            "dynamic".to_owned()
        } else if self.object.is_scalable() {
            format!("vscale × {}", bytes(self.object.size))
        } else {
            bytes(self.object.size)
        }
    }

    /// The variable or callee-saved register that it holds, if the file says.
    pub fn name(&self) -> String {
        match &self.object.callee_saved_register {
            Some(register) => shorten_registers(&format!("${register}")),
            None => self.object.name.clone(),
        }
    }

    /// `1 store · 3 reloads`, after the slot's name if it has one, and before how it is known.
    pub fn usage(&self) -> String {
        let load = if self.object.kind == ObjectKind::SpillSlot { "reload" } else { "load" };
        let accesses = match (self.stores, self.reloads) {
            _ if self.object.callee_saved_register.is_some() => "callee-saved".to_owned(),
            (0, 0) => "no direct access".to_owned(),
            (stores, reloads) => format!("{} · {}", counted(stores, "store"), counted(reloads, load)),
        };
        let (name, basis) = (self.name(), self.basis.map_or("", Basis::name));
        [name.as_str(), &accesses, basis]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" · ")
    }
}

pub(super) fn collect(shown: &Shown, rows: &PaneRows) -> Vec<SlotSummary> {
    let trace = &shown.trace;
    let created = trace.changes().filter_map(|(_, change)| match change {
        Change::ObjectSet { object } => Some(&**object),
        _ => None,
    });
    let slot = |object: &StackObject| SlotSummary {
        object: object.clone(),
        places: Vec::new(),
        home: None,
        basis: None,
        stores: 0,
        reloads: 0,
    };
    let mut slots = BTreeMap::new();
    for object in trace.before.frame().objects().chain(created) {
        slots.insert(key(object.index), slot(object));
    }
    if !shown.is_lone() && !matches!(shown.origin, Origin::Lowered(_)) {
        // A slot that was merged into another has given up its number.
        let used: BTreeSet<FrameIndex> = rows.iter().flat_map(|row| row.slots.iter().copied()).collect();
        slots.retain(|_, slot| {
            used.contains(&slot.object.index) || trace.after.frame().get(slot.object.index).is_some()
        });
    }
    count_accesses(&mut slots, shown, rows);
    for found in &shown.recovered {
        let in_memory = Place::Memory { offset: found.object.offset };
        let places = if found.storage == Storage::Memory { vec![in_memory] } else { Vec::new() };
        let basis = matches!(shown.origin, Origin::Assembly(..)).then_some(found.basis);
        let (home, stores, reloads) = (Some(found.home.clone()), found.stores, found.reloads);
        slots.insert(
            key(found.object.index),
            SlotSummary { places, home, basis, stores, reloads, ..slot(&found.object) },
        );
    }
    let mut slots: Vec<SlotSummary> = slots.into_values().collect();
    place(&mut slots, trace);
    slots
}

/// The same slots, with only the places that the decisions of `prefix` give.
pub(super) fn placed_by(slots: &[SlotSummary], prefix: &Trace) -> Vec<SlotSummary> {
    let mut slots = slots.to_vec();
    slots.iter_mut().filter(|slot| slot.home.is_none()).for_each(|slot| slot.places.clear());
    place(&mut slots, prefix);
    slots
}

type Key = (bool, i32);

pub(super) fn key(index: FrameIndex) -> Key {
    (index.is_fixed(), index.id())
}

fn place(slots: &mut [SlotSummary], trace: &Trace) {
    for (_, change) in trace.changes() {
        let (Change::Placed { frame_index, .. } | Change::CalleeSave { frame_index, .. }) = change else {
            continue;
        };
        let Ok(found) = slots.binary_search_by_key(&key(*frame_index), |slot| key(slot.object.index)) else {
            continue;
        };
        let slot = &mut slots[found];
        match change {
            Change::Placed { place, .. } => match slot.places.binary_search_by_key(&part(place), part) {
                Ok(at) => slot.places[at] = place.clone(),
                Err(at) => slot.places.insert(at, place.clone()),
            },
            Change::CalleeSave { register, .. } => {
                slot.object.callee_saved_register = Some(register.trim_start_matches('$').to_owned());
            }
            _ => {}
        }
    }
    // A function that arrives with its frame laid out has no decisions to say so.
    if trace.before.frame().objects().any(|object| !object.index.is_fixed() && object.offset != 0) {
        let unplaced = |slot: &&mut SlotSummary| {
            slot.places.is_empty() && slot.home.is_none() && slot.object.stack_id.is_none()
        };
        for slot in slots.iter_mut().filter(unplaced) {
            slot.places.push(Place::Memory { offset: slot.object.offset });
        }
    }
}

fn count_accesses(slots: &mut BTreeMap<Key, SlotSummary>, shown: &Shown, rows: &PaneRows) {
    for (index, row) in rows.iter().enumerate() {
        for &slot in row.slots.iter().filter(|&&slot| rows.starts_access(index, Some(slot))) {
            let Some(counts) = slots.get_mut(&key(slot)) else { continue };
            let access = rows[index..].iter().take(8).take_while(|next| next.slots.contains(&slot));
            match access.filter_map(|row| original(&shown.trace, row)).find_map(|each| direction(shown, each))
            {
                Some(Direction::Store) => counts.stores += 1,
                Some(Direction::Reload) => counts.reloads += 1,
                None => {}
            }
        }
    }
}

fn part(place: &Place) -> u32 {
    match place {
        Place::Lane { part, .. } | Place::Register { part, .. } => *part,
        Place::Memory { .. } => 0,
    }
}

fn original<'a>(trace: &'a Trace, row: &PaneRow) -> Option<&'a Instruction> {
    let before = row.instruction(Side::Before).map(|id| &trace.before[id]);
    before.or_else(|| Some(&trace.after[row.instruction(Side::After)?]))
}

fn direction(shown: &Shown, instruction: &Instruction) -> Option<Direction> {
    // In older LLVM a pseudo has no memory operand.
    if let Some(direction) = shown.config.target.and_then(|target| target.spill_pseudo(instruction)) {
        return Some(direction);
    }
    let is_store = instruction.memory_operands().next()?.contains("store ");
    Some(if is_store { Direction::Store } else { Direction::Reload })
}
