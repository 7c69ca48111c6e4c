//! The machine of the textbooks: three-address instructions on the registers `r1` to `r32`, and slots that
//! read as `M[s0]`. It has no calling convention to get in the way, and only the teaching language writes its MIR.

mod backend;
mod listing;
mod simulator;

use std::fmt;

use serde::Serialize;

use super::{About, Config, Pair, Pass, Semantics, Target};
use crate::flow::Control;
use crate::mir::{FrameIndex, Function, Instruction, Operand};
use crate::proof::{AbiRules, EffectBuilder, MemoryAccess, Model, RegisterCell, RegisterCells};
use crate::report::Direction;
use crate::trace::{Cause, Place, Rewriter};
use crate::{Error, Result};

pub struct Textbook;

const WORD: u8 = 4;
const PLACE_SLOTS: Pass =
    Pass { name: "place-slots", title: "Give each slot a word of memory", followed_by: &[] };
/// What a register's name starts with, and the number of the first such register. A slot's word is named
/// like one once it is placed. Those between hold a value only on its way into or out of a function.
const BANKS: [(&str, u32); 6] = [("r", 0), ("tmp", 33), ("result", 34), ("arg", 40), ("out", 70), ("s", 100)];

static ABOUT: About = About {
    rules: "the textbooks",
    passes: &[PLACE_SLOTS],
    ..About::unlowered("textbook", "Textbook", "textbook")
};

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
enum Reason {
    SlotPlaced { slot: FrameIndex },
    SlotAccessed { slot: FrameIndex, is_reload: bool },
}

impl Target for Textbook {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        architecture == ABOUT.name
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        matches!(instruction.opcode(), "TO_SLOT" | "FROM_SLOT" | "LEAVE_FUNCTION")
    }

    fn control(&self, instruction: &Instruction) -> Control {
        match instruction.opcode() {
            "LEAVE_FUNCTION" => Control::Return,
            "GOTO" => Control::Jump,
            _ if instruction.names_block() => Control::Terminator,
            _ => Control::Continues,
        }
    }

    fn next_pass(&self, _: &Function, _: &Config) -> Result<&'static Pass> {
        Ok(&PLACE_SLOTS)
    }

    fn lower(&self, _: &Pass, _: &Config, rewriter: &mut Rewriter) -> Result<()> {
        let slots: Vec<FrameIndex> =
            rewriter.function().frame().objects().map(|object| object.index).collect();
        let bytes = i64::from(WORD) * slots.len() as i64;
        for (slot, offset) in slots.into_iter().zip((0..).step_by(WORD.into())) {
            rewriter.because(Cause::slot(slot), Reason::SlotPlaced { slot });
            rewriter.place(slot, Place::Memory { offset });
            rewriter.set_property("frameInfo.stackSize", bytes);
        }
        for id in rewriter.function().select(Instruction::has_frame_index) {
            let instruction = &rewriter.function()[id];
            let (register, slot) =
                (instruction.operand(0), instruction.frame_index().filter(|slot| !slot.is_fixed()));
            let (Some(direction), Some(register), Some(slot)) =
                (self.spill_pseudo(instruction), register, slot)
            else {
                let message = "expected `TO_SLOT $register, %stack.N` or `$register = FROM_SLOT %stack.N`";
                return Err(Error::invalid(rewriter.line_of(id), message));
            };
            let (is_reload, register, word) = (direction == Direction::Reload, register.value, slot.id());
            let text = if is_reload {
                format!("{register} = LOAD $s{word}")
            } else {
                format!("$s{word} = STORE {register}")
            };
            rewriter.because_of(id, Reason::SlotAccessed { slot, is_reload }).rewrite(id, text);
        }
        Ok(())
    }

    fn assembly(&self, _: &Function, instruction: &Instruction) -> Option<String> {
        listing::print(instruction)
    }

    fn spill_pseudo(&self, instruction: &Instruction) -> Option<Direction> {
        match instruction.opcode() {
            "TO_SLOT" => Some(Direction::Store),
            "FROM_SLOT" => Some(Direction::Reload),
            _ => None,
        }
    }

    fn semantics(&self) -> Option<&'static dyn Semantics> {
        Some(&Textbook)
    }

    fn backend(&self) -> Option<&'static dyn crate::backend::Backend> {
        Some(&backend::TextbookBackend)
    }
}

impl Semantics for Textbook {
    fn model(&self, _: Pair<'_>) -> Result<Box<dyn Model>, String> {
        Ok(Box::new(Textbook))
    }
}

impl Model for Textbook {
    fn convention(&self) -> AbiRules {
        AbiRules { word_bytes: WORD, ..AbiRules::default() }
    }

    fn place(&self, register: &Operand, _: Option<&str>) -> Option<RegisterCells> {
        Some(RegisterCells::cell(RegisterCell::scalar(number(register.physical()?)?)))
    }

    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let (first, second) = (instruction.operand(0)?, instruction.operand(1)?);
        match instruction.opcode() {
            "LOAD" | "STORE" => effects.copy(&first, &second),
            "TO_SLOT" => {
                let (slot, value) = (effects.slot(second.frame_index()?), effects.operand(&first)?);
                effects.store(slot, value, MemoryAccess::scalar(WORD));
                Some(())
            }
            "FROM_SLOT" => {
                let slot = effects.slot(second.frame_index()?);
                let value = effects.load(slot, MemoryAccess::scalar(WORD));
                effects.assign(&first, value)
            }
            _ => None,
        }
    }

    /// A call lists what it overwrites.
    fn survives(&self, _: &str, _: RegisterCell) -> Option<bool> {
        Some(true)
    }

    fn name(&self, cell: RegisterCell) -> String {
        spell(cell.number())
    }
}

fn spell(number: u32) -> String {
    let (bank, first) = BANKS[BANKS.partition_point(|&(_, first)| first <= number) - 1];
    if number == first && bank != "s" { format!("${bank}") } else { format!("${bank}{}", number - first) }
}

fn number(name: &str) -> Option<u32> {
    let bank = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let position = BANKS.iter().position(|&(own, _)| own == bank)?;
    let offset: u16 = if bank == name { 0 } else { name[bank.len()..].parse().ok()? };
    let number = BANKS[position].1 + u32::from(offset);
    BANKS.get(position + 1).is_none_or(|&(_, next)| number < next).then_some(number)
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SlotPlaced { slot } => {
                write!(f, "Slot {0} is the word M[s{0}] of this function's frame.", slot.id())
            }
            Self::SlotAccessed { slot, is_reload: true } => {
                write!(f, "A reload: the value comes back from M[s{}].", slot.id())
            }
            Self::SlotAccessed { slot, .. } => write!(f, "A spill: the value waits in M[s{}].", slot.id()),
        }
    }
}
