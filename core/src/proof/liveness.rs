//! What `liveins`, `killed` and `dead` say is live.
//!
//! They never show that a value is right. But later passes believe them, so an after function that
//! reads a register which they call dead is not proved. And where LLVM's own before function reads a
//! tuple of which only part is live, the rest is undefined, whatever was last in it.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{CellShape, RegisterCell, RegisterCells, Side};
use super::op::Op;
use super::program::{NoteKind, Program};
use super::virtual_liveness::VirtualLiveness;
use crate::flow::BitSet;
use crate::mir::{Flags, Instruction, InstructionId, LiveIn, Operand, OperandKind};

/// A physical register operand.
#[derive(Clone, Copy)]
struct PhysicalOperand {
    place: RegisterCells,
    flags: Flags,
    /// It makes the register live and writes nothing, or only a part that is named beside it.
    is_notional: bool,
    /// It reads a part of a register that the instruction names whole too, so this part may be dead.
    is_part: bool,
}

/// One side's notes, followed block by block.
pub struct StatedLiveness {
    side: Side,
    is_tracked: bool,
    /// Reserved registers, and callee-saved ones that nothing has saved.
    always: BitSet,
    /// The mentions of each distinct text.
    known: FxHashMap<Instruction, Range<usize>>,
    mentions: Vec<PhysicalOperand>,
    live: BitSet,
    live_in: Vec<BitSet>,
    live_out: Vec<BitSet>,
    /// The first read of each register that is wholly dead.
    dead_reads: FxHashMap<RegisterCell, InstructionId>,
    /// The dead words of the tuples that a step names.
    dead_words: Vec<(usize, RegisterCell)>,
    virtuals: VirtualLiveness,
}

impl StatedLiveness {
    pub fn new(program: &Program, side: Side) -> Self {
        let function = &program.code[side as usize].function;
        let mut always = BitSet::default();
        for &cell in program.convention.always_live.iter().chain(&program.convention.reserved) {
            always.insert(bit(cell));
        }
        if function.properties().flag("frameInfo.isCalleeSavedInfoValid") {
            let saves =
                function.frame().objects().filter_map(|object| object.callee_saved_register.as_deref());
            let saved: Vec<_> = saves.filter_map(|name| program.physical_place(name)).collect();
            let Program { convention, .. } = program;
            for &cell in convention.preserved.iter().chain(&convention.preserved_as_before) {
                if !saved.iter().any(|place| place.contains(cell)) {
                    always.insert(bit(cell));
                }
            }
        }
        StatedLiveness {
            side,
            is_tracked: function.properties().flag("tracksRegLiveness") && program.instructions.isa.is_some(),
            always,
            known: FxHashMap::default(),
            mentions: Vec::new(),
            live: BitSet::default(),
            live_in: Vec::new(),
            live_out: Vec::new(),
            dead_reads: FxHashMap::default(),
            dead_words: Vec::new(),
            virtuals: VirtualLiveness::default(),
        }
    }

    /// Blocks must come in order.
    pub fn follow(&mut self, program: &Program, at: usize) {
        if !self.is_tracked {
            return;
        }
        let code = &program.code[self.side as usize];
        let (function, block) = (&code.function, &code.function.blocks()[at]);
        self.live = self.always.clone();
        for cell in block.live_ins.iter().flat_map(|live_in| live_cells(program, live_in)) {
            self.live.insert(bit(cell));
        }
        self.live_in.push(self.live.clone());
        let mut steps = program.blocks[at].steps[self.side as usize].clone().peekable();
        // A bundle reads everything before it kills or writes anything.
        let mut bundle = Vec::new();
        for (id, instruction) in function.instructions_in(block).filter(|(_, it)| !it.is_debug()) {
            let step = steps.next_if(|&step| code.steps[step].id == id);
            let mentions = self.mentions_of(program, instruction);
            for index in mentions.clone() {
                self.read(self.mentions[index], id, step);
            }
            if instruction.has_virtual_register() {
                self.virtuals.follow(at, id, instruction);
            }
            bundle.push((mentions, step));
            if !function.next(id).is_some_and(|next| function.is_bundled(next)) {
                for (mentions, step) in bundle.drain(..) {
                    self.update(program, mentions, step);
                }
            }
        }
        self.live_out.push(std::mem::take(&mut self.live));
    }

    fn mentions_of(&mut self, program: &Program, instruction: &Instruction) -> Range<usize> {
        let mentions = &mut self.mentions;
        let found = self.known.entry(instruction.clone()).or_insert_with(|| {
            let start = mentions.len();
            for operand in instruction.operands() {
                let place = operand.physical().and_then(|_| program.model.place(&operand, None));
                let Some(place) = place.filter(|place| place.has_cells()) else { continue };
                let mut written = mentions[start..].iter().filter(|it| it.flags.contains(Flags::DEF));
                let is_notional = operand.is_def()
                    && (instruction.opcode() == "KILL"
                        || operand.is_implicit() && written.any(|part| part.place.overlaps(place)));
                mentions.push(PhysicalOperand { place, flags: operand.flags, is_notional, is_part: false });
            }
            for at in start..mentions.len() {
                let PhysicalOperand { place, .. } = mentions[at];
                let wholes = mentions[at..]
                    .iter()
                    .filter(|it| it.flags & (Flags::IMPLICIT | Flags::DEF) == Flags::IMPLICIT);
                mentions[at].is_part =
                    wholes.map(|it| it.place).any(|whole| whole.count > place.count && whole.overlaps(place));
            }
            start..mentions.len()
        });
        found.clone()
    }

    fn read(
        &mut self,
        PhysicalOperand { place, flags, is_notional, is_part }: PhysicalOperand,
        id: InstructionId,
        step: Option<usize>,
    ) {
        if !is_notional && flags.intersects(Flags::DEF | Flags::UNDEF | Flags::INTERNAL) {
            return;
        }
        let dead = || place.each_cell().filter(|&cell| !self.live.contains(bit(cell)));
        if !is_notional && !is_part && dead().count() == place.count as usize {
            self.dead_reads.entry(place.first).or_insert(id);
        } else if let Some(step) = step
            && place.count > 1
        {
            let dead: Vec<_> = dead().map(|cell| (step, cell)).collect();
            self.dead_words.extend(dead);
        }
    }

    fn update(&mut self, program: &Program, mentions: Range<usize>, step: Option<usize>) {
        let mentions = &self.mentions[mentions];
        let ended = mentions.iter().filter(|it| it.flags.intersects(Flags::KILLED | Flags::DEAD));
        // The other half of a word may live on.
        let ended =
            ended.filter(|it| !matches!(it.place.shape, CellShape::Half { .. } | CellShape::Part { .. }));
        let clobbered = step.into_iter().flat_map(|step| program.clobbered_by(self.side, step));
        for cell in ended.flat_map(|it| it.place.each_cell()).chain(clobbered) {
            if !self.always.contains(bit(cell)) {
                self.live.remove(bit(cell));
            }
        }
        let written = mentions.iter().filter(|it| it.flags & (Flags::DEF | Flags::DEAD) == Flags::DEF);
        for cell in written.flat_map(|it| it.place.each_cell()) {
            self.live.insert(bit(cell));
        }
    }

    pub fn conclude([before, after]: [StatedLiveness; 2], program: &mut Program) {
        let properties = program.code[Side::Before as usize].function.properties();
        let is_dump = properties.flag("isDump");
        if is_dump || properties.is_written_by_llc() {
            before.forget_dead_words(program);
        }
        if program.tables.unchanging.is_some() {
            program.dead_words = after.dead_words.iter().copied().collect();
        }
        // A log does not say which registers are reserved.
        if is_dump {
            return;
        }
        let excused: FxHashSet<_> = before.faults(program).into_iter().map(|(name, _)| name).collect();
        for (name, id) in after.faults(program).into_iter().filter(|(name, _)| !excused.contains(name)) {
            let opcode = program.code[Side::After as usize].function[id].opcode();
            let sentence = format!(
                "At {opcode}, {name} is not live according to the definitions, `killed` flags and `liveins`, which later passes rely on."
            );
            program.tables.note(Side::After, id, NoteKind::Unsupported(sentence));
        }
    }

    /// Each register that is needed where it is not live, in the order of the code.
    fn faults(&self, program: &Program) -> Vec<(String, InstructionId)> {
        let mut faults: Vec<_> =
            self.dead_reads.iter().map(|(&cell, &id)| (program.cell_name(cell), id)).collect();
        faults.extend(self.virtuals.faults(program));
        let function = &program.code[self.side as usize].function;
        // LLVM checks the live-ins of flags against the predecessors, and no others.
        for (block, live) in program.blocks.iter().zip(&self.live_in) {
            for &cell in program.convention.flags.iter().filter(|&&cell| live.contains(bit(cell))) {
                let lacking =
                    block.predecessors.iter().filter(|&&from| !self.live_out[from].contains(bit(cell)));
                let ends = lacking.filter_map(|&from| function.blocks()[from].last());
                faults.extend(ends.map(|id| (program.cell_name(cell), id)));
            }
        }
        faults.sort_by_key(|(name, id)| (id.index(), name.clone()));
        faults
    }

    /// Notes that are wrong about a register once are not believed about it at all, and they say
    /// nothing of the lanes that are written one by one.
    fn forget_dead_words(&self, program: &mut Program) {
        let mut kept = self.always.clone();
        let lane_writes = program.code[Side::Before as usize].ops.iter().filter_map(|op| match *op {
            Op::WriteLane(location, ..) => program.tables.locations.cell(location),
            _ => None,
        });
        let doubted = self.dead_reads.keys().chain(&program.convention.preserved_as_before).copied();
        for cell in lane_writes.chain(doubted) {
            kept.insert(bit(cell));
        }
        for &(step, cell) in self.dead_words.iter().filter(|&&(_, cell)| !kept.contains(bit(cell))) {
            program.code[Side::Before as usize].steps[step].traits.forgets = true;
            let location = program.tables.locations.of_register(Side::Before, cell);
            program.forgotten.entry(step).or_default().push(location);
        }
        for (at, live) in self.live_out.iter().enumerate() {
            let mut expected = BitSet::default();
            for &next in &program.blocks[at].successors {
                expected.insert_all(&self.live_in[next]);
            }
            let dead = expected.without(live).without(&kept);
            let locations =
                dead.iter().map(|bit| program.tables.locations.of_register(Side::Before, cell(bit)));
            program.blocks[at].dead_at_end = locations.collect();
        }
    }
}

fn live_cells(program: &Program, live_in: &LiveIn) -> impl Iterator<Item = RegisterCell> {
    let cells = program.physical_place(&live_in.register).into_iter().flat_map(RegisterCells::each_cell);
    let (mask, width) = (live_in.lane_mask.unwrap_or(u64::MAX), u32::from(program.convention.lane_mask_bits));
    let is_live = move |word: u32| {
        width == 0 || mask.checked_shr(word * width).is_none_or(|rest| rest % (1 << width) != 0)
    };
    (0..).zip(cells).filter(move |&(word, _)| is_live(word)).map(|(_, cell)| cell)
}

impl Program {
    fn physical_place(&self, name: &str) -> Option<RegisterCells> {
        let operand =
            Operand { text: name, value: name, flags: Flags::empty(), kind: OperandKind::Physical(name) };
        self.model.place(&operand, None).filter(|place| place.has_cells())
    }
}

fn bit(cell: RegisterCell) -> u32 {
    2 * cell.number() + u32::from(cell.is_vector())
}

fn cell(bit: u32) -> RegisterCell {
    if bit % 2 == 1 { RegisterCell::vector(bit / 2) } else { RegisterCell::scalar(bit / 2) }
}
