//! Input as people save and paste it gives the clean input's result, or a message that names the cause.

use spillscope_core::engine::{Document, Input};
use spillscope_core::input::Kind;
use spillscope_core::{Error, ErrorKind, Options, lower};
use spillscope_tests::{path, read};

fn example(name: &str) -> String {
    read(&path("../static/examples").join(name))
}

fn case(name: &str) -> String {
    read(&path("cases/pasted").join(name))
}

/// The report, with each line number less `added`, in its sites and in its sentences.
fn result(text: &str, added: u32) -> Result<String, Error> {
    let report = Document::open(vec![Input::new("", text)], Options::default())?.report();
    for function in &report.functions {
        assert_eq!(function.summary.error, None);
    }
    let in_sites = lower_numbers(&format!("{report:?}"), ", line: ", ", source: ", added);
    Ok(lower_numbers(&in_sites, "line ", " of the input", added))
}

/// Takes `amount` from each number that stands between `before` and `after`.
fn lower_numbers(text: &str, before: &str, after: &str, amount: u32) -> String {
    let lowered = text.split(before).map(|piece| {
        let (digits, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        match digits.parse::<u32>() {
            Ok(number) if rest.starts_with(after) => format!("{}{rest}", number.saturating_sub(amount)),
            _ => piece.to_owned(),
        }
    });
    lowered.collect::<Vec<_>>().join(before)
}

fn error(text: &str) -> Error {
    Document::open(vec![Input::new("", text)], Options::default()).err().expect("a refusal")
}

#[test]
fn every_kind_of_input_survives_every_way_of_pasting() {
    let export = Document::open(vec![Input::new("", example("lanes.mir"))], Options::default())
        .unwrap()
        .show(0, None)
        .unwrap()
        .export();
    for (kind, clean) in [
        ("mir", example("lanes.mir")),
        ("log", example("passes.log")),
        ("assembly", example("lights.s")),
        ("trace", export),
    ] {
        let each_line = |before: &str, after: &str| {
            clean.lines().flat_map(|line| [before, line, after, "\n"]).collect::<String>()
        };
        let numbered = |prefix: &dyn Fn(usize) -> String| {
            (1..).zip(clean.lines()).map(|(number, line)| prefix(number) + line + "\n").collect::<String>()
        };
        let mut variants = vec![
            ("GitHub's timestamps", 0, numbered(&|n| format!("2026-01-02T17:05:{:02}.{n:07}Z ", n % 60))),
            ("gh run view", 0, each_line("build (x64)\tRun tests\t2026-01-02T17:05:56.1234567Z ", "")),
            ("GitLab's timestamps", 0, each_line("2026-01-02T17:05:56.123456Z 01E ", "")),
            ("Jenkins's timestamps", 0, each_line("[2026-01-02 17:05:56 UTC] ", "")),
            ("journalctl", 0, each_line("Jan 02 17:05:56 box make[812]: ", "")),
            ("cat -n", 0, numbered(&|n| format!("{n:6}\t"))),
            ("grep -n", 0, numbered(&|n| format!("{n}:"))),
            ("grep -Hn", 0, numbered(&|n| format!("out/k.txt:{n}:"))),
            ("a margin", 0, numbered(&|n| format!("{n:5} | "))),
            ("ctest", 1, "12: Test command: /usr/bin/cat k\n".to_owned() + &each_line("12: ", "")),
            ("Docker", 0, numbered(&|n| format!("#8 {}.{:03} ", n / 100, n % 1000))),
            ("Docker Compose", 0, each_line("build-1  | ", "")),
            ("ctest in Docker in CI", 0, each_line("2026-01-02T17:05:56Z #8 1.234 12: ", "\r")),
            ("glog", 0, numbered(&|n| format!("I0102 17:05:56.{n:06} 812 jit.cc:12] "))),
            ("MSBuild", 0, each_line("1>  ", "")),
            ("BuildKit", 0, each_line(" => => # ", "")),
            ("a build script", 0, each_line("cargo:warning=", "")),
            ("set -x", 1, format!("+ cat k1.s\n{clean}")),
            ("lit", 0, each_line("# | ", "")),
            ("Windows line ends", 0, each_line("", "\r")),
            ("a byte-order mark", 0, format!("\u{feff}{clean}")),
            ("trailing spaces", 0, each_line("", "  \t")),
            ("an indented paste", 0, each_line("    ", "")),
            ("an indented paste that lost its first indent", 0, each_line("\t", "").trim_start().to_owned()),
            ("a quoted reply", 0, each_line("> ", "")),
            ("no-break spaces", 0, clean.replace("  ", "\u{a0} ")),
            ("no last line end", 0, clean.trim_end().to_owned()),
            ("a fence in prose", 3, format!("Why does this spill?\n\n```llvm\n{clean}\n```\nThanks!\n")),
            ("a prompt", 1, format!("$ cat spills.txt\n{clean}\n$ \n")),
            (
                "coloured warnings",
                4,
                format!(
                    "me@box:~/k$ make\n\x1b[1mk.c:3:7: \x1b[35mwarning: \x1b[0munused variable 'x'\n    3 |   int x;\n      |       ^\n{clean}"
                ),
            ),
            (
                "an old clang's warning",
                3,
                format!("k.c:3:3: warning: unused value\n  g(u);\n  ^~~~\n{clean}"),
            ),
        ];
        if kind == "mir" {
            variants.push(("Triton's trailer", 0, format!("{clean}---\n========== SCHEDULING DAG ==========\nSU(0): %0 = COPY $sgpr0\n  # preds left : 0\n")));
            variants.push(("FileCheck comments", 1, format!("# CHECK-LABEL: name: f\n{clean}")));
        }
        let expected = result(&clean, 0).unwrap();
        for (name, added, text) in variants {
            let added = if kind == "trace" { 0 } else { added };
            assert!(
                result(&text, added).unwrap_or_else(|error| panic!("{kind} with {name}: {error}"))
                    == expected,
                "{kind} with {name}"
            );
        }
    }
}

const SAVE: &str = "SI_SPILL_S64_SAVE killed $sgpr4_sgpr5, %stack.3, implicit $exec, implicit $sgpr32";
const RESTORE: &str = "$sgpr6_sgpr7 = SI_SPILL_S64_RESTORE %stack.3, implicit $exec, implicit $sgpr32 :: (load (s64) from %stack.3, addrspace 5)";

#[test]
fn a_body_or_a_few_instructions_are_lowered() {
    for text in [
        format!("{SAVE}\n{RESTORE}"),
        format!(
            "    ; CHECK: SI_SPILL_S32_TO_VGPR $sgpr4, 0, [[DEF:%[0-9]+]]\n    {SAVE}\n    {RESTORE}\n    S_BRANCH %bb.7\n"
        ),
        format!("bb.2:\n  {SAVE}\n  {RESTORE}\n"),
        format!("  body: |\n    bb.0:\n      {SAVE}\n      {RESTORE}\n  ...\n"),
    ] {
        let output = lower(text.as_str(), &Options::default()).unwrap().output;
        assert!(
            output.contains("SI_SPILL_S32_TO_VGPR killed $sgpr5, 1,")
                && output.contains("$sgpr7 = SI_RESTORE_S32_FROM_VGPR"),
            "{output}"
        );
    }
}

#[test]
fn a_fault_in_a_paste_is_blamed_on_the_users_own_line() {
    let text = format!("```\n{SAVE}\n$sgpr0 = S_MOV_B32 (1\n```\n");
    assert_eq!(lower(text, &Options::default()).unwrap_err().line, 3);
}

#[test]
fn quoted_and_non_ascii_names_are_kept() {
    let mir = "---\nname: 'größe <ß>'\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";
    let assembly = "\t.text\n\"größe <ß>\":  // @\"größe <ß>\"\n\tstr x0, [sp] // 8-byte Spill\n\tret\n";
    let log = "# Machine code for function größe <ß>: NoPHIs\n\nbb.0:\n  RET 0\n\n# End machine code for function größe <ß>.\n";
    for text in [mir, assembly, log] {
        assert_eq!(
            Document::open(vec![Input::new("", text)], Options::default()).unwrap().names,
            ["größe <ß>"]
        );
    }
}

#[test]
fn a_cut_off_file_gives_what_is_whole_and_says_what_is_missing() {
    let one = example("lanes.mir");
    let function = &one[one.rfind("\n---").unwrap() + 1..];
    let two =
        format!("{one}{}", function.replacen("\nname:", "\nexposesReturnsTwice: false\nname: second #", 1));
    let body = two.rfind("\nbody:").unwrap();
    let whole = lower(one.as_str(), &Options::default()).unwrap().output;
    for end in (body - 200..two.rfind("S_ENDPGM").unwrap()).step_by(499) {
        let lowered = lower(&two[..end], &Options::default()).unwrap();
        assert_eq!(lowered.output, whole, "cut at {end}");
        assert!(lowered.errors[0].1.message.contains("stops inside second"), "cut at {end}");
    }
    for name in ["passes.log", "lights.s"] {
        let text = example(name);
        let end = text.rfind("S_ENDPGM").or(text.rfind("s_endpgm")).unwrap();
        let notes = Document::open(vec![Input::new("", &text[..end])], Options::default()).unwrap().notes;
        assert!(notes.iter().any(|note| note.contains("stops inside")), "{name}: {notes:?}");
    }
}

#[test]
fn what_needs_a_compiler_first_is_named_with_the_command() {
    for (text, what, command) in [
        (
            "; CHECK: str x0, [sp] // 8-byte Spill\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n",
            "LLVM IR",
            "llc ",
        ),
        (
            "#include <hip/hip_runtime.h>\n__global__ void k(float *v_out) {\n  v_out[0] = 1;\n}\n",
            "HIP",
            "hipcc ",
        ),
        ("int f(int x) {\n  int s_total = x;\n  s_total *= 2;\n  return s_total;\n}\n", "C or C++", "clang "),
        ("@triton.jit\ndef k(x):\n    pass\n", "Triton", "TRITON_CACHE_DIR"),
        ("\x7fELF\x02\x01\x01\0\0\0", "object file", "objdump "),
        ("BC\u{fffd}\u{fffd}5\x14\0\0", "bitcode", "llc "),
        (
            "*** IR Dump After SROA (sroa) ***\ndefine void @f() {\n  ret void\n}\n",
            "only dumps of LLVM IR",
            "llc ",
        ),
        ("__global__ void k(float *x) {\n  x[threadIdx.x] = 1;\n}\n", "CUDA", "nvcc "),
        ("struct S {\n    name: String,\n}\npub fn f(s: &S) {\n}\n", "Rust", "rustc "),
        ("export fn f(x: u32) u32 {\n    return x;\n}\n", "Zig", "zig "),
        ("public func f(_ x: Int) -> Int {\n  return x\n}\n", "Swift", "swiftc "),
        ("      SUBROUTINE F(X)\n      RETURN\n      END\n", "Fortran", "flang "),
        ("function f(v)\n    @inbounds for i in 1:8\n    end\nend\n", "Julia", "@code_native"),
        ("template <class T> T f(T x) { return x; }\n", "C++", "clang++ "),
        ("func.func @f(%x: i32) {\n  %0 = arith.addi %x, %x : i32\n}\n", "MLIR", "mlir-translate "),
        (".version 8.0\n.target sm_80\n.visible .entry k() {\n  ret;\n}\n", "PTX", "ptxas "),
        ("3c3\n< \tret\n---\n> \tretq\n", "diff", "diff -U"),
        ("\tmovq %rax, %rbx\t\t      |\t\tmovq %rax, %rcx\n", "diff", "diff -U"),
        ("+++ b/k.s\n@@ -1 +1 @@\n\tmovq %rax, [-%rbx-]{+%rcx+}\n", "diff", "diff -U"),
    ] {
        let error = error(text);
        assert!(error.kind == ErrorKind::WrongStage && error.message.contains(what), "{error}");
        assert!(error.command.unwrap().starts_with(command), "{what}");
    }
    for text in [
        "package main\nfunc f(x int) {\n}\n",
        "function f(x) {\n}\n",
        "Why does it spill (a lot) {sometimes}?",
    ] {
        assert_eq!(error(text).kind, ErrorKind::Invalid, "{text}");
    }
    assert!(error(" \n").message.contains("empty"));
    assert!(
        lower(example("lights.s"), &Options::default()).unwrap_err().message.contains("this is assembly")
    );
}

/// The line of each store and reload of the first function.
fn access_lines(text: &str) -> Vec<u32> {
    let report = Document::open(vec![Input::new("", text)], Options::default()).unwrap().report();
    let accesses = report.functions[0].slots.iter().flat_map(|slot| &slot.accesses);
    let mut lines: Vec<u32> = accesses.map(|access| access.site.line).collect();
    lines.sort_unstable();
    lines
}

#[test]
fn a_diff_is_two_builds_that_keep_its_line_numbers() {
    let bare = case("x86.diff");
    let from_git = "Spill more\n\ndiff --git a/k.s b/k.s\n--- a/k.s\n+++ b/k.s\n@@ -9,5 +9,7 @@ f: # @f\n"
        .to_owned()
        + &bare;
    let of_a_test: String =
        bare.lines().map(|line| format!("{}; X64-NEXT: {}\n", &line[..1], &line[1..])).collect();
    for (text, added) in [(&bare, 0), (&bare.replace("\n ", "\n"), 0), (&from_git, 6), (&of_a_test, 0)] {
        let document = Document::open(vec![Input::new("", text.as_str())], Options::default()).unwrap();
        let [old, new] = [0, 1].map(|side| {
            let trace = document.show(0, None).unwrap().trace;
            [trace.before, trace.after][side].instructions().count()
        });
        assert_eq!((old, new, document.names.len()), (4, 6, 1), "{text}");
        assert_eq!(access_lines(text), [3, 4, 7, 8].map(|line| line + added), "{text}");
        assert!(lower(text.as_str(), &Options::default()).unwrap_err().message.contains("diff"));
    }
    let two = vec![Input::new("", bare.as_str()), Input::new("", example("lights.s"))];
    assert!(Document::open(two, Options::default()).err().unwrap().message.contains("diff"));

    let of_mir = format!("   bb.0:\n-    {SAVE}\n+    {SAVE}, implicit $m0\n     {RESTORE}\n");
    assert!(Document::open(vec![Input::new("", of_mir)], Options::default()).unwrap().is_pair());
    let of_keys =
        format!("@@ -1 +1 @@\n-noVRegs: false\n+noVRegs: true\n@@ -90 +90 @@\n-    {SAVE}\n+    {RESTORE}\n");
    let error = Document::open(vec![Input::new("", of_keys)], Options::default()).err().unwrap();
    assert!(error.command.unwrap().starts_with("diff -U"));
}

#[test]
fn the_checks_of_a_test_are_read_as_the_code_that_they_expect() {
    let checks = case("check-lines.txt");
    assert_eq!(access_lines(&checks), [1, 3]);
    let with_others =
        format!("; GFX9-NEXT: s_nop 0\n; GFX11-NOT: scratch_store_b32 off, v1, s32 ; 4-byte Spill\n{checks}");
    assert_eq!(access_lines(&with_others), [3, 5]);
    assert!(
        Document::open(vec![Input::new("", with_others)], Options::default()).unwrap().notes[0]
            .contains("not those for GFX9")
    );

    let mir =
        format!("; GCN-LABEL: name: f\n; GCN: [[V:%[0-9]+]]:vgpr_32 = IMPLICIT_DEF\n; GCN-NEXT: {SAVE}\n");
    assert!(lower(mir, &Options::default()).unwrap().output.contains("%V:vgpr_32 = IMPLICIT_DEF"));
}

#[test]
fn assembly_without_directives_or_comments_is_assembly() {
    for text in [&case("julia.txt"), "  ldr x0, [sp, #8]\n  add x0, x0, x1\n", "lw a0, 8(sp)\n"] {
        assert_eq!(
            Document::open(vec![Input::new("", text)], Options::default()).unwrap().kind(),
            Kind::Assembly
        );
    }
}

#[test]
fn a_byte_order_mark_tells_the_encoding() {
    let text = example("lights.s") + "; Größe\n";
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
    for bytes in [&little, &big, text.as_bytes()] {
        assert_eq!(spillscope_core::decode(bytes), text.as_str());
    }
    assert!(error(&spillscope_core::decode(&little[2..])).message.contains("byte-order mark"));
}

#[test]
fn a_prefix_is_found_where_only_a_small_part_of_a_build_log_has_it() {
    let build = "building\n".repeat(5000);
    for clean in [example("passes.log"), example("lights.s")] {
        let prefixed: String = clean.lines().map(|line| format!("12: {line}\n")).collect();
        let moved: Vec<u32> = access_lines(&clean).iter().map(|line| line + 5000).collect();
        assert!(!moved.is_empty());
        assert_eq!(access_lines(&format!("{build}{prefixed}")), moved);
    }
}

#[test]
fn checks_above_a_function_stay_comments() {
    let checks = "# CHECK: tracksRegLiveness: true\n# CHECK: name: g\n# CHECK: body: |\n# CHECK: bb.0:\n";
    let file = format!("{checks}---\nname: f\nbody: |\n  bb.0:\n{}", "    S_NOP 0\n".repeat(9));
    assert_eq!(Document::open(vec![Input::new("", file)], Options::default()).unwrap().names, ["f"]);
}

#[test]
fn functions_of_one_name_are_compared_in_order() {
    let function = |spills: usize| {
        "f:\n".to_owned() + &"\tmovq %rbx, 8(%rsp) # 8-byte Spill\n".repeat(spills) + "\tretq\n.Lfunc_end0:\n"
    };
    let [old, new] = [[1, 5], [2, 5]].map(|counts| Input::new("", counts.map(function).concat()));
    let document = Document::open(vec![old, new], Options::default()).unwrap();
    let changes: Vec<_> =
        (0..document.names.len()).map(|index| document.comparison(index).cost_change.value()).collect();
    assert_eq!(changes, [Some(1.0), Some(0.0)]);
}

#[test]
fn a_nul_is_refused_unless_llvm_quotes_it_beside_a_byte() {
    let clean = "f: # @f\nmovq %rdi, -8(%rsp) # 8-byte Spill\nretq\n.Lfunc_end0:\n";
    assert_eq!(result(&format!("{clean}\t.byte\t0 # \0\n"), 0).unwrap(), result(clean, 0).unwrap());
    assert!(result(&format!("{clean}\0\n"), 0).unwrap_err().to_string().contains("NUL byte"));
}
