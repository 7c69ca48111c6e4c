//! Reads the registers and slot accesses of a function in MIR.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Known;
use super::budget::{Processor, RegisterLimits};
use super::code::{Array, ReportCode, SlotMove, SlotPlace, Touch, Virtual};
use crate::isa::Traits;
use crate::listing::{Direction, Units};
use crate::mir::{
    FrameIndex, Function, Instruction, InstructionId, ObjectKind, Operand, OperandKind, VirtualRegister, yaml,
};
use crate::trace::{self, Change, Trace};

/// An access of a slot larger than this is counted as this large.
const MAX_ACCESS_BYTES: u32 = 1 << 16;

impl ReportCode {
    /// `trace`, whose `after` is `function`, tells which slot a lowered instruction belongs to.
    pub(crate) fn from_mir(function: &Function, processor: &dyn Processor, trace: Option<&Trace>) -> Self {
        let code = ReportCode::new(function, processor);
        let budget = code.budget;
        let mut reader = MirCodeReader {
            function,
            processor,
            trace,
            code,
            declared: declared_classes(function),
            physicals: FxHashMap::default(),
            virtuals: FxHashMap::default(),
            register_homes: FxHashMap::default(),
        };
        for (_, change) in trace.iter().flat_map(|trace| trace.changes()) {
            match change {
                Change::Placed { frame_index, place: trace::Place::Register { register, .. } } => {
                    reader.register_homes.insert(register.as_str(), *frame_index);
                }
                Change::Placed { frame_index, place: trace::Place::Memory { .. } } => {
                    reader.code.laid_out.insert(*frame_index);
                }
                Change::CalleeSave { frame_index, .. } => {
                    reader.code.callee_saves.insert(*frame_index);
                }
                _ => {}
            }
        }
        for (position, (id, instruction)) in function.instructions().enumerate() {
            // A bundle's head only repeats what its members do.
            if !instruction.is_debug() && instruction.opcode() != "BUNDLE" {
                if let Some(budget) = budget {
                    reader.read_registers(budget, position, instruction);
                    reader.read_register_move(budget, position, id, instruction);
                }
                reader.read_memory(position, instruction);
            }
        }
        if budget.is_some_and(|budget| budget.execution_mask().is_some()) {
            add_arrays(function, &mut reader.code);
        }
        reader.code
    }
}

struct MirCodeReader<'a> {
    function: &'a Function,
    processor: &'a dyn Processor,
    trace: Option<&'a Trace>,
    code: ReportCode,
    declared: FxHashMap<&'a str, &'a str>,
    /// What each name has been found to mean.
    physicals: FxHashMap<&'a str, Option<Units>>,
    virtuals: FxHashMap<&'a str, Option<Units>>,
    register_homes: FxHashMap<&'a str, FrameIndex>,
}

impl<'a> MirCodeReader<'a> {
    fn read_registers(&mut self, budget: &dyn RegisterLimits, position: usize, instruction: &'a Instruction) {
        let start = self.code.touches.len();
        let is_phi = instruction.is_phi();
        let mut incoming = None;
        for operand in instruction.operands() {
            let masks = |name: &str| budget.execution_mask().is_some_and(|mask| name.starts_with(mask));
            match operand.kind {
                OperandKind::RegisterMask(_) => {
                    self.code.barriers.push(position);
                    self.code.calls.push(position);
                }
                OperandKind::Physical(name) if operand.is_def() && masks(name) => {
                    self.code.barriers.push(position)
                }
                OperandKind::Block(block) => {
                    self.code.reads_at_end.extend(self.function.position(block).zip(incoming.take()))
                }
                _ => {}
            }
            let Some(units) = self.units(&operand) else { continue };
            let writes = operand.is_def();
            if is_phi && !writes {
                incoming = if !operand.is_undef() { Some(units) } else { None };
            } else if writes || !operand.is_undef() {
                self.code.touches.push(Touch::new(position, units, writes));
            }
        }
        self.code.touches[start..].sort_by_key(|touch| touch.writes);
        let is_copy = instruction.opcode() == "COPY" || budget.is_copy(instruction);
        if is_copy && let [from, to] = self.code.touches[start..] {
            self.code.copies.push((position, to.units, from.units));
        }
    }

    /// Reads a spill to a lane or to another register.
    fn read_register_move(
        &mut self,
        budget: &dyn RegisterLimits,
        position: usize,
        id: InstructionId,
        instruction: &'a Instruction,
    ) {
        let slot = self.trace.and_then(|trace| trace.decision_of(id)?.cause.frame_index);
        let lane_move = budget.moves_lane(instruction);
        if lane_move.is_none() && (slot.is_none() || self.register_homes.is_empty()) {
            return;
        }
        let mut operands = instruction.operands();
        let (Some(to), Some(from)) = (operands.next(), operands.next()) else { return };
        let is_home = |operand: &Operand| {
            self.register_homes.get(operand.value).is_some_and(|&home| Some(home) == slot)
        };
        let (direction, home, value) = match lane_move {
            Some(true) => (Direction::Store, to, from),
            Some(false) => (Direction::Reload, from, to),
            None if is_home(&to) => (Direction::Store, to, from),
            None if is_home(&from) => (Direction::Reload, from, to),
            None => return,
        };
        let Some(home) = self.units(&home) else { return };
        let (place, offset) = match operands.next().and_then(|lane| lane.immediate()) {
            _ if lane_move.is_none() => (SlotPlace::Register(home.first), 0),
            Some(lane @ 0..64) => (SlotPlace::Lanes(home.first), lane * 4),
            _ => return,
        };
        let register = self.units(&value);
        self.code.moves.push(SlotMove::spill(position, direction, place, offset, 4, register).of_slot(slot));
    }

    fn read_memory(&mut self, position: usize, instruction: &'a Instruction) {
        if !instruction.names_frame() {
            return;
        }
        let start = self.code.moves.len();
        let mut accesses: SmallVec<[_; 2]> =
            instruction.memory_operands().filter_map(memory_access).collect();
        // Written by hand, a spill often lacks its memory operand.
        if accesses.is_empty()
            && let Some(index) = instruction.frame_index()
        {
            accesses.extend(self.direction_of(instruction).map(|direction| (direction, index, 0, None)));
        }
        for (direction, index, offset, bytes) in accesses {
            let Some(object) = self.function.frame().get(index) else { continue };
            let bytes = bytes.unwrap_or(object.size as u64).clamp(1, MAX_ACCESS_BYTES.into()) as u32;
            let mut access =
                SlotMove::spill(position, direction, SlotPlace::Object(index), offset, bytes, None);
            if object.kind == ObjectKind::SpillSlot {
                self.code.moves.push(access.of_slot(Some(index)));
            } else if self.code.lanes > 1 {
                // It may save a register whose lanes are borrowed.
                access.is_spill = false;
                self.code.moves.push(access);
            }
        }
        if let ([only], Some(budget)) = (&self.code.moves[start..], self.code.budget)
            && instruction.memory_operands().nth(1).is_none()
        {
            let operand = budget.moved_operand(instruction, only.direction, only.bytes);
            self.code.moves[start].register = operand.and_then(|operand| self.units(&operand));
        }
    }

    /// Which way an opcode moves data, if it touches memory.
    fn direction_of(&self, instruction: &Instruction) -> Option<Direction> {
        if let Some(direction) = self.processor.spill_pseudo(instruction) {
            return Some(direction);
        }
        let info = self.code.budget?.registers().isa.instruction(instruction.opcode())?;
        if info.has(Traits::STORES) {
            Some(Direction::Store)
        } else {
            info.has(Traits::LOADS).then_some(Direction::Reload)
        }
    }

    fn units(&mut self, operand: &Operand<'a>) -> Option<Units> {
        let budget = self.code.budget?;
        let register = match operand.kind {
            OperandKind::Physical(name) => {
                return *self.physicals.entry(name).or_insert_with(|| budget.registers().physical(name));
            }
            OperandKind::Virtual(register) => register,
            _ => return None,
        };
        let whole = self.whole(budget, register)?;
        // An `undef` definition of a part says that the other parts hold nothing.
        if operand.is_def() && operand.is_undef() {
            Some(whole)
        } else {
            budget.part_of(whole, register.sub_register)
        }
    }

    fn whole(&mut self, budget: &dyn RegisterLimits, register: VirtualRegister<'a>) -> Option<Units> {
        if let Some(&known) = self.virtuals.get(register.name) {
            return known;
        }
        let class = register.class.or_else(|| self.declared.get(register.name).copied())?;
        let class = budget.registers().llvm_class(class);
        // Before instruction selection, a value has no class yet.
        self.code.knows_pressure &= class.is_some();
        let units = class.and_then(|llvm_class| {
            let (class, count) = budget.registers().needed_by(llvm_class)?;
            let units = Units::new(self.code.unit_count() as u32, count)?;
            self.code.virtuals.push(Virtual { name: register.name.to_owned(), class, llvm_class, units });
            Some(units)
        });
        self.virtuals.insert(register.name, units);
        units
    }
}

/// The class of each virtual register under `registers:`, which only definitions repeat.
fn declared_classes(function: &Function) -> FxHashMap<&str, &str> {
    if function.properties().flag("noVRegs") {
        return FxHashMap::default();
    }
    let items = yaml::items(function.properties().raw("registers").unwrap_or_default());
    items
        .filter_map(|item| {
            Some((yaml::scalar(yaml::get(item, "id")?), yaml::scalar(yaml::get(item, "class")?)))
        })
        .collect()
}

/// Reads `(store (s32) into %stack.5 + 8, addrspace 5)` as direction, object, offset and bytes.
fn memory_access(operand: &str) -> Option<(Direction, FrameIndex, i64, Option<u64>)> {
    let (what, place) = operand.split_once(" into ").or_else(|| operand.split_once(" from "))?;
    let direction = if what.contains("store ") { Direction::Store } else { Direction::Reload };
    let place = place.split([',', ')']).next()?;
    let offset = place.split_once(" + ").and_then(|(_, offset)| offset.parse::<u32>().ok()).unwrap_or(0);
    let bits = what.rsplit_once("(s").and_then(|(_, bits)| bits.strip_suffix(')')?.parse::<u64>().ok());
    Some((direction, FrameIndex::parse(place)?, offset.into(), bits.map(|bits| bits.div_ceil(8))))
}

/// The stack objects that come from the program's own variables.
fn add_arrays(function: &Function, code: &mut ReportCode) {
    // An unnamed word is the slot that the prologue sets aside for the register scavenger.
    let locals = function.frame().objects().filter(|object| {
        object.kind != ObjectKind::SpillSlot
            && !object.index.is_fixed()
            && (object.size != 4 || !object.name.is_empty())
    });
    let mut first_use = FxHashMap::default();
    if locals.clone().next().is_some() {
        for (position, (_, instruction)) in function.instructions().enumerate() {
            for index in instruction.mentioned_frame_indices() {
                first_use.entry(index).or_insert(position);
            }
            let access = instruction.memory_operands().find_map(|operand| array_access(function, operand));
            if let Some((direction, bytes)) = access
                && instruction.opcode() != "BUNDLE"
            {
                code.array_accesses.push((position, direction, bytes));
            }
        }
    }
    let array = |object: &crate::mir::StackObject| Array {
        index: Some(object.index),
        description: match object.kind {
            ObjectKind::VariableSized => format!("{} is sized at run time", object.operand()),
            _ => format!("{} takes {} bytes of scratch", object.operand(), object.size),
        },
        position: first_use.get(&object.index).copied(),
    };
    let size = |object: &crate::mir::StackObject| {
        if object.kind != ObjectKind::VariableSized { u32::try_from(object.size).ok() } else { None }
    };
    let bytes = locals.clone().try_fold(0, |sum: u32, object| sum.checked_add(size(object)?));
    code.array_bytes = bytes.map_or(Known::Unknown, Known::Stated);
    code.arrays = locals.map(array).collect();
}

/// Reads a memory operand that is in a GPU's private address space, and names no spill slot.
fn array_access(function: &Function, operand: &str) -> Option<(Direction, u32)> {
    let object = memory_access(operand).and_then(|(_, index, ..)| function.frame().get(index));
    if !operand.contains("addrspace 5")
        || object.is_some_and(|object| {
            object.kind == ObjectKind::SpillSlot || object.name.is_empty() && object.size == 4
        })
    {
        return None;
    }
    let direction = if operand.contains("store ") { Direction::Store } else { Direction::Reload };
    let bits = operand.rsplit_once("(s").and_then(|(_, bits)| bits.split(')').next()?.parse::<u32>().ok());
    Some((direction, bits.map_or(4, |bits| bits.div_ceil(8))))
}
