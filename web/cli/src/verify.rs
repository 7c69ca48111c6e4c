//! `spillscope verify`.

use anyhow::{Context, Result};
use spillscope_core::engine::proof::{Side, Verdict, VerifiedFunction};
use spillscope_core::engine::{VerifiedHistory, readable_name, verify_on};

use crate::arguments::{Verify, VerifyFormat};
use crate::compiler::Wanted;
use crate::terminal::{self, BAD, FAINT, GOOD, UNSURE, inline, styled};
use crate::{Status, input, progress};

pub fn run(arguments: &Verify) -> Result<Status> {
    let options = arguments.settings.options()?;
    let wanted = Wanted::Log(arguments.function.as_deref());
    let first = input::load(arguments.first.as_deref(), &arguments.command, wanted)?;
    if let Some(after) = &arguments.after {
        let after = input::read(after, wanted)?;
        let verified = progress::in_parallel("Verifying", 0, |workers| {
            verify_on(workers, first.text, after.text, &options)
        })?;
        match arguments.format {
            VerifyFormat::Json => terminal::print_json(&verified)?,
            VerifyFormat::Text => {
                terminal::print_styled(
                    &verified.functions.iter().map(|report| text(report, "")).collect::<String>(),
                )?;
            }
        }
        return Ok(status(verified.functions.iter()));
    }
    let name = first.name.clone();
    let document = input::open(None, first, options)?;
    let verified =
        progress::in_parallel("Verifying", 0, |workers| document.verify_passes_on(workers)).context(name)?;
    match arguments.format {
        VerifyFormat::Json => terminal::print_json(&verified)?,
        VerifyFormat::Text => {
            terminal::notes(&verified.notes);
            terminal::print_styled(&verified.functions.iter().map(history_text).collect::<String>())?;
        }
    }
    Ok(status(verified.functions.iter().map(|history| &history.report)))
}

fn status<'a>(reports: impl Iterator<Item = &'a VerifiedFunction>) -> Status {
    let of = |report: &VerifiedFunction| match report.verdict {
        Verdict::Proved => Status::Fine,
        Verdict::Unknown => Status::Undecided,
        Verdict::Violated => Status::Failed,
    };
    reports.map(of).max().unwrap_or(Status::Undecided)
}

fn history_text(history: &VerifiedHistory) -> String {
    let verdict = history.report.verdict;
    let alike =
        history.passes.iter().filter(|pass| pass.report.verdict == verdict).map(|pass| pass.pass.as_str());
    let mut passes: Vec<_> = alike.take(if verdict == Verdict::Proved { usize::MAX } else { 1 }).collect();
    passes.dedup();
    let at = if passes.is_empty() { String::new() } else { format!(" at {}", passes.join(", ")) };
    let mut text = text(&history.report, &at);
    if !history.unchecked.is_empty() {
        text += &format!("  {}\n", styled(FAINT, &format!("not checked: {}", history.unchecked.join(", "))));
    }
    text
}

fn text(report: &VerifiedFunction, at: &str) -> String {
    let verdict = match report.verdict {
        Verdict::Proved => styled(GOOD, "proved"),
        Verdict::Violated => styled(BAD, "violated"),
        Verdict::Unknown => styled(UNSURE, "unknown"),
    };
    let mut text = format!("{verdict} {}{}\n", inline(&readable_name(&report.name)), inline(at));
    if let Some(reason) = report.reason.as_ref()
        && report.findings.is_empty()
    {
        text += &format!("  why: {}\n", inline(reason));
    }
    for finding in &report.findings {
        text += &format!("  why: {}\n", inline(&finding.message));
        let sites = [
            ("at", &finding.instruction),
            ("made by", &finding.defined_by),
            ("lost at", &finding.destroyed_by),
        ];
        for (role, site) in sites {
            let Some(site) = site else { continue };
            let side = if site.side == Side::Before { "before" } else { "after" };
            text += &format!("    {role} line {} ({side}): {}\n", site.line, styled(FAINT, &site.text));
        }
    }
    text
}
