//! The oracles that judge mutants tell wrong from harmless, whatever the checker says.

use spillscope_tests::checking::document::isolate;
use spillscope_tests::checking::qemu::Driver;
use spillscope_tests::checking::verifier::{Opinion, opinion};
use spillscope_tests::checking::{Behaviour, sources};
use spillscope_tests::llvm::around_pass;

const BLOCKS: &str = "---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    successors: %bb.1
    liveins: $x0
    $x1 = COPY $x0
    $x2 = COPY $x0
    B %bb.1
  bb.1:
    successors: %bb.2
    liveins: $x1
  bb.2:
    liveins: $x1
    $x0 = MOVKXi undef $x0, 1, 0
    $x0 = ADDXri $x1, 1, 0
    RET_ReallyLR implicit $x0
...
";

#[test]
#[ignore = "needs LLVM"]
fn the_verifier_tells_registers_from_liveness_notes() {
    let with = |old, new| opinion(&BLOCKS.replace(old, new), &["-mtriple=aarch64"]);
    assert_eq!(with("$x1 = COPY $x0", "dead $x1 = COPY killed $x0"), Opinion::Accepted);
    assert_eq!(with("ADDXri $x1", "ADDXri $x2"), Opinion::Liveness);
    assert!(matches!(with("B %bb.1", "B %bb.1\n    $x3 = COPY $x0"), Opinion::Other(_)));
    for (old, new) in [
        ("ADDXri $x1", "ADDXri $x3"),
        ("ADDXri $x1", "ADDXri $xzr"),
        ("undef $x0", "$x1"),
        ("$x1, 1, 0", "$x1, 1"),
    ] {
        assert!(matches!(with(old, new), Opinion::Registers(_)), "{new} for {old}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn runs_show_results_saved_registers_and_landing_pads() {
    let (driver, program) = (Driver::build(), sources::aarch64("-O2").remove(1));
    let (_, after) = around_pass(&program.ir, &program.flags(), "prologepilog").unwrap();
    let function = isolate(&after, "catches").unwrap();
    let reference = driver.reference(&function, "catches").unwrap();
    let with = |old, new| {
        assert!(function.contains(old), "{old}");
        driver.compare(&reference, &function.replace(old, new))
    };
    assert_eq!(with("$x8", "$x9"), Behaviour::Same);
    for (old, new, seen) in [
        ("SUBXrr", "ADDXrr", "result="),
        ("$x0 = COPY $x1", "$x0 = COPY $x19", "calls="),
        ("$x20, $x19 = frame-destroy", "$x19, $x20 = frame-destroy", "saved="),
        ("LDRDpost $sp, 48", "LDRDpost $sp, 32", "sp="),
        ("B %bb.5", "B %bb.2", "does not end"),
    ] {
        let behaviour = with(old, new);
        assert!(matches!(&behaviour, Behaviour::Changed(how) if how.contains(seen)), "{new}: {behaviour:?}");
    }
}
