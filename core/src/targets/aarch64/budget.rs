//! AArch64's register classes.

use crate::report::{Budget, Class, Units};

pub struct Registers;

static CLASSES: [Class; 3] = [
    Class {
        name: "GPR",
        prefix: "x",
        allocatable: 30,
        reason: "x0 to x30 less the frame pointer; only x19 to x28 survive a call",
    },
    Class {
        name: "FPR",
        prefix: "v",
        allocatable: 32,
        reason: "v0 to v31; only the low halves of v8 to v15 survive a call",
    },
    Class { name: "Predicate", prefix: "p", allocatable: 16, reason: "p0 to p15" },
];

impl Budget for Registers {
    fn classes(&self) -> &'static [Class] {
        &CLASSES
    }

    fn physical(&self, name: &str) -> Option<Units> {
        match name {
            "sp" | "wsp" => Some(Units::STACK_POINTER),
            "fp" => Units::physical(0, 29, 1),
            "lr" => Units::physical(0, 30, 1),
            _ => Units::numbered(name, 0, &["x", "w"])
                .or_else(|| Units::numbered(name, 1, &["q", "d", "s", "h", "b", "v", "z"]))
                .or_else(|| Units::numbered(name, 2, &["p", "pn"])),
        }
    }

    fn virtual_class(&self, name: &str) -> Option<(usize, u32)> {
        let first = name.split('_').next()?;
        match first {
            "dd" | "ddd" | "dddd" | "qq" | "qqq" | "qqqq" => Some((1, first.len() as u32)),
            "zpr2" | "zpr3" | "zpr4" => Some((1, first[3..].parse().ok()?)),
            _ if first.contains("seqpairs") => Some((0, 2)),
            _ if first.contains("gpr") => Some((0, 1)),
            _ if first.starts_with("fpr") || first.starts_with("zpr") => Some((1, 1)),
            _ => (first.starts_with("ppr") || first.starts_with("pnr")).then_some((2, 1)),
        }
    }

    fn sub_register(&self, name: &str) -> Option<(u32, u32)> {
        Some((name.get(1..)?.strip_prefix("sub")?.parse::<u8>().ok()?.into(), 1))
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 19..) | (1, 8..24) | (2, 4..))
    }
}
