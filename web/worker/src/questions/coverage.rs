//! Which passes of a log the verdict on a function covers, and which it does not.

use serde::{Deserialize, Serialize};
use spillscope_core::engine::VerifiedHistory;
use spillscope_core::engine::proof::Verdict;

#[derive(Clone, Serialize, Deserialize)]
pub struct Coverage {
    /// On the function, over all its passes.
    pub verdict: Verdict,
    /// A few words for the top bar.
    pub summary: String,
    pub sentences: Vec<String>,
}

impl Coverage {
    pub fn new(history: &VerifiedHistory) -> Self {
        let with = |verdict| -> Vec<&str> {
            let passes = history.passes.iter().filter(|pass| pass.report.verdict == verdict);
            passes.map(|pass| pass.covers.as_str()).collect()
        };
        let (proved, violated, unknown) =
            (with(Verdict::Proved), with(Verdict::Violated), with(Verdict::Unknown));
        let unchecked: Vec<&str> = history.unchecked.iter().map(String::as_str).collect();
        let mut sentences = Vec::new();
        for (lead, passes) in [
            ("Violated", &violated),
            ("Proved", &proved),
            ("Unknown, so the function is not proved", &unknown),
            ("Not covered, as the checker cannot follow what they change", &unchecked),
        ] {
            if !passes.is_empty() {
                sentences.push(format!("{lead}: {}.", passes.join(", ")));
            }
        }
        // The compiler failed, or the log is cut off.
        if unknown.is_empty() {
            sentences.extend(history.report.reason.clone());
        }
        sentences.push("No pass before register allocation is checked.".to_owned());
        let checked = history.passes.len() + unchecked.len();
        let summary = match (history.report.verdict, unknown.first()) {
            (Verdict::Unknown, Some(pass)) => format!("unknown in {pass}"),
            (Verdict::Unknown, None) => "function not proved".to_owned(),
            _ => format!("{} of {checked} {}", proved.len(), if checked == 1 { "pass" } else { "passes" }),
        };
        Coverage { verdict: history.report.verdict, summary, sentences }
    }
}
