//! The prologue and epilogues of a function that others call.

use super::saves::{CalleeSaves, ScalarHome};
use super::site::CodeSite;
use super::whole_wave::{restore_exec, save_exec};
use super::{FrameLayout, PrologueStart, scratch};
use crate::Result;
use crate::mir::{Flags, Position};
use crate::targets::amdgpu::abi::BASE_POINTER;
use crate::targets::amdgpu::lanes::Lane;
use crate::targets::amdgpu::opcodes::*;
use crate::targets::amdgpu::{Machine, PseudoDirection, Reason, Register, SearchClass, Spill, code};
use crate::targets::emit::{COPY, DESTROY, Emitter, SETUP, killed, marked};
use crate::targets::scavenger::RegisterEffects;
use crate::trace::{Cause, Rewriter};

pub(super) fn wrap(
    machine: &Machine,
    frame: &FrameLayout,
    saves: &CalleeSaves,
    rewriter: &mut Rewriter,
    start: PrologueStart,
) -> Result<()> {
    let mut copies = Vec::new();
    for (_, home) in &saves.scalars {
        if let ScalarHome::Sgpr(copy) = home {
            copies.push(*copy);
        }
    }
    let kept = machine.callee_saved | copies.iter().copied().collect();
    let function = rewriter.function();
    let (emitter, exits) = (Emitter::without_location(start.position(function)), code::exits(function));
    let live = kept | Register::live_into(&function.blocks()[0]);
    prologue(&mut CodeSite::edge(machine, frame, rewriter, emitter, live), saves)?;
    for exit in exits {
        let (function, mut live) = (rewriter.function(), Default::default());
        let Position::Before(first) = exit else { continue };
        let terminators: Vec<_> = std::iter::successors(Some(first), |&id| function.next(id)).collect();
        for &id in terminators.iter().rev().filter(|&&id| !function[id].is_debug()) {
            Register::step_back(&mut live, &function[id]);
        }
        let emitter = Emitter::at(function, exit);
        epilogue(&mut CodeSite::edge(machine, frame, rewriter, emitter, live | kept), saves)?;
    }
    if !copies.is_empty() {
        code::make_live_everywhere(super::bookkeeping(rewriter), &copies);
    }
    Ok(())
}

fn prologue(site: &mut CodeSite, saves: &CalleeSaves) -> Result<()> {
    let (machine, frame) = (site.machine, site.frame);
    let (stack, pointer, scale) =
        (machine.stack_pointer, machine.frame_pointer, machine.subtarget.pointer_scale());
    let holder = frame_pointer_holder(site, saves)?;
    if let Some((holder, stays)) = holder {
        site.because(Reason::FramePointerKept { holder, stays });
        site.emit(COPY.to(holder).with(pointer).flag(if stays { SETUP } else { "" }));
    }
    if machine.realigns {
        site.because(Reason::Realigned { alignment: frame.alignment });
        site.emit(S_ADD_I32.to(pointer).with(stack).with((frame.alignment - 1) * scale).flag(SETUP));
        let mask = (-frame.alignment * scale) as u32;
        site.emit(S_AND_B32.to(pointer).with(killed(pointer)).number(mask).dead().flag(SETUP));
    } else if frame.has_frame_pointer {
        site.because(Reason::FramePointerSet);
        site.emit(COPY.to(pointer).with(stack).flag(SETUP));
    }
    move_whole_wave(site, saves, PseudoDirection::Save)?;
    move_scalars(site, saves, PseudoDirection::Save, holder)?;
    if machine.realigns {
        let base = machine.base_pointer;
        site.because(Reason::BasePointerSet { stand_in: (base != BASE_POINTER).then_some(base) });
        site.emit(COPY.to(base).with(stack).flag(SETUP));
    }
    let size = allocated(site);
    if size != 0 {
        site.because(Reason::StackPointerSet { size, scale });
        site.emit(S_ADD_I32.to(stack).with(stack).with(size * scale).dead().flag(SETUP));
    }
    Ok(())
}

fn epilogue(site: &mut CodeSite, saves: &CalleeSaves) -> Result<()> {
    let machine = site.machine;
    if allocated(site) != 0 {
        let from = if machine.realigns { machine.base_pointer } else { machine.frame_pointer };
        site.because(Reason::FrameFreed { from });
        site.emit(COPY.to(machine.stack_pointer).with(from).flag(DESTROY));
    }
    let holder = frame_pointer_holder(site, saves)?;
    move_scalars(site, saves, PseudoDirection::Restore, holder)?;
    move_whole_wave(site, saves, PseudoDirection::Restore)?;
    if let Some((holder, stays)) = holder {
        site.because(Reason::FramePointerRestored);
        site.emit(COPY.to(machine.frame_pointer).with(holder).flag(if stays { DESTROY } else { "" }));
    }
    Ok(())
}

/// How far the stack pointer moves. Without a frame pointer nothing else will use the stack, so it stays.
fn allocated(site: &CodeSite) -> i64 {
    let slack = if site.machine.realigns { site.frame.alignment } else { 0 };
    if site.frame.has_frame_pointer { site.frame.size + slack } else { 0 }
}

/// The SGPR that holds the caller's frame pointer while ours is in use for the saves, and whether
/// it goes on holding it through the body.
fn frame_pointer_holder(site: &mut CodeSite, saves: &CalleeSaves) -> Result<Option<(Register, bool)>> {
    let home = saves.scalars.iter().find(|(register, _)| *register == site.machine.frame_pointer);
    Ok(match home {
        _ if !site.frame.has_frame_pointer => None,
        None => None,
        Some((_, ScalarHome::Sgpr(copy))) => Some((*copy, true)),
        Some(_) => Some((temporary(site, SearchClass::Scalars(1))?, false)),
    })
}

fn temporary(site: &mut CodeSite, class: SearchClass) -> Result<Register> {
    let register = site
        .free(class)
        .ok_or_else(|| site.unsupported("a prologue or epilogue with no scratch register free"))?;
    site.taken.insert(register);
    Ok(register)
}

/// The caller owns the inactive lanes of every VGPR, and the active lanes of the callee-saved ones.
fn move_whole_wave(site: &mut CodeSite, saves: &CalleeSaves, direction: PseudoDirection) -> Result<()> {
    let subtarget = site.machine.subtarget;
    let carries_agprs = |register| site.machine.agpr_copy == Some(register);
    let (all_lanes, mut inactive): (Vec<_>, Vec<_>) = saves.whole_wave.iter().partition(|&&(register, _)| {
        site.machine.callee_saved.overlaps(register) && !carries_agprs(register)
    });
    // The VGPR that the AGPRs pass through is saved first, and so must come back last.
    if direction == PseudoDirection::Restore
        && inactive.first().is_some_and(|&(first, _)| carries_agprs(first))
    {
        inactive.reverse();
    }
    let mut copy = None;
    for (group, inactive_only) in [(inactive, true), (all_lanes, false)] {
        let Some(&(_, first_slot)) = group.first() else { continue };
        site.cause = Cause::slot(first_slot);
        site.because(Reason::CallersLanesOn { inactive_only });
        if copy.is_some() {
            site.emit(mov(subtarget.exec(), -1));
        } else {
            let register = *copy.insert(temporary(site, site.machine.mask_class())?);
            save_exec(site, register, inactive_only);
        }
        site.exec_changed = true;
        for (register, slot) in group {
            let reason = Reason::WholeWaveMove { direction, register, inactive_only };
            move_vector(site, Spill::new(direction, register, slot), reason)?;
        }
    }
    if let Some(copy) = copy {
        restore_exec(site, copy);
    }
    site.cause = Cause::FUNCTION;
    Ok(())
}

fn move_vector(site: &mut CodeSite, mut spill: Spill, reason: Reason) -> Result<()> {
    let (entry, name) = (&site.rewriter.function().blocks()[0], spill.register.name());
    if entry.live_ins.iter().any(|live_in| live_in.register == name) {
        spill.killed = false;
    }
    site.cause = Cause::slot(spill.slot);
    scratch::transfer(site, &spill, site.frame.base, Some(reason))
}

fn move_scalars(
    site: &mut CodeSite,
    saves: &CalleeSaves,
    direction: PseudoDirection,
    holder: Option<(Register, bool)>,
) -> Result<()> {
    let release = site.machine.release;
    for (register, home) in &saves.scalars {
        let value = match holder {
            _ if *register != site.machine.frame_pointer => *register,
            Some((holder, false)) => holder,
            _ => continue,
        };
        let reason = Reason::CalleeSaved { register: *register, direction };
        match home {
            ScalarHome::Sgpr(copy) => {
                let (to, from) = direction.pick((*copy, value), (value, *copy));
                site.because(reason);
                site.emit(COPY.to(to).with(from).flag(direction.pick(SETUP, DESTROY)));
            }
            ScalarHome::Lanes(slot, lanes) => {
                site.rewriter.because(Cause::slot(*slot), reason);
                for (part, &Lane { carrier, index }) in value.each_dword().zip(lanes) {
                    let write = release.write_lane().to(carrier).with(part).number(index);
                    let read = release.read_lane().to(part).with(carrier).number(index);
                    site.emit(direction.pick(write.with(marked(Flags::UNDEF, carrier)), read));
                }
            }
            ScalarHome::Memory(slot) => {
                let vgpr = temporary(site, SearchClass::Vgpr)?;
                let reason = || Reason::PointerThroughVgpr { direction, register: *register, vgpr };
                for (part, offset) in value.each_dword().zip([0, 4]) {
                    if direction == PseudoDirection::Save {
                        site.rewriter.because(Cause::slot(*slot), reason());
                        site.emit(mov(vgpr, part));
                    }
                    move_vector(site, Spill { offset, ..Spill::new(direction, vgpr, *slot) }, reason())?;
                    if direction == PseudoDirection::Restore {
                        site.emit(V_READFIRSTLANE_B32.to(part).with(killed(vgpr)));
                    }
                }
                site.taken.remove(vgpr);
                site.cause = Cause::FUNCTION;
            }
        }
    }
    Ok(())
}
