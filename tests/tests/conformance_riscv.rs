//! RISC-V frames against `llc`. Each output must also be proved, be accepted by the rest of the compiler, and run.

use spillscope_core::check::{Verdict, VerifiedFunction, verify};
use spillscope_core::{Options, lower};
use spillscope_tests::llvm::{accepts, around_pass, compile_c, llc, llc_mir, run};
use spillscope_tests::parity::Parity;
use spillscope_tests::{path, read};

const PASS: &str = "prologepilog";
/// LLVM's unwind information is wrong after a loop of probes, so probed frames are compared without it.
const PROBED: &str =
    "-march=rv64gc -fstack-clash-protection -fno-unwind-tables -fno-asynchronous-unwind-tables";
const SCALAR: [&str; 8] = [
    "-march=rv64gc -g",
    "-march=rv64gc -O0",
    "-march=rv64g_zba_zbs -Os -fno-omit-frame-pointer -ffixed-x20",
    "-march=rv64imac -mabi=lp64 -fstack-protector-strong -mtune=sifive-p670",
    PROBED,
    "-march=rv32gc -O0 -fomit-frame-pointer",
    "-march=rv32imfc -mabi=ilp32f -Oz",
    "-march=rv32emc -mabi=ilp32e",
];
const VECTOR: [&str; 5] = [
    "-march=rv64gcv",
    "-march=rv64gcv -O0 -fomit-frame-pointer -g",
    "-march=rv64gcv_zba -fno-omit-frame-pointer -g",
    "-march=rv64gcv -O0",
    "-march=rv32gcv",
];

/// A source's IR, and the flags for llc that go with those for clang.
fn compile(source: &str, flags: &str) -> (String, [&'static str; 2]) {
    let (target, triple) = match flags.contains("rv32") {
        true => ("--target=riscv32-linux-gnu", "-mtriple=riscv32-linux-gnu"),
        false => ("--target=riscv64-linux-gnu", "-mtriple=riscv64-linux-gnu"),
    };
    let all: Vec<_> = [target, "-ffreestanding", "-fno-pic", "-funwind-tables"]
        .into_iter()
        .chain(flags.split(' '))
        .collect();
    let level = if flags.contains("-O0") { "-O0" } else { "-O2" };
    (compile_c(&path(&format!("sources/{source}")), &all), [triple, level])
}

fn lowered(before: &str) -> String {
    let ours = lower(before, &Options::default()).unwrap();
    assert_eq!((&ours.errors[..], ours.notes().len()), (&[][..], 0));
    ours.output
}

fn reports(before: &str, after: &str) -> Vec<VerifiedFunction> {
    verify(before, after, &Options::default()).unwrap().functions
}

/// Gives the checker's reports on our output.
fn compare(parity: &mut Parity, source: &str, clang_flags: &str) -> Vec<VerifiedFunction> {
    let (case, (ir, flags)) = (format!("{source} {clang_flags}"), compile(source, clang_flags));
    let (before, after) = around_pass(&ir, &flags, PASS).unwrap();
    let ours = lowered(&before);
    parity.add(&case, &ours, &[&after]);
    // `llc` cannot read back the nameless labels that it prints around a call that may throw.
    let unlabelled: String = ours.split_inclusive('\n').filter(|line| !line.contains("EH_LABEL")).collect();
    accepts(&unlabelled, &flags, PASS).unwrap_or_else(|error| panic!("{case}: {error}"));
    reports(&before, &ours)
}

fn assert_identical(parity: &Parity) {
    parity.assert_same();
    assert_eq!(parity.identical, parity.functions);
}

#[test]
#[ignore = "needs LLVM"]
fn compiled() {
    let mut parity = Parity::default();
    let scalar = ["cpu/frames.c", "cpu/handlers.cpp", "riscv/crowded.c"].map(|source| (source, &SCALAR[..]));
    for (source, variants) in scalar.into_iter().chain([("riscv/vectors.c", &VECTOR[..])]) {
        for flags in variants {
            for report in compare(&mut parity, source, flags) {
                assert_eq!(report.verdict, Verdict::Proved, "{source} {flags}: {report:?}");
            }
        }
    }
    assert_identical(&parity);
}

#[test]
#[ignore = "needs LLVM"]
fn vector_frames_that_the_checker_cannot_follow() {
    let mut parity = Parity::default();
    for flags in [
        "-march=rv64gcv_zvl256b -mrvv-vector-bits=zvl",
        "-march=rv32iafd_zve64x",
        &PROBED.replace("gc", "gcv"),
    ] {
        let reports = compare(&mut parity, "riscv/vectors.c", flags);
        assert!(reports.iter().all(|report| report.verdict != Verdict::Violated), "{flags}: {reports:?}");
    }
    assert_identical(&parity);
}

#[test]
#[ignore = "needs LLVM"]
fn the_golden_files_are_llvms_but_for_its_unwinding_after_a_probe_loop() {
    let mut parity = Parity::default();
    for name in ["frames", "rv32", "vectors"] {
        let source = read(&path(&format!("files/riscv/{name}.mir")));
        let flags: Vec<_> = source.lines().next().unwrap().split_whitespace().skip(3).collect();
        let (ours, theirs) = (lowered(&source), llc_mir(&flags, &source).unwrap());
        parity.add(name, &ours, &[&theirs]);
        for report in reports(&source, &theirs) {
            let is_wrong =
                report.findings.iter().any(|finding| finding.message.contains("the unwinder gets $x2"));
            assert_eq!(is_wrong, report.name == "probe_loop", "{report:?}");
        }
    }
    parity.assert_same();
    assert_eq!(parity.identical, parity.functions - 1);
}

#[test]
#[ignore = "needs LLVM"]
fn a_program_runs_as_it_does_through_llvm() {
    let file = std::env::temp_dir().join(format!("spillscope-riscv-{}", std::process::id()));
    let program = file.to_str().unwrap();
    let probed = PROBED.replace("gc", "gcv");
    let scalar = SCALAR.iter().filter(|flags| !flags.contains("protector")).map(|flags| (*flags, &[128][..]));
    let vector = VECTOR.into_iter().chain([&*probed]).map(|flags| (flags, &[128, 1024][..]));
    for (clang_flags, lengths) in scalar.chain(vector) {
        let (ir, flags) = compile("riscv/program.c", &format!("{clang_flags} -fno-inline"));
        let ours = lowered(&around_pass(&ir, &flags, PASS).unwrap().0);
        let ours = llc_mir(&[flags[0], flags[1], "-start-after=prologepilog"], &ours).unwrap();
        let architecture = &flags[0]["-mtriple=".len()..][.."riscv64".len()];
        let outputs = [ours, llc(&flags, &ir).unwrap()].map(|assembly| {
            let target = format!("--target={architecture}-linux-gnu");
            let link = [
                &target,
                "-nostdlib",
                "-static",
                "-mno-relax",
                "--ld-path=ld.lld-22",
                "-x",
                "assembler",
                "-",
                "-o",
                program,
            ];
            let machine = clang_flags.split(' ').filter(|flag| flag.starts_with("-ma"));
            run("clang-22", &machine.chain(link).collect::<Vec<_>>(), &assembly).unwrap();
            let execute = |length| {
                let cpu = format!("rv{},v=true,vext_spec=v1.0,vlen={length}", &architecture["riscv".len()..]);
                run(&format!("qemu-{architecture}"), &["-cpu", &cpu, program], "")
            };
            lengths
                .iter()
                .map(execute)
                .collect::<Result<String, _>>()
                .unwrap_or_else(|error| panic!("{clang_flags}: {error}"))
        });
        assert!(
            outputs[0].lines().count() == lengths.len() && outputs[0] == outputs[1],
            "{clang_flags}: {outputs:?}"
        );
    }
    std::fs::remove_file(program).unwrap();
}
