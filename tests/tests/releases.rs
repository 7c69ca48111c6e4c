//! What a file's own LLVM release relies on, and the keys that it can read.

use spillscope_core::check::{Verdict, verify};
use spillscope_core::{Options, lower};

/// The keys that only `llc` writes, as every release has them.
const COMPLETE: &str =
    "hasWinCFI: false\nfailedISel: false\nframeInfo:\n  cvBytesOfCalleeSavedRegisters: 0\n";
const LLVM_18: &str = "callsEHReturn: false\ndebugInstrRef: false\n";
const LLVM_22: &str = "callsEHReturn: false\nnoPhis: true\nhasEHContTarget: false\n";

fn file(flags: &str, keys: &str, body: &str) -> String {
    let body: String = body.lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("# RUN: llc {flags}\n---\nname: f\n{COMPLETE}{keys}body: |\n  bb.0:\n{body}")
}

fn gpu(pass: &str, keys: &str, body: &str) -> String {
    file(&format!("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -run-pass={pass}"), keys, body)
}

fn verdict(before: &str, after: &str) -> Verdict {
    verify(before, after, &Options::default()).unwrap().functions[0].verdict
}

#[track_caller]
fn lowered_and_proved(before: &str) -> String {
    let after = lower(before, &Options::default()).unwrap().output;
    assert_eq!(verdict(before, &after), Verdict::Proved, "{after}");
    after
}

#[test]
fn a_function_saves_the_sgprs_that_its_release_expects_back() {
    let body = "$sgpr40 = S_MOV_B32 1\nSI_RETURN";
    let saves =
        |keys| lowered_and_proved(&gpu("si-lower-sgpr-spills", keys, body)).contains("killed $sgpr40");
    assert_eq!([LLVM_18, LLVM_22].map(saves), [true, false]);
}

#[test]
fn the_checker_follows_a_value_through_a_call_that_keeps_it() {
    for (keys, mask) in [("", "csr_amdgpu_highregs"), (LLVM_18, "csr_amdgpu")] {
        let call = format!("$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, {mask}");
        let body = format!("$sgpr40 = S_MOV_B32 1\n{call}\nS_ENDPGM 0, implicit $sgpr40");
        let before = gpu("si-lower-sgpr-spills", keys, &body);
        assert_eq!(verdict(&before, &before), Verdict::Proved);
        assert_eq!(verdict(&before, &before.replace("S_MOV_B32 1", "S_MOV_B32 2")), Verdict::Violated);
    }
}

#[test]
fn a_whole_wave_reload_costs_the_caller_no_lanes() {
    let keys = "stack:\n  - { id: 0, type: spill-slot, size: 4, alignment: 4 }
machineFunctionInfo:\n  sgprForEXECCopy: '$sgpr8_sgpr9'\n";
    let body = "SI_SPILL_WWM_V32_SAVE $vgpr0, %stack.0, $sgpr32, 0, implicit $exec
        $vgpr1 = SI_SPILL_WWM_V32_RESTORE %stack.0, $sgpr32, 0, implicit $exec
        SI_RETURN";
    let after = lowered_and_proved(&gpu("prologepilog", &format!("{LLVM_18}{keys}"), body));
    assert!(after.contains("S_XOR_SAVEEXEC_B64") && !after.contains("isCalleeSavedInfoValid"), "{after}");
}

#[test]
fn a_realigned_frame_leaves_s34_to_an_allocator_that_took_it() {
    let keys = format!("{LLVM_18}stack:\n  - {{ id: 0, size: 4, alignment: 64 }}\n");
    let body = "$sgpr34 = S_MOV_B32 7\n$vgpr0 = V_MOV_B32_e32 %stack.0, implicit $exec
        S_NOP 0, implicit $sgpr34, implicit $vgpr0\nSI_RETURN";
    assert!(!lowered_and_proved(&gpu("prologepilog", &keys, body)).contains("$sgpr34 = frame-setup"));
}

#[test]
fn aarch64_adds_no_key_that_the_release_lacks_and_its_lists_follow_the_calls() {
    let keys = "  savePoint: ''\n  hasCalls: true
callSites:\n  - { bb: 0, offset: 1, fwdArgRegs: [] }\ncalledGlobals:\n  - bb:     0\n    offset: 1\n    callee: g\n";
    let body = "$w0 = MOVi32imm 1\nBL @g, csr_aarch64_aapcs, implicit-def $lr, implicit $sp\nRET_ReallyLR";
    let after = lowered_and_proved(&file("-mtriple=aarch64-linux-gnu -run-pass=prologepilog", keys, body));
    assert!(!after.contains("stackSizePPR") && !after.contains("isCalleeSavedInfoValid"), "{after}");

    let code = after.split_once("bb.0:").unwrap().1.lines().map(str::trim);
    let mut code = code.filter(|line| !line.is_empty() && !line.starts_with("liveins"));
    let offset = code.position(|line| line.starts_with("BL")).unwrap();
    assert!(offset > 1 && after.matches(&format!("offset: {offset}")).count() == 2, "{after}");
}

#[test]
fn a_mask_that_a_log_abridges_is_not_guessed_at() {
    let sgprs =
        |numbers: &mut dyn Iterator<Item = u32>| numbers.map(|n| format!("$sgpr{n} ")).collect::<String>();
    for (shown, expected) in [
        (sgprs(&mut (30..40).chain(48..56)) + "and 900 more...", Verdict::Violated),
        (sgprs(&mut (30..62)) + "and 1100 more...", Verdict::Proved),
        (sgprs(&mut (39..40).chain(48..56)) + "and 900 more...", Verdict::Unknown),
        ("$flat_scr $flat_scr_hi $mode and 20000 more...".to_owned(), Verdict::Unknown),
        ("$flat_scr $sgpr40 $sgpr48".to_owned(), Verdict::Proved),
        ("$flat_scr $sgpr48".to_owned(), Verdict::Violated),
    ] {
        let keeping_in = |register| {
            let call = format!("$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, <regmask {shown}>");
            let body = format!("{register} = S_MOV_B32 1\n{call}\nS_ENDPGM 0, implicit {register}");
            gpu("si-lower-sgpr-spills", LLVM_22, &body)
        };
        assert_eq!(verdict(&keeping_in("$sgpr48"), &keeping_in("$sgpr40")), expected, "{shown}");
    }
}

#[test]
fn an_opcode_that_only_an_older_release_has_is_noted_and_still_ends_the_function() {
    let body = "$x19 = COPY $x0\nTCRETURNriBTI $x16, 0, csr_aarch64_aapcs, implicit $sp";
    let lowered = lower(file("-mtriple=aarch64-linux-gnu", LLVM_18, body), &Options::default()).unwrap();
    assert!(lowered.output.contains("$x19 = frame-destroy LDRXpost"), "{}", lowered.output);
    assert!(lowered.notes().concat().contains("`TCRETURNriBTI`"));
}
