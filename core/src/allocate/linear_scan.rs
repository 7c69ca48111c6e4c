//! Linear scan, after Poletto and Sarkar (1999).
//!
//! Each value gets one interval, from the first point where it is live to the last, holes and
//! all. A sweep visits the intervals in order of their starts and keeps a list of the active
//! ones. When no register is free, the interval that ends last is spilled as a whole.

use std::cmp::Reverse;

use super::code::{Code, Value};
use super::liveness::Liveness;
use super::registers::{hints, pick};
use super::rounds::{Attempt, Problem, Round};
use super::steps::{Candidate, Event, Recorder, Score};

/// Statement `i` reads at position `2i` and writes at `2i + 1`, so its result can take the
/// register of an operand that dies there. Both ends are inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub value: Value,
    pub start: usize,
    pub end: usize,
}

pub(super) fn assign(problem: &Problem, attempt: &mut Attempt, recorder: &mut Recorder) -> Round {
    let code = attempt.code;
    let intervals = intervals(code, attempt.liveness);
    let hints = hints(code, problem.banks);
    let mut active: Vec<(Interval, u8)> = Vec::new();
    let mut expired = Vec::new();
    for &current in &intervals {
        let (value, at) = (current.value, Some(current.start / 2));
        let (class, allowed) = (code.variable(value).class, attempt.allowed[value.index()]);
        if !attempt.competes(value) {
            continue;
        }
        expired.extend(
            active
                .extract_if(.., |(interval, _)| interval.end < current.start)
                .map(|(interval, _)| code.name(interval.value)),
        );
        let in_the_way = |&&(interval, index): &&(Interval, u8)| {
            code.variable(interval.value).class == class && allowed >> index & 1 == 1
        };
        let mut free =
            active.iter().filter(in_the_way).fold(allowed, |free, (_, index)| free & !(1 << index));
        if free == 0 {
            // The newcomer goes first, so that it loses a tie and nothing has to change hands.
            let mut rivals = vec![current];
            rivals.extend(active.iter().filter(in_the_way).map(|(interval, _)| interval));
            let victim = recorder.choose(code, at, Some(value), candidates(code, rivals));
            attempt.spilled.extend(victim);
            for (_, index) in active.extract_if(.., |(interval, _)| Some(interval.value) == victim) {
                free = 1 << index;
            }
        }
        let Some(register) = pick(class, free, hints[value.index()]) else { continue };
        attempt.registers[value.index()] = Some(register);
        active.push((current, register.index));
        let expired = std::mem::take(&mut expired);
        recorder.record(
            code,
            at,
            Event::Assign { value: code.name(value), register: problem.banks.name(register), expired },
        );
    }
    Round { intervals, ..Round::default() }
}

fn candidates(code: &Code, mut rivals: Vec<Interval>) -> Vec<Candidate> {
    rivals.retain(|interval| code.variable(interval.value).carries.is_none());
    rivals.sort_by_key(|interval| Reverse(interval.end));
    let candidate = |interval: &Interval| Candidate {
        value: code.name(interval.value),
        score: Score::End { line: code.statements[interval.end / 2].line },
    };
    rivals.iter().map(candidate).collect()
}

/// The intervals of the values that are not in memory, in order of their starts.
fn intervals(code: &Code, liveness: &Liveness) -> Vec<Interval> {
    let mut intervals: Vec<Interval> = Vec::new();
    let mut positions = vec![None; code.variables.len()];
    let mut touch = |value: Value, end: usize| {
        let position = *positions[value.index()].get_or_insert(intervals.len());
        match intervals.get_mut(position) {
            Some(interval) => interval.end = end,
            None => intervals.push(Interval { value, start: end, end }),
        }
    };
    for (index, statement) in code.statements.iter().enumerate() {
        liveness.live_in(index).iter().for_each(|&value| touch(value, 2 * index));
        liveness.live_out(index).iter().for_each(|&value| touch(value, 2 * index + 1));
        statement.operation.for_each_write(&mut |value| touch(value, 2 * index + 1));
    }
    intervals.retain(|interval| !code.in_slot(interval.value));
    intervals
}
