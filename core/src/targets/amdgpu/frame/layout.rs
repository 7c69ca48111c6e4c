//! Gives each stack object its offset. The stack grows upwards from the frame's base:
//!
//! ```text
//! caller's arguments | callee saves | locals and spills | emergency slot
//! ```
//!
//! The emergency slot must be reachable without a temporary, so in a large frame it comes earlier.

use super::saves::{CalleeSaves, ScalarHome};
use super::spare::{Spares, is_all_spares};
use super::{FrameLayout, far};
use crate::mir::{FrameIndex, Function, ObjectKind, StackObject};
use crate::targets::Config;
use crate::targets::amdgpu::abi::STACK_ALIGNMENT;
use crate::targets::amdgpu::callee_saves::LANE_STACK;
use crate::targets::amdgpu::machine::Machine;
use crate::targets::amdgpu::reason::{Purpose, Reason};
use crate::targets::shared::{align, record_frame};
use crate::trace::{Cause, Place, Rewriter};
use crate::{Error, Result};

/// A wave's whole stack must fit a 32-bit pointer.
const MAX_WAVE_BYTES: i64 = i32::MAX as i64;

pub fn lay_out(
    machine: &Machine,
    config: &Config,
    rewriter: &mut Rewriter,
    saves: &CalleeSaves,
    spares: Spares,
    call_frame: i64,
) -> Result<FrameLayout> {
    // LLVM counts an SGPR spill here even if it has since moved to a lane.
    let had_scalar_spills = rewriter.function().properties().is_written_by_llc()
        && rewriter.function().properties().flag("machineFunctionInfo.hasSpilledSGPRs");
    let scalars_in_memory = send_scalar_slots_to_memory(rewriter, saves) || had_scalar_spills;
    let needs = FrameNeeds::of(machine, rewriter.function(), &spares, call_frame);
    let emergency_count =
        if needs.has_objects { 1 + usize::from(scalars_in_memory && needs.is_large) } else { 0 };
    let emergency_slots = create_emergency_slots(rewriter, emergency_count);

    let function = rewriter.function();
    let objects = order(function, saves, &spares, &emergency_slots, needs.is_large);
    let laid_out = assign_offsets(machine, function, &objects).and_then(|(placed, end)| {
        let size = align(end + call_frame, needs.rounding);
        ((size + needs.alignment) * machine.subtarget.pointer_scale() <= MAX_WAVE_BYTES)
            .then_some((placed, size))
    });
    let (placed, size) = laid_out.ok_or_else(|| {
        Error::limit(function.line(), "this frame is larger than a wave's scratch memory can be")
    })?;
    for PlacedSlot { slot, offset, bytes, alignment, purpose } in placed {
        let reason = Reason::OffsetAssigned { slot, offset, bytes, alignment, purpose };
        rewriter.because(Cause::slot(slot), reason).place(slot, Place::Memory { offset });
    }

    let has_frame_pointer = machine.has_frame_pointer(size != 0) || machine.realigns;
    let base = if has_frame_pointer {
        Some(machine.frame_pointer)
    } else {
        (!machine.convention.is_entry()).then_some(machine.stack_pointer)
    };
    let (alignment, far_offsets) = (needs.alignment, far::FarPolicy::of(config));
    let frame =
        FrameLayout { size, alignment, base, has_frame_pointer, emergency_slots, spares, far_offsets };
    record(machine, rewriter, &frame, call_frame);
    Ok(frame)
}

/// What the objects ask of the frame, before any has an offset.
struct FrameNeeds {
    has_objects: bool,
    alignment: i64,
    /// The frame's size is a multiple of this.
    rounding: i64,
    /// Whether an immediate offset may not span it.
    is_large: bool,
}

impl FrameNeeds {
    fn of(machine: &Machine, function: &Function, spares: &Spares, call_frame: i64) -> Self {
        let properties = function.properties();
        let has_objects = function.frame().objects().any(|object| !is_all_spares(object.index, spares));
        let stated = properties
            .number("frameInfo.maxAlignment")
            .filter(|alignment| (1..=1 << 32).contains(alignment) && alignment.count_ones() == 1);
        let (mut alignment, mut estimate) = (stated.unwrap_or(1).max(if has_objects { 4 } else { 1 }), 0);
        for object in function.frame().objects().filter(|object| is_in_memory(object, spares)) {
            alignment = alignment.max(object.alignment);
            estimate = align(estimate + object.size, object.alignment).min(MAX_WAVE_BYTES);
        }
        let moves_stack = machine.has_calls
            || machine.stack_moves
            || machine.realigns
            || properties.flag("frameInfo.adjustsStack");
        let rounding = if moves_stack { alignment.max(STACK_ALIGNMENT) } else { alignment };
        let is_large = !machine.subtarget.encodes(align(align(estimate + 4, 4) + call_frame, rounding) - 1);
        Self { has_objects, alignment, rounding, is_large }
    }
}

fn is_in_memory(object: &StackObject, spares: &Spares) -> bool {
    !object.index.is_fixed() && object.stack_id.is_none() && !is_all_spares(object.index, spares)
}

fn send_scalar_slots_to_memory(rewriter: &mut Rewriter, saves: &CalleeSaves) -> bool {
    let in_lanes = |slot| {
        saves.scalars.iter().any(|(_, home)| matches!(home, ScalarHome::Lanes(own, _) if *own == slot))
    };
    let objects = rewriter.function().frame().objects();
    let left: Vec<_> = objects
        .filter(|object| object.stack_id.as_deref() == Some(LANE_STACK) && !in_lanes(object.index))
        .cloned()
        .collect();
    for object in &left {
        rewriter
            .because(Cause::slot(object.index), Reason::NoLane { slot: object.index })
            .set_object(StackObject { stack_id: None, ..object.clone() });
    }
    !left.is_empty()
}

/// An SGPR spill to memory occupies one, and may need the second to reach a far slot.
fn create_emergency_slots(rewriter: &mut Rewriter, count: usize) -> Vec<FrameIndex> {
    let function = rewriter.function();
    let stated = function.properties().text("machineFunctionInfo.scavengeFI").and_then(FrameIndex::parse);
    let own = || function.frame().objects().filter(|object| !object.index.is_fixed());
    let stated = stated.and_then(|slot| own().nth(usize::try_from(slot.0).ok()?));
    let usable = stated.filter(|object| object.size >= 4 && object.stack_id.is_none());
    let mut slots = Vec::from_iter(usable.map(|object| object.index));
    while slots.len() < count {
        let slot = rewriter.function().frame().next_index();
        let object = StackObject::new(slot, ObjectKind::Default, 4, 4);
        rewriter.because(Cause::slot(slot), Reason::EmergencySlot).set_object(object);
        slots.push(slot);
    }
    slots
}

/// The objects that go in memory, from the lowest up.
fn order<'a>(
    function: &'a Function,
    saves: &CalleeSaves,
    spares: &Spares,
    emergency: &[FrameIndex],
    is_large: bool,
) -> Vec<(&'a StackObject, Purpose)> {
    let frame = function.frame();
    let callee_saves: Vec<_> = saves.vectors.iter().rev().map(|(_, slot)| *slot).collect();
    let listed = |slots: &[FrameIndex], purpose| -> Vec<_> {
        slots.iter().filter_map(|&slot| Some((frame.get(slot)?, purpose))).collect()
    };
    let mut objects = listed(&callee_saves, Purpose::CalleeSave);
    if is_large {
        objects.extend(listed(emergency, Purpose::EarlyEmergency));
    }
    for object in
        frame.objects().filter(|it| !emergency.contains(&it.index) && !callee_saves.contains(&it.index))
    {
        let purpose = if object.kind == ObjectKind::SpillSlot { Purpose::Spill } else { Purpose::Local };
        objects.push((object, purpose));
    }
    if !is_large {
        objects.extend(listed(emergency, Purpose::Emergency));
    }
    objects.retain(|(object, _)| is_in_memory(object, spares));
    objects
}

struct PlacedSlot {
    slot: FrameIndex,
    offset: i64,
    bytes: i64,
    alignment: i64,
    purpose: Purpose,
}

/// Each object's offset, and where the last ends; `None` if that is absurdly far.
fn assign_offsets(
    machine: &Machine,
    function: &Function,
    objects: &[(&StackObject, Purpose)],
) -> Option<(Vec<PlacedSlot>, i64)> {
    let arguments = function.frame().objects().filter(|object| object.index.is_fixed());
    let start = arguments.map(|object| object.offset + object.size).fold(0, i64::max);
    let (placed, end) = stack_up(objects, start, None)?;
    // An earlier pass may address one far local from another's base, relying on the `local-offset`s.
    // MIR does not say whether it did, so their distances are kept whenever it could have.
    let could_rely =
        !machine.subtarget.encodes(function.properties().number("frameInfo.localFrameSize").unwrap_or(0));
    let mut shifts = objects
        .iter()
        .zip(&placed)
        .filter_map(|((object, _), placed)| Some(placed.offset - object.local_offset?));
    let first = shifts.next();
    if !could_rely || shifts.all(|shift| Some(shift) == first) {
        return Some((placed, end));
    }
    let locals = objects.iter().filter(|(object, _)| object.local_offset.is_some());
    stack_up(objects, start, locals.map(|(object, _)| object.alignment).max())
}

/// Puts one object above the other. Given a `block_alignment`, the locals keep their distances.
fn stack_up(
    objects: &[(&StackObject, Purpose)],
    mut end: i64,
    block_alignment: Option<i64>,
) -> Option<(Vec<PlacedSlot>, i64)> {
    let (mut placed, mut block) = (Vec::with_capacity(objects.len()), None);
    for &(&StackObject { index: slot, size: bytes, alignment, local_offset, .. }, purpose) in objects {
        let offset = match local_offset.zip(block_alignment) {
            Some((local, block_alignment)) => local + *block.get_or_insert(align(end, block_alignment)),
            None => align(end, alignment),
        };
        end = Some(end.max(offset + bytes)).filter(|&end| end <= MAX_WAVE_BYTES)?;
        placed.push(PlacedSlot { slot, offset, bytes, alignment, purpose });
    }
    Some((placed, end))
}

fn record(machine: &Machine, rewriter: &mut Rewriter, frame: &FrameLayout, call_frame: i64) {
    let FrameLayout { size, alignment, ref spares, .. } = *frame;
    rewriter.because(Cause::FUNCTION, Reason::FrameSized { size, lanes: machine.subtarget.wave_size });
    record_frame(rewriter, size, alignment, call_frame);
    if let Some(&slot) = frame.emergency_slots.first() {
        // llc takes this one reference as a position in the list, not as an id.
        let objects = rewriter.function().frame().objects();
        let remaining = objects.filter(|it| !it.index.is_fixed() && !is_all_spares(it.index, spares));
        let position = remaining.take_while(|object| object.index != slot).count();
        rewriter.set_property("machineFunctionInfo.scavengeFI", format_args!("'%stack.{position}'"));
    }
}
