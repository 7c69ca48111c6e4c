//! Recovers slots by address.
//!
//! Spill addresses are built from the stack pointer and constants, sometimes through a scratch register,
//! so each register is followed as a base plus a constant. Such a value is the same on every path that
//! reaches a spill, which is why one path to each block is enough.

use rustc_hash::FxHashSet;

use super::Context;
use super::doubts::Doubts;
use crate::flow::Control;
use crate::listing::{
    Access, Base, Direction, Effects, Interpreter, Line, Mark, Measure, PHYSICAL_UNITS, Statement, Units,
    Value, Values,
};
use crate::mir::{Function, InstructionId};
use crate::report::{Code, Move, Place, Point, Scale, Slots, Touch};
use crate::targets::Config;

struct Reader<'a> {
    context: &'a Context,
    interpret: Interpreter<'a>,
    function: &'a Function,
    /// By position.
    ids: Vec<InstructionId>,
    code: Code,
    doubts: Doubts,
    values: Values,
    /// Earlier contents of `values`, to go back to a block's state for its next successor.
    undo: Vec<(u32, Value)>,
    /// By unit, the block for which `undo` has it already.
    saved_by: Vec<usize>,
    /// The copies that may be spills to a register: position, to, from.
    register_moves: Vec<(usize, Units, Units)>,
}

/// A comment, and the accesses under it so far. That of a bundle stands for all the instructions in it.
struct Marked {
    mark: Mark,
    position: usize,
    last_position: usize,
    moves: Vec<usize>,
}

pub(super) fn read(function: &Function, config: &Config, context: &Context) -> (Code, Slots) {
    let mut code = Code::new(function, config);
    code.knows_pressure &= context.dialect.knows_every_register();
    code.hides_call_results = !code.knows_pressure || code.lanes > 1;
    code.coverage = context.coverage.clone();
    let mut reader = Reader {
        context,
        interpret: context.dialect.interpreter(function, code.lanes),
        function,
        ids: function.instructions().map(|(id, _)| id).collect(),
        code,
        doubts: Doubts::default(),
        values: Values::on_entry(),
        undo: Vec::new(),
        saved_by: vec![usize::MAX; PHYSICAL_UNITS as usize],
        register_moves: Vec::new(),
    };
    reader.walk();
    reader.add_register_moves();
    reader.add_undefined();
    let Reader { mut code, ids, doubts, .. } = reader;
    code.touches.sort_by_key(|touch| (touch.position(), touch.writes));
    code.copies.sort_by_key(|copy| copy.0);
    code.barriers.sort_unstable();
    code.calls.sort_unstable();
    let slots = doubts.settle(function, &mut code, context, &|position| function.line_of(ids[position]));
    (code, slots)
}

impl<'a> Reader<'a> {
    fn line(&self, position: usize) -> Line<'a> {
        Line::new(self.function[self.ids[position]].text())
    }

    /// Blocks that the entry does not reach, such as exception handlers, find the frame as it is at a call.
    fn walk(&mut self) {
        let mut seen = vec![false; self.code.blocks.len()];
        let mut in_body: Option<Values> = None;
        let mut has_seen_call = false;
        for root in 0..seen.len() {
            if seen[root] {
                continue;
            }
            if let Some(values) = &in_body {
                self.values.clone_from(values);
            }
            self.undo.clear();
            let mut pending = vec![(root, 0)];
            while let Some((block, state)) = pending.pop() {
                if std::mem::replace(&mut seen[block], true) {
                    continue;
                }
                for (unit, value) in self.undo.drain(state..).rev() {
                    self.values.set(unit, value);
                }
                let barriers = self.code.barriers.len();
                self.read_block(block, root > 0 && block == root);
                let last = self.code.blocks[block].clone().last();
                let returns = last.is_some_and(|last| {
                    self.context.dialect.control(self.line(last).code) == Control::Return
                });
                // A handler returns into its function, whose frame is then as it was.
                if returns && root > 0 {
                    continue;
                }
                let calls = !returns && self.code.barriers.len() > barriers;
                if root == 0 && !has_seen_call && (calls || block == 0) {
                    (in_body, has_seen_call) = (Some(self.values.clone()), calls);
                }
                pending.extend(self.code.graph.successors[block].iter().map(|&next| (next, self.undo.len())));
            }
        }
    }

    fn read_block(&mut self, block: usize, is_handler: bool) {
        let mut marked: Option<Marked> = None;
        let mut bare_bundle = 0..0;
        let start = Point { block, position: self.code.blocks[block].start };
        self.context.debug.bind_at(start, &self.values, &mut self.code);
        for position in self.code.blocks[block].clone() {
            let line = self.line(position);
            let mut effects = (self.interpret)(line, &self.values);
            let bundled = self.context.dialect.bundles(line.code);
            if let Some(mark) = line.mark() {
                if bundled == 0 && effects.memory.is_empty() {
                    let address = Value::at(Base::Unknown(position as u32));
                    effects.memory.push(Access::new(mark.direction, address, mark.bytes.unwrap_or(4), None));
                }
                let outer = marked.replace(Marked {
                    mark,
                    position,
                    last_position: position + bundled,
                    moves: Vec::new(),
                });
                if let Some(outer) = outer.filter(|outer| !outer.moves.is_empty()) {
                    self.doubts.add_marked(&mut self.code, outer.mark, outer.position, outer.moves);
                }
            } else if bundled > 0 {
                bare_bundle = position + 1..position + 1 + bundled;
            }
            for access in &effects.memory {
                let at = self.code.moves.len();
                let lacks_comment = access.is_never_commented || bare_bundle.contains(&position);
                let mut found = as_move(position, access);
                match &mut marked {
                    Some(marked) if marked.mark.direction == access.direction => marked.moves.push(at),
                    _ if lacks_comment && self.is_save(access) => found.is_spill = true,
                    _ if lacks_comment => self.doubts.in_bare_bundles.push(at),
                    _ if self.is_save(access) => self.doubts.unmarked_save = Some(position),
                    _ => {}
                }
                self.doubts.descriptors.push(access.descriptor);
                self.code.moves.push(found);
            }
            let is_last = position + 1 == self.code.blocks[block].end;
            if let Some(marked) = marked.take_if(|marked| marked.last_position == position || is_last) {
                self.doubts.add_marked(&mut self.code, marked.mark, marked.position, marked.moves);
            }
            // A program may write lanes itself, as the reductions behind atomics do.
            let spills_to_lanes = || self.context.declared.total(Measure::WordsStoredToLanes) != Some(0);
            if let Some(lane) = effects.lane.filter(|_| spills_to_lanes()) {
                let place = Place::Lanes(lane.vector.first);
                self.doubts.descriptors.push(None);
                self.code.moves.push(Move::spill(
                    position,
                    lane.direction,
                    place,
                    lane.lane * 4,
                    4,
                    lane.scalar,
                ));
            }
            if let Some((to, from)) = effects.copy {
                let copies = if effects.may_park { &mut self.register_moves } else { &mut self.code.copies };
                copies.push((position, to, from));
            }
            if !(is_handler && effects.recovers_frame) {
                self.assign(block, position, &effects);
            }
            self.touch(position, &effects);
            self.bind(Point { block, position }, line, &effects);
        }
    }

    /// Whether an access keeps a register for the caller, and so would have a comment.
    fn is_save(&self, access: &Access) -> bool {
        let is_callers = |register: Units| {
            self.values.of(register) == Value::at(Base::Entry(register.first as u16))
                && self.code.budget.is_some_and(|budget| budget.is_callee_saved(register))
        };
        access.is_commented_if_saving
            && access.direction == Direction::Store
            && access.register.is_some_and(is_callers)
    }

    /// Notes a call, and what the comments beside and below an instruction say of variables.
    fn bind(&mut self, at: Point, line: Line, effects: &Effects) {
        if effects.is_barrier && self.context.dialect.calls(&Statement::new(line.code)) {
            self.code.calls.push(at.position);
        }
        self.context.debug.bind_operands(at.position, line, effects, &mut self.code);
        self.context.debug.bind_at(Point { position: at.position + 1, ..at }, &self.values, &mut self.code);
    }

    fn touch(&mut self, position: usize, effects: &Effects) {
        for (registers, writes) in [(&effects.reads, false), (&effects.writes, true)] {
            let counted = registers.iter().filter(|&&units| writes || units != Units::STACK_POINTER);
            self.code.touches.extend(counted.map(|&units| Touch::new(position, units, writes)));
        }
        if effects.is_barrier {
            self.code.barriers.push(position);
        }
    }

    fn assign(&mut self, block: usize, position: usize, effects: &Effects) {
        let assigned = effects.assignment.map(|(units, value)| (units.first, value));
        let written = effects.writes.iter().flat_map(|units| units.iter());
        let written = written.filter(|&unit| assigned.is_none_or(|(own, _)| own != unit));
        let unknown = written.map(|unit| (unit, Value::at(Base::Computed(position as u32, unit as u16))));
        for (unit, value) in unknown.chain(assigned) {
            let earlier = self.values.set(unit, value);
            if std::mem::replace(&mut self.saved_by[unit as usize], block) != block {
                self.undo.push((unit, earlier));
            }
        }
    }

    /// A marked copy is a spill if one side is a register that nothing else uses. The others carry a value
    /// between a register that cannot reach memory and one that can.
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
            self.doubts.descriptors.push(None);
            self.code.moves.push(Move::spill(position, direction, place, 0, 4, register));
        }
    }

    /// An `implicit-def` comment ends the life of what a register held. It is taken as a write by the
    /// instruction before it, or at the start of a block by the one after.
    fn add_undefined(&mut self) {
        let Some(budget) = self.code.budget else { return };
        let mut unread = FxHashSet::default();
        for (line, name) in &self.context.undefined {
            let next = self.ids.partition_point(|&id| self.function.line_of(id) < *line);
            let Some(units) = budget.registers().physical(name).filter(|_| next < self.ids.len()) else {
                continue;
            };
            let starts_block = self.code.blocks[self.code.block_at(next)].start == next;
            self.code.touches.push(Touch::new(next - usize::from(!starts_block), units, true));
            unread.insert((next, units));
        }
        self.code.touches.retain(|touch| touch.writes || !unread.contains(&(touch.position(), touch.units)));
    }
}

/// The access as a move that is not yet known to be a spill.
fn as_move(position: usize, access: &Access) -> Move {
    let Value { base, offset, scaled } = access.address;
    let (scale, offset) = if access.is_scalable {
        (Scale::Vectors { bytes: offset }, scaled)
    } else {
        (Scale::Bytes { vectors: scaled }, offset)
    };
    let place = Place::Memory(base, scale);
    let mut found =
        Move::spill(position, access.direction, place, offset.into(), access.bytes, access.register);
    found.is_spill = false;
    found
}
