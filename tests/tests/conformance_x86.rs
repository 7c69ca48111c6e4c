//! x86-64 against `llc`. Each output must also be proved, accepted by the rest of the compiler, and run.

use spillscope_core::check::{Verdict, verify};
use spillscope_core::{Options, lower};
use spillscope_tests::llvm::{accepts, around_pass, compile_c, llc, llc_mir, run};
use spillscope_tests::parity::Parity;
use spillscope_tests::path;

const PASS: &str = "prologepilog";
const LINUX: &str = "--target=x86_64-linux-gnu";
/// The flags of clang, and the level for llc.
const BUILDS: [(&str, &str); 9] = [
    ("-O0", "-O0"),
    ("-O0 -fomit-frame-pointer -g", "-O2"),
    ("-O1 -fstack-protector-all -fno-asynchronous-unwind-tables", "-O1"),
    ("-O2 -g", "-O2"),
    ("-O2 -fno-omit-frame-pointer -fstack-protector-strong -fstack-clash-protection", "-O2"),
    ("-O2 -mstackrealign -mno-red-zone -Xclang -target-feature -Xclang +lea-sp", "-O2"),
    ("-Os -fstack-protector -fstack-clash-protection", "-O2"),
    ("-Oz", "-O2"),
    ("-O3 -march=skylake-avx512 -mprefer-vector-width=512", "-O3"),
];

fn ir_of(source: &str, target: &str, flags: &str) -> String {
    compile_c(
        &path("sources").join(source),
        &[target, "-fPIC"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>(),
    )
}

fn lowered(before: &str, case: &str) -> String {
    let ours = lower(before, &Options::default()).unwrap_or_else(|error| panic!("{case}: {error}"));
    assert_eq!(ours.errors, [], "{case}");
    assert_eq!(ours.notes(), [""; 0], "{case}");
    ours.output
}

/// llc prints the labels around calls that may throw without their names, and then takes them for one.
fn without_labels(mir: &str) -> String {
    mir.split_inclusive('\n').filter(|line| !line.contains("EH_LABEL")).collect()
}

fn assert_proved(before: &str, after: &str, case: &str) {
    let reports = verify(before, after, &Options::default()).unwrap().functions;
    assert!(!reports.is_empty(), "{case}: nothing was checked");
    for report in reports {
        assert_eq!(report.verdict, Verdict::Proved, "{case}: {report:?}");
    }
}

fn compare(parity: &mut Parity, source: &str, target: &str, (clang, level): (&str, &str)) {
    let (case, flags) = (format!("{source} {target} {clang}"), [level, "-relocation-model=pic"]);
    let (before, after) = around_pass(&ir_of(source, target, clang), &flags, PASS).unwrap();
    let ours = lowered(&before, &case);
    parity.add(&case, &ours, &[&after]);
    accepts(&without_labels(&ours), &flags, PASS).unwrap_or_else(|error| panic!("{case}: {error}"));
    assert_proved(&before, &ours, &case);
}

#[test]
#[ignore = "needs LLVM"]
fn linux() {
    let mut parity = Parity::default();
    for source in ["x86/program.c", "x86/unusual.c", "cpu/frames.c", "cpu/handlers.cpp"] {
        BUILDS.into_iter().for_each(|build| compare(&mut parity, source, LINUX, build));
    }
    parity.assert_same();
    assert_eq!(parity.identical, parity.functions);
}

#[test]
#[ignore = "needs LLVM"]
fn macos() {
    let mut parity = Parity::default();
    for source in ["x86/program.c", "x86/unusual.c", "cpu/handlers.cpp"] {
        for build in [("-O0", "-O0"), ("-O2 -fstack-protector", "-O2"), ("-Os -fomit-frame-pointer", "-O2")] {
            compare(&mut parity, source, "--target=x86_64-apple-macos13", build);
        }
    }
    parity.assert_same();
    assert_eq!(parity.identical, parity.functions);
}

/// LLVM prints a directive that it cannot read back, so only this output loads.
#[test]
#[ignore = "needs LLVM"]
fn the_size_of_pushed_arguments_reaches_the_unwinder() {
    let (before, theirs) = around_pass(&ir_of("runs/unwinding.cpp", LINUX, "-O2"), &[], PASS).unwrap();
    let ours = lowered(&before, "unwinding");
    assert!(
        accepts(&without_labels(&theirs), &[], PASS).is_err()
            && theirs.contains("<unserializable cfi directive>")
    );
    assert!(
        llc_mir(&["-start-after=prologepilog", "-verify-machineinstrs"], &without_labels(&ours))
            .unwrap()
            .contains(".cfi_escape 0x2e, 0x20")
    );
    assert_proved(&before, &ours, "ours");
    let wrong = ours.replace("escape 0x2e, 0x20", "escape 0x2e, 0x10");
    let reports = verify(before, wrong, &Options::default()).unwrap().functions;
    assert_eq!(reports.iter().filter(|report| report.verdict == Verdict::Violated).count(), 1);
}

#[test]
#[ignore = "needs LLVM"]
fn a_program_built_through_the_output_runs_as_llvms_does() {
    let program = std::env::temp_dir().join(format!("spillscope-x86-{}", std::process::id()));
    let program = program.to_str().unwrap();
    let output_of = |assembly: &str| {
        run(
            "clang-22",
            &[LINUX, "-static", "--ld-path=ld.lld-22", "-x", "assembler", "-", "-o", program],
            assembly,
        )
        .unwrap();
        run(if cfg!(target_arch = "x86_64") { "env" } else { "qemu-x86_64" }, &[program], "").unwrap()
    };
    // Not every machine has AVX-512.
    for (clang, level) in BUILDS.into_iter().filter(|(clang, _)| !clang.contains("-march")) {
        let (ir, flags) = (ir_of("x86/program.c", LINUX, clang), [level, "-relocation-model=pic"]);
        let ours = lowered(&around_pass(&ir, &flags, PASS).unwrap().0, clang);
        let assembly = llc_mir(&[&flags[..], &["-start-after=prologepilog"]].concat(), &ours).unwrap();
        let expected = output_of(&llc(&flags, &ir).unwrap());
        assert_eq!(expected.lines().count(), 12, "{clang}: {expected}");
        assert_eq!(output_of(&assembly), expected, "{clang}");
    }
    std::fs::remove_file(program).unwrap();
}
