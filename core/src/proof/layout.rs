//! Where the stack objects of both functions are.
//!
//! A spill slot is storage of its own side, and only what is read from it matters. A local is
//! memory that both sides share; it is where the after function's `stack:` says, provided that
//! this is a possible layout.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{AbiRules, FrameShape, Side};
use super::op::Op;
use super::state::Bytes;
use super::value::AddressBase;
use crate::mir::{FrameIndex, Function, ObjectKind, StackObject};

/// What nearly every calling convention guarantees of the stack pointer on entry.
pub const STACK_ALIGNMENT: i64 = 16;

/// How a function's code uses a stack object.
#[derive(Clone, Copy, Default)]
pub struct ObjectUse {
    pub spilled_to: bool,
    /// An instruction takes its address other than to load or store.
    pub escapes: bool,
}

pub type ObjectUses = [FxHashMap<FrameIndex, ObjectUse>; 2];

pub struct Local {
    pub name: String,
    pub base: AddressBase,
    pub offset: i64,
    pub size: i64,
    pub alignment: i64,
}

#[derive(Default)]
pub struct ObjectLayout {
    addresses: FxHashMap<(Side, FrameIndex), (AddressBase, i64)>,
    slot_sizes: FxHashMap<u32, i64>,
    /// The disjoint locals by offset, then the fixed objects, the vectors and the outgoing arguments.
    pub locals: Vec<Local>,
    disjoint: usize,
    /// Where the before function has its frame already: the start and end of each of its slots, in order.
    slots: FxHashMap<AddressBase, Vec<(i64, i64)>>,
    /// What makes the layout impossible.
    pub faults: Vec<String>,
}

impl ObjectLayout {
    pub fn compute(functions: [&Function; 2], uses: &ObjectUses, convention: &AbiRules) -> ObjectLayout {
        let frame = convention.frame;
        let [before, after] = functions.map(Function::frame);
        let mut layout = ObjectLayout::default();
        let is_slot = |side: Side, object: &StackObject| {
            let used = uses[side as usize].get(&object.index).copied().unwrap_or_default();
            // Only the frame pass may fix a new slot. Any other would lie among the caller's bytes.
            let is_invented =
                frame.is_none() && object.index.is_fixed() && before.get(object.index).is_none();
            (object.kind == ObjectKind::SpillSlot || used.spilled_to) && !used.escapes && !is_invented
        };
        let saves = after.objects().filter(|object| object.callee_saved_register.is_some());
        let lowest_save = saves.map(|object| object.offset).min().unwrap_or(0);
        let is_vector = |object: &StackObject| convention.vector_area.is_some() && object.stack_id.is_some();
        let lowered_bias = convention.vector_area.and_then(|area| area.lowered_bias);
        let position = |frame: FrameShape, object: &StackObject| match frame.realigned_bias {
            _ if is_vector(object) => (AddressBase::Vectors, object.offset),
            _ if let (Some(bias), None) = (lowered_bias, &object.callee_saved_register) => {
                (AddressBase::Lowered, object.offset + bias)
            }
            // An object that fills a gap among the callee saves is addressed like them.
            Some(bias) if frame.grows_up || object.offset < lowest_save && !object.index.is_fixed() => {
                (AddressBase::Realigned, object.offset + bias)
            }
            _ => (AddressBase::Origin, object.offset),
        };
        for side in Side::BOTH {
            for object in functions[side as usize].frame().objects().filter(|object| is_slot(side, object)) {
                let slot = object.index.0.cast_unsigned();
                layout.addresses.insert((side, object.index), (AddressBase::Slot(slot), 0));
                let scale = object.stack_id.as_ref().and(convention.scalable_slot_scale).unwrap_or(1);
                layout.slot_sizes.insert(slot, object.size.saturating_mul(scale));
                if let Some(frame) = frame.filter(|it| it.laid_out_before && side == Side::Before)
                    && (object.stack_id.is_none() || is_vector(object))
                {
                    let (base, start) = position(frame, object);
                    layout.slots.entry(base).or_default().push((start, start + object.size));
                }
            }
        }
        layout.slots.values_mut().for_each(|slots| slots.sort_unstable());
        // Several fixed objects may name the same bytes, as a tail call's arguments and the function's own do.
        let mut fixed = FxHashMap::default();
        let mut shared = Vec::new();
        let mut unpaired = after.objects();
        let is_dump = functions.iter().all(|function| function.properties().flag("isDump"));
        let awaited = if is_dump && convention.builds_frame() {
            awaited_slots(functions)
        } else {
            FxHashSet::default()
        };
        for object in before
            .objects()
            .filter(|object| !is_slot(Side::Before, object) && !awaited.contains(&object.index))
        {
            // Objects keep their order, except that a slot's number is all that tells it from the next.
            let partner = match after.get(object.index) {
                _ if object.index.is_fixed() => None,
                // A dump keeps the numbers, and has only a guess at the kinds once no operand names an object.
                Some(same) if frame.is_some() && is_dump && same.size == object.size => Some(same),
                Some(same) if object.kind == ObjectKind::SpillSlot => {
                    Some(same).filter(|same| alike(object, same))
                }
                _ => {
                    let mut rest = unpaired.clone();
                    let found = rest.find(|other| alike(object, other));
                    if found.is_some() {
                        unpaired = rest;
                    }
                    found
                }
            };
            let partner = partner.filter(|partner| frame.is_some() || partner.alignment >= object.alignment);
            let own = (AddressBase::Local(object.index.0.cast_unsigned()), 0);
            let (base, offset) = match (frame, partner) {
                _ if object.index.is_fixed() => *fixed
                    .entry(object.offset)
                    .or_insert(frame.map_or(own, |_| (AddressBase::Origin, object.offset))),
                (None, _) => own,
                (Some(frame), Some(partner)) => position(frame, partner),
                (Some(_), None) => continue,
            };
            layout.addresses.insert((Side::Before, object.index), (base, offset));
            layout.addresses.extend(partner.map(|partner| ((Side::After, partner.index), (base, offset))));
            if object.size > 0 && frame.is_some() {
                let local = Local {
                    name: object.operand(),
                    base,
                    offset,
                    size: object.size,
                    alignment: object.alignment,
                };
                if object.index.is_fixed() || base == AddressBase::Vectors {
                    shared.push(local)
                } else {
                    layout.locals.push(local)
                }
            }
        }
        for object in
            after.objects().filter(|object| object.index.is_fixed() && !is_slot(Side::After, object))
        {
            layout
                .addresses
                .extend(fixed.get(&object.offset).map(|&address| ((Side::After, object.index), address)));
        }
        if let Some(frame) = frame {
            layout.locals.sort_by_key(|local| local.offset);
            layout.disjoint = layout.locals.len();
            let (base, offset) = frame.body_stack_pointer;
            if frame.outgoing > 0 && frame.holds_outgoing {
                let name = "the outgoing arguments".to_owned();
                shared.push(Local { name, base, offset, size: frame.outgoing, alignment: 1 });
            }
            shared.sort_by_key(|local| local.offset);
            layout.locals.extend(shared);
            if convention.pushed_by_call > 0 {
                let (name, size) = ("the return address".to_owned(), convention.pushed_by_call);
                layout.locals.push(Local {
                    name,
                    base: AddressBase::Origin,
                    offset: -size,
                    size,
                    alignment: 1,
                });
            }
            layout.validate(frame, convention.stack_alignment());
            layout.faults.extend(convention.vector_area.iter().flat_map(|area| area.faults(&layout.locals)));
        }
        layout
    }

    fn validate(&mut self, frame: FrameShape, stack_alignment: i64) {
        let (locals, shared) = self.locals.split_at(self.disjoint);
        for (at, local) in locals.iter().enumerate() {
            let (name, end) = (&local.name, local.offset + local.size);
            let mut neighbours = locals.get(at + 1).into_iter().chain(shared);
            if let Some(other) = neighbours.find(|other| other.overlaps(local.base, local.offset, local.size))
            {
                self.faults.push(format!("The frame puts {name} and {} in the same bytes.", other.name));
            }
            let start = if frame.grows_up || local.base == AddressBase::Realigned {
                frame.realigned_bottom()
            } else {
                -frame.size - frame.red_zone
            };
            if local.offset < start || end > start + frame.size + frame.red_zone {
                self.faults.push(format!("{name} lies outside the frame's {} bytes.", frame.size));
            }
            let is_assured = local.alignment <= stack_alignment
                || local.base == AddressBase::Realigned
                || frame.starts_at_zero;
            if local.offset % local.alignment != 0 || !is_assured {
                self.faults.push(format!("{name} is not aligned to {} bytes.", local.alignment));
            }
        }
    }

    pub fn address(&self, side: Side, index: FrameIndex) -> Option<(AddressBase, i64)> {
        self.addresses.get(&(side, index)).copied()
    }

    /// Whether some of an instruction's ops take the address of a spill slot.
    pub(super) fn names_slot(&self, side: Side, ops: &[Op]) -> bool {
        let is_slot = |index| matches!(self.address(side, index), Some((AddressBase::Slot(_), _)));
        ops.iter().any(|op| matches!(*op, Op::Object(index) if is_slot(index)))
    }

    /// Whether these bytes are all in one spill slot of a before function that has its frame already.
    pub fn is_in_slot(&self, bytes: Bytes) -> bool {
        self.end_of_slot(bytes.base, bytes.offset) >= Some(bytes.offset.saturating_add(bytes.size.into()))
    }

    /// Whether some of them are in such a slot.
    pub fn touches_slot(&self, bytes: Bytes) -> bool {
        self.end_of_slot(bytes.base, bytes.offset.saturating_add(i64::from(bytes.size) - 1))
            > Some(bytes.offset)
    }

    /// Of the last slot that starts at or below `offset`.
    fn end_of_slot(&self, base: AddressBase, offset: i64) -> Option<i64> {
        let slots = self.slots.get(&base)?;
        Some(slots[..slots.partition_point(|&(start, _)| start <= offset)].last()?.1)
    }

    /// The size of one of the after function's slots.
    pub fn slot_size(&self, slot: u32) -> i64 {
        self.slot_sizes.get(&slot).copied().unwrap_or(0)
    }

    /// The index of a local that shares some of these bytes.
    pub fn local_at(&self, bytes: Bytes) -> Option<usize> {
        let next =
            self.locals[..self.disjoint].partition_point(|local| local.offset + local.size <= bytes.offset);
        let mut candidates = (next..self.disjoint).take(1).chain(self.disjoint..self.locals.len());
        candidates.find(|&at| self.locals[at].overlaps(bytes.base, bytes.offset, bytes.size.into()))
    }
}

impl Local {
    fn overlaps(&self, base: AddressBase, offset: i64, size: i64) -> bool {
        self.base == base && self.offset < offset.saturating_add(size) && offset < self.offset + self.size
    }
}

/// The slots that an earlier pass made for the prologue. A dump shows what they are only once they are used.
fn awaited_slots([before, after]: [&Function; 2]) -> FxHashSet<FrameIndex> {
    let slots = after.frame().objects().filter(|it| it.kind == ObjectKind::SpillSlot && !it.index.is_fixed());
    let mut slots: FxHashSet<_> = slots.map(|slot| slot.index).collect();
    for (_, instruction) in before.instructions() {
        for index in instruction.mentioned_frame_indices() {
            slots.remove(&index);
        }
    }
    slots
}

/// Whether two objects could be one. Their numbers may differ, as reading a file closes the gaps.
fn alike(a: &StackObject, b: &StackObject) -> bool {
    (a.kind, a.size, &a.name, a.index.is_fixed()) == (b.kind, b.size, &b.name, b.index.is_fixed())
        && a.callee_saved_register == b.callee_saved_register
}
