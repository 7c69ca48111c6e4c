//! Gives each spilled value a stack slot. With sharing on, this is graph colouring again, with as
//! many colours as it takes.

use arcstr::ArcStr;
use serde::Serialize;

use super::code::{Class, Code, Home, Kind, Value};
use super::interference::Interference;
use super::liveness::Liveness;

/// A spill slot. Its position in the list is its frame index.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Slot {
    pub class: Class,
    pub kind: Kind,
    /// The variables that live in it.
    pub values: Vec<ArcStr>,
}

impl Slot {
    /// Its variables, as far as there is room for them beside an instruction.
    pub fn label(&self) -> String {
        super::pictures::shorten(&self.values.join(" "), 8)
    }
}

pub(super) fn number(code: &mut Code, share: bool) -> Vec<Slot> {
    let spilled = code.set_of(&|value| code.in_slot(value));
    let graph = share.then(|| Interference::new(code, &Liveness::new(code), &spilled));
    let mut slots: Vec<Slot> = Vec::new();
    let mut numbers: Vec<Option<usize>> = vec![None; code.variables.len()];
    for value in spilled.iter().map(Value) {
        let variable = &mut code.variables[value.index()];
        let shared = graph.as_ref().and_then(|graph| {
            let mut free: Vec<bool> =
                slots.iter().map(|slot| (slot.class, slot.kind) == (variable.class, variable.kind)).collect();
            let taken = graph.neighbors(value).iter().filter_map(|neighbor| numbers[neighbor as usize]);
            taken.for_each(|number| free[number] = false);
            free.iter().position(|&free| free)
        });
        let number = shared.unwrap_or_else(|| {
            slots.push(Slot { class: variable.class, kind: variable.kind, values: Vec::new() });
            slots.len() - 1
        });
        slots[number].values.push(variable.name.clone());
        numbers[value.index()] = Some(number);
        variable.home = Some(Home::Slot(number as u32));
    }
    slots
}
