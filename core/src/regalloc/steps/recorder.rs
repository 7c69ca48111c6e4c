//! Collects the steps, and lets the student overrule a choice.

use arcstr::ArcStr;

use super::{AllocatorStep, Candidate, Overrule, StepEvent, Turn, VictimChoice};
use crate::regalloc::{VariableId, WorkingCode};

/// How many choices a turn lists.
const CHOICES: usize = 12;

/// One function's steps so far. Every victim is chosen through it.
#[derive(Clone)]
pub(in crate::regalloc) struct Recorder<'a> {
    pub steps: Vec<AllocatorStep>,
    pub round: usize,
    overrules: Vec<&'a Overrule>,
    decisions: usize,
    order: Vec<&'a str>,
    turns: usize,
    /// For the next step.
    turn: Option<Turn>,
}

impl<'a> Recorder<'a> {
    pub fn new(overrules: Vec<&'a Overrule>, order: Vec<&'a str>) -> Self {
        Self { steps: Vec::new(), round: 0, overrules, decisions: 0, order, turns: 0, turn: None }
    }

    pub fn record(&mut self, code: &WorkingCode, statement: Option<usize>, event: StepEvent) {
        let line = statement.map(|index| code.statements[index].line);
        self.steps.push(AllocatorStep {
            round: self.round,
            statement,
            line,
            event,
            table: None,
            turn: self.turn.take(),
        });
    }

    /// The position of the student's pick among what could be taken next. A node's name also picks its move.
    pub fn take_turn(&mut self, names: impl Iterator<Item = ArcStr>) -> Option<usize> {
        let (number, wanted) = (self.turns, self.order.get(self.turns));
        let mut choices: Vec<ArcStr> =
            names.take(if wanted.is_some() { usize::MAX } else { CHOICES }).collect();
        if choices.is_empty() {
            return None;
        }
        self.turns += 1;
        let is_wanted = |name: &ArcStr| {
            wanted.is_some_and(|wanted| wanted.split('=').all(|part| name.split('=').any(|own| own == part)))
        };
        let position = choices.iter().position(is_wanted);
        let chosen = position.unwrap_or(0).min(CHOICES - 1);
        choices.swap(chosen, position.unwrap_or(0));
        choices.truncate(CHOICES);
        self.turn = (choices.len() > 1).then_some(Turn { number, choices, chosen });
        position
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
