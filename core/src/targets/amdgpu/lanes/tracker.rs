//! The lane tracker of 2014, as it was and repaired: one cursor, which never lets a slot straddle
//! two VGPRs. It differs from today's lowering only in how lanes are handed out and kept alive.

use rustc_hash::FxHashMap;

use super::pool::{self, Carrier, Lane};
use crate::mir::{Draft, FrameIndex};
use crate::targets::Config;
use crate::targets::amdgpu::opcodes::S_NOP;
use crate::targets::amdgpu::{Machine, PseudoDirection, Reason, Register, code};
use crate::targets::emit::Emitter;
use crate::trace::Rewriter;
use crate::{Error, Result};

pub const AS_IT_WAS: &str = "lane-tracker-2014";
pub const REPAIRED: &str = "lane-tracker-2014-repaired";

pub fn lower(config: &Config, rewriter: &mut Rewriter, repaired: bool) -> Result<()> {
    let mut machine = Machine::of(config, rewriter.function())?;
    let wave_size = machine.subtarget.wave_size;
    let first_virtual = super::first_free_virtual(rewriter.function());
    let mut assigned: FxHashMap<FrameIndex, Vec<Lane>> = FxHashMap::default();
    let (mut virtuals, mut cursor) = (Vec::new(), 0);
    for id in super::scalar_spills(rewriter) {
        let Some(spill) = super::read_spill(rewriter, id)? else { continue };
        let slot = spill.slot;
        let takes_lanes =
            if repaired { !assigned.contains_key(&slot) } else { spill.direction == PseudoDirection::Save };
        if takes_lanes {
            let slot_dwords =
                rewriter.function().frame().get(slot).map_or(0, |object| (object.size / 4).min(32) as u32);
            let dwords = if repaired { slot_dwords } else { spill.register.dwords.into() };
            let rolls_over = !virtuals.is_empty() && cursor + dwords + u32::from(!repaired) > wave_size;
            if virtuals.is_empty() || rolls_over {
                virtuals.push(first_virtual.saturating_add(virtuals.len() as u32));
                cursor = 0;
            }
            let carrier = Carrier::Virtual(virtuals[virtuals.len() - 1]);
            let lanes: Vec<_> = (cursor..cursor + dwords).map(|index| Lane { carrier, index }).collect();
            let cursor_forgotten = rolls_over && !repaired;
            cursor = if cursor_forgotten { 0 } else { cursor + dwords };
            rewriter
                .because_of(id, Reason::LanesTracked { slot, spans: pool::spans(&lanes), cursor_forgotten });
            pool::place(rewriter, slot, &lanes, wave_size);
            assigned.insert(slot, lanes);
        }
        let lanes = assigned.get(&slot).filter(|lanes| lanes.len() >= spill.register.dwords.into());
        let Some(lanes) = lanes else {
            let message = format!("the 2014 lane tracker has seen no store of this much of {slot}");
            return Err(Error::invalid(rewriter.line_of(id), message));
        };
        let (after, cause) = (rewriter.function().after(id), rewriter.cause_of(id));
        super::moves::replace(&machine, rewriter, id, &spill, lanes);
        if spill.direction == PseudoDirection::Restore {
            rewriter.because(cause, Reason::LaneReadWait);
            Emitter::without_location(after).emit(rewriter, S_NOP.code::<Register>().with(2));
        }
    }
    keep_alive(rewriter, &virtuals, repaired)?;
    super::finish(&mut machine, rewriter, &virtuals, assigned.into_keys().collect())
}

/// Defines each VGPR at the entry and has `S_ENDPGM` read it, so the allocator never reuses it.
fn keep_alive(rewriter: &mut Rewriter, virtuals: &[u32], at_every_exit: bool) -> Result<()> {
    let function = rewriter.function();
    if virtuals.is_empty() {
        return Ok(());
    }
    let mut ends = function.select(|each| each.opcode() == "S_ENDPGM");
    if !at_every_exit {
        ends.truncate(1);
    }
    if ends.is_empty() {
        let line = code::returns(function).next().map_or(function.line(), |(id, _)| rewriter.line_of(id));
        return Err(Error::unsupported(
            line,
            "the 2014 lane tracker in a function with no S_ENDPGM to keep its VGPRs alive",
        ));
    }
    let start = function.start_of(&function.blocks()[0]);
    for carrier in virtuals.iter().map(|&number| Carrier::Virtual(number)) {
        super::define(rewriter, start, carrier, false);
        for &id in &ends {
            let mut end = Draft::from(&rewriter.function()[id]);
            end.arguments.push(format!("implicit {carrier}"));
            rewriter.because_of(id, Reason::CarrierKeptAlive { carrier }).rewrite(id, end);
        }
    }
    Ok(())
}
