//! Chooses the registers to save, and gives every stack object its offset.

use super::access::{MemoryOpcode, REACH, vector_groups};
use super::reason::{FrameReason, Reason, SaveNeed};
use super::registers::{BASE, Effects, FP, RA, Register, RegisterSet};
use super::survey::Survey;
use super::{VECTOR_UNIT, support};
use crate::Result;
use crate::mir::{FrameIndex, Function, Instruction, ObjectKind, Operand, StackObject};
use crate::targets::Config;
use crate::targets::frame::{self, Addressing, Gap, Placement, Stacker};
use crate::targets::shared::{align, frame_alignment, record_frame};
use crate::trace::{Cause, Place, Rewriter};

/// LLVM's estimate of a frame can fall short, so it plans for far offsets from half the reach on.
const SAFE_BYTES: i64 = REACH.end / 2;
/// A jump across more code than this needs a register.
const JUMP_REACH: i64 = 1 << 19;
/// What LLVM allowed for spills when it judged a local too far.
const ASSUMED_SPILL_BYTES: i64 = 128;
const VECTOR_ALIGNMENT: i64 = 16;

#[derive(Default)]
pub struct Layout {
    /// From the highest address down.
    pub saves: Vec<Save>,
    pub vector_saves: Vec<Save>,
    pub save_bytes: i64,
    /// Where registers can be parked when an address needs some and none is free.
    pub emergency_slots: Vec<FrameIndex>,
    /// Of all but the vector area.
    pub size: i64,
    pub alignment: i64,
    /// The size of the vector area, in vector registers.
    pub vectors: i64,
    /// What keeps the vector area aligned above the locals.
    pub vector_padding: i64,
}

#[derive(Clone, Copy)]
pub struct Save {
    pub register: Register,
    pub slot: FrameIndex,
}

impl Layout {
    pub fn assign(survey: &Survey, config: &Config, rewriter: &mut Rewriter) -> Result<Self> {
        let is_anchored = uses_anchors(survey, config, rewriter.function());
        let (fixed, own): (Vec<_>, Vec<_>) =
            rewriter.function().frame().objects().cloned().partition(|object| object.index.is_fixed());
        let (vectors, scalars): (Vec<_>, Vec<_>) = own.into_iter().partition(StackObject::is_scalable);
        let mut layout = Self::default();
        let mut stacker = Stacker { depth: 0, rewriter };
        for object in &fixed {
            stacker.keep(object, if object.offset < 0 { Placement::Variadic } else { Placement::Argument });
        }
        layout.choose_saves(survey, &mut stacker);
        if !layout.saves.is_empty() {
            support::check_saving(stacker.rewriter.function(), config)?;
        }
        let vector_alignment = layout.place_vectors(survey, vectors, stacker.rewriter);
        let mut alignment = frame_alignment(stacker.rewriter.function(), Some(survey.demands.alignment));
        if survey.subtarget.vector_bytes.is_some() {
            alignment = alignment.max(vector_alignment);
        }
        let rounding = alignment.max(survey.subtarget.stack_alignment());
        layout.add_emergency_slots(survey, rounding, stacker.rewriter);

        // An emergency slot must be within reach of whichever register addresses it.
        let is_from_top = survey.has_frame_pointer() && !survey.demands.is_realigned;
        if is_from_top {
            layout.place_emergency_slots(survey, &mut stacker);
        }
        stacker.push_all(scalars, is_anchored, Gap::default());
        if !is_from_top {
            layout.place_emergency_slots(survey, &mut stacker);
        }
        layout.alignment = alignment;
        layout.size = align(stacker.depth + survey.call_area(), rounding);
        if layout.vectors > 0 && !is_from_top {
            layout.vector_padding = -layout.local_bytes(survey) & (vector_alignment - 1);
        }
        let (size, saves) = (layout.size, layout.save_bytes);
        rewriter.because(Cause::FUNCTION, FrameReason::FrameSize { size, saves, calls: survey.call_area() });
        record_frame(rewriter, size, alignment, survey.call_bytes);
        Ok(layout)
    }

    /// How far the stack pointer moves for all but the vector area.
    pub fn padded_size(&self, survey: &Survey) -> i64 {
        align(self.size + self.vector_padding, survey.subtarget.stack_alignment())
    }

    /// The bytes below the saves, but for the vector area.
    pub fn local_bytes(&self, survey: &Survey) -> i64 {
        self.size - self.save_bytes - survey.variadic_bytes + self.vector_padding
    }

    pub fn saved(&self) -> impl Iterator<Item = Register> {
        self.saves.iter().chain(&self.vector_saves).map(|save| save.register)
    }

    fn choose_saves(&mut self, survey: &Survey, stacker: &mut Stacker) {
        let need = |register| match register {
            RA | FP if survey.has_frame_pointer() => Some(SaveNeed::FrameRecord),
            BASE if survey.has_base_pointer => Some(SaveNeed::BasePointer),
            _ => survey.overwritten.overlaps(register).then_some(SaveNeed::Overwritten),
        };
        let needed = survey.preserved.iter().filter_map(|&register| Some((register, need(register)?)));
        let (vectors, scalars): (Vec<_>, Vec<_>) =
            needed.partition(|(register, _)| matches!(register, Register::Vectors(..)));
        for (register, need) in scalars {
            let (bytes, save) =
                (survey.subtarget.bytes(register), add_save(register, need, survey, stacker.rewriter));
            stacker.depth = align(stacker.depth + bytes, bytes.min(survey.subtarget.stack_alignment()));
            stacker.rewriter.place(save.slot, Place::Memory { offset: -stacker.depth });
            self.saves.push(save);
            self.save_bytes += bytes;
        }
        for register in grouped(vectors.into_iter().map(|(register, _)| register).collect()) {
            self.vector_saves.push(add_save(register, SaveNeed::Overwritten, survey, stacker.rewriter));
        }
    }

    /// Their offsets count from the top of the vector area, in eighths of a register. Gives the area's alignment.
    fn place_vectors(&mut self, survey: &Survey, objects: Vec<StackObject>, rewriter: &mut Rewriter) -> i64 {
        let saves =
            self.vector_saves.iter().map(|save| (save.slot, survey.subtarget.bytes(save.register), 1));
        let all = saves.chain(objects.iter().map(|object| (object.index, object.size, object.alignment)));
        let (mut depth, mut alignment, mut depths) = (0, VECTOR_ALIGNMENT, Vec::new());
        for (slot, size, own_alignment) in all {
            depth = align(depth + size.max(VECTOR_UNIT), own_alignment.max(VECTOR_UNIT));
            alignment = alignment.max(own_alignment);
            depths.push((slot, depth));
        }
        let least_scale = survey.subtarget.vector_bytes.map_or(1, |(least, _)| (least / VECTOR_UNIT).max(1));
        let padding = align(depth, (alignment >> least_scale.ilog2()).max(1)) - depth;
        for (slot, depth) in depths {
            let registers = (depth + padding) / VECTOR_UNIT;
            rewriter.because(Cause::slot(slot), Reason::PlacedAmongVectors { slot, registers });
            rewriter.place(slot, Place::Memory { offset: -depth - padding });
        }
        self.vectors = (depth + padding) / VECTOR_UNIT;
        alignment
    }

    fn add_emergency_slots(&mut self, survey: &Survey, rounding: i64, rewriter: &mut Rewriter) {
        let estimate = align(frame::estimate(rewriter.function()) + survey.call_area(), rounding);
        let for_vectors = if self.vector_saves.is_empty() { survey.vector_temporaries } else { 2 };
        let (count, reason) = if for_vectors > 0 {
            (for_vectors, Reason::EmergencyForVectors)
        } else if estimate >= SAFE_BYTES {
            (1, Reason::EmergencyForOffsets { estimate })
        } else if survey.code_bytes >= JUMP_REACH {
            (1, Reason::EmergencyForJumps)
        } else {
            return;
        };
        for _ in 0..count {
            let (slot, word) = (rewriter.function().frame().next_index(), survey.subtarget.word);
            rewriter.because(Cause::slot(slot), reason).create_object(ObjectKind::SpillSlot, word, word);
            self.emergency_slots.push(slot);
        }
    }

    fn place_emergency_slots(&self, survey: &Survey, stacker: &mut Stacker) {
        for &slot in &self.emergency_slots {
            stacker.push(slot, survey.subtarget.word, survey.subtarget.word, Placement::Emergency);
        }
    }
}

/// Starts the decision to save a register, and makes its slot.
fn add_save(register: Register, need: SaveNeed, survey: &Survey, rewriter: &mut Rewriter) -> Save {
    let (slot, bytes) = (rewriter.function().frame().next_index(), survey.subtarget.bytes(register));
    let alignment = bytes.min(VECTOR_UNIT).min(survey.subtarget.stack_alignment());
    let mut object = StackObject::new(slot, ObjectKind::SpillSlot, bytes, alignment);
    object.callee_saved_register = Some(register.name());
    object.stack_id = matches!(register, Register::Vectors(..)).then(|| StackObject::SCALABLE.to_owned());
    rewriter.because(Cause::slot(slot), Reason::MustSave { register, need });
    rewriter.set_object(object);
    rewriter.mark_callee_save(slot, register);
    Save { register, slot }
}

/// Neighbouring vector registers are saved together, the smallest groups first.
fn grouped(vectors: RegisterSet) -> Vec<Register> {
    let numbers: Vec<u8> = (0..32).filter(|&number| vectors.overlaps(Register::Vectors(number, 1))).collect();
    let runs = numbers.chunk_by(|low, high| low + 1 == *high);
    let mut groups: Vec<_> = runs.flat_map(|run| vector_groups(run[0], run.len() as u8)).collect();
    groups.sort_by_key(|group| if let Register::Vectors(_, count) = *group { count } else { 0 });
    groups
}

fn uses_anchors(survey: &Survey, config: &Config, function: &Function) -> bool {
    let local_bytes = function.properties().number("frameInfo.localFrameSize").unwrap_or(0);
    let bias = match survey.has_frame_pointer() && !survey.demands.is_realigned {
        true => -survey.subtarget.preserved().map(|register| survey.subtarget.bytes(register)).sum::<i64>(),
        false => local_bytes + ASSUMED_SPILL_BYTES,
    };
    local_bytes >= SAFE_BYTES
        && frame::uses_anchors::<Register>(function, config, |_, from_top| {
            !REACH.contains(&(from_top + bias))
        })
}

impl Addressing for Register {
    const RELOADS: &[&str] = &["LD", "LW"];
    const SPILLS: &[&str] = &["SD", "SW"];

    fn pointer(name: &str) -> Option<Self> {
        Self::general(name)
    }

    fn written_by(instruction: &Instruction) -> RegisterSet {
        Effects::of(instruction).written
    }

    fn address_taken(instruction: &Instruction) -> Option<i64> {
        // The largest immediate is half of an offset that instruction selection has split.
        if instruction.opcode() == "ADDI" {
            instruction.immediate(2).filter(|&offset| offset != REACH.end - 1)
        } else {
            None
        }
    }

    fn access(instruction: &Instruction) -> Option<(Operand<'_>, i64)> {
        let (MemoryOpcode::Scalar { .. } | MemoryOpcode::Pair { .. }) =
            MemoryOpcode::parse(instruction.opcode())?
        else {
            return None;
        };
        Some((instruction.operand(1)?, instruction.immediate(2)?))
    }
}
