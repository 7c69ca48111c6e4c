//! SGPR spills that found no lane. Only vector instructions reach scratch, so the SGPRs go through
//! the first lanes of a temporary VGPR. Those lanes may belong to threads that are switched off, so
//! the VGPR is parked in the emergency slot first, even when it looks free.

use super::site::CodeSite;
use super::{emergency, scratch};
use crate::Result;
use crate::mir::{Flags, FrameIndex};
use crate::targets::amdgpu::opcodes::*;
use crate::targets::amdgpu::{PseudoDirection, Reason, Register, SearchClass, Spill};
use crate::targets::emit::{NewOperand, implicit, implicit_def, killed, killed_if, marked, marked_if};

/// The temporary VGPR, and how the lanes that matter are switched on.
#[derive(Clone, Copy)]
struct Staging {
    vgpr: Register,
    /// Whether its active lanes hold a value too.
    is_live: bool,
    /// Holds `exec` meanwhile. Without one, every access is made twice, with `exec` inverted between.
    exec_copy: Option<Register>,
    parked_in: FrameIndex,
}

pub fn lower(site: &mut CodeSite, spill: &Spill) -> Result<()> {
    let Spill { register, direction, .. } = *spill;
    let free = site.free(SearchClass::Vgpr);
    let vgpr = free.unwrap_or(Register::vgpr(0));
    let exec_copy = site.free(SearchClass::Sgprs(site.machine.subtarget.mask_dwords()));
    if exec_copy.is_none() && site.is_live(Register::SCC) {
        return Err(
            site.unsupported("an SGPR spill to memory while SCC is live and no SGPR is free to hold `exec`")
        );
    }
    let staging =
        Staging { vgpr, is_live: free.is_none(), exec_copy, parked_in: emergency::claim_slot(site, vgpr)? };
    staging.begin(site, register)?;
    if direction == PseudoDirection::Restore {
        staging.transfer(site, spill)?;
    }
    site.because(Reason::ScalarThroughVgpr { direction, register, vgpr });
    let release = site.machine.release;
    for (lane, part) in (0..).zip(register.each_dword()) {
        let (is_tuple, first, last) = (register.dwords > 1, lane == 0, lane + 1 == register.dwords);
        site.emit(if direction == PseudoDirection::Save {
            let write = release.write_lane().to(vgpr).with(killed_if(spill.killed && !is_tuple, part));
            let whole = killed_if(last && spill.killed, implicit(register));
            write.number(lane).with(marked_if(first, Flags::UNDEF, vgpr)).with_if(is_tuple, whole)
        } else {
            let read = release.read_lane().to(part).with(killed_if(last, vgpr)).number(lane);
            read.with_if(is_tuple && first, implicit_def(register))
        });
    }
    if direction == PseudoDirection::Save {
        staging.transfer(site, spill)?;
    }
    staging.end(site)?;
    site.borrowed.clear();
    Ok(())
}

impl Staging {
    fn begin(self, site: &mut CodeSite, register: Register) -> Result<()> {
        let (exec, vgpr) = (site.machine.subtarget.exec(), self.vgpr);
        site.because(Reason::StagingLanesOn { vgpr, lanes: register.dwords, copy: self.exec_copy });
        site.take(vgpr);
        site.exec_changed = true;
        let defined = (!self.is_live).then(|| implicit_def(vgpr));
        if let Some(copy) = self.exec_copy {
            site.take(copy);
            site.emit(mov(copy, exec));
            site.emit(mov(exec, (1 << register.dwords) - 1_i64).with_all(defined));
        } else {
            if self.is_live {
                self.park(site, PseudoDirection::Save, false)?;
            }
            invert_exec(site, defined);
        }
        self.park(site, PseudoDirection::Save, true)
    }

    fn transfer(self, site: &mut CodeSite, spill: &Spill) -> Result<()> {
        let Spill { register, direction, slot, .. } = *spill;
        let staged = Spill::new(direction, self.vgpr, slot);
        let reason = || Reason::ScalarThroughVgpr { direction, register, vgpr: self.vgpr };
        if self.exec_copy.is_some() {
            return access(site, staged, true, reason());
        }
        for kills in [false, true] {
            access(site, staged, kills, reason())?;
            invert_exec(site, None);
        }
        Ok(())
    }

    fn end(self, site: &mut CodeSite) -> Result<()> {
        self.park(site, PseudoDirection::Restore, false)?;
        let used = (!self.is_live).then(|| marked(Flags::KILLED, implicit(self.vgpr)));
        if let Some(copy) = self.exec_copy {
            site.because(Reason::ExecRestored { copy });
            site.emit(mov(site.machine.subtarget.exec(), killed(copy)).with_all(used));
            return Ok(());
        }
        invert_exec(site, used);
        if self.is_live { self.park(site, PseudoDirection::Restore, false) } else { Ok(()) }
    }

    fn park(self, site: &mut CodeSite, direction: PseudoDirection, kills: bool) -> Result<()> {
        let reason = Reason::Borrowed { register: self.vgpr, direction };
        access(site, Spill::new(direction, self.vgpr, self.parked_in), kills, reason)
    }
}

fn access(site: &mut CodeSite, spill: Spill, kills: bool, reason: Reason) -> Result<()> {
    let spill = Spill { killed: spill.killed && kills, ..spill };
    scratch::transfer(site, &spill, site.base_of(spill.slot), Some(reason))
}

fn invert_exec(site: &mut CodeSite, extra: Option<NewOperand<Register>>) {
    let exec = site.machine.subtarget.exec();
    site.because(Reason::ExecInverted);
    site.emit(sized(exec, S_NOT_B32, S_NOT_B64).to(exec).with(exec).dead().with_all(extra));
}
