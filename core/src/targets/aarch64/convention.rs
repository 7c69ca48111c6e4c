//! Which registers a function must preserve, and which a call does.

use super::platform::Platform;
use super::registers::{Register, RegisterSet};
use crate::isa::{CallingConvention, RegisterRun};
use crate::mir::{Function, IrFunction, LiveIn};

/// Its registers are in the order they are saved from the top of the frame.
pub type Convention = CallingConvention<Register>;

const RECORD: &[RegisterRun<Register>] = &[(Register::LR, 1), (Register::FP, 1)];
const USUAL: &[RegisterRun<Register>] = &[run('x', 19, 28), (Register::LR, 1), (Register::FP, 1)];
const DOUBLES: &[RegisterRun<Register>] = &[run('d', 8, 15)];
const TEMPORARIES: &[RegisterRun<Register>] = &[run('x', 9, 15)];
const APPLE: &[RegisterRun<Register>] = &[(Register::LR, 1), (Register::FP, 1), run('x', 19, 28)];
const ONLY_RECORD: Convention = Convention { masks: &["csr_aarch64_noneregs"], saved: &[RECORD] };
/// For the functions through which C++ reaches a `thread_local`.
const THREAD_LOCAL: &str = "cxx_fast_tlscc";

/// Each with its keyword in LLVM IR, if it has one. The first is the standard.
#[rustfmt::skip]
const CONVENTIONS: [(&str, Convention); 9] = [
    ("", Convention { masks: &["csr_aarch64_aapcs", "csr_aarch64_aapcs_thisreturn"], saved: &[USUAL, DOUBLES] }),
    ("aarch64_vector_pcs", Convention { masks: &["csr_aarch64_aavpcs"], saved: &[USUAL, &[run('q', 8, 23)]] }),
    ("preserve_mostcc", Convention { masks: &["csr_aarch64_rt_mostregs"], saved: &[USUAL, DOUBLES, TEMPORARIES] }),
    ("preserve_allcc", Convention { masks: &["csr_aarch64_rt_allregs"], saved: &[USUAL, TEMPORARIES, &[run('q', 8, 31)]] }),
    ("preserve_nonecc", ONLY_RECORD),
    ("", Convention { masks: &["csr_aarch64_aapcs_swifterror"], saved: &[&[run('x', 19, 20), run('x', 22, 28)], RECORD, DOUBLES] }),
    ("", Convention { masks: &["csr_aarch64_tls_elf"], saved: &[&[run('x', 1, 29), run('q', 0, 31)]] }),
    ("", Convention { masks: &["csr_aarch64_allregs"], saved: &[&[run('x', 0, 30), run('q', 0, 31)]] }),
    ("", Convention { masks: &["csr_aarch64_noregs"], saved: &[] }),
];

/// Those that Apple's systems have instead, or besides.
#[rustfmt::skip]
const APPLE_CONVENTIONS: [(&str, Convention); 8] = [
    ("", Convention { masks: &["csr_darwin_aarch64_aapcs", "csr_darwin_aarch64_aapcs_thisreturn"], saved: &[APPLE, DOUBLES] }),
    ("aarch64_vector_pcs", Convention { masks: &["csr_darwin_aarch64_aavpcs"], saved: &[APPLE, &[run('q', 8, 23)]] }),
    ("preserve_mostcc", Convention { masks: &["csr_darwin_aarch64_rt_mostregs"], saved: &[APPLE, DOUBLES, TEMPORARIES] }),
    ("preserve_allcc", Convention { masks: &["csr_darwin_aarch64_rt_allregs"], saved: &[APPLE, TEMPORARIES, &[run('q', 8, 31)]] }),
    ("preserve_nonecc", ONLY_RECORD),
    (THREAD_LOCAL, Convention { masks: &["csr_darwin_aarch64_cxx_tls"], saved: &[APPLE, DOUBLES, &[run('x', 1, 8), run('x', 10, 14), run('d', 0, 7), run('d', 16, 31)]] }),
    ("", Convention { masks: &["csr_darwin_aarch64_aapcs_swifterror"], saved: &[RECORD, &[run('x', 19, 20), run('x', 22, 28)], DOUBLES] }),
    ("", Convention { masks: &["csr_darwin_aarch64_tls"], saved: &[&[run('x', 1, 15), run('x', 18, 29), run('q', 0, 31)]] }),
];

const fn run(view: char, first: u8, last: u8) -> RegisterRun<Register> {
    (Register { view, number: first }, last - first + 1)
}

impl Convention {
    pub fn of_function(function: &Function, definition: &IrFunction, platform: Platform) -> Self {
        let all: &[_] = if platform.is_apple { &APPLE_CONVENTIONS } else { &CONVENTIONS };
        let keywords = || definition.header.split('@').next().unwrap_or_default().split(' ');
        let mut named = all.iter().filter(|(keyword, _)| !keyword.is_empty());
        let is_given =
            |name| function.blocks().first().is_some_and(|entry| entry.live_ins.contains(&LiveIn::new(name)));
        match named.find(|(keyword, _)| keywords().any(|word| word == *keyword)) {
            // MIR does not record that the register allocator has saved the others, but it was given them.
            Some((THREAD_LOCAL, _)) if is_given("d31") => ONLY_RECORD,
            found => found.unwrap_or(&all[0]).1,
        }
    }

    /// The convention behind a call's `csr_…` operand.
    pub fn of_mask(mask: &str) -> Option<Self> {
        CONVENTIONS
            .iter()
            .chain(&APPLE_CONVENTIONS)
            .map(|row| row.1)
            .find(|convention| convention.masks.contains(&mask))
    }

    /// Whether all of `register` survives: the standard convention keeps `d8` but not `q8`.
    pub fn preserves(self, register: Register) -> bool {
        self.saved.iter().copied().flatten().any(|&(first, count)| {
            (first.number..first.number + count).contains(&register.number)
                && first.is_general() == register.is_general()
                && first.bytes() >= register.bytes()
        })
    }

    /// The register that Mach-O saves together with this one: they pair off in order, each with its own kind.
    pub fn partner(self, register: Register) -> Option<Register> {
        let mut all = self.preserved().peekable();
        while let Some(first) = all.next() {
            match all.next_if(|second| second.view == first.view) {
                second if first == register => return second,
                Some(second) if second == register => return Some(first),
                _ => {}
            }
        }
        None
    }

    /// The registers of which nothing survives.
    pub fn clobbered(self) -> RegisterSet {
        !self.preserved().chain([Register::SP]).collect::<RegisterSet>()
    }
}

#[test]
fn the_conventions_are_llvms() {
    let isa = &super::ISA;
    for (_, convention) in CONVENTIONS.into_iter().chain(APPLE_CONVENTIONS) {
        let mask = isa.mask(convention.masks[0]).unwrap();
        for register in (0..31).flat_map(|number| ['x', 'd', 'q'].map(|view| Register { view, number })) {
            let is_kept = mask.contains(isa.register(&register.name()).unwrap());
            assert_eq!(convention.preserves(register), is_kept, "{register} in {}", convention.masks[0]);
        }
    }
}
