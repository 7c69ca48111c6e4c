//! Gives physical registers to the virtual VGPRs whose lanes hold spilled SGPRs. In LLVM a second
//! run of the allocator does this, between `si-lower-sgpr-spills` and `prologepilog`.

use std::fmt;

use memchr::memchr_iter;
use serde::Serialize;

use super::clobbered_vgprs;
use crate::mir::{Function, InstructionId};
use crate::trace::{Cause, Change, Place, Rewriter, Trace};

const VGPRS: usize = 256;

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename = "lane-register-assigned", rename_all = "camelCase")]
struct Assigned {
    register: String,
    crosses_calls: bool,
}

pub(super) fn assign_registers(rewriter: &mut Rewriter) {
    let (function, holders) = (rewriter.function(), holders(rewriter.trace()));
    let crosses_calls = function.properties().flag("frameInfo.hasCalls");
    let used = if holders.is_empty() { [false; VGPRS] } else { used_vgprs(function) };
    let is_clobbered = clobbered_vgprs();
    let free = (0..VGPRS).filter(|&vgpr| !(used[vgpr] || crosses_calls && is_clobbered(vgpr)));
    for (Holder { name, mentions }, vgpr) in holders.into_iter().zip(free) {
        let register = format!("$vgpr{vgpr}");
        let reason = Assigned { register: register.clone(), crosses_calls };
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

struct Holder {
    name: String,
    mentions: Vec<InstructionId>,
}

/// The virtual registers. The allocator writes none, and the lowering one to an instruction.
fn holders(trace: &Trace) -> Vec<Holder> {
    let mut holders = Vec::<Holder>::new();
    for (id, instruction) in
        trace.after.instructions().filter(|(id, _)| id.index() >= trace.before.id_count())
    {
        let Some((_, name, _)) = split_virtual(instruction.text()) else { continue };
        match holders.iter_mut().find(|holder| holder.name == name) {
            Some(holder) => holder.mentions.push(id),
            None => holders.push(Holder { name: name.to_owned(), mentions: vec![id] }),
        }
    }
    holders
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

/// The back end writes no tuple of VGPRs.
fn used_vgprs(function: &Function) -> [bool; VGPRS] {
    let mut used = [false; VGPRS];
    for text in function.instructions().map(|(_, instruction)| instruction.text()) {
        for number in memchr_iter(b'$', text.as_bytes()).filter_map(|at| text[at..].strip_prefix("$vgpr")) {
            if let Ok(vgpr) = number[..number.bytes().take_while(u8::is_ascii_digit).count()].parse::<u8>() {
                used[usize::from(vgpr)] = true;
            }
        }
    }
    used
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
