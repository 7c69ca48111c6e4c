//! ARM's register classes.

use crate::report::{Budget, Class, Units};

pub struct Registers;

static CLASSES: [Class; 2] = [
    Class {
        name: "GPR",
        prefix: "r",
        allocatable: 14,
        reason: "r0 to r12 and lr, or one fewer with a frame pointer",
    },
    Class {
        name: "FPR word",
        prefix: "s",
        allocatable: 64,
        reason: "d0 to d31 with NEON, counted in 32-bit halves",
    },
];

impl Budget for Registers {
    fn classes(&self) -> &'static [Class] {
        &CLASSES
    }

    fn physical(&self, name: &str) -> Option<Units> {
        let floating = |(prefix, words): (&str, u32)| {
            let whole = Units::numbered(name, 1, &[prefix])?;
            Units::physical(1, whole.number() * words, whole.count() * words)
        };
        match name {
            "sp" => Some(Units::STACK_POINTER),
            "lr" => Units::physical(0, 14, 1),
            _ => Units::numbered(name, 0, &["r"])
                .or_else(|| [("s", 1), ("d", 2), ("q", 4)].into_iter().find_map(floating)),
        }
    }

    fn virtual_class(&self, name: &str) -> Option<(usize, u32)> {
        let classes = [
            ("gprpair", (0, 2)),
            ("gpr", (0, 1)),
            ("spr", (1, 1)),
            ("dpr", (1, 2)),
            ("qqqqpr", (1, 16)),
            ("qqpr", (1, 8)),
            ("qpr", (1, 4)),
        ];
        classes.into_iter().find(|(part, _)| name.contains(part)).map(|(_, class)| class)
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 4..12 | 14) | (1, 16..32))
    }
}
