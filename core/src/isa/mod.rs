//! What LLVM 22 knows of an instruction set: its registers, their classes, the registers that each
//! kind of call keeps, and the operands and effects of each opcode.
//!
//! The facts are in `core/tables`, which `./x tables` writes. A table is read when it is first asked.
//! Other releases have other opcodes and operands, so what a table lacks is unknown, not wrong.

mod convention;
mod forms;
mod instruction;
mod register;
mod supply;
mod table;
mod unit_set;

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

pub use convention::{CallingConvention, RegisterRun};
pub use forms::{Commuted, Unfolded};
pub use instruction::{InstrInfo, OperandInfo, Traits};
pub use register::{Reg, RegClass, RegSet};
pub(crate) use supply::isa_from;
pub use supply::supply_tables;
pub use unit_set::{PhysicalRegister, UnitSet};

use self::instruction::Opcodes;
use self::register::Registers;
use self::supply::TableText;

pub struct Isa {
    table: TableText,
    registers: OnceLock<Registers>,
    opcodes: OnceLock<Opcodes>,
    /// Their names, and for each processor or `+feature` the numbers of those that it implies.
    features: OnceLock<(Vec<&'static str>, FxHashMap<&'static str, &'static str>)>,
}

impl Isa {
    pub const fn new(table: &'static str) -> Self {
        Self::of(TableText::Built(table))
    }

    /// With the table that [`supply_tables`] gives for this file.
    pub const fn supplied(file: &'static str) -> Self {
        Self::of(TableText::Supplied(file, OnceLock::new()))
    }

    const fn of(table: TableText) -> Self {
        Self { table, registers: OnceLock::new(), opcodes: OnceLock::new(), features: OnceLock::new() }
    }

    pub fn instruction(&self, opcode: &str) -> Option<&InstrInfo> {
        self.opcodes.get_or_init(|| Opcodes::read(self.table.get())).get(opcode, self.registers())
    }

    /// By its name in MIR, without the `$`.
    pub fn register(&self, name: &str) -> Option<Reg> {
        self.registers().find(name)
    }

    pub fn name(&self, register: Reg) -> String {
        self.registers().name(register)
    }

    /// Its size, or `None` if it is in no class.
    pub fn bits(&self, register: Reg) -> Option<u32> {
        self.registers().bits(register)
    }

    /// The smallest pieces that it is made of, by number. Registers overlap if they share one.
    pub fn units(&self, register: Reg) -> impl Iterator<Item = u32> {
        self.registers().units(register)
    }

    pub fn overlap(&self, a: Reg, b: Reg) -> bool {
        self.units(a).any(|unit| self.units(b).any(|other| other == unit))
    }

    /// By its name in MIR. A subset that LLVM names after two classes gives the first of them.
    pub fn class(&self, name: &str) -> Option<&RegClass> {
        let classes = &self.registers().classes;
        classes.get(name).or_else(|| classes.get(name.split("_and_").next()?.split("_with_").next()?))
    }

    /// The registers that a call with this mask keeps whole.
    pub fn mask(&self, name: &str) -> Option<&RegSet> {
        self.registers().masks.get(name)
    }

    pub fn masks(&self) -> impl Iterator<Item = (&'static str, &RegSet)> {
        self.registers().masks.iter().map(|(&name, mask)| (name, mask))
    }

    /// Whether a call with this mask keeps the whole of a register, if both names are known.
    pub fn keeps(&self, mask: &str, register: &str) -> Option<bool> {
        Some(self.mask(mask)?.contains(self.register(register)?))
    }

    pub fn has_processor(&self, name: &str) -> bool {
        self.lists("processors ", name)
    }

    /// By its name in `-mattr`, without a sign.
    pub fn has_feature(&self, name: &str) -> bool {
        self.lists("features ", name)
    }

    /// These features, and those that they or the processor bring with them.
    pub fn implied_features<'a>(
        &self,
        processor: &str,
        features: impl Iterator<Item = &'a str>,
    ) -> FxHashSet<&'a str> {
        let (names, implied) = self.features.get_or_init(|| {
            let names =
                table::lines(self.table.get(), "features ").flat_map(|line| line.split(' ')).collect();
            (
                names,
                table::lines(self.table.get(), "implies ").filter_map(|line| line.split_once(' ')).collect(),
            )
        });
        let brought_by = |name: &str| {
            let numbers = implied.get(name).into_iter().flat_map(|list| table::numbers(list.split(' ')));
            numbers.map(|number| names[number as usize])
        };
        let (mut found, mut pending) = (FxHashSet::default(), features.collect::<Vec<&'a str>>());
        for feature in brought_by(processor) {
            pending.push(feature);
        }
        while let Some(feature) = pending.pop() {
            if found.insert(feature) {
                for further in brought_by(&format!("+{feature}")) {
                    pending.push(further);
                }
            }
        }
        found
    }

    fn lists(&self, kind: &str, name: &str) -> bool {
        table::lines(self.table.get(), kind)
            .next()
            .is_some_and(|names| names.split(' ').any(|each| each == name))
    }

    fn registers(&self) -> &Registers {
        self.registers.get_or_init(|| Registers::read(self.table.get()))
    }
}

impl std::fmt::Debug for Isa {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Isa")
    }
}
