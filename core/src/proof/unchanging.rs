//! Loads of what never changes while the function runs. An allocator makes them again where their result
//! is needed, so they cannot pair up in order; each is a function of its address instead.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::OpcodeFacts;
use crate::isa::Traits;
use crate::mir::{FrameIndex, Function, Instruction, ObjectKind};

/// What a memory operand calls the tables that LLVM itself makes.
const TABLES: [&str; 3] = ["constant-pool", "got", "jump-table"];

#[derive(Default)]
pub struct Unchanging {
    /// The offsets of the arguments on the stack that the before function only reads.
    arguments: FxHashSet<i64>,
}

impl Unchanging {
    pub fn find(before: &Function, instructions: &OpcodeFacts) -> Self {
        let frame = before.frame();
        let mut written = FxHashMap::<FrameIndex, (i64, i64)>::default();
        for (_, instruction) in before.instructions().filter(|(_, it)| it.names_frame() && !it.is_debug()) {
            let fixed = instruction.mentioned_frame_indices().filter(|index| index.is_fixed());
            for object in fixed.filter_map(|index| frame.get(index)) {
                if !only_reads_frame(instruction, instructions) {
                    written.insert(object.index, (object.offset, object.offset + object.size.max(1)));
                }
            }
        }
        let mut written: Vec<_> = written.into_values().collect();
        written.sort_unstable();
        // Each then has the furthest end so far.
        for at in 1..written.len() {
            written[at].1 = written[at].1.max(written[at - 1].1);
        }
        let (mut arguments, mut changing) = (FxHashSet::default(), FxHashSet::default());
        for object in frame.objects().filter(|object| object.index.is_fixed()) {
            let earlier = written.partition_point(|&(start, _)| start < object.offset + object.size.max(1));
            match written[..earlier].last() {
                Some(&(_, end)) if end > object.offset => changing.insert(object.offset),
                _ => arguments.insert(object.offset),
            };
        }
        arguments.retain(|offset| !changing.contains(offset));
        Unchanging { arguments }
    }

    /// Whether all that an instruction of either function loads is of this kind.
    pub fn is_read_by(&self, instruction: &Instruction, function: &Function) -> bool {
        let mut loads = instruction.memory_operands().filter(|access| access.contains("load ")).peekable();
        if instruction.memory_operands().any(|access| access.contains("volatile ")) {
            return false;
        }
        match instruction.frame_index().and_then(|index| function.frame().get(index)) {
            Some(object) if object.kind == ObjectKind::SpillSlot => false,
            Some(object) => object.index.is_fixed() && self.arguments.contains(&object.offset),
            None if loads.peek().is_none() => instruction.operand_text()[1].contains("%const."),
            None => loads.all(is_invariant),
        }
    }
}

fn is_invariant(access: &str) -> bool {
    let source = access.split_once(" from ").and_then(|(_, rest)| rest.split([' ', ',', ')']).next());
    access.contains("invariant load ") || source.is_some_and(|source| TABLES.contains(&source))
}

/// A push may store too, but then its memory operands say that this is not where it loads from.
fn only_reads_frame(instruction: &Instruction, instructions: &OpcodeFacts) -> bool {
    let Some(info) = instructions.info(instruction).filter(|info| info.has(Traits::LOADS)) else {
        return false;
    };
    let mut accesses =
        instruction.memory_operands().filter(|access| access.contains("%fixed-stack.")).peekable();
    !info.has(Traits::STORES)
        || accesses.peek().is_some() && accesses.all(|access| !access.contains("store "))
}
