//! Hands an allocation to the target's ordinary lowerings.

use super::backend::Frame;
use super::code::Operation;
use super::emit::Emitter;
use super::liveness::Flow;
use super::steps::{Event, Score};
use super::{Allocated, Allocation};
use crate::mir::{FrameIndex, InstructionId, Module};
use crate::trace::{Cause, Change, Rewriter, Trace};
use crate::{Lowering, Result, Session};

/// A program as MIR, before and after its spills are lowered.
pub struct Listing {
    /// Holds the MIR that the allocator wrote.
    pub session: Session,
    /// One for each function. Each trace starts with the allocator's steps, which change nothing.
    pub lowerings: Vec<Lowering>,
    /// By function and instruction, the source line.
    lines: Vec<Vec<u32>>,
    /// By function and instruction, see [`Self::original`].
    originals: Vec<Vec<Option<InstructionId>>>,
}

impl Allocation {
    pub fn lower(&self) -> Result<Listing> {
        let (text, lines) = self.emit();
        let session = Session::new(Module::read(text, 1)?, Default::default());
        let lower = |(index, allocated)| self.lower_function(&session, index, allocated);
        let lowerings: Vec<Lowering> = self.functions.iter().enumerate().map(lower).collect::<Result<_>>()?;
        let originals = lowerings.iter().map(|lowering| originals(&lowering.trace)).collect();
        Ok(Listing { session, lowerings, lines, originals })
    }

    /// The MIR before any lowering, and the source line of each of its instructions.
    pub fn emit(&self) -> (String, Vec<Vec<u32>>) {
        let (backend, program) = (self.compiled.backend, &self.compiled.program);
        let frames = self.frames();
        let mut text = backend.module(program, &frames);
        let lines = self.functions.iter().zip(&frames).map(|(Allocated { banks, code, .. }, frame)| {
            Emitter { backend, program, banks, frame, code, flow: Flow::new(code) }.document(&mut text)
        });
        let lines = lines.collect();
        (text, lines)
    }

    fn frames(&self) -> Vec<Frame<'_>> {
        let program = &self.compiled.program;
        let (mut called, mut read_only) = (vec![false; program.signatures.len()], true);
        let mut widest_calls = vec![None; program.functions.len()];
        for (code, widest) in program.functions.iter().zip(&mut widest_calls) {
            for statement in &code.statements {
                read_only &= !matches!(statement.operation, Operation::Store { .. });
                if let Operation::Call { callee, arguments, .. } = &statement.operation {
                    read_only &= callee.index() < program.functions.len();
                    called[callee.index()] = true;
                    *widest = Some(arguments.len()).max(*widest);
                }
            }
        }
        let frame = |index: usize| Frame {
            signature: &program.signatures[index],
            is_root: !called[index],
            widest_call: widest_calls[index],
            read_only,
            slots: &self.functions[index].slots,
        };
        (0..self.functions.len()).map(frame).collect()
    }

    fn lower_function(&self, session: &Session, index: usize, allocated: &Allocated) -> Result<Lowering> {
        let (target, backend) = (self.compiled.target, self.compiled.backend);
        let function = session.module.functions()[index].read()?;
        let config = session.config(&function);
        let mut rewriter = Rewriter::new(function);
        allocated.record_steps(&mut rewriter);
        let passes: Vec<_> =
            target.about().passes.iter().filter(|pass| backend.passes().contains(&pass.name)).collect();
        for (position, pass) in passes.iter().enumerate() {
            if position > 0 {
                backend.between_passes(&mut rewriter);
            }
            target.lower(pass, &config, &mut rewriter)?;
        }
        Ok(Lowering { config, passes, trace: rewriter.finish() })
    }
}

impl Allocated {
    /// The slot of the source's variable of this name, if it has one.
    pub fn slot_of(&self, name: &str) -> Option<FrameIndex> {
        let holds = |slot: &super::Slot| slot.values.iter().any(|value| **value == *name);
        self.slots.iter().position(holds).map(|index| FrameIndex(index as i32))
    }

    fn record_steps(&self, rewriter: &mut Rewriter) {
        let slots = self
            .slots
            .iter()
            .zip(0..)
            .flat_map(|(slot, index)| slot.values.iter().map(move |name| (name, index)));
        let slots: rustc_hash::FxHashMap<_, _> = slots.collect();
        for step in &self.steps {
            let spilled = match &step.event {
                Event::Clobbered { value }
                | Event::ActualSpill { value }
                | Event::Evict { value, stored: true, .. } => Some(value),
                Event::Victim(choice) if !matches!(choice.victim().score, Score::Cost { .. }) => {
                    Some(&choice.victim().value)
                }
                _ => None,
            };
            let frame_index =
                spilled.and_then(|value| slots.get(&value.text)).map(|&index| FrameIndex(index));
            rewriter.because(Cause { instruction: None, frame_index }, step.event.clone());
        }
    }
}

impl Listing {
    /// The whole file, fully lowered.
    pub fn output(&self) -> String {
        self.session.module.print(|index, out| self.lowerings[index].trace.after.print(out))
    }

    /// The instruction that the allocator wrote and that this one is, or was made from.
    pub fn original(&self, function: usize, id: InstructionId) -> Option<InstructionId> {
        *self.originals.get(function)?.get(id.index())?
    }

    /// The source line that an instruction of either side comes from. A prologue has none.
    pub fn source_line(&self, function: usize, id: InstructionId) -> Option<u32> {
        self.lines.get(function)?.get(self.original(function, id)?.index()).copied()
    }
}

fn originals(trace: &Trace) -> Vec<Option<InstructionId>> {
    let mut originals: Vec<_> =
        (0..trace.before.id_count() as u32).map(|id| Some(InstructionId(id))).collect();
    // Ids are handed out in the order of insertion.
    let insertions = trace.changes().filter(|(_, change)| matches!(change, Change::Inserted { .. }));
    originals.extend(insertions.map(|(decision, _)| decision.cause.instruction));
    originals
}
