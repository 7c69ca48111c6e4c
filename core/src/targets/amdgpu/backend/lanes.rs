//! Gives physical registers to the virtual VGPRs whose lanes hold spilled SGPRs. In LLVM a second
//! run of the allocator does this, between `si-lower-sgpr-spills` and `prologepilog`.

use std::fmt;

use memchr::memchr_iter;
use serde::Serialize;

use super::clobbered_by_call;
use crate::mir::{Function, InstructionId};
use crate::targets::amdgpu::mentions::RegisterMentions;
use crate::targets::amdgpu::registers::{Bank, Register, RegisterSet};
use crate::trace::{Cause, Change, Place, Rewriter, Trace};

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename = "lane-register-assigned", rename_all = "camelCase")]
struct LaneRegisterAssigned {
    register: String,
    crosses_calls: bool,
}

pub(super) fn assign_registers(rewriter: &mut Rewriter) {
    let (function, virtuals) = (rewriter.function(), virtuals(rewriter.trace()));
    let crosses_calls = function.properties().flag("frameInfo.hasCalls");
    let mut taken = if virtuals.is_empty() { RegisterSet::default() } else { used_registers(function) };
    if crosses_calls {
        taken |= clobbered_by_call();
    }
    let free = (0..Bank::Vgpr.size()).map(Register::vgpr).filter(|&vgpr| !taken.overlaps(vgpr));
    for (VirtualVgpr { name, mentions }, vgpr) in virtuals.into_iter().zip(free) {
        let register = vgpr.to_string();
        let reason = LaneRegisterAssigned { register: register.clone(), crosses_calls };
        for id in mentions {
            let text = renamed(rewriter.function()[id].text(), &register);
            // The instruction's own reason is still the one worth reading.
            let cause = rewriter.cause_of(id);
            match rewriter.trace().decision_of(id).map(|decision| decision.reason.clone()) {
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

struct VirtualVgpr {
    name: String,
    mentions: Vec<InstructionId>,
}

/// The virtual registers. The allocator writes none, and the lowering one to an instruction.
fn virtuals(trace: &Trace) -> Vec<VirtualVgpr> {
    let mut virtuals = Vec::<VirtualVgpr>::new();
    for (id, instruction) in
        trace.after.instructions().filter(|(id, _)| id.index() >= trace.before.id_count())
    {
        let Some((_, name, _)) = split_virtual(instruction.text()) else { continue };
        match virtuals.iter_mut().find(|known| known.name == name) {
            Some(known) => known.mentions.push(id),
            None => virtuals.push(VirtualVgpr { name: name.to_owned(), mentions: vec![id] }),
        }
    }
    virtuals
}

/// The text before the first `%7` or `%7:vgpr_32`, its number, and the text after it.
fn split_virtual(text: &str) -> Option<(&str, &str, &str)> {
    let bytes = text.as_bytes();
    let at = memchr_iter(b'%', bytes).find(|&at| bytes.get(at + 1).is_some_and(u8::is_ascii_digit))?;
    let rest = &text[at + 1..];
    let (name, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    Some((&text[..at], name, rest.strip_prefix(":vgpr_32").unwrap_or(rest)))
}

fn renamed(mut text: &str, register: &str) -> String {
    let mut renamed = String::with_capacity(2 * text.len());
    while let Some((before, _, after)) = split_virtual(text) {
        renamed.extend([before, register]);
        text = after;
    }
    renamed + text
}

fn used_registers(function: &Function) -> RegisterSet {
    let mut used = RegisterSet::default();
    for (_, instruction) in function.instructions() {
        RegisterMentions::of(instruction).for_each(|(register, _)| used.insert(register));
    }
    used
}

/// A placement in a lane of the virtual register, restated for the physical one.
fn moved(change: &Change, name: &str, physical: &str) -> Option<Change> {
    let Change::Placed { frame_index, place: Place::Lane { part, register, lane, lanes } } = change else {
        return None;
    };
    if register.strip_prefix('%') != Some(name) {
        return None;
    }
    let place = Place::Lane { part: *part, register: physical.into(), lane: *lane, lanes: *lanes };
    Some(Change::Placed { frame_index: *frame_index, place })
}

/// A whole-wave register is reserved, which also tells the prologue to save its inactive lanes.
fn reserve(rewriter: &mut Rewriter, register: &str) {
    const KEY: &str = "machineFunctionInfo.wwmReservedRegs";
    let listed = crate::mir::yaml::items(rewriter.function().properties().raw(KEY).unwrap_or_default());
    let registers: Vec<String> = listed.map(str::to_owned).chain([format!("'{register}'")]).collect();
    rewriter.set_property(KEY, format_args!("[ {} ]", registers.join(", ")));
}

impl fmt::Display for LaneRegisterAssigned {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let which = if self.crosses_calls { "free one that survives a call" } else { "free one" };
        write!(f, "The lanes need a real VGPR, and take {}, the first {which}.", self.register)
    }
}
