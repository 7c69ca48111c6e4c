//! Which registers a function must preserve, and which a call does.

use super::registers::{Register, RegisterSet};
use crate::isa::{CallingConvention, Run};
use crate::mir::IrFunction;

/// Its registers are in the order they are saved from the top of the frame.
pub type Convention = CallingConvention<Register>;

const RECORD: &[Run<Register>] = &[(Register::LR, 1), (Register::FP, 1)];
const USUAL: &[Run<Register>] = &[run('x', 19, 28), (Register::LR, 1), (Register::FP, 1)];
const DOUBLES: &[Run<Register>] = &[run('d', 8, 15)];
const TEMPORARIES: &[Run<Register>] = &[run('x', 9, 15)];

/// Each with its keyword in LLVM IR, if it has one. The first is the standard.
#[rustfmt::skip]
const CONVENTIONS: [(&str, Convention); 9] = [
    ("", Convention { masks: &["csr_aarch64_aapcs", "csr_aarch64_aapcs_thisreturn"], saved: &[USUAL, DOUBLES] }),
    ("aarch64_vector_pcs", Convention { masks: &["csr_aarch64_aavpcs"], saved: &[USUAL, &[run('q', 8, 23)]] }),
    ("preserve_mostcc", Convention { masks: &["csr_aarch64_rt_mostregs"], saved: &[USUAL, DOUBLES, TEMPORARIES] }),
    ("preserve_allcc", Convention { masks: &["csr_aarch64_rt_allregs"], saved: &[USUAL, TEMPORARIES, &[run('q', 8, 31)]] }),
    ("preserve_nonecc", Convention { masks: &["csr_aarch64_noneregs"], saved: &[RECORD] }),
    ("", Convention { masks: &["csr_aarch64_aapcs_swifterror"], saved: &[&[run('x', 19, 20), run('x', 22, 28)], RECORD, DOUBLES] }),
    ("", Convention { masks: &["csr_aarch64_tls_elf"], saved: &[&[run('x', 1, 29), run('q', 0, 31)]] }),
    ("", Convention { masks: &["csr_aarch64_allregs"], saved: &[&[run('x', 0, 30), run('q', 0, 31)]] }),
    ("", Convention { masks: &["csr_aarch64_noregs"], saved: &[] }),
];

const fn run(view: char, first: u8, last: u8) -> Run<Register> {
    (Register { view, number: first }, last - first + 1)
}

impl Convention {
    pub fn of_function(definition: &IrFunction) -> Self {
        let keywords = || definition.header.split('@').next().unwrap_or_default().split(' ');
        let mut named = CONVENTIONS.iter().filter(|(keyword, _)| !keyword.is_empty());
        named.find(|(keyword, _)| keywords().any(|word| word == *keyword)).unwrap_or(&CONVENTIONS[0]).1
    }

    /// The convention behind a call's `csr_…` operand.
    pub fn of_mask(mask: &str) -> Option<Self> {
        CONVENTIONS.iter().map(|row| row.1).find(|convention| convention.masks.contains(&mask))
    }

    /// Whether all of `register` survives: the standard convention keeps `d8` but not `q8`.
    pub fn preserves(self, register: Register) -> bool {
        self.saved.iter().copied().flatten().any(|&(first, count)| {
            (first.number..first.number + count).contains(&register.number)
                && first.is_general() == register.is_general()
                && first.bytes() >= register.bytes()
        })
    }

    /// The registers of which nothing survives.
    pub fn clobbered(self) -> RegisterSet {
        !self.preserved().chain([Register::SP]).collect::<RegisterSet>()
    }
}

#[test]
fn the_conventions_are_llvms() {
    let isa = &super::ISA;
    for (_, convention) in CONVENTIONS {
        let mask = isa.mask(convention.masks[0]).unwrap();
        for register in (0..31).flat_map(|number| ['x', 'd', 'q'].map(|view| Register { view, number })) {
            let is_kept = mask.contains(isa.register(&register.name()).unwrap());
            assert_eq!(convention.preserves(register), is_kept, "{register} in {}", convention.masks[0]);
        }
    }
}
