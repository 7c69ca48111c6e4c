//! What the checker knows of MIPS: each branch must ask the same question of the same values, in a
//! form that can be encoded.

use super::Mips;
use super::branch::{Conditional, Jump, is_zero};
use crate::check::{Cell, Convention, Effects, Model, Pair, Place, Semantics, Side};
use crate::mir::{Function, Instruction, Operand, OperandKind};

/// The general registers in order. Each has a 64-bit name too, with `_64`.
const GENERAL: &str =
    "zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp fp ra";

impl Semantics for Mips {
    fn model(&self, pair: Pair<'_>) -> Result<Box<dyn Model>, String> {
        let is_filled = |function: &Function| {
            function.instructions().any(|(id, instruction)| function.is_bundled(id) && !is_no_op(instruction))
        };
        if is_filled(pair.after) && !is_filled(pair.before) {
            return Err(
                "The checker does not follow instructions that were moved into delay slots.".to_owned()
            );
        }
        Ok(Box::new(Mips))
    }
}

impl Model for Mips {
    fn convention(&self) -> Convention {
        Convention { word_bytes: 8, ..Convention::default() }
    }

    fn place(&self, _: Side, register: &Operand) -> Option<Place> {
        let name = register.physical()?.trim_end_matches("_64");
        Some(match GENERAL.split(' ').position(|general| general == name) {
            Some(0) => Place::ZERO,
            Some(number) => Place::cell(Cell::scalar(number as u32)),
            None => Place::APART,
        })
    }

    fn describe(&self, instruction: &Instruction, effects: &mut Effects) -> Option<()> {
        match (Conditional::read(instruction), Jump::read(instruction.opcode())) {
            (Some(branch), _) => conditional(instruction, &branch, effects),
            (_, Some((jump, ..))) => unconditional(instruction, jump, effects),
            _ => is_no_op(instruction).then_some(()),
        }
    }

    /// Calls are the same on both sides, so it is enough to know what every convention keeps.
    fn survives(&self, _: &str, cell: Cell) -> Option<bool> {
        Some(matches!(cell.number(), 16..=23 | 28..=30))
    }

    fn name(&self, cell: Cell) -> String {
        format!("${}", GENERAL.split(' ').nth(cell.number() as usize).unwrap_or_default())
    }
}

fn target(instruction: &Instruction, effects: &Effects) -> Option<String> {
    let target = instruction.arguments().find(|operand| operand.physical().is_none())?;
    Some(match target.block() {
        Some(block) => effects.position(block)?.to_string(),
        None => target.value.to_owned(),
    })
}

fn conditional(instruction: &Instruction, branch: &Conditional, effects: &mut Effects) -> Option<()> {
    if let Some(sentence) = branch.illegality() {
        effects.illegal(sentence);
    }
    let target = target(instruction, effects)?;
    if let Some(is_taken) = branch.outcome() {
        effects.event(&format!("{is_taken} {target}"));
        return Some(());
    }
    let (test, registers) = match branch.against_zero() {
        Some((test, register)) => (test, [Some(register), None]),
        None => (branch.test, [Some(branch.left), branch.right]),
    };
    for register in registers {
        let value = register.map_or(Some(effects.constant(0)), |register| effects.operand(&register))?;
        effects.observe(value);
    }
    let width = if branch.suffix == "64" { 64 } else { 32 };
    effects.event(&format!("{} {width} {target}", test.letters()));
    Some(())
}

fn unconditional(instruction: &Instruction, jump: Jump, effects: &mut Effects) -> Option<()> {
    let mut key = format!("jump {} ", jump as u8);
    if matches!(jump, Jump::Branch | Jump::BranchAndLink) {
        key += &target(instruction, effects)?;
    }
    let mut mask = None;
    for operand in instruction.arguments().filter(|operand| !operand.is_def()) {
        match operand.kind {
            // A return reads `$ra` although it calls it `undef`.
            OperandKind::Physical(_) => {
                let place = effects.place(&operand)?;
                let value = effects.read_word(place, 0);
                effects.observe(value);
            }
            OperandKind::Immediate(offset) if offset != 0 => key += operand.value,
            OperandKind::RegisterMask(name) => mask = Some(name),
            _ => {}
        }
    }
    effects.event(&key);
    mask.into_iter().for_each(|mask| effects.call(mask));
    // Both forms may use `$at`, and only one may say so.
    for result in
        instruction.arguments().filter(|operand| operand.is_def() && operand.physical() != Some("at"))
    {
        let place = effects.place(&result)?;
        if jump != Jump::BranchAndLink {
            effects.define(place);
        }
    }
    Some(())
}

fn is_no_op(instruction: &Instruction) -> bool {
    let shifts_into_zero =
        instruction.opcode().starts_with("SLL") && instruction.definitions().any(|to| is_zero(&to));
    shifts_into_zero || instruction.opcode() == "NOP"
}
