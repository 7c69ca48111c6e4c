//! Gives physical registers to the virtual VGPRs whose lanes hold spilled SGPRs. In LLVM a second
//! run of the allocator does this, between `si-lower-sgpr-spills` and `prologepilog`.

use std::fmt;

use serde::Serialize;

use super::clobbered_vgprs;
use crate::allocate::machine::number;
use crate::mir::{Function, InstructionId};
use crate::trace::{Cause, Change, Place, Rewriter};

const VGPRS: usize = 256;

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename = "lane-register-assigned", rename_all = "camelCase")]
struct Assigned {
    register: String,
    crosses_calls: bool,
}

pub(super) fn assign_registers(rewriter: &mut Rewriter) {
    let function = rewriter.function();
    let crosses_calls = function.properties().flag("frameInfo.hasCalls");
    let (holders, used) = survey(function);
    let is_clobbered = clobbered_vgprs();
    let free = (0..VGPRS).filter(|&vgpr| !(used[vgpr] || crosses_calls && is_clobbered(vgpr)));
    for (Holder { name, mentions }, vgpr) in holders.into_iter().zip(free) {
        let register = format!("$vgpr{vgpr}");
        let reason = Assigned { register: register.clone(), crosses_calls };
        for &id in &mentions {
            let instruction = &rewriter.function()[id];
            let virtuals = instruction.operands().filter(|operand| operand.virtual_register().is_some());
            let text = virtuals.fold(instruction.text().to_owned(), |text, operand| {
                text.replacen(operand.value, &register, 1)
            });
            // The instruction's own reason is still the one worth reading.
            let (cause, earlier) = (
                rewriter.cause_of(id),
                rewriter.trace().decision_of(id).map(|decision| decision.reason.clone()),
            );
            match earlier {
                Some(earlier) => rewriter.because(cause, earlier),
                None => rewriter.because(cause, reason.clone()),
            }
            .rewrite(id, text);
        }
        let lanes: Vec<_> =
            rewriter.trace().changes().filter_map(|(_, change)| moved(change, &name, &register)).collect();
        rewriter.because(Cause::FUNCTION, reason);
        lanes.into_iter().for_each(|change| rewriter.apply(change));
        reserve(rewriter, &register);
    }
    if rewriter.function().properties().raw("registers").is_some() {
        rewriter.set_property("registers", "[]");
        rewriter.set_property("noVRegs", true);
    }
}

struct Holder {
    name: String,
    mentions: Vec<InstructionId>,
}

/// The virtual registers, and which VGPRs are taken.
fn survey(function: &Function) -> (Vec<Holder>, [bool; VGPRS]) {
    let (mut holders, mut used) = (Vec::<Holder>::new(), [false; VGPRS]);
    for (id, instruction) in function.instructions() {
        for operand in instruction.operands() {
            if let Some(vgpr) = number(&operand).filter(|_| operand.value.starts_with("$vgpr")) {
                used[usize::from(vgpr)] = true;
            }
        }
        let Some(register) = instruction.operands().find_map(|operand| operand.virtual_register()) else {
            continue;
        };
        match holders.iter_mut().find(|holder| holder.name == register.name) {
            Some(holder) => holder.mentions.push(id),
            None => holders.push(Holder { name: register.name.to_owned(), mentions: vec![id] }),
        }
    }
    (holders, used)
}

/// A placement in a lane of the virtual register, restated for the physical one.
fn moved(change: &Change, name: &str, physical: &str) -> Option<Change> {
    let Change::Placed { frame_index, place: Place::Lane { part, register, lane, lanes } } = change else {
        return None;
    };
    let place = Place::Lane { part: *part, register: physical.into(), lane: *lane, lanes: *lanes };
    (register.strip_prefix('%') == Some(name)).then_some(Change::Placed { frame_index: *frame_index, place })
}

/// A whole-wave register is reserved, which also tells the prologue to save its inactive lanes.
fn reserve(rewriter: &mut Rewriter, register: &str) {
    const KEY: &str = "machineFunctionInfo.wwmReservedRegs";
    let listed = crate::mir::yaml::items(rewriter.function().properties().raw(KEY).unwrap_or_default());
    let registers: Vec<String> = listed.map(str::to_owned).chain([format!("'{register}'")]).collect();
    rewriter.set_property(KEY, format_args!("[ {} ]", registers.join(", ")));
}

impl fmt::Display for Assigned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let which = if self.crosses_calls { "free one that survives a call" } else { "free one" };
        write!(f, "The lanes need a real VGPR, and take {}, the first {which}.", self.register)
    }
}
