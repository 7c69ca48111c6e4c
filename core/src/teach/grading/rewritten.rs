//! Reads a hand-in that is the program itself, written with registers and slots: `r1 = r2 + r3`, `M[s0] = r1`.

use std::collections::BTreeSet;

use super::lockstep::{self, HandInPlace, Rewrite};
use super::{Exercise, Marking, Mistake, homes};
use crate::backend::Threads;
use crate::mir::FrameIndex;
use crate::regalloc::{AnalysedFunction, ValueHome, WorkingCode};
use crate::teach::language::{self, LexemeKind, tokens};
use crate::teach::program::{SourceFunction, SourceProgram};
use crate::{Error, Result};

/// The parser takes a slot for a variable with this name, followed by the slot's number.
const SLOT: &str = "slot__";

/// Whether the lines compute anything, as opposed to giving homes.
pub(super) fn is_program(lines: &[(u32, &str)]) -> bool {
    lines.iter().any(|(_, line)| {
        let tokens = tokens(line);
        let is_statement = tokens.iter().any(|token| matches!(token.text, "return" | "goto" | "if"));
        let is_assignment = tokens.get(1).is_some_and(|token| token.kind == LexemeKind::Assign);
        let operates = tokens.get(3).is_some_and(|token| matches!(token.kind, LexemeKind::Operator(_)));
        let is_declaration = line.starts_with("live-");
        is_statement
            || is_declaration
            || is_assignment && operates
            || line.starts_with("M[") && line.contains('=')
    })
}

pub(super) fn mark(exercise: &Exercise, lines: &[(u32, &str)]) -> Result<Marking> {
    let compiled = &exercise.compiled;
    if compiled.analyses[0].bare.is_some() {
        return Err(Error::invalid(
            0,
            "there is no program to rewrite; write a line such as `a: r1` for each value",
        ));
    }
    if compiled.backend.threads() != Threads::One {
        return Err(Error::unsupported(
            0,
            "grading a rewritten program for a GPU; give each variable a register",
        ));
    }
    let mut slots = Vec::new();
    let mut hand_in = parse(exercise, lines, &mut slots)?;
    let mut marking = Marking::default();
    for signature in &hand_in.signatures[..hand_in.functions.len()] {
        if compiled.find_function(&signature.name).is_none() {
            marking
                .mistakes
                .push(Mistake::in_hand_in(0, &format!("the program has no function `{}`", signature.name)));
        }
    }
    for (index, signature) in compiled.program.signatures[..compiled.analyses.len()].iter().enumerate() {
        let mut defined = hand_in.signatures[..hand_in.functions.len()].iter();
        let Some(found) = defined.position(|own| own.name == signature.name) else {
            marking
                .mistakes
                .push(Mistake::in_hand_in(0, &format!("it has no function `{}`", signature.name)));
            continue;
        };
        let (own, wanted) = (hand_in.signatures[found].parameters.len(), signature.parameters.len());
        let function = &mut hand_in.functions[found];
        if own != wanted {
            let cause =
                format!("`{}` has {own} parameters here, and {wanted} in the program", signature.name);
            marking.mistakes.push(Mistake::in_hand_in(function.statements[0].line, &cause));
            continue;
        }
        let Some(locations) = locate(exercise, index, function, &slots, &mut marking) else { continue };
        let function = &hand_in.functions[found];
        let analysed = AnalysedFunction::new(function)?;
        marking.cost += analysed.spill_cost(&analysed.code);
        let rewrite = Rewrite { function, analysed: &analysed, signatures: &hand_in.signatures, locations };
        marking.mistakes.extend(lockstep::compare(exercise, index, &rewrite)?);
    }
    Ok(marking)
}

/// A function's first line may be left out, or be only its name and a colon.
fn parse(exercise: &Exercise, lines: &[(u32, &str)], slots: &mut Vec<String>) -> Result<SourceProgram> {
    let program = &exercise.compiled.program;
    let header = |function: usize| {
        let signature = &program.signatures[function];
        let parameters: Vec<&str> = signature.parameters.iter().map(|parameter| &*parameter.name).collect();
        format!("fn {}({}):", signature.name, parameters.join(", "))
    };
    let has_headers = lines.iter().any(|(_, line)| line.starts_with("fn "));
    let mut written: Vec<(u32, String)> = Vec::new();
    for &(number, line) in lines {
        let named = line.strip_suffix(':').and_then(|name| exercise.compiled.find_function(name));
        match named {
            Some(function) if !has_headers => written.push((number, header(function))),
            // What is live at the end is for the program to say.
            _ if line.starts_with("live-out") => {}
            _ => {
                if written.is_empty() && !line.starts_with("fn ") && !line.starts_with("live-in") {
                    written.push((number, header(0)));
                }
                written.push((number, line.replace('.', "_").replace('$', "")));
            }
        }
    }
    let original = |line: u32| {
        line.checked_sub(1).and_then(|index| written.get(index as usize)).map_or(0, |(number, _)| *number)
    };
    let respelt: Vec<String> = written.iter().map(|(_, line)| lower_registers(exercise, line)).collect();
    let operands = names_outside_brackets(&respelt);
    let is_register = |name: &str| {
        exercise.looks_like_register(name) && (operands.contains(name) || !homes::is_usual_in_slots(name))
    };
    let text: String = respelt.iter().map(|line| name_slots(line, is_register, slots) + "\n").collect();
    let mut hand_in = language::parse_only(&text, exercise.compiled.backend).map_err(|error| {
        let message = (0..slots.len()).rev().fold(error.message.clone(), |message, number| {
            message.replace(&format!("{SLOT}{number}"), &slots[number])
        });
        Error::invalid(original(error.line), message)
    })?;
    for statement in hand_in.functions.iter_mut().flat_map(|function| &mut function.statements) {
        statement.line = original(statement.line);
    }
    Ok(hand_in)
}

/// `R1` is `r1`, unless it is a label or a function.
fn lower_registers(exercise: &Exercise, line: &str) -> String {
    let (tokens, mut lowered) = (tokens(line), line.to_owned());
    for (index, token) in tokens.iter().enumerate() {
        let is_label_or_function = index > 0 && tokens[index - 1].text == "goto"
            || tokens.get(index + 1).is_some_and(|next| matches!(next.text, ":" | "("));
        if !is_label_or_function && exercise.looks_like_register(token.text) {
            lowered[token.offset..][..token.text.len()].make_ascii_lowercase();
        }
    }
    lowered
}

fn names_outside_brackets(lines: &[String]) -> BTreeSet<&str> {
    let pieces = lines.iter().flat_map(|line| line.split(']')).filter_map(|piece| piece.split('[').next());
    pieces.flat_map(tokens).map(|token| token.text).collect()
}

/// Puts a plain name for each `M[…]` whose address has a name, and no register. The others are the program's own.
fn name_slots(line: &str, is_register: impl Fn(&str) -> bool, slots: &mut Vec<String>) -> String {
    let tokens = tokens(line);
    let (mut named, mut copied) = (String::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        if token.offset < copied || tokens.get(index + 1).is_none_or(|next| next.text != "[") {
            continue;
        }
        let Some(length) = tokens[index..].iter().position(|token| token.text == "]") else { break };
        let end = tokens[index + length].offset + 1;
        let address = &tokens[index + 2..index + length];
        let is_symbolic = address.iter().any(|part| part.kind == LexemeKind::Name)
            && !address.iter().any(|part| is_register(part.text));
        if is_symbolic && let Some(slot) = homes::slot(&line[token.offset..end]) {
            let number = slots.iter().position(|known| *known == slot).unwrap_or(slots.len());
            if number == slots.len() {
                slots.push(slot);
            }
            named += &format!("{}{SLOT}{number}", &line[copied..token.offset]);
            copied = end;
        }
    }
    named + &line[copied..]
}

/// What each of a function's names stands for, unless one stands for nothing. Gives the slots their names back.
fn locate(
    exercise: &Exercise,
    index: usize,
    function: &mut SourceFunction,
    slots: &[String],
    marking: &mut Marking,
) -> Option<Vec<HandInPlace>> {
    let parameters = &exercise.compiled.program.signatures[index].parameters;
    let mut locations = Vec::new();
    let mut faults = Vec::new();
    for (number, variable) in function.variables.iter_mut().enumerate() {
        let name = variable.name.clone();
        let numbered =
            |prefix: &str| name.strip_prefix(prefix).and_then(|digits| digits.parse::<usize>().ok());
        if let Some(register) = exercise.register(index, &name) {
            locations.push(HandInPlace::Register(register));
        } else if let Some(slot) = numbered(SLOT).filter(|&slot| slot < slots.len()) {
            (variable.name, variable.home) =
                (slots[slot].as_str().into(), Some(ValueHome::Slot(FrameIndex(slot as i32))));
            locations.push(HandInPlace::Slot);
        } else if exercise.looks_like_register(&name) {
            faults.push((number, exercise.not_on_offer(index, &name)));
        } else if let Some(position) = numbered("arg").and_then(|position| position.checked_sub(1)) {
            locations.push(HandInPlace::Passing(Some(position)));
        } else if let Some(position) = parameters.iter().position(|parameter| parameter.name == name) {
            locations.push(HandInPlace::Passing(Some(position)));
        } else if numbered("out").is_some() || name == "result" || name == "tmp" {
            locations.push(HandInPlace::Passing(None));
        } else {
            faults.push((number, format!("`{name}` is neither a register nor a slot such as `M[s0]`")));
        }
    }
    if faults.is_empty() {
        return Some(locations);
    }
    let code = WorkingCode::new(function);
    for (number, cause) in faults {
        let mut statements = code.statements.iter();
        let first = statements.find(|statement| {
            statement.reads().chain(statement.writes()).any(|value| value.index() == number)
        });
        marking.mistakes.push(Mistake::in_hand_in(first.map_or(0, |statement| statement.line), &cause));
    }
    None
}
