//! Chooses the registers to save, pairs them, and gives each a slot at the top of the frame.

use super::access::MemoryOpcode;
use super::reason::{FrameReason, Reason, SaveNeed};
use super::registers::{Register, RegisterSet};
use super::survey::{SAFE_REACH, STACK_ALIGNMENT, Survey};
use crate::mir::{FrameIndex, Function, ObjectKind, StackObject};
use crate::targets::shared::align;
use crate::targets::{Config, Release, frame};
use crate::trace::{Cause, Place, Rewriter};

#[derive(Debug, Default)]
pub struct Saves {
    /// From the highest address down.
    pub groups: Vec<Group>,
    /// The size of the save area, a multiple of 16.
    pub bytes: i64,
    /// Where a register can be parked when a far offset needs one and none is free.
    pub emergency_slot: Option<FrameIndex>,
}

/// The one or two registers that a single instruction saves, the one at the higher address first.
#[derive(Debug)]
pub struct Group(pub Vec<Save>);

#[derive(Clone, Copy, Debug)]
pub struct Save {
    pub register: Register,
    pub slot: FrameIndex,
    /// From the stack pointer on entry.
    pub offset: i64,
}

impl Saves {
    pub fn choose(survey: &Survey, rewriter: &mut Rewriter) -> Self {
        let mut chosen = necessary(survey);
        let partners: Vec<_> = chosen.iter().filter_map(|&(of, _)| partner(of, survey, &chosen)).collect();
        chosen.extend(&partners);
        let mut saves = Self::default();
        let estimate = estimate(survey, rewriter.function(), &chosen);
        if estimate > if survey.has_bare_access { 0 } else { SAFE_REACH } {
            let is_usable =
                |register: &Register| register.is_general() && !survey.reserved.overlaps(*register);
            let mut spare = partners.iter().map(|&(register, _)| register).rfind(is_usable);
            if spare.is_none() {
                let is_unsaved = |register: &Register| !chosen.iter().any(|(own, _)| own == register);
                let can_pair =
                    |it: &Register| !survey.platform.is_mach_o || survey.convention.partner(*it).is_some();
                spare = survey
                    .convention
                    .preserved()
                    .filter(is_usable)
                    .filter(is_unsaved)
                    .last()
                    .filter(can_pair);
                if let Some(register) = spare {
                    chosen.push((register, SaveNeed::Spare { estimate }));
                    chosen.extend(partner(register, survey, &chosen));
                }
            }
            if spare.is_none_or(|register| is_named(register, rewriter.function())) {
                let cause = Cause::slot(rewriter.function().frame().next_index());
                rewriter.because(cause, FrameReason::EmergencySlot { estimate });
                saves.emergency_slot = Some(rewriter.create_object(ObjectKind::SpillSlot, 8, 8));
            }
        }
        if survey.frame_pointer.is_some() {
            chosen
                .splice(0..0, [Register::FP, Register::LR].map(|register| (register, SaveNeed::FrameRecord)));
        }
        let in_order =
            survey.convention.preserved().filter_map(|own| chosen.iter().find(|each| each.0 == own));
        saves.assign_slots(&in_order.copied().collect::<Vec<_>>(), survey, rewriter);
        saves
    }

    pub fn iter(&self) -> impl Iterator<Item = Save> {
        self.groups.iter().flat_map(|group| group.0.iter().copied())
    }

    pub fn registers(&self) -> RegisterSet {
        self.iter().map(|save| save.register).collect()
    }

    /// Where the frame pointer points, from the stack pointer on entry.
    pub fn frame_record(&self) -> i64 {
        self.iter().find(|save| save.register == Register::FP).map_or(0, |save| save.offset)
    }

    /// The caller's values are live wherever they are not in their slots.
    pub fn mark_live(&self, survey: &Survey, config: &Config, rewriter: &mut Rewriter) {
        let in_save_order = self.groups.iter().rev().flat_map(|group| &group.0).map(|save| save.register);
        // Older releases reserve `fp` only where it is the frame pointer.
        let is_old = Release::of(rewriter.function()) < Release::Llvm22;
        let needs_fp = is_old && survey.frame_pointer.is_none();
        let live = in_save_order
            .filter(|&register| !survey.reserved.overlaps(register) || register == Register::FP && needs_fp);
        survey.points.mark_live(live, config, rewriter);
    }

    fn assign_slots(
        &mut self,
        mut chosen: &[(Register, SaveNeed)],
        survey: &Survey,
        rewriter: &mut Rewriter,
    ) {
        let used: i64 = chosen.iter().map(|(register, _)| register.bytes()).sum();
        self.bytes = align(used, STACK_ALIGNMENT);
        let (mut offset, mut padding) = (0, self.bytes - used);
        while let [(first, _), rest @ ..] = chosen {
            // The frame record is `fp` and `lr` together, so `lr` cannot finish another pair.
            let pairs = rest.first().is_some_and(|(second, _)| {
                second.view == first.view && (*second != Register::LR || survey.frame_pointer.is_none())
            });
            // At the top of the largest save areas a pair is out of reach; LLVM emits it regardless.
            let pairs = pairs
                && MemoryOpcode::whole(*first, false, true).encodes(self.bytes + offset - 2 * first.bytes());
            let members;
            (members, chosen) = chosen.split_at(1 + usize::from(pairs));
            let mut group = Vec::new();
            for &(register, need) in members {
                let slot = rewriter.function().frame().next_index();
                let mut object =
                    StackObject::new(slot, ObjectKind::SpillSlot, register.bytes(), register.bytes());
                object.callee_saved_register = Some(register.name());
                offset -= register.bytes();
                if !pairs && padding > 0 && offset % STACK_ALIGNMENT != 0 {
                    offset -= std::mem::take(&mut padding);
                    object.alignment = STACK_ALIGNMENT;
                }
                rewriter.because(Cause::slot(slot), Reason::MustSave { register, need, offset });
                rewriter.set_object(object);
                rewriter.mark_callee_save(slot, register);
                rewriter.place(slot, Place::Memory { offset });
                group.push(Save { register, slot, offset });
            }
            self.groups.push(Group(group));
        }
    }
}

impl Group {
    /// The member at the lower address, which the instruction names first.
    pub fn lowest(&self) -> Save {
        self.0[self.0.len() - 1]
    }
}

fn necessary(survey: &Survey) -> Vec<(Register, SaveNeed)> {
    let need = |register| match register {
        _ if survey.withheld.overlaps(register) => None,
        Register::BASE if survey.has_base_pointer => Some(SaveNeed::BasePointer),
        _ => survey.overwritten.overlaps(register).then_some(SaveNeed::Overwritten),
    };
    survey.convention.preserved().filter_map(|register| Some((register, need(register)?))).collect()
}

/// The register that must be saved only because `of` is. LLVM takes even one that the user has reserved,
/// and restoring that would undo the program's changes to it.
fn partner(of: Register, survey: &Survey, chosen: &[(Register, SaveNeed)]) -> Option<(Register, SaveNeed)> {
    let partner = survey.platform.is_mach_o.then(|| survey.convention.partner(of))??;
    let is_wanted = !survey.withheld.overlaps(partner) && !chosen.iter().any(|&(own, _)| own == partner);
    is_wanted.then_some((partner, SaveNeed::Partner { of }))
}

/// How far from the stack pointer a slot may end up, judged before anything is laid out.
fn estimate(survey: &Survey, function: &Function, chosen: &[(Register, SaveNeed)]) -> i64 {
    let fixed = function.frame().objects().filter(|object| object.index.is_fixed());
    align(frame::estimate(function) + survey.call_area(), survey.alignment.max(STACK_ALIGNMENT))
        + chosen.iter().map(|(register, _)| register.bytes()).sum::<i64>()
        + fixed.map(|object| object.offset).fold(0, i64::max)
}

fn is_named(register: Register, function: &Function) -> bool {
    let mut names = function.code().flat_map(|(_, each)| each.operands()).filter_map(|it| it.physical());
    names.any(|name| RegisterSet::named(name).overlaps(register))
}
