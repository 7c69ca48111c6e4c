//! Both functions, decoded into effects and paired block by block.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::blocks::Order;
use super::effects::{Effects, Lanes, Op, Traits};
use super::layout::{Layout, ObjectUses};
use super::semantics::{Cell, Convention, Model, Pair, Shape, Side};
use super::state::{Location, Locations, Storage};
use crate::flow::Control;
use crate::mir::{BlockId, Function, Instruction, InstructionId, Operand};
use crate::targets::Config;

pub struct Program {
    pub config: Config,
    pub model: Box<dyn Model>,
    pub convention: Convention,
    pub code: [Code; 2],
    pub blocks: Vec<Block>,
    /// The reachable blocks in reverse postorder.
    pub order: Vec<usize>,
    pub tables: Tables,
    pub layout: Layout,
    pub masks: Option<[Masks; 2]>,
    pub stack_pointers: Option<[Location; 2]>,
    /// What each kind of call overwrites.
    pub clobbers: Vec<Vec<Location>>,
    /// What an exit must give back: its entry value, or what the second location holds.
    pub preserved: Vec<(Location, Option<Location>)>,
}

/// One side's instructions.
pub struct Code {
    pub function: Function,
    pub steps: Vec<Step>,
    ops: Vec<Op>,
}

pub struct Step {
    pub id: InstructionId,
    ops: Range<u32>,
    pub(super) traits: Traits,
    /// Pairs a modelled instruction with one that the other side has word for word.
    pub twin: Option<u32>,
    /// How many opaque instructions precede it in the function.
    pub opaque_before: u32,
}

#[derive(Default)]
pub struct Block {
    pub steps: [Range<usize>; 2],
    pub successors: Vec<usize>,
    pub predecessors: Vec<usize>,
    /// The restores of the execution mask with which the block begins.
    pub leading_restores: u32,
    /// Some of the threads that come here are still disabled at its start.
    pub awaits_lanes: bool,
    pub order: Order,
}

#[derive(Clone, Copy)]
pub struct Masks {
    pub enabled: [Location; 2],
    /// The lanes of the threads that follow the current path.
    pub path: [Location; 2],
}

/// What decoding collects besides the effects.
#[derive(Default)]
pub struct Tables {
    pub locations: Locations,
    pub texts: Interner,
    /// The names of virtual registers, and of physical ones that are known by nothing else.
    pub names: Interner,
    pub objects: ObjectUses,
    pub positions: [FxHashMap<BlockId, usize>; 2],
    /// The register masks in use.
    pub calls: Vec<(Side, u32)>,
    pub notes: Vec<Note>,
    /// Such a register may overlap any other, so nothing can be said of a function that has one.
    pub unknown_register: Option<String>,
    pub key: String,
}

/// What can be said of an instruction without running it.
pub struct Note {
    pub side: Side,
    pub step: usize,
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

impl Code {
    pub(super) fn ops(&self, step: &Step) -> &[Op] {
        &self.ops[step.ops.start as usize..step.ops.end as usize]
    }

    pub fn instruction(&self, step: usize) -> &Instruction {
        &self.function[self.steps[step].id]
    }

    /// The same for instructions with the same opcode and operands, whatever their flags.
    pub fn fingerprint(&self, step: usize) -> u64 {
        let instruction = self.instruction(step);
        let start = FxBuildHasher.hash_one(instruction.opcode());
        instruction.operands().fold(start, |hash, operand| FxBuildHasher.hash_one((hash, operand.value)))
    }
}

/// Builds a [`Program`], a few instructions at a time.
pub struct Decoder {
    program: Program,
    /// The next instruction of each side in the block that is being decoded.
    next: [Option<InstructionId>; 2],
    block: usize,
    scratch: Vec<Op>,
}

impl Decoder {
    /// Fails with the reason why the two functions cannot be compared.
    pub fn new(before: Function, after: Function, config: Config) -> Result<Self, String> {
        let semantics = config.target.and_then(|target| target.semantics());
        let semantics = semantics.ok_or("The checker does not know this target's instructions.")?;
        let model = semantics.model(Pair { before: &before, after: &after, config: &config })?;
        if before.instructions().any(|(_, instruction)| instruction.opcode().ends_with("PHI")) {
            return Err(
                "The function still has PHIs; the checker starts where register allocation does.".to_owned()
            );
        }
        let [graph, other] = [&before, &after].map(|function| config.graph(function));
        if graph.successors.len() != other.successors.len() {
            let (before, after) = (graph.successors.len(), other.successors.len());
            return Err(format!("The control flow differs: {before} blocks before and {after} after."));
        }
        let mut blocks = Vec::new();
        for (at, (successors, predecessors)) in
            graph.successors.into_iter().zip(graph.predecessors).enumerate()
        {
            let theirs = &other.successors[at];
            if successors.len() != theirs.len() || !successors.iter().all(|next| theirs.contains(next)) {
                return Err(format!("The control flow differs after {}.", after.blocks()[at].id));
            }
            blocks.push(Block { successors, predecessors, ..Block::default() });
        }
        let positions = [&before, &after]
            .map(|function| function.blocks().iter().map(|block| block.id).zip(0..).collect());
        let program = Program {
            config,
            convention: model.convention(),
            model,
            code: [before, after].map(|function| Code { function, steps: Vec::new(), ops: Vec::new() }),
            blocks,
            order: graph.reverse_postorder,
            tables: Tables { positions, ..Tables::default() },
            layout: Layout::default(),
            masks: None,
            stack_pointers: None,
            clobbers: Vec::new(),
            preserved: Vec::new(),
        };
        Ok(Decoder { next: program.first_instructions(0), program, block: 0, scratch: Vec::new() })
    }

    /// Decodes about `budget` instructions. Returns true when none is left.
    pub fn advance(&mut self, mut budget: usize) -> bool {
        while self.block < self.program.blocks.len() {
            for side in Side::BOTH {
                while let Some(id) = self.next[side as usize] {
                    let Some(left) = budget.checked_sub(1) else { return false };
                    budget = left;
                    self.decode(side, id);
                    self.next[side as usize] = self.program.code[side as usize].function.next(id);
                }
            }
            self.program.close_block(self.block);
            self.block += 1;
            self.next = self.program.first_instructions(self.block);
        }
        true
    }

    fn decode(&mut self, side: Side, id: InstructionId) {
        let Program { code, tables, model, convention, config, .. } = &mut self.program;
        let code = &mut code[side as usize];
        let instruction = &code.function[id];
        if instruction.is_debug() || matches!(instruction.opcode(), "CFI_INSTRUCTION" | "BUNDLE") {
            return;
        }
        let traits = Traits { exits: config.control(instruction) == Control::Return, ..Traits::default() };
        let (step, noted) = (code.steps.len(), tables.notes.len());
        let mut effects =
            Effects { side, step, model: model.as_ref(), convention, tables, ops: &mut self.scratch, traits };
        if model.describe(instruction, &mut effects).is_none() {
            effects.ops.clear();
            effects.tables.notes.truncate(noted);
            effects.traits = traits;
            if effects.generic(instruction).is_none() {
                effects.ops.clear();
                effects.opaque(instruction, Lanes::Enabled);
            }
        }
        let traits = effects.traits;
        if !self.scratch.iter().any(|op| matches!(op, Op::Load(..) | Op::Store(..))) {
            for op in &self.scratch {
                if let Op::Object(index) = op {
                    tables.objects[side as usize].entry(*index).or_default().escapes = true;
                }
            }
        }
        let start = code.ops.len() as u32;
        code.ops.append(&mut self.scratch);
        let opaque_before =
            code.steps.last().map_or(0, |last| last.opaque_before + u32::from(last.traits.opaque));
        code.steps.push(Step { id, ops: start..code.ops.len() as u32, traits, twin: None, opaque_before });
    }

    pub fn finish(self) -> Program {
        let mut program = self.program;
        for &index in &program.convention.emergency_slots {
            program.tables.objects[Side::Before as usize].entry(index).or_default().spilled_to = true;
        }
        let [before, after] = program.code.each_ref().map(|code| &code.function);
        let pair = Pair { before, after, config: &program.config };
        program.layout = Layout::compute(pair, &program.tables.objects, program.convention.frame);
        program.locate_convention();
        program.resolve_calls();
        for at in (0..program.blocks.len()).rev() {
            let block = &program.blocks[at];
            let keeps_mask =
                program.code[0].steps[block.steps[0].clone()].iter().all(|step| !step.traits.writes_mask);
            if let [next] = block.successors[..]
                && keeps_mask
                && block.predecessors.len() > 1
                && program.blocks[next].predecessors == [at]
            {
                program.blocks[at].awaits_lanes = program.blocks[next].awaits_lanes;
            }
        }
        program
    }
}

impl Effects<'_> {
    /// The instructions that every target has.
    fn generic(&mut self, instruction: &Instruction) -> Option<()> {
        let mut operands = instruction.operands();
        match instruction.opcode() {
            "COPY" => self.copy(&operands.next()?, &operands.next()?),
            "KILL" => match (operands.next().filter(Operand::is_def), operands.next()) {
                (Some(to), Some(from)) if to.physical().is_none() => self.copy(&to, &from),
                _ => Some(()),
            },
            "IMPLICIT_DEF" => {
                let (place, nothing) = (self.place(&operands.next()?)?, self.undefined());
                (0..place.count).for_each(|word| self.write_word(place, word, nothing, Lanes::Enabled));
                Some(())
            }
            _ => None,
        }
    }
}

impl Program {
    fn first_instructions(&self, block: usize) -> [Option<InstructionId>; 2] {
        self.code.each_ref().map(|code| code.function.blocks().get(block)?.first())
    }

    fn locate_convention(&mut self) {
        let (convention, locations) = (&self.convention, &mut self.tables.locations);
        self.masks = convention.mask.map(|mask| {
            Side::BOTH.map(|side| Masks {
                enabled: mask.map(|cell| locations.intern(side, Storage::Register(cell))),
                path: [0, 1].map(|word| locations.intern(side, Storage::PathMask(word))),
            })
        });
        let mut locate = |side, cell| locations.intern(side, Storage::Register(cell));
        self.stack_pointers = convention.stack_pointer.map(|cell| Side::BOTH.map(|side| locate(side, cell)));
        self.preserved = convention.preserved.iter().map(|&cell| (locate(Side::After, cell), None)).collect();
        let as_before = convention.preserved_as_before.iter();
        self.preserved
            .extend(as_before.map(|&cell| (locate(Side::After, cell), Some(locate(Side::Before, cell)))));
        if let Some(exempt) = &convention.preserves_inactive_lanes_except {
            let inactive = self.physical_cells(Side::After, 1).filter(|(_, cell)| !exempt.contains(cell));
            let inactive: Vec<_> = inactive.map(|(location, _)| (location, None)).collect();
            self.preserved.extend(inactive);
        }
    }

    fn physical_cells(&self, side: Side, part: usize) -> impl Iterator<Item = (Location, Cell)> {
        self.tables.locations.iter().filter_map(move |(location, it)| match it.storage {
            Storage::Register(cell)
                if it.side == side && it.part == part && !cell.is_virtual() && !cell.is_apart() =>
            {
                Some((location, cell))
            }
            _ => None,
        })
    }

    /// The usual mask that keeps every register which `<regmask $a $b and 9 more...>` shows.
    fn abridged_mask(&self, side: Side, text: &str) -> Option<&'static str> {
        let shown = text.strip_prefix("<regmask")?.strip_suffix("more...>")?.split(' ');
        let places = shown
            .filter(|word| word.starts_with('$'))
            .filter_map(|word| self.model.place(side, &Operand::parse(word)));
        let cells: Vec<Cell> = places
            .filter(|place| !matches!(place.shape, Shape::Zero | Shape::Apart))
            .map(|place| place.first)
            .collect();
        let keeps_all = |mask: &&str| cells.iter().all(|&cell| self.model.survives(mask, cell) == Some(true));
        self.model.usual_masks().iter().copied().find(keeps_all)
    }

    fn resolve_calls(&mut self) {
        for (side, mask) in self.tables.calls.clone() {
            let name = self.tables.texts.get(mask);
            let name = self.abridged_mask(side, name).unwrap_or(name);
            let custom = name.strip_prefix("CustomRegMask(").map(|list| list.trim_end_matches(')'));
            let listed = custom.into_iter().flat_map(|list| list.split(','));
            let listed: Vec<_> = listed
                .filter_map(|register| self.model.place(side, &Operand::parse(register.trim())))
                .collect();
            let mut known = true;
            let clobbered = self.physical_cells(side, 0).filter(|&(_, cell)| {
                let survives = self.model.survives(if custom.is_some() { "" } else { name }, cell);
                known &= survives.is_some();
                survives == Some(false) && !listed.iter().any(|place| place.contains(cell))
            });
            let clobbered = clobbered.map(|(location, _)| location).collect();
            self.clobbers.push(clobbered);
            let call = self.code[side as usize].steps.iter().position(|step| step.traits.calls);
            if let (false, Some(step)) = (known, call) {
                let kind = NoteKind::Unsupported(format!(
                    "The checker does not know which registers {name} preserves."
                ));
                self.tables.notes.push(Note { side, step, kind });
            }
        }
    }

    /// A register's cell as the user knows it.
    pub fn cell_name(&self, cell: Cell) -> String {
        let (name, word) = (self.tables.names.get(cell.number() / Cell::WORDS), cell.number() % Cell::WORDS);
        match word {
            _ if cell.is_apart() => name.to_owned(),
            _ if !cell.is_virtual() => self.model.name(cell),
            0 => format!("%{name}"),
            _ => format!("%{name} word {word}"),
        }
    }
}
