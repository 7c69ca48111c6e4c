//! Turns one disassembled function into blocks, which start where branches go and after branches.

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::flow::Control;
use crate::listing::{Dialect, Disassembled, DisassemblyRow, Line, RowLayout, Statement, words};
use crate::mir::{BlockId, SourceLine, lines};
use crate::recover::assembly::Chunk;
use crate::recover::assembly::blocks::{NO_ADDRESSES, ReadFunction};
use crate::recover::assembly::departures::{keeps_frame, never_returns};
use crate::recover::assembly::edges::share_out;

const NO_RELOCATION: &str = "a branch has no target until the object is linked; objdump prints it with -r";
/// No tool prints where clang's local labels for RISC-V are.
const UNPLACED_LABEL: &str =
    "a branch has no target until the object is linked; open the linked program, or the assembly";

struct Listed<'a> {
    line: u32,
    row: Disassembled<'a>,
    control: Control,
    relocation: Option<&'a str>,
    follows_gap: bool,
}

/// Where a branch goes.
enum BranchDestination {
    /// To these instructions of the function.
    Inside(Vec<usize>),
    /// To another function.
    Outside,
    /// To a line of its own function that is not there.
    Missing,
    /// To an address in a register or in memory.
    Computed,
    /// To where the linker has yet to say. This has what to tell the user.
    Unlinked(&'static str),
}

struct Body<'a> {
    name: &'a str,
    dialect: &'static dyn Dialect,
    listed: Vec<Listed<'a>>,
    /// The instruction that follows each.
    labels: FxHashMap<&'a str, usize>,
    /// The instructions that have an address, in order of that.
    by_address: Vec<(u64, usize)>,
    has_gap: bool,
    /// Whether something follows it that shows that it has ended.
    is_whole: bool,
}

pub(in crate::recover::assembly) fn read(chunk: &Chunk, layout: RowLayout) -> Result<ReadFunction> {
    let mut listing = ReadFunction::new(chunk)?;
    let body = Body::read(chunk, layout, &mut listing);
    let count = body.listed.len();
    let branches: Vec<(usize, BranchDestination)> = (0..count)
        .filter(|&at| matches!(body.listed[at].control, Control::Jump | Control::Terminator))
        .map(|at| (at, body.destination(at)))
        .collect();
    let mut is_target = vec![false; count + 1];
    for (at, destination) in &branches {
        match destination {
            BranchDestination::Inside(targets) => targets.iter().for_each(|&to| is_target[to] = true),
            BranchDestination::Unlinked(cause) => listing.coverage.lose_counts(body.listed[*at].line, cause),
            BranchDestination::Missing if layout == RowLayout::Bare && body.by_address.is_empty() => {
                listing.coverage.lose_counts(body.listed[*at].line, NO_ADDRESSES)
            }
            _ => {}
        }
    }
    let blocks = body.blocks(&is_target);
    let block_at = |at: usize| blocks.binary_search_by_key(&at, |block| block.start).ok();

    let mut successors = vec![Vec::new(); blocks.len()];
    let mut dispatchers = Vec::new();
    let (mut falls_off, mut has_missing_target) = (false, false);
    let mut branches = branches.iter().peekable();
    for (index, block) in blocks.iter().enumerate() {
        while let Some((_, destination)) = branches.next_if(|(at, _)| *at < block.end) {
            match destination {
                BranchDestination::Inside(targets) => {
                    successors[index].extend(targets.iter().filter_map(|&to| block_at(to)))
                }
                BranchDestination::Computed => dispatchers.push(index),
                BranchDestination::Outside | BranchDestination::Unlinked(_) => {
                    listing.coverage.leaving_blocks.push(index)
                }
                BranchDestination::Missing => has_missing_target = true,
            }
        }
        if body.goes_on(block.end - 1) {
            let next = if body.listed.get(block.end).is_some_and(|row| row.follows_gap) {
                None
            } else {
                block_at(block.end)
            };
            successors[index].extend(next);
            falls_off |= next.is_none() && !body.dialect.calls(&body.statement(block.end - 1));
        }
    }
    share_out(&dispatchers, &mut successors, |_| true);

    let starts_inside =
        body.listed.first().and_then(|first| first.row.within).is_some_and(|(_, offset)| offset > 0);
    // GCC makes a function of another's unlikely blocks, which run in that one's frame.
    let lacks_start = !chunk.has_label || starts_inside || chunk.name.contains(".cold");
    let coverage = &mut listing.coverage;
    coverage.is_open = chunk.has_gap
        || body.has_gap
        || has_missing_target
        || lacks_start && !coverage.leaving_blocks.is_empty()
        || falls_off && !chunk.has_end;
    coverage.is_excerpt = coverage.is_open || lacks_start;
    listing.lacks_start = lacks_start || chunk.has_gap;

    let kept = || blocks.iter().flat_map(|block| &body.listed[block.clone()]);
    listing.addresses = kept().map(|each| each.row.address).collect::<Option<_>>().unwrap_or_default();
    if kept().any(|each| each.row.share.is_some()) {
        listing.shares = kept().map(|each| each.row.share.unwrap_or(0.0)).collect();
    }
    listing.function.reserve(count, blocks.len());
    for (id, block) in (0..).map(BlockId).zip(&blocks) {
        let address = body.listed[block.start].row.address;
        let label = address.map_or_else(|| format!("bb.{}", id.0), |address| format!("{address:x}"));
        let code =
            body.listed[block.clone()].iter().map(|each| (chunk.text.substr_from(each.row.code), each.line));
        listing.add_block(id, label.into(), code);
    }
    for (id, targets) in (0..).map(BlockId).zip(successors) {
        listing.set_successors(id, targets.into_iter().map(|to| BlockId(to as u32)));
    }
    Ok(listing)
}

impl<'a> Body<'a> {
    fn read(chunk: &'a Chunk, layout: RowLayout, listing: &mut ReadFunction) -> Self {
        let dialect = chunk.file.dialect;
        let (mut listed, mut labels) = (Vec::<Listed>::new(), FxHashMap::default());
        let (mut follows_gap, mut has_gap) = (false, false);
        let mut source_file: Option<ArcStr> = None;
        for (line, (_, raw)) in (chunk.line..).zip(lines(&chunk.text)) {
            match layout.row(raw) {
                DisassemblyRow::Instruction(row) => {
                    let (control, follows_gap) =
                        (dialect.control(row.code), std::mem::take(&mut follows_gap));
                    listed.push(Listed { line, row, control, relocation: None, follows_gap });
                }
                DisassemblyRow::Label(name) => {
                    labels.insert(name, listed.len());
                }
                DisassemblyRow::Relocation(symbol) if let Some(last) = listed.last_mut() => {
                    last.relocation.get_or_insert(symbol);
                }
                DisassemblyRow::Source { file, line: number } => {
                    if let Some(file) = file
                        && source_file.as_deref() != Some(file)
                    {
                        source_file = Some(file.into());
                    }
                    if let Some(number) = number.filter(|&number| number > 0) {
                        listing
                            .debug
                            .lines
                            .push(line, SourceLine { file: source_file.clone(), line: number, column: 0 });
                    }
                }
                DisassemblyRow::Gap => (follows_gap, has_gap) = (true, true),
                _ => {}
            }
        }
        // gdb's `/m` prints instructions in the order of their source lines. The entry comes first in any case.
        let is_entry = |each: &&Listed| each.row.within.is_some_and(|(_, offset)| offset == 0);
        if let Some(entry) = listed.iter().find(is_entry).and_then(|each| each.row.address) {
            listed.sort_by_key(|each| each.row.address.map(|address| address.wrapping_sub(entry)));
            labels.clear();
        }
        let addresses = listed.iter().zip(0..).filter_map(|(each, at)| Some((each.row.address?, at)));
        let mut by_address: Vec<_> = addresses.collect();
        by_address.sort_unstable();
        Self { name: &chunk.name, dialect, listed, labels, by_address, has_gap, is_whole: chunk.has_end }
    }

    fn statement(&self, at: usize) -> Statement<'a> {
        Statement::new(Line::new(self.listed[at].row.code).code)
    }

    fn destination(&self, at: usize) -> BranchDestination {
        let Listed { row, control, relocation, .. } = self.listed[at];
        let branch = self.statement(at);
        let label = |name| self.labels.get(name).copied().filter(|&to| to < self.listed.len());
        if let Some(symbol) = relocation.filter(|symbol| !symbol.starts_with(".rodata")) {
            return match label(symbol) {
                Some(to) => BranchDestination::Inside(vec![to]),
                None if symbol.starts_with(".L") => BranchDestination::Unlinked(UNPLACED_LABEL),
                None => BranchDestination::Outside,
            };
        }
        let follows_epilogue = || {
            (at.saturating_sub(3)..at)
                .any(|earlier| self.dialect.precedes_tail_call(&self.statement(earlier)))
        };
        let is_indirect = control == Control::Jump && self.dialect.jumps_indirectly(&branch, "");
        // Until such a tail call is linked, objdump's comment on it names the label above it.
        if is_indirect && follows_epilogue() && !self.keeps_frame_until(at) {
            return BranchDestination::Outside;
        }
        let is_past_a_symbol = row.code.ends_with('>') && branch.symbol.contains('+');
        let named: Vec<usize> =
            if is_past_a_symbol { Vec::new() } else { words(row.code).filter_map(label).collect() };
        if !named.is_empty() {
            return BranchDestination::Inside(named);
        }
        if is_indirect {
            return BranchDestination::Computed;
        }
        let address = self.dialect.destination(&branch, row.address.unwrap_or(0));
        let found =
            address.and_then(|address| self.by_address.binary_search_by_key(&address, |each| each.0).ok());
        // Until it is linked, a branch goes to itself, to the next instruction or to address 0.
        match found.map(|found| self.by_address[found].1) {
            Some(to) if to == at && control == Control::Terminator => {
                BranchDestination::Unlinked(NO_RELOCATION)
            }
            Some(to) if to == at || to == at + 1 && control == Control::Jump && follows_epilogue() => {
                BranchDestination::Outside
            }
            Some(0) if !branch.symbol.is_empty() && branch.symbol != self.name => BranchDestination::Outside,
            Some(to) => BranchDestination::Inside(vec![to]),
            None if self.is_own(&branch, row.code) => BranchDestination::Missing,
            None => BranchDestination::Outside,
        }
    }

    /// Judged by the code since the last branch.
    fn keeps_frame_until(&self, at: usize) -> bool {
        let earlier = &self.listed[..at];
        let start =
            earlier.iter().rposition(|each| each.control != Control::Continues).map_or(0, |last| last + 1);
        keeps_frame(self.dialect, earlier[start..].iter().map(|each| each.row.code), start == 0)
    }

    /// Whether the tool says that a branch stays in the function: `<main+0x20>`, or lldb's `; <+32>`.
    fn is_own(&self, branch: &Statement, code: &str) -> bool {
        let is_past_end = || {
            let address =
                if !self.by_address.is_empty() { self.dialect.destination(branch, 0) } else { None };
            self.is_whole && address > self.by_address.last().map(|last| last.0)
        };
        let names_it = branch.symbol.rsplit_once('+').is_some_and(|(name, _)| name == self.name);
        (names_it || Line::new(code).comment.starts_with("<+")) && !is_past_end()
    }

    /// Whether control may pass from an instruction to the one after it.
    fn goes_on(&self, at: usize) -> bool {
        match self.listed[at].control {
            Control::Jump | Control::Return => false,
            Control::Terminator => true,
            Control::Continues => !self.ends_in_callee(at),
        }
    }

    fn ends_in_callee(&self, at: usize) -> bool {
        let each = &self.listed[at];
        // A call in two halves has its relocation on the first.
        let earlier = || at.checked_sub(1).and_then(|earlier| self.listed[earlier].relocation);
        let callee = each.relocation.or_else(earlier).or_else(|| each.row.code.strip_suffix('>'));
        callee.is_some_and(|callee| self.dialect.calls(&self.statement(at)) && never_returns(callee))
    }

    /// The instructions of each block. Padding that nothing reaches is in none.
    fn blocks(&self, is_target: &[bool]) -> Vec<std::ops::Range<usize>> {
        let mut blocks: Vec<std::ops::Range<usize>> = Vec::new();
        let (mut is_reached, mut follows_branch) = (true, true);
        for (at, each) in self.listed.iter().enumerate() {
            if !is_reached && !is_target[at] && self.dialect.is_padding(&self.statement(at)) {
                continue;
            }
            match blocks.last_mut() {
                Some(block) if !follows_branch && !is_target[at] && !each.follows_gap => block.end = at + 1,
                _ => blocks.push(at..at + 1),
            }
            is_reached = self.goes_on(at);
            follows_branch = !is_reached || each.control != Control::Continues;
        }
        blocks
    }
}
