//! The checker around an allocator, above all on x86-64, where reloads and stores are folded into other instructions.

use spillscope_core::Options;
use spillscope_core::check::{Verdict, VerifiedFunction, verify};
use spillscope_tests::checking::edits::assert_says;

const HEAD: &str = "\
name: f
fixedStack:
  - { id: 0, offset: 0, size: 8, alignment: 16 }
stack:
  - { id: 0, type: spill-slot, size: 16, alignment: 16 }
  - { id: 1, type: spill-slot, size: 16, alignment: 16 }
  - { id: 2, type: spill-slot, size: 4, alignment: 4 }
constants:
  - id: 0
    value: '<4 x i32> zeroinitializer'
  - id: 1
    value: 'float 2.0'
body: |
  bb.0:
";

/// A case is a diff. `[…]` is an address, and `FLAGS` the definition of the flags.
fn files(processor: &str, case: &str) -> [String; 2] {
    files_for(&format!("-mtriple=x86_64 -mcpu={processor}"), HEAD, case)
}

fn files_for(flags: &str, head: &str, case: &str) -> [String; 2] {
    ['-', '+'].map(|own| {
        let lines =
            case.lines().map(str::trim).filter(|it| it.starts_with(own) || !it.starts_with(['-', '+']));
        let body: String =
            lines.map(|line| format!("    {}\n", line.trim_start_matches(own).trim())).collect();
        let body = body
            .replace("[%const.0]", "$rip, 1, $noreg, %const.0, $noreg")
            .replace("[%const.1]", "$rip, 1, $noreg, %const.1, $noreg")
            .replace('[', "")
            .replace(']', ", 1, $noreg, 0, $noreg")
            .replace("FLAGS", "implicit-def $eflags");
        format!("# RUN: llc {flags}\n---\n{head}{body}...\n")
    })
}

fn report([before, after]: [String; 2]) -> VerifiedFunction {
    verify(before, after, &Options::default()).unwrap().functions.remove(0)
}

/// The case is proved, and with each replacement in its after function it has that verdict instead.
#[track_caller]
fn check(case: &str, faults: &[(&str, &str, Verdict, &str)]) {
    check_files(files("haswell", case), faults);
}

#[track_caller]
fn check_files([before, after]: [String; 2], faults: &[(&str, &str, Verdict, &str)]) {
    let right = report([before.clone(), after.clone()]);
    assert_eq!(right.verdict, Verdict::Proved, "{right:#?}");
    for &(old, new, verdict, words) in faults {
        assert!(after.contains(old), "no `{old}` in {after}");
        assert_says(report([before.clone(), after.replacen(old, new, 1)]), verdict, words);
    }
}

#[test]
fn a_slot_is_read_updated_and_tested_in_place() {
    let case = "- %0:gr64 = COPY $rdi
                - %1:gr32 = COPY $esi
                - %0:gr64 = ADD64ri32 %0, 5, FLAGS
                - %1:gr32 = SUB32rr %1, %0.sub_32bit, FLAGS
                - TEST64rr %0, %0, FLAGS
                - $eax = COPY %1
                + MOV64mr [%stack.0], $rdi
                + MOV64mr [%stack.1], $rdx
                + ADD64mi32 [%stack.0], 5, FLAGS
                + $esi = SUB32rm $esi, [%stack.0], FLAGS
                + CMP64mi32 [%stack.0], 0, FLAGS
                + $eax = COPY $esi
                RET 0, $eax";
    check(
        case,
        &[
            ("$esi, %stack.0", "$esi, %stack.1", Verdict::Violated, "SUB32rm reads %stack.1"),
            ("ADD64mi32 %stack.0", "ADD64mi32 %stack.1", Verdict::Violated, "ADD64mi32 reads"),
            ("CMP64mi32 %stack.0", "CMP64mi32 %stack.2", Verdict::Violated, "outside that slot"),
            (
                "MOV64mr %stack.0, 1, $noreg, 0, $noreg, $rdi",
                "MOV32mr %stack.0, 1, $noreg, 0, $noreg, $edi",
                Verdict::Violated,
                "ADD64mi32",
            ),
            ("SUB32rm", "ADD32rm", Verdict::Unknown, "changed"),
        ],
    );
}

#[test]
fn only_what_commutes_may_be_swapped() {
    let case = |before: &str, after: &str| {
        format!(
            "- %0:vr128 = COPY $xmm0\n- %1:vr128 = COPY $xmm1\n- %2:vr128 = COPY $xmm2\n\
             - %2:vr128 = {before}, implicit $mxcsr\n- $xmm2 = COPY %2\n\
             + VMOVAPSmr [%stack.0], $xmm0\n+ $xmm2 = {after}, implicit $mxcsr\nRET 0, $xmm2"
        )
    };
    for (before, after, verdict) in [
        ("VADDPSrr %0, %1", "VADDPSrm $xmm1, [%stack.0]", Verdict::Proved),
        ("VADDPSrr %0, %1", "VADDPSrm $xmm0, [%stack.0]", Verdict::Violated),
        ("VSUBPSrr %0, %1", "VSUBPSrm $xmm1, [%stack.0]", Verdict::Violated),
        ("VFMADD213PSr %2, %0, %1", "VFMADD132PSm $xmm2, $xmm1, [%stack.0]", Verdict::Proved),
        ("VFMADD213PSr %2, %0, %1", "VFMADD213PSm $xmm2, $xmm1, [%stack.0]", Verdict::Violated),
        ("VCMPPSrri %0, %1, 0", "VCMPPSrmi $xmm1, [%stack.0], 0", Verdict::Proved),
        ("VCMPPSrri %0, %1, 1", "VCMPPSrmi $xmm1, [%stack.0], 1", Verdict::Violated),
        ("VBLENDPSrri %0, %1, 5", "VBLENDPSrmi $xmm1, [%stack.0], 10", Verdict::Proved),
        ("VBLENDPSrri %0, %1, 5", "VBLENDPSrmi $xmm1, [%stack.0], 5", Verdict::Violated),
    ] {
        assert_eq!(report(files("haswell", &case(before, after))).verdict, verdict, "{after}");
    }
}

#[test]
fn constants_and_arguments_are_made_again() {
    let case = "- %0:gr32 = MOV32r0 FLAGS
                - %1:gr64 = MOV64rm [%fixed-stack.0]
                - %2:vr128 = V_SET0
                - %3:fr32 = MOVSSrm_alt [%const.1] :: (load (s32) from constant-pool)
                - %4:vr128 = COPY $xmm0
                - %5:fr32 = COPY $xmm1
                - CMP64rr $rdi, %1, FLAGS
                + CMP64rm $rdi, [%fixed-stack.0], FLAGS
                - $eax = COPY %0
                + $eax = MOV32ri 0
                $dl = SETCCr 4, implicit $eflags
                - %4:vr128 = PSUBDrr %4, %2
                + $xmm0 = PSUBDrm $xmm0, [%const.0]
                - %5:fr32 = DIVSSrr %5, %3, implicit $mxcsr
                + $xmm1 = DIVSSrm $xmm1, [%const.1], implicit $mxcsr :: (load (s32) from constant-pool)
                - $xmm0 = COPY %4
                - $xmm1 = COPY %5
                RET 0, $eax, $dl, $xmm0, $xmm1";
    check(
        case,
        &[
            ("MOV32ri 0", "MOV32r0 implicit-def $eflags", Verdict::Violated, "SETCCr reads $eflags"),
            ("MOV32ri 0", "MOV32ri 1", Verdict::Violated, "RET reads"),
            ("%const.0", "%const.1", Verdict::Violated, "PSUBDrm"),
            ("float 2.0", "float 3.0", Verdict::Unknown, "constant pools differ"),
        ],
    );
}

#[test]
fn an_argument_that_is_overwritten_cannot_be_loaded_again() {
    let case = "- %0:gr64 = MOV64rm [%fixed-stack.0]
                MOV64mr [%fixed-stack.0], $rdi
                - $rax = COPY %0
                + $rax = MOV64rm [%fixed-stack.0]
                RET 0, $rax";
    assert_ne!(report(files("haswell", case)).verdict, Verdict::Proved);
}

#[test]
fn a_scalar_needs_only_its_own_bytes_and_a_vector_all() {
    let case = |class: &str| {
        format!(
            "- %0:{class} = COPY $xmm0\n+ MOVSSmr [%stack.2], $xmm0\n\
             CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp\n\
             - $xmm0 = COPY %0\n+ $xmm0 = MOVSSrm_alt [%stack.2]\nRET 0, $xmm0"
        )
    };
    check(&case("fr32"), &[("$xmm0 = MOVSS", "$xmm1 = MOVSS", Verdict::Violated, "what a call left")]);
    assert_eq!(report(files("haswell", &case("vr128"))).verdict, Verdict::Violated);
}

#[test]
fn spill_code_needs_its_extension() {
    let case = "- %0:vr128 = COPY $xmm0\n- $xmm0 = COPY %0\n\
                + VMOVAPSmr [%stack.0], $xmm0\n+ $xmm0 = VMOVAPSrm [%stack.0]\nRET 0, $xmm0";
    check(case, &[("$xmm0 = VMOVAPSrm", "$xmm0 = VMOVAPSZ128rm", Verdict::Unknown, "needs AVX-512")]);
    assert_says(report(files("x86-64", case)), Verdict::Unknown, "VMOVAPSmr needs AVX");
}

#[test]
fn a_feature_that_the_processor_has_anyway_is_no_disagreement() {
    let with = |features: &str| {
        let [before, after] = files("haswell", "RET 0");
        report([before, after.replace("haswell", &format!("haswell -mattr={features}"))])
    };
    assert_eq!(with("+avx2,+sse2,-avx512f").verdict, Verdict::Proved);
    assert_says(with("+avx512f"), Verdict::Unknown, "different features");
    assert_says(with("-avx2"), Verdict::Unknown, "different features");
}

#[test]
fn a_file_that_stops_inside_its_first_function_is_unknown() {
    let [before, after] = files("haswell", "RET 0");
    let cut = after[..after.find("constants:").unwrap()].to_owned();
    assert_says(report([before, cut]), Verdict::Unknown, "cut off inside this function");
}

#[test]
fn a_half_is_spilled_without_any_extension() {
    let case = "- %0:fr16 = COPY $xmm0\n- $xmm1 = COPY %0\n\
                + MOVSHPmr [%stack.2], $xmm0\n+ $xmm1 = MOVSHPrm [%stack.2]\nRET 0, $xmm1";
    check_files(
        files("x86-64", case),
        &[("MOVSHPrm %stack.2", "MOVSHPrm %stack.1", Verdict::Violated, "RET reads")],
    );
}

#[test]
fn a_double_shift_turns_round_with_its_sources() {
    let case = "- %0:gr64 = COPY $rdi\n- %1:gr64 = COPY $rsi\n- %2:gr64 = SHLD64rri8_ND %0, %1, 61, FLAGS\n\
                - $rax = COPY %2\n+ MOV64mr [%stack.0], $rsi\n\
                + $rax = SHRD64mri8_ND [%stack.0], $rdi, 3, FLAGS\nRET 0, $rax";
    check_files(files("diamondrapids", case), &[("$rdi, 3", "$rdi, 61", Verdict::Violated, "SHRD64mri8_ND")]);
}

fn head_with_scalable_slots(sizes: &[u32]) -> String {
    let slot = |(id, size)| {
        format!(
            "  - {{ id: {id}, type: spill-slot, size: {size}, alignment: {size}, stack-id: scalable-vector }}\n"
        )
    };
    format!("name: f\nstack:\n{}body: |\n  bb.0:\n", sizes.iter().enumerate().map(slot).collect::<String>())
}

#[test]
fn a_scalable_vector_is_more_than_its_neon_part() {
    let case = "- %0:zpr = COPY $z0\n- %1:ppr = COPY $p0\n- %2:fpr128 = COPY $q1\n\
                + STR_ZXI $z0, %stack.0, 0\n+ STR_PXI $p0, %stack.1, 0\n+ $q9 = COPY $q1\n\
                BL &g, csr_aarch64_aavpcs, implicit-def $lr, implicit $sp\n\
                - $z0 = COPY %0\n- $p1 = COPY %1\n- $q1 = COPY %2\n\
                + $z0 = LDR_ZXI %stack.0, 0\n+ $p1 = LDR_PXI %stack.1, 0\n+ $q1 = COPY $q9\n\
                RET_ReallyLR implicit $z0, implicit $p1, implicit $q1";
    let files =
        |case: &str| files_for("-mtriple=aarch64 -mattr=+sve", &head_with_scalable_slots(&[16, 2]), case);
    check_files(
        files(case),
        &[
            ("STR_ZXI $z0", "STRQui $q0", Verdict::Violated, "the top of $z0"),
            ("$z0 = LDR_ZXI", "$q0 = LDRQui", Verdict::Violated, "the top of $z0"),
            ("$p1 = LDR_PXI", "$p2 = LDR_PXI", Verdict::Violated, "reads $p1"),
            ("$z0, %stack.0", "$z0, %stack.1", Verdict::Violated, "outside that slot"),
        ],
    );
    // This callee keeps `q8`, but no more of `z8`.
    let parked =
        case.replace("STR_ZXI $z0, %stack.0, 0", "$z8 = COPY $z0").replace("LDR_ZXI %stack.0, 0", "COPY $z8");
    assert_says(report(files(&parked)), Verdict::Violated, "what a call left");
}

#[test]
fn the_first_element_of_a_vector_is_loaded_from_its_slot() {
    let case = "- %0:vr = COPY $v8\n- %1:gpr = PseudoVMV_X_S %0, 3\n- $x10 = COPY %1\n\
                + VS1R_V $v8, %stack.0\n+ $x10 = LB %stack.0, 0\nPseudoRET implicit $x10";
    check_files(
        files_for("-mtriple=riscv64 -mattr=+v", &head_with_scalable_slots(&[8]), case),
        &[("LB ", "LBU ", Verdict::Violated, "PseudoRET"), ("LB ", "LH ", Verdict::Violated, "PseudoRET")],
    );
}

#[test]
fn a_packed_move_reads_one_word_of_each_source() {
    let case = "- %0:vreg_64_align2 = COPY $vgpr0_vgpr1\n+ $vgpr0 = COPY $vgpr5\n\
                - $vgpr2_vgpr3 = V_PK_MOV_B32 12, %0, 12, %0, 0, 0, 0, 0, 0, implicit $exec\n\
                + $vgpr2_vgpr3 = V_PK_MOV_B32 12, $vgpr0_vgpr1, 12, $vgpr0_vgpr1, 0, 0, 0, 0, 0, implicit $exec\n\
                S_ENDPGM 0, implicit $vgpr2_vgpr3";
    check_files(
        files_for("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx942", "name: f\nbody: |\n  bb.0:\n", case),
        &[("$vgpr0 = COPY", "$vgpr1 = COPY", Verdict::Violated, "V_PK_MOV_B32 reads v1")],
    );
}

#[test]
fn the_pointers_that_the_frame_will_need_are_not_for_values() {
    let head = "name: f\nstack:\n  - { id: 0, type: variable-sized, alignment: 1 }\n  \
                - { id: 1, size: 64, alignment: 64 }\nbody: |\n  bb.0:\n";
    for (triple, class, argument, exit, free, pointers) in [
        ("riscv64", "gpr", "$x10", "PseudoRET implicit", "$x5", ["$x2", "$x8", "$x9"]),
        ("x86_64", "gr64", "$rax", "RET 0,", "$rcx", ["$rsp", "$rbp", "$rbx"]),
        ("aarch64", "gpr64sp", "$x0", "RET_ReallyLR implicit", "$x9", ["$sp", "$fp", "$x19"]),
    ] {
        let through = |register: &str| {
            let case = format!(
                "- %0:{class} = COPY {argument}\n- {argument} = COPY %0\n\
                 + {register} = COPY {argument}\n+ {argument} = COPY {register}\n{exit} {argument}"
            );
            report(files_for(&format!("-mtriple={triple}"), head, &case))
        };
        assert_eq!(through(free).verdict, Verdict::Proved, "{triple}");
        for pointer in pointers {
            assert_says(through(pointer), Verdict::Violated, "is reserved");
        }
    }
}
