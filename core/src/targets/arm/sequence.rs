//! Chooses the instructions that load the guard.

use serde::Serialize;

use super::subtarget::{InstructionSet, Relocation, Subtarget, Symbol};

/// How an address gets into a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Literal,
    RelativeLiteral,
    Halves,
    RelativeHalves,
}

#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    pub method: Method,
    pub is_indirect: bool,
    pub address: &'static str,
    pub load: &'static str,
    /// What goes before the symbol.
    pub flag: &'static str,
}

/// Computes the address of a table entry and loads it, in one pseudo-instruction.
pub const FUSED: &str = "MOV_ga_pcrel_ldr";
pub const VIA_GOT: &str = "target-flags(arm-got) ";
pub const VIA_POINTER: &str = "target-flags(arm-nonlazy) ";

/// For each instruction set: the opcode for each [`Method`] in order, and the load.
/// Thumb-1 has no `movt`, so it is never asked for halves.
pub const OPCODES: [([&str; 4], &str); 3] = [
    (["LDRLIT_ga_abs", "LDRLIT_ga_pcrel", "MOVi32imm", "MOV_ga_pcrel"], "LDRi12"),
    (["tLDRLIT_ga_abs", "tLDRLIT_ga_pcrel", "", ""], "tLDRi"),
    (["tLDRLIT_ga_abs", "t2LDRLIT_ga_pcrel", "t2MOVi32imm", "t2MOV_ga_pcrel"], "t2LDRi12"),
];

impl Sequence {
    pub fn choose(subtarget: &Subtarget, symbol: Symbol) -> Self {
        let (set, is_indirect) = (subtarget.instruction_set, subtarget.is_indirect(symbol));
        let method = match (subtarget.uses_movt, subtarget.relocation == Relocation::Pic) {
            // ELF reaches a GOT entry only through a literal, and Thumb-1 looks at nothing but the symbol.
            _ if !symbol.is_local && (!subtarget.is_mach_o || set == InstructionSet::Thumb1) => {
                Method::RelativeLiteral
            }
            _ if set == InstructionSet::Thumb1 => Method::Literal,
            (false, false) => Method::Literal,
            (false, true) => Method::RelativeLiteral,
            (true, false) => Method::Halves,
            (true, true) => Method::RelativeHalves,
        };
        let (addresses, load) = OPCODES[set as usize];
        let fuses = is_indirect && method == Method::RelativeHalves && set == InstructionSet::Arm;
        let flag = match (subtarget.is_mach_o, is_indirect) {
            (true, _) => VIA_POINTER,
            (false, true) => VIA_GOT,
            (false, false) => "",
        };
        Self {
            method,
            is_indirect,
            address: if fuses { FUSED } else { addresses[method as usize] },
            load,
            flag,
        }
    }

    pub fn is_fused(&self) -> bool {
        self.address == FUSED
    }
}
