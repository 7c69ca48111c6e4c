//! The physical registers that an instruction names, read in one pass over its text.
//!
//! A lowering asks this of every instruction, and splitting all operands costs several times as much.

use super::registers::Register;
use crate::mir::{Flags, Instruction, operand_length, strip_flag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MentionRole {
    Read,
    Written,
    /// An `undef` input, which may hold anything.
    Ignored,
}

pub struct RegisterMentions<'a> {
    /// What remains of the definitions, or later of the other operands.
    rest: &'a [u8],
    /// The latter, until their turn comes.
    arguments: Option<&'a [u8]>,
}

impl<'a> RegisterMentions<'a> {
    #[inline]
    pub fn of(instruction: &'a Instruction) -> Self {
        let [definitions, arguments] = instruction.operand_text();
        Self { rest: definitions.as_bytes(), arguments: Some(arguments.as_bytes()) }
    }

    /// Where in the instruction's text the last register read ends.
    pub fn offset_in(&self, instruction: &Instruction) -> usize {
        self.rest.as_ptr().addr() - instruction.text().as_ptr().addr()
    }
}

impl Iterator for RegisterMentions<'_> {
    type Item = (Register, MentionRole);

    fn next(&mut self) -> Option<(Register, MentionRole)> {
        let (mut rest, mut flags) = (self.rest, Flags::empty());
        loop {
            (flags, rest) = match rest {
                [b'$', name @ ..] => match Register::read(name) {
                    (Some(register), tail) => {
                        self.rest = tail;
                        let role = match flags {
                            _ if flags.contains(Flags::DEF) || self.arguments.is_some() => {
                                MentionRole::Written
                            }
                            _ if flags.contains(Flags::UNDEF) => MentionRole::Ignored,
                            _ => MentionRole::Read,
                        };
                        return Some((register, role));
                    }
                    (None, tail) => (Flags::empty(), tail),
                },
                [b',', b' ', tail @ ..] | [b' ' | b',' | b'\t', tail @ ..] => (flags, tail),
                [b'0'..=b'9', b',', tail @ ..] => (Flags::empty(), tail),
                [] => (Flags::empty(), self.arguments.take()?),
                _ => match strip_flag(rest) {
                    Some((flag, tail)) => (flags.union(flag), tail),
                    None => (Flags::empty(), &rest[operand_length(rest)..]),
                },
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_operands() {
        for text in [
            "dead renamable $sgpr4_sgpr5, %3:vgpr_32 = frame-setup X killed $vgpr1_hi16, undef $vcc, -1",
            "undef $vgpr0 = X $noreg, implicit $mode, implicit-def dead $scc, implicit undef $exec_lo",
            "X def early-clobber $agpr3, internal $m0, debug-use $ttmp4, $vgpr2(tied-def 0), $flat_scr",
            "INLINEASM &\"a, $vgpr1 (\", 1 /* a::b, $vgpr2 */, def $vgpr3, undef %4, $vgpr5",
            "SI_CALL CustomRegMask($sgpr1,$sgpr2), <regmask $sgpr3 $sgpr4>, implicit $sgpr0_sgpr1",
            "X $vgpr1,$vgpr2, 0, debug-location !3 :: (load (s32) from %ir.a, $vgpr4), (store (s8))",
            "X $sgpr_null, $sgpr106, $vgpr3_vgpr2, implicit-def undef $vgpr9 :: (load (s32))",
            "$vgpr0 no opcode",
        ] {
            let instruction = Instruction::new(text);
            let expected = instruction.operands().filter_map(|operand| {
                let role = if operand.is_undef() { MentionRole::Ignored } else { MentionRole::Read };
                Some((Register::of(&operand)?, if operand.is_def() { MentionRole::Written } else { role }))
            });
            assert_eq!(
                RegisterMentions::of(&instruction).collect::<Vec<_>>(),
                expected.collect::<Vec<_>>(),
                "{text}"
            );
        }
    }
}
