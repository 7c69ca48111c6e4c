//! MIPS's register classes.

use crate::report::{Budget, Class, Units};

pub struct Registers;

static CLASSES: [Class; 2] = [
    Class { name: "GPR", prefix: "$", allocatable: 28, reason: "32 less $zero, $k0, $k1 and $sp" },
    Class { name: "FPR", prefix: "$f", allocatable: 32, reason: "$f0 to $f31" },
];

const NAMES: &str =
    "zero at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp fp ra";

impl Budget for Registers {
    fn classes(&self) -> &'static [Class] {
        &CLASSES
    }

    /// MIR uses the ABI's names, and assembly mostly numbers.
    fn physical(&self, name: &str) -> Option<Units> {
        // Where the floating-point registers are 32 bits wide, `d1` is `f2` and `f3`.
        if let Some(double) = name.strip_prefix('d').and_then(|number| number.parse::<u8>().ok()) {
            return Units::physical(1, 2 * u32::from(double), 2);
        }
        let name = name.trim_end_matches("_64");
        match name.parse().ok().or_else(|| NAMES.split(' ').position(|known| known == name)) {
            Some(0 | 32..) => None,
            Some(29) => Some(Units::STACK_POINTER),
            Some(number) => Units::physical(0, number as u32, 1),
            None => Units::numbered(name, 1, &["f", "d", "w"]),
        }
    }

    fn virtual_class(&self, name: &str) -> Option<(usize, u32)> {
        let class = [name.starts_with("gpr"), name.contains("fgr") || name.starts_with("msa128")]
            .iter()
            .position(|&is| is)?;
        Some((class, if name.starts_with("afgr64") { 2 } else { 1 }))
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        matches!((register.class(), register.number()), (0, 16..24 | 28..) | (1, 20..))
    }
}
