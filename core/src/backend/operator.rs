//! The language's operators: how each is written and what it computes.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Compare(Relation),
}

/// A signed comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// Some operators or relations, and what a target writes for each. Its back end reads the table one
/// way, and its simulator the other.
pub struct Spellings<Meaning, Spelling, const N: usize>(pub [Meaning; N], pub [Spelling; N]);

pub type ArithmeticOpcodes = Spellings<Operator, &'static str, 8>;
pub type Conditions<Spelling> = Spellings<Relation, Spelling, 6>;

impl<Meaning: Copy + PartialEq, Spelling: Copy, const N: usize> Spellings<Meaning, Spelling, N> {
    pub fn of(&self, meaning: Meaning) -> Spelling {
        self.1[self.0.iter().position(|&listed| listed == meaning).expect("a comparison has no one opcode")]
    }

    pub fn meaning<T>(&self, spelling: T) -> Option<Meaning>
    where
        Spelling: PartialEq<T>,
    {
        Some(self.0[self.1.iter().position(|listed| *listed == spelling)?])
    }
}

impl Operator {
    /// All but the comparisons and divisions, which few machines have one instruction for.
    pub const ARITHMETIC: [Self; 8] = [
        Self::Add,
        Self::Subtract,
        Self::Multiply,
        Self::And,
        Self::Or,
        Self::Xor,
        Self::ShiftLeft,
        Self::ShiftRight,
    ];

    /// Every spelling. The first one of an operator is how it prints.
    pub const SPELLINGS: [(&'static str, Self); 21] = [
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
        ("/", Self::Divide),
        ("%", Self::Remainder),
        ("×", Self::Multiply),
        ("−", Self::Subtract),
        ("&", Self::And),
        ("|", Self::Or),
        ("^", Self::Xor),
        ("≠", Self::Compare(Relation::NotEqual)),
        ("≤", Self::Compare(Relation::LessOrEqual)),
        ("≥", Self::Compare(Relation::GreaterOrEqual)),
    ];

    pub fn divides(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder)
    }

    pub fn shifts(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// The operator that gives the same result with its operands exchanged.
    pub fn mirrored(self) -> Option<Self> {
        match self {
            Self::Add | Self::Multiply | Self::And | Self::Or | Self::Xor => Some(self),
            Self::Compare(relation) => Some(Self::Compare(relation.mirrored())),
            _ => None,
        }
    }

    /// Why there is no result, on which machines differ.
    pub fn fault(self, left: i32, right: i32) -> Option<&'static str> {
        match (left, right) {
            (_, 0) if self.divides() => Some("this divides by zero"),
            (i32::MIN, -1) if self.divides() => Some("the quotient of this division does not fit in 32 bits"),
            _ => None,
        }
    }

    /// Arithmetic wraps, division rounds towards zero, `>>` keeps the sign, and a shift count is taken modulo 32.
    pub fn apply(self, left: i32, right: i32) -> i32 {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.checked_div(right).unwrap_or(0),
            Self::Remainder => left.checked_rem(right).unwrap_or(0),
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

    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            _ => self,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
        }
    }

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
