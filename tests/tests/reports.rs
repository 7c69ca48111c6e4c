//! The report's answers on functions small enough to work out by hand.

use spillscope_core::Options;
use spillscope_core::engine::{Document, Input};
use spillscope_core::report::{OddityKind, Report, Storage, Summary};

fn report(text: &str) -> Report {
    // No pass by this name exists, so MIR is reported as it stands.
    let options = Options { pass: Some("none".to_owned()), ..Options::default() };
    Document::open(vec![Input::new("", text)], options).unwrap().show(0, None).unwrap().report()
}

/// Each oddity's kind, with the lines that it points at.
fn oddities(text: &str) -> Vec<(OddityKind, Vec<u32>)> {
    report(text)
        .oddities
        .iter()
        .map(|oddity| (oddity.kind, oddity.sites.iter().map(|site| site.line).collect()))
        .collect()
}

/// Stores and reloads, if they are known.
fn counts(summary: &Summary) -> Option<(u32, u32)> {
    summary.store_instructions.value().zip(summary.reload_instructions.value())
}

fn homes(text: &str) -> Vec<(String, u32, u32)> {
    let mut slots = report(text).slots;
    slots.sort_by_key(|slot| slot.index);
    slots.into_iter().map(|slot| (slot.home, slot.store_instructions, slot.reload_instructions)).collect()
}

#[test]
fn cost_follows_branch_probabilities_through_a_nest_of_loops() {
    let report = report(
        "# RUN: llc -mtriple=aarch64
bb.0:
  successors: %bb.1
  STRXui $x0, %stack.0, 0 :: (store (s64) into %stack.0)
bb.1:
  successors: %bb.2
bb.2:
  successors: %bb.2(9), %bb.3(1)
  $x1 = LDRXui %stack.0, 0 :: (load (s64) from %stack.0)
bb.3:
  successors: %bb.1(3), %bb.4(1)
bb.4:
  RET_ReallyLR
",
    );
    let frequencies: Vec<f64> = report.blocks.iter().map(|block| block.frequency.round()).collect();
    assert_eq!(frequencies, [1.0, 4.0, 40.0, 4.0, 1.0]);
    let slot = &report.slots[0];
    assert_eq!(
        (slot.cost.round(), slot.loop_depth, slot.bytes, &slot.lifetime[..]),
        (41.0, 2, 8, &[(0, 1)][..])
    );
    assert!(!report.guessed_frequencies);
}

#[test]
fn pressure_before_allocation_counts_the_live_parts_of_tuples_and_the_inputs_of_phis() {
    let report = report(
        "bb.0:
  %0:vreg_128 = IMPLICIT_DEF
  %1:vgpr_32 = V_ADD_F32_e32 %0.sub0, %0.sub1, implicit $exec
  %2:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
bb.1:
  %3:vgpr_32 = PHI %2, %bb.0
  S_ENDPGM 0, implicit %0.sub3, implicit %3
",
    );
    let [vgprs] = &report.pressure[..] else { panic!("{:?}", report.pressure) };
    assert_eq!((vgprs.class, &vgprs.registers[..], vgprs.peak.line), ("VGPR", &[4, 3, 2, 2, 2][..], 2));
    assert_eq!(
        vgprs.live_at_peak.iter().map(|live| (&*live.name, live.registers)).collect::<Vec<_>>(),
        [("%0", 4)]
    );
}

#[test]
fn the_limit_says_where_it_comes_from() {
    let limit = |attributes: &str| {
        let text = format!(
            "--- |\n  target triple = \"amdgcn-amd-amdhsa\"\n  define amdgpu_kernel void @f() \"target-cpu\"=\"gfx900\" {attributes} {{ ret void }}\n...\n\
             ---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0, implicit $vgpr50\n...\n"
        );
        let mut report = report(&text);
        (report.pressure.remove(0).limit.unwrap(), report.summary.known_occupancy().unwrap().clone())
    };
    for (attributes, registers, reason) in [
        ("", 64, "no launch bounds"),
        (r#""amdgpu-flat-work-group-size"="1,512""#, 128, "up to 512 threads"),
        (r#""amdgpu-waves-per-eu"="8""#, 32, "amdgpu-waves-per-eu"),
        (r#""amdgpu-num-vgpr"="52""#, 52, "amdgpu-num-vgpr"),
    ] {
        let (limit, _) = limit(attributes);
        assert!(limit.registers == registers && limit.reason.contains(reason), "{limit:?}");
    }
    let (_, occupancy) = limit("");
    assert!(occupancy.waves == 4 && occupancy.explanation.starts_with("3 VGPRs fewer"), "{occupancy:?}");
}

#[test]
fn a_reload_is_needless_only_while_the_register_is_untouched() {
    let around = |middle: &str| {
        oddities(&format!(
            "str x8, [sp, #8] // 8-byte Spill\n{middle}\nldr x9, [sp, #8] // 8-byte Reload\nret\n"
        ))
    };
    assert_eq!(around("add x1, x8, #1"), [(OddityKind::RedundantReload, vec![3])]);
    for clobber in ["add w8, w1, #1", "bl g", "ldp x1, x8, [x2]"] {
        assert_eq!(around(clobber), [], "{clobber}");
    }
}

#[test]
fn a_store_is_dead_unless_some_path_reads_it() {
    let then = |rest: &str| oddities(&format!("movq %rax, 8(%rsp) # 8-byte Spill\ncallq g\n{rest}\nretq\n"));
    assert_eq!(then("movq 16(%rsp), %rax"), [(OddityKind::DeadStore, vec![1])]);
    assert_eq!(then("pushq %rbx\nmovq 16(%rsp), %rax"), []);
    assert_eq!(then("je .LBB0_1\nretq\n.LBB0_1:\naddq 8(%rsp), %rax # 8-byte Folded Reload"), []);
}

#[test]
fn a_store_under_another_execution_mask_does_not_replace_the_first() {
    let store = "scratch_store_b32 off, v1, off ; 4-byte Folded Spill";
    let text = format!(
        "{store}\ns_not_b32 exec_lo, exec_lo\n{store}\ns_mov_b32 exec_lo, -1\nscratch_load_b32 v1, off, off ; 4-byte Folded Reload\ns_endpgm\n"
    );
    assert_eq!(oddities(&text), []);
}

#[test]
fn a_reload_is_invariant_unless_its_loop_stores() {
    let with = |end: &str| {
        oddities(&format!(
            "sd a0, 8(sp) # 8-byte Folded Spill\n.LBB0_1:\nld a1, 8(sp) # 8-byte Folded Reload\n{end}\nbnez a1, .LBB0_1\nret\n"
        ))
    };
    assert_eq!(with("addi a1, a1, 1"), [(OddityKind::InvariantReload, vec![3])]);
    assert_eq!(with("sd a2, 8(sp) # 8-byte Folded Spill"), []);
}

#[test]
fn a_private_array_is_no_spill() {
    let text =
        "f: ; @f\nscratch_store_dword v0, v1, off offset:16\nscratch_load_dword v2, v3, off\ns_endpgm\n";
    assert_eq!(
        (report(text).summary.slots.value(), oddities(text)),
        (Some(0), vec![(OddityKind::PrivateArray, vec![2])])
    );
    let mir = "name: f\nstack:\n  - { id: 0, name: table, size: 256 }\nbody: |\n  bb.0:\n    $vgpr0 = V_MOV_B32_e32 %stack.0.table, implicit $exec\n";
    assert_eq!(report(mir).oddities[0].message, "%stack.0.table takes 256 bytes of scratch.");
}

#[test]
fn a_far_offset_is_followed_through_its_register_and_scaled_by_the_wave() {
    let text = "\
s_add_i32 s4, s32, 0x40000
buffer_store_dword v1, off, s[0:3], s4 offset:4 ; 4-byte Folded Spill
s_add_i32 s4, s32, 0x40100
buffer_load_dword v2, off, s[0:3], s4 ; 4-byte Folded Reload
s_setpc_b64 s[30:31]
";
    assert_eq!(homes(text), [("s32+4100".to_owned(), 1, 1)]);
}

#[test]
fn the_stack_pointer_and_the_frame_pointer_reach_the_same_slot() {
    let text = "\
stp x29, x30, [sp, #-16]! // 16-byte Folded Spill
mov x29, sp
sub sp, sp, #32
str x0, [sp, #24] // 8-byte Spill
ldur x1, [x29, #-8] // 8-byte Folded Reload
add sp, sp, #32
ldp x29, x30, [sp], #16 // 16-byte Folded Reload
ret
";
    assert_eq!(homes(text), ["entry sp-24", "entry sp-16", "entry sp-8"].map(|home| (home.to_owned(), 1, 1)));
    let report = report(text);
    assert_eq!(
        (
            report.summary.store_instructions.value().unwrap(),
            report.slots.iter().filter(|slot| slot.callee_saved).count()
        ),
        (2, 2)
    );
}

#[test]
fn lanes_are_followed_into_another_register_and_the_programs_own_are_left_out() {
    let text = "\
v_writelane_b32 v40, s4, 3
scratch_store_dword off, v40, off ; 4-byte Folded Spill
v_readlane_b32 s0, v7, 63
scratch_load_dword v41, off, off ; 4-byte Folded Reload
v_readlane_b32 s5, v41, 3
s_endpgm
";
    assert_eq!(homes(text), [("scratch+0".to_owned(), 1, 1), ("v40[3]".to_owned(), 1, 1)]);
}

#[test]
fn a_copy_to_an_otherwise_unused_agpr_is_a_spill() {
    let text = "v_accvgpr_write_b32 a9, v1 ;  Reload Reuse\nv_mov_b32_e32 v1, 0\nv_accvgpr_read_b32 v1, a9 ;  Reload Reuse\ns_endpgm\n";
    assert_eq!(
        (homes(text), report(text).slots[0].storage),
        (vec![("a9".to_owned(), 1, 1)], Storage::Register)
    );
}

#[test]
fn a_spill_shows_its_source_line() {
    let text =
        ".file 1 \"/src\" \"lib/k.c\"\nf:\n.loc 1 12 3\nnop\n.loc 1 0 0\nstr x0, [sp] // 8-byte Spill\nret\n";
    assert_eq!(report(text).slots[0].accesses[0].site.source.as_deref(), Some("k.c:12"));
}

#[test]
fn an_address_that_cannot_be_followed_is_counted_and_raises_no_false_alarm() {
    let vector = |operation: &str| format!("csrr a0, vlenb\nadd a0, sp, a0\n{operation}\n");
    let text = vector("vs1r.v v8, (a0) # Unknown-size Folded Spill")
        + "call g\n"
        + &vector("vl1r.v v8, (a0) # Unknown-size Folded Reload")
        + "ld a1, %lo(x)(a0) # 8-byte Folded Reload\nret\n";
    let summary = report(&text).summary;
    assert_eq!((counts(&summary), summary.slots.value(), oddities(&text)), (Some((1, 2)), None, vec![]));
}

#[test]
fn a_label_in_inline_assembly_starts_no_function() {
    let text = ".globl f // -- Begin function f\nf:\nstr x0, [sp] // 8-byte Spill\nagain:\nldr x0, [sp] // 8-byte Reload\nret\n// -- End function\n";
    assert_eq!(homes(text), [("entry sp+0".to_owned(), 1, 1)]);
}

#[test]
fn assembly_for_an_unknown_processor_is_refused_rather_than_shown_without_spills() {
    let refusal = Document::open(
        vec![Input::new("", "f:\nstd 30, -16(1) # 8-byte Folded Spill\nblr\n")],
        Options::default(),
    );
    assert!(refusal.err().unwrap().message.contains("PowerPC"));
}

#[test]
fn a_mips_double_takes_two_registers_where_they_are_32_bits_wide() {
    let peak = |code: &str| {
        let report =
            report(&format!("# RUN: llc -mtriple=mips\n---\nname: f\nbody: |\n  bb.0:\n    {code}\n"));
        report.pressure[0].registers.iter().copied().max()
    };
    assert_eq!(peak("RetRA implicit $d1, implicit $f1"), Some(3));
    assert_eq!(peak("RetRA implicit $d1_64, implicit $f1"), Some(1));
    assert_eq!(peak("%0:afgr64 = IMPLICIT_DEF"), Some(2));
}

#[test]
fn a_slot_has_the_size_of_its_object_where_both_halves_name_offset_zero() {
    let store =
        |offset| format!("    SCRATCH_STORE_DWORD_ST $vgpr0, {offset}, 0 :: (store (s32) into %stack.0)\n");
    let head = "name: f\nstack:\n  - { id: 0, type: spill-slot, size: 8 }\nbody: |\n  bb.0:\n";
    let report = report(&format!("{head}{}{}", store(0), store(4)));
    assert_eq!((report.slots[0].bytes, report.summary.memory_bytes.value()), (8, Some(8)));
}

#[test]
fn a_lowered_slot_is_at_home_in_the_frame() {
    let text = "# RUN: llc -mtriple=aarch64\nbb.0:\n  STRXui $x0, %stack.0, 0 :: (store (s64) into %stack.0)\n  RET_ReallyLR\n";
    let lowered = Document::open(vec![Input::new("", text)], Options::default()).unwrap().report();
    assert_eq!([&report(text).slots[0].home, &lowered.functions[0].slots[0].home], ["%stack.0", "frame-8"]);
}

#[test]
fn before_allocation_what_will_spill_does_not_lower_the_occupancy() {
    // As Triton writes it, with the GPU in the triple.
    let report = report(
        r#"--- |
  target triple = "amdgpu9.42-amd-amdhsa"
  define amdgpu_kernel void @f() "amdgpu-waves-per-eu"="8,8" "amdgpu-agpr-alloc"="0" { ret void }
...
---
name: f
body: |
  bb.0:
    %0:vreg_1024 = IMPLICIT_DEF
    %1:vreg_1024 = IMPLICIT_DEF
    %2:vreg_1024 = IMPLICIT_DEF
    S_ENDPGM 0, implicit %0, implicit %1, implicit %2
...
"#,
    );
    let vgprs = &report.pressure[0];
    assert_eq!((vgprs.registers[3], vgprs.limit.as_ref().unwrap().registers), (96, 64));
    assert_eq!(report.summary.known_occupancy().unwrap().waves, 8);
}

#[test]
fn an_unknown_gpu_gets_its_spills_counted_and_no_occupancy() {
    let on = |gpu: &str| {
        let text =
            format!(".amdgcn_target \"amdgcn-amd-amdhsa--{gpu}\"\nf:\nv_writelane_b32 v1, s0, 0\ns_endpgm\n");
        let summary = report(&text).summary;
        (summary.store_instructions.value().unwrap(), summary.known_occupancy().is_some())
    };
    assert_eq!([on("gfx1201"), on("gfx1900")], [(1, true), (1, false)]);
}

#[test]
fn a_clause_with_no_comment_holds_spills_if_their_addresses_or_the_metadata_say_so() {
    let with = |spilled: u32, other: &str| {
        let text = format!(
            "f:
scratch_store_b32 off, v1, off ; 4-byte Folded Spill
s_clause 0x1
scratch_store_b32 off, v2, off offset:4
scratch_store_b32 off, v3, off offset:8
{other}
s_clause 0x2
scratch_load_b32 v1, off, off
scratch_load_b32 v2, off, off offset:4
scratch_load_b32 v3, off, off offset:8
s_endpgm
.amdgpu_metadata
amdhsa.kernels:
  - .args:
    .name: f
    .vgpr_spill_count: {spilled}
"
        );
        counts(&report(&text).summary)
    };
    assert_eq!(with(1, ""), Some((1, 1)));
    assert_eq!(with(3, ""), Some((3, 3)));
    assert_eq!(with(2, "scratch_load_b32 v3, off, off offset:8"), Some((2, 2)));
    assert_eq!(with(2, ""), None);
}

#[test]
fn arm_lists_of_registers_move_the_stack_pointer_and_reload_several_slots() {
    let text = "push {r4, lr}\nsub sp, #8\nstr r0, [sp] @ 4-byte Spill\nstr r1, [sp, #4] @ 4-byte Spill\n\
                add.w lr, sp, #0\nldm.w lr, {r0, r1} @ 8-byte Folded Reload\npop {r4, pc}\n";
    assert_eq!(homes(text), ["entry sp-16", "entry sp-12"].map(|home| (home.to_owned(), 1, 1)));
}

#[test]
fn codeview_gives_source_lines_too() {
    let text = ".cv_file 1 \"C:\\\\src\\\\k.c\" \"00FF\" 1\nf:\n.cv_loc 0 1 12 0\nstr x0, [sp] // 8-byte Spill\nret\n";
    assert_eq!(report(text).slots[0].accesses[0].site.source.as_deref(), Some("k.c:12"));
}
