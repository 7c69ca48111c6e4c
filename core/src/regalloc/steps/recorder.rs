//! Collects the steps, and lets the student overrule a choice.

use super::{AllocatorStep, Candidate, Overrule, StepEvent, VictimChoice};
use crate::regalloc::{VariableId, WorkingCode};

/// One function's steps so far. Every victim is chosen through it.
#[derive(Clone)]
pub(in crate::regalloc) struct Recorder<'a> {
    pub steps: Vec<AllocatorStep>,
    pub round: usize,
    overrules: Vec<&'a Overrule>,
    decisions: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(overrules: Vec<&'a Overrule>) -> Self {
        Self { steps: Vec::new(), round: 0, overrules, decisions: 0 }
    }

    pub fn record(&mut self, code: &WorkingCode, statement: Option<usize>, event: StepEvent) {
        let line = statement.map(|index| code.statements[index].line);
        self.steps.push(AllocatorStep { round: self.round, statement, line, event, table: None });
    }

    /// Records a choice among candidates, best first, and returns the victim.
    pub fn choose(
        &mut self,
        code: &WorkingCode,
        statement: Option<usize>,
        needed_by: Option<VariableId>,
        candidates: Vec<Candidate>,
    ) -> Option<VariableId> {
        let decision = self.decisions;
        let overrule = self.overrules.iter().rfind(|overrule| overrule.decision == decision);
        let position = |overrule: &&Overrule| {
            candidates.iter().position(|candidate| *candidate.value.text == overrule.victim)
        };
        let chosen = overrule.and_then(position).unwrap_or(0);
        let victim = candidates.get(chosen)?.value.id;
        self.decisions += 1;
        let needed_by = needed_by.map(|value| code.name(value));
        let choice = VictimChoice { decision, needed_by, candidates, chosen };
        self.record(code, statement, StepEvent::Victim(choice));
        Some(victim)
    }
}
