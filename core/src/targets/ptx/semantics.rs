//! What the checker knows of PTX: a move carries as many bits as its type says, and no more.

use super::instruction::{ExplicitOperands, Predicate, move_class, spill_class};
use super::registers::{CLASSES, PtxClass, split};
use super::{DECLARE, Ptx};
use crate::mir::{Instruction, Operand};
use crate::proof::{
    AbiRules, CellShape, EffectBuilder, Lanes, MemoryAccess, Model, RegisterCell, RegisterCells, Temp,
    TermOperator,
};
use crate::targets::{Pair, Semantics};

/// Each class has this many cells, and the slots' registers follow the last class.
const CLASS_CELLS: u32 = 1 << 20;

impl Semantics for Ptx {
    fn model(&self, _: Pair<'_>) -> Result<Box<dyn Model>, String> {
        Ok(Box::new(Ptx))
    }
}

impl Model for Ptx {
    fn convention(&self) -> AbiRules {
        AbiRules { word_bytes: 8, ..AbiRules::default() }
    }

    fn place(&self, register: &Operand, _: Option<&str>) -> Option<RegisterCells> {
        let numbered = split(register)
            .and_then(|(prefix, number)| Some((prefixes().position(|own| own == prefix)?, number)));
        let Some((class, number)) = numbered else {
            return register.physical().map(|_| RegisterCells::APART);
        };
        let place = RegisterCells::cell(RegisterCell::scalar(
            class as u32 * CLASS_CELLS + Some(number).filter(|&it| it < CLASS_CELLS)?,
        ));
        Some(
            CLASSES
                .get(class)
                .filter(|class| class.bytes() < 8)
                .map_or(place, |class| place.shaped(CellShape::Low(class.bytes()))),
        )
    }

    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let (opcode, ExplicitOperands { operands, predicate }) =
            (instruction.opcode(), ExplicitOperands::of(instruction));
        let moved =
            |to| if opcode == "COPY" { PtxClass::of(to) } else { move_class(opcode).or(spill_class(opcode)) };
        match (opcode, &operands[..]) {
            (DECLARE, _) => Some(()),
            ("SPILL" | "RELOAD", [register, slot]) => {
                let (slot, bytes) = (effects.slot(slot.frame_index()?), PtxClass::of(register)?.bytes());
                let held = effects.operand(register)?;
                let reads_slot = opcode == "RELOAD" || predicate != Predicate::Always;
                let stored = if reads_slot { effects.load(slot, MemoryAccess::scalar(bytes)) } else { held };
                if opcode == "RELOAD" {
                    let value = select(&predicate, stored, held, bytes, effects)?;
                    return effects.assign(register, value);
                }
                let value = select(&predicate, held, stored, bytes, effects)?;
                effects.store(slot, value, MemoryAccess::scalar(bytes));
                Some(())
            }
            (_, [to, from]) if let Some(class) = moved(to) => {
                if to.kind == from.kind {
                    return Some(());
                }
                let [old, new] = [effects.operand(to)?, effects.operand(from)?];
                let value = select(&predicate, new, old, class.bytes(), effects)?;
                effects.assign(to, value)
            }
            // Where its predicate fails, the result is what the register held.
            (_, [result, ..]) if result.is_def() && predicate != Predicate::Always => {
                let old = effects.operand(result)?;
                effects.observe(old);
                effects.opaque(instruction, Lanes::Scalar);
                Some(())
            }
            _ => None,
        }
    }

    /// Each call has registers of its own.
    fn survives(&self, _: &str, _: RegisterCell) -> Option<bool> {
        Some(true)
    }

    fn name(&self, cell: RegisterCell) -> String {
        let prefix = prefixes().nth((cell.number() / CLASS_CELLS) as usize).unwrap_or_default();
        format!("${prefix}{}", cell.number() % CLASS_CELLS)
    }
}

fn prefixes() -> impl Iterator<Item = &'static str> {
    CLASSES.iter().map(|class| class.prefix).chain(["s"])
}

/// The low `bytes` of `new` where the predicate holds, and of `old` where it does not.
fn select(
    predicate: &Predicate,
    new: Temp,
    old: Temp,
    bytes: u8,
    effects: &mut EffectBuilder,
) -> Option<Temp> {
    let new = effects.unary(TermOperator::Low(bytes), new);
    let Predicate::When { register, is_negated } = predicate else { return Some(new) };
    let (condition, old) =
        (effects.operand(&Operand::parse(register))?, effects.unary(TermOperator::Low(bytes), old));
    let [if_set, if_clear] = if *is_negated { [old, new] } else { [new, old] };
    let chosen = effects.function("if", condition, if_set);
    let value = effects.function("else", chosen, if_clear);
    Some(effects.unary(TermOperator::Low(bytes), value))
}
