//! Sorts the registers that LLVM knows into the classes whose pressure is counted.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::isa::{Isa, Reg, RegClass};
use crate::listing::{CLASS_SIZE, Units};

pub struct PressureRegisters {
    pub isa: &'static Isa,
    /// At most three.
    pub classes: &'static [PressureClass],
    /// Its name in MIR, unless it is one of the counted registers.
    stack_pointer: Option<&'static str>,
    /// By LLVM's unit, the counted register that it is part of.
    owners: OnceLock<Vec<Option<(Reg, Units)>>>,
    /// By name, what each of LLVM's classes has been found to need.
    needs: Mutex<BTreeMap<&'static str, Option<(usize, u32)>>>,
}

/// Registers that compete with each other.
pub struct PressureClass {
    pub name: &'static str,
    /// Their names in MIR, in the order of their numbers. `r8..15` is a run of them, and `-` a number
    /// that is not counted. A register twice as wide as the first takes two numbers.
    pub members: &'static str,
    /// What to write before a register's number. `None` keeps its name in MIR.
    pub prefix: Option<&'static str>,
    pub allocatable: u32,
    /// Why that many.
    pub reason: &'static str,
}

impl PressureRegisters {
    pub const fn new(
        isa: &'static Isa,
        stack_pointer: Option<&'static str>,
        classes: &'static [PressureClass],
    ) -> Self {
        Self { isa, classes, stack_pointer, owners: OnceLock::new(), needs: Mutex::new(BTreeMap::new()) }
    }

    /// What a physical register covers, by its name in MIR without the `$`. `None` for flags and the like.
    pub fn physical(&self, name: &str) -> Option<Units> {
        self.covered_by(self.isa.register(name)?)
    }

    /// Other releases of LLVM have other subsets, which are named after the whole.
    pub(super) fn llvm_class(&self, name: &str) -> Option<&'static RegClass> {
        std::iter::successors(Some(name), |name| Some(name.rsplit_once('_')?.0))
            .find_map(|name| self.isa.class(name))
    }

    /// The class, and the number of its registers, that a value of one of LLVM's classes needs. Where that has
    /// members of several, the first counts.
    pub(super) fn needed_by(&self, class: &RegClass) -> Option<(usize, u32)> {
        let find = || {
            let covered = class.members.iter().filter_map(|member| self.covered_by(member));
            let counted = covered.filter(|&units| units != Units::STACK_POINTER);
            let widest = counted.min_by_key(|units| (units.class(), std::cmp::Reverse(units.count())))?;
            Some((widest.class(), widest.count()))
        };
        *self.needs.lock().unwrap_or_else(PoisonError::into_inner).entry(class.name).or_insert_with(find)
    }

    pub(crate) fn name(&self, unit: u32) -> String {
        match self.classes[(unit / CLASS_SIZE) as usize].prefix {
            Some(prefix) => format!("{prefix}{}", unit % CLASS_SIZE),
            None => self.name_in_mir(unit).unwrap_or_default(),
        }
    }

    pub(super) fn name_in_mir(&self, unit: u32) -> Option<String> {
        let (register, _) = self.owners().iter().flatten().find(|(_, units)| units.iter().contains(&unit))?;
        Some(self.isa.name(*register))
    }

    /// Of a tuple with gaps, the part before the first.
    pub(crate) fn covered_by(&self, register: Reg) -> Option<Units> {
        let owners = self.owners();
        let mut parts =
            self.isa.units(register).filter_map(|unit| Some(owners.get(unit as usize)?.as_ref()?.1));
        let mut covered = parts.next()?.iter();
        for part in parts {
            if part.first == covered.end {
                covered.end += part.count();
            }
        }
        Units::new(covered.start, covered.end - covered.start)
    }

    fn owners(&self) -> &[Option<(Reg, Units)>] {
        self.owners.get_or_init(|| {
            let mut owners = Vec::new();
            let mut add = |register: Reg, units: Option<Units>| {
                for unit in self.isa.units(register).map(|unit| unit as usize) {
                    owners.resize(owners.len().max(unit + 1), None);
                    owners[unit] = units.map(|units| (register, units));
                }
            };
            for (class, about) in self.classes.iter().enumerate() {
                let (mut number, mut narrowest) = (0, None);
                for name in about.members.split(' ').flat_map(spell_out) {
                    let Some(register) = self.isa.register(&name) else {
                        number += 1;
                        continue;
                    };
                    let bits = self.isa.bits(register).unwrap_or(1);
                    let count = bits.div_ceil(*narrowest.get_or_insert(bits));
                    add(register, Units::physical(class, number, count));
                    number += count;
                }
            }
            if let Some(register) = self.stack_pointer.and_then(|name| self.isa.register(name)) {
                add(register, Some(Units::STACK_POINTER));
            }
            owners
        })
    }
}

/// The names in `r8..15` or `f0..31_d`, or the one that is given.
fn spell_out(run: &str) -> Vec<String> {
    let Some((start, end)) = run.split_once("..") else { return vec![run.to_owned()] };
    let prefix = start.trim_end_matches(|c: char| c.is_ascii_digit());
    let suffix = end.trim_start_matches(|c: char| c.is_ascii_digit());
    let [first, last] = [&start[prefix.len()..], &end[..end.len() - suffix.len()]]
        .map(|digits| digits.parse().unwrap_or(0_u32));
    (first..=last).map(|number| format!("{prefix}{number}{suffix}")).collect()
}
