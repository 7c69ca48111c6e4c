//! Reads the many ways in which students write that a variable has a home.

use std::collections::BTreeMap;

use super::{Exercise, Mistake, homes};
use crate::mir::FrameIndex;
use crate::regalloc::{OfferedRegister, ValueHome, VariableId, VariableSet, WorkingCode};
use crate::words::counted;
use crate::{Error, Result};

const SEPARATORS: [&str; 10] = ["->", "=>", "→", "↦", "<-", "←", ":=", ":", "=", "|"];

/// What a table's first column may be called.
const HEADINGS: [&str; 5] = ["variable", "var", "name", "node", "value"];

/// A variable's home, as the hand-in gives it.
#[derive(Clone)]
pub(super) struct GivenHome {
    pub home: ValueHome,
    /// What to call the home.
    pub name: String,
    /// 0 if the hand-in does not say it.
    pub line: u32,
}

pub(super) struct Assignment {
    /// By function and variable.
    pub given: Vec<Vec<Option<GivenHome>>>,
    /// By function, the variables that have a line, even a wrong one.
    pub named: Vec<VariableSet>,
    pub mistakes: Vec<Mistake>,
}

/// A name and its home, as they are written.
struct Entry<'a> {
    function: usize,
    name: &'a str,
    home: &'a str,
    line: u32,
}

pub(super) fn read(exercise: &Exercise, lines: &[(u32, &str)]) -> Result<Assignment> {
    let functions = &exercise.compiled.analyses;
    let mut reader = AssignmentReader {
        exercise,
        function: 0,
        variables: functions.iter().map(|function| by_name(&function.code)).collect(),
        slots: BTreeMap::new(),
        assignment: Assignment {
            given: functions.iter().map(|function| vec![None; function.code.variables.len()]).collect(),
            named: vec![VariableSet::default(); functions.len()],
            mistakes: Vec::new(),
        },
    };
    let mut entries = Vec::new();
    for &(number, line) in lines {
        reader.line(number, line, &mut entries)?;
    }
    let first_color = if entries.iter().any(|entry| homes::color(entry.home) == Some(0)) { 0 } else { 1 };
    for entry in entries {
        if let Err(cause) = reader.give(&entry, first_color) {
            reader.assignment.mistakes.push(Mistake::in_hand_in(entry.line, &cause));
        }
    }
    Ok(reader.assignment)
}

struct AssignmentReader<'a> {
    exercise: &'a Exercise,
    /// The one that the lines are about.
    function: usize,
    /// By function and name.
    variables: Vec<BTreeMap<&'a str, VariableId>>,
    /// By name, each slot's number.
    slots: BTreeMap<String, i32>,
    assignment: Assignment,
}

impl AssignmentReader<'_> {
    fn line<'a>(&mut self, number: u32, line: &'a str, entries: &mut Vec<Entry<'a>>) -> Result<()> {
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
        let parts = if split(line).is_some() { line.split(';').collect() } else { vec![line] };
        for part in parts.into_iter().flat_map(|part| self.cut_between_entries(part)) {
            for (names, home) in self.pairs(part).map_err(|cause| Error::invalid(number, cause))? {
                // `a - 1` has a dash, and `a: -1` is no colour.
                let is_number = home.trim().parse::<i32>().is_ok();
                let home = unquoted(if is_number { home } else { home.trim_start_matches(['-', ' ']) });
                for name in words(names) {
                    if !name.eq_ignore_ascii_case("none") || self.variables[self.function].contains_key(name)
                    {
                        entries.push(Entry { function: self.function, name, home, line: number });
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

    /// `a: r1 b c: r2` is cut after each home, and `r1: a r2: b c` ahead of each.
    fn cut_between_entries<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let is_gap = |character: char| character.is_whitespace() || character == ',';
        let (mut parts, mut rest) = (Vec::new(), line.trim());
        while let Some((left, right)) = split(rest)
            && let right = right.trim_start()
            && let Some((between, _)) = split(right)
        {
            let between = between.trim_end_matches(is_gap);
            let cut = if self.is_only_a_home(left) {
                between.rfind(is_gap)
            } else {
                let slot_end = between.find(']').unwrap_or(0);
                between[slot_end..].find(is_gap).map(|gap| slot_end + gap)
            };
            let Some(cut) = cut else { break };
            parts.push(&rest[..rest.len() - right.len() + cut]);
            rest = right[cut..].trim_start_matches(is_gap);
        }
        parts.push(rest);
        parts
    }

    /// The names and homes in `a: r1`, `a, b: r1, c: r2`, `a,r1`, `r1: a, b` or `spill a b`.
    fn pairs<'a>(&self, line: &'a str) -> Result<Vec<(&'a str, &'a str)>, String> {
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
            || homes::color(word).is_some()
            || homes::slot(word).is_some();
        is_home && !self.variables[self.function].contains_key(word)
    }

    fn give(&mut self, entry: &Entry, first_color: usize) -> Result<(), String> {
        let (&Entry { function, name, home, line }, exercise) = (entry, self.exercise);
        let (compiled, offers) = (&exercise.compiled, &exercise.offers[function]);
        let Some(&value) = self.variables[function].get(name) else {
            return Err(format!("`{}` has no variable `{name}`", compiled.program.signatures[function].name));
        };
        self.assignment.named[function].insert(value);
        let class = compiled.analyses[function].code.variable(value).class;
        let in_register = |register| GivenHome {
            home: ValueHome::Register(register),
            name: offers.name(register).to_string(),
            line,
        };
        let given = if let Some(register) = exercise.register(function, home) {
            if register.class != class {
                let title = compiled.backend.registers(class).title;
                return Err(format!("`{name}` needs one of the {title}, which {home} is not"));
            }
            in_register(register)
        } else if let Some(color) = homes::color(home) {
            let (index, count) = (color - first_color, offers.of(class).count());
            if index >= count {
                let registers = counted(count, "register");
                return Err(format!(
                    "colour {color} is too high for {registers}, counted from {first_color}"
                ));
            }
            in_register(OfferedRegister { class, index: index as u8 })
        } else if exercise.looks_like_register(home) {
            return Err(exercise.not_on_offer(function, home));
        } else if homes::means_spilled(home) {
            self.slot(format!("the slot of `{name}`"), line)
        } else if let Some(slot) = homes::slot(home) {
            self.slot(slot, line)
        } else if home.is_empty() {
            return Err(format!("`{name}` is given no home"));
        } else {
            return Err(format!("`{home}` is not a register, `spill`, or a slot such as `M[s0]`"));
        };
        let first = self.assignment.given[function][value].get_or_insert_with(|| given.clone());
        if first.home != given.home {
            return Err(format!(
                "`{name}` already has {}, on line {}; to move a value, hand in the rewritten program",
                first.name, first.line
            ));
        }
        Ok(())
    }

    fn slot(&mut self, name: String, line: u32) -> GivenHome {
        let next = self.slots.len() as i32;
        GivenHome {
            home: ValueHome::Slot(FrameIndex(*self.slots.entry(name.clone()).or_insert(next))),
            name,
            line,
        }
    }
}

fn by_name(code: &WorkingCode) -> BTreeMap<&str, VariableId> {
    code.values().map(|value| (code.variable(value).name.as_str(), value)).collect()
}

/// What stands on each side of the first separator.
fn split(text: &str) -> Option<(&str, &str)> {
    text.char_indices().find_map(|(at, _)| {
        SEPARATORS.iter().find_map(|separator| Some((&text[..at], text[at..].strip_prefix(separator)?)))
    })
}

/// The names in `a, b`, `a b` or `{a, b}`.
fn words(list: &str) -> impl Iterator<Item = &str> {
    let parts = list.split(|character: char| character.is_whitespace() || ",;{}".contains(character));
    parts.map(unquoted).filter(|word| !word.is_empty())
}

fn unquoted(word: &str) -> &str {
    word.trim().trim_matches(['`', '"', '\'', '“', '”'])
}
