//! What an opcode reads, writes and ties, and how control leaves it.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::register::{Reg, Registers};
use super::table::{lines, number};

#[derive(Debug)]
pub struct InstrInfo {
    /// How many of the first operands it writes.
    pub results: usize,
    /// The explicit operands. A [`Traits::VARIADIC`] opcode may have more.
    pub operands: Vec<OperandInfo>,
    pub implicit_writes: Vec<Reg>,
    pub implicit_reads: Vec<Reg>,
    pub traits: Traits,
    /// The fields that [`super::forms`] reads.
    pub(super) forms: Vec<&'static str>,
}

#[derive(Debug)]
pub struct OperandInfo {
    /// For each variant of the instruction set, or one for all. `-` for what is no register.
    classes: Vec<&'static str>,
    /// A constant cannot stand here.
    pub needs_register: bool,
    /// A result that may be left out, as ARM's flags may.
    pub is_optional_result: bool,
    /// It is written before the sources are read, so it cannot share a register with one.
    pub is_early_clobber: bool,
    /// The result that must be in the same register.
    pub tied_to: Option<usize>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u16 {
        const LOADS = 1;
        const STORES = 1 << 1;
        const CALLS = 1 << 2;
        const RETURNS = 1 << 3;
        const BRANCHES = 1 << 4;
        const BRANCHES_INDIRECTLY = 1 << 5;
        /// Only other terminators may follow it in its block.
        const TERMINATOR = 1 << 6;
        /// It never falls through.
        const BARRIER = 1 << 7;
        const VARIADIC = 1 << 8;
        const SIDE_EFFECTS = 1 << 9;
        /// Two of its sources may change places, perhaps with a change of opcode or condition.
        const COMMUTES = 1 << 10;
        /// Every target has it, as `COPY`.
        const GENERIC = 1 << 11;
        /// An allocator may make its result again, rather than spill it.
        const REMATERIALISES = 1 << 12;
    }
}

/// The table's letters, in the order of the bits of [`Traits`].
const LETTERS: &str = "lscrbitxvemga";

pub struct Opcodes {
    /// The text of each kind of opcode, and what it says once that has been asked.
    kinds: Vec<(&'static str, OnceLock<InstrInfo>)>,
    by_name: FxHashMap<&'static str, u32>,
}

impl Opcodes {
    pub fn read(table: &'static str) -> Self {
        let (mut kinds, mut by_name) = (Vec::new(), FxHashMap::default());
        by_name.reserve(table.len() / 32);
        for (facts, names) in lines(table, "opcodes ").filter_map(|line| line.split_once(" : ")) {
            by_name.extend(names.split(' ').map(|name| (name, kinds.len() as u32)));
            kinds.push((facts, OnceLock::new()));
        }
        Self { kinds, by_name }
    }

    /// The table's own copy of a name.
    pub fn spelled(&self, opcode: &str) -> Option<&'static str> {
        self.by_name.get_key_value(opcode).map(|(&name, _)| name)
    }

    pub fn get(&self, opcode: &str, registers: &Registers) -> Option<&InstrInfo> {
        let (facts, info) = &self.kinds[*self.by_name.get(opcode)? as usize];
        Some(info.get_or_init(|| InstrInfo::read(facts, registers)))
    }
}

impl InstrInfo {
    /// Whether it has any of these.
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    fn read(facts: &'static str, registers: &Registers) -> Self {
        let mut fields = facts.split(' ');
        let head = fields.next().unwrap_or_default();
        let (results, letters) = head.split_at(head.bytes().take_while(u8::is_ascii_digit).count());
        let bits = letters.chars().filter_map(|letter| LETTERS.find(letter)).map(|bit| 1 << bit);
        let mut info = Self {
            results: number(Some(results)) as usize,
            operands: Vec::new(),
            implicit_writes: Vec::new(),
            implicit_reads: Vec::new(),
            traits: Traits::from_bits_truncate(bits.sum()),
            forms: Vec::new(),
        };
        for field in fields {
            match field.split_at(1) {
                (">", name) => info.implicit_writes.extend(registers.find(name)),
                ("<", name) => info.implicit_reads.extend(registers.find(name)),
                ("~" | "=" | "^", _) => info.forms.push(field),
                _ => info.operands.push(OperandInfo::read(field)),
            }
        }
        info
    }
}

impl OperandInfo {
    /// The name of its register class in one variant of the instruction set, counted from 0.
    pub fn class(&self, variant: usize) -> Option<&'static str> {
        self.classes.get(variant).or(self.classes.first()).copied().filter(|&name| name != "-")
    }

    fn read(field: &'static str) -> Self {
        let (classes, marks) = field.split_once(',').unwrap_or((field, ""));
        let has = |wanted| marks.split(',').any(|mark| mark == wanted);
        Self {
            classes: classes.split('/').collect(),
            needs_register: has("register"),
            is_optional_result: has("optional"),
            is_early_clobber: has("early"),
            tied_to: marks.split(',').find_map(|mark| mark.parse().ok()),
        }
    }
}
