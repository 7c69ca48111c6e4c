//! Builds the frame on the way in and takes it down on each way out.

use super::access::REACH;
use super::arithmetic::Offset;
use super::layout::Save;
use super::patch::Patch;
use super::reason::{FrameReason, Reason};
use super::registers::{BASE, FP, Register, RegisterSet, SP};
use super::{FramePlan, VECTOR_UNIT, dwarf, probes};
use crate::flow::first_terminator;
use crate::isa::PhysicalRegister;
use crate::mir::{Block, Function, Position};
use crate::targets::emit::{DESTROY, SETUP};
use crate::targets::frame::Area;
use crate::trace::Cause;

/// The most that a compressed `addi` adds to the stack pointer.
const COMPRESSED_STEP: i64 = 496;

impl FramePlan<'_> {
    /// How far down the stack pointer is while registers are saved and restored. A large frame is
    /// allocated in two steps, so that the saves are in reach.
    fn save_depth(&self) -> i64 {
        let (size, subtarget) = (self.size(), self.survey.subtarget);
        if REACH.contains(&size) || self.layout.saved().next().is_none() {
            return size;
        }
        // A smaller first step lets the saves be compressed. It is taken if the second needs no more instructions.
        let (step, alignment) = (REACH.end - 1, subtarget.stack_alignment());
        let is_free = |&first: &i64| {
            size <= step + first
                || size > 2 * REACH.end - alignment && size <= 2 * step + first
                || size > 3 * REACH.end - alignment
        };
        let compressed = match subtarget.word {
            _ if !subtarget.compresses => &[][..],
            8 => &[COMPRESSED_STEP, 512],
            _ => &[256],
        };
        compressed.iter().copied().find(is_free).unwrap_or(REACH.end - alignment)
    }

    fn first_area(&self) -> Area {
        if self.save_depth() == self.size() { Area::Frame } else { Area::Saves }
    }

    /// Whether the unwinder finds the caller's frame from the stack pointer throughout.
    fn tracks_depth(&self) -> bool {
        self.survey.unwinds && !self.survey.has_frame_pointer()
    }

    fn move_stack(&self, offset: Offset, patch: &mut Patch) {
        patch.add(SP, SP, offset, self.survey.subtarget.stack_alignment());
    }
}

pub fn prologue(plan: &FramePlan, block: &Block, position: Position, function: &Function) -> Patch {
    let FramePlan { survey, layout, .. } = plan;
    let mut code = Patch::new(position, survey.subtarget);
    let patch = &mut code;
    patch.flag = SETUP;
    let (first, size) = (plan.save_depth(), plan.size());
    if first > 0 {
        let reason = FrameReason::Allocate { area: plan.first_area(), bytes: first }.into();
        let reason = if first < size { Reason::AllocateInTwoSteps { first, size } } else { reason };
        probes::allocate(plan, 0..first, survey.unwinds, reason, function, patch);
    }
    // The body may still read an incoming value, as `__builtin_return_address` reads `$x1`.
    let incoming = RegisterSet::live_into(block);
    for save in &layout.saves {
        transfer(false, save, !incoming.overlaps(save.register), plan, function, patch);
    }
    if survey.unwinds {
        patch.because(Cause::FUNCTION, FrameReason::UnwindSaves);
        for save in &layout.saves {
            patch.unwind(format_args!(
                "offset {}, {}",
                save.register.unwind_name(),
                offset_of(save, function)
            ));
        }
    }
    if let Some(need) = survey.demands.frame_pointer {
        patch.because(Cause::FUNCTION, Reason::FramePointer { need });
        patch.add(FP, SP, Offset::bytes(first - survey.variadic_bytes), survey.subtarget.stack_alignment());
        if survey.unwinds {
            patch.because(Cause::FUNCTION, FrameReason::UnwindFrom { register: FP });
            patch.unwind(format_args!("def_cfa {FP}, {}", survey.variadic_bytes));
        }
    }
    if first < size {
        let reason = FrameReason::Allocate { area: Area::Locals, bytes: size - first }.into();
        probes::allocate(plan, first..size, plan.tracks_depth(), reason, function, patch);
    }
    if layout.vectors > 0 {
        allocate_vectors(plan, incoming, function, patch);
    }
    if survey.demands.is_realigned {
        realign(plan, size - first, patch);
    }
    code
}

pub fn epilogue(plan: &FramePlan, block: &Block, function: &Function) -> Patch {
    let FramePlan { survey, layout, config } = plan;
    let position = first_terminator(function, block, &|instruction| config.control(instruction));
    let mut code = Patch::new(position, survey.subtarget);
    let patch = &mut code;
    let (first, size) = (plan.save_depth(), plan.size());
    let is_recovered = survey.demands.is_realigned || survey.moves_for_calls;
    let restore = |saves: &[Save], patch: &mut Patch| {
        patch.location = if let Position::Before(branch) = position { Some(branch) } else { None };
        saves.iter().for_each(|save| transfer(true, save, false, plan, function, patch));
        if patch.location.is_some() || layout.saved().next().is_none() {
            patch.location = function.last_code(block).map(|(last, _)| last);
        }
    };
    patch.flag = DESTROY;

    restore(&layout.vector_saves, patch);
    if layout.vectors > 0 && !is_recovered {
        patch.because(Cause::FUNCTION, Reason::FreeVectors { registers: layout.vectors });
        plan.move_stack(Offset::vectors(layout.vectors), patch);
    }
    if layout.vectors > 0 && plan.tracks_depth() {
        patch.because(Cause::FUNCTION, FrameReason::UnwindFrom { register: SP });
        patch.unwind(format_args!("def_cfa {SP}, {first}"));
    }
    describe_restores(plan, layout.vector_saves.iter().flat_map(members), patch);
    if is_recovered {
        patch.because(Cause::FUNCTION, FrameReason::RecoverStackPointer);
        patch.add(SP, FP, Offset::bytes(survey.variadic_bytes - first), survey.subtarget.stack_alignment());
    } else if first < size {
        free(plan, Area::Locals, first..size, plan.tracks_depth(), patch);
    }
    if survey.unwinds && survey.has_frame_pointer() {
        patch.because(Cause::FUNCTION, FrameReason::UnwindFrom { register: SP });
        patch.unwind(format_args!("def_cfa {SP}, {first}"));
    }
    restore(&layout.saves, patch);
    describe_restores(plan, layout.saves.iter().map(|save| save.register), patch);
    if first > 0 {
        free(plan, plan.first_area(), 0..first, survey.unwinds, patch);
    }
    code
}

fn free(plan: &FramePlan, area: Area, depths: std::ops::Range<i64>, is_tracked: bool, patch: &mut Patch) {
    let bytes = depths.end - depths.start;
    patch.because(Cause::FUNCTION, FrameReason::Free { area, bytes });
    plan.move_stack(Offset::bytes(bytes), patch);
    if is_tracked {
        patch.because(Cause::FUNCTION, FrameReason::UnwindDepth { depth: depths.start });
        patch.unwind(format_args!("def_cfa_offset {}", depths.start));
    }
}

fn transfer(
    is_load: bool,
    save: &Save,
    dies: bool,
    plan: &FramePlan,
    function: &Function,
    patch: &mut Patch,
) {
    let &Save { register, slot } = save;
    let (base, offset) = match (register, function.frame().get(slot)) {
        (Register::Vectors(..), Some(object)) => {
            let address = plan.locate(object);
            (address.base, address.offset)
        }
        _ => (SP, Offset::bytes(plan.save_depth() + offset_of(save, function))),
    };
    let reason = if is_load {
        Reason::Restore { register, base, offset }
    } else {
        Reason::Save { register, base, offset }
    };
    patch.because(Cause::slot(slot), reason);
    if let Register::Vectors(..) = register {
        let flag = std::mem::take(&mut patch.flag);
        let address = patch.address(base, offset, None);
        patch.flag = flag;
        patch.transfer(is_load, (register, dies), address, "", slot);
    } else {
        patch.transfer(is_load, (register, dies), (base, false), offset.bytes, slot);
    }
}

fn allocate_vectors(plan: &FramePlan, incoming: RegisterSet, function: &Function, patch: &mut Patch) {
    let FramePlan { survey, layout, .. } = plan;
    patch.because(Cause::FUNCTION, Reason::AllocateVectors { registers: layout.vectors });
    match survey.probe_interval {
        Some(interval) => probes::allocate_vectors(plan, interval, plan.tracks_depth(), function, patch),
        None => plan.move_stack(Offset::vectors(-layout.vectors), patch),
    }
    if plan.tracks_depth() {
        let depth = Offset { bytes: plan.size(), vectors: layout.vectors };
        patch.because(Cause::FUNCTION, Reason::UnwindPastVectors { depth });
        patch.unwind(dwarf::frame_above_stack_pointer(depth));
    }
    for save in &layout.vector_saves {
        transfer(false, save, !incoming.overlaps(save.register), plan, function, patch);
    }
    if survey.unwinds {
        let above = plan.size() - if survey.has_frame_pointer() { 0 } else { layout.local_bytes(survey) };
        patch.because(Cause::FUNCTION, FrameReason::UnwindSaves);
        for save in &layout.vector_saves {
            for (register, vectors) in members(save).zip(offset_of(save, function) / VECTOR_UNIT..) {
                patch.unwind(dwarf::saved_at(register, Offset { bytes: -above, vectors }));
            }
        }
    }
}

/// `unprobed` is how far the stack pointer has moved since the saves.
fn realign(plan: &FramePlan, unprobed: i64, patch: &mut Patch) {
    let alignment = plan.layout.alignment;
    patch.because(Cause::FUNCTION, Reason::Realign { alignment });
    if REACH.contains(&-alignment) {
        patch.emit("ANDI", SP, &[(SP, false)], -alignment);
    } else {
        let shifted = patch.temporary();
        patch.emit("SRLI", shifted, &[(SP, false)], alignment.ilog2());
        patch.emit("SLLI", SP, &[(shifted, true)], alignment.ilog2());
    }
    if let Some(interval) = plan.survey.probe_interval
        && plan.layout.vectors == 0
        && (unprobed..unprobed + alignment).contains(&(interval - 1))
    {
        probes::touch(interval, patch);
    }
    if plan.survey.has_base_pointer {
        patch.because(Cause::FUNCTION, Reason::BasePointer);
        patch.emit("ADDI", BASE, &[(SP, false)], 0);
    }
}

fn describe_restores(plan: &FramePlan, registers: impl Iterator<Item = Register>, patch: &mut Patch) {
    if plan.survey.unwinds {
        patch.because(Cause::FUNCTION, FrameReason::UnwindRestored);
        registers.for_each(|register| patch.unwind(format_args!("restore {}", register.unwind_name())));
    }
}

/// The single registers of a saved group of vectors.
fn members(save: &Save) -> impl Iterator<Item = Register> + use<> {
    let (first, count) =
        if let Register::Vectors(first, count) = save.register { (first, count) } else { (0, 0) };
    (0..count).map(move |nth| Register::Vectors(first, 1).plus(nth))
}

fn offset_of(save: &Save, function: &Function) -> i64 {
    function.frame().get(save.slot).map_or(0, |object| object.offset)
}
