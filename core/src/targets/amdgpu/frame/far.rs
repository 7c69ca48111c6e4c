//! How a spill reaches its slot: by the immediate offset if that fits, else through a register.

use super::emergency::temporary_vgpr;
use super::site::CodeSite;
use crate::Result;
use crate::targets::Config;
use crate::targets::amdgpu::opcodes::*;
use crate::targets::amdgpu::reason::Reach;
use crate::targets::amdgpu::{Reason, Register, SearchClass};

pub const SCAVENGE: &str = "far-offset-scavenge-2015";
pub const ADJUST_BASE: &str = "far-offset-adjust-base-2016";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FarPolicy {
    Today,
    Scavenge,
    AdjustBase,
}

/// The operands that address a spill's first byte.
pub struct Address {
    pub scalar: Option<Register>,
    pub vector: Option<Register>,
    pub offset: i64,
    /// Whether `scalar` is a temporary, which the last access kills.
    pub scalar_dies: bool,
    undo: Option<Undo>,
}

enum Undo {
    Subtract { amount: i64, keep_scc: bool },
    SubtractUnsigned(i64),
    Set(i64),
}

/// The bytes of a slot that a spill moves, from the base register.
#[derive(Clone, Copy)]
pub struct Extent {
    pub start: i64,
    pub last_piece: i64,
    pub end: i64,
    /// The offset that LLVM 22 tests, which is too low when the last piece is a short one.
    pub tested_by_llvm: i64,
}

impl FarPolicy {
    pub fn of(config: &Config) -> Self {
        match config.strategy.as_deref() {
            Some(SCAVENGE) => Self::Scavenge,
            Some(ADJUST_BASE) => Self::AdjustBase,
            _ => Self::Today,
        }
    }
}

pub fn reach(site: &mut CodeSite, base: Option<Register>, extent: Extent) -> Result<Address> {
    let (subtarget, policy) = (site.machine.subtarget, site.frame.far_offsets);
    let limit = *subtarget.scratch_offsets().end();
    let fits = if policy == FarPolicy::Today {
        subtarget.encodes(extent.start) && subtarget.encodes(extent.last_piece)
    } else {
        extent.end <= limit
    };
    let mut address =
        Address { scalar: base, vector: None, offset: extent.start, scalar_dies: false, undo: None };
    if fits && (base.is_some() || !subtarget.flat_scratch || subtarget.scratch_without_base) {
        return Ok(address);
    }
    address.offset = 0;
    let because = |site: &mut CodeSite, reach| {
        let llvm_overflows = policy == FarPolicy::Today && !fits && subtarget.encodes(extent.tested_by_llvm);
        site.because(if fits {
            Reason::ScratchNeedsBase { reach }
        } else {
            Reason::OffsetOutOfRange { offset: extent.last_piece, limit, reach, llvm_overflows }
        });
    };
    let (scaled, free) = (extent.start * subtarget.pointer_scale(), site.free(SearchClass::Sgprs(1)));
    let scc_is_live = base.is_some() && site.is_live(Register::SCC);
    match (policy, base, free) {
        (FarPolicy::AdjustBase, Some(base), _) => {
            because(site, Reach::AdjustedBase { base });
            site.emit(S_ADD_U32.to(base).with(base).with(scaled));
            address.undo = Some(Undo::SubtractUnsigned(scaled));
        }
        (FarPolicy::Scavenge | FarPolicy::AdjustBase, _, None) => {
            return Err(
                site.invalid("ran out of SGPRs for spilling VGPRs, and this strategy has no other way")
            );
        }
        (_, _, Some(register)) if !scc_is_live || policy != FarPolicy::Today || site.exec_changed => {
            let keeps_scc = scc_is_live && policy == FarPolicy::Today;
            because(
                site,
                if keeps_scc { Reach::SgprKeepingScc { register } } else { Reach::Sgpr { register } },
            );
            site.rewriter.scavenged(register);
            match base {
                None => site.emit(mov(register, scaled)),
                Some(base) if keeps_scc => add_keeping_scc(site, register, base, scaled),
                Some(base) if policy == FarPolicy::Today => {
                    site.emit(S_ADD_I32.to(register).with(base).with(scaled).dead())
                }
                Some(base) => site.emit(S_ADD_U32.to(register).with(base).with(scaled)),
            }
            (address.scalar, address.scalar_dies) = (Some(register), true);
        }
        // No VGPR is free in the lanes that a changed `exec` switches on, so a pointer has to do.
        (_, Some(base), _) if site.exec_changed => {
            because(site, Reach::AdjustedBaseForWholeWave { base });
            add(site, base, base, scaled, scc_is_live);
            address.undo = Some(Undo::Subtract { amount: scaled, keep_scc: scc_is_live });
        }
        (_, None, _) if site.exec_changed => {
            let base = site.machine.stack_pointer;
            because(site, Reach::AdjustedBaseForWholeWave { base });
            site.emit(mov(base, scaled));
            address.scalar = Some(base);
            address.undo =
                site.machine.has_calls.then_some(Undo::Set(site.frame.size * subtarget.pointer_scale()));
        }
        _ => {
            let register = temporary_vgpr(site)?;
            because(site, Reach::Vgpr { register, scc_is_live });
            site.rewriter.scavenged(register);
            let added = if subtarget.flat_scratch { address.scalar.take() } else { None };
            load_vector_address(site, register, added, extent.start);
            address.vector = Some(register);
        }
    }
    Ok(address)
}

impl Address {
    /// Puts back what [`reach`] changed.
    pub fn release(self, site: &mut CodeSite) {
        if let Some(register) = self.vector.filter(|register| !site.borrowed.contains(register)) {
            site.taken.remove(register);
        }
        let (Some(undo), Some(base)) = (self.undo, self.scalar) else { return };
        site.because(Reason::BaseRestored { base });
        match undo {
            Undo::Subtract { amount, keep_scc } => add(site, base, base, -amount, keep_scc),
            Undo::SubtractUnsigned(amount) => site.emit(S_SUB_U32.to(base).with(base).with(amount)),
            Undo::Set(value) => site.emit(mov(base, value)),
        }
    }
}

/// `register = base + offset` on the vector unit, which leaves SCC alone.
pub fn load_vector_address(site: &mut CodeSite, register: Register, base: Option<Register>, offset: i64) {
    match base {
        None => site.emit(mov(register, offset)),
        Some(base) if site.machine.subtarget.has_wide_literals() => {
            site.emit(V_ADD_U32_e64.to(register).with(base).with(offset).with(0))
        }
        Some(base) => {
            site.emit(mov(register, base));
            site.emit(V_ADD_U32_e32.to(register).with(offset).with(register));
        }
    }
}

pub fn add(site: &mut CodeSite, sum: Register, base: Register, amount: i64, keep_scc: bool) {
    if keep_scc {
        add_keeping_scc(site, sum, base, amount)
    } else {
        site.emit(S_ADD_I32.to(sum).with(base).with(amount))
    }
}

/// A frame's base is even, so adding SCC as a carry stores it in bit 0, from where it is taken back.
fn add_keeping_scc(site: &mut CodeSite, sum: Register, base: Register, amount: i64) {
    site.emit(S_ADDC_U32.to(sum).with(base).with(amount & !1));
    site.emit(S_BITCMP1_B32.code().with(sum).with(0));
    let set_bit = if amount % 2 == 0 { S_BITSET0_B32 } else { S_BITSET1_B32 };
    site.emit(set_bit.to(sum).with(0).with(sum));
}
