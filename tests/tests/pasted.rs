//! Input as people save and paste it gives the clean input's result, or a message that names the cause.

use spillscope_core::import::{Input, open};
use spillscope_core::{Error, ErrorKind, Options, lower};
use spillscope_tests::{path, read};

fn example(name: &str) -> String {
    read(&path("../static/examples").join(name))
}

/// The report, with each line number less `added`.
fn result(text: &str, added: u32) -> Result<String, Error> {
    let mut report = open(vec![Input::new("", text)], Options::default())?.report();
    for function in &mut report.functions {
        assert_eq!(function.summary.error, None);
        let accesses =
            function.slots.iter_mut().flat_map(|slot| &mut slot.accesses).map(|access| &mut access.site);
        let sites = function.oddities.iter_mut().flat_map(|oddity| &mut oddity.sites);
        for site in
            accesses.chain(sites).chain(function.pressure.iter_mut().map(|pressure| &mut pressure.peak))
        {
            site.line = site.line.saturating_sub(added);
        }
    }
    Ok(format!("{report:?}"))
}

fn error(text: &str) -> Error {
    open(vec![Input::new("", text)], Options::default()).err().expect("a refusal")
}

#[test]
fn every_kind_of_input_survives_every_way_of_pasting() {
    let export = open(vec![Input::new("", example("lanes.mir"))], Options::default())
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
        let mut variants = vec![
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
        assert_eq!(open(vec![Input::new("", text)], Options::default()).unwrap().names, ["größe <ß>"]);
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
        let notes = open(vec![Input::new("", &text[..end])], Options::default()).unwrap().notes;
        assert!(notes.iter().any(|note| note.contains("stops inside")), "{name}: {notes:?}");
    }
}

#[test]
fn what_needs_a_compiler_first_is_named_with_the_command() {
    let utf16: String =
        "\u{fffd}\u{fffd}".chars().chain("name: f\nbody: |\n".chars().flat_map(|c| [c, '\0'])).collect();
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
        ("\x7fELF\x02\x01\x01\0\0\0", "object file", "clang "),
        ("BC\u{fffd}\u{fffd}5\x14\0\0", "bitcode", "llc "),
        ("\nk.o:\tfile format elf64-amdgpu\n\n\ts_endpgm\n", "disassembly", "clang "),
        (
            "*** IR Dump After SROA (sroa) ***\ndefine void @f() {\n  ret void\n}\n",
            "only dumps of LLVM IR",
            "llc ",
        ),
        (&utf16, "UTF-16", "Get-Content"),
    ] {
        let error = error(text);
        assert!(error.kind == ErrorKind::WrongStage && error.message.contains(what), "{error}");
        assert!(error.command.unwrap().starts_with(command), "{what}");
    }
    assert!(error(" \n").message.contains("empty"));
    assert!(
        lower(example("lights.s"), &Options::default()).unwrap_err().message.contains("this is assembly")
    );
}
