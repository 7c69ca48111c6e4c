//! The sizes of LLVM IR's types, as the 64-bit CPUs lay them out.

use super::Ir;

/// A type that names others more often than this is not followed, which also ends a circle.
const MOST_LOOKUPS: u32 = 256;
const MAX_DEPTH: u8 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Type {
    pub bytes: i64,
    alignment: i64,
    /// The size of the largest array that it is, or has as a member, and of the largest of `i8`.
    pub array: Option<i64>,
    pub byte_array: Option<i64>,
}

struct TypeReader<'a> {
    ir: &'a Ir,
    lookups: u32,
}

impl Type {
    /// Reads the type that `text` starts with, and gives the rest.
    pub fn read<'a>(text: &'a str, ir: &Ir) -> Option<(Self, &'a str)> {
        TypeReader { ir, lookups: 0 }.read(text, 0)
    }

    fn aligned_to_its_size(bytes: i64) -> Option<Self> {
        let bytes = i64::try_from(u64::try_from(bytes).ok()?.checked_next_power_of_two()?).ok()?;
        Some(Self { bytes, alignment: bytes, ..Self::default() })
    }
}

impl TypeReader<'_> {
    fn read<'a>(&mut self, text: &'a str, depth: u8) -> Option<(Type, &'a str)> {
        let (text, depth) = (text.trim_ascii_start(), Some(depth + 1).filter(|&it| it <= MAX_DEPTH)?);
        if let Some(members) = text.strip_prefix("<{") {
            let (packed, rest) = self.members(members, true, depth)?;
            return Some((packed, rest.strip_prefix('>')?));
        } else if let Some(members) = text.strip_prefix('{') {
            return self.members(members, false, depth);
        } else if let Some(inner) = text.strip_prefix(['[', '<']) {
            let (count, inner) = inner.split_once(" x ")?;
            let (element, rest) = self.read(inner, depth)?;
            let bytes = element.bytes.checked_mul(count.parse::<u32>().ok()?.into())?;
            let whole = match text.starts_with('<') {
                true => Type::aligned_to_its_size(bytes)?,
                false => {
                    let byte_array = inner.starts_with("i8]").then_some(bytes);
                    Type { bytes, alignment: element.alignment, array: Some(bytes), byte_array }
                }
            };
            return Some((whole, rest.strip_prefix([']', '>'])?));
        }
        let (name, rest) = split_name(text);
        let bytes = match name {
            "half" | "bfloat" => 2,
            "float" => 4,
            "double" | "ptr" => 8,
            "fp128" | "x86_fp80" => 16,
            _ if name.starts_with('%') && self.lookups < MOST_LOOKUPS => {
                self.lookups += 1;
                return Some((self.read(self.ir.named_type(name)?, depth)?.0, rest));
            }
            _ => name.strip_prefix('i')?.parse::<u32>().ok()?.div_ceil(8).into(),
        };
        Some((Type::aligned_to_its_size(bytes)?, rest))
    }

    fn members<'a>(&mut self, mut text: &'a str, is_packed: bool, depth: u8) -> Option<(Type, &'a str)> {
        let round = |bytes: i64, alignment: i64| Some(bytes.checked_add(alignment - 1)? & -alignment);
        let mut whole = Type { alignment: 1, ..Type::default() };
        loop {
            text = text.trim_start_matches([' ', ',']);
            if let Some(rest) = text.strip_prefix('}') {
                return Some((Type { bytes: round(whole.bytes, whole.alignment)?, ..whole }, rest));
            }
            let member;
            (member, text) = self.read(text, depth)?;
            let alignment = if is_packed { 1 } else { member.alignment };
            whole = Type {
                bytes: round(whole.bytes, alignment)?.checked_add(member.bytes)?,
                alignment: whole.alignment.max(alignment),
                array: whole.array.max(member.array),
                byte_array: whole.byte_array.max(member.byte_array),
            };
        }
    }
}

/// Splits off the word, `%name` or `%"name"` that starts `text`.
pub fn split_name(text: &str) -> (&str, &str) {
    let end = match text.strip_prefix("%\"") {
        Some(quoted) => quoted.find('"').map(|length| length + 3),
        None => text.find([' ', ',', ']', '>', '}', ')', '(']),
    };
    text.split_at(end.unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_padded_unless_packed_and_a_circle_has_no_size() {
        let ir = Ir::read("%\"a b\" = type { i8, [3 x i16], [5 x i8], ptr }\n%c = type { %c, %c }\n".into());
        let read = |text| Type::read(text, &ir).map(|(it, rest)| (it.bytes, it.array, it.byte_array, rest));
        assert_eq!(read("%\"a b\", align 8"), Some((24, Some(6), Some(5), ", align 8")));
        assert_eq!(read("<{ i8, <3 x float> }>"), Some((17, None, None, "")));
        assert_eq!(read("[2 x [4 x i8]]"), Some((8, Some(8), None, "")));
        assert_eq!(read("%c"), None);
    }
}
