//! The instructions with which ptxas counts the trips of a loop.

use super::instruction::{SassInstruction, hexadecimal};
use super::registers::{is_predicate, register, results};
use crate::listing::{CounterOperation, CounterRelation, CounterTerm, CounterTest, CounterWidth, Sum};

/// The uniform predicates are numbered after the seven others.
const FIRST_UNIFORM: u8 = 8;

pub fn operation(code: &str) -> CounterOperation {
    let instruction = SassInstruction::new(code);
    if matches!(instruction.opcode, "BRA" | "CALL") {
        let conditions: Vec<u8> =
            instruction.guard.into_iter().chain([instruction.operand(0)]).filter_map(predicate).collect();
        let [condition] = conditions[..] else { return CounterOperation::default() };
        return CounterOperation {
            branch: Some((condition, CounterTest { sum: None, relation: None })),
            ..CounterOperation::default()
        };
    }
    let (written, sources) =
        instruction.operands.split_at(results(&instruction).min(instruction.operands.len()));
    let flags = written.iter().find_map(|operand| predicate(operand));
    let mut operation =
        CounterOperation { flags: flags.map(|flags| (flags, None)), ..CounterOperation::default() };
    if instruction.bytes() == 8 {
        operation.width = CounterWidth::Bits64;
    }
    // A guarded instruction may not run, and the upper half of a long number takes a carry.
    if instruction.guard.is_some() || instruction.has("X") || instruction.has("EX") {
        return operation;
    }
    if matches!(instruction.opcode, "ISETP" | "UISETP") {
        operation.flags = flags.map(|flags| (flags, comparison(&instruction, sources)));
    } else if let Some(sum) = sum(&instruction, sources) {
        operation.result = Some((term(instruction.operand(0)), sum));
    }
    operation
}

fn predicate(operand: &str) -> Option<u8> {
    let name = operand.trim_start_matches('!');
    if !is_predicate(name) {
        return None;
    }
    let number: u8 = name.trim_start_matches(['U', 'P']).parse().ok()?;
    Some(if name.starts_with('U') { FIRST_UNIFORM + number } else { number })
}

fn term(operand: &str) -> CounterTerm {
    if matches!(operand.trim_end_matches(".reuse"), "RZ" | "URZ" | "SRZ") {
        return CounterTerm::Constant(0);
    }
    match (hexadecimal(operand), register(operand, 1)) {
        (Some(number), _) => CounterTerm::Constant(number),
        (_, Some(register)) if operand.starts_with(['R', 'U']) => CounterTerm::Register(register),
        _ => CounterTerm::Other,
    }
}

fn comparison(instruction: &SassInstruction, sources: &[&str]) -> Option<CounterTest> {
    let [left, right, "PT" | "UPT"] = sources else { return None };
    if !instruction.has("AND") {
        return None;
    }
    Some(CounterTest {
        sum: Some(Sum { left: term(left), right: term(right), is_difference: true }),
        relation: CounterRelation::named(&instruction.modifiers().next()?.to_ascii_lowercase()),
    })
}

fn sum(instruction: &SassInstruction, sources: &[&str]) -> Option<Sum> {
    let addends = match (instruction.opcode, sources) {
        ("MOV" | "UMOV" | "CS2R", [from]) => vec![*from],
        ("IADD" | "IADD3" | "UIADD3" | "VIADD", _) if !instruction.has("16x2") => sources.to_vec(),
        ("IMAD", ["RZ", "RZ", from]) => vec![*from],
        ("IMAD", [left, "0x1", right]) if instruction.has("IADD") => vec![*left, *right],
        // A small constant is also made as two halves, of which the lower is a multiple of 2^-24.
        ("HFMA2", ["-RZ", "RZ", "0", lower]) => {
            let number = lower.parse::<f64>().ok()? * f64::from(1 << 24);
            return (0.0..=2048.0)
                .contains(&number)
                .then(|| CounterTerm::Constant(number.round() as i64).plus(0));
        }
        _ => return None,
    };
    let mut terms: Vec<CounterTerm> = addends.into_iter().map(term).collect();
    terms.retain(|&term| term != CounterTerm::Constant(0));
    match terms[..] {
        [] => Some(CounterTerm::Constant(0).plus(0)),
        [only] => Some(only.plus(0)),
        [left, right] => Some(Sum { left, right, is_difference: false }),
        _ => None,
    }
}
