//! Finds registers for the temporaries of a block's patches, working from its end as LLVM does.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::FramePlan;
use super::access::REACH;
use super::patch::{Patch, PatchLine, PatchText};
use super::reason::FrameReason;
use super::registers::{Effects, Register, RegisterSet};
use crate::flow::{Control, Graph};
use crate::mir::{FrameIndex, Function, InstructionId, Position};
use crate::targets::emit::SETUP;
use crate::targets::scavenger::LOOK_BACK;
use crate::targets::shared::is_call_marker;
use crate::trace::Cause;
use crate::{Error, Result};

/// Argument registers come first, and the return address last.
const CANDIDATES: [RangeInclusive<u8>; 6] = [10..=17, 5..=7, 28..=31, 8..=9, 18..=27, 1..=1];

/// An instruction of the block as it will be.
struct PlannedInstruction {
    /// Those of the text that it keeps from the function.
    kept: Effects,
    /// With the index of its patch.
    line: Option<(usize, PatchLine)>,
    /// It fills this emergency slot, which is free before it.
    fills: Option<FrameIndex>,
}

struct ScratchSearch<'a, 'b> {
    plan: &'a FramePlan<'a>,
    function: &'a Function,
    patches: &'a mut [&'b mut Patch],
    /// The steps ahead of the current one in order, and those after it in reverse.
    earlier: Vec<PlannedInstruction>,
    later: Vec<PlannedInstruction>,
    live: RegisterSet,
    full_slots: Vec<FrameIndex>,
}

/// `patches` are those of the block at position `at`. Of two at one place, the earlier comes first.
pub fn assign(plan: &FramePlan, function: &Function, at: usize, patches: &mut [&mut Patch]) -> Result<()> {
    if !patches.iter().flat_map(|patch| &patch.lines).any(has_temporary) {
        return Ok(());
    }
    let (live, earlier) = (live_out(plan, function, at)?, steps(function, at, patches));
    let mut search =
        ScratchSearch { plan, function, patches, earlier, later: Vec::new(), live, full_slots: Vec::new() };
    while let Some(mut step) = search.earlier.pop() {
        let Effects { read, written } = step.effects();
        search.live = (search.live - written) | read;
        search.full_slots.retain(|&slot| Some(slot) != step.fills);
        while let Some((patch, source)) = step.unassigned_source() {
            search.serve(&mut step, patch, source)?;
        }
        search.later.push(step);
    }
    for (patch, line) in search.later.into_iter().rev().filter_map(|step| step.line) {
        patches[patch].lines.push(line);
    }
    Ok(())
}

impl ScratchSearch<'_, '_> {
    /// Gives a register to the temporary that `user` is the last to read.
    fn serve(&mut self, user: &mut PlannedInstruction, patch: usize, source: usize) -> Result<()> {
        let Some((_, line)) = &user.line else { return Ok(()) };
        let temporary = line.sources[source].0;
        let is_start = |step: &PlannedInstruction| {
            let line = step.line.as_ref().map(|(_, line)| line);
            line.is_some_and(|line| {
                line.result == Some(temporary) && line.sources.iter().all(|it| it.0 != temporary)
            })
        };
        let mut start =
            self.earlier.iter().rposition(is_start).expect("a temporary is set before it is read");
        let busy =
            self.earlier[start..].iter().fold(self.plan.survey.reserved, |busy, step| busy | step.touched());
        let register = match (busy | self.live).first_outside(candidates()) {
            Some(free) => free,
            None => {
                let borrowed = self.borrow(start, busy | user.touched(), patch)?;
                start += 1;
                borrowed
            }
        };
        if let Some((_, line)) = &mut user.line {
            line.sources[source].1 = true;
        }
        if let Some((_, line)) = &mut self.earlier[start].line {
            line.scavenged = Some(register);
        }
        for (_, line) in self.earlier[start..].iter_mut().chain([user]).filter_map(|step| step.line.as_mut())
        {
            line.registers().filter(|own| **own == temporary).for_each(|own| *own = register);
        }
        self.live.insert(register);
        Ok(())
    }

    /// Parks the register that the code up to `start` has left alone the longest, from as early as it is of use.
    fn borrow(&mut self, start: usize, mut busy: RegisterSet, patch: usize) -> Result<Register> {
        let is_setup =
            |step: &PlannedInstruction| step.line.as_ref().is_some_and(|(_, line)| line.flag == SETUP);
        let in_prologue = self.earlier.last().is_some_and(is_setup);
        let (mut survivor, mut from, mut patience) = (None, start, LOOK_BACK);
        for (at, step) in self.earlier[..=start].iter().enumerate().rev() {
            busy |= step.touched();
            if is_setup(step) && !in_prologue {
                break;
            }
            let Some(idle) = busy.first_outside(survivor.into_iter().chain(candidates())) else { break };
            (survivor, patience) = (Some(idle), patience - 1);
            if patience == 0 {
                break;
            }
            if step.line.as_ref().is_some_and(|(_, line)| has_temporary(line)) {
                (from, patience) = (at, LOOK_BACK);
            }
        }
        let line = self.patches[patch].replaces.map_or(self.function.line(), |id| self.function.line_of(id));
        let stuck =
            || Error::unsupported(line, "a far offset with no free register or emergency slot in reach");
        let slot = self.plan.layout.emergency_slots.iter().find(|slot| !self.full_slots.contains(slot));
        let (Some(register), Some(&slot), false) = (survivor, slot, in_prologue) else { return Err(stuck()) };
        let first_patch = self.earlier[from].line.as_ref().map_or(patch, |&(patch, _)| patch);
        let store = self.park(false, register, slot, first_patch).ok_or_else(stuck)?;
        let reload = self.park(true, register, slot, patch).ok_or_else(stuck)?;
        self.earlier.insert(from, PlannedInstruction { fills: Some(slot), ..store });
        self.later.push(reload);
        self.full_slots.push(slot);
        Ok(register)
    }

    fn park(
        &mut self,
        is_load: bool,
        register: Register,
        slot: FrameIndex,
        at: usize,
    ) -> Option<PlannedInstruction> {
        let address = self.plan.locate(self.function.frame().get(slot)?);
        if !REACH.contains(&address.offset.bytes) {
            return None;
        }
        let patch = &mut self.patches[at];
        (patch.flag, patch.location) = ("", None);
        let cause = Cause { instruction: patch.replaces, frame_index: Some(slot) };
        patch.because(cause, FrameReason::Parked { register, slot });
        patch.transfer(is_load, (register, true), (address.base, false), address.offset.bytes, slot);
        Some(PlannedInstruction {
            kept: Effects::default(),
            line: Some((at, patch.lines.pop()?)),
            fills: None,
        })
    }
}

impl PlannedInstruction {
    fn effects(&self) -> Effects {
        let mut effects = self.kept;
        if let Some((_, line)) = &self.line {
            effects.read.extend(line.sources.iter().map(|source| source.0));
            effects.written.extend(line.result);
        }
        effects
    }

    fn touched(&self) -> RegisterSet {
        let Effects { read, written } = self.effects();
        read | written
    }

    fn unassigned_source(&self) -> Option<(usize, usize)> {
        let (patch, line) = self.line.as_ref()?;
        Some((*patch, line.sources.iter().position(|source| matches!(source.0, Register::Temporary(_)))?))
    }
}

/// Takes the lines out of the patches, and puts them among the block's own instructions.
fn steps(function: &Function, at: usize, patches: &mut [&mut Patch]) -> Vec<PlannedInstruction> {
    let block = &function.blocks()[at];
    let own = |id: Option<InstructionId>| id.map_or(Effects::default(), |id| Effects::of(&function[id]));
    let (mut steps, mut ahead_of) = (Vec::new(), FxHashMap::<_, Vec<usize>>::default());
    for (index, patch) in patches.iter().enumerate() {
        let next = if let Position::Before(id) = patch.position { Some(id) } else { None };
        ahead_of.entry(next).or_default().push(index);
    }
    for id in function.instructions_in(block).map(|(id, _)| Some(id)).chain([None]) {
        // LLVM takes a register that a debug value names to be in use.
        let mut stays = id.is_some_and(|id| !is_call_marker(&function[id]));
        for &index in ahead_of.get(&id).into_iter().flatten() {
            let patch = &mut patches[index];
            stays &= patch.replaces.is_none();
            for line in std::mem::take(&mut patch.lines) {
                let kept =
                    if matches!(line.text, PatchText::Around(..)) { own(id) } else { Effects::default() };
                steps.push(PlannedInstruction { kept, line: Some((index, line)), fills: None });
            }
        }
        if stays {
            steps.push(PlannedInstruction { kept: own(id), line: None, fills: None });
        }
    }
    steps
}

fn live_out(plan: &FramePlan, function: &Function, at: usize) -> Result<RegisterSet> {
    let (block, control) = (&function.blocks()[at], |instruction: &_| plan.config.control(instruction));
    let successors = Graph::successors_of(function, at, &control);
    if !successors.is_empty() && !function.properties().flag("tracksRegLiveness") {
        return Err(Error::unsupported(block.line, "a far offset in a function without `tracksRegLiveness`"));
    }
    // A preserved register that is never saved holds the caller's value throughout.
    let mut live: RegisterSet = plan.survey.preserved.iter().copied().collect();
    if !function.last_code(block).is_some_and(|(_, last)| control(last) == Control::Return) {
        live = live - plan.layout.saved().collect();
    }
    Ok(successors
        .into_iter()
        .fold(live, |live, next| live | RegisterSet::live_into(&function.blocks()[next])))
}

fn has_temporary(line: &PatchLine) -> bool {
    line.names(|register| matches!(register, Register::Temporary(_)))
}

fn candidates() -> impl Iterator<Item = Register> {
    CANDIDATES.into_iter().flatten().map(Register::X)
}
