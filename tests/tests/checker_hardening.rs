//! Signed return addresses and stack probes on AArch64: right ones are proved, and each kind of fault is found.

use spillscope_core::check::{Checker, Verdict, verify};
use spillscope_core::{Options, Session, lower};
use spillscope_tests::checking::edits::{assert_says, edited};
use spillscope_tests::{path, read};

const SIGN: &str = "frame-setup PAUTH_PROLOGUE implicit-def $lr, implicit $lr, implicit $sp";
const AUTHENTICATE: &str = "frame-destroy PAUTH_EPILOGUE implicit-def $lr, implicit $lr, implicit $sp";
const PROBE: &str = "frame-setup STRXui $xzr, $sp, 0";
const PAGE: &str = "$sp = frame-setup SUBXri $sp, 1, 12";

fn source(file: &str) -> String {
    read(&path(&format!("files/aarch64/{file}.mir")))
}

#[test]
fn each_lowering_is_proved() {
    for file in ["apple", "signing", "probes"] {
        let lowered = lower(source(file), &Options::default()).unwrap().output;
        let reports = verify(source(file), lowered, &Options::default()).unwrap().functions;
        assert!(reports.len() >= 3 && reports.iter().all(|it| it.verdict == Verdict::Proved), "{reports:#?}");
    }
}

#[test]
fn a_return_address_is_signed_and_authenticated_on_every_path() {
    let violated = |name, edits: &[(&str, &str)], words| {
        assert_says(edited("aarch64/signing", name, edits), Verdict::Violated, words)
    };
    violated("caller", &[(AUTHENTICATE, "")], "with its signature");
    violated("caller", &[(SIGN, "")], "needs the signed return address");
    violated(
        "caller",
        &[(SIGN, ""), (AUTHENTICATE, ""), (AUTHENTICATE, "")],
        "needs the signed return address",
    );
    violated("caller", &[(SIGN, &format!("{SIGN}\n    {SIGN}"))], "needs the plain return address");
    violated("always", &[(SIGN, ""), (AUTHENTICATE, "")], "must sign its return address");
    let lower = "$sp = frame-setup SUBXri $sp, 16, 0\n    ";
    let raise = "\n    $sp = frame-destroy ADDXri $sp, 16, 0";
    let late = [(SIGN, &*format!("{lower}{SIGN}")), (AUTHENTICATE, &*format!("{AUTHENTICATE}{raise}"))];
    violated("always", &late, "stack pointer that the function was entered with");
}

#[test]
fn no_page_goes_unprobed() {
    let violated = |name, edits: &[(&str, &str)], words| {
        assert_says(edited("aarch64/probes", name, edits), Verdict::Violated, words)
    };
    violated("unrolled", &[(PROBE, "")], "grown by 8192 bytes");
    violated("looped", &[(PAGE, "$sp = frame-setup SUBXri $sp, 2, 12")], "grown by 8192 bytes");
    violated("looped", &[(PAGE, "$sp = frame-setup SUBXri $sp, 4080, 0")], "never stops");
    let own_store = "STRXui $x1, $sp, 0";
    let without_store = source("probes").replace("STRXui $x1, %stack.0, 0", "");
    let lowered = lower(without_store.as_str(), &Options::default()).unwrap().output;
    assert!(!lowered.split("# EXPECT").next().unwrap().contains(own_store));
    let unprobed = lowered.replace("$xzr = frame-setup LDRXui $sp, 0", "");
    let report = verify(without_store, unprobed, &Options::default()).unwrap().functions.remove(3);
    assert_says(report, Verdict::Violated, "keep that within 1024");
}

#[test]
fn a_probe_that_may_do_harm_is_not_proved() {
    let late = [("STRXui $x1, $sp, 0", &*format!("STRXui $x1, $sp, 0\n    {PROBE}"))];
    assert_eq!(edited("aarch64/probes", "unrolled", &late).verdict, Verdict::Unknown);
    for (name, old, new) in [
        ("looped", PROBE, ""),
        ("looped", "implicit $nzcv", "$nzcv"),
        ("looped", "Bcc 1,", "Bcc 0,"),
        ("looped", "$sp, $x9, 24", "$sp, killed $x9, 24"),
        ("realigned", "Bcc 13,", "Bcc 12,"),
        ("realigned", PROBE, ""),
        ("realigned", "$sp = frame-setup ADDXri $x9, 0, 0", ""),
    ] {
        assert_eq!(edited("aarch64/probes", name, &[(old, new)]).verdict, Verdict::Unknown, "{name}: {old}");
    }
}

#[test]
fn a_copy_of_what_is_called_undefined_is_lost() {
    let report = edited("aarch64/apple", "record_on_top", &[("COPY $x0", "COPY undef $x0")]);
    assert_eq!(report.verdict, Verdict::Violated, "{report:#?}");
}

#[test]
fn the_stepper_runs_through_a_probe_loop() {
    let session = Session::open(source("probes"), Options::default()).unwrap();
    let trace = session.lower(2).unwrap().trace;
    let mut checker = Checker::new(trace.before.clone(), trace.after.clone(), session.config(&trace.before));
    checker.finish();
    let execution = checker.execution().unwrap();
    let sites: Vec<_> = (0..execution.len()).map(|step| execution.site(step).unwrap()).collect();
    assert!(sites.iter().any(|site| trace.after[site.id].text() == PAGE));
    assert_eq!(sites.last().unwrap().text, "RET_ReallyLR");
}
