//! Cuts a section into its kernel and subroutines, and each of those into blocks.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::instruction::{Destination, SassInstruction, may_leave, opcode_of};
use super::printout::CodeSection;
use crate::flow::{Control, Graph};
use crate::listing::RoutineBlock;

/// Where control goes in a section. Instructions are known by their position in it.
pub struct SectionFlow {
    /// The branches, calls and returns, in order.
    exits: Vec<Exit>,
    /// The positions in each function, without the padding after the last.
    pub functions: Vec<Range<usize>>,
    /// Whether the last instruction goes on to one that is not there.
    falls_off: bool,
}

struct Exit {
    position: usize,
    control: Control,
    targets: Vec<usize>,
    kind: TransferKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum TransferKind {
    Branch,
    /// A branch to an instruction that is not there.
    Outward,
    /// An indirect jump whose table is not there.
    Blind,
    /// With the position of the callee, if it is in the section.
    Call(Option<usize>),
}

impl SectionFlow {
    /// `jump_tables` has the targets of indirect jumps, all by address.
    pub fn new(section: &CodeSection, jump_tables: &[(u64, Vec<u64>)]) -> Self {
        let rows = &section.rows;
        let labels: FxHashMap<&str, usize> = section.labels.iter().copied().collect();
        let tables: FxHashMap<u64, &[u64]> =
            jump_tables.iter().map(|(at, table)| (*at, &table[..])).collect();
        let find = |destination| match destination {
            Destination::Label(label) => labels.get(label).copied(),
            Destination::Address(address) => rows.binary_search_by_key(&address, |row| row.address).ok(),
        };
        let mut exits = Vec::new();
        for (position, row) in rows.iter().enumerate().filter(|(_, row)| may_leave(opcode_of(row.code))) {
            let instruction = SassInstruction::new(row.code);
            let table = tables.get(&row.address).copied().unwrap_or_default().iter().copied();
            let named = instruction.destination(row.address).into_iter();
            let named = named.chain(instruction.listed_targets().map(Destination::Label));
            let found: Option<Vec<usize>> = named.chain(table.map(Destination::Address)).map(find).collect();
            let kind = match &found {
                // The address of an absolute call is the linker's to fill in.
                _ if instruction.is_call(row.address) => TransferKind::Call(if instruction.has("REL") {
                    instruction.target().and_then(find)
                } else {
                    None
                }),
                None => TransferKind::Outward,
                Some(targets) if targets.is_empty() && instruction.jumps_indirectly() => TransferKind::Blind,
                Some(_) => TransferKind::Branch,
            };
            exits.push(Exit {
                position,
                control: instruction.control(row.address),
                targets: found.unwrap_or_default(),
                kind,
            });
        }

        let mut end = rows.len() - rows[1..].iter().rev().take_while(|row| row.code == "NOP").count();
        let stops = |exit: &Exit, end: usize| exit.position + 1 == end && exit.never_falls_through();
        let falls_off = !exits.last().is_some_and(|last| stops(last, end));
        // A branch to itself ends every section.
        if let [.., before, last] = &exits[..]
            && last.targets == [end - 1]
            && stops(last, end)
            && stops(before, end - 1)
            && !exits.iter().any(|exit| exit.position < end - 1 && exit.targets.contains(&(end - 1)))
        {
            exits.pop();
            end -= 1;
        }
        let mut flow = Self { exits, functions: Vec::new(), falls_off };
        flow.find_functions(section, end);
        flow
    }

    /// cuobjdump does not show where a subroutine starts. That is where nothing falls in and no branch leads
    /// in or past. An indirect jump with no table may lead anywhere up to the next place that is called.
    fn find_functions(&mut self, section: &CodeSection, end: usize) {
        // By position, how many more branches pass the line above it than the line before.
        let mut crossings = vec![0_i32; section.rows.len() + 1];
        let mut is_called = vec![false; section.rows.len()];
        for exit in &self.exits {
            for &target in &exit.targets {
                crossings[exit.position.min(target) + 1] += 1;
                crossings[exit.position.max(target) + 1] -= 1;
            }
            if let TransferKind::Call(Some(callee)) = exit.kind {
                is_called[callee] = true;
            }
        }
        for &(_, position) in section.labels.iter().filter(|(label, _)| !label.starts_with(".L")) {
            is_called[position] = true;
        }
        let is_whole = !section.rows.iter().any(|row| row.follows_gap);
        let mut exits = self.exits.iter().peekable();
        let (mut start, mut crossing, mut is_blind) = (0, 0, false);
        for position in 1..end {
            crossing += crossings[position];
            let previous = exits.next_if(|exit| exit.position == position - 1);
            is_blind |= previous.is_some_and(|exit| exit.kind == TransferKind::Blind);
            let is_cut_off = is_whole && !is_blind && previous.is_some_and(Exit::never_falls_through);
            if crossing == 0 && (is_called[position] || is_cut_off) {
                self.functions.push(start..position);
                (start, is_blind) = (position, false);
            }
        }
        self.functions.push(start..end);
        // What is neither called nor returns is only dead code.
        self.functions.dedup_by(|piece, function| {
            let returns = || section.rows[piece.clone()].iter().any(|row| opcode_of(row.code) == "RET");
            let is_dead = !is_called[piece.start] && !returns();
            if is_dead {
                function.end = piece.end;
            }
            is_dead
        });
    }

    fn exits_in(&self, positions: &Range<usize>) -> &[Exit] {
        let from = |position: usize| self.exits.partition_point(|exit| exit.position < position);
        &self.exits[from(positions.start)..from(positions.end)]
    }

    /// The position of each call in a function, and the function that it calls if that is in the section.
    pub fn calls(&self, function: usize) -> impl Iterator<Item = (usize, Option<usize>)> {
        let starting_at =
            |callee| self.functions.binary_search_by_key(&callee, |function| function.start).ok();
        self.exits_in(&self.functions[function]).iter().filter_map(move |exit| match exit.kind {
            TransferKind::Call(callee) => Some((exit.position, callee.and_then(starting_at))),
            _ => None,
        })
    }

    /// Which function calls which, from the first on.
    pub fn call_graph(&self) -> Graph {
        let callees = |function| self.calls(function).filter_map(|(_, callee)| callee).collect();
        Graph::from_successors((0..self.functions.len()).map(callees).collect())
    }

    /// Whether control leaves a function for code that the text lacks.
    pub fn is_open(&self, section: &CodeSection, function: usize) -> bool {
        let positions = &self.functions[function];
        self.falls_off && function + 1 == self.functions.len()
            || self.exits_in(positions).iter().any(|exit| exit.kind == TransferKind::Outward)
            || section.rows[positions.clone()].iter().any(|row| row.follows_gap)
    }

    /// By position, whether a branch from there or further on leads back to there or further up.
    pub fn in_loops(&self, length: usize) -> Vec<bool> {
        let mut is_in_loop = vec![false; length];
        let mut exits = self.exits.iter().rev().peekable();
        let mut top = usize::MAX;
        for position in (0..length).rev() {
            if let Some(exit) = exits.next_if(|exit| exit.position == position) {
                top = exit.targets.iter().copied().fold(top, usize::min);
            }
            is_in_loop[position] = top <= position;
        }
        is_in_loop
    }

    /// A function's blocks, with positions counted from its start.
    pub fn blocks(&self, section: &CodeSection, function: usize) -> Vec<RoutineBlock> {
        let positions = &self.functions[function];
        let ends_block = |exit: &&Exit| {
            exit.never_falls_through() || !exit.targets.is_empty() || exit.kind == TransferKind::Blind
        };
        let exits: Vec<&Exit> = self.exits_in(positions).iter().filter(ends_block).collect();
        let mut starts = vec![positions.start];
        starts.extend(exits.iter().flat_map(|exit| exit.targets.iter().copied().chain([exit.position + 1])));
        starts.retain(|start| positions.contains(start));
        starts.sort_unstable();
        starts.dedup();

        let mut successors: Vec<Vec<usize>> =
            (1..=starts.len()).map(|next| Vec::from_iter((next < starts.len()).then_some(next))).collect();
        let mut is_blind = vec![false; starts.len()];
        for exit in exits {
            let block = starts.partition_point(|&start| start <= exit.position) - 1;
            if exit.never_falls_through() {
                successors[block].clear();
            }
            successors[block]
                .extend(exit.targets.iter().filter_map(|target| starts.binary_search(target).ok()));
            is_blind[block] = exit.kind == TransferKind::Blind;
        }
        // A block that nothing else reaches is a target of the last jump above it whose table is missing.
        let mut is_reached = vec![false; starts.len()];
        successors.iter().flatten().for_each(|&block| is_reached[block] = true);
        let mut jump = is_blind.iter().position(|&is_blind| is_blind);
        for block in 1..starts.len() {
            if let Some(jump) = jump
                && !is_reached[block]
            {
                successors[jump].push(block);
            }
            if is_blind[block] {
                jump = Some(block);
            }
        }

        let block = |(&start, mut successors): (&usize, Vec<usize>)| {
            successors.sort_unstable();
            successors.dedup();
            let label = section
                .label_at(start)
                .map_or_else(|| format!("{:#x}", section.rows[start].address), str::to_owned);
            RoutineBlock { label: label.into(), start: start - positions.start, successors }
        };
        starts.iter().zip(successors).map(block).collect()
    }
}

impl Exit {
    fn never_falls_through(&self) -> bool {
        matches!(self.control, Control::Jump | Control::Return)
    }
}
