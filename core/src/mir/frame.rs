//! A function's stack objects, from `stack:` and `fixedStack:`.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{FrameIndex, yaml};
use crate::{Error, Result};

/// No size, offset or alignment may be larger, which keeps frame arithmetic far from overflow.
pub const MAX_FRAME_BYTES: i64 = 1 << 40;
const MAX_ALIGNMENT: i64 = 1 << 32;
const MAX_OBJECT_ID: i64 = 1 << 24;

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub(super) objects: BTreeMap<FrameIndex, StackObject>,
    /// Whether `objects` differs from the text it was read from.
    pub(super) changed: bool,
    pub(super) next_id: i32,
    /// How many numbers the fixed objects that were read take up, while none of them is redefined.
    pub(super) fixed_as_read: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct StackObject {
    pub index: FrameIndex,
    /// The `alloca` it came from, or empty.
    pub name: String,
    pub kind: ObjectKind,
    pub offset: i64,
    pub size: i64,
    pub alignment: i64,
    /// Which stack it is on, if not the default one: `sgpr-spill`, `scalable-vector`.
    pub stack_id: Option<String>,
    /// Without its `$`.
    pub callee_saved_register: Option<String>,
    /// Its place in the block of locals that an earlier pass laid out.
    pub local_offset: Option<i64>,
    /// The remaining keys, each as `, key: value`.
    pub other_keys: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ObjectKind {
    Default,
    SpillSlot,
    VariableSized,
}

impl Frame {
    pub fn get(&self, index: FrameIndex) -> Option<&StackObject> {
        self.objects.get(&index)
    }

    /// In index order, so fixed objects come first.
    pub fn objects(&self) -> impl DoubleEndedIterator<Item = &StackObject> + Clone {
        self.objects.values()
    }

    /// An index that no object has had.
    pub fn next_index(&self) -> FrameIndex {
        FrameIndex(self.next_id)
    }

    /// LLVM numbers the fixed objects that a pass adds before the older ones. A trace keeps each
    /// object's index, so they change places only in print. `None` if there is nothing to change.
    pub(super) fn printed_indices(&self) -> Option<impl Fn(FrameIndex) -> FrameIndex + use<>> {
        let count = self.objects.keys().next().filter(|last| last.is_fixed())?.id() + 1;
        let old = self.fixed_as_read;
        (0 < old && old < count).then_some(move |index: FrameIndex| match index.is_fixed() {
            true => FrameIndex::fixed((index.id() % count + count - old) % count),
            false => index,
        })
    }

    pub(super) fn insert(&mut self, object: StackObject) -> Option<StackObject> {
        self.next_id = self.next_id.max(object.index.0.saturating_add(1));
        self.objects.insert(object.index, object)
    }

    /// Reads the raw value of `stack:` or `fixedStack:`, which starts on `line`.
    pub(super) fn read(&mut self, list: &str, fixed: bool, line: u32) -> Result<()> {
        for item in yaml::items(list) {
            let invalid = |(at, message): (&str, String)| {
                let before = &list[..at.trim_start().as_ptr() as usize - list.as_ptr() as usize];
                let column = before.rsplit('\n').next().unwrap_or_default().chars().count() as u32 + 1;
                Error::invalid(line + super::count_lines(before), message).at_column(column)
            };
            let object = StackObject::read(item, fixed).map_err(invalid)?;
            if fixed {
                self.fixed_as_read = self.fixed_as_read.max(object.index.id() + 1);
            }
            if let Some(old) = self.insert(object) {
                return Err(invalid((item, format!("{} is defined twice", old.index))));
            }
        }
        Ok(())
    }
}

impl StackObject {
    /// The stack of the objects whose size depends on the vector length.
    pub const SCALABLE: &str = "scalable-vector";
    /// What a RISC-V vector register counts as in the sizes and offsets of that stack.
    pub const VECTOR_UNITS: i64 = 8;

    pub fn is_scalable(&self) -> bool {
        self.stack_id.as_deref() == Some(Self::SCALABLE)
    }

    /// The `stack-id` of a stack other than the default one, from the number that a dump gives it.
    pub(crate) fn stack_id_of(number: u8) -> &'static str {
        if number == 1 { "sgpr-spill" } else { Self::SCALABLE }
    }

    pub fn new(index: FrameIndex, kind: ObjectKind, size: i64, alignment: i64) -> Self {
        Self {
            index,
            name: String::new(),
            kind,
            offset: 0,
            size,
            alignment,
            stack_id: None,
            callee_saved_register: None,
            local_offset: None,
            other_keys: String::new(),
        }
    }

    /// The operand that names this object: `%stack.2`, or `%stack.2.buffer` if it has a name.
    pub fn operand(&self) -> String {
        if self.name.is_empty() { self.index.to_string() } else { format!("{}.{}", self.index, self.name) }
    }

    /// Whether the reader would accept it, so that sums over a frame cannot overflow.
    pub fn is_within_limits(&self) -> bool {
        let is_offset = |offset: i64| (-MAX_FRAME_BYTES..=MAX_FRAME_BYTES).contains(&offset);
        i64::from(self.index.id()) <= MAX_OBJECT_ID
            && is_offset(self.offset)
            && self.local_offset.is_none_or(is_offset)
            && (0..=MAX_FRAME_BYTES).contains(&self.size)
            && (1..=MAX_ALIGNMENT).contains(&self.alignment)
            && self.alignment.count_ones() == 1
    }

    fn read(item: &str, fixed: bool) -> Result<Self, (&str, String)> {
        let mut object = Self::new(FrameIndex(0), ObjectKind::Default, 0, 1);
        let mut id = None;
        // In block form the first key shares the dash's line, so each line is its own map.
        let maps: Vec<&str> =
            if item.trim_start().starts_with('{') { vec![item] } else { item.lines().collect() };
        for (key, raw) in maps.into_iter().flat_map(yaml::entries) {
            let value = yaml::scalar(raw);
            let number = |least: i64, most: i64| {
                let parsed = yaml::integer(raw).filter(|number| (least..=most).contains(number));
                parsed.ok_or_else(|| {
                    (raw, format!("`{key}` must be a number from {least} to {most}, not `{value}`"))
                })
            };
            match (key, value) {
                ("id", _) => id = Some(number(0, MAX_OBJECT_ID)? as i32),
                ("name", _) => object.name = yaml::unescaped(raw).into_owned(),
                ("type", "spill-slot") => object.kind = ObjectKind::SpillSlot,
                ("type", "variable-sized") => object.kind = ObjectKind::VariableSized,
                ("type" | "stack-id", "default") | ("callee-saved-restored", "true") | (_, "") => {}
                ("type", _) => return Err((raw, format!("`{value}` is not a type of stack object"))),
                ("offset", _) => object.offset = number(-MAX_FRAME_BYTES, MAX_FRAME_BYTES)?,
                ("size", _) => object.size = number(0, MAX_FRAME_BYTES)?,
                ("alignment", _) => object.alignment = number(0, MAX_ALIGNMENT)?.max(1),
                ("local-offset", _) => object.local_offset = Some(number(-MAX_FRAME_BYTES, MAX_FRAME_BYTES)?),
                ("stack-id", _) => object.stack_id = Some(value.to_owned()),
                ("callee-saved-register", _) => {
                    object.callee_saved_register = Some(value.trim_start_matches('$').to_owned())
                }
                _ => object.other_keys.extend([", ", key, ": ", raw.trim()]),
            }
        }
        if object.alignment.count_ones() != 1 {
            return Err((item, format!("an alignment must be a power of two, not {}", object.alignment)));
        }
        let id = id.ok_or_else(|| (item, "this stack object has no `id`".to_owned()))?;
        object.index = if fixed { FrameIndex::fixed(id) } else { FrameIndex(id) };
        Ok(object)
    }
}

impl fmt::Display for StackObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{ id: {}", self.index.id())?;
        if !self.index.is_fixed() {
            write!(f, ", name: '{}'", self.name.replace('\'', "''"))?;
        }
        match self.kind {
            ObjectKind::Default => write!(f, ", type: default, offset: {}, size: {}", self.offset, self.size),
            ObjectKind::SpillSlot => {
                write!(f, ", type: spill-slot, offset: {}, size: {}", self.offset, self.size)
            }
            ObjectKind::VariableSized => write!(f, ", type: variable-sized, offset: {}", self.offset),
        }?;
        write!(
            f,
            ", alignment: {}, stack-id: {}",
            self.alignment,
            self.stack_id.as_deref().unwrap_or("default")
        )?;
        if let Some(register) = &self.callee_saved_register {
            write!(f, ", callee-saved-register: '${register}'")?;
        }
        if let Some(offset) = self.local_offset {
            write!(f, ", local-offset: {offset}")?;
        }
        write!(f, "{} }}", self.other_keys)
    }
}
