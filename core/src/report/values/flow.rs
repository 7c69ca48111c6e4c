//! Which value each register and each word of a slot holds, anywhere in a function.
//!
//! This is SSA form, built for one location at a time and only when that is asked about. A copy, a store and a
//! reload each pass a value on, so all that carry one value have the same *root*.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::partition::Partition;
use crate::flow::Dominators;
use crate::listing::{Direction, Units};
use crate::report::slots::SlotWords;
use crate::report::{Analysis, ReportCode, SlotMove, Slots};

/// The steps allowed for any function, and for each instruction. Values that would take more stay unknown.
const STEPS: usize = 1 << 22;
const STEPS_PER_INSTRUCTION: usize = 256;
/// Each round removes the needless merges of at least one level of loops.
const MOST_ROUNDS: usize = 32;

/// A register's unit or, counted on from those, a word of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct WordLocation(pub u32);

/// What one location holds from one write, or one meeting of paths, to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct HeldContent(pub u32);

/// Just before the instruction at `position`, which may also be the end of the block.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CodePoint {
    pub block: usize,
    pub position: usize,
}

#[derive(Clone, Copy)]
pub(super) enum ContentOrigin {
    /// The caller left it there.
    Entry,
    /// The instruction at this position wrote it, and perhaps took it from another location.
    Write { position: u32, from: Option<WordLocation> },
    /// It depends on the path by which this block is entered.
    Merge { block: u32 },
}

/// Orders points as a walk of the dominator tree meets them: the block's number, then the place in it.
type Time = (u32, u32);

pub(super) struct ValueFlow<'a> {
    code: &'a ReportCode,
    slots: &'a Slots,
    dominators: &'a Dominators,
    words: SlotWords<'a>,
    /// By content. The writes come first, in order of location.
    contents: Vec<(WordLocation, ContentOrigin)>,
    write_count: usize,
    frontiers: Vec<Vec<u32>>,
    /// By block, the last location for which it got a merge.
    merged: Vec<Option<WordLocation>>,
    /// From each time on, what a location holds.
    timelines: FxHashMap<WordLocation, Vec<(Time, HeldContent)>>,
    /// What each content that was asked about is taken from.
    inputs: FxHashMap<HeldContent, Vec<HeldContent>>,
    pending: Vec<HeldContent>,
    roots: Partition,
    steps_left: usize,
}

impl CodePoint {
    pub fn before(code: &ReportCode, position: usize) -> Self {
        Self { block: code.block_at(position), position }
    }

    pub fn after(code: &ReportCode, position: usize) -> Self {
        Self { block: code.block_at(position), position: position + 1 }
    }
}

impl<'a> ValueFlow<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let (code, slots) = (&*analysis.code, &*analysis.slots);

        let mut flow = Self {
            code,
            slots,
            dominators: &analysis.dominators,
            words: slots.words(),
            contents: Vec::new(),
            write_count: 0,
            frontiers: vec![Vec::new(); code.blocks.len()],
            merged: vec![None; code.blocks.len()],
            timelines: FxHashMap::default(),
            inputs: FxHashMap::default(),
            pending: Vec::new(),
            roots: Partition::default(),
            steps_left: STEPS + STEPS_PER_INSTRUCTION * code.len(),
        };
        flow.find_writes();
        flow.find_frontiers();
        flow
    }

    /// The words of its slot that a move touches.
    pub fn words(&self, slot: usize, each: &SlotMove) -> Range<u32> {
        let (words, first) = (self.words.of(slot, each), self.code.unit_count() as u32);
        first + words.start..first + words.end
    }

    /// `None` if nothing is known to have been put there.
    pub fn content(&mut self, location: WordLocation, point: CodePoint) -> Option<HeldContent> {
        if !self.timelines.contains_key(&location) {
            let timeline = self.timeline(location).unwrap_or_default();
            self.timelines.insert(location, timeline);
        }
        let timeline = &self.timelines[&location];
        let time = (self.subtree(point.block).start, point.position as u32);
        let &(_, content) = timeline[..timeline.partition_point(|&(from, _)| from <= time)].last()?;
        let can_be_passed = self.is_register(location) && self.dominators.is_reachable(point.block);
        if matches!(self.cause(content), ContentOrigin::Entry) && !can_be_passed {
            return None;
        }
        self.pending.push(content);
        Some(content)
    }

    /// Traces all that was asked about back to its roots.
    pub fn settle(&mut self) {
        let mut merges = Vec::new();
        while let Some(content) = self.pending.pop() {
            if self.inputs.contains_key(&content) {
                continue;
            }
            let inputs = self.find_inputs(content);
            match (self.cause(content), &inputs[..]) {
                (ContentOrigin::Write { .. }, [source]) => self.roots.join(content.0, source.0),
                (ContentOrigin::Merge { block }, _) => {
                    merges.push((self.subtree(block as usize).start, content))
                }
                _ => {}
            }
            self.inputs.insert(content, inputs);
        }
        // A merge of one value with itself is that value.
        merges.sort_unstable();
        for _ in 0..MOST_ROUNDS {
            let count = merges.len();
            merges.retain(|&(_, merge)| {
                let roots = self.inputs[&merge].iter().map(|input| self.roots.find(input.0));
                let mut others = roots.filter(|&root| root != merge.0);
                let first = others.next();
                let only = first.filter(|&first| others.all(|root| root == first));
                if let Some(only) = only {
                    self.roots.join(merge.0, only);
                }
                only.is_none()
            });
            if merges.len() == count {
                break;
            }
        }
        self.roots.flatten();
    }

    /// Where the value was made, once the flow is settled.
    pub fn root(&self, content: HeldContent) -> HeldContent {
        HeldContent(self.roots.parent(content.0))
    }

    pub fn inputs(&self, content: HeldContent) -> &[HeldContent] {
        self.inputs.get(&content).map_or(&[], Vec::as_slice)
    }

    pub fn cause(&self, content: HeldContent) -> ContentOrigin {
        self.contents[content.0 as usize].1
    }

    pub fn location(&self, content: HeldContent) -> WordLocation {
        self.contents[content.0 as usize].0
    }

    pub fn content_count(&self) -> u32 {
        self.contents.len() as u32
    }

    fn is_register(&self, location: WordLocation) -> bool {
        (location.0 as usize) < self.code.unit_count()
    }

    fn find_writes(&mut self) {
        let code = self.code;
        let mut writes = Vec::with_capacity(code.touches.len());
        let mut add = |position: usize, to: Range<u32>, from: Option<Range<u32>>| {
            for (nth, location) in to.clone().enumerate() {
                // One register may fill several words of a slot.
                let from =
                    from.as_ref().map(|from| WordLocation(from.start + (nth * from.len() / to.len()) as u32));
                writes.push((WordLocation(location), position as u32, std::cmp::Reverse(from)));
            }
        };
        for touch in code.touches.iter().filter(|touch| touch.writes) {
            add(touch.position(), touch.units.iter(), None);
        }
        for &(position, to, from) in &code.copies {
            add(position, to.iter(), Some(from.iter()));
        }
        for (slot, each) in &self.slots.moves {
            let words = self.words(*slot, each);
            match (each.direction, each.register) {
                _ if words.is_empty() => {}
                (Direction::Store, register) => add(each.position(), words, register.map(Units::iter)),
                (Direction::Reload, Some(register)) => add(each.position(), register.iter(), Some(words)),
                (Direction::Reload, None) => {}
            }
        }
        for units in unnamed_results(code) {
            code.calls.iter().for_each(|&position| add(position, units.iter(), None));
        }
        // A copy is among the touches too, and the entry that has its source is the one to keep.
        writes.sort_unstable();
        writes.dedup_by_key(|&mut (location, position, _)| (location, position));
        let content = |(location, position, std::cmp::Reverse(from))| {
            (location, ContentOrigin::Write { position, from })
        };
        self.contents = writes.into_iter().map(content).collect();
        self.write_count = self.contents.len();
    }

    /// For each block, those where a path from it first meets one that does not pass through it.
    fn find_frontiers(&mut self) -> Option<()> {
        let (graph, dominators) = (&self.code.graph, self.dominators);
        for &block in &graph.reverse_postorder {
            for &from in graph.predecessors[block].iter().filter(|&&from| dominators.is_reachable(from)) {
                let chain = std::iter::successors(Some(from), |&below| dominators.immediate(below));
                for above in chain.take_while(|&above| Some(above) != dominators.immediate(block)) {
                    if self.frontiers[above].last() == Some(&(block as u32)) {
                        break;
                    }
                    self.spend(1)?;
                    self.frontiers[above].push(block as u32);
                }
            }
        }
        Some(())
    }

    fn timeline(&mut self, location: WordLocation) -> Option<Vec<(Time, HeldContent)>> {
        self.spend(1)?;
        let writes = &self.contents[..self.write_count];
        let own = writes.partition_point(|write| write.0 < location)
            ..writes.partition_point(|write| write.0 <= location);
        // Each with its block, and the place in that from which it holds.
        let mut changes: Vec<(usize, u32, HeldContent)> = Vec::new();
        for at in own {
            if let ContentOrigin::Write { position, .. } = self.contents[at].1 {
                changes.push((self.code.block_at(position as usize), position + 1, HeldContent(at as u32)));
            }
        }
        let mut pending: Vec<usize> = changes.iter().map(|&(block, ..)| block).collect();
        pending.dedup();
        while let Some(block) = pending.pop() {
            self.spend(self.frontiers[block].len())?;
            for at in 0..self.frontiers[block].len() {
                let meeting = self.frontiers[block][at];
                if self.merged[meeting as usize].replace(location) != Some(location) {
                    changes.push((
                        meeting as usize,
                        0,
                        self.add(location, ContentOrigin::Merge { block: meeting }),
                    ));
                    pending.push(meeting as usize);
                }
            }
        }
        changes.sort_unstable_by_key(|&(block, place, _)| (self.subtree(block).start, place));

        let entry = self.add(location, ContentOrigin::Entry);
        let mut timeline = vec![((0, 0), entry)];
        // The contents that dominate the walk's place, each with the number of the first block that it does not.
        let mut above: Vec<(u32, HeldContent)> = Vec::new();
        let leave = |above: &mut Vec<(u32, HeldContent)>, timeline: &mut Vec<_>, reached: u32| {
            while let Some((end, _)) = above.pop_if(|(end, _)| *end <= reached) {
                timeline.push(((end, 0), above.last().map_or(entry, |&(_, content)| content)));
            }
        };
        for (block, place, content) in changes {
            let subtree = self.subtree(block);
            leave(&mut above, &mut timeline, subtree.start);
            timeline.push(((subtree.start, place), content));
            above.push((subtree.end, content));
        }
        leave(&mut above, &mut timeline, u32::MAX);
        Some(timeline)
    }

    fn find_inputs(&mut self, content: HeldContent) -> Vec<HeldContent> {
        let (code, location) = (self.code, self.location(content));
        match self.cause(content) {
            ContentOrigin::Write { position, from: Some(from) } => {
                Vec::from_iter(self.content(from, CodePoint::before(code, position as usize)))
            }
            ContentOrigin::Merge { block }
                if self.spend(code.graph.predecessors[block as usize].len()).is_some() =>
            {
                let mut inputs = Vec::new();
                for &from in &code.graph.predecessors[block as usize] {
                    if self.dominators.is_reachable(from) {
                        inputs.extend(
                            self.content(
                                location,
                                CodePoint { block: from, position: code.blocks[from].end },
                            ),
                        );
                    }
                }
                if block == 0 && self.is_register(location) {
                    inputs.push(self.timelines[&location][0].1);
                }
                inputs
            }
            _ => Vec::new(),
        }
    }

    fn add(&mut self, location: WordLocation, cause: ContentOrigin) -> HeldContent {
        self.contents.push((location, cause));
        HeldContent(self.contents.len() as u32 - 1)
    }

    /// The numbers of the blocks that one dominates. A block that the entry does not reach stands alone.
    fn subtree(&self, block: usize) -> Range<u32> {
        let alone = self.code.blocks.len() + block;
        let subtree = self.dominators.subtree(block).unwrap_or(alone..alone + 1);
        subtree.start as u32..subtree.end as u32
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.saturating_sub(steps);
        if self.steps_left > 0 { Some(()) } else { None }
    }
}

/// The registers in which a call may leave a result that its touches do not show.
fn unnamed_results(code: &ReportCode) -> Vec<Units> {
    if !code.hides_call_results || code.calls.is_empty() {
        return Vec::new();
    }
    let Some(budget) = code.budget else {
        return Vec::new();
    };
    let mut is_read = vec![false; code.unit_count()];
    for touch in code.touches.iter().filter(|touch| !touch.writes) {
        touch.units.iter().for_each(|unit| is_read[unit as usize] = true);
    }
    let read = (0..).zip(is_read).filter(|&(_, is_read)| is_read).filter_map(|(unit, _)| Units::new(unit, 1));
    read.filter(|&units| !budget.is_callee_saved(units)).collect()
}
