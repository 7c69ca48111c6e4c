//! Finds out whether the locals must keep the distances that an earlier pass gave them.
//!
//! When locals look too far to address, LLVM puts the address of one in a register, an anchor, and
//! reaches its neighbours from there. MIR does not record that this happened, and `llc` reading it
//! back lays the locals out afresh, which can move them from under the anchor. So look for one in use.

use super::MAX_BYTES;
use crate::isa::{PhysicalRegister, UnitSet};
use crate::mir::{FrameIndex, Function, Instruction, Operand, StackObject};
use crate::targets::Config;

/// Only this many addresses are followed at once, the newest.
const MAX_ADDRESSES: usize = 64;

/// How a target's code passes addresses around.
pub trait Addressing: PhysicalRegister + PartialEq {
    /// The opcodes that reload a pointer, and that spill one.
    const RELOADS: &[&str];
    const SPILLS: &[&str];

    /// A register that can hold an address.
    fn pointer(name: &str) -> Option<Self>;

    fn written_by(instruction: &Instruction) -> UnitSet<Self>;

    /// The bytes that it adds, if it could put the address of a stack object in its first operand.
    fn address_taken(instruction: &Instruction) -> Option<i64>;

    /// The base of a load or a store, and the bytes that it adds.
    fn access(instruction: &Instruction) -> Option<(Operand<'_>, i64)>;
}

#[derive(Clone, Copy, PartialEq)]
enum AddressHolder<R> {
    Register(R),
    Slot(FrameIndex),
}

/// Who holds the address of which local, plus how many bytes.
type HeldAddresses<'a, R> = Vec<(AddressHolder<R>, (&'a StackObject, i64))>;

/// `is_too_far` judges a load or a store by its offset from the top of the locals.
pub fn uses_anchors<R: Addressing>(
    function: &Function,
    config: &Config,
    is_too_far: impl Fn(&Instruction, i64) -> bool,
) -> bool {
    let graph = config.graph(function);
    let mut on_exit: Vec<Option<HeldAddresses<R>>> = vec![None; function.blocks().len()];
    for &at in &graph.reverse_postorder {
        let known = graph.predecessors[at].iter().find_map(|&earlier| on_exit[earlier].clone());
        let mut addresses = known.unwrap_or_default();
        // A pointer that a loop advances is the program's own.
        for &latch in graph.predecessors[at].iter().filter(|&&from| on_exit[from].is_none()) {
            for (_, instruction) in function.instructions_in(&function.blocks()[latch]) {
                if let Some(pointer) = advanced(instruction) {
                    addresses.retain(|(holder, _)| *holder != pointer);
                }
            }
        }
        for (_, instruction) in function.instructions_in(&function.blocks()[at]) {
            if addresses.is_empty() && !instruction.names_frame() || instruction.is_debug() {
                continue;
            }
            if let Some((local, offset)) = access_through(instruction, &addresses)
                && (!(0..local.size).contains(&offset)
                    || is_too_far(instruction, local.local_offset.unwrap_or(0) + offset))
            {
                return true;
            }
            follow(instruction, function, &mut addresses);
        }
        on_exit[at] = Some(addresses);
    }
    false
}

fn access_through<'a, R: Addressing>(
    instruction: &Instruction,
    addresses: &HeldAddresses<'a, R>,
) -> Option<(&'a StackObject, i64)> {
    let (base, bytes) = R::access(instruction).filter(|(base, _)| base.physical().is_some())?;
    let (local, offset) = held_by(base, addresses)?;
    Some((local, offset + plausible(bytes)?))
}

fn follow<'a, R: Addressing>(
    instruction: &Instruction,
    function: &'a Function,
    addresses: &mut HeldAddresses<'a, R>,
) {
    let moved =
        |to, from| Some((holder(instruction.operand(to)?)?, held_by(instruction.operand(from)?, addresses)));
    let taken = |slot| {
        let bytes = plausible(R::address_taken(instruction)?)?;
        let local = function.frame().get(slot).filter(|own| own.local_offset.is_some())?;
        Some((holder(instruction.operand(0)?)?, Some((local, bytes))))
    };
    let update = match (instruction.opcode(), instruction.frame_index()) {
        ("COPY", _) => moved(0, 1),
        (opcode, Some(_)) if R::RELOADS.contains(&opcode) => moved(0, 1),
        (opcode, Some(_)) if R::SPILLS.contains(&opcode) => moved(1, 0),
        (_, slot) => slot.and_then(taken),
    };
    let lost = R::written_by(instruction);
    addresses.retain(|(holder, _)| match *holder {
        AddressHolder::Register(register) => !lost.overlaps(register),
        slot => update.is_none_or(|(written, _)| written != slot),
    });
    if let Some((holder, Some(address))) = update {
        addresses.truncate(MAX_ADDRESSES);
        addresses.insert(0, (holder, address));
    }
}

fn advanced<R: Addressing>(instruction: &Instruction) -> Option<AddressHolder<R>> {
    R::address_taken(instruction).filter(|&bytes| bytes != 0)?;
    holder(instruction.operand(0)?).filter(|&to| instruction.operand(1).and_then(holder) == Some(to))
}

fn holder<R: Addressing>(operand: Operand) -> Option<AddressHolder<R>> {
    operand
        .frame_index()
        .map(AddressHolder::Slot)
        .or_else(|| R::pointer(operand.physical()?).map(AddressHolder::Register))
}

fn held_by<'a, R: Addressing>(
    operand: Operand,
    addresses: &HeldAddresses<'a, R>,
) -> Option<(&'a StackObject, i64)> {
    let wanted = holder(operand)?;
    addresses.iter().find(|(holder, _)| *holder == wanted).map(|&(_, address)| address)
}

fn plausible(bytes: i64) -> Option<i64> {
    (-MAX_BYTES..MAX_BYTES).contains(&bytes).then_some(bytes)
}
