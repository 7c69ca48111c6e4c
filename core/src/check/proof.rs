//! The driver: decode, walk until the loops settle, then look into each suspicion. Every phase
//! can stop after a given amount of work, so that a page stays responsive.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::{Comparer, Edge};
use super::execution::Execution;
use super::join::{Joiner, Phi, Varying};
use super::machine::Machine;
use super::program::{Decoder, NoteKind, Program};
use super::record::{Fault, FaultKind};
use super::semantics::Side;
use super::state::State;
use super::verdict::{Finding, FindingKind, Report};
use crate::mir::Function;
use crate::targets::Config;

/// Real functions settle in under ten.
const MAX_WALKS: usize = 200;
const MAX_REPLAYS: usize = 12;
const MAX_FINDINGS: usize = 20;

pub struct Checker {
    name: String,
    phase: Phase,
    program: Option<Rc<Program>>,
    is_alone: bool,
}

enum Phase {
    Starting(Box<(Function, Function, Config)>),
    Decoding(Box<Decoder>),
    Walking(Box<Walk>),
    Inquiring(Box<Inquiry>),
    Done(Report),
}

impl Checker {
    /// Does no work yet.
    pub fn new(before: Function, after: Function, config: Config) -> Self {
        Checker {
            name: before.name().to_owned(),
            phase: Phase::Starting(Box::new((before, after, config))),
            program: None,
            is_alone: false,
        }
    }

    /// Looks for what shows in one function by itself: unencodable operands, and vector spills
    /// ahead of a restore of the execution mask. It never says `proved`.
    pub fn alone(function: Function, config: Config) -> Self {
        Checker { is_alone: true, ..Self::new(function.clone(), function, config) }
    }

    /// Works through about `budget` instructions, and gives the report once there is one.
    pub fn advance(&mut self, budget: usize) -> Option<&Report> {
        let phase = std::mem::replace(&mut self.phase, Phase::Done(Report::unknown("", "")));
        self.phase = match phase {
            Phase::Starting(pair) => match Decoder::new(pair.0, pair.1, pair.2) {
                Ok(decoder) => Phase::Decoding(Box::new(decoder)),
                Err(reason) => Phase::Done(Report::unknown(&self.name, reason)),
            },
            Phase::Decoding(mut decoder) => match decoder.advance(budget) {
                true => Phase::Walking(Box::new(Walk::new(self.program.insert(Rc::new(decoder.finish()))))),
                false => Phase::Decoding(decoder),
            },
            Phase::Walking(ref walk) if let Some(name) = &walk.machine.program.tables.unknown_register => {
                Phase::Done(Report::unknown(
                    &self.name,
                    format!("The checker does not know the register {name}."),
                ))
            }
            Phase::Walking(walk) if self.is_alone => {
                let mut findings = static_findings(&walk.machine.program);
                findings.retain(|finding| finding.is_violation() && finding.instruction.is_some());
                findings.truncate(MAX_FINDINGS);
                Phase::Done(match findings.is_empty() {
                    true => Report::unknown(&self.name, "There is no second function to compare with."),
                    false => Report::from_findings(&self.name, findings, 0),
                })
            }
            Phase::Walking(mut walk) => match walk.advance(budget) {
                true => Phase::Inquiring(Box::new(Inquiry::new(*walk))),
                false => Phase::Walking(walk),
            },
            Phase::Inquiring(mut inquiry) => match inquiry.advance(budget) {
                true => Phase::Done(inquiry.report(&self.name)),
                false => Phase::Inquiring(inquiry),
            },
            done => done,
        };
        if let Phase::Done(report) = &self.phase { Some(report) } else { None }
    }

    pub fn finish(&mut self) -> Report {
        loop {
            if let Some(report) = self.advance(usize::MAX) {
                return report.clone();
            }
        }
    }

    /// A run from the entry, for a stepper. `None` until both functions are decoded, or if they cannot be.
    pub fn execution(&self) -> Option<Execution> {
        self.program.as_ref().map(Execution::new)
    }
}

/// Visits the blocks in reverse postorder, again and again until no loop's assumptions change.
struct Walk {
    machine: Machine,
    /// For each block, its index in the order.
    positions: Vec<usize>,
    position: usize,
    in_block: bool,
    arriving: Vec<Vec<(usize, State)>>,
    headers: FxHashMap<usize, State>,
    varying: FxHashMap<usize, Varying>,
    phis: Vec<Phi>,
    settled: bool,
    /// What the machine knew at the start of this walk; if it has learnt more, the walk is stale.
    known: (usize, usize),
    walks: usize,
}

impl Walk {
    fn new(program: &Rc<Program>) -> Self {
        let mut positions = vec![usize::MAX; program.blocks.len()];
        program.order.iter().enumerate().for_each(|(at, &block)| positions[block] = at);
        let mut varying = FxHashMap::default();
        for &block in &program.order {
            let backward =
                program.blocks[block].successors.iter().filter(|&&next| positions[next] <= positions[block]);
            varying.extend(backward.map(|&header| (header, Varying::default())));
        }
        Walk {
            machine: Machine::new(Rc::clone(program)),
            positions,
            position: 0,
            in_block: false,
            arriving: vec![Vec::new(); program.blocks.len()],
            headers: FxHashMap::default(),
            varying,
            phis: Vec::new(),
            settled: true,
            known: (0, 0),
            walks: 1,
        }
    }

    /// Returns true when the last walk is over.
    fn advance(&mut self, budget: usize) -> bool {
        let program = Rc::clone(&self.machine.program);
        let limit = self.machine.work.saturating_add(budget);
        while self.machine.work < limit {
            let Some(&block) = program.order.get(self.position) else {
                let known =
                    (self.machine.locations.overlap_count, self.machine.disturbed.len() * self.varying.len());
                self.settled &= std::mem::replace(&mut self.known, known) == known;
                if self.settled || self.walks == MAX_WALKS {
                    return true;
                }
                (self.position, self.settled, self.walks) = (0, true, self.walks + 1);
                self.phis.clear();
                self.machine.restart();
                continue;
            };
            if !self.in_block {
                self.enter(block);
            }
            self.in_block = self.machine.advance();
            if !self.in_block {
                self.leave(block, &program.blocks[block].successors);
            }
        }
        false
    }

    fn enter(&mut self, block: usize) {
        let (machine, rank) = (&mut self.machine, 3 * self.position as u32 + 1);
        let mut joiner = Joiner {
            values: &mut machine.values,
            phis: &mut self.phis,
            locations: &machine.locations,
            block,
            rank,
        };
        if self.position > 0 {
            machine.state = joiner.merge(std::mem::take(&mut self.arriving[block]));
        }
        if let Some(varying) = self.varying.get(&block) {
            joiner.rank += 1;
            machine.state = joiner.enter_loop(&machine.state, varying);
            self.headers.insert(block, machine.state.clone());
        }
        machine.enter(block, rank + 2);
    }

    fn leave(&mut self, block: usize, successors: &[usize]) {
        let machine = &mut self.machine;
        let state = std::mem::take(&mut machine.state);
        for &next in successors {
            if self.positions[next] > self.position {
                self.arriving[next].push((block, state.clone()));
            } else if let (Some(header), Some(varying)) =
                (self.headers.get(&next), self.varying.get_mut(&next))
            {
                let mut joiner = Joiner {
                    values: &mut machine.values,
                    phis: &mut self.phis,
                    locations: &machine.locations,
                    block: next,
                    rank: 0,
                };
                self.settled &= joiner.close_loop(header, block, &state, varying);
            }
        }
        self.position += 1;
    }
}

/// Turns the last walk's suspicions into findings.
struct Inquiry {
    machine: Machine,
    phis: Vec<Phi>,
    comparer: Comparer,
    suspicions: VecDeque<Fault>,
    /// A run towards a suspicion, and the blocks that it has yet to enter.
    replay: Option<(Execution, std::vec::IntoIter<usize>)>,
    replayed: FxHashSet<Vec<usize>>,
    findings: Vec<Finding>,
    doubts: Vec<Finding>,
}

impl Inquiry {
    fn new(walk: Walk) -> Self {
        let mut machine = walk.machine;
        let mut findings = static_findings(&machine.program);
        findings.extend(
            machine.realignment_fault().map(|message| Finding::new(FindingKind::OutsideFrame, message, None)),
        );
        let mut suspicions = VecDeque::from(std::mem::take(&mut machine.faults));
        if !walk.settled {
            suspicions.clear();
            findings.push(Finding::new(
                FindingKind::Unmodelled,
                format!("The loops had not settled after {MAX_WALKS} walks."),
                None,
            ));
        }
        let (findings, doubts) = findings.into_iter().partition(Finding::is_violation);
        Inquiry {
            machine,
            phis: walk.phis,
            comparer: Comparer::default(),
            suspicions,
            replay: None,
            replayed: FxHashSet::default(),
            findings,
            doubts,
        }
    }

    /// Returns true when nothing is left to look into.
    fn advance(&mut self, budget: usize) -> bool {
        let mut work = 0;
        while work < budget {
            if let Some((mut execution, mut ahead)) = self.replay.take() {
                match ahead.next() {
                    Some(block) => {
                        work += execution.run_block(block);
                        self.replay = Some((execution, ahead));
                    }
                    None => self.collect(&mut execution),
                }
                continue;
            }
            let Some(fault) = self
                .suspicions
                .pop_front()
                .filter(|_| self.replayed.len() < MAX_REPLAYS && self.findings.len() < MAX_FINDINGS)
            else {
                return true;
            };
            work += 10;
            self.look_into(fault);
        }
        false
    }

    fn look_into(&mut self, fault: Fault) {
        let mut edges = Vec::new();
        if let FaultKind::Differs { expected, found, .. } = fault.kind {
            match self.comparer.difference(&mut self.machine.values, &self.phis, expected, found) {
                Some(difference) => edges = difference.edges,
                None => return,
            }
        }
        let program = Rc::clone(&self.machine.program);
        if self.doubts.len() < MAX_FINDINGS {
            let doubt = program.doubt(&fault);
            if !self.doubts.contains(&doubt) {
                self.doubts.push(doubt);
            }
        }
        if !matches!(fault.kind, FaultKind::Unmatched) {
            let path = program.route(&edges, fault.block);
            if self.replayed.insert(path.clone()) {
                self.replay = Some((Execution::at_entry(&program), path.into_iter()));
            }
        }
    }

    fn collect(&mut self, execution: &mut Execution) {
        for finding in execution.findings(MAX_FINDINGS) {
            let same = |known: &Finding| {
                let cause = |it: &Finding| (it.kind, it.destroyed_by.clone().or(it.instruction.clone()));
                cause(known) == cause(&finding)
            };
            if !self.findings.iter().any(same) {
                self.findings.push(finding);
            }
        }
    }

    fn report(&mut self, name: &str) -> Report {
        let mut findings = std::mem::take(&mut self.findings);
        // A pass log does not print the frame's size, so its reader had to infer one.
        if self.machine.program.code[Side::After as usize].function.properties().flag("isDump") {
            for finding in findings.iter_mut().filter(|finding| finding.kind == FindingKind::OutsideFrame) {
                finding.kind = FindingKind::Unmodelled;
                finding.message += " The log does not give the frame's size, so this may be no fault.";
            }
        }
        findings.append(&mut self.doubts);
        findings.truncate(MAX_FINDINGS);
        Report::from_findings(name, findings, self.machine.program.reloads())
    }
}

/// What shows without running anything.
fn static_findings(program: &Program) -> Vec<Finding> {
    let layout =
        program.layout.faults.iter().map(|message| Finding::new(FindingKind::OutsideFrame, message, None));
    let notes = program.tables.notes.iter().take(10 * MAX_FINDINGS).map(|note| {
        let site = program.site(note.side, note.step);
        let block = program.code[note.side as usize].function.position(site.block).unwrap_or(0);
        let finding = match &note.kind {
            NoteKind::Illegal(sentence) => Finding::new(FindingKind::Unencodable, sentence, Some(site)),
            NoteKind::Unsupported(sentence) => return Finding::new(FindingKind::Unmodelled, sentence, Some(site)),
            NoteKind::BeforeRestore(restore) => {
                let restore = program.code[Side::After as usize].instruction(*restore).opcode();
                let message = format!(
                    "This vector spill or reload comes before {restore} restores the execution mask in {}, so the lanes that rejoin there miss it.",
                    site.block
                );
                Finding::new(FindingKind::BeforeMaskRestore, message, Some(site))
            }
        };
        Finding { path: program.block_ids(&program.route(&[], block)), ..finding }
    });
    layout.chain(notes).collect()
}

impl Program {
    /// A short path from the entry along each of `edges` to `goal`.
    fn route(&self, edges: &[Edge], goal: usize) -> Vec<usize> {
        let mut path = vec![0];
        for &(from, to) in edges {
            if self.extend_route(&mut path, from) {
                path.push(to);
            }
        }
        self.extend_route(&mut path, goal);
        path
    }

    fn extend_route(&self, path: &mut Vec<usize>, goal: usize) -> bool {
        let start = path[path.len() - 1];
        let mut towards = FxHashMap::from_iter([(goal, goal)]);
        let mut queue = VecDeque::from([goal]);
        while let Some(block) = queue.pop_front().filter(|_| !towards.contains_key(&start)) {
            for &earlier in &self.blocks[block].predecessors {
                towards.entry(earlier).or_insert_with(|| {
                    queue.push_back(earlier);
                    block
                });
            }
        }
        let onward = std::iter::successors(Some(start), |block| {
            towards.get(block).copied().filter(|_| *block != goal)
        });
        path.extend(onward.skip(1));
        towards.contains_key(&start)
    }
}
