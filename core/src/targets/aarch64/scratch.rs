//! Finds a register to hold the address of a far slot.

use rustc_hash::FxHashMap;

use super::Plan;
use super::convention::Convention;
use super::registers::{Register, RegisterSet};
use super::survey::returns;
use crate::flow::{BitSet, Graph, Mentions};
use crate::mir::{Block, Function, Instruction, InstructionId, OperandKind};

/// How many instructions back a borrowed register should preferably be idle.
const LOOK_BACK: usize = 25;

pub enum Scratch {
    Free(Register),
    /// It holds a live value, which must be kept somewhere meanwhile.
    Borrowed(Register),
}

/// Works out liveness for a block when it is first asked about it, as most have no far slot.
pub struct Finder<'a> {
    plan: &'a Plan<'a>,
    graph: Option<Graph>,
    /// By block, for a function that does not promise to list its live-ins.
    inferred_live_out: Option<Vec<BitSet>>,
    live_before: FxHashMap<InstructionId, RegisterSet>,
}

#[derive(Default)]
struct Effects {
    read: RegisterSet,
    written: RegisterSet,
}

impl<'a> Finder<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self { plan, graph: None, inferred_live_out: None, live_before: FxHashMap::default() }
    }

    /// A register that may be written just before `id` and read by it.
    pub fn find(&mut self, function: &Function, id: InstructionId) -> Option<Scratch> {
        if !self.live_before.contains_key(&id) {
            self.analyse(function, function.position(function.block_of(id)?)?);
        }
        let reserved = self.plan.survey.reserved;
        if let Some(free) = first_outside(reserved | *self.live_before.get(&id)?) {
            return Some(Scratch::Free(free));
        }
        let nearby = std::iter::successors(Some(id), |&id| function.previous(id));
        let code =
            nearby.map(|id| &function[id]).take(LOOK_BACK).filter(|instruction| !instruction.is_debug());
        let idle = code.map(Effects::of).scan(reserved, |busy, effects| {
            *busy |= effects.read | effects.written;
            first_outside(*busy)
        });
        idle.last().map(Scratch::Borrowed)
    }

    fn analyse(&mut self, function: &Function, at: usize) {
        let Plan { survey, saves, config, .. } = self.plan;
        let (block, graph) =
            (&function.blocks()[at], self.graph.get_or_insert_with(|| config.graph(function)));
        let preserved: RegisterSet = survey.convention.preserved().collect();
        // A preserved register that is never saved holds the caller's value throughout.
        let mut live = if returns(function, block) { preserved } else { preserved - saves.registers() };
        for &next in &graph.successors[at] {
            live |= live_ins(&function.blocks()[next]);
        }
        if !function.properties().flag("tracksRegLiveness") {
            let inferred = self.inferred_live_out.get_or_insert_with(|| infer_live_out(function, graph));
            live |= inferred[at].iter().map(|number| Register::x(number as u8)).collect();
        }
        for (id, instruction) in function.instructions_reversed(block).filter(|(_, each)| !each.is_debug()) {
            let effects = Effects::of(instruction);
            live = (live - effects.written) | effects.read | (preserved - saves.registers());
            self.live_before.insert(id, live);
        }
    }
}

impl Effects {
    fn of(instruction: &Instruction) -> Self {
        let mut effects = Self::default();
        for operand in instruction.operands() {
            match operand.kind {
                OperandKind::Physical(name) if operand.is_def() => {
                    effects.written |= RegisterSet::named(name)
                }
                OperandKind::Physical(name) if !operand.is_undef() => {
                    effects.read |= RegisterSet::named(name)
                }
                OperandKind::RegisterMask(mask) => {
                    effects.written |=
                        Convention::of_mask(mask).map_or(RegisterSet::NONE, Convention::clobbered);
                }
                _ => {}
            }
        }
        effects
    }
}

/// By block, the numbers of the general registers that later code reads.
fn infer_live_out(function: &Function, graph: &Graph) -> Vec<BitSet> {
    let mut mentions = Mentions::default();
    for (at, block) in function.blocks().iter().enumerate() {
        for (_, instruction) in function.instructions_in(block).filter(|(_, each)| !each.is_debug()) {
            let effects = Effects::of(instruction);
            for number in 0..31 {
                if effects.read.contains(Register::x(number)) {
                    mentions.read(at, number.into());
                }
                if effects.written.contains(Register::x(number)) {
                    mentions.write(at, number.into());
                }
            }
        }
    }
    mentions.live_out(&graph.predecessors)
}

/// Argument registers are tried last.
fn first_outside(busy: RegisterSet) -> Option<Register> {
    (8..31).chain(0..8).map(Register::x).find(|&register| !busy.contains(register))
}

fn live_ins(block: &Block) -> RegisterSet {
    block.live_ins.iter().flat_map(|live_in| Register::parts(&live_in.register)).collect()
}
