//! The fields of a metadata node, such as `!DILocation(line: 7, scope: !12)`.

use crate::mir::Ir;
use crate::mir::operand::split_first;

/// What stands in the node's parentheses.
#[derive(Clone, Copy)]
pub(super) struct Node<'a>(&'a str);

impl<'a> Node<'a> {
    /// `reference` is `!12`, or the node itself.
    pub fn find(reference: &'a str, ir: &'a Ir) -> Option<Self> {
        Self::read(if reference.starts_with("!DI") { reference } else { ir.metadata(reference)? })
    }

    pub fn read(text: &'a str) -> Option<Self> {
        Some(Self(text.split_once('(')?.1.trim_ascii_end().strip_suffix(')')?))
    }

    pub fn field(self, key: &str) -> Option<&'a str> {
        let mut list = self.0;
        std::iter::from_fn(|| split_first(&mut list))
            .find_map(|field| field.strip_prefix(key)?.strip_prefix(": "))
    }

    pub fn number(self, key: &str) -> u32 {
        self.field(key).and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    pub fn string(self, key: &str) -> Option<String> {
        Some(unquoted(self.field(key)?))
    }

    pub fn node(self, key: &str, ir: &'a Ir) -> Option<Self> {
        Self::find(self.field(key)?, ir)
    }
}

/// The text of a string, with `\\` and `\XX` resolved.
pub(super) fn unquoted(string: &str) -> String {
    let mut rest = string.trim_matches('"').as_bytes();
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, tail @ ..] = rest {
        let escaped = || u8::from_str_radix(str::from_utf8(tail.get(..2)?).ok()?, 16).ok();
        let (byte, skipped) = match first {
            b'\\' if let Some(byte) = escaped() => (byte, 2),
            b'\\' if tail.starts_with(b"\\") => (b'\\', 1),
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &tail[skipped..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
