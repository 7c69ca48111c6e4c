//! What the source or the IR calls a virtual register.

use rustc_hash::FxHashMap;

use super::Lives;
use super::clock::is_copy;
use crate::isa::Isa;
use crate::mir::debug::{DebugHolder, debug_values};
use crate::mir::{Function, Instruction, Ir, Operand};

/// Coalescing and inlining can give one register many.
const MOST_NAMES: usize = 3;
/// How far an argument or a result may be from the copy that takes it.
const LOOKAHEAD: usize = 64;

/// By virtual register, with its `%`.
#[derive(Default)]
pub(crate) struct Variables(FxHashMap<String, Vec<String>>);

impl Variables {
    /// A register that no variable is known to be in, and that is loaded from the IR's `%p`, is called `*p`.
    pub fn of(function: &Function, ir: &Ir, isa: Option<&Isa>) -> Self {
        let code: Vec<&Instruction> = function.instructions().map(|(_, instruction)| instruction).collect();
        let mut stated = debug_values(function, ir);
        stated.sort_by_key(|value| value.variable.is_inlined);
        let mut variables = Self::default();
        for value in stated {
            let DebugHolder::Register(operand) = value.holder else { continue };
            let holder = match operand.physical().zip(isa) {
                Some((name, isa)) => copy_of(name, &code[value.position + 1..], isa),
                None => Some(operand),
            };
            let Some(register) = holder.and_then(|holder| holder.virtual_register()) else { continue };
            let names = variables.0.entry(format!("%{}", register.name)).or_default();
            if names.len() < MOST_NAMES && !names.iter().any(|name| *name == *value.variable.name) {
                names.push(value.variable.name.to_string());
            }
        }
        for instruction in code {
            let Some(result) = instruction.definitions().next().and_then(|it| it.virtual_register()) else {
                continue;
            };
            let is_plain = !instruction
                .arguments()
                .any(|it| it.virtual_register().is_some_and(|it| it.name == result.name));
            if let Some(pointer) = loaded_from(instruction)
                && is_plain
            {
                variables.0.entry(format!("%{}", result.name)).or_insert_with(|| vec![format!("*{pointer}")]);
            }
        }
        variables
    }

    /// Names the values of one pass, and learns the registers that it cuts them into.
    pub fn name(&mut self, lives: &mut Lives) {
        for life in &mut lives.values {
            let Some(names) = self.0.get(&life.name) else { continue };
            life.variables = names.clone();
            for piece in life.pieces.iter().filter_map(|piece| piece.virtual_register.clone()) {
                self.0.entry(piece).or_insert_with(|| life.variables.clone());
            }
        }
    }
}

/// The register that a physical one is copied to next.
fn copy_of<'a>(physical: &str, following: &[&'a Instruction], isa: &Isa) -> Option<Operand<'a>> {
    let wanted = isa.register(physical)?;
    let is_it = |operand: Operand| {
        operand.physical().and_then(|name| isa.register(name)).is_some_and(|other| isa.overlap(wanted, other))
    };
    for instruction in following.iter().filter(|instruction| !instruction.is_debug()).take(LOOKAHEAD) {
        if is_copy(instruction) && instruction.operand(1).is_some_and(is_it) {
            return instruction.operand(0);
        }
        if instruction.register_mask().is_some() || instruction.operands().filter(Operand::is_def).any(is_it)
        {
            break;
        }
    }
    None
}

/// The IR's name for the address of a load, unless that is only a number.
fn loaded_from(instruction: &Instruction) -> Option<&str> {
    let (_, place) = instruction.memory_operands().next()?.split_once(" from %ir.")?;
    let name = place.split([',', ')']).next()?;
    (!name.contains([' ', '"']) && !name.starts_with(|first: char| first.is_ascii_digit() || first == '.'))
        .then_some(name)
}
