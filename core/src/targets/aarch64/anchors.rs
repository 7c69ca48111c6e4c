//! Finds out whether the locals must keep the distances that an earlier pass gave them.
//!
//! When locals look too far to address, LLVM puts the address of one in a register, an anchor, and
//! reaches its neighbours from there. MIR does not record that this happened, and `llc` reading it
//! back lays the locals out afresh, which can move them from under the anchor. So look for one in use.

use super::access::Access;
use super::registers::Register;
use super::scratch::Effects;
use super::survey::Survey;
use crate::mir::{FrameIndex, Function, Instruction, Operand, StackObject};
use crate::targets::Config;
use crate::targets::frame::MAX_BYTES;

/// What LLVM allowed for saves and for spills when it judged a local too far.
const ASSUMED_SAVE_BYTES: i64 = 320;
const ASSUMED_SPILL_BYTES: i64 = 128;
/// Only this many addresses are followed at once, the newest.
const MAX_ADDRESSES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Register(u8),
    Slot(FrameIndex),
}

/// Who holds the address of which local, plus how many bytes.
type Addresses<'a> = Vec<(Holder, (&'a StackObject, i64))>;

pub fn are_used(function: &Function, survey: &Survey, config: &Config) -> bool {
    let local_bytes = function.properties().number("frameInfo.localFrameSize").unwrap_or(0);
    if local_bytes < ASSUMED_SPILL_BYTES {
        return false;
    }
    let needs_anchor = |access: Access, local: &StackObject, offset: i64| {
        let from_top = local.local_offset.unwrap_or(0) + offset;
        let from_frame_pointer =
            survey.frame_pointer.is_some() && access.reaches(from_top - ASSUMED_SAVE_BYTES);
        !(0..local.size).contains(&offset)
            || !(from_frame_pointer || access.reaches(from_top + local_bytes + ASSUMED_SPILL_BYTES))
    };
    let graph = config.graph(function);
    let mut on_exit: Vec<Option<Addresses>> = vec![None; function.blocks().len()];
    for &at in &graph.reverse_postorder {
        let known = graph.predecessors[at].iter().find_map(|&earlier| on_exit[earlier].clone());
        let mut addresses = known.unwrap_or_default();
        for (_, instruction) in function.instructions_in(&function.blocks()[at]) {
            if addresses.is_empty() && !instruction.names_frame() || instruction.is_debug() {
                continue;
            }
            if let Some((access, local, offset)) = access_through(instruction, &addresses)
                && needs_anchor(access, local, offset)
            {
                return true;
            }
            follow(instruction, function, &mut addresses);
        }
        on_exit[at] = Some(addresses);
    }
    false
}

fn access_through<'a>(
    instruction: &Instruction,
    addresses: &Addresses<'a>,
) -> Option<(Access, &'a StackObject, i64)> {
    let access = Access::parse(instruction.opcode()).filter(|access| !access.writes_back())?;
    let mut operands = instruction.operands().skip(access.base_operand());
    let base = operands.next().filter(|base| base.physical().is_some())?;
    let (local, offset) = held_by(base, addresses)?;
    Some((access, local, offset + immediate(operands.next()?)? * access.scale()))
}

fn follow<'a>(instruction: &Instruction, function: &'a Function, addresses: &mut Addresses<'a>) {
    let moved =
        |to, from| Some((holder(instruction.operand(to)?)?, held_by(instruction.operand(from)?, addresses)));
    let taken = || {
        let local =
            function.frame().get(instruction.frame_index()?).filter(|own| own.local_offset.is_some())?;
        Some((holder(instruction.operand(0)?)?, Some((local, immediate(instruction.operand(2)?)?))))
    };
    let update = match instruction.opcode() {
        "ADDXri" => taken(),
        "COPY" => moved(0, 1),
        "LDRXui" if instruction.frame_index().is_some() => moved(0, 1),
        "STRXui" if instruction.frame_index().is_some() => moved(1, 0),
        _ => None,
    };
    let lost = Effects::of(instruction).written;
    addresses.retain(|(holder, _)| match *holder {
        Holder::Register(number) => !lost.overlaps(Register::x(number)),
        slot => update.is_none_or(|(written, _)| written != slot),
    });
    if let Some((holder, Some(address))) = update {
        addresses.truncate(MAX_ADDRESSES);
        addresses.insert(0, (holder, address));
    }
}

fn holder(operand: Operand) -> Option<Holder> {
    let register = || operand.physical().and_then(Register::parse).filter(|register| register.view == 'x');
    operand.frame_index().map(Holder::Slot).or_else(|| register().map(|own| Holder::Register(own.number)))
}

fn held_by<'a>(operand: Operand, addresses: &Addresses<'a>) -> Option<(&'a StackObject, i64)> {
    let wanted = holder(operand)?;
    addresses.iter().find(|(holder, _)| *holder == wanted).map(|&(_, address)| address)
}

fn immediate(operand: Operand) -> Option<i64> {
    operand.immediate().filter(|value| (-MAX_BYTES..MAX_BYTES).contains(value))
}
