//! Allocated code goes through the rest of LLVM with its verifier on. On AArch64 it is then
//! linked with callers and callees that LLVM compiled, and run under qemu. The assembly for
//! x86-64 and RISC-V is linked by GCC with C that calls it and that it calls.

use std::fmt::Write;
use std::process::Command;

use spillscope_core::regalloc::{Algorithm, ValueClass};
use spillscope_core::teach::interpret::{Argument, RunOutcome};
use spillscope_core::teach::{CompiledProgram, find_machine};
use spillscope_tests::llvm::{accepts, llc, llc_mir, run};
use spillscope_tests::programs::{generate_for, options};

const PROGRAMS: u64 = 12;
const AARCH64: &str = "-mtriple=aarch64-linux-gnu";
/// Everything that AAPCS64 lets a callee overwrite.
const CALLER_SAVED: std::ops::RangeInclusive<u8> = 0..=18;
const CALLEE_SAVED: std::ops::RangeInclusive<u8> = 19..=28;

struct Case {
    name: String,
    mir: String,
    assembly: Option<String>,
    arguments: Vec<Argument>,
    expected: RunOutcome,
}

/// Each program with each allocator, at the fewest registers and at some larger number.
fn cases(target: &'static str) -> impl Iterator<Item = Case> {
    (0..PROGRAMS).flat_map(move |seed| {
        let program = generate_for(1000 + seed, 40, find_machine(target).unwrap().backend);
        let compiled = CompiledProgram::new(&program.source, target).unwrap();
        let (expected, _) = compiled.interpret(0, &program.arguments).unwrap();
        let mut rng = fastrand::Rng::with_seed(seed);
        let fewest = compiled.fewest_registers(ValueClass::Scalar);
        Algorithm::ALL.into_iter().flat_map(|algorithm| [(algorithm, 1), (algorithm, 24)]).map(
            move |(algorithm, spread)| {
                let registers = fewest + rng.usize(..spread);
                let options = options(&mut rng, &compiled, algorithm, registers);
                let allocation = compiled.allocate(&options).unwrap();
                let lowered = allocation.lower().unwrap();
                Case {
                    name: format!("seed {seed}, {options:?}"),
                    mir: lowered.output(),
                    assembly: allocation.assembly(&lowered),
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
    for Case { name, mir, arguments, expected, .. } in cases("aarch64") {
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

#[test]
#[ignore = "needs LLVM and GCC"]
fn x86_64_assembly_calls_and_is_called_by_c() {
    let emulator = if cfg!(target_arch = "x86_64") { "env" } else { "qemu-x86_64" };
    check_with_c("x86_64", emulator);
}

#[test]
#[ignore = "needs LLVM, GCC and qemu"]
fn riscv64_assembly_calls_and_is_called_by_c() {
    check_with_c("riscv64", "qemu-riscv64");
}

/// All cases are one executable, in which each one's functions end in its number.
fn check_with_c(machine: &'static str, emulator: &str) {
    let executable = format!("{}/allocated-{machine}", env!("CARGO_TARGET_TMPDIR"));
    let cases: Vec<Case> = cases(machine).collect();
    let (mut c, mut files) = (C_PRELUDE.to_owned(), Vec::new());
    for (number, Case { name, mir, assembly, arguments, .. }) in cases.iter().enumerate() {
        accepts(mir, &[&format!("-mtriple={machine}-linux-gnu")], "prologepilog")
            .unwrap_or_else(|error| panic!("{name}\n{mir}\n{error}"));
        let mut assembly = assembly.clone().expect("the machine has assembly");
        for function in ["main", "helper", "outside"] {
            assembly = assembly.replace(function, &format!("{function}{number}"));
        }
        files.push(format!("{executable}-{number}.s"));
        std::fs::write(&files[number], assembly).unwrap();
        c += &c_for_case(number, arguments);
    }
    let calls: String = (0..cases.len()).map(|number| format!("test{number}();")).collect();
    c += &format!("int main(void) {{ {calls} }}\n");
    let mut flags = vec!["-O2", "-fwrapv", "-static", "-Wl,--fatal-warnings", "-o", &executable];
    flags.extend(files.iter().map(String::as_str).chain(["-x", "c", "-"]));
    run(&format!("{machine}-linux-gnu-gcc"), &flags, &c).unwrap();
    let output = run(emulator, &[&executable], "").unwrap();
    assert_eq!(output.lines().count(), cases.len());
    for (line, Case { name, assembly, expected, .. }) in output.lines().zip(cases) {
        let words: Vec<i32> = line.split_whitespace().map(|word| word.parse().unwrap()).collect();
        let wanted = [vec![expected.results[0]], elements(&expected.arguments)].concat();
        assert_eq!(words, wanted, "{name}\n{}", assembly.unwrap_or_default());
    }
}

/// `KEEPING` holds more values across a call than there are callee-saved registers, so GCC uses them all.
/// `SCRAMBLE` checks the stack's alignment, and has the C library overwrite the other registers.
const C_PRELUDE: &str = r#"
#include <assert.h>
#include <stdio.h>
volatile long kept[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11)
#define HOLD(n) long held##n = kept[n];
#define CHECK(n) assert(held##n == n + 1);
#define KEEPING(call) EACH(HOLD) int result = call; EACH(CHECK) printf("%d", result);
#define SCRAMBLE assert((long)__builtin_frame_address(0) % 16 == 0); char text[99]; snprintf(text, 99, "%f %ld", 0.5, kept[0]);
static void show(const int *array, int count) { while (count--) printf(" %d", *array++); }
"#;

fn c_for_case(number: usize, arguments: &[Argument]) -> String {
    let (mut parameters, mut passed) = (Vec::new(), Vec::new());
    let (mut sum, mut arrays, mut shown) = ("0".to_owned(), String::new(), String::new());
    for (position, argument) in arguments.iter().enumerate() {
        match argument {
            Argument::Integer(integer) => {
                parameters.push(format!("int p{position}"));
                passed.push(integer.to_string());
                write!(sum, " + p{position}").unwrap();
            }
            Argument::Array(elements) => {
                parameters.push(format!("int *p{position}"));
                passed.push(format!("a{position}"));
                let list: Vec<String> = elements.iter().map(i32::to_string).collect();
                write!(arrays, "int a{position}[] = {{{}}};", list.join(", ")).unwrap();
                write!(shown, "show(a{position}, {});", elements.len()).unwrap();
            }
        }
    }
    let (parameters, passed) = (parameters.join(", "), passed.join(", "));
    format!(
        "int main{number}({parameters});\nint outside{number}({parameters}) {{ SCRAMBLE return {sum}; }}\n\
         void test{number}(void) {{ {arrays} KEEPING(main{number}({passed})) {shown} puts(\"\"); }}\n"
    )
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
        @M.words = hidden global [65536 x i32] zeroinitializer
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
