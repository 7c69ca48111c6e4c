//! Costs of real compilers' code, against what callgrind counts when it runs.

use std::collections::HashMap;

use spillscope_core::Options;
use spillscope_core::engine::report::{Comparison, Report, Unit};
use spillscope_core::engine::{Document, Input};
use spillscope_tests::llvm::run;
use spillscope_tests::{path, read};

fn source(name: &str) -> String {
    read(&path(&format!("sources/costs/{name}")))
}

fn compile(command: &str, source: &str) -> String {
    let words: Vec<&str> = command.split(' ').chain(["-O2", "-w", "-S", "-", "-o", "-"]).collect();
    run(words[0], &words[1..], source).unwrap()
}

fn compare(old: &str, new: &str, name: &str) -> Comparison {
    let document = Document::open_builds(&Input::new("", old), &Input::new("", new), Options::default());
    document.unwrap().report().comparison.into_iter().find(|each| each.name == name).unwrap()
}

fn function(document: &Document, name: &str) -> Report {
    document.report().functions.into_iter().find(|each| each.summary.name == name).unwrap()
}

/// Links and runs it, and gives its disassembly and its profile.
fn profiled(assembly: &str, name: &str) -> (String, String) {
    let program = format!("{}/costs-{name}", env!("CARGO_TARGET_TMPDIR"));
    run("clang-22", &["-x", "assembler", "-", "-o", &program], assembly).unwrap();
    let output = format!("--callgrind-out-file={program}.out");
    let flags = ["-q", "--tool=callgrind", "--dump-instr=yes", "--compress-pos=no", "--compress-strings=no"];
    run("valgrind", &[&flags[..], &[&output, &program, "10000"]].concat(), "").unwrap();
    (run("llvm-objdump-22", &["-d", &program], "").unwrap(), read(format!("{program}.out").as_ref()))
}

/// By address, for a function that calls nothing.
fn executed(profile: &str, name: &str) -> HashMap<u64, f64> {
    let lines = profile.lines().skip_while(|line| *line != format!("fn={name}")).skip(1);
    let count = |line: &str| -> Option<(u64, f64)> {
        let (address, rest) = line.strip_prefix("0x")?.split_once(' ')?;
        Some((u64::from_str_radix(address, 16).ok()?, rest.rsplit(' ').next()?.parse().ok()?))
    };
    let mut counts = HashMap::new();
    for (address, count) in lines.take_while(|line| !line.starts_with("fn=")).filter_map(count) {
        *counts.entry(address).or_default() += count;
    }
    counts
}

#[test]
#[ignore = "needs clang-22, and valgrind on x86-64"]
fn two_builds_compare_as_their_runs_do_or_say_that_they_cannot_tell() {
    let text = source("interpreter.c");
    let builds = [
        ("switch", compile("clang-22 -x c", &text)),
        ("goto", compile("clang-22 -x c -DGOTO", &text)),
        ("unrolled", compile("clang-22 -x c", &text.replace("nounroll", "unroll"))),
    ];
    let measured = builds.each_ref().map(|(name, assembly)| {
        let (disassembly, profile) = profiled(assembly, name);
        let lines: Vec<&str> = disassembly.lines().collect();
        let document = Document::open(vec![Input::new("", &*disassembly)], Options::default()).unwrap();
        let document = document.with_profile(&*profile).unwrap();
        let (chacha, counts) = (function(&document, "chacha"), executed(&profile, "chacha"));
        assert_eq!(chacha.summary.cost_unit, Unit::Executions);
        for access in chacha.slots.iter().flat_map(|slot| &slot.accesses) {
            let address = lines[access.site.line as usize - 1].split(':').next().unwrap().trim();
            assert_eq!(access.frequency, counts[&u64::from_str_radix(address, 16).unwrap()]);
        }
        [function(&document, "run"), chacha].map(|report| report.summary.cost.value().unwrap())
    });

    assert!(measured[1][0] > 1.5 * measured[0][0]);
    assert!(!compare(&builds[0].1, &builds[1].1, "run").costs_less());
    assert!(!compare(&builds[1].1, &builds[0].1, "run").costs_more());

    let unrolled = compare(&builds[0].1, &builds[2].1, "chacha");
    let [before, after] =
        [&unrolled.before, &unrolled.after].map(|it| it.as_ref().unwrap().cost.value().unwrap());
    let error = after / before / (measured[2][1] / measured[0][1]);
    assert!(unrolled.costs_more() && (0.95..1.05).contains(&error), "{error}");
}

#[test]
#[ignore = "needs clang-22 and gcc on x86-64"]
fn an_interpreter_keeps_its_loop_however_it_dispatches() {
    for command in ["clang-22 -x c", "clang-22 -x c -DGOTO", "gcc -x c", "gcc -x c -DGOTO"] {
        let assembly = compile(command, &source("interpreter.c"));
        for text in [profiled(&assembly, "dispatch").0, assembly] {
            let report =
                function(&Document::open(vec![Input::new("", text)], Options::default()).unwrap(), "run");
            let depths: Vec<u32> = report.loops.iter().map(|each| each.depth).collect();
            assert_eq!(depths, [1, 2, 3, 4], "{command}");
        }
    }
}

#[test]
#[ignore = "needs clang-22"]
fn arrays_that_move_to_scratch_are_no_fix() {
    let clang = "clang-22 -x cl --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib";
    let text = source("attention.cl");
    let [old, new] = [text.clone(), text.replace("unroll", "nounroll")].map(|text| compile(clang, &text));
    let change = compare(&old, &new, "flash_fwd");
    assert!(change.costs_more() && change.verdict().contains("from 0 to 516 bytes"), "{}", change.verdict());
}
