//! What the checker knows of MIPS: each branch must ask the same question of the same values, in a
//! form that can be encoded.

use super::branch::{Conditional, Jump, is_zero};
use super::{ISA, Mips};
use crate::mir::{Function, Instruction, Operand, OperandKind};
use crate::proof::{AbiRules, Choice, EffectBuilder, Lanes, Model, RegisterCell, RegisterCells};
use crate::targets::{Pair, Semantics};

/// The general registers in order. Each has a 64-bit name too, with `_64`.
const GENERAL: &str =
    "zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp fp ra";

const STACK_POINTER: u32 = 29;
/// `s0` to `s7`, `sp`, `fp` and `ra`.
const CALLEE_SAVED: [u32; 11] = [16, 17, 18, 19, 20, 21, 22, 23, STACK_POINTER, 30, 31];
/// `k0` and `k1` are the kernel's.
const RESERVED: [u32; 2] = [26, 27];
const GLOBAL_POINTER: u32 = 28;

struct MipsModel {
    has_frame: bool,
    has_wide_pointers: bool,
}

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
        let triple = &pair.config.triple.value;
        let has_wide_pointers = triple.contains("64") && !triple.ends_with("n32");
        Ok(Box::new(MipsModel { has_frame: pair.is_after_frame()?, has_wide_pointers }))
    }
}

impl Model for MipsModel {
    fn convention(&self) -> AbiRules {
        let kept = if self.has_frame {
            CALLEE_SAVED.into_iter().chain([GLOBAL_POINTER]).collect()
        } else {
            Vec::new()
        }
        .into_iter();
        AbiRules {
            word_bytes: 8,
            preserved_as_before: kept.map(RegisterCell::scalar).collect(),
            reserved: RESERVED.map(RegisterCell::scalar).into(),
            always_live: [GLOBAL_POINTER, STACK_POINTER].map(RegisterCell::scalar).into(),
            set_by_unwinder: [4, 5].map(RegisterCell::scalar).into(),
            ..AbiRules::default()
        }
    }

    fn variant(&self) -> Option<usize> {
        Some(usize::from(!self.has_wide_pointers))
    }

    fn place(&self, register: &Operand, _: Option<&str>) -> Option<RegisterCells> {
        let name = register.physical()?.trim_end_matches("_64");
        Some(match GENERAL.split(' ').position(|general| general == name) {
            Some(0) => RegisterCells::ZERO,
            Some(number) => RegisterCells::cell(RegisterCell::scalar(number as u32)),
            None => RegisterCells::APART,
        })
    }

    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        match (Conditional::read(instruction), Jump::read(instruction.opcode())) {
            (Some(branch), _) => conditional(instruction, &branch, effects),
            (_, Some((jump, ..))) => unconditional(instruction, jump, effects),
            _ => is_no_op(instruction).then_some(()),
        }
    }

    fn survives(&self, mask: &str, cell: RegisterCell) -> Option<bool> {
        Some(cell.number() == STACK_POINTER || !mask.is_empty() && ISA.keeps(mask, &self.name(cell)[1..])?)
    }

    /// Every usual convention keeps these general registers.
    fn abridged_mask(&self, shown: &str) -> Option<&'static str> {
        shown.starts_with("$fp ").then_some("csr_o32")
    }

    fn name(&self, cell: RegisterCell) -> String {
        format!("${}", GENERAL.split(' ').nth(cell.number() as usize).unwrap_or_default())
    }
}

fn target(instruction: &Instruction, effects: &EffectBuilder) -> Option<String> {
    let target = instruction.arguments().find(|operand| operand.physical().is_none())?;
    Some(match target.block() {
        Some(block) => effects.position(block)?.to_string(),
        None => target.value.to_owned(),
    })
}

fn conditional(instruction: &Instruction, branch: &Conditional, effects: &mut EffectBuilder) -> Option<()> {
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

fn unconditional(instruction: &Instruction, jump: Jump, effects: &mut EffectBuilder) -> Option<()> {
    let mut key = format!("jump {} ", jump as u8);
    if matches!(jump, Jump::Branch | Jump::BranchAndLink) {
        key += &target(instruction, effects)?;
    }
    let mut mask = None;
    for operand in instruction.arguments().filter(|operand| !operand.is_def()) {
        match operand.kind {
            OperandKind::Physical(_) if operand.is_implicit() => {
                let place = effects.place(&operand);
                match place {
                    Some(place) => effects.observe_register(&operand, place, Choice::Fixed, Lanes::Scalar),
                    None => key += operand.value,
                }
            }
            // A return reads `$ra` although it calls it `undef`.
            OperandKind::Physical(name) => {
                if jump == Jump::Register && name.starts_with("ra") {
                    effects.returns();
                }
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
        if let Some(place) = effects.place(&result)
            && jump != Jump::BranchAndLink
        {
            effects.define(place, Choice::Fixed);
        }
    }
    Some(())
}

fn is_no_op(instruction: &Instruction) -> bool {
    let shifts_into_zero =
        instruction.opcode().starts_with("SLL") && instruction.definitions().any(|to| is_zero(&to));
    shifts_into_zero || instruction.opcode() == "NOP"
}
