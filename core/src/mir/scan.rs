//! Finds the boundaries of an instruction's parts, in one pass over its line.
//!
//! ```text
//! definitions = flags OPCODE operands, annotations :: memory operands
//! ```

use super::FrameIndex;
use super::operand::{byte_set, find_in, is_virtual, last_of_token, split_name, strip_flag};
use super::respell::explains_number;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InstructionParts {
    pub definitions_end: u32,
    pub opcode_start: u32,
    pub opcode_length: u16,
    pub operands_end: u32,
    pub memory_start: u32,
    /// Where a comment or a bundle's brace begins, less trailing spaces.
    pub end: u32,
    pub hints: Hints,
}

bitflags::bitflags! {
    /// What passes over a whole function ask of every instruction.
    #[derive(Clone, Copy, Debug, Default)]
    pub(super) struct Hints: u8 {
        const DEBUG = 1;
        /// An operand is a frame index.
        const FRAME_INDEX = 1 << 1;
        /// A stack object is named anywhere, memory operands included.
        const NAMES_FRAME = 1 << 2;
        const NAMES_BLOCK = 1 << 3;
        const VIRTUAL = 1 << 4;
        /// An operand starts as a register mask does.
        const MAY_HAVE_MASK = 1 << 5;
        /// It has a tab, or a comment where llc writes none.
        const IRREGULAR = 1 << 6;
    }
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

/// Whether a text starts with a word that may precede an opcode or a register.
pub(crate) fn starts_with_flag(text: &str) -> bool {
    let is_flag = |flag: &&str| text.strip_prefix(flag).is_some_and(|rest| rest.starts_with(' '));
    super::strip_flag(text.as_bytes()).is_some() || INSTRUCTION_FLAGS.iter().any(is_flag)
}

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

impl InstructionParts {
    #[inline(always)]
    pub fn opcode_end(&self) -> u32 {
        self.opcode_start + u32::from(self.opcode_length)
    }

    pub fn scan(line: &str) -> Result<Self, Fault> {
        let mut parts = Self::default();
        let mut rest = line;
        if matches!(line.as_bytes(), [b'$' | b'%' | b'_', ..]) || strip_flag(line.as_bytes()).is_some() {
            const STOPS: [bool; 256] = byte_set(b"=%/\t");
            let mut equals = 0;
            loop {
                equals = find_in(line.as_bytes(), equals, &STOPS);
                match line.as_bytes().get(equals) {
                    None => return Err((0, "expected `=` after these registers")),
                    Some(b'=') => break,
                    Some(b'%') => parts.hints |= Hints::VIRTUAL,
                    Some(_) => parts.hints |= Hints::IRREGULAR,
                }
                equals += 1;
            }
            parts.definitions_end = equals as u32;
            rest = line[equals + 1..].trim_ascii_start();
        }
        while let [b'a'..=b'z', ..] = rest.as_bytes()
            && let Some(tail) =
                INSTRUCTION_FLAGS.iter().find_map(|flag| rest.strip_prefix(flag)?.strip_prefix(' '))
        {
            rest = tail.trim_ascii_start();
        }
        let start = line.len() - rest.len();
        let (opcode, tail) = split_name(rest);
        let Some(length) =
            opcode.bytes().next().filter(u8::is_ascii_alphabetic).and(opcode.len().try_into().ok())
        else {
            return Err((start, "expected an opcode"));
        };
        if !matches!(tail.as_bytes(), [] | [b' ' | b'\t' | b';' | b'{', ..]) {
            return Err((start + opcode.len(), "expected a space after the opcode"));
        } else if let [b'D', b'B', b'G', b'_', ..] = opcode.as_bytes() {
            parts.hints |= Hints::DEBUG;
        }
        (parts.opcode_start, parts.opcode_length) = (start as u32, length);
        parts.scan_operands(line)?;
        Ok(parts)
    }

    fn scan_operands(&mut self, line: &str) -> Result<(), Fault> {
        const STOPS: [bool; 256] = byte_set(b",()\"/%:;{\t");
        let bytes = line.as_bytes();
        let mut at = self.opcode_end() as usize;
        let mut operands_end = self.note_operand(&bytes[at..]).then_some(at);
        let (mut memory_start, mut depth, mut opened) = (None, 0u32, 0);
        loop {
            at = find_in(bytes, at, &STOPS);
            match &bytes[at..] {
                [] => break,
                [b',', rest @ ..] => {
                    if depth == 0 && operands_end.is_none() && self.note_operand(rest) {
                        operands_end = Some(at);
                    }
                }
                [b'%', ..] => self.note_reference(&line[at..], depth == 0 && operands_end.is_none()),
                [b'(', ..] => (opened, depth) = (if depth == 0 { at } else { opened }, depth + 1),
                [b')', ..] => depth = depth.checked_sub(1).ok_or((at, "this `)` closes nothing"))?,
                [b':', b':', ..] if depth == 0 && memory_start.is_none() => {
                    (memory_start, operands_end) = (Some(at), operands_end.or(Some(at)))
                }
                [b';' | b'{', ..] if depth == 0 => break,
                [b'\t', rest @ ..] => {
                    if rest.first() != Some(&b';') {
                        self.hints |= Hints::IRREGULAR;
                    }
                }
                token => {
                    let last =
                        last_of_token(bytes, at).ok_or((at, "this string or comment is never closed"))?;
                    if token.starts_with(b"/*") && !explains_number(&bytes[..at], &bytes[last + 1..]) {
                        self.hints |= Hints::IRREGULAR;
                    }
                    at = last;
                }
            }
            at += 1;
        }
        if depth > 0 {
            return Err((opened, "this `(` is never closed"));
        }
        let code = bytes[..at].trim_ascii_end();
        if code.last() == Some(&b',') {
            return Err((code.len(), "expected an operand after the comma"));
        }
        self.end = code.len() as u32;
        self.operands_end = operands_end.unwrap_or(at).min(code.len()) as u32;
        self.memory_start = memory_start.unwrap_or(code.len()) as u32;
        Ok(())
    }

    /// Looks at the start of an operand, and says whether it is really an annotation.
    #[inline(always)]
    fn note_operand(&mut self, text: &[u8]) -> bool {
        const LOOK_CLOSER: [bool; 256] = byte_set(b"cC<dphm \t");
        if let [b' ', first, ..] = text
            && !LOOK_CLOSER[usize::from(*first)]
        {
            return false;
        }
        self.note_rare_operand(text.trim_ascii_start())
    }

    fn note_rare_operand(&mut self, text: &[u8]) -> bool {
        if let [b'c' | b'C' | b'<', ..] = text {
            self.hints |= Hints::MAY_HAVE_MASK;
        }
        ANNOTATIONS.iter().any(|word| text.starts_with(word.as_bytes()))
    }

    /// Looks at text that starts with `%`.
    fn note_reference(&mut self, text: &str, is_operand: bool) {
        let frame = if is_operand { Hints::FRAME_INDEX | Hints::NAMES_FRAME } else { Hints::NAMES_FRAME };
        match text.as_bytes() {
            [_, b's' | b'f', ..] if !is_operand && self.hints.contains(frame) => {}
            [_, b's' | b'f', ..] if FrameIndex::parse(text).is_some() => self.hints |= frame,
            [_, b'b', b'b', b'.', ..] => self.hints |= Hints::NAMES_BLOCK,
            _ if is_operand && is_virtual(text) => self.hints |= Hints::VIRTUAL,
            _ => {}
        }
    }
}
