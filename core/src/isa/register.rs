//! Physical registers, and sets of them.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHasher};

use super::table::{lines, number, numbers};

/// A register of one instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegSet(Vec<u64>);

#[derive(Debug)]
pub struct RegClass {
    pub name: &'static str,
    pub bits: u32,
    pub members: RegSet,
}

pub struct Registers {
    /// In the order of their registers.
    series: Vec<Series>,
    /// The series whose names are alike but for their digits.
    by_shape: FxHashMap<u64, Vec<usize>>,
    pub classes: FxHashMap<&'static str, RegClass>,
    pub masks: FxHashMap<&'static str, RegSet>,
}

/// Registers that differ only in their numbers, such as `sgpr0_sgpr1`, `sgpr2_sgpr3` and so on.
/// AMDGPU has too many tuples to spell out.
struct Series {
    first: Reg,
    name: &'static str,
    bits: u32,
    count: u32,
    name_step: u32,
    unit_step: u32,
    units: Vec<u32>,
}

impl RegSet {
    pub fn contains(&self, Reg(number): Reg) -> bool {
        self.0.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    pub fn insert(&mut self, Reg(number): Reg) {
        let word = number as usize / 64;
        if self.0.len() <= word {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (number % 64);
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().enumerate().all(|(at, word)| word & !other.0.get(at).unwrap_or(&0) == 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        (0..64 * self.0.len() as u32).map(Reg).filter(|&register| self.contains(register))
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<T: IntoIterator<Item = Reg>>(registers: T) -> Self {
        let mut set = Self::default();
        for register in registers {
            set.insert(register);
        }
        set
    }
}

impl Registers {
    pub fn read(table: &'static str) -> Self {
        let (mut series, mut by_shape) = (Vec::new(), FxHashMap::<u64, Vec<usize>>::default());
        let mut first = Reg(0);
        for line in lines(table, "register ") {
            let mut fields = line.split(' ');
            let name = fields.next().unwrap_or_default();
            let [bits, count, name_step, unit_step] = std::array::from_fn(|_| number(fields.next()));
            by_shape.entry(shape(name)).or_default().push(series.len());
            let units = numbers(fields).collect();
            series.push(Series { first, name, bits, count, name_step, unit_step, units });
            first = Reg(first.0 + count);
        }
        let classes = lines(table, "class ").map(|line| {
            let mut fields = line.split(' ');
            let (name, bits) = (fields.next().unwrap_or_default(), number(fields.next()));
            (name, RegClass { name, bits, members: numbers(fields).map(Reg).collect() })
        });
        let masks = lines(table, "mask ").map(|line| {
            let mut fields = line.split(' ');
            (fields.next().unwrap_or_default(), numbers(fields).map(Reg).collect())
        });
        Self { series, by_shape, classes: classes.collect(), masks: masks.collect() }
    }

    pub fn find(&self, name: &str) -> Option<Reg> {
        self.by_shape.get(&shape(name))?.iter().find_map(|&at| self.series[at].find(name))
    }

    pub fn name(&self, register: Reg) -> String {
        let (series, index) = self.locate(register);
        let parts = parts(series.name).map(|(letters, number)| match number {
            Some(number) => format!("{letters}{}", number + index * series.name_step),
            None => letters.to_owned(),
        });
        parts.collect::<Vec<_>>().join("_")
    }

    pub fn bits(&self, register: Reg) -> Option<u32> {
        Some(self.locate(register).0.bits).filter(|&bits| bits > 0)
    }

    pub fn units(&self, register: Reg) -> impl Iterator<Item = u32> {
        let (series, index) = self.locate(register);
        series.units.iter().map(move |unit| unit + index * series.unit_step)
    }

    /// A register's series, and its place in it.
    fn locate(&self, register: Reg) -> (&Series, u32) {
        let series = &self.series[self.series.partition_point(|series| series.first <= register) - 1];
        (series, register.0 - series.first.0)
    }
}

impl Series {
    fn find(&self, name: &str) -> Option<Reg> {
        if self.count == 1 {
            return (name == self.name).then_some(self.first);
        }
        let (mut given, mut distance) = (parts(name), None);
        for (letters, number) in parts(self.name) {
            let (other_letters, other_number) = given.next()?;
            if letters != other_letters || number.is_some() != other_number.is_some() {
                return None;
            }
            if let (Some(first), Some(other)) = (number, other_number) {
                let further = other.checked_sub(first)?;
                if *distance.get_or_insert(further) != further {
                    return None;
                }
            }
        }
        let distance = distance.filter(|distance| distance % self.name_step == 0)?;
        let index = distance / self.name_step;
        (index < self.count && given.next().is_none()).then(|| Reg(self.first.0 + index))
    }
}

/// The pieces of a name between underscores, each with the number that it ends in. A width, as in
/// `_64` and `_lo16`, is not such a number.
fn parts(name: &str) -> impl Iterator<Item = (&str, Option<u32>)> {
    name.split('_').enumerate().map(|(at, part)| {
        let (letters, digits) = part.split_at(part.trim_end_matches(|it: char| it.is_ascii_digit()).len());
        let is_width = letters.is_empty() || at > 0 && matches!(letters, "lo" | "hi");
        let is_padded = digits.len() > 1 && digits.starts_with('0');
        match digits.parse() {
            Ok(number) if !is_width && !is_padded => (letters, Some(number)),
            _ => (part, None),
        }
    })
}

fn shape(name: &str) -> u64 {
    let mut hasher = FxHasher::default();
    for byte in name.bytes().filter(|byte| !byte.is_ascii_digit()) {
        hasher.write_u8(byte);
    }
    hasher.finish()
}
