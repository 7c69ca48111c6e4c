//! `prologepilog`: gives every remaining slot a place, and turns each use of one into real code.

mod addresses;
mod callable;
mod copies;
mod emergency;
pub mod far;
mod kernel;
mod layout;
mod operands;
mod saves;
mod scalar_spills;
mod scratch;
mod site;
mod spare;
mod sums;
mod whole_wave;

use super::{Machine, PseudoKind, Reason, Register, RegisterSet, Spill, pseudo, stage};
use crate::mir::{FrameIndex, Function, InstructionId, Position};
use crate::targets::scavenger::Scavenger;
use crate::targets::shared::is_call_marker;
use crate::targets::{Config, debug_values};
use crate::trace::{Cause, Repeats, Rewriter};
use crate::{Error, Result};
use copies::WholeWaveCopies;
use saves::CalleeSaves;
use site::CodeSite;
use whole_wave::SccLiveness;

/// The finished layout.
pub struct FrameLayout {
    /// In bytes for each lane.
    pub size: i64,
    pub alignment: i64,
    /// The register that offsets count from. An entry function's frame is at 0 and needs none.
    pub base: Option<Register>,
    pub has_frame_pointer: bool,
    /// Where a VGPR waits while it is borrowed as a temporary.
    pub emergency_slots: Vec<FrameIndex>,
    /// For each dword of a slot, the register that stands in for it, if any.
    pub spares: spare::Spares,
    pub far_offsets: far::FarPolicy,
}

/// The top of the entry block, below the debug value that it names, if any.
#[derive(Clone, Copy)]
struct PrologueStart(Option<InstructionId>);

impl PrologueStart {
    fn position(self, function: &Function) -> Position {
        function.after_or_start(self.0, &function.blocks()[0])
    }
}

pub fn lower(config: &Config, rewriter: &mut Rewriter) -> Result<()> {
    let mut machine = Machine::of(config, rewriter.function())?;
    check_input(&machine, config, rewriter)?;
    if rewriter.function().blocks().is_empty() {
        return Ok(());
    }
    let start = PrologueStart(debug_values::hoist_parameters(rewriter, &config.ir, 0));
    let call_frame = remove_call_frame_pseudos(rewriter)?;
    let mut copies = WholeWaveCopies::find(&machine, rewriter.function());
    whole_wave::move_down(&mut machine, &mut copies, rewriter);
    let saves = saves::plan(&mut machine, config, rewriter, start, &copies)?;
    let spares = spare::assign(&mut machine, config, rewriter)?;
    let frame = layout::lay_out(&machine, config, rewriter, &saves, spares, call_frame)?;
    if machine.convention.is_entry() {
        kernel::set_up(&mut machine, &frame, config, rewriter, start)?;
    } else if !config.definition.has("naked") {
        callable::wrap(&machine, &frame, &saves, rewriter, start)?;
    }
    whole_wave::move_helpers_down(&mut machine, &saves, rewriter);
    resolve_frame_indices(&machine, &frame, &saves, rewriter)?;
    spare::remove_slots(rewriter, &frame.spares);
    Ok(())
}

fn check_input(machine: &Machine, config: &Config, rewriter: &Rewriter) -> Result<()> {
    let function = rewriter.function();
    if let Some(id) = machine.usage.first_virtual {
        stage::require_scalar_allocation(function)?;
        return Err(stage::vectors_not_allocated(function, id));
    } else if stage::has_frame(function) && function.properties().number("frameInfo.stackSize") > Some(0) {
        let command = "llc -stop-before=prologepilog kernel.ll -o kernel.mir";
        let message = "this function's frame is laid out already.";
        return Err(Error::wrong_stage(function.line(), message, command));
    }
    let dynamic = function.properties().number("machineFunctionInfo.dynamicVGPRBlockSize") > Some(0);
    let in_blocks = config.feature("block-vgpr-csr") == Some(true) && !machine.convention.is_entry();
    if dynamic {
        return Err(Error::unsupported(function.line(), "dynamic VGPR allocation"));
    } else if in_blocks {
        return Err(Error::unsupported(function.line(), "callee saves in blocks (`block-vgpr-csr`)"));
    }
    Ok(())
}

/// Gives the most that any call asks for, which becomes part of the frame.
fn remove_call_frame_pseudos(rewriter: &mut Rewriter) -> Result<i64> {
    let mut largest = 0;
    for id in rewriter.function().select(is_call_marker) {
        let Some(amount @ 0..=0x7fff_ffff) = rewriter.function()[id].immediate(0) else {
            return Err(Error::invalid(rewriter.line_of(id), "expected the size of the call's frame"));
        };
        largest = largest.max(amount);
        rewriter.because_of(id, Reason::CallFrameReserved).remove(id);
    }
    Ok(largest)
}

fn resolve_frame_indices(
    machine: &Machine,
    frame: &FrameLayout,
    saves: &CalleeSaves,
    rewriter: &mut Rewriter,
) -> Result<()> {
    let restored: RegisterSet = saves.vectors.iter().map(|&(register, _)| register).collect();
    let mut repeats = Repeats::default();
    for at in 0..rewriter.function().blocks().len() {
        let function = rewriter.function();
        if !function.instructions_in(&function.blocks()[at]).any(|(_, each)| each.has_frame_index()) {
            continue;
        }
        let block = Scavenger::new(function, at, machine.callee_saved - restored, restored);
        let mut scc = SccLiveness::default();
        for (position, &(id, ref instruction)) in block.code.iter().enumerate() {
            if !instruction.has_frame_index() {
                continue;
            } else if instruction.is_debug() {
                let base = frame.base.map_or("$noreg".to_owned(), |base| base.to_string());
                debug_values::resolve(rewriter, id, |object| (base.clone(), object.offset));
                continue;
            }
            let kind = pseudo::kind(instruction);
            let keeps_scc =
                kind == Some(PseudoKind::WholeWave) && scc.before(&block, position, rewriter.function());
            repeats.replace(rewriter, id, keeps_scc, &mut |rewriter| {
                let mut site = CodeSite::at(machine, frame, rewriter, &block, position);
                resolve(&mut site, id, keeps_scc)?;
                Ok(kind.is_some() && !site.has_looked_around())
            })?;
        }
    }
    Ok(())
}

fn resolve(site: &mut CodeSite, id: InstructionId, keeps_scc: bool) -> Result<()> {
    match Spill::read(site.rewriter, id)? {
        Some(spill) => {
            match spill.kind {
                _ if spill.undefined => site.because(Reason::NothingToSave { register: spill.register }),
                PseudoKind::Scalar => scalar_spills::lower(site, &spill)?,
                PseudoKind::Vector => scratch::transfer(site, &spill, site.base_of(spill.slot), None)?,
                PseudoKind::WholeWave => whole_wave::spill(site, &spill, keeps_scc)?,
            }
            site.rewriter.remove(id);
        }
        None => addresses::resolve(site, id)?,
    }
    emergency::give_back(site)
}

fn bookkeeping(rewriter: &mut Rewriter) -> &mut Rewriter {
    rewriter.because(Cause::FUNCTION, Reason::Bookkeeping)
}
