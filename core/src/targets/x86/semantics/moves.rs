//! The moves and constants that an allocator turns into each other, or into loads and stores.

use super::memory::{self, ADDRESS_OPERANDS};
use super::places;
use crate::mir::{Function, Instruction, Operand, OperandKind, yaml};
use crate::proof::{
    CellShape, EffectBuilder, Lanes, MemoryAccess, RegisterCells, StandIn, Temp, TermOperator,
};
use crate::targets::x86::ISA;

/// Those that name no number, with the one that they put in each word.
const FIXED: [(&str, i64); 23] = [
    ("MOV32r0", 0),
    ("MOV32r1", 1),
    ("MOV32r_1", -1),
    ("MMX_SET0", 0),
    ("V_SET0", 0),
    ("AVX_SET0", 0),
    ("AVX512_128_SET0", 0),
    ("AVX512_256_SET0", 0),
    ("AVX512_512_SET0", 0),
    ("FsFLD0SH", 0),
    ("FsFLD0SS", 0),
    ("FsFLD0SD", 0),
    ("FsFLD0F128", 0),
    ("AVX512_FsFLD0SH", 0),
    ("AVX512_FsFLD0SS", 0),
    ("AVX512_FsFLD0SD", 0),
    ("AVX512_FsFLD0F128", 0),
    ("V_SETALLONES", -1),
    ("AVX1_SETALLONES", -1),
    ("AVX2_SETALLONES", -1),
    ("AVX512_128_SETALLONES", -1),
    ("AVX512_256_SETALLONES", -1),
    ("AVX512_512_SETALLONES", -1),
];
/// Those that name a number or a symbol, with the bits that it may have.
const IMMEDIATE: [(&str, u32); 8] = [
    ("MOV8ri", 8),
    ("MOV16ri", 16),
    ("MOV32ri", 32),
    ("MOV32ri64", 32),
    ("MOV64ri32", 32),
    ("MOV64ri", 64),
    ("MOV32ImmSExti8", 8),
    ("MOV64ImmSExti8", 8),
];

const ZERO_OF_128_BITS: &str = "0xL00000000000000000000000000000000";

#[derive(Clone, Copy)]
enum MoveKind {
    Fixed(i64),
    Immediate(u32),
    /// With its bytes, unless it moves the whole of a vector.
    Register(Option<i64>),
    /// An x87 constant.
    Named,
    /// Of a symbol or a stack object.
    Address,
    /// With the bytes that are loaded.
    Broadcast(u8),
    /// The high words of two sources, the first of which gives the word at this position.
    HighWords(u32),
    /// A word from memory, below the high word of a source.
    LowWord,
    Push,
    Copy,
}

/// The entries of the constant pool whose bits are all alike, with their sizes. LLVM adds one when it folds
/// such a vector into an instruction.
#[derive(Default)]
pub struct Constants(Vec<Option<(i64, i64)>>);

/// `plain` is its opcode, or the one that it was folded from.
pub fn is_modelled(instruction: &Instruction, plain: &str) -> bool {
    kind(instruction, instruction.opcode()).or_else(|| kind(instruction, plain)).is_some()
}

fn kind(instruction: &Instruction, opcode: &str) -> Option<MoveKind> {
    if let Some(&(_, number)) = FIXED.iter().find(|(name, _)| *name == opcode) {
        return Some(MoveKind::Fixed(number));
    } else if let Some(&(_, bits)) = IMMEDIATE.iter().find(|(name, _)| *name == opcode) {
        return Some(MoveKind::Immediate(bits));
    }
    let reads_register = || instruction.arguments().any(|it| it.value != "$rip" && is_register(&it));
    match opcode {
        "COPY" | "KILL" => Some(MoveKind::Copy),
        "PUSH64r" | "PUSH64i32" | "PUSH64i8" => Some(MoveKind::Push),
        "UNPCKHPDrr" | "VUNPCKHPDrr" | "VUNPCKHPDZ128rr" => Some(MoveKind::HighWords(0)),
        "MOVHLPSrr" | "VMOVHLPSrr" | "VMOVHLPSZrr" => Some(MoveKind::HighWords(1)),
        "MOVLPSrm" | "VMOVLPSrm" | "VMOVLPSZ128rm" => Some(MoveKind::LowWord),
        "LD_Fp080" | "LD_Fp180" => Some(MoveKind::Named),
        "LEA64r" | "LEA64_32r" => (!reads_register()).then_some(MoveKind::Address),
        _ => memory::register_move(opcode).map(MoveKind::Register).or_else(|| {
            let is_constant = instruction.operand_text()[1].contains("%const.");
            if is_constant { memory::broadcast_bytes(opcode).map(MoveKind::Broadcast) } else { None }
        }),
    }
}

fn is_register(operand: &Operand) -> bool {
    matches!(operand.kind, OperandKind::Physical(_) | OperandKind::Virtual(_))
}

/// `None` leaves it to the rules that hold at every stage.
pub fn describe(instruction: &Instruction, constants: &Constants, effects: &mut EffectBuilder) -> Option<()> {
    let (opcode, operands) = (instruction.opcode(), instruction.operands().collect::<Vec<_>>());
    let (kind, to) = (kind(instruction, opcode)?, operands.first().filter(|to| to.is_def())?);
    let place = effects.place_of_operand(to, 0)?;
    let address = operands.get(1..=ADDRESS_OPERANDS);
    let value = match kind {
        MoveKind::Push => return None,
        MoveKind::Copy if opcode == "COPY" => return copy_across(place, operands.get(1)?, effects),
        MoveKind::Copy => return None,
        MoveKind::Register(bytes) => return move_register(place, operands.get(1)?, bytes, effects),
        MoveKind::HighWords(first) => {
            let mut words = [high_word(operands.get(1)?, effects)?, high_word(operands.get(2)?, effects)?];
            words.swap(0, first as usize);
            return write_pair(place, words, effects);
        }
        MoveKind::LowWord => {
            let (address, high) =
                (operands.get(2..2 + ADDRESS_OPERANDS)?, high_word(operands.get(1)?, effects)?);
            let start = memory::address(address, effects)?;
            return write_pair(place, [constants.load(address, start, 8, effects)[0], high], effects);
        }
        MoveKind::Fixed(number) => effects.constant(number),
        MoveKind::Named => effects.symbol(opcode),
        MoveKind::Address => memory::address(address?, effects)?,
        MoveKind::Broadcast(bytes) => broadcast(memory::address(address?, effects)?, bytes, effects),
        MoveKind::Immediate(bits) => immediate(opcode, operands.get(1)?, bits, effects)?,
    };
    for word in 0..place.count {
        effects.write_word(place, word, value, Lanes::Scalar);
    }
    if ISA.instruction(opcode)?.implicit_writes.contains(&ISA.register("eflags")?) {
        let flags = effects.symbol(&format!("the flags of {opcode}"));
        effects.write(places::FLAGS, flags);
    }
    Some(())
}

fn high_word(vector: &Operand, effects: &mut EffectBuilder) -> Option<Temp> {
    let place = effects.place(vector).filter(|place| place.count == 2)?;
    Some(effects.read_source(vector, place, 1))
}

fn write_pair(place: RegisterCells, words: [Temp; 2], effects: &mut EffectBuilder) -> Option<()> {
    (place.count == 2)
        .then(|| (0..).zip(words).for_each(|(at, word)| effects.write_word(place, at, word, Lanes::Scalar)))
}

fn immediate(opcode: &str, operand: &Operand, bits: u32, effects: &mut EffectBuilder) -> Option<Temp> {
    match operand.kind {
        OperandKind::Immediate(number) => {
            let is_extended = opcode.ends_with("64ri32") || opcode.ends_with("SExti8");
            let fits = matches!(number >> (bits - 1), 0 | -1) || !is_extended && number >> (bits - 1) == 1;
            fits.then(|| effects.constant(number))
        }
        OperandKind::Block(block) => Some(effects.symbol(&format!("block {:?}", effects.position(block)))),
        OperandKind::Other => Some(effects.symbol(operand.value)),
        _ => None,
    }
}

/// A word that is filled with the bytes at an address.
pub fn broadcast(address: Temp, bytes: u8, effects: &mut EffectBuilder) -> Temp {
    let element = memory::load(address, MemoryAccess::scalar(bytes), effects);
    effects.function(&format!("broadcast of {bytes} bytes"), element, element)
}

fn move_register(
    place: RegisterCells,
    from: &Operand,
    bytes: Option<i64>,
    effects: &mut EffectBuilder,
) -> Option<()> {
    let source = effects.place_of_operand(from, 1).filter(|source| source.count == place.count)?;
    for word in 0..place.count {
        let value = effects.read_source(from, source, word);
        let value = effects.unary(TermOperator::Low(bytes.unwrap_or(8) as u8), value);
        effects.write_word(place, word, value, Lanes::Scalar);
    }
    Some(())
}

/// A copy between registers of different sizes moves what the smaller holds, and leaves the rest to chance.
fn copy_across(place: RegisterCells, from: &Operand, effects: &mut EffectBuilder) -> Option<()> {
    let source = effects.place(from).filter(|source| source.has_cells() && !from.is_undef())?;
    let bytes = |place: RegisterCells| match place.shape {
        CellShape::Low(bytes) | CellShape::Part { bytes, .. } => u32::from(bytes) * place.count,
        _ => 8 * place.count,
    };
    let is_part = [place, source].iter().any(|it| matches!(it.shape, CellShape::Part { .. }));
    let least = bytes(place).min(bytes(source));
    if bytes(place) == bytes(source) || least > 8 || is_part {
        return None;
    }
    let whole = effects.read_word(source.shaped(CellShape::Whole), 0);
    let (value, nothing) = (effects.low_bytes_of_copy(whole, least as u8), effects.undefined());
    let cells = RegisterCells::cells(place.first, place.count + place.clears);
    for word in 0..cells.count {
        effects.write_word(cells, word, if word == 0 { value } else { nothing }, Lanes::Scalar);
    }
    Some(())
}

impl Constants {
    pub fn of(function: &Function) -> Self {
        let entries = yaml::items(function.properties().raw("constants").unwrap_or_default());
        let read = |(position, entry): (usize, &str)| {
            if yaml::integer(yaml::get_in_item(entry, "id")?)? != position as i64 {
                return None;
            }
            let alignment = yaml::get_in_item(entry, "alignment").and_then(yaml::integer).unwrap_or(0);
            uniform(yaml::scalar(yaml::get_in_item(entry, "value")?), alignment)
        };
        Constants(entries.enumerate().map(read).collect())
    }

    fn at(&self, address: &[Operand]) -> Option<(i64, i64)> {
        let [base, _, index, displacement, segment] = address else { return None };
        let is_direct =
            matches!(base.value, "$rip" | "$noreg") && [index, segment].iter().all(|it| it.value == "$noreg");
        let (name, offset) = memory::split_symbol(displacement.value);
        let (word, size) = (*self.0.get(name.strip_prefix("%const.")?.parse::<usize>().ok()?)?)?;
        (is_direct && (0..size).contains(&offset)).then_some((word, size - offset))
    }

    pub fn size(&self, address: &[Operand]) -> Option<i64> {
        self.at(address).map(|(_, size)| size)
    }

    /// The word that fills the first bytes at an address, if that is known.
    pub fn filler(&self, address: &[Operand], bytes: i64) -> Option<i64> {
        self.at(address).filter(|&(_, size)| bytes <= size).map(|(word, _)| word)
    }

    /// The words of some bytes at an address, whose value is `start`.
    pub fn load(&self, address: &[Operand], start: Temp, bytes: i64, effects: &mut EffectBuilder) -> StandIn {
        let filler = self.filler(address, bytes);
        let words = memory::words(start, bytes, effects).into_iter().map(|(address, access)| match filler {
            Some(word) => {
                let word = effects.constant(word);
                effects.unary(TermOperator::Low(access.bytes), word)
            }
            None => memory::load(address, access, effects),
        });
        words.collect()
    }
}

/// The word and the size of a constant such as `<4 x i32> zeroinitializer`. A log gives no type, so there
/// its alignment stands for its size.
fn uniform(constant: &str, alignment: i64) -> Option<(i64, i64)> {
    let bytes_of = |element: &str| match element {
        "half" | "bfloat" => Some(2),
        "float" => Some(4),
        "double" => Some(8),
        "fp128" => Some(16),
        _ => element.strip_prefix('i')?.parse::<u8>().ok().map(|bits| i64::from(bits / 8)),
    };
    let vector = constant.strip_prefix('<').and_then(|rest| rest.split_once("> "));
    let (size, value) = match (vector, constant.split_once(' ')) {
        (Some((kind, value)), _) => {
            let (count, element) = kind.split_once(" x ")?;
            (i64::from(count.parse::<u8>().ok()?) * bytes_of(element)?, value)
        }
        (None, Some((element, value))) if let Some(bytes) = bytes_of(element) => (bytes, value),
        _ => (alignment, constant),
    };
    let element = value.strip_prefix("splat (").and_then(|rest| rest.strip_suffix(')')?.split_once(' '));
    match element.map_or(value, |(_, element)| element) {
        "zeroinitializer" | "0" | "0.000000e+00" | "0xH0000" | "0xR0000" | ZERO_OF_128_BITS => {
            Some((0, size))
        }
        "-1" | "0xHFFFF" | "0xFFFFFFFFFFFFFFFF" if size >= 16 => Some((-1, size)),
        _ => None,
    }
}
