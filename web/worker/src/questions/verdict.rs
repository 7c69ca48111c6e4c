//! What the checker says of the panes.

use send_wrapper::SendWrapper;
use serde::{Deserialize, Serialize};
use spillscope_core::engine::proof::{self, Checker, FindingSite, Verdict, VerifiedFunction};
use spillscope_core::engine::{InstructionId, Origin, Scrutiny, Shown};
use spillscope_core::view::text::{CodeRun, Detail, runs};
use spillscope_core::view::{Side, counted};

use super::coverage::Coverage;
use super::{Question, passes, strategies};
use crate::job::pause;
use crate::{Model, Shared};

/// The instructions that are checked between two looks at the clock.
const CHECKED_AT_ONCE: usize = 500;
const MOST_FINDINGS: usize = 100;

#[derive(Serialize, Deserialize)]
pub struct AskVerdict;

#[derive(Default, Serialize, Deserialize)]
pub struct Checking {
    /// One function by itself has a verdict only if something is wrong with it.
    pub has_verdict: bool,
    pub is_editable: bool,
    pub is_executable: bool,
    /// `None` until the checker is done.
    pub judgement: Option<Judgement>,
    /// In a log, whether another pass may yet turn out wrong.
    pub are_passes_pending: bool,
    /// The first pass that is violated, and what it covers.
    pub violated_pass: Option<(usize, String)>,
    /// Set while the panes show a pass as the log has it.
    pub coverage: Option<Coverage>,
}

#[derive(Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    pub headline: String,
    /// Why the verdict is unknown.
    pub reason: Option<String>,
    pub findings: Vec<Finding>,
}

#[derive(Serialize, Deserialize)]
pub struct Finding {
    pub is_violation: bool,
    pub message: String,
    pub instruction: Option<Site>,
    pub expected: Option<String>,
    pub defined_by: Option<Site>,
    pub found: Option<String>,
    pub destroyed_by: Option<Site>,
    pub has_path: bool,
}

/// An instruction of either pane.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub side: Side,
    pub id: InstructionId,
    /// In its file, or 0.
    pub line: u32,
    pub code: Vec<CodeRun>,
}

pub(super) struct Checked {
    pub report: VerifiedFunction,
    pub checker: SendWrapper<Checker>,
}

impl Question for AskVerdict {
    type Answer = Checking;

    fn answer(&self, model: &Model) -> Option<Checking> {
        let mut checking = Checking::default();
        let passes = model.passes();
        if let Some(shown) = subject(model) {
            let covered =
                passes.as_ref().zip(shown.log_pass()).map(|(passes, pass)| passes[pass].covers.as_str());
            checking.judgement = checked(model).map(|checked| Judgement::new(&checked.report, covered));
            let is_violated = checking.judgement.as_ref().is_some_and(|it| it.verdict == Verdict::Violated);
            checking.has_verdict = !shown.is_lone() || is_violated;
            checking.is_editable = !shown.is_lone();
            checking.is_executable = shown.settings().is_checked;
        }
        if let Some(passes) = passes {
            let verdicts = passes::verdicts(model);
            checking.are_passes_pending =
                verdicts.is_none() && passes.iter().any(|run| run.scrutiny == Scrutiny::Required);
            if subject(model).is_some_and(|shown| shown.log_pass().is_some()) {
                checking.coverage = verdicts.as_ref().map(|verdicts| verdicts.coverage.clone());
            }
            let violated = verdicts.and_then(|verdicts| passes::first_violated(&verdicts));
            checking.violated_pass = violated.map(|pass| (pass, passes[pass].covers.clone()));
        }
        Some(checking)
    }
}

/// What is being checked, if the panes show something that can be. Two strategies side by side are no lowering.
fn subject(model: &Model) -> Option<Shared<Shown>> {
    if model.is_stale() || matches!(strategies::comparison(model), Some(Ok(_))) {
        return None;
    }
    model.shown().filter(|shown| match shown.origin {
        Origin::Assembly(..) => false,
        Origin::LogPass(_, pass) => model
            .passes()
            .is_some_and(|passes| passes.get(pass).is_some_and(|run| run.scrutiny != Scrutiny::None)),
        _ => true,
    })
}

pub(super) fn checked(model: &Model) -> Option<Shared<Checked>> {
    let start = |model: Model| {
        let shown = subject(&model)?;
        Some(async move {
            let mut checker = shown.checker().expect("only assembly has no checker");
            Checked { report: finish(&mut checker).await, checker: SendWrapper::new(checker) }
        })
    };
    model.job(start)?.done()
}

pub(super) async fn finish(checker: &mut Checker) -> VerifiedFunction {
    loop {
        pause().await;
        if let Some(report) = checker.advance(CHECKED_AT_ONCE) {
            return report.clone();
        }
    }
}

impl Judgement {
    /// In a log, the verdict is on what is `covered`.
    fn new(report: &VerifiedFunction, covered: Option<&str>) -> Self {
        let at = covered.map(|covered| format!(" in {covered}")).unwrap_or_default();
        let headline = match (report.verdict, report.reloads) {
            (Verdict::Proved, 0) => format!("✓ Proved{at}"),
            (Verdict::Proved, reloads) => format!("✓ {} proved{at}", counted(reloads, "reload")),
            (Verdict::Violated, _) => {
                format!("✗ Violated{at}: {}", counted(report.findings.len(), "finding"))
            }
            (Verdict::Unknown, _) => format!("? Unknown{at}"),
        };
        let findings = report.findings.iter().take(MOST_FINDINGS).map(Finding::new).collect();
        Self { verdict: report.verdict, headline, reason: report.reason.clone(), findings }
    }
}

impl Finding {
    fn new(finding: &proof::Finding) -> Self {
        Self {
            is_violation: finding.is_violation(),
            message: finding.message.clone(),
            instruction: finding.instruction.as_ref().map(Site::new),
            expected: finding.expected.clone(),
            defined_by: finding.defined_by.as_ref().map(Site::new),
            found: finding.found.clone(),
            destroyed_by: finding.destroyed_by.as_ref().map(Site::new),
            has_path: !finding.path.is_empty(),
        }
    }
}

impl Site {
    pub(super) fn new(site: &FindingSite) -> Self {
        Self { side: site.side, id: site.id, line: site.line, code: runs(&site.text, Detail::Compact) }
    }
}
