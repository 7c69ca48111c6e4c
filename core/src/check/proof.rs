//! The driver: decode, walk until the loops settle, then look into each suspicion. Every phase
//! can stop after a given amount of work, so that a page stays responsive.

use std::rc::Rc;

use super::decoder::Decoder;
use super::execution::Execution;
use super::inquiry::{Inquiry, MAX_FINDINGS, static_findings};
use super::program::Program;
use super::verdict::Report;
use super::walk::Walk;
use crate::mir::Function;
use crate::targets::Config;

pub struct Checker {
    name: String,
    phase: Phase,
    program: Option<Rc<Program>>,
    is_alone: bool,
}

enum Phase {
    Starting(Box<(Function, Function, Config)>),
    Decoding(Box<Decoder>),
    Walking(Box<Walk>),
    Inquiring(Box<Inquiry>),
    Done(Report),
}

impl Checker {
    /// Does no work yet.
    pub fn new(before: Function, after: Function, config: Config) -> Self {
        Checker {
            name: before.name().to_owned(),
            phase: Phase::Starting(Box::new((before, after, config))),
            program: None,
            is_alone: false,
        }
    }

    /// Looks for what shows in one function by itself: unencodable operands, and vector spills
    /// ahead of a restore of the execution mask. It never says `proved`.
    pub fn alone(function: Function, config: Config) -> Self {
        Checker { is_alone: true, ..Self::new(function.clone(), function, config) }
    }

    /// Works through about `budget` instructions, and gives the report once there is one.
    pub fn advance(&mut self, budget: usize) -> Option<&Report> {
        let phase = std::mem::replace(&mut self.phase, Phase::Done(Report::unknown("", "")));
        self.phase = match phase {
            Phase::Starting(pair) => match Decoder::new(pair.0, pair.1, pair.2) {
                Ok(decoder) => Phase::Decoding(Box::new(decoder)),
                Err(reason) => Phase::Done(Report::unknown(&self.name, reason)),
            },
            Phase::Decoding(mut decoder) => match decoder.advance(budget) {
                true => Phase::Walking(Box::new(Walk::new(self.program.insert(Rc::new(decoder.finish()))))),
                false => Phase::Decoding(decoder),
            },
            Phase::Walking(ref walk) if let Some(name) = &walk.machine.program.tables.unknown_register => {
                Phase::Done(Report::unknown(
                    &self.name,
                    format!("The checker does not know the register {name}."),
                ))
            }
            Phase::Walking(walk) if self.is_alone => {
                let mut findings = static_findings(&walk.machine.program);
                findings.retain(|finding| finding.is_violation() && finding.instruction.is_some());
                findings.truncate(MAX_FINDINGS);
                Phase::Done(match findings.is_empty() {
                    true => Report::unknown(&self.name, "There is no second function to compare with."),
                    false => Report::from_findings(&self.name, findings, 0),
                })
            }
            Phase::Walking(mut walk) => match walk.advance(budget) {
                true => Phase::Inquiring(Box::new(Inquiry::new(*walk))),
                false => Phase::Walking(walk),
            },
            Phase::Inquiring(mut inquiry) => match inquiry.advance(budget) {
                true => Phase::Done(inquiry.report(&self.name)),
                false => Phase::Inquiring(inquiry),
            },
            done => done,
        };
        if let Phase::Done(report) = &self.phase { Some(report) } else { None }
    }

    pub fn finish(&mut self) -> Report {
        loop {
            if let Some(report) = self.advance(usize::MAX) {
                return report.clone();
            }
        }
    }

    /// A run from the entry, for a stepper. `None` until both functions are decoded, or if they cannot be.
    pub fn execution(&self) -> Option<Execution> {
        self.program.as_ref().map(Execution::new)
    }
}
