//! A machine function. Instructions sit in an arena and are linked within their block, so an id
//! stays valid and an insertion costs the same anywhere.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Block, BlockId, Frame, FrameIndex, Instruction, InstructionId, LiveIn, Properties};
use super::{StackObject, Successor, Text};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub(super) name: String,
    pub(super) line: u32,
    /// Set by a reader that was given only a part of it.
    pub(crate) is_cut_off: bool,
    pub(super) source: Text,
    /// The end of the `---` line and any comments before the first key.
    pub(super) preamble_end: usize,
    /// Where the text after the last instruction starts and ends, and where `...` starts.
    pub(super) body_tail: (usize, usize),
    pub(super) trailer_start: usize,
    /// The indentation of block labels.
    pub(super) indent: usize,
    pub(super) properties: Properties,
    pub(super) frame: Frame,
    pub(super) blocks: Vec<Block>,
    pub(super) positions: FxHashMap<BlockId, usize>,
    /// Shared with clones until one of them is edited.
    pub(super) nodes: Arc<Vec<InstructionNode>>,
    /// For the instructions that were read, which are the first. Lowering never edits these.
    pub(super) origins: Arc<Vec<SourceSpan>>,
}

#[derive(Clone, Debug)]
pub(super) struct InstructionNode {
    pub instruction: Instruction,
    pub block: BlockId,
    pub previous: Link,
    pub next: Link,
    pub bundled: bool,
    pub removed: bool,
}

/// An `Option<InstructionId>` in half the space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link(u32);

/// Where an instruction was read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SourceSpan {
    pub line: u32,
    /// In the function's source: the comments and indentation before it, and the rest of its line.
    /// The first is empty if it did not come from there.
    pub surroundings: [(u32, u32); 2],
    /// Those of a bundle's braces that the second of the surroundings takes in.
    pub braces: Braces,
}

impl Link {
    #[inline]
    pub fn to(id: Option<InstructionId>) -> Self {
        Self(id.map_or(u32::MAX, |id| id.0))
    }

    #[inline]
    pub fn get(self) -> Option<InstructionId> {
        if self.0 == u32::MAX { None } else { Some(InstructionId(self.0)) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Braces {
    pub opens: bool,
    pub closes: bool,
}

/// Where an instruction is inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Position {
    Before(InstructionId),
    EndOf(BlockId),
}

impl Function {
    /// The name of code that came without one.
    pub(crate) const PASTED: &str = "pasted";
    /// How the names start that the machine outliner gives its functions.
    pub(crate) const OUTLINED: &str = "OUTLINED_FUNCTION_";

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the input may lack some of its code.
    pub(crate) fn is_excerpt(&self) -> bool {
        self.is_cut_off || self.name == Self::PASTED
    }

    /// The line on which its document starts.
    pub fn line(&self) -> u32 {
        self.line
    }

    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// In layout order; the first is the entry.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Where `block` is in [`Self::blocks`].
    pub fn position(&self, block: BlockId) -> Option<usize> {
        self.positions.get(&block).copied()
    }

    pub fn block(&self, block: BlockId) -> Option<&Block> {
        self.blocks.get(self.position(block)?)
    }

    /// One more than the largest id, for sizing side tables.
    pub fn id_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every instruction in layout order, bundled ones included.
    pub fn instructions(&self) -> impl Iterator<Item = (InstructionId, &Instruction)> {
        self.blocks.iter().flat_map(|block| self.instructions_in(block))
    }

    /// The same without debug instructions.
    pub fn code(&self) -> impl Iterator<Item = (InstructionId, &Instruction)> {
        self.instructions().filter(|(_, instruction)| !instruction.is_debug())
    }

    /// The instructions that pass `test`, as a list that outlasts changes to the function.
    pub fn select(&self, test: impl Fn(&Instruction) -> bool) -> Vec<InstructionId> {
        self.instructions().filter(|(_, instruction)| test(instruction)).map(|(id, _)| id).collect()
    }

    /// A block's last instruction other than a debug one.
    pub fn last_code(&self, block: &Block) -> Option<(InstructionId, &Instruction)> {
        self.instructions_reversed(block).find(|(_, instruction)| !instruction.is_debug())
    }

    pub fn instructions_in(
        &self,
        block: &Block,
    ) -> impl Iterator<Item = (InstructionId, &Instruction)> + use<'_> {
        std::iter::successors(block.first, |&id| self.next(id)).map(|id| (id, &self[id]))
    }

    pub fn instructions_reversed(
        &self,
        block: &Block,
    ) -> impl Iterator<Item = (InstructionId, &Instruction)> + use<'_> {
        std::iter::successors(block.last, |&id| self.previous(id)).map(|id| (id, &self[id]))
    }

    #[inline]
    pub fn next(&self, id: InstructionId) -> Option<InstructionId> {
        self.nodes[id.index()].next.get()
    }

    #[inline]
    pub fn previous(&self, id: InstructionId) -> Option<InstructionId> {
        self.nodes[id.index()].previous.get()
    }

    /// `None` if the instruction was removed or never existed.
    pub fn block_of(&self, id: InstructionId) -> Option<BlockId> {
        self.nodes.get(id.index()).filter(|node| !node.removed).map(|node| node.block)
    }

    /// The line it was read from, or 0 if it was inserted.
    pub fn line_of(&self, id: InstructionId) -> u32 {
        self.origins.get(id.index()).map_or(0, |origin| origin.line)
    }

    /// Whether it is inside the braces of a bundle, whose head precedes it.
    pub fn is_bundled(&self, id: InstructionId) -> bool {
        self.nodes[id.index()].bundled
    }

    /// For listings that were not read as MIR.
    pub fn set_line(&mut self, id: InstructionId, line: u32) {
        let origins = Arc::make_mut(&mut self.origins);
        if origins.len() <= id.index() {
            origins.reserve_exact(self.nodes.capacity() - origins.len());
            origins.resize(id.index() + 1, SourceSpan::default());
        }
        origins[id.index()].line = line;
    }

    pub fn start_of(&self, block: &Block) -> Position {
        block.first.map_or(Position::EndOf(block.id), Position::Before)
    }

    /// The position that follows `previous`, or without one the start of the block.
    pub fn after_or_start(&self, previous: Option<InstructionId>, block: &Block) -> Position {
        previous.map_or_else(|| self.start_of(block), |id| self.after(id))
    }

    /// The position that follows an instruction still in the function.
    pub fn after(&self, id: InstructionId) -> Position {
        let node = &self.nodes[id.index()];
        node.next.get().map_or(Position::EndOf(node.block), Position::Before)
    }
}

/// The edits behind `trace::Change`. Each gives `None` if what it names does not exist.
impl Function {
    pub(crate) fn insert(&mut self, position: Position, instruction: Instruction) -> Option<InstructionId> {
        let id = InstructionId(self.nodes.len() as u32);
        let (block, previous, next, bundled) = match position {
            Position::Before(next) => {
                (self.block_of(next)?, self.previous(next), Some(next), self.is_bundled(next))
            }
            Position::EndOf(block) => (block, self.block(block)?.last, None, false),
        };
        let links = [previous, next].map(Link::to);
        self.nodes_mut(1).push(InstructionNode {
            instruction,
            block,
            previous: links[0],
            next: links[1],
            bundled,
            removed: false,
        });
        self.link(block, [previous, next], [Some(id); 2])?;
        Some(id)
    }

    pub(crate) fn remove(&mut self, id: InstructionId) -> Option<()> {
        let (block, previous, next) = (self.block_of(id)?, self.previous(id), self.next(id));
        let nodes = self.nodes_mut(0);
        nodes[id.index()].removed = true;
        if let Some(next) = next {
            nodes[next.index()].bundled &= nodes[id.index()].bundled;
        }
        self.link(block, [previous, next], [next, previous])
    }

    /// Makes room for this many more instructions and blocks.
    pub(crate) fn reserve(&mut self, instructions: usize, blocks: usize) {
        if instructions > 0 {
            self.regrow(instructions);
        }
        self.blocks.reserve_exact(blocks);
        self.positions.reserve(blocks);
    }

    pub(crate) fn rewrite(&mut self, id: InstructionId, instruction: Instruction) -> Option<()> {
        self.block_of(id)?;
        self.nodes_mut(0)[id.index()].instruction = instruction;
        Some(())
    }

    pub(crate) fn set_bundled(&mut self, id: InstructionId, bundled: bool) -> Option<()> {
        self.block_of(id).and_then(|_| self.previous(id))?;
        self.nodes_mut(0)[id.index()].bundled = bundled;
        Some(())
    }

    pub(crate) fn set_live_ins(&mut self, block: BlockId, live_ins: Vec<LiveIn>) -> Option<()> {
        self.header_mut(block).map(|block| block.live_ins = live_ins)
    }

    pub(crate) fn set_successors(
        &mut self,
        block: BlockId,
        successors: Option<Vec<Successor>>,
    ) -> Option<()> {
        self.header_mut(block).map(|block| block.successors = successors)
    }

    /// Moves `first`, and all that follows it in its block, to the end of another block.
    pub(crate) fn move_rest(&mut self, first: InstructionId, to: BlockId) -> Option<()> {
        let from = self.block_of(first).filter(|&from| from != to && !self.is_bundled(first))?;
        let (last, end) = (self.block(from)?.last, self.block(to)?.last);
        self.link(from, [self.previous(first), None], [None, self.previous(first)])?;
        self.link(to, [end, Some(first)], [Some(first), end])?;
        self.link(to, [last, None], [None, last])?;
        let mut next = Some(first);
        while let Some(id) = next {
            self.nodes_mut(0)[id.index()].block = to;
            next = self.next(id);
        }
        Some(())
    }

    pub(crate) fn insert_block(
        &mut self,
        block: BlockId,
        label: Text,
        before: Option<BlockId>,
    ) -> Option<()> {
        let at = before.map_or(Some(self.blocks.len()), |before| self.position(before))?;
        if self.position(block).is_some() {
            return None;
        }
        self.blocks.insert(at, Block::new(block, label, 0));
        self.renumber_from(at);
        Some(())
    }

    /// The block must be empty.
    pub(crate) fn remove_block(&mut self, block: BlockId) -> Option<()> {
        let at = self.position(block).filter(|&at| self.blocks[at].first.is_none())?;
        self.blocks.remove(at);
        self.positions.remove(&block);
        self.renumber_from(at);
        Some(())
    }

    pub(crate) fn mark_block_origins(&mut self) {
        self.blocks.iter_mut().zip(0..).for_each(|(block, at)| block.origin = Some(at));
    }

    /// Gives every block, in order, a number and a label. Instructions keep their text.
    pub(crate) fn renumber_blocks(&mut self, names: &[(BlockId, Text)]) -> Option<()> {
        let positions: FxHashMap<BlockId, usize> = names.iter().map(|name| name.0).zip(0..).collect();
        if positions.len() != names.len() || names.len() != self.blocks.len() {
            return None;
        }
        let earlier = std::mem::replace(&mut self.positions, positions);
        let renumbered = |block: BlockId| earlier.get(&block).map(|&at| names[at].0);
        for node in self.nodes_mut(0) {
            node.block = renumbered(node.block).unwrap_or(node.block);
        }
        for (block, (id, label)) in self.blocks.iter_mut().zip(names) {
            (block.id, block.label, block.source) = (*id, label.clone(), None);
            if let Some(successors) = &mut block.successors {
                let kept = successors
                    .iter()
                    .filter_map(|&to| Some(Successor { block: renumbered(to.block)?, ..to }));
                *successors = kept.collect();
            }
        }
        Some(())
    }

    pub(crate) fn set_object(&mut self, object: StackObject) {
        self.frame.changed = true;
        if self.frame.insert(object).is_some_and(|old| old.index.is_fixed()) {
            self.frame.fixed_as_read = 0;
        }
    }

    pub(crate) fn set_offset(&mut self, index: FrameIndex, offset: i64) -> Option<()> {
        self.frame.changed = true;
        self.frame.objects.get_mut(&index).map(|object| object.offset = offset)
    }

    pub(crate) fn remove_object(&mut self, index: FrameIndex) -> Option<()> {
        self.frame.changed = true;
        self.frame.objects.remove(&index).map(drop)
    }

    pub(crate) fn set_property(&mut self, path: &str, value: &str) {
        self.properties.set(path, value);
    }

    pub(crate) fn append_items(&mut self, section: &str, items: &[String]) {
        self.properties.append(section, items);
    }

    /// The nodes, no longer shared, with room for `additional` more, which is 0 or 1.
    #[inline]
    fn nodes_mut(&mut self, additional: usize) -> &mut Vec<InstructionNode> {
        if Arc::strong_count(&self.nodes) > 1 || self.nodes.capacity() - self.nodes.len() < additional {
            // Doubling would leave most of the largest allocation unused.
            self.regrow(self.nodes.len() / 3 * 2 + 8);
        }
        Arc::make_mut(&mut self.nodes)
    }

    #[cold]
    fn regrow(&mut self, room: usize) {
        match Arc::get_mut(&mut self.nodes) {
            Some(nodes) => nodes.reserve_exact(room),
            None => {
                let mut nodes = Vec::with_capacity(self.nodes.len() + room);
                nodes.extend_from_slice(&self.nodes);
                self.nodes = Arc::new(nodes);
            }
        }
    }

    fn header_mut(&mut self, block: BlockId) -> Option<&mut Block> {
        let at = self.position(block)?;
        self.blocks[at].source = None;
        Some(&mut self.blocks[at])
    }

    fn renumber_from(&mut self, start: usize) {
        self.positions.extend(self.blocks.iter().enumerate().skip(start).map(|(at, block)| (block.id, at)));
    }

    /// Makes `left` lead on to `after_left`, and `right` back to `before_right`. A neighbour that is
    /// `None` stands for the block's start or end.
    fn link(
        &mut self,
        block: BlockId,
        [left, right]: [Option<InstructionId>; 2],
        [after_left, before_right]: [Option<InstructionId>; 2],
    ) -> Option<()> {
        let nodes = Arc::make_mut(&mut self.nodes);
        match left {
            Some(left) => nodes[left.index()].next = Link::to(after_left),
            None => self.blocks[*self.positions.get(&block)?].first = after_left,
        }
        match right {
            Some(right) => nodes[right.index()].previous = Link::to(before_right),
            None => self.blocks[*self.positions.get(&block)?].last = before_right,
        }
        Some(())
    }
}

/// A removed instruction keeps its last text.
impl std::ops::Index<InstructionId> for Function {
    type Output = Instruction;

    #[inline]
    fn index(&self, id: InstructionId) -> &Instruction {
        &self.nodes[id.index()].instruction
    }
}
