//! A hand-in that gives each variable one home for the whole function: `a: r1`, `c: spill`, `d: M[s0]`.

use std::collections::BTreeMap;

use super::{Exercise, Marking, Mistake, homes};
use crate::mir::FrameIndex;
use crate::regalloc::{
    AnalysedFunction, ConflictFinder, Interference, Offers, ValueClass, ValueHome, VariableId, VariableSet,
    WorkingCode,
};
use crate::{Error, Result};

const SEPARATORS: [&str; 10] = ["->", "=>", "→", "↦", "<-", "←", ":=", ":", "=", "|"];

/// What a table's first column may be called.
const HEADINGS: [&str; 5] = ["variable", "var", "name", "node", "value"];

/// A variable's home, as the hand-in gives it.
#[derive(Clone)]
struct Given {
    home: ValueHome,
    /// What to call the home.
    name: String,
    line: u32,
}

pub(super) fn mark(exercise: &Exercise, lines: &[(u32, &str)]) -> Result<Marking> {
    let functions = &exercise.compiled.analyses;
    let mut reader = AssignmentReader {
        exercise,
        function: 0,
        variables: functions.iter().map(|function| by_name(&function.code)).collect(),
        given: functions.iter().map(|function| vec![None; function.code.variables.len()]).collect(),
        named: vec![VariableSet::default(); functions.len()],
        slots: BTreeMap::new(),
        mistakes: Vec::new(),
    };
    for &(number, line) in lines {
        reader.line(number, line)?;
    }
    let mut marking = Marking { mistakes: reader.mistakes, ..Marking::default() };
    for (index, (function, mut given)) in functions.iter().zip(reader.given).enumerate() {
        let offers = &exercise.offers[index];
        settle_precolored(function, offers, &mut given, &mut marking);
        for (value, line) in first_mentions(function) {
            if given[value].is_none() && !reader.named[index].contains(value) {
                let name = function.code.name(value);
                // A graph does not keep the lines of its nodes.
                marking.mistakes.push(if function.bare.is_some() {
                    Mistake::in_hand_in(0, &format!("`{name}` has no register and is not spilled"))
                } else {
                    let message = format!("`{name}`, on line {line}, has no register and is not spilled.");
                    Mistake::in_program(line, message)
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

struct AssignmentReader<'a> {
    exercise: &'a Exercise,
    /// The one that the lines are about.
    function: usize,
    /// By function and name.
    variables: Vec<BTreeMap<&'a str, VariableId>>,
    /// By function and variable.
    given: Vec<Vec<Option<Given>>>,
    /// By function, the variables that have a line, even a wrong one.
    named: Vec<VariableSet>,
    /// By name, each slot's number.
    slots: BTreeMap<String, i32>,
    mistakes: Vec<Mistake>,
}

impl AssignmentReader<'_> {
    fn line(&mut self, number: u32, line: &str) -> Result<()> {
        if let Some(header) = line.strip_prefix("fn ") {
            let name = header.split(['(', ':']).next().unwrap_or_default().trim();
            let found = self.exercise.compiled.find_function(name);
            self.function = found
                .ok_or_else(|| Error::invalid(number, format!("the program has no function `{name}`")))?;
            return Ok(());
        }
        if let Some(name) = line.strip_suffix(':')
            && !self.variables[self.function].contains_key(name)
            && let Some(function) = self.exercise.compiled.find_function(name)
        {
            self.function = function;
            return Ok(());
        }
        let line = line.trim_start_matches(['-', '*', '•', '{', '|', ' ']).trim_end_matches(['.', '}', '|']);
        if self.is_table_heading(line) {
            return Ok(());
        }
        // In `a;r1` the semicolon stands for the colon.
        let has_separator = SEPARATORS.iter().any(|separator| line.contains(separator));
        let parts = if has_separator { line.split(';').collect() } else { vec![line] };
        for part in parts {
            for (names, home) in self.pairs(part.trim()).map_err(|cause| Error::invalid(number, cause))? {
                let home = unquoted(home.trim_start_matches(['-', ' ']));
                for name in words(names) {
                    if name.eq_ignore_ascii_case("none") && !self.variables[self.function].contains_key(name)
                    {
                        continue;
                    }
                    if let Err(cause) = self.give(name, home, number) {
                        self.mistakes.push(Mistake::in_hand_in(number, &cause));
                    }
                }
            }
        }
        Ok(())
    }

    /// `variable,register`, or the rule under it.
    fn is_table_heading(&self, line: &str) -> bool {
        let first = line.split([',', ';', '|', '\t']).next().map(unquoted).unwrap_or_default();
        let is_title = HEADINGS.iter().any(|heading| heading.eq_ignore_ascii_case(first));
        is_title && !self.variables[self.function].contains_key(first)
            || line.chars().all(|character| "-:| ".contains(character))
    }

    /// The names and homes in `a: r1`, `a, b: r1, c: r2`, `a,r1`, `r1: a, b` or `spill a b`.
    fn pairs<'a>(&self, line: &'a str) -> Result<Vec<(&'a str, &'a str)>, String> {
        let split = |text: &'a str| SEPARATORS.iter().find_map(|separator| text.split_once(separator));
        if let Some((home, names)) = split(line).or_else(|| line.split_once(char::is_whitespace)) {
            // `r1: a` puts `a` in r1 even if the program has a precoloured `r1`.
            let is_precolored_home = self.is_precolored(home)
                && split(names).is_none()
                && words(names).any(|name| !self.is_precolored(name) && !self.is_only_a_home(name));
            if is_precolored_home || self.is_only_a_home(home) {
                return Ok(vec![(names, home)]);
            }
        }
        let (mut pairs, mut waiting) = (Vec::new(), Vec::new());
        for item in line.split([',', ';']).map(str::trim).filter(|item| !item.is_empty()) {
            let home = match split(item).or_else(|| item.split_once(char::is_whitespace)) {
                Some((name, home)) => {
                    waiting.push(name);
                    home
                }
                None if self.is_only_a_home(item) && !waiting.is_empty() => item,
                None => {
                    waiting.push(item);
                    continue;
                }
            };
            pairs.extend(waiting.drain(..).map(|name| (name, home)));
        }
        match waiting.first() {
            Some(name) => Err(format!("expected a home after `{name}`, as in `a: r1` or `c: spill`")),
            None => Ok(pairs),
        }
    }

    fn is_precolored(&self, word: &str) -> bool {
        let code = &self.exercise.compiled.analyses[self.function].code;
        let value = self.variables[self.function].get(unquoted(word));
        value.is_some_and(|&value| code.variable(value).precolored.is_some())
    }

    fn is_only_a_home(&self, word: &str) -> bool {
        let word = unquoted(word);
        let is_home = self.exercise.looks_like_register(word)
            || homes::means_spilled(word)
            || homes::slot(word).is_some();
        is_home && !self.variables[self.function].contains_key(word)
    }

    fn give(&mut self, name: &str, home: &str, line: u32) -> Result<(), String> {
        let compiled = &self.exercise.compiled;
        let code = &compiled.analyses[self.function].code;
        let Some(value) = self.variables[self.function].get(name).copied() else {
            return Err(format!(
                "`{}` has no variable `{name}`",
                compiled.program.signatures[self.function].name
            ));
        };
        self.named[self.function].insert(value);
        let given = match self.exercise.register(self.function, home) {
            Some(register) if register.class != code.variable(value).class => {
                let title = compiled.backend.registers(code.variable(value).class).title;
                return Err(format!("`{name}` needs one of the {title}, which {home} is not"));
            }
            Some(register) => {
                let name = self.exercise.offers[self.function].name(register).to_string();
                Given { home: ValueHome::Register(register), name, line }
            }
            None if self.exercise.looks_like_register(home) => {
                return Err(self.exercise.not_on_offer(self.function, home));
            }
            None if homes::means_spilled(home) => self.slot(format!("the slot of `{name}`"), line),
            None => match homes::slot(home) {
                Some(slot) => self.slot(slot, line),
                None if home.is_empty() => return Err(format!("`{name}` is given no home")),
                None => {
                    return Err(format!("`{home}` is not a register, `spill`, or a slot such as `M[s0]`"));
                }
            },
        };
        match &self.given[self.function][value] {
            Some(first) if first.home != given.home => {
                return Err(format!(
                    "`{name}` already has {}, on line {}; to move a value, hand in the rewritten program",
                    first.name, first.line
                ));
            }
            Some(_) => {}
            None => self.given[self.function][value] = Some(given),
        }
        Ok(())
    }

    fn slot(&mut self, name: String, line: u32) -> Given {
        let next = self.slots.len() as i32;
        Given {
            home: ValueHome::Slot(FrameIndex(*self.slots.entry(name.clone()).or_insert(next))),
            name,
            line,
        }
    }
}

fn by_name(code: &WorkingCode) -> BTreeMap<&str, VariableId> {
    code.values().map(|value| (code.variable(value).name.as_str(), value)).collect()
}

/// The names in `a, b`, `a b` or `{a, b}`.
fn words(list: &str) -> impl Iterator<Item = &str> {
    let parts = list.split(|character: char| character.is_whitespace() || ",;{}".contains(character));
    parts.map(unquoted).filter(|word| !word.is_empty())
}

fn unquoted(word: &str) -> &str {
    word.trim().trim_matches(['`', '"', '\'', '“', '”'])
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
    given: &mut [Option<Given>],
    marking: &mut Marking,
) {
    for (variable, given) in function.code.variables.iter().zip(given) {
        let Some(register) = variable.precolored.and_then(|number| offers.find(number)) else { continue };
        let home = ValueHome::Register(register);
        if let Some(other) = given.as_ref().filter(|given| given.home != home) {
            let cause = format!("`{}` is precoloured, so it cannot have {}", variable.name, other.name);
            marking.mistakes.push(Mistake::in_hand_in(other.line, &cause));
        }
        *given = Some(Given { home, name: offers.name(register).to_string(), line: 0 });
    }
}

fn check_sharing(function: &AnalysedFunction, given: &[Option<Given>], marking: &mut Marking) {
    let AnalysedFunction { code, liveness, bare, .. } = function;
    let shared = |one: VariableId, other: VariableId| {
        let (first, second) = (given[one.index()].as_ref()?, given[other.index()].as_ref()?);
        let (one, other) = (code.name(one.min(other)), code.name(one.max(other)));
        (first.home == second.home)
            .then(|| (format!("`{one}` and `{other}` share {}", first.name), first.line.max(second.line)))
    };
    let mut report = |line, (sharing, given_on): (String, u32), cause: String| {
        let hand_in_line = Some(given_on).filter(|&line| line > 0);
        marking.mistakes.push(Mistake {
            line: Some(line),
            hand_in_line,
            message: format!("{sharing}, but {cause}."),
        });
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
        let Some(Given { home, .. }) = &given[value.index()] else { continue };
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
    given: &[Option<Given>],
    marking: &mut Marking,
) {
    let mut reported = VariableSet::default();
    for (index, statement) in function.code.statements.iter().enumerate() {
        for value in function.liveness.live_out(index).iter() {
            let Some(Given { home: ValueHome::Register(register), name, line: given_on }) =
                &given[value.index()]
            else {
                continue;
            };
            let is_overwritten = offers.destroyed(statement, register.class) >> register.index & 1 == 1;
            if is_overwritten && statement.result() != Some(value) && reported.insert(value) {
                let (line, what) = (statement.line, if statement.is_call() { "call" } else { "instruction" });
                let message = format!(
                    "`{}` is live across the {what} at line {line}, which overwrites {name}.",
                    function.code.name(value)
                );
                marking.mistakes.push(Mistake {
                    line: Some(line),
                    hand_in_line: Some(*given_on).filter(|&line| line > 0),
                    message,
                });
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
