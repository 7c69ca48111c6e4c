//! Gives each slot a register of its own, and turns spills, reloads and copies into typed moves.

use super::instruction::{ExplicitOperands, move_class};
use super::reason::Reason;
use super::registers::{I32, I64, PtxClass};
use super::{DECLARE, NARROW_SPILL, NO_SPILLS};
use crate::mir::{Draft, FrameIndex, InstructionId, Operand};
use crate::targets::Config;
use crate::targets::emit::{Emitter, Opcode, RegisterName, Value};
use crate::trace::{Cause, Place, Rewriter};
use crate::{Error, Result};

pub fn lower(config: &Config, rewriter: &mut Rewriter) -> Result<()> {
    let ids = rewriter.function().select(|_| true);
    if !config.uses_strategy(NO_SPILLS) {
        declare_slots(rewriter)?;
    }
    for id in ids {
        let (instruction, line) = (&rewriter.function()[id], rewriter.line_of(id));
        match instruction.opcode() {
            "SPILL" | "RELOAD" => spill(id, config, rewriter)?,
            "PHI" => return Err(Error::invalid(line, "PHIs must go first; run `phi-node-elimination`")),
            opcode if opcode == "COPY" || move_class(opcode).is_some() => copy(id, rewriter)?,
            _ if instruction.frame_index().is_some() && !instruction.is_debug() => {
                return Err(Error::unsupported(line, "the address of a slot, as a register has none"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn register(slot: FrameIndex) -> String {
    format!("$s{}", slot.id())
}

fn declare_slots(rewriter: &mut Rewriter) -> Result<()> {
    let function = rewriter.function();
    let is_declared = function.instructions().any(|(_, instruction)| instruction.opcode() == DECLARE);
    if is_declared {
        return Ok(());
    }
    let Some(entry) = function.blocks().first() else { return Ok(()) };
    let (position, line) = (function.start_of(entry), function.line());
    let slots: Vec<_> = function.frame().objects().map(|object| (object.index, object.size)).collect();
    for (slot, bytes) in slots {
        let bits = match bytes {
            _ if slot.is_fixed() => {
                return Err(Error::unsupported(line, format!("{slot}, as PTX has no stack")));
            }
            1 => 1,
            2 | 4 | 8 => bytes * 8,
            _ => {
                return Err(Error::invalid(
                    line,
                    format!("{slot} has {bytes} bytes, and no PTX register does"),
                ));
            }
        };
        rewriter.because(Cause::slot(slot), Reason::Declared { slot, bits });
        rewriter.place(slot, Place::Register { part: 0, register: register(slot).into() });
        let name = register(slot);
        let code = Opcode::named(DECLARE).to::<RegisterName>(Value::Text(&name)).with(bits);
        Emitter::without_location(position).emit(rewriter, code);
    }
    Ok(())
}

fn spill(id: InstructionId, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
    let (function, line) = (rewriter.function(), rewriter.line_of(id));
    let (pseudo, is_reload) = (&function[id], function[id].opcode() == "RELOAD");
    let ExplicitOperands { operands, predicate } = ExplicitOperands::of(pseudo);
    let read = |value: &Operand, slot: &Operand| {
        if value.is_def() != is_reload {
            return None;
        }
        Some((PtxClass::of(value)?, function.frame().get(slot.frame_index()?)?))
    };
    let malformed =
        || Error::invalid(line, "expected `SPILL $register, %stack.N` or `$register = RELOAD %stack.N`");
    let [value, slot] = operands[..] else { return Err(malformed()) };
    let (class, object) = read(&value, &slot).ok_or_else(malformed)?;
    let slot = object.index;
    if config.uses_strategy(NO_SPILLS) {
        let message = format!(
            "{} is spilled to {slot}, and this strategy forbids spills: PTX registers are virtual and never run \
             out, so keep the value in a register and let the GPU's own compiler allocate it",
            value.value
        );
        return Err(Error::invalid(line, message));
    }
    if object.size != i64::from(class.bytes()) {
        let message = format!(
            "{} needs a slot of {} bytes, but {slot} has {}",
            value.value,
            class.bytes(),
            object.size
        );
        return Err(Error::invalid(line, message));
    }
    let (moved, reason) = if class == I64 && config.uses_strategy(NARROW_SPILL) {
        (I32, Reason::Narrowed)
    } else {
        (class, Reason::Moved { slot, is_reload, class })
    };
    let (name, ends) = (moved.spill_name, [value.text.to_owned(), register(slot)]);
    let ([to, from], opcode) = match ends {
        [value, slot] if is_reload => ([value, slot], format!("STACKLOAD{name}")),
        [value, slot] => ([slot, value], format!("STACKSTORE{name}")),
    };
    let arguments = vec![from, predicate.to_string()];
    let draft =
        Draft { definitions: vec![to], opcode, arguments, memory_operands: Vec::new(), ..pseudo.into() };
    rewriter.because_of(id, reason).rewrite(id, draft);
    Ok(())
}

fn copy(id: InstructionId, rewriter: &mut Rewriter) -> Result<()> {
    let (instruction, line, cause) = (&rewriter.function()[id], rewriter.line_of(id), rewriter.cause_of(id));
    let ExplicitOperands { operands, predicate } = ExplicitOperands::of(instruction);
    let malformed = || Error::invalid(line, "expected a copy from one PTX register to another");
    let [to, from] = operands[..] else { return Err(malformed()) };
    let (Some(class), Some(other), true) = (PtxClass::of(&to), PtxClass::of(&from), to.is_def()) else {
        return Err(malformed());
    };
    if let Some(other) =
        [other].into_iter().chain(move_class(instruction.opcode())).find(|&other| other != class)
    {
        let [wanted, found] = [class, other].map(|class| class.type_name.to_lowercase());
        let message = format!(
            "a move keeps its type, so {} (.{wanted}) cannot take a .{found}; use a conversion",
            to.value
        );
        return Err(Error::invalid(line, message));
    }
    if to.kind == from.kind {
        let reason = Reason::SelfMove { register: to.value.to_owned() };
        rewriter.because(cause, reason).remove(id);
    } else if instruction.opcode() == "COPY" {
        let arguments = vec![from.text.to_owned(), predicate.to_string()];
        let draft = Draft { opcode: class.move_opcode(), arguments, ..instruction.into() };
        rewriter.because(cause, Reason::Copied { class }).rewrite(id, draft);
    }
    Ok(())
}
