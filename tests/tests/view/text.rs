//! Lines of several targets, as the panes write them.

use spillscope_core::view::text::{Detail, TokenKind, spelled, tokens};

#[track_caller]
fn check(line: &str, compact: &str) {
    assert_eq!(spelled(line, Detail::Compact), compact);
    assert_eq!(spelled(line, Detail::Exact), line);
}

#[test]
fn tuples_become_ranges() {
    check("$sgpr4_sgpr5_sgpr6 = COPY $vgpr10_vgpr11", "s[4:6] = COPY v[10:11]");
    check("$q31_q0 = COPY $d0_d1, $vcc_lo, $vgpr1_lo16", "q31_q0 = COPY d[0:1], vcc_lo, v1_lo16");
}

#[test]
fn flags_and_side_operands_are_left_out() {
    check(
        "early-clobber renamable $sgpr0 = nuw LOAD killed $sgpr1, 4, implicit-def dead $scc :: (load (s32), addrspace 5)",
        "s0 = LOAD s1, 4",
    );
    check("S_ENDPGM implicit $vgpr3, debug-location !DILocation(line: 1, scope: !2)", "S_ENDPGM");
    check("undef %2.sub0:vreg_64(s32) = MOV %1(tied-def 0), %stack.3", "%2.sub0 = MOV %1, %stack.3");
}

#[test]
fn strings_and_comments_are_left_alone() {
    let line = r#"INLINEASM &"mov $0, implicit $1 :: é", 1 /* dead end */"#;
    check(line, line);
    check("ldr x0, [sp, #8] // 8-byte Reload", "ldr x0, [sp, #8] // 8-byte Reload");
}

#[test]
fn the_opcode_is_the_first_bare_word() {
    let opcodes = |line| {
        let found = tokens(line, Detail::Exact).filter(|&(kind, _)| kind == TokenKind::Opcode);
        found.map(|(_, text)| text).collect::<Vec<_>>()
    };
    assert_eq!(opcodes("dead $r0 = frame-setup t2LDRi12 $sp, csr_aapcs"), ["t2LDRi12"]);
    assert_eq!(opcodes("%1:gpr32 = lr-split COPY %0"), ["COPY"]);
    assert_eq!(opcodes("v_writelane_b32 v3, s4, 1"), ["v_writelane_b32"]);
}

#[test]
fn exact_tokens_spell_any_part_of_a_line() {
    let line = r#"%1:é(s32) = A &"é" /* b */, implicit $x0_x4294967295_x0 :: (c) ; d"#;
    for (cut, _) in line.char_indices() {
        for part in [&line[..cut], &line[cut..]] {
            assert_eq!(spelled(part, Detail::Exact), part);
            assert!(spelled(part, Detail::Compact).len() <= part.len());
        }
    }
}
