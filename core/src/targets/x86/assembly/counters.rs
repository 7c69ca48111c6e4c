//! The instructions that count a loop's trips.

use super::operand::{ListedOperand, Memory, memory_bytes, register};
use crate::listing::{CounterOperation, CounterRelation, CounterTerm, CounterWidth, Statement, Sum, Terms};
use crate::mir::Instruction;
use crate::targets::x86::budget::FILE;

/// In the order of their numbers, by which MIR has them.
const CONDITIONS: [&str; 16] =
    ["jo", "jno", "jb", "jae", "je", "jne", "jbe", "ja", "js", "jns", "jp", "jnp", "jl", "jge", "jle", "jg"];
/// The instructions that leave the flags alone start so, as do those on vectors.
const KEEPING_FLAGS: [&str; 9] = ["mov", "lea", "cmov", "set", "nop", "j", "push", "pop", "prefetch"];

pub(super) fn of_assembly(statement: &Statement, is_att: bool) -> CounterOperation {
    let operands: Vec<_> = statement.operands.iter().map(|operand| ListedOperand::new(operand)).collect();
    let operation = of_statement(statement, is_att);
    match memory_bytes(statement, &operands, 0) {
        4 => operation.of_width(CounterWidth::ZeroExtended32),
        8 => operation.of_width(CounterWidth::Bits64),
        // Bytes and halves are not followed.
        _ => CounterOperation {
            result: None,
            flags: operation.flags.map(|(flags, _)| (flags, None)),
            ..operation
        },
    }
}

fn of_statement(statement: &Statement, is_att: bool) -> CounterOperation {
    let mut terms = Terms::of_assembly(statement, register);
    if is_att {
        terms.0.reverse();
    }
    if statement.is_any(&["lea"]) {
        return match ListedOperand::new(statement.operand(usize::from(!is_att))) {
            ListedOperand::Memory(Memory {
                base: Some(base),
                index: None,
                displacement: Some(offset),
                ..
            }) => terms.assigning(CounterTerm::Register(base).plus(offset)),
            _ => CounterOperation::default(),
        };
    }
    let has_vector =
        terms.0.iter().any(|term| matches!(term, CounterTerm::Register(units) if units.class() == 1));
    operation(statement.mnemonic, &terms, has_vector)
}

/// `terms` are in Intel's order. `has_vector` says whether one of them is a vector register.
fn operation(mnemonic: &str, terms: &Terms, has_vector: bool) -> CounterOperation {
    let is = |name: &str| mnemonic.strip_prefix(name).is_some_and(|size| matches!(size, "" | "l" | "q"));
    let updating = |sum| terms.assigning(sum).setting_flags(Some(sum));
    let unchanged = CounterOperation::default();
    match mnemonic {
        "je" | "jz" => CounterOperation::branching(Some(CounterRelation::Equal), None),
        "jne" | "jnz" => CounterOperation::branching(Some(CounterRelation::NotEqual), None),
        "jl" | "jge" | "jb" | "jae" | "jc" | "jnc" | "jnb" | "js" | "jns" => {
            CounterOperation::branching(Some(CounterRelation::Less), None)
        }
        "jle" | "jg" | "jbe" | "ja" => CounterOperation::branching(Some(CounterRelation::LessOrEqual), None),
        _ if is("mov") => terms.assigning(terms.at(1).plus(0)),
        _ if is("add") => updating(terms.sum(0)),
        _ if is("sub") => updating(terms.difference(0)),
        _ if is("inc") => updating(terms.at(0).plus(1)),
        _ if is("dec") => updating(terms.at(0).plus(-1)),
        _ if is("xor") && terms.at(0) == terms.at(1) => updating(CounterTerm::Constant(0).plus(0)),
        _ if is("cmp") => unchanged.setting_flags(Some(terms.difference(0))),
        _ if is("test") && terms.at(0) == terms.at(1) => unchanged.setting_flags(Some(terms.at(0).plus(0))),
        _ if is("popcnt") || mnemonic.contains("comis") || mnemonic.contains("test") => {
            unchanged.setting_flags(None)
        }
        _ if has_vector || KEEPING_FLAGS.iter().any(|start| mnemonic.starts_with(start)) => unchanged,
        _ => unchanged.setting_flags(None),
    }
}

/// An opcode such as `ADD64ri32` is a mnemonic, a width and the kinds of its operands.
pub fn of_mir(instruction: &Instruction) -> CounterOperation {
    let opcode = instruction.opcode();
    let (name, rest) =
        opcode.split_at(opcode.find(|c: char| !c.is_ascii_uppercase()).unwrap_or(opcode.len()));
    let Terms(mut terms) = Terms::of_mir(instruction, |name| FILE.physical(name).map(CounterTerm::Register));
    if let ("JCC", Some(CounterTerm::Constant(number))) = (name, terms.get(1)) {
        return operation(CONDITIONS[*number as usize % 16], &Terms(terms), false);
    }
    let form = rest.strip_prefix("32").or(rest.strip_prefix("64")).map(|form| form.trim_start_matches("_32"));
    let operation = match (name, form, &terms[..]) {
        ("MOV", Some("r0"), &[to]) => {
            Terms(vec![to]).assigning(CounterTerm::Constant(0).plus(0)).setting_flags(None)
        }
        ("LEA", Some("r"), &[to, base, _, CounterTerm::Other, offset, _]) => {
            Terms(vec![to]).assigning(Sum { left: base, right: offset, is_difference: false })
        }
        ("MOV" | "ADD" | "SUB" | "INC" | "DEC" | "XOR" | "CMP" | "TEST", Some(form), _) => {
            // An address is five operands, and a result is listed again as the first source.
            if form.starts_with('m') && terms.len() >= 5 {
                terms.splice(..5, [CounterTerm::Other]);
            } else if form.starts_with("rm") && terms.len() >= 5 {
                terms.splice(terms.len() - 5.., [CounterTerm::Other]);
            }
            if !matches!(name, "MOV" | "CMP" | "TEST") && form.starts_with('r') && terms.len() > 1 {
                terms.remove(1);
            }
            operation(&name.to_ascii_lowercase(), &Terms(terms), false)
        }
        _ => CounterOperation::default(),
    };
    let is_wide = rest.starts_with("64") && !rest.starts_with("64_32");
    let width = if is_wide { CounterWidth::Bits64 } else { CounterWidth::ZeroExtended32 };
    operation.of_width(width).with_flags_of(instruction, "eflags")
}
