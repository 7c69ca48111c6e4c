//! Other faults of the same families as the real miscompiles in `checker_faults.rs`.

use spillscope_core::Options;
use spillscope_core::check::{Verdict, VerifiedFunction, verify};
use spillscope_tests::checking::fixture::report;
use spillscope_tests::{path, read};

const SAVE_EXEC: &str = "implicit-def $exec, implicit-def $scc, implicit $exec";
const FLAT: &str = "0, implicit $exec, implicit $flat_scr";

/// `right` is proved, and violated after each of the replacements, which apply to every occurrence.
#[track_caller]
fn check_with(report: impl Fn(&str) -> VerifiedFunction, right: &str, faults: &[(&str, &str)]) {
    let proved = report(right);
    assert_eq!(proved.verdict, Verdict::Proved, "{right}\n{proved:#?}");
    let outcomes = faults.iter().map(|(old, new)| (old, new, report(&right.replace(old, new)).verdict));
    let missed: Vec<_> = outcomes.filter(|(.., verdict)| *verdict != Verdict::Violated).collect();
    assert!(missed.is_empty(), "{right}\n{missed:#?}");
}

/// The same for a fixture, written with a little less: the lines of `script` are split at `;` too.
#[track_caller]
fn check(script: &str, faults: &[(&str, &str)]) {
    check_with(|script| report(&script.replace("; ", "\n")), script, faults);
}

#[test]
fn offsets_past_their_field() {
    for (flags, last) in [
        ("-mcpu=gfx942", 4092),
        ("-mcpu=gfx1030 -mattr=+enable-flat-scratch", 2044),
        ("-mcpu=gfx1100", 4092),
        ("-mcpu=gfx1200", 8388604),
    ] {
        let script = format!(
            "ON {flags} 9000000; -SAVE v1 0; +SCRATCH_STORE_DWORD_SADDR v1, s32, {last}, {FLAT}
            -RELOAD v2 0; +v2 = SCRATCH_LOAD_DWORD_SADDR s32, {last}, {FLAT}; USE v2"
        );
        check(&script, &[(&last.to_string(), &(last + 4).to_string()), (&last.to_string(), "-4")]);
    }
}

#[test]
fn a_negative_offset_that_gfx9_mishandles() {
    let script = format!(
        "ON -mcpu=gfx1100 16; -SAVE v1 0; +s4 = S_ADD_I32 s32, 8, implicit-def $scc
        +SCRATCH_STORE_DWORD_SADDR v1, s4, -8, {FLAT}"
    );
    check(&script, &[("gfx1100", "gfx900 -mattr=+enable-flat-scratch")]);
}

#[test]
fn a_wide_piece_that_ends_outside_the_frame() {
    let script =
        format!("ON -mcpu=gfx942 32; -SAVE v4 0; +SCRATCH_STORE_DWORDX4_SADDR v[4:7], s32, 16, {FLAT}");
    check(&script, &[("16,", "20,"), ("16,", "0,"), ("v[4:7]", "v[3:6]")]);
}

#[test]
fn operands_that_an_address_computation_cannot_encode() {
    let script = "ON -mcpu=gfx900 400; -v1 = V_ADD_U32_e32 92, %stack.2, implicit $exec
        +v1 = V_LSHRREV_B32_e64 6, s32, implicit $exec; +v1 = V_ADD_U32_e32 100, v1, implicit $exec; USE v1";
    check(
        script,
        &[
            ("V_ADD_U32_e32 100, v1,", "V_ADD_U32_e64 100, v1, 0,"),
            ("100, v1", "v1, 100"),
            ("100, v1", "4294967396, v1"),
            ("V_LSHRREV_B32_e64", "V_LSHRREV_B32_e32"),
            ("gfx900", "gfx803"),
        ],
    );
    let sum = "-s4 = S_MOV_B32 300; +s4 = S_ADD_I32 260, 40, implicit-def $scc; USE s4";
    check(sum, &[("260, 40", "200, 100")]);
    let scalars = "ON -mcpu=gfx1030 16; -v1 = COPY s5; -v1 = V_ADD_U32_e32 s4, v1, implicit $exec
        +v1 = V_ADD_U32_e64 s4, s5, 0, implicit $exec; USE v1";
    check(scalars, &[("gfx1030", "gfx900")]);
}

/// Each way in which threads rejoin: the flags, what leads to the join, and the restore.
fn joins() -> [(&'static str, String, String); 6] {
    let branch = "S_CBRANCH_EXECZ %bb.2, implicit $exec; bb.1:; USE v9; bb.2:";
    let narrow = format!("s[4:5] = S_AND_SAVEEXEC_B64 s[6:7], {SAVE_EXEC}");
    let or = "$exec = S_OR_B64 $exec, s[4:5], implicit-def $scc";
    let again = "S_CBRANCH_EXECNZ %bb.1, implicit $exec; bb.2:";
    [
        ("gfx900", format!("{narrow}; {branch}"), or.to_owned()),
        ("gfx900", format!("{narrow}; {branch}; USE s9; bb.3:"), or.to_owned()),
        (
            "gfx1030",
            format!("s4 = S_AND_SAVEEXEC_B32 s6, {SAVE_EXEC}; {branch}"),
            "$exec_lo = S_OR_B32 $exec_lo, s4, implicit-def $scc".to_owned(),
        ),
        (
            "gfx900",
            format!("{narrow}; s[4:5] = S_XOR_B64 $exec, s[4:5], implicit-def $scc; {branch}"),
            format!("s[4:5] = S_OR_SAVEEXEC_B64 s[4:5], {SAVE_EXEC}"),
        ),
        (
            "gfx900",
            format!(
                "s[4:5] = S_MOV_B64 0; bb.1:; DEF s[6:7]; s[4:5] = S_OR_B64 s[6:7], s[4:5], implicit-def $scc
                $exec = S_ANDN2_B64_term $exec, s[4:5], implicit-def $scc; {again}"
            ),
            or.to_owned(),
        ),
        (
            "gfx900",
            format!(
                "s[8:9] = S_MOV_B64 $exec; bb.1:; DEF s[6:7]; {narrow}; USE v9
                $exec = S_XOR_B64_term $exec, s[4:5], implicit-def $scc; {again}"
            ),
            "$exec = S_MOV_B64 s[8:9]".to_owned(),
        ),
    ]
}

#[test]
fn vector_code_ahead_of_a_restore_of_exec() {
    for (cpu, region, restore) in joins() {
        for moved in ["+LOAD v2 0", "+v2 = COPY v3", "+v2 = V_MOV_B32_e32 7, implicit $exec"] {
            let script = format!(
                "ON -mcpu={cpu} 16; v3 = V_MOV_B32_e32 7, implicit $exec; -SAVE v3 0; +STORE v3 0
                {region}; {restore}; {moved}; -RELOAD v2 0; USE v2"
            );
            check(&script, &[(&format!("{restore}; {moved}"), &format!("{moved}; {restore}"))]);
        }
        let script = format!(
            "ON -mcpu={cpu} 16; {region}; {restore}; +STORE v1 0; -SAVE v1 0; -RELOAD v2 0; +LOAD v2 0; USE v2"
        );
        check(&script, &[(&format!("{restore}; +STORE v1 0"), &format!("+STORE v1 0; {restore}"))]);
    }
}

#[test]
fn a_spill_or_reload_for_one_side_of_a_branch_only() {
    for (cpu, region, restore) in joins().into_iter().take(4) {
        let script = |early, inside, late| {
            let region = region.replace("USE v9", &format!("USE v9; {inside}"));
            format!(
                "ON -mcpu={cpu} 16; -SAVE v1 0; {early}; {region}; {restore}; -RELOAD v2 0; {late}; USE v2"
            )
        };
        let (store, load) = ("+STORE v1 0", "+LOAD v2 0");
        let right = script(store, "", load);
        check(&right, &[(&right, &script("", store, load)), (&right, &script(store, load, ""))]);
    }
}

#[test]
fn a_callee_saved_register_comes_back_after_a_loop_that_empties_exec() {
    let [.., (_, region, restore)] = joins();
    let script = format!("+STORE v40 0; DEF v40; {region}; {restore}; +LOAD v40 0");
    check(&script, &[(&format!("{restore}; +LOAD v40 0"), &format!("+LOAD v40 0; {restore}"))]);
}

#[test]
fn flags_lost_to_spill_code() {
    let compare = "S_CMP_EQ_U32 s8, 0, implicit-def $scc";
    let clobbers = [
        "+s4 = S_LSHR_B32 s32, 6, implicit-def dead $scc",
        "+s32 = S_ADD_I32 s32, 256, implicit-def dead $scc; +s32 = S_SUB_U32 s32, 256, implicit-def dead $scc",
        "+s[4:5] = S_OR_SAVEEXEC_B64 -1, implicit-def $exec, implicit $exec; +$exec = S_MOV_B64 s[4:5]",
        "+$exec = S_NOT_B64 $exec; +$exec = S_NOT_B64 $exec",
        "+s4 = S_AND_B32 s32, -64",
    ];
    for (setter, reader) in [
        (compare, "S_CBRANCH_SCC1 %bb.2, implicit $scc; bb.1:; USE s9; bb.2:"),
        (compare, "bb.1:; s9 = S_CSELECT_B32 1, 2, implicit $scc; USE s9"),
        (compare, "s[10:11] = COPY $scc; USE s[10:11]"),
        (
            "s8 = S_ADD_U32 s8, 1, implicit-def $scc",
            "s9 = S_ADDC_U32 s9, 0, implicit-def $scc, implicit $scc; USE s9",
        ),
    ] {
        check(&format!("{setter}; +S_NOP 0; {reader}"), &clobbers.map(|clobber| ("+S_NOP 0", clobber)));
    }
    check(
        "ON -mcpu=gfx803 16; DEF $vcc; +v1, s[4:5] = V_ADD_CO_U32_e64 8, v1, 0, implicit $exec
        S_CBRANCH_VCCNZ %bb.1, implicit $vcc; bb.1:",
        &[
            ("v1, s[4:5] = V_ADD_CO_U32_e64 8, v1, 0,", "v1 = V_ADD_CO_U32_e32 8, v1,"),
            ("s[4:5]", "$vcc"),
            ("v1, s[4:5] = V_ADD_CO_U32_e64 8, v1, 0, implicit $exec", "$vcc_hi = S_MOV_B32 8"),
        ],
    );
}

#[test]
fn scc_kept_in_the_low_bit_of_an_address() {
    check(
        "S_CMP_EQ_U32 s8, 0, implicit-def $scc; -SAVE v1 1
        +s4 = S_ADDC_U32 s32, 256, implicit-def $scc, implicit $scc
        +S_BITCMP1_B32 s4, 0, implicit-def $scc; +s4 = S_BITSET0_B32 0, s4
        +BUFFER_STORE_DWORD_OFFSET v1, s[0:3], s4, 0, 0, 0, implicit $exec; USE $scc",
        &[
            ("+S_BITCMP1_B32 s4, 0, implicit-def $scc", ""),
            ("S_BITCMP1_B32 s4", "S_BITCMP1_B32 s32"),
            ("S_BITCMP1_B32 s4, 0", "S_BITCMP1_B32 s4, 1"),
            ("S_BITCMP1", "S_BITCMP0"),
            ("S_BITSET0", "S_BITSET1"),
            ("+s4 = S_BITSET0_B32 0, s4", ""),
            ("256", "257"),
        ],
    );
}

#[test]
fn scc_kept_while_an_odd_address_is_computed() {
    check(
        "ON -mcpu=gfx1100 16; S_CMP_EQ_U32 s8, 0, implicit-def $scc; -s4 = S_MOV_B32 %stack.2
        -v1 = V_ADD_U32_e64 s4, 1, 0, implicit $exec
        +s4 = S_ADDC_U32 s32, 8, implicit-def $scc, implicit $scc; +S_BITCMP1_B32 s4, 0, implicit-def $scc
        +s4 = S_BITSET1_B32 0, s4; +v1 = COPY s4; USE v1; USE $scc",
        &[("S_BITSET1", "S_BITSET0")],
    );
}

#[test]
fn a_scalar_spill_through_memory_with_exec_flipped() {
    let flip = "+$exec = S_NOT_B64 $exec, implicit-def dead $scc";
    let script = format!(
        "+STORE v1 4; {flip}; +STORE v1 4; -SAVE s10 3; +v1 = V_WRITELANE_B32 s10, 0, v1
        +STORE v1 0; {flip}; +STORE v1 0; DEF s10; +v1 = V_WRITELANE_B32 s10, 0, v1
        +LOAD v1 0; {flip}; +LOAD v1 0
        -RELOAD s10 3; +s10 = V_READLANE_B32 v1, 0; +LOAD v1 4; {flip}; +LOAD v1 4; USE s10; USE v1"
    );
    check(
        &script,
        &[
            ("+STORE v1 4; -SAVE", "-SAVE"),
            ("+STORE v1 0; DEF", "DEF"),
            ("+LOAD v1 0; +$exec", "+$exec"),
            ("+LOAD v1 4; USE", "USE"),
            ("USE s10", &format!("{flip}; USE s10")),
            ("$exec = S_NOT_B64 $exec", "$exec_lo = S_NOT_B32 $exec_lo"),
        ],
    );
}

#[test]
fn a_scalar_spill_through_memory_with_some_lanes_on() {
    check(
        "+s[4:5] = S_MOV_B64 $exec; +$exec = S_MOV_B64 3; +STORE v1 4; -SI_SPILL_S64_SAVE s[10:11], %stack.3
        +v1 = V_WRITELANE_B32 s10, 0, v1; +v1 = V_WRITELANE_B32 s11, 1, v1; +STORE v1 0; +LOAD v1 0
        -s[12:13] = SI_SPILL_S64_RESTORE %stack.3; +s12 = V_READLANE_B32 v1, 0; +s13 = V_READLANE_B32 v1, 1
        +LOAD v1 4; +$exec = S_MOV_B64 s[4:5]; USE s[12:13]; USE v1",
        &[
            ("B64 3", "B64 1"),
            ("B64 3", "B64 2"),
            ("+$exec = S_MOV_B64 3", ""),
            ("s[4:5]", "s[10:11]"),
            ("s[4:5]", "s[12:13]"),
        ],
    );
}

#[test]
fn addresses_at_the_wrong_scale() {
    for (flags, shift) in
        [("-mcpu=gfx900", 6), ("-mcpu=gfx1030", 5), ("-mcpu=gfx1030 -mattr=+wavefrontsize64", 6)]
    {
        let (scalar, other) = (format!("S_LSHR_B32 s32, {shift}"), 11 - shift);
        check(
            &format!(
                "ON {flags} 16; -s4 = S_MOV_B32 %stack.2; +s4 = {scalar}, implicit-def $scc
                +s4 = S_ADD_I32 s4, 8, implicit-def $scc; USE s4"
            ),
            &[
                (&scalar, &format!("S_LSHR_B32 s32, {other}")),
                (&scalar, "COPY s32"),
                ("S_LSHR", "S_LSHL"),
                ("s32", "s33"),
                ("s4, 8", &format!("s4, {}", 8 << shift)),
                (flags, &format!("{flags} -mattr=+enable-flat-scratch")),
            ],
        );
        check(
            &format!(
                "ON {flags} 16; -v1 = V_MOV_B32_e32 %stack.2, implicit $exec
                +v1 = V_LSHRREV_B32_e64 {shift}, s32, implicit $exec; +v1 = V_ADD_U32_e32 8, v1, implicit $exec; USE v1"
            ),
            &[(&format!("{shift}, s32"), &format!("s32, {shift}")), ("V_LSHRREV", "V_LSHLREV"), ("V_ADD_U32", "V_SUB_U32")],
        );
    }
    check(
        "-s4 = S_MOV_B32 %stack.2; +s32 = S_LSHR_B32 s32, 6, implicit-def $scc
        +s32 = S_ADD_I32 s32, 8, implicit-def $scc; +s4 = COPY s32; +s32 = S_ADD_I32 s32, -8, implicit-def $scc
        +s32 = S_LSHL_B32 s32, 6, implicit-def $scc; USE s4",
        &[("S_LSHL", "S_LSHR"), ("-8", "8"), ("+s32 = S_LSHL_B32 s32, 6, implicit-def $scc", "")],
    );
}

#[test]
fn whole_wave_saves_under_the_wrong_lanes() {
    let (inactive, back) =
        (format!("+s[4:5] = S_XOR_SAVEEXEC_B64 -1, {SAVE_EXEC}"), "+$exec = S_MOV_B64 s[4:5]");
    for exit in [
        "SI_RETURN implicit v0, implicit s6",
        "SI_TCRETURN s[8:9], @g, 0, csr_amdgpu, implicit v0, implicit s6",
    ] {
        let script = format!(
            "{inactive}; +STORE v0 0; +$exec = S_MOV_B64 -1; +STORE v40 4; {back}
            +v0 = V_WRITELANE_B32 s10, 40, v0; +v40 = V_WRITELANE_B32 s10, 40, v40; DEF v0; DEF s6
            {inactive}; +LOAD v0 0; +$exec = S_MOV_B64 -1; +LOAD v40 4; {back}; {exit}; bb.1:"
        );
        check(
            &script,
            &[
                ("S_XOR_SAVEEXEC", "S_OR_SAVEEXEC"),
                ("S_XOR_SAVEEXEC", "S_AND_SAVEEXEC"),
                ("+$exec = S_MOV_B64 -1; +STORE", "+STORE"),
                ("+$exec = S_MOV_B64 -1; +LOAD", "+LOAD"),
                ("+LOAD v0 0; +$exec = S_MOV_B64 -1", "+$exec = S_MOV_B64 -1; +LOAD v0 0"),
                ("$exec = S_MOV_B64 -1", "$exec_lo = S_MOV_B32 -1"),
                ("S_MOV_B64 -1", "S_MOV_B64 4294967295"),
                ("s[4:5] = S_XOR_SAVEEXEC_B64", "s4 = S_XOR_SAVEEXEC_B32"),
                ("s[4:5]", "s[6:7]"),
                ("s[4:5]", "s[30:31]"),
                ("s[4:5]", "s[34:35]"),
                ("+LOAD v0 0", ""),
            ],
        );
    }
}

#[test]
fn a_whole_wave_spill_of_the_enabled_lanes_only() {
    let (all, back) = (format!("+s[4:5] = S_OR_SAVEEXEC_B64 -1, {SAVE_EXEC}"), "+$exec = S_MOV_B64 s[4:5]");
    let (store, load) = (format!("{all}; +STORE v1 0; {back}"), format!("{all}; +LOAD v2 0; {back}"));
    let script = format!(
        "v1 = V_WRITELANE_B32 s10, 3, v1; -SI_SPILL_WWM_V32_SAVE v1, %stack.0, s32, 0, implicit $exec; {store}
        -v2 = SI_SPILL_WWM_V32_RESTORE %stack.0, s32, 0, implicit $exec; {load}
        s11 = V_READLANE_B32 v2, 3; USE s11; S_ENDPGM 0; bb.1:"
    );
    check(
        &script,
        &[(&store, "+STORE v1 0"), (&load, "+LOAD v2 0"), (&load, "+v2 = COPY v1"), ("S_OR_", "S_XOR_")],
    );
}

#[test]
fn aarch64_accesses_on_the_wrong_side_of_a_move_of_sp() {
    let before = read(&path("../static/examples/aarch64-pop-before-reload.before.mir"));
    let right = read(&path("faults/aarch64-pop-before-reload.right.mir"));
    let (push, save) = ("$sp = frame-setup SUBXri $sp, 272, 0", "frame-setup STRQui killed $q22, $sp, 0");
    let (load, pop) = ("$q22 = frame-destroy LDRQui $sp, 0", "$sp = frame-destroy ADDXri $sp, 272, 0");
    let code: Vec<_> = right.lines().map(|line| line.split(" :: ").next().unwrap_or(line)).collect();
    let (saving, loading) = (format!("{push}\n    {save}"), format!("{load}\n    {pop}"));
    check_with(
        |after| verify(before.as_str(), after, &Options::default()).unwrap().functions.remove(0),
        &(code.join("\n") + "\n"),
        &[
            (&saving, &format!("{save}\n    {push}")),
            (&saving, &format!("$x9 = SUBXri $sp, 272, 0\n    STRQui $q22, $x9, 0\n    {push}")),
            (&saving, "$sp = STRQpre $q22, $sp, -272"),
            (&loading, &format!("$x9 = ADDXri $sp, 0, 0\n    {pop}\n    $q22 = LDRQui $x9, 0")),
            (&loading, "$sp = ADDXri $sp, 16, 0\n    $q22 = LDURQi $sp, -16\n    $sp = ADDXri $sp, 256, 0"),
            (&loading, "$sp, $q22 = LDRQpost $sp, 272"),
            (&loading, "$sp, $q22 = LDRQpre $sp, 16\n    $sp = ADDXri $sp, 256, 0"),
            (load, "$d22 = LDRDui $sp, 0"),
            (pop, "$sp = ADDXri $sp, 256, 0"),
            (pop, "$x19 = ADDXri $sp, 272, 0\n    $sp = ADDXri $x19, 0, 0"),
        ],
    );
}
