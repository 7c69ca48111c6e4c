//! The registers, lanes and slots that the proof's words belong to.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Assignments;
use crate::mir::FrameIndex;
use crate::proof::{HomeId, TrackedHome};
use crate::report::PressureRegisters;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlaceKind {
    Register,
    /// A register that is still to be chosen.
    Virtual,
    Lane,
    Slot(FrameIndex),
}

pub(super) struct LifePlace {
    pub name: String,
    pub kind: PlaceKind,
    /// For a register that pressure counts.
    pub unit: Option<u32>,
    /// Its order among those of its kind.
    pub rank: u32,
}

/// Where one of the proof's homes is, when the after function uses it.
#[derive(Clone)]
pub(super) struct HomeLocation {
    pub place: usize,
    /// The number of its word, counted so that a value's words have neighbouring ones.
    pub word: u32,
    /// The virtual register that the after function calls it by.
    pub virtual_register: Option<String>,
}

#[derive(Default)]
pub(super) struct Places {
    pub all: Vec<LifePlace>,
    /// By home.
    locations: Vec<HomeLocation>,
}

impl PlaceKind {
    pub fn is_register(self) -> bool {
        matches!(self, Self::Register | Self::Virtual)
    }

    pub fn slot(self) -> Option<FrameIndex> {
        if let Self::Slot(index) = self { Some(index) } else { None }
    }
}

impl Places {
    pub fn of(homes: &[TrackedHome], file: &PressureRegisters, assigned: Option<&Assignments>) -> Self {
        let (mut places, mut by_name) = (Self::default(), FxHashMap::default());
        for home in homes {
            let (mut home, mut virtual_register) = (home, None);
            if let TrackedHome::Virtual { name, word } = home {
                virtual_register = Some(format!("%{name}"));
                home = assigned.and_then(|assigned| assigned.get(&(name.clone(), *word))).unwrap_or(home);
            }
            let (place, word) = describe(home, file);
            let place = *by_name.entry(place.name.clone()).or_insert_with(|| {
                places.all.push(place);
                places.all.len() - 1
            });
            places.locations.push(HomeLocation { place, word, virtual_register });
        }
        places
    }

    pub fn locate(&self, home: HomeId) -> &HomeLocation {
        &self.locations[home.0 as usize]
    }
}

fn describe(home: &TrackedHome, file: &PressureRegisters) -> (LifePlace, u32) {
    let place = |name, kind, rank| LifePlace { name, kind, unit: None, rank };
    match home {
        TrackedHome::Virtual { name, word } => {
            (place(format!("%{name}"), PlaceKind::Virtual, name.parse().unwrap_or(0)), *word)
        }
        TrackedHome::Physical { name, number, operand } => {
            let unit = operand.as_ref().and_then(|operand| {
                let units = file.physical(&operand.register).filter(|it| it.class() < file.classes.len())?;
                Some(units.first + operand.word * units.count() / operand.words)
            });
            let name = unit.map_or_else(|| name.replace('$', ""), |unit| file.name(unit));
            (LifePlace { name, kind: PlaceKind::Register, unit, rank: unit.unwrap_or(u32::MAX) }, *number)
        }
        TrackedHome::Lane { register, lane } => {
            (place(format!("{register}[{lane}]"), PlaceKind::Lane, (*lane).into()), (*lane).into())
        }
        TrackedHome::Slot { index, word } => {
            (place(format!("slot {}", index.0), PlaceKind::Slot(*index), 0), *word)
        }
    }
}
