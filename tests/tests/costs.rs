//! How often spills run: trips, branch guesses, profiles, and two builds loop by loop.

use proptest::prelude::*;
use spillscope_core::Options;
use spillscope_core::engine::report::{Basis, Comparison, Report, Trend, TripsFrom, Unit};
use spillscope_core::engine::{Document, Input};

const STORE: &str = "movq %rdi, -8(%rsp) # 8-byte Spill\n";
const RELOAD: &str = "movq -8(%rsp), %rdi # 8-byte Reload\n";

/// Stores at 1000, and reloads at 100a in each trip of a loop.
const DISASSEMBLY: &str = include_str!("../cases/profiles/loop.dis");

/// Of two calls with 700 trips in all, with names and addresses compressed as callgrind does by default.
const CALLGRIND: &str = include_str!("../cases/profiles/callgrind.out");

fn document(text: &str) -> Document {
    Document::open(vec![Input::new("", text)], Options::default()).unwrap()
}

fn report(text: &str) -> Report {
    document(text).report().functions.remove(0)
}

/// An x86-64 function that stores a slot and then runs `body`.
fn function(body: &str) -> String {
    format!("f: # @f\n{STORE}{body}retq\n.Lfunc_end0:\n")
}

/// A loop that `register` counts down from `start`.
fn counted(label: usize, register: &str, start: &str, body: &str) -> String {
    format!("movl {start}, {register}\n.LBB0_{label}:\n{body}decl {register}\njne .LBB0_{label}\n")
}

fn trips(text: &str) -> Vec<(f64, TripsFrom)> {
    report(text).loops.iter().map(|each| (each.trips, each.trips_from)).collect()
}

fn compare(old: &str, new: &str) -> Comparison {
    let [old, new] = [old, new].map(|body| Input::new("", function(body)));
    Document::open_builds(&old, &new, Options::default()).unwrap().report().comparison.remove(0)
}

#[test]
fn each_target_states_trips_in_its_own_way() {
    for text in [
        function(&format!("xorl %eax, %eax\n.LBB0_1:\n{RELOAD}addq $4, %rax\ncmpq $40, %rax\njb .LBB0_1\n")),
        "mov w8, #10\n.LBB0_1:\nldr x1, [sp] // 8-byte Reload\nsubs w8, w8, #1\nb.ne .LBB0_1\nret\n".into(),
        "li a0, 0\nli a2, 20\n.LBB0_1:\nld a1, 8(sp) # 8-byte Folded Reload\naddi a0, a0, 2\nbne a0, a2, .LBB0_1\nret\n"
            .into(),
        "s_mov_b32 s0, 0\n.LBB0_1:\nscratch_load_dword v1, off, off ; 4-byte Folded Reload\ns_add_i32 s0, s0, 1\n\
         s_cmp_lt_u32 s0, 10\ns_cbranch_scc1 .LBB0_1\ns_endpgm\n"
            .into(),
    ] {
        assert_eq!(trips(&text), [(10.0, TripsFrom::Code)], "{text}");
    }
}

#[test]
fn a_counter_in_a_slot_is_reloaded_and_stored_in_each_trip() {
    let assembly = "f: # @f\nmovl $10, -40(%rsp) # 4-byte Folded Spill\n.LBB0_1:\n\
                    decl -40(%rsp) # 4-byte Folded Spill\njne .LBB0_1\nretq\n.Lfunc_end0:\n";
    let mir = "# RUN: llc -mtriple=x86_64
bb.0:
  MOV32mi %stack.0, 1, $noreg, 0, $noreg, 10 :: (store (s32) into %stack.0)
bb.1:
  DEC32m %stack.0, 1, $noreg, 0, $noreg, implicit-def $eflags :: (store (s32) into %stack.0), (load (s32) from %stack.0)
  JCC_1 %bb.1, 5, implicit $eflags
bb.2:
  RET 0
";
    for text in [assembly, mir] {
        let options = Options { pass: Some("none".to_owned()), ..Options::default() };
        let report =
            Document::open(vec![Input::new("", text)], options).unwrap().show(0, None).unwrap().report();
        let moved = report.loops[0].per_trip.memory;
        assert_eq!((moved.reloads, moved.stores, moved.bytes), (1.0, 1.0, 8.0), "{text}");
        assert_eq!(
            (report.summary.cost.value(), report.summary.guessed_trips),
            (Some(21.0), false),
            "{text}"
        );
        assert_eq!(report.oddities, []);
    }
}

#[test]
fn a_counter_has_as_many_bits_as_its_instructions() {
    let x86 =
        |start: &str, step: &str| function(&format!("{start}\n.LBB0_1:\n{RELOAD}{step}\njne .LBB0_1\n"));
    let aarch64 = |start: &str, step: &str| {
        format!("{start}\n.LBB0_1:\nldr x9, [sp] // 8-byte Reload\n{step}\nb.ne .LBB0_1\nret\n")
    };
    let riscv = |step: &str| {
        format!("li a0, -10\nli a2, 4294967290\n.LBB0_1:\nld a1, 8(sp) # 8-byte Folded Reload\n{step}\nret\n")
    };
    let amdgpu = |upper: i32| {
        format!(
            "s_mov_b32 s0, 4\ns_mov_b32 s1, {upper}\n.LBB0_1:\nscratch_load_dword v1, off, off ; 4-byte Folded Reload\n\
             s_add_u32 s0, s0, -1\ns_addc_u32 s1, s1, -1\ns_cmp_lg_u64 s[0:1], 0\ns_cbranch_scc1 .LBB0_1\ns_endpgm\n"
        )
    };
    let (wide, narrow) = (Some(4_294_967_300.0), Some(4.0));
    for (text, expected) in [
        (x86("movq $-10, %rdx\nmovl $4294967290, %ecx", "incq %rdx\ncmpq %rcx, %rdx"), wide),
        (x86("mov $0xfffffffffffffff6,%rdx\nmov $0xfffffffa,%ecx", "inc %rdx\ncmp %rcx,%rdx"), wide),
        (x86("movl $4294967290, %edx", "decq %rdx\ncmpq $-10, %rdx"), wide),
        (x86("movl $2147483650, %ecx\naddq %rcx, %rcx", "decq %rcx"), wide),
        (x86("movq $-10, %rdx\nmovl $4294967290, %ecx", "incl %edx\ncmpl %ecx, %edx"), narrow),
        (x86("movl $4294967286, %edx", "addl $1, %edx\ncmpl $-6, %edx"), narrow),
        (x86("mov $0xfffffff6,%edx", "add $0x1,%edx\ncmp $0xfa,%dl"), None),
        (aarch64("mov x0, #-10\nmov w1, #-6", "add x0, x0, #1\ncmp x0, x1"), wide),
        (aarch64("mov x0, #-10\nmov w1, #-6", "add w0, w0, #1\ncmp w0, w1"), narrow),
        (riscv("addi a0, a0, 1\nbne a0, a2, .LBB0_1"), wide),
        (riscv("addiw a0, a0, 1\nli a3, -6\nbne a0, a3, .LBB0_1"), narrow),
        (amdgpu(0), narrow),
        (amdgpu(1), None),
    ] {
        let expected = expected.map_or((32.0, TripsFrom::Guess), |count| (count, TripsFrom::Code));
        assert_eq!(trips(&text), [expected], "{text}");
    }
}

#[test]
fn a_counter_in_mir_has_as_many_bits_as_its_opcodes() {
    for (bits, counter, bound, expected) in [(64, "$rdx", "$rcx", 4_294_967_300.0), (32, "$edx", "$ecx", 4.0)]
    {
        let text = format!(
            "# RUN: llc -mtriple=x86_64
bb.0:
  $rdx = MOV64ri32 -10
  $ecx = MOV32ri 4294967290, implicit-def $rcx
bb.1:
  {counter} = INC{bits}r {counter}, implicit-def dead $eflags
  CMP{bits}rr {counter}, {bound}, implicit-def $eflags
  JCC_1 %bb.1, 5, implicit $eflags
bb.2:
  RET 0
"
        );
        assert_eq!(trips(&text), [(expected, TripsFrom::Code)], "{text}");
    }
}

#[test]
fn a_counter_that_the_body_may_change_states_nothing() {
    for change in ["addl %esi, %ecx\n", "testl %esi, %esi\nje .LBB0_2\nincl %ecx\n.LBB0_2:\n"] {
        let text = function(&counted(1, "%ecx", "$10", &format!("{RELOAD}{change}")));
        assert_eq!(trips(&text), [(32.0, TripsFrom::Guess)], "{change}");
        assert!(report(&text).summary.guessed_trips);
    }
}

#[test]
fn a_loop_behind_ten_error_checks_is_not_cold() {
    let checks = "cmpl $3, %esi\njl .LBB0_9\n".repeat(10);
    let text = function(&format!("{checks}{}.LBB0_9:\n", counted(1, "%ecx", "$100", RELOAD)));
    assert!(report(&text).loops[0].frequency > 70.0);
}

#[test]
fn equal_is_the_less_likely_way_however_the_branch_is_written() {
    for branch in ["je .LBB0_2\n", "je .LBB0_2\njmp .LBB0_1\n", "jne .LBB0_1\njmp .LBB0_2\n"] {
        let text = function(&format!("cmpl %esi, %edx\n{branch}.LBB0_1:\nretq\n.LBB0_2:\n{RELOAD}"));
        let reload = report(&text).slots[0].accesses[1].frequency;
        assert!((reload - 0.4 / 1.4).abs() < 1e-9, "{branch}: {reload}");
    }
}

#[test]
fn a_cycle_with_two_entries_is_a_loop() {
    let text = function(&format!(
        "testl %esi, %esi\njs .LBB0_2\n.LBB0_1:\n{RELOAD}.LBB0_2:\ndecl %ecx\njne .LBB0_1\n"
    ));
    assert_eq!(report(&text).summary.instructions_in_loops.value(), Some(1));
}

#[test]
fn computed_gotos_keep_their_loop_with_or_without_comments() {
    for comment in ["", ".Ltmp1: # Block address taken\n"] {
        let handler = |label| format!("{comment}.LBB0_{label}:\n{RELOAD}jmpq *(%r15,%rax,8)\n");
        let handlers: String = (1..=3).map(handler).collect();
        let report = report(&function(&format!("jmpq *(%r15,%rax,8)\n{handlers}{comment}.LBB0_4:\n")));
        assert_eq!((report.loops.len(), report.summary.instructions_in_loops.value()), (1, Some(3)));
    }
}

#[test]
fn the_user_can_give_a_loops_trips() {
    let opened = document(&function(&counted(1, "%ecx", "%esi", RELOAD)));
    let key = opened.report().functions[0].loops[0].key.clone();
    let with = |name: &str, count| opened.clone().with_trips([(name.to_owned(), count)].into());
    let module = with(&key, 1000.0).unwrap().report();
    let function = &module.functions[0];
    assert_eq!((function.summary.cost.value(), function.summary.guessed_trips), (Some(1001.0), false));
    assert_eq!((function.loops[0].trips_from, &module.notes[..]), (TripsFrom::User, &[][..]));
    assert!(with("k.c:9", 5.0).unwrap().report().notes[0].contains("No loop is at k.c:9"));
    for count in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(with(&key, count).is_err(), "{count}");
    }
}

#[test]
fn callgrind_gives_the_executed_counts() {
    let beside = vec![Input::new("callgrind.out.1", CALLGRIND), Input::new("f.dis", DISASSEMBLY)];
    // An object file's code starts at 0.
    let object = DISASSEMBLY.replace("1000 <", "0000 <").replace("  10", "  00").replace("0x100a", "0xa");
    for document in [
        Document::open(beside, Options::default()),
        document(DISASSEMBLY).with_profile(CALLGRIND.replace('\n', "\r\n")),
        document(&object).with_profile(CALLGRIND),
    ] {
        let report = document.unwrap().report().functions.remove(0);
        let counts: Vec<f64> = report.slots[0].accesses.iter().map(|access| access.frequency).collect();
        assert_eq!(counts, [2.0, 700.0]);
        assert_eq!(
            (report.summary.cost.basis(), report.summary.cost_unit),
            (Basis::Measured, Unit::Executions)
        );
        assert_eq!((report.loops[0].trips, report.loops[0].trips_from), (350.0, TripsFrom::Profile));
    }
}

#[test]
fn a_profile_that_does_not_fit_measures_nothing() {
    let other_build =
        document(DISASSEMBLY).with_profile(CALLGRIND.replacen("+5 * 2", "+4 * 2", 1)).unwrap().report();
    assert_eq!(other_build.functions[0].summary.cost_unit, Unit::PerCall);
    assert!(other_build.notes[0].contains("another build"), "{:?}", other_build.notes);

    let refusal =
        |listing: &str, profile: &str| document(listing).with_profile(profile).err().unwrap().to_string();
    assert!(refusal(&function(RELOAD), CALLGRIND).contains("disassembly"));
    assert!(refusal(DISASSEMBLY, &CALLGRIND.replace("instr line", "line")).contains("each instruction"));
    assert!(refusal(DISASSEMBLY, &CALLGRIND[..CALLGRIND.find("+1 +1").unwrap()]).contains("cut off"));
    assert!(refusal(DISASSEMBLY, "hello").contains("neither"));

    let beside = vec![Input::new("callgrind.out", CALLGRIND), Input::new("f.s", function(RELOAD))];
    assert!(
        Document::open(beside, Options::default()).unwrap().notes[0].starts_with("callgrind.out is not used")
    );
}

#[test]
fn perfs_samples_are_shared_within_a_block() {
    let mut annotated = " Samples |\tSource code & Disassembly of program for cycles\n".to_owned();
    for line in DISASSEMBLY.lines() {
        annotated += &match line.trim_start().split(':').next().unwrap() {
            "100f" => format!("      90 : {line}\n"),
            address if address.ends_with('>') => format!("         : {line}\n"),
            _ => format!("       0 : {line}\n"),
        };
    }
    for document in [document(&annotated), document(DISASSEMBLY).with_profile(&*annotated).unwrap()] {
        let summary = document.report().functions.remove(0).summary;
        assert_eq!((summary.cost_unit, summary.cost.value()), (Unit::Samples, Some(30.0)));
    }
}

#[test]
fn unrolling_is_judged_only_where_the_trips_are_known() {
    let work = format!("{RELOAD}{}", "addq %rdi, %r8\n".repeat(8));
    let rolled = counted(1, "%ecx", "$8", &work);
    let same = compare(&rolled, &counted(1, "%ecx", "$2", &work.repeat(4)));
    assert_eq!((same.cost_change.value(), same.loops[0].trend), (Some(0.0), Trend::Same));
    assert_eq!(compare(&rolled, &work.repeat(12)).cost_change.value(), Some(4.0));

    let unknown = compare(&counted(1, "%ecx", "%esi", &work), &counted(1, "%ecx", "%esi", &work.repeat(4)));
    assert_eq!((unknown.cost_change.value(), unknown.loops[0].trend), (None, Trend::Unclear));
    assert!(unknown.verdict().starts_with("Cannot tell"), "{}", unknown.verdict());
}

#[test]
fn a_reload_that_leaves_the_inner_loop_is_a_gain() {
    let filler = "addq %rdi, %r8\n".repeat(8);
    let nest = |outer: &str, inner: &str| {
        counted(
            1,
            "%edx",
            "%esi",
            &format!("{outer}{}", counted(2, "%ecx", "%esi", &format!("{inner}{filler}"))),
        )
    };
    let (inside, outside) = (nest("", RELOAD), nest(RELOAD, ""));
    assert!(compare(&inside, &outside).costs_less() && compare(&outside, &inside).costs_more());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_nest_of_counted_loops_costs_what_it_executes(levels in prop::collection::vec((2..50_u32, 0..3_u32), 1..5)) {
        let (mut body, mut executed) = (String::new(), 0);
        for (level, &(trips, reloads)) in levels.iter().enumerate() {
            body += &RELOAD.repeat(reloads as usize);
            body = counted(level + 1, &format!("%r{}d", 8 + level), &format!("${trips}"), &body);
            executed = trips * (executed + reloads);
        }
        let cost = report(&function(&body)).summary.cost.value().unwrap();
        prop_assert!((cost / f64::from(executed + 1) - 1.0).abs() < 1e-9, "{cost} for {executed}");
    }

    #[test]
    fn any_graph_has_finite_frequencies_and_equals_itself(targets in prop::collection::vec((0..12_usize, 0..3_usize), 12)) {
        let block = |(label, &(to, kind)): (usize, &(usize, usize))| {
            format!(".LBB0_{label}:\n{RELOAD}cmpl %eax, %ecx\n{} .LBB0_{to}\n", ["je", "jl", "jmp"][kind])
        };
        let body: String = targets.iter().enumerate().map(block).collect();
        let blocks = report(&function(&body)).blocks;
        prop_assert!(blocks.iter().all(|block| block.frequency.is_finite() && block.frequency >= 0.0));
        let same = compare(&body, &body);
        prop_assert_eq!(same.cost_change.value(), Some(0.0));
        prop_assert!(same.loops.iter().all(|change| change.trend == Trend::Same));
    }
}
