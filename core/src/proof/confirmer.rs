//! Turns the last walk's suspicions into findings, by running a path towards each.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compare::{Comparer, Edge};
use super::execution::Execution;
use super::join::MergedValue;
use super::machine::SymbolicMachine;
use super::model::Side;
use super::program::{NoteKind, Program, StaticNote};
use super::record::{FaultKind, MachineFault};
use super::verdict::{Finding, FindingKind, VerifiedFunction};
use super::walk::{FixpointWalk, MAX_WALKS};

const MAX_REPLAYS: usize = 12;
pub const MAX_FINDINGS: usize = 20;

pub struct Confirmer {
    machine: SymbolicMachine,
    phis: Vec<MergedValue>,
    comparer: Comparer,
    suspicions: VecDeque<MachineFault>,
    /// A run towards a suspicion, and the blocks that it has yet to enter.
    replay: Option<(Execution, std::vec::IntoIter<usize>)>,
    replayed: FxHashSet<Vec<usize>>,
    findings: Vec<Finding>,
    doubts: Vec<Finding>,
}

impl Confirmer {
    pub fn new(walk: FixpointWalk) -> Self {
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
        Confirmer {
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
    pub fn advance(&mut self, budget: usize) -> bool {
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
            if self.replayed.len() >= MAX_REPLAYS || self.findings.len() >= MAX_FINDINGS {
                return true;
            }
            let Some(fault) = self.suspicions.pop_front() else { return true };
            work += 10;
            self.look_into(fault);
        }
        false
    }

    fn look_into(&mut self, fault: MachineFault) {
        let mut edges = Vec::new();
        if let FaultKind::Differs { expected, found, .. }
        | FaultKind::UnwindingDiffers { expected, found, .. } = fault.kind
        {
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
        if !matches!(
            fault.kind,
            FaultKind::Unmatched | FaultKind::UnwindingVaries | FaultKind::UnwindingDiffers { .. }
        ) {
            let path = program.route(&edges, fault.block);
            if self.replayed.insert(path.clone()) {
                self.replay =
                    Some((Execution::at_entry(&program, &self.machine.locations), path.into_iter()));
            }
        }
    }

    fn collect(&mut self, execution: &mut Execution) {
        for finding in execution.findings(MAX_FINDINGS) {
            let same = |known: &Finding| {
                let cause = |it: &Finding| (it.kind, it.destroyed_by.clone().or(it.instruction.clone()));
                cause(known) == cause(&finding)
            };
            if !finding.is_violation() && self.findings.is_empty() {
                // Every computation from a discarded value would end the same way, so what may observe it goes first.
                let code = &self.machine.program.code;
                let computes =
                    |fault: &MachineFault| code[fault.side as usize].steps[fault.step].twin.is_some();
                let (later, first): (VecDeque<_>, _) = self.suspicions.drain(..).partition(computes);
                self.suspicions = first;
                self.suspicions.extend(later);
            }
            if !self.findings.iter().any(same) {
                self.findings.push(finding);
            }
        }
    }

    pub fn report(&mut self, name: &str) -> VerifiedFunction {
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
        VerifiedFunction::from_findings(name, findings, self.machine.program.reloads())
    }
}

/// What shows without running anything.
pub fn static_findings(program: &Program) -> Vec<Finding> {
    let layout =
        program.layout.faults.iter().map(|message| Finding::new(FindingKind::OutsideFrame, message, None));
    let is_doubt = |note: &&StaticNote| matches!(note.kind, NoteKind::Unsupported(_));
    let (doubts, faults): (Vec<_>, Vec<_>) = program.tables.notes.iter().partition(is_doubt);
    let notes = faults.into_iter().chain(doubts).take(MAX_FINDINGS).map(|note| {
        let site = program.site_of(note.side, note.id);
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
        while let Some(block) = queue.pop_front()
            && !towards.contains_key(&start)
        {
            for &earlier in &self.blocks[block].predecessors {
                towards.entry(earlier).or_insert_with(|| {
                    queue.push_back(earlier);
                    block
                });
            }
        }
        let onward = std::iter::successors(Some(start), |block| {
            if *block != goal { towards.get(block).copied() } else { None }
        });
        path.extend(onward.skip(1));
        towards.contains_key(&start)
    }
}
