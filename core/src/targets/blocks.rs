//! Makes room for a loop in the middle of a block, as a stack probe needs.

use crate::flow::Graph;
use crate::isa::{Isa, Reg};
use crate::mir::{BlockId, Function, Instruction, LiveIn, Position, Successor};
use crate::trace::{Change, Rewriter};

/// What the weights of a block's successors add up to.
const CERTAIN: u32 = 0x8000_0000;

/// Ends a block at `position`, and puts `N` new ones behind it. The last gets the rest of the block and its
/// successors, the others are empty, and the block leads to the first.
pub fn split<const N: usize>(rewriter: &mut Rewriter, position: Position) -> [BlockId; N] {
    let function = rewriter.function();
    let (head, rest) = match position {
        Position::Before(id) => (function.block_of(id), Some(id)),
        Position::EndOf(block) => (Some(block), None),
    };
    let at = head.and_then(|head| function.position(head)).expect("the position is in the function");
    let (head, next) = (function.blocks()[at].clone(), function.blocks().get(at + 1).map(|next| next.id));
    let added = std::array::from_fn(|nth| unused(function, nth));
    for block in added {
        let label = format!("bb.{}{}", block.0, source_name(&head.label)).into();
        rewriter.apply(Change::BlockInserted { block, label, before: next });
    }
    let tail = added[N - 1];
    if let Some(first) = rest {
        rewriter.apply(Change::RestMoved { first, to: tail });
    }
    if let Some(successors) = head.successors {
        rewriter.apply(Change::SuccessorsSet { block: tail, successors });
    }
    lead_to(rewriter, head.id, &added[..1]);
    added
}

/// The number that the `nth` new block will get.
pub fn unused(function: &Function, nth: usize) -> BlockId {
    BlockId(function.blocks().iter().map(|block| block.id.0).max().unwrap_or(0) + 1 + nth as u32)
}

/// Gives a block successors that are equally likely.
pub fn lead_to(rewriter: &mut Rewriter, block: BlockId, next: &[BlockId]) {
    let successor = |&block| Successor { block, weight: Some(CERTAIN / next.len() as u32) };
    rewriter.apply(Change::SuccessorsSet { block, successors: next.iter().map(successor).collect() });
}

/// Works out the live-ins of new blocks, once they have their code and successors.
pub fn list_live_ins(
    rewriter: &mut Rewriter,
    isa: &Isa,
    blocks: &[BlockId],
    is_reserved: impl Fn(&str) -> bool,
) {
    // The second round carries what a loop reads to the blocks behind its first.
    for &block in blocks.iter().rev().chain(blocks.iter().rev()) {
        let Some(at) = rewriter.function().position(block) else { continue };
        let names = live_into(rewriter.function(), at, isa).into_iter().map(|register| isa.name(register));
        let live_ins: Vec<_> = names.filter(|name| !is_reserved(name)).map(LiveIn::new).collect();
        if live_ins != rewriter.function().blocks()[at].live_ins {
            rewriter.set_live_ins(block, live_ins);
        }
    }
}

fn live_into(function: &Function, at: usize, isa: &Isa) -> Vec<Reg> {
    let covers = |whole, part| isa.units(part).all(|unit| isa.units(whole).any(|other| other == unit));
    let add = |live: &mut Vec<Reg>, register| {
        if !live.iter().any(|&whole| covers(whole, register)) {
            live.retain(|&part| !covers(register, part));
            live.push(register);
        }
    };
    let mut live = Vec::new();
    for next in Graph::successors_of(function, at, &|each: &Instruction| super::shared::control(isa, each)) {
        for register in function.blocks()[next].live_ins.iter().filter_map(|it| isa.register(&it.register)) {
            add(&mut live, register);
        }
    }
    for (_, instruction) in function.instructions_reversed(&function.blocks()[at]) {
        if instruction.is_debug() || instruction.opcode() == "CFI_INSTRUCTION" {
            continue;
        }
        let registers = || instruction.operands().filter_map(|it| Some((it, isa.register(it.physical()?)?)));
        if let Some(kept) = instruction.register_mask().and_then(|mask| isa.mask(mask)) {
            live.retain(|&register| kept.contains(register));
        }
        for (_, written) in registers().filter(|(operand, _)| operand.is_def()) {
            live.retain(|&register| !covers(written, register));
        }
        for (_, read) in registers().filter(|(operand, _)| !operand.is_def() && !operand.is_undef()) {
            add(&mut live, read);
        }
    }
    live.sort_unstable();
    live
}

/// What a label says of the block of LLVM IR: `.loop` in `bb.3.loop (align 16)`, or ` (%ir-block.7)`.
fn source_name(label: &str) -> String {
    let (name, attributes) = label.split_once(" (").unwrap_or((label, ""));
    match (name.splitn(3, '.').nth(2), attributes.split([',', ')']).next()) {
        (Some(name), _) => format!(".{name}"),
        (_, Some(first)) if first.starts_with("%ir-block.") => format!(" ({first})"),
        _ => String::new(),
    }
}
