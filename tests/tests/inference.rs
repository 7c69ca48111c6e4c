//! Spills are found in listings that do not mark them, whichever tool printed those.

use std::collections::BTreeSet;

use spillscope_core::engine::{Document, InOrder, Input};
use spillscope_core::report::{Basis, Direction, Known, Report, SlotCost, TripsFrom};
use spillscope_core::view::View;
use spillscope_core::{Options, Result};
use spillscope_tests::{path, read};

fn case(name: &str) -> String {
    read(&path(&format!("cases/disassembly/{name}.txt")))
}

fn open(text: &str) -> Result<Document> {
    Document::open(vec![Input::new("", text)], Options::default())
}

fn report(text: &str) -> Report {
    open(text).unwrap().report().functions.remove(0)
}

fn spills(report: &Report) -> Vec<&SlotCost> {
    report.slots.iter().filter(|slot| !slot.callee_saved).collect()
}

/// Of each slot that is no callee save, in order of its name: that, its stores, its reloads and its loop depth.
fn outline(report: &Report) -> Vec<(String, u32, u32, u32)> {
    let describe = |slot: &SlotCost| {
        (slot.home.clone(), slot.store_instructions, slot.reload_instructions, slot.loop_depth)
    };
    let mut slots: Vec<_> = spills(report).into_iter().map(describe).collect();
    slots.sort();
    slots
}

/// With `-fverbose-asm`, so GCC itself says where the spills are.
fn stated() -> String {
    read(&path("../static/examples/mix-gcc.s"))
}

#[test]
fn every_tool_gives_the_slots_that_gcc_states() {
    let stated = report(&stated());
    let expected = outline(&stated);
    assert_eq!(Vec::from_iter(expected.iter().map(|slot| slot.3)), [1, 0, 1, 1]);
    assert!(stated.slots.iter().all(|slot| slot.basis == Basis::Stated));
    for name in ["gcc", "objdump", "objdump-intel", "llvm-objdump", "gdb", "lldb", "perf"] {
        let found = report(&case(name));
        assert_eq!((found.summary.name.as_str(), outline(&found)), ("mix", expected.clone()), "{name}");
        assert!(found.slots.iter().all(|slot| slot.basis == Basis::Inferred), "{name}");
        assert!(!found.summary.is_excerpt, "{name}");
    }
}

#[test]
fn other_processors_keep_the_same_four_values() {
    for name in ["aarch64", "riscv64"] {
        let mut depths = Vec::from_iter(outline(&report(&case(name))).iter().map(|slot| slot.3));
        depths.sort_unstable();
        assert_eq!(depths, [0, 1, 1, 1], "{name}");
    }
}

#[test]
fn a_slot_says_whether_it_is_stated_or_inferred() {
    for (text, word) in [(stated(), " · stated"), (case("objdump"), " · inferred")] {
        let view = View::new(open(&text).unwrap().show(0, None).unwrap().into());
        assert!(!view.slots.is_empty() && view.slots.iter().all(|slot| slot.usage().ends_with(word)));
    }
}

#[test]
fn source_lines_come_with_a_disassembly_and_with_julias_comments() {
    for (name, line) in
        [("objdump", "mix.c:7"), ("llvm-objdump", "mix.c:7"), ("gdb", "mix.c:7"), ("julia", "REPL[1]:3")]
    {
        let found = report(&case(name));
        let store = spills(&found)[0].accesses.iter().rfind(|each| each.direction == Direction::Store);
        assert_eq!(store.unwrap().site.source.as_deref(), Some(line), "{name}");
    }
}

#[test]
fn a_cpus_pressure_counts_what_waits_in_slots() {
    let found = report(&case("objdump"));
    let vectors = found.pressure.iter().find(|pressure| pressure.class == "Vector").unwrap();
    assert_eq!(vectors.spilled_registers.iter().max(), Some(&4));
}

#[test]
fn an_excerpt_has_its_own_loop_and_a_diff_is_two_builds() {
    for name in ["gcc", "objdump", "gdb", "lldb"] {
        let text = case(name);
        let lines: Vec<&str> = text.lines().collect();
        let start = lines.iter().position(|line| line.contains("lea")).unwrap();
        let end = lines.iter().position(|line| line.contains("jne")).unwrap();
        let excerpt = report(&lines[start + 1..=end].join("\n"));
        assert!(excerpt.summary.is_excerpt, "{name}");
        assert_eq!(outline(&excerpt).iter().filter(|slot| slot.3 == 1).count(), 3, "{name}");

        let mark = |line: &&str| format!("{}{line}\n", if line.contains("%xmm3") { '-' } else { ' ' });
        let diff = format!("@@ -1 +1 @@\n{}", lines.iter().map(mark).collect::<String>());
        assert!(open(&diff).unwrap().comparison(0).costs_less(), "{name}");
    }
}

#[test]
fn a_brief_report_has_the_totals_of_the_full_one() {
    let document = open(&case("objdump")).unwrap();
    let (brief, full) = (document.brief_report_on(&InOrder).functions.remove(0), document.report_of(0));
    assert_eq!(format!("{:?}", brief.summary), format!("{:?}", full.summary));
    assert_eq!(outline(&brief), outline(&full));
    assert!(brief.pressure.is_empty() && !full.pressure.is_empty());
}

#[test]
fn compiler_explorers_demangled_names_are_no_source_code() {
    let code = case("gcc");
    let kept = code.lines().filter(|line| !line.starts_with("\t.") && !line.starts_with(".LF"));
    let name = "double mix<std::vector<double, std::allocator<double> > >(long) [clone .isra.0]";
    let found = report(&Vec::from_iter(kept).join("\n").replace("mix:", &format!("{name}:")));
    assert_eq!((found.summary.name.as_str(), outline(&found)), (name, outline(&report(&code))));
}

#[test]
fn what_is_reloaded_at_once_is_unoptimised_unless_no_register_could_keep_it() {
    let slots = |(mnemonic, register): (&str, &str)| {
        let (store, load) =
            (format!("{mnemonic} {register}, (%rsp)"), format!("{mnemonic} (%rsp), {register}"));
        report(&format!("f:\nsubq $24, %rsp\n{store}\n{load}\ncall g\n{load}\naddq $24, %rsp\nret\n"))
            .slots
            .len()
    };
    assert_eq!([("movq", "%rdi"), ("movsd", "%xmm0")].map(slots), [0, 1]);
}

#[test]
fn a_temporary_that_unpacks_a_value_hides_no_spill() {
    for (store, load) in
        [("movsd %xmm1, 16(%rsp)", "movsd 16(%rsp), %xmm1"), ("fstpt 16(%rsp)", "fldt 16(%rsp)")]
    {
        let found = report(&format!(
            "f:\nsubq $40, %rsp\nmovq %xmm0, (%rsp)\nmovss 4(%rsp), %xmm0\n{store}\ncall g\n{load}\naddq $40, %rsp\nret\n"
        ));
        assert_eq!(outline(&found), [("entry sp-24".to_owned(), 1, 1, 0)], "{store}");
    }
}

#[test]
fn the_address_of_outgoing_arguments_or_of_the_frame_hides_no_spill() {
    for passing in
        ["subq $320, %rsp\nmovq %rsp, %rdi\nrep movsq\ncall g\naddq $320, %rsp", "movq %rbp, %rdi\ncall g"]
    {
        let found = report(&format!(
            "f:\npushq %rbp\nmovq %rsp, %rbp\nsubq $16, %rsp\nmovsd %xmm0, -8(%rbp)\n.L2:\n{passing}\n\
             movsd -8(%rbp), %xmm0\nleave\nret\n"
        ));
        assert_eq!(outline(&found), [("entry sp-16".to_owned(), 1, 1, 0)], "{passing}");
    }
}

#[test]
fn a_probe_of_the_stack_is_no_spill() {
    let found = report(
        "f:\nsubq $4096, %rsp\nmovsd %xmm0, 8(%rsp)\ncall g\nsubq $4096, %rsp\norq $0, (%rsp)\ncall g\n\
         subq $8, %rsp\norq $0, 8(%rsp)\nmovsd 4112(%rsp), %xmm0\naddq $8200, %rsp\nret\n",
    );
    assert_eq!(outline(&found), [("entry sp-4088".to_owned(), 1, 1, 0)]);
}

#[test]
fn the_loop_that_probes_a_large_frame_moves_the_stack_all_the_way() {
    let found = report(
        "f:\nleaq -16384(%rsp), %r11\n.LPSRL0:\nsubq $4096, %rsp\norq $0, (%rsp)\ncmpq %r11, %rsp\njne .LPSRL0\n\
         movsd %xmm0, 8(%rsp)\ncall g\nmovsd 8(%rsp), %xmm0\naddq $16384, %rsp\nret\n",
    );
    assert_eq!(outline(&found), [("entry sp-16376".to_owned(), 1, 1, 0)]);
}

#[test]
fn pushes_are_callee_saves_unless_they_align_the_stack_or_pass_arguments() {
    let pushing = "f: # @f\npushq %rbp\nmovq %rsp, %rbp\npushq %rbx\npushq %rbx\npushq %rax\nmovq %rdi, %rbx\n\
                   pushq %rbx\ncallq g\nmovq -8(%rbp), %rbx\nleave\nretq\n";
    let found = report(pushing);
    let lines = |slot: &SlotCost| Vec::from_iter(slot.accesses.iter().map(|access| access.site.line));
    assert_eq!(BTreeSet::from_iter(found.slots.iter().map(lines)), [vec![2, 11], vec![4, 10]].into());
    assert!(spills(&found).is_empty());
    assert_eq!(found.summary.slots, Known::Stated(2));
}

#[test]
fn a_lane_is_no_spill_if_its_register_goes_on_as_data() {
    let slots = |after: &str| {
        let text = format!(
            "k:\nv_writelane_b32 v3, s3, 16\ns_cbranch_execz .LBB0_1\nv_readlane_b32 s4, v3, 16\n.LBB0_1:\n{after}\ns_endpgm\n"
        );
        report(&text).slots.len()
    };
    assert_eq!(slots("v_add_u32_e32 v0, s4, v3"), 0);
    assert_eq!(slots("v_add_u32_e32 v0, s4, v2"), 1);
    assert_eq!(slots("v_mov_b32_e32 v3, 0\nv_add_u32_e32 v0, s4, v3"), 1);
}

#[test]
fn a_gpus_variable_is_no_spill_if_its_address_is_passed_on() {
    let slots = |passing: &str| {
        let text = format!(
            "f:\ns_mov_b32 s33, s32\ns_add_i32 s32, s32, 16\nscratch_store_b32 off, v1, s33 offset:4\n{passing}\n\
             s_swappc_b64 s[30:31], s[0:1]\nscratch_load_b32 v0, off, s33 offset:4\ns_setpc_b64 s[30:31]\n"
        );
        report(&text).slots.len()
    };
    assert_eq!([slots("v_mov_b32_e32 v0, s2"), slots("s_add_i32 s2, s33, 4\nv_mov_b32_e32 v0, s2")], [1, 0]);
}

#[test]
fn a_kernel_may_keep_its_scratch_descriptor_in_any_registers() {
    let slots = |through: &str| {
        let text = format!(
            "k:\ns_add_u32 s20, s20, s10\ns_addc_u32 s21, s21, 0\nbuffer_store_dword v6, off, {through}, 0 offset:4\n\
             v_mov_b32_e32 v6, 0\nbuffer_load_dword v2, off, {through}, 0 offset:4\ns_endpgm\n"
        );
        report(&text).slots.len()
    };
    assert_eq!([slots("s[20:23]"), slots("s[8:11]")], [1, 0]);
}

/// Four bytes an instruction, from this address on.
fn disassembled(start: usize, code: &str) -> String {
    code.lines().enumerate().map(|(at, line)| format!("    {:x}:\t{line}\n", start + 4 * at)).collect()
}

#[test]
fn a_stripped_program_has_its_functions_and_none_of_the_linkers_stubs() {
    let stub =
        |at| format!("{at:016x} <f{at}@plt>:\n{}", disassembled(at, "jmp *0x2fca(%rip)\npush $0x0\njmp 20"));
    let stubs: String = (3..200).map(|number| stub(16 * number)).collect();
    let keeping = "sub $0x18,%rsp\nmovsd %xmm0,0x8(%rsp)\ncall 3000 <.text+0x2000>\nmovsd 0x8(%rsp),%xmm1\nadd $0x18,%rsp\nret";
    // The last one puts its prologue off, and is known by the calls to it.
    let late = format!("jne 3008 <.text+0x2008>\nret\n{keeping}");
    let code =
        [(0x1000, keeping), (0x2000, keeping), (0x3000, &late)].map(|(at, code)| disassembled(at, code));
    let text =
        format!("a.out:     file format elf64-x86-64\n{stubs}0000000000001000 <.text>:\n{}", code.concat());
    let functions = open(&text).unwrap().report().functions;
    let found = Vec::from_iter(functions.iter().map(|each| (each.summary.name.as_str(), each.slots.len())));
    assert_eq!(found, [(".text", 1), ("2000", 1), ("3000", 1)]);
}

#[test]
fn sections_of_data_hold_no_functions() {
    let section = |(name, symbol): (&str, &str)| {
        let code = disassembled(0, "add %al,(%rax)\nmov %rdi,%rax\nret");
        format!("\nDisassembly of section {name}:\n\n0000000000000000 <{symbol}>:\n{code}")
    };
    let sections = [
        (".interp", ".interp"),
        (".text", "f"),
        (".rodata.str1.1", "table"),
        (".relocate", "g"),
        (".debug_info", ".debug_info"),
        (".ARM.attributes", ".ARM.attributes"),
    ];
    let object = format!("a.o:     file format elf64-x86-64\n{}", sections.map(section).concat());
    let document = open(&object.repeat(2)).unwrap();
    let functions = document.report().functions;
    assert_eq!(document.names, ["f", "g", "f", "g"]);
    assert!(functions.iter().all(|each| each.summary.instructions.value() == Some(3)));
    assert!(document.notes.iter().any(|note| note.contains("8 sections")), "{:?}", document.notes);
}

#[test]
fn gccs_call_through_the_plt_is_not_taken_for_a_prompt() {
    let text = stated();
    let calls = text.lines().filter(|line| line.starts_with("\tcall\t") && line.ends_with("@PLT\t#")).count();
    let shown = open(&format!("root@box:~# cat mix.s\n{text}")).unwrap().show(0, None).unwrap();
    let kept = shown.trace.after.instructions().filter(|(_, each)| each.text().contains("@PLT")).count();
    assert!(calls > 0 && kept == calls, "{kept} of {calls}");
}

#[test]
fn a_branch_to_a_label_that_is_not_placed_leaves_the_cost_unknown() {
    let code = disassembled(0, "addi sp, sp, -0x10\nsd a2, 0x8(sp)\njalr a3\nld a1, 0x8(sp)\nadd a0, a0, a1");
    let cost = |branch: &str| {
        let end = disassembled(0x18, "addi sp, sp, 0x10\nret");
        let text =
            format!("a.o:\tfile format elf64-littleriscv\n\n0000000000000000 <f>:\n{code}{branch}{end}");
        report(&text).summary.cost.value()
    };
    assert!(cost("    14:\tbnez a0, 0x8 <f+0x8>\n").is_some());
    assert_eq!(cost("    14:\tbnez a0, 0x14 <f+0x14>\n\t\t0000000000000014:  R_RISCV_BRANCH\t.L0 \n"), None);
}

/// Of a function whose rows are four bytes apart.
fn of_x86_object(code: &str) -> Report {
    report(&format!("a.o:     file format elf64-x86-64\n\n0000000000000000 <f>:\n{}", disassembled(0, code)))
}

#[test]
fn dropping_a_calls_arguments_is_no_epilogue() {
    let cases = "movsd 0x8(%rsp),%xmm0\ncall *%rbp\njmp 8 <f+0x8>\nadd $0x18,%rsp\nret";
    let loops = |middle: &str| {
        of_x86_object(&format!("sub $0x18,%rsp\nmovsd %xmm0,0x8(%rsp)\n{middle}\njmp *%rax\n{cases}"))
            .loops
            .len()
    };
    assert_eq!(loops("push $0x7\ncall *%rbx\npop %rdx"), 1);
    assert_eq!(loops("call *%rbx\nadd $0x18,%rsp"), 0);
}

#[test]
fn a_loop_that_can_leave_for_another_function_states_no_trips() {
    let trips = |middle: &str| {
        let start = "sub $0x18,%rsp\nmovsd %xmm0,0x8(%rsp)\nmov $0x0,%ebx\ncall *%rbp\naddsd 0x8(%rsp),%xmm0";
        let end = "add $0x1,%ebx\ncmp $0x3e8,%ebx\njne c <f+0xc>\nadd $0x18,%rsp\nret";
        of_x86_object(&format!("{start}\n{middle}\n{end}")).loops[0].trips_from
    };
    assert_eq!(trips("nop"), TripsFrom::Code);
    assert_eq!(trips("ja 900 <f.cold>"), TripsFrom::Guess);
}

#[test]
fn a_function_keeps_its_name_beside_its_sections_label() {
    let headings = "0000000000000000 <_f>:\n0000000000000000 <ltmp0>:";
    let code = disassembled(0, "add x0, x0, #0x1\nret");
    let text = format!("a.o:\tfile format mach-o arm64\n\n{headings}\n{code}");
    assert_eq!(open(&text).unwrap().names, ["_f"]);
}

#[test]
fn a_function_may_have_the_name_of_a_label() {
    let keeping =
        "sub $0x18,%rsp\nmovsd %xmm0,0x8(%rsp)\ncall *%rax\nmovsd 0x8(%rsp),%xmm1\nadd $0x18,%rsp\nret";
    let functions = [(0x1000, "L1"), (0x2000, "L2")];
    let assembly = functions
        .map(|(_, name)| format!(".type {name}, @function\n{name}:\n{keeping}\n.size {name}, .-{name}\n"));
    let disassembly =
        functions.map(|(at, name)| format!("{at:016x} <{name}>:\n{}", disassembled(at, keeping)));
    for text in [assembly.concat(), disassembly.concat()] {
        let functions = open(&text).unwrap().report().functions;
        let found =
            Vec::from_iter(functions.iter().map(|each| (each.summary.name.as_str(), each.slots.len())));
        assert_eq!(found, [("L1", 1), ("L2", 1)], "{text}");
    }
}

#[test]
fn a_tail_call_that_is_not_yet_linked_closes_no_loop() {
    let entry = disassembled(0, "add sp,sp,-16\nfsd fa0,8(sp)");
    let rest = disassembled(8, "jalr a5\nfld fa0,8(sp)\nadd sp,sp,16\nauipc t1,0x0\njr t1 # 14 <.L2+0xc>");
    let found = report(&format!(
        "a.o:     file format elf64-littleriscv\n0000000000000000 <f>:\n{entry}0000000000000008 <.L2>:\n{rest}"
    ));
    assert_eq!(outline(&found), [("entry sp-8".to_owned(), 1, 1, 0)]);
}

#[test]
fn other_syntaxes_are_refused_by_name() {
    for (text, name) in [
        ("TEXT main.sum(SB) /a.go\n  a.go:5\t0x47ae00\t493b6610\tCMPQ SP, 0x10(R14)\n", "Go's"),
        ("\t0x0012 00018 (a.go:6)\tMOVQ\tAX, 8(SP)\n", "Go's"),
        ("keep PROC\n  movsd QWORD PTR x$[rsp], xmm0\n  ret 0\nkeep ENDP\n", "MSVC's"),
        ("G_M000_IG01:\n  sub rsp, 24\n  ret\n", ".NET's"),
        ("section .text\nkeep:\n  sub rsp, 24\n  ret\n", "NASM's"),
        (".text:0000000000001134  movsd [rsp+18h+var_10], xmm0\n", "IDA's"),
    ] {
        let refusal = open(text).err().expect(name);
        assert!(refusal.message.contains(name), "{refusal}");
    }
}

#[test]
fn an_offset_that_cannot_be_read_leaves_the_counts_unknown() {
    let found = report("f:\nsub rsp,28h\nmovsd mmword ptr [rsp+20h],xmm0\ncall g\nmov rax,rbx\nret\n");
    assert_eq!(found.summary.slots, Known::Unknown);
    assert!(found.summary.unknown_because.unwrap().starts_with("At line 3: an offset"));
}

/// How a processor makes a frame, stores, loads, passes an address and calls. `#` stands for an offset.
const SPELLINGS: [[&str; 5]; 3] = [
    ["subq $512, %rsp", "movq %rax, #(%rsp)", "movq #(%rsp), %rcx", "leaq #(%rsp), %rdi", "call g"],
    ["sub sp, sp, 512", "str x0, [sp, #]", "ldr x9, [sp, #]", "add x0, sp, #", "bl g"],
    ["addi sp, sp, -512", "sd a0, #(sp)", "ld t1, #(sp)", "addi a0, sp, #", "call g"],
];

#[test]
fn what_is_kept_across_a_call_is_a_spill_unless_it_is_passed_on_or_belongs_to_the_caller() {
    for seed in 0..150 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let [frame, store, load, pass, call] = SPELLINGS[rng.usize(..SPELLINGS.len())];
        let slots: Vec<usize> = (0..rng.usize(1..12)).map(|slot| 8 * slot).collect();
        let variables: Vec<usize> = (0..rng.usize(..4)).map(|variable| 128 + 8 * variable).collect();
        let mut offsets = [&slots[..], &variables, &[528]].concat();
        let at = |spelling: &str, offset: &usize| spelling.replace('#', &offset.to_string());
        let mut lines = vec!["f:".to_owned(), frame.to_owned()];
        rng.shuffle(&mut offsets);
        lines.extend(offsets.iter().map(|offset| at(store, offset)));
        lines.extend(variables.iter().flat_map(|offset| [at(pass, offset), call.to_owned()]));
        lines.push(call.to_owned());
        rng.shuffle(&mut offsets);
        lines.extend(offsets.iter().map(|offset| at(load, offset)));
        let text = lines.join("\n") + "\nret\n";

        let homes = BTreeSet::from_iter(outline(&report(&text)).into_iter().map(|slot| slot.0));
        assert_eq!(
            homes,
            slots.iter().map(|offset| format!("entry sp-{}", 512 - offset)).collect(),
            "{text}"
        );
    }
}
