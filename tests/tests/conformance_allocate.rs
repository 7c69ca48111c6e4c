//! Allocated code goes through the rest of LLVM with its verifier on. On AArch64 it is then
//! linked with callers and callees that LLVM compiled, and run under qemu.

use std::fmt::Write;
use std::process::Command;

use spillscope_core::regalloc::{Algorithm, ValueClass};
use spillscope_core::teach::CompiledProgram;
use spillscope_core::teach::interpret::{Argument, RunOutcome};
use spillscope_tests::llvm::{accepts, llc, llc_mir, run};
use spillscope_tests::programs::{generate, options};

const PROGRAMS: u64 = 20;
const AARCH64: &str = "-mtriple=aarch64-linux-gnu";
/// Everything that AAPCS64 lets a callee overwrite.
const CALLER_SAVED: std::ops::RangeInclusive<u8> = 0..=18;
const CALLEE_SAVED: std::ops::RangeInclusive<u8> = 19..=28;

struct Case {
    name: String,
    mir: String,
    arguments: Vec<Argument>,
    expected: RunOutcome,
}

/// Each program with each allocator, at the fewest registers and at some larger number.
fn cases(target: &'static str) -> impl Iterator<Item = Case> {
    (0..PROGRAMS).flat_map(move |seed| {
        let program = generate(1000 + seed, 40, target != "aarch64");
        let compiled = CompiledProgram::new(&program.source, target).unwrap();
        let (expected, _) = compiled.interpret(0, &program.arguments).unwrap();
        let mut rng = fastrand::Rng::with_seed(seed);
        let fewest = compiled.fewest_registers(ValueClass::Scalar);
        Algorithm::ALL.into_iter().flat_map(|algorithm| [(algorithm, 1), (algorithm, 24)]).map(
            move |(algorithm, spread)| {
                let registers = fewest + rng.usize(..spread);
                let options = options(&mut rng, &compiled, algorithm, registers);
                let mir = compiled.allocate(&options).unwrap().lower().unwrap().output();
                Case {
                    name: format!("seed {seed}, {options:?}"),
                    mir,
                    arguments: program.arguments.clone(),
                    expected: expected.clone(),
                }
            },
        )
    })
}

#[test]
#[ignore = "needs LLVM"]
fn amdgpu_output_passes_the_verifier() {
    for Case { name, mir, .. } in cases("amdgpu") {
        let flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-filetype=obj"];
        accepts(&mir, &flags, "prologepilog").unwrap_or_else(|error| panic!("{name}\n{mir}\n{error}"));
    }
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64_output_passes_the_verifier_and_runs_under_qemu() {
    let executable = format!("{}/allocated", env!("CARGO_TARGET_TMPDIR"));
    for Case { name, mir, arguments, expected } in cases("aarch64") {
        let flags = [AARCH64, "-start-after=prologepilog", "-verify-machineinstrs"];
        let ours = llc_mir(&flags, &mir).unwrap_or_else(|error| panic!("{name}\n{mir}\n{error}"));
        let theirs = llc(&[AARCH64], &harness(&arguments)).unwrap();
        link(&[ours, theirs], &executable);
        let output = Command::new("qemu-aarch64").arg(&executable).output().expect("qemu-user is installed");
        assert!(output.status.success(), "{name}\n{mir}\n{output:?}");
        let words: Vec<i32> =
            output.stdout.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect();
        let wanted =
            [vec![expected.results[0]], CALLEE_SAVED.map(i32::from).collect(), elements(&expected.arguments)]
                .concat();
        assert_eq!(words, wanted, "{name}\n{mir}");
    }
}

fn elements(arguments: &[Argument]) -> Vec<i32> {
    let arrays = arguments
        .iter()
        .filter_map(|argument| if let Argument::Array(elements) = argument { Some(elements) } else { None });
    arrays.flatten().copied().collect()
}

/// Rust ships a linker that can write AArch64 executables.
fn link(assemblies: &[String], executable: &str) {
    let objects: Vec<String> = (0..assemblies.len()).map(|index| format!("{executable}-{index}.o")).collect();
    for (assembly, object) in assemblies.iter().zip(&objects) {
        run("llvm-mc-22", &["-triple=aarch64-linux-gnu", "-filetype=obj", "-o", object], assembly).unwrap();
    }
    let libraries = run("rustc", &["--print", "target-libdir"], "").unwrap();
    let linker = format!("{}/../bin/rust-lld", libraries.trim());
    run(&linker, &["-flavor", "gnu", "-o", executable, &objects[0], &objects[1]], "").unwrap();
}

/// IR that calls `main` with known values in the callee-saved registers, then prints the result,
/// those registers and the arrays. Its `outside` overwrites every register that it may.
fn harness(arguments: &[Argument]) -> String {
    let first_element = 1 + CALLEE_SAVED.count();
    let words: Vec<String> = [vec![0; first_element], elements(arguments)]
        .concat()
        .iter()
        .map(|word| format!("i32 {word}"))
        .collect();
    let word = |index: usize| format!("ptr getelementptr (i32, ptr @words, i64 {index})");
    let (mut passed, mut parameters, mut sum, mut next) =
        (Vec::new(), Vec::new(), String::new(), first_element);
    for (position, argument) in arguments.iter().enumerate() {
        let (kind, value, term) = match argument {
            Argument::Integer(integer) => ("i32", format!("i32 {integer}"), format!("%p{position}")),
            Argument::Array(elements) => {
                next += elements.len();
                ("ptr", word(next - elements.len()), "0".to_owned())
            }
        };
        passed.push(value);
        parameters.push(format!("{kind} %p{position}"));
        writeln!(sum, "%sum{} = add i32 %sum{position}, {term}", position + 1).unwrap();
    }
    let (mut before, mut after, mut stores) = (String::new(), String::new(), String::new());
    for (number, index) in CALLEE_SAVED.zip(1..) {
        writeln!(
            before,
            "%in{number} = call i32 asm sideeffect \"mov w{number}, #{number}\", \"={{w{number}}}\"()"
        )
        .unwrap();
        writeln!(
            after,
            "%out{number} = call i32 asm sideeffect \"\", \"={{w{number}}},{{w{number}}}\"(i32 %in{number})"
        )
        .unwrap();
        writeln!(stores, "store i32 %out{number}, {}", word(index)).unwrap();
    }
    let junk: String = CALLER_SAVED.map(|number| format!("mov x{number}, #-77;")).collect();
    let clobbers: Vec<String> = CALLER_SAVED.map(|number| format!("~{{x{number}}}")).collect();
    let (count, words, passed, parameters, clobbers) =
        (words.len(), words.join(", "), passed.join(", "), parameters.join(", "), clobbers.join(","));
    let (bytes, last) = (4 * count, arguments.len());
    format!(
        r#"@words = global [{count} x i32] [{words}]
        declare i32 @main({parameters})
        define i32 @outside({parameters}) {{
          %sum0 = add i32 0, 0
          {sum}
          call void asm sideeffect "{junk}", "{clobbers}"()
          ret i32 %sum{last}
        }}
        define void @_start() "frame-pointer"="all" {{
          {before}
          %result = call i32 @main({passed})
          {after}
          {stores}
          store i32 %result, ptr @words
          call void asm sideeffect "mov x0, #1; mov x8, #64; svc #0; mov x0, #0; mov x8, #93; svc #0", "{{x1}},{{x2}},~{{memory}}"(ptr @words, i64 {bytes})
          unreachable
        }}"#
    )
}
