//! Prints, in AT&T syntax, the instructions that the back end and the frame lowering write.

use super::{CONDITIONS, OPCODES, split};
use crate::backend::simulator::explicit_operands;
use crate::backend::{Conditions, Relation, Spellings, block_label};
use crate::mir::{Function, Instruction, Operand};
use crate::targets::x86::registers::Register;

const SUFFIXES: Conditions<&str> = Spellings(Relation::ALL, ["e", "ne", "l", "le", "g", "ge"]);

pub fn print(function: &Function, instruction: &Instruction) -> Option<String> {
    let operands = explicit_operands(instruction);
    let word = |index: usize| {
        let operand = operands.get(index)?;
        operand
            .immediate()
            .map(|constant| format!("${constant}"))
            .or_else(|| Some(format!("%{}", general(operand)?)))
    };
    let memory = |first: usize| address(operands.get(first..first + 5)?);
    let label = || Some(block_label(function, operands.first()?.block()?));
    let suffix = || Some(SUFFIXES.of(CONDITIONS.meaning(operands.get(1)?.immediate()?)?));
    Some(match instruction.opcode() {
        "COPY" => {
            let [to, from] = [word(0)?, word(1)?];
            let width = |name: &str| {
                let register = Register::containing(&name[1..])?;
                if register.name() == &name[1..] {
                    Some('q')
                } else {
                    (register.half_name() == name[1..]).then_some('l')
                }
            };
            format!("mov{} {from}, {to}", width(&to).filter(|&own| Some(own) == width(&from))?)
        }
        "RET" if instruction.immediate(0) == Some(0) => "ret".to_owned(),
        "CDQ" => "cltd".to_owned(),
        "JMP_1" => format!("jmp {}", label()?),
        "JCC_1" => format!("j{} {}", suffix()?, label()?),
        "SETCCr" => format!("set{} {}", suffix()?, word(0)?),
        "MOVZX32rr8" => format!("movzbl {}, {}", word(1)?, word(0)?),
        "MOVSX64rr32" => format!("movslq {}, {}", word(1)?, word(0)?),
        "CALL64pcrel32" => format!("call {}@PLT", symbol(operands.first()?)?),
        opcode => {
            let (name, bits, form) = split(opcode)?;
            let list = match (name, form) {
                ("PUSH" | "POP" | "NEG" | "IDIV", "r") => word(0)?,
                ("MOV" | "CMP", "rr" | "ri") => format!("{}, {}", word(1)?, word(0)?),
                ("MOV", "rm") | ("LEA", "r") => format!("{}, {}", memory(1)?, word(0)?),
                ("MOV", "mr" | "mi") => format!("{}, {}", word(5)?, memory(0)?),
                ("IMUL", "rri") => format!("{}, {}, {}", word(2)?, word(1)?, word(0)?),
                ("SHL" | "SAR", "rCL") => format!("%cl, {}", word(0)?),
                (_, "rr" | "ri" | "ri32" | "ri8") if OPCODES.meaning(name).is_some() => {
                    format!("{}, {}", word(2)?, word(0)?)
                }
                _ => return None,
            };
            format!("{}{} {list}", name.to_lowercase(), if bits == 64 { 'q' } else { 'l' })
        }
    })
}

fn general<'a>(operand: &Operand<'a>) -> Option<&'a str> {
    operand.physical().filter(|name| Register::containing(name).is_some())
}

fn symbol<'a>(operand: &Operand<'a>) -> Option<&'a str> {
    Some(operand.value.rsplit_once('@')?.1)
}

/// From a base, a scale, an index, a displacement and a segment.
fn address(operands: &[Operand]) -> Option<String> {
    let [base, scale, index, displacement, segment] = operands else { return None };
    if segment.value != "$noreg" {
        return None;
    }
    if base.value == "$rip" {
        return Some(format!("{}(%rip)", displacement.text.strip_prefix('@')?));
    }
    let displacement =
        Some(displacement.immediate()?).filter(|&bytes| bytes != 0).map(|bytes| bytes.to_string());
    let scaled = match index.value {
        "$noreg" => String::new(),
        _ => format!(",%{},{}", general(index)?, scale.immediate()?),
    };
    Some(format!("{}(%{}{scaled})", displacement.unwrap_or_default(), general(base)?))
}
