//! Linear scan, after Poletto and Sarkar (1999).
//!
//! Each value gets one interval, from the first point where it is live to the last, holes and
//! all. A sweep visits the intervals in order of their starts and keeps a list of the active
//! ones. When no register is free, the interval that ends last is spilled as a whole.

use std::cmp::Reverse;

use super::registers::{hints, pick};
use super::rounds::{AllocatorInput, Attempt, Round};
use super::steps::{Candidate, Recorder, Score, StepEvent};
use super::{Liveness, VariableId, WorkingCode};

/// Statement `i` reads at position `2i` and writes at `2i + 1`, so its result can take the
/// register of an operand that dies there. Both ends are inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub value: VariableId,
    pub start: usize,
    pub end: usize,
}

pub(super) fn assign(input: &AllocatorInput, attempt: &mut Attempt, recorder: &mut Recorder) -> Round {
    let code = attempt.code;
    let intervals = intervals(code, attempt.liveness);
    let hints = hints(code, input.offers);
    let mut active: Vec<(Interval, u8)> = Vec::new();
    let mut expired = Vec::new();
    for &current in &intervals {
        let (value, at) = (current.value, Some(current.start / 2));
        let (class, allowed) = (code.variable(value).class, attempt.allowed[value]);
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
        let Some(register) = pick(class, free, hints[value]) else { continue };
        attempt.registers[value] = Some(register);
        active.push((current, register.index));
        let expired = std::mem::take(&mut expired);
        let register = input.offers.name(register);
        recorder.record(code, at, StepEvent::Assign { value: code.name(value), register, expired });
    }
    Round { intervals, ..Round::default() }
}

fn candidates(code: &WorkingCode, mut rivals: Vec<Interval>) -> Vec<Candidate> {
    rivals.retain(|interval| code.variable(interval.value).carries.is_none());
    rivals.sort_by_key(|interval| Reverse(interval.end));
    let candidate = |interval: &Interval| Candidate {
        value: code.name(interval.value),
        score: Score::End { line: code.statements[interval.end / 2].line },
    };
    rivals.iter().map(candidate).collect()
}

/// The intervals of the values that are not in memory, in order of their starts.
fn intervals(code: &WorkingCode, liveness: &Liveness) -> Vec<Interval> {
    let in_slots = code.set_of(&|value| code.in_slot(value));
    // Apart from where a block starts or ends, a range starts at a write and ends at a read or write.
    let (mut ends, mut seen) = (vec![0; code.variables.len()], in_slots.clone());
    for block in liveness.flow.blocks.iter().rev() {
        let passing = liveness.live_out(block.end - 1).without(&seen);
        let mut end_at = |value: VariableId, end| {
            if seen.insert(value) {
                ends[value] = end
            }
        };
        passing.iter().for_each(|value| end_at(value, 2 * block.end - 1));
        for index in block.clone().rev() {
            code.statements[index].writes().for_each(|value| end_at(value, 2 * index + 1));
            code.statements[index].reads().for_each(|value| end_at(value, 2 * index));
        }
    }
    let (mut intervals, mut seen) = (Vec::new(), in_slots);
    for block in &liveness.flow.blocks {
        let arriving = liveness.live_in(block.start).without(&seen);
        let mut start_at = |value: VariableId, start| {
            if seen.insert(value) {
                intervals.push(Interval { value, start, end: ends[value] })
            }
        };
        arriving.iter().for_each(|value| start_at(value, 2 * block.start));
        for index in block.clone() {
            code.statements[index].writes().for_each(|value| start_at(value, 2 * index + 1));
        }
    }
    intervals
}
