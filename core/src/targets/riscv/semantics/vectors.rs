//! Where the after function claims to keep its vectors, and what it tells an unwinder of them.

use crate::mir::{Instruction, StackObject};
use crate::proof::{AddressBase, EffectBuilder, FrameShape, TermOperator, VectorArea};
use crate::targets::Pair;
use crate::targets::frame::MAX_BYTES;
use crate::targets::frame::progress::has;
use crate::targets::riscv::VECTOR_UNIT;
use crate::targets::riscv::subtarget::Subtarget;
use crate::targets::shared::align;

const ALIGNMENT: i64 = 16;
const MAX_REGISTERS: i64 = 1 << 14;
/// DWARF: the frame is defined by, or a register is saved at, an expression.
const DEFINE_FRAME: u8 = 0x0f;
const SAVED_AT: u8 = 0x10;
/// Its operations: `x2 + 0`, a constant, a sum, and `+ that × vlenb`.
const STACK_POINTER: [u8; 2] = [0x72, 0];
const CONSTANT: u8 = 0x11;
const PLUS: u8 = 0x22;
const PLUS_LENGTHS: [u8; 6] = [0x92, 0xa2, 0x38, 0, 0x1e, PLUS];

/// MIR records no more of the area than its objects' offsets, so its place is the usual one. If there is an
/// area, `frame` takes in the padding that aligns it.
pub fn area(
    pair: Pair,
    subtarget: Subtarget,
    frame: &mut FrameShape,
) -> Result<Option<VectorArea>, &'static str> {
    let Pair { before, after, .. } = pair;
    let objects = || after.frame().objects();
    let Some(lowest) = objects().filter(|object| object.is_scalable()).map(|object| object.offset).min()
    else {
        let is_lost = before.frame().objects().any(StackObject::is_scalable);
        return if is_lost { Err("frames that lose their vector slots") } else { Ok(None) };
    };
    let (registers, least_length) =
        (-lowest / VECTOR_UNIT, subtarget.vector_bytes.map_or(0, |(least, _)| least));
    let reads_double = |it: &Instruction| {
        it.opcode() == "FLD"
            && it
                .frame_index()
                .and_then(|slot| before.frame().get(slot))
                .is_some_and(StackObject::is_scalable)
    };
    let is_realigned = frame.realigned_bias.is_some();
    let saves_vectors =
        objects().any(|object| object.callee_saved_register.is_some() && object.is_scalable());
    if is_realigned && saves_vectors || subtarget.is_embedded {
        return Err("vector saves in a realigned frame, or vector slots under `ilp32e` and `lp64e`");
    } else if subtarget.exact_vector_bytes().is_some() || least_length < ALIGNMENT {
        return Err("vector slots where the vector length is fixed, or may be under 128 bits");
    } else if before.properties().flag("isDump") {
        return Err("where a log's vector slots are; use two .mir files");
    } else if !(1..MAX_REGISTERS).contains(&registers) || subtarget.word == 4 && has(before, reads_double) {
        return Err("this use of vector slots");
    }
    let size = after.properties().number("frameInfo.stackSize").unwrap_or(0).clamp(0, MAX_BYTES);
    let mut area =
        VectorArea { registers, least_length, edge: -size, lowered_bias: None, realigned_bottom: None };
    frame.size = size;
    if is_realigned || !has(after, |each| each.text().starts_with("$x8 = frame-setup ")) {
        let saves =
            objects().filter(|object| object.callee_saved_register.is_some() && !object.is_scalable());
        let variadic = after.properties().number("machineFunctionInfo.varArgsSaveSize").unwrap_or(0);
        let above = saves.map(|save| save.size).sum::<i64>() + variadic.clamp(0, MAX_BYTES);
        let alignments = objects().filter(|object| object.is_scalable()).map(|object| object.alignment);
        let below = align(size - above, alignments.fold(ALIGNMENT, i64::max));
        frame.size = align(above + below, ALIGNMENT);
        area.edge = below - frame.size;
        match is_realigned {
            true => area.realigned_bottom = Some(below),
            false => area.lowered_bias = Some(size - frame.size),
        }
    }
    if !is_realigned {
        frame.body_stack_pointer = (AddressBase::Lowered, -frame.size);
    }
    Ok(Some(area))
}

/// Follows the expression for the caller's frame. No unwinder restores vector registers, so theirs say nothing.
pub fn unwind_expression(instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
    let numbers = instruction.operand_text()[1].trim_start().strip_prefix("escape ")?.split(", ");
    let bytes: Option<Vec<_>> =
        numbers.map(|it| u8::from_str_radix(it.strip_prefix("0x")?, 16).ok()).collect();
    let terms = match bytes.as_deref()? {
        [SAVED_AT, 96..128, length, rest @ ..] => return (usize::from(*length) == rest.len()).then_some(()),
        [DEFINE_FRAME, length, rest @ ..] if usize::from(*length) == rest.len() => {
            rest.strip_prefix(&STACK_POINTER)?.strip_suffix(&PLUS_LENGTHS)?
        }
        _ => return None,
    };
    let (bytes, count) = match constant(terms)? {
        (count, []) => (0, count),
        (bytes, [PLUS, rest @ ..]) => (bytes, constant(rest).filter(|(_, rest)| rest.is_empty())?.0),
        _ => return None,
    };
    let lengths = effects.lengths((count.abs() < MAX_REGISTERS).then_some(count)?);
    let distance = effects.with_constant(TermOperator::Add, lengths, bytes);
    effects.unwind_from("$x2", distance)
}

/// A signed number with seven bits to a byte, and what follows it.
fn constant(terms: &[u8]) -> Option<(i64, &[u8])> {
    let terms = terms.strip_prefix(&[CONSTANT])?;
    let last = terms.iter().take(5).position(|byte| byte & 0x80 == 0)?;
    let top = i64::from((terms[last] << 1).cast_signed() >> 1);
    let number = terms[..last].iter().rev().fold(top, |number, byte| number << 7 | i64::from(byte & 0x7f));
    Some((number, &terms[last + 1..]))
}
