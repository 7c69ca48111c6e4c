//! Most spills in a large function repeat an earlier one word for word. Where their surroundings do
//! not matter they are lowered once, and the others share that code and its reasons.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Cause, Change, Rewriter};
use crate::Result;
use crate::mir::{InstructionId, Position, hash_text};

#[derive(Default)]
pub struct Repeats(FxHashMap<usize, EarlierLowering>);

/// What became of one instruction.
struct EarlierLowering {
    subject: InstructionId,
    decisions: Range<u32>,
    inserted: Range<u32>,
}

impl Repeats {
    /// Replaces `id` as was done for an earlier instruction of the same text and `variant`, or else by
    /// `lower`. That returns true if it only put code in the instruction's place, and would put the
    /// same anywhere.
    pub fn replace(
        &mut self,
        rewriter: &mut Rewriter,
        id: InstructionId,
        variant: bool,
        lower: &mut dyn FnMut(&mut Rewriter) -> Result<bool>,
    ) -> Result<()> {
        let function = rewriter.function();
        if !rewriter.is_original(id) || function.is_bundled(id) {
            return lower(rewriter).map(drop);
        }
        let key = hash_text(function[id].text()) << 1 | usize::from(variant);
        if let Some(earlier) = self.0.get(&key).filter(|earlier| function[earlier.subject] == function[id]) {
            earlier.repeat(rewriter, id);
            return Ok(());
        }
        let counts = |rewriter: &Rewriter| {
            (rewriter.trace().decisions.len() as u32, rewriter.function().id_count() as u32)
        };
        let start = counts(rewriter);
        if lower(rewriter)? {
            let end = counts(rewriter);
            let (decisions, inserted) = (start.0..end.0, start.1..end.1);
            self.0.insert(key, EarlierLowering { subject: id, decisions, inserted });
        }
        Ok(())
    }
}

impl EarlierLowering {
    fn repeat(&self, rewriter: &mut Rewriter, id: InstructionId) {
        let position = Position::Before(id);
        // Without a trace there are no decisions, only their code.
        if self.decisions.is_empty() {
            rewriter.because(Cause { instruction: Some(id), frame_index: None }, "");
            for earlier in self.inserted.clone().map(InstructionId) {
                rewriter.insert_instruction(position, rewriter.function()[earlier].clone());
            }
            return rewriter.remove(id);
        }
        for index in self.decisions.start as usize..self.decisions.end as usize {
            let earlier = &rewriter.trace().decisions[index];
            let (cause, count) = (Cause { instruction: Some(id), ..earlier.cause }, earlier.changes.len());
            rewriter.decide(cause, earlier.reason.clone(), count);
            for at in 0..count {
                match rewriter.trace().decisions[index].changes[at].clone() {
                    Change::Inserted { instruction, .. } => {
                        rewriter.insert_instruction(position, instruction);
                    }
                    Change::Removed { .. } => rewriter.remove(id),
                    change => rewriter.apply(change),
                }
            }
        }
    }
}
