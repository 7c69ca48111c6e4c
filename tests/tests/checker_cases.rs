//! Whole files: miscompiles of each kind, LLVM's own output, and files that do not belong together.

use spillscope_core::Options;
use spillscope_core::check::{FindingKind, Verdict, VerifiedFunction, verify};
use spillscope_core::engine::{Document, Input};
use spillscope_tests::{files_under, path, read};

fn pair(case: &str) -> [String; 2] {
    ["before", "after"].map(|side| read(&path(&format!("cases/{case}/{side}.mir"))))
}

fn reports(before: &str, after: &str) -> Vec<VerifiedFunction> {
    verify(before, after, &Options::default()).unwrap().functions
}

fn cases(folder: &str) -> Vec<String> {
    let files = files_under(&path(&format!("cases/{folder}")), "mir");
    let folders = files.iter().filter(|file| file.ends_with("after.mir")).filter_map(|file| file.parent());
    folders.map(|case| format!("{folder}/{}", case.file_name().unwrap().display())).collect()
}

#[test]
fn each_miscompile_is_violated_for_its_own_reason() {
    use FindingKind::*;
    let expected = [
        ("aarch64-nzcv-across-call", WrongValue, "$nzcv"),
        ("aarch64-reserved-register-clobbered", Unencodable, "$x18 is reserved"),
        ("aarch64-sp-as-data", Unencodable, "cannot take $sp"),
        ("aarch64-sp-misaligned", OutsideFrame, "multiple of 16"),
        ("agpr-on-gpu-without", Unencodable, "$agpr0"),
        ("argument-in-wrong-register", WrongValue, "BL reads $x0"),
        ("copy-inside-gpr-idx-mode", Unmodelled, ""),
        ("imm64-sign", WrongValue, "V_MOV_B64_PSEUDO"),
        ("llvm16-lane-save-dropped", NotPreserved, "v0 (inactive lanes)"),
        ("outgoing-argument-over-spill", WrongAddress, "outgoing arguments"),
        ("parked-in-null", WrongValue, "holds 0"),
        ("reload-after-branch", WrongValue, "holds 7"),
        ("return-in-wrong-register", WrongValue, "reads $x0"),
        ("spill-after-throwing-call", WrongValue, "holds nothing"),
        ("stack-argument-dropped", WrongAddress, "does not make the access"),
        ("tied-operand-split", Unencodable, "cannot differ"),
    ];
    assert_eq!(cases("wrong"), expected.map(|(name, ..)| format!("wrong/{name}")));
    for (name, kind, words) in expected {
        let [before, after] = pair(&format!("wrong/{name}"));
        let report = reports(&before, &after).remove(0);
        if kind == Unmodelled {
            assert_eq!(report.verdict, Verdict::Unknown, "{name}");
        } else {
            let finding = &report.findings[0];
            assert!(finding.kind == kind && finding.message.contains(words), "{name}: {finding:#?}");
        }
    }
}

#[test]
fn what_llvm_writes_is_proved() {
    assert_eq!(cases("right").len(), 6);
    for case in cases("right") {
        let [before, after] = pair(&case);
        let report = reports(&before, &after).remove(0);
        let expected = if case.ends_with("paired-accesses") { Verdict::Unknown } else { Verdict::Proved };
        assert_eq!(report.verdict, expected, "{case}: {report:#?}");
    }
    let [before, _] = pair("right/tail-call-stack-arguments");
    let ours = spillscope_core::lower(before.as_str(), &Options::default()).unwrap().output;
    assert_eq!(reports(&before, &ours)[0].verdict, Verdict::Proved);
}

#[test]
fn no_function_differs_from_itself() {
    let rights = cases("right").into_iter().flat_map(|case| pair(&case));
    for text in rights.chain(cases("wrong").into_iter().map(|case| pair(&case)[0].clone())) {
        let report = reports(&text, &text).remove(0);
        assert_eq!(report.verdict, Verdict::Proved, "{text}\n{report:#?}");
    }
}

#[test]
fn a_verdict_does_not_rest_on_an_assumed_gpu() {
    let unnamed = |case: &str| {
        let [before, after] =
            pair(case).map(|text| text.replace(" -mcpu=gfx1030", "").replace(" -mcpu=gfx900", ""));
        reports(&before, &after).remove(0)
    };
    let report = unnamed("wrong/agpr-on-gpu-without");
    assert_eq!(report.verdict, Verdict::Unknown);
    assert!(report.reason.unwrap().contains("does not name its processor"));
    assert_eq!(unnamed("wrong/reload-after-branch").verdict, Verdict::Violated);
}

#[test]
fn a_log_is_violated_at_the_pass_that_goes_wrong() {
    let log = read(&path("cases/logs/miscompiled-allocation.log"));
    let document = Document::open(vec![Input::new("log", log)], Options::default()).unwrap();
    let function = document.verify_passes().unwrap().functions.remove(0);
    let verdicts: Vec<_> =
        function.passes.iter().map(|pass| (pass.pass.as_str(), pass.report.verdict)).collect();
    assert_eq!(verdicts[..2], [("greedy", Verdict::Proved), ("virtregrewriter", Verdict::Violated)]);
    assert_eq!(function.first_wrong.as_deref(), Some("virtregrewriter"));
}

#[test]
fn an_old_release_may_spill_to_the_lanes_of_a_renamable_register() {
    let renamable = pair("wrong/llvm16-lane-save-dropped")
        .map(|text| text.replace("$vgpr0 = V_WRITELANE", "renamable $vgpr0 = V_WRITELANE"));
    assert_eq!(reports(&renamable[0], &renamable[1])[0].verdict, Verdict::Violated);
    // A lane that is never read back is the program's own.
    let own = renamable.map(|text| text.replace("V_READLANE_B32 $vgpr0, 0", "V_READLANE_B32 $vgpr0, 1"));
    let findings = reports(&own[0], &own[1]).remove(0).findings;
    assert!(findings.iter().all(|it| !it.message.contains("inactive lanes")), "{findings:#?}");
}

fn function(name: &str) -> String {
    format!(
        "---\nname: {name}\nexposesReturnsTwice: false\nbody: |\n  bb.0:\n    $x0 = COPY $x1\n    RET_ReallyLR implicit $x0\n...\n"
    )
}

#[test]
fn a_function_that_one_file_lacks_is_listed() {
    let whole = function("both") + &function("old") + &function("cut");
    let cut = function("new") + &function("both") + function("cut").split("RET_").next().unwrap();
    let found = reports(&whole, &cut);
    let found: Vec<_> = found.iter().map(|it| (it.name.as_str(), it.verdict, it.reason.as_deref())).collect();
    assert_eq!(
        found,
        [
            ("both", Verdict::Proved, None),
            ("old", Verdict::Unknown, Some("The after file has no function of this name.")),
            ("cut", Verdict::Unknown, Some("The after file is cut off inside this function.")),
            ("new", Verdict::Unknown, Some("The before file has no function of this name.")),
        ]
    );
    assert!(reports(&cut, &whole).iter().any(|it| it.name == "cut" && it.verdict == Verdict::Unknown));
}

#[test]
fn files_for_different_machines_are_not_compared() {
    let file =
        |flags: &str| format!("# RUN: llc {flags}\n---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n");
    let usual = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030";
    for (flags, words) in [
        ("-mtriple=amdgcn-amd-amdpal -mcpu=gfx1030", "different targets"),
        ("-mtriple=aarch64", "different targets"),
        ("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900", "gfx1030 before and gfx900 after"),
        (&format!("{usual} -mattr=+wavefrontsize64"), "+wavefrontsize64 after"),
    ] {
        let reason = reports(&file(usual), &file(flags)).remove(0).reason.unwrap_or_default();
        assert!(reason.contains(words), "{flags}: {reason}");

        let inputs = vec![Input::new("before", file(usual)), Input::new("after", file(flags))];
        let shown = Document::open(inputs, Options::default()).unwrap().show(0, None).unwrap();
        let exported = Document::open(vec![Input::new("trace", shown.export())], Options::default()).unwrap();
        for shown in [shown, exported.show(0, None).unwrap()] {
            assert_eq!(shown.checker().unwrap().finish().reason.as_ref(), Some(&reason));
        }
    }
    assert_eq!(reports(&file(usual), &file("-mtriple=amdgcn--amdhsa"))[0].verdict, Verdict::Proved);
}

/// Each file is a whole pair, as a diff with all of its context, in the folder of its verdict.
#[test]
fn each_rule_gives_its_verdict() {
    for (folder, verdict) in
        [("violated", Verdict::Violated), ("unknown", Verdict::Unknown), ("proved", Verdict::Proved)]
    {
        let files = files_under(&path(&format!("cases/{folder}")), "diff");
        assert!(!files.is_empty());
        for file in files {
            let diff = read(&file);
            let [before, after] = ['+', '-'].map(|other| {
                let own = diff.lines().filter(|line| !line.starts_with(other));
                own.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect::<String>()
            });
            let report = reports(&before, &after).remove(0);
            assert_eq!(report.verdict, verdict, "{}: {report:#?}", file.display());
            assert_ne!(reports(&before, &before)[0].verdict, Verdict::Violated, "{}", file.display());
        }
    }
}
