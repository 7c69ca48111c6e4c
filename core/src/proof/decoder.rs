//! Builds a [`Program`], a few instructions at a time.

use rustc_hash::FxHashMap;

use super::classes::Classes;
use super::effects::EffectBuilder;
use super::layout::ObjectLayout;
use super::model::{Model, OpcodeFacts, Side};
use super::op::{Lanes, Op, StepTraits, TermOperator};
use super::probe_loops;
use super::program::{BlockPair, DecodedFunction, DecodedStep, DecodingTables, Program, fingerprint};
use super::recomputed::Recomputed;
use super::unchanging::Unchanging;
use super::unwinding::CFI;
use crate::flow::{Control, Graph};
use crate::isa;
use crate::mir::{BlockId, Function, Instruction, InstructionId, ObjectKind, yaml};

/// These have ways out, or uses of the frame, that their operands do not show.
const BEYOND_REACH: [&str; 4] = ["STATEPOINT", "PATCHPOINT", "STACKMAP", "FAULTING_OP"];

pub struct ProgramDecoder {
    program: Program,
    /// The next instruction of each side in the block that is being decoded.
    next: [Option<InstructionId>; 2],
    block: usize,
    scratch: Vec<Op>,
    /// For each side, a step that has this text.
    decoded: [FxHashMap<Instruction, usize>; 2],
}

impl ProgramDecoder {
    /// Fails with the reason why the two functions cannot be compared.
    pub fn new(
        [mut before, mut after]: [Function; 2],
        model: Box<dyn Model>,
        instructions: OpcodeFacts,
    ) -> Result<Self, String> {
        refuse_what_is_not_modelled(&before, &after)?;
        let convention = model.convention();
        let reduce = |function| probe_loops::reduce(function, model.as_ref(), &instructions);
        if convention.frame.is_some() && [&mut before, &mut after].into_iter().any(reduce) {
            return Err("The checker cannot show that a loop which probes the stack reaches its goal and skips no page.".into());
        }
        let [graph, other] =
            [&before, &after].map(|function| Graph::compute(function, &instructions.control));
        if graph.successors.len() != other.successors.len() {
            let (before, after) = (graph.successors.len(), other.successors.len());
            return Err(format!("The control flow differs: {before} blocks before and {after} after."));
        }
        if convention.had_frame()
            && convention.unwound.is_empty()
            && !directives(&before).eq(directives(&after))
        {
            return Err("The unwind information differs, and the checker does not follow it here.".into());
        }
        let mut blocks = Vec::new();
        for (at, (successors, predecessors)) in
            graph.successors.into_iter().zip(graph.predecessors).enumerate()
        {
            let theirs = &other.successors[at];
            let labels = [&before, &after].map(|function| function.blocks()[at].label.as_str());
            if let [Some(old), Some(new)] = labels.map(source_block)
                && old != new
            {
                return Err(format!("The blocks come in another order from {} on.", after.blocks()[at].id));
            }
            let [is_landing_pad, also] = labels.map(|label| label.contains("landing-pad"));
            if successors.len() != theirs.len()
                || !successors.iter().all(|next| theirs.contains(next))
                || is_landing_pad != also
            {
                return Err(format!("The control flow differs after {}.", after.blocks()[at].id));
            }
            blocks.push(BlockPair { successors, predecessors, is_landing_pad, ..BlockPair::default() });
        }
        for (position, &at) in graph.reverse_postorder.iter().enumerate() {
            blocks[at].position = position;
        }
        let mut tables = DecodingTables::default();
        if before.instructions().any(|(_, each)| !each.is_debug() && each.has_virtual_register()) {
            tables.recomputed = Recomputed::find(&before, &after, model.as_ref());
            tables.unchanging = Some(Unchanging::find(&before, &instructions));
        }
        let program = Program {
            instructions,
            convention,
            model,
            code: [before, after].map(|function| DecodedFunction {
                steps: Vec::with_capacity(function.id_count()),
                classes: Classes::of(&function),
                function,
                ops: Vec::new(),
            }),
            blocks,
            order: graph.reverse_postorder,
            tables,
            layout: ObjectLayout::default(),
            masks: None,
            stack_pointers: None,
            clobbers: Vec::new(),
            preserved: Vec::new(),
            reserved: Vec::new(),
            set_by_unwinder: Vec::new(),
            forgotten: FxHashMap::default(),
            dead_words: Default::default(),
        };
        Ok(ProgramDecoder {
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
        let skips_directives = self.program.convention.unwound.is_empty();
        let opcode = instruction.opcode();
        if instruction.is_debug() || opcode == "BUNDLE" || opcode == CFI && skips_directives {
            return;
        }
        let opaque_before =
            code.steps.last().map_or(0, |last| last.opaque_before + u32::from(last.traits.opaque));
        let step = match self.decoded[side as usize].get(instruction) {
            Some(&earlier) => code.steps[earlier].clone(),
            None => {
                let (noted, index, text) =
                    (self.program.tables.notes.len(), code.steps.len(), instruction.clone());
                let is_new = side == Side::After && !self.decoded[Side::Before as usize].contains_key(&text);
                let step = self.describe(side, id, is_new);
                // A note belongs to one step, so a repeat has to make its own.
                if self.program.tables.notes.len() == noted {
                    self.decoded[side as usize].insert(text, index);
                }
                step
            }
        };
        self.program.code[side as usize].steps.push(DecodedStep { id, twin: None, opaque_before, ..step });
    }

    fn describe(&mut self, side: Side, id: InstructionId, is_new: bool) -> DecodedStep {
        let Program { code, tables, model, convention, instructions, .. } = &mut self.program;
        let code = &mut code[side as usize];
        let instruction = &code.function[id];
        let (info, control) = (instructions.info(instruction), (instructions.control)(instruction));
        let has = |traits| info.map(|info| info.has(traits));
        let traits = StepTraits {
            exits: control == Control::Return || has(isa::Traits::RETURNS) == Some(true),
            is_terminator: has(isa::Traits::TERMINATOR).unwrap_or(control != Control::Continues),
            is_new,
            ..StepTraits::default()
        };
        let reads_constant = has(isa::Traits::LOADS) == Some(true)
            && tables.unchanging.as_ref().is_some_and(|it| it.is_read_by(instruction, &code.function));
        let mut effects = EffectBuilder {
            side,
            is_new,
            id,
            info,
            function: &code.function,
            classes: &code.classes,
            instructions,
            model: model.as_ref(),
            convention,
            tables,
            ops: &mut self.scratch,
            traits,
            discarded: Default::default(),
            is_refuted: false,
            reads_constant,
            symmetric: None,
            stand_in: None,
        };
        let is_described = effects.attempt(instruction, |effects| model.describe(instruction, effects))
            || effects.attempt(instruction, |effects| effects.generic(instruction));
        if !is_described {
            effects.discard_rest_of_results(instruction);
            effects.opaque(instruction, Lanes::Enabled);
        }
        let (traits, ops) = (effects.traits, &self.scratch);
        if instruction.has_frame_index() && !ops.iter().any(|op| matches!(op, Op::Load(..) | Op::Store(..))) {
            for op in ops {
                if let Op::Object(index) = op {
                    tables.objects[side as usize].entry(*index).or_default().escapes = true;
                }
            }
        }
        let computation =
            (only_computes(ops) && !instruction.text().contains("undef ")).then(|| fingerprint(instruction));
        let start = code.ops.len() as u32;
        code.ops.append(&mut self.scratch);
        DecodedStep {
            id,
            ops: start..code.ops.len() as u32,
            traits,
            computation,
            twin: None,
            opaque_before: 0,
        }
    }

    pub fn finish(self) -> Program {
        let mut program = self.program;
        for &index in &program.convention.emergency_slots {
            program.tables.objects[Side::Before as usize].entry(index).or_default().spilled_to = true;
        }
        let functions = program.code.each_ref().map(|code| &code.function);
        program.layout = ObjectLayout::compute(functions, &program.tables.objects, &program.convention);
        if program.convention.frame.is_none() && program.moves_unmodelled_slots() {
            let reason =
                "Slots were renumbered, and the checker does not know the instructions that use them.";
            program.tables.obstacle = Some(reason.to_owned());
        }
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

impl EffectBuilder<'_> {
    /// Whether `describe` says what the instruction does. If not, whatever it has said is taken back.
    fn attempt(&mut self, instruction: &Instruction, describe: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let (traits, noted) = (self.traits, self.tables.notes.len());
        self.discard_rest_of_results(instruction);
        if describe(self).is_some() && !self.is_refuted {
            return true;
        }
        self.ops.clear();
        self.tables.notes.truncate(noted);
        (self.traits, self.is_refuted, self.symmetric) = (traits, false, None);
        false
    }
}

fn only_computes(ops: &[Op]) -> bool {
    let is_plain = |op: &Op| match op {
        // What a write to part of a register keeps is none of its operands.
        Op::Apply(operator, ..) => !matches!(operator, TermOperator::Replace { .. }),
        _ => matches!(op, Op::Read(_) | Op::Constant(_) | Op::Write(..) | Op::FollowMask),
    };
    ops.iter().all(is_plain) && ops.iter().any(|op| matches!(op, Op::Apply(..)))
}

fn refuse_what_is_not_modelled(before: &Function, after: &Function) -> Result<(), String> {
    for (_, instruction) in before.code() {
        let opcode = instruction.opcode();
        if instruction.is_phi() {
            return Err(
                "The function still has PHIs; the checker starts where register allocation does.".into()
            );
        } else if BEYOND_REACH.contains(&opcode) {
            return Err(format!("The checker does not know what {opcode} does."));
        }
    }
    let has_slots = |function: &Function| {
        let mut objects = function.frame().objects();
        objects.any(|object| object.kind == ObjectKind::SpillSlot && object.callee_saved_register.is_none())
    };
    if before.properties().flag("exposesReturnsTwice") && (has_slots(before) || has_slots(after)) {
        return Err(
            "A call may return twice, as `setjmp` does, and the checker does not follow spills there.".into(),
        );
    }
    let outlined = |function: &Function| {
        function.code().filter(|(_, it)| it.text().contains(Function::OUTLINED)).count()
    };
    if outlined(before) != outlined(after) {
        return Err(
            "Code was moved to a function of its own, and the checker does not follow it there.".into()
        );
    }
    if jump_tables(before) != jump_tables(after) {
        return Err("The jump tables differ.".into());
    }
    if !constants(before).eq(constants(after).take(constants(before).count())) {
        return Err("The constant pools differ.".into());
    }
    Ok(())
}

/// The block of LLVM IR that a label such as `bb.3.loop` or `bb.3 (%ir-block.7, align 16)` names.
fn source_block(label: &str) -> Option<&str> {
    let name = label.split_once("%ir-block.").map(|(_, name)| name);
    name.or_else(|| label.split(' ').next()?.splitn(3, '.').nth(2))?.split([',', ')']).next()
}

fn directives(function: &Function) -> impl Iterator<Item = &str> {
    let directives = function.instructions().filter(|(_, each)| each.opcode() == CFI);
    directives.map(|(_, directive)| directive.operand_text()[1])
}

/// The targets of each, by their positions.
fn jump_tables(function: &Function) -> Vec<Vec<Option<usize>>> {
    let targets = |table| {
        let names = yaml::items(yaml::get_in_item(table, "blocks").unwrap_or_default());
        names.map(|name| function.position(BlockId::parse(yaml::scalar(name))?)).collect()
    };
    yaml::items(function.properties().raw("jumpTable.entries").unwrap_or_default()).map(targets).collect()
}

fn constants(function: &Function) -> impl Iterator<Item = Option<&str>> {
    let entries = yaml::items(function.properties().raw("constants").unwrap_or_default());
    entries.map(|entry| yaml::get_in_item(entry, "value").map(yaml::scalar))
}

impl Program {
    fn moves_unmodelled_slots(&self) -> bool {
        let [before, after] = self.code.each_ref().map(|code| &code.function);
        let uses = &self.tables.objects[Side::Before as usize];
        let mut slots = before.frame().objects().filter(|object| object.kind == ObjectKind::SpillSlot);
        let [old, new] = [before, after].map(|function| {
            function
                .instructions()
                .filter(|(_, each)| !each.is_debug())
                .filter_map(|(_, each)| each.frame_index())
        });
        slots.any(|slot| uses.get(&slot.index).is_some_and(|it| it.escapes)) && !old.eq(new)
    }

    fn first_instructions(&self, block: usize) -> [Option<InstructionId>; 2] {
        self.code.each_ref().map(|code| code.function.blocks().get(block)?.first())
    }
}
