//! Linear scan, after Poletto and Sarkar (1999).
//!
//! Each value gets one interval, from the first point where it is live to the last, holes and
//! all. A sweep visits the intervals in order of their starts and keeps a list of the active
//! ones. When no register is free, the interval that ends last is spilled as a whole.

use std::cmp::Reverse;

use super::rounds::{AllocatorInput, Attempt, Round};
use super::spill_code::{self, SpillStyle};
use super::steps::{Candidate, Recorder, Score, StepEvent};
use super::{
    Liveness, OfferedRegister, Offers, RegisterFile, ValueClass, ValueHome, VariableId, VariableSet,
    WorkingCode, constraints,
};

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
    let intervals = attempt.bare.map_or_else(|| intervals(code, attempt.liveness), |bare| bare.intervals());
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
            let victim = recorder.choose(code, at, Some(value), candidates(attempt, rivals));
            attempt.spilled.extend(victim);
            for (_, index) in active.extract_if(.., |(interval, _)| Some(interval.value) == victim) {
                free = 1 << index;
            }
        }
        let Some(register) = attempt.pick(value, free) else { continue };
        attempt.registers[value] = Some(register);
        active.push((current, register.index));
        let expired = std::mem::take(&mut expired);
        let register = input.offers.name(register);
        recorder.record(code, at, StepEvent::Assign { value: code.name(value), register, expired });
    }
    Round { intervals, ..Round::default() }
}

/// As in the paper: one sweep, after which spill code gets registers of its own. Those are added to `offers`.
pub(super) fn allocate_in_one_pass(
    input: &AllocatorInput,
    files: [RegisterFile; 2],
    offers: &mut Offers,
    recorder: &mut Recorder,
) -> (Vec<Round>, WorkingCode) {
    let code = constraints::pinned(input.code, input.offers);
    input.start_round(0, &code, &[], recorder);
    let mut attempt = Attempt::new(&code, input.liveness, input.offers, recorder);
    let round = assign(input, &mut attempt, recorder);
    let mut done =
        spill_code::write(&code, input.liveness, &attempt.spilled, input.constants, SpillStyle::Direct);
    attempt.settle(&mut done);

    // A temporary lasts from its reload to its one reader, or from its writer to its store.
    let read: VariableSet = done.statements.iter().flat_map(|statement| statement.reads()).collect();
    let (mut held, mut most) = ([0; 2], [0; 2]);
    for statement in &done.statements {
        if statement.reads().any(|value| done.variables[value].carries.is_some()) {
            held = [0; 2];
        }
        let Some(value) = statement.result().filter(|&to| done.variables[to].carries.is_some()) else {
            continue;
        };
        let class = done.variables[value].class;
        let index = (input.offers.of(class).count() + held[class as usize]) as u8;
        done.variables[value].home = Some(ValueHome::Register(OfferedRegister { class, index }));
        most[class as usize] = most[class as usize].max(held[class as usize] + 1);
        held[class as usize] += usize::from(read.contains(value));
    }
    let mut registers = Vec::new();
    for class in ValueClass::ALL {
        files[class as usize].reserve(&mut offers.0[class as usize], most[class as usize]);
        registers.extend(offers.names(class, !offers.allowed(class, false)));
    }
    if !registers.is_empty() {
        recorder.record(&code, None, StepEvent::Reserved { registers });
    }
    (vec![Round { code, ..round }], done)
}

fn candidates(attempt: &Attempt, mut rivals: Vec<Interval>) -> Vec<Candidate> {
    let code = attempt.code;
    rivals.retain(|interval| code.variable(interval.value).carries.is_none());
    rivals.sort_by_key(|interval| Reverse(interval.end));
    let candidate = |interval: &Interval| {
        let line = code.statements[interval.end / 2].line;
        let score =
            if attempt.bare.is_some() { Score::LastPoint { point: line } } else { Score::End { line } };
        Candidate { value: code.name(interval.value), score }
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
