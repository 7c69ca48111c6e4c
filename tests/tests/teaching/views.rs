//! What the page is given to draw about an allocation.

use spillscope_core::teach::interpret::Argument;
use spillscope_core::teach::pictures::Picture;
use spillscope_core::teach::pictures::graph::GraphPicture;
use spillscope_core::teach::rewritten::LineRole;
use spillscope_core::teach::steps::StepEvent;
use spillscope_core::teach::{
    Algorithm, Allocation, Annotations, CompiledProgram, Options, allocate, machines,
};
use spillscope_tests::programs::{generate, generate_for};

const LOOP: &str = "fn f(c):\n a = 0\ntop: b = a + 1\n c += b\n a = b * 2\n if a < 9 goto top\n return c";

fn allocation(source: &str, target: &str, algorithm: Algorithm, registers: usize) -> Allocation {
    allocate(source, &Options { target: target.to_owned(), algorithm, registers, ..Options::default() })
        .unwrap()
}

fn graph(allocation: &Allocation, step: usize) -> GraphPicture {
    let Picture::Graph(graph) = Picture::new(&allocation.functions[0], step) else { panic!("not a graph") };
    graph
}

fn text(allocation: &Allocation, round: usize) -> String {
    let lines = allocation.rewritten(0, round).lines;
    lines.iter().map(|line| line.text.trim()).collect::<Vec<_>>().join("; ")
}

#[test]
fn liveness_takes_three_iterations_backward_and_seven_forward() {
    let compiled = CompiledProgram::new(LOOP, "textbook").unwrap();
    let solved = |iteration, is_forward| compiled.solve_liveness(0, iteration, is_forward).unwrap();
    assert_eq!([false, true].map(|is_forward| solved(0, is_forward).iterations), [3, 7]);
    let out_of_branch = |iteration| solved(iteration, false).rows[4].live[1].clone();
    assert_eq!(out_of_branch(1), [("c".into(), true)]);
    assert_eq!(out_of_branch(2), [("c".into(), false), ("a".into(), true)]);
    assert!(solved(99, false).sentence().starts_with("Iteration 3 changes nothing"));
}

#[test]
fn the_last_iteration_is_the_liveness_that_the_allocators_use() {
    for seed in 0..20 {
        let compiled = CompiledProgram::new(&generate(seed, 30, false).source, "textbook").unwrap();
        let (annotations, picture) =
            (Annotations::new(&compiled), compiled.solve_liveness(0, usize::MAX, seed % 2 == 0).unwrap());
        assert!(!picture.draw().shapes.is_empty());
        for row in picture.rows {
            let sets =
                row.live.map(|set| set.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" "));
            assert_eq!(Some(sets), annotations.live(row.line), "seed {seed}, line {}", row.line);
        }
    }
}

#[test]
fn each_round_has_its_program_and_the_last_has_registers() {
    let source = "fn f(a, b, c):\n t = a * b\n u = t\n u += c\n return u";
    let allocation = allocation(source, "textbook", Algorithm::LinearScan, 2);
    assert_eq!(allocation.functions[0].rounds.len(), 2);
    assert_eq!(
        text(&allocation, 1),
        "fn f(a, b, M[c]):; t = a * b; u = t; c.1 = M[c]; u = u + c.1; return u"
    );
    let last = allocation.rewritten(0, 2).lines;
    assert_eq!([last[2].role, last[3].role], [LineRole::Vanished, LineRole::SpillCode]);
    assert!(last[3].text.ends_with("= M[s0]"));
}

#[test]
fn ssa_form_is_shown_with_its_phis() {
    assert_eq!(
        text(&allocation(LOOP, "textbook", Algorithm::Ssa, 3), 0),
        "fn f(c₁):; a₁ = 0; top:; c₂ = φ(c₁, c₃); a₂ = φ(a₁, a₃); b = a₂ + 1; c₃ = c₂ + b; a₃ = b * 2; \
         if a₃ < 9 goto top; return c₃"
    );
}

#[test]
fn a_move_edge_lasts_until_it_is_coalesced_or_frozen() {
    for (source, registers) in [("graph:\n a - b - c - d\n a = d", 2), ("graph:\n a - b - c - d\n a = d", 3)]
    {
        let allocation = allocation(source, "textbook", Algorithm::IteratedCoalescing, registers);
        let settles =
            |event: &StepEvent| matches!(event, StepEvent::Freeze { .. } | StepEvent::Coalesce { .. });
        let step = allocation.functions[0].steps.iter().position(|step| settles(&step.event)).unwrap();
        assert_eq!([step - 1, step].map(|step| graph(&allocation, step).moves.len()), [1, 0]);
        assert_eq!(
            allocation.explain_edge(0, 0, 0).unwrap().1,
            "Line 2 joins a and b, so they cannot share a register."
        );
    }
}

#[test]
fn a_fixed_register_is_a_node_whose_edges_name_the_instruction() {
    let allocation =
        allocation("fn f(a, b):\n q = a / b\n q += a\n return q", "x86_64", Algorithm::IteratedCoalescing, 4);
    let explained =
        (0..graph(&allocation, 0).edges.len()).map(|edge| allocation.explain_edge(0, 0, edge).unwrap().1);
    let explained: Vec<String> = explained.collect();
    assert!(
        explained.iter().any(|cause| cause.starts_with("On line 2, “q = a / b” overwrites edx while a")),
        "{explained:?}"
    );
    assert!(
        text(&allocation, 0).contains(
            "# result in eax, left operand in eax, overwrites eax and edx; q = q + a  # two-address"
        )
    );
}

#[test]
fn a_copy_that_is_not_coalesced_is_not_said_to_stay() {
    let mut gone = 0;
    for seed in 0..40 {
        let allocation =
            allocation(&generate(seed, 30, false).source, "textbook", Algorithm::GraphColoring, 4);
        let allocated = &allocation.functions[0];
        for step in allocated.steps.iter().filter(|step| step.round + 1 == allocated.rounds.len()) {
            let StepEvent::KeepCopy { to, from, .. } = &step.event else { continue };
            gone += usize::from(allocated.code.variable(to.id).home == allocated.code.variable(from.id).home);
            assert!(step.event.to_string().ends_with("goes only if they happen to get the same register."));
        }
    }
    assert!(gone > 0);
}

#[test]
fn a_vector_spill_under_the_wrong_exec_loses_the_other_threads() {
    let source = "fn f(a):\n x = tid + 7\n y = tid * 3\n z = tid + y\n if z < 5 goto end\n y = y + z\nend: y = y + x\n return y";
    let allocation = allocation(source, "amdgpu", Algorithm::LinearScan, 2);
    let (lowered, inputs) = (allocation.lower().unwrap(), [Argument::Integer(0)]);
    let shown = lowered.shown().next().unwrap();
    let results = |text: &str| {
        let edited = shown.edited(text).unwrap();
        allocation.run_traces(&lowered, &[&edited.trace], 0, &inputs, 1000).unwrap().outcome.unwrap().results
    };
    let text = shown.trace.after.to_string();
    assert_eq!(results(&text), [7, 11, 23, 31]);
    let narrowed =
        results(&text.replacen("    BUFFER_STORE", "    $exec = S_MOV_B64 3\n    BUFFER_STORE", 1));
    assert!(narrowed[..2] == [7, 11] && narrowed[2..] != [23, 31], "{narrowed:?}");
}

/// Swaps the words of lowered code at random.
#[test]
fn edited_code_runs_or_is_refused() {
    let (mut ran, mut refused) = (0, 0);
    for seed in 0..std::env::var("PROGRAMS").map_or(12, |count| count.parse().unwrap()) {
        let machine = machines().nth(seed as usize % machines().count()).unwrap();
        let (program, mut rng) = (generate_for(seed, 8, machine.backend), fastrand::Rng::with_seed(seed));
        let allocation = allocation(&program.source, machine.name, Algorithm::LinearScan, 3);
        let lowered = allocation.lower().unwrap();
        let shown: Vec<_> = lowered.shown().collect();
        let text = shown[0].trace.after.to_string();
        for _ in 0..20 {
            let mut words: Vec<&str> = text.split_inclusive([' ', '\n', ',']).collect();
            let body = words.iter().position(|word| *word == "body: ").unwrap();
            for _ in 0..3 {
                let (at, other) = (rng.usize(body..words.len()), words[rng.usize(body..words.len())]);
                let odd = [
                    "-1,",
                    "9223372036854775807,",
                    "$x99,",
                    "$sgpr999,",
                    "$vgpr999,",
                    "$r999,",
                    "%bb.99,",
                    "",
                ];
                words[at] = if rng.bool() { other } else { odd[rng.usize(..odd.len())] };
            }
            let Ok(edited) = shown[0].edited(&words.concat()) else { continue };
            let traces: Vec<_> = [&edited].into_iter().chain(&shown[1..]).map(|shown| &shown.trace).collect();
            match allocation.run_traces(&lowered, &traces, 0, &program.arguments, 2000) {
                Ok(_) => ran += 1,
                Err(_) => refused += 1,
            }
        }
    }
    assert!(ran > 0 && refused > 0);
}
