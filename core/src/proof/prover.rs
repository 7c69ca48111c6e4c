//! The driver: decode, survey, walk until the loops settle, then look into each suspicion. Every
//! phase can stop after a given amount of work, so that a page stays responsive.

use std::rc::Rc;

use super::confirmer::{Confirmer, MAX_FINDINGS, static_findings};
use super::decoder::ProgramDecoder;
use super::execution::Execution;
use super::model::{Model, OpcodeFacts};
use super::program::Program;
use super::survey::BlockSurvey;
use super::tracking::Tracks;
use super::verdict::VerifiedFunction;
use super::walk::FixpointWalk;
use crate::mir::Function;

pub struct Prover {
    name: String,
    phase: Phase,
    program: Option<Rc<Program>>,
    is_alone: bool,
}

enum Phase {
    Decoding(Box<ProgramDecoder>),
    Surveying(Box<BlockSurvey>),
    Walking(Box<FixpointWalk>),
    Confirming(Box<Confirmer>),
    Done(VerifiedFunction),
}

impl Prover {
    /// Fails with the reason why the two functions cannot be compared.
    pub fn new(
        functions: [Function; 2],
        model: Box<dyn Model>,
        instructions: OpcodeFacts,
    ) -> Result<Self, String> {
        let name = functions[0].name().to_owned();
        let phase = Phase::Decoding(Box::new(ProgramDecoder::new(functions, model, instructions)?));
        Ok(Prover { name, phase, program: None, is_alone: false })
    }

    /// One whose verdict is unknown from the start.
    pub fn refusing(name: &str, reason: String) -> Self {
        let phase = Phase::Done(VerifiedFunction::unknown(name, reason));
        Prover { name: name.to_owned(), phase, program: None, is_alone: false }
    }

    /// Makes it report only what is wrong with the after function by itself.
    pub fn alone(self) -> Self {
        Prover { is_alone: true, ..self }
    }

    /// Works through about `budget` instructions, and gives the report once there is one.
    pub fn advance(&mut self, budget: usize) -> Option<&VerifiedFunction> {
        let is_over = match &mut self.phase {
            Phase::Decoding(decoder) => decoder.advance(budget),
            Phase::Surveying(survey) => self.is_alone || survey.advance(budget),
            Phase::Walking(walk) => walk.advance(budget),
            Phase::Confirming(confirmer) => confirmer.advance(budget),
            Phase::Done(_) => false,
        };
        if is_over {
            let phase = std::mem::replace(&mut self.phase, Phase::Done(VerifiedFunction::unknown("", "")));
            self.phase = match phase {
                Phase::Decoding(decoder) => Phase::Surveying(Box::new(BlockSurvey::new(decoder.finish()))),
                Phase::Surveying(survey) => self.start_walk(survey.finish()),
                Phase::Walking(walk) => Phase::Confirming(Box::new(Confirmer::new(*walk))),
                Phase::Confirming(mut confirmer) => Phase::Done(confirmer.report(&self.name)),
                done @ Phase::Done(_) => done,
            };
        }
        if let Phase::Done(report) = &self.phase { Some(report) } else { None }
    }

    /// Walks with no verdict in view, and notes what each instruction moves. Fails with the reason why not.
    pub(crate) fn track(mut self) -> Result<Tracks, String> {
        loop {
            match self.phase {
                Phase::Walking(walk) => {
                    return Tracks::record(*walk).ok_or_else(|| "The loops do not settle.".to_owned());
                }
                Phase::Done(report) => {
                    let finding = report.findings.into_iter().next().map(|first| first.message);
                    return Err(report.reason.or(finding).unwrap_or_default());
                }
                _ => _ = self.advance(usize::MAX),
            }
        }
    }

    fn start_walk(&mut self, program: Program) -> Phase {
        let program = self.program.insert(Rc::new(program));
        let reason = match &program.tables.obstacle {
            Some(obstacle) => obstacle.clone(),
            None if self.is_alone => "There is no second function to compare with.".to_owned(),
            None => return Phase::Walking(Box::new(FixpointWalk::new(program))),
        };
        let mut findings = static_findings(program);
        findings.retain(|finding| finding.is_violation() && finding.instruction.is_some());
        findings.truncate(MAX_FINDINGS);
        if findings.is_empty() {
            return Phase::Done(VerifiedFunction::unknown(&self.name, reason));
        }
        Phase::Done(VerifiedFunction::from_findings(&self.name, findings, 0))
    }

    /// A run from the entry, for a stepper. `None` until both functions are decoded.
    pub fn execution(&self) -> Option<Execution> {
        self.program.as_ref().map(Execution::new)
    }
}
