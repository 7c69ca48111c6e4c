//! The registers of targets that spillscope reads but does not lower.

use super::{Budget, Class, Units};
use crate::mir::Function;
use crate::targets::Config;

/// The registers of the configuration's target, if they are known.
pub(crate) fn budget_for(config: &Config) -> Option<&'static dyn Budget> {
    let architecture = config.triple.value.split('-').next().unwrap_or_default();
    match architecture {
        "x86_64" | "x86-64" | "amd64" => Some(&X86),
        "riscv32" | "riscv64" => Some(&RiscV),
        _ => config.target?.budget(),
    }
}

/// The triple of such a target, if an instruction gives it away.
pub(crate) fn recognise(function: &Function) -> Option<&'static str> {
    function.instructions().find_map(|(_, instruction)| match instruction.opcode() {
        "RET64" | "JCC_1" | "JMP_1" => Some("x86_64"),
        "PseudoRET" | "PseudoBR" | "PseudoCALL" | "PseudoTAIL" | "ADDIW" => Some("riscv64"),
        _ => ["$eflags", "$rsp", "$rdi", "$edi", "$eax"]
            .iter()
            .any(|name| instruction.text().contains(name))
            .then_some("x86_64"),
    })
}

struct X86;

const X86_NAMES: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
static X86_CLASSES: [Class; 3] = [
    Class {
        name: "GPR",
        prefix: "r",
        allocatable: 15,
        reason: "16 less rsp, or 14 with a frame pointer; only 6 survive a call",
    },
    Class {
        name: "Vector",
        prefix: "xmm",
        allocatable: 16,
        reason: "xmm0 to xmm15, or 32 with AVX-512; none survives a System V call",
    },
    Class { name: "Mask", prefix: "k", allocatable: 8, reason: "k0 to k7" },
];

impl Budget for X86 {
    fn classes(&self) -> &'static [Class] {
        &X86_CLASSES
    }

    fn physical(&self, name: &str) -> Option<Units> {
        let stem = name.strip_prefix(['r', 'e']).unwrap_or(name);
        let is_part = |word: &&str| {
            stem == *word
                || name.strip_suffix(['l', 'h']).is_some_and(|rest| rest == word.trim_end_matches('x'))
        };
        match X86_NAMES.iter().position(is_part) {
            Some(4) => Some(Units::STACK_POINTER),
            Some(number) => Units::physical(0, number as u32, 1),
            None => Units::numbered(name.trim_end_matches(['d', 'w', 'b']), 0, &["r"])
                .or_else(|| Units::numbered(name, 1, &["xmm", "ymm", "zmm"]))
                .or_else(|| Units::numbered(name, 2, &["k"])),
        }
    }

    fn virtual_class(&self, name: &str) -> Option<(usize, u32)> {
        match name.get(..2)? {
            "gr" => Some((0, 1)),
            "vr" | "fr" => Some((1, 1)),
            "vk" => Some((2, 1)),
            _ => None,
        }
    }

    fn name(&self, class: usize, number: u32) -> String {
        let named = X86_NAMES.get(number as usize).filter(|_| class == 0);
        named.map_or_else(|| format!("{}{number}", X86_CLASSES[class].prefix), |name| format!("r{name}"))
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 3 | 5 | 12..16) | (1, 8..16))
    }
}

struct RiscV;

const RISCV_INTEGERS: &str =
    "zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6";
const RISCV_FLOATS: &str = "ft0 ft1 ft2 ft3 ft4 ft5 ft6 ft7 fs0 fs1 fa0 fa1 fa2 fa3 fa4 fa5 fa6 fa7 fs2 fs3 fs4 fs5 fs6 fs7 fs8 fs9 fs10 fs11 ft8 ft9 ft10 ft11";
static RISCV_CLASSES: [Class; 3] = [
    Class {
        name: "GPR",
        prefix: "x",
        allocatable: 28,
        reason: "32 less zero, sp, gp and tp; only s0 to s11 survive a call",
    },
    Class { name: "FPR", prefix: "f", allocatable: 32, reason: "f0 to f31; only fs0 to fs11 survive a call" },
    Class { name: "Vector", prefix: "v", allocatable: 32, reason: "v0 to v31" },
];

impl Budget for RiscV {
    fn classes(&self) -> &'static [Class] {
        &RISCV_CLASSES
    }

    /// MIR uses numbers, as in `x10`, `f10_d` and `v8m2`, and assembly the ABI's names.
    fn physical(&self, name: &str) -> Option<Units> {
        let (name, group) = name.split_once('m').map_or((name, Some(1)), |(name, group)| {
            (name, group.get(..1).and_then(|digit| digit.parse().ok()))
        });
        let named = |class: usize| {
            Units::physical(
                class,
                [RISCV_INTEGERS, RISCV_FLOATS][class].split(' ').position(|known| known == name)? as u32,
                1,
            )
        };
        let units = (0..3)
            .find_map(|class| Units::numbered(name, class, &[RISCV_CLASSES[class].prefix]))
            .or_else(|| (0..2).find_map(named))?;
        match (units.class(), units.number()) {
            (0, 0) => None,
            (0, 2) => Some(Units::STACK_POINTER),
            (class, number) => Units::physical(class, number, units.count() * group?),
        }
    }

    fn virtual_class(&self, name: &str) -> Option<(usize, u32)> {
        let digit_after = |mark| {
            name.split_once(mark).and_then(|(_, rest)| rest.chars().next()?.to_digit(10)).unwrap_or(1).max(1)
        };
        match name.get(..2)? {
            "gp" => Some((0, 1)),
            "fp" => Some((1, 1)),
            "vr" => Some((2, digit_after('n') * digit_after('m'))),
            "vm" => Some((2, 1)),
            _ => None,
        }
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 1) | (0 | 1, 8 | 9 | 18..28))
    }
}
