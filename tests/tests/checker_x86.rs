//! The checker on x86-64: the frames of `files/x86/frames.mir` are proved, and no longer with one fault in them.

use spillscope_core::check::{Report, Verdict, verify};
use spillscope_core::{Options, lower};
use spillscope_tests::{path, read};

fn reports(edit: impl Fn(String) -> String) -> Vec<Report> {
    let before = read(&path("files/x86/frames.mir"));
    let before = before.split("# EXPECT").next().unwrap();
    let after = edit(lower(before, &Options::default()).unwrap().output);
    verify(before, after, &Options::default()).unwrap().functions
}

#[test]
fn each_frame_is_proved() {
    let reports = reports(|after| after);
    assert_eq!(reports.len(), 10);
    for report in reports {
        assert_eq!(report.verdict, Verdict::Proved, "{report:?}");
    }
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
        let edit = |after: String| {
            let start = after.find(&format!("name: {function}\n")).unwrap();
            let end = start + after[start..].find("\n...").unwrap();
            assert!(after[start..end].contains(right), "{function} has no `{right}`");
            [&after[..start], &after[start..end].replace(right, wrong), &after[end..]].concat()
        };
        let report = reports(edit).into_iter().find(|report| report.name == function).unwrap();
        let is_named = report.findings.iter().any(|finding| finding.message.contains(message));
        assert!(report.verdict == Verdict::Violated && is_named, "{wrong}: {report:?}");
    }
}
