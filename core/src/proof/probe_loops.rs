//! Loops that lower the stack pointer a page at a time, touching each page.
//!
//! Such a loop adds blocks, so it is replaced by one instruction before the two functions are paired. The
//! target only names each instruction's part in it ([`ProbeStep`]). Whatever its shape, the loop is run here
//! on every way in which the stack pointer can lie to its goal, and must get there without skipping a page.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::model::{Model, OpcodeFacts};
use crate::flow::Graph;
use crate::mir::{BlockId, Flags, Function, Instruction, InstructionId, Operand};

/// Stands for a loop: `PROBE_LOOP goal, step, must divide, touches the goal`, then what else it overwrites.
pub const PROBE_LOOP: &str = "PROBE_LOOP";

/// What an instruction does, if it could be part of a loop that probes the stack.
#[derive(Clone, Copy)]
pub enum ProbeStep<'a> {
    /// Lowers the stack pointer by a number of bytes. Any flags are lost.
    Lower(i64),
    /// The same by what a register holds.
    LowerBy(Operand<'a>),
    /// Reads or writes the word at the stack pointer, and changes no register.
    Touch,
    /// Sets the flags by comparing the stack pointer with the `goal` or, if `is_reversed`, that with it.
    Compare {
        goal: Operand<'a>,
        is_reversed: bool,
    },
    /// Branches if the flags show one of these outcomes of a comparison.
    Branch(&'static [Ordering], BlockId),
    /// Branches if the stack pointer compares with the goal in one of these ways.
    CompareAndBranch(Operand<'a>, &'static [Ordering], BlockId),
    Jump(BlockId),
    /// Copies the goal to the stack pointer.
    Land(Operand<'a>),
    Nothing,
}

/// The instructions from the end of the block `head` to the start of the block `tail`.
struct ProbeRegion<'a> {
    head: usize,
    tail: usize,
    steps: Vec<(InstructionId, ProbeStep<'a>)>,
    /// For each block after the head, the index of its first step.
    starts: Vec<(BlockId, usize)>,
}

/// All that matters at a point of the loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ProbeState {
    step: usize,
    /// How the stack pointer compares with the goal, and what the flags say.
    order: Ordering,
    flags: Option<Ordering>,
    /// It is below where it started, so nothing is kept where it points.
    has_moved: bool,
    is_touched: bool,
    /// The goal is below where it started.
    has_distance: bool,
}

/// Replaces each loop that can be shown to work. Says whether one is left that looks like a probe.
pub fn reduce(function: &mut Function, model: &dyn Model, instructions: &OpcodeFacts) -> bool {
    let (mut at, mut is_any_left, mut graph) = (1, false, None);
    while at < function.blocks().len() {
        let steps = steps_of(function, at, model).unwrap_or_default();
        if steps.iter().any(|(_, step)| matches!(step, ProbeStep::Lower(_) | ProbeStep::LowerBy(_)))
            && steps.iter().any(|(_, step)| step.destination().is_some())
        {
            let known = graph.get_or_insert_with(|| Graph::compute(function, &instructions.control));
            let region = ProbeRegion::from(function, at, model)
                .filter(|it| it.is_closed(function, known) && it.is_well_formed(function, instructions));
            match region.and_then(|it| Some((it.summary(function)?, it.head, it.tail, it.ids()))) {
                Some((summary, head, tail, ids)) => {
                    replace(function, head, tail, &ids, summary);
                    graph = None;
                    continue;
                }
                None => is_any_left = true,
            }
        }
        at += 1;
    }
    is_any_left
}

/// `None` unless the whole block is made of steps.
fn steps_of<'a>(
    function: &'a Function,
    at: usize,
    model: &dyn Model,
) -> Option<Vec<(InstructionId, ProbeStep<'a>)>> {
    let steps = function.instructions_in(function.blocks().get(at)?).map(|each| step_of(each, model));
    let mut steps: Vec<_> = steps.collect::<Option<_>>()?;
    // A page may be too large for one instruction.
    for at in 1..steps.len() {
        if let (ProbeStep::Lower(first), ProbeStep::Lower(second)) = (steps[at - 1].1, steps[at].1) {
            (steps[at - 1].1, steps[at].1) =
                (ProbeStep::Nothing, ProbeStep::Lower(first.checked_add(second)?));
        }
    }
    Some(steps)
}

fn step_of<'a>(
    (id, instruction): (InstructionId, &'a Instruction),
    model: &dyn Model,
) -> Option<(InstructionId, ProbeStep<'a>)> {
    let step = model.probe_step(instruction)?;
    // A loop reads its registers again, and so may call none of them killed.
    let ends_value = |it: Operand| !it.is_implicit() && it.flags.intersects(Flags::UNDEF | Flags::KILLED);
    (matches!(step, ProbeStep::Land(_)) || !instruction.operands().any(ends_value)).then_some((id, step))
}

impl ProbeStep<'_> {
    fn destination(self) -> Option<BlockId> {
        match self {
            Self::Branch(_, to) | Self::CompareAndBranch(_, _, to) | Self::Jump(to) => Some(to),
            _ => None,
        }
    }
}

impl<'a> ProbeRegion<'a> {
    /// The one whose first whole block is `first`. It reaches as far as its branches do.
    fn from(function: &'a Function, first: usize, model: &dyn Model) -> Option<Self> {
        let blocks = function.blocks();
        let ending = function.instructions_reversed(&blocks[first - 1]).map_while(|it| step_of(it, model));
        let is_test = |step: &ProbeStep| matches!(step, ProbeStep::Compare { .. } | ProbeStep::Branch(..));
        let mut steps: Vec<_> =
            ending.take_while(|(_, step)| is_test(step) || step.destination().is_some()).collect();
        steps.reverse();
        let (mut starts, mut tail, mut farthest, mut seen) = (Vec::new(), first, first + 1, 0);
        while tail < farthest {
            starts.push((blocks[tail].id, steps.len()));
            steps.extend(steps_of(function, tail, model)?);
            for to in steps[seen..].iter().filter_map(|(_, step)| step.destination()) {
                farthest = farthest.max(function.position(to)?);
            }
            (tail, seen) = (tail + 1, steps.len());
        }
        starts.push((blocks.get(tail)?.id, steps.len()));
        let next = function.instructions_in(&blocks[tail]).next().and_then(|it| step_of(it, model));
        let mut region = ProbeRegion { head: first - 1, tail, steps, starts };
        if let Some(landing @ (_, ProbeStep::Land(to))) = next
            && region.goal() == Some(to.value)
        {
            region.steps.push(landing);
        }
        Some(region)
    }

    fn ids(&self) -> Vec<InstructionId> {
        self.steps.iter().map(|&(id, _)| id).collect()
    }

    /// Whether its blocks list the successors that their code has, and nothing else leads into them.
    fn is_closed(&self, function: &Function, graph: &Graph) -> bool {
        let lists_its_successors = |at: usize| {
            let start = (at - self.head).checked_sub(1).map_or(0, |inner| self.starts[inner].1);
            let steps = &self.steps[start..self.starts[at - self.head].1];
            let falls_through = !matches!(steps.last(), Some((_, ProbeStep::Jump(_))));
            let named = steps.iter().filter_map(|(_, step)| function.position(step.destination()?));
            let expected: FxHashSet<_> = named.chain(falls_through.then_some(at + 1)).collect();
            let branches =
                function.instructions_in(&function.blocks()[at]).filter(|(_, it)| it.names_block());
            expected == graph.successors[at].iter().copied().collect()
                && branches.count() == steps.iter().filter_map(|(_, step)| step.destination()).count()
        };
        let is_inside = |from: &usize| (self.head..self.tail).contains(from);
        (self.head..self.tail).all(lists_its_successors)
            && graph.predecessors[self.head + 1..=self.tail].iter().flatten().all(is_inside)
    }

    /// LLVM's rules for operands are applied only to what is left after the loop is gone.
    fn is_well_formed(&self, function: &Function, instructions: &OpcodeFacts) -> bool {
        self.steps.iter().all(|&(id, _)| {
            let explicit = function[id].operands().take_while(|operand| !operand.is_implicit()).count();
            instructions.info(&function[id]).is_some_and(|info| info.operands.len() == explicit)
        })
    }

    /// The one register that every step compares with.
    fn goal(&self) -> Option<&'a str> {
        the_same(self.steps.iter().filter_map(|&(_, step)| match step {
            ProbeStep::Compare { goal, .. }
            | ProbeStep::CompareAndBranch(goal, ..)
            | ProbeStep::Land(goal) => Some(goal.value),
            _ => None,
        }))
    }

    /// The instruction that does the same, if the loop works.
    fn summary(&self, function: &Function) -> Option<Instruction> {
        let amount = the_same(self.steps.iter().filter_map(|&(_, step)| match step {
            ProbeStep::Lower(bytes) => Some(bytes.to_string()),
            ProbeStep::LowerBy(register) => Some(register.value.to_owned()),
            _ => None,
        }))?;
        let (must_divide, touches_goal) =
            [false, true].into_iter().find_map(|divides| Some((divides, self.run(divides)?)))?;
        let code = || self.steps.iter().map(|&(id, _)| &function[id]);
        let flag = if code().any(|each| each.flags().contains("frame-setup")) { "frame-setup " } else { "" };
        let [must_divide, touches_goal] = [must_divide, touches_goal].map(u8::from);
        let mut text =
            format!("{flag}{PROBE_LOOP} {}, {amount}, {must_divide}, {touches_goal}", self.goal()?);
        for written in code().flat_map(Instruction::operands).filter(|it| it.is_def() && it.is_implicit()) {
            text.extend([", implicit-def dead ", written.value]);
        }
        Some(Instruction::new(text))
    }

    /// Follows every course that the loop can take, where the distance is a positive number of steps if the
    /// step `divides` it, and otherwise anything from zero. Says whether the goal is always touched.
    fn run(&self, divides: bool) -> Option<bool> {
        let starts: &[_] = if divides { &[Ordering::Greater] } else { &[Ordering::Greater, Ordering::Equal] };
        let start = |&order| ProbeState {
            step: 0,
            order,
            flags: None,
            has_moved: false,
            is_touched: true,
            has_distance: order == Ordering::Greater,
        };
        let mut pending: Vec<_> = starts.iter().map(|order| (start(order), 0)).collect();
        let (mut seen, mut touches_goal) = (FxHashSet::default(), true);
        while let Some((moment, idle)) = pending.pop() {
            let Some(&(_, step)) = self.steps.get(moment.step) else {
                if moment.order != Ordering::Equal {
                    return None;
                }
                touches_goal &= moment.is_touched;
                continue;
            };
            // Between two lowerings there is no choice, so a longer course than this never ends.
            if idle > 3 * self.steps.len() {
                return None;
            }
            let lowers = matches!(step, ProbeStep::Lower(_) | ProbeStep::LowerBy(_));
            if !lowers || seen.insert(moment) {
                let idle = if lowers { 0 } else { idle + 1 };
                pending.extend(self.follow(moment, step, divides)?.into_iter().map(|next| (next, idle)));
            }
        }
        Some(touches_goal)
    }

    /// What can come of one step, or `None` if it must not be taken now.
    fn follow(&self, now: ProbeState, step: ProbeStep, divides: bool) -> Option<Vec<ProbeState>> {
        use Ordering::{Equal, Greater, Less};
        let next = ProbeState { step: now.step + 1, ..now };
        let branch = |is_taken: bool, to| {
            let &(_, step) = self.starts.iter().find(|(block, _)| *block == to)?;
            Some(if is_taken { ProbeState { step, ..now } } else { next })
        };
        Some(vec![match step {
            ProbeStep::Lower(_) | ProbeStep::LowerBy(_) => {
                let orders: &[_] = match now.order {
                    _ if !now.is_touched => return None,
                    Greater if divides => &[Greater, Equal],
                    Greater => &[Greater, Equal, Less],
                    Equal if !now.has_moved => &[Less],
                    _ => return None,
                };
                let lowered = ProbeState { flags: None, has_moved: true, is_touched: false, ..next };
                return Some(orders.iter().map(|&order| ProbeState { order, ..lowered }).collect());
            }
            ProbeStep::Touch => now.has_moved.then_some(ProbeState { is_touched: true, ..next })?,
            ProbeStep::Compare { is_reversed, .. } => {
                ProbeState { flags: Some(if is_reversed { now.order.reverse() } else { now.order }), ..next }
            }
            ProbeStep::Branch(outcomes, to) => branch(outcomes.contains(&now.flags?), to)?,
            ProbeStep::CompareAndBranch(_, outcomes, to) => branch(outcomes.contains(&now.order), to)?,
            ProbeStep::Nothing => next,
            ProbeStep::Jump(to) => branch(true, to)?,
            ProbeStep::Land(_) if now.order == Greater => return None,
            ProbeStep::Land(_) => ProbeState { order: Equal, has_moved: now.has_distance, ..next },
        }])
    }
}

fn the_same<T: PartialEq>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|first| all.all(|other| other == *first))
}

/// Makes one block of those from `head` to `tail`, with `summary` in place of the instructions `ids`.
fn replace(function: &mut Function, head: usize, tail: usize, ids: &[InstructionId], summary: Instruction) {
    let blocks: Vec<_> = function.blocks()[head..=tail].iter().map(|block| block.id).collect();
    let successors = function.blocks()[tail].successors.clone();
    function.rewrite(ids[0], summary);
    for &id in &ids[1..] {
        function.remove(id);
    }
    for &block in &blocks[1..] {
        if let Some(first) = function.block(block).and_then(|block| block.first()) {
            function.move_rest(first, blocks[0]);
        }
        function.remove_block(block);
    }
    function.set_successors(blocks[0], successors);
}
