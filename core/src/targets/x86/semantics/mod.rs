//! What the checker knows of x86-64: moves, addresses, pushes and pops, arithmetic on the stack pointer,
//! and what any instruction does with memory.

mod convention;
mod encoding;
mod folding;
mod limits;
mod memory;
mod moves;
mod places;
mod probes;

use smallvec::SmallVec;

use self::convention::is_setup;
use self::encoding::Extensions;
use self::memory::ADDRESS_OPERANDS;
use self::moves::Constants;
use self::places::cell;
use super::calls::Marker;
use super::registers::Register;
use super::{ISA, STACK_ALIGNMENT, WORD, X86};
use crate::isa::Traits;
use crate::mir::{Instruction, Operand, OperandKind};
use crate::proof::{
    AbiRules, Choice, EffectBuilder, Lanes, MemoryAccess, Model, ProbeStep, RegisterCell, RegisterCells,
    Review, Temp, TermOperator,
};
use crate::targets::frame::progress::has;
use crate::targets::shared::align;
use crate::targets::{Pair, Semantics};

const SP: RegisterCell = cell(Register::SP);
const PUSHED: MemoryAccess = MemoryAccess::scalar(WORD as u8);

struct X86Model {
    convention: AbiRules,
    /// The cells of the widest vector register that either function names.
    vector_words: u32,
    pushes_arguments: bool,
    /// The before function has virtual registers.
    allocates: bool,
    constants: Constants,
    extensions: Extensions,
}

impl Semantics for X86 {
    fn model(&self, pair: Pair<'_>) -> Result<Box<dyn Model>, String> {
        let convention = convention::of(pair);
        limits::check(pair, &convention)?;
        let names =
            |start| [pair.before, pair.after].iter().any(|it| has(it, |each| each.text().contains(start)));
        let vector_words = [("$zmm", 8), ("$ymm", 4)].into_iter().find(|it| names(it.0)).map_or(2, |it| it.1);
        let pushes_arguments =
            has(pair.before, |each| matches!(Marker::read(each, 0), Ok(Some(it)) if it.pushed > 0));
        Ok(Box::new(X86Model {
            convention,
            vector_words,
            pushes_arguments,
            allocates: has(pair.before, Instruction::has_virtual_register),
            constants: Constants::of(pair.after),
            extensions: Extensions::of(pair),
        }))
    }
}

impl Model for X86Model {
    fn convention(&self) -> AbiRules {
        self.convention.clone()
    }

    fn place(&self, register: &Operand, class: Option<&str>) -> Option<RegisterCells> {
        match register.kind {
            OperandKind::Virtual(register) => places::of_virtual(class?, register.sub_register),
            OperandKind::Physical(name) => match places::of_x87(name) {
                Some(place) if self.allocates => Some(place),
                _ => places::of_physical(name, self.vector_words),
            },
            _ => None,
        }
    }

    fn narrowed(&self, place: RegisterCells, class: &str) -> RegisterCells {
        if self.allocates { places::narrowed(place, class) } else { place }
    }

    fn family<'a>(&self, instruction: &'a Instruction) -> Option<&'a str> {
        folding::family(instruction)
    }

    fn review(&self, review: &mut Review) {
        encoding::review(review, self.extensions);
    }

    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let (opcode, operands) =
            (instruction.opcode(), instruction.operands().collect::<SmallVec<[_; 10]>>());
        if let Ok(Some(marker)) = Marker::read(instruction, 0) {
            if !self.convention.frame?.holds_outgoing {
                move_stack_pointer(marker.movement(), effects);
            }
            if marker.opens && self.pushes_arguments {
                effects.pushes_arguments(align(marker.bytes, STACK_ALIGNMENT));
            }
            return Some(());
        }
        if self.allocates
            && moves::is_modelled(instruction, opcode)
            && moves::describe(instruction, &self.constants, effects).is_some()
        {
            return Some(());
        }
        let is_frame_code = effects.is_new && self.convention.builds_frame();
        if is_frame_code && probes::is_filler(instruction) {
            let top = move_stack_pointer(if opcode == "PUSH64r" { -WORD } else { 0 }, effects);
            effects.probe(top, WORD as u8, true);
            return Some(());
        }
        let sets_pointer = operands.first().is_some_and(|to| to.value == "$rsp") || is_setup(instruction);
        match (opcode, &operands[..]) {
            ("MOV64rr" | "MOV32rr" | "MOV16rr" | "MOV8rr" | "MOV8rr_NOREX", [to, from, ..]) => {
                effects.copy(to, from)
            }
            // An allocator leaves these sums as they are, or makes them again whole.
            ("LEA64r" | "LEA64_32r", _) if self.allocates => None,
            ("LEA64r" | "LEA64_32r", [to, rest @ ..]) => {
                let address = memory::address(rest.get(..ADDRESS_OPERANDS)?, effects)?;
                effects.assign(to, address)
            }
            (
                "ADD64ri32" | "ADD64ri8" | "SUB64ri32" | "SUB64ri8" | "AND64ri32" | "AND64ri8",
                [to, from, number, ..],
            ) if sets_pointer => arithmetic(opcode, to, from, number.immediate()?, effects),
            ("PUSH64r" | "PUSH64i32" | "PUSH64i8", [source, ..]) => {
                let value = match source.kind {
                    OperandKind::Other => effects.symbol(source.value),
                    _ => effects.operand(source)?,
                };
                push(value, effects)
            }
            ("PUSH64rmm", _) => {
                let address = memory::address(operands.get(..ADDRESS_OPERANDS)?, effects)?;
                let value = effects.load(address, PUSHED);
                push(value, effects)
            }
            ("POP64r", [to, ..]) => {
                let top = effects.read(SP);
                let value = if is_frame_code { effects.pop(top) } else { effects.load(top, PUSHED) };
                move_stack_pointer(WORD, effects);
                effects.assign(to, value)
            }
            ("CFI_INSTRUCTION", _) if encoding::names_part_of_a_register(instruction) => {
                effects.unsupported("An unwind table has numbers only for whole registers.");
                Some(())
            }
            _ => self.other(instruction, &operands, effects),
        }
    }

    fn probe_step<'a>(&self, instruction: &'a Instruction) -> Option<ProbeStep<'a>> {
        probes::step(instruction)
    }

    fn survives(&self, mask: &str, cell: RegisterCell) -> Option<bool> {
        Some(cell == SP || !mask.is_empty() && ISA.keeps(mask, &places::register_name(cell))?)
    }

    /// A log sorts registers by name, and all that the usual call keeps but for the parts of `r12` to `r15` come first.
    fn abridged_mask(&self, shown: &str) -> Option<&'static str> {
        let usual = "$bh $bl $bp $bph $bpl $bx $ebp $ebx $hbp $hbx $rbp $rbx $r12 $r13 $r14 $r15 $r12b ";
        shown.starts_with(usual).then_some(convention::STANDARD)
    }

    fn name(&self, cell: RegisterCell) -> String {
        places::name(cell)
    }
}

impl X86Model {
    fn other(
        &self,
        instruction: &Instruction,
        operands: &[Operand],
        effects: &mut EffectBuilder,
    ) -> Option<()> {
        let (opcode, info) = (instruction.opcode(), ISA.instruction(instruction.opcode())?);
        let positions = memory::addresses(instruction, info);
        if positions.is_empty() {
            // A return lists the registers of the result as if it could choose them.
            if info.has(Traits::RETURNS) && !info.has(Traits::CALLS) {
                effects.opaque_with(instruction, Lanes::Scalar, Choice::Fixed);
                return Some(());
            }
            return self.allocates.then(|| folding::normalise(instruction, operands, effects))?;
        }
        let may_be_folded = self.allocates && (instruction.has_frame_index() || effects.reads_constant());
        // Only an allocator moves an x87 register that the model follows.
        let has_cells = |operand: &Operand| self.allocates || !operand.value.starts_with("$fp");
        if memory::is_plain_move(opcode) && operands.iter().all(has_cells) {
            memory::transfer(instruction, operands, &self.constants, effects)
        } else if may_be_folded && folding::is_folded(instruction) {
            folding::unfold(instruction, operands, &self.constants, effects)
        } else if effects.reads_constant() && !info.has(Traits::STORES) {
            None
        } else {
            memory::in_place(instruction, info, (operands, &positions), effects)
        }
    }
}

fn arithmetic(
    opcode: &str,
    to: &Operand,
    from: &Operand,
    number: i64,
    effects: &mut EffectBuilder,
) -> Option<()> {
    let fits =
        if opcode.ends_with('8') { i8::try_from(number).is_ok() } else { i32::try_from(number).is_ok() };
    if !fits {
        effects.illegal(format!("{opcode} cannot encode {number}."));
    }
    let operator = match &opcode[..3] {
        "ADD" => TermOperator::Add,
        "SUB" => TermOperator::Subtract,
        _ => TermOperator::And,
    };
    let (left, right) = (effects.operand(from)?, effects.constant(number));
    let (result, flags) = (effects.apply(operator, left, right), effects.function(opcode, left, right));
    effects.write(places::FLAGS, flags);
    effects.assign(to, result)
}

fn push(value: Temp, effects: &mut EffectBuilder) -> Option<()> {
    let top = move_stack_pointer(-WORD, effects);
    effects.store(top, value, PUSHED);
    Some(())
}

/// Gives its new value.
fn move_stack_pointer(bytes: i64, effects: &mut EffectBuilder) -> Temp {
    let old = effects.read(SP);
    let new = effects.offset(old, bytes);
    effects.write(SP, new);
    new
}
