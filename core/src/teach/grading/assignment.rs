//! A hand-in that gives each variable one home for the whole function: `a: r1`, `c: spill`, `d: M[s0]`.

use std::collections::BTreeMap;

use super::assignment_reader::{self, Assignment, GivenHome};
use super::{Exercise, Marking, Mistake};
use crate::Result;
use crate::regalloc::{
    AnalysedFunction, ConflictFinder, Interference, Offers, ValueClass, ValueHome, VariableId, VariableSet,
    WorkingCode,
};

pub(super) fn mark(exercise: &Exercise, lines: &[(u32, &str)]) -> Result<Marking> {
    let functions = &exercise.compiled.analyses;
    let Assignment { given, named, mistakes } = assignment_reader::read(exercise, lines)?;
    let mut marking = Marking { mistakes, ..Marking::default() };
    for (index, (function, mut given)) in functions.iter().zip(given).enumerate() {
        let offers = &exercise.offers[index];
        settle_precolored(function, offers, &mut given, &mut marking);
        for (value, line) in first_mentions(function) {
            if given[value].is_none() && !named[index].contains(value) {
                let name = function.code.name(value);
                // A graph does not keep the lines of its nodes.
                marking.mistakes.push(if function.bare.is_some() {
                    Mistake::in_hand_in(0, &format!("`{name}` has no register and is not spilled"))
                } else {
                    let message = format!("`{name}`, on line {line}, has no register and is not spilled.");
                    Mistake::in_program(line, 0, message)
                });
            }
        }
        check_sharing(function, &given, &mut marking);
        check_overwritten(function, offers, &given, &mut marking);

        let mut code = function.code.clone();
        let constants = if exercise.rematerialize { code.constants() } else { Vec::new() };
        for (index, variable) in code.variables.iter_mut().enumerate() {
            let is_made_again = constants.get(index).is_some_and(Option::is_some);
            let home = given[index].as_ref().map(|given| given.home);
            variable.home = home.filter(|home| !is_made_again || matches!(home, ValueHome::Register(_)));
        }
        marking.cost += cost(function, &code);
        marking.notes.extend(lack_of_room(function, offers, &code));
    }
    Ok(marking)
}

/// What the variables that `code` has in slots cost.
pub(super) fn cost(function: &AnalysedFunction, code: &WorkingCode) -> u64 {
    match &function.bare {
        Some(bare) => {
            code.values().filter(|&value| code.in_slot(value)).map(|value| bare.spill_costs[value]).sum()
        }
        None => function.spill_cost(code),
    }
}

/// Each variable that needs a home, with the first line that has it.
fn first_mentions(function: &AnalysedFunction) -> BTreeMap<VariableId, u32> {
    let mut lines = BTreeMap::new();
    for statement in &function.code.statements {
        for value in statement.writes().chain(statement.reads()) {
            lines.entry(value).or_insert(statement.line);
        }
    }
    if function.bare.is_some() {
        for value in function.code.values() {
            lines.entry(value).or_insert(function.code.statements[0].line);
        }
    }
    lines
}

/// A variable that is named after a register is in it, whether or not the hand-in says so.
fn settle_precolored(
    function: &AnalysedFunction,
    offers: &Offers,
    given: &mut [Option<GivenHome>],
    marking: &mut Marking,
) {
    for (variable, given) in function.code.variables.iter().zip(given) {
        let Some(register) = variable.precolored.and_then(|number| offers.find(number)) else { continue };
        let home = ValueHome::Register(register);
        if let Some(other) = given.as_ref().filter(|given| given.home != home) {
            let cause = format!("`{}` is precoloured, so it cannot have {}", variable.name, other.name);
            marking.mistakes.push(Mistake::in_hand_in(other.line, &cause));
        }
        *given = Some(GivenHome { home, name: offers.name(register).to_string(), line: 0 });
    }
}

fn check_sharing(function: &AnalysedFunction, given: &[Option<GivenHome>], marking: &mut Marking) {
    let AnalysedFunction { code, liveness, bare, .. } = function;
    let shared = |one: VariableId, other: VariableId| {
        let (first, second) = (given[one.index()].as_ref()?, given[other.index()].as_ref()?);
        let (one, other) = (code.name(one.min(other)), code.name(one.max(other)));
        (first.home == second.home)
            .then(|| (format!("`{one}` and `{other}` share {}", first.name), first.line.max(second.line)))
    };
    let mut report = |line, (sharing, given_on): (String, u32), cause: String| {
        marking.mistakes.push(Mistake::in_program(line, given_on, format!("{sharing}, but {cause}.")));
    };
    if let Some(bare) = bare {
        for &(one, other, line) in &bare.edges {
            if let Some(sharing) = shared(one, other) {
                report(line, sharing, format!("they interfere, by line {line}"));
            }
        }
        return;
    }
    let mut tenants: BTreeMap<ValueHome, VariableSet> = BTreeMap::new();
    let graph = Interference::new(code, liveness, &code.set_of(&|_| true));
    let finder = ConflictFinder::new(code, liveness);
    for value in code.values() {
        let Some(GivenHome { home, .. }) = &given[value.index()] else { continue };
        let earlier = tenants.entry(*home).or_default();
        for conflict in finder.edges(value, &earlier.and(graph.neighbors(value))) {
            let Some(sharing) = shared(conflict.written, conflict.live) else { continue };
            let mut following = liveness.flow.successors(conflict.statement);
            let has_both = |&next: &usize| {
                liveness.is_live_in(next, conflict.written) && liveness.is_live_in(next, conflict.live)
            };
            match following.find(has_both) {
                Some(next) => {
                    let line = code.statements[next].line;
                    report(line, sharing, format!("both are live at line {line}"));
                }
                None => {
                    let (line, written, live) = (
                        code.statements[conflict.statement].line,
                        code.name(conflict.written),
                        code.name(conflict.live),
                    );
                    report(line, sharing, format!("line {line} writes `{written}` while `{live}` is live"));
                }
            }
        }
        earlier.insert(value);
    }
}

/// Finds the values that are in a register while a call, or an instruction with fixed registers, overwrites it.
fn check_overwritten(
    function: &AnalysedFunction,
    offers: &Offers,
    given: &[Option<GivenHome>],
    marking: &mut Marking,
) {
    let mut reported = VariableSet::default();
    for (index, statement) in function.code.statements.iter().enumerate() {
        for value in function.liveness.live_out(index).iter() {
            let Some(GivenHome { home: ValueHome::Register(register), name, line: given_on }) =
                &given[value.index()]
            else {
                continue;
            };
            let is_overwritten = offers.destroys(statement, *register);
            if is_overwritten && statement.result() != Some(value) && reported.insert(value) {
                let (line, what) = (statement.line, if statement.is_call() { "call" } else { "instruction" });
                let message = format!(
                    "`{}` is live across the {what} at line {line}, which overwrites {name}.",
                    function.code.name(value)
                );
                marking.mistakes.push(Mistake::in_program(line, *given_on, message));
            }
        }
    }
}

/// A spilled value needs a register for a moment where it is used. Says where the hand-in leaves none.
fn lack_of_room(function: &AnalysedFunction, offers: &Offers, code: &WorkingCode) -> Option<String> {
    let registers_in = |values: &VariableSet, class| {
        let registers = values.iter().filter_map(|value| code.variable(value).register());
        registers
            .filter(|register| register.class == class)
            .fold(0_u64, |set, register| set | 1 << register.index)
            .count_ones() as usize
    };
    for (index, statement) in code.statements.iter().enumerate() {
        for class in ValueClass::ALL {
            let is_spilled = |&value: &VariableId| code.in_slot(value) && code.variable(value).class == class;
            let reloaded = statement
                .distinct_reads()
                .into_iter()
                .filter(is_spilled)
                .filter(|&value| statement.reads_in_register(value));
            let stored =
                statement.writes_in_register() && statement.result().as_ref().is_some_and(is_spilled);
            let before = registers_in(function.liveness.live_in(index), class) + reloaded.count();
            let after = registers_in(function.liveness.live_out(index), class) + usize::from(stored);
            if before.max(after) > offers.of(class).count() {
                let line = statement.line;
                return Some(format!(
                    "At line {line} no register is free to carry a spilled value, so the spill code needs a scratch register beyond those on offer. The allocators do without one."
                ));
            }
        }
    }
    None
}
