//! The prologue and epilogues of a function that others call.

use super::saves::{Home, Saves};
use super::site::Site;
use super::whole_wave::{restore_exec, save_exec};
use super::{Frame, Start, scratch};
use crate::Result;
use crate::mir::{FrameIndex, Position};
use crate::targets::amdgpu::abi::BASE_POINTER;
use crate::targets::amdgpu::code::{self, Cursor};
use crate::targets::amdgpu::liveness::{live_into, step_back};
use crate::targets::amdgpu::machine::{Class, Machine};
use crate::targets::amdgpu::pseudo::{Direction, Spill};
use crate::targets::amdgpu::reason::Reason;
use crate::targets::amdgpu::registers::Register;
use crate::trace::{Cause, Rewriter};

pub(super) fn wrap(
    machine: &Machine,
    frame: &Frame,
    saves: &Saves,
    rewriter: &mut Rewriter,
    start: Start,
) -> Result<()> {
    let copies: Vec<_> = saves
        .scalars
        .iter()
        .filter_map(|(_, home)| if let Home::Sgpr(copy) = home { Some(*copy) } else { None })
        .collect();
    let mut kept = machine.callee_saved.clone();
    kept.extend(copies.iter().copied());
    let function = rewriter.function();
    let (cursor, mut live) =
        (Cursor::without_location(start.position(function)), live_into(&function.blocks()[0]));
    live.union_with(&kept);
    let exits = code::exits(function);
    prologue(&mut Site::edge(machine, frame, rewriter, cursor, live), saves)?;
    for exit in exits {
        let (function, mut live) = (rewriter.function(), Default::default());
        let Position::Before(first) = exit else { continue };
        let terminators: Vec<_> = std::iter::successors(Some(first), |&id| function.next(id)).collect();
        terminators.iter().rev().for_each(|&id| step_back(&mut live, &function[id]));
        live.union_with(&kept);
        let cursor = Cursor::at(function, exit);
        epilogue(&mut Site::edge(machine, frame, rewriter, cursor, live), saves)?;
    }
    if !copies.is_empty() {
        code::make_live_everywhere(super::bookkeeping(rewriter), &copies);
    }
    Ok(())
}

fn prologue(site: &mut Site, saves: &Saves) -> Result<()> {
    let (machine, frame) = (site.machine, site.frame);
    let (stack, pointer, scale) =
        (machine.stack_pointer, machine.frame_pointer, machine.subtarget.pointer_scale());
    let holder = frame_pointer_holder(site, saves)?;
    if let Some((holder, stays)) = holder {
        site.because(Reason::FramePointerKept { holder, stays });
        site.emit(format_args!("{holder} = {}COPY {pointer}", if stays { "frame-setup " } else { "" }));
    }
    if machine.realigns {
        site.because(Reason::Realigned { alignment: frame.alignment });
        site.emit(format_args!(
            "{pointer} = frame-setup S_ADD_I32 {stack}, {}, implicit-def $scc",
            (frame.alignment - 1) * scale
        ));
        site.emit(format_args!(
            "{pointer} = frame-setup S_AND_B32 killed {pointer}, {}, implicit-def dead $scc",
            (-frame.alignment * scale) as u32
        ));
    } else if frame.has_frame_pointer {
        site.because(Reason::FramePointerSet);
        site.emit(format_args!("{pointer} = frame-setup COPY {stack}"));
    }
    move_whole_wave(site, saves, Direction::Save)?;
    move_scalars(site, saves, Direction::Save, holder)?;
    if machine.realigns {
        let base = machine.base_pointer;
        site.because(Reason::BasePointerSet { stand_in: (base != BASE_POINTER).then_some(base) });
        site.emit(format_args!("{base} = frame-setup COPY {stack}"));
    }
    let size = allocated(site);
    if size != 0 {
        site.because(Reason::StackPointerSet { size, scale });
        site.emit(format_args!(
            "{stack} = frame-setup S_ADD_I32 {stack}, {}, implicit-def dead $scc",
            size * scale
        ));
    }
    Ok(())
}

fn epilogue(site: &mut Site, saves: &Saves) -> Result<()> {
    let machine = site.machine;
    if allocated(site) != 0 {
        let from = if machine.realigns { machine.base_pointer } else { machine.frame_pointer };
        site.because(Reason::FrameFreed { from });
        site.emit(format_args!("{} = frame-destroy COPY {from}", machine.stack_pointer));
    }
    let holder = frame_pointer_holder(site, saves)?;
    move_scalars(site, saves, Direction::Restore, holder)?;
    move_whole_wave(site, saves, Direction::Restore)?;
    if let Some((holder, stays)) = holder {
        site.because(Reason::FramePointerRestored);
        site.emit(format_args!(
            "{} = {}COPY {holder}",
            machine.frame_pointer,
            if stays { "frame-destroy " } else { "" }
        ));
    }
    Ok(())
}

/// How far the stack pointer moves. Without a frame pointer nothing else will use the stack, so it stays.
fn allocated(site: &Site) -> i64 {
    let slack = if site.machine.realigns { site.frame.alignment } else { 0 };
    if site.frame.has_frame_pointer { site.frame.size + slack } else { 0 }
}

/// The SGPR that holds the caller's frame pointer while ours is in use for the saves, and whether
/// it goes on holding it through the body.
fn frame_pointer_holder(site: &mut Site, saves: &Saves) -> Result<Option<(Register, bool)>> {
    let home = saves.scalars.iter().find(|(register, _)| *register == site.machine.frame_pointer);
    Ok(match home.filter(|_| site.frame.has_frame_pointer) {
        None => None,
        Some((_, Home::Sgpr(copy))) => Some((*copy, true)),
        Some(_) => Some((temporary(site, Class::Scalars(1))?, false)),
    })
}

fn temporary(site: &mut Site, class: Class) -> Result<Register> {
    let register = site
        .free(class)
        .ok_or_else(|| site.unsupported("a prologue or epilogue with no scratch register free"))?;
    site.taken.insert(register);
    Ok(register)
}

/// The caller owns the inactive lanes of every VGPR, and the active lanes of the callee-saved ones.
fn move_whole_wave(site: &mut Site, saves: &Saves, direction: Direction) -> Result<()> {
    let subtarget = site.machine.subtarget;
    let carries_agprs = |register| site.machine.agpr_copy == Some(register);
    let (all_lanes, mut inactive): (Vec<_>, Vec<_>) = saves.whole_wave.iter().partition(|&&(register, _)| {
        site.machine.callee_saved.overlaps(register) && !carries_agprs(register)
    });
    // The VGPR that the AGPRs pass through is saved first, and so must come back last.
    if direction == Direction::Restore && inactive.first().is_some_and(|&(first, _)| carries_agprs(first)) {
        inactive.reverse();
    }
    let mut copy = None;
    for (group, inactive_only) in [(inactive, true), (all_lanes, false)] {
        let Some(&(_, first_slot)) = group.first() else { continue };
        site.cause = Cause::slot(first_slot);
        site.because(Reason::CallersLanesOn { inactive_only });
        match copy {
            Some(_) => site.emit(format_args!("{} = S_MOV_B{} -1", subtarget.exec(), subtarget.wave_size)),
            None => {
                let register = *copy.insert(temporary(site, site.machine.mask_class())?);
                save_exec(site, if inactive_only { "XOR" } else { "OR" }, register);
            }
        }
        site.exec_changed = true;
        for (register, slot) in group {
            move_vector(
                site,
                direction,
                register,
                slot,
                0,
                Reason::WholeWaveMove { direction, register, inactive_only },
            )?;
        }
    }
    copy.into_iter().for_each(|copy| restore_exec(site, copy));
    site.cause = Cause::FUNCTION;
    Ok(())
}

fn move_vector(
    site: &mut Site,
    direction: Direction,
    register: Register,
    slot: FrameIndex,
    offset: i64,
    reason: Reason,
) -> Result<()> {
    let is_live_in = site.rewriter.function().blocks()[0]
        .live_ins
        .iter()
        .any(|live_in| live_in.register == register.name());
    let spill = Spill {
        killed: direction == Direction::Save && !is_live_in,
        offset,
        ..Spill::new(direction, register, slot)
    };
    site.cause = Cause::slot(slot);
    scratch::transfer(site, &spill, site.frame.base, Some(reason))
}

fn move_scalars(
    site: &mut Site,
    saves: &Saves,
    direction: Direction,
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
            Home::Sgpr(copy) => {
                let (to, flag, from) =
                    direction.pick((*copy, "frame-setup", value), (value, "frame-destroy", *copy));
                site.because(reason);
                site.emit(format_args!("{to} = {flag} COPY {from}"));
            }
            Home::Lanes(slot, lanes) => {
                site.rewriter.because(Cause::slot(*slot), reason);
                for (part, (carrier, lane)) in value.each_dword().zip(lanes) {
                    match direction {
                        Direction::Save => site.emit(format_args!(
                            "{carrier} = {} {part}, {lane}, undef {carrier}",
                            release.write_lane()
                        )),
                        Direction::Restore => {
                            site.emit(format_args!("{part} = {} {carrier}, {lane}", release.read_lane()))
                        }
                    }
                }
            }
            Home::Memory(slot) => {
                let vgpr = temporary(site, Class::Vgpr)?;
                let reason = || Reason::PointerThroughVgpr { direction, register: *register, vgpr };
                for (part, offset) in value.each_dword().zip([0, 4]) {
                    if direction == Direction::Save {
                        site.rewriter.because(Cause::slot(*slot), reason());
                        site.emit(format_args!("{vgpr} = V_MOV_B32_e32 {part}, implicit $exec"));
                    }
                    move_vector(site, direction, vgpr, *slot, offset, reason())?;
                    if direction == Direction::Restore {
                        site.emit(format_args!("{part} = V_READFIRSTLANE_B32 killed {vgpr}, implicit $exec"));
                    }
                }
                site.taken.remove(vgpr);
                site.cause = Cause::FUNCTION;
            }
        }
    }
    Ok(())
}
