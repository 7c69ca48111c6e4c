//! Where the stack objects of both functions are.
//!
//! A spill slot is storage of its own side, and only what is read from it matters. A local is
//! memory that both sides share; it is where the after function's `stack:` says, provided that
//! this is a possible layout.

use rustc_hash::FxHashMap;

use super::semantics::{Frame, Pair, Side};
use super::state::Bytes;
use super::value::Base;
use crate::mir::{FrameIndex, ObjectKind, StackObject};

/// What every calling convention here guarantees of the stack pointer on entry.
const STACK_ALIGNMENT: i64 = 16;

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
    pub base: Base,
    pub offset: i64,
    pub size: i64,
    pub alignment: i64,
}

#[derive(Default)]
pub struct Layout {
    addresses: FxHashMap<(Side, FrameIndex), (Base, i64)>,
    slot_sizes: FxHashMap<u32, i64>,
    /// The disjoint locals by offset, then the fixed objects and the outgoing arguments.
    pub locals: Vec<Local>,
    disjoint: usize,
    /// What makes the layout impossible.
    pub faults: Vec<String>,
}

impl Layout {
    pub fn compute(pair: Pair, uses: &ObjectUses, frame: Option<Frame>) -> Layout {
        let mut layout = Layout::default();
        let is_slot = |side: Side, object: &StackObject| {
            let used = uses[side as usize].get(&object.index).copied().unwrap_or_default();
            (object.kind == ObjectKind::SpillSlot || used.spilled_to) && !used.escapes
        };
        for side in Side::BOTH {
            for object in pair.function(side).frame().objects().filter(|object| is_slot(side, object)) {
                let slot = object.index.0.cast_unsigned();
                layout.addresses.insert((side, object.index), (Base::Slot(slot), 0));
                layout.slot_sizes.insert(slot, object.size);
            }
        }
        let mut shared = Vec::new();
        let saves = pair.after.frame().objects().filter(|object| object.callee_saved_register.is_some());
        let lowest_save = saves.map(|object| object.offset).min().unwrap_or(0);
        let mut unpaired = pair.after.frame().objects();
        for object in pair.before.frame().objects().filter(|object| !is_slot(Side::Before, object)) {
            // Objects keep their order, except that a slot's number is all that tells it from the next.
            let partner = match pair.after.frame().get(object.index) {
                Some(same) if object.kind == ObjectKind::SpillSlot => {
                    Some(same).filter(|same| alike(object, same))
                }
                _ if object.index.is_fixed() => {
                    pair.after.frame().objects().find(|other| alike(object, other))
                }
                _ => {
                    let mut rest = unpaired.clone();
                    rest.find(|other| alike(object, other)).inspect(|_| unpaired = rest)
                }
            };
            let (base, offset) = match (frame, partner) {
                (None, _) => (Base::Local(object.index.0.cast_unsigned()), 0),
                (Some(_), _) if object.index.is_fixed() => (Base::Origin, object.offset),
                // A local that fills a gap among the callee saves is addressed like them.
                (Some(Frame { grows_up: false, .. }), Some(it)) if it.offset >= lowest_save => {
                    (Base::Origin, it.offset)
                }
                (Some(Frame { realigned_bias: Some(bias), .. }), Some(it)) => {
                    (Base::Realigned, it.offset + bias)
                }
                (Some(_), Some(partner)) => (Base::Origin, partner.offset),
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
                if object.index.is_fixed() { shared.push(local) } else { layout.locals.push(local) }
            }
        }
        if let Some(frame) = frame {
            layout.locals.sort_by_key(|local| local.offset);
            layout.disjoint = layout.locals.len();
            let (base, offset) = frame.body_stack_pointer;
            let name = "the outgoing arguments".to_owned();
            shared.extend((frame.outgoing > 0).then_some(Local {
                name,
                base,
                offset,
                size: frame.outgoing,
                alignment: 1,
            }));
            layout.locals.extend(shared);
            layout.validate(frame);
        }
        layout
    }

    fn validate(&mut self, frame: Frame) {
        let (locals, shared) = self.locals.split_at(self.disjoint);
        for (at, local) in locals.iter().enumerate() {
            let (name, end) = (&local.name, local.offset + local.size);
            let mut neighbours = locals.get(at + 1).into_iter().chain(shared);
            if let Some(other) = neighbours.find(|other| other.overlaps(local.base, local.offset, local.size))
            {
                self.faults.push(format!("The frame puts {name} and {} in the same bytes.", other.name));
            }
            let start = if frame.grows_up || local.base == Base::Realigned {
                0
            } else {
                -frame.size - frame.red_zone
            };
            if local.offset < start || end > start + frame.size + frame.red_zone {
                self.faults.push(format!("{name} lies outside the frame's {} bytes.", frame.size));
            }
            let is_assured =
                local.alignment <= STACK_ALIGNMENT || local.base == Base::Realigned || frame.starts_at_zero;
            if local.offset % local.alignment != 0 || !is_assured {
                self.faults.push(format!("{name} is not aligned to {} bytes.", local.alignment));
            }
        }
    }

    pub fn address(&self, side: Side, index: FrameIndex) -> Option<(Base, i64)> {
        self.addresses.get(&(side, index)).copied()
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
    fn overlaps(&self, base: Base, offset: i64, size: i64) -> bool {
        self.base == base && self.offset < offset.saturating_add(size) && offset < self.offset + self.size
    }
}

/// Whether two objects could be one. Their numbers may differ, as reading a file closes the gaps.
fn alike(a: &StackObject, b: &StackObject) -> bool {
    (a.kind, a.size, &a.name, a.index.is_fixed()) == (b.kind, b.size, &b.name, b.index.is_fixed())
        && a.callee_saved_register == b.callee_saved_register
        && (a.offset == b.offset || !a.index.is_fixed())
}
