//! Both functions, decoded into effects and paired block by block.

use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::classes::Classes;
use super::exits::Exits;
use super::layout::{ObjectLayout, ObjectUses};
use super::model::{AbiRules, Model, OpcodeFacts, RegisterCell, Side};
use super::op::{Op, StepTraits};
use super::order::EventOrder;
use super::recomputed::Recomputed;
use super::state::{LocationId, LocationTable};
use super::unchanging::Unchanging;
use crate::mir::{Function, Instruction, InstructionId};

pub struct Program {
    pub instructions: OpcodeFacts,
    pub model: Box<dyn Model>,
    pub convention: AbiRules,
    pub code: [DecodedFunction; 2],
    pub blocks: Vec<BlockPair>,
    /// The reachable blocks in reverse postorder.
    pub order: Vec<usize>,
    pub tables: DecodingTables,
    pub layout: ObjectLayout,
    pub masks: Option<[Masks; 2]>,
    pub stack_pointers: Option<[LocationId; 2]>,
    /// What each kind of call overwrites.
    pub clobbers: Vec<Vec<LocationId>>,
    /// What an exit must give back: its entry value, or what the second location holds.
    pub preserved: Vec<(LocationId, Option<LocationId>)>,
    /// The reserved registers, and those that the unwinder sets, on each side.
    pub reserved: Vec<[LocationId; 2]>,
    pub set_by_unwinder: Vec<[LocationId; 2]>,
    /// For some steps of the before function, the words of their operands that are not live.
    pub forgotten: FxHashMap<usize, Vec<LocationId>>,
    /// Around an allocator, the same for the after function.
    pub dead_words: FxHashSet<(usize, RegisterCell)>,
}

/// One side's instructions.
pub struct DecodedFunction {
    pub function: Function,
    pub classes: Classes,
    pub steps: Vec<DecodedStep>,
    pub(super) ops: Vec<Op>,
}

#[derive(Clone)]
pub struct DecodedStep {
    pub id: InstructionId,
    /// Steps of the same text share theirs.
    pub(super) ops: Range<u32>,
    pub(super) traits: StepTraits,
    /// Its fingerprint, if it only computes from registers and so may have a twin.
    pub computation: Option<u64>,
    /// Pairs a modelled instruction with one that the other side has word for word.
    pub twin: Option<u32>,
    /// How many opaque instructions precede it in the function.
    pub opaque_before: u32,
}

#[derive(Default)]
pub struct BlockPair {
    pub steps: [Range<usize>; 2],
    pub successors: Vec<usize>,
    pub predecessors: Vec<usize>,
    /// The restores of the execution mask with which the block begins.
    pub leading_restores: u32,
    /// Some of the threads that come here are still disabled at its start.
    pub awaits_lanes: bool,
    /// Its index in the reverse postorder.
    pub position: usize,
    pub is_landing_pad: bool,
    pub order: EventOrder,
    /// A difference on a path through it may be no fault.
    pub misleads: bool,
    /// Loads and stores may have been moved, merged or repeated with good reason, so they pair up only
    /// by their addresses, and one that is left over is no evidence.
    pub rearranges_accesses: bool,
    /// `None` if every successor is reached from the end.
    pub exits: Option<Exits>,
    /// What a successor has among its live-ins although it is dead here, in the before function.
    pub dead_at_end: Vec<LocationId>,
}

#[derive(Clone, Copy)]
pub struct Masks {
    pub enabled: [LocationId; 2],
    /// The lanes of the threads that follow the current path.
    pub path: [LocationId; 2],
}

/// What decoding collects besides the effects.
#[derive(Default)]
pub struct DecodingTables {
    pub locations: LocationTable,
    pub texts: Interner,
    /// The names of virtual registers, and of physical ones that are known by nothing else.
    pub names: Interner,
    pub objects: ObjectUses,
    /// The register masks in use.
    pub calls: Vec<(Side, u32)>,
    pub notes: Vec<StaticNote>,
    /// Why no run of the two functions would show anything.
    pub obstacle: Option<String>,
    /// By the address of an opcode's facts, its implicit operands.
    pub implied: FxHashMap<usize, Rc<[String]>>,
    pub recomputed: Recomputed,
    /// Set if the before function has virtual registers.
    pub unchanging: Option<Unchanging>,
    /// A buffer in which the keys of events are built.
    pub key: String,
}

/// What can be said of an instruction without running it.
pub struct StaticNote {
    pub side: Side,
    pub id: InstructionId,
    pub kind: NoteKind,
}

pub enum NoteKind {
    Illegal(String),
    Unsupported(String),
    /// A vector spill or reload ahead of the step that restores the mask.
    BeforeRestore(usize),
}

#[derive(Default)]
pub struct Interner {
    ids: FxHashMap<Box<str>, u32>,
    texts: Vec<Box<str>>,
}

impl Interner {
    pub fn intern(&mut self, text: &str) -> u32 {
        self.ids.get(text).copied().unwrap_or_else(|| {
            self.ids.insert(text.into(), self.texts.len() as u32);
            self.texts.push(text.into());
            self.texts.len() as u32 - 1
        })
    }

    pub fn get(&self, index: u32) -> &str {
        self.texts.get(index as usize).map_or("", |text| text)
    }
}

impl DecodingTables {
    pub fn note(&mut self, side: Side, id: InstructionId, kind: NoteKind) {
        self.notes.push(StaticNote { side, id, kind });
    }
}

impl DecodedFunction {
    pub(super) fn writes(&self, step: &DecodedStep) -> bool {
        self.ops(step).iter().any(|op| matches!(op, Op::Write(..)))
    }

    pub(super) fn ops(&self, step: &DecodedStep) -> &[Op] {
        &self.ops[step.ops.start as usize..step.ops.end as usize]
    }

    pub fn instruction(&self, step: usize) -> &Instruction {
        &self.function[self.steps[step].id]
    }

    pub fn fingerprint(&self, step: usize) -> u64 {
        fingerprint(self.instruction(step))
    }
}

/// The same for instructions with the same opcode and operands, whatever their flags.
pub fn fingerprint(instruction: &Instruction) -> u64 {
    let start = FxBuildHasher.hash_one(instruction.opcode());
    instruction.operands().fold(start, |hash, operand| FxBuildHasher.hash_one((hash, operand.value)))
}

impl Program {
    /// A register's cell as the user knows it.
    pub fn cell_name(&self, cell: RegisterCell) -> String {
        let (name, word) =
            (self.tables.names.get(cell.number() / RegisterCell::WORDS), cell.number() % RegisterCell::WORDS);
        match word {
            _ if cell.is_apart() => name.to_owned(),
            _ if !cell.is_virtual() => self.model.name(cell),
            0 => format!("%{name}"),
            _ => format!("%{name} word {word}"),
        }
    }
}
