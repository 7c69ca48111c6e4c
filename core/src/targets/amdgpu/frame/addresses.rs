//! Frame indices in ordinary instructions: loads and stores of locals, and addresses as values.
//!
//! With buffer instructions the base register counts bytes for the whole wave, so an address that a
//! thread can use is the base divided by the wave size, plus the offset. With flat scratch the base
//! is a thread's address already, and an entry function's frame is at 0.

use super::emergency::temporary_vgpr;
use super::operands::{self, SourceKind, can_hold};
use super::site::CodeSite;
use super::{far, sums};
use crate::Result;
use crate::mir::{Draft, Flags, FrameIndex, InstructionId};
use crate::targets::amdgpu::opcodes::*;
use crate::targets::amdgpu::subtarget::is_inline;
use crate::targets::amdgpu::{Reason, Register, SearchClass};
use crate::targets::emit::{COPY, NewInstruction, killed, marked};

/// One frame index in an instruction.
#[derive(Clone, Copy)]
pub struct SlotUse {
    /// Its place among the arguments.
    pub at: usize,
    pub base: Option<Register>,
    pub offset: i64,
}

#[derive(PartialEq, Eq)]
pub enum Outcome {
    Changed,
    /// The new code does all that the instruction did.
    Superseded,
}

pub fn resolve(site: &mut CodeSite, id: InstructionId) -> Result<()> {
    let mut draft = Draft::from(&site.rewriter.function()[id]);
    if draft.opcode.starts_with("INLINEASM") || draft.opcode.contains("SPILL") {
        return Err(site.unsupported(format!("a frame index in {}", draft.opcode)));
    } else if site.rewriter.function().is_bundled(id) {
        return Err(site.unsupported("a frame index in a bundle"));
    }
    let next = |draft: &Draft| {
        draft.arguments.iter().enumerate().find_map(|(at, text)| Some((at, FrameIndex::parse(text)?)))
    };
    while let Some((at, slot)) = next(&draft) {
        site.cause = site.cause.with_slot(slot);
        if site.rewriter.function().frame().get(slot).is_none_or(|object| object.stack_id.is_some()) {
            return Err(site.unsupported(format!("the address of {slot}, which is not in scratch memory")));
        }
        let reference = SlotUse { at, base: site.base_of(slot), offset: site.offset_of(slot) };
        if resolve_one(site, &mut draft, reference)? == Outcome::Superseded {
            site.rewriter.remove(id);
            return Ok(());
        }
    }
    site.rewriter.rewrite(id, draft);
    Ok(())
}

fn resolve_one(site: &mut CodeSite, draft: &mut Draft, reference: SlotUse) -> Result<Outcome> {
    if let Some(outcome) = sums::fold(site, draft, reference)? {
        return Ok(outcome);
    }
    let flat = site.machine.subtarget.flat_scratch;
    let opcode = draft.opcode.clone();
    let access =
        ScratchOpcode::parse(&opcode).filter(|it| it.is_flat == flat && it.address() == reference.at);
    match (access, reference.base) {
        (Some(access), _) if flat => scratch_access(site, draft, reference, access)?,
        (Some(access), _) => buffer_access(site, draft, reference, access)?,
        (None, Some(base)) if flat => flat_address(site, draft, reference, base)?,
        (None, Some(base)) if !site.machine.convention.is_entry() => {
            return scaled_address(site, draft, reference, base);
        }
        (None, _) => constant(site, draft, reference)?,
    }
    Ok(Outcome::Changed)
}

/// The instruction's own immediate offset, which is argument `at`.
fn immediate(site: &CodeSite, draft: &Draft, at: usize) -> Result<i64> {
    let value = draft.arguments.get(at).and_then(|text| text.parse::<i32>().ok()).map(i64::from);
    value.ok_or_else(|| site.invalid(format!("{} needs a 32-bit offset after its address", draft.opcode)))
}

/// The operands from the frame index on are: vector address, descriptor, scalar offset, immediate.
fn buffer_access(
    site: &mut CodeSite,
    draft: &mut Draft,
    reference: SlotUse,
    access: ScratchOpcode,
) -> Result<()> {
    let at = reference.at;
    let offset = reference.offset + immediate(site, draft, at + 3)?;
    if let Some(base) = reference.base {
        draft.set(at + 2, base);
    }
    if !site.machine.subtarget.encodes(offset) {
        return constant(site, draft, reference);
    }
    site.because(Reason::OffsetFolded { offset });
    draft.opcode = ScratchOpcode { has_vector: false, ..access }.name();
    draft.set(at + 3, offset);
    draft.arguments.remove(at);
    Ok(())
}

fn scratch_access(
    site: &mut CodeSite,
    draft: &mut Draft,
    reference: SlotUse,
    access: ScratchOpcode,
) -> Result<()> {
    let (at, subtarget) = (reference.at, site.machine.subtarget);
    let offset = reference.offset + immediate(site, draft, at + 1)?;
    let fits = subtarget.encodes(offset);
    if fits {
        draft.set(at + 1, offset);
    }
    let rest = SlotUse { offset: if fits { 0 } else { reference.offset }, ..reference };
    match reference.base {
        Some(base) if fits => draft.set(at, base),
        Some(base) => return flat_address(site, draft, rest, base),
        None if fits && (access.has_vector || subtarget.scratch_without_base) => {
            draft.opcode = ScratchOpcode { has_scalar: false, ..access }.name();
            draft.arguments.remove(at);
        }
        None if !access.has_vector && site.free(SearchClass::Scalars(1)).is_none() => {
            draft.opcode = ScratchOpcode { has_scalar: false, has_vector: true, ..access }.name();
            return constant(site, draft, rest);
        }
        None => return constant(site, draft, rest),
    }
    site.because(Reason::OffsetFolded { offset });
    Ok(())
}

/// The address is just the offset. It goes in a register only if the operand cannot hold it.
fn constant(site: &mut CodeSite, draft: &mut Draft, SlotUse { at, offset, .. }: SlotUse) -> Result<()> {
    let subtarget = site.machine.subtarget;
    if can_hold(&subtarget, draft, at, SourceKind::Constant(offset)) {
        site.because(Reason::ConstantAddress { offset, register: None });
        draft.set(at, offset);
        return Ok(());
    }
    let scalar_only = operands::is_scalar_only(draft, at);
    let takes_scalar =
        scalar_only || subtarget.flat_scratch && can_hold(&subtarget, draft, at, SourceKind::Scalar);
    let register = temporary(site, draft, at, takes_scalar)?;
    site.because(Reason::ConstantAddress { offset, register: Some(register) });
    site.take(register);
    site.emit(mov(register, offset));
    draft.set(at, killed(register));
    Ok(())
}

/// A register to stand for argument `at`: an SGPR if one is wanted and free.
fn temporary(site: &mut CodeSite, draft: &Draft, at: usize, wants_scalar: bool) -> Result<Register> {
    if wants_scalar && let Some(register) = site.free(SearchClass::Scalars(1)) {
        return Ok(register);
    } else if !operands::is_scalar_only(draft, at) {
        return temporary_vgpr(site);
    }
    // The last there is: the instruction's own scalar result, if it is not also read.
    match sums::result(draft) {
        Some(result)
            if !result.is_vector() && !site.subject_reads(result) && !site.taken.overlaps(result) =>
        {
            Ok(result.dword(0))
        }
        _ => Err(site.unsupported("a frame address in a scalar operand when no SGPR is free")),
    }
}

fn flat_address(
    site: &mut CodeSite,
    draft: &mut Draft,
    SlotUse { at, offset, .. }: SlotUse,
    base: Register,
) -> Result<()> {
    let takes_scalar = can_hold(&site.machine.subtarget, draft, at, SourceKind::Scalar);
    if offset == 0 && takes_scalar {
        site.because(Reason::BaseIsAddress { base });
        draft.set(at, base);
        return Ok(());
    }
    let (scalar, keeps_scc) =
        (site.free(SearchClass::Scalars(1)), offset != 0 && site.is_live(Register::SCC));
    if takes_scalar
        && scalar.is_none()
        && offset % 2 == 0
        && !site.subject_reads(base)
        && site.looking_back().next().is_some_and(|subject| subject.frame_indices().count() == 1)
    {
        site.because(Reason::AddressInBase { base, offset, keeps_scc });
        far::add(site, base, base, offset, keeps_scc);
        draft.set(at, base);
        let scc_is_live = site.is_live_after(Register::SCC);
        site.afterwards(|site| far::add(site, base, base, -offset, scc_is_live));
        return Ok(());
    }
    let register = temporary(site, draft, at, takes_scalar)?;
    site.because(Reason::AddressAdded { base, offset, register, keeps_scc });
    site.take(register);
    match scalar {
        _ if offset == 0 => site.emit(mov(register, base)),
        _ if !register.is_vector() => far::add(site, register, base, offset, keeps_scc),
        Some(sum) => {
            far::add(site, sum, base, offset, keeps_scc);
            site.emit(mov(register, killed(sum)));
        }
        None => far::load_vector_address(site, register, Some(base), offset),
    }
    draft.set(at, killed(register));
    Ok(())
}

fn scaled_address(
    site: &mut CodeSite,
    draft: &mut Draft,
    SlotUse { at, offset, .. }: SlotUse,
    base: Register,
) -> Result<Outcome> {
    let (is_scalar, scc_is_live) = (operands::is_scalar_only(draft, at), site.is_live(Register::SCC));
    let is_move = matches!(draft.opcode.as_str(), "V_MOV_B32_e32" | "V_MOV_B32_e64" | "S_MOV_B32");
    let moved_to = if is_move { sums::result(draft) } else { None };
    let register = match moved_to {
        Some(register) => register,
        None => temporary(site, draft, at, is_scalar)?,
    };
    // Scalar shifts and adds write SCC, so while it is live the vector unit computes the address.
    let detour = if is_scalar && scc_is_live { Some(temporary_vgpr(site)?) } else { None };
    let llvm_clobbers = detour.is_some()
        && (!site.is_live_after(Register::SCC)
            || draft.arguments.iter().any(|text| text.starts_with("implicit-def") && text.ends_with("$scc")));
    let lanes = site.machine.subtarget.wave_size;
    site.because(Reason::AddressUnscaled { base, offset, register, lanes, detour, llvm_clobbers });
    match detour {
        Some(vgpr) => {
            unscale_in_vector(site, vgpr, base, offset, Some(register));
            site.emit(V_READFIRSTLANE_B32.to(register).with(vgpr));
        }
        None if is_scalar => unscale_in_scalar(site, register, base, offset),
        None => unscale_in_vector(site, register, base, offset, None),
    }
    if moved_to.is_some() {
        return Ok(Outcome::Superseded);
    }
    site.take(register);
    draft.set(at, killed(register));
    Ok(Outcome::Changed)
}

/// The shift that turns a wave's offset into a thread's, on the unit that `to` belongs to.
pub fn unscale(
    site: &CodeSite,
    to: Register,
    flags: Flags,
    from: Register,
) -> NewInstruction<'static, Register> {
    let shift = site.machine.subtarget.wave_size.ilog2();
    if to.is_vector() {
        V_LSHRREV_B32_e64.to(marked(flags, to)).number(shift).with(from)
    } else {
        S_LSHR_B32.to(marked(flags, to)).with(from).number(shift)
    }
}

fn unscale_in_scalar(site: &mut CodeSite, register: Register, base: Register, offset: i64) {
    site.emit(unscale(site, register, Flags::empty(), base).dead_if(offset == 0));
    if offset != 0 {
        site.emit(S_ADD_I32.to(register).with(killed(register)).with(offset));
    }
}

/// `holder` is an SGPR that may hold the offset meanwhile.
fn unscale_in_vector(
    site: &mut CodeSite,
    register: Register,
    base: Register,
    offset: i64,
    holder: Option<Register>,
) {
    let subtarget = site.machine.subtarget;
    let shift = |site: &mut CodeSite, from| site.emit(unscale(site, register, Flags::empty(), from));
    if offset == 0 || subtarget.adds_without_carry() {
        shift(site, base);
        if offset != 0 {
            site.emit(V_ADD_U32_e32.to(register).with(offset).with(killed(register)));
        }
        return;
    }
    // Before gfx9 every vector add writes a carry, which needs a free pair of SGPRs.
    let vcc_is_free = !site.is_live(Register::VCC) && !site.is_live_after(Register::VCC);
    let carry = if vcc_is_free { Some(Register::VCC) } else { site.free(SearchClass::Scalars(2)) };
    let held_in = |site: &mut CodeSite, holder: Option<Register>| {
        let Some(holder) = holder else { return offset.into() };
        site.emit(mov(holder, offset));
        killed(holder)
    };
    let for_literal = |holder| if is_inline(offset) { None } else { Some(holder) };
    if let Some(carry) = carry {
        shift(site, base);
        let addend = held_in(site, holder.or(for_literal(carry.dword(0))));
        let add = V_ADD_CO_U32_e64.to(register).to(marked(Flags::DEAD, carry));
        site.emit(add.with(addend).with(killed(register)).with(0));
    } else if let Some(sum) = site.free(SearchClass::Scalars(1))
        && !site.is_live(Register::SCC)
    {
        unscale_in_scalar(site, sum, base, offset);
        site.emit(COPY.to(register).with(killed(sum)));
    } else {
        // A multiply-add has no carry: scale the offset up instead, and the sum down.
        let factor = held_in(site, for_literal(register));
        site.emit(V_MAD_U32_U24_e64.to(register).with(factor).number(subtarget.wave_size).with(base).with(0));
        shift(site, register);
    }
}
