//! With real compilers, which `./x conformance` provides.

use std::process::Command;

use serde_json::Value;

use crate::{Folder, checkout};

/// Sixteen sums live across a call in a loop.
const C: &str = "\
long next(long);
long sums(const long *in, long count) {
#define ALL(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15)
#define START(i) long sum##i = in[i];
#define ADD(i) sum##i = sum##i * value + i;
#define END(i) ^ sum##i
  ALL(START)
  for (long at = 0; at < count; at++) {
    long value = next(at);
    ALL(ADD)
  }
  return 0 ALL(END);
}
";

const RUST: &str = "\
#[unsafe(no_mangle)]
pub fn sums(mut sums: [u64; 16], count: u64, next: fn(u64) -> u64) -> u64 {
    for at in 0..count {
        let value = next(at);
        sums = sums.map(|sum| (sum ^ at).wrapping_mul(value));
    }
    sums.iter().fold(0, |all, sum| all ^ sum)
}
";

impl Folder {
    fn tool(&self, command: &str) {
        let words = shlex::split(command).unwrap();
        assert!(
            Command::new(&words[0]).args(&words[1..]).current_dir(self.0.path()).status().unwrap().success()
        );
    }

    fn function(&self, input: &str) -> Value {
        self.run(&format!("report --format json {input}")).is(0, "").json()["functions"][0].take()
    }

    fn file_count(&self) -> usize {
        self.0.path().read_dir().unwrap().count()
    }
}

#[test]
#[ignore = "needs clang-22, gcc and rustc"]
fn a_compilers_own_command_gives_its_own_code_with_lines() {
    for (command, source) in [
        (
            "clang-22 -O2 -Werror -MD -MF k.d -c 'my $(k).c' -o k.o -lm -Wno-unused-command-line-argument",
            "my $(k).c",
        ),
        ("gcc -O2 -MMD -c 'my $(k).c' -o k.o", "my $(k).c"),
        ("rustc -O --crate-type lib --emit obj k.rs -o k.o", "k.rs"),
    ] {
        let folder = Folder::with(&[(source, if source == "k.rs" { RUST } else { C })]);
        let function = folder.function(&format!("-- {command}"));
        assert!(function["summary"]["instructionsInLoops"].as_u64().unwrap() >= 8, "{command}");
        let place = function["slots"][0]["accesses"][0]["site"]["source"].as_str().unwrap();
        assert!(place.starts_with(source), "{command}: {place}");
        assert_eq!(folder.file_count(), 1, "{command} left files behind");

        folder.tool(command);
        let built = folder.function("k.o");
        assert_eq!(
            built["summary"]["instructionsInLoops"], function["summary"]["instructionsInLoops"],
            "{command}"
        );
    }
}

#[test]
#[ignore = "needs clang-22"]
fn forwarded_flags_and_response_files_leave_nothing_behind() {
    let folder = Folder::with(&[("k.c", C), ("flags", "-O2 -MD -MF k.d\n-c k.c -o 'my k.o'\n")]);
    for flags in ["@flags", "-O2 -c k.c -Xclang -dependency-file -Xclang k.d -Xclang -MT -Xclang k.o"] {
        let function = folder.function(&format!("-- clang-22 {flags}"));
        assert!(function["summary"]["instructionsInLoops"].as_u64().unwrap() >= 8, "{flags}");
        assert_eq!(folder.file_count(), 2, "{flags} left files behind");
    }
}

#[test]
#[ignore = "needs clang-22"]
fn debug_info_that_would_change_the_code_is_left_out() {
    let kernel = std::fs::read_to_string(checkout("tests/sources/costs/attention.cl")).unwrap();
    let folder = Folder::with(&[("k.cl", &kernel)]);
    let reloads = |input: &str| folder.function(input)["summary"]["reloadInstructions"].as_u64().unwrap();
    let counts = ["-g0", "-g"].map(|debug| {
        let clang = format!("clang-22 -O2 {debug} --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib k.cl");
        folder.tool(&format!("{clang} -S"));
        assert_eq!(reloads(&format!("-- {clang}")), reloads("k.s"), "{debug}");
        reloads("k.s")
    });
    assert_ne!(counts[0], counts[1], "this kernel no longer shows the difference");
}

#[test]
#[ignore = "needs clang-22"]
fn a_failed_compile_has_the_compilers_message() {
    let folder = Folder::with(&[("k.c", "int f(void) { return missing; }\n")]);
    folder
        .run("report -- clang-22 -c k.c")
        .is(2, "use of undeclared identifier 'missing'")
        .is(2, "running: clang-22 k.c");
    folder.run("report --passes -- gcc -c k.c").is(2, "no pass log");
    folder.run("report -- ls k.c").is(2, "is not clang");
}

#[test]
#[ignore = "needs clang-22, llc and rustc"]
fn ir_and_pass_logs_come_from_the_users_llvm() {
    let folder = Folder::with(&[("k.c", C), ("k.rs", RUST)]);
    let reloads = |input: &str| folder.function(input)["summary"]["reloadInstructions"].as_u64().unwrap();
    let clang = "clang-22 --target=aarch64-linux-gnu -O2 k.c";
    folder.tool(&format!("{clang} -S -emit-llvm"));
    folder.tool(&format!("{clang} -c -emit-llvm"));
    let expected = reloads(&format!("-- {clang}"));
    for input in ["k.ll", "k.bc", "--passes k.ll", &format!("--passes --function sums -- {clang}")] {
        assert_eq!(reloads(input), expected, "{input}");
    }
    assert!(reloads("--passes -- rustc -O --crate-type lib k.rs") >= 8);
    folder.run("lower k.ll").is(0, "frame-setup");
    folder.run(&format!("verify -- {clang}")).is(0, "proved sums");
}

#[test]
#[ignore = "needs nvcc"]
fn nvcc_its_cubin_and_its_object_agree() {
    let folder =
        Folder::with(&[("k.cu", &std::fs::read_to_string(checkout("tests/sources/cuda/blend.cu")).unwrap())]);
    let nvcc = "nvcc -arch=sm_80 -maxrregcount=32 k.cu";
    let stores = |input: &str| folder.function(input)["summary"]["storeInstructions"].as_u64().unwrap();
    let expected = stores(&format!("-- {nvcc} -c -o k.o"));
    assert!(expected > 0 && folder.file_count() == 1);
    folder.tool(&format!("{nvcc} -cubin"));
    folder.tool(&format!("{nvcc} -c"));
    assert_eq!([stores("k.cubin"), stores("k.o")], [expected; 2]);
}
