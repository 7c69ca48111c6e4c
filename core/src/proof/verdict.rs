//! What the checker says.

use serde::Serialize;

use crate::mir::{BlockId, InstructionId};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verified {
    pub functions: Vec<VerifiedFunction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Verdict {
    Proved,
    Violated,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct VerifiedFunction {
    pub name: String,
    pub verdict: Verdict,
    /// Why the verdict is unknown.
    pub reason: Option<String>,
    /// The violations or, if there is none, what kept the checker from a proof.
    pub findings: Vec<Finding>,
    /// How many of the before function's instructions read a spill slot.
    pub reloads: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    /// Where it shows; `None` for a fault of the frame's layout.
    pub instruction: Option<FindingSite>,
    /// The register that was read.
    pub location: Option<String>,
    pub expected: Option<String>,
    pub found: Option<String>,
    /// The before function's instruction whose result was expected.
    pub defined_by: Option<FindingSite>,
    /// What overwrote the expected value or, if nothing did, put the wrong one there.
    pub destroyed_by: Option<FindingSite>,
    /// The after function's blocks from its entry to the fault, for [`super::Execution`].
    pub path: Vec<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum FindingKind {
    /// An instruction reads another value than before.
    WrongValue,
    /// It runs under another execution mask.
    WrongMask,
    /// It reaches other memory, or memory that spill code must not touch.
    WrongAddress,
    /// The caller does not get a register back.
    NotPreserved,
    OutsideFrame,
    Unencodable,
    /// A vector spill or reload stands ahead of a join block's restore of the execution mask.
    BeforeMaskRestore,
    /// No violation, but something that the checker cannot vouch for.
    Unmodelled,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct FindingSite {
    pub side: super::Side,
    pub id: InstructionId,
    pub block: BlockId,
    /// In its file, or 0 if a lowering inserted it.
    pub line: u32,
    pub text: String,
}

impl VerifiedFunction {
    pub fn unknown(name: &str, reason: impl Into<String>) -> VerifiedFunction {
        VerifiedFunction {
            name: name.to_owned(),
            verdict: Verdict::Unknown,
            reason: Some(reason.into()),
            findings: Vec::new(),
            reloads: 0,
        }
    }

    pub(super) fn from_findings(name: &str, mut findings: Vec<Finding>, reloads: usize) -> VerifiedFunction {
        let verdict = if findings.iter().any(Finding::is_violation) {
            findings.retain(Finding::is_violation);
            Verdict::Violated
        } else if findings.is_empty() {
            Verdict::Proved
        } else {
            Verdict::Unknown
        };
        let reason = match findings.first() {
            Some(first) if verdict == Verdict::Unknown => Some(first.message.clone()),
            _ => None,
        };
        VerifiedFunction { name: name.to_owned(), verdict, reason, findings, reloads }
    }
}

impl Finding {
    pub(super) fn new(
        kind: FindingKind,
        message: impl Into<String>,
        instruction: Option<FindingSite>,
    ) -> Finding {
        let message = message.into();
        Finding {
            kind,
            message,
            instruction,
            location: None,
            expected: None,
            found: None,
            defined_by: None,
            destroyed_by: None,
            path: Vec::new(),
        }
    }

    pub fn is_violation(&self) -> bool {
        self.kind != FindingKind::Unmodelled
    }
}
