//! One instruction: its text, with the boundaries of its parts found in a single scan.
//!
//! ```text
//! definitions = flags OPCODE operands, annotations :: memory operands
//! ```

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::operand::{byte_set, last_of_token, split_first, split_flags, split_name, strip_flag};
use super::{Flags, FrameIndex, Operand, OperandKind, Operands, Text};

#[derive(Clone, Debug)]
pub struct Instruction {
    text: Text,
    parts: Parts,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Parts {
    definitions_end: u32,
    opcode_start: u32,
    opcode_end: u32,
    operands_end: u32,
    memory_start: u32,
    /// Where a comment or a bundle's brace begins, less trailing spaces.
    pub end: u32,
    /// Whether a stack object is named anywhere, or a block among the operands.
    pub names_frame: bool,
    pub names_block: bool,
    /// Whether an operand starts as a register mask does.
    may_have_mask: bool,
}

/// An offset into a line, and what is wrong there.
pub(super) type Fault = (usize, &'static str);

const INSTRUCTION_FLAGS: [&str; 22] = [
    "nofpexcept",
    "frame-setup",
    "frame-destroy",
    "nuw",
    "nsw",
    "nnan",
    "ninf",
    "nsz",
    "arcp",
    "contract",
    "afn",
    "reassoc",
    "exact",
    "nomerge",
    "unpredictable",
    "noconvergent",
    "nneg",
    "disjoint",
    "nusw",
    "samesign",
    "inbounds",
    "lr-split",
];

const ANNOTATIONS: [&str; 9] = [
    "debug-location ",
    "debug-instr-number ",
    "pre-instr-symbol ",
    "post-instr-symbol ",
    "heap-alloc-marker ",
    "pcsections ",
    "mmra ",
    "cfi-type ",
    "deactivation-symbol ",
];

impl Instruction {
    /// Takes text on trust. What the reader would refuse has an empty opcode and no operands.
    pub fn new(text: impl Into<Text>) -> Self {
        let text = text.into();
        let end = text.len() as u32;
        let parts = Parts::scan(&text).unwrap_or(Parts { memory_start: end, end, ..Parts::default() });
        Self { text, parts }
    }

    pub(super) fn from_parts(text: Text, parts: Parts) -> Self {
        Self { text, parts }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn opcode(&self) -> &str {
        self.part(self.parts.opcode_start, self.parts.opcode_end)
    }

    /// The words between `=` and the opcode, such as `frame-setup ` or `nuw nsw `, or nothing.
    pub fn flags(&self) -> &str {
        self.part(self.parts.definitions_end, self.parts.opcode_start)
            .get(usize::from(self.parts.definitions_end > 0)..)
            .unwrap_or_default()
            .trim_ascii_start()
    }

    /// All operands in LLVM's order: definitions first, implicit ones last.
    pub fn operands(&self) -> Operands<'_> {
        Operands { definitions: self.part(0, self.parts.definitions_end), ..self.arguments() }
    }

    /// The operands left of `=`.
    pub fn definitions(&self) -> Operands<'_> {
        Operands { rest: "", ..self.operands() }
    }

    /// The operands right of the opcode.
    pub fn arguments(&self) -> Operands<'_> {
        Operands { definitions: "", rest: self.part(self.parts.opcode_end, self.parts.operands_end) }
    }

    /// The physical registers among the operands, without their `$`. This is several times faster than
    /// [`Self::operands`], for passes over a whole function.
    pub fn physical_registers(&self) -> impl Iterator<Item = (&str, Flags)> {
        let (text, parts) = (self.part(0, self.parts.operands_end), self.parts);
        let bytes = text.as_bytes();
        let mut next = 0;
        std::iter::from_fn(move || {
            loop {
                let dollar = next + memchr::memchr(b'$', &bytes[next..])?;
                let is_definition = dollar < parts.definitions_end as usize;
                let floor = if is_definition { next } else { next.max(parts.opcode_end as usize) };
                let start = bytes[floor..dollar]
                    .iter()
                    .rposition(|&byte| byte == b',')
                    .map_or(floor, |comma| floor + comma + 1);
                let (flags, rest) = split_flags(text[start..].trim_ascii_start());
                next = dollar + 1;
                // Anything else before the `$` makes it part of another operand, such as inline assembly.
                if rest.len() == text.len() - dollar {
                    let name = split_name(&rest[1..]).0;
                    next += name.len();
                    return Some((name, if is_definition { flags | Flags::DEF } else { flags }));
                }
            }
        })
    }

    pub fn register_mask(&self) -> Option<&str> {
        let mask = |operand: Operand<'_>| matches!(operand.kind, OperandKind::RegisterMask(_));
        Some(self.parts.may_have_mask.then(|| self.arguments().find(|operand| mask(*operand)))??.value)
    }

    pub fn has_virtual_register(&self) -> bool {
        let has_percent = memchr::memchr(b'%', self.part(0, self.parts.operands_end).as_bytes()).is_some();
        has_percent && self.operands().any(|operand| operand.virtual_register().is_some())
    }

    pub fn operand(&self, index: usize) -> Option<Operand<'_>> {
        self.operands().nth(index)
    }

    /// What follows the operands, such as `debug-location !12`.
    pub fn annotations(&self) -> impl Iterator<Item = &str> {
        let mut list = self.part(self.parts.operands_end, self.parts.memory_start).trim_start_matches(',');
        std::iter::from_fn(move || split_first(&mut list))
    }

    /// The whole `debug-location …` annotation.
    pub fn debug_location(&self) -> Option<&str> {
        self.annotations().find(|annotation| annotation.starts_with("debug-location"))
    }

    /// Each with its parentheses: `(store (s32) into %stack.0, addrspace 5)`.
    pub fn memory_operands(&self) -> impl Iterator<Item = &str> {
        let mut list = self.part(self.parts.memory_start, self.parts.end).trim_start_matches(':');
        std::iter::from_fn(move || split_first(&mut list))
    }

    /// The first operand that is a frame index.
    pub fn frame_index(&self) -> Option<FrameIndex> {
        let text = Some(self.part(self.parts.opcode_end, self.parts.operands_end))
            .filter(|_| self.parts.names_frame)?;
        if memchr::memchr(b'"', text.as_bytes()).is_some() {
            return self.arguments().find_map(|operand| operand.frame_index());
        }
        memchr::memchr_iter(b'%', text.as_bytes()).find_map(|at| FrameIndex::parse(&text[at..]))
    }

    /// Every stack object named, in operands and then in memory operands.
    pub fn mentioned_frame_indices(&self) -> impl Iterator<Item = FrameIndex> {
        let text = if self.parts.names_frame { self.text() } else { "" };
        let mut in_string = false;
        memchr::memchr2_iter(b'%', b'"', text.as_bytes()).filter_map(move |at| {
            in_string ^= text.as_bytes()[at] == b'"';
            FrameIndex::parse(&text[at..]).filter(|_| !in_string)
        })
    }

    pub fn names_frame(&self) -> bool {
        self.parts.names_frame
    }

    pub fn names_block(&self) -> bool {
        self.parts.names_block
    }

    /// Debug values and labels, which never affect code.
    pub fn is_debug(&self) -> bool {
        self.opcode().starts_with("DBG_")
    }

    fn part(&self, start: u32, end: u32) -> &str {
        &self.text.as_str()[start as usize..end as usize]
    }
}

impl Parts {
    pub(super) fn scan(line: &str) -> Result<Self, Fault> {
        let mut parts = Self::default();
        let mut rest = line;
        if line.starts_with(['$', '%', '_']) || strip_flag(line).is_some() {
            let equals =
                memchr::memchr(b'=', line.as_bytes()).ok_or((0, "expected `=` after these registers"))?;
            parts.definitions_end = equals as u32;
            rest = line[equals + 1..].trim_ascii_start();
        }
        while rest.starts_with(|first: char| first.is_ascii_lowercase())
            && let Some((word, tail)) = rest.split_once(' ')
            && INSTRUCTION_FLAGS.contains(&word)
        {
            rest = tail.trim_ascii_start();
        }
        let start = line.len() - rest.len();
        let (opcode, tail) = split_name(rest);
        if !opcode.starts_with(|first: char| first.is_ascii_alphabetic()) {
            return Err((start, "expected an opcode"));
        } else if !tail.is_empty() && !tail.starts_with([' ', '\t', ';', '{']) {
            return Err((start + opcode.len(), "expected a space after the opcode"));
        }
        (parts.opcode_start, parts.opcode_end) = (start as u32, (start + opcode.len()) as u32);
        parts.scan_operands(line)?;
        Ok(parts)
    }

    fn scan_operands(&mut self, line: &str) -> Result<(), Fault> {
        const STOPS: [bool; 256] = byte_set(b",()\"/%:;{");
        let bytes = line.as_bytes();
        let mut at = self.opcode_end as usize;
        let mut operands_end = self.note_operand(&bytes[at..]).then_some(at);
        let (mut memory_start, mut depth, mut opened) = (None, 0u32, 0);
        while let Some(&byte) = bytes.get(at) {
            if STOPS[usize::from(byte)] {
                match &bytes[at..] {
                    [b',', rest @ ..] => {
                        if depth == 0 && operands_end.is_none() && self.note_operand(rest) {
                            operands_end = Some(at);
                        }
                    }
                    [b'%', b's' | b'f', ..] => self.names_frame |= FrameIndex::parse(&line[at..]).is_some(),
                    [b'%', b'b', b'b', b'.', ..] => self.names_block = true,
                    [b'(', ..] => (opened, depth) = (if depth == 0 { at } else { opened }, depth + 1),
                    [b')', ..] => depth = depth.checked_sub(1).ok_or((at, "this `)` closes nothing"))?,
                    [b':', b':', ..] if depth == 0 && memory_start.is_none() => {
                        (memory_start, operands_end) = (Some(at), operands_end.or(Some(at)));
                        if is_plain_and_balanced(&bytes[at..]) {
                            let mut percents = memchr::memchr_iter(b'%', &bytes[at..]);
                            self.names_frame = self.names_frame
                                || percents.any(|percent| FrameIndex::parse(&line[at + percent..]).is_some());
                            at = bytes.len();
                            break;
                        }
                    }
                    [b';', ..] | [b'{', ..] if depth == 0 => break,
                    _ => {
                        at = last_of_token(bytes, at).ok_or((at, "this string or comment is never closed"))?
                    }
                }
            }
            at += 1;
        }
        if depth > 0 {
            return Err((opened, "this `(` is never closed"));
        }
        let code = bytes[..at].trim_ascii_end();
        if code.ends_with(b",") {
            return Err((code.len(), "expected an operand after the comma"));
        }
        self.end = code.len() as u32;
        self.operands_end = operands_end.unwrap_or(at).min(code.len()) as u32;
        self.memory_start = memory_start.unwrap_or(code.len()) as u32;
        Ok(())
    }

    /// Looks at the start of an operand, and says whether it is really an annotation.
    fn note_operand(&mut self, text: &[u8]) -> bool {
        let text = text.trim_ascii_start();
        self.may_have_mask |= matches!(text.first(), Some(b'c' | b'C' | b'<'));
        matches!(text.first(), Some(b'd' | b'p' | b'h' | b'm' | b'c'))
            && ANNOTATIONS.iter().any(|word| text.starts_with(word.as_bytes()))
    }
}

/// Whether memory operands run to the line's end with no string or comment, and as many `(` as `)`.
/// They are a third of all text, and this compiles to vector instructions where the full scan cannot.
fn is_plain_and_balanced(bytes: &[u8]) -> bool {
    let (mut depth, mut special) = (0u8, false);
    for &byte in bytes {
        depth = depth.wrapping_add(u8::from(byte == b'(')).wrapping_sub(u8::from(byte == b')'));
        special |= (byte == b'"') | (byte == b';') | (byte == b'{') | (byte == b'/');
    }
    depth == 0 && !special && bytes.len() < 256
}

impl PartialEq for Instruction {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Serialize for Instruction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl<'de> Deserialize<'de> for Instruction {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_part() {
        let instruction = Instruction::new(
            "dead $r0, undef %1.sub0:gpr = frame-setup t2ADD &\"a, (b\", 14 /* CC::al */, %stack.2.x, \
             implicit-def $cpsr, debug-location !7 :: (load (s32) from %stack.3, align 8), (store (s8))",
        );
        let operands: Vec<_> = instruction.operands().collect();
        assert_eq!((instruction.flags(), instruction.opcode()), ("frame-setup ", "t2ADD"));
        assert_eq!(
            operands.iter().map(Operand::is_def).collect::<Vec<_>>(),
            [true, true, false, false, false, true]
        );
        assert_eq!(operands[1].virtual_register().unwrap().sub_register, Some("sub0"));
        assert_eq!(operands[3].immediate(), Some(14));
        let physical = operands.iter().filter_map(|operand| Some((operand.physical()?, operand.flags)));
        assert_eq!(instruction.physical_registers().collect::<Vec<_>>(), physical.collect::<Vec<_>>());
        assert_eq!(instruction.debug_location(), Some("debug-location !7"));
        assert_eq!(instruction.memory_operands().count(), 2);
        assert_eq!(instruction.mentioned_frame_indices().collect::<Vec<_>>(), [FrameIndex(2), FrameIndex(3)]);
    }
}
