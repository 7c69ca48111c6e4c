//! Goes back from each read that the proof finds to agree, on both sides at once, to where its value was made.
//!
//! Equal values alone would not do: two counters that both start at zero are two values. So a home of the
//! after function holds a virtual register only where something reads it in that register's place later.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Role;
use super::clock::{self, Clock};
use crate::flow::Graph;
use crate::mir::InstructionId;
use crate::proof::{Held, HomeId, Passages, Side, TrackedHome, TrackedStep, TrackedTerms, Tracks};

#[derive(Default)]
pub(super) struct Followed {
    pub stretches: Vec<StandInStretch>,
    /// The stretches that meet at an edge between blocks.
    pub joins: Vec<(usize, usize)>,
    /// What an instruction of the after function does for a stretch.
    pub roles: Vec<(InstructionId, Role, usize)>,
}

/// A home of the after function stands for one of the before function, within a block or on through a passage
/// that the block heads.
pub(super) struct StandInStretch {
    pub home: HomeId,
    pub owner: HomeId,
    pub block: usize,
    /// Both times are included.
    pub from: u32,
    pub to: u32,
}

/// What a home holds from a write, or from the start of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct HomeContent {
    home: HomeId,
    block: usize,
    writer: Option<usize>,
}

/// One content must stand for the other up to a time.
#[derive(Clone, Copy)]
struct StandInDemand {
    before: HomeContent,
    after: HomeContent,
    until: u32,
    /// The step of the before function that is next at that time.
    next_step: usize,
}

struct TrackedSteps<'a> {
    all: &'a [TrackedStep],
    /// By home, the steps that write it.
    writers: Vec<Vec<usize>>,
    /// By home, the blocks that read or write it, in layout order.
    mentions: Vec<Vec<usize>>,
    /// By block, its steps.
    blocks: Vec<Range<usize>>,
    /// By step, whether a stretch begins with what it writes.
    is_needed: Vec<bool>,
}

struct Follower<'a> {
    before: TrackedSteps<'a>,
    after: TrackedSteps<'a>,
    homes: &'a [TrackedHome],
    terms: &'a mut TrackedTerms,
    clock: &'a Clock,
    graph: &'a Graph,
    passages: Passages,
    found: Followed,
    known: FxHashMap<(HomeContent, HomeContent), usize>,
    pending: Vec<(StandInDemand, usize)>,
    linked: FxHashSet<(usize, usize)>,
    /// By its result, a step of the before function that computes it.
    makers: FxHashMap<u32, usize>,
}

pub(super) fn follow(tracks: &mut Tracks, clock: &Clock, graph: &Graph) -> Followed {
    let Tracks { homes, steps, terms, .. } = tracks;
    let [before, after] =
        steps.each_ref().map(|steps| TrackedSteps::new(steps, homes.len(), clock.blocks.len()));
    let (mut by_event, mut by_id, mut makers) =
        (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    for (at, step) in before.all.iter().enumerate() {
        if let Some(event) = step.event {
            by_event.insert(event, at);
        }
        by_id.insert(step.id, at);
        let results = step.writes.iter().filter(|write| write.source.is_none());
        makers.extend(results.map(|write| (terms.bare(write.value).index(), at)));
    }
    let mut follower = Follower {
        before,
        after,
        homes,
        terms,
        clock,
        graph,
        passages: Passages::new(graph.predecessors.iter().zip(&graph.successors)),
        found: Followed::default(),
        known: FxHashMap::default(),
        pending: Vec::new(),
        linked: FxHashSet::default(),
        makers,
    };
    let after = || steps[Side::After as usize].iter().enumerate();
    for (at, step) in after() {
        if let Some(&partner) = step.event.and_then(|event| by_event.get(&event)) {
            follower.link(partner, at);
        }
    }
    follower.settle();
    // What is left computes a result that nothing reads, or that the proof loses. Only the panes pair it.
    for (at, step) in after().rev() {
        let Some(&partner) = by_id.get(&step.id) else { continue };
        if !follower.before.is_needed[partner] && !follower.after.is_needed[at] {
            follower.link(partner, at);
            follower.settle();
        }
    }
    follower.found
}

impl StandInStretch {
    /// One in an empty block has none, although it has the first time of the next block.
    pub fn has_instructions(&self, clock: &Clock) -> bool {
        self.from < self.to || !clock.blocks[self.block].is_empty()
    }
}

impl<'a> TrackedSteps<'a> {
    fn new(all: &'a [TrackedStep], homes: usize, blocks: usize) -> Self {
        let mut steps = Self {
            all,
            writers: vec![Vec::new(); homes],
            mentions: vec![Vec::new(); homes],
            blocks: vec![0..0; blocks],
            is_needed: vec![false; all.len()],
        };
        for (at, step) in all.iter().enumerate() {
            step.writes.iter().for_each(|write| steps.writers[write.home.0 as usize].push(at));
            for held in step.reads.iter().chain(&step.writes) {
                steps.mentions[held.home.0 as usize].push(step.block);
            }
            let block = &mut steps.blocks[step.block];
            *block = if block.end == 0 { at..at + 1 } else { block.start..at + 1 };
        }
        steps.mentions.iter_mut().for_each(|blocks| blocks.sort_unstable());
        steps
    }

    /// The last block ahead of a content's own that mentions its home, or else the first of all.
    fn last_mention(&self, content: HomeContent) -> usize {
        let blocks = &self.mentions[content.home.0 as usize];
        blocks[..blocks.partition_point(|&block| block < content.block)].last().copied().unwrap_or(0)
    }

    /// What a home holds when step `next` of a block is about to run.
    fn content(&self, home: HomeId, block: usize, next: usize) -> HomeContent {
        let writers = &self.writers[home.0 as usize];
        let last = writers[..writers.partition_point(|&writer| writer < next)].last();
        HomeContent {
            home,
            block,
            writer: last.copied().filter(|writer| self.blocks[block].contains(writer)),
        }
    }

    fn read_by(&self, home: HomeId, step: usize) -> HomeContent {
        self.content(home, self.all[step].block, step)
    }

    fn written_by(&self, home: HomeId, step: usize) -> HomeContent {
        HomeContent { home, block: self.all[step].block, writer: Some(step) }
    }

    fn at_end(&self, home: HomeId, block: usize) -> HomeContent {
        self.content(home, block, self.blocks[block].end)
    }

    /// The step that wrote a content, and what it wrote.
    fn write(&self, content: HomeContent) -> Option<(usize, Held)> {
        let step = content.writer?;
        Some((step, *self.all[step].writes.iter().find(|write| write.home == content.home)?))
    }
}

impl Follower<'_> {
    fn settle(&mut self) {
        while let Some((demand, stretch)) = self.pending.pop() {
            self.go_back(demand, stretch);
        }
    }

    /// Two steps are the same instruction, so their operands stand for each other where they agree.
    fn link(&mut self, before: usize, after: usize) {
        let (old, new) = (&self.before.all[before], &self.after.all[after]);
        if old.block != new.block || !self.linked.insert((before, after)) {
            return;
        }
        let [reads_at, writes_at] = self.clock.times(Side::After, new.id);
        for (old, new) in self.agreeing(&old.reads, &new.reads) {
            let (old, new) = (self.before.read_by(old, before), self.after.read_by(new, after));
            let demand = StandInDemand { before: old, after: new, until: reads_at, next_step: before };
            self.demand_for(demand, after, [Role::Use, Role::Reload]);
        }
        for (old, new) in self.agreeing(&old.writes, &new.writes) {
            let (old, new) = (self.before.written_by(old, before), self.after.written_by(new, after));
            let demand = StandInDemand { before: old, after: new, until: writes_at, next_step: before + 1 };
            self.demand_for(demand, after, [Role::Definition, Role::Store]);
        }
    }

    /// The step has the first role, and the second too if its operand is in a slot.
    fn demand_for(&mut self, demand: StandInDemand, step: usize, [role, in_slot]: [Role; 2]) {
        let Some(stretch) = self.demand(demand) else { return };
        let id = self.after.all[step].id;
        self.found.roles.push((id, role, stretch));
        if self.is_spill(demand.after.home) {
            self.found.roles.push((id, in_slot, stretch));
        }
    }

    /// For each of `old`, the one of `new` that has its value. That in the same position is tried first,
    /// as operands are seldom commuted.
    fn agreeing(&mut self, old: &[Held], new: &[Held]) -> Vec<(HomeId, HomeId)> {
        let (mut pairs, mut next) = (Vec::new(), 0);
        for wanted in old {
            if self.terms.is_undefined(wanted.value) {
                next += usize::from(old.len() == new.len());
                continue;
            }
            let mut order = (0..new.len()).map(|distance| (next + distance) % new.len());
            let is_same = |&at: &usize| self.terms.bare(wanted.value) == self.terms.bare(new[at].value);
            let found = order.clone().find(is_same);
            if let Some(at) =
                found.or_else(|| order.find(|&at| self.terms.agree(wanted.value, new[at].value)))
            {
                pairs.push((wanted.home, new[at].home));
                next = at + 1;
            }
        }
        pairs
    }

    /// The index of its stretch, unless the before function has nothing there.
    fn demand(&mut self, demand: StandInDemand) -> Option<usize> {
        let StandInDemand { before, after, until, .. } = demand;
        if let Some(&known) = self.known.get(&(before, after)) {
            let stretch = &mut self.found.stretches[known];
            stretch.to = stretch.to.max(until);
            return Some(known);
        }
        let is_empty = match self.before.write(before) {
            Some((_, write)) => self.terms.is_undefined(write.value),
            None => self.terms.is_empty_on_entry(before.block, before.home),
        };
        if is_empty {
            return None;
        }
        for (steps, content) in [(&mut self.before, before), (&mut self.after, after)] {
            if let Some(step) = content.writer {
                steps.is_needed[step] = true;
            }
        }
        let from = self.since(Side::Before, before).max(self.since(Side::After, after));
        let index = self.found.stretches.len();
        let (home, owner, block) = (after.home, before.home, after.block);
        self.found.stretches.push(StandInStretch { home, owner, block, from, to: until.max(from) });
        self.known.insert((before, after), index);
        self.pending.push((demand, index));
        Some(index)
    }

    fn since(&self, side: Side, content: HomeContent) -> u32 {
        let steps = if side == Side::Before { &self.before } else { &self.after };
        match content.writer {
            Some(step) => self.clock.times(side, steps.all[step].id)[1],
            None => self.clock.blocks[content.block].start,
        }
    }

    /// Asks for whatever came just before a stretch.
    fn go_back(&mut self, demand: StandInDemand, stretch: usize) {
        let (old, new) = (self.before.write(demand.before), self.after.write(demand.after));
        if let (Some(old), Some(new)) = (old, new)
            && self.are_partners(old, new)
        {
            return self.link(old.0, new.0);
        }
        if let Some((step, Held { source: Some(source), .. })) = old
            && new.is_none_or(|new| self.is_copied_last(demand, (step, source), new))
        {
            let until = self.clock.times(Side::Before, self.before.all[step].id)[0];
            let before = self.before.read_by(source, step);
            self.demand(StandInDemand { before, after: demand.after, until, next_step: step });
            return;
        }
        let Some((step, write)) = new else {
            if old.is_none() {
                self.enter_predecessors(demand, stretch);
            }
            return;
        };
        let made = &self.after.all[step];
        match write.source {
            Some(source) => {
                let (after, until) =
                    (self.after.read_by(source, step), self.clock.times(Side::After, made.id)[0]);
                let earlier = self.demand(StandInDemand { after, until, ..demand });
                let role = match (self.is_spill(write.home), self.is_spill(source)) {
                    (true, _) => Role::Store,
                    (false, true) => Role::Reload,
                    (false, false) => Role::Copy,
                };
                // A move between two homes of one register is none.
                if earlier.is_none() || source != write.home {
                    self.found.roles.push((made.id, role, stretch));
                }
            }
            None => self.remake(demand, stretch, (step, write)),
        }
    }

    /// The panes may pair one of several like constants with another, so its neighbour counts too.
    fn are_partners(&self, (before, was): (usize, Held), (after, is): (usize, Held)) -> bool {
        let (old, new) = (&self.before.all[before], &self.after.all[after]);
        old.id == new.id
            || old.event.is_some() && old.event == new.event
            || was.source.is_none() && is.source.is_none() && self.clock.are_neighbours(old.id, new.id)
    }

    /// Whether a copy of the before function is taken to come after the write of the after function. Where
    /// such a copy is gone, a store beside it is of its result, and a reload or a remake is of its source
    /// unless that is a physical register.
    fn is_copied_last(
        &self,
        demand: StandInDemand,
        (copy, copied): (usize, HomeId),
        (step, write): (usize, Held),
    ) -> bool {
        let (old, new) = (self.before.all[copy].id, self.after.all[step].id);
        let is_later = self.since(Side::Before, demand.before) >= self.since(Side::After, demand.after);
        if !self.clock.are_neighbours(old, new) {
            return is_later;
        }
        let is_value = |home: HomeId| matches!(self.homes[home.0 as usize], TrackedHome::Virtual { .. });
        match write.source {
            _ if !is_value(demand.before.home) => true,
            Some(_) if self.is_spill(write.home) => false,
            Some(source) => is_later || self.is_spill(source) && is_value(copied),
            None => true,
        }
    }

    fn enter_predecessors(&mut self, demand: StandInDemand, stretch: usize) {
        let (own, blocks) = (demand.after.block, &self.clock.blocks);
        let first = self.before.last_mention(demand.before).max(self.after.last_mention(demand.after));
        let head = self.passages.head(first, own);
        let passed = head.unwrap_or(own)..own;
        let others = self.graph.predecessors[own].iter().filter(|block| !passed.contains(block));
        let others = others.map(|&block| (block, clock::last(&blocks[block])));
        for (block, until) in others.chain(head.map(|head| (head, blocks[own].start.saturating_sub(1)))) {
            if !self.terms.is_reached(block) {
                continue;
            }
            let earlier = self.demand(StandInDemand {
                before: self.before.at_end(demand.before.home, block),
                after: self.after.at_end(demand.after.home, block),
                until,
                next_step: self.before.blocks[block].end,
            });
            self.found.joins.extend(earlier.map(|earlier| (earlier, stretch)));
        }
    }

    /// The operands of an instruction that is made again stand for those of the original, here.
    fn remake(&mut self, demand: StandInDemand, stretch: usize, (step, write): (usize, Held)) {
        let made = &self.after.all[step];
        self.found.roles.push((made.id, Role::Remake, stretch));
        if self.is_spill(write.home) {
            self.found.roles.push((made.id, Role::Store, stretch));
        }
        let Some(&original) = self.makers.get(&self.terms.bare(write.value).index()) else { return };
        let (until, next_step) = (self.clock.times(Side::After, made.id)[0], demand.next_step);
        for (old, new) in self.agreeing(&self.before.all[original].reads, &made.reads) {
            let before = self.before.content(old, made.block, next_step);
            let demand = StandInDemand { before, after: self.after.read_by(new, step), until, next_step };
            self.demand_for(demand, step, [Role::Use, Role::Reload]);
        }
    }

    fn is_spill(&self, home: HomeId) -> bool {
        matches!(self.homes[home.0 as usize], TrackedHome::Slot { .. } | TrackedHome::Lane { .. })
    }
}
