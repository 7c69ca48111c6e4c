//! One minimal pair for each of the checker's rules, with a right and a wrong lowering.

use spillscope_core::Options;
use spillscope_core::check::{FindingKind, HoldingKind, Verdict, VerifiedFunction, verify};
use spillscope_core::mir::BlockId;
use spillscope_tests::checking::fixture::{checker, report};

/// The fixture is proved, and violated in this way once `right` is replaced by `wrong`.
#[track_caller]
fn check(fixture: &str, right: &str, wrong: &str, kind: FindingKind) -> VerifiedFunction {
    let proved = report(fixture);
    assert_eq!(proved.verdict, Verdict::Proved, "{proved:#?}");
    assert!(fixture.contains(right));
    let broken = report(&fixture.replacen(right, wrong, 1));
    assert_eq!(broken.findings.first().map(|finding| finding.kind), Some(kind), "{broken:#?}");
    broken
}

const SPILL: &str = "
    -SAVE v1 0
    +STORE v1 0
    DEF v1
    USE v1
    -RELOAD v1 0
    +LOAD v1 0
    USE v1";

#[test]
fn a_store_and_a_load_that_agree_are_not_enough() {
    let moved = |offset: &str| {
        report(
            &SPILL
                .replace("+STORE v1 0", &format!("+STORE v1 {offset}"))
                .replace("+LOAD v1 0", &format!("+LOAD v1 {offset}")),
        )
    };
    assert_eq!(moved("12").verdict, Verdict::Proved);
    for (offset, kind) in [
        ("16", FindingKind::OutsideFrame),
        ("8", FindingKind::WrongAddress),
        ("4096", FindingKind::Unencodable),
    ] {
        assert_eq!(moved(offset).findings[0].kind, kind, "{offset}");
    }
}

#[test]
fn a_store_may_not_straddle_another() {
    check(SPILL, "USE v1", "USE v1\n+STORE v2 2", FindingKind::WrongValue);
}

#[test]
fn a_finding_names_the_write_that_destroyed_the_value() {
    let finding = check(SPILL, "USE v1", "USE v1\n+STORE v2 0", FindingKind::WrongValue).findings.remove(0);
    assert_eq!(
        (finding.expected.unwrap().as_str(), finding.found.unwrap().as_str()),
        ("v1 on entry", "v2 on entry")
    );
    assert!(finding.destroyed_by.unwrap().text.starts_with("BUFFER_STORE_DWORD_OFFSET $vgpr2"));
}

#[test]
fn flags_are_claims() {
    let claimed = "+v2 = V_MOV_B32_e32 0, implicit $exec, implicit-def v[1:2]";
    check(SPILL, "+LOAD v1 0", claimed, FindingKind::WrongValue);
}

#[test]
fn the_scalar_offset_counts_a_whole_wave() {
    let fixture = "
        -SAVE v1 1
        +s4 = S_ADD_I32 s32, 256, implicit-def dead $scc
        +BUFFER_STORE_DWORD_OFFSET v1, s[0:3], s4, 0, 0, 0, implicit $exec
        -RELOAD v2 1
        +LOAD v2 4
        USE v2";
    check(fixture, "256", "4", FindingKind::WrongAddress);
}

#[test]
fn a_borrowed_base_register_must_be_put_back() {
    let fixture = "
        -SAVE v1 1
        +s32 = S_ADD_I32 s32, 256, implicit-def dead $scc
        +STORE v1 0
        +s32 = S_SUB_U32 s32, 256, implicit-def dead $scc";
    check(fixture, "S_SUB_U32", "S_ADD_U32", FindingKind::NotPreserved);
}

#[test]
fn the_scratch_resource_is_no_temporary() {
    check(SPILL, "+LOAD", "+s2 = S_MOV_B32 0\n+LOAD", FindingKind::WrongValue);
}

const LOOP: &str = "
    -SAVE v1 0
    +STORE v1 0
    bb.1:
    -RELOAD v2 0
    +LOAD v2 0
    USE v2
    DEF v3
    -SAVE v3 1
    +STORE v3 4
    S_CBRANCH_SCC1 %bb.1, implicit $scc
    bb.2:";

#[test]
fn a_fault_may_need_a_second_trip_round_a_loop() {
    let broken = check(LOOP, "STORE v3 4", "STORE v3 0", FindingKind::WrongValue);
    assert_eq!(broken.findings[0].path, [0, 1, 1].map(BlockId));
}

#[test]
fn a_slot_that_one_path_never_writes_may_hold_anything_there() {
    let fixture = "
        +STORE v5 0
        S_CBRANCH_SCC1 %bb.2, implicit $scc
        bb.1:
        -SAVE v1 0
        +STORE v1 0
        bb.2:
        -RELOAD v1 0
        +LOAD v1 0
        USE v1";
    let broken = check(fixture, "+STORE v1 0", "", FindingKind::WrongValue);
    assert_eq!(broken.findings[0].path, [0, 1, 2].map(BlockId));
}

const NARROW: &str =
    "s[4:5] = S_AND_SAVEEXEC_B64 s[6:7], implicit-def $exec, implicit-def $scc, implicit $exec";
const RESTORE: &str = "$exec = S_OR_B64 $exec, s[4:5], implicit-def $scc";

#[test]
fn a_spill_must_see_the_lanes_that_it_saw_before() {
    for branch in ["", "S_CBRANCH_EXECZ %bb.2, implicit $exec\nbb.1:\nUSE v2\nbb.2:"] {
        let fixture = format!(
            "-SAVE v1 0\n+STORE v1 0\nDEF v1\n{NARROW}\n{branch}\n{RESTORE}\n-RELOAD v1 0\n+LOAD v1 0\nUSE v1"
        );
        let (early, late) = (
            format!("+STORE v1 0\nDEF v1\n{NARROW}"),
            format!("+v9 = COPY v1\nDEF v1\n{NARROW}\n+STORE v9 0"),
        );
        check(&fixture, &early, &late, FindingKind::WrongValue);
        let (late, early) =
            (format!("{RESTORE}\n-RELOAD v1 0\n+LOAD v1 0"), format!("+LOAD v1 0\n{RESTORE}\n-RELOAD v1 0"));
        check(&fixture, &late, &early, FindingKind::WrongValue);
    }
}

const WHOLE_WAVE: &str =
    "+s[8:9] = S_OR_SAVEEXEC_B64 -1, implicit-def $exec, implicit-def $scc, implicit $exec";

#[test]
fn a_lane_write_must_not_reach_a_thread_that_waits() {
    // v1 is dead for the threads in bb.1, which overwrite it, but not for those that wait.
    let fixture = format!(
        "{WHOLE_WAVE}\n+STORE v2 0\n+STORE v1 4\n+$exec = S_MOV_B64 s[8:9]
        {NARROW}
        S_CBRANCH_EXECZ %bb.2, implicit $exec
        bb.1:
        +v2 = V_WRITELANE_B32 s10, 3, v2
        DEF v1
        bb.2:
        {RESTORE}
        USE v1
        {WHOLE_WAVE}\n+LOAD v2 0\n+LOAD v1 4\n+$exec = S_MOV_B64 s[8:9]"
    );
    check(
        &fixture,
        "+v2 = V_WRITELANE_B32 s10, 3, v2",
        "+v1 = V_WRITELANE_B32 s10, 3, v1",
        FindingKind::WrongValue,
    );
}

#[test]
fn the_caller_keeps_its_inactive_lanes_and_its_mask() {
    let fixture = format!(
        "{WHOLE_WAVE}\n+STORE v2 0\n+$exec = S_MOV_B64 s[8:9]
        -SAVE s10 1
        +v2 = V_WRITELANE_B32 s10, 3, v2
        -RELOAD s11 1
        +s11 = V_READLANE_B32 v2, 3
        USE s11
        {WHOLE_WAVE}\n+LOAD v2 0\n+$exec = COPY s[8:9]"
    );
    check(&fixture, WHOLE_WAVE, "+s[8:9] = COPY $exec", FindingKind::NotPreserved);
    check(&fixture, "+$exec = COPY s[8:9]", "", FindingKind::NotPreserved);
    check(&fixture, "v2, 3", "v2, 4", FindingKind::WrongValue);
    check(&fixture, "v2, 3", "v2, 67", FindingKind::Unencodable);
}

#[test]
fn a_callee_saved_register_must_come_back() {
    check("+STORE v40 0\nDEF v40\n+LOAD v40 0", "+LOAD v40 0", "", FindingKind::NotPreserved);
}

#[test]
fn a_call_keeps_only_saved_registers_and_a_protected_frame() {
    let fixture = "
        -SAVE v1 0
        +STORE v1 0
        +s32 = S_ADD_I32 s32, 1024, implicit-def dead $scc
        s[30:31] = SI_CALL s[4:5], @g, csr_amdgpu
        +s32 = S_ADD_I32 s32, -1024, implicit-def dead $scc
        -RELOAD v1 0
        +LOAD v1 0
        USE v1";
    check(fixture, "+LOAD v1 0", "", FindingKind::WrongValue);
    assert_eq!(report(&fixture.replace("1024", "512")).findings[0].kind, FindingKind::OutsideFrame);
}

#[test]
fn an_access_to_a_local_keeps_its_address_and_flags() {
    let fixture = "-BUFFER_STORE_DWORD_OFFEN v1, %stack.2, s[0:3], 0, 0, 3, 0, implicit $exec
        +BUFFER_STORE_DWORD_OFFSET v1, s[0:3], s32, 8, 3, 0, implicit $exec";
    check(fixture, "8, 3", "8, 0", FindingKind::WrongAddress);
    check(fixture, "8, 3", "12, 3", FindingKind::WrongAddress);
}

#[test]
fn what_is_not_modelled_is_never_proved() {
    let extra = "+v1 = V_BFREV_B32_e32 v1, implicit $exec";
    for change in [extra, "-S_BARRIER", "+S_CBRANCH_SCC1 %bb.0, implicit $scc"] {
        let report = report(&format!("{SPILL}\n{change}\nUSE v1"));
        assert!(report.verdict == Verdict::Unknown && report.reason.is_some(), "{report:#?}");
    }
    let swapped = report("-USE v1\nUSE v2\n+USE v1");
    assert_eq!(swapped.verdict, Verdict::Unknown);
}

#[test]
fn slices_give_the_same_report_as_one_run() {
    let fixture = LOOP.replace("STORE v3 4", "STORE v3 0");
    let (mut sliced, mut slices) = (checker(&fixture), 0);
    while sliced.advance(1).is_none() {
        slices += 1;
    }
    assert!(slices > 20);
    assert_eq!(sliced.finish(), report(&fixture));
}

#[test]
fn an_execution_stops_at_a_branch_and_shows_where_values_are() {
    let mut checker = checker(LOOP);
    checker.finish();
    let mut execution = checker.execution().unwrap();
    let (path, ways) = execution.branch(execution.len()).unwrap();
    assert_eq!((path, ways), (vec![BlockId(0), BlockId(1)], vec![BlockId(1), BlockId(2)]));
    let holdings = execution.holdings(2, 10);
    let shown: Vec<_> = holdings
        .iter()
        .map(|it| (it.kind, it.place.as_str(), it.value.as_str(), it.replaced.is_some()))
        .collect();
    assert_eq!(
        shown,
        [
            (HoldingKind::Register, "v2", "v1 on entry", true),
            (HoldingKind::Memory, "stack+0", "v1 on entry", false)
        ]
    );
    execution.follow(&[0, 1, 2].map(BlockId));
    assert_eq!(execution.site(execution.len() - 1).unwrap().text, "SI_RETURN");
}

#[test]
fn an_aarch64_function_owes_its_caller_nothing_until_its_frame_is_built() {
    let verdict = |is_built: bool| {
        let function = |is_built| {
            format!(
                "# RUN: llc -mtriple=aarch64-linux-gnu\nname: f\nframeInfo: {{ isCalleeSavedInfoValid: {is_built} }}\n\
                 body: |\n  bb.0:\n    $x19 = MOVZXi 1, 0\n    RET_ReallyLR\n"
            )
        };
        verify(function(false), function(is_built), &Options::default()).unwrap().functions[0].verdict
    };
    assert_eq!((verdict(false), verdict(true)), (Verdict::Proved, Verdict::Violated));
}

/// LLVM 22 may define a lane's VGPR inside the loop that carries a mask in that lane.
#[test]
fn a_discarded_mask_is_a_fault_only_where_its_old_bits_are_observed() {
    let verdict = |observed: &str| {
        let fixture = format!(
            "bb.1:
            + v1 = IMPLICIT_DEF
            - s[4:5] = SI_SPILL_S64_RESTORE %stack.3
            + s4 = V_READLANE_B32 v1, 0
            + s5 = V_READLANE_B32 v1, 1
            DEF s[10:11]
            s[4:5] = S_OR_B64 s[4:5], s[10:11], implicit-def $scc
            - SI_SPILL_S64_SAVE s[4:5], %stack.3
            + v1 = V_WRITELANE_B32 s4, 0, v1
            + v1 = V_WRITELANE_B32 s5, 1, v1
            s[6:7] = S_AND_B64 s[4:5], s[10:11], implicit-def $scc
            USE {observed}
            S_CMP_EQ_U32 s8, 0, implicit-def $scc
            S_CBRANCH_SCC1 %bb.1, implicit $scc
            bb.2:
            S_ENDPGM 0
            bb.3:"
        );
        report(&fixture).verdict
    };
    assert_eq!((verdict("s[6:7]"), verdict("s[4:5]")), (Verdict::Unknown, Verdict::Violated));
}

#[test]
fn only_a_fatal_trap_may_take_the_scratch_resource() {
    let fixture = format!("s[0:1] = COPY s[6:7]\nS_TRAP 2, implicit s[0:1]\n{SPILL}");
    check(&fixture, "S_TRAP 2", "S_TRAP 3", FindingKind::WrongValue);
}

#[test]
fn a_sum_whose_carry_is_read_may_be_regrouped_only_if_it_cannot_carry() {
    let fixture = "
        -s4 = S_ADD_U32 %stack.2, 4, implicit-def $scc
        +s4 = S_LSHR_B32 s32, 6, implicit-def $scc
        +s4 = S_ADD_U32 s4, 12, implicit-def $scc
        USE s4
        USE $scc";
    assert_eq!(report(fixture).verdict, Verdict::Proved);
    assert_eq!(report(&fixture.replace(", 4,", ", -4,").replace(", 12,", ", 4,")).verdict, Verdict::Violated);
}
