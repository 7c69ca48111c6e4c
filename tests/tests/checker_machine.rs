//! LLVM's rules for operands and the calling conventions, each with a right pair and wrong ones.
//!
//! A pair is a diff: `-` lines are only in the before function, and `+` lines only in the after function.

use spillscope_core::check::Verdict::{self, Proved, Unknown, Violated};
use spillscope_core::check::verify;
use spillscope_core::{Options, lower};

const AARCH64: &str = "-mtriple=aarch64-linux-gnu";
const GFX900: &str = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900";
const CALL: &str = "BL @g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp";

/// The pair is proved, and has each verdict once every `right` in the after function is replaced by `wrong`.
#[track_caller]
fn check(flags: &str, pair: &str, changes: &[(&str, &str, Verdict)]) {
    let [before, after] = ['-', '+'].map(|own| {
        let lines =
            pair.lines().map(str::trim).filter(|line| line.starts_with(own) || !line.starts_with(['-', '+']));
        let lines: Vec<_> = lines.map(|line| line.trim_start_matches(own).replace("CALL()", CALL)).collect();
        let (keys, code) = lines.split_at(lines.iter().position(|line| line.starts_with("bb.")).unwrap());
        let indented = code
            .iter()
            .map(|line| format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " }));
        format!(
            "# RUN: llc {flags}\n---\nname: f\n{}\nbody: |\n{}",
            keys.join("\n"),
            String::from_iter(indented)
        )
    });
    for &(right, wrong, verdict) in [("", "", Proved)].iter().chain(changes) {
        assert!(after.contains(right), "the after function has no `{right}`");
        let changed = if right.is_empty() { after.clone() } else { after.replace(right, wrong) };
        let report = verify(before.as_str(), changed, &Options::default()).unwrap().functions.remove(0);
        assert_eq!(report.verdict, verdict, "`{right}` as `{wrong}`: {report:#?}");
    }
}

#[test]
fn a_result_that_is_written_early_keeps_clear_of_the_sources() {
    let pair = "bb.0:
        -%0:gpr64sp = COPY $x0
        -early-clobber %1:gpr32 = STXRX $x1, %0
        -$w0 = COPY %1
        +early-clobber $w9 = STXRX $x1, $x0
        +$w0 = COPY $w9
        RET_ReallyLR implicit $w0";
    check(AARCH64, pair, &[("$w9", "$w1", Violated), ("$w9", "$w0", Violated), ("$w9", "$w10", Proved)]);
}

#[test]
fn inline_assembly_keeps_its_constraints() {
    let asm = |result: &str, tied: &str, source: &str| {
        format!(
            "INLINEASM &\"\", 0, 3735563 /* regdef-ec:GPR64common */, def early-clobber {result}, \
             2147483657 /* reguse tiedto:$0 */, {tied}(tied-def 3), 3735561 /* reguse:GPR64common */, {source}, \
             9 /* reguse */, $x5"
        )
    };
    let (old, new) = (asm("%0:gpr64common", "%0", "$x1"), asm("$x9", "$x9", "$x1"));
    let pair = format!(
        "bb.0:
        -%0:gpr64common = COPY $x1
        +$x9 = COPY $x1
        +$x10 = COPY $x1
        +$d0 = COPY $x1
        +$x6 = COPY $x5
        -{old}
        +{new}
        RET_ReallyLR"
    );
    check(
        AARCH64,
        &pair,
        &[
            ("*/, $x1", "*/, $x10", Proved),
            ("*/, $x1", "*/, $x9", Violated),
            ("*/, $x1", "*/, $d0", Violated),
            ("$x9(tied", "$x10(tied", Violated),
            ("$x6 = COPY $x5", "$x5 = COPY $x1", Violated),
            ("*/, $x5", "*/, $x6", Unknown),
        ],
    );
}

#[test]
fn a_call_returns_its_result_where_the_convention_says() {
    let pair = "bb.0:
        CALL(), implicit-def $x0
        -%0:gpr64 = COPY $x0
        -STRXui %0, $x19, 0
        +STRXui $x0, $x19, 0
        RET_ReallyLR";
    check(
        AARCH64,
        pair,
        &[("$x0", "$x1", Violated), ("csr_aarch64_aapcs", "csr_aarch64_rt_mostregs", Unknown)],
    );
}

#[test]
fn a_call_keeps_only_what_its_mask_says() {
    let pair = "bb.0:
        -%0:fpr128 = COPY $q0
        +$q8 = COPY $q0
        BL @g, csr_aarch64_aavpcs, implicit-def dead $lr, implicit $sp
        -$q0 = COPY %0
        +$q0 = COPY $q8
        RET_ReallyLR implicit $q0";
    check(AARCH64, pair, &[("$q8", "$q24", Violated)]);
    check(
        AARCH64,
        &pair.replace("aavpcs", "aapcs").replace("fpr128", "fpr64").replace("$q", "$d"),
        &[("$d8", "$d16", Violated)],
    );
}

#[test]
fn flags_and_reserved_registers_hold_no_values() {
    let pair = "bb.0:
        -%0:gpr64 = COPY $x1
        +$x9 = COPY $x1
        $x1 = MOVi64imm 0
        -$x0 = COPY %0
        +$x0 = COPY $x9
        RET_ReallyLR implicit $x0";
    check(AARCH64, pair, &[("$x9", "$nzcv", Violated), ("$x9", "$x18", Proved), ("$x9", "$fpcr", Unknown)]);
    check("-mtriple=aarch64-linux-android", pair, &[("$x9", "$x18", Violated)]);
    let pair = "bb.0:
        -%0:sreg_32 = COPY $sgpr4
        +$sgpr9 = COPY $sgpr4
        -S_ENDPGM 0, implicit %0
        +$sgpr5 = COPY $sgpr9
        +S_ENDPGM 0, implicit $sgpr5";
    let others = ["$scc", "$ttmp3", "$sgpr104", "$sgpr_null"].map(|register| ("$sgpr9", register, Violated));
    check(GFX900, pair, &others);
    check(
        GFX900,
        pair,
        &[("$sgpr9", "$m0", Proved), ("$sgpr9", "$src_scc", Unknown), ("$sgpr9", "$mode", Unknown)],
    );
}

#[test]
fn the_unwinder_sets_two_registers_at_a_landing_pad() {
    let pair = "bb.0:
        successors: %bb.1, %bb.2
        EH_LABEL <mcsymbol a>
        CALL()
        EH_LABEL <mcsymbol b>
        B %bb.1
        bb.1:
        RET_ReallyLR
        bb.2 (landing-pad):
        EH_LABEL <mcsymbol c>
        -%0:gpr64 = COPY $x1
        -$x0 = COPY %0
        +$x0 = COPY $x1
        RET_ReallyLR implicit $x0";
    check(AARCH64, pair, &[("COPY $x1", "COPY $x0", Violated), (" (landing-pad)", "", Unknown)]);
}

#[test]
fn each_branch_leaves_with_its_own_state() {
    let pair = "bb.0:
        -%0:gpr64 = COPY $x1
        +$x9 = COPY $x1
        CBZX $x2, %bb.2
        B %bb.1
        bb.1:
        RET_ReallyLR
        bb.2:
        -$x0 = COPY %0
        +$x0 = COPY $x9
        RET_ReallyLR implicit $x0";
    let (copy, branch) = ("$x9 = COPY $x1\n", "    CBZX $x2, %bb.2\n");
    let late = format!("CBZX $x2, %bb.2\n    {copy}");
    check(
        AARCH64,
        pair,
        &[(&format!("{copy}{branch}"), &late, Violated), ("B %bb.1", "$x9 = COPY $x2\n    B %bb.1", Unknown)],
    );
}

const FRAME: &str = "-frameInfo: { isCalleeSavedInfoValid: false }
    +frameInfo: { isCalleeSavedInfoValid: true, stackSize: 16 }
    +stack: [ { id: 0, type: spill-slot, offset: -8, size: 8, callee-saved-register: '$x19' }, { id: 1, type: spill-slot, offset: -16, size: 8, callee-saved-register: '$lr' } ]
    bb.0:
    +early-clobber $sp = frame-setup STPXpre $lr, $x19, $sp, -2
    +frame-setup CFI_INSTRUCTION def_cfa_offset 16
    +frame-setup CFI_INSTRUCTION offset $w19, -8
    +frame-setup CFI_INSTRUCTION offset $w30, -16
    $x19 = COPY $x0
    CALL()
    $x0 = COPY $x19
    +early-clobber $sp, $lr, $x19 = frame-destroy LDPXpost $sp, 2
    RET_ReallyLR implicit $x0";

#[test]
fn the_unwind_table_leads_to_the_callers_registers() {
    let without = |line| (line, "KILL", Violated);
    check(
        AARCH64,
        FRAME,
        &[
            ("def_cfa_offset 16", "def_cfa_offset 32", Violated),
            ("$w19, -8", "$w19, -16", Violated),
            ("$w19, -8", "$w20, -8", Violated),
            ("$lr, $x19", "$x19, $lr", Violated),
            without("frame-setup CFI_INSTRUCTION offset $w30, -16"),
            without("frame-setup CFI_INSTRUCTION def_cfa_offset 16"),
        ],
    );
}

#[test]
fn a_callee_overwrites_what_was_popped() {
    let push = "early-clobber $sp = STRXpre $x0, $sp, -16";
    let pop = "early-clobber $sp, $x0 = LDRXpost $sp, 16";
    let pair = FRAME.lines().filter(|line| !line.contains("CFI")).collect::<Vec<_>>().join("\n");
    let kept = format!("{push}\n    {CALL}\n    {pop}");
    let lost =
        format!("{push}\n    $sp = ADDXri $sp, 16, 0\n    {CALL}\n    $sp = SUBXri $sp, 16, 0\n    {pop}");
    let usual = format!("$x19 = COPY $x0\n    {CALL}\n    $x0 = COPY $x19");
    check(AARCH64, &pair, &[(&usual, &kept, Proved), (&usual, &lost, Violated)]);
}

#[test]
fn liveness_notes_that_later_passes_would_trip_over_are_not_proved() {
    let pair = "tracksRegLiveness: true
        bb.0:
        liveins: $x0, $x1
        +$x9 = COPY $x1
        STRXui $x1, $x0, 0
        bb.1:
        -liveins: $x1
        +liveins: $x9
        -$x0 = COPY $x1
        +$x0 = COPY $x9
        RET_ReallyLR implicit $x0";
    let changes = [
        ("COPY $x1", "COPY killed $x1"),
        ("liveins: $x9", "liveins: $x1"),
        ("COPY $x9", "COPY $x9, implicit $x7"),
    ];
    let changes = changes.map(|(right, wrong)| (right, wrong, Unknown));
    check(AARCH64, pair, &changes);
}

#[test]
fn what_llvm_22_does_not_describe_is_not_proved() {
    let pair = "bb.0:
        -%0:vgpr_32 = V_MOV_B32_e32 $sgpr4, implicit $exec
        -$vgpr0 = V_ADD_F32_e64 0, $sgpr5, 0, %0, 0, 0, implicit $mode, implicit $exec
        +$vgpr1 = V_MOV_B32_e32 $sgpr4, implicit $exec
        +$vgpr0 = V_ADD_F32_e64 0, $sgpr5, 0, $vgpr1, 0, 0, implicit $mode, implicit $exec
        S_ENDPGM 0, implicit $vgpr0";
    check(
        GFX900,
        pair,
        &[("0, $vgpr1", "0, $sgpr4", Unknown), ("$sgpr4, implicit $exec", "$sgpr4", Unknown)],
    );
    let unheard_of =
        format!("# RUN: llc {AARCH64}\n---\nname: f\nbody: |\n  bb.0:\n    STRXXui $x0, $x1, 0\n");
    let report =
        verify(unheard_of.as_str(), unheard_of.as_str(), &Options::default()).unwrap().functions.remove(0);
    assert!(report.reason.unwrap().contains("no instruction STRXXui"));
}

#[test]
fn an_indexed_move_names_the_start_of_its_tuple() {
    let pair = "bb.0:
        $vgpr9 = V_MOVRELS_B32_e32 undef $vgpr0, implicit $m0, implicit $exec, implicit $vgpr0_vgpr1
        +$vgpr8 = COPY $vgpr9
        S_ENDPGM 0, implicit $vgpr9";
    check(GFX900, pair, &[("undef $vgpr0", "undef $vgpr1", Unknown)]);
}

#[test]
fn a_value_may_be_made_again_from_the_same_operands() {
    let pair = "bb.0:
        -%0:gpr64 = UBFMXri $x19, 3, 63
        -%1:gpr64 = LDRXroX $x20, $x21, 0, 0
        +$x22 = LDRXroX $x20, $x21, 0, 0
        CALL()
        -STPXi %0, %1, $x23, 0
        +$x8 = UBFMXri $x19, 3, 63
        +STPXi $x8, $x22, $x23, 0
        RET_ReallyLR";
    let reloaded = "$x22 = LDRXroX $x20, $x21, 0, 0\n    STPXi";
    check(
        AARCH64,
        pair,
        &[("$x19, 3", "$x20, 3", Violated), ("3, 63", "4, 63", Violated), ("STPXi", reloaded, Unknown)],
    );
}

#[test]
fn a_copy_of_what_is_called_undefined_copies_nothing() {
    let pair = "bb.0:
        $x0 = COPY $x1
        RET_ReallyLR implicit $x0";
    check(AARCH64, pair, &[("COPY $x1", "COPY undef $x1", Violated)]);
}

#[test]
fn a_register_that_is_dead_on_one_path_raises_no_alarm() {
    let pair = "isDump: true
        tracksRegLiveness: true
        bb.0:
        liveins: $sgpr4, $sgpr5, $sgpr6
        S_NOP 0, implicit killed $sgpr5
        +$sgpr5 = COPY $sgpr6
        S_ENDPGM 0, implicit $sgpr4_sgpr5";
    check(GFX900, pair, &[("$sgpr5 = ", "$sgpr4 = ", Violated)]);
}

#[test]
fn a_scalar_and_a_vector_register_of_one_number_get_different_fixed_results() {
    let pair = "bb.0:
        INLINEASM &\"\", 1, 10 /* regdef */, implicit-def $sgpr4, 10 /* regdef */, implicit-def $vgpr4
        -$vgpr0 = COPY $vgpr4
        +$vgpr0 = COPY killed $vgpr4
        S_ENDPGM 0, implicit $vgpr0";
    check(GFX900, pair, &[("killed $vgpr4", "$sgpr4", Violated)]);
}

/// The stack pointer counts the bytes of a whole wave, so the mask's lowest bits are below one thread's byte.
#[test]
fn only_a_mask_of_all_the_low_bits_realigns_a_wave() {
    let before = format!(
        "# RUN: llc {GFX900} -run-pass=prologepilog\n---\nname: f\ntracksRegLiveness: true\n\
         stack:\n  - {{ id: 0, size: 8, alignment: 64 }}\nbody: |\n  bb.0:\n    \
         $vgpr0 = V_MOV_B32_e32 %stack.0, implicit $exec\n    SI_RETURN implicit $vgpr0\n"
    );
    let after = lower(before.as_str(), &Options::default()).unwrap().output;
    let verdict = |mask: i32| {
        let changed = after.replace(&(-4096_i32).cast_unsigned().to_string(), &mask.to_string());
        verify(before.as_str(), changed, &Options::default()).unwrap().functions[0].verdict
    };
    assert_eq!(verdict(-4096), Proved);
    assert_ne!(verdict(-4097), Proved);
}
