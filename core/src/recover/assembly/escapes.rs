//! Finds the addresses in a frame that the program itself uses.
//!
//! A spill slot is only ever reached at a constant distance from the stack pointer. An address that is passed
//! on, stored, indexed or differs from one path to another is that of a variable.

use rustc_hash::FxHashSet;

use super::calls::Passable;
use crate::flow::BitSet;
use crate::listing::{AddressValue, FrameConvention, LineEffects, RegisterValues, Units};
use crate::report::ReportCode;

type Pointers = Vec<(u32, AddressValue)>;

pub(super) struct Escapes {
    taken: Vec<AddressValue>,
    /// By block, the addresses in registers at its start and at its end.
    at_start: Vec<Pointers>,
    at_end: Vec<Pointers>,
    /// Those in registers at each call, and where control leaves.
    at_calls: Vec<(usize, u32, AddressValue)>,
    /// The addresses that accesses are counted from.
    bases: FxHashSet<AddressValue>,
    /// What the stack pointer held before it moved by an amount known only at run time.
    bottoms: FxHashSet<AddressValue>,
}

impl Escapes {
    pub fn new(blocks: usize) -> Self {
        Self {
            taken: Vec::new(),
            at_start: vec![Vec::new(); blocks],
            at_end: vec![Vec::new(); blocks],
            at_calls: Vec::new(),
            bases: FxHashSet::default(),
            bottoms: FxHashSet::default(),
        }
    }

    pub fn enter(&mut self, block: usize, values: &RegisterValues) {
        self.at_start[block].extend(values.pointers());
    }

    pub fn leave(&mut self, block: usize, values: &RegisterValues) {
        self.at_end[block].extend(values.pointers());
    }

    pub fn call(&mut self, position: usize, values: &RegisterValues) {
        self.at_calls.extend(values.pointers().map(|(unit, value)| (position, unit, value)));
    }

    pub fn take(&mut self, address: AddressValue) {
        self.taken.push(address);
    }

    /// Takes an instruction, and what the registers hold before it.
    pub fn read(&mut self, effects: &LineEffects, values: &RegisterValues) {
        let stack = Units::STACK_POINTER;
        if effects.is_call {
            return;
        }
        self.taken
            .extend(effects.memory.iter().map(|access| access.address).filter(|address| address.is_indexed));
        let result = effects.assignment.map(|(_, value)| value).filter(|value| value.base.is_stack());
        if effects.memory.is_empty() && effects.writes.contains(&stack) {
            if result.is_none_or(|value| value.is_indexed) {
                self.bottoms.insert(values.of(stack));
            }
            return;
        }
        // One address is made of another, or two are compared.
        if effects.memory.is_empty() && !effects.stores && (result.is_some() || effects.writes.is_empty()) {
            return;
        }
        let mut base = effects.base;
        for &units in &effects.reads {
            let value = values.of(units);
            if base.take_if(|base| *base == units).is_some() {
                if units != stack {
                    self.bases.insert(value);
                }
            } else if value.base.is_stack() {
                self.taken.push(value);
            }
        }
    }

    /// `live_in` has the units that are live into each block.
    pub fn finish(
        mut self,
        code: &ReportCode,
        frame: &FrameConvention,
        passable: &[Passable],
        live_in: &[BitSet],
    ) -> Vec<AddressValue> {
        let is_argument =
            |unit: u32| frame.arguments.iter().copied().flatten().any(|units| units.first == unit);
        for &(position, unit, value) in self.at_calls.iter().filter(|&&(_, unit, _)| is_argument(unit)) {
            let is_read = code
                .touches_in(position..position + 1)
                .iter()
                .any(|touch| !touch.writes && touch.units.first == unit);
            let call = passable.binary_search_by_key(&position, |each| each.0).ok();
            let is_passable = call.is_some_and(|at| passable[at].1.iter().any(|units| units.first == unit));
            // A register that reached a far slot may be left as it is.
            if is_read || is_passable && !self.bases.contains(&value) {
                self.taken.push(value);
            }
        }
        for (from, successors) in code.graph.successors.iter().enumerate() {
            for &to in successors {
                let (given, expected) = (&self.at_end[from], &self.at_start[to]);
                let differing = given.iter().filter(|each| !expected.contains(each));
                // Where a pointer moves on in a loop, its first value is the one to go by.
                let unexpected = differing.filter(|(unit, value)| {
                    !expected.iter().any(|(own, first)| own == unit && first.base == value.base && to <= from)
                });
                let missing = expected.iter().filter(|each| !given.contains(each));
                let live = unexpected.chain(missing).filter(|(unit, _)| live_in[to].contains(*unit));
                self.taken.extend(live.map(|&(_, value)| value));
            }
        }
        self.taken.retain(|address| !self.bottoms.contains(&AddressValue { is_indexed: false, ..*address }));
        self.taken
    }
}
