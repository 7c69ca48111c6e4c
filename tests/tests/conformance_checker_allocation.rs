//! LLVM's allocations are proved, and no wrong one is.

use spillscope_core::check::{Verdict, VerifiedFunction};
use spillscope_tests::checking::mutants::Tally;
use spillscope_tests::checking::sources::{self, LEVELS, Program};
use spillscope_tests::checking::{explanation, reports};

fn assert_proved(programs: impl IntoIterator<Item = Program>) {
    let mut failures = Vec::new();
    for pair in programs.into_iter().flat_map(|program| program.allocations()) {
        let Ok(reports) = reports(&pair.before, &pair.after) else { panic!("{} has no verdict", pair.name) };
        assert!(!reports.is_empty());
        // These two use `tailcc`, which the checker does not know on AArch64.
        let is_limit = |report: &&VerifiedFunction| {
            pair.name.contains("aarch64")
                && ["tail_that_grows", "callee_pops"].contains(&report.name.as_str())
        };
        assert!(reports.iter().filter(is_limit).all(|report| report.verdict != Verdict::Violated));
        let unproved = reports.iter().filter(|report| report.verdict != Verdict::Proved && !is_limit(report));
        failures.extend(unproved.map(|it| format!("{} {}: {}", pair.name, it.name, explanation(it))));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
#[ignore = "needs LLVM"]
fn folded_and_remade_values_are_proved() {
    assert_proved(sources::folded());
}

#[test]
#[ignore = "needs LLVM"]
fn calls_exceptions_and_divergence_are_proved() {
    for level in LEVELS {
        let gpu = sources::amdgpu(&["calls", "divergent", "scratch"], "gfx90a", level);
        assert_proved(
            [sources::x86(level), sources::aarch64(level), sources::riscv(level), gpu].into_iter().flatten(),
        );
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_wrong_allocation_is_violated() {
    let mut tally = Tally::with_qemu(1).of_allocation();
    for program in sources::x86("-O2").into_iter().take(1).chain(sources::aarch64("-O0").into_iter().take(1))
    {
        program.allocations().iter().for_each(|pair| tally.add(pair, 4));
    }
    println!("{tally}");
    let [violated, unknown] = tally.total().differing;
    assert!(tally.offenders.is_empty(), "{} wrong mutants are proved", tally.offenders.len());
    assert!(violated > 20 && violated >= 19 * unknown);
}
