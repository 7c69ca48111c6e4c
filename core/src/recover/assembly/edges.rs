//! Finds the successors of a block of assembly.

use rustc_hash::FxHashMap;

use super::departures::{keeps_frame, never_returns};
use super::labels::{entry_number, is_block};
use crate::flow::Control;
use crate::listing::{Dialect, Line, Statement, starts_section, words};

/// Enough for an interpreter of a thousand opcodes.
const MOST_THREADED_EDGES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct ListedBlock<'a> {
    pub label: Option<&'a str>,
    /// LLVM's number for it.
    pub number: Option<u32>,
    /// Its first instruction's place among all of them.
    pub start: usize,
    /// How many loops LLVM's comments put it in, and whether it heads the innermost.
    pub depth: u32,
    pub is_header: bool,
    /// Whether LLVM's comment says that a computed goto may lead here.
    pub is_address_taken: bool,
}

/// A function's blocks, each known by its place in layout order.
pub(super) struct ListedBlocks<'a> {
    blocks: &'a [ListedBlock<'a>],
    dialect: &'static dyn Dialect,
    labelled: FxHashMap<&'a str, usize>,
    tables: FxHashMap<&'a str, Vec<usize>>,
    address_taken: Vec<usize>,
    /// Whether the file has LLVM's comments on loops.
    knows_depths: bool,
    /// Whether some labels are those of sections, which may have any letters.
    has_sections: bool,
    successors: Vec<Vec<usize>>,
    /// The blocks that end in a call, which may not return.
    calling: Vec<usize>,
    /// The blocks that end in a jump through a table that is not there.
    dispatchers: Vec<usize>,
    /// Whether a branch names a label that is not there.
    pub has_missing_target: bool,
    /// Whether the last instruction goes on to another.
    pub falls_off: bool,
}

impl ListedBlock<'_> {
    /// Reads `in Loop: Header=BB0_1 Depth=2` or `=>This Loop Header: Depth=1`.
    pub fn read_comment(&mut self, comment: &str) {
        if let Some((role, depth)) = comment.split_once(" Depth=").filter(|(role, _)| role.contains("Header"))
        {
            (self.depth, self.is_header) = (depth.parse().unwrap_or(0), role.ends_with("Header:"));
        }
    }
}

impl<'a> ListedBlocks<'a> {
    /// `tables` has the labels of the blocks in each jump table.
    pub fn new(
        blocks: &'a [ListedBlock<'a>],
        tables: &FxHashMap<&'a str, Vec<&str>>,
        dialect: &'static dyn Dialect,
        knows_depths: bool,
    ) -> Self {
        let labelled = || blocks.iter().zip(0..).filter(|(block, _)| block.label.is_some());
        let mut numbered: FxHashMap<u32, usize> = FxHashMap::default();
        if !tables.is_empty() {
            numbered.extend(labelled().filter_map(|(block, at)| Some((block.number?, at))));
        }
        let labelled: FxHashMap<&str, usize> =
            labelled().filter_map(|(block, at)| Some((block.label?, at))).collect();
        let place =
            |entry: &&str| labelled.get(entry).or_else(|| numbered.get(&entry_number(entry)?)).copied();
        let tables = tables
            .iter()
            .map(|(&name, entries)| (name, entries.iter().filter_map(place).collect()))
            .collect();
        Self {
            blocks,
            dialect,
            labelled,
            tables,
            address_taken: (0..blocks.len()).filter(|&at| blocks[at].is_address_taken).collect(),
            knows_depths,
            has_sections: blocks.iter().filter_map(|block| block.label).any(starts_section),
            successors: Vec::with_capacity(blocks.len()),
            calling: Vec::new(),
            dispatchers: Vec::new(),
            has_missing_target: false,
            falls_off: false,
        }
    }

    /// Takes the lines of the next block.
    pub fn add<'b>(&mut self, lines: impl Iterator<Item = Line<'b>> + Clone) {
        let at = self.successors.len();
        let (mut targets, mut falls_through, mut last) = (Vec::new(), true, "");
        for line in lines.clone() {
            // A long branch computes its target some instructions ahead of the jump.
            if (self.has_sections || line.code.bytes().any(|byte| matches!(byte, b'L' | b'B')))
                && !self.dialect.refers_back(line.code)
            {
                targets.extend(words(line.code).filter_map(|word| self.labelled.get(word)));
            }
            let control = self.dialect.control(line.code);
            if matches!(control, Control::Jump | Control::Terminator) {
                let branch = Statement::new(line.code);
                self.has_missing_target |=
                    is_block(branch.last_operand()) && !self.labelled.contains_key(branch.last_operand());
            }
            falls_through &= matches!(control, Control::Continues | Control::Terminator);
            if control == Control::Jump
                && self.dialect.jumps_indirectly(&Statement::new(line.code), line.comment)
            {
                // The table's address is usually taken in the same block, but may be hoisted out of a loop.
                match lines.clone().flat_map(|line| words(line.code)).find_map(|word| self.tables.get(word)) {
                    Some(table) => targets.extend(table),
                    None if (1..=MOST_THREADED_EDGES.isqrt()).contains(&self.address_taken.len()) => targets
                        .extend(
                            self.address_taken
                                .iter()
                                .chain(self.tables.values().flatten().filter(|&&to| self.may_lead(at, to))),
                        ),
                    None if self.dialect.precedes_tail_call(&Statement::new(last))
                        && !keeps_frame(
                            self.dialect,
                            lines.clone().map(|line| line.code),
                            self.blocks[at].start == 0,
                        ) => {}
                    None if self.tables.is_empty() => self.dispatchers.push(at),
                    None => {
                        targets.extend(self.tables.values().flatten().filter(|&&to| self.may_lead(at, to)))
                    }
                }
                targets.sort_unstable();
                targets.dedup();
            }
            last = line.code;
        }
        if falls_through {
            match (at + 1 < self.blocks.len(), self.dialect.calls(&Statement::new(last))) {
                (true, true) if never_returns(last) => {}
                (true, true) => self.calling.push(at),
                (true, false) => targets.push(at + 1),
                (false, calls) => self.falls_off = !calls,
            }
        }
        self.successors.push(targets);
    }

    /// By block, its successors. A call is taken to return unless what follows it cannot be fallen into:
    /// the inside of a loop, or a landing pad, which has a label that no branch names.
    pub fn finish(mut self) -> Vec<Vec<usize>> {
        let mut is_named = vec![false; self.blocks.len()];
        self.successors.iter().flatten().for_each(|&to| is_named[to] = true);
        for &at in &self.calling {
            let is_pad = self.knows_depths && self.blocks[at + 1].label.is_some() && !is_named[at + 1];
            if !is_pad && self.may_lead(at, at + 1) {
                self.successors[at].push(at + 1);
            }
        }
        share_out(&self.dispatchers, &mut self.successors, |at| self.blocks[at].label.is_some());
        self.successors
    }

    /// A loop is entered only at its header. A block with no number, as starts a paste, has no comment.
    fn may_lead(&self, from: usize, to: usize) -> bool {
        let (from, to) = (&self.blocks[from], &self.blocks[to]);
        !self.knows_depths
            || from.number.is_none()
            || to.depth <= from.depth.saturating_add(to.is_header.into())
    }
}

/// A jump through a table that is not there goes to blocks that nothing else leads to. Each is given to the
/// nearest of the `dispatchers` above it, or else to the first. If that leaves most of them no choice, they are
/// the computed gotos of threaded code, and each leads to all.
pub(super) fn share_out(
    dispatchers: &[usize],
    successors: &mut [Vec<usize>],
    may_be_target: impl Fn(usize) -> bool,
) {
    if dispatchers.is_empty() {
        return;
    }
    let mut is_named = vec![false; successors.len()];
    successors.iter().flatten().for_each(|&to| is_named[to] = true);
    let orphans: Vec<usize> = (1..is_named.len()).filter(|&at| !is_named[at] && may_be_target(at)).collect();
    let mut shares = vec![Vec::new(); dispatchers.len()];
    for &orphan in &orphans {
        shares[dispatchers.partition_point(|&from| from < orphan).saturating_sub(1)].push(orphan);
    }
    let without_choice = shares.iter().filter(|share| share.len() < 2).count();
    let is_threaded = 2 * without_choice > dispatchers.len()
        && orphans.len() > 1
        && dispatchers.len().saturating_mul(orphans.len()) <= MOST_THREADED_EDGES;
    for (&from, share) in dispatchers.iter().zip(&shares) {
        successors[from].extend(if is_threaded { &orphans } else { share });
    }
}
