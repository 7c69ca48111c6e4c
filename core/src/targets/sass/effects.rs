//! What the instructions of a function do, with the registers that cross its calls.
//!
//! ptxas allocates a kernel together with its subroutines and picks the registers for each call freely, so
//! such a call reads and writes whatever the subroutine does. Other calls follow the fixed convention.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::flow::SectionFlow;
use super::instruction::{SassInstruction, may_leave};
use super::printout::CodeSection;
use super::registers::{GENERAL, STACK_POINTER, general, is_callee_saved, register, touches};
use crate::flow::BitSet;
use crate::listing::{AddressValue, FrameAccess, LineEffects, RoutineInstruction, Units, ValueBase};

/// The registers that may carry arguments, results or the return address.
const PASSED: Range<u32> = 4..22;

/// Where sm_80 to sm_89 load the descriptor of global memory from. Their accesses use it without naming it.
const DESCRIPTOR: &str = "c[0x0][0x118]";

/// The units that a subroutine reads before it writes them, and those that it writes.
#[derive(Default)]
pub struct Subroutine {
    reads: BitSet,
    writes: BitSet,
}

/// By the position of a call in its function, the subroutine that it calls.
pub type Callees = FxHashMap<usize, Arc<Subroutine>>;

/// The callees of each function. `is_guest` tells the subroutines from the functions that follow the convention.
pub fn callees(section: &CodeSection, flow: &SectionFlow, is_guest: &[bool]) -> Vec<Callees> {
    let mut all = vec![Callees::default(); flow.functions.len()];
    let mut subroutines: Vec<Option<Arc<Subroutine>>> = vec![None; all.len()];
    for &function in flow.call_graph().reverse_postorder.iter().rev() {
        let positions = flow.functions[function].clone();
        for (position, callee) in flow.calls(function) {
            if let Some(subroutine) = callee.and_then(|callee| subroutines[callee].clone()) {
                all[function].insert(position - positions.start, subroutine);
            }
        }
        if !is_guest[function] {
            continue;
        }
        let mut subroutine = Subroutine::default();
        let code = section.rows[positions].iter().map(|row| (row.code, row.address));
        for effects in decode(code, &all[function]) {
            for unit in effects.reads.iter().flat_map(|units| units.iter()) {
                if !subroutine.writes.contains(unit) {
                    subroutine.reads.insert(unit);
                }
            }
            for unit in effects.writes.iter().flat_map(|units| units.iter()) {
                subroutine.writes.insert(unit);
            }
        }
        subroutines[function] = Some(Arc::new(subroutine));
    }
    all
}

pub fn of_function(instructions: &[RoutineInstruction], callees: &Callees) -> Vec<LineEffects> {
    decode(instructions.iter().map(|each| (each.code.as_str(), each.address)), callees).collect()
}

fn decode<'a>(
    code: impl Iterator<Item = (&'a str, u64)>,
    callees: &Callees,
) -> impl Iterator<Item = LineEffects> {
    // The general registers that were written since the last branch and have not been read. A call or a
    // return that follows is what they are for.
    let mut unread = BitSet::default();
    let mut descriptor = None;
    code.enumerate().map(move |(position, (code, address))| {
        let instruction = SassInstruction::new(code);
        let mut effects = touches(&instruction);
        if instruction.opcode == "ULDC" && instruction.operand(1) == DESCRIPTOR {
            descriptor = effects.writes.first().copied();
        } else if instruction.has("E") {
            effects.reads.extend(descriptor);
        }
        let singly = |unit| Units::new(unit, 1);
        if instruction.is_call(address) {
            effects.is_barrier = true;
            if let Some(subroutine) = callees.get(&position) {
                effects.reads.extend(subroutine.reads.iter().filter_map(singly));
                effects.writes.extend(subroutine.writes.iter().filter_map(singly));
            } else {
                effects.is_call = true;
                effects
                    .reads
                    .extend(unread.iter().filter(|number| PASSED.contains(number)).filter_map(general));
                let clobbered =
                    (0..PASSED.end).filter(|&number| number != STACK_POINTER && !is_callee_saved(number));
                effects.writes.extend(clobbered.filter_map(general));
            }
        } else if instruction.opcode == "RET" {
            effects.reads.extend(unread.iter().filter_map(general));
        }
        if may_leave(instruction.opcode) {
            // Nothing else may ever take the stack pointer's register.
            effects.reads.extend(general(STACK_POINTER));
            unread = BitSet::default();
        } else {
            effects.reads.iter().flat_map(|units| units.iter()).for_each(|unit| unread.remove(unit));
            for units in effects.writes.iter().filter(|units| units.class() == GENERAL) {
                for unit in units.iter() {
                    unread.insert(unit);
                }
            }
        }
        effects.memory.extend(access(&instruction));
        effects.copy = copy(&instruction);
        effects
    })
}

/// The address is counted from the register as it is there, so that a slot has the name that the code gives it.
fn access(instruction: &SassInstruction) -> Option<FrameAccess> {
    let access = instruction.local_access()?;
    let base = register(access.base, 1).map_or(ValueBase::Zero, |units| ValueBase::Entry(units.first as u16));
    let data = register(access.data, access.bytes.div_ceil(4));
    Some(FrameAccess::new(
        access.direction,
        AddressValue::at(base).moved_by(access.offset),
        access.bytes,
        data,
    ))
}

/// ptxas also moves by multiplying with zero, which another unit does.
fn copy(instruction: &SassInstruction) -> Option<(Units, Units)> {
    let from = match (instruction.opcode, &instruction.operands[..]) {
        ("MOV", [_, from]) if !instruction.has("64") => from,
        ("IMAD", [_, "RZ", "RZ", from]) if instruction.has("MOV") => from,
        _ => return None,
    };
    let is_plain = instruction.guard.is_none() && from.starts_with('R');
    if is_plain { register(instruction.operand(0), 1).zip(register(from, 1)) } else { None }
}
