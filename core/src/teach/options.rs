//! What can be chosen about an allocation.

use serde::{Deserialize, Serialize};

use crate::regalloc::steps::Overrule;
use crate::regalloc::{Algorithm, ValueClass};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Options {
    /// `aarch64`, which is the default, `amdgpu` or `ptx`.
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
    pub overrules: Vec<Overrule>,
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
            overrules: Vec::new(),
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
        self.overrules.clear();
    }
}
