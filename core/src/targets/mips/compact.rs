//! Chooses the compact form of a branch, which has no delay slot.

use super::branch::{Conditional, Jump, is_zero};
use super::reason::{Obstacle, Reason};
use crate::mir::{Draft, Instruction, Operand};

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// Release 6 has compact forms of most branches, unless they are switched off.
    pub is_r6: bool,
    /// microMIPS has them for tests of equality with zero and for jumps to a register.
    pub is_micro: bool,
    /// The 2016 code noticed `$zero` only as the second operand of `BEQ` and `BNE`.
    pub sees_only_second_operand: bool,
}

const CLOBBERS_AT: &str = "implicit-def $at";

pub fn form(instruction: &Instruction, rules: Rules) -> Result<(Draft, Reason), Obstacle> {
    match (Conditional::read(instruction), Jump::read(instruction.opcode())) {
        (Some(branch), _) => conditional(instruction, &branch, rules),
        (_, Some((jump, _, is_wide))) => unconditional(instruction, jump, is_wide, rules),
        _ => Err(Obstacle::NoForm),
    }
}

/// A real branch for a macro whose outcome is constant, as a macro may not follow a compact branch.
pub fn stand_in(instruction: &Instruction, is_taken: bool) -> Option<Draft> {
    Conditional::read(instruction).filter(Conditional::is_macro)?;
    let explicit = vec!["$zero", "$zero", instruction.operand(2)?.text];
    Some(rebuild(instruction, if is_taken { "BEQ" } else { "BNE" }.to_owned(), explicit, Some(CLOBBERS_AT)))
}

fn conditional(
    instruction: &Instruction,
    branch: &Conditional,
    rules: Rules,
) -> Result<(Draft, Reason), Obstacle> {
    let Conditional { test, left, right, suffix, .. } = *branch;
    let is_repeated = right.is_some_and(|right| right.kind == left.kind);
    let is_noticed =
        !rules.sees_only_second_operand || right.is_none() || test.is_equality() && !is_zero(&left);
    let against_zero = if is_noticed { branch.against_zero() } else { None };
    let is_short =
        (rules.is_micro || suffix == "_MM") && against_zero.is_some_and(|(test, _)| test.is_equality());
    if !is_short && (!rules.is_r6 || suffix == "_MM") {
        return Err(Obstacle::NoForm);
    }
    if let Some(is_taken) = branch.outcome()
        && (is_repeated || !rules.sees_only_second_operand)
    {
        return Err(Obstacle::ConstantOutcome { is_taken });
    }
    let suffix = if is_short { "_MM" } else { suffix };
    let (opcode, registers): (_, Vec<Operand>) = match against_zero {
        Some((test, register)) => (format!("B{}ZC{suffix}", test.letters()), vec![register]),
        None => (format!("B{}C{suffix}", test.letters()), [left].into_iter().chain(right).collect()),
    };
    let reason = match (against_zero, right) {
        _ if registers.iter().any(is_zero) => Reason::ZeroOverlooked,
        (Some((now, register)), Some(_)) => Reason::ZeroDropped {
            register: register.value.to_owned(),
            test: now.symbol(),
            test_before: is_zero(&left).then(|| test.symbol()),
        },
        _ => Reason::Compact,
    };
    let target =
        instruction.arguments().filter(|operand| !operand.is_implicit() && operand.physical().is_none());
    let explicit = registers.into_iter().chain(target).map(|operand| operand.text).collect();
    Ok((rebuild(instruction, opcode, explicit, Some(CLOBBERS_AT)), reason))
}

fn unconditional(
    instruction: &Instruction,
    jump: Jump,
    is_wide: bool,
    rules: Rules,
) -> Result<(Draft, Reason), Obstacle> {
    let is_short =
        rules.is_micro && matches!(instruction.opcode(), "JR" | "PseudoReturn" | "PseudoIndirectBranch");
    let (opcode, takes_offset, clobber) = match jump {
        _ if is_short => ("JRC16_MM", false, None),
        _ if !rules.is_r6 => return Err(Obstacle::NoForm),
        Jump::Branch => ("BC", false, None),
        Jump::BranchAndLink => ("BALC", false, Some("implicit-def $ra")),
        Jump::Register => (if is_wide { "JIC64" } else { "JIC" }, true, Some(CLOBBERS_AT)),
        Jump::RegisterAndLink => (if is_wide { "JIALC64" } else { "JIALC" }, true, None),
    };
    let mut explicit: Vec<_> =
        instruction.arguments().filter(|each| !each.is_implicit()).map(|each| each.text).collect();
    // The hint that names the callee goes before the register mask.
    explicit.sort_by_key(|operand| operand.starts_with("csr_"));
    if takes_offset {
        explicit.insert(explicit.len().min(1), "0");
    }
    let reason = if takes_offset { Reason::RegisterJump } else { Reason::Compact };
    Ok((rebuild(instruction, opcode.to_owned(), explicit, clobber), reason))
}

/// The new opcode's own clobber comes first, and then all the implicit operands of the old one.
fn rebuild(instruction: &Instruction, opcode: String, explicit: Vec<&str>, clobber: Option<&str>) -> Draft {
    let implicit = instruction.arguments().filter(Operand::is_implicit).map(|operand| operand.text);
    let arguments = explicit.into_iter().chain(clobber).chain(implicit).map(str::to_owned).collect();
    Draft { opcode, arguments, ..Draft::from(instruction) }
}
