//! SGPR spills that found no lane. Only vector instructions reach scratch, so the SGPRs go through
//! the first lanes of a temporary VGPR. Those lanes may belong to threads that are switched off, so
//! the VGPR is parked in the emergency slot first, even when it looks free.

use super::site::Site;
use super::{emergency, scratch};
use crate::Result;
use crate::mir::FrameIndex;
use crate::targets::amdgpu::code::operand_if;
use crate::targets::amdgpu::machine::Class;
use crate::targets::amdgpu::pseudo::{Direction, Spill, killed};
use crate::targets::amdgpu::reason::Reason;
use crate::targets::amdgpu::registers::Register;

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

pub fn lower(site: &mut Site, spill: &Spill) -> Result<()> {
    let Spill { register, direction, slot, .. } = *spill;
    let free = site.free(Class::Vgpr);
    let vgpr = free.unwrap_or(Register::vgpr(0));
    let exec_copy = site.free(Class::Sgprs(site.machine.subtarget.mask_dwords()));
    if exec_copy.is_none() && site.is_live(Register::SCC) {
        return Err(
            site.unsupported("an SGPR spill to memory while SCC is live and no SGPR is free to hold `exec`")
        );
    }
    let staging =
        Staging { vgpr, is_live: free.is_none(), exec_copy, parked_in: emergency::claim_slot(site, vgpr)? };
    staging.begin(site, register)?;
    let reason = || Reason::ScalarThroughVgpr { direction, register, vgpr };
    if direction == Direction::Restore {
        staging.transfer(site, direction, slot, reason)?;
    }
    site.because(reason());
    let release = site.machine.release;
    for (lane, part) in (0..).zip(register.each_dword()) {
        let (is_tuple, first, last) = (register.dwords > 1, lane == 0, lane + 1 == register.dwords);
        if direction == Direction::Save {
            let whole = operand_if(
                is_tuple,
                if last && spill.killed { "implicit killed" } else { "implicit" },
                register,
            );
            let (kill, undefined) = (killed(spill.killed && !is_tuple), if first { "undef " } else { "" });
            site.emit(format_args!(
                "{vgpr} = {} {kill}{part}, {lane}, {undefined}{vgpr}{whole}",
                release.write_lane()
            ));
        } else {
            let whole = operand_if(is_tuple && first, "implicit-def", register);
            site.emit(format_args!("{part} = {} {}{vgpr}, {lane}{whole}", release.read_lane(), killed(last)));
        }
    }
    if direction == Direction::Save {
        staging.transfer(site, direction, slot, reason)?;
    }
    staging.end(site)?;
    site.borrowed.clear();
    Ok(())
}

impl Staging {
    fn begin(self, site: &mut Site, register: Register) -> Result<()> {
        let (exec, bits, vgpr) = (site.machine.subtarget.exec(), site.machine.subtarget.wave_size, self.vgpr);
        site.because(Reason::StagingLanesOn { vgpr, lanes: register.dwords, copy: self.exec_copy });
        site.take(vgpr);
        site.exec_changed = true;
        let defined = operand_if(!self.is_live, "implicit-def", vgpr);
        if let Some(copy) = self.exec_copy {
            site.take(copy);
            site.emit(format_args!("{copy} = S_MOV_B{bits} {exec}"));
            site.emit(format_args!("{exec} = S_MOV_B{bits} {}{defined}", (1u64 << register.dwords) - 1));
        } else {
            if self.is_live {
                self.park(site, Direction::Save, false)?;
            }
            invert_exec(site, defined);
        }
        self.park(site, Direction::Save, true)
    }

    fn transfer(
        self,
        site: &mut Site,
        direction: Direction,
        slot: FrameIndex,
        reason: impl Fn() -> Reason,
    ) -> Result<()> {
        if self.exec_copy.is_some() {
            return self.access(site, direction, slot, true, reason());
        }
        for kills in [false, true] {
            self.access(site, direction, slot, kills, reason())?;
            invert_exec(site, "");
        }
        Ok(())
    }

    fn end(self, site: &mut Site) -> Result<()> {
        self.park(site, Direction::Restore, false)?;
        let (subtarget, used) =
            (site.machine.subtarget, operand_if(!self.is_live, "implicit killed", self.vgpr));
        match self.exec_copy {
            Some(copy) => {
                site.because(Reason::ExecRestored { copy });
                site.emit(format_args!(
                    "{} = S_MOV_B{} killed {copy}{used}",
                    subtarget.exec(),
                    subtarget.wave_size
                ));
            }
            None => invert_exec(site, used),
        }
        if self.exec_copy.is_none() && self.is_live {
            self.park(site, Direction::Restore, false)
        } else {
            Ok(())
        }
    }

    fn park(self, site: &mut Site, direction: Direction, kills: bool) -> Result<()> {
        self.access(
            site,
            direction,
            self.parked_in,
            kills,
            Reason::Borrowed { register: self.vgpr, direction },
        )
    }

    fn access(
        self,
        site: &mut Site,
        direction: Direction,
        slot: FrameIndex,
        kills: bool,
        reason: Reason,
    ) -> Result<()> {
        let spill =
            Spill { killed: kills && direction == Direction::Save, ..Spill::new(direction, self.vgpr, slot) };
        scratch::transfer(site, &spill, site.base_of(slot), Some(reason))
    }
}

fn invert_exec(site: &mut Site, extra: impl std::fmt::Display) {
    let (exec, bits) = (site.machine.subtarget.exec(), site.machine.subtarget.wave_size);
    site.because(Reason::ExecInverted);
    site.emit(format_args!("{exec} = S_NOT_B{bits} {exec}, implicit-def dead $scc{extra}"));
}
