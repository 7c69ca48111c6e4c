//! One instruction: its text, and the boundaries of its parts.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::operand::split_first;
use super::scan::{Hints, InstructionParts};
use super::{FrameIndex, Operand, OperandKind, Operands, Text};

#[derive(Clone, Debug)]
pub struct Instruction {
    text: Text,
    parts: InstructionParts,
}

impl Instruction {
    /// Takes text on trust. What the reader would refuse has an empty opcode and no operands.
    pub fn new(text: impl Into<Text>) -> Self {
        let text = text.into();
        let end = text.len() as u32;
        let parts = InstructionParts::scan(&text).unwrap_or(InstructionParts {
            memory_start: end,
            end,
            ..InstructionParts::default()
        });
        Self { text, parts }
    }

    pub(super) fn from_parts(text: Text, parts: InstructionParts) -> Self {
        Self { text, parts }
    }

    #[inline]
    pub fn text(&self) -> &str {
        &self.text
    }

    #[inline]
    pub fn opcode(&self) -> &str {
        self.part(self.parts.opcode_start, self.parts.opcode_end())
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
        let [definitions, rest] = self.operand_text();
        Operands { definitions, rest }
    }

    /// The operands left of `=`.
    pub fn definitions(&self) -> Operands<'_> {
        Operands { rest: "", ..self.operands() }
    }

    /// The operands right of the opcode.
    pub fn arguments(&self) -> Operands<'_> {
        Operands { definitions: "", ..self.operands() }
    }

    /// The text left of `=`, and that of the operands right of the opcode, for a reader that has no
    /// time for [`Self::operands`].
    #[inline]
    pub fn operand_text(&self) -> [&str; 2] {
        let parts = &self.parts;
        [self.part(0, parts.definitions_end), self.part(parts.opcode_end(), parts.operands_end)]
    }

    #[inline]
    pub fn register_mask(&self) -> Option<&str> {
        let mask = |operand: &Operand| matches!(operand.kind, OperandKind::RegisterMask(_));
        if self.has(Hints::MAY_HAVE_MASK) { Some(self.arguments().find(mask)?.value) } else { None }
    }

    #[inline]
    pub fn has_virtual_register(&self) -> bool {
        self.has(Hints::VIRTUAL)
    }

    pub fn operand(&self, index: usize) -> Option<Operand<'_>> {
        self.operands().nth(index)
    }

    pub fn immediate(&self, index: usize) -> Option<i64> {
        self.operand(index)?.immediate()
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
    #[inline]
    pub fn frame_index(&self) -> Option<FrameIndex> {
        if self.has_frame_index() { self.frame_indices().next() } else { None }
    }

    /// The operands that are frame indices.
    pub fn frame_indices(&self) -> impl Iterator<Item = FrameIndex> {
        frame_indices_in(if self.has_frame_index() { self.operand_text()[1] } else { "" })
    }

    /// Every stack object named, in operands and then in memory operands.
    pub fn mentioned_frame_indices(&self) -> impl Iterator<Item = FrameIndex> {
        frame_indices_in(if self.names_frame() { self.text() } else { "" })
    }

    /// Whether an operand is a frame index.
    #[inline]
    pub fn has_frame_index(&self) -> bool {
        self.has(Hints::FRAME_INDEX)
    }

    /// Whether a stack object is named, if only in a memory operand.
    #[inline]
    pub fn names_frame(&self) -> bool {
        self.has(Hints::NAMES_FRAME)
    }

    #[inline]
    pub fn names_block(&self) -> bool {
        self.has(Hints::NAMES_BLOCK)
    }

    /// Debug values and labels, which never affect code.
    #[inline]
    pub fn is_debug(&self) -> bool {
        self.has(Hints::DEBUG)
    }

    pub fn is_debug_value(&self) -> bool {
        matches!(self.opcode(), "DBG_VALUE" | "DBG_VALUE_LIST")
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.opcode(), "PHI" | "G_PHI")
    }

    pub fn is_inline_assembly(&self) -> bool {
        matches!(self.opcode(), "INLINEASM" | "INLINEASM_BR")
    }

    #[inline(always)]
    fn has(&self, wanted: Hints) -> bool {
        self.parts.hints.bits() & wanted.bits() != 0
    }

    #[inline(always)]
    fn part(&self, start: u32, end: u32) -> &str {
        &self.text.as_str()[start as usize..end as usize]
    }
}

fn frame_indices_in(text: &str) -> impl Iterator<Item = FrameIndex> {
    let mut in_string = false;
    memchr::memchr2_iter(b'%', b'"', text.as_bytes()).filter_map(move |at| {
        in_string ^= text.as_bytes()[at] == b'"';
        if in_string { None } else { FrameIndex::parse(&text[at..]) }
    })
}

impl PartialEq for Instruction {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Instruction {}

impl std::hash::Hash for Instruction {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write(self.text.as_bytes());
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

/// The instructions on those lines of a body that have `word`, without reading the others.
pub(crate) fn instructions_with(body: &str, word: &str) -> impl Iterator<Item = Instruction> {
    body.lines().filter(move |line| line.contains(word)).map(|line| Instruction::new(line.trim()))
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
        assert_eq!(instruction.debug_location(), Some("debug-location !7"));
        assert_eq!(instruction.memory_operands().count(), 2);
        assert_eq!(instruction.mentioned_frame_indices().collect::<Vec<_>>(), [FrameIndex(2), FrameIndex(3)]);
    }
}
