//! What inline assembly asks of its register operands. They come in groups, each behind a flag.

use crate::mir::{Instruction, Operand};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AsmConstraint<'a> {
    /// The assembly names this very register.
    Fixed,
    /// Any register of a class, spelled as in LLVM's source.
    Class(&'a str),
    /// The same registers as an earlier group, by its number.
    Tied(usize),
    /// The parts of an address.
    Address,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct AsmGroup<'a> {
    /// Counted from 0.
    pub number: usize,
    pub constraint: AsmConstraint<'a>,
    pub is_early_clobber: bool,
}

/// The kinds of group in a flag's low three bits.
const EARLY_CLOBBER: i64 = 3;
const CLOBBER: i64 = 4;
const MEMORY: i64 = 6;

/// For each operand, the group that it is a member of. Empty for other instructions.
pub fn groups(instruction: &Instruction) -> Vec<Option<AsmGroup<'_>>> {
    if !instruction.is_inline_assembly() {
        return Vec::new();
    }
    let (mut found, mut group, mut left) = (Vec::new(), None, 0);
    for (index, operand) in instruction.operands().enumerate() {
        let number = group.map_or(0, |group: AsmGroup| group.number + 1);
        if is_logged_flag(&operand) {
            (group, left) = (Some(logged_group(operand.value, number)), i64::MAX);
            found.push(None);
        } else if left > 0 {
            left -= 1;
            found.push(group);
        } else {
            // The first two are the text and its properties.
            if let Some(flag) = operand.immediate()
                && index >= 2
            {
                (group, left) = (Some(numbered_group(flag, operand.value, number)), flag >> 3 & 0x1fff);
            }
            found.push(None);
        }
    }
    found
}

/// A log writes a flag as `$0:[regdef:GPR64]`, which looks like a register.
pub fn is_logged_flag(operand: &Operand) -> bool {
    operand.value.starts_with('$') && operand.value.ends_with(']')
}

/// MIR writes it as `3735562 /* regdef:GPR64 */`. Only the comment names the class.
fn numbered_group(flag: i64, text: &str, number: usize) -> AsmGroup<'_> {
    let detail = flag >> 16 & 0x3fff;
    let constraint = match flag & 7 {
        _ if flag >> 31 & 1 == 1 => AsmConstraint::Tied(detail as usize),
        ..=CLOBBER if detail == 0 => AsmConstraint::Fixed,
        ..=CLOBBER => class_in(text).map_or(AsmConstraint::Unknown, AsmConstraint::Class),
        MEMORY => AsmConstraint::Address,
        _ => AsmConstraint::Unknown,
    };
    AsmGroup { number, constraint, is_early_clobber: matches!(flag & 7, EARLY_CLOBBER | CLOBBER) }
}

fn logged_group(text: &str, number: usize) -> AsmGroup<'_> {
    let words = text.split_once('[').map_or("", |(_, words)| words);
    let tie = words.split_once("tiedto:$").and_then(|(_, rest)| rest.trim_end_matches(']').parse().ok());
    let constraint = match tie {
        Some(group) => AsmConstraint::Tied(group),
        None if words.starts_with("mem") => AsmConstraint::Address,
        None => class_in(words).map_or(AsmConstraint::Fixed, AsmConstraint::Class),
    };
    AsmGroup {
        number,
        constraint,
        is_early_clobber: words.starts_with("regdef-ec") || words.starts_with("clobber"),
    }
}

fn class_in(words: &str) -> Option<&str> {
    words.split_once(':')?.1.split([' ', ']']).next()
}
