//! The moves, address arithmetic and mask operations that lowerings emit.

use smallvec::SmallVec;

use super::{GpuModel, SCC, cell, register};
use crate::mir::{Instruction, Operand};
use crate::proof::{EffectBuilder, Lanes, MaskUse, RegisterCells, Temp, TermOperator};
use crate::targets::amdgpu::registers::{Bank, Register};

type Words = SmallVec<[Temp; 2]>;

/// The hardware registers through which gfx10 sets the flat-scratch base.
const FLAT_SCRATCH_IDS: [i64; 2] = [20, 21];

/// A scalar bitwise instruction of one or two words.
#[derive(Clone, Copy)]
struct Bitwise {
    /// `None` for a move or a complement, which have one source.
    operator: Option<TermOperator>,
    inverts_last: bool,
    words: u32,
    /// It puts the result in `exec`, and the old `exec` in its destination.
    saves_mask: bool,
    is_terminator: bool,
}

impl GpuModel {
    /// The outer `None` is for an opcode that is not one of these.
    pub(super) fn arithmetic(
        &self,
        instruction: &Instruction,
        effects: &mut EffectBuilder,
    ) -> Option<Option<()>> {
        let opcode = instruction.opcode();
        let explicit = || {
            instruction
                .operands()
                .filter(|operand| !operand.is_implicit())
                .collect::<SmallVec<[Operand; 6]>>()
        };
        Some(match opcode {
            "V_MOV_B32_e32"
            | "V_MOV_B32_e64"
            | "AV_MOV_B32_IMM_PSEUDO"
            | "V_ACCVGPR_READ_B32_e64"
            | "V_ACCVGPR_WRITE_B32_e64"
            | "V_ACCVGPR_MOV_B32"
            | "V_READFIRSTLANE_B32"
            | "V_ADD_U32_e32"
            | "V_ADD_U32_e64"
            | "V_ADD_CO_U32_e32"
            | "V_ADD_CO_U32_e64"
            | "V_SUB_U32_e32"
            | "V_SUB_U32_e64"
            | "V_LSHLREV_B32_e32"
            | "V_LSHLREV_B32_e64"
            | "V_LSHRREV_B32_e32"
            | "V_LSHRREV_B32_e64"
            | "V_MAD_U32_U24_e64" => self.vector(opcode, &explicit(), effects),
            "S_MOVK_I32" | "S_ADD_I32" | "S_ADD_U32" | "S_ADDC_U32" | "S_SUB_I32" | "S_SUB_U32"
            | "S_MUL_I32" | "S_LSHL_B32" | "S_LSHR_B32" | "S_BITCMP0_B32" | "S_BITCMP1_B32"
            | "S_BITSET0_B32" | "S_BITSET1_B32" | "S_SETREG_B32" => {
                let operands = explicit();
                self.check_sources(opcode, operands.get(1..)?, effects);
                scalar(opcode, &operands, effects)
            }
            _ => {
                let bitwise = Bitwise::parse(opcode, self.subtarget.mask_dwords().into())?;
                let operands = explicit();
                self.check_sources(opcode, operands.get(1..)?, effects);
                self.bitwise(bitwise, &operands, effects)
            }
        })
    }

    fn vector(&self, opcode: &str, operands: &[Operand], effects: &mut EffectBuilder) -> Option<()> {
        let (to, mut sources) = operands.split_first()?;
        let mut carry = (opcode == "V_ADD_CO_U32_e32")
            .then(|| RegisterCells::cells(cell(Register::VCC), self.subtarget.mask_dwords().into()));
        if opcode == "V_ADD_CO_U32_e64" {
            (carry, sources) = (Some(effects.place(sources.first()?)?), &sources[1..]);
        }
        self.check_sources(opcode, sources, effects);
        let values =
            sources.iter().map(|source| effects.operand(source)).collect::<Option<SmallVec<[Temp; 4]>>>()?;
        let unclamped = |count: usize| sources.iter().skip(count).all(|clamp| clamp.immediate() == Some(0));
        let value = match values[..] {
            [a] if opcode == "V_READFIRSTLANE_B32" => effects.unary(TermOperator::FirstLane, a),
            [a] if opcode.contains("MOV") || opcode.contains("ACC") => a,
            [a, b, ..] if opcode.starts_with("V_ADD") && unclamped(2) => {
                effects.apply(TermOperator::Add, a, b)
            }
            [a, b, ..] if opcode.starts_with("V_SUB") && unclamped(2) => {
                effects.apply(TermOperator::Subtract, a, b)
            }
            [by, a] if opcode.starts_with("V_LSHLREV") => effects.apply(TermOperator::ShiftLeft, a, by),
            [by, a] if opcode.starts_with("V_LSHRREV") => effects.apply(TermOperator::ShiftRight, a, by),
            [a, b, c, ..] if opcode.starts_with("V_MAD") && unclamped(3) => {
                let [a, b] = [a, b].map(|factor| effects.unary(TermOperator::Low(3), factor));
                let product = effects.apply(TermOperator::Multiply, a, b);
                effects.apply(TermOperator::Add, product, c)
            }
            _ => return None,
        };
        if let Some(place) = carry {
            let bits = effects.carry("carries", values[0], values[1]);
            for word in 0..place.count {
                let enabled = effects.read(cell(Register::EXEC).plus(word % 2));
                let bits = effects.function(["low", "high"][word as usize % 2], bits, enabled);
                effects.write_word(place, word, bits, Lanes::Scalar);
            }
        }
        if effects.place(to)?.first.is_vector() == (opcode == "V_READFIRSTLANE_B32") {
            return None;
        }
        effects.assign(to, value)
    }

    fn bitwise(&self, form: Bitwise, operands: &[Operand], effects: &mut EffectBuilder) -> Option<()> {
        let (to, sources) = operands.split_first()?;
        let exec = cell(Register::EXEC);
        let destination =
            effects.place(to).filter(|place| place.count == form.words && !place.first.is_vector())?;
        if form.words == 2
            && to.physical().is_some()
            && matches!(register(destination.first), Register { bank: Bank::Sgpr, first, .. } if first % 2 == 1)
        {
            effects.illegal(format!("{} does not start at an even SGPR.", to.value));
        }
        let mut inputs = sources
            .iter()
            .map(|source| words(source, form.words, effects))
            .collect::<Option<SmallVec<[Words; 2]>>>()?;
        let saved: Words = (0..if form.saves_mask { form.words } else { 0 })
            .map(|word| effects.read(exec.plus(word)))
            .collect();
        inputs.extend(form.saves_mask.then(|| saved.clone()));
        if inputs.len() != 1 + usize::from(form.operator.is_some()) {
            return None;
        }
        let result: Words = (0..form.words as usize)
            .map(|word| {
                let last = inputs[inputs.len() - 1][word];
                let last =
                    if form.inverts_last { effects.with_constant(TermOperator::Xor, last, -1) } else { last };
                form.operator.map_or(last, |operator| effects.apply(operator, inputs[0][word], last))
            })
            .collect();
        for (word, &value) in (0..).zip(&result) {
            effects.write_word(
                destination,
                word,
                saved.get(word as usize).copied().unwrap_or(value),
                Lanes::Scalar,
            );
            if form.saves_mask {
                effects.write(exec.plus(word), value);
            }
        }
        if form.operator.is_some() || form.inverts_last {
            let flag = effects.function("nonzero", result[0], result[result.len() - 1]);
            effects.write(SCC, flag);
        }
        let has_constant = sources.iter().any(|source| source.immediate().is_some());
        let mask_use = match (form.operator, form.inverts_last) {
            _ if !form.saves_mask && destination.first != exec => None,
            (None, true) => Some(MaskUse::Flips),
            (None, false) if form.is_terminator => Some(MaskUse::Narrows),
            _ if has_constant => None,
            (None, false) => Some(MaskUse::Sets),
            (Some(TermOperator::Or), false) => Some(MaskUse::Restores),
            (Some(TermOperator::And), true) if form.saves_mask => Some(MaskUse::Switches),
            _ => Some(MaskUse::Narrows),
        };
        if form.saves_mask && matches!(mask_use, Some(MaskUse::Restores | MaskUse::Switches)) {
            effects.starts_else();
        }
        mask_use.into_iter().for_each(|mask_use| effects.mask_use(mask_use));
        Some(())
    }
}

impl Bitwise {
    fn parse(opcode: &str, mask_words: u32) -> Option<Self> {
        let plain = |operator, words| Bitwise {
            operator,
            inverts_last: false,
            words,
            saves_mask: false,
            is_terminator: false,
        };
        match opcode {
            "ENTER_STRICT_WWM" => {
                return Some(Bitwise { saves_mask: true, ..plain(Some(TermOperator::Or), mask_words) });
            }
            "EXIT_STRICT_WWM" => return Some(plain(None, mask_words)),
            _ => {}
        }
        let name = opcode.strip_prefix("S_")?;
        let (name, is_terminator) = name.strip_suffix("_term").map_or((name, false), |name| (name, true));
        let (name, words) = name
            .strip_suffix("_B32")
            .map(|name| (name, 1))
            .or_else(|| Some((name.strip_suffix("_B64")?, 2)))?;
        let (name, saves_mask) = name.strip_suffix("_SAVEEXEC").map_or((name, false), |name| (name, true));
        let operator = match name {
            "MOV" | "NOT" => None,
            "AND" | "ANDN2" => Some(TermOperator::And),
            "OR" => Some(TermOperator::Or),
            "XOR" => Some(TermOperator::Xor),
            _ => return None,
        };
        Some(Bitwise {
            operator,
            inverts_last: matches!(name, "NOT" | "ANDN2"),
            words,
            saves_mask,
            is_terminator,
        })
    }
}

/// A scalar source, word by word.
fn words(source: &Operand, count: u32, effects: &mut EffectBuilder) -> Option<Words> {
    match (source.immediate(), effects.place(source)) {
        (Some(number), _) => Some((0..count).map(|word| effects.constant(number >> (32 * word))).collect()),
        _ if count == 1 && source.value.starts_with('&') => {
            Some(Words::from_iter([effects.symbol(source.value)]))
        }
        (_, Some(place)) if place.first.is_vector() || place.count != count => None,
        (_, Some(place)) if count > 1 => {
            Some((0..count).map(|word| effects.read_word(place, word)).collect())
        }
        _ => (count == 1).then(|| effects.operand(source))?.map(|value| Words::from_iter([value])),
    }
}

fn scalar(opcode: &str, operands: &[Operand], effects: &mut EffectBuilder) -> Option<()> {
    let sources = operands.iter().filter(|operand| !operand.is_def());
    let values = sources.map(|source| Some(words(source, 1, effects)?[0])).collect::<Option<Words>>()?;
    let number = operands.get(1)?.immediate();
    let (value, flag) = match (opcode, &values[..]) {
        ("S_MOVK_I32", _) => (effects.constant((number? as i16).into()), None),
        ("S_ADD_I32" | "S_ADD_U32" | "S_SUB_I32" | "S_SUB_U32", &[a, b]) => {
            let (operator, flag) = match opcode {
                "S_ADD_I32" => (TermOperator::Add, "overflow"),
                "S_ADD_U32" => (TermOperator::Add, "carry"),
                "S_SUB_I32" => (TermOperator::Subtract, "underflow"),
                _ => (TermOperator::Subtract, "borrow"),
            };
            let flag = if operator == TermOperator::Add {
                effects.carry(flag, a, b)
            } else {
                effects.function(flag, a, b)
            };
            (effects.apply(operator, a, b), Some(flag))
        }
        ("S_ADDC_U32", &[a, b]) => {
            let (sum, carry, both) = (
                effects.apply(TermOperator::Add, a, b),
                effects.read(SCC),
                effects.apply(TermOperator::Pair, a, b),
            );
            (
                effects.apply(TermOperator::AddCarry, sum, carry),
                Some(effects.function("carry out", both, carry)),
            )
        }
        ("S_MUL_I32", &[a, b]) => (effects.apply(TermOperator::Multiply, a, b), None),
        ("S_LSHL_B32" | "S_LSHR_B32", &[a, b]) => {
            let value = effects.apply(
                if opcode == "S_LSHL_B32" { TermOperator::ShiftLeft } else { TermOperator::ShiftRight },
                a,
                b,
            );
            (value, Some(effects.function("nonzero", value, value)))
        }
        ("S_BITSET0_B32", &[_, a]) => {
            (effects.with_constant(TermOperator::And, a, !(1 << (number? & 31))), None)
        }
        ("S_BITSET1_B32", &[_, a]) => (effects.with_constant(TermOperator::Or, a, 1 << (number? & 31)), None),
        ("S_BITCMP0_B32" | "S_BITCMP1_B32", &[a, at]) => {
            let shifted = if number == Some(0) { a } else { effects.apply(TermOperator::ShiftRight, a, at) };
            let bit = effects.unary(TermOperator::LowBit, shifted);
            let bit = effects.with_constant(TermOperator::Xor, bit, (opcode == "S_BITCMP0_B32").into());
            effects.write(SCC, bit);
            return Some(());
        }
        ("S_SETREG_B32", &[a, _]) => {
            let whole_word = |id: &i64| number.map(|field| field as u16) == Some(31 << 11 | *id as u16);
            effects.write(
                cell(Register::FLAT_SCRATCH).plus(FLAT_SCRATCH_IDS.iter().position(whole_word)? as u32),
                a,
            );
            return Some(());
        }
        _ => return None,
    };
    flag.into_iter().for_each(|flag| effects.write(SCC, flag));
    effects.place(&operands[0]).filter(|place| operands[0].is_def() && !place.first.is_vector())?;
    effects.assign(&operands[0], value)
}
