//! The registers that an instruction reads and writes. An operand names only the first of a run of
//! registers; how long the run is follows from the opcode and its modifiers.

use super::instruction::{SassInstruction, hexadecimal, may_leave};
use crate::listing::{LineEffects, Units};

/// The classes, in the order of `budget::CLASSES`.
pub const GENERAL: usize = 0;
const PREDICATE: usize = 1;
const UNIFORM: usize = 2;

/// The register that points at the frame.
pub const STACK_POINTER: u32 = 1;

pub fn general(number: u32) -> Option<Units> {
    Units::physical(GENERAL, number, 1)
}

/// Whether a function gives this general register back as it found it.
pub fn is_callee_saved(number: u32) -> bool {
    number == 2 || number >= 16
}

/// Reads `R4`, `-|R4|.reuse`, `UR6` or `!P0` as a run of `count`. The constants `RZ` and `PT` are no registers.
pub fn register(operand: &str, count: u32) -> Option<Units> {
    let (class, digits) = match unsigned(operand).as_bytes() {
        [b'R', digits @ ..] => (GENERAL, digits),
        [b'U', b'R', digits @ ..] => (UNIFORM, digits),
        [b'P', digits @ ..] => (PREDICATE, digits),
        _ => return None,
    };
    let length = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
    if !(1..=3).contains(&length) {
        return None;
    }
    let number = digits[..length].iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'));
    Units::physical(class, number, if class == PREDICATE { 1 } else { count })
}

fn unsigned(operand: &str) -> &str {
    operand.trim_start_matches(['-', '|', '~', '!'])
}

pub fn is_predicate(operand: &str) -> bool {
    matches!(operand.strip_prefix('U').unwrap_or(operand).as_bytes(), [b'P', b'T' | b'0'..=b'9'])
}

fn is_data_register(operand: &str) -> bool {
    matches!(operand.strip_prefix('U').unwrap_or(operand).as_bytes(), [b'R', b'Z' | b'0'..=b'9', ..])
}

/// What the instruction itself names. A guarded write leaves the old value to the other threads, and so reads it too.
pub fn touches(instruction: &SassInstruction) -> LineEffects {
    let mut effects = LineEffects::default();
    let results = results(instruction);
    let widths = Widths::of(instruction);
    let (mut data, mut addresses) = (0, 0);
    for (index, &operand) in instruction.operands.iter().enumerate() {
        let list = if index < results { &mut effects.writes } else { &mut effects.reads };
        if operand.contains('[') {
            read_address(instruction, operand, addresses, &mut effects);
            addresses += 1;
        } else if operand == "PR" {
            let mask = instruction.operands.last().and_then(|mask| hexadecimal(mask)).unwrap_or(-1);
            list.extend(
                (0..7)
                    .filter(|bit| mask >> bit & 1 == 1)
                    .filter_map(|bit| Units::physical(PREDICATE, bit, 1)),
            );
        } else if is_predicate(unsigned(operand)) {
            list.extend(register(operand, 1));
        } else {
            let is_pair =
                operand.contains(".F32x2") || operand.starts_with("UR") && is_texture(instruction.opcode);
            list.extend(register(operand, if is_pair { 2 } else { widths.at(data) }));
            data += 1;
        }
    }
    if let Some(guard) = instruction.guard {
        effects.reads.extend(register(guard, 1));
        effects.reads.extend(effects.writes.iter().copied());
    }
    effects
}

/// How many of the leading operands are written: predicates, then a register, then carries.
pub fn results(instruction: &SassInstruction) -> usize {
    let operands = &instruction.operands[..];
    let predicates = |from: usize| {
        // The last operand is always a source.
        let candidates = operands.get(from..operands.len().saturating_sub(1)).unwrap_or_default();
        candidates.iter().take(2).take_while(|operand| is_predicate(operand)).count()
    };
    let leading = predicates(0);
    match instruction.opcode {
        opcode if may_leave(opcode) => 0,
        "BREAK" | "BAR" | "BSSY" | "BSYNC" | "WARPSYNC" | "NANOSLEEP" | "YIELD" => 0,
        "B2R" => operands.len(),
        "R2P" => 1,
        "FCHK" | "QSPC" => leading.max(1),
        opcode if opcode.contains("SETP") || opcode.ends_with("PLOP3") => leading,
        _ if !is_data_register(instruction.operand(leading)) => leading,
        opcode if is_texture(opcode) || opcode == "LDG" && instruction.has("256") => leading + 2,
        _ => leading + 1 + predicates(leading + 1),
    }
}

fn is_texture(opcode: &str) -> bool {
    matches!(opcode, "TEX" | "TLD" | "TLD4" | "TXD" | "TXQ" | "TMML")
}

/// The registers in `[R2.64+0x8]`, `desc[UR4][R2.64]` or `c[0x3][R5]`. `ordinal` counts the addresses before it.
fn read_address(instruction: &SassInstruction, operand: &str, ordinal: usize, effects: &mut LineEffects) {
    // Of a copy from global to shared memory, the first address is the shared one.
    let is_global = instruction.has("E") && (instruction.opcode != "LDGSTS" || ordinal > 0);
    let mut rest = operand;
    while let Some((prefix, tail)) = rest.split_once('[') {
        let (inside, tail) = tail.split_once(']').unwrap_or((tail, ""));
        rest = tail;
        for term in inside.split('+') {
            let count = match unsigned(prefix) {
                "gdesc" if instruction.operand(1) == operand => 4,
                "desc" | "gdesc" | "cx" => 2,
                _ if term.ends_with(".U32") => 1,
                _ if is_global || term.ends_with(".64") => 2,
                _ if instruction.opcode.starts_with("SU") => {
                    instruction.modifiers().find_map(coordinates).unwrap_or(1)
                }
                _ => 1,
            };
            effects.reads.extend(register(term, count));
        }
    }
}

/// How many numbers pick a texel of `2D`, `ARRAY_2D` or `CUBE`.
fn coordinates(geometry: &str) -> Option<u32> {
    let plain = geometry.trim_start_matches("ARRAY_").trim_end_matches("_ARRAY");
    let count = match plain {
        "1D" => 1,
        "2D" => 2,
        "3D" | "CUBE" => 3,
        _ => return None,
    };
    Some(count + u32::from(plain != geometry))
}

/// How many registers each of the operands takes that are neither predicates nor addresses. The last
/// stands for all further ones.
struct Widths([u32; 5]);

impl Widths {
    fn at(&self, index: usize) -> u32 {
        self.0[index.min(self.0.len() - 1)]
    }

    fn all(count: u32) -> Self {
        Self([count; 5])
    }

    fn result_and_sources(result: u32, sources: u32) -> Self {
        Self([result, sources, sources, sources, sources])
    }

    fn of(instruction: &SassInstruction) -> Self {
        let pair_if = |is_wide: bool| 1 + u32::from(is_wide);
        let is_long = || instruction.has("S64") || instruction.has("U64");
        match instruction.opcode {
            "DADD" | "DMUL" | "DFMA" | "DSETP" | "DMNMX" | "LEPC" => Self::all(2),
            opcode if may_leave(opcode) => Self::all(pair_if(opcode != "BRA")),
            "CS2R" | "CS2UR" => Self::all(pair_if(!instruction.has("32"))),
            "FADD2" | "FMUL2" | "FFMA2" => Self::result_and_sources(2, 1),
            // A funnel shift names both halves.
            "SHF" | "USHF" => Self::all(1),
            "IMAD" | "UIMAD" => {
                let is_wide = instruction.has("WIDE");
                Self([pair_if(is_wide), 1, 1, pair_if(is_wide || instruction.has("HI")), 1])
            }
            "I2F" | "UI2F" => Self::result_and_sources(pair_if(instruction.has("F64")), pair_if(is_long())),
            "F2I" | "UF2I" => Self::result_and_sources(pair_if(is_long()), pair_if(instruction.has("F64"))),
            "F2F" => {
                let mut types =
                    instruction.modifiers().filter(|each| each.ends_with(|c: char| c.is_ascii_digit()));
                let [result, source] = [types.next(), types.next()].map(|each| pair_if(each == Some("F64")));
                Self::result_and_sources(result, source)
            }
            "MATCH" => Self::result_and_sources(1, pair_if(is_long())),
            "SYNCS" if instruction.has("ARRIVE") => Self::result_and_sources(2, 1),
            "LDSM" | "STSM" => {
                Self::all(instruction.modifiers().last().and_then(|count| count.parse().ok()).unwrap_or(1))
            }
            "MOVM" => {
                Self::result_and_sources(pair_if(instruction.has("U4TO8") || instruction.has("S4TO8")), 1)
            }
            "LDTM" | "STTM" => Self::all(tensor_memory(instruction)),
            "SULD" | "SUST" => Self::result_and_sources(instruction.bytes().div_ceil(4), 1),
            opcode if is_texture(opcode) => Self::of_texture(instruction),
            opcode if opcode.ends_with("GMMA") => Self::of_warpgroup_product(instruction),
            opcode if opcode.ends_with("MMA") => Self::of_product(instruction).unwrap_or(Self::all(1)),
            // An access of 32 bytes names two runs of four.
            _ => Self::all(instruction.bytes().div_ceil(4).min(4)),
        }
    }

    /// `D = A × B + C`, with each matrix spread evenly over a warp. The shape is `16816` or `8x8x4`.
    fn of_product(instruction: &SassInstruction) -> Option<Self> {
        const WARP_BITS: u32 = 32 * 32;
        // Volta works in steps, each on a part of the matrices.
        if instruction.modifiers().any(|each| each.starts_with("STEP")) {
            return Some(Self::all(2));
        }
        let shape = instruction.modifiers().find(|each| each.starts_with(['1', '8']))?;
        let (rows, rest) = shape.strip_prefix("16").map_or((8, &shape[1..]), |rest| (16, rest));
        let depth: u32 = rest
            .trim_start_matches('x')
            .strip_prefix('8')?
            .trim_start_matches('x')
            .parse::<u16>()
            .ok()?
            .into();
        let factor_bits = match instruction.opcode {
            "DMMA" => 64,
            "HMMA" if instruction.has("TF32") => 32,
            "HMMA" => 16,
            "BMMA" => 1,
            "OMMA" => 4,
            _ if instruction.has("S4") || instruction.has("U4") => 4,
            _ => 8,
        };
        let sum_bits = match instruction.opcode {
            "DMMA" => 64,
            _ if instruction.has("F16") && !instruction.has("F32") => 16,
            _ => 32,
        };
        let sums = rows * 8 * sum_bits / WARP_BITS;
        let left = rows * depth * factor_bits / WARP_BITS / if instruction.has("SP") { 2 } else { 1 };
        Some(Self([sums, left, 8 * depth * factor_bits / WARP_BITS, sums, 1]))
    }

    /// Four warps share 64 rows. The right matrix is behind a descriptor, and the left may be.
    fn of_warpgroup_product(instruction: &SassInstruction) -> Self {
        let columns = instruction.modifiers().find_map(|shape| shape.split('x').nth(1)?.parse::<u32>().ok());
        let sums = columns.unwrap_or(8) / if instruction.has("F16") { 4 } else { 2 };
        if instruction.operand(1).contains('[') {
            Self([sums, sums, 1, 1, 1])
        } else {
            Self([sums, 4, sums, 1, 1])
        }
    }

    /// The results are the upper and the lower pair of channels. The arguments are coordinates and then the
    /// rest, or with `.SCR` shared out evenly.
    fn of_texture(instruction: &SassInstruction) -> Self {
        let mut tail = instruction.operands.iter().skip_while(|operand| coordinates(operand).is_none());
        let place = tail.next().and_then(|geometry| coordinates(geometry)).unwrap_or(1);
        let mut channels = tail.next().and_then(|mask| hexadecimal(mask)).map_or(4, i64::count_ones).min(4);
        if instruction.has("F16") {
            channels = channels.div_ceil(2);
        }
        let is_argument = |modifier: &&str| matches!(*modifier, "B" | "LL" | "LB" | "AOFFI" | "DC" | "MS");
        let others = instruction.modifiers().filter(is_argument).count() as u32;
        let all = place + others;
        let [first, second] = match instruction.opcode {
            "TXD" => [all, 2 * place.min(2)],
            _ if instruction.has("SCR") => [all.div_ceil(2), all / 2],
            _ => [place, others],
        };
        Self([channels.saturating_sub(2), channels.min(2), first, second.max(1), 1])
    }
}

/// `16dp256bit.x2` moves two times 256 bits of 16 rows.
fn tensor_memory(instruction: &SassInstruction) -> u32 {
    let times = instruction.modifiers().find_map(|each| each.strip_prefix('x')?.parse::<u8>().ok());
    let each = if instruction.has("16dp256bit") { 4 } else { 1 + u32::from(instruction.has("16dp128bit")) };
    each * u32::from(times.unwrap_or(1))
}
