//! The loop that linear scan and the graph colourings share: try to give every value a register, write
//! spill code for those that got none, and try again.
//!
//! It ends because each round sends at least one of the source's values to memory for good. The
//! temporaries that replace it always fit, unless precoloured variables leave them no room.

use std::sync::Arc;

use super::spill_code::{self, SpillStyle};
use super::ssa::Phi;
use super::steps::{Recorder, StepEvent};
use super::{
    BareProblem, Distances, Interference, Interval, Liveness, LoopNest, OfferedRegister, Offers, SpillCost,
    ValueHome, VariableId, VariableSet, WorkingCode, WorkingStatement, constraints, registers,
};
use crate::{Error, Result};

/// The code that one round worked on, and what its picture is drawn from.
#[derive(Debug, Default)]
pub struct Round {
    pub code: WorkingCode,
    /// Linear scan only, in order of their starts.
    pub(crate) intervals: Vec<Interval>,
    /// For the allocators that draw a graph: one for each node.
    pub(crate) costs: Vec<SpillCost>,
    pub(crate) graph: Interference,
    /// Pairs of nodes that would save a copy by sharing a register.
    pub(crate) moves: Vec<MoveEdge>,
    /// SSA only. By value, the variable that it is a version of.
    pub(crate) originals: Vec<VariableId>,
    pub(crate) phis: Vec<Phi>,
    /// Farthest next use only.
    pub(crate) distances: Option<Arc<Distances>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MoveEdge {
    pub to: VariableId,
    pub from: VariableId,
    pub statement: usize,
}

/// What every allocator is given.
pub(super) struct AllocatorInput<'a> {
    pub code: &'a WorkingCode,
    pub liveness: &'a Liveness,
    pub nest: &'a LoopNest,
    pub offers: &'a Offers,
    /// For each value of `code`, the constant to make again in place of a reload.
    pub constants: &'a [Option<i32>],
}

/// One try at giving every value a register.
pub(super) struct Attempt<'a> {
    pub code: &'a WorkingCode,
    pub liveness: &'a Liveness,
    /// The registers that each value may take. The set is empty for one that is not competing.
    pub allowed: Vec<u64>,
    pub registers: Vec<Option<OfferedRegister>>,
    pub spilled: Vec<VariableId>,
    /// Stands in for what would be worked out from the code.
    pub bare: Option<&'a BareProblem>,
    hints: Vec<Option<u8>>,
    /// By value, those that a two-address instruction would have it share a register with.
    ties: Vec<Vec<VariableId>>,
}

pub(super) type Assign = fn(&AllocatorInput, &mut Attempt, &mut Recorder) -> Round;

/// Returns the rounds, and the last one's code with a home for every value.
pub(super) fn allocate(
    input: &AllocatorInput,
    assign: Assign,
    style: SpillStyle,
    recorder: &mut Recorder,
) -> Result<(Vec<Round>, WorkingCode)> {
    let mut rounds = Vec::new();
    let mut code = constraints::pinned(input.code, input.offers);
    let mut spilled = Vec::new();
    loop {
        input.start_round(rounds.len(), &code, &spilled, recorder);
        let liveness = if rounds.is_empty() { input.liveness } else { &Liveness::new(&code) };
        let mut attempt = Attempt::new(&code, liveness, input.offers, recorder);
        let round = assign(input, &mut attempt, recorder);
        if attempt.spilled.is_empty() && attempt.homeless().is_none() {
            let mut done = code.clone();
            attempt.settle(&mut done);
            rounds.push(Round { code, ..round });
            return Ok((rounds, done));
        }
        let stuck = attempt.homeless();
        spilled = attempt.spilled;
        spilled.retain(|&value| code.variable(value).carries.is_none());
        if spilled.is_empty() {
            return Err(crowded_out(&code, stuck));
        }
        let next = spill_code::write(&code, liveness, &spilled, input.constants, style);
        rounds.push(Round { code, ..round });
        code = next;
    }
}

fn crowded_out(code: &WorkingCode, temporary: Option<VariableId>) -> Error {
    let writer = code.statements.iter().find(|statement| statement.result() == temporary);
    let message =
        "too few registers: the precoloured ones that are live here leave none to bring a spilled value into";
    Error::invalid(writer.map_or(0, |statement| statement.line), message)
}

impl AllocatorInput<'_> {
    pub fn constant(&self, value: VariableId) -> Option<i32> {
        self.constants.get(value.index()).copied().flatten()
    }

    /// `spilled` are the values that the round before gave up on.
    pub fn start_round(
        &self,
        round: usize,
        code: &WorkingCode,
        spilled: &[VariableId],
        recorder: &mut Recorder,
    ) {
        recorder.round = round;
        let (constant, stored): (Vec<VariableId>, Vec<VariableId>) =
            spilled.iter().partition(|&&value| self.constant(value).is_some());
        let names = |values: Vec<VariableId>| values.into_iter().map(|value| code.name(value)).collect();
        recorder.record(
            code,
            None,
            StepEvent::Start { spilled: names(stored), rematerialized: names(constant) },
        );
    }
}

impl<'a> Attempt<'a> {
    /// Starts by spilling the values that would be destroyed in any register.
    pub fn new(
        code: &'a WorkingCode,
        liveness: &'a Liveness,
        offers: &Offers,
        recorder: &mut Recorder,
    ) -> Self {
        let mut attempt = Self {
            code,
            liveness,
            allowed: constraints::allowed(code, liveness, offers),
            registers: code.variables.iter().map(|variable| variable.register()).collect(),
            spilled: Vec::new(),
            bare: None,
            hints: registers::hints(code, offers),
            ties: vec![Vec::new(); code.variables.len()],
        };
        for (to, from) in code.statements.iter().filter_map(WorkingStatement::tie) {
            attempt.ties[to].push(from);
            attempt.ties[from].push(to);
        }
        let written: VariableSet = code.statements.iter().flat_map(WorkingStatement::writes).collect();
        for (value, call) in code.values().zip(liveness.first_outlived(code, WorkingStatement::is_call)) {
            let variable = code.variable(value);
            if !written.contains(value) || variable.home.is_some() {
                attempt.allowed[value] = 0;
            } else if !attempt.competes(value) {
                let name = code.name(value);
                let call = if offers.allowed(variable.class, true) == 0 { call } else { None };
                let event = if call.is_some() {
                    StepEvent::Clobbered { value: name }
                } else {
                    StepEvent::Cornered { value: name }
                };
                recorder.record(code, call, event);
                attempt.spilled.push(value);
            }
        }
        attempt
    }

    pub fn competes(&self, value: VariableId) -> bool {
        self.allowed[value] != 0
    }

    /// One of the `free` registers, and if possible one that saves a copy.
    pub fn pick(&self, value: VariableId, free: u64) -> Option<OfferedRegister> {
        let tied = self.ties[value].iter().filter_map(|&other| Some(self.registers[other]?.index));
        let hint = self.hints[value].into_iter().chain(tied).find(|hint| free >> hint & 1 == 1);
        registers::pick(self.code.variable(value).class, free, hint)
    }

    /// Gives a node from the top of the stack a register that none of its `neighbors` has, and says how that went.
    pub fn color(
        &mut self,
        node: VariableId,
        neighbors: &VariableSet,
        optimistic: bool,
        offers: &Offers,
    ) -> StepEvent {
        let taken = neighbors.iter().filter_map(|neighbor| self.registers[neighbor]);
        let free = taken.fold(self.allowed[node], |free, register| free & !(1 << register.index));
        self.registers[node] = self.pick(node, free);
        let value = self.code.name(node);
        match self.registers[node] {
            Some(register) => StepEvent::Color { value, register: offers.name(register), optimistic },
            None => StepEvent::ActualSpill { value },
        }
    }

    /// The interference graph of the values that compete and the precoloured ones.
    pub fn graph(&self, offers: &Offers) -> Interference {
        if let Some(bare) = self.bare {
            return bare.graph(self.code.variables.len());
        }
        let nodes = self.code.set_of(&|value| self.competes(value) || self.is_pinned(value));
        let mut graph = Interference::new(self.code, self.liveness, &nodes);
        constraints::add_edges(&mut graph, self.code, self.liveness, offers, &nodes);
        graph
    }

    pub fn is_pinned(&self, value: VariableId) -> bool {
        self.code.variable(value).register().is_some()
    }

    /// Whether the value is a node in the picture, as one that a call has spilled is too.
    pub fn drawn(&self) -> VariableSet {
        let mut drawn = self.code.set_of(&|value| self.competes(value) || self.is_pinned(value));
        for &value in &self.spilled {
            drawn.insert(value);
        }
        drawn
    }

    /// Gives the values that were not spilled their registers.
    pub fn settle(&self, code: &mut WorkingCode) {
        let spilled: VariableSet = self.spilled.iter().copied().collect();
        for value in self.code.values().filter(|&value| !spilled.contains(value)) {
            let home = &mut code.variables[value].home;
            *home = home.or(self.registers[value].map(ValueHome::Register));
        }
    }

    /// A temporary that found no register.
    fn homeless(&self) -> Option<VariableId> {
        let mut temporaries = self.code.values().filter(|&value| self.code.variable(value).carries.is_some());
        temporaries.find(|&value| self.registers[value].is_none())
    }
}
