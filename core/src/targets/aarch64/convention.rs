//! Which registers a function must preserve, and which a call does.

use super::registers::{Register, RegisterSet};
use crate::mir::IrFunction;

/// Runs of registers as view, first and last, in the order they are saved from the top of the frame.
#[derive(Clone, Copy, Debug)]
pub struct Convention(&'static [(char, u8, u8)]);

const GENERAL: (char, u8, u8) = ('x', 19, 28);
const LR: (char, u8, u8) = ('x', 30, 30);
const FP: (char, u8, u8) = ('x', 29, 29);
const STANDARD: Convention = Convention(&[GENERAL, LR, FP, ('d', 8, 15)]);

/// The keyword in LLVM IR, the name of the register mask on calls, and the registers.
const CONVENTIONS: [(&str, &str, Convention); 10] = [
    ("", "aapcs", STANDARD),
    ("", "aapcs_thisreturn", STANDARD),
    ("aarch64_vector_pcs", "aavpcs", Convention(&[GENERAL, LR, FP, ('q', 8, 23)])),
    ("preserve_mostcc", "rt_mostregs", Convention(&[GENERAL, LR, FP, ('d', 8, 15), ('x', 9, 15)])),
    ("preserve_allcc", "rt_allregs", Convention(&[GENERAL, LR, FP, ('x', 9, 15), ('q', 8, 31)])),
    ("preserve_nonecc", "noneregs", Convention(&[LR, FP])),
    ("", "aapcs_swifterror", Convention(&[('x', 19, 20), ('x', 22, 28), LR, FP, ('d', 8, 15)])),
    ("", "tls_elf", Convention(&[('x', 1, 29), ('q', 0, 31)])),
    ("", "allregs", Convention(&[('x', 0, 30), ('q', 0, 31)])),
    ("", "noregs", Convention(&[])),
];

impl Convention {
    pub fn of_function(definition: &IrFunction) -> Self {
        let keywords = || definition.header.split('@').next().unwrap_or_default().split(' ');
        let mut named = CONVENTIONS.iter().filter(|(keyword, ..)| !keyword.is_empty());
        named.find(|(keyword, ..)| keywords().any(|word| word == *keyword)).map_or(STANDARD, |row| row.2)
    }

    /// The convention behind a call's `csr_…` operand.
    pub fn of_mask(mask: &str) -> Option<Self> {
        let name = mask.strip_prefix("csr_aarch64_")?;
        CONVENTIONS.iter().find(|(_, own, _)| *own == name).map(|row| row.2)
    }

    pub fn preserved(self) -> impl Iterator<Item = Register> + Clone {
        self.0
            .iter()
            .flat_map(|&(view, first, last)| (first..=last).map(move |number| Register { view, number }))
    }

    /// Whether all of `register` survives: the standard convention keeps `d8` but not `q8`.
    pub fn preserves(self, register: Register) -> bool {
        self.0.iter().any(|&(view, first, last)| {
            let kept = Register { view, number: register.number };
            (first..=last).contains(&register.number)
                && kept.is_general() == register.is_general()
                && kept.bytes() >= register.bytes()
        })
    }

    /// The registers of which nothing survives.
    pub fn clobbered(self) -> RegisterSet {
        RegisterSet::ALL - self.preserved().chain([Register::SP]).collect()
    }
}
