//! Builds a [`Program`], a few instructions at a time.

use rustc_hash::FxHashMap;

use super::effects::Effects;
use super::layout::Layout;
use super::op::{Lanes, Op, Traits};
use super::program::{Block, Code, Program, Step, Tables, fingerprint};
use super::semantics::{Pair, Side};
use crate::flow::Control;
use crate::mir::{Function, Instruction, InstructionId, Operand, hash_text};
use crate::targets::Config;

pub struct Decoder {
    program: Program,
    /// The next instruction of each side in the block that is being decoded.
    next: [Option<InstructionId>; 2],
    block: usize,
    scratch: Vec<Op>,
    /// For each side, by the hash of a text, a step that has it.
    decoded: [FxHashMap<usize, usize>; 2],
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
        let program = Program {
            config,
            convention: model.convention(),
            model,
            code: [before, after].map(|function| Code {
                steps: Vec::with_capacity(function.id_count()),
                function,
                ops: Vec::new(),
            }),
            blocks,
            order: graph.reverse_postorder,
            tables: Tables::default(),
            layout: Layout::default(),
            masks: None,
            stack_pointers: None,
            clobbers: Vec::new(),
            preserved: Vec::new(),
        };
        Ok(Decoder {
            next: program.first_instructions(0),
            program,
            block: 0,
            scratch: Vec::new(),
            decoded: Default::default(),
        })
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
        let code = &self.program.code[side as usize];
        let instruction = &code.function[id];
        if instruction.is_debug() || matches!(instruction.opcode(), "CFI_INSTRUCTION" | "BUNDLE") {
            return;
        }
        let opaque_before =
            code.steps.last().map_or(0, |last| last.opaque_before + u32::from(last.traits.opaque));
        let (hash, index) = (hash_text(instruction.text()), code.steps.len());
        let step = match self.decoded[side as usize].get(&hash) {
            Some(&earlier) if code.instruction(earlier) == instruction => code.steps[earlier].clone(),
            _ => {
                let noted = self.program.tables.notes.len();
                let is_new = side == Side::After && !self.decoded[Side::Before as usize].contains_key(&hash);
                let step = self.describe(side, id, is_new);
                // A note belongs to one step, so a repeat has to make its own.
                if self.program.tables.notes.len() == noted {
                    self.decoded[side as usize].insert(hash, index);
                }
                step
            }
        };
        self.program.code[side as usize].steps.push(Step { id, twin: None, opaque_before, ..step });
    }

    fn describe(&mut self, side: Side, id: InstructionId, is_new: bool) -> Step {
        let Program { code, tables, model, convention, config, .. } = &mut self.program;
        let code = &mut code[side as usize];
        let instruction = &code.function[id];
        let traits = Traits { exits: config.control(instruction) == Control::Return, ..Traits::default() };
        let (step, noted) = (code.steps.len(), tables.notes.len());
        let mut effects = Effects {
            side,
            is_new,
            step,
            function: &code.function,
            model: model.as_ref(),
            convention,
            tables,
            ops: &mut self.scratch,
            traits,
        };
        if model.describe(instruction, &mut effects).is_none() {
            effects.ops.clear();
            effects.tables.notes.truncate(noted);
            effects.traits = traits;
            if effects.generic(instruction).is_none() {
                effects.ops.clear();
                effects.opaque(instruction, Lanes::Enabled);
            }
        }
        let (traits, ops) = (effects.traits, &self.scratch);
        if instruction.has_frame_index() && !ops.iter().any(|op| matches!(op, Op::Load(..) | Op::Store(..))) {
            for op in ops {
                if let Op::Object(index) = op {
                    tables.objects[side as usize].entry(*index).or_default().escapes = true;
                }
            }
        }
        let computation = only_computes(ops)
            .then_some(instruction)
            .filter(|it| !it.text().contains("undef "))
            .map(fingerprint);
        let start = code.ops.len() as u32;
        code.ops.append(&mut self.scratch);
        Step { id, ops: start..code.ops.len() as u32, traits, computation, twin: None, opaque_before: 0 }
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
        // A block that only leads on to a restore of the mask still has its threads waiting.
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

fn only_computes(ops: &[Op]) -> bool {
    let is_plain = |op: &Op| {
        matches!(op, Op::Read(_) | Op::Constant(_) | Op::Apply(..) | Op::Write(..) | Op::FollowMask)
    };
    ops.iter().all(is_plain) && ops.iter().any(|op| matches!(op, Op::Apply(..)))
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
}
