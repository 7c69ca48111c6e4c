//! What an operand of an ordinary instruction can hold. Its encoding decides.

use crate::mir::{Draft, Operand, OperandKind};
use crate::targets::amdgpu::opcodes::{Encoding, ScratchOpcode};
use crate::targets::amdgpu::registers::Register;
use crate::targets::amdgpu::subtarget::{Subtarget, is_inline};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceKind {
    Constant(i64),
    Scalar,
    Vector,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Accepts {
    /// An SGPR or a constant.
    Scalar,
    ScalarRegister,
    VectorRegister,
    /// Either register, within the limit on scalar reads, or a constant.
    Any {
        literal: bool,
    },
}

impl SourceKind {
    pub fn of(text: &str) -> Option<Self> {
        let operand = Operand::parse(text);
        match operand.kind {
            OperandKind::Immediate(value) => Some(Self::Constant(value)),
            OperandKind::Physical(_) if Register::of(&operand).is_some_and(Register::is_vector) => {
                Some(Self::Vector)
            }
            OperandKind::Physical(_) => Some(Self::Scalar),
            _ => None,
        }
    }
}

pub fn is_scalar_only(draft: &Draft, at: usize) -> bool {
    matches!(accepts(draft, at, false), Accepts::Scalar | Accepts::ScalarRegister)
}

/// Whether argument `at` could be `value`, given the others. Unresolved frame indices do not count.
pub fn can_hold(subtarget: &Subtarget, draft: &Draft, at: usize, value: SourceKind) -> bool {
    let others =
        draft.arguments[..at].iter().chain(&draft.arguments[at + 1..]).map(|text| Operand::parse(text));
    let (mut literals, mut scalars) = (Vec::new(), Vec::new());
    for operand in others.filter(|operand| !operand.is_def()) {
        match operand.kind {
            OperandKind::Immediate(other) if !is_inline(other) && value != SourceKind::Constant(other) => {
                literals.push(operand.value)
            }
            OperandKind::Other => literals.push(operand.value),
            OperandKind::Physical(name)
                if operand.is_implicit() && !name.starts_with("vcc") && name != "m0" => {}
            OperandKind::Physical(name)
                if SourceKind::of(operand.text) == Some(SourceKind::Scalar) && !scalars.contains(&name) =>
            {
                scalars.push(name)
            }
            _ => {}
        }
    }
    let bus_is_free = literals.len().min(1) + scalars.len() < subtarget.scalar_reads();
    match (accepts(draft, at, subtarget.has_wide_literals()), value) {
        (Accepts::Scalar | Accepts::Any { .. }, SourceKind::Constant(value)) if is_inline(value) => true,
        (Accepts::Scalar, SourceKind::Constant(_)) => literals.is_empty(),
        (Accepts::Any { literal }, SourceKind::Constant(_)) => literal && literals.is_empty() && bus_is_free,
        (Accepts::Scalar | Accepts::ScalarRegister, SourceKind::Scalar)
        | (Accepts::VectorRegister | Accepts::Any { .. }, SourceKind::Vector) => true,
        (Accepts::Any { .. }, SourceKind::Scalar) => bus_is_free,
        _ => false,
    }
}

fn accepts(draft: &Draft, at: usize, wide_literals: bool) -> Accepts {
    let opcode = draft.opcode.as_str();
    let is_scalar_address = ScratchOpcode::parse(opcode).is_some_and(|it| it.is_flat && it.address() == at);
    match (opcode, Encoding::of(opcode)) {
        ("V_READFIRSTLANE_B32" | "V_READLANE_B32", _) if at == 0 => Accepts::VectorRegister,
        ("V_READLANE_B32" | "V_WRITELANE_B32", _) => Accepts::ScalarRegister,
        ("V_ACCVGPR_WRITE_B32_e64", _) => Accepts::Any { literal: false },
        _ if is_scalar_address => Accepts::ScalarRegister,
        (_, Encoding::Scalar) => Accepts::Scalar,
        (_, Encoding::Narrow) if at == 0 => Accepts::Any { literal: true },
        (_, Encoding::Wide) => Accepts::Any { literal: wide_literals },
        (_, Encoding::Narrow | Encoding::Other) => Accepts::VectorRegister,
    }
}
