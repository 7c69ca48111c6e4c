//! The checker on x86-64: the frames of `files/x86/frames.mir` are proved, and no longer with one fault in them.

use spillscope_core::Options;
use spillscope_core::check::{Verdict, verify};
use spillscope_tests::checking::edits::{assert_says, edited};

#[test]
fn each_frame_is_proved() {
    let names = "red_zone past_the_red_zone saves pushed_arguments smallest vector base_pointer tail_call probed guarded";
    for name in names.split(' ') {
        let report = edited("x86/frames", name, &[]);
        assert_eq!(report.verdict, Verdict::Proved, "{report:?}");
    }
}

#[test]
fn a_narrow_write_keeps_the_rest_of_its_register_unless_it_defines_that_anew() {
    let function = |middle: &str| {
        format!(
            "# RUN: llc -mtriple=x86_64\n---\nname: f\ntracksRegLiveness: true\n\
             frameInfo: {{ isCalleeSavedInfoValid: true }}\nbody: |\n  bb.0:\n    \
             liveins: $rax, $rcx\n    {middle}\n    RET 0, $eax\n...\n"
        )
    };
    let verdict = |before| {
        let widened = function("$eax = MOV32rr $ecx, implicit-def $rax");
        verify(function(before), widened, &Options::default()).unwrap().functions[0].verdict
    };
    assert_eq!(verdict("$ax = MOV16rr $cx, implicit-def $rax"), Verdict::Proved);
    assert_eq!(verdict("$ax = MOV16rr $cx, implicit killed $rax, implicit-def $rax"), Verdict::Violated);
    assert_eq!(verdict("$ax = MOV16rr $cx"), Verdict::Violated);
}

#[test]
fn each_fault_is_found() {
    for (function, right, wrong, message) in [
        ("red_zone", "ADD64mr $rsp, 1, $noreg, -16", "ADD64mr $rsp, 1, $noreg, -8", "SUB64rm reads"),
        (
            "red_zone",
            "SUB64rm $rax, $rsp, 1, $noreg, -8",
            "SUB64rm $rax, $rsp, 1, $noreg, -16",
            "SUB64rm reads",
        ),
        ("red_zone", "$noreg, -8,", "$noreg, -136,", "stack pointer"),
        ("red_zone", "$noreg, -8,", "$noreg, 0,", "the return address"),
        ("saves", "$r14 = frame-destroy", "$r15 = frame-destroy", "back"),
        ("saves", "offset $rbx, -24", "offset $rbx, -16", "unwinder"),
        ("saves", "MOV8rr_NOREX $bh", "MOV8rr_NOREX $bl", "$rax"),
        ("saves", "RET 0, $rax", "$al = MOV8rr $ah\n    RET 0, $rax", "RET reads"),
        ("pushed_arguments", "PUSH64rmm $rsp, 1, $noreg, 16", "PUSH64rmm $rsp, 1, $noreg, 0", "PUSH64rmm"),
        ("saves", "MOV8rr_NOREX $bh", "MOV8rr $bh\n    $r8b = MOV8rr $bh", "both $bh and $r8b"),
        ("smallest", "RET 0, $eax", "$ecx = MOV32rr $eax\n    $rax = MOV64rr $rsp\n    RET 0, $ecx", "$rax"),
        ("vector", "AND64ri32 $rsp, -64", "AND64ri32 $rsp, -32", "remainder"),
        ("base_pointer", "$rax = MOV64rr $rbx", "$rax = MOV64rr $rsp", "RET reads"),
        ("tail_call", "TCRETURNmi64 $rsp, 1, $noreg, 8", "TCRETURNmi64 $rsp, 1, $noreg, 16", "TCRETURNmi64"),
        ("probed", "SUB64ri32 $rsp, 4096", "SUB64ri32 $rsp, 12288", "touch"),
    ] {
        assert_says(edited("x86/frames", function, &[(right, wrong)]), Verdict::Violated, message);
    }
}

#[test]
fn what_cannot_be_assembled_here_is_not_proved() {
    let partial = edited("x86/frames", "probed", &[("RET 0", "CFI_INSTRUCTION def_cfa $ecx, 8\n    RET 0")]);
    assert_says(partial, Verdict::Unknown, "whole registers");
    let late = edited("x86/frames", "saves", &[("def_cfa_offset 16", "def_cfa_offset 24")]);
    assert_says(late, Verdict::Unknown, "a profiler");
    let extended = edited("x86/frames", "smallest", &[("$rax = POP64r", "$r17 = POP64r")]);
    assert_says(extended, Verdict::Unknown, "APX");
}

#[test]
fn a_slot_needs_its_alignment_even_without_a_memory_operand() {
    let edits = [
        ("AND64ri32 $rsp, -64", "AND64ri32 $rsp, -32"),
        (" :: (store (s512) into %stack.0)", ""),
        (" :: (load (s512) from %stack.0)", ""),
    ];
    assert_says(edited("x86/frames", "vector", &edits), Verdict::Violated, "remainder");
}
