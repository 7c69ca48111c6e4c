//! Hands an allocation to the target's ordinary lowerings.

use super::Allocation;
use super::emit::MirWriter;
use super::program::Operation;
use crate::Result;
use crate::backend::FunctionFacts;
use crate::engine::Shown;
use crate::mir::{FrameIndex, InstructionId, Module, SourceLine, SourceMap, Text};
use crate::regalloc::steps::{Score, StepEvent};
use crate::regalloc::{AllocatedFunction, StatementFlow};
use crate::session::{Lowering, Session, run_passes};
use crate::trace::{Cause, Rewriter, Trace};

/// A program as MIR, before and after its spills are lowered.
pub struct LoweredProgram {
    /// Holds the MIR that the allocator wrote.
    session: Session,
    /// One for each function. Each trace starts with the allocator's steps, which change nothing.
    pub lowerings: Vec<Lowering>,
    source_map: SourceMap,
}

impl Allocation {
    pub fn lower(&self) -> Result<LoweredProgram> {
        let (text, lines) = self.emit();
        let session = Session::new(Module::read(text, 1)?, Default::default());
        let lower = |(index, allocated)| self.lower_function(&session, index, allocated);
        let lowerings: Vec<Lowering> = self.functions.iter().enumerate().map(lower).collect::<Result<_>>()?;
        let mut source_map = SourceMap::default();
        for (Lowering { trace, .. }, lines) in lowerings.iter().zip(lines) {
            for ((id, _), line) in trace.before.instructions().zip(lines) {
                source_map.push(trace.before.line_of(id), SourceLine { file: None, line, column: 0 });
            }
        }
        Ok(LoweredProgram { session, lowerings, source_map })
    }

    /// The lowered program for the machine's assembler, where the back end can print one.
    pub fn assembly(&self, lowered: &LoweredProgram) -> Option<String> {
        let functions: Vec<_> = lowered.lowerings.iter().map(|lowering| &lowering.trace.after).collect();
        self.compiled.backend.assembly(&functions, self.compiled.program.uses_memory())
    }

    /// The MIR before any lowering, and the source line of each of its instructions.
    pub fn emit(&self) -> (String, Vec<Vec<u32>>) {
        let (backend, program) = (self.compiled.backend, &self.compiled.program);
        let all_facts = self.all_facts();
        let mut text = backend.module(&program.signatures, &all_facts);
        let mut lines = Vec::new();
        for (index, AllocatedFunction { offers, code, .. }) in self.functions.iter().enumerate() {
            let (source, facts, flow) =
                (&program.functions[index], &all_facts[index], StatementFlow::new(code));
            let signatures = &program.signatures;
            lines.push(
                MirWriter { backend, signatures, source, offers, facts, code, flow }.document(&mut text),
            );
        }
        (text, lines)
    }

    fn all_facts(&self) -> Vec<FunctionFacts<'_>> {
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
        let facts = |index: usize| FunctionFacts {
            signature: &program.signatures[index],
            is_root: !called[index],
            widest_call: widest_calls[index],
            diverges: program.functions[index].diverges,
            read_only,
            slots: &self.functions[index].slots,
        };
        (0..self.functions.len()).map(facts).collect()
    }

    fn lower_function(
        &self,
        session: &Session,
        index: usize,
        allocated: &AllocatedFunction,
    ) -> Result<Lowering> {
        let (target, backend) = (self.compiled.target, self.compiled.backend);
        let function = session.module.functions()[index].read()?;
        let config = session.config(&function);
        let mut rewriter = Rewriter::new(function);
        record_steps(allocated, &mut rewriter);
        let passes: Vec<_> =
            target.about().passes.iter().filter(|pass| backend.passes().contains(&pass.name)).collect();
        run_passes(&passes, &config, &mut rewriter, &|rewriter| backend.between_passes(rewriter))?;
        Ok(Lowering { config, passes, trace: rewriter.finish() })
    }
}

fn record_steps(allocated: &AllocatedFunction, rewriter: &mut Rewriter) {
    let mut slots = rustc_hash::FxHashMap::default();
    for (slot, index) in allocated.slots.iter().zip(0..) {
        slots.extend(slot.values.iter().map(|name| (name, FrameIndex(index))));
    }
    for step in &allocated.steps {
        let spilled = match &step.event {
            StepEvent::Clobbered { value }
            | StepEvent::Cornered { value }
            | StepEvent::ActualSpill { value }
            | StepEvent::Evict { value, stored: true, .. } => Some(value),
            StepEvent::Victim(choice) if !matches!(choice.victim().score, Score::Cost { .. }) => {
                Some(&choice.victim().value)
            }
            _ => None,
        };
        let frame_index = spilled.and_then(|value| slots.get(&value.text)).copied();
        rewriter.because(Cause { instruction: None, frame_index }, step.event.clone());
    }
}

impl LoweredProgram {
    /// The whole file, as the allocator wrote it.
    pub fn input(&self) -> &Text {
        self.session.module.source()
    }

    /// The whole file, fully lowered.
    pub fn output(&self) -> String {
        self.session.module.print(|index, out| self.lowerings[index].trace.after.print(out))
    }

    /// Each function, for the panes.
    pub fn shown(&self) -> impl Iterator<Item = Shown> {
        let titles = || ["allocated", "lowered"].map(str::to_owned);
        self.lowerings.iter().map(move |lowering| Shown::from(lowering.clone()).titled(titles()))
    }

    /// The source line that an instruction of either side comes from. A prologue has none.
    pub fn source_line(&self, function: usize, id: InstructionId) -> Option<u32> {
        self.source_line_in(&self.lowerings.get(function)?.trace, id)
    }

    pub(super) fn source_line_in(&self, trace: &Trace, id: InstructionId) -> Option<u32> {
        Some(self.source_map.get(trace.before.line_of(trace.original(id)?))?.line)
    }
}
