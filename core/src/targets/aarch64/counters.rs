//! The instructions that count a loop's trips.

use super::budget::FILE;
use crate::listing::{Operation, Relation, Statement, Term, Terms, Units, immediate};
use crate::mir::Instruction;

/// In the order of their numbers, by which MIR has them.
const CONDITIONS: [&str; 14] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
/// The other instructions that write the flags start so.
const WRITING_FLAGS: [&str; 11] =
    ["cmp", "ccm", "tst", "fcmp", "fccmp", "ands", "bics", "adcs", "sbcs", "while", "ptest"];

pub(super) fn of_assembly(statement: &Statement, register: fn(&str) -> Option<Units>) -> Operation {
    let mut terms = Terms::of_assembly(statement, register);
    for (term, operand) in terms.0.iter_mut().zip(&statement.operands) {
        match *operand {
            "wzr" | "xzr" => *term = Term::Constant(0),
            _ if operand.starts_with('v') => *term = Term::Other,
            _ => {}
        }
    }
    // The last operand may shift or extend the one before it.
    if statement.last_operand().contains(' ') || statement.last_operand().contains("xt") {
        terms.0.pop();
        shift_last(&mut terms, statement.last_operand().strip_prefix("lsl ").and_then(immediate));
    }
    operation(statement.mnemonic, &terms)
}

pub(super) fn of_mir(instruction: &Instruction) -> Operation {
    let zero = |name: &str| matches!(name, "wzr" | "xzr").then_some(Term::Constant(0));
    let mut terms =
        Terms::of_mir(instruction, |name| zero(name).or_else(|| FILE.physical(name).map(Term::Register)));
    let opcode = instruction.opcode();
    let (name, form) = opcode.split_at(opcode.find(['W', 'X']).unwrap_or(opcode.len()));
    if matches!((name, form.get(1..)), ("MOVZ", Some("i")) | (_, Some("ri" | "rs")))
        && let Some(Term::Constant(amount)) = terms.0.pop()
    {
        shift_last(&mut terms, Some(amount.into()));
    }
    let operation = match (name, terms.at(0)) {
        ("Bcc", Term::Constant(number)) => branch(CONDITIONS.get(number as usize).unwrap_or(&"")),
        ("MOVi32imm" | "MOVi64imm" | "MOVZ", _) => operation("mov", &terms),
        ("ORR", _) if terms.at(1) == Term::Constant(0) && form.ends_with("rs") => {
            terms.assigning(terms.at(2).plus(0))
        }
        ("ADD" | "ADDS" | "SUB" | "SUBS" | "CBZ" | "CBNZ", _) if terms.0.len() <= 3 => {
            operation(&name.to_ascii_lowercase(), &terms)
        }
        _ => Operation::default(),
    };
    let writes_flags =
        instruction.operands().any(|operand| operand.is_def() && operand.physical() == Some("nzcv"));
    if writes_flags && operation.flags.is_none() { operation.setting_flags(None) } else { operation }
}

fn shift_last(terms: &mut Terms, amount: Option<i64>) {
    let Some(last) = terms.0.last_mut() else { return };
    *last = match (*last, amount) {
        (term, Some(0)) => term,
        (Term::Constant(number), Some(amount @ 1..=16)) => Term::Constant(number << amount),
        _ => Term::Other,
    };
}

fn operation(mnemonic: &str, terms: &Terms) -> Operation {
    let unchanged = Operation::default();
    match mnemonic {
        "mov" | "movz" => terms.assigning(terms.at(1).plus(0)),
        "add" => terms.assigning(terms.sum(1)),
        "sub" => terms.assigning(terms.difference(1)),
        "adds" => terms.assigning(terms.sum(1)).setting_flags(Some(terms.sum(1))),
        "subs" => terms.assigning(terms.difference(1)).setting_flags(Some(terms.difference(1))),
        "cmp" => unchanged.setting_flags(Some(terms.difference(0))),
        "cmn" => unchanged.setting_flags(Some(terms.sum(0))),
        "cbz" => Operation::branching(Some(Relation::Equal), Some(terms.at(0).plus(0))),
        "cbnz" => Operation::branching(Some(Relation::NotEqual), Some(terms.at(0).plus(0))),
        _ if WRITING_FLAGS.iter().any(|start| mnemonic.starts_with(start)) => unchanged.setting_flags(None),
        // GCC leaves out the dot.
        _ => mnemonic
            .strip_prefix('b')
            .map_or(unchanged, |condition| branch(condition.trim_start_matches('.'))),
    }
}

fn branch(condition: &str) -> Operation {
    let relation = match condition {
        "hs" | "lo" | "cs" | "cc" | "mi" | "pl" => Some(Relation::Less),
        "hi" | "ls" => Some(Relation::LessOrEqual),
        _ => Relation::named(condition),
    };
    relation.map_or_else(Operation::default, |relation| Operation::branching(Some(relation), None))
}
