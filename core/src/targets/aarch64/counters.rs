//! The instructions that count a loop's trips.

use super::budget::FILE;
use crate::listing::{
    CounterOperation, CounterRelation, CounterTerm, CounterWidth, Statement, Terms, Units, immediate,
};
use crate::mir::Instruction;

/// In the order of their numbers, by which MIR has them.
const CONDITIONS: [&str; 14] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
/// The other instructions that write the flags start so.
const WRITING_FLAGS: [&str; 12] =
    ["cmp", "ccm", "tst", "fcmp", "fccmp", "ands", "bics", "adcs", "sbcs", "negs", "while", "ptest"];

pub(super) fn of_assembly(statement: &Statement, register: fn(&str) -> Option<Units>) -> CounterOperation {
    let mut terms = Terms::of_assembly(statement, register);
    for (term, operand) in terms.0.iter_mut().zip(&statement.operands) {
        match *operand {
            "wzr" | "xzr" => *term = CounterTerm::Constant(0),
            _ if operand.starts_with('v') => *term = CounterTerm::Other,
            _ => {}
        }
    }
    // The last operand may shift or extend the one before it.
    if statement.last_operand().contains(' ') || statement.last_operand().contains("xt") {
        terms.0.pop();
        shift_last(&mut terms, statement.last_operand().strip_prefix("lsl ").and_then(immediate));
    }
    operation(statement.mnemonic, &terms).of_width(width(statement.operand(0).starts_with('w')))
}

pub(super) fn of_mir(instruction: &Instruction) -> CounterOperation {
    let zero = |name: &str| matches!(name, "wzr" | "xzr").then_some(CounterTerm::Constant(0));
    let mut terms = Terms::of_mir(instruction, |name| {
        zero(name).or_else(|| FILE.physical(name).map(CounterTerm::Register))
    });
    let opcode = instruction.opcode();
    let (name, form) = opcode.split_at(opcode.find(['W', 'X']).unwrap_or(opcode.len()));
    if matches!((name, form.get(1..)), ("MOVZ", Some("i")) | (_, Some("ri" | "rs")))
        && let Some(CounterTerm::Constant(amount)) = terms.0.pop()
    {
        shift_last(&mut terms, Some(amount));
    }
    let operation = match (name, terms.at(0)) {
        ("Bcc", CounterTerm::Constant(number)) => branch(CONDITIONS.get(number as usize).unwrap_or(&"")),
        ("MOVi32imm" | "MOVi64imm" | "MOVZ", _) => operation("mov", &terms),
        ("ORR", _) if terms.at(1) == CounterTerm::Constant(0) && form.ends_with("rs") => {
            terms.assigning(terms.at(2).plus(0))
        }
        ("ADD" | "ADDS" | "SUB" | "SUBS" | "CBZ" | "CBNZ", _) if terms.0.len() <= 3 => {
            operation(&name.to_ascii_lowercase(), &terms)
        }
        _ => CounterOperation::default(),
    };
    operation.of_width(width(form.starts_with('W') || name == "MOVi32imm")).with_flags_of(instruction, "nzcv")
}

fn width(is_narrow: bool) -> CounterWidth {
    if is_narrow { CounterWidth::ZeroExtended32 } else { CounterWidth::Bits64 }
}

fn shift_last(terms: &mut Terms, amount: Option<i64>) {
    let Some(last) = terms.0.last_mut() else { return };
    *last = match (*last, amount) {
        (term, Some(0)) => term,
        (CounterTerm::Constant(number), Some(amount @ 1..=16)) => CounterTerm::Constant(number << amount),
        _ => CounterTerm::Other,
    };
}

fn operation(mnemonic: &str, terms: &Terms) -> CounterOperation {
    let unchanged = CounterOperation::default();
    match mnemonic {
        "mov" | "movz" => terms.assigning(terms.at(1).plus(0)),
        "add" => terms.assigning(terms.sum(1)),
        "sub" => terms.assigning(terms.difference(1)),
        "adds" => terms.assigning(terms.sum(1)).setting_flags(Some(terms.sum(1))),
        "subs" => terms.assigning(terms.difference(1)).setting_flags(Some(terms.difference(1))),
        "cmp" => unchanged.setting_flags(Some(terms.difference(0))),
        "cmn" => unchanged.setting_flags(Some(terms.sum(0))),
        "cbz" => CounterOperation::branching(Some(CounterRelation::Equal), Some(terms.at(0).plus(0))),
        "cbnz" => CounterOperation::branching(Some(CounterRelation::NotEqual), Some(terms.at(0).plus(0))),
        _ if WRITING_FLAGS.iter().any(|start| mnemonic.starts_with(start)) => unchanged.setting_flags(None),
        // GCC leaves out the dot.
        _ => mnemonic
            .strip_prefix('b')
            .map_or(unchanged, |condition| branch(condition.trim_start_matches('.'))),
    }
}

fn branch(condition: &str) -> CounterOperation {
    let relation = match condition {
        "hs" | "lo" | "cs" | "cc" | "mi" | "pl" => Some(CounterRelation::Less),
        "hi" | "ls" => Some(CounterRelation::LessOrEqual),
        _ => CounterRelation::named(condition),
    };
    relation
        .map_or_else(CounterOperation::default, |relation| CounterOperation::branching(Some(relation), None))
}
