//! Real miscompiles: each is found for the right reason, and its corrected twin is proved.

use spillscope_core::check::{Checker, FindingKind, FindingSite, Verdict, VerifiedFunction, verify};
use spillscope_core::{Options, Session};
use spillscope_tests::{path, read};

fn report(fault: &str, after: &str) -> VerifiedFunction {
    let folder = |name| if name == "right" { "faults" } else { "../static/examples" };
    let file = |name| read(&path(&format!("{}/{fault}.{name}.mir", folder(name))));
    verify(file("before"), file(after), &Options::default()).unwrap().functions.remove(0)
}

/// The first finding has this kind, and shows at and blames instructions with these words.
#[track_caller]
fn check(fault: &str, kind: FindingKind, at: &str, destroyed_by: Option<&str>) {
    let wrong = report(fault, "wrong");
    assert_eq!(wrong.verdict, Verdict::Violated);
    let finding = &wrong.findings[0];
    let says = |site: &Option<FindingSite>, words| {
        site.as_ref().is_some_and(|site| site.text.contains::<&str>(words))
    };
    assert!(finding.kind == kind && says(&finding.instruction, at), "{finding:#?}");
    assert!(destroyed_by.is_none_or(|words| says(&finding.destroyed_by, words)), "{finding:#?}");
    if fault != "flat-offset-range" {
        let right = report(fault, "right");
        assert_eq!(right.verdict, Verdict::Proved, "{right:#?}");
    }
}

#[test]
fn a_reload_after_the_pop() {
    check("aarch64-pop-before-reload", FindingKind::OutsideFrame, "LDRQui", None);
}

#[test]
fn an_offset_that_wraps_around() {
    check("flat-offset-range", FindingKind::Unencodable, "$sgpr32, 4100", None);
}

#[test]
fn a_reload_before_exec_is_restored() {
    check("reload-before-exec-restore", FindingKind::BeforeMaskRestore, "SI_SPILL_V32_RESTORE", None);
    let findings = report("reload-before-exec-restore", "wrong").findings;
    let read = findings.iter().find(|finding| finding.kind == FindingKind::WrongValue).unwrap();
    assert_eq!(read.found.as_deref(), Some("0"));
    assert!(read.destroyed_by.as_ref().unwrap().text.contains("SI_SPILL_V32_RESTORE"));
}

#[test]
fn scc_lost_to_a_flip_of_exec() {
    check("scc-exec-flip", FindingKind::WrongValue, "S_CSELECT_B32", Some("S_NOT_B64"));
}

#[test]
fn scc_lost_to_a_far_offset() {
    check("scc-far-spill", FindingKind::WrongValue, "S_CSELECT_B32", Some("S_ADD_I32"));
}

#[test]
fn a_shift_with_swapped_operands() {
    check("wave-scale-shift", FindingKind::WrongValue, "S_SETPC_B64_return", Some("S_LSHR_B32 6"));
}

#[test]
fn a_whole_wave_reload_over_the_result() {
    check(
        "wwm-restore-kills-result",
        FindingKind::WrongValue,
        "S_SETPC_B64_return",
        Some("BUFFER_LOAD_DWORD"),
    );
}

#[test]
fn an_early_reload_shows_in_one_function_alone() {
    let alone = |file: &str| {
        let session = Session::open(read(&path(file)), Options::default()).unwrap();
        let function = session.module.functions()[0].read().unwrap();
        let config = session.config(&function);
        Checker::alone(function, config).finish()
    };
    let wrong = alone("../static/examples/reload-before-exec-restore.wrong.mir");
    assert_eq!(wrong.findings[0].kind, FindingKind::BeforeMaskRestore);
    assert_eq!(alone("faults/reload-before-exec-restore.right.mir").verdict, Verdict::Unknown);
}
