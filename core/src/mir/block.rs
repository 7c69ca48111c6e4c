//! A basic block's label, successors and live-in registers.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::operand::{byte_set, find_in, split_name};
use super::{BlockId, InstructionId, Text};

#[derive(Clone, Debug)]
pub struct Block {
    pub id: BlockId,
    /// The label without its colon: `bb.3.loop (align 16)`.
    pub label: Text,
    /// `None` where the text leaves them to be inferred, which `flow::Graph` does.
    pub successors: Option<Vec<Successor>>,
    pub live_ins: Vec<LiveIn>,
    /// The label's line, or 0 for an inserted block.
    pub line: u32,
    /// Its position in the `before` of the trace, unless the trace inserted it.
    pub origin: Option<u32>,
    pub(super) first: Option<InstructionId>,
    pub(super) last: Option<InstructionId>,
    /// The header's place in the function's source, while it is unchanged.
    pub(super) source: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Successor {
    pub block: BlockId,
    /// Relative to the block's other successors. LLVM's sum to `0x80000000`.
    pub weight: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LiveIn {
    /// Without its `$`.
    #[cfg_attr(feature = "typescript", ts(as = "String"))]
    pub register: Text,
    /// Which sub-registers are live, if not all.
    #[serde(with = "hexadecimal")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<String>"))]
    pub lane_mask: Option<u64>,
}

impl Block {
    pub(super) fn new(id: BlockId, label: Text, line: u32) -> Self {
        Self {
            id,
            label,
            successors: None,
            live_ins: Vec::new(),
            line,
            origin: None,
            first: None,
            last: None,
            source: None,
        }
    }

    /// Whether the parentheses that end its label hold an attribute that starts so.
    pub fn has_attribute(&self, start: &str) -> bool {
        let list = self.label.strip_suffix(')').and_then(|label| label.split_once('('));
        list.is_some_and(|(_, list)| list.split(',').any(|each| each.trim_ascii_start().starts_with(start)))
    }

    pub fn first(&self) -> Option<InstructionId> {
        self.first
    }

    pub fn last(&self) -> Option<InstructionId> {
        self.last
    }
}

impl Successor {
    pub(super) fn read(text: &str) -> Option<Self> {
        let block = BlockId::parse(text)?;
        let (_, rest) = text.split_at(find_in(text.as_bytes(), 1, &const { byte_set(b"(%") }));
        let weight = match rest.as_bytes() {
            [] => None,
            [b'(', .., b')'] => Some(integer(&rest[1..rest.len() - 1])?.try_into().ok()?),
            _ => return None,
        };
        Some(Self { block, weight })
    }
}

impl LiveIn {
    pub fn new(register: impl Into<Text>) -> Self {
        Self { register: register.into(), lane_mask: None }
    }

    pub(super) fn read(source: &Text, text: &str) -> Option<Self> {
        let (register, rest) = split_name(text.strip_prefix('$')?);
        let lane_mask = match rest.trim_ascii_start() {
            "" => None,
            mask => Some(integer(mask.strip_prefix(':')?)?),
        };
        Some(Self { register: source.substr_from(register), lane_mask })
    }
}

impl fmt::Display for Successor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.block.fmt(f)?;
        self.weight.iter().try_for_each(|weight| write!(f, "({weight:#010x})"))
    }
}

impl fmt::Display for LiveIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("$")?;
        f.write_str(&self.register)?;
        self.lane_mask.iter().try_for_each(|mask| write!(f, ":0x{mask:016X}"))
    }
}

fn integer(text: &str) -> Option<u64> {
    let text = text.trim_ascii();
    text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}

/// A lane mask is a string in JSON, whose numbers have only 53 bits.
mod hexadecimal {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub fn serialize<S: Serializer>(mask: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
        mask.map(|mask| format!("{mask:#x}")).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?;
        text.map(|text| super::integer(&text).ok_or_else(|| Error::custom("expected a lane mask")))
            .transpose()
    }
}
