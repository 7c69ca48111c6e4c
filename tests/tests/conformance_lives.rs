//! The lives of values in what `llc` allocates, against the text of its output.

use std::collections::BTreeSet;

use spillscope_core::Options;
use spillscope_core::engine::life::{Lives, Role, SpillCause};
use spillscope_core::engine::proof::Side;
use spillscope_core::engine::{Document, Input, Shown};
use spillscope_tests::llvm::{compile_c, llc};
use spillscope_tests::path;

/// Some IR, and the names that llc has for the runs of its allocator and its rewriter.
fn programs() -> Vec<(String, &'static str)> {
    let mut programs = Vec::new();
    for source in ["cpu/pressure.c", "examples/digest.c", "examples/tally.c"] {
        for (triple, run) in [("aarch64-linux-gnu", ""), ("riscv64-linux-gnu", ",1")] {
            programs.push((compile_c(&path(&format!("sources/{source}")), &["-target", triple]), run));
        }
    }
    for (source, gpu) in [("scratch", "gfx900"), ("divergent", "gfx942"), ("calls", "gfx1100")] {
        let flags = ["-target", "amdgcn-amd-amdhsa", "-nogpulib", &format!("-mcpu={gpu}")];
        let limits = r#""amdgpu-num-vgpr"="32" "amdgpu-num-sgpr"="48" "target-cpu""#;
        let ir = compile_c(&path(&format!("sources/amdgpu/{source}.c")), &flags);
        programs.extend(["", ",2"].map(|run| (ir.replace(r#""target-cpu""#, limits), run)));
    }
    programs
}

fn each_function(ir: &str, first: &str, last: &str, mut check: impl FnMut(&Shown, &Lives)) {
    let stop = |name, flag: String| Input::new(name, llc(&[&flag], ir).unwrap());
    let inputs =
        vec![stop("before", format!("-stop-before={first}")), stop("after", format!("-stop-after={last}"))];
    let document = Document::open(inputs, Options::default()).unwrap();
    for index in 0..document.names.len() {
        let shown = document.show(index, None).unwrap();
        if let Some(lives) = shown.lives() {
            assert_eq!(lives.caveat, None, "{}", document.names[index]);
            check(&shown, &lives);
        }
    }
}

#[test]
#[ignore = "needs llc-22 and clang-22"]
fn every_reload_is_some_values_and_every_spill_has_a_reading() {
    let mut reloads = 0;
    for (ir, run) in programs() {
        each_function(&ir, &format!("greedy{run}"), &format!("virtregrewriter{run}"), |shown, lives| {
            let (before, after) = (&shown.trace.before, &shown.trace.after);
            let is_new = |slot| before.frame().get(slot).is_none();
            let stated = after
                .select(|it| it.text().contains(" from %stack.") && it.frame_index().is_some_and(is_new));
            let marks = lives.values.iter().flat_map(|life| &life.marks).filter(|it| it.role == Role::Reload);
            let found: BTreeSet<_> = marks.map(|mark| mark.id).collect();
            assert_eq!(found, stated.into_iter().collect(), "{}", after.name());
            reloads += found.len();
            for value in lives.all().filter(|&value| lives.life(value).is_spilled()) {
                assert_ne!(lives.why(value).unwrap().cause, SpillCause::Unknown, "{}", after.name());
            }
        });
    }
    assert!(reloads > 100, "only {reloads} reloads");
}

/// Before the rewriter, a register that the allocator leaves whole still has its number.
#[test]
#[ignore = "needs llc-22 and clang-22"]
fn a_value_is_never_found_in_another_values_register() {
    let mut uses = 0;
    for (ir, run) in programs() {
        each_function(&ir, &format!("greedy{run}"), &format!("greedy{run}"), |shown, lives| {
            for life in &lives.values {
                let is_use = |side, role| side == Side::After && role == Role::Use;
                for mark in life.marks.iter().filter(|mark| is_use(mark.side, mark.role)) {
                    let place = &life.pieces[mark.piece.unwrap() as usize].place;
                    let text = shown.trace.after[mark.id].text();
                    assert!(*place == life.name || lives.find(place).is_none(), "{} in {text}", life.name);
                    uses += 1;
                }
            }
        });
    }
    assert!(uses > 1000, "only {uses} uses");
}
