//! Gives every save, local and spill slot its offset, working down from the return address.

use super::reason::{Reason, SaveNeed};
use super::registers::Register;
use super::survey::Survey;
use super::{STACK_ALIGNMENT, WORD};
use crate::mir::{FrameIndex, Function, ObjectKind, StackObject};
use crate::targets::Config;
use crate::targets::frame::{self, Gap, Placement, Stacker};
use crate::targets::shared::align;
use crate::trace::{Cause, Place, Rewriter};

/// What LLVM takes the size of an `alloca` to be when it orders objects.
const ASSUMED_DYNAMIC_BYTES: i64 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Save {
    pub register: Register,
    pub slot: FrameIndex,
    pub offset: i64,
}

pub struct Layout {
    /// Where the caller's frame pointer is pushed, if the function has one of its own.
    pub record: Option<Save>,
    /// In the order of the pushes.
    pub saves: Vec<Save>,
    /// All the bytes below the return address.
    pub size: i64,
}

impl Layout {
    pub fn assign(survey: &Survey, config: &Config, rewriter: &mut Rewriter) -> Self {
        let (fixed, mut objects): (Vec<_>, Vec<_>) =
            rewriter.function().frame().objects().cloned().partition(|object| object.index.is_fixed());
        let first_id = fixed.iter().map(|object| object.index.id() + 1).max().unwrap_or(0);
        let mut saves = Vec::new();
        let chosen = necessary(survey);
        let last_id = first_id + chosen.len() as i32 - 1;
        for (nth, (register, need)) in (0..).zip(chosen) {
            let (slot, offset) = (FrameIndex::fixed(last_id - nth), -WORD * i64::from(nth + 2));
            saves.push(reserve(Save { register, slot, offset }, need, rewriter));
        }
        if is_ordered(rewriter.function(), config) && objects.len() > 1 {
            order(&mut objects, survey, rewriter);
        }
        frame::put_protected_first(&mut objects, config, rewriter);

        let mut stacker = Stacker { depth: saves.last().map_or(WORD, |last| -last.offset), rewriter };
        for object in &fixed {
            stacker.keep(object, Placement::Argument);
        }
        let has_objects = !objects.is_empty();
        stacker.push_all(objects, false, Gap::default());
        // A leaf needs no more alignment than its own objects do.
        let keeps_alignment = survey.makes_calls || survey.is_dynamic || survey.is_realigned && has_objects;
        let alignment = survey.alignment.max(if keeps_alignment { STACK_ALIGNMENT } else { 1 });
        let size = align(stacker.depth + survey.call_area(), alignment) - WORD;
        let record = survey.frame_pointer.map(|_| saves.remove(0));
        Self { record, saves, size }
    }

    /// The bytes of all pushes, the frame pointer's included.
    pub fn pushed(&self) -> i64 {
        self.save_bytes() + self.record.map_or(0, |_| WORD)
    }

    pub fn save_bytes(&self) -> i64 {
        WORD * self.saves.len() as i64
    }
}

/// In the order of the pushes.
fn necessary(survey: &Survey) -> Vec<(Register, SaveNeed)> {
    let need = |register| match register {
        Register::FP if survey.frame_pointer.is_some() => None,
        Register::BASE if survey.has_base_pointer => Some(SaveNeed::BasePointer),
        _ => survey.overwritten.overlaps(register).then_some(SaveNeed::Overwritten),
    };
    let saves = survey.preserved.iter().rev().filter_map(|&register| Some((register, need(register)?)));
    survey.frame_pointer.map(|_| (Register::FP, SaveNeed::FramePointer)).into_iter().chain(saves).collect()
}

fn reserve(save: Save, need: SaveNeed, rewriter: &mut Rewriter) -> Save {
    let Save { register, slot, offset } = save;
    let alignment = if offset % STACK_ALIGNMENT == 0 { STACK_ALIGNMENT } else { WORD };
    let mut object = StackObject::new(slot, ObjectKind::SpillSlot, WORD, alignment);
    if need != SaveNeed::FramePointer {
        object.callee_saved_register = Some(register.name().to_owned());
    }
    rewriter.because(Cause::slot(slot), Reason::MustSave { register, need, offset });
    rewriter.set_object(object);
    rewriter.mark_callee_save(slot, register);
    rewriter.place(slot, Place::Memory { offset });
    save
}

/// `llc -O0` leaves objects in their order, and is alone in never tracking debug values.
fn is_ordered(function: &Function, config: &Config) -> bool {
    let skipped_tracking = function.properties().text("tracksDebugUserValues") == Some("false")
        && function.properties().is_written_by_llc();
    !frame::is_unoptimised(function, config)
        && !skipped_tracking
        && config.run_line.switch("stack-symbol-ordering") != Some(false)
}

/// Puts the objects with the most uses for their size nearest to the register that addresses them.
fn order(objects: &mut [StackObject], survey: &Survey, rewriter: &mut Rewriter) {
    let uses = |object: &StackObject| survey.uses.get(&object.index).copied().unwrap_or(0);
    let size = |object: &StackObject| if object.size == 0 { ASSUMED_DYNAMIC_BYTES } else { object.size };
    objects.sort_by(|a, b| (uses(a) * size(b), a.alignment).cmp(&(uses(b) * size(a), b.alignment)));
    let from_top = survey.frame_pointer.is_some() && !survey.is_realigned;
    if from_top {
        objects.reverse();
    }
    rewriter.because(Cause::FUNCTION, Reason::Ordered { from_top });
}
