//! What a pass log says, leaves out and gets wrong.

use spillscope_core::check::Verdict;
use spillscope_core::engine::{Document, Input};
use spillscope_core::mir::FrameIndex;
use spillscope_core::targets::SettingOrigin;
use spillscope_core::view::View;
use spillscope_core::{Options, Result};
use spillscope_tests::{path, read};

fn case(name: &str) -> String {
    read(&path("cases/logs").join(name))
}

fn try_document(text: &str) -> Result<Document> {
    Document::open(vec![Input::new("", text)], Options::default())
}

fn document(text: &str) -> Document {
    try_document(text).unwrap()
}

/// A dump of `f`, whose instructions each have a position before them.
fn dump(banner: &str, slots: &[&str], code: &[(u32, String)]) -> String {
    let frame: String = (0..).zip(slots).map(|(at, slot)| format!("  fi#{at}: {slot}\n")).collect();
    let code: String = code.iter().map(|(position, text)| format!("{position}B\t  {text}\n")).collect();
    format!(
        "# *** IR Dump {banner} ***:\n# Machine code for function f: NoPHIs, TracksLiveness, NoVRegs\n\
         Frame Objects:\n{frame}\n0B\tbb.0:\n{code}999B\t  RET_ReallyLR\n\n# End machine code for function f.\n\n"
    )
}

/// Colouring gives slots 0, 1 and 2 the numbers 1, 0 and 1, and drops the copy from 0 to 2.
fn coloured() -> String {
    let store =
        |at, slot| (at, format!("STRXui killed $x0, %stack.{slot}, 0 :: (store (s64) into %stack.{slot})"));
    let load = |at, slot| (at, format!("$x0 = LDRXui %stack.{slot}, 0 :: (load (s64) from %stack.{slot})"));
    let slot = "size=8, align=8, at location [SP]";
    let before =
        [store(16, 0), store(32, 1), load(48, 0), store(64, 2), load(80, 1), load(96, 2), load(112, 2)];
    let after = [store(16, 1), store(32, 0), load(80, 0), load(96, 1), load(112, 1)];
    dump("Before Stack Slot Coloring (stack-slot-coloring)", &[slot; 3], &before)
        + &dump("After Stack Slot Coloring (stack-slot-coloring)", &[slot, slot, "dead"], &after)
}

#[test]
fn counts_and_badges_at_colouring_go_by_the_new_numbers() {
    let view = View::new(document(&coloured()).show(0, None).unwrap().into());
    let counts: Vec<_> =
        view.slots.iter().map(|slot| (slot.object.index.0, slot.stores, slot.reloads)).collect();
    assert_eq!(counts, [(0, 1, 1), (1, 2, 3)]);
    let badges: Vec<i32> = view.rows.iter().flat_map(|row| &row.slots).map(|slot| slot.0).collect();
    assert_eq!(badges, [1, 0, 1, 1, 0, 1, 1]);
}

#[test]
fn a_pinned_number_finds_the_slots_that_have_it_after_the_pass() {
    let journeys = document(&coloured()).journeys(0);
    let first_numbers = |slot| -> Vec<i32> {
        journeys
            .iter()
            .filter(|journey| journey.is_at(0, FrameIndex(slot)))
            .map(|journey| journey.stages[0].slot.0)
            .collect()
    };
    assert_eq!([first_numbers(0), first_numbers(1), first_numbers(2)], [vec![1], vec![0, 2], vec![]]);
}

#[test]
fn a_spill_does_not_face_a_save_with_the_same_opcode() {
    let view = View::new(document(&case("riscv-pairing.log")).show(0, None).unwrap().into());
    let slot = view.slot(FrameIndex(6)).unwrap();
    assert_eq!((slot.stores, slot.reloads), (1, 1));
    assert!(view.rows.iter().all(|row| row.slots.len() <= 1));
}

#[test]
fn the_allocators_passes_are_checked_with_the_classes_of_their_registers() {
    let document = document(&case("miscompiled-allocation.log"));
    let verified = document.verify_passes().unwrap();
    let passes: Vec<&str> = verified.functions[0].passes.iter().map(|pass| pass.covers.as_str()).collect();
    assert_eq!(passes, ["greedy", "passes up to virtregrewriter", "prologepilog"]);
    let verdicts: Vec<_> = verified.functions[0].passes.iter().map(|pass| pass.report.verdict).collect();
    assert_eq!(verdicts, [Verdict::Proved, Verdict::Violated, Verdict::Proved]);
    assert_eq!(verified.functions[0].report, verified.functions[0].passes[1].report);

    let before = document.show(0, Some(1)).unwrap().trace.before;
    let operands = before.instructions().flat_map(|(_, each)| each.operands());
    let classes: Vec<_> = operands.filter_map(|operand| Some(operand.virtual_register()?.class)).collect();
    assert_eq!(classes, [Some("gpr32"); 6]);
}

#[test]
fn a_fault_is_found_in_a_pass_that_has_nothing_to_do_with_slots() {
    let pass = |source: &str| {
        let code = |source: &str| {
            [(16, format!("$x1 = COPY ${source}")), (32, "STRXui $x1, $x4, 0 :: (store (s64))".to_owned())]
        };
        let log = dump("Before Machine Copy Propagation Pass (machine-cp)", &[], &code("x2"))
            + &dump("After Machine Copy Propagation Pass (machine-cp)", &[], &code(source));
        document(&log).verify_passes().unwrap().functions.remove(0)
    };
    let wrong = pass("x3");
    assert_eq!((wrong.report.verdict, wrong.passes[0].pass.as_str()), (Verdict::Violated, "machine-cp"));
    let unchanged = pass("x2");
    assert_eq!((unchanged.report.verdict, unchanged.passes.len()), (Verdict::Unknown, 0));
}

#[test]
fn a_log_need_not_say_that_the_frame_address_is_taken() {
    let function = document(&case("riscv-frame-address.log")).verify_passes().unwrap().functions.remove(0);
    assert_eq!(function.report.verdict, Verdict::Proved);
}

#[test]
fn a_function_with_nothing_to_allocate_is_proved() {
    let log = ["Before", "After"]
        .map(|side| dump(&format!("{side} Virtual Register Rewriter (virtregrewriter)"), &[], &[]));
    let function = document(&log.concat()).verify_passes().unwrap().functions.remove(0);
    assert_eq!(
        (function.report.verdict, function.passes[0].pass.as_str()),
        (Verdict::Proved, "virtregrewriter")
    );
}

#[test]
fn a_processor_is_assumed_until_the_log_names_it() {
    let log = case("no-module.log");
    let cpu = |text: &str| document(text).show(0, None).unwrap().config().cpu.clone();
    assert_eq!(cpu(&log).origin, SettingOrigin::Assumed);
    assert!(document(&log).notes[0].contains(&format!("{} is assumed", cpu(&log).value)));
    assert_eq!(cpu(&document(&log).show(0, None).unwrap().export()), cpu(&log));
    assert_eq!(cpu(&format!("$ clang -march=native -mllvm -print-after-all k.c\n{log}")), cpu(&log));

    let named =
        format!("$ bin/llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -print-after=prologepilog k.ll\n{log}");
    assert_eq!((cpu(&named).value.as_str(), cpu(&named).origin), ("gfx942", SettingOrigin::RunLine));
    assert_eq!(document(&named).notes, [""; 0]);
    assert_ne!(document(&named).verify_passes().unwrap().functions[0].report.verdict, Verdict::Violated);
}

#[test]
fn the_compilers_error_comes_first() {
    let log = case("no-module.log");
    let line = log.lines().count() + 1;
    for error in [
        "error: k.cl:3:0: ran out of registers during register allocation in function 'outer'",
        "./k.c:3:7: error: stack frame size (9000) exceeds limit",
        "fatal error: error in backend: Cannot scavenge register",
        "LLVM ERROR: Error while trying to spill SGPR4",
        "*** Bad machine code: Using an undefined physical register ***\n- function:    outer\n- instruction: $w0 = COPY $w5",
        "llc: RegAllocGreedy.cpp:12: void f(): Assertion `Reg' failed.",
    ] {
        let document = document(&format!("{log}{error}\n"));
        let first = &document.report().notes[0];
        assert!(
            first.contains(&format!("line {line},")) && first.contains(error.lines().next().unwrap()),
            "{first}"
        );
        assert_eq!(document.notes.len(), 2, "{:?}", document.notes);
    }
    let only_ir = "*** IR Dump After SROA (sroa) ***\ndefine void @f() {\nerror:   ; preds = %0\n}\nLLVM ERROR: Cannot select\n";
    assert!(
        try_document(only_ir)
            .err()
            .unwrap()
            .message
            .contains("line 5, so its code cannot be relied on: LLVM ERROR")
    );
}

#[test]
fn lines_that_are_not_read_are_named() {
    let log = coloured();
    let (first, second) = log.split_at(log.rfind("# *** IR").unwrap());
    let count = first.lines().count();
    let notes = document(&format!("hello\n{first}one\n\ntwo\n{second}")).notes;
    assert_eq!(
        notes,
        [format!("Text that belongs to no dump is not read: line 1, lines {}–{}.", count + 2, count + 4)]
    );

    let without_start = &log[log.find("32B").unwrap()..];
    assert!(document(without_start).notes[0].contains("lines 1–9"));
    let without_end = first[..first.find("48B").unwrap()].to_owned() + second;
    assert!(document(&without_end).notes[0].contains("dump of f at line 2"));

    let unknown_prefix: String =
        log.lines().zip(["ab> ", "cd> "].iter().cycle()).flat_map(|(line, tag)| [tag, line, "\n"]).collect();
    assert_eq!(document(&unknown_prefix).show(0, None).unwrap_err().line, count as u32 + 8);
}

#[test]
fn two_compilations_of_one_function_are_two_functions() {
    let log = read(&path("../static/examples/passes.log")).replacen("NoPHIs", "IsSSA", 1);
    let (once, twice) = (document(&log), document(&log.repeat(2)));
    assert_eq!([twice.passes(0), twice.passes(1)], [once.passes(0), once.passes(0)]);
}

#[test]
fn a_function_whose_dump_is_cut_off_is_not_proved() {
    let whole = case("miscompiled-allocation.log");
    let rewritten = whole.find("Virtual Register Rewriter").unwrap();
    let verdict =
        |end: usize| document(&whole[..end]).verify_passes().unwrap().functions.remove(0).report.verdict;
    assert_eq!(verdict(whole[..rewritten].rfind('\n').unwrap()), Verdict::Proved);
    assert_eq!(verdict(rewritten + whole[rewritten..].find("bb.0").unwrap()), Verdict::Unknown);
}
