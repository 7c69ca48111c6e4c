//! The opcodes that lowering writes, and what it reads off an opcode's name.
//!
//! AMDGPU's table takes longer to load than a small file takes to lower, and lacks the opcodes of other
//! releases. So these facts stand here, and the tests below hold them to the table.

use super::registers::Register;
use crate::flow::Control;
use crate::mir::Instruction;
use crate::targets::Release;
use crate::targets::emit::{NewInstruction, NewOperand, Opcode};

macro_rules! opcodes {
    ($(writes $writes:tt, reads $reads:tt: $($name:ident)*;)*) => {
        $($(
            #[allow(non_upper_case_globals)]
            pub const $name: Opcode = Opcode { name: stringify!($name), writes: &$writes, reads: &$reads };
        )*)*
        #[cfg(test)]
        const ALL: &[Opcode] = &[$($($name,)*)*];
    };
}

opcodes! {
    writes [], reads []:
        IMPLICIT_DEF S_NOP S_MOV_B32 S_MOV_B64 S_BITSET0_B32 S_BITSET1_B32 S_GETPC_B64_pseudo
        S_LOAD_DWORDX2_IMM S_LOAD_DWORDX4_IMM
        V_WRITELANE_B32 V_READLANE_B32 SI_SPILL_S32_TO_VGPR SI_RESTORE_S32_FROM_VGPR;
    writes ["scc"], reads []:
        S_ADD_I32 S_ADD_U32 S_SUB_U32 S_AND_B32 S_LSHR_B32 S_NOT_B32 S_NOT_B64 S_BITCMP1_B32;
    writes ["scc"], reads ["scc"]: S_ADDC_U32;
    writes ["mode"], reads ["mode"]: S_SETREG_B32;
    writes ["exec", "scc"], reads ["exec"]:
        S_OR_SAVEEXEC_B32 S_OR_SAVEEXEC_B64 S_XOR_SAVEEXEC_B32 S_XOR_SAVEEXEC_B64;
    writes [], reads ["exec"]:
        V_MOV_B32_e32 V_ADD_U32_e32 V_ADD_U32_e64 V_ADD_CO_U32_e64 V_LSHRREV_B32_e64 V_MAD_U32_U24_e64
        V_READFIRSTLANE_B32 V_ACCVGPR_READ_B32_e64 V_ACCVGPR_WRITE_B32_e64
        SI_SPILL_S32_SAVE SI_SPILL_S32_RESTORE SI_SPILL_V32_SAVE SI_SPILL_V32_RESTORE
        SI_SPILL_A32_SAVE SI_SPILL_A32_RESTORE;
}

/// The move that suits `to`: a VGPR, an SGPR or a pair of them.
pub fn mov<'a>(to: Register, from: impl Into<NewOperand<'a, Register>>) -> NewInstruction<'a, Register> {
    let opcode = if to.is_vector() { V_MOV_B32_e32 } else { sized(to, S_MOV_B32, S_MOV_B64) };
    opcode.to(to).with(from)
}

/// Chooses by the width of an SGPR or a pair.
pub fn sized(register: Register, narrow: Opcode<'static>, wide: Opcode<'static>) -> Opcode<'static> {
    if register.dwords == 1 { narrow } else { wide }
}

/// A file is lowered by today's rules, but in its own release's spelling.
impl Release {
    /// The releases that share its spelling; `None` for today's.
    pub(super) fn old_spelling(self) -> Option<&'static str> {
        match self {
            Self::Llvm14 => Some("14–15"),
            Self::Llvm16 => Some("16–17"),
            Self::Llvm18 => Some("18–19"),
            _ => None,
        }
    }

    pub(super) fn write_lane(self) -> Opcode<'static> {
        if self < Self::Llvm18 { V_WRITELANE_B32 } else { SI_SPILL_S32_TO_VGPR }
    }

    pub(super) fn read_lane(self) -> Opcode<'static> {
        if self < Self::Llvm18 { V_READLANE_B32 } else { SI_RESTORE_S32_FROM_VGPR }
    }
}

/// Decides what an instruction's operands can hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Scalar,
    /// A vector operation in 32 bits, of which only the first source can be other than a VGPR.
    Narrow,
    Wide,
    /// Memory instructions, and vector operations that select or permute their sources.
    Other,
}

impl Encoding {
    pub fn of(opcode: &str) -> Self {
        match (opcode.split_once('_'), opcode.rsplit_once('_')) {
            (Some(("S", _)), _) => Self::Scalar,
            (_, Some((_, "sdwa" | "dpp"))) => Self::Other,
            (Some(("V", _)), Some((_, "e32"))) => Self::Narrow,
            (Some(("V", _)), _) => Self::Wide,
            _ => Self::Other,
        }
    }
}

/// The opcode of an access to scratch memory, taken apart: `SCRATCH_` `LOAD_SHORT_D16` `_SADDR` `_t16`.
#[derive(Clone, Copy)]
pub struct ScratchOpcode<'a> {
    /// Otherwise it is a buffer instruction, which always has a scalar offset.
    pub is_flat: bool,
    pub operation: &'a str,
    pub has_scalar: bool,
    pub has_vector: bool,
    pub suffix: &'a str,
}

impl<'a> ScratchOpcode<'a> {
    /// Only the forms whose address can be a frame index.
    pub fn parse(opcode: &'a str) -> Option<Self> {
        let Some(name) = opcode.strip_prefix("SCRATCH_") else {
            let operation = opcode.strip_prefix("BUFFER_")?.strip_suffix("_OFFEN")?;
            return Some(Self { is_flat: false, operation, has_scalar: true, has_vector: true, suffix: "" });
        };
        let both = name.split_once("_SVS");
        let (operation, suffix) = both.or_else(|| name.split_once("_SADDR"))?;
        Some(Self { is_flat: true, operation, has_scalar: true, has_vector: both.is_some(), suffix })
    }

    /// Which argument that address is.
    pub fn address(self) -> usize {
        usize::from(!self.operation.starts_with("LOAD")) + usize::from(self.is_flat && self.has_vector)
    }

    pub fn name(self) -> String {
        let mode = match (self.is_flat, self.has_scalar, self.has_vector) {
            (false, _, true) => "_OFFEN",
            (false, _, false) => "_OFFSET",
            (true, true, true) => "_SVS",
            (true, true, false) => "_SADDR",
            (true, false, true) => "",
            (true, false, false) => "_ST",
        };
        [if self.is_flat { "SCRATCH_" } else { "BUFFER_" }, self.operation, mode, self.suffix].concat()
    }
}

pub fn control(instruction: &Instruction) -> Control {
    let opcode = instruction.opcode();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| opcode.starts_with(prefix));
    match opcode {
        // This is asked of every instruction, and most are neither scalar nor marked.
        _ if !matches!(opcode.as_bytes(), [b'S' | b'G', ..] | [.., b'm' | b'R']) => Control::Continues,
        "S_BRANCH" | "S_BRANCH_pad_s_nop" | "S_SETPC_B64" | "S_ADD_PC_I64" | "G_BR" => Control::Jump,
        "S_SETPC_B64_return" | "S_CODE_END" | "SI_WHOLE_WAVE_FUNC_RETURN" => Control::Return,
        _ if starts(&["SI_RETURN", "S_ENDPGM", "SI_TCRETURN", "SI_CS_CHAIN_TC"]) => Control::Return,
        "SI_IF" | "SI_ELSE" | "SI_LOOP" | "SI_WATERFALL_LOOP" | "SI_BR_UNDEF" => Control::Terminator,
        "S_CBRANCH_JOIN" | "S_CBRANCH_G_FORK" | "S_CBRANCH_I_FORK" => Control::Continues,
        _ if starts(&["S_CBRANCH", "S_SUBVECTOR_LOOP"]) => Control::Terminator,
        _ if opcode.ends_with("_term") || opcode.ends_with("_TERMINATOR") => Control::Terminator,
        _ => Control::Continues,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::targets::amdgpu::ISA;

    #[test]
    fn the_implicit_operands_are_llvms() {
        for opcode in ALL {
            let info = ISA.instruction(opcode.name).expect(opcode.name);
            let names = |registers: &[_]| registers.iter().map(|&each| ISA.name(each)).collect::<Vec<_>>();
            assert_eq!(names(&info.implicit_writes), opcode.writes, "{}", opcode.name);
            assert_eq!(names(&info.implicit_reads), opcode.reads, "{}", opcode.name);
        }
    }

    #[test]
    fn control_leaves_as_llvm_says() {
        let lists =
            include_str!("../../../tables/amdgpu.txt").lines().filter_map(|line| line.split_once(" : "));
        let names = lists.flat_map(|(_, names)| names.split(' ')).filter(|name| name.starts_with(['S', 'V']));
        let compared = names.map(Instruction::new).inspect(|each| {
            assert_eq!(control(each), crate::targets::shared::control(&ISA, each), "{each}");
        });
        assert!(compared.count() > 5000);
    }
}
