//! One minimal pair for each of the checker's rules, with a right and a wrong lowering.
//!
//! A fixture is a diff: `-` lines are only in the before function and `+` lines only in the after
//! function. `s4`, `v1` and `s[4:5]` stand for registers, and `SAVE`, `RELOAD`, `STORE`, `LOAD`,
//! `USE` and `DEF` for the instructions in `expand`.

use spillscope_core::check::{Checker, FindingKind, HoldingKind, Report, Verdict, verify};
use spillscope_core::mir::BlockId;
use spillscope_core::{Options, Session};

const RESOURCE: &str = "$sgpr0_sgpr1_sgpr2_sgpr3";

fn register(word: &str) -> Option<String> {
    let bank = word.get(..1).filter(|bank| ["s", "v"].contains(bank))?;
    let range = word[1..].trim_matches(['[', ']']);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    let names: Vec<_> =
        (first.parse::<u8>().ok()?..=last.parse().ok()?).map(|at| format!("{bank}gpr{at}")).collect();
    Some(format!("${}", names.join("_")))
}

fn expand(line: &str) -> String {
    let spelled = |word: &str| {
        let name = word.trim_end_matches(',');
        register(name).unwrap_or(name.to_owned()) + &word[name.len()..]
    };
    let words: Vec<String> = line.split_whitespace().map(spelled).collect();
    let class = |register: &str| if register.starts_with("$s") { "S" } else { "V" };
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["SAVE", data, slot] => {
            format!("SI_SPILL_{}32_SAVE {data}, %stack.{slot}, $sgpr32, 0, implicit $exec", class(data))
        }
        ["RELOAD", data, slot] => {
            format!("{data} = SI_SPILL_{}32_RESTORE %stack.{slot}, $sgpr32, 0, implicit $exec", class(data))
        }
        ["STORE", data, offset] => {
            format!("BUFFER_STORE_DWORD_OFFSET {data}, {RESOURCE}, $sgpr32, {offset}, 0, 0, implicit $exec")
        }
        ["LOAD", data, offset] => {
            format!("{data} = BUFFER_LOAD_DWORD_OFFSET {RESOURCE}, $sgpr32, {offset}, 0, 0, implicit $exec")
        }
        ["USE", data] => format!("S_NOP 0, implicit {data}"),
        ["DEF", data] => format!("S_NOP 1, implicit-def {data}"),
        _ => words.join(" "),
    }
}

/// A callable gfx900 function with slots 0 and 1 and a local 2, at offsets 0, 4 and 8, and an SGPR slot 3.
fn checker(fixture: &str) -> Checker {
    let side = |own: char, stack_size: u32| {
        let lines = fixture
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with(own) || !line.starts_with(['-', '+']));
        let indented =
            |line: String| format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " });
        let body: String = lines.map(|line| indented(expand(line.trim_start_matches(own)))).collect();
        let text = format!(
            "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -run-pass=prologepilog
---
name: f
frameInfo: {{ stackSize: {stack_size} }}
stack:
  - {{ id: 0, type: spill-slot, offset: 0, size: 4, alignment: 4 }}
  - {{ id: 1, type: spill-slot, offset: 4, size: 4, alignment: 4 }}
  - {{ id: 2, offset: 8, size: 4, alignment: 4 }}
  - {{ id: 3, type: spill-slot, size: 8, alignment: 4, stack-id: sgpr-spill }}
body: |
  bb.0:
{body}    SI_RETURN
"
        );
        let session = Session::open(text, Options::default()).unwrap();
        let function = session.module.functions()[0].read().unwrap();
        (session.config(&function), function)
    };
    let ((config, before), (_, after)) = (side('-', 0), side('+', 16));
    Checker::new(before, after, config)
}

fn report(fixture: &str) -> Report {
    checker(fixture).finish()
}

/// The fixture is proved, and violated in this way once `right` is replaced by `wrong`.
#[track_caller]
fn check(fixture: &str, right: &str, wrong: &str, kind: FindingKind) -> Report {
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
