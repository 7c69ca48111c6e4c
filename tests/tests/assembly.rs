//! The functions and the control flow that are found in assembly, also as Compiler Explorer filters it.

use spillscope_core::Options;
use spillscope_core::engine::{Document, Input};

fn document(text: &str) -> Document {
    Document::open(vec![Input::new("", text)], Options::default()).unwrap()
}

/// By block in layout order, the places of its successors.
fn successors(text: &str) -> Vec<Vec<u32>> {
    let blocks = document(text).show(0, None).unwrap().report().blocks;
    blocks.into_iter().map(|block| block.successors).collect()
}

#[test]
fn a_jump_table_is_followed_in_every_spelling() {
    for (jump, label, entries, end) in [
        ("jmpq *.LJTI0_0(,%rax,8)", ".L", ".quad .LBB0_1\n.quad .LBB0_2", "retq"),
        ("jmp qword ptr [8*rax + .LJTI0_0]", ".L", ".quad .LBB0_1\n.quad .LBB0_2", "ret"),
        ("leaq LJTI0_0(%rip), %rax\njmpq *%rax", "L", ".long L0_0_set_1\n.long L0_0_set_2", "retq"),
        ("tbb [pc, r0]", ".L", ".byte (.LBB0_1-.LCPI0_0)/2\n.byte (.LBB0_2-.LCPI0_0)/2", "bx lr"),
        ("add pc, r1, r0", ".L", ".long .LBB0_1-.LJTI0_0\n.long .LBB0_2-.LJTI0_0", "bx lr"),
        ("addi a1, a1, %pcrel_lo(.LBB0_0)\njr a1", ".L", ".word .LBB0_1\n.word .LBB0_2", "ret"),
    ] {
        let text = format!(
            ".text\nf:\n{label}BB0_0:\n{jump}\n{label}BB0_1:\n{end}\n{label}BB0_2:\n{end}\n{label}JTI0_0:\n{entries}\n"
        );
        assert_eq!(successors(&text), [vec![1, 2], vec![], vec![]], "{jump}");
    }
}

#[test]
fn a_tail_call_does_not_go_through_a_jump_table() {
    for call in ["jmp g(char*)", "jmp g", "jmpq *%rax # TAILCALL"] {
        let text = format!("f:\njmpq *.LJTI0_0(,%rax,8)\n.LBB0_1:\n{call}\n.LJTI0_0:\n.quad .LBB0_1\n");
        assert_eq!(successors(&text), [vec![1], vec![]], "{call}");
    }
}

#[test]
fn a_call_does_not_return_into_a_landing_pad_or_the_middle_of_a_loop() {
    let pad = "f:\n// %bb.0:\nmov x0, x1\n.LBB0_1:\nbl abort\n.LBB0_2:\nb .LBB0_1\n";
    assert_eq!(successors(pad), [vec![1], vec![], vec![1]]);
    let with_comment = |comment: &str| {
        successors(&format!(
            "f:\n// %bb.0:\ncbz x0, .LBB0_3\n// %bb.1:\nbl g\n.LBB0_2: // {comment}\nnop\n.LBB0_3:\nb .LBB0_2\n"
        ))
    };
    assert_eq!(with_comment("  in Loop: Header=BB0_3 Depth=1")[1].len(), 0);
    assert_eq!(with_comment("=>This Inner Loop Header: Depth=1")[1], [2]);
}

#[test]
fn code_after_a_return_is_a_block_of_its_own_where_its_label_was_filtered_out() {
    let text = "f:\n# %bb.0:\n  mov eax, edi\n  ret\n  mov rdi, rax\n  call _Unwind_Resume\n";
    assert_eq!(successors(text), [[0_u32; 0]; 2]);
}

#[test]
fn functions_keep_their_names_and_nothing_else_becomes_one() {
    let names = |text: &str| document(text).names;
    assert_eq!(
        names("n::f<long, 0>(char*) const:\n  imul eax, edi\n  ret\n"),
        ["n::f<long, 0>(char*) const"]
    );
    assert_eq!(names(".text\nparse_error: # @parse_error\n  movl %edi, %eax\n  retq\n"), ["parse_error"]);
    assert_eq!(names("k:\n  s_endpgm\n---\namdhsa.kernels:\namdhsa.target: amdgcn\n"), ["k"]);
}

#[test]
fn output_that_compiler_explorer_cut_short_says_so() {
    let document = document("f:\n  mov eax, edi\n  ret\ng:\n  mov eax, esi\n[truncated; too many lines]\n");
    assert_eq!(document.names, ["f"]);
    assert!(document.notes[0].contains("stops inside g"), "{:?}", document.notes);
}
