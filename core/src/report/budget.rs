//! What the report needs to know about a target: its registers, and the limits on them.

use std::num::NonZeroU32;

use serde::Serialize;

use crate::mir::{Function, Instruction};
use crate::targets::Config;

/// No class has more physical registers than this.
pub(super) const CLASS_SIZE: u32 = 256;
/// A target has up to three classes. The fourth holds the stack pointer, which is not counted.
pub(super) const MAX_CLASSES: usize = 4;
/// The parts of virtual registers are numbered from here.
pub(crate) const PHYSICAL_UNITS: u32 = CLASS_SIZE * MAX_CLASSES as u32;

/// A target's register classes and the limits on them.
pub trait Budget: Sync {
    /// At most three.
    fn classes(&self) -> &'static [Class];

    /// The registers that a physical name, without its `$`, covers. `None` for flags and the like.
    fn physical(&self, name: &str) -> Option<Units>;

    /// The class, and the number of its registers, that one of LLVM's register classes needs.
    fn virtual_class(&self, name: &str) -> Option<(usize, u32)>;

    /// The first register and the number of registers that a sub-register index selects.
    fn sub_register(&self, _name: &str) -> Option<(u32, u32)> {
        None
    }

    /// What to call a physical register.
    fn name(&self, class: usize, number: u32) -> String {
        format!("{}{number}", self.classes()[class].prefix)
    }

    /// Whether a function may have to give this register back as it found it.
    fn is_callee_saved(&self, register: Units) -> bool;

    /// For each class, how many registers the allocator may use.
    fn limits(&self, _function: &Function, _config: &Config) -> Vec<Limit> {
        let limit = |class: &Class| Limit { registers: class.allocatable, reason: class.reason.to_owned() };
        self.classes().iter().map(limit).collect()
    }

    /// Whether a function is a GPU kernel, and so has an occupancy.
    fn is_kernel(&self, _function: &Function) -> bool {
        false
    }

    /// How many waves of a kernel fit on a GPU.
    fn occupancy(&self, _function: &Function, _config: &Config, _resources: &Resources) -> Option<Occupancy> {
        None
    }

    /// Whether an instruction moves a value to a lane of a vector register (`true`), or back.
    fn moves_lane(&self, _instruction: &Instruction) -> Option<bool> {
        None
    }

    /// How many lanes a vector register has for scalars to be spilled to.
    fn lanes(&self, _function: &Function, _config: &Config) -> u32 {
        1
    }

    /// The register that decides which threads take part in a store, on a target that has one.
    fn execution_mask(&self) -> Option<&'static str> {
        None
    }
}

/// Registers that compete with each other.
pub struct Class {
    pub name: &'static str,
    /// What the names of its registers start with.
    pub prefix: &'static str,
    pub allocatable: u32,
    /// Why that many.
    pub reason: &'static str,
}

/// What a kernel takes. Assembly states more than can be counted from its instructions.
#[derive(Default)]
pub struct Resources {
    /// By class.
    pub registers: [u32; MAX_CLASSES],
    /// The scalar registers together with VCC and the other special ones.
    pub all_scalars: Option<u32>,
    /// The vector registers set aside, which is more than are used if the waves are capped.
    pub reserved_vectors: Option<u32>,
    pub shared_bytes: Option<u32>,
}

/// Consecutive registers of one class, or consecutive parts of a virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Units {
    pub(crate) first: u32,
    count: NonZeroU32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Limit {
    pub registers: u32,
    /// Where the limit comes from.
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Occupancy {
    /// Waves per SIMD.
    pub waves: u32,
    /// The most that the processor runs.
    pub most_waves: u32,
    /// What holds it there, and how many registers fewer would raise it.
    pub explanation: String,
    /// How many registers fewer would raise it, for each class that has to give some up.
    pub savings: Vec<Saving>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Saving {
    pub class: &'static str,
    pub registers: u32,
}

impl Units {
    pub const STACK_POINTER: Self = Self { first: PHYSICAL_UNITS - 1, count: NonZeroU32::MIN };

    pub(crate) fn new(first: u32, count: u32) -> Option<Self> {
        Some(Self { first, count: NonZeroU32::new(count)? })
    }

    /// `None` for numbers that no processor has.
    pub fn physical(class: usize, number: u32, count: u32) -> Option<Self> {
        let fits = number.checked_add(count)? <= CLASS_SIZE;
        fits.then(|| Self::new(class as u32 * CLASS_SIZE + number, count))?
    }

    /// Reads a name, or names joined by `_`, made of one of `prefixes` and a number.
    pub fn numbered(name: &str, class: usize, prefixes: &[&str]) -> Option<Self> {
        let number =
            |part: &str| prefixes.iter().find_map(|prefix| part.strip_prefix(prefix)?.parse::<u32>().ok());
        let first = number(name.split('_').next()?)?;
        let last = name.rsplit('_').next().and_then(number).filter(|&last| last > first).unwrap_or(first);
        Self::physical(class, first, (last - first).checked_add(1)?)
    }

    /// The class of a physical register.
    pub fn class(self) -> usize {
        (self.first / CLASS_SIZE) as usize
    }

    /// The number of a physical register within its class.
    pub fn number(self) -> u32 {
        self.first % CLASS_SIZE
    }

    pub fn count(self) -> u32 {
        self.count.get()
    }

    pub(crate) fn iter(self) -> std::ops::Range<u32> {
        self.first..self.first + self.count()
    }

    pub(crate) fn is_physical(self) -> bool {
        self.first < PHYSICAL_UNITS
    }
}
