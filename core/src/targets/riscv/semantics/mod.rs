//! What the checker knows of RISC-V: moves, constants, loads and stores, and the arithmetic of addresses.

mod convention;
mod places;
mod vectors;

use std::cmp::Ordering;

use self::convention::realigns;
use self::places::{cell, register};
use super::access::{MemoryOpcode, REACH};
use super::registers::{Register, SP, survives};
use super::{Riscv, support};
use crate::mir::{Instruction, Operand, OperandKind};
use crate::proof::{
    self, AbiRules, EffectBuilder, Lanes, Model, ProbeStep, RegisterCell, RegisterCells, Temp, TermOperator,
};
use crate::targets::frame::call_bytes;
use crate::targets::shared::align;
use crate::targets::{Pair, Semantics};

struct RiscvModel {
    convention: AbiRules,
}

impl Semantics for Riscv {
    fn model(&self, pair: Pair<'_>) -> Result<Box<dyn Model>, String> {
        let refusal = |what: &str| format!("The checker does not know {what}.");
        support::check_function(pair.before, pair.config).map_err(|error| refusal(&error.message))?;
        Ok(Box::new(RiscvModel { convention: convention::of(pair).map_err(refusal)? }))
    }
}

impl Model for RiscvModel {
    fn convention(&self) -> AbiRules {
        self.convention.clone()
    }

    fn place(&self, register: &Operand, class: Option<&str>) -> Option<RegisterCells> {
        match register.virtual_register() {
            Some(register) => places::of_virtual(class?, register.sub_register, self.word()),
            None => places::of_physical(register.physical()?, self.word()),
        }
    }

    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let (opcode, mut operands) = (instruction.opcode(), instruction.operands());
        if self.word() == 4 && matches!(opcode, "LWU" | "ADDIW" | "ADD_UW" | "ZEXT_H_RV64") {
            effects.illegal(format!("RV32 has no {opcode}."));
        }
        match opcode {
            "ADJCALLSTACKDOWN" | "ADJCALLSTACKUP"
                if self.convention.frame.is_some_and(|it| !it.holds_outgoing) =>
            {
                let (bytes, old) = (
                    align(call_bytes(instruction, 0).ok()?, self.convention.stack_alignment()),
                    effects.read(cell(SP)),
                );
                let new = effects.offset(old, if opcode.ends_with("DOWN") { -bytes } else { bytes });
                effects.write(cell(SP), new);
                Some(())
            }
            "ADJCALLSTACKDOWN" | "ADJCALLSTACKUP" => Some(()),
            "PseudoReadVLENB" => {
                let length = effects.lengths(1);
                effects.assign(&operands.next()?, length)
            }
            "CFI_INSTRUCTION" => vectors::unwind_expression(instruction, effects),
            "FSGNJ_H" | "FSGNJ_S" | "FSGNJ_D" => {
                let (to, from, same) = (operands.next()?, operands.next()?, operands.next()?);
                (from.kind == same.kind).then(|| effects.copy(&to, &from))?
            }
            "FMV_H_X" | "FMV_W_X" | "FMV_D_X" | "VMV1R_V" | "VMV2R_V" | "VMV4R_V" | "VMV8R_V" => {
                effects.copy(&operands.next()?, &operands.next()?)
            }
            _ if self.convention.builds_frame() && self.is_probe(instruction) => {
                let address = effects.read(cell(SP));
                effects.probe(address, self.word(), true);
                Some(())
            }
            _ => match MemoryOpcode::parse(opcode) {
                None | Some(MemoryOpcode::Address) => {
                    let (to, value) = (operands.next()?, self.compute(instruction, effects)?);
                    effects.assign(&to, value)
                }
                Some(access) => self.transfer(instruction, access, effects),
            },
        }
    }

    fn probe_step<'a>(&self, instruction: &'a Instruction) -> Option<ProbeStep<'a>> {
        // The loop of an `alloca` is the program's own, and both sides have it.
        if !instruction.flags().contains("frame-setup") {
            return None;
        }
        let operands: Vec<_> = instruction.operands().collect();
        match (instruction.opcode(), &operands[..]) {
            _ if self.is_probe(instruction) => Some(ProbeStep::Touch),
            ("SUB", &[to, from, by]) if to.value == "$x2" && from.value == "$x2" && by.value != "$x2" => {
                Some(ProbeStep::LowerBy(by))
            }
            ("BNE", &[pointer, goal, to]) if pointer.value == "$x2" && goal.value != "$x2" => {
                Some(ProbeStep::CompareAndBranch(goal, &[Ordering::Less, Ordering::Greater], to.block()?))
            }
            _ => None,
        }
    }

    fn survives(&self, mask: &str, cell: RegisterCell) -> Option<bool> {
        let register = register(cell, self.word());
        Some(register == SP || !mask.is_empty() && survives(mask, register)?)
    }

    /// A log lists registers in LLVM's order, which has the floating-point ones after the general.
    fn abridged_mask(&self, shown: &str) -> Option<&'static str> {
        let general = "$x0 $x1 $x8 $x9 $x18 $x19 $x20 $x21 $x22 $x23 $x24 $x25 $x26 $x27 ";
        match shown.trim_start_matches("$vlenb ").strip_prefix(general)?.split(' ').next()? {
            "$f8_d" => Some("csr_ilp32d_lp64d"),
            "$f8_f" => Some("csr_ilp32f_lp64f"),
            "$x0_h" => Some("csr_ilp32_lp64"),
            _ => None,
        }
    }

    fn name(&self, own: RegisterCell) -> String {
        match register(own, self.word()) {
            register if cell(register) == own => register.to_string(),
            register => format!("word {} of {register}", own.number() - cell(register).number()),
        }
    }
}

impl RiscvModel {
    fn word(&self) -> u8 {
        self.convention.word_bytes
    }

    fn is_probe(&self, instruction: &Instruction) -> bool {
        let [store, _] = super::access::whole(Register::X(0), self.word().into());
        instruction.opcode() == store
            && instruction.flags().contains("frame-setup")
            && instruction.operands().map(|operand| operand.text).eq(["$x0", "$x2", "0"])
    }

    /// The result of an instruction that only computes.
    fn compute(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<Temp> {
        let (opcode, mut operands) = (instruction.opcode(), instruction.operands().skip(1));
        let (first, second) = (operands.next()?, operands.next());
        let number = second.and_then(|second| second.immediate());
        let mut check = |number: i64, range: std::ops::Range<i64>| {
            if !range.contains(&number) {
                effects.illegal(format!(
                    "{opcode} takes {} to {}, not {number}.",
                    range.start,
                    range.end - 1
                ));
            }
        };
        match (opcode, first.immediate(), number) {
            ("LUI", Some(high), _) => check(high, 0..1 << 20),
            ("ADDI" | "ADDIW" | "ANDI", _, Some(number)) => check(number, REACH),
            ("SLLI" | "SRLI" | "BSETI", _, Some(bits)) => check(bits, 0..8 * i64::from(self.word())),
            _ => {}
        }
        let operator = match (opcode, number) {
            ("LUI", _) if let Some(high) = first.immediate() => {
                return Some(effects.constant(((high as i32) << 12).into()));
            }
            ("PseudoMovImm", _) => return Some(effects.constant(first.immediate()?)),
            ("LUI", _) if first.kind == OperandKind::Other => return Some(effects.symbol(first.value)),
            ("PseudoLLA" | "PseudoLGA", _) if first.kind == OperandKind::Other => {
                return Some(effects.symbol(&format!("the address of {}", first.value)));
            }
            ("BSETI", Some(bit @ 0..64)) if first.value == "$x0" => return Some(effects.constant(1 << bit)),
            // A reload can take the place of an extension.
            ("ANDI", Some(255)) => return self.extend(&first, 1, false, effects),
            // It can also take the place of a move of a vector's first element, until that depends on `vtype`.
            (
                "PseudoVMV_X_S" | "PseudoVFMV_FPR16_S" | "PseudoVFMV_FPR32_S" | "PseudoVFMV_FPR64_S",
                Some(width @ 3..=6),
            ) if operands.next().is_none() && 1 << (width - 3) <= self.word() => {
                return self.extend(&first, 1 << (width - 3), opcode == "PseudoVMV_X_S", effects);
            }
            ("SEXT_B", _) => return self.extend(&first, 1, true, effects),
            ("SEXT_H", _) => return self.extend(&first, 2, true, effects),
            ("ZEXT_H_RV32" | "ZEXT_H_RV64", _) => return self.extend(&first, 2, false, effects),
            ("ADD_UW", _) if second?.value == "$x0" => return self.extend(&first, 4, false, effects),
            ("ADDI" | "ADDIW" | "ADD" | "PseudoMovAddr" | "SH1ADD" | "SH2ADD" | "SH3ADD", _) => {
                TermOperator::Add
            }
            ("SUB", _) => TermOperator::Subtract,
            ("SLLI", Some(_)) => TermOperator::ShiftLeft,
            ("MUL", _) => TermOperator::Multiply,
            ("SRLI", Some(_)) => TermOperator::ShiftRight,
            ("ANDI", Some(_)) if realigns(instruction) => TermOperator::And,
            _ => return None,
        };
        let mut left = source(&first, effects)?;
        if let [b'S', b'H', bits, ..] = *opcode.as_bytes() {
            left = effects.with_constant(TermOperator::ShiftLeft, left, (bits - b'0').into());
        }
        if let ("SRLI", Some(bits @ 0..63), true) = (opcode, number, realigns(instruction)) {
            left = effects.with_constant(TermOperator::And, left, -1 << bits);
        }
        let right = source(&second?, effects)?;
        let result = effects.apply(operator, left, right);
        Some(if opcode == "ADDIW" { self.extended(result, 4, true, effects) } else { result })
    }

    fn extend(
        &self,
        source: &Operand,
        bytes: u8,
        is_signed: bool,
        effects: &mut EffectBuilder,
    ) -> Option<Temp> {
        let value = effects.operand(source)?;
        Some(self.extended(value, bytes, is_signed, effects))
    }

    fn extended(&self, value: Temp, bytes: u8, is_signed: bool, effects: &mut EffectBuilder) -> Temp {
        let low = effects.unary(TermOperator::Low(bytes), value);
        if !is_signed || bytes >= self.word() {
            return low;
        }
        // In this form a constant stays one.
        let sign = 1 << (8 * bytes - 1);
        let flipped = effects.with_constant(TermOperator::Xor, low, sign);
        effects.offset(flipped, -sign)
    }

    fn transfer(
        &self,
        instruction: &Instruction,
        access: MemoryOpcode,
        effects: &mut EffectBuilder,
    ) -> Option<()> {
        let (mut operands, word) = (instruction.operands(), self.word());
        let data = if access == MemoryOpcode::Prefetch { None } else { operands.next() };
        let base = operands.next()?;
        let offset = if access.has_offset() { operands.next()?.immediate()? } else { 0 };
        if access.encoded(offset) != offset {
            effects.illegal(format!("{} cannot encode an offset of {offset}.", instruction.opcode()));
        }
        let start = effects.operand(&base)?;
        let address = effects.offset(start, offset);
        let Some(data) = data else {
            effects.observe(address);
            effects.event(instruction.opcode());
            return Some(());
        };
        let place = effects.place(&data)?;
        let (is_load, bytes, is_signed) = match access {
            MemoryOpcode::Scalar { is_load, bytes, is_signed } => (is_load, bytes, is_signed),
            MemoryOpcode::Pair { is_load } => (is_load, 8, false),
            MemoryOpcode::Vectors { is_load, count } => (is_load, word * count, false),
            MemoryOpcode::Segments { is_load } => (is_load, word * place.count.min(8) as u8, false),
            MemoryOpcode::Address | MemoryOpcode::Prefetch => return None,
        };
        if place.count != u32::from(bytes / word).max(1) {
            return None;
        }
        let flavor = if access.has_offset() { 0 } else { proof::MemoryAccess::WHOLE_VECTOR };
        let each = proof::MemoryAccess { flavor, ..proof::MemoryAccess::scalar(bytes.min(word)) };
        for nth in 0..place.count {
            let is_reversed = self.convention.is_big_endian && access.has_offset();
            let part = if is_reversed { place.count - 1 - nth } else { nth };
            let distance = match access.has_offset() {
                true => effects.constant((nth * u32::from(word)).into()),
                false => effects.lengths(nth.into()),
            };
            let address =
                if nth == 0 { address } else { effects.apply(TermOperator::Add, address, distance) };
            if is_load {
                let loaded = effects.load(address, each);
                let value = self.extended(loaded, each.bytes, is_signed, effects);
                effects.write_word(place, part, value, Lanes::Scalar);
            } else {
                let value =
                    if data.is_undef() { effects.undefined() } else { effects.read_word(place, part) };
                effects.store(address, value, each);
            }
        }
        Some(())
    }
}

/// A register, a number, or the high or the low part of a symbol's address.
fn source(operand: &Operand, effects: &mut EffectBuilder) -> Option<Temp> {
    if operand.kind == OperandKind::Other {
        Some(effects.symbol(operand.value))
    } else {
        effects.operand(operand)
    }
}
