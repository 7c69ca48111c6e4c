//! Recovers slots by address.
//!
//! Spill addresses are built from the stack pointer and constants, sometimes through a scratch register,
//! so each register is followed as a base plus a constant. Such a value is the same on every path that
//! reaches a spill, which is why one path to each block is enough.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::doubts::Doubts;
use super::escapes::Escapes;
use super::inference::FrameUse;
use super::{Context, SpillEvidence, calls};
use crate::flow::Control;
use crate::listing::{
    AddressValue, Direction, FrameAccess, Interpreter, Line, LineEffects, Measure, PHYSICAL_UNITS,
    RegisterValues, SpillComment, Statement, Units, ValueBase,
};
use crate::mir::{Function, InstructionId};
use crate::report::{CodePoint, ReportCode, Scale, SlotMove, SlotPlace, Slots, Touch};
use crate::targets::Config;

struct AccessReader<'a> {
    context: &'a Context,
    interpret: Interpreter<'a>,
    function: &'a Function,
    /// By position.
    ids: Vec<InstructionId>,
    code: ReportCode,
    doubts: Doubts,
    escapes: Escapes,
    /// Where control leaves the function, each with whether it returns.
    exits: Vec<(usize, bool)>,
    values: RegisterValues,
    /// Earlier contents of `values`, to go back to a block's state for its next successor.
    undo: Vec<(u32, AddressValue)>,
    /// By unit, the block for which `undo` has it already.
    saved_by: Vec<usize>,
    /// The copies that may be spills to a register: position, to, from.
    register_moves: Vec<(usize, Units, Units)>,
}

/// A comment, and the accesses under it so far. That of a bundle stands for all the instructions in it.
struct Marked {
    mark: SpillComment,
    position: usize,
    last_position: usize,
    moves: Vec<usize>,
}

pub(super) fn read(function: &Function, config: &Config, context: &Context) -> (ReportCode, Slots) {
    let mut code = ReportCode::new(function, config);
    code.knows_pressure &= context.dialect.knows_every_register() && context.frame.is_some();
    code.hides_call_results = !code.knows_pressure || code.lanes > 1;
    (code.addresses, code.shares) = (context.addresses.clone(), context.shares.clone());
    let frame_pointer =
        if context.lacks_start { context.frame.and_then(|frame| frame.pointer) } else { None };
    code.coverage = context.coverage.clone();
    let mut reader = AccessReader {
        context,
        interpret: context.dialect.interpreter(function, code.lanes),
        function,
        ids: function.instructions().map(|(id, _)| id).collect(),
        escapes: Escapes::new(code.blocks.len()),
        exits: Vec::new(),
        code,
        doubts: Doubts::default(),
        values: RegisterValues::on_entry(frame_pointer),
        undo: Vec::new(),
        saved_by: vec![usize::MAX; PHYSICAL_UNITS as usize],
        register_moves: Vec::new(),
    };
    reader.walk();
    reader.add_register_moves();
    reader.add_undefined();
    let AccessReader { mut code, ids, mut doubts, escapes, mut exits, .. } = reader;
    code.touches.sort_by_key(|touch| (touch.position(), touch.writes));
    code.copies.sort_by_key(|copy| copy.0);
    code.barriers.sort_unstable();
    code.calls.sort_unstable();
    exits.sort_unstable();
    doubts.clues.order = context.dialect.order(function);
    doubts.clues.transfers.sort_unstable();
    doubts.clues.lacks_start = context.lacks_start;
    if let Some(frame) = context.frame {
        let passable = calls::add_touches(&mut code, frame, &exits);
        let live_in = calls::drop_unread_results(&mut code);
        doubts.clues.taken = escapes.finish(&code, frame, &passable, &live_in);
        doubts.clues.taken.retain(|&address| !doubts.pushes.is_save_of(frame.pointer, address));
    }
    let slots = doubts.settle(function, &mut code, context, &|position| function.line_of(ids[position]));
    (code, slots)
}

impl<'a> AccessReader<'a> {
    fn line(&self, position: usize) -> Line<'a> {
        Line::new(self.function[self.ids[position]].text())
    }

    /// Blocks that the entry does not reach, such as exception handlers, find the frame as it is at a call.
    fn walk(&mut self) {
        let mut seen = vec![false; self.code.blocks.len()];
        let mut in_body: Option<RegisterValues> = None;
        let (mut has_seen_call, mut realigned) = (false, None);
        for root in 0..seen.len() {
            if seen[root] {
                continue;
            }
            if let Some(values) = in_body.take() {
                self.undo.clear();
                realigned = values.realigned;
                self.values = values;
            }
            self.go_back(0);
            self.values.realigned = realigned;
            let mut pending = vec![(root, 0)];
            while let Some((block, state)) = pending.pop() {
                if std::mem::replace(&mut seen[block], true) {
                    continue;
                }
                self.go_back(state);
                let barriers = self.code.barriers.len();
                let returns = self.follow_block(block, root > 0 && block == root);
                // A handler returns into its function, whose frame is then as it was.
                if returns && root > 0 {
                    continue;
                }
                let calls = !returns && self.code.barriers.len() > barriers;
                if root == 0 && !has_seen_call && (calls || block == 0) {
                    (in_body, has_seen_call) = (Some(self.values.clone()), calls);
                }
                // What follows a call that may not return is better reached by a branch, if there is one.
                let ends_in_call =
                    self.code.calls.last().is_some_and(|&call| call + 1 == self.code.blocks[block].end);
                let graph = &self.code.graph;
                let is_sure = |&&next: &&usize| {
                    !ends_in_call || graph.predecessors[next].iter().all(|&from| from >= block)
                };
                pending.extend(
                    graph.successors[block].iter().filter(is_sure).map(|&next| (next, self.undo.len())),
                );
            }
        }
    }

    /// Makes the registers hold what they did when `undo` was this long.
    fn go_back(&mut self, length: usize) {
        for (unit, value) in self.undo.drain(length..).rev() {
            self.values.set(unit, value);
        }
    }

    /// Reads a block, and says whether it returns.
    fn follow_block(&mut self, block: usize, is_handler: bool) -> bool {
        let stack = Units::STACK_POINTER;
        let (stack_at_start, touches) = (self.values.of(stack), self.code.touches.len());
        self.escapes.enter(block, &self.values);
        self.read_block(block, is_handler);
        if self.values.of(stack) != stack_at_start && self.code.graph.successors[block].contains(&block) {
            // A loop that probes the stack goes on until it reaches an address that it compares with.
            let read = self.code.touches[touches..].iter().filter(|touch| !touch.writes);
            let limit = read.map(|touch| self.values.of(touch.units)).rfind(|value| value.base.is_stack());
            if let Some(limit) = limit.filter(|limit| !limit.is_indexed) {
                self.set(block, stack.first, limit);
            }
        }
        self.escapes.leave(block, &self.values);
        let Some(last) = self.code.blocks[block].clone().last() else { return false };
        let control = self.context.dialect.control(self.line(last).code);
        let successors = self.code.graph.successors[block].len();
        if control != Control::Continues && successors == 0 {
            self.exits.push((last, control == Control::Return));
        }
        let leaves =
            control == Control::Jump && successors == 0 || control == Control::Terminator && successors < 2;
        self.doubts.clues.leaves_frame |= leaves && self.values.of(stack) != AddressValue::on_entry(stack);
        control == Control::Return
    }

    fn read_block(&mut self, block: usize, is_handler: bool) {
        let mut marked: Option<Marked> = None;
        let mut bare_bundle = 0..0;
        let start = CodePoint { block, position: self.code.blocks[block].start };
        self.context.debug.bind_at(start, &self.values, self.context.dialect, &mut self.code);
        for position in self.code.blocks[block].clone() {
            let line = self.line(position);
            let mut effects = (self.interpret)(line, &self.values);
            let bundled = self.context.dialect.bundles(line.code);
            if let Some(mark) = line.mark() {
                if bundled == 0 && effects.memory.is_empty() {
                    let address = AddressValue::at(ValueBase::Unknown(position as u32));
                    effects.memory.push(FrameAccess::new(
                        mark.direction,
                        address,
                        mark.bytes.unwrap_or(4),
                        None,
                    ));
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
            self.escapes.read(&effects, &self.values);
            self.note_address(&effects);
            if effects.is_transfer {
                self.doubts.clues.transfers.push(position);
            }
            if effects.has_unread_offset {
                self.doubts.unread_offsets.push(position);
            }
            if let Some(access) = &effects.stacked {
                self.doubts.pushes.add(as_move(position, access), self.is_save(access));
            }
            if effects.is_call {
                self.escapes.call(position, &self.values);
                self.doubts.clues.stack_at_calls.push(self.values.of(Units::STACK_POINTER));
            }
            let is_marked = marked.is_some();
            let is_update =
                matches!(&effects.memory[..], [first, second] if first.direction != second.direction);
            for access in effects.memory.iter().filter(|access| is_marked || !access.address.is_indexed) {
                let at = self.code.moves.len();
                let is_commented = self.context.evidence == SpillEvidence::Comments;
                let lacks_comment =
                    is_commented && (access.is_never_commented || bare_bundle.contains(&position));
                let mut found = as_move(position, access);
                let is_save = self.is_save(access);
                let is_commented_save = is_save && access.is_commented_if_saving;
                match &mut marked {
                    Some(marked) if marked.mark.direction == access.direction => marked.moves.push(at),
                    // An update in place has only its store's comment.
                    Some(_) if is_update => found.is_spill = true,
                    _ if lacks_comment && is_commented_save => found.is_spill = true,
                    _ if lacks_comment => self.doubts.in_bare_bundles.push(at),
                    _ if is_commented_save => self.doubts.unmarked_save = Some(position),
                    _ => {}
                }
                self.doubts.clues.uses.push(FrameUse {
                    at,
                    descriptor: access.descriptor,
                    pointer: effects
                        .base
                        .filter(|&base| base != Units::STACK_POINTER)
                        .map(|base| self.values.of(base)),
                    stack: self.values.of(Units::STACK_POINTER),
                    is_spill: access.is_spill,
                    is_save,
                    is_stated: line.names_spill_area(),
                    is_paired: effects.memory.len() == 2 && access.register.is_some(),
                });
                self.code.moves.push(found);
            }
            let is_last = position + 1 == self.code.blocks[block].end;
            if let Some(marked) = marked.take_if(|marked| marked.last_position == position || is_last) {
                self.doubts.add_marked(&mut self.code, marked.mark, marked.position, marked.moves);
            }
            // A program may write lanes itself, as the reductions behind atomics do.
            let spills_to_lanes = || self.context.declared.total(Measure::WordsStoredToLanes) != Some(0);
            if let Some(lane) = effects.lane
                && spills_to_lanes()
            {
                let place = SlotPlace::Lanes(lane.vector.first);
                let found = SlotMove::spill(position, lane.direction, place, lane.lane * 4, 4, lane.scalar);
                self.code.moves.push(found.inferred());
            }
            if let Some((to, from)) = effects.copy {
                let copies = if effects.may_park { &mut self.register_moves } else { &mut self.code.copies };
                copies.push((position, to, from));
            }
            if self.context.dialect.reads_guard(line.code) || line.code.contains("stack_chk") {
                self.doubts.clues.has_guard = true;
            }
            if !(is_handler && effects.recovers_frame) {
                self.assign(block, position, &effects);
            }
            self.touch(position, &effects);
            self.bind(CodePoint { block, position }, line, &effects);
        }
    }

    /// Notes where an instruction puts an address in the frame.
    fn note_address(&mut self, effects: &LineEffects) {
        let (Some((units, value)), Some(frame)) = (effects.assignment, self.context.frame) else { return };
        let Some(pointer) = frame.pointer else { return };
        self.doubts.clues.has_frame_pointer |= units == pointer && value.base.is_stack();
        // A GPU reaches its slots through registers like the frame pointer, which all its threads share.
        if frame.is_private && units.class() != pointer.class() && matches!(value.base, ValueBase::Entry(_)) {
            self.escapes.take(value);
        }
    }

    /// Whether an access keeps a register for the caller.
    fn is_save(&self, access: &FrameAccess) -> bool {
        let is_callers = |register: Units| {
            self.values.of(register) == AddressValue::on_entry(register)
                && self.code.budget.is_some_and(|budget| budget.is_callee_saved(register))
        };
        access.direction == Direction::Store && access.register.is_some_and(is_callers)
    }

    /// Notes a call, and what the comments beside and below an instruction say of variables.
    fn bind(&mut self, at: CodePoint, line: Line, effects: &LineEffects) {
        if effects.is_barrier && self.context.dialect.calls(&Statement::new(line.code)) {
            self.code.calls.push(at.position);
        }
        self.context.debug.bind_operands(at.position, line, effects, &mut self.code);
        self.context.debug.bind_at(
            CodePoint { position: at.position + 1, ..at },
            &self.values,
            self.context.dialect,
            &mut self.code,
        );
    }

    fn touch(&mut self, position: usize, effects: &LineEffects) {
        for (registers, writes) in [(&effects.reads, false), (&effects.writes, true)] {
            let counted = registers.iter().filter(|&&units| writes || units != Units::STACK_POINTER);
            self.code.touches.extend(counted.map(|&units| Touch::new(position, units, writes)));
        }
        if effects.is_barrier {
            self.code.barriers.push(position);
        }
    }

    fn assign(&mut self, block: usize, position: usize, effects: &LineEffects) {
        let stack = Units::STACK_POINTER;
        let mut assigned = effects.assignment.map(|(units, value)| (units.first, value));
        // Space whose size is known only at run time is a frame of its own, and no part of an array.
        if let Some((_, space)) = assigned.filter(|&(unit, value)| unit == stack.first && value.is_indexed) {
            let fresh = AddressValue::at(ValueBase::Computed(position as u32, stack.first as u16));
            let holders: Vec<_> = self.values.pointers().filter(|&(_, value)| value == space).collect();
            holders.into_iter().for_each(|(unit, _)| self.set(block, unit, fresh));
            assigned = Some((stack.first, fresh));
        }
        let results = match self.context.frame {
            Some(frame) if effects.is_call => frame.results,
            _ => &[],
        };
        // A call that probes the stack keeps the size that it is given.
        let pointers = results.iter().filter(|&&units| self.values.of(units).base.is_stack());
        let lost: SmallVec<[Units; 4]> = pointers.copied().collect();
        let written = effects.writes.iter().chain(&lost).flat_map(|units| units.iter());
        let written = written.filter(|&unit| assigned.is_none_or(|(own, _)| own != unit));
        let unknown =
            written.map(|unit| (unit, AddressValue::at(ValueBase::Computed(position as u32, unit as u16))));
        for (unit, value) in unknown.chain(assigned) {
            self.set(block, unit, value);
        }
    }

    fn set(&mut self, block: usize, unit: u32, value: AddressValue) {
        let earlier = self.values.set(unit, value);
        if std::mem::replace(&mut self.saved_by[unit as usize], block) != block {
            self.undo.push((unit, earlier));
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
            let (place, register) = (SlotPlace::Register(home.first), Some(value));
            let found = SlotMove::spill(position, direction, place, 0, 4, register);
            self.code.moves.push(found.inferred());
        }
    }

    /// An `implicit-def` comment ends the life of what a register held. It is taken as a write by the
    /// instruction before it, or at the start of a block by the one after.
    fn add_undefined(&mut self) {
        let Some(budget) = self.code.budget else { return };
        let mut unread = FxHashSet::default();
        for (line, name) in &self.context.undefined {
            let next = self.ids.partition_point(|&id| self.function.line_of(id) < *line);
            if next >= self.ids.len() {
                continue;
            }
            let Some(units) = budget.registers().physical(name) else {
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
pub(super) fn as_move(position: usize, access: &FrameAccess) -> SlotMove {
    let AddressValue { base, offset, scaled, .. } = access.address;
    let (scale, offset) = if access.is_scalable {
        (Scale::Vectors { bytes: offset }, scaled)
    } else {
        (Scale::Bytes { vectors: scaled }, offset)
    };
    let place = SlotPlace::Memory(base, scale);
    let mut found =
        SlotMove::spill(position, access.direction, place, offset.into(), access.bytes, access.register);
    found.is_spill = false;
    found
}
