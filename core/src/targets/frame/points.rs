//! Where the frame is built and taken down.

use super::{FrameRegister, Reason};
use crate::flow::Control;
use crate::mir::{Block, BlockId, Function, LiveIn};
use crate::targets::Config;
use crate::targets::shared::add_live_ins;
use crate::trace::{Cause, Rewriter};
use crate::{Error, Result};

#[derive(Debug)]
pub struct SavePoints {
    /// The block that gets the prologue, and those that get an epilogue.
    pub entry: BlockId,
    pub exits: Vec<BlockId>,
    /// Whether those were chosen by shrink-wrapping.
    pub is_shrink_wrapped: bool,
}

impl SavePoints {
    pub fn of(function: &Function, config: &Config) -> Result<Self> {
        let returns = |block: &Block| {
            function.last_code(block).is_some_and(|(_, last)| config.control(last) == Control::Return)
        };
        match (point(function, "frameInfo.savePoint")?, point(function, "frameInfo.restorePoint")?) {
            (Some(save), Some(restore)) => {
                let continues = restore.successors.as_ref().is_some_and(|successors| !successors.is_empty());
                let exit = (continues || returns(restore)).then_some(restore.id);
                Ok(Self { entry: save.id, exits: Vec::from_iter(exit), is_shrink_wrapped: true })
            }
            (None, None) => {
                let entry = function.blocks().first();
                let entry = entry.ok_or_else(|| Error::invalid(function.line(), "it has no blocks"))?;
                let exits = function.blocks().iter().filter(|block| returns(block)).map(|block| block.id);
                Ok(Self { entry: entry.id, exits: exits.collect(), is_shrink_wrapped: false })
            }
            _ => {
                Err(Error::invalid(function.line(), "`savePoint` and `restorePoint` must be given together"))
            }
        }
    }

    /// The caller's values in `saved` are live wherever they are not in their slots.
    pub fn mark_live<R: FrameRegister>(
        &self,
        saved: impl Iterator<Item = R>,
        config: &Config,
        rewriter: &mut Rewriter,
    ) {
        let live: Vec<_> = saved.map(|register| LiveIn::new(register.to_string().split_off(1))).collect();
        if live.is_empty() {
            return;
        }
        rewriter.because(Cause::FUNCTION, Reason::<R>::SavesAreLive);
        for block in self.unframed_blocks(config, rewriter.function()) {
            add_live_ins(rewriter, block, &live);
        }
    }

    /// The blocks that are entered before the prologue or after an epilogue.
    fn unframed_blocks(&self, config: &Config, function: &Function) -> Vec<BlockId> {
        if !self.is_shrink_wrapped {
            return vec![self.entry];
        }
        let graph = config.graph(function);
        let exits = self.exits.iter().filter_map(|&exit| function.position(exit));
        let mut pending: Vec<usize> =
            exits.flat_map(|exit| &graph.successors[exit]).copied().chain([0]).collect();
        let mut reached = vec![false; function.blocks().len()];
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut reached[at], true) && function.blocks()[at].id != self.entry {
                pending.extend(&graph.successors[at]);
            }
        }
        let blocks = function.blocks().iter().zip(reached);
        blocks
            .filter(|(block, reached)| *reached || block.id == self.entry)
            .map(|(block, _)| block.id)
            .collect()
    }
}

fn point<'a>(function: &'a Function, key: &str) -> Result<Option<&'a Block>> {
    let text = function.properties().raw(key).unwrap_or_default();
    let mut blocks = text.match_indices("%bb.").map(|(at, _)| function.block(BlockId::parse(&text[at..])?));
    match (blocks.next(), blocks.next()) {
        (None, _) => Ok(None),
        (Some(Some(block)), None) => Ok(Some(block)),
        (Some(None), _) => Err(Error::invalid(function.line(), format!("`{key}` names no block"))),
        _ => Err(Error::unsupported(function.line(), format!("more than one block in `{key}`"))),
    }
}
