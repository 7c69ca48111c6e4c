//! Each allocator on small programs whose answers follow from its rule.

use spillscope_core::ErrorKind;
use spillscope_core::regalloc::steps::{Overrule, StepEvent};
use spillscope_core::regalloc::{Algorithm, AllocatedFunction, MAX_LOOP_DEPTH, Traffic};
use spillscope_core::teach::interpret::Argument;
use spillscope_core::teach::{Options, allocate};

const LOOP: &str = "
fn f(n, late):
    s = 0
top:
    s = s + n
    t = s * s
    s = s + t
    n = n - 1
    if n > 0 goto top
    s = s + late
    return s";

fn with(algorithm: Algorithm, registers: usize) -> Options {
    Options { algorithm, registers, ..Options::default() }
}

fn allocated(source: &str, options: &Options) -> AllocatedFunction {
    allocate(source, options).unwrap().functions.swap_remove(0)
}

fn spilled(source: &str, options: &Options) -> Vec<String> {
    allocated(source, options).slots.iter().map(|slot| slot.values.join("+")).collect()
}

fn executed(source: &str, options: &Options, inputs: &[i32]) -> (u32, u32) {
    let allocation = allocate(source, options).unwrap();
    let arguments: Vec<_> = inputs.iter().copied().map(Argument::Integer).collect();
    let Traffic { stores, reloads } =
        allocation.traffic(Some(&allocation.compiled.interpret(0, &arguments).unwrap().1));
    (stores, reloads)
}

#[test]
fn nothing_spills_when_registers_match_the_pressure() {
    for algorithm in Algorithm::ALL {
        assert_eq!(executed(LOOP, &with(algorithm, 4), &[10, 1]), (0, 0), "{algorithm:?}");
    }
}

#[test]
fn linear_scan_spills_what_ends_last_and_the_others_spare_the_loop() {
    assert_eq!(spilled(LOOP, &with(Algorithm::LinearScan, 3)), ["late", "s"]);
    for algorithm in [Algorithm::GraphColoring, Algorithm::NextUse] {
        assert_eq!(spilled(LOOP, &with(algorithm, 3)), ["late"]);
        assert_eq!(executed(LOOP, &with(algorithm, 3), &[10, 1]), (1, 1));
    }
}

#[test]
fn an_overruled_victim_is_spilled_instead() {
    let overrules = vec![Overrule { function: 0, decision: 0, victim: "late".to_owned() }];
    assert_eq!(executed(LOOP, &Options { overrules, ..with(Algorithm::LinearScan, 3) }, &[10, 1]), (1, 1));
}

#[test]
fn a_potential_spill_in_a_square_is_coloured_after_all() {
    let square =
        "fn f(a, b):\ntop: c = a + 1\n d = b + 1\n a = c + 1\n b = d + 1\n if a < b goto top\n return a";
    let AllocatedFunction { steps, slots, .. } = allocated(square, &with(Algorithm::GraphColoring, 2));
    assert!(steps.iter().any(|step| matches!(step.event, StepEvent::Color { optimistic: true, .. })));
    assert!(slots.is_empty());
}

#[test]
fn a_coalesced_copy_leaves_no_instruction() {
    let allocation = allocate(
        "fn f(a, b):\n c = a\n d = c * b\n e = d + a\n return e",
        &with(Algorithm::GraphColoring, 2),
    )
    .unwrap();
    assert!(allocation.functions[0].slots.is_empty() && !allocation.emit().0.contains("COPY"));
}

#[test]
fn a_clean_value_is_evicted_without_a_second_store() {
    let source =
        "fn f(a, k):\n t = a + 1\n a = a * t\n a = a + k\n t = a + 1\n a = a * t\n a = a + k\n return a";
    assert_eq!(executed(source, &with(Algorithm::NextUse, 2), &[1, 2]), (1, 2));
}

#[test]
fn a_loop_stores_what_it_evicts_once_and_nothing_else() {
    let source =
        "fn f(a, b, n):\ntop: t = n + a\n u = t + b\n n = n + u\n n = n - t\n if n < 99 goto top\n return n";
    // The loop turns 99 times, and `a` is brought back on the way to each turn but the first.
    assert_eq!(executed(source, &with(Algorithm::NextUse, 4), &[1, 1, 0]), (1, 98));
}

#[test]
fn a_value_crosses_a_call_in_memory_or_in_a_saved_register() {
    let source = "fn f(a):\n b = g(a)\n c = a + b\n return c";
    for algorithm in Algorithm::ALL {
        assert_eq!(spilled(source, &with(algorithm, 8)), ["a"]);
        assert!(spilled(source, &Options { callee_saved: true, ..with(algorithm, 2) }).is_empty());
    }
}

#[test]
fn a_rematerialised_constant_takes_no_slot() {
    let source = "fn f(a):\n k = 77\n b = g(a)\n c = b + k\n return c";
    for algorithm in Algorithm::ALL {
        assert_eq!(spilled(source, &with(algorithm, 4)), ["k"]);
        let AllocatedFunction { slots, code, .. } =
            allocated(source, &Options { rematerialize: true, ..with(algorithm, 4) });
        let remade =
            code.statements.iter().any(|statement| statement.line == 4 && statement.as_copy().is_some());
        assert!(slots.is_empty() && remade);
    }
}

#[test]
fn values_that_are_never_live_together_share_a_slot() {
    let source = "fn f(a):\n g()\n b = a + 1\n g()\n return b";
    for algorithm in Algorithm::ALL {
        assert_eq!(spilled(source, &with(algorithm, 4)), ["a", "b"]);
        assert_eq!(spilled(source, &Options { share_slots: true, ..with(algorithm, 4) }), ["a+b"]);
    }
}

#[test]
fn loops_nested_past_the_limit_are_refused() {
    let nested = |depth: u32| {
        let (opening, closing): (String, String) = (0..depth)
            .map(|level| (format!("l{level}:\n"), format!("if a goto l{}\n", depth - 1 - level)))
            .unzip();
        allocate(&format!("fn f(a):\n{opening}{closing}"), &Options::default()).err().map(|error| error.kind)
    };
    assert_eq!([MAX_LOOP_DEPTH, MAX_LOOP_DEPTH + 1].map(nested), [None, Some(ErrorKind::Limit)]);
}

#[test]
fn too_few_registers_are_explained() {
    let error =
        allocate("fn f(a, i, x):\n a[i] = x", &with(Algorithm::NextUse, 2)).err().unwrap().to_string();
    assert!(
        error.starts_with(
            "line 2: too few registers: this instruction reads `a`, `i` and `x` at once, so it needs 3"
        ),
        "{error}"
    );
    let options = Options { target: "amdgpu".to_owned(), vector_registers: Some(0), ..Options::default() };
    assert!(
        allocate("fn f():\n return tid", &options)
            .err()
            .unwrap()
            .message
            .contains("needs 1 vector register and has 0")
    );
}

#[test]
fn temporaries_of_different_rounds_have_different_names() {
    // The call spills `a` at once. When `b` follows in the next round, their copy needs one more temporary.
    let source = "fn f(a, c):\n g()\n d = a + 1\n b = a\n e = d + c\n e = e + d\n e = e + b\n return e";
    let AllocatedFunction { code, rounds, .. } = allocated(source, &with(Algorithm::LinearScan, 2));
    let names: Vec<&str> = code.variables.iter().map(|variable| variable.name.as_str()).collect();
    assert!(rounds.len() > 2 && names.contains(&"a.2"), "{names:?}");
}
