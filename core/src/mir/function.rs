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
    pub(super) nodes: Arc<Vec<Node>>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub instruction: Instruction,
    /// `None` once removed.
    pub block: Option<BlockId>,
    pub previous: Option<InstructionId>,
    pub next: Option<InstructionId>,
    pub bundled: bool,
    pub line: u32,
    /// In the function's source: the comments and indentation before it, and the rest of its line.
    pub surroundings: Option<[(u32, u32); 2]>,
    /// Those of a bundle's braces that the second of the surroundings takes in.
    pub braces: Braces,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Braces {
    pub opens: bool,
    pub closes: bool,
}

/// Where an instruction is inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Position {
    Before(InstructionId),
    EndOf(BlockId),
}

impl Function {
    pub fn name(&self) -> &str {
        &self.name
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

    pub fn next(&self, id: InstructionId) -> Option<InstructionId> {
        self.nodes[id.index()].next
    }

    pub fn previous(&self, id: InstructionId) -> Option<InstructionId> {
        self.nodes[id.index()].previous
    }

    /// `None` if the instruction was removed or never existed.
    pub fn block_of(&self, id: InstructionId) -> Option<BlockId> {
        self.nodes.get(id.index())?.block
    }

    /// The line it was read from, or 0 if it was inserted.
    pub fn line_of(&self, id: InstructionId) -> u32 {
        self.nodes[id.index()].line
    }

    /// Whether it is inside the braces of a bundle, whose head precedes it.
    pub fn is_bundled(&self, id: InstructionId) -> bool {
        self.nodes[id.index()].bundled
    }

    /// For listings that were not read as MIR.
    pub fn set_line(&mut self, id: InstructionId, line: u32) {
        self.node_mut(id).line = line;
    }

    pub fn start_of(&self, block: &Block) -> Position {
        block.first.map_or(Position::EndOf(block.id), Position::Before)
    }

    /// The position that follows an instruction still in the function.
    pub fn after(&self, id: InstructionId) -> Position {
        let node = &self.nodes[id.index()];
        node.next.map_or(Position::EndOf(node.block.unwrap_or(BlockId(u32::MAX))), Position::Before)
    }
}

/// The edits behind `trace::Change`. Each gives `None` if what it names does not exist.
impl Function {
    pub(crate) fn insert(&mut self, position: Position, instruction: Instruction) -> Option<InstructionId> {
        let id = InstructionId(self.nodes.len() as u32);
        let (block, next) = match position {
            Position::Before(next) => (self.block_of(next)?, Some(next)),
            Position::EndOf(block) => (block, None),
        };
        let previous = match next {
            Some(next) => self.previous(next),
            None => self.block(block)?.last,
        };
        let bundled = next.is_some_and(|next| self.is_bundled(next));
        let nodes = Arc::make_mut(&mut self.nodes);
        if nodes.len() == nodes.capacity() {
            // Doubling would leave most of the largest allocation unused.
            nodes.reserve_exact(nodes.len() / 2 + 8);
        }
        nodes.push(Node {
            instruction,
            block: Some(block),
            previous,
            next,
            bundled,
            line: 0,
            surroundings: None,
            braces: Braces::default(),
        });
        self.link(block, previous, Some(id))?;
        self.link(block, Some(id), next)?;
        Some(id)
    }

    pub(crate) fn remove(&mut self, id: InstructionId) -> Option<()> {
        let node = Arc::make_mut(&mut self.nodes).get_mut(id.index())?;
        let (block, previous, next, bundled) = (node.block.take()?, node.previous, node.next, node.bundled);
        if !bundled && let Some(next) = next {
            self.node_mut(next).bundled = false;
        }
        self.link(block, previous, next)
    }

    pub(crate) fn rewrite(&mut self, id: InstructionId, instruction: Instruction) -> Option<()> {
        self.block_of(id)?;
        self.node_mut(id).instruction = instruction;
        Some(())
    }

    pub(crate) fn set_bundled(&mut self, id: InstructionId, bundled: bool) -> Option<()> {
        self.block_of(id).and_then(|_| self.previous(id))?;
        self.node_mut(id).bundled = bundled;
        Some(())
    }

    pub(crate) fn set_live_ins(&mut self, block: BlockId, live_ins: Vec<LiveIn>) -> Option<()> {
        self.header_mut(block).map(|block| block.live_ins = live_ins)
    }

    pub(crate) fn set_successors(&mut self, block: BlockId, successors: Vec<Successor>) -> Option<()> {
        self.header_mut(block).map(|block| block.successors = Some(successors))
    }

    pub(crate) fn insert_block(
        &mut self,
        block: BlockId,
        label: Text,
        before: Option<BlockId>,
    ) -> Option<()> {
        let at = before.map_or(Some(self.blocks.len()), |before| self.position(before))?;
        self.position(block).is_none().then(|| self.blocks.insert(at, Block::new(block, label, 0)))?;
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

    pub(crate) fn set_object(&mut self, object: StackObject) {
        self.frame.changed = true;
        self.frame.insert(object);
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

    fn node_mut(&mut self, id: InstructionId) -> &mut Node {
        &mut Arc::make_mut(&mut self.nodes)[id.index()]
    }

    fn header_mut(&mut self, block: BlockId) -> Option<&mut Block> {
        let at = self.position(block)?;
        self.blocks[at].source = None;
        Some(&mut self.blocks[at])
    }

    fn renumber_from(&mut self, start: usize) {
        self.positions.extend(self.blocks.iter().enumerate().skip(start).map(|(at, block)| (block.id, at)));
    }

    /// Makes `first` and `second` neighbours; `None` stands for the block's start or end.
    fn link(
        &mut self,
        block: BlockId,
        first: Option<InstructionId>,
        second: Option<InstructionId>,
    ) -> Option<()> {
        match first {
            Some(first) => self.node_mut(first).next = second,
            None => self.blocks[*self.positions.get(&block)?].first = second,
        }
        match second {
            Some(second) => self.node_mut(second).previous = first,
            None => self.blocks[*self.positions.get(&block)?].last = first,
        }
        Some(())
    }
}

/// A removed instruction keeps its last text.
impl std::ops::Index<InstructionId> for Function {
    type Output = Instruction;

    fn index(&self, id: InstructionId) -> &Instruction {
        &self.nodes[id.index()].instruction
    }
}
