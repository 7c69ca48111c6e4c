//! Spilling everywhere: a store after each write of a value, and a reload before each read.

use super::code::{SOME_SLOT, copy_operands};
use super::{
    Liveness, StatementKind, Term, Variable, VariableId, VariableSet, WorkingCode, WorkingStatement,
};

/// What becomes of a copy to or from a spilled value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SpillStyle {
    /// It is the store or the reload.
    Direct,
    /// It gets a temporary like any other statement, which coalescing may remove.
    ThroughTemporaries,
}

/// The code in which each spilled value passes through a fresh temporary wherever it has to be in a
/// register. `remade` has, by value, the constant to make again in place of a reload.
pub(super) fn write(
    code: &WorkingCode,
    liveness: &Liveness,
    spilled: &[VariableId],
    remade: &[Option<i32>],
    style: SpillStyle,
) -> WorkingCode {
    let mut next = code.without_statements();
    let newly_spilled: VariableSet = spilled.iter().copied().collect();
    let is_fresh = |value| style == SpillStyle::ThroughTemporaries && newly_spilled.contains(value);
    let mut constants = vec![None; code.variables.len()];
    for &value in spilled {
        constants[value] = remade.get(value.index()).copied().flatten();
        if constants[value].is_none() {
            next.variables[value].home = Some(SOME_SLOT);
        }
    }
    let mut temporaries = vec![0; code.variables.len()];
    for value in code.variables.iter().filter_map(|variable| variable.carries) {
        temporaries[value] += 1;
    }
    let mut temporary = |next: &mut WorkingCode, value: VariableId| {
        temporaries[value] += 1;
        let name = format!("{}.{}", code.variable(value).name, temporaries[value]).into();
        next.add_variable(Variable { name, carries: Some(value), home: None, ..code.variable(value).clone() })
    };
    for (index, statement) in code.statements.iter().enumerate() {
        if statement.result().is_some_and(|to| constants[to].is_some()) {
            continue;
        }
        let copy = |to, from| WorkingStatement {
            kind: StatementKind::Copy,
            operands: copy_operands(to, from),
            ..*statement
        };
        let mut rewritten = statement.clone();
        for value in statement.distinct_reads() {
            let mut from = constants[value].map_or(Term::Value(value), Term::Constant);
            let is_away = next.in_slot(value) || from.value().is_none();
            let needs_temporary = match statement.as_copy() {
                Some((to, _)) => {
                    next.in_slot(value) && (is_fresh(value) || !is_direct(&next, value, Some(to)))
                }
                None => is_away && statement.reads_in_register(value),
            };
            if needs_temporary {
                let to = temporary(&mut next, value);
                next.statements.push(copy(to, from));
                from = Term::Value(to);
            }
            rewritten.map_reads(|read| if read == value { from } else { Term::Value(read) });
        }
        let mut store = None;
        if let Some(to) = rewritten.result()
            && next.in_slot(to)
        {
            let needs_temporary = match rewritten.as_copy() {
                Some((_, from)) => {
                    !is_direct(&next, to, from.value())
                        || is_fresh(to) && rewritten.operands == statement.operands
                }
                None => rewritten.writes_in_register(),
            };
            if needs_temporary {
                let from = temporary(&mut next, to);
                rewritten.map_writes(|_| from);
                if liveness.is_live_out(index, to) {
                    store = Some(copy(to, Term::Value(from)));
                }
            }
        }
        next.statements.push(rewritten);
        next.statements.extend(store);
    }
    next
}

/// Whether a copy between a value in a slot and `other` is a plain store or reload already.
fn is_direct(code: &WorkingCode, in_slot: VariableId, other: Option<VariableId>) -> bool {
    other.is_some_and(|other| {
        !code.in_slot(other) && code.variable(other).class == code.variable(in_slot).class
    })
}
