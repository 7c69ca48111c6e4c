//! RISC-V frames: right ones are proved, and each kind of fault is found.

use spillscope_core::check::{Checker, Verdict};
use spillscope_core::{Options, Session};
use spillscope_tests::checking::edits::{assert_says, edited};
use spillscope_tests::{path, read};

#[track_caller]
fn assert_violated(file: &str, name: &str, (old, new): (&str, &str), words: &str) {
    assert_says(edited(&format!("riscv/{file}"), name, &[(old, new)]), Verdict::Violated, words);
}

#[test]
fn each_lowering_is_proved_and_can_be_stepped_to_its_return() {
    let files = ["frames", "rv32", "vectors"].map(|name| format!("files/riscv/{name}.mir"));
    let examples = ["frame", "vectors"].map(|name| format!("../static/examples/riscv-{name}.mir"));
    for file in files.iter().chain(&examples) {
        let session = Session::open(read(&path(file)), Options::default()).unwrap();
        for index in 0..session.module.functions().len() {
            let trace = session.lower(index).unwrap().trace;
            let mut checker = Checker::new(trace.before.clone(), trace.after, session.config(&trace.before));
            let report = checker.finish();
            assert_eq!(report.verdict, Verdict::Proved, "{report:#?}");
            let execution = checker.execution().unwrap();
            assert!(execution.site(execution.len() - 1).unwrap().text.starts_with("PseudoRET"));
        }
    }
}

#[test]
fn a_fault_in_a_scalar_frame_is_found() {
    let violated = |name, edit, words| assert_violated("frames", name, edit, words);
    violated("small", ("$x1 = frame-destroy LD", "$x5 = frame-destroy LD"), "needs $x1 back");
    violated("small", ("$f8_d = frame-destroy FLD", "$f8_f = frame-destroy FLW"), "needs $f8_d back");
    violated("small", ("offset $f8_h, -16", "offset $f8_h, -8"), "unwinder");
    violated("far", ("frame-setup ADDI $x2, -2032", "frame-setup ADDI $x2, -6128"), "takes -2048 to 2047");
    violated("far", ("= LUI 1", "= LUI 0"), "");
    violated("parked", ("SD killed $x1, $x2, 0 ", "SD killed $x5, $x2, 0 "), "reads $x1");
    violated("base_pointer", ("ANDI $x2, -64", "ANDI $x2, -32"), "needs 64");
    violated("base_pointer", ("$x2 = ADDI $x2, -16", "$x2 = ADDI $x2, -8"), "$x2");
    violated("variadic", ("$x8 = frame-setup ADDI $x2, 16", "$x8 = frame-setup ADDI $x2, 32"), "");
    violated("unrolled_probes", ("frame-setup SD $x0, $x2, 0", ""), "since it was last touched");
    assert_violated("rv32", "doubles", ("$f9_d = frame-destroy FLD", "$f9_f = frame-destroy FLW"), "$f9_d");
}

#[test]
fn a_vector_slot_must_be_right_at_every_length() {
    let violated = |name, edit, words| assert_violated("vectors", name, edit, words);
    // Each of these is right where a register has 16 bytes.
    violated("above_locals", ("frame-setup PseudoReadVLENB", "frame-setup ADDI $x0, 16"), "");
    violated("above_locals", ("= PseudoReadVLENB", "= ADDI $x0, 16"), "");
    violated("tuple", ("= PseudoReadVLENB", "= ADDI $x0, 16"), "");
    violated("above_locals", ("0x11, 0x03, 0x92", "0x11, 0x02, 0x92"), "unwinder");
    violated("below_locals", ("$x2 = frame-setup SUB", "dead $x5 = frame-setup SUB"), "stack pointer");
    violated("realigned", ("ANDI $x2, -64", "ADDI $x2, 16\n    $x2 = ANDI $x2, -64"), "may overlap");
    violated("saves", ("$v24 = frame-destroy VL1RE8_V", "$v8 = frame-destroy VL1RE8_V"), "needs $v24 back");
}

#[test]
fn a_scalar_may_not_stray_into_the_vectors() {
    let edits = [("SD killed $x10, $x2, 16", "SD killed $x10, $x2, 32"), ("LD $x2, 16", "LD $x2, 32")];
    assert_says(edited("riscv/vectors", "above_locals", &edits), Verdict::Violated, "outside");
}
