//! Which target, processor and pass a file is lowered for, and what becomes of its RUN line.

use spillscope_core::check::{Verdict, verify};
use spillscope_core::engine::{Document, Input};
use spillscope_core::mir::FrameIndex;
use spillscope_core::{Error, ErrorKind, Lowered, Lowering, Options, Session, lower};
use spillscope_tests::{path, read};

fn case(name: &str) -> String {
    read(&path(&format!("cases/lowerings/{name}.mir")))
}

/// The case under another RUN line.
fn under(flags: &str, name: &str) -> String {
    format!("# RUN: llc {flags}\n{}", case(name).split_once('\n').unwrap().1)
}

/// A kernel with one spill.
fn on_gfx900(flags: &str) -> String {
    under(&format!("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 {flags}"), "major-version-triple")
}

fn on_aarch64(flags: &str) -> String {
    under(&format!("-mtriple=aarch64-linux-gnu {flags}"), "liveins-without-tracking")
}

fn lowering(source: &str) -> Lowering {
    Session::open(source, Options::default()).unwrap().lower(0).unwrap()
}

#[track_caller]
fn lowered(source: &str) -> Lowered {
    lower(source, &Options::default()).unwrap()
}

#[track_caller]
fn refusal(source: &str) -> Error {
    lower(source, &Options::default()).unwrap_err()
}

#[track_caller]
fn assert_proved(source: &str) {
    let report = verify(source, lowered(source).output, &Options::default()).unwrap().functions.remove(0);
    assert_eq!(report.verdict, Verdict::Proved, "{report:?}");
}

#[test]
fn a_functions_processor_beats_the_run_lines_and_an_option_beats_both() {
    let source = case("cpu-attribute-wins");
    assert_eq!(lowering(&source).config.cpu.value, "gfx942");
    assert!(lowered(&source).output.contains("SCRATCH_STORE_DWORD"));
    let options = Options { cpu: Some("gfx900".into()), ..Options::default() };
    assert!(lower(source, &options).unwrap().output.contains("BUFFER_STORE_DWORD"));
}

#[test]
fn a_triple_can_name_a_gpu_or_its_family() {
    for (architecture, cpu) in [
        ("amdgpu11", "gfx11-generic"),
        ("amdgpu10.3", "gfx10-3-generic"),
        ("amdgpu9.4", "gfx9-4-generic"),
        ("amdgpu9.42", "gfx942"),
        ("amdgpu9.0a", "gfx90a"),
        ("amdgpu12.01", "gfx1201"),
        ("amdgpu7", "gfx700"),
    ] {
        let source = under(&format!("-mtriple={architecture}-amd-amdhsa"), "major-version-triple");
        assert_eq!(lowering(&source).config.cpu.value, cpu);
    }
    assert!(lowered(&case("major-version-triple")).output.contains("SCRATCH_STORE_DWORD"));
}

#[test]
fn an_assumed_gpu_has_what_the_code_uses() {
    let store = "SCRATCH_STORE_DWORD_SADDR $vgpr0, $sgpr32, 0, 0, implicit $exec, implicit $flat_scr";
    let wave32 = "$sgpr4 = S_OR_SAVEEXEC_B32 -1, implicit-def $exec, implicit-def $scc, implicit $exec";
    let wave64 = wave32.replace("$sgpr4", "$sgpr4_sgpr5").replace("B32", "B64");
    for (code, cpu, features) in [
        (vec!["S_NOP 0"], "gfx900", ""),
        (vec![store], "gfx942", ""),
        (vec!["$flat_scr_lo = S_MOV_B32 0", store], "gfx900", "+enable-flat-scratch"),
        (vec![wave32], "gfx1030", ""),
        (vec![wave32, store], "gfx1100", ""),
        (vec![&wave64, "S_DELAY_ALU 1"], "gfx1100", "+wavefrontsize64"),
        (vec!["S_WAIT_LOADCNT 0"], "gfx1200", ""),
        (vec!["$agpr0 = V_ACCVGPR_WRITE_B32_e64 0, implicit $exec"], "gfx90a", ""),
    ] {
        let config =
            lowering(&format!("name: f\nbody: |\n  bb.0:\n    {}\n    S_ENDPGM 0\n", code.join("\n    ")))
                .config;
        assert_eq!(
            (config.cpu.value.as_str(), config.features.to_string().as_str()),
            (cpu, features),
            "{code:?}"
        );
    }
}

#[test]
fn a_pass_goes_by_either_managers_name() {
    let expected = lowering(&on_gfx900("")).trace.after.to_string();
    for flags in [
        "-run-pass=prolog-epilog",
        "-run-pass prologepilog",
        "-passes='function(machine-function(prolog-epilog))'",
        "-start-before=prologepilog -stop-after=prologepilog",
    ] {
        assert_eq!(lowering(&on_gfx900(flags)).trace.after.to_string(), expected, "{flags}");
        assert_eq!(lowered(&on_gfx900(flags)).notes(), [""; 0], "{flags}");
    }
    let options = Options { pass: Some("prolog-epilog".into()), ..Options::default() };
    assert!(lower(on_gfx900("-run-pass=machine-cp"), &options).unwrap().output.contains(&expected));
}

#[test]
fn a_pass_that_is_not_done_is_refused() {
    for (source, name) in [
        (on_gfx900("-run-pass=machine-cp"), "machine-cp"),
        (on_gfx900("-run-pass=prologepilog,machine-cp"), "machine-cp"),
        (on_gfx900("-start-after=greedy"), "greedy"),
        (on_aarch64("-run-pass=shrink-wrap -run-pass=prologepilog"), "shrink-wrap"),
    ] {
        let error = refusal(&source);
        assert!(
            error.kind == ErrorKind::Unsupported && error.line == 1 && error.message.contains(name),
            "{error}"
        );
    }
    for source in [case("arm-frame"), under("", "arm-frame")] {
        assert!(refusal(&source).message.contains("`prologepilog`"));
    }
}

#[test]
fn a_virtual_register_is_seen_wherever_it_stands() {
    let listed = case("unallocated")
        .replace(":sreg_64", "")
        .replace("body:", "registers:\n  - { id: 0, class: sreg_64 }\nbody:");
    let used = on_aarch64("").replace("STRXui $x1", "STRXui undef %1:gpr64");
    let on_arm = "# RUN: llc -mtriple=armv7\nname: f\nbody: |\n  bb.0:\n    BX_RET 14, $noreg, implicit undef %0:gpr\n";
    for source in [&case("unallocated"), &listed, &used, on_arm] {
        let error = refusal(source);
        assert!(
            error.kind == ErrorKind::WrongStage && error.message.contains("before register allocation"),
            "{error}"
        );
    }
}

#[test]
fn a_flag_is_obeyed_refused_or_noted() {
    for (source, sign) in [
        (on_gfx900 as fn(&str) -> String, ("-amdgpu-enable-flat-scratch", "SCRATCH_STORE")),
        (on_gfx900, ("-frame-pointer=all", "$sgpr33 = S_MOV_B32 0")),
        (on_aarch64, ("-stackrealign", "$fp = frame-setup ADDXri")),
    ] {
        assert!(lowered(&source(sign.0)).output.contains(sign.1), "{sign:?}");
        assert!(!lowered(&source("")).output.contains(sign.1), "{sign:?}");
    }
    for flag in ["-aarch64-redzone", "-tailcallopt", "-enable-ipra", "--aarch64-stack-hazard-size"] {
        let error = refusal(&on_aarch64(&format!("{flag}=1")));
        assert!(error.line == 1 && error.message.contains(&flag[1..]), "{error}");
        assert_eq!(lowered(&on_aarch64(&format!("{flag}=0"))).notes(), [""; 0]);
    }
    assert!(refusal(&on_gfx900("-amdgpu-spill-sgpr-to-vgpr=false")).message.contains("sgpr-to-vgpr"));
    assert_eq!(lowered(&on_gfx900("-verify-machineinstrs -O2 -o - %s -simplify-mir")).notes(), [""; 0]);
    let notes = lowered(&format!("# A test.\n{}", on_gfx900("-frobnicate=3"))).notes();
    assert!(
        matches!(&notes[..], [note] if note.contains("line 2") && note.contains("-frobnicate")),
        "{notes:?}"
    );
}

#[test]
fn only_hsa_and_mesa_preload_a_kernels_descriptor() {
    assert!(lowered(&case("no-os-descriptor")).output.contains("$sgpr20 = S_MOV_B32 &SCRATCH_RSRC_DWORD0"));
    assert_proved(&case("no-os-descriptor"));
    for system in ["amd-amdhsa", "mesa-mesa3d"] {
        let source = under(&format!("-mtriple=amdgcn-{system} -mcpu=gfx803"), "no-os-descriptor");
        assert!(lowered(&source).output.contains("= COPY killed $sgpr0_sgpr1_sgpr2_sgpr3"));
        assert_proved(&source);
    }
}

#[test]
fn without_tracked_liveness_both_the_lists_and_the_code_say_what_is_live() {
    let source = case("liveins-without-tracking");
    assert!(lowered(&source).output.contains("STRXui $x1, killed $fp, 4095"));
    let unlisted: String = source.split_inclusive('\n').filter(|line| !line.contains("liveins")).collect();
    let read_later = unlisted.replace("RET_ReallyLR", "RET_ReallyLR implicit $x8");
    assert!(lowered(&read_later).output.contains("STRXui $x1, killed $x9, 4095"));
}

#[test]
fn a_slot_that_stays_out_of_spare_registers_says_why() {
    let decisions = lowering(&case("shared-slot-agpr")).trace.decisions;
    assert!(decisions.iter().any(|decision| decision.reason.to_string().contains("differs from LLVM 22")));
    let unshared = case("shared-slot-agpr").replace("SI_SPILL_S32_SAVE", ";");
    assert!(lowered(&unshared).output.contains("$agpr0"));
    assert!(
        !lowered(&unshared.replace("%s -o", "-amdgpu-spill-vgpr-to-agpr=0 %s -o")).output.contains("$agpr0")
    );
}

#[test]
fn an_excerpts_objects_are_as_large_as_its_accesses_need() {
    let source = case("excerpt-local");
    let without_memory_operands: String =
        source.lines().flat_map(|line| [line.split(" :: ").next().unwrap(), "\n"]).collect();
    for source in [source, without_memory_operands] {
        assert_eq!(lowering(&source).trace.before.frame().get(FrameIndex(0)).unwrap().size, 32);
    }
}

#[test]
fn what_the_target_lacks_is_noted_with_its_line() {
    let file =
        |flags: &str, line: &str| format!("# RUN: llc {flags}\nname: f\nbody: |\n  bb.0:\n    {line}\n");
    let (aarch64, gfx900) = ("-mtriple=aarch64-linux-gnu", "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900");
    for (source, line, name) in [
        (file(aarch64, "STRXXui $x1, $sp, 0"), 5, "`STRXXui`"),
        (file(aarch64, "the spill goes here"), 5, "`the`"),
        (file(aarch64, "STRXui $x99, $sp, 0"), 5, "`$x99`"),
        (file(aarch64, "liveins: $vgpr0"), 4, "`$vgpr0`"),
        (file(aarch64, "$x0 = COPY"), 5, "`COPY`"),
        (file(aarch64, "COPY $x0, $x1"), 5, "`COPY`"),
        (file(aarch64, "$x0 = COPY 5"), 5, "`COPY`"),
        (file(aarch64, "$x0 = COPY $x1, $x2"), 5, "`COPY`"),
        (file(&format!("{aarch64} -mcpu=cortex-z9"), "RET_ReallyLR"), 1, "`cortex-z9`"),
        (file(&format!("{aarch64} -mattr=+neon,+noen"), "RET_ReallyLR"), 1, "`noen`"),
        (file("-mtriple=mipsel -mcpu=mips33r6", "PseudoReturn $ra"), 1, "`mips33r6`"),
        (file("-mtriple=amdgcn -mcpu=gfx90z", "S_ENDPGM 0"), 1, "`gfx90z`"),
        (file(gfx900, "S_NOP 0, implicit $sgpr1_sgpr2"), 5, "`$sgpr1_sgpr2`"),
        (file(gfx900, "S_NOP 0, implicit $vgpr300"), 5, "gfx900 has no register `$vgpr300`"),
        (file(gfx900, "S_NOP 0, implicit $sgpr104"), 5, "gfx900 has no register `$sgpr104`"),
        (file(gfx900, "S_NOP 0, implicit $agpr0"), 5, "gfx900 has no register `$agpr0`"),
    ] {
        let notes = lowered(&source).notes();
        let start = format!("At line {line}: ");
        assert!(matches!(&notes[..], [note] if note.starts_with(&start) && note.contains(name)), "{notes:?}");
        assert_eq!(
            Document::open(vec![Input::new("", source)], Options::default()).unwrap().report().notes,
            notes
        );
    }
    let sound =
        file(&format!("{aarch64} -mcpu=apple-m1"), r#"INLINEASM &"mov $0, $x99", 1, implicit $noreg"#);
    assert_eq!(lowered(&sound).notes(), [""; 0]);
    let error = refusal(&file("-mtriple=armv7", "$r0 = COPY"));
    assert!(error.line == 5 && error.message.contains("`COPY`"), "{error}");
}

#[test]
fn a_value_that_no_target_takes_is_named() {
    for (options, name) in [
        (Options { relocation_model: Some("pci".into()), ..Options::default() }, "`pci`"),
        (Options { strategy: Some("lane-tracker".into()), ..Options::default() }, "`lane-tracker`"),
    ] {
        assert!(options.check().unwrap_err().message.contains(name));
        assert!(lower(on_aarch64(""), &options).unwrap_err().message.contains(name));
    }
}

#[test]
fn a_report_says_when_it_is_of_code_that_was_not_lowered() {
    let document =
        Document::open(vec![Input::new("", on_aarch64("-aarch64-redzone"))], Options::default()).unwrap();
    let notes = document.report().notes;
    assert!(matches!(&notes[..], [note] if note.contains("line 1") && note.contains("redzone")), "{notes:?}");
}

#[test]
fn a_run_line_is_read_however_it_spells_llc_and_one_with_no_pass_is_noted() {
    for llc in ["%llc", "llc.exe", "C:\\llvm\\llc.exe"] {
        let source = on_aarch64("-aarch64-redzone").replacen("llc", llc, 1);
        assert!(lower(source, &Options::default()).unwrap_err().message.contains("red zone"), "{llc}");
    }
    let notes = lower(on_gfx900("-run-pass=none"), &Options::default()).unwrap().notes();
    assert!(notes[0].contains("no pass that changes code"), "{notes:?}");
}
