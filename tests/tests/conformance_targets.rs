//! AArch64, R600, ARM and MIPS against `llc`. Each output must also be proved, and accepted by the
//! rest of the compiler.

mod frames;

use spillscope_core::check::{Verdict, verify};
use spillscope_core::{Options, lower};
use spillscope_tests::llvm::{accepts, around_pass, compile_c, llc_mir};
use spillscope_tests::parity::Parity;
use spillscope_tests::{files_under, path, read};

const AARCH64: &str = "-mtriple=aarch64-linux-gnu";
/// Swaps arguments of each kind of register.
const COPIES: &str = "declare void @h(i32, i32, float, float, double, double)
    define void @copies(i32 %a, i32 %b, float %c, float %d, double %e, double %f) {
    call void @h(i32 %b, i32 %a, float %d, float %c, double %f, double %e)\n ret void\n}";
const FILLER: &str = "mips-delay-slot-filler";

/// Lowers `before`, and compares the result with what `llc` made of it.
fn compare(parity: &mut Parity, case: &str, (before, after): (String, String), flags: &[&str], pass: &str) {
    let ours = lower(before.as_str(), &Options::default()).unwrap_or_else(|error| panic!("{case}: {error}"));
    assert_eq!(ours.errors, [], "{case}");
    assert_eq!(ours.notes(), [""; 0], "{case}");
    parity.add(case, &ours.output, &[&after]);
    accepts(&ours.output, flags, pass).unwrap_or_else(|error| panic!("{case}: {error}"));
    let reports = verify(before, ours.output, &Options::default()).unwrap().functions;
    assert!(!reports.is_empty(), "{case}: nothing was checked");
    for report in reports {
        assert_eq!(report.verdict, Verdict::Proved, "{case}: {report:?}");
    }
}

fn compare_ir(parity: &mut Parity, ir: &str, flags: &[&str], pass: &str) {
    compare(parity, &flags.join(" "), around_pass(ir, flags, pass).unwrap(), flags, pass);
}

fn compare_mir(parity: &mut Parity, mir: &str, flags: &[&str], pass: &str) {
    let after = llc_mir(&[flags, &[&format!("-run-pass={pass}")]].concat(), mir).unwrap();
    let before = format!("# RUN: llc {} -run-pass={pass}\n{mir}", flags.join(" "));
    compare(parity, pass, (before, after), flags, pass);
}

fn sources(target: &str, extension: &str) -> Vec<String> {
    files_under(&path(&format!("sources/{target}")), extension).iter().map(|file| read(file)).collect()
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64_compiled() {
    let mut parity = Parity::default();
    sources("aarch64", "ll").iter().for_each(|ir| compare_ir(&mut parity, ir, &[AARCH64], "prologepilog"));
    for file in files_under(&path("sources/aarch64"), "c") {
        for (clang, llc) in [
            ("-O0", "-O0"),
            ("-O0 -fomit-frame-pointer -g", "-O2"),
            ("-O1 -fstack-protector-all -fomit-frame-pointer", "-O1"),
            ("-O2 -fPIC -g", "-O2"),
            ("-O2 -fstack-protector-strong -fno-asynchronous-unwind-tables", "-O2"),
            (
                "-O3 -ffixed-x20 -fno-unwind-tables -fno-asynchronous-unwind-tables -fomit-frame-pointer",
                "-O3",
            ),
            ("-Os -mno-omit-leaf-frame-pointer", "-O2"),
            ("-Oz", "-O2"),
        ] {
            let flags: Vec<_> = ["--target=aarch64-linux-gnu"].into_iter().chain(clang.split(' ')).collect();
            compare_ir(
                &mut parity,
                &compile_c(&file, &flags),
                &[AARCH64, llc, "-relocation-model=pic"],
                "prologepilog",
            );
        }
    }
    parity.assert_same();
}

#[test]
#[ignore = "needs LLVM"]
fn call_site_information_follows_the_calls() {
    let mut parity = Parity::default();
    let ir = compile_c(&path("sources/aarch64/frames.c"), &["--target=aarch64-linux-gnu", "-g"]);
    compare_ir(&mut parity, &ir, &[AARCH64, "-emit-call-site-info"], "prologepilog");
    parity.assert_same();
}

#[test]
#[ignore = "needs LLVM"]
fn a_frame_is_refused_only_if_it_needs_a_stack_probe() {
    let (mut parity, mut refused) = (Parity::default(), 0);
    for bytes in [0, 64, 1024, 1040, 9000] {
        let ir = format!(
            "declare void @g(ptr)\ndefine void @f() uwtable \"probe-stack\"=\"inline-asm\" \"frame-pointer\"=\"all\" {{
            %a = alloca [{bytes} x i8], align 16\n call void @g(ptr %a)\n ret void\n}}"
        );
        let (before, after) = around_pass(&ir, &[AARCH64], "prologepilog").unwrap();
        if after.contains("STRXui $xzr") {
            let checked = verify(before.as_str(), after, &Options::default()).unwrap();
            assert_eq!(checked.functions[0].verdict, Verdict::Unknown);
            assert!(lower(before, &Options::default()).is_err_and(|error| error.message.contains("probes")));
            refused += 1;
        } else {
            compare(&mut parity, &ir, (before, after), &[AARCH64], "prologepilog");
        }
    }
    parity.assert_same();
    assert!(refused > 0, "LLVM probed none of the frames");
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64_random() {
    let mut parity = Parity::default();
    compare_mir(
        &mut parity,
        &frames::file(5, 1000, &["", "", "aarch64_vector_pcs"]),
        &[AARCH64],
        "prologepilog",
    );
    parity.assert_same();
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64_is_right_where_llvm_is_wrong() {
    let realigned = "define preserve_mostcc void @f() {
        %a = alloca i8, align 64
        store volatile i8 0, ptr %a
        ret void
    }";
    let crowded = "define preserve_allcc void @f(ptr %g) {
        call preserve_nonecc void %g()
        ret void
    }";
    for (ir, fault) in [(realigned, "needs $x9 back"), (crowded, "STPXi can encode")] {
        let (before, theirs) = around_pass(ir, &[AARCH64], "prologepilog").unwrap();
        let ours = lower(before.as_str(), &Options::default()).unwrap().output;
        let report = |after| verify(before.as_str(), after, &Options::default()).unwrap().functions.remove(0);
        let (theirs, ours) = (report(theirs), report(ours));
        assert!(theirs.findings.iter().any(|finding| finding.message.contains(fault)), "{theirs:?}");
        assert_eq!(ours.verdict, Verdict::Proved, "{ours:?}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64_folding() {
    let (mut parity, unfolded) = (Parity::default(), read(&path("sources/aarch64/unfolded.mir")));
    let as_llc_prints_it = llc_mir(&[AARCH64, "-run-pass=none"], &unfolded).unwrap();
    compare_mir(&mut parity, &as_llc_prints_it, &[AARCH64], "aarch64-ldst-opt");
    parity.assert_same();
}

#[test]
#[ignore = "needs LLVM"]
fn r600() {
    let (mut parity, flags) = (Parity::default(), ["-mtriple=r600--", "-mcpu=redwood"]);
    sources("r600", "ll").iter().for_each(|ir| compare_ir(&mut parity, ir, &flags, "postrapseudos"));
    sources("r600", "mir").iter().for_each(|mir| compare_mir(&mut parity, mir, &flags, "postrapseudos"));
    parity.assert_same();
}

#[test]
#[ignore = "needs LLVM"]
fn arm() {
    let mut parity = Parity::default();
    let triples = ["armv6", "armv7", "thumbv6", "thumbv7", "thumbv8m.base"].map(|architecture| {
        ["apple-ios", "linux-gnueabi"].map(|system| format!("-mtriple={architecture}-{system}"))
    });
    for ir in sources("arm", "ll") {
        let small = ir.replace("sspreq", "sspreq minsize").replace("@guarded", "@small");
        let both = ir + &small[small.find("define void").unwrap()..];
        for triple in triples.as_flattened() {
            for model in ["static", "pic", "dynamic-no-pic"] {
                compare_ir(
                    &mut parity,
                    &both,
                    &[triple, &format!("-relocation-model={model}")],
                    "postrapseudos",
                );
            }
        }
    }
    parity.assert_same();
}

/// With its search for useful instructions switched off, LLVM's pass does just what ours does.
#[test]
#[ignore = "needs LLVM"]
fn mips() {
    let mut parity = Parity::default();
    for (line, wide) in [
        ("-mtriple=mipsel-linux-gnu -mcpu=mips32r6", false),
        ("-mtriple=mipsel-linux-gnu -mcpu=mips32r6 -relocation-model=pic -mips-tail-calls", false),
        ("-mtriple=mipsel-linux-gnu -mcpu=mips32r6 -mips-compact-branches=never", false),
        ("-mtriple=mipsel-linux-gnu -mcpu=mips32r2", false),
        ("-mtriple=mipsel-linux-gnu -mcpu=mips32r2 -mattr=+micromips", false),
        ("-mtriple=mipsel-linux-gnu -mcpu=mips32r6 -mattr=+micromips", false),
        ("-mtriple=mips64el-linux-gnuabi64 -mcpu=mips64r6 -relocation-model=pic -mips-tail-calls", true),
    ] {
        let flags: Vec<_> = line.split(' ').chain(["-disable-mips-delay-filler"]).collect();
        sources("mips", "ll").iter().for_each(|ir| compare_ir(&mut parity, ir, &flags, FILLER));
        if !line.contains("micromips") {
            let zero_first = format!("sources/mips/zero_first_{}.mir", if wide { 64 } else { 32 });
            compare_mir(&mut parity, &read(&path(&zero_first)), &flags, FILLER);
        }
    }
    for triple in
        ["armv7-linux-gnueabihf", "thumbv7-linux-gnueabihf", "armv7-apple-ios", "thumbv6m-none-eabi"]
    {
        compare_ir(&mut parity, COPIES, &[&format!("-mtriple={triple}")], "postrapseudos");
    }
    parity.assert_same();
}

#[test]
#[ignore = "needs LLVM"]
fn mips_output_assembles_where_llvms_does_not() {
    let flags = ["-mtriple=mipsel-linux-gnu", "-mcpu=mips32r6", "-mips-compact-branches=always"];
    let source = read(&path("sources/mips/illegal_results.mir"));
    let assemble = |mir: &str, start: &str| {
        let assembly = llc_mir(&[&flags[..], &[&format!("-start-{start}={FILLER}")]].concat(), mir)?;
        spillscope_tests::llvm::run("llvm-mc-22", &["-triple=mipsel-linux-gnu", "-mcpu=mips32r6"], &assembly)
    };
    assert!(assemble(&source, "before").is_err());
    assemble(&lower(source, &Options::default()).unwrap().output, "after").unwrap();
}
