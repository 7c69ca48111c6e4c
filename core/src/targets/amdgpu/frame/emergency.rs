//! Finds a temporary VGPR, if need be by parking a live one in an emergency slot.

use super::scratch;
use super::site::CodeSite;
use crate::Result;
use crate::mir::FrameIndex;
use crate::targets::amdgpu::{PseudoDirection, Reason, Register, SearchClass, Spill};
use crate::targets::emit::SETUP;
use crate::targets::scavenger::longest_idle;

/// Starts a decision of its own if it has to borrow, so call it before stating the reason for its use.
pub fn temporary_vgpr(site: &mut CodeSite) -> Result<Register> {
    let register = match site.free(SearchClass::Vgpr) {
        Some(register) => register,
        None => {
            let register = least_recently_used(site).ok_or_else(|| {
                site.unsupported("an instruction that needs a temporary VGPR when it names them all")
            })?;
            let slot = claim_slot(site, register)?;
            move_through_slot(site, PseudoDirection::Save, register, slot)?;
            register
        }
    };
    site.taken.insert(register);
    Ok(register)
}

/// The next emergency slot, which `register` is to wait in.
pub fn claim_slot(site: &mut CodeSite, register: Register) -> Result<FrameIndex> {
    let slot = site.frame.emergency_slots.get(site.borrowed.len()).copied();
    site.borrowed.push(register);
    slot.ok_or_else(|| {
        site.unsupported("an instruction that needs more temporary VGPRs than there are emergency slots")
    })
}

/// Reloads the borrowed registers after the instruction that needed them.
pub fn give_back(site: &mut CodeSite) -> Result<()> {
    for (register, &slot) in site.borrowed.clone().into_iter().zip(&site.frame.emergency_slots) {
        site.afterwards(|site| move_through_slot(site, PseudoDirection::Restore, register, slot))?;
    }
    Ok(())
}

fn move_through_slot(
    site: &mut CodeSite,
    direction: PseudoDirection,
    register: Register,
    slot: FrameIndex,
) -> Result<()> {
    if !site.machine.subtarget.encodes(site.offset_of(slot)) && site.free(SearchClass::Sgprs(1)).is_none() {
        return Err(site.unsupported("an emergency slot that is itself out of reach"));
    }
    let cause = site.cause;
    site.cause = cause.with_slot(slot);
    let (spill, reason) = (Spill::new(direction, register, slot), Reason::Borrowed { register, direction });
    let result = scratch::transfer(site, &spill, site.base_of(slot), Some(reason));
    site.cause = cause;
    result
}

/// The search stops at the prologue.
fn least_recently_used(site: &CodeSite) -> Option<Register> {
    let mut code = site.looking_back();
    let subject = code.next();
    let earlier = subject.into_iter().chain(code.take_while(|each| !each.flags().contains(SETUP)));
    longest_idle(SearchClass::Vgpr.members(), site.machine.reserved | site.taken, earlier)
}
