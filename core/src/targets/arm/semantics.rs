//! What the checker knows of ARM: a guard load must go through exactly as many pointers as its
//! symbol's operand calls for.

use super::sequence::{FUSED, OPCODES, VIA_GOT, VIA_POINTER};
use super::subtarget::{Subtarget, Symbol};
use super::{Arm, ISA, PSEUDO, guard, moves};
use crate::mir::{Instruction, Operand, OperandKind};
use crate::proof::{AbiRules, EffectBuilder, Model, RegisterCell, RegisterCells, Temp, TermOperator};
use crate::targets::Config;
use crate::targets::{Pair, Semantics};

/// The cells are `r0` to `pc`, then the 32-bit words of the floating-point registers.
const FIRST_FLOAT: u32 = 16;
const STACK_POINTER: u32 = 13;
const ALWAYS: i64 = 14;

struct ArmModel {
    config: Config,
    subtarget: Subtarget,
    has_frame: bool,
}

impl Semantics for Arm {
    fn model(&self, pair: Pair<'_>) -> Result<Box<dyn Model>, String> {
        let subtarget = Subtarget::of(pair.config, 0).map_err(|error| error.to_string())?;
        Ok(Box::new(ArmModel { config: pair.config.clone(), subtarget, has_frame: pair.is_after_frame()? }))
    }
}

impl ArmModel {
    /// The guard's own address. Unless the linker knows it, that is what its table entry holds.
    fn address(&self, symbol: &str, effects: &mut EffectBuilder) -> Temp {
        if !self.subtarget.is_indirect(Symbol::of(symbol, &self.config)) {
            return effects.symbol(symbol);
        }
        let entry = table_entry(symbol, effects);
        effects.unary(TermOperator::Fetch, entry)
    }

    fn operand(&self, text: &str, effects: &mut EffectBuilder) -> Option<Temp> {
        let symbol = &text[text.find('@')?..];
        let is_indirect = self.subtarget.is_indirect(Symbol::of(symbol, &self.config));
        match &text[..text.len() - symbol.len()] {
            VIA_GOT => Some(table_entry(symbol, effects)),
            VIA_POINTER if is_indirect => Some(table_entry(symbol, effects)),
            VIA_POINTER | "" => Some(self.address(symbol, effects)),
            _ => None,
        }
    }
}

impl Model for ArmModel {
    fn convention(&self) -> AbiRules {
        // `r4` to `r11`, `sp`, `lr`, and `d8` to `d15`.
        let kept = (4..=11).chain(STACK_POINTER..=14).chain(FIRST_FLOAT + 16..FIRST_FLOAT + 32);
        AbiRules {
            word_bytes: 4,
            preserved_as_before: if self.has_frame {
                kept.map(RegisterCell::scalar).collect()
            } else {
                Vec::new()
            },
            always_live: [STACK_POINTER, 15].map(RegisterCell::scalar).into(),
            set_by_unwinder: [0, 1].map(RegisterCell::scalar).into(),
            ..AbiRules::default()
        }
    }

    fn place(&self, register: &Operand, _: Option<&str>) -> Option<RegisterCells> {
        let name = register.physical()?;
        let mut parts = name.split('_').map(place);
        let Some(first) = parts.next()? else { return Some(RegisterCells::APART) };
        parts.try_fold(first, |run, next| {
            let next = next.filter(|next| next.first == run.first.plus(run.count))?;
            Some(RegisterCells::cells(run.first, run.count + next.count))
        })
    }

    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let (opcode, mut operands) = (instruction.opcode(), instruction.operands());
        let to = operands.next()?;
        if moves::OPCODES.contains(&opcode) {
            let from = operands.next()?;
            let is_plain = |operand: Operand| {
                operand.is_implicit()
                    || [from.value, "$noreg"].contains(&operand.value)
                    || operand.immediate() == Some(ALWAYS)
            };
            return operands.all(is_plain).then(|| effects.copy(&to, &from))?;
        }
        let address = if opcode == PSEUDO {
            self.address(guard(instruction)?, effects)
        } else if opcode == FUSED {
            self.operand(operands.next()?.value, effects)?
        } else if OPCODES.iter().any(|(addresses, _)| addresses.contains(&opcode)) {
            let address = self.operand(operands.next()?.value, effects)?;
            return effects.assign(&to, address);
        } else if OPCODES.iter().any(|&(_, load)| load == opcode) && is_invariant(instruction) {
            let base = effects.operand(&operands.next()?)?;
            let plain = [OperandKind::Immediate(0), OperandKind::Immediate(ALWAYS)];
            operands.map(|operand| operand.kind).take(2).eq(plain).then_some(base)?
        } else {
            return None;
        };
        let value = effects.unary(TermOperator::Fetch, address);
        effects.assign(&to, value)
    }

    fn survives(&self, mask: &str, cell: RegisterCell) -> Option<bool> {
        let name = self.name(cell);
        let register = name[1..].split(' ').next()?;
        Some(cell.number() == STACK_POINTER || !mask.is_empty() && ISA.keeps(mask, register)?)
    }

    fn abridged_mask(&self, shown: &str) -> Option<&'static str> {
        shown.starts_with("$lr $d8 ").then_some("csr_aapcs")
    }

    fn name(&self, cell: RegisterCell) -> String {
        match cell.number() {
            number @ ..13 => format!("$r{number}"),
            number @ ..FIRST_FLOAT => ["$sp", "$lr", "$pc"][number as usize - 13].to_owned(),
            number => format!("$d{} word {}", (number - FIRST_FLOAT) / 2, number % 2),
        }
    }
}

fn table_entry(symbol: &str, effects: &mut EffectBuilder) -> Temp {
    effects.symbol(&format!("the table entry of {symbol}"))
}

/// Only picks the loads to look at. A store to the guard is outside what a guard promises.
fn is_invariant(load: &Instruction) -> bool {
    load.memory_operands().any(|memory| memory.contains("invariant load"))
}

fn place(name: &str) -> Option<RegisterCells> {
    if let Some(at) = ["sp", "lr", "pc"].iter().position(|special| *special == name) {
        return Some(RegisterCells::cell(RegisterCell::scalar(13 + at as u32)));
    }
    let number = u32::from(name.get(1..)?.parse::<u8>().ok()?);
    let (first, words) = match name.as_bytes()[0] {
        b'r' if number < 13 => return Some(RegisterCells::cell(RegisterCell::scalar(number))),
        b's' => (number, 1),
        b'd' => (2 * number, 2),
        b'q' => (4 * number, 4),
        _ => return None,
    };
    Some(RegisterCells::cells(RegisterCell::scalar(FIRST_FLOAT + first), words))
}
