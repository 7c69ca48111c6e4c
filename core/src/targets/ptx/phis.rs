//! Turns PHIs into copies on the edges that they come in by, splitting an edge where it must.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::branches::{self, Ending, control};
use super::instruction::Predicate;
use super::reason::Reason;
use super::registers::{self, PtxClass};
use crate::flow::{Control, Graph, first_terminator};
use crate::mir::{Block, BlockId, Function, InstructionId, Position, Successor};
use crate::targets::emit::{COPY, Emitter, RegisterName, Value};
use crate::trace::{Cause, Change, Rewriter};
use crate::{Error, Result};

/// One of the copies that happen at the same moment on an edge.
struct EdgeCopy {
    phi: InstructionId,
    class: PtxClass,
    to: String,
    from: String,
}

/// The names that no block or register has yet.
struct UnusedNames {
    block: u32,
    register: u32,
}

pub fn eliminate(rewriter: &mut Rewriter) -> Result<()> {
    let graph = Graph::compute(rewriter.function(), &control);
    let blocks = rewriter.function().blocks().to_vec();
    let (phis, edges) = collect(rewriter.function(), &graph)?;
    let mut unused = UnusedNames::after(rewriter.function())?;
    for ((from, to), copies) in edges {
        let source = &blocks[from];
        let end = first_terminator(rewriter.function(), source, &control);
        // A conditional branch must not see the copies, even if both its ways lead to the same block.
        let is_conditional =
            matches!(end, Position::Before(id) if control(&rewriter.function()[id]) == Control::Terminator);
        let position = if is_conditional || graph.successors[from].len() != 1 {
            let next = blocks.get(from + 1).map(|next| next.id);
            split(source.id, next, blocks[to].id, &mut unused, rewriter)?
        } else {
            end
        };
        sequence(copies, source.id, position, &unused, rewriter);
    }
    for id in phis {
        rewriter.because_of(id, Reason::PhiReplaced).remove(id);
    }
    Ok(())
}

type EdgeCopies = BTreeMap<(usize, usize), Vec<EdgeCopy>>;

fn collect(function: &Function, graph: &Graph) -> Result<(Vec<InstructionId>, EdgeCopies)> {
    let (mut phis, mut edges) = (Vec::new(), EdgeCopies::new());
    for (at, block) in function.blocks().iter().enumerate() {
        for (phi, instruction) in function.instructions_in(block).filter(|(_, each)| each.opcode() == "PHI") {
            let invalid = |message: &str| Error::invalid(function.line_of(phi), message);
            let to = instruction.definitions().next().ok_or_else(|| invalid("this PHI defines nothing"))?;
            let class = PtxClass::of(&to).ok_or_else(|| invalid("a PHI must define a PTX register"))?;
            let (mut arguments, mut sources) = (instruction.arguments(), Vec::new());
            while let Some(value) = arguments.next() {
                let from = arguments.next().and_then(|block| function.position(block.block()?));
                let (Some(from), true) = (from, PtxClass::of(&value) == Some(class)) else {
                    return Err(invalid("expected pairs of a register of the PHI's class and a block"));
                };
                sources.push(from);
                let copy = EdgeCopy { phi, class, to: to.value.to_owned(), from: value.value.to_owned() };
                if copy.to != copy.from {
                    edges.entry((from, at)).or_default().push(copy);
                }
            }
            sources.sort_unstable();
            if sources != graph.predecessors[at] {
                return Err(invalid("a PHI must name each predecessor of its block once"));
            }
            phis.push(phi);
        }
    }
    Ok((phis, edges))
}

/// Puts a new block on the edge, at the end of the function, and gives the place for its copies.
fn split(
    from: BlockId,
    next: Option<BlockId>,
    to: BlockId,
    unused: &mut UnusedNames,
    rewriter: &mut Rewriter,
) -> Result<Position> {
    let function = rewriter.function();
    let source: Block =
        function.block(from).cloned().ok_or_else(|| Error::invalid(0, "a block is missing"))?;
    let unknown = || Error::unsupported(source.line, "splitting an edge of a block with these branches");
    let mut ending = Ending::of(function, &source).ok_or_else(unknown)?;
    let (block, otherwise) = (BlockId(unused.block), ending.otherwise.or(next));
    unused.block += 1;
    if let Some((_, target)) = &mut ending.conditional
        && *target == to
    {
        *target = block;
    }
    if otherwise == Some(to) {
        ending.otherwise = Some(block);
    }
    let cause = Cause {
        instruction: source.last().and_then(|id| rewriter.cause_of(id).instruction),
        frame_index: None,
    };
    rewriter.because(cause, Reason::EdgeSplit { from, to, block });
    rewriter.apply(Change::BlockInserted { block, label: format!("bb.{}", block.0).into(), before: None });
    ending.write(&source, rewriter);
    if let Some(mut successors) = source.successors {
        for successor in successors.iter_mut().filter(|successor| successor.block == to) {
            successor.block = block;
        }
        rewriter.apply(Change::SuccessorsSet { block: from, successors });
        rewriter
            .apply(Change::SuccessorsSet { block, successors: vec![Successor { block: to, weight: None }] });
    }
    Ok(Position::Before(branches::append(rewriter, block, &Predicate::Always, to)))
}

/// Orders the copies so that none overwrites what a later one reads.
fn sequence(
    copies: Vec<EdgeCopy>,
    edge: BlockId,
    position: Position,
    unused: &UnusedNames,
    rewriter: &mut Rewriter,
) {
    let mut pending: BTreeMap<String, EdgeCopy> =
        copies.into_iter().map(|copy| (copy.to.clone(), copy)).collect();
    let mut readers: FxHashMap<String, usize> = FxHashMap::default();
    pending.values().for_each(|copy| *readers.entry(copy.from.clone()).or_default() += 1);
    let mut ready: Vec<String> =
        pending.keys().rev().filter(|to| !readers.contains_key(*to)).cloned().collect();
    let copy = |rewriter: &mut Rewriter, to: &str, from: &str| {
        let code = COPY.to::<RegisterName>(Value::Text(to)).with(Value::Text(from));
        Emitter::without_location(position).emit(rewriter, code);
    };
    let mut set_aside: Option<(String, String)> = None;
    while let Some((_, first)) = pending.first_key_value() {
        // With nothing ready, what is left are cycles, and one value must step aside.
        let to = ready.pop().unwrap_or_else(|| {
            let (register, spare) = (first.to.clone(), format!("${}{}", first.class.prefix, unused.register));
            let reason = Reason::CycleBroken { register: register.clone(), spare: spare.clone() };
            rewriter.because_of(first.phi, reason);
            copy(rewriter, &spare, &register);
            set_aside = Some((register.clone(), spare));
            register
        });
        let Some(EdgeCopy { phi, from, .. }) = pending.remove(&to) else { continue };
        let source =
            set_aside.as_ref().filter(|(register, _)| *register == from).map_or(&from, |(_, spare)| spare);
        rewriter.because_of(phi, Reason::PhiCopy { edge });
        copy(rewriter, &to, source);
        let count = readers.entry(from.clone()).or_insert(1);
        *count -= 1;
        if *count == 0 && pending.contains_key(&from) {
            ready.push(from);
        }
    }
}

impl UnusedNames {
    fn after(function: &Function) -> Result<Self> {
        let operands = function.instructions().flat_map(|(_, instruction)| instruction.operands());
        let register = operands.filter_map(|operand| Some(registers::split(&operand)?.1)).max().unwrap_or(0);
        let block = function.blocks().iter().map(|block| block.id.0).max().unwrap_or(0);
        if block.max(register) > u32::MAX / 2 {
            return Err(Error::limit(function.line(), "blocks and registers must be numbered below 2³¹"));
        }
        Ok(Self { block: block + 1, register: register + 1 })
    }
}
