//! Which variable is spilled, and why.

use std::collections::BTreeSet;
use std::fmt::Write;

use spillscope_core::Options;
use spillscope_core::engine::report::{Access, ConstraintKind, Direction, Naming, Report};
use spillscope_core::engine::{Document, Input, readable_name};
use spillscope_tests::{path, read};

fn case(name: &str) -> Input {
    Input::new(name, read(&path(&format!("cases/values/{name}"))))
}

fn open(inputs: Vec<Input>) -> Document {
    Document::open(inputs, Options::default()).unwrap()
}

fn report(inputs: Vec<Input>) -> Report {
    open(inputs).report().functions.remove(0)
}

fn names(report: &Report) -> Vec<&str> {
    report.variables.iter().map(|variable| variable.name.as_str()).collect()
}

fn accesses(report: &Report) -> Vec<&Access> {
    let mut accesses: Vec<_> = report.slots.iter().flat_map(|slot| &slot.accesses).collect();
    accesses.sort_by_key(|access| access.site.position);
    accesses
}

/// Where a variable is computed.
fn birthplace<'a>(report: &'a Report, name: &str) -> &'a str {
    let variable = report.variables.iter().find(|variable| variable.name == name).unwrap();
    variable.defined_at.as_ref().unwrap().source.as_deref().unwrap()
}

/// A GPU function with this body, whose `.loc`s are of `k.cl`.
fn on_gpu(body: &str) -> Input {
    Input::new(
        "k.s",
        format!("f: ; @f\n.file 1 \"/src/kernels\" \"k.cl\"\n{body}\n  s_setpc_b64 s[30:31]\n.Lfunc_end0:\n"),
    )
}

fn store(register: u32, slot: u32) -> String {
    format!("  scratch_store_dword off, v{register}, s32 offset:{} ; 4-byte Folded Spill\n", slot * 4)
}

fn reload(register: u32, slot: u32) -> String {
    format!("  scratch_load_dword v{register}, off, s32 offset:{} ; 4-byte Folded Reload\n", slot * 4)
}

#[test]
fn assembly_mir_and_a_log_give_the_same_answer() {
    for name in ["keep.s", "keep.mir", "keep.log"] {
        let report = report(vec![case(name)]);
        assert_eq!(
            report.headline.as_ref().unwrap().text,
            "sum, p and weight are reloaded 3 times and stored once each trip of the loop at keep.c:12. \
             sum is live across the call at keep.c:13.",
            "{name}"
        );
        assert_eq!(birthplace(&report, "sum"), "keep.c:13", "{name}");
        assert!(
            report.variables.iter().all(|it| it.constraint.as_ref().unwrap().kind == ConstraintKind::Calls)
        );
        let weight = accesses(&report).into_iter().filter(|access| access.value.variables == ["weight"]);
        let weight: Vec<_> =
            weight.map(|access| (access.value.is_argument, access.site.source.is_some())).collect();
        assert_eq!(weight, [(true, true); 2], "{name}");
    }
}

#[test]
fn gccs_comments_name_what_it_spills() {
    let report = report(vec![case("keep-gcc.s")]);
    assert_eq!(names(&report)[..2], ["sum", "argument in xmm1"]);
}

#[test]
fn debug_sections_give_the_names_and_the_users_lines_where_no_comment_does() {
    for name in ["keep-bare.s", "keep-gcc-g.s"] {
        let report = report(vec![case(name)]);
        assert_eq!(birthplace(&report, "sum"), "keep.c:13", "{name}");
        assert!(names(&report).contains(&"weight"), "{name}: {:?}", names(&report));
        assert!(!format!("{report:?}").contains("scale.h"), "{name}");
    }
    assert_eq!(birthplace(&report(vec![case("keep-gcc-g.s")]), "limit"), "keep.c:11");

    let report = report(vec![case("keep-rust.s")]);
    assert_eq!(BTreeSet::from_iter(names(&report)), ["sum", "weight", "bias", "limit"].into());
    assert!(
        report.headline.as_ref().unwrap().text.contains("the loop at keep.rs:8"),
        "{:?}",
        report.headline
    );
    assert!(accesses(&report).iter().all(|it| it.site.source.as_ref().unwrap().starts_with("keep.rs")));
}

#[test]
fn damaged_debug_sections_leave_the_counts_as_they_are() {
    let mut random = fastrand::Rng::with_seed(3);
    for name in ["keep-bare.s", "keep-gcc-g.s", "keep-rust.s"] {
        let text = case(name).text;
        let expected = report(vec![case(name)]).summary;
        let lines: Vec<&str> = text.lines().collect();
        let first = lines.iter().position(|line| line.contains(".section\t.debug")).unwrap();
        for _ in 0..60 {
            let mut damaged = lines.clone();
            let junk =
                ["", ".byte 255", ".long -1", ".quad .Lnone-1", ".uleb128 -1", ".ascii \"\\", ".byte 0"];
            damaged[random.usize(first + 1..lines.len())] = junk[random.usize(..junk.len())];
            assert_eq!(report(vec![Input::new(name, damaged.join("\n"))]).summary, expected, "{name}");
        }
    }
}

#[test]
fn the_lines_of_the_source_share_out_the_cost_and_have_the_peak() {
    let example = |name| Input::new(name, read(&path("../static/examples").join(name)));
    let shown = open(vec![example("attention.s"), example("attention.c")]).show(0, None).unwrap();
    let report = shown.report();
    let pressure = report.pressure.iter().find(|pressure| pressure.class == "VGPR").unwrap();
    let source = shown.annotated_source(&report, Some(pressure));
    let by_line: f64 = source.lines.values().map(|line| line.cost).sum();
    let by_variable: f64 = report.variables.iter().map(|variable| variable.weighted_cost).sum();
    assert!((by_line - by_variable).abs() < 1e-6 && by_line > 0.0);
    let peak = source.place(pressure.peak.position).unwrap();
    assert_eq!(source.lines[&peak].demand, Some(pressure.demand_at(pressure.peak.position as usize)));
    assert!(source.text(source.costliest(None).unwrap()).unwrap().contains("score += q[d]"));
}

#[test]
fn every_pass_of_a_log_has_the_names() {
    let document = open(vec![case("keep.log")]);
    for pass in 1..4 {
        let report = document.show(0, Some(pass)).unwrap().report();
        // The allocator holds the debug values back until registers are rewritten.
        assert_eq!(report.variables[0].name, if pass == 1 { "value from keep.c:13" } else { "sum" });
    }
}

#[test]
fn the_paths_of_the_users_own_files_are_listed() {
    assert_eq!(open(vec![case("keep.s")]).source_paths(), ["/src/keep.c"]);
    assert_eq!(open(vec![case("keep.mir")]).source_paths(), ["/src/keep.c"]);
    assert_eq!(open(vec![case("keep.log")]).source_paths(), ["keep.c"]);
}

#[test]
fn inlined_code_of_a_library_is_shown_at_the_users_line() {
    let chains = [
        ("/usr/include/m.h:3:9 @[ help.h:7:2 @[ k.cl:20:5 ] ]", "help.h:7"),
        ("library/core/src/cmp.rs:3:9 @[ src/k.rs:20:5 ]", "k.rs:20"),
        ("/usr/include/m.h:3:9 @[ /usr/include/m.h:20:5 ]", "m.h:3"),
        ("C:\\Program Files\\m.h:3:9 @[ C:\\work\\k.cpp:20:5 ]", "k.cpp:20"),
    ];
    for (chain, own) in chains {
        let body = format!(".loc 1 3 9 ; {chain}\n  v_add_u32 v1, v2, v3\n{}{}", store(1, 0), reload(1, 0));
        assert_eq!(names(&report(vec![on_gpu(&body)])), [format!("value from {own}")]);
    }
}

#[test]
fn a_spill_without_a_line_takes_one_from_its_own_block() {
    let body = format!(
        ".loc 1 3 1\n  v_add_u32 v1, v2, v3\n.loc 1 0 0\n{}.LBB0_1:\n{}.loc 1 8 1\n  s_cbranch_scc1 .LBB0_1\n; %bb.2:",
        store(1, 0),
        reload(1, 0)
    );
    let report = report(vec![on_gpu(&body)]);
    let lines: Vec<_> =
        accesses(&report).iter().map(|access| access.site.source.as_deref().unwrap()).collect();
    assert_eq!(lines, ["k.cl:3", "k.cl:8"]);
}

#[test]
fn a_slot_that_variables_share_counts_for_each_in_turn() {
    let body = [
        "  v_add_u32 v1, v2, v3\n;DEBUG_VALUE: f:early <- $vgpr1\n  v_mov_b32 v4, v1\n",
        &store(4, 0),
        "  s_swappc_b64 s[30:31], s[4:5]\n",
        &reload(5, 0),
        "  v_add_u32 v1, v5, v5\n",
        &store(1, 0),
        &reload(2, 0),
        // Only now is the value named, and `next` is merely computed from it.
        ";DEBUG_VALUE: late <- $vgpr2\n;DEBUG_VALUE: next <- [DW_OP_plus_uconst 1, DW_OP_stack_value] $vgpr2\n",
    ];
    let report = report(vec![on_gpu(&body.concat())]);
    assert_eq!(report.slots[0].names, ["early", "late"]);
    let moved: Vec<_> = accesses(&report).iter().map(|access| access.value.variables.join(" ")).collect();
    assert_eq!(moved, ["early", "early", "late", "late"]);
    let crosses: Vec<_> =
        report.variables.iter().map(|it| it.constraint.as_ref().map_or(0, |it| it.calls)).collect();
    assert_eq!(crosses, [1, 0]);
    assert_eq!(accesses(&report)[1].value.used_at.as_ref().unwrap().position, 5);
}

#[test]
fn the_source_names_the_arrays_that_debug_info_has_dropped() {
    let source = "for (int d = 0; d < 4; d++) q[d] = Q[d] * scale;\nfor (;;)\n  acc[d] += q[d] * p;\n";
    let mut body = ".loc 1 1 41\n".to_owned();
    (0..4).for_each(|slot| body += &format!("  v_mul_f32 v1, s1, v2\n{}", store(1, slot)));
    body += ".LBB0_1:\n.loc 1 3 10\n";
    (0..4).for_each(|slot| body += &format!("{}  v_fmac_f32 v3, v1, v2\n", reload(1, slot)));
    body += &format!("{}{}.loc 1 2 1\n  s_cbranch_scc1 .LBB0_1\n; %bb.2:", store(3, 4), reload(3, 4));
    assert_eq!(names(&report(vec![on_gpu(&body)])), ["value from k.cl:1", "value from k.cl:3"]);

    let other = Input::new("other/k.cl", "x = y;");
    let report = report(vec![other, on_gpu(&body), Input::new("kernels/k.cl", source)]);
    assert_eq!((report.variables[0].naming, report.variables[0].slots.len()), (Naming::Source, 4));
    assert_eq!(accesses(&report)[0].value.variables, ["q"]);
    let expected = "q[] and acc[] are reloaded 5 times and stored once each trip of the loop at k.cl:2.";
    assert!(report.headline.as_ref().unwrap().text.starts_with(expected), "{:?}", report.headline);
}

#[test]
fn two_builds_are_compared_by_variable_unless_one_has_no_names() {
    let build = |name: &str, reloads: usize| {
        let named = if name.is_empty() { String::new() } else { format!(";DEBUG_VALUE: {name} <- $vgpr1\n") };
        on_gpu(&format!("  v_add_u32 v1, v2, v3\n{named}{}{}", store(1, 0), reload(1, 0).repeat(reloads)))
    };
    let changes = |before, after| {
        let changes = open(vec![before, after]).report().comparison.remove(0).variables;
        changes.iter().map(|it| format!("{} {} {}", it.name, it.before, it.after)).collect::<Vec<_>>()
    };
    assert_eq!(changes(build("a", 1), build("a", 3)), ["a 2 4"]);
    assert_eq!(changes(build("a", 1), build("b", 2)), ["b 0 3", "a 2 0"]);
    assert!(changes(build("a", 1), build("", 1)).is_empty());
}

#[test]
fn names_are_demangled() {
    for (symbol, readable) in [
        ("_Z4blurPfi", "blur(float*, int)"),
        ("__Z4blurPfi", "blur(float*, int)"),
        ("_ZN6chacha6rounds17h0123456789abcdefE", "chacha::rounds"),
        ("_RNvCs7aIEPX7Lz3v_6chacha6chacha", "chacha::chacha"),
        ("_ZN2ns4blurEv", "ns::blur()"),
        ("_Reset", "_Reset"),
    ] {
        assert_eq!(readable_name(symbol), readable);
    }
}

/// One instruction of a random function, over four registers and then four slots.
#[derive(Clone, Copy)]
enum Step {
    Compute { to: usize },
    Pass { to: usize, from: usize },
    Branch { block: usize },
}

/// By position and location, the instructions that may have made what is there: `None` stands for the caller.
fn makers(blocks: &[Vec<Step>]) -> Vec<[BTreeSet<Option<u32>>; 8]> {
    let steps = blocks.concat();
    let starts: Vec<usize> = (0..blocks.len()).map(|block| blocks[..block].concat().len()).collect();
    let mut before: Vec<[BTreeSet<Option<u32>>; 8]> = vec![Default::default(); steps.len() + 1];
    before[0][..4].fill([None].into());
    loop {
        let old = before.clone();
        for (position, step) in steps.iter().enumerate() {
            let mut after = before[position].clone();
            let mut successors = vec![position + 1];
            match *step {
                Step::Compute { to } => after[to] = [Some(position as u32)].into(),
                Step::Pass { to, from } => after[to] = after[from].clone(),
                Step::Branch { block } => successors.push(starts[block]),
            }
            for next in successors {
                before[next].iter_mut().zip(&after).for_each(|(known, more)| known.extend(more));
            }
        }
        if before == old {
            return before;
        }
    }
}

#[test]
fn a_value_is_traced_to_an_instruction_that_may_have_made_it() {
    let mut random = fastrand::Rng::with_seed(17);
    let mut traced = 0;
    for _ in 0..300 {
        let count = random.usize(1..9);
        let mut blocks = vec![Vec::new(); count];
        let mut body = String::new();
        for (number, steps) in blocks.iter_mut().enumerate() {
            writeln!(body, ".LBB0_{number}:").unwrap();
            for _ in 0..random.usize(1..6) {
                let [a, b] = [random.u32(0..4), random.u32(0..4)];
                let (to, from) = (a as usize, b as usize);
                let (step, text) = match random.u8(0..4) {
                    0 => (Step::Compute { to }, format!("  v_add_u32 v{a}, v{b}, v{b}\n")),
                    1 => (Step::Pass { to, from }, format!("  v_mov_b32 v{a}, v{b}\n")),
                    2 => (Step::Pass { to: 4 + to, from }, store(b, a)),
                    _ => (Step::Pass { to, from: 4 + from }, reload(a, b)),
                };
                steps.push(step);
                body += &text;
            }
            let block = random.usize(0..count);
            steps.push(Step::Branch { block });
            writeln!(body, "  s_cbranch_scc1 .LBB0_{block}").unwrap();
        }
        let (steps, makers) = (blocks.concat(), makers(&blocks));
        let report = report(vec![on_gpu(&format!("{body}; %bb.{count}:"))]);
        for access in accesses(&report) {
            let position = access.site.position as usize;
            let Step::Pass { from, .. } = steps[position] else { panic!("{body}") };
            let value = &access.value;
            let found = value.defined_at.as_ref().map(|site| (!value.is_argument).then_some(site.position));
            // What was never stored is filed with the access before it.
            if !makers[position][from].is_empty() {
                let is_right = found.is_some_and(|found| makers[position][from].contains(&found));
                assert!(is_right, "{found:?} at {position} in\n{body}");
                traced += usize::from(access.direction == Direction::Reload);
            }
        }
    }
    assert!(traced > 300);
}

#[test]
fn a_variable_placed_just_before_its_store_does_not_name_the_slots_last_value() {
    let text = "f: # @f\nmovq %rdi, -8(%rsp) # 8-byte Spill\nmovq -8(%rsp), %rax # 8-byte Reload\n\
                #DEBUG_VALUE: f:late <- [DW_OP_constu 8, DW_OP_minus] [$rsp+0]\n#DEBUG_VALUE: f:late <- $rsi\n\
                movq %rsi, -8(%rsp) # 8-byte Spill\nmovq -8(%rsp), %rdx # 8-byte Reload\nretq\n.Lfunc_end0:\n";
    let report = report(vec![Input::new("f.s", text)]);
    assert_eq!(BTreeSet::from_iter(names(&report)), BTreeSet::from(["argument in rdi", "late"]));
}
