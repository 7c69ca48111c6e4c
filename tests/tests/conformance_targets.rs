//! AArch64, R600, ARM and MIPS against `llc`. Each output must also be proved, and accepted by the
//! rest of the compiler.

mod frames;

use spillscope_core::check::{Verdict, verify};
use spillscope_core::{Options, lower};
use spillscope_tests::llvm::{accepts, around_pass, compile_c, llc_mir, run};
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
fn aarch64_apple_and_hardened() {
    let mut parity = Parity::default();
    let files = ["c", "cpp"].map(|extension| files_under(&path("sources/aarch64"), extension));
    for file in files.concat() {
        for (triple, clang, llc) in [
            ("arm64-apple-macos14", "-O2", "-O2"),
            ("arm64-apple-macos14", "-O0 -g", "-O0"),
            ("arm64-apple-ios17", "-Os -fomit-frame-pointer -fasynchronous-unwind-tables", "-O2"),
            ("arm64e-apple-ios17", "-O2 -fptrauth-returns -fptrauth-calls", "-O2"),
            ("aarch64-linux-gnu", "-O2 -g -mbranch-protection=standard -fstack-clash-protection", "-O2"),
            ("aarch64-linux-gnu", "-O0 -mbranch-protection=pac-ret+b-key -fstack-clash-protection", "-O0"),
            (
                "aarch64-linux-gnu",
                "-O2 -g -mbranch-protection=pac-ret+leaf -fstack-clash-protection -mstack-probe-size=5000 \
                 -fomit-frame-pointer",
                "-O2",
            ),
        ] {
            let flags: Vec<_> = ["-target", triple].into_iter().chain(clang.split_whitespace()).collect();
            let llc = [&format!("-mtriple={triple}"), llc, "-relocation-model=pic"];
            compare_ir(&mut parity, &compile_c(&file, &flags), &llc, "prologepilog");
        }
    }
    parity.assert_same();
}

/// Built through our frames, a program works, and is stopped where one without the protection is not.
#[test]
#[ignore = "needs LLVM"]
fn aarch64_hardening_takes_effect() {
    let outcome = |protection: &[&str]| {
        let target = "--target=aarch64-linux-gnu";
        let ir = compile_c(&path("sources/runs/hardening.c"), &[&[target], protection].concat());
        let before = around_pass(&ir, &[AARCH64], "prologepilog").unwrap().0;
        let ours = lower(before, &Options::default()).unwrap();
        assert_eq!(ours.errors, []);
        let assembly =
            llc_mir(&["-start-after=prologepilog", "-verify-machineinstrs"], &ours.output).unwrap();
        let program = format!("{}/hardening-{}", env!("CARGO_TARGET_TMPDIR"), protection.len());
        let link = [target, "-static", "--ld-path=ld.lld-22", "-x", "assembler", "-", "-o", &program];
        run("clang-22", &link, &assembly).unwrap();
        run("qemu-aarch64", &["-cpu", "max", &program], "").unwrap()
    };
    let expected = |guard: &str, forgery: &str| {
        let frames = [("unrolled", 19002), ("looped", 100_002), ("realigned", 60002), ("dynamic", 50002)];
        frames.map(|(name, result)| format!("{name} gives {result}, and {guard} the guard\n")).concat()
            + &format!("a forged return {forgery}\n")
    };
    assert_eq!(outcome(&[]), expected("skips", "passes"));
    let hardened = outcome(&["-mbranch-protection=pac-ret", "-fstack-clash-protection"]);
    assert_eq!(hardened, expected("meets", "is caught"));
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64_random() {
    let hardened = [
        "",
        r#""probe-stack"="inline-asm""#,
        r#""sign-return-address"="non-leaf""#,
        r#""sign-return-address"="all" "probe-stack"="inline-asm" "stack-probe-size"="1024""#,
    ];
    for (triple, count, attributes) in [
        ("aarch64-linux-gnu", 1000, &[""][..]),
        ("aarch64-linux-gnu", 300, &hardened),
        ("arm64-apple-macos", 500, &hardened),
    ] {
        let (mut parity, conventions) = (Parity::default(), ["", "", "aarch64_vector_pcs"]);
        let file = frames::file(5, count, triple, &conventions, attributes);
        compare_mir(&mut parity, &file, &[&format!("-mtriple={triple}")], "prologepilog");
        parity.assert_same();
    }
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
        run("llvm-mc-22", &["-triple=mipsel-linux-gnu", "-mcpu=mips32r6"], &assembly)
    };
    assert!(assemble(&source, "before").is_err());
    assemble(&lower(source, &Options::default()).unwrap().output, "after").unwrap();
}
