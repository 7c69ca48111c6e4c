//! What is known and unknown of a listing, on inputs that are easy to get wrong.

use spillscope_core::Options;
use spillscope_core::engine::{Document, Input};
use spillscope_core::report::{Basis, Known, Report, Table};
use spillscope_core::view::View;
use spillscope_tests::{path, read};

fn case(name: &str) -> String {
    read(&path(&format!("cases/reports/{name}")))
}

fn document(text: &str) -> Document {
    Document::open(vec![Input::new("", text)], Options::default()).unwrap()
}

fn pair(old: &str, new: &str) -> Document {
    Document::open(vec![Input::new("old.s", old), Input::new("new.s", new)], Options::default()).unwrap()
}

fn report(text: &str) -> Report {
    document(text).report().functions.remove(0)
}

/// Slots, stores and reloads.
fn counts(report: &Report) -> [Option<u32>; 3] {
    let summary = &report.summary;
    [summary.slots, summary.store_instructions, summary.reload_instructions].map(Known::value)
}

/// A function of clang's for AArch64 that reloads one slot this often.
fn reloading(name: &str, reloads: usize) -> String {
    let reloads = "ldr x1, [sp, #8] // 8-byte Reload\n".repeat(reloads);
    format!("{name}: // @{name}\nstr x0, [sp, #8] // 8-byte Spill\n{reloads}ret\n")
}

/// A kernel for gfx900 that uses this many VGPRs.
fn kernel(name: &str, vgprs: u32) -> String {
    format!("{name}: ; @{name}\nv_mov_b32_e32 v{}, 0\ns_endpgm\n", vgprs - 1)
}

const GFX900: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n";

/// For a processor whose spills are not inferred.
const UNCOMMENTED: &str = ".text\nkeep:\nstr r0, [sp, #4]\nbl g\nldr r0, [sp, #4]\nbx lr\n";

#[test]
fn without_comments_or_inference_every_count_is_unknown() {
    let document = document(UNCOMMENTED);
    assert_eq!(document.spill_count(0), Known::Unknown);
    let view = View::new(document.show(0, None).unwrap().into());
    assert!(view.summary().ends_with("an unknown number of slots."), "{}", view.summary());
    let module = document.report();
    assert!(module.notes[0].contains("line 2: keep has none of LLVM's comments"), "{:?}", module.notes);
    let report = &module.functions[0];
    assert_eq!((counts(report), report.summary.cost), ([None; 3], Known::Unknown));
    assert!(report.blocks.iter().all(|block| block.cost == Known::Unknown));
    let json = serde_json::to_value(&report.summary).unwrap();
    assert!(json["cost"].is_null() && json["slots"].is_null() && json["basis"]["counts"] == "unknown");
    let csv = Table::of_functions(std::slice::from_ref(&report.summary)).csv();
    assert_eq!(csv.matches("\"unknown\"").count(), 8, "{csv}");
}

#[test]
fn with_llvms_comments_a_function_may_have_no_spills() {
    let report = report("f: # @f\nmovq %rdi, 8(%rsp)\nretq\n");
    assert_eq!((counts(&report), report.summary.slots.basis()), ([Some(0); 3], Basis::Stated));
}

#[test]
fn an_unknown_count_is_no_gain_and_no_loss() {
    let clang =
        "keep: # @keep\nmovsd %xmm0, (%rsp) # 8-byte Spill\nmovsd (%rsp), %xmm0 # 8-byte Reload\nretq\n";
    for document in [pair(clang, UNCOMMENTED), pair(UNCOMMENTED, clang)] {
        let change = document.comparison(0);
        assert!(change.cost_change == Known::Unknown && !change.costs_less() && !change.costs_more());
    }
}

#[test]
fn a_function_that_one_build_lacks_is_no_gain_and_no_loss() {
    let old = reloading("gone", 9) + &reloading("better", 3) + &reloading("same", 20);
    let new = reloading("added", 9) + &reloading("same", 20) + &reloading("better", 1);
    let document = pair(&old, &new);
    let ranked: Vec<_> =
        document.comparisons().into_iter().map(|each| (each.name, each.cost_change.value())).collect();
    let expected = [("same", Some(0.0)), ("better", Some(-2.0)), ("added", None), ("gone", None)];
    assert_eq!(ranked, expected.map(|(name, change)| (name.to_owned(), change)));
    assert_eq!(document.names[document.first_function()], "better");
}

#[test]
fn two_builds_open_on_a_loss_of_occupancy_and_can_be_swapped_against_their_names() {
    let build = |vgprs| format!("{GFX900}{}{}", kernel("same", 8), kernel("heavier", vgprs));
    let mut document = pair(&build(24), &build(64));
    assert_eq!(document.names[document.first_function()], "heavier");
    let worst = document.comparisons().remove(0);
    assert_eq!((worst.name.as_str(), worst.waves_lost()), ("heavier", Some(6)));

    document.swap();
    assert_eq!(document.comparison(1).waves_lost(), Some(-6));
    let reopened = self::document(&document.show(1, None).unwrap().export()).show(0, None).unwrap();
    assert_eq!(reopened.titles, ["new.s", "old.s"]);
}

#[test]
fn two_builds_that_do_not_spill_open_on_the_function_that_differs() {
    let build = |step| format!(".text\nf:\naddl $1, %eax\nret\ng:\naddl ${step}, %eax\nret\n");
    assert_eq!(pair(&build(1), &build(2)).first_function(), 1);
}

#[test]
fn the_chosen_processor_applies_to_assembly_and_stays_with_its_trace() {
    let options = Options { cpu: Some("gfx90a".to_owned()), ..Options::default() };
    let text = format!("{GFX900}{}", kernel("k", 64));
    let waves = |report: Report| report.summary.known_occupancy().unwrap().waves;
    let chosen =
        Document::open(vec![Input::new("", text.as_str())], options.clone()).unwrap().show(0, None).unwrap();
    assert_eq!([report(&text), chosen.report(), report(&chosen.export())].map(waves), [4, 8, 8]);

    let trace = Document::open(vec![Input::new("", chosen.export())], options).unwrap();
    assert!(trace.report().notes.iter().any(|note| note.contains("the options are ignored")));
}

#[test]
fn scalable_vectors_are_counted_and_have_one_slot_each() {
    assert_eq!(counts(&report(&case("riscv-vectors.s")))[1..], [Some(3); 2]);
    let saves = report(&case("sve-saves.s"));
    // Besides the saves, `z0` is kept across the call.
    assert_eq!(counts(&saves)[0], Some(31));
    assert_eq!(saves.slots.iter().filter(|slot| slot.callee_saved).count(), 30);
}

#[test]
fn an_accumulator_is_one_slot_of_its_own() {
    let mut bytes: Vec<u32> =
        report(&case("mips-accumulator.s")).slots.iter().map(|slot| slot.bytes).collect();
    bytes.sort_unstable();
    assert_eq!(bytes, [8, 16]);
}

#[test]
fn processors_that_are_not_read_are_refused_by_name() {
    let loongarch = "f: # @f\naddi.d $sp, $sp, -16\nst.d $ra, $sp, 8 # 8-byte Folded Spill\nret\n";
    for (text, name) in [(case("hexagon.s").as_str(), "Hexagon"), (loongarch, "LoongArch")] {
        let refusal = Document::open(vec![Input::new("", text)], Options::default()).err().unwrap();
        assert!(refusal.message.contains(name), "{refusal}");
    }
}

#[test]
fn padding_a_dollar_and_metadata_hide_no_function() {
    assert_eq!(document(&case("patchable-entry.s")).names, ["one", "two"]);
    assert_eq!(document(&(reloading("f", 1) + &reloading("$g", 1))).names, ["f", "$g"]);
    let two = document(&case("two-gpus.s"));
    let cpus: Vec<_> =
        (0..two.names.len()).map(|at| two.show(at, None).unwrap().config().cpu.value.clone()).collect();
    assert!(cpus.len() == 2 && cpus[0] != cpus[1], "{cpus:?}");
}

#[test]
fn an_excerpt_has_the_loops_of_its_comments_and_no_claim_about_the_rest() {
    let excerpt = report(&case("excerpt-loop.s"));
    assert!(excerpt.summary.is_excerpt && excerpt.oddities.is_empty(), "{excerpt:?}");
    assert!(excerpt.slots.len() == 2 && excerpt.slots.iter().all(|slot| slot.loop_depth == 2));
    let prologue = report("f: // @f\nsub sp, sp, #32\nstr x0, [sp, #8] // 8-byte Spill\nmov x1, x0\n");
    assert!(prologue.summary.is_excerpt && prologue.oddities.is_empty(), "{prologue:?}");
}

#[test]
fn occupancy_is_llcs_and_rounds_lds_up_to_its_blocks() {
    for (name, waves) in [
        ("occupancy-mesa.s", 2),
        ("occupancy-cu-mode.s", 15),
        ("occupancy-unused-vcc.mir", 10),
        ("occupancy-lds-granule.s", 4),
    ] {
        let occupancy = report(&case(name)).summary.known_occupancy().unwrap().clone();
        assert_eq!((occupancy.waves, occupancy.counted_waves), (waves, waves), "{name}");
        assert_eq!(occupancy.explanation.contains("LLVM counts 5 waves"), name.contains("granule"), "{name}");
        assert_eq!(occupancy.explanation.contains("holds only 14"), name.contains("cu-mode"), "{name}");
    }
}

#[test]
fn allocation_does_not_raise_the_pressure() {
    let log = document(&case("x86-pressure.log"));
    let peak = |pass| {
        let report = log.show(0, Some(pass)).unwrap().report();
        let class = report.pressure.iter().find(|pressure| pressure.class == "GPR").unwrap();
        class
            .registers
            .iter()
            .zip(&class.spilled_registers)
            .map(|(held, spilled)| held + spilled)
            .max()
            .unwrap()
    };
    let peaks: Vec<u32> = (0..log.passes(0).len()).map(peak).collect();
    assert!(peaks.len() > 1 && peaks.iter().all(|&peak| peak == 22), "{peaks:?}");
}

#[test]
fn skipped_text_is_noted_by_line() {
    let stray = document("f: // @f\nmov x0, x1\n<<< what is this >>>\nret\n");
    assert!(stray.notes[0].starts_with("At line 3: `<<< what is this >>>`"), "{:?}", stray.notes);

    let gpu = document(&format!("\n{}{}", GFX900.replace("900", "1900"), kernel("k", 8)));
    assert!(gpu.notes[0].starts_with("At line 2: gfx1900 is not a GPU"), "{:?}", gpu.notes);

    let lone = document("f: // @f\nmov x0, x1\n// 8-byte Spill\n// 8-byte Reload\nret\n").report();
    assert!(
        lone.notes[0].starts_with("At line 3: in f, a spill comment matches no access"),
        "{:?}",
        lone.notes
    );
    assert!(lone.notes[0].ends_with("Other such lines: 4."));
    assert_eq!(counts(&lone.functions[0]), [None; 3]);
}

#[test]
fn a_delay_slot_takes_the_comment_of_its_branch_or_its_address_decides() {
    let with = |comment: &str| {
        let text = format!(
            "f: # @f\naddiu $sp, $sp, -32\nsw $4, 16($sp) # 4-byte Folded Spill\njal g {comment}\nsw $5, 20($sp)\n\
             jal g\nlw $4, 16($sp)\nlw $2, 20($sp) # 4-byte Folded Reload\njr $ra\naddiu $sp, $sp, 32\n"
        );
        counts(&report(&text))
    };
    assert_eq!([with(""), with("# 4-byte Folded Spill")], [[Some(2); 3]; 2]);
}

#[test]
fn a_windows_handler_reaches_the_slots_of_its_function() {
    let text = "f: # @f\npushq %rbp\nsubq $48, %rsp\nleaq 48(%rsp), %rbp\nmovq %rcx, -8(%rbp) # 8-byte Spill\ncallq g\n\
                .LBB0_1:\naddq $48, %rsp\npopq %rbp\nretq\n\"?catch$2@?0?f@4HA\":\n.LBB0_2:\nmovq %rdx, 16(%rsp)\npushq %rbp\n\
                subq $32, %rsp\nleaq 48(%rdx), %rbp\nmovq -8(%rbp), %rcx # 8-byte Reload\ncallq h\naddq $32, %rsp\npopq %rbp\nretq\n";
    // The other slot is the save of rbp.
    assert_eq!((document(text).names.len(), counts(&report(text))), (1, [Some(2); 3]));
}

#[test]
fn a_lane_that_stages_values_for_memory_is_not_the_costliest_spill() {
    let staged = |offset| {
        format!(
            "scratch_store_dword off, v0, off offset:64\nv_writelane_b32 v0, s4, 0\n\
             scratch_store_dword off, v0, off offset:{offset} ; 4-byte Folded Spill\nscratch_load_dword v0, off, off offset:64\n"
        )
    };
    let report = report(&format!("k: ; @k\n{}{}{}s_endpgm\n", staged(0), staged(4), staged(8)));
    let slots: Vec<_> = report.slots.iter().map(|slot| (slot.staging, slot.store_instructions)).collect();
    assert_eq!(slots, [(false, 1), (false, 1), (false, 1), (true, 3)]);
    assert_eq!(report.summary.worst_slot_cost.value(), Some(1.0));
}

#[test]
fn spills_that_may_have_been_outlined_are_unknown() {
    let caller = "f: // @f\nstr x0, [sp, #8] // 8-byte Spill\nbl OUTLINED_FUNCTION_1\nldr x1, [sp, #8] // 8-byte Reload\nret\n";
    let with = |code: &str| format!("{caller}OUTLINED_FUNCTION_1: // @OUTLINED_FUNCTION_1\n{code}\nret\n");
    assert_eq!(counts(&report(&with("ldr x2, [x0, #8]"))), [Some(1); 3]);
    for text in [with("ldr x2, [sp, #8]"), with("ldur x2, [x29, #-8]"), caller.to_owned()] {
        let module = document(&text).report();
        assert!(module.functions.iter().all(|each| counts(each) == [None; 3]), "{text}");
        assert!(module.notes[0].contains("line 3: in f, outlined code"), "{:?}", module.notes);
    }
    let mir =
        "name: f\nbody: |\n  bb.0:\n    $x0 = ADDXri $x0, 1, 0\n    TCRETURNdi @OUTLINED_FUNCTION_0, 0\n";
    assert_eq!(counts(&report(mir)), [None; 3]);
}

#[test]
fn a_comment_that_a_terminal_cut_or_wrapped_leaves_the_counts_unknown() {
    let comment = "8-byte Folded Spill";
    for at in 0..comment.len() {
        let (start, end) = comment.split_at(at);
        let cut = format!("f: # @f\nmovq %rdi, 8(%rsp) # {start}\n");
        assert_eq!(counts(&report(&format!("{cut}{end}\nretq\n"))), [None; 3], "{start}");
        assert!(at < 2 || counts(&report(&format!("{cut}retq\n"))) == [None; 3], "{start}");
    }
}

#[test]
fn lines_that_were_left_out_make_an_excerpt_which_is_no_gain() {
    let whole = reloading("f", 3);
    for gap in ["...", "// ...", "[... 40 lines ...]", "…"] {
        let text = whole.replacen("ldr x1, [sp, #8] // 8-byte Reload", gap, 1).replace("ldr x1", "ldr x0");
        let text = text.replacen("ldr x0, [sp, #8] // 8-byte Reload\n", "", 1);
        let excerpt = report(&text);
        assert!(excerpt.summary.is_excerpt && excerpt.oddities.is_empty(), "{text}");
        assert_eq!(pair(&whole, &text).comparison(0).cost_change, Known::Unknown);
    }
}

#[test]
fn no_store_is_dead_in_an_excerpt_of_mir_or_of_a_dump() {
    let store = "STRXui $x0, %stack.0, 0 :: (store (s64) into %stack.0)\n";
    let dump = format!(
        "# Machine code for function f: NoVRegs\nFrame Objects:\n  fi#0: size=8, align=8\nbb.0:\n  {store}"
    );
    for text in [store, &dump] {
        let excerpt = report(text);
        assert!(excerpt.summary.is_excerpt && excerpt.oddities.is_empty(), "{excerpt:?}");
        assert_eq!(counts(&excerpt), [Some(1), Some(1), Some(0)]);
    }
    assert_eq!(report(&format!("{dump}# End machine code for function f.\n")).oddities.len(), 1);
}

#[test]
fn a_diffs_hunks_are_excerpts_of_the_functions_that_they_are_in() {
    let changes = |heading: &str| {
        let diff = format!(
            "@@ -1,4 +1,4 @@\n \t.globl f // -- Begin function f\n f: // @f\n-\tmov x0, x1\n+\tmov x0, x2\n\
             @@ -50,2 +50,3 @@{heading}\n \tstr x0, [sp] // 8-byte Spill\n+\tldr x1, [sp] // 8-byte Reload\n \tret\n"
        );
        let changes = document(&diff).comparisons();
        assert!(changes.iter().all(|each| each.after.as_ref().unwrap().is_excerpt), "{changes:?}");
        Vec::from_iter(
            changes.iter().map(|each| format!("{} {}", each.name, each.cost_change.value().unwrap())),
        )
    };
    assert_eq!(changes(" f: // @f"), ["f 1"]);
    assert_eq!(changes(" g: // @g"), ["g 1", "f 0"]);
    assert_eq!(changes(""), ["from line 6 1", "f 0"]);
}

#[test]
fn a_function_before_allocation_is_no_gain() {
    let early =
        "name: f\nbody: |\n  bb.0:\n    %0:gpr64 = COPY $x0\n    $x0 = ADDXrr %0, %0\n    RET_ReallyLR\n";
    assert_eq!(counts(&report(early)), [None; 3]);
    assert_eq!(pair(&reloading("f", 1), early).comparison(0).cost_change, Known::Unknown);
}

#[test]
fn guessed_frequencies_are_not_compared_with_those_of_mir() {
    let log = case("x86-pressure.log");
    let assembly = "nested: # @nested\n.LBB0_1:\nmovq %rdi, 8(%rsp) # 8-byte Spill\nmovq 8(%rsp), %rax # 8-byte Reload\njne .LBB0_1\nretq\n";
    let document = pair(&log, assembly);
    assert_eq!(document.comparison(0).cost_change, Known::Unknown);
    assert!(document.notes[0].contains("branch probabilities"), "{:?}", document.notes);
}

#[test]
fn assembly_with_nothing_typical_is_not_called_another_processors() {
    let error =
        Document::open(vec![Input::new("", "\t.text\nf:\n\tnop\n")], Options::default()).err().unwrap();
    assert!(error.message.contains("too little here is typical"), "{error}");
}

#[test]
fn a_loop_ends_at_a_return_whose_blocks_comment_was_filtered_out() {
    for exit in ["retq", "jmp g # TAILCALL"] {
        let cost = |comment: &str| {
            let code =
                format!(".LBB0_1:\nmovq 8(%rsp), %rax # 8-byte Reload\njne .LBB0_1\n{comment}\n{exit}");
            report(&format!("f: # @f\nmovq %rdi, 8(%rsp) # 8-byte Spill\n{code}\n")).summary.cost
        };
        assert_eq!([cost(""), cost("# %bb.2:")], [Known::Inferred(33.0); 2]);
    }
}

#[test]
fn a_label_that_a_compiler_made_up_starts_no_function_and_hides_no_loop() {
    for label in ["f.__part.1", "f.cold"] {
        let text = format!(
            "f: # @f\nmovq %rdi, 8(%rsp) # 8-byte Spill\njmp {label}\n\
             {label}:\nmovq 8(%rsp), %rax # 8-byte Reload\njne {label}\nretq\n"
        );
        assert_eq!(report(&text).summary.cost, Known::Inferred(33.0), "{label}");
    }
    let mach_o = "_f: @ @f\nstr r0, [sp] @ 4-byte Spill\nLPC0_0:\nldr r1, [sp] @ 4-byte Reload\nbx lr\n";
    assert_eq!(counts(&report(mach_o)), [Some(1); 3]);
}

#[test]
fn a_kernels_own_lane_write_is_no_spill_if_its_metadata_counts_none() {
    for stated in [0, 1] {
        let text = format!(
            "{GFX900}k: ; @k\nv_writelane_b32 v3, s3, 16\nv_readlane_b32 s4, v3, 16\ns_endpgm\n\
             .amdgpu_metadata\n---\namdhsa.kernels:\n  - .args: []\n    .name: k\n    .sgpr_spill_count: {stated}\n    .symbol: k.kd\n...\n.end_amdgpu_metadata\n"
        );
        assert_eq!(counts(&report(&text)), [Some(stated); 3]);
    }
}

#[test]
fn the_code_is_believed_where_one_kind_of_comment_was_filtered_out() {
    let counting = "f: # @f\nsubq $24, %rsp\nmovq %rdi, (%rsp) # 8-byte Spill\nmovl $9, 8(%rsp) # 4-byte Folded Spill\n\
                    .LBB0_1:\nmovq (%rsp), %rdi # 8-byte Reload\ncallq g\ndecl 8(%rsp) # 4-byte Folded Spill\n\
                    jne .LBB0_1\naddq $24, %rsp\nretq\n";
    let arm = "f: @ @f\nstr r0, [sp, #4] @ 4-byte Spill\nbl g\nldr r0, [sp, #4] @ 4-byte Reload\nbx lr\n";
    let gpu = "k: ; @k\nscratch_store_dword off, v1, off offset:4 ; 4-byte Folded Spill\n\
               scratch_load_dword v1, off, off offset:4 ; 4-byte Folded Reload\ns_endpgm\n";
    for whole in [counting, arm, gpu, &reloading("f", 2)] {
        for word in ["Spill", "Reload"] {
            let filtered = report(&whole.replace(word, "."));
            assert_eq!(counts(&filtered), counts(&report(whole)), "{word} in {whole}");
            assert_eq!(filtered.summary.store_instructions.basis(), Basis::Inferred);
        }
    }
}
