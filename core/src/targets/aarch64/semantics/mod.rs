//! What the checker knows of AArch64: moves, loads and stores with an immediate offset, additions of
//! an immediate, and the rounding of the stack pointer.

mod convention;
mod places;
mod probes;
mod signing;
mod sve;

use self::places::{cell, register};
use self::sve::Sve;
use super::access::{MemoryOpcode, Mode};
use super::registers::Register;
use super::survey::STACK_ALIGNMENT;
use super::{Aarch64, ISA, support};
use crate::Error;
use crate::mir::{Function, Instruction, Operand};
use crate::proof::{
    self, AbiRules, EffectBuilder, Lanes, Model, ProbeStep, RegisterCell, RegisterCells, Review, TermOperator,
};
use crate::targets::shared::align;
use crate::targets::{Pair, Semantics};

const WORD_BYTES: i64 = 8;

struct Aarch64Model {
    convention: AbiRules,
    /// Set if this is the step that builds the frame.
    signing: Option<signing::Duty>,
    /// Set if it has scalable registers, and no frame yet.
    sve: Option<Sve>,
}

impl Semantics for Aarch64 {
    fn model(&self, pair: Pair<'_>) -> Result<Box<dyn Model>, String> {
        let refusal = |error: Error| format!("The checker does not know {}.", error.message);
        support::check_apart_from_sve(pair.before, pair.config).map_err(refusal)?;
        pair.before
            .instructions()
            .try_for_each(|(_, each)| support::check_instruction(each, 0))
            .map_err(refusal)?;
        let mut convention = convention::of(pair);
        let sve = if convention.frame.is_none() { Sve::of(pair) } else { None };
        if sve.is_some() {
            convention.scalable_slot_scale = Some(sve::SLOT_SCALE);
        } else {
            support::check_sve(pair.before, pair.config).map_err(refusal)?;
        }
        if convention.frame.is_some_and(|frame| convention::may_use_red_zone(pair, frame)) {
            let reason = "Part of the frame lies below the stack pointer. If llc had `-aarch64-redzone`, say so on a RUN line.";
            return Err(reason.to_owned());
        }
        if exclusive_accesses(pair.after) > exclusive_accesses(pair.before) {
            return Err(
                "A new access lies between an exclusive load and its store, which may then always fail."
                    .to_owned(),
            );
        }
        let signing = convention.builds_frame().then(|| signing::Duty::of(pair));
        Ok(Box::new(Aarch64Model { convention, signing, sve }))
    }
}

impl Model for Aarch64Model {
    fn convention(&self) -> AbiRules {
        self.convention.clone()
    }

    fn place(&self, register: &Operand, class: Option<&str>) -> Option<RegisterCells> {
        match (register.virtual_register(), &self.sve) {
            (Some(register), None) => places::of_virtual(class?, register.sub_register),
            (Some(register), Some(_)) => sve::of_virtual(class?, register.sub_register),
            (None, None) => places::of_physical(register.physical()?),
            (None, Some(_)) => sve::of_physical(register.physical()?),
        }
    }

    fn review(&self, review: &mut Review) {
        let is_tuple = |at: usize| Some(review.operands.get(at)?.physical()?.contains('_'));
        if review.instruction.opcode() == "COPY"
            && is_tuple(0).zip(is_tuple(1)).is_some_and(|(to, from)| to != from)
        {
            review.doubt(
                "tuple",
                0,
                "No instruction copies between a tuple and a single register.".to_owned(),
            );
        }
    }

    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let (opcode, mut operands) = (instruction.opcode(), instruction.operands());
        if self.signing.is_some_and(|duty| duty.describe(instruction, effects)) {
            return Some(());
        }
        if let Some(sve) = &self.sve
            && (opcode.starts_with("LDR_") || opcode.starts_with("STR_"))
        {
            return sve.transfer(instruction, effects);
        }
        match opcode {
            "ADDXri" | "SUBXri" => {
                let (to, from) = (operands.next()?, effects.operand(&operands.next()?)?);
                let (amount, shift) = (operands.next()?.immediate()?, operands.next()?.immediate()?);
                if !(0..4096).contains(&amount) || !matches!(shift, 0 | 12) {
                    effects.illegal(format!("{opcode} takes 0 to 4095, shifted by 0 or 12."));
                }
                let bytes = amount.checked_shl(shift.try_into().ok()?)?;
                let sum = effects.offset(from, if opcode == "SUBXri" { bytes.wrapping_neg() } else { bytes });
                effects.assign(&to, sum)
            }
            "MOVi32imm" | "MOVi64imm" => {
                let (to, number) = (operands.next()?, operands.next()?.immediate()?);
                let value = effects.constant(number);
                effects.assign(&to, value)
            }
            // A narrow copy that is made by a wide move. Whether the rest of the result matters is not said.
            "ORRXrr" | "ORRv16i8" | "FMOVDr" | "FMOVSr"
                if self.convention.had_frame()
                    && instruction.arguments().any(|it| it.is_undef())
                    && instruction.arguments().any(|it| it.is_def()) =>
            {
                None
            }
            "ORRXrs" | "ORRWrs" | "ORRXrr" | "ORRWrr" => {
                let (to, zero, from) = (operands.next()?, operands.next()?, operands.next()?);
                let is_unshifted = opcode.ends_with("rr") || operands.next()?.immediate() == Some(0);
                (matches!(zero.value, "$xzr" | "$wzr") && is_unshifted).then(|| effects.copy(&to, &from))?
            }
            "ORRv16i8" => {
                let (to, from, same) = (operands.next()?, operands.next()?, operands.next()?);
                (from.kind == same.kind).then(|| effects.copy(&to, &from))?
            }
            "FMOVDr" | "FMOVSr" | "FMOVXDr" | "FMOVDXr" | "FMOVWSr" | "FMOVSWr" => {
                effects.copy(&operands.next()?, &operands.next()?)
            }
            "ANDXri" if realigns(instruction) => {
                let (to, from) = (operands.next()?, effects.operand(&operands.next()?)?);
                let rounded =
                    effects.with_constant(TermOperator::And, from, wide_mask(operands.next()?.immediate()?)?);
                effects.assign(&to, rounded)
            }
            "STRXui" | "LDRXui" if self.convention.builds_frame() && probes::is_probe(instruction) => {
                let address = effects.read(cell(Register::SP));
                effects.probe(address, WORD_BYTES as u8, opcode == "STRXui");
                Some(())
            }
            "ADJCALLSTACKDOWN" | "ADJCALLSTACKUP"
                if self.convention.frame.is_some_and(|it| !it.holds_outgoing) =>
            {
                let bytes = align(crate::targets::frame::call_bytes(instruction, 0).ok()?, STACK_ALIGNMENT);
                let old = effects.read(cell(Register::SP));
                let new = effects.offset(old, if opcode.ends_with("DOWN") { -bytes } else { bytes });
                effects.write(cell(Register::SP), new);
                Some(())
            }
            "ADJCALLSTACKDOWN" | "ADJCALLSTACKUP" => self.convention.frame.map(drop),
            _ => transfer(instruction, MemoryOpcode::parse(opcode)?, self.convention.is_big_endian, effects),
        }
    }

    fn probe_step<'a>(&self, instruction: &'a Instruction) -> Option<ProbeStep<'a>> {
        probes::step(instruction)
    }

    fn survives(&self, mask: &str, cell: RegisterCell) -> Option<bool> {
        if cell == places::FLAGS {
            return Some(false);
        }
        if let Some(name) = sve::register_name(cell) {
            return Some(!mask.is_empty() && ISA.keeps(mask, &name)?);
        }
        let register = register(cell);
        Some(register == Register::SP || !mask.is_empty() && ISA.keeps(mask, &register.name())?)
    }

    /// A log sorts registers by name, so it shows the vector ones that a call keeps.
    fn abridged_mask(&self, shown: &str) -> Option<&'static str> {
        let is_usual =
            shown.starts_with("$fp $lr ") && shown.contains("r $b8 $b9 $b10 $b11 $b12 $b13 $b14 $b15 $d8 ");
        is_usual.then_some("csr_aarch64_aapcs")
    }

    fn name(&self, cell: RegisterCell) -> String {
        if let Some(name) = sve::register_name(cell) {
            return if name.starts_with(['q', 'z']) {
                format!("the top of ${name}")
            } else {
                format!("${name}")
            };
        }
        match register(cell) {
            _ if cell == places::FLAGS => "$nzcv".to_owned(),
            register @ Register { view: 'q', .. } => format!("the top half of {register}"),
            register => register.to_string(),
        }
    }
}

fn transfer(
    instruction: &Instruction,
    access: MemoryOpcode,
    is_big_endian: bool,
    effects: &mut EffectBuilder,
) -> Option<()> {
    let operands: Vec<_> = instruction.operands().take(access.base_operand() + 2).collect();
    let (data, &[base, immediate]) = operands.split_at_checked(access.base_operand())? else { return None };
    let (moved, registers) = data.split_at(usize::from(access.writes_back()));
    let (immediate, [lowest, highest]) = (immediate.immediate()?, access.reach());
    let bytes = immediate.checked_mul(access.scale())?;
    if !access.immediates().contains(&immediate) {
        effects.illegal(format!(
            "{access} can encode {lowest} to {highest} bytes, so {bytes} would become another number."
        ));
    }
    let start = effects.operand(&base)?;
    let end = effects.offset(start, bytes);
    let address = if access.mode == Mode::PostIndexed { start } else { end };
    if access.is_prefetch() {
        effects.observe(address);
        effects.event(&format!("prefetch {}", registers[0].value));
        return Some(());
    }
    if access.mode == Mode::PreIndexed {
        effects.assign(&moved[0], end)?;
    }
    let word = proof::MemoryAccess::scalar(access.bytes.min(WORD_BYTES) as u8);
    let is_signed = access.data.len() > 1 && access.data.starts_with('S');
    let mut at = 0;
    for register in registers {
        let place = effects
            .place(register)
            .filter(|place| i64::from(place.count) == (access.bytes / WORD_BYTES).max(1))?;
        for nth in 0..place.count {
            let part = if is_big_endian { place.count - 1 - nth } else { nth };
            let address = effects.offset(address, at);
            at += i64::from(word.bytes);
            if access.is_load {
                let loaded = effects.load(address, word);
                let loaded = effects.unary(TermOperator::Low(word.bytes), loaded);
                let value = if is_signed { effects.function(access.data, loaded, loaded) } else { loaded };
                effects.write_word(place, part, value, Lanes::Scalar);
            } else {
                let value =
                    if register.is_undef() { effects.undefined() } else { effects.read_word(place, part) };
                effects.store(address, value, word);
            }
        }
    }
    if access.mode == Mode::PostIndexed {
        effects.assign(&moved[0], end)?;
    }
    Some(())
}

/// A logical immediate whose pattern is 64 bits long: a run of ones, rotated right.
fn wide_mask(encoded: i64) -> Option<i64> {
    let (rotation, ones) = ((encoded >> 6 & 63) as u32, (encoded & 63) as u32 + 1);
    (encoded >> 12 == 1).then(|| (u64::MAX >> (64 - ones)).rotate_right(rotation).cast_signed())
}

/// How many loads and stores lie between an exclusive load and the exclusive store that follows it.
fn exclusive_accesses(function: &Function) -> usize {
    let (mut count, mut open) = (0, None);
    for opcode in function.instructions().map(|(_, each)| each.opcode()) {
        if opcode.starts_with("LDX") || opcode.starts_with("LDAX") {
            open = Some(0);
        } else if opcode.starts_with("STX") || opcode.starts_with("STLX") {
            count += open.take().unwrap_or(0);
        } else if let Some(accesses) = &mut open {
            *accesses += usize::from(MemoryOpcode::parse(opcode).is_some());
        }
    }
    count
}

/// Only a prologue rounds the stack pointer in place. LLVM 17 and older do not mark that `frame-setup`.
/// With probes, it rounds the goal of a loop instead.
fn realigns(instruction: &Instruction) -> bool {
    instruction.opcode() == "ANDXri"
        && (instruction.flags().contains("frame-setup")
            || instruction.definitions().any(|to| to.value == "$sp"))
}
