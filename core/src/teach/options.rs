//! What can be chosen about an allocation.

use serde::{Deserialize, Serialize};

use crate::regalloc::steps::Overrule;
use crate::regalloc::{Algorithm, ValueClass};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Options {
    /// `textbook`, `x86_64`, `riscv64`, `amdgpu`, `ptx`, or `aarch64`, which is the default.
    pub target: String,
    /// How many to offer; on AMDGPU, how many scalar ones. More than there are means all. Default: 4.
    pub registers: usize,
    /// AMDGPU only. As many as `registers` unless given.
    pub vector_registers: Option<usize>,
    /// Default: linear scan.
    pub algorithm: Algorithm,
    /// In a function that calls, half of the registers on offer survive a call. Otherwise a call
    /// overwrites as many of them as the machine allows.
    pub callee_saved: bool,
    /// A constant is made again where it is needed, and never goes to memory.
    pub rematerialize: bool,
    /// Spilled values that are never live together use one slot.
    pub share_slots: bool,
    /// Linear scan only: it sweeps once, and spill code gets registers beyond those on offer.
    pub one_pass: bool,
    pub overrules: Vec<Overrule>,
    /// The graph colourings only: the node, or the move such as `c=d`, to take at each turn. One that cannot be
    /// taken then, such as `-`, leaves the turn to the algorithm. `1:x` is for the second function.
    pub order: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: "aarch64".to_owned(),
            registers: 4,
            vector_registers: None,
            algorithm: Algorithm::LinearScan,
            callee_saved: false,
            rematerialize: false,
            share_slots: false,
            one_pass: false,
            overrules: Vec::new(),
            order: Vec::new(),
        }
    }
}

impl Options {
    pub fn count(&self, class: ValueClass) -> usize {
        match class {
            ValueClass::Scalar => self.registers,
            ValueClass::Vector => self.vector_registers.unwrap_or(self.registers),
        }
    }

    /// Changes the number of one class only. Overrules go, as they name choices that will differ.
    pub fn set_count(&mut self, class: ValueClass, count: usize) {
        match class {
            ValueClass::Scalar => {
                self.vector_registers = Some(self.count(ValueClass::Vector));
                self.registers = count;
            }
            ValueClass::Vector => self.vector_registers = Some(count),
        }
        self.forget_choices();
    }

    pub fn forget_choices(&mut self) {
        self.overrules.clear();
        self.order.clear();
    }

    /// The part of `order` that is for one function.
    pub(super) fn order_of(&self, function: usize) -> Vec<&str> {
        let entries = self.order.iter().map(|entry| split_entry(entry));
        entries.filter(|&(owner, _)| owner == function).map(|(_, name)| name).collect()
    }

    /// Takes `name` at one turn of a function's colouring, and leaves its later turns to the algorithm.
    pub fn take_at_turn(&mut self, function: usize, turn: usize, name: &str) {
        let mut names = self.order_of(function);
        names.resize(turn, "-");
        names.push(name);
        let prefix = if function == 0 { String::new() } else { format!("{function}:") };
        let own: Vec<String> = names.into_iter().map(|name| format!("{prefix}{name}")).collect();
        self.order.retain(|entry| split_entry(entry).0 != function);
        self.order.extend(own);
    }
}

fn split_entry(entry: &str) -> (usize, &str) {
    let numbered = entry.split_once(':').and_then(|(function, name)| Some((function.parse().ok()?, name)));
    numbered.unwrap_or((0, entry))
}
