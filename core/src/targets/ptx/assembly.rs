//! Prints an instruction as PTX. The opcode spells the mnemonic: `SETPLTS32rr` is `setp.lt.s32`.

use super::DECLARE;
use super::instruction::{ExplicitOperands, Predicate, spill_class};
use super::registers::{I32, PtxClass, declared_type, split};
use crate::mir::{Instruction, Operand, OperandKind};

const TYPES: [&str; 15] =
    ["PRED", "U8", "S8", "B8", "U16", "S16", "B16", "U32", "S32", "B32", "F32", "U64", "S64", "B64", "F64"];
/// The operations whose names go on with a modifier, as `MULLO` and `LDGLOBAL` do.
const MODIFIED: [&str; 5] = ["SETP", "MUL", "MAD", "LD", "ST"];

/// `None` for a pseudo-instruction, which PTX has no words for.
pub fn print(instruction: &Instruction) -> Option<String> {
    let ExplicitOperands { operands, predicate } = ExplicitOperands::of(instruction);
    let words: Vec<String> = operands.iter().map(operand).collect();
    let opcode = instruction.opcode().trim_end_matches(|kind: char| kind.is_ascii_lowercase());
    let statement = match (opcode, &words[..]) {
        (DECLARE, [name, _]) => format!(".reg {} {name}", declared_type(operands[1].immediate()?)),
        ("BRA", [target]) => format!("bra {target}"),
        ("RET", [value]) => {
            let class = PtxClass::of(&operands[0]).unwrap_or(I32);
            format!("mov.{} %ret, {value}; {}ret", class.type_name.to_lowercase(), guard(&predicate))
        }
        ("RET" | "EXIT", []) => opcode.to_lowercase(),
        ("CALL", [result, callee, arguments @ ..]) if operands[0].is_def() => {
            format!("call ({result}), {callee}, ({})", arguments.join(", "))
        }
        ("CALL", [callee, arguments @ ..]) => format!("call {callee}, ({})", arguments.join(", ")),
        (_, [value, number]) if opcode.starts_with("LDPARAM") => {
            format!("{} {value}, [param{number}]", mnemonic(opcode)?)
        }
        (_, [value, base, offset]) if opcode.starts_with("LD") => {
            format!("{} {value}, [{base}+{offset}]", mnemonic(opcode)?)
        }
        (_, [value, base, offset]) if opcode.starts_with("ST") => {
            format!("{} [{base}+{offset}], {value}", mnemonic(opcode)?)
        }
        _ => format!("{} {}", mnemonic(opcode)?, words.join(", ")),
    };
    Some(format!("{}{statement};", guard(&predicate)))
}

fn guard(predicate: &Predicate) -> String {
    match predicate {
        Predicate::Always => String::new(),
        Predicate::When { register, is_negated } => {
            format!("@{}{} ", if *is_negated { "!" } else { "" }, register.replace('$', "%"))
        }
    }
}

fn mnemonic(opcode: &str) -> Option<String> {
    if let Some(class) = spill_class(opcode) {
        return Some(format!("mov.{}", class.type_name.to_lowercase()));
    }
    let (mut name, mut pieces) = (opcode, Vec::new());
    while let Some(last) = TYPES.into_iter().find(|last| name.len() > last.len() && name.ends_with(last)) {
        name = &name[..name.len() - last.len()];
        pieces.insert(0, last);
    }
    pieces.first()?;
    let operation = MODIFIED.into_iter().find(|operation| name.starts_with(operation)).unwrap_or(name);
    pieces.splice(0..0, [operation, &name[operation.len()..]].into_iter().filter(|piece| !piece.is_empty()));
    Some(pieces.join(".").to_lowercase())
}

fn operand(operand: &Operand) -> String {
    match operand.kind {
        OperandKind::Physical(name) if split(operand).is_some_and(|(prefix, _)| prefix == "s") => {
            name.to_owned()
        }
        OperandKind::Physical(name) => format!("%{}", name.replace('_', ".")),
        OperandKind::Block(block) => format!("BB{}", block.0),
        _ => operand.value.trim_start_matches(['&', '@']).to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opcodes_spell_their_mnemonics() {
        for (mir, ptx) in [
            ("$s0 = DECLAREREG 64", ".reg .b64 s0;"),
            ("$s1 = DECLAREREG 1", ".reg .pred s1;"),
            ("$s0 = STACKSTOREI64 killed $rd0, $noreg, 2", "mov.u64 s0, %rd0;"),
            ("$p1 = STACKLOADPRED $s1, $p0, 1", "@!%p0 mov.pred %p1, s1;"),
            ("$p0 = SETPLTS32ri $r0, 4, $noreg, 2", "setp.lt.s32 %p0, %r0, 4;"),
            ("$r0 = SUBS32rr $r0, $r1, $noreg, 2", "sub.s32 %r0, %r0, %r1;"),
            ("$rd0 = CVTS64S32r $r0, $noreg, 2", "cvt.s64.s32 %rd0, %r0;"),
            ("STGLOBALU32ri $r0, $rd1, 8, $noreg, 2", "st.global.u32 [%rd1+8], %r0;"),
            ("$r0 = MOVU32r $tid_x, $noreg, 2", "mov.u32 %r0, %tid.x;"),
            ("BRAdp %bb.3, $p0, 0", "@%p0 bra BB3;"),
        ] {
            assert_eq!(print(&Instruction::new(mir)).as_deref(), Some(ptx));
        }
        assert_eq!(print(&Instruction::new("SPILL $r0, %stack.0")), None);
    }
}
