//! What an operand of an ordinary instruction can hold. There is no opcode table: the encoding
//! that an opcode's name gives away decides.

use crate::mir::{Draft, Operand, OperandKind};
use crate::targets::amdgpu::registers::Register;
use crate::targets::amdgpu::subtarget::{Subtarget, is_inline};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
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

impl Value {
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
pub fn can_hold(subtarget: &Subtarget, draft: &Draft, at: usize, value: Value) -> bool {
    let others = draft
        .arguments
        .iter()
        .enumerate()
        .filter(|(position, _)| *position != at)
        .map(|(_, text)| Operand::parse(text));
    let (mut literals, mut scalars) = (Vec::new(), Vec::new());
    for operand in others.filter(|operand| !operand.is_def()) {
        match operand.kind {
            OperandKind::Immediate(other) if !is_inline(other) && value != Value::Constant(other) => {
                literals.push(operand.value)
            }
            OperandKind::Other => literals.push(operand.value),
            OperandKind::Physical(name)
                if Value::of(operand.text) == Some(Value::Scalar) && !scalars.contains(&name) =>
            {
                scalars.extend(
                    (!operand.is_implicit() || name.starts_with("vcc") || name == "m0").then_some(name),
                );
            }
            _ => {}
        }
    }
    let bus_is_free = literals.len().min(1) + scalars.len() < subtarget.scalar_reads();
    match (accepts(draft, at, subtarget.has_wide_literals()), value) {
        (Accepts::Scalar | Accepts::Any { .. }, Value::Constant(value)) if is_inline(value) => true,
        (Accepts::Scalar, Value::Constant(_)) => literals.is_empty(),
        (Accepts::Any { literal }, Value::Constant(_)) => literal && literals.is_empty() && bus_is_free,
        (Accepts::Scalar | Accepts::ScalarRegister, Value::Scalar)
        | (Accepts::VectorRegister | Accepts::Any { .. }, Value::Vector) => true,
        (Accepts::Any { .. }, Value::Scalar) => bus_is_free,
        _ => false,
    }
}

fn accepts(draft: &Draft, at: usize, wide_literals: bool) -> Accepts {
    let opcode = draft.opcode.as_str();
    match opcode {
        "V_READFIRSTLANE_B32" | "V_READLANE_B32" if at == 0 => Accepts::VectorRegister,
        "V_READLANE_B32" | "V_WRITELANE_B32" => Accepts::ScalarRegister,
        "V_ACCVGPR_WRITE_B32_e64" => Accepts::Any { literal: false },
        _ if opcode.starts_with("S_") => Accepts::Scalar,
        _ if scalar_address(draft) == Some(at) => Accepts::ScalarRegister,
        _ if !opcode.starts_with("V_") || opcode.ends_with("_sdwa") || opcode.ends_with("_dpp") => {
            Accepts::VectorRegister
        }
        _ if opcode.ends_with("_e32") && at == 0 => Accepts::Any { literal: true },
        _ if opcode.ends_with("_e32") => Accepts::VectorRegister,
        _ => Accepts::Any { literal: wide_literals },
    }
}

/// Which argument of a `SCRATCH_*` instruction is its scalar address. The offset follows it.
pub fn scalar_address(draft: &Draft) -> Option<usize> {
    let name = draft.opcode.strip_prefix("SCRATCH_")?;
    let data = usize::from(name.starts_with("STORE"));
    if name.contains("_SVS") { Some(data + 1) } else { name.contains("_SADDR").then_some(data) }
}
