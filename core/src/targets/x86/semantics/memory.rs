//! Instructions with an address. Moves carry their values along. Any other is opaque, but one rule says
//! what it does with the memory: it reads those bytes first, and writes results there last.

use std::ops::Range;

use smallvec::SmallVec;

use super::moves::Constants;
use super::places::X87_HALF;
use crate::isa::{InstrInfo, OperandInfo, Traits};
use crate::mir::{Instruction, Operand, OperandKind};
use crate::proof::{Choice, EffectBuilder, Lanes, MemoryAccess, Temp, TermOperator};
use crate::targets::x86::ISA;

/// Base, scale, index, displacement and segment.
pub const ADDRESS_OPERANDS: usize = 5;
/// Nothing wider is ever spilled, but for a matrix tile.
const WIDEST: i64 = 64;
const X87_BYTES: i64 = 10;
const WHOLE_VECTOR_MOVES: [&str; 12] = [
    "MOVAPS", "MOVAPD", "MOVUPS", "MOVUPD", "MOVDQA", "MOVDQU", "MOVDQA32", "MOVDQA64", "MOVDQU8",
    "MOVDQU16", "MOVDQU32", "MOVDQU64",
];

/// The positions of each address among an instruction's operands.
pub fn addresses(instruction: &Instruction, info: &InstrInfo) -> SmallVec<[Range<usize>; 1]> {
    let range = |first: usize| first..first + ADDRESS_OPERANDS;
    if instruction.is_inline_assembly() {
        let is_flag =
            |operand: &Operand| operand.value.contains("/* mem:") || operand.value.contains(":[mem:");
        let flags = instruction.operands().enumerate().filter(|(_, operand)| is_flag(operand));
        return flags.map(|(at, _)| range(at + 1)).collect();
    }
    let is_address = |operands: &[OperandInfo]| {
        let [base, scale, index, displacement, segment] = std::array::from_fn(|at| operands[at].class(0));
        base.is_some()
            && index.is_some()
            && (scale, displacement, segment) == (None, None, Some("segment_reg"))
    };
    info.operands.windows(ADDRESS_OPERANDS).position(is_address).map(range).into_iter().collect()
}

pub fn address(operands: &[Operand], effects: &mut EffectBuilder) -> Option<Temp> {
    let [base, scale, index, displacement, segment] = operands else { return None };
    let (symbol, excess) = split_symbol(displacement.value);
    let mut sum = match displacement.kind {
        OperandKind::Immediate(bytes) => {
            if i32::try_from(bytes).is_err() && u32::try_from(bytes).is_err() {
                effects.illegal(format!("A displacement has 32 bits, which {bytes} does not fit."));
            }
            effects.constant(bytes)
        }
        OperandKind::Block(block) => effects.symbol(&format!("block {:?}", effects.position(block))),
        OperandKind::Other => effects.symbol(symbol),
        _ => return None,
    };
    if base.value == "$rip" {
        sum = effects.function("from $rip", sum, sum);
    } else if base.kind != OperandKind::NoRegister {
        let base = effects.operand(base)?;
        sum = effects.apply(TermOperator::Add, base, sum);
    }
    sum = effects.offset(sum, excess);
    let scale = scale.immediate().filter(|scale| [1, 2, 4, 8].contains(scale))?;
    if index.kind != OperandKind::NoRegister {
        // A gather has a vector of them.
        let place = effects.place(index)?;
        let mut value = effects.read_source(index, place, 0);
        for word in 1..place.count {
            let next = effects.read_source(index, place, word);
            value = effects.apply(TermOperator::Pair, value, next);
        }
        let scaled = effects.with_constant(TermOperator::Multiply, value, scale);
        sum = effects.apply(TermOperator::Add, sum, scaled);
    }
    if segment.kind != OperandKind::NoRegister {
        sum = effects.function(segment.value, sum, sum);
    }
    Some(sum)
}

/// `%const.1 + 8` as its name and its offset.
pub fn split_symbol(text: &str) -> (&str, i64) {
    let parts =
        text.rsplit_once(" + ").and_then(|(name, digits)| Some((name, digits.parse::<i32>().ok()?.into())));
    parts.unwrap_or((text, 0))
}

/// A plain move between a register and memory.
pub fn transfer(
    instruction: &Instruction,
    operands: &[Operand],
    constants: &Constants,
    effects: &mut EffectBuilder,
) -> Option<()> {
    let (is_load, width) = plain_move(instruction.opcode())?;
    let (register, at) = match is_load {
        true => (operands.first()?, operands.get(1..=ADDRESS_OPERANDS)?),
        false => (operands.get(ADDRESS_OPERANDS)?, operands.get(..ADDRESS_OPERANDS)?),
    };
    let (place, start) = (effects.place(register)?, address(at, effects)?);
    let bytes = width.unwrap_or(8 * i64::from(place.count));
    let is_aligned = ["MOVAP", "MOVDQA"].iter().any(|stem| instruction.opcode().contains(stem));
    if is_aligned {
        require_alignment(instruction, start, bytes, effects);
    }
    // An access of the program's must not come to need alignment, which it may not have.
    let flavored = |(address, access)| (address, MemoryAccess { flavor: is_aligned.into(), ..access });
    let mut words = words(start, bytes, effects).into_iter().map(flavored);
    let filler = constants.filler(at, bytes);
    for word in 0..place.count {
        match (words.next(), is_load) {
            (Some((address, access)), true) => {
                let value = match filler {
                    Some(word) => effects.constant(word),
                    None => effects.load(address, access),
                };
                let value = effects.unary(TermOperator::Low(access.bytes), value);
                effects.write_word(place, word, value, Lanes::Scalar);
            }
            (None, true) => {
                let zero = effects.constant(0);
                effects.write_word(place, word, zero, Lanes::Scalar);
            }
            (Some((address, access)), false) => {
                let value = effects.read_source(register, place, word);
                let value = effects.unary(TermOperator::Low(access.bytes), value);
                effects.store(address, value, access);
            }
            (None, false) => {}
        }
    }
    Some(())
}

pub fn is_plain_move(opcode: &str) -> bool {
    plain_move(opcode).is_some()
}

/// Whether it loads, and how many bytes it moves if that is not the whole of a vector register.
fn plain_move(opcode: &str) -> Option<(bool, Option<i64>)> {
    match (opcode, name_parts(opcode)?) {
        ("LD_Fp80m", _) => Some((true, Some(X87_BYTES))),
        ("ST_FpP80m", _) => Some((false, Some(X87_BYTES))),
        (_, (stem, "rm" | "km")) => Some((true, moved_bytes(stem)?)),
        (_, (stem, "mr" | "mk")) => Some((false, moved_bytes(stem)?)),
        _ => None,
    }
}

/// The same for a move between registers.
pub fn register_move(opcode: &str) -> Option<Option<i64>> {
    match name_parts(opcode)? {
        ("MOVDI2SS" | "MOVSS2DI", "rr") => Some(Some(4)),
        ("MOV64", "toSDrr" | "toSDZrr") | ("MOVSD", "to64rr" | "to64Zrr") => Some(Some(8)),
        (stem, "rr" | "kk" | "kr" | "rk") if ISA.instruction(opcode)?.operands.len() == 2 => {
            moved_bytes(stem)
        }
        _ => None,
    }
}

/// How many bytes it loads, if it fills a vector with them.
pub fn broadcast_bytes(opcode: &str) -> Option<u8> {
    match name_parts(opcode)? {
        ("PBROADCASTW", "rm") => Some(2),
        ("PBROADCASTD" | "BROADCASTSS", "rm") => Some(4),
        ("PBROADCASTQ" | "BROADCASTSD", "rm") => Some(8),
        _ => None,
    }
}

/// An operation and its kinds of operand, whatever its encoding and the length of its vectors.
fn name_parts(opcode: &str) -> Option<(&str, &str)> {
    let (stem, form) = opcode.split_at(opcode.find(char::is_lowercase)?);
    let encodings = ["_NOREX", "_NOVLX", "_alt", "_EVEX"];
    let form = encodings.iter().find_map(|suffix| form.strip_suffix(suffix)).unwrap_or(form);
    Some((stem.trim_start_matches('V').split(['Y', 'Z']).next()?, form))
}

fn moved_bytes(stem: &str) -> Option<Option<i64>> {
    let bytes = match stem {
        "MOV8" | "KMOVB" => 1,
        "MOV16" | "KMOVW" | "MOVSH" => 2,
        "MOV32" | "KMOVD" | "MOVSS" | "MOVSHP" => 4,
        "MOV64" | "KMOVQ" | "MOVSD" => 8,
        _ => return WHOLE_VECTOR_MOVES.contains(&stem).then_some(None),
    };
    Some(Some(bytes))
}

/// An opaque instruction with addresses at these positions. The table does not say how many bytes it touches,
/// so that comes from its memory operands; where they do not say either, only the address counts.
pub fn in_place(
    instruction: &Instruction,
    info: &InstrInfo,
    (operands, positions): (&[Operand], &[Range<usize>]),
    effects: &mut EffectBuilder,
) -> Option<()> {
    let starts = positions.iter().map(|range| address(operands.get(range.clone())?, effects));
    let starts: SmallVec<[Temp; 1]> = starts.collect::<Option<_>>()?;
    let touched = match (&starts[..], stated_width(instruction)) {
        (&[start], Some(bytes)) if info.has(Traits::LOADS | Traits::STORES) => {
            // LLVM folds a vector's slot into instructions that need it as aligned as the slot promises to be.
            if bytes >= 16 && bytes.count_ones() == 1 && !instruction.text().contains(", align ") {
                require_alignment(instruction, start, bytes, effects);
            }
            words(start, bytes, effects)
        }
        _ => SmallVec::new(),
    };
    let read = if info.has(Traits::LOADS) { &touched[..] } else { &[] }.iter();
    let read: SmallVec<[Temp; 8]> = read.map(|&(address, access)| load(address, access, effects)).collect();
    for &value in if touched.is_empty() { &starts[..] } else { &read[..] } {
        effects.observe(value);
    }
    effects.opaque_except(instruction, Lanes::Scalar, Choice::Free, positions);
    let written = if info.has(Traits::STORES) { &touched[..] } else { &[] }.iter();
    let results: SmallVec<[Temp; 8]> = written.map(|_| effects.result()).collect();
    for (&(address, access), result) in touched.iter().zip(results) {
        effects.store(address, result, access);
    }
    Some(())
}

pub fn load(address: Temp, access: MemoryAccess, effects: &mut EffectBuilder) -> Temp {
    let value = effects.load(address, access);
    effects.unary(TermOperator::Low(access.bytes), value)
}

/// The address and size of each word of some bytes.
pub fn words(start: Temp, bytes: i64, effects: &mut EffectBuilder) -> SmallVec<[(Temp, MemoryAccess); 8]> {
    let each = if bytes == X87_BYTES { X87_HALF.into() } else { 8 };
    let word = |at: i64| (effects.offset(start, at), MemoryAccess::scalar((bytes - at).min(each) as u8));
    (0..bytes).step_by(each as usize).map(word).collect()
}

/// The size in the type of its first memory operand: `(s32)`, `(p0)` or `(<4 x s32>)`.
pub fn stated_width(instruction: &Instruction) -> Option<i64> {
    let (_, rest) = instruction.memory_operands().next()?.get(1..)?.split_once(" (")?;
    let kind = rest.split(')').next()?.trim_matches(['<', '>']);
    let (count, element) = kind.split_once(" x ").unwrap_or(("1", kind));
    let bits = if element.starts_with('p') { 64 } else { element.strip_prefix('s')?.parse::<u16>().ok()? };
    let bytes = (i64::from(count.parse::<u16>().ok()?) * i64::from(bits) + 7) / 8;
    (1..=WIDEST).contains(&bytes).then_some(bytes)
}

/// For an access to a spill slot, which the after function is free to place.
fn require_alignment(instruction: &Instruction, start: Temp, bytes: i64, effects: &mut EffectBuilder) {
    let is_unlabelled = effects.is_new && instruction.memory_operands().next().is_none();
    let is_in_slot = is_unlabelled || instruction.memory_operands().any(|memory| memory.contains(" %stack."));
    if effects.builds_frame() && is_in_slot {
        let (excess, none) =
            (effects.with_constant(TermOperator::And, start, bytes - 1), effects.constant(0));
        effects.require(excess, none, &format!("remainder of its address by {bytes} to be 0"));
    }
}
