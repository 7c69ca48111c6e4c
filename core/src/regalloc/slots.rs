//! Gives each spilled value a stack slot. With sharing on, this is graph colouring again, with as
//! many colours as it takes.

use arcstr::ArcStr;
use serde::Serialize;

use super::{AllocatedFunction, Interference, Liveness, ValueClass, ValueHome, ValueKind, WorkingCode};
use crate::mir::FrameIndex;

/// A spill slot. Its position in the list is its frame index.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SpillSlot {
    pub class: ValueClass,
    pub kind: ValueKind,
    /// The variables that live in it.
    #[cfg_attr(feature = "typescript", ts(as = "Vec<String>"))]
    pub values: Vec<ArcStr>,
}

impl AllocatedFunction {
    /// The slot of the source's variable of this name, if it has one.
    pub fn slot_of(&self, name: &str) -> Option<FrameIndex> {
        let holds = |slot: &SpillSlot| slot.values.iter().any(|value| **value == *name);
        self.slots.iter().position(holds).map(|index| FrameIndex(index as i32))
    }
}

pub(super) fn number(code: &mut WorkingCode, share: bool) -> Vec<SpillSlot> {
    let spilled = code.set_of(&|value| code.in_slot(value));
    let graph = if share { Some(Interference::new(code, &Liveness::new(code), &spilled)) } else { None };
    let mut slots: Vec<SpillSlot> = Vec::new();
    let mut numbers: Vec<Option<usize>> = vec![None; code.variables.len()];
    for value in spilled.iter() {
        let variable = &mut code.variables[value];
        let shared = graph.as_ref().and_then(|graph| {
            let mut free: Vec<bool> =
                slots.iter().map(|slot| (slot.class, slot.kind) == (variable.class, variable.kind)).collect();
            let taken = graph.neighbors(value).iter().filter_map(|neighbor| numbers[neighbor]);
            taken.for_each(|number| free[number] = false);
            free.iter().position(|&free| free)
        });
        let number = shared.unwrap_or_else(|| {
            slots.push(SpillSlot { class: variable.class, kind: variable.kind, values: Vec::new() });
            slots.len() - 1
        });
        slots[number].values.push(variable.name.clone());
        numbers[value] = Some(number);
        variable.home = Some(ValueHome::Slot(FrameIndex(number as i32)));
    }
    slots
}
