//! Changes, drops, repeats or moves one operand or instruction, with no idea of what it means.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use fastrand::Rng;
use spillscope_core::mir::{Instruction, Operand, OperandKind};

use super::document::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mutation {
    ChangeRegister,
    /// In a run of instructions, so that a value can move to another register whole.
    RenameRegister,
    ChangeImmediate,
    /// A block, symbol, mask or stack object; or an operand of one sort for one of another.
    ChangeOther,
    ChangeFlag,
    ChangeOpcode,
    DropOperand,
    RepeatOperand,
    MoveOperand,
    DropInstruction,
    RepeatInstruction,
    MoveInstruction,
    /// An instruction that only loads from a spill slot.
    DropReload,
    /// One spill slot for another.
    ChangeSlot,
}

use Mutation::*;

impl Mutation {
    /// Whether an instruction may end up with another number of explicit operands.
    pub fn reshapes_operands(self) -> bool {
        matches!(self, ChangeOther | ChangeFlag | DropOperand | RepeatOperand | MoveOperand)
    }
}

/// Those with more ways to go come up more often.
pub const ANY: [(Mutation, usize); 12] = [
    (ChangeRegister, 4),
    (RenameRegister, 4),
    (ChangeImmediate, 3),
    (ChangeOther, 1),
    (ChangeFlag, 2),
    (ChangeOpcode, 1),
    (DropOperand, 1),
    (RepeatOperand, 1),
    (MoveOperand, 1),
    (DropInstruction, 2),
    (RepeatInstruction, 2),
    (MoveInstruction, 4),
];
/// What a register allocator may get wrong.
pub const OF_ALLOCATION: [(Mutation, usize); 4] =
    [(ChangeRegister, 1), (RenameRegister, 1), (DropReload, 1), (ChangeSlot, 1)];
const FLAGS: [&str; 9] =
    ["undef", "undef", "early-clobber", "implicit", "implicit-def", "def", "internal", "killed", "dead"];
/// Spellings that differ only in the class of the register.
const CLASSES: [&[&str]; 4] = [
    &["x", "w", "x", "w", "d", "q", "s", "h", "b"],
    &["sgpr", "vgpr", "agpr", "ttmp"],
    &["xmm", "ymm", "zmm", "r", "k"],
    &["x", "v"],
];
const SPECIAL_REGISTERS: [&str; 4] = [
    "$sp $wsp $xzr $wzr $fp $lr $x16 $x18 $nzcv $noreg",
    "$exec $exec_lo $vcc $vcc_lo $vcc_hi $m0 $scc $sgpr_null $flat_scr_lo $sgpr32 $sgpr33 $noreg",
    "$rsp $rbp $rbx $rax $rcx $rdx $rsi $r11 $r12 $eax $ebx $ecx $ebp $ax $al $ah $bl $cl $eflags $noreg",
    "$x0 $x1 $x2 $x3 $x4 $x8 $x9 $x10_w $f8_d $f8_f $f10_d $v0 $v8m2 $vl $noreg",
];

pub struct Mutant {
    pub mutation: Mutation,
    /// One line.
    pub description: String,
    pub text: String,
}

/// An instruction's block, by position, and its index there.
type Place = (usize, usize);

/// An instruction in parts that can be edited.
#[derive(Clone)]
struct Parts {
    operands: Vec<String>,
    /// How many operands stand left of `=`.
    definitions: usize,
    flags: String,
    opcode: String,
    /// Annotations and memory operands.
    rest: String,
}

impl Parts {
    fn read(text: &str) -> Option<Self> {
        let instruction = Instruction::new(text);
        let (opcode, whole) = (instruction.opcode(), instruction.text());
        if opcode.is_empty() || text.ends_with(['{', '}']) {
            return None;
        }
        let last = instruction.arguments().last().map_or(opcode, |operand| operand.text);
        let end = last.as_ptr() as usize - whole.as_ptr() as usize + last.len();
        Some(Self {
            operands: instruction.operands().map(|operand| operand.text.to_owned()).collect(),
            definitions: instruction.definitions().count(),
            flags: instruction.flags().trim().to_owned(),
            opcode: opcode.to_owned(),
            rest: whole[end..].to_owned(),
        })
    }

    fn print(&self) -> String {
        let (left, right) = self.operands.split_at(self.definitions);
        let (left, right) = (left.join(", "), right.join(", "));
        let words =
            [left.as_str(), if left.is_empty() { "" } else { "=" }, &self.flags, &self.opcode, &right];
        words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ") + &self.rest
    }
}

pub struct Mutator {
    document: Document,
    places: Vec<Place>,
    /// Of the instructions that the before function lacks.
    new_places: Vec<Place>,
    /// The spill slots, and the instructions that name one.
    slots: Vec<String>,
    spill_places: Vec<Place>,
    instructions: Vec<Parts>,
    registers: Vec<String>,
    /// An index of `CLASSES` and `SPECIAL_REGISTERS`.
    family: usize,
}

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> Option<&'a T> {
    rng.choice(items)
}

/// Where each `$name` and `%N` stands.
fn registers_in(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (start, sign) in text.match_indices(['$', '%']) {
        let name = text[start + 1..].split(|it: char| !it.is_ascii_alphanumeric() && it != '_').next();
        let name = name.unwrap_or_default();
        if name.starts_with(|it: char| it.is_ascii_digit()) == (sign == "%") && !name.is_empty() {
            found.push(start..start + 1 + name.len());
        }
    }
    found
}

fn renamed(text: &str, old: &str, new: &str) -> String {
    let mut text = text.to_owned();
    for range in registers_in(&text).into_iter().rev() {
        if text[range.clone()] == *old {
            text.replace_range(range, new);
        }
    }
    text
}

/// `$sgpr4_sgpr5` with another class or first number.
fn respelled(register: &str, class: Option<&str>, step: i64) -> Option<String> {
    let part = |part: &str| {
        // The width in `$f8_d`.
        if part.len() == 1 && part.starts_with(char::is_alphabetic) {
            return Some(part.to_owned());
        }
        let (own, number) = part.split_at(part.find(|it: char| it.is_ascii_digit())?);
        let number = u32::try_from(number.parse::<i64>().ok()? + step).ok()?;
        Some(format!("{}{number}", class.unwrap_or(own)))
    };
    let parts: Option<Vec<_>> = register[1..].split('_').map(part).collect();
    Some(format!("{}{}", &register[..1], parts?.join("_")))
}

fn other_number(number: i64, rng: &mut Rng) -> i64 {
    let sign = if rng.bool() { 1 } else { -1 };
    match rng.u8(..8) {
        0 => 0,
        1 => number.wrapping_neg(),
        2 => number.wrapping_mul(2),
        3 => number.wrapping_add(sign << 32),
        4 => number.wrapping_add(sign << rng.u32(4..17)),
        5 => number.wrapping_add(sign * 4 * rng.i64(1..5)),
        _ => number.wrapping_add(sign * rng.i64(1..3)),
    }
}

/// The number may be one word of the operand, as in `def_cfa_offset 16`.
fn with_other_number(operand: &str, rng: &mut Rng) -> Option<String> {
    let mut words: Vec<String> = operand.split(' ').map(str::to_owned).collect();
    let (at, number) = words.iter().enumerate().find_map(|(at, word)| Some((at, word.parse().ok()?)))?;
    words[at] = other_number(number, rng).to_string();
    Some(words.join(" "))
}

fn with_other_flag(operand: &str, rng: &mut Rng) -> Option<String> {
    registers_in(operand).first()?;
    let mut words: Vec<&str> = operand.split(' ').collect();
    if words.len() > 1 && rng.bool() {
        words.remove(rng.usize(..words.len() - 1));
        return Some(words.join(" "));
    }
    let flag = *pick(rng, &FLAGS)?;
    words.retain(|word| *word != flag && !(flag.starts_with("implicit") && word.starts_with("implicit")));
    words.insert(usize::from(words[0].starts_with("implicit")), flag);
    Some(words.join(" "))
}

impl Mutator {
    /// Both texts have one function.
    pub fn new(before: &str, after: &str) -> Self {
        let (before, document) = (Document::read(before), Document::read(after));
        let old: HashSet<&String> = before.instructions().collect();
        let (mut places, mut new_places, mut registers) = (Vec::new(), Vec::new(), Vec::new());
        for (position, block) in document.blocks.iter().enumerate() {
            for (index, text) in block.instructions.iter().enumerate() {
                if text.starts_with("DBG_") || text.ends_with(['{', '}']) {
                    continue;
                }
                places.push((position, index));
                if !old.contains(text) && !text.contains("CFI_INSTRUCTION") {
                    new_places.push((position, index));
                }
                registers.extend(registers_in(text).into_iter().map(|range| text[range].to_owned()));
            }
        }
        registers.sort();
        registers.dedup();
        let instructions = document.instructions().filter_map(|text| Parts::read(text)).collect();
        let names = |part| registers.iter().any(|register| register.contains(part));
        let family = match () {
            () if after.contains("riscv") => 3,
            () if names("$rsp") || after.contains("x86_64") => 2,
            () => usize::from(names("gpr")),
        };
        let slots: Vec<String> = after.lines().filter_map(slot_declared_by).collect();
        let names_slot =
            |&(block, index): &Place| slot_in(&document.blocks[block].instructions[index], &slots).is_some();
        let spill_places = places.iter().copied().filter(names_slot).collect();
        Self { document, places, new_places, slots, spill_places, instructions, registers, family }
    }

    /// Half are in what the pass wrote. `None` if the mutation that was drawn does not apply there.
    pub fn mutant(&self, mutations: &[(Mutation, usize)], rng: &mut Rng) -> Option<Mutant> {
        let places = if rng.bool() && !self.new_places.is_empty() { &self.new_places } else { &self.places };
        let place = *pick(rng, places)?;
        let weighted: Vec<_> =
            mutations.iter().flat_map(|&(mutation, weight)| vec![mutation; weight]).collect();
        let mutation = *pick(rng, &weighted)?;
        let (block, index) =
            if matches!(mutation, DropReload | ChangeSlot) { *pick(rng, &self.spill_places)? } else { place };
        let (old, mut document) = (&self.document.blocks[block].instructions[index], self.document.clone());
        let change = match mutation {
            DropReload if !is_reload(old) => return None,
            ChangeSlot => {
                let slot = slot_in(old, &self.slots)?;
                let other = pick(rng, &self.slots).filter(|other| *other != slot)?;
                document.blocks[block].instructions[index] = old.replace(slot, other);
                other.clone()
            }
            DropInstruction | DropReload => {
                document.blocks[block].instructions.remove(index);
                "dropped".to_owned()
            }
            RepeatInstruction | MoveInstruction => {
                if mutation == MoveInstruction {
                    document.blocks[block].instructions.remove(index);
                }
                let (block, index) = destination(&document, (block, index), rng);
                let block = &mut document.blocks[block];
                block.instructions.insert(index, old.clone());
                let next = block.instructions.get(index + 1).map_or("its end", String::as_str);
                format!("to bb.{}, before {}", block.number, without_memory(next))
            }
            RenameRegister => self.rename(&mut document, (block, index), rng)?,
            _ => {
                let (original, mut parts) = (Parts::read(old)?, Parts::read(old)?);
                self.edit(&mut parts, mutation, rng)?;
                let new = Some(parts.print()).filter(|new| *new != original.print())?;
                document.blocks[block].instructions[index] = new.clone();
                without_memory(&new).to_owned()
            }
        };
        let number = self.document.blocks[block].number;
        let description = format!("{mutation:?} in bb.{number}: {} => {change}", without_memory(old));
        Some(Mutant { mutation, description, text: document.print() })
    }

    fn other_register(&self, register: &str, rng: &mut Rng) -> Option<String> {
        let width = register.split('_').count() as i64;
        match rng.u8(..8) {
            0 | 1 => pick(rng, &self.registers).cloned(),
            2 => rng.choice(SPECIAL_REGISTERS[self.family].split(' ').collect::<Vec<_>>()).map(str::to_owned),
            3 if register.starts_with('$') => respelled(register, Some(pick(rng, CLASSES[self.family])?), 0),
            4 => respelled(register, None, rng.i64(-20..20) * width.min(4)),
            _ => respelled(register, None, rng.i64(-3..5)),
        }
        .filter(|other| other != register)
    }

    /// From `start` to the next mention of the register, to a later one, or throughout the function.
    fn rename(&self, document: &mut Document, start: Place, rng: &mut Rng) -> Option<String> {
        let text = &self.document.blocks[start.0].instructions[start.1];
        let ranges = registers_in(text);
        let range = if rng.bool() { ranges.first() } else { pick(rng, &ranges) };
        let old = &text[range?.clone()];
        let new = self.other_register(old, rng)?;
        let (start, limit) = match rng.u8(..4) {
            0 => ((0, 0), usize::MAX),
            1 => (start, rng.usize(3..8)),
            _ => (start, 2),
        };
        let mut count = 0;
        for (position, block) in document.blocks.iter_mut().enumerate().skip(start.0) {
            if position > start.0 && count < limit && block.live_ins.iter().any(|register| register == old) {
                block.live_ins.push(new.clone());
            }
            let first = if position == start.0 { start.1 } else { 0 };
            for text in &mut block.instructions[first..] {
                let changed = renamed(text, old, &new);
                if count < limit && changed != *text {
                    (*text, count) = (changed, count + 1);
                }
            }
        }
        let from = if limit == usize::MAX { "the entry" } else { "there" };
        Some(format!("{new} for {old} in {count} instructions from {from}"))
    }

    fn edit(&self, parts: &mut Parts, mutation: Mutation, rng: &mut Rng) -> Option<()> {
        if mutation == ChangeOpcode {
            let is_alike = |other: &&Parts| {
                (other.definitions, other.operands.len()) == (parts.definitions, parts.operands.len())
            };
            let alike: Vec<_> = self.instructions.iter().filter(is_alike).collect();
            parts.opcode = pick(rng, &alike)?.opcode.clone();
            return Some(());
        }
        let at = rng.choice(0..parts.operands.len())?;
        let (old, is_definition) = (parts.operands[at].clone(), at < parts.definitions);
        match mutation {
            ChangeRegister => {
                let register = &old[registers_in(&old).first()?.clone()];
                parts.operands[at] = renamed(&old, register, &self.other_register(register, rng)?);
            }
            ChangeImmediate => parts.operands[at] = with_other_number(&old, rng)?,
            ChangeFlag => parts.operands[at] = with_other_flag(&old, rng)?,
            ChangeOther => parts.operands[at] = self.other_operand(&old, rng)?,
            DropOperand => {
                parts.operands.remove(at);
                parts.definitions -= usize::from(is_definition);
            }
            RepeatOperand => {
                parts.operands.insert(at, old);
                parts.definitions += usize::from(is_definition);
            }
            _ => {
                let other = rng.usize(..parts.operands.len());
                parts.operands.swap(at, other);
            }
        }
        Some(())
    }

    fn other_operand(&self, old: &str, rng: &mut Rng) -> Option<String> {
        let all = self.instructions.iter().flat_map(|parts| &parts.operands);
        let choices: Vec<_> = match Operand::parse(old).kind {
            OperandKind::Block(_) => {
                return Some(format!("%bb.{}", pick(rng, &self.document.blocks)?.number));
            }
            OperandKind::Physical(_) | OperandKind::Virtual(_) | OperandKind::Immediate(_) => {
                all.filter(|other| sort(other) != sort(old)).collect()
            }
            _ => all.filter(|other| sort(other) == sort(old) && *other != old).collect(),
        };
        pick(rng, &choices).map(|other| other.to_string())
    }
}

/// Nearby, anywhere in the block, at its very end, or in any block.
fn destination(document: &Document, (block, index): Place, rng: &mut Rng) -> Place {
    let length = |block: usize| document.blocks[block].instructions.len();
    match rng.u8(..8) {
        0 => (block, length(block)),
        1 => (block, rng.usize(..=length(block))),
        2 | 3 => {
            let other = rng.usize(..document.blocks.len());
            (other, if rng.bool() { 0 } else { rng.usize(..=length(other)) })
        }
        _ => (block, index.saturating_add_signed(rng.isize(-3..4)).min(length(block))),
    }
}

/// `%stack.3` for `- { id: 3, name: '', type: spill-slot, …`.
fn slot_declared_by(line: &str) -> Option<String> {
    let (id, rest) = line.strip_prefix("  - { id: ")?.split_once(',')?;
    rest.starts_with(" name: '', type: spill-slot").then(|| format!("%stack.{id}"))
}

fn slot_in<'a>(instruction: &str, slots: &'a [String]) -> Option<&'a String> {
    let instruction = Instruction::new(instruction);
    instruction.operands().find_map(|operand| slots.iter().find(|slot| *slot == operand.value))
}

/// It writes one register, and its first source is a slot that it loads.
fn is_reload(text: &str) -> bool {
    let instruction = Instruction::new(text);
    instruction.definitions().count() == 1
        && instruction.arguments().next().is_some_and(|source| source.frame_index().is_some())
        && instruction.memory_operands().all(|access| access.starts_with("(load"))
}

fn sort(operand: &str) -> Discriminant<OperandKind<'_>> {
    discriminant(&Operand::parse(operand).kind)
}

fn without_memory(instruction: &str) -> &str {
    instruction.split(" :: ").next().unwrap_or(instruction)
}
