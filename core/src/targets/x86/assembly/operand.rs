//! The operands of x86, in either syntax.

use crate::listing::{AddressValue, RegisterValues, Statement, Units, immediate};

#[derive(Clone, Copy)]
pub(super) enum ListedOperand {
    Register {
        units: Units,
        bytes: u32,
    },
    Immediate(i64),
    Memory(Memory),
    /// A symbol, or a register that is not counted.
    Other,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Memory {
    pub base: Option<Units>,
    pub index: Option<Units>,
    scale: i64,
    /// `None` if it has a symbol or a segment.
    pub displacement: Option<i64>,
}

impl ListedOperand {
    pub fn new(text: &str) -> Self {
        // A star marks an indirect jump, and masks follow in braces.
        let text = text.strip_prefix('*').unwrap_or(text);
        let text =
            if text.ends_with('}') { text.split('{').next().unwrap_or(text).trim_ascii_end() } else { text };
        let memory = match text.as_bytes().last() {
            Some(b')') => Memory::att(text),
            Some(b']') => Memory::intel(text),
            _ if let Some((units, bytes)) = sized_register(text) => return Self::Register { units, bytes },
            _ => return immediate(text).map_or(Self::Other, Self::Immediate),
        };
        memory.map_or(Self::Other, Self::Memory)
    }

    pub fn register(self) -> Option<Units> {
        let Self::Register { units, .. } = self else { return None };
        Some(units)
    }

    pub fn value(self, values: &RegisterValues) -> Option<AddressValue> {
        match self {
            Self::Register { units, .. } => Some(values.of(units)),
            Self::Immediate(number) => Some(AddressValue::constant(number)),
            _ => None,
        }
    }
}

impl Memory {
    /// Reads `16(%rsp,%rax,4)`.
    fn att(text: &str) -> Option<Self> {
        let (before, inside) = text.strip_suffix(')')?.rsplit_once('(')?;
        let mut parts = inside.split(',').map(str::trim_ascii);
        let mut next_register = || parts.next().filter(|name| name.starts_with('%')).and_then(register);
        let (base, index) = (next_register(), next_register());
        let scale = parts.next().and_then(immediate).unwrap_or(1);
        Some(Self {
            base,
            index,
            scale,
            displacement: if before.is_empty() { Some(0) } else { immediate(before) },
        })
    }

    /// Reads `qword ptr [rsp + 4*rax + 16]`, `QWORD PTR [rsp+rax*4+0x10]` or `QWORD PTR 16[rsp+rax*4]`.
    fn intel(text: &str) -> Option<Self> {
        let (before, inside) = text.trim_end_matches(']').rsplit_once('[')?;
        let before = before.rsplit([' ', '[']).next().unwrap_or_default();
        let displacement = if before.is_empty() { Some(0) } else { immediate(before) };
        let mut memory = Self { displacement, scale: 1, ..Self::default() };
        let mut sign = 1;
        for term in inside.split_inclusive(['+', '-']) {
            let next_sign = if term.ends_with('-') { -1 } else { 1 };
            let term = term.trim_end_matches(['+', '-']).trim_ascii();
            if let Some((left, right)) = term.split_once('*') {
                memory.index = register(left).or(register(right));
                memory.scale = immediate(left).or(immediate(right)).unwrap_or(1);
            } else if let Some(units) = register(term) {
                if memory.base.is_none() {
                    memory.base = Some(units);
                } else {
                    memory.index = Some(units);
                }
            } else if !term.is_empty() {
                memory.displacement =
                    memory.displacement.zip(immediate(term)).map(|(sum, more)| sum + sign * more);
            }
            sign = next_sign;
        }
        Some(memory)
    }

    pub fn address(self, values: &RegisterValues) -> Option<AddressValue> {
        let start = values.of(self.base?).moved_by(self.displacement?);
        let Some(index) = self.index.map(|units| values.of(units)) else { return Some(start) };
        let index = if self.scale == 1 { Some(index) } else { index.times(self.scale) };
        Some(start.indexed_by(index))
    }
}

pub(super) fn register(name: &str) -> Option<Units> {
    sized_register(name).map(|(units, _)| units)
}

fn sized_register(name: &str) -> Option<(Units, u32)> {
    let name = name.strip_prefix('%').unwrap_or(name);
    let numbered = |class, digits: &str, limit| {
        Units::physical(class, digits.parse().ok().filter(|&number| number < limit)?, 1)
    };
    let (stem, bytes) = match *name.as_bytes() {
        [size @ (b'x' | b'y' | b'z'), b'm', b'm', ..] => {
            return Some((numbered(1, &name[3..], 32)?, 16 << (size - b'x')));
        }
        [b'k', b'0'..=b'7'] => return Some((numbered(2, &name[1..], 8)?, 8)),
        [b'r', b'1'..=b'9', ..] => {
            let (digits, bytes) = match name.as_bytes()[name.len() - 1] {
                b'd' => (&name[1..name.len() - 1], 4),
                b'w' => (&name[1..name.len() - 1], 2),
                b'b' => (&name[1..name.len() - 1], 1),
                _ => (&name[1..], 8),
            };
            return Some((numbered(0, digits, 32).filter(|units| units.number() >= 8)?, bytes));
        }
        [b'r', first, second] => ([first, second], 8),
        [b'e', first, second] => ([first, second], 4),
        [first, second @ (b'i' | b'p'), b'l'] => ([first, second], 1),
        [first, b'l' | b'h'] => ([first, b'x'], 1),
        [first, second] => ([first, second], 2),
        _ => return None,
    };
    let number =
        [b"ax", b"cx", b"dx", b"bx", b"sp", b"bp", b"si", b"di"].iter().position(|known| **known == stem)?;
    Some((if &stem == b"sp" { Units::STACK_POINTER } else { Units::physical(0, number as u32, 1)? }, bytes))
}

/// How many bytes the operand at `at` has in memory. Intel's syntax says; AT&T's leaves it to the mnemonic
/// and the registers.
pub(super) fn memory_bytes(statement: &Statement, operands: &[ListedOperand], at: usize) -> u32 {
    const SIZES: [(&str, u32); 9] = [
        ("byte", 1),
        ("word", 2),
        ("dword", 4),
        ("qword", 8),
        ("tbyte", 10),
        ("oword", 16),
        ("xmmword", 16),
        ("ymmword", 32),
        ("zmmword", 64),
    ];
    let text = statement.operand(at);
    if let Some((size, _)) = text.split_once(' ')
        && let Some((_, bytes)) = SIZES.iter().find(|(name, _)| name.eq_ignore_ascii_case(size))
    {
        return *bytes;
    }
    let widths = operands.iter().filter_map(|operand| match operand {
        ListedOperand::Register { bytes, .. } => Some(*bytes),
        _ => None,
    });
    let widest = widths.max();
    let name = statement.mnemonic.strip_prefix('v').unwrap_or(statement.mnemonic);
    if let Some(copies) = text.split_once("{1to").and_then(|(_, count)| count.strip_suffix('}')?.parse().ok())
    {
        return widest.unwrap_or(16).checked_div(copies).unwrap_or(4);
    }
    match widest {
        Some(vector @ 16..) => vector_bytes(name, vector),
        _ => scalar_bytes(name, widest),
    }
}

/// The size that a letter of AT&T's stands for.
fn suffix_bytes(letter: Option<&u8>) -> Option<u32> {
    match letter? {
        b'b' => Some(1),
        b'w' => Some(2),
        b'l' | b'd' => Some(4),
        b'q' => Some(8),
        _ => None,
    }
}

fn scalar_bytes(name: &str, register: Option<u32>) -> u32 {
    let letters = name.as_bytes();
    let by_suffix = suffix_bytes(letters.last());
    let bytes = match letters {
        [b'm', b'o', b'v', b'z' | b's', from, _] => suffix_bytes(Some(from)),
        [b's', b'e', b't', ..] => Some(1),
        [b'k', ..] => by_suffix,
        [b'c', b'v', b't', ..] => Some(if name.contains("sd2") { 8 } else { 4 }),
        [b'f', b'i', .., b'l', b'l'] => Some(8),
        [b'f', b'i', .., b's'] | [b'f', .., b'w'] => Some(2),
        [b'f', b'i', ..] => by_suffix,
        [b'f', .., b't'] => Some(10),
        [b'f', .., b'l'] => Some(8),
        // The register of a shift holds its count.
        [b's', b'h' | b'a', b'l' | b'r', _] | [b'r', b'o', _, _] => by_suffix.or(register),
        _ if name.starts_with("push") || name.starts_with("call") || name.starts_with("jmp") => Some(8),
        _ => register.or(by_suffix),
    };
    bytes.unwrap_or(4)
}

fn vector_bytes(name: &str, vector: u32) -> u32 {
    let letters = name.as_bytes();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| name.ends_with(suffix));
    if starts(&["pinsr", "pextr", "pbroadcast"]) || matches!(name, "movd" | "movq") {
        suffix_bytes(letters.last()).unwrap_or(4)
    } else if starts(&["pmovzx", "pmovsx"]) {
        let [from, to] = [6, 7].map(|at| suffix_bytes(letters.get(at)).unwrap_or(1));
        vector * from / to
    } else if starts(&["cvtsi2", "cvtusi2"]) {
        if ends(&["q"]) { 8 } else { 4 }
    } else if starts(&["cvtsd2", "movlp", "movhp"]) || name == "movddup" && vector == 16 {
        8
    } else if starts(&["cvtss2", "insertps", "extractps"]) {
        4
    } else if starts(&["cvtps2pd", "cvtdq2pd", "cvtph2ps", "cvtps2ph"]) {
        vector / 2
    } else if starts(&["insert", "extract", "broadcastf", "broadcasti"]) {
        if ends(&["32x8", "64x4"]) { 32 } else { 16 }
    } else if starts(&["p"]) {
        vector
    } else if ends(&["sd"]) {
        8
    } else if ends(&["ss"]) {
        4
    } else if ends(&["sh"]) {
        2
    } else {
        vector
    }
}
