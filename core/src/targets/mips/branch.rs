//! MIPS branches and jumps, taken apart.

use crate::mir::{Instruction, Operand};

/// A comparison of two registers, of which either may be `$zero`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchTest {
    Equal,
    NotEqual,
    AtLeast,
    Less,
    AtMost,
    Greater,
    AtLeastUnsigned,
    LessUnsigned,
}

const TESTS: [(&str, BranchTest); 8] = [
    ("GEU", BranchTest::AtLeastUnsigned),
    ("LTU", BranchTest::LessUnsigned),
    ("EQ", BranchTest::Equal),
    ("NE", BranchTest::NotEqual),
    ("GE", BranchTest::AtLeast),
    ("LT", BranchTest::Less),
    ("LE", BranchTest::AtMost),
    ("GT", BranchTest::Greater),
];

/// `B`, the test, then `Z` if it has one register, `C` if it is compact, and `64` or `_MM`.
#[derive(Clone, Copy, Debug)]
pub struct Conditional<'a> {
    pub test: BranchTest,
    pub left: Operand<'a>,
    /// `None` where the opcode itself compares with zero.
    pub right: Option<Operand<'a>>,
    pub is_compact: bool,
    pub suffix: &'a str,
}

/// An unconditional transfer that has a compact form on R6.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Branch,
    BranchAndLink,
    Register,
    RegisterAndLink,
}

impl BranchTest {
    /// The test for which `register test 0` answers as `0 self register` does.
    fn with_zero_first(self) -> Self {
        match self {
            Self::Equal | Self::AtLeastUnsigned => Self::Equal,
            Self::NotEqual | Self::LessUnsigned => Self::NotEqual,
            Self::AtLeast => Self::AtMost,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
        }
    }

    pub fn letters(self) -> &'static str {
        TESTS.iter().find(|(_, test)| *test == self).map_or("", |(letters, _)| letters)
    }

    pub fn symbol(self) -> &'static str {
        ["=", "≠", "≥", "<", "≤", ">", "≥ (unsigned)", "< (unsigned)"][self as usize]
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::AtLeastUnsigned | Self::LessUnsigned)
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}

impl<'a> Conditional<'a> {
    pub fn read(instruction: &'a Instruction) -> Option<Self> {
        let name = instruction.opcode().strip_prefix('B')?;
        let (test, rest) =
            TESTS.iter().find_map(|&(letters, test)| Some((test, name.strip_prefix(letters)?)))?;
        let (is_unary, rest) = rest.strip_prefix('Z').map_or((false, rest), |rest| (true, rest));
        let (is_compact, suffix) = rest.strip_prefix('C').map_or((false, rest), |rest| (true, rest));
        let mut registers = instruction.arguments().take_while(|operand| operand.physical().is_some());
        let (left, right) = (registers.next()?, registers.next());
        let is_known = matches!(suffix, "" | "64" | "_MM") && is_unary == right.is_none();
        is_known.then_some(Self { test, left, right, is_compact, suffix })
    }

    /// The same branch as a test of one register against zero, if an operand is zero.
    pub fn against_zero(&self) -> Option<(BranchTest, Operand<'a>)> {
        match self.right {
            Some(right) if is_zero(&self.left) => Some((self.test.with_zero_first(), right)),
            Some(right) if !is_zero(&right) => None,
            _ => Some((self.test, self.left)),
        }
    }

    /// Whether it is taken, if that does not depend on any register.
    pub fn outcome(&self) -> Option<bool> {
        let is_repeated = self.right.is_some_and(|right| right.kind == self.left.kind);
        let is_constant =
            self.against_zero().is_some_and(|(test, register)| is_zero(&register) || test.is_unsigned());
        let holds_if_equal = matches!(
            self.test,
            BranchTest::Equal | BranchTest::AtLeast | BranchTest::AtMost | BranchTest::AtLeastUnsigned
        );
        (is_repeated || is_constant).then_some(holds_if_equal)
    }

    /// Before release 6, only the assembler can order two registers, by a comparison into `$at` and a branch.
    pub fn is_macro(&self) -> bool {
        !self.is_compact && self.right.is_some() && !self.test.is_equality()
    }

    /// Why the assembler would refuse it. The compact encodings use `$zero` and equal registers to mean other branches.
    pub fn illegality(&self) -> Option<&'static str> {
        if !self.is_compact || self.suffix == "_MM" {
            None
        } else if is_zero(&self.left) || self.right.as_ref().is_some_and(is_zero) {
            Some("A compact branch cannot name $zero: that bit pattern is a different instruction.")
        } else if self.right.is_some_and(|right| right.kind == self.left.kind) {
            Some(
                "A compact branch cannot name one register twice: that bit pattern is a different instruction.",
            )
        } else {
            None
        }
    }
}

impl Jump {
    /// The kind of jump, whether it is compact already, and whether its register has 64 bits.
    pub fn read(opcode: &str) -> Option<(Self, bool, bool)> {
        let (jump, is_compact) = match opcode.replace("64", "").as_str() {
            "B" => (Self::Branch, false),
            "BC" => (Self::Branch, true),
            "BAL" => (Self::BranchAndLink, false),
            "BALC" => (Self::BranchAndLink, true),
            "JR" | "PseudoReturn" | "PseudoIndirectBranch" | "PseudoIndirectBranchR6" | "TAILCALLR6REG" => {
                (Self::Register, false)
            }
            "JIC" | "JRC16_MM" => (Self::Register, true),
            "JALRPseudo" => (Self::RegisterAndLink, false),
            "JIALC" => (Self::RegisterAndLink, true),
            _ => return None,
        };
        Some((jump, is_compact, opcode.contains("64")))
    }
}

pub fn is_zero(operand: &Operand) -> bool {
    matches!(operand.physical(), Some("zero" | "zero_64"))
}

/// Whether the instruction after this one runs before control moves.
pub fn has_delay_slot(instruction: &Instruction) -> bool {
    let opcode = instruction.opcode();
    let transfers = opcode.starts_with('B')
        && (instruction.names_block() || opcode.contains("AL") && opcode != "BALIGN")
        || ["J", "TAILCALL", "PseudoReturn", "PseudoIndirect"].iter().any(|start| opcode.starts_with(start));
    let stem =
        opcode.split('_').next().unwrap_or_default().trim_end_matches(|end: char| end.is_ascii_digit());
    let is_compact = stem.ends_with('C') || opcode.ends_with("_MMR6") && !opcode.starts_with("Pseudo");
    transfers && !is_compact && opcode != "JRADDIUSP"
}
