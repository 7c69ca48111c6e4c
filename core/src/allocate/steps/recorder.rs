//! Collects the steps, and lets the student overrule a choice.

use super::{Candidate, Choice, Event, Overrule, Step};
use crate::allocate::code::{Code, Value};

/// One function's steps so far. Every victim is chosen through it.
#[derive(Clone)]
pub(in crate::allocate) struct Recorder<'a> {
    pub steps: Vec<Step>,
    pub round: usize,
    overrules: Vec<&'a Overrule>,
    decisions: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(overrules: &'a [Overrule], function: usize) -> Self {
        let overrules = overrules.iter().filter(|overrule| overrule.function == function).collect();
        Self { steps: Vec::new(), round: 0, overrules, decisions: 0 }
    }

    pub fn record(&mut self, code: &Code, statement: Option<usize>, event: Event) {
        let line = statement.map(|index| code.statements[index].line);
        self.steps.push(Step { round: self.round, statement, line, event, table: None });
    }

    /// Records a choice among candidates, best first, and returns the victim.
    pub fn choose(
        &mut self,
        code: &Code,
        statement: Option<usize>,
        needed_by: Option<Value>,
        candidates: Vec<Candidate>,
    ) -> Option<Value> {
        let decision = self.decisions;
        let overrule = self.overrules.iter().rfind(|overrule| overrule.decision == decision);
        let position = |overrule: &&Overrule| {
            candidates.iter().position(|candidate| *candidate.value.text == overrule.victim)
        };
        let chosen = overrule.and_then(position).unwrap_or(0);
        let victim = Value(candidates.get(chosen)?.value.id);
        self.decisions += 1;
        let needed_by = needed_by.map(|value| code.name(value));
        self.record(code, statement, Event::Victim(Choice { decision, needed_by, candidates, chosen }));
        Some(victim)
    }
}
