//! Sets two lowerings of one function side by side, and counts what each costs.

use std::fmt;

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::mir::{Block, Function, InstructionId, Position};
use crate::trace::{Cause, Change, Place, Rewriter, Trace};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cost {
    /// In the lowered function, debug and unwind information aside.
    pub instructions: usize,
    /// The lanes that hold spills. One that is handed out twice counts once.
    pub lanes: usize,
    /// The registers that hold spills, in lanes or whole.
    pub registers: usize,
    /// The size of the frame.
    pub bytes: i64,
}

impl Cost {
    pub fn of(trace: &Trace) -> Self {
        let (mut lanes, mut registers) = (FxHashSet::default(), FxHashSet::default());
        for (_, change) in trace.changes() {
            match change {
                Change::Placed { place: Place::Lane { register, lane, .. }, .. } => {
                    lanes.insert((register.as_str(), *lane));
                    registers.insert(register.as_str());
                }
                Change::Placed { place: Place::Register { register, .. }, .. } => {
                    registers.insert(register.as_str());
                }
                _ => {}
            }
        }
        let code = trace
            .after
            .instructions()
            .filter(|(_, each)| !each.is_debug() && each.opcode() != "CFI_INSTRUCTION");
        Self {
            instructions: code.count(),
            lanes: lanes.len(),
            registers: registers.len(),
            bytes: trace.after.properties().number("frameInfo.stackSize").unwrap_or(0),
        }
    }
}

/// A lowering, and what to call it.
#[derive(Clone, Copy)]
pub struct Named<'a> {
    pub title: &'a str,
    pub trace: &'a Trace,
}

/// The trace that turns the code of `left` into that of `right`, each change with its own lowering's
/// reason, and with the slots where `right` has them. `None` if their blocks differ.
pub fn difference(left: Named, right: Named) -> Option<Trace> {
    let [old, new] = [left, right].map(|side| &side.trace.after);
    if old.blocks().iter().map(|block| block.id).ne(new.blocks().iter().map(|block| block.id)) {
        return None;
    }
    let mut rewriter = Rewriter::new(old.clone());
    copy_placements(right, &mut rewriter);
    for (old_block, new_block) in old.blocks().iter().zip(new.blocks()) {
        let [olds, news] = [ids(old, old_block), ids(new, new_block)];
        let mut input = InternedInput::default();
        input.update_before(olds.iter().map(|&id| old[id].text()));
        input.update_after(news.iter().map(|&id| new[id].text()));
        for hunk in Diff::compute(Algorithm::Histogram, &input).hunks() {
            let removed = &olds[hunk.before.start as usize..hunk.before.end as usize];
            let next = olds.get(hunk.before.end as usize);
            let position = next.map_or(Position::EndOf(old_block.id), |&id| Position::Before(id));
            for (at, &id) in news[hunk.after.start as usize..hunk.after.end as usize].iter().enumerate() {
                right.explain(id, removed.get(at).copied(), &mut rewriter).insert(position, &new[id]);
            }
            removed.iter().for_each(|&id| left.explain(id, Some(id), &mut rewriter).remove(id));
        }
    }
    Some(rewriter.finish())
}

impl Named<'_> {
    /// Starts a decision with the reason that this lowering had for `id`.
    fn explain(
        self,
        id: InstructionId,
        facing: Option<InstructionId>,
        rewriter: &mut Rewriter,
    ) -> &mut Rewriter {
        let decision = self.trace.decision_of(id);
        let cause =
            Cause { instruction: facing, frame_index: decision.and_then(|own| own.cause.frame_index) };
        let sentence = decision.map_or("This is left as it came.".to_owned(), |own| own.reason.to_string());
        rewriter.because(cause, Quoted { strategy: self.title.to_owned(), sentence })
    }
}

fn copy_placements(side: Named, rewriter: &mut Rewriter) {
    for (decision, change) in side.trace.changes() {
        let (Change::Placed { frame_index, .. } | Change::CalleeSave { frame_index, .. }) = change else {
            continue;
        };
        let object = [&side.trace.after, &side.trace.before]
            .into_iter()
            .find_map(|each| each.frame().get(*frame_index));
        let Some(object) = object else { continue };
        let quoted = Quoted { strategy: side.title.to_owned(), sentence: decision.reason.to_string() };
        rewriter.because(Cause::slot(*frame_index), quoted).set_object(object.clone());
        rewriter.apply(change.clone());
    }
}

fn ids(function: &Function, block: &Block) -> Vec<InstructionId> {
    function.instructions_in(block).map(|(id, _)| id).collect()
}

#[derive(Serialize)]
#[serde(tag = "kind", rename = "quoted")]
struct Quoted {
    strategy: String,
    sentence: String,
}

impl fmt::Display for Quoted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} · {}", self.strategy, self.sentence)
    }
}
