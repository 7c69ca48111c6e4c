//! How long a verdict takes: `bench_check [FOLDER...]`.
//!
//! It times the largest function of each pair of `before.mir` and `after.mir` under the folders,
//! and one generated function at growing sizes.

use std::fmt::Write;
use std::time::Instant;

use spillscope_core::check::{Checker, Verdict};
use spillscope_core::mir::{Function, FunctionSource};
use spillscope_core::targets::Config;
use spillscope_core::{Options, Session};
use spillscope_tests::checking::pairs::{Pair, pairs_under};
use spillscope_tests::median_ms;

/// The budget with which the page calls the checker.
const SLICE: usize = 500;
const SMALLEST_OF_INTEREST: usize = 2000;

fn measure(name: &str, before: &Function, after: &Function, config: &Config) {
    let checker = || Checker::new(before.clone(), after.clone(), config.clone());
    let total = median_ms(5, || checker().finish());
    let (mut sliced, mut longest) = (checker(), 0f64);
    let verdict: Verdict = loop {
        let start = Instant::now();
        let verdict = sliced.advance(SLICE).map(|report| report.verdict);
        longest = longest.max(start.elapsed().as_secs_f64() * 1e3);
        if let Some(verdict) = verdict {
            break verdict;
        }
    };
    let [old, new] = [before, after].map(|function| function.instructions().count());
    println!(
        "{name}: {old} to {new} instructions, {verdict:?} in {total:.1} ms, longest slice {longest:.1} ms"
    );
}

/// A chain of loops, each with a spill of its own.
fn chain(loops: usize) -> String {
    let (mut stack, mut body) = (String::new(), String::new());
    for at in 0..loops {
        let _ = writeln!(stack, "  - {{ id: {at}, type: spill-slot, size: 4, alignment: 4 }}");
        let slot = format!("%stack.{at}, $sgpr32, 0, implicit $exec");
        let _ = writeln!(
            body,
            "  bb.{0}:\n    liveins: $vgpr1\n    SI_SPILL_V32_SAVE $vgpr1, {slot}\n    $vgpr1 = V_NOT_B32_e32 $vgpr1, implicit $exec
    S_CMP_EQ_U32 0, 1, implicit-def $scc\n    $vgpr1 = SI_SPILL_V32_RESTORE {slot}\n    S_CBRANCH_SCC1 %bb.{0}, implicit $scc",
            at + 1
        );
    }
    format!(
        "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 -run-pass=prologepilog\n---\nname: chain\ntracksRegLiveness: true
stack:\n{stack}machineFunctionInfo:\n  stackPtrOffsetReg: '$sgpr32'\n  frameOffsetReg: '$sgpr33'
body: |\n  bb.0:\n    liveins: $vgpr1\n{body}  bb.{}:\n    SI_RETURN\n",
        loops + 1
    )
}

fn main() {
    for loops in [500, 5000] {
        let lowering = Session::open(chain(loops), Options::default()).and_then(|session| session.lower(0));
        let lowering = lowering.expect("the generated function lowers");
        measure(&format!("{loops} loops"), &lowering.trace.before, &lowering.trace.after, &lowering.config);
    }
    for Pair { name, before, after, .. } in pairs_under(std::env::args().skip(1)) {
        let [before, after] =
            [before, after].map(|text| Session::open(text, Options::default()).expect("a readable file"));
        let read = |source: &FunctionSource| source.read().expect("a readable function");
        let pairs = before
            .module
            .functions()
            .iter()
            .zip(after.module.functions())
            .map(|(old, new)| (read(old), read(new)));
        let largest = pairs.max_by_key(|(old, _)| old.id_count());
        if let Some((old, new)) = largest.filter(|(old, _)| old.id_count() >= SMALLEST_OF_INTEREST) {
            measure(&format!("{name} {}", old.name()), &old, &new, &before.config(&old));
        }
    }
}
