//! No mutant is proved that LLVM's verifier rejects for its registers, or that runs differently.

use spillscope_tests::checking::mutants::Tally;
use spillscope_tests::checking::sources::{self, LEVELS, Program};

fn check(mut tally: Tally, programs: impl IntoIterator<Item = Program>, each: usize) {
    for program in programs {
        program.lowerings().iter().for_each(|pair| tally.add(pair, each));
    }
    println!("{tally}");
    assert!(tally.total().proved.run > 10, "too few proved mutants were run");
    assert!(tally.sample.registers > 0 && tally.sample.differs > 0, "an oracle objects to nothing");
    assert!(tally.offenders.is_empty(), "{} wrong mutants are proved", tally.offenders.len());
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64() {
    check(Tally::with_qemu(1), LEVELS.into_iter().flat_map(sources::aarch64), 8);
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64_apple_and_hardened() {
    check(Tally::with_qemu(1), sources::aarch64_variants("-O2"), 8);
}

#[test]
#[ignore = "needs LLVM"]
fn x86() {
    check(Tally::with_qemu(1), LEVELS.into_iter().flat_map(sources::x86), 4);
}

#[test]
#[ignore = "needs LLVM"]
fn riscv() {
    check(Tally::with_qemu(1), sources::riscv("-O2"), 4);
}

#[test]
#[ignore = "needs LLVM"]
fn amdgpu() {
    let programs = [
        sources::amdgpu(&["arguments", "calls", "frames"], "gfx900", "-O2"),
        sources::amdgpu(&["arguments", "calls"], "gfx1100", "-O0"),
    ];
    check(Tally::with_verifier(1), programs.into_iter().flatten(), 8);
}
