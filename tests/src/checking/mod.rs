//! Support for testing the checker: functions to lower, faults to plant, and second opinions.

pub mod alarms;
pub mod document;
pub mod edits;
pub mod fixture;
pub mod functions;
pub mod mutants;
pub mod mutation;
pub mod pairs;
pub mod pipeline;
pub mod qemu;
pub mod sources;
pub mod verifier;
pub mod wave;

use std::panic::catch_unwind;

use spillscope_core::Options;
use spillscope_core::check::{VerifiedFunction, verify};

/// How a mutant runs beside its original.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Behaviour {
    Same,
    /// With the difference that a run showed.
    Changed(String),
    NotRun,
}

pub enum Failure {
    Refused(String),
    Panicked,
}

/// The checker's report on each function.
pub fn reports(before: &str, after: &str) -> Result<Vec<VerifiedFunction>, Failure> {
    match catch_unwind(|| verify(before, after, &Options::default())) {
        Ok(Ok(verified)) => Ok(verified.functions),
        Ok(Err(error)) => Err(Failure::Refused(error.to_string())),
        Err(_) => Err(Failure::Panicked),
    }
}

/// Why a function is not proved.
pub fn explanation(report: &VerifiedFunction) -> String {
    let finding = report.findings.first().map(|finding| finding.message.clone());
    report.reason.clone().or(finding).unwrap_or_default()
}

/// The value after `name` on the command line. Both are taken out of `arguments`.
pub fn take_option(arguments: &mut Vec<String>, name: &str) -> Option<String> {
    let at = arguments.iter().position(|argument| argument == name)?;
    assert!(at + 1 < arguments.len(), "{name} needs a value");
    arguments.drain(at..at + 2).nth(1)
}
