//! Frames on every CPU that need more than the usual rules, as files and as logs.

use spillscope_core::check::{Verdict, verify};
use spillscope_core::engine::{Document, Input};
use spillscope_core::{Options, lower};
use spillscope_tests::llvm::{around_pass, compile_c, output};
use spillscope_tests::parity::Parity;
use spillscope_tests::path;

const PASS: &str = "prologepilog";
const TRIPLES: [&str; 4] =
    ["x86_64-linux-gnu", "riscv64-linux-gnu", "riscv32-linux-gnu", "arm64-apple-macos14"];

fn compile(source: &str, triple: &str, flags: &[&str]) -> String {
    let target = format!("--target={triple}");
    compile_c(&path(&format!("sources/cpu/{source}")), &[&[&target, "-ffreestanding"], flags].concat())
}

#[test]
#[ignore = "needs LLVM"]
fn assembly_reaches_its_operands_and_a_naked_function_gets_no_frame() {
    let mut parity = Parity::default();
    for triple in TRIPLES {
        let flags = ["-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer", "-mstackrealign"];
        let (before, after) = around_pass(&compile("assembly.c", triple, &flags), &[], PASS).unwrap();
        let ours = lower(before.as_str(), &Options::default()).unwrap();
        assert_eq!(ours.errors, [], "{triple}");
        let naked = ours.output.split("\n---").find(|function| function.contains("INLINEASM &nop")).unwrap();
        assert!(!naked.contains("frame-setup"), "{naked}");
        parity.add(triple, &ours.output, &[&after]);
    }
    parity.assert_same();
}

#[test]
#[ignore = "needs LLVM"]
fn speculative_load_hardening_is_no_violation() {
    let ir = compile("frames.c", TRIPLES[0], &["-mspeculative-load-hardening"]);
    let (before, after) = around_pass(&ir, &[], PASS).unwrap();
    for report in verify(before, after, &Options::default()).unwrap().functions {
        assert_ne!(report.verdict, Verdict::Violated, "{report:?}");
    }
}

/// The verdicts on the functions of a log with only the two dumps around the pass, and so no module.
fn logged(triple: &str, flags: &[&str]) -> Vec<Verdict> {
    let arguments = ["-print-before=prologepilog", "-print-after=prologepilog", "-o", "/dev/null"];
    let log = output("llc-22", &arguments, &compile("frames.c", triple, flags)).stderr;
    let input = Input::new("", String::from_utf8(log).unwrap());
    let functions =
        Document::open(vec![input], Options::default()).unwrap().verify_passes().unwrap().functions;
    let reports: Vec<_> = functions.iter().flat_map(|it| &it.passes).map(|pass| &pass.report).collect();
    for report in &reports {
        assert_ne!(report.verdict, Verdict::Violated, "{triple} {flags:?}: {report:?}");
    }
    reports.iter().map(|report| report.verdict).collect()
}

#[test]
#[ignore = "needs LLVM"]
fn a_log_without_its_module_raises_no_alarm() {
    for triple in TRIPLES {
        for flags in [&["-O0", "-g"][..], &["-fstack-clash-protection", "-fno-asynchronous-unwind-tables"]] {
            let verdicts = logged(triple, flags);
            let proved = verdicts.iter().filter(|&&verdict| verdict == Verdict::Proved).count();
            // Nothing in such a log shows that it is RV32's.
            let least = if triple.starts_with("riscv32") { 0 } else { verdicts.len() * 3 / 4 };
            assert!(!verdicts.is_empty() && proved >= least, "{triple} {flags:?}: {verdicts:?}");
        }
    }
}
