//! What can be chosen about an allocation.

use serde::{Deserialize, Serialize};

use super::code::Class;
use super::steps::Overrule;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    /// `aarch64`, `amdgpu` or `ptx`.
    pub target: String,
    /// How many to offer; on AMDGPU, how many scalar ones. More than there are means all of them.
    pub registers: usize,
    /// AMDGPU only. As many as `registers` unless given.
    pub vector_registers: Option<usize>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    LinearScan,
    GraphColoring,
    NextUse,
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
    pub fn count(&self, class: Class) -> usize {
        self.vector_registers.filter(|_| class == Class::Vector).unwrap_or(self.registers)
    }

    /// Changes the number of one class only. Overrules go, as they name choices that will differ.
    pub fn set_count(&mut self, class: Class, count: usize) {
        match class {
            Class::Scalar => {
                (self.vector_registers, self.registers) = (Some(self.count(Class::Vector)), count)
            }
            Class::Vector => self.vector_registers = Some(count),
        }
        self.overrules.clear();
    }
}

impl Algorithm {
    pub const ALL: [Self; 3] = [Self::LinearScan, Self::GraphColoring, Self::NextUse];

    /// As options and settings spell it.
    pub fn name(self) -> &'static str {
        ["linear-scan", "graph-coloring", "next-use"][self as usize]
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::LinearScan => "Linear scan",
            Self::GraphColoring => "Graph colouring",
            Self::NextUse => "Farthest next use",
        }
    }
}
