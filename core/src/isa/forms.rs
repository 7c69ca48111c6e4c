//! The other forms of an opcode: with a register in place of its address, or with two sources swapped.
//!
//! Each is a field among the opcode's facts, and ends in how to spell the other opcode: the number of
//! letters to keep at the end, the number to drop before those, and the letters to put there.
//!
//! | Field | Meaning |
//! |---|---|
//! | `~OPERAND,BYTES,…` | LLVM makes it by folding memory into that operand of the other. `*` marks a broadcast. |
//! | `=…` | LLVM folds it as it does the other. |
//! | `^FIRST,SECOND,MAP,…` | It is the other with those operands swapped, and its immediate looked up in that map. |

use super::Isa;
use super::table::{lines, number};

/// What an opcode with an address was made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unfolded {
    pub opcode: &'static str,
    /// The one that is in memory. If it is a result, so is any source that is tied to it.
    pub operand: usize,
    /// How much of it is read, if that is less than its register holds.
    pub bytes: Option<u8>,
    /// Those bytes are repeated to fill the register.
    pub is_broadcast: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Commuted {
    pub opcode: &'static str,
    pub operands: [usize; 2],
    /// What the last operand becomes, if it is an immediate.
    pub immediate: Option<u8>,
}

impl Isa {
    pub fn unfolded(&self, opcode: &str) -> Option<Unfolded> {
        let (opcode, [operand, width]) = self.form(opcode, '~')?;
        let bytes = width.trim_start_matches('*').parse().ok();
        Some(Unfolded { opcode, operand: operand.parse().ok()?, bytes, is_broadcast: width.starts_with('*') })
    }

    /// The usual opcode for the same operation, as `ADD32rr` is for `ADD32rr_DB`.
    pub fn synonym(&self, opcode: &str) -> Option<&'static str> {
        self.form(opcode, '=').map(|(opcode, [])| opcode)
    }

    /// The same operation with two sources swapped. `immediate` is the last operand, if that is one.
    pub fn commuted(&self, opcode: &str, immediate: Option<u8>) -> Option<Commuted> {
        let (opcode, [first, second, map]) = self.form(opcode, '^')?;
        let immediate = match map.parse() {
            Ok(map) => {
                let digits =
                    &lines(self.table.get(), "immediates ").nth(map)?[2 * usize::from(immediate?)..][..2];
                Some(u8::from_str_radix(digits, 16).ok()?)
            }
            Err(_) => None,
        };
        Some(Commuted { opcode, operands: [first.parse().ok()?, second.parse().ok()?], immediate })
    }

    /// The other opcode in the field with this mark, and the details that come before it.
    fn form<const N: usize>(&self, opcode: &str, mark: char) -> Option<(&'static str, [&'static str; N])> {
        let field = self.instruction(opcode)?.forms.iter().find_map(|field| field.strip_prefix(mark))?;
        let mut parts = field.split(',');
        let details = std::array::from_fn(|_| parts.next().unwrap_or_default());
        let (start, end) = opcode.split_at(opcode.len() - number(parts.next()) as usize);
        let start = &start[..start.len() - number(parts.next()) as usize];
        Some((self.opcodes.get()?.spelled(&[start, parts.next()?, end].concat())?, details))
    }
}
