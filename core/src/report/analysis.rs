//! Runs the analyses over one function and gathers their answers.

use std::cell::OnceCell;
use std::sync::Arc;

use super::code::{ReportCode, SlotMove, take_before};
use super::cost::Frequencies;
use super::data::{Access, BlockCost, Report, Site, SlotCost, Storage, Summary};
use super::lifetimes::Lifetimes;
use super::slots::Slots;
use super::{
    Basis, Coverage, Known, Limit, Occupancy, Processor, Resources, Runs, Steps, Unit, oddities, pressure,
};
use crate::flow::{Dominators, Loops};
use crate::listing::{CounterOperation, Dialect, Direction, StatedResources};
use crate::mir::{Function, InstructionId, Ir, SourceLine, SourceMap, debug};
use crate::trace::Trace;

pub(crate) struct Analysis<'a> {
    pub function: &'a Function,
    pub code: Arc<ReportCode>,
    pub slots: Arc<Slots>,
    pub(super) dominators: Dominators,
    pub(super) loops: Loops,
    frequencies: OnceCell<Frequencies>,
    pub runs: Option<&'a Runs>,
    /// Of a listing, its language.
    pub dialect: Option<&'static dyn Dialect>,
    /// By position.
    pub ids: Vec<InstructionId>,
    /// Of a listing, by line of the input.
    pub source_map: Option<&'a SourceMap>,
    /// Of MIR: its module, and the source lines by position.
    pub(super) ir: Option<Arc<Ir>>,
    mir_source_map: OnceCell<SourceMap>,
    limits: Vec<Limit>,
    occupancy: Option<Known<Occupancy>>,
    steps: Option<Steps>,
}

impl<'a> Analysis<'a> {
    pub fn new(function: &'a Function, code: Arc<ReportCode>, slots: Arc<Slots>) -> Self {
        let dominators = Dominators::compute(&code.graph);
        let loops = Loops::of_every_cycle(&code.graph, &dominators);
        let mut ids = Vec::with_capacity(code.len());
        ids.extend(function.instructions().map(|(id, _)| id));
        Self {
            function,
            frequencies: OnceCell::new(),
            runs: None,
            dialect: None,
            ids,
            source_map: None,
            ir: None,
            mir_source_map: OnceCell::new(),
            limits: Vec::new(),
            occupancy: None,
            steps: None,
            code,
            slots,
            dominators,
            loops,
        }
    }

    /// `trace`, whose `after` is `function`, tells which slot a lowered instruction belongs to.
    pub fn of_mir(function: &'a Function, processor: &dyn Processor, trace: Option<&Trace>) -> Self {
        let mut code = ReportCode::from_mir(function, processor, trace);
        let slots = Slots::find(function, &mut code);
        code.coverage = Coverage::of_mir(function, !slots.slots.is_empty());
        let mut analysis = Self::new(function, Arc::new(code), Arc::new(slots));
        analysis.ir = Some(processor.ir().clone());
        analysis.add_limits(processor, None);
        analysis
    }

    /// The registers that the function may use and, for a kernel, its occupancy.
    pub fn add_limits(&mut self, processor: &dyn Processor, stated: Option<StatedResources>) {
        let Some(budget) = self.code.budget else { return };
        self.limits = processor.limits(self.function);
        if stated.is_some_and(|stated| stated.waves.is_some()) || budget.is_kernel(self.function) {
            let registers = pressure::registers_used(&self.code);
            let mut resources = Resources {
                registers,
                is_whole: !self.code.coverage.is_excerpt && self.code.knows_pressure,
                stated,
            };
            // Before allocation, what is live beyond the limit will be spilled and takes no register.
            if !self.code.virtuals.is_empty() {
                for (used, limit) in resources.registers.iter_mut().zip(&self.limits) {
                    *used = limit.registers.min(*used);
                }
            }
            self.occupancy = Some(processor.occupancy(self.function, &resources));
            self.steps = if resources.is_whole { processor.steps(self.function, &resources) } else { None };
        }
    }

    /// The totals alone, which need no liveness.
    pub fn summary(&self) -> Summary {
        self.totals(&self.blocks())
    }

    fn totals(&self, blocks: &[BlockCost]) -> Summary {
        let coverage = &self.code.coverage;
        let (traffic, guessed_trips) = self.traffic();
        let counts = coverage.counts;
        let costs = if guessed_trips { self.cost_basis().max(Basis::Inferred) } else { self.cost_basis() };
        let slots = coverage.slots();
        let sum = |count: &dyn Fn(&BlockCost) -> Known<u32>| {
            counts.of(blocks.iter().filter_map(|block| count(block).value()).sum())
        };
        let in_loops = |block: &BlockCost| {
            block
                .store_instructions
                .combine(block.reload_instructions, |a, b| if block.loop_depth > 0 { a + b } else { 0 })
        };
        let mut slot_costs = vec![0.0; self.slots.slots.len()];
        for &(slot, each) in self.slots.spills().filter(|(slot, _)| !self.slots.slots[*slot].is_staging()) {
            slot_costs[slot] += self.frequency_at(each.position());
        }
        let in_memory = self.slots.slots.iter().filter(|slot| slot.storage == Storage::Memory);
        Summary {
            name: self.function.name().to_owned(),
            instructions: Known::Stated(self.code.len() as u32),
            slots: slots.of(self.slots.slots.len() as u32),
            store_instructions: sum(&|block| block.store_instructions),
            reload_instructions: sum(&|block| block.reload_instructions),
            instructions_in_loops: sum(&in_loops),
            memory_bytes: slots.of(in_memory.fold(0, |total: u32, slot| total.saturating_add(slot.bytes()))),
            cost: costs
                .of(blocks.iter().filter_map(|block| block.cost.value()).fold(0.0, |sum, cost| sum + cost)),
            worst_slot_cost: costs.max(slots).of(slot_costs.into_iter().fold(0.0, f64::max)),
            cost_unit: self.frequencies().unit,
            guessed_trips,
            traffic: costs.of(traffic),
            array_bytes: self.code.array_bytes.combine(counts.of(0), |bytes, _| bytes),
            occupancy: self.occupancy.clone(),
            is_excerpt: coverage.is_excerpt,
            unknown_because: coverage.unknown_because.clone(),
            error: None,
        }
    }

    /// Whether a branch has no probabilities, or a loop is known only from a comment.
    fn guesses_frequencies(&self) -> bool {
        let is_guessed = |(block, successors): (&crate::mir::Block, &Vec<usize>)| {
            successors.len() > 1 && block.successors.iter().flatten().all(|to| to.weight.is_none())
        };
        if self.frequencies().unit != Unit::PerCall {
            return false;
        }
        !self.code.coverage.stated_loops.is_empty()
            || self.function.blocks().iter().zip(&self.code.graph.successors).any(is_guessed)
    }

    fn cost_basis(&self) -> Basis {
        if self.frequencies().unit != Unit::PerCall && self.code.coverage.counts != Basis::Unknown {
            return Basis::Measured;
        }
        let frequencies = if self.guesses_frequencies() { Basis::Inferred } else { Basis::Stated };
        self.code.coverage.counts.max(frequencies)
    }

    pub(super) fn loop_depth(&self, block: usize) -> u32 {
        let stated = self.code.coverage.stated_loops.get(block).map_or(0, |&(depth, _)| depth);
        self.loops.depth(block).max(stated)
    }

    fn loop_header(&self, block: usize) -> Option<u32> {
        match self.code.coverage.stated_loops.get(block) {
            Some((_, true)) => Some(block as u32),
            _ => self.loops.around(block).next().map(|found| self.loops.loops[found].header as u32),
        }
    }

    /// The totals, the slots and the loops, and nothing that needs liveness.
    pub fn brief_report(&self) -> Report {
        let lifetimes =
            Lifetimes { ranges: vec![Vec::new(); self.slots.slots.len()], dead_stores: Vec::new() };
        Report {
            summary: self.summary(),
            slots: self.slot_costs(&lifetimes),
            loops: self.loop_costs(),
            ..Report::default()
        }
    }

    /// All but the values, which [`explain`](super::explain) adds.
    pub fn report(&self) -> Report {
        let lifetimes = Lifetimes::compute(&self.code, &self.slots, true);
        let mut slots = self.slot_costs(&lifetimes);
        let pressure = pressure::pressure(self, &slots, &self.limits);
        let oddities = oddities::oddities(self, &slots, &lifetimes);
        // What the user can change comes first: a callee save is not one of their values.
        let kind = |slot: &SlotCost| (slot.staging, slot.callee_saved);
        slots.sort_by(|a, b| kind(a).cmp(&kind(b)).then(b.weighted_cost.total_cmp(&a.weighted_cost)));
        let blocks = self.blocks();
        let mut summary = self.totals(&blocks);
        let steps = self.steps.clone().and_then(|steps| steps.against(&pressure, &slots, &mut summary));
        Report {
            summary,
            steps,
            headline: None,
            variables: Vec::new(),
            slots,
            loops: self.loop_costs(),
            blocks,
            pressure,
            oddities,
            stated: Vec::new(),
            guessed_frequencies: self.guesses_frequencies(),
            instructions: self.ids.clone(),
        }
    }

    pub(super) fn site(&self, position: usize) -> Site {
        Site {
            position: position as u32,
            block: self.code.block_at(position) as u32,
            line: self.function.line_of(self.ids[position]),
            source: self.source_at(position).map(|source| source.to_string().into()),
        }
    }

    /// Where the loop with this header is written: a compiler gives that line to the branch that goes round.
    pub(super) fn loop_site(&self, header: usize) -> Site {
        let code = &self.code;
        let latches = code.graph.predecessors[header]
            .iter()
            .filter(|&&from| self.loops.innermost(header).is_some_and(|own| self.loops.holds(own, from)));
        // A latch that falls into the header has the test, or else the header has it.
        let ends = |block: usize| code.blocks[block].clone().rev().take(2);
        let is_branching = |&block: &usize| code.graph.successors[block].len() > 1;
        let tests = latches.clone().copied().filter(is_branching).flat_map(ends);
        let others = || latches.copied().chain([header]).flat_map(ends);
        let line = |position: usize| Some((self.own_source_at(position)?.line, position));
        let found = tests.filter_map(line).min().or_else(|| others().filter_map(line).min());
        self.site(found.map_or(code.blocks[header].start.min(code.len() - 1), |(_, position)| position))
    }

    /// Code that belongs to no line, as a spill often does, gives a line beside it.
    pub fn source_at(&self, position: usize) -> Option<&SourceLine> {
        let (map, key) = self.source_key(position)?;
        let block = &self.code.blocks[self.code.block_at(position)];
        map.get_in_block(key, self.source_key(block.start)?.1..=self.source_key(block.end - 1)?.1)
    }

    /// `None` for code that belongs to no line.
    pub(super) fn own_source_at(&self, position: usize) -> Option<&SourceLine> {
        let (map, key) = self.source_key(position)?;
        map.get_own(key)
    }

    fn source_key(&self, position: usize) -> Option<(&SourceMap, u32)> {
        match &self.ir {
            Some(ir) => Some((
                self.mir_source_map.get_or_init(|| debug::source_map(self.function, ir)),
                position as u32,
            )),
            None => Some((self.source_map?, self.function.line_of(self.ids[position]))),
        }
    }

    pub(crate) fn frequency_at(&self, position: usize) -> f64 {
        self.frequencies().at(position, self.code.block_at(position))
    }

    pub(super) fn frequencies(&self) -> &Frequencies {
        self.frequencies.get_or_init(|| Frequencies::of(self))
    }

    /// What the instruction at a position does to a loop's counter.
    pub(super) fn operation(&self, position: usize) -> CounterOperation {
        let instruction = &self.function[self.ids[position]];
        match (self.dialect, self.code.budget) {
            (Some(dialect), _) => dialect.operation_in(instruction.text()),
            (None, Some(budget)) => budget.operation(instruction),
            (None, None) => CounterOperation::default(),
        }
    }

    pub(crate) fn block_frequency(&self, block: usize) -> f64 {
        self.frequencies().at(self.code.blocks[block].start, block)
    }

    fn blocks(&self) -> Vec<BlockCost> {
        let (mut rest, frequencies) = (&self.slots.moves[..], &self.frequencies().blocks);
        let (counts, costs) = (self.code.coverage.counts, self.cost_basis());
        let cost = |(at, positions): (usize, &std::ops::Range<usize>)| {
            let moves = take_before(&mut rest, positions.end, |(_, each)| each.position());
            // An instruction that moves two slots counts once.
            let count = |direction| {
                let instructions = moves.chunk_by(|(_, a), (_, b)| a.position() == b.position());
                instructions
                    .filter(|moves| {
                        moves.iter().any(|(_, each)| each.is_spill && each.direction == direction)
                    })
                    .count() as u32
            };
            let (store_instructions, reload_instructions) =
                (count(Direction::Store), count(Direction::Reload));
            BlockCost {
                id: self.function.blocks()[at].id,
                start: positions.start as u32,
                instructions: positions.len() as u32,
                successors: self.code.graph.successors[at].iter().map(|&to| to as u32).collect(),
                loop_depth: self.loop_depth(at),
                loop_header: self.loop_header(at),
                frequency: frequencies[at],
                store_instructions: counts.of(store_instructions),
                reload_instructions: counts.of(reload_instructions),
                cost: costs.of(frequencies[at] * f64::from(store_instructions + reload_instructions)),
            }
        };
        self.code.blocks.iter().enumerate().map(cost).collect()
    }

    fn slot_costs(&self, lifetimes: &Lifetimes) -> Vec<SlotCost> {
        let mut moves = vec![Vec::new(); self.slots.slots.len()];
        self.slots.spills().for_each(|(slot, each)| moves[*slot].push(each));
        let mut first_write = vec![usize::MAX; self.code.unit_count()];
        for touch in self.code.touches.iter().rev().filter(|touch| touch.writes) {
            touch.units.iter().for_each(|unit| first_write[unit as usize] = touch.position());
        }
        let slots = self.slots.slots.iter().zip(moves).zip(&lifetimes.ranges);
        let costs = slots.map(|((slot, moves), lifetime)| {
            let count = |direction| moves.iter().filter(|each| each.direction == direction).count() as u32;
            let access = |each: &&SlotMove| Access {
                direction: each.direction,
                bytes: each.bytes,
                weight: slot.storage.weight(),
                frequency: self.frequency_at(each.position()),
                site: self.site(each.position()),
                value: Default::default(),
            };
            let accesses: Vec<Access> = moves.iter().map(access).collect();
            let cost: f64 = accesses.iter().map(|access| access.frequency).sum();
            let object = self.function.frame().get(slot.index);
            let in_prologue =
                |each: &&SlotMove| self.function[self.ids[each.position()]].flags().contains("frame-setup");
            SlotCost {
                index: slot.index,
                home: slot.home(self),
                names: Vec::new(),
                storage: slot.storage,
                basis: slot.basis,
                callee_saved: object.is_some_and(|object| object.callee_saved_register.is_some())
                    || self.code.callee_saves.contains(&slot.index)
                    || moves.iter().any(in_prologue)
                    || moves.iter().all(|each| each.is_save)
                    || self.keeps_for_caller(&moves, &first_write),
                staging: slot.is_staging(),
                bytes: slot.bytes(),
                store_instructions: count(Direction::Store),
                reload_instructions: count(Direction::Reload),
                loop_depth: accesses
                    .iter()
                    .map(|access| self.loop_depth(access.site.block as usize))
                    .max()
                    .unwrap_or(0),
                cost,
                weighted_cost: cost * slot.storage.weight(),
                accesses,
                lifetime: lifetime.clone(),
            }
        });
        costs.collect()
    }

    /// Whether a register is stored once as the caller left it, and comes back only to be returned.
    fn keeps_for_caller(&self, moves: &[&SlotMove], first_write: &[usize]) -> bool {
        let code = &self.code;
        let mut stores = moves.iter().filter(|each| each.direction == Direction::Store);
        let (Some(store), None) = (stores.next(), stores.next()) else { return false };
        let Some(register) =
            store.register.filter(|units| first_write[units.first as usize] > store.position())
        else {
            return false;
        };
        let restores = |each: &&SlotMove| {
            let block = code.block_at(each.position());
            // The return itself may read the register, as it does the return address.
            let rest = each.position() + 1..(code.blocks[block].end - 1).max(each.position() + 1);
            each.register == Some(register)
                && code.graph.successors[block].is_empty()
                && !code
                    .touches_in(rest)
                    .iter()
                    .any(|touch| !touch.writes && touch.units.iter().contains(&register.first))
        };
        // A function that never returns restores nothing.
        (moves.len() > 1 || !code.coverage.is_excerpt)
            && code.budget.is_some_and(|budget| budget.is_callee_saved(register))
            && moves.iter().filter(|each| each.direction == Direction::Reload).all(restores)
    }
}
