//! The generated tables, as the rest of the core reads them.

use spillscope_core::isa::{Isa, Traits};
use spillscope_core::targets::{self, TARGETS};

fn isa(target: &str) -> &'static Isa {
    targets::find(target).unwrap().isa().unwrap()
}

#[test]
fn a_register_is_found_by_the_name_that_it_prints() {
    let mut count = 0;
    for (target, class) in [
        ("amdgpu", "av_128"),
        ("amdgpu", "sreg_64"),
        ("amdgpu", "vgpr_16"),
        ("aarch64", "qqq"),
        ("mips", "gpr64"),
    ] {
        for register in isa(target).class(class).unwrap().members.iter() {
            assert_eq!(isa(target).register(&isa(target).name(register)), Some(register));
            count += 1;
        }
    }
    assert!(count > 3000);
}

#[test]
fn names_that_only_look_like_registers_are_not_found() {
    for name in
        ["sgpr1_sgpr2", "vgpr0_vgpr2", "sgpr106", "vgpr01", "vgpr0_lo17", "vgpr0_", "vgpr99999999999", ""]
    {
        assert_eq!(isa("amdgpu").register(name), None, "{name}");
    }
    assert_eq!(isa("aarch64").register("x31"), None);
}

#[test]
fn views_and_tuples_overlap() {
    for (target, a, b, expected) in [
        ("aarch64", "w3", "x3", true),
        ("aarch64", "q31_q0", "s0", true),
        ("aarch64", "x3", "d3", false),
        ("amdgpu", "vgpr7_vgpr8", "vgpr8_hi16", true),
        ("amdgpu", "vgpr8_lo16", "vgpr8_hi16", false),
        ("arm", "q1", "s7", true),
    ] {
        let [a, b] = [a, b].map(|name| isa(target).register(name).unwrap());
        assert_eq!(isa(target).overlap(a, b), expected);
    }
}

#[test]
fn an_opcode_has_its_operands_and_traits() {
    let push = isa("aarch64").instruction("STRXpre").unwrap();
    assert!(push.has(Traits::STORES) && !push.has(Traits::LOADS) && push.operands[0].is_early_clobber);
    assert_eq!(
        (push.results, push.operands[2].tied_to, push.operands[1].class(0)),
        (1, Some(0), Some("gpr64"))
    );
    let add = isa("amdgpu").instruction("V_ADD_CO_U32_e32").unwrap();
    assert_eq!(add.implicit_writes, [isa("amdgpu").register("vcc").unwrap()]);
    assert!(isa("aarch64").instruction("STRXXui").is_none());
    for isa in TARGETS.iter().filter_map(|target| target.isa()) {
        assert!(isa.instruction("COPY").unwrap().has(Traits::GENERIC));
    }
}

#[test]
fn a_call_keeps_only_the_low_half_of_a_vector_register() {
    let kept = isa("aarch64").mask("csr_aarch64_aapcs").unwrap();
    let is_kept = |name| kept.contains(isa("aarch64").register(name).unwrap());
    assert!(is_kept("d8") && is_kept("w19") && !is_kept("q8") && !is_kept("x18"));
}
