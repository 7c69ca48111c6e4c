//! Recovers slots by address.
//!
//! Spill addresses are built from the stack pointer and constants, sometimes through a scratch register,
//! so each register is followed as a base plus a constant. Such a value is the same on every path that
//! reaches a spill, which is why one path to each block is enough.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::effects::{Effects, Value, Values};
use super::statement::{Line, Statement, immediate};
use super::{Context, Machine, amdgpu};
use crate::mir::{Function, InstructionId};
use crate::report::{Array, Base, Code, Direction, Move, PHYSICAL_UNITS, Place, Touch, Units, within};
use crate::targets::Config;

struct Reader<'a> {
    context: &'a Context,
    amdgpu: amdgpu::Reader<'a>,
    function: &'a Function,
    /// By position.
    ids: Vec<InstructionId>,
    code: Code,
    values: Values,
    /// Earlier contents of `values`, to go back to a block's state for its next successor.
    undo: Vec<(u32, Value)>,
    /// By unit, the block for which `undo` has it already.
    saved_by: Vec<usize>,
    /// The accesses that a comment marks in part, each group with the bytes that it marks.
    doubtful: Vec<(Vec<usize>, u32)>,
    /// The accesses in clauses that have no comment. Up to LLVM 19 at least, no clause has one.
    in_bare_clauses: Vec<usize>,
    /// The copies that AMDGPU marks `Reload Reuse`: position, to, from.
    register_moves: Vec<(usize, Units, Units)>,
}

pub(super) fn read(function: &Function, config: &Config, context: &Context) -> Code {
    let mut code = Code::new(function, config);
    let Some(budget) = code.budget else { return code };
    code.knows_pressure = matches!(context.machine, Machine::Amdgpu(_));
    let mut reader = Reader {
        context,
        amdgpu: amdgpu::Reader::default(),
        function,
        ids: function.instructions().map(|(id, _)| id).collect(),
        code,
        values: Values::on_entry(budget),
        undo: Vec::new(),
        saved_by: vec![usize::MAX; PHYSICAL_UNITS as usize],
        doubtful: Vec::new(),
        in_bare_clauses: Vec::new(),
        register_moves: Vec::new(),
    };
    reader.walk();
    reader.settle_doubts();
    let may_hide_spills = reader.settle_bare_clauses();
    reader.add_register_moves();
    reader.add_undefined();
    let Reader { mut code, ids, .. } = reader;
    code.touches.sort_by_key(|touch| (touch.position(), touch.writes));
    code.moves.sort_by_key(|each| each.position());
    code.copies.sort_by_key(|copy| copy.0);
    code.barriers.sort_unstable();
    if code.knows_pressure && context.figures.scratch_bytes != Some(0) {
        code.arrays
            .extend(array(&code, may_hide_spills, &|position| Line::new(function[ids[position]].text())));
    }
    code
}

impl Reader<'_> {
    fn walk(&mut self) {
        let mut seen = vec![false; self.code.blocks.len()];
        // Blocks that the entry does not reach, such as landing pads, go on from the entry's last state.
        let mut pending: Vec<(usize, Option<usize>)> =
            (0..seen.len()).rev().map(|block| (block, None)).collect();
        let mut after_entry = 0;
        while let Some((block, state)) = pending.pop() {
            if std::mem::replace(&mut seen[block], true) {
                continue;
            }
            for (unit, value) in self.undo.drain(state.unwrap_or(after_entry)..).rev() {
                self.values.set(unit, value);
            }
            self.read_block(block);
            if block == 0 {
                after_entry = self.undo.len();
            }
            pending
                .extend(self.code.graph.successors[block].iter().map(|&next| (next, Some(self.undo.len()))));
        }
    }

    fn read_block(&mut self, block: usize) {
        // The comment in force: its last position, direction and bytes, and the moves under it so far.
        let mut marked: Option<(usize, Direction, Option<u32>, Vec<usize>)> = None;
        let mut bare_clause = 0..0;
        for position in self.code.blocks[block].clone() {
            let line = Line::new(self.function[self.ids[position]].text());
            let mut effects = match self.context.machine {
                Machine::Amdgpu(gpu) => self.amdgpu.effects(line.code, &gpu, &self.values),
                Machine::Cpu(cpu) => {
                    cpu.effects(&Statement::new(line.code), line.marked_access(), &self.values)
                }
            };
            let clause = line.code.strip_prefix("s_clause").and_then(immediate);
            let length = clause.map_or(0, |last| (last & 63) as usize + 1);
            // A clause's comment stands for the instructions in it.
            if let Some((direction, bytes)) = line.marked_access() {
                if length == 0 && effects.memory.is_empty() {
                    let address = Value { base: Base::Unknown(position as u32), offset: 0 };
                    effects.memory.push((direction, address, bytes.unwrap_or(4).clamp(1, 1024), None));
                }
                marked = Some((position + length, direction, bytes, Vec::new()));
            } else if length > 0 {
                bare_clause = position + 1..position + 1 + length;
            }
            for &(direction, address, bytes, register) in &effects.memory {
                if let Some((_, _, _, moves)) = marked.as_mut().filter(|marked| marked.1 == direction) {
                    moves.push(self.code.moves.len());
                } else if bare_clause.contains(&position) {
                    self.in_bare_clauses.push(self.code.moves.len());
                }
                let (place, offset) = (Place::Memory(address.base), address.offset);
                let mut access = Move::spill(position, direction, place, offset, bytes, register);
                access.is_spill = false;
                self.code.moves.push(access);
            }
            let is_last = position + 1 == self.code.blocks[block].end;
            if let Some((_, _, bytes, moves)) = marked.take_if(|marked| marked.0 == position || is_last) {
                let total = moves.iter().map(|&at| self.code.moves[at].bytes).sum::<u32>();
                match bytes.filter(|&bytes| moves.len() > 1 && bytes < total) {
                    Some(bytes) => self.doubtful.push((moves, bytes)),
                    None => moves.iter().for_each(|&at| self.code.moves[at].is_spill = true),
                }
            }
            if let Some((direction, lanes, lane, register)) = effects.lane {
                let place = Place::Lanes(lanes.first);
                self.code.moves.push(Move::spill(position, direction, place, lane * 4, 4, register));
            }
            if let Some((to, from)) = effects.copy {
                let copies = if line.comment == "Reload Reuse" {
                    &mut self.register_moves
                } else {
                    &mut self.code.copies
                };
                copies.push((position, to, from));
            }
            self.apply(block, position, &effects);
        }
    }

    fn apply(&mut self, block: usize, position: usize, effects: &Effects) {
        for (registers, writes) in [(&effects.reads, false), (&effects.writes, true)] {
            let counted = registers.iter().filter(|&&units| writes || units != Units::STACK_POINTER);
            self.code.touches.extend(counted.map(|&units| Touch::new(position, units, writes)));
        }
        self.code.barriers.extend(effects.is_barrier.then_some(position));
        let unknown = effects
            .writes
            .iter()
            .flat_map(|units| units.iter())
            .map(|unit| (unit, Value { base: Base::Computed(position as u32, unit as u16), offset: 0 }));
        for (unit, value) in unknown.chain(effects.assignment.map(|(units, value)| (units.first, value))) {
            let earlier = self.values.set(unit, value);
            if std::mem::replace(&mut self.saved_by[unit as usize], block) != block {
                self.undo.push((unit, earlier));
            }
        }
    }

    /// Where a comment covers fewer bytes than its instructions move, the spills are those whose address
    /// is a slot elsewhere, and failing that the first.
    fn settle_doubts(&mut self) {
        if self.doubtful.is_empty() {
            return;
        }
        let moves = &mut self.code.moves;
        let known = Known::among(moves);
        for (group, bytes) in &mut self.doubtful {
            group.sort_by_key(|&at| !known.overlaps(&moves[at]));
            for &at in &*group {
                moves[at].is_spill = *bytes > 0;
                *bytes = bytes.saturating_sub(moves[at].bytes);
            }
        }
    }

    /// An access in a clause with no comment is a spill if its address is a slot elsewhere. So are the
    /// others, if the metadata counts more spills and no constant address is used outside a clause.
    /// Returns whether some are left that may be spills.
    fn settle_bare_clauses(&mut self) -> bool {
        if self.in_bare_clauses.is_empty() {
            return false;
        }
        let moves = &mut self.code.moves;
        let known = Known::among(moves);
        self.in_bare_clauses.iter().for_each(|&at| moves[at].is_spill = known.overlaps(&moves[at]));
        let is_left = |each: &Move| !each.is_spill && known.has_base_of(each);
        self.in_bare_clauses.retain(|&at| is_left(&moves[at]));
        let in_memory = || moves.iter().filter(|each| matches!(each.place, Place::Memory(_)));
        let stores = in_memory().filter(|each| each.is_spill && each.direction == Direction::Store);
        let stored: u32 = stores.map(|each| each.bytes.div_ceil(4)).sum();
        let unexplained = in_memory().filter(|each| is_left(each));
        if self.context.figures.vgpr_spills > Some(stored)
            && unexplained.count() == self.in_bare_clauses.len()
        {
            self.in_bare_clauses.drain(..).for_each(|at| moves[at].is_spill = true);
        }
        !self.in_bare_clauses.is_empty()
    }

    /// A marked copy is a spill if one side is a register that nothing else uses. The others carry a value
    /// between an AGPR and the VGPR through which gfx908 reaches memory.
    fn add_register_moves(&mut self) {
        self.register_moves.sort_by_key(|each| each.0);
        let mut in_use = vec![false; PHYSICAL_UNITS as usize];
        for touch in &self.code.touches {
            if self.register_moves.binary_search_by_key(&touch.position(), |each| each.0).is_err() {
                touch.units.iter().for_each(|unit| in_use[unit as usize] = true);
            }
        }
        for &(position, to, from) in &self.register_moves {
            let (direction, home, value) = match (in_use[to.first as usize], in_use[from.first as usize]) {
                (false, _) => (Direction::Store, to, from),
                (true, false) => (Direction::Reload, from, to),
                (true, true) => continue,
            };
            let (place, register) = (Place::Register(home.first), Some(value));
            self.code.moves.push(Move::spill(position, direction, place, 0, 4, register));
        }
    }

    /// An `implicit-def` comment ends the life of what a register held. It is taken as a write by the
    /// instruction before it, or at the start of a block by the one after.
    fn add_undefined(&mut self) {
        let mut unread = FxHashSet::default();
        for (line, name) in &self.context.undefined {
            let next = self.ids.partition_point(|&id| self.function.line_of(id) < *line);
            let Some(units) = self.values.budget.physical(name).filter(|_| next < self.ids.len()) else {
                continue;
            };
            let starts_block = self.code.blocks[self.code.block_at(next)].start == next;
            self.code.touches.push(Touch::new(next - usize::from(!starts_block), units, true));
            unread.insert((next, units));
        }
        self.code.touches.retain(|touch| touch.writes || !unread.contains(&(touch.position(), touch.units)));
    }
}

/// The addresses known to be spill slots, each with its bytes.
struct Known(BTreeMap<(Place, i64), u32>);

impl Known {
    fn among(moves: &[Move]) -> Self {
        let spills = moves.iter().filter(|each| each.is_spill);
        Self(spills.map(|each| ((each.place, each.offset()), each.bytes)).collect())
    }

    /// Whether an access is at a constant distance from the slots. A kernel's are counted from zero.
    fn has_base_of(&self, each: &Move) -> bool {
        let next = self.0.range((each.place, i64::MIN)..).next();
        each.place == Place::Memory(Base::Zero) || next.is_some_and(|(&(place, _), _)| place == each.place)
    }

    fn overlaps(&self, each: &Move) -> bool {
        let below = self.0.range(..(each.place, each.end())).next_back();
        below.is_some_and(|(&(place, start), &bytes)| {
            place == each.place && each.offset() < start + i64::from(bytes)
        })
    }
}

/// The scratch accesses that are no spills.
fn array<'a>(code: &Code, may_hide_spills: bool, line_at: &dyn Fn(usize) -> Line<'a>) -> Option<Array> {
    let resource = |each: &Move| {
        Some(Statement::new(line_at(each.position()).code))
            .filter(|buffer| buffer.is_any(&["buffer_"]))
            .map(|buffer| buffer.operand(2))
    };
    let in_memory = || code.moves.iter().filter(|each| matches!(each.place, Place::Memory(_)));
    // Other buffers are global memory.
    let scratch = in_memory().find(|each| each.is_spill).map_or(Some("s[0:3]"), resource);
    // To spill scalars to memory, LLVM sets the execution mask and borrows a VGPR, which it saves unmarked.
    let is_borrowed = |each: &&Move| {
        let nearby = within(&code.moves, each.position()..each.position() + 5, |other| other.position());
        code.barriers.binary_search(&each.position().wrapping_sub(1)).is_ok()
            && nearby.iter().any(|other| {
                other.is_spill
                    && each.register.is_some_and(|units| {
                        other.register == Some(units) || other.place == Place::Lanes(units.first)
                    })
            })
    };
    let borrowed: FxHashSet<_> =
        in_memory().filter(is_borrowed).map(|each| (each.place, each.offset())).collect();
    let mut others = in_memory().filter(|each| {
        !each.is_spill
            && !borrowed.contains(&(each.place, each.offset()))
            && resource(each).is_none_or(|own| Some(own) == scratch)
    });
    let position = others.next()?.position();
    let count = crate::report::counted(others.count() + 1, "scratch instruction");
    let doubt =
        if may_hide_spills { "; an older LLVM leaves spills in an s_clause unmarked too" } else { "" };
    Some(Array {
        index: None,
        description: format!("{count} with no Spill or Reload comment{doubt}"),
        position: Some(position),
    })
}
