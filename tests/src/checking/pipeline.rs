//! The pair around every pass of llc's pipeline, from register allocation on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::pairs::{Pair, write};
use super::sources::Program;
use crate::llvm;

/// llc lists these but cannot stop at them.
const ANALYSES: [&str; 2] = ["slotindexes", "regallocscoringpass"];

/// The machine passes from the first allocator on, as `-stop-after` takes them: `machine-cp,1`.
fn passes(program: &Program) -> Vec<String> {
    let triple = program.ir.lines().find(|line| line.starts_with("target triple")).unwrap_or_default();
    let stub = format!("{triple}\ndefine void @f() {{ ret void }}");
    let flags = [&program.flags()[..], &["-print-after-all", "-o", "/dev/null"]].concat();
    let log = llvm::output("llc-22", &flags, &stub).stderr;
    let (mut passes, mut runs) = (Vec::new(), HashMap::new());
    for line in String::from_utf8_lossy(&log).lines().filter(|line| line.starts_with("# *** IR Dump After")) {
        let Some((_, name)) = line.strip_suffix(") ***:").and_then(|line| line.rsplit_once('(')) else {
            continue;
        };
        let run = runs.entry(name.to_owned()).or_insert(0);
        let is_wanted = !passes.is_empty() || ["greedy", "regallocfast"].contains(&name);
        if is_wanted && !ANALYSES.contains(&name) && !name.ends_with("asm-printer") {
            passes.push(if *run == 0 { name.to_owned() } else { format!("{name},{run}") });
        }
        *run += 1;
    }
    passes
}

/// Runs llc once for each pass, since what one pass leaves is what the next one gets.
pub fn pairs(program: &Program) -> impl Iterator<Item = Pair> {
    let stop = |side: &str, pass: &str| {
        let mir =
            llvm::llc(&[&program.flags()[..], &[&format!("-stop-{side}={pass}")]].concat(), &program.ir);
        let mir = mir.unwrap_or_else(|error| panic!("{} {side} {pass}: {error}", program.name));
        format!("# RUN: llc {}\n{mir}", program.flags.join(" "))
    };
    let passes = passes(program);
    let mut stage = stop("before", passes.first().expect("a register allocator"));
    passes.into_iter().enumerate().map(move |(index, pass)| {
        let after = stop("after", &pass);
        let before = std::mem::replace(&mut stage, after.clone());
        Pair { name: format!("{}/{index:02}-{pass}", program.name), pass, before, after }
    })
}

/// Writes a folder for each pass that changes something. Equal files are hard links.
pub fn save(program: &Program, folder: &Path) {
    let mut last: Option<PathBuf> = None;
    for pair in pairs(program).filter(|pair| pair.before != pair.after) {
        let [before, after, case] =
            ["before.mir", "after.mir", "case.json"].map(|file| folder.join(&pair.name).join(file));
        write(&case, &format!("{}\n", serde_json::json!({ "pass": pair.pass, "llcFlags": program.flags })));
        write(&after, &pair.after);
        if last.replace(after).is_none_or(|last| std::fs::hard_link(last, &before).is_err()) {
            write(&before, &pair.before);
        }
    }
}
