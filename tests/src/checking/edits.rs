//! Plants a fault in the lowering of one of `tests/files`.

use spillscope_core::check::{Verdict, VerifiedFunction, verify};
use spillscope_core::{Options, lower};

use crate::{path, read};

/// The verdict on a function's lowering, after the first of each text in it has been replaced.
#[track_caller]
pub fn edited(file: &str, name: &str, edits: &[(&str, &str)]) -> VerifiedFunction {
    let source = read(&path(&format!("files/{file}.mir")));
    let lowered = lower(source.as_str(), &Options::default()).unwrap().output;
    let (head, function) = lowered.split_at(lowered.find(&format!("name: {name}\n")).unwrap());
    let mut function = function.to_owned();
    for (old, new) in edits {
        assert!(function[..function.find("\n...").unwrap()].contains(old), "no `{old}` in {function}");
        function = function.replacen(old, new, 1);
    }
    let reports = verify(source, head.to_owned() + &function, &Options::default()).unwrap().functions;
    reports.into_iter().find(|report| report.name == name).unwrap()
}

#[track_caller]
pub fn assert_says(report: VerifiedFunction, verdict: Verdict, words: &str) {
    let mut messages = report.findings.iter().map(|finding| &finding.message).chain(&report.reason);
    assert!(report.verdict == verdict && messages.any(|message| message.contains(words)), "{report:#?}");
}
