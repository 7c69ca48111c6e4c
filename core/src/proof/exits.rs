//! The ways out of a block that do not wait for its end: a branch with code behind it, and a call
//! that may throw. A successor starts with the state at its own way out.

use smallvec::SmallVec;

use super::machine::SymbolicMachine;
use super::model::Side;
use super::program::{NoteKind, Program};
use super::state::SymbolicState;
use super::unwinding::CFI;
use crate::flow::Control;
use crate::isa::Traits;

const EH_LABEL: &str = "EH_LABEL";

type Targets = SmallVec<[usize; 2]>;

pub struct Exits {
    /// The before function's steps at which control may leave, and where to.
    early: Vec<(usize, Targets)>,
    /// The successors that the block's end leads to.
    at_end: Vec<usize>,
}

/// The machine at an early exit of the current block.
pub struct Departure {
    pub targets: Targets,
    pub state: SymbolicState,
    /// How long the journal and the list of faults were.
    steps: usize,
    changes: usize,
    faults: usize,
}

/// How one side leaves a block.
#[derive(Default)]
struct WaysOut {
    exits: Vec<(usize, Targets)>,
    is_early: bool,
    falls_through: bool,
    /// The first step that LLVM does not allow behind the block's terminators.
    misplaced: Option<usize>,
    /// A step whose way out is not understood, and why.
    obstacle: Option<(usize, &'static str)>,
}

impl Program {
    /// The unwinder comes in at a landing pad's label, so code ahead of it does nothing.
    pub(super) fn skip_to_landing(&mut self, at: usize) {
        let (code, steps) =
            (&mut self.code[Side::After as usize], self.blocks[at].steps[Side::After as usize].clone());
        if !self.blocks[at].is_landing_pad {
            return;
        }
        let first_event = steps.clone().find(|&step| code.steps[step].traits.opaque);
        if let Some(label) = first_event.filter(|&step| code.instruction(step).opcode() == EH_LABEL) {
            for step in &mut code.steps[steps.start..label] {
                if code.function[step.id].opcode() != CFI {
                    step.ops = 0..0;
                }
            }
        }
    }

    pub(super) fn find_exits(&mut self, at: usize) {
        let [old, new] = Side::BOTH.map(|side| self.ways_out(side, at));
        let misplaced = if old.misplaced.is_none() { new.misplaced } else { None };
        let misplaced = misplaced
            .map(|step| (step, "comes after its block's first terminator, which LLVM does not allow"));
        let obstacles = [(Side::Before, old.obstacle), (Side::After, new.obstacle), (Side::After, misplaced)];
        for (side, (step, problem)) in obstacles.into_iter().filter_map(|(side, it)| Some((side, it?))) {
            let code = &self.code[side as usize];
            let sentence = format!("{} {problem}.", code.instruction(step).opcode());
            self.tables.note(side, code.steps[step].id, NoteKind::Unsupported(sentence));
        }
        if old.is_early || new.is_early {
            let is_at_end = |next: &usize| {
                old.falls_through && *next == at + 1 && !self.blocks[*next].is_landing_pad
                    || old.exits.iter().all(|(_, targets)| !targets.contains(next))
            };
            let at_end = self.blocks[at].successors.iter().copied().filter(is_at_end).collect();
            self.blocks[at].exits = Some(Exits { early: old.exits, at_end });
        }
    }

    fn ways_out(&self, side: Side, at: usize) -> WaysOut {
        let (block, code) = (&self.blocks[at], &self.code[side as usize]);
        let pads: Targets =
            block.successors.iter().copied().filter(|&it| self.blocks[it].is_landing_pad).collect();
        let mut ways = WaysOut { falls_through: true, ..WaysOut::default() };
        // Labels come in pairs around the calls that may throw, and one more starts a landing pad.
        let is_label = |step: &usize| code.instruction(*step).opcode() == EH_LABEL;
        let mut labels = usize::from(block.is_landing_pad);
        let has_labels =
            !pads.is_empty() && block.steps[side as usize].clone().filter(is_label).count() > labels;
        let (mut last_branch, mut has_terminator, mut delay_slot) = (None, false, None);
        for index in block.steps[side as usize].clone() {
            let (step, instruction) = (&code.steps[index], code.instruction(index));
            let is_bundled = code.function.is_bundled(step.id);
            let is_terminator = step.traits.is_terminator;
            if has_terminator && !is_terminator && !is_bundled {
                ways.misplaced.get_or_insert(index);
            }
            has_terminator |= is_terminator;
            let may_throw = || step.traits.calls || instruction.opcode() == "INLINEASM";
            if is_label(&index) {
                labels += 1;
            } else if !pads.is_empty() && (labels % 2 == 1 || !has_labels) && may_throw() {
                ways.exits.push((index, pads.clone()));
                ways.is_early = true;
            }
            let is_barrier = is_terminator && self.never_falls_through(instruction);
            if !(is_barrier
                || instruction.names_block() && (is_terminator || instruction.opcode() == "INLINEASM_BR"))
            {
                if last_branch.is_some() && !step.ops.is_empty() {
                    ways.is_early |= !is_bundled;
                    delay_slot = delay_slot.or(is_bundled.then_some(index));
                }
                continue;
            }
            let named =
                instruction.arguments().filter_map(|operand| code.function.position(operand.block()?));
            let mut targets: Targets = named.collect();
            if targets.iter().any(|next| !block.successors.contains(next)) {
                ways.obstacle = Some((index, "leads to a block that is not listed as a successor"));
            } else if let Some(slot) = delay_slot {
                ways.obstacle = Some((slot, "is in the delay slot of a branch that another follows"));
            }
            if is_barrier && targets.is_empty() && !step.traits.exits {
                targets.extend(block.successors.iter().copied().filter(|next| !pads.contains(next)));
            }
            // A branch that also computes is code behind the branches before it.
            ways.is_early |= last_branch.is_some() && code.writes(step);
            if ways.falls_through {
                ways.exits.push((index, targets));
            }
            ways.falls_through &= !is_barrier;
            last_branch = Some(index);
        }
        ways
    }

    fn never_falls_through(&self, instruction: &crate::mir::Instruction) -> bool {
        match (self.instructions.control)(instruction) {
            Control::Jump | Control::Return => true,
            // A barrier that the target calls conditional has a predicate.
            Control::Terminator => false,
            Control::Continues => {
                self.instructions.info(instruction).is_some_and(|it| it.has(Traits::BARRIER))
            }
        }
    }
}

impl SymbolicMachine {
    /// The successors that control may leave for at the before function's current step.
    pub(super) fn early_targets(&self) -> Option<Targets> {
        let exits = self.program.blocks[self.block].exits.as_ref()?;
        let step = self.cursors[Side::Before as usize].step;
        let at = exits.early.binary_search_by_key(&step, |&(step, _)| step).ok()?;
        Some(exits.early[at].1.clone())
    }

    pub(super) fn depart(&mut self, targets: Targets) {
        let (steps, changes) = (self.journal.steps.len(), self.journal.changes.len());
        let mut state = self.state.clone();
        if targets.iter().any(|&next| self.program.blocks[next].is_landing_pad) {
            self.drop_pushed_arguments(&mut state);
        }
        self.departures.push(Departure { targets, state, steps, changes, faults: self.faults.len() });
    }

    /// Whether the end of the block that has just run leads to `next`.
    pub(super) fn ends_in(&self, next: usize) -> bool {
        self.program.blocks[self.block].exits.as_ref().is_none_or(|exits| exits.at_end.contains(&next))
            || self.departures.iter().all(|departure| !departure.targets.contains(&next))
    }

    /// Takes back what the block ran after its way out to `next`.
    pub(super) fn leave_for(&mut self, next: usize) {
        if self.departures.is_empty() || self.ends_in(next) {
            return;
        }
        if let Some(departure) = self.departures.iter().find(|departure| departure.targets.contains(&next)) {
            self.state = departure.state.clone();
            self.journal.steps.truncate(departure.steps);
            self.journal.changes.truncate(departure.changes);
            self.faults.truncate(departure.faults);
        }
    }
}
