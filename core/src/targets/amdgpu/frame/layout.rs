//! Gives each stack object its offset. The stack grows upwards from the frame's base:
//!
//! ```text
//! caller's arguments | callee saves | locals and spills | emergency slot
//! ```
//!
//! The emergency slot must be reachable without a temporary, so in a large frame it comes earlier.

use super::saves::{Home, Saves};
use super::spare::{Spares, is_all_spares};
use super::{Frame, far};
use crate::mir::{FrameIndex, Function, ObjectKind, StackObject};
use crate::targets::Config;
use crate::targets::amdgpu::abi::STACK_ALIGNMENT;
use crate::targets::amdgpu::dialect::{Dialect, is_written_by_llc};
use crate::targets::amdgpu::machine::Machine;
use crate::targets::amdgpu::reason::{Purpose, Reason};
use crate::trace::{Cause, Place, Rewriter};
use crate::{Error, Result};

/// A wave's whole stack must fit a 32-bit pointer.
const MAX_WAVE_BYTES: i64 = i32::MAX as i64;

pub fn lay_out(
    machine: &Machine,
    config: &Config,
    rewriter: &mut Rewriter,
    saves: &Saves,
    spares: Spares,
    call_frame: i64,
) -> Result<Frame> {
    // LLVM counts an SGPR spill here even if it has since moved to a lane.
    let had_scalar_spills = is_written_by_llc(rewriter.function())
        && rewriter.function().properties().flag("machineFunctionInfo.hasSpilledSGPRs");
    let scalars_in_memory = send_scalar_slots_to_memory(rewriter, saves) || had_scalar_spills;
    let in_memory = |function: &Function| {
        function
            .frame()
            .objects()
            .filter(|object| is_in_memory(object, &spares))
            .map(|object| (object.size, object.alignment))
            .collect::<Vec<_>>()
    };
    let properties = rewriter.function().properties();
    let adjusts_stack = machine.has_calls || properties.flag("frameInfo.adjustsStack");
    let stated_alignment = properties
        .number("frameInfo.maxAlignment")
        .filter(|alignment| (1..=1 << 32).contains(alignment) && alignment.count_ones() == 1);
    let has_objects =
        rewriter.function().frame().objects().any(|object| !is_all_spares(object.index, &spares));
    let alignment = in_memory(rewriter.function())
        .iter()
        .map(|(_, alignment)| *alignment)
        .chain(stated_alignment)
        .fold(if has_objects { 4 } else { 1 }, i64::max);
    let rounding = if adjusts_stack || machine.stack_moves || machine.realigns {
        alignment.max(STACK_ALIGNMENT)
    } else {
        alignment
    };
    let estimate = in_memory(rewriter.function())
        .iter()
        .fold(0, |end, (size, alignment)| align(end + size, *alignment).min(MAX_WAVE_BYTES));
    let is_large = !machine.subtarget.encodes(align(align(estimate + 4, 4) + call_frame, rounding) - 1);
    let emergency_slots = create_emergency_slots(
        rewriter,
        if has_objects { 1 + usize::from(scalars_in_memory && is_large) } else { 0 },
    );

    let too_large = |function: &Function| {
        Error::limit(function.line(), "this frame is larger than a wave's scratch memory can be")
    };
    let (offsets, end) = order(machine, rewriter.function(), saves, &spares, &emergency_slots, is_large)
        .ok_or_else(|| too_large(rewriter.function()))?;
    let size = align(end + call_frame, rounding);
    if (size + alignment) * machine.subtarget.pointer_scale() > MAX_WAVE_BYTES {
        return Err(too_large(rewriter.function()));
    }
    for (slot, offset, purpose) in offsets {
        let (bytes, alignment) =
            rewriter.function().frame().get(slot).map_or((0, 1), |object| (object.size, object.alignment));
        rewriter.because(
            Cause::slot(slot),
            Reason::OffsetAssigned { slot: slot.0, offset, bytes, alignment, purpose },
        );
        rewriter.place(slot, Place::Memory { offset });
    }
    record(machine, rewriter, size, alignment, call_frame, &emergency_slots, &spares);
    let has_frame_pointer = machine.has_frame_pointer(size != 0) || machine.realigns;
    let base = if has_frame_pointer {
        Some(machine.frame_pointer)
    } else {
        (!machine.convention.is_entry()).then_some(machine.stack_pointer)
    };
    Ok(Frame {
        size,
        alignment,
        base,
        has_frame_pointer,
        emergency_slots,
        spares,
        far_offsets: far::Policy::of(config),
    })
}

fn align(offset: i64, alignment: i64) -> i64 {
    (offset + alignment - 1) & -alignment
}

fn is_in_memory(object: &StackObject, spares: &Spares) -> bool {
    !object.index.is_fixed() && object.stack_id.is_none() && !is_all_spares(object.index, spares)
}

fn send_scalar_slots_to_memory(rewriter: &mut Rewriter, saves: &Saves) -> bool {
    let in_lanes =
        |slot| saves.scalars.iter().any(|(_, home)| matches!(home, Home::Lanes(own, _) if *own == slot));
    let objects = rewriter.function().frame().objects();
    let left: Vec<_> = objects
        .filter(|object| object.stack_id.as_deref() == Some("sgpr-spill") && !in_lanes(object.index))
        .cloned()
        .collect();
    for object in &left {
        rewriter
            .because(Cause::slot(object.index), Reason::NoLane { slot: object.index.0 })
            .set_object(StackObject { stack_id: None, ..object.clone() });
    }
    !left.is_empty()
}

/// An SGPR spill to memory occupies one, and may need the second to reach a far slot.
fn create_emergency_slots(rewriter: &mut Rewriter, count: usize) -> Vec<FrameIndex> {
    let function = rewriter.function();
    let stated = function.properties().text("machineFunctionInfo.scavengeFI").and_then(FrameIndex::parse);
    let stated = stated.and_then(|slot| {
        function
            .frame()
            .objects()
            .filter(|object| !object.index.is_fixed())
            .nth(usize::try_from(slot.0).ok()?)
    });
    let mut slots = Vec::from_iter(
        stated.filter(|object| object.size >= 4 && object.stack_id.is_none()).map(|object| object.index),
    );
    while slots.len() < count {
        let slot = rewriter.function().frame().next_index();
        let object = StackObject::new(slot, ObjectKind::Default, 4, 4);
        rewriter.because(Cause::slot(slot), Reason::EmergencySlot).set_object(object);
        slots.push(slot);
    }
    slots
}

type Offsets = Vec<(FrameIndex, i64, Purpose)>;

/// Each object's offset, and where the last ends; `None` if that is absurdly far.
fn order(
    machine: &Machine,
    function: &Function,
    saves: &Saves,
    spares: &Spares,
    emergency: &[FrameIndex],
    is_large: bool,
) -> Option<(Offsets, i64)> {
    let frame = function.frame();
    let listed = |slots: Vec<FrameIndex>, purpose| {
        slots.into_iter().filter_map(move |slot| Some((frame.get(slot)?, purpose)))
    };
    let emergency_slots = |wanted: bool| {
        listed(
            if wanted { emergency.to_vec() } else { Vec::new() },
            if is_large { Purpose::EarlyEmergency } else { Purpose::Emergency },
        )
    };
    let callee_saves =
        listed(saves.vectors.iter().rev().map(|(_, slot)| *slot).collect(), Purpose::CalleeSave);
    let is_ordinary = |object: &&StackObject| {
        !emergency.contains(&object.index) && !saves.vectors.iter().any(|(_, slot)| *slot == object.index)
    };
    let ordinary = frame.objects().filter(is_ordinary).map(|object| {
        (object, if object.kind == ObjectKind::SpillSlot { Purpose::Spill } else { Purpose::Local })
    });
    let objects: Vec<_> = callee_saves
        .chain(emergency_slots(is_large))
        .chain(ordinary)
        .chain(emergency_slots(!is_large))
        .filter(|(object, _)| is_in_memory(object, spares))
        .collect();
    let arguments_end = frame
        .objects()
        .filter(|object| object.index.is_fixed())
        .map(|object| object.offset + object.size)
        .fold(0, i64::max);
    let place = |locals_as_block: bool| {
        let (mut offsets, mut end, mut block) = (Offsets::new(), arguments_end, None);
        for &(object, purpose) in &objects {
            let offset = match object.local_offset.filter(|_| locals_as_block) {
                Some(local) => {
                    let alignment = objects
                        .iter()
                        .filter(|(each, _)| each.local_offset.is_some())
                        .map(|(each, _)| each.alignment);
                    local + *block.get_or_insert_with(|| align(end, alignment.max().unwrap_or(1)))
                }
                None => align(end, object.alignment),
            };
            end = Some(end.max(offset + object.size)).filter(|&end| end <= MAX_WAVE_BYTES)?;
            offsets.push((object.index, offset, purpose));
        }
        Some((offsets, end))
    };
    let (offsets, end) = place(false)?;
    // An earlier pass may address one far local from another's base, relying on the `local-offset`s.
    // MIR does not say whether it did, so their distances are kept whenever it could have.
    let mut shifts = objects
        .iter()
        .zip(&offsets)
        .filter_map(|((object, _), (_, offset, _))| Some(offset - object.local_offset?));
    let first = shifts.next();
    let could_rely =
        !machine.subtarget.encodes(function.properties().number("frameInfo.localFrameSize").unwrap_or(0));
    if could_rely && shifts.any(|shift| Some(shift) != first) { place(true) } else { Some((offsets, end)) }
}

fn record(
    machine: &Machine,
    rewriter: &mut Rewriter,
    size: i64,
    alignment: i64,
    call_frame: i64,
    emergency: &[FrameIndex],
    spares: &Spares,
) {
    rewriter.because(Cause::FUNCTION, Reason::FrameSized { size, lanes: machine.subtarget.wave_size });
    rewriter.set_property("frameInfo.stackSize", size);
    rewriter.set_property("frameInfo.maxAlignment", alignment);
    rewriter.set_property("frameInfo.maxCallFrameSize", call_frame);
    if machine.dialect == Dialect::Llvm20 {
        rewriter.set_property("frameInfo.isCalleeSavedInfoValid", true);
    }
    if let Some(&slot) = emergency.first() {
        // llc takes this one reference as a position in the list, not as an id.
        let remaining = rewriter
            .function()
            .frame()
            .objects()
            .filter(|object| !object.index.is_fixed() && !is_all_spares(object.index, spares));
        let position = remaining.take_while(|object| object.index != slot).count();
        rewriter.set_property("machineFunctionInfo.scavengeFI", format_args!("'%stack.{position}'"));
    }
}
