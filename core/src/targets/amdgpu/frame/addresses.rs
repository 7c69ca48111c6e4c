//! Frame indices in ordinary instructions: loads and stores of locals, and addresses as values.
//!
//! With buffer instructions the base register counts bytes for the whole wave, so an address that a
//! thread can use is the base divided by the wave size, plus the offset. With flat scratch the base
//! is a thread's address already, and an entry function's frame is at 0.

use super::emergency::temporary_vgpr;
use super::far;
use super::operands::{self, Value, can_hold};
use super::site::Site;
use super::sums;
use crate::Result;
use crate::mir::{Draft, FrameIndex, InstructionId};
use crate::targets::amdgpu::machine::Class;
use crate::targets::amdgpu::reason::Reason;
use crate::targets::amdgpu::registers::Register;
use crate::targets::amdgpu::subtarget::is_inline;

/// One frame index in an instruction.
#[derive(Clone, Copy)]
pub struct Reference {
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

pub fn resolve(site: &mut Site, id: InstructionId) -> Result<()> {
    let mut draft = Draft::from(&site.rewriter.function()[id]);
    if site.rewriter.function().is_bundled(id)
        || draft.opcode.starts_with("INLINEASM")
        || draft.opcode.contains("SPILL")
    {
        return Err(site.unsupported(format!(
            "a frame index in {}",
            if draft.opcode.starts_with(['I', 'S']) { &draft.opcode } else { "a bundle" }
        )));
    }
    let next = |draft: &Draft| {
        draft.arguments.iter().enumerate().find_map(|(at, text)| Some((at, FrameIndex::parse(text)?)))
    };
    while let Some((at, slot)) = next(&draft) {
        site.cause = site.cause.with_slot(slot);
        if site.rewriter.function().frame().get(slot).is_none_or(|object| object.stack_id.is_some()) {
            return Err(site.unsupported(format!("the address of {slot}, which is not in scratch memory")));
        }
        if resolve_one(
            site,
            &mut draft,
            Reference { at, base: site.base_of(slot), offset: site.offset_of(slot) },
        )? == Outcome::Superseded
        {
            site.rewriter.remove(id);
            return Ok(());
        }
    }
    site.rewriter.rewrite(id, draft);
    Ok(())
}

fn resolve_one(site: &mut Site, draft: &mut Draft, reference: Reference) -> Result<Outcome> {
    if let Some(outcome) = sums::fold(site, draft, reference)? {
        return Ok(outcome);
    }
    let flat = site.machine.subtarget.flat_scratch;
    let is_buffer_address = !flat
        && draft.opcode.starts_with("BUFFER_")
        && draft.opcode.ends_with("_OFFEN")
        && reference.at == usize::from(!draft.opcode.starts_with("BUFFER_LOAD"));
    match reference.base {
        _ if is_buffer_address => buffer_access(site, draft, reference)?,
        _ if flat && operands::scalar_address(draft) == Some(reference.at) => {
            scratch_access(site, draft, reference)?
        }
        None => constant(site, draft, reference)?,
        Some(base) if flat => flat_address(site, draft, reference, base)?,
        Some(_) if site.machine.convention.is_entry() => constant(site, draft, reference)?,
        Some(base) => return scaled_address(site, draft, reference, base),
    }
    Ok(Outcome::Changed)
}

/// The instruction's own immediate offset, which is argument `at`.
fn immediate(site: &Site, draft: &Draft, at: usize) -> Result<i64> {
    let value = draft.arguments.get(at).and_then(|text| text.parse::<i32>().ok()).map(i64::from);
    value.ok_or_else(|| site.invalid(format!("{} needs a 32-bit offset after its address", draft.opcode)))
}

/// The operands from the frame index on are: vector address, descriptor, scalar offset, immediate.
fn buffer_access(site: &mut Site, draft: &mut Draft, reference: Reference) -> Result<()> {
    let at = reference.at;
    let offset = reference.offset + immediate(site, draft, at + 3)?;
    if let Some(base) = reference.base {
        draft.arguments[at + 2] = base.to_string();
    }
    if !site.machine.subtarget.encodes(offset) {
        return constant(site, draft, reference);
    }
    site.because(Reason::OffsetFolded { offset });
    draft.opcode.replace_range(draft.opcode.len() - "OFFEN".len().., "OFFSET");
    draft.arguments[at + 3] = offset.to_string();
    draft.arguments.remove(at);
    Ok(())
}

fn scratch_access(site: &mut Site, draft: &mut Draft, reference: Reference) -> Result<()> {
    let (at, subtarget) = (reference.at, site.machine.subtarget);
    let offset = reference.offset + immediate(site, draft, at + 1)?;
    let fits = subtarget.encodes(offset);
    if fits {
        draft.arguments[at + 1] = offset.to_string();
    }
    let rest = Reference { offset: if fits { 0 } else { reference.offset }, ..reference };
    let has_vector_address = draft.opcode.contains("_SVS");
    match reference.base {
        Some(base) if fits => draft.arguments[at] = base.to_string(),
        Some(base) => return flat_address(site, draft, rest, base),
        None if fits && (has_vector_address || subtarget.scratch_without_base) => {
            draft.opcode = draft.opcode.replace("_SVS", "").replace("_SADDR", "_ST");
            draft.arguments.remove(at);
        }
        None if !has_vector_address && site.free(Class::Scalars(1)).is_none() => {
            draft.opcode = draft.opcode.replace("_SADDR", "");
            return constant(site, draft, rest);
        }
        None => return constant(site, draft, rest),
    }
    site.because(Reason::OffsetFolded { offset });
    Ok(())
}

/// The address is just the offset. It goes in a register only if the operand cannot hold it.
fn constant(site: &mut Site, draft: &mut Draft, Reference { at, offset, .. }: Reference) -> Result<()> {
    let subtarget = site.machine.subtarget;
    if can_hold(&subtarget, draft, at, Value::Constant(offset)) {
        site.because(Reason::ConstantAddress { offset, register: None });
        draft.arguments[at] = offset.to_string();
        return Ok(());
    }
    let scalar_only = operands::is_scalar_only(draft, at);
    let scalar = site
        .free(Class::Scalars(1))
        .filter(|_| scalar_only || subtarget.flat_scratch && can_hold(&subtarget, draft, at, Value::Scalar));
    let register = match scalar {
        Some(register) => register,
        None if scalar_only => spare_result(site, draft)?,
        None => temporary_vgpr(site)?,
    };
    site.because(Reason::ConstantAddress { offset, register: Some(register) });
    site.take(register);
    copy(site, register, offset);
    draft.arguments[at] = format!("killed {register}");
    Ok(())
}

pub fn copy(site: &mut Site, to: Register, from: impl std::fmt::Display) {
    match to.is_vector() {
        true => site.emit(format_args!("{to} = V_MOV_B32_e32 {from}, implicit $exec")),
        false => site.emit(format_args!("{to} = S_MOV_B32 {from}")),
    }
}

/// The instruction's own scalar result, if it is not also read: the last temporary there is.
fn spare_result(site: &Site, draft: &Draft) -> Result<Register> {
    let result = sums::result(draft).filter(|result| {
        !result.is_vector() && !site.subject_reads(*result) && !site.taken.overlaps(*result)
    });
    result
        .map(|result| result.dword(0))
        .ok_or_else(|| site.unsupported("a frame address in a scalar operand when no SGPR is free"))
}

fn flat_address(
    site: &mut Site,
    draft: &mut Draft,
    Reference { at, offset, .. }: Reference,
    base: Register,
) -> Result<()> {
    let takes_scalar = can_hold(&site.machine.subtarget, draft, at, Value::Scalar);
    if offset == 0 && takes_scalar {
        site.because(Reason::BaseIsAddress { base });
        draft.arguments[at] = base.to_string();
        return Ok(());
    }
    let (scalar, keeps_scc) = (site.free(Class::Scalars(1)), offset != 0 && site.is_live(Register::SCC));
    if takes_scalar
        && scalar.is_none()
        && offset % 2 == 0
        && !site.subject_reads(base)
        && site.looking_back().next().is_some_and(|each| {
            each.arguments().filter(|operand| operand.frame_index().is_some()).count() == 1
        })
    {
        site.because(Reason::AddressInBase { base, offset, keeps_scc });
        far::add(site, base, base, offset, keeps_scc);
        draft.arguments[at] = base.to_string();
        let scc_is_live = site.is_live_after(Register::SCC);
        site.afterwards(|site| far::add(site, base, base, -offset, scc_is_live));
        return Ok(());
    }
    let register = match scalar.filter(|_| takes_scalar) {
        Some(register) => register,
        None if operands::is_scalar_only(draft, at) => spare_result(site, draft)?,
        None => temporary_vgpr(site)?,
    };
    site.because(Reason::AddressAdded { base, offset, register, keeps_scc });
    site.take(register);
    match scalar {
        _ if offset == 0 => copy(site, register, base),
        _ if !register.is_vector() => far::add(site, register, base, offset, keeps_scc),
        Some(sum) => {
            far::add(site, sum, base, offset, keeps_scc);
            copy(site, register, format_args!("killed {sum}"));
        }
        None => far::load_vector_address(site, register, Some(base), offset),
    }
    draft.arguments[at] = format!("killed {register}");
    Ok(())
}

fn scaled_address(
    site: &mut Site,
    draft: &mut Draft,
    Reference { at, offset, .. }: Reference,
    base: Register,
) -> Result<Outcome> {
    let (is_scalar, scc_is_live) = (operands::is_scalar_only(draft, at), site.is_live(Register::SCC));
    let moved_to = sums::result(draft)
        .filter(|_| matches!(draft.opcode.as_str(), "V_MOV_B32_e32" | "V_MOV_B32_e64" | "S_MOV_B32"));
    let register = match moved_to {
        Some(register) => register,
        None if is_scalar => site.free(Class::Scalars(1)).map_or_else(|| spare_result(site, draft), Ok)?,
        None => temporary_vgpr(site)?,
    };
    // Scalar shifts and adds write SCC, so while it is live the vector unit computes the address.
    let detour = if is_scalar && scc_is_live { Some(temporary_vgpr(site)?) } else { None };
    let llvm_clobbers = detour.is_some()
        && (!site.is_live_after(Register::SCC)
            || draft.arguments.iter().any(|text| text.starts_with("implicit-def") && text.ends_with("$scc")));
    site.because(Reason::AddressUnscaled {
        base,
        offset,
        register,
        lanes: site.machine.subtarget.wave_size,
        detour,
        llvm_clobbers,
    });
    match detour {
        Some(vgpr) => {
            unscale_in_vector(site, vgpr, base, offset, Some(register));
            site.emit(format_args!("{register} = V_READFIRSTLANE_B32 {vgpr}, implicit $exec"));
        }
        None if is_scalar => unscale_in_scalar(site, register, base, offset),
        None => unscale_in_vector(site, register, base, offset, None),
    }
    if moved_to.is_some() {
        return Ok(Outcome::Superseded);
    }
    site.take(register);
    draft.arguments[at] = format!("killed {register}");
    Ok(Outcome::Changed)
}

fn unscale_in_scalar(site: &mut Site, register: Register, base: Register, offset: i64) {
    let (shift, dead) = (site.machine.subtarget.wave_size.ilog2(), if offset == 0 { "dead " } else { "" });
    site.emit(format_args!("{register} = S_LSHR_B32 {base}, {shift}, implicit-def {dead}$scc"));
    if offset != 0 {
        site.emit(format_args!("{register} = S_ADD_I32 killed {register}, {offset}, implicit-def $scc"));
    }
}

/// `holder` is an SGPR that may hold the offset meanwhile.
fn unscale_in_vector(
    site: &mut Site,
    register: Register,
    base: Register,
    offset: i64,
    holder: Option<Register>,
) {
    let subtarget = site.machine.subtarget;
    let shift = |site: &mut Site, from: Register| {
        site.emit(format_args!(
            "{register} = V_LSHRREV_B32_e64 {}, {from}, implicit $exec",
            subtarget.wave_size.ilog2()
        ))
    };
    if offset == 0 || subtarget.adds_without_carry() {
        shift(site, base);
        if offset != 0 {
            site.emit(format_args!("{register} = V_ADD_U32_e32 {offset}, killed {register}, implicit $exec"));
        }
        return;
    }
    // Before gfx9 every vector add writes a carry, which needs a free pair of SGPRs.
    let carry = Some(Register::VCC)
        .filter(|&vcc| !site.is_live(vcc) && !site.is_live_after(vcc))
        .or_else(|| site.free(Class::Scalars(2)));
    match (carry, site.free(Class::Scalars(1)).filter(|_| !site.is_live(Register::SCC))) {
        (Some(carry), _) => {
            shift(site, base);
            let holder = holder.or((!is_inline(offset)).then(|| carry.dword(0)));
            holder.into_iter().for_each(|holder| copy(site, holder, offset));
            let addend = holder.map_or(offset.to_string(), |holder| format!("killed {holder}"));
            site.emit(format_args!(
                "{register}, dead {carry} = V_ADD_CO_U32_e64 {addend}, killed {register}, 0, implicit $exec"
            ));
        }
        (None, Some(sum)) => {
            unscale_in_scalar(site, sum, base, offset);
            site.emit(format_args!("{register} = COPY killed {sum}"));
        }
        // A multiply-add has no carry: scale the offset up instead, and the sum down.
        (None, None) => {
            if !is_inline(offset) {
                copy(site, register, offset);
            }
            let factor = if is_inline(offset) { offset.to_string() } else { format!("killed {register}") };
            site.emit(format_args!(
                "{register} = V_MAD_U32_U24_e64 {factor}, {}, {base}, 0, implicit $exec",
                subtarget.wave_size
            ));
            shift(site, register);
        }
    }
}
