//! Nothing is violated around any of llc's passes from register allocation on, or against itself.

use spillscope_tests::checking::alarms::Alarms;
use spillscope_tests::checking::pipeline;
use spillscope_tests::checking::sources::{self, LEVELS, Program};

fn check(programs: impl IntoIterator<Item = Program>) {
    let mut alarms = Alarms::default();
    for program in programs {
        pipeline::pairs(&program).for_each(|pair| alarms.add(&pair));
    }
    assert!(alarms.passes(), "{alarms}");
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64() {
    check(LEVELS.into_iter().flat_map(sources::aarch64).chain(sources::aarch64_variants("-O2")));
}

#[test]
#[ignore = "needs LLVM"]
fn riscv() {
    check(sources::riscv("-O2"));
}

#[test]
#[ignore = "needs LLVM"]
fn amdgpu() {
    let programs = [
        sources::amdgpu(&["arguments", "calls", "divergent"], "gfx900", "-O2"),
        sources::amdgpu(&["arguments", "calls"], "gfx1100", "-O0"),
    ];
    check(programs.into_iter().flatten());
}

#[test]
#[ignore = "needs LLVM"]
fn arm_mips_and_r600() {
    let is_kept =
        |program: &Program| ["extern", "jumps", "lookup"].iter().any(|it| program.name.contains(it));
    check(LEVELS.into_iter().flat_map(sources::other_targets).filter(is_kept));
}
