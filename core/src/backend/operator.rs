//! The language's operators: how each is written and what it computes.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Compare(Relation),
}

/// A signed comparison. Back ends index their opcode tables in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Operator {
    /// Every spelling. The first one of an operator is how it prints.
    pub const SPELLINGS: [(&'static str, Self); 17] = [
        ("<<", Self::ShiftLeft),
        (">>", Self::ShiftRight),
        ("==", Self::Compare(Relation::Equal)),
        ("!=", Self::Compare(Relation::NotEqual)),
        ("<=", Self::Compare(Relation::LessOrEqual)),
        (">=", Self::Compare(Relation::GreaterOrEqual)),
        ("<", Self::Compare(Relation::Less)),
        (">", Self::Compare(Relation::Greater)),
        ("+", Self::Add),
        ("-", Self::Subtract),
        ("*", Self::Multiply),
        ("&", Self::And),
        ("|", Self::Or),
        ("^", Self::Xor),
        ("≠", Self::Compare(Relation::NotEqual)),
        ("≤", Self::Compare(Relation::LessOrEqual)),
        ("≥", Self::Compare(Relation::GreaterOrEqual)),
    ];

    /// Arithmetic wraps, `>>` keeps the sign, and a shift count is taken modulo 32.
    pub fn apply(self, left: i32, right: i32) -> i32 {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => left.wrapping_shr(right as u32),
            Self::Compare(comparison) => comparison.holds(left, right).into(),
        }
    }
}

impl Relation {
    pub const ALL: [Self; 6] =
        [Self::Equal, Self::NotEqual, Self::Less, Self::LessOrEqual, Self::Greater, Self::GreaterOrEqual];

    pub fn holds(self, left: i32, right: i32) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let spelling = Self::SPELLINGS.iter().find(|(_, operator)| operator == self);
        formatter.write_str(spelling.map_or("", |(text, _)| text))
    }
}
