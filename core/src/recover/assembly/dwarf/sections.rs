//! Assembles the debug sections of a listing, so that they can be read like those of an object file.
//!
//! The code is not assembled. A label in it stands for its own offset in the text, which keeps the order of
//! addresses, and that is all that ranges need.

use rustc_hash::FxHashMap;

use crate::listing::Line;
use crate::mir::{Text, lines};

/// The length of a LEB128 number that has a symbol in it, whose value may not be known yet.
const PADDED: usize = 5;

/// By name, such as `debug_info`.
pub(super) type DebugSections<'a> = FxHashMap<&'a str, Vec<u8>>;

/// Bytes that wait for the value of an expression.
struct Fixup<'a> {
    section: &'a str,
    at: usize,
    /// `None` for LEB128.
    width: Option<usize>,
    expression: &'a str,
}

#[derive(Default)]
struct Assembler<'a> {
    sections: DebugSections<'a>,
    symbols: FxHashMap<&'a str, i64>,
    assignments: Vec<(&'a str, &'a str)>,
    fixups: Vec<Fixup<'a>>,
}

pub(super) fn assemble(text: &Text) -> DebugSections<'_> {
    let mut assembler = Assembler::default();
    let mut section = None;
    for (offset, raw) in lines(text) {
        let line = Line::new(raw);
        if let Some(label) = line.label {
            let value = section.map_or(text.range().start + offset, |name| assembler.bytes(name).len());
            assembler.symbols.insert(label, value as i64);
        }
        let (directive, operands) = line.code.split_once([' ', '\t']).unwrap_or((line.code, ""));
        let operands = operands.trim_ascii();
        match (directive, section) {
            (".section", _) => section = debug_section(operands),
            (".text" | ".data" | ".bss", _) => section = None,
            (".set", Some(_)) => assembler.assignments.extend(operands.split_once(',')),
            (_, Some(_)) if let Some(value) = operands.strip_prefix('=') => {
                assembler.assignments.push((directive, value));
            }
            (_, Some(name)) => assembler.add_data(name, directive, operands),
            (_, None) => {}
        }
    }
    assembler.finish()
}

/// Of `.debug_info,"",@progbits` and of Mach-O's `__DWARF,__debug_info,regular,debug`.
fn debug_section(operands: &str) -> Option<&str> {
    let name = operands.trim_start_matches("__DWARF,").split(',').next()?.trim_matches(['.', '_', '"', ' ']);
    name.starts_with("debug_").then_some(name)
}

impl<'a> Assembler<'a> {
    fn bytes(&mut self, section: &'a str) -> &mut Vec<u8> {
        self.sections.entry(section).or_default()
    }

    fn add_data(&mut self, section: &'a str, directive: &str, operands: &'a str) {
        let width = match directive {
            ".byte" => Some(1),
            ".short" | ".value" | ".hword" | ".half" | ".2byte" => Some(2),
            ".long" | ".word" | ".4byte" | ".secrel32" => Some(4),
            ".quad" | ".xword" | ".dword" | ".8byte" => Some(8),
            ".uleb128" | ".sleb128" => None,
            ".ascii" => return unquote(operands, self.bytes(section)),
            ".asciz" | ".string" => {
                unquote(operands, self.bytes(section));
                return self.bytes(section).push(0);
            }
            _ => return,
        };
        for expression in operands.split(',') {
            let bytes = self.bytes(section);
            let at = bytes.len();
            match (number(expression.trim_ascii()), width) {
                (Some(value), Some(width)) => bytes.extend(&value.to_le_bytes()[..width]),
                (Some(value), None) => push_leb128(value, directive == ".sleb128", bytes),
                (None, _) => {
                    bytes.resize(at + width.unwrap_or(PADDED), 0);
                    self.fixups.push(Fixup { section, at, width, expression });
                }
            }
        }
    }

    /// A sum of numbers and symbols. One that only an assembler knows, such as a view's number, counts as 0.
    fn value(&self, expression: &str) -> i64 {
        let term = |text: &str| {
            let text = text.trim_matches([' ', '(', ')']);
            number(text).or_else(|| self.symbols.get(text).copied()).unwrap_or(0)
        };
        let difference = |text: &str| text.split('-').map(term).reduce(i64::wrapping_sub).unwrap_or(0);
        expression.split('+').map(difference).fold(0, i64::wrapping_add)
    }

    fn finish(mut self) -> DebugSections<'a> {
        for (symbol, expression) in std::mem::take(&mut self.assignments) {
            self.symbols.insert(symbol.trim_ascii(), self.value(expression));
        }
        for Fixup { section, at, width, expression } in std::mem::take(&mut self.fixups) {
            let value = self.value(expression);
            let bytes = &mut self.bytes(section)[at..at + width.unwrap_or(PADDED)];
            for (nth, byte) in bytes.iter_mut().enumerate() {
                *byte = match width {
                    Some(_) => (value >> (8 * nth)) as u8,
                    None if nth + 1 < PADDED => (value >> (7 * nth)) as u8 | 0x80,
                    None => (value >> (7 * nth)) as u8 & 0x7f,
                };
            }
        }
        self.sections
    }
}

fn number(text: &str) -> Option<i64> {
    let digits = text.trim_start_matches('-');
    let size = match digits.strip_prefix("0x") {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16).ok()?,
        None => digits.parse().ok()?,
    } as i64;
    Some(if text.starts_with('-') { size.wrapping_neg() } else { size })
}

fn push_leb128(mut value: i64, is_signed: bool, bytes: &mut Vec<u8>) {
    loop {
        let low = value as u8 & 0x7f;
        value = if is_signed { value >> 7 } else { (value as u64 >> 7) as i64 };
        let sign = if is_signed && low & 0x40 != 0 { -1 } else { 0 };
        if value == sign {
            return bytes.push(low);
        }
        bytes.push(low | 0x80);
    }
}

/// Adds the bytes of a string in quotes, with its escapes.
fn unquote(text: &str, bytes: &mut Vec<u8>) {
    let mut rest = text.bytes().skip(1).peekable();
    while let Some(byte) = rest.next_if(|&byte| byte != b'"') {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let digits = std::iter::from_fn(|| rest.next_if(|digit| (b'0'..=b'7').contains(digit)));
        let octal = digits.take(3).map(|digit| digit - b'0').reduce(|high, low| high.wrapping_mul(8) | low);
        bytes.extend(octal.or_else(|| {
            Some(match rest.next()? {
                b'b' => 8,
                b't' => 9,
                b'n' => 10,
                b'f' => 12,
                b'r' => 13,
                other => other,
            })
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_has_the_bytes_that_an_assembler_gives_it() {
        let text = Text::from(
            ".La:\nnop\n.Lb:\n.section .debug_info,\"\",@progbits\n.value 0x102\n.byte 1,-1\n.uleb128 0x80\n\
             .sleb128 -65\n.ascii \"\\200\\1a\\t\\\"\"\n.long .Lname\n.uleb128 .Lb-.La\n\
             .section __DWARF,__debug_str,regular,debug\n.string \"a\"\n.Lname:\n.text\n.byte 7\n",
        );
        let sections = assemble(&text);
        let expected = b"\x02\x01\x01\xff\x80\x01\xbf\x7f\x80\x01a\t\"\x02\0\0\0\x89\x80\x80\x80\0";
        assert_eq!(sections["debug_info"], expected);
        assert_eq!(sections["debug_str"], b"a\0");
    }
}
