//! Generate a program, allocate it in every way, lower it, run it, and prove it.

use spillscope_core::check::{self, Verdict};
use spillscope_core::regalloc::{Algorithm, ValueClass};
use spillscope_core::teach::pictures::Picture;
use spillscope_core::teach::{CompiledProgram, find_machine, machines};
use spillscope_core::trace::Trace;
use spillscope_tests::programs::{generate_for, options};

/// `PROGRAMS=1000` makes it a long search.
fn programs() -> u64 {
    std::env::var("PROGRAMS").map_or(12, |count| count.parse().expect("a number"))
}

fn check_target(target: &str) {
    let backend = find_machine(target).unwrap().backend;
    let mut reloads = 0;
    for seed in 0..programs() {
        let program = generate_for(seed, 10 + 10 * (seed as usize % 4), backend);
        let compiled = CompiledProgram::new(&program.source, target)
            .unwrap_or_else(|error| panic!("{error}\n{}", program.source));
        let (expected, profile) = compiled.interpret(0, &program.arguments).unwrap();
        let (mut rng, all) = (fastrand::Rng::with_seed(seed), backend.registers(ValueClass::Scalar).size());
        for (algorithm, registers) in Algorithm::ALL.into_iter().flat_map(|algorithm| {
            compiled
                .counts_of_interest(ValueClass::Scalar)
                .chain([all])
                .map(move |registers| (algorithm, registers))
        }) {
            let options = options(&mut rng, &compiled, algorithm, registers);
            let case = format!("seed {seed}, {options:?}\n{}", program.source);
            let allocation = compiled.allocate(&options).unwrap_or_else(|error| panic!("{error}\n{case}"));
            let allocated = &allocation.functions[0];
            assert!(
                !Picture::new(allocated, rng.usize(..allocated.steps.len())).draw(None).shapes.is_empty()
            );
            for round in [0, allocated.rounds.len()] {
                assert!(allocation.rewritten(0, round).lines.len() > 3);
            }
            let listing =
                allocation.lower().unwrap_or_else(|error| panic!("{error}\n{case}\n{}", allocation.emit().0));
            let run = allocation
                .run(&listing, 0, &program.arguments, usize::MAX)
                .unwrap_or_else(|error| panic!("{error}\n{case}"));
            assert_eq!(run.outcome.as_ref(), Some(&expected), "{case}\n{}", listing.output());
            assert_eq!(
                run.traffic,
                allocation.traffic(Some(&profile)),
                "the plot disagrees with the machine: {case}"
            );
            reloads += run.traffic.reloads;
            for lowering in &listing.lowerings {
                let Trace { before, after, decisions, .. } = &lowering.trace;
                let report = check::check(before, after, &lowering.config);
                assert_eq!(
                    report.verdict,
                    Verdict::Proved,
                    "{:?}\n{case}\n{}",
                    report.findings.first(),
                    listing.output()
                );
                let replayed = Trace::replay(before.clone(), decisions).unwrap().after;
                assert!(
                    replayed
                        .instructions()
                        .map(|(_, each)| each.text())
                        .eq(after.instructions().map(|(_, each)| each.text()))
                );
            }
        }
    }
    assert!(reloads > 0);
}

#[test]
fn the_textbook_machine_computes_what_the_source_does_and_is_proved() {
    check_target("textbook");
}

#[test]
fn x86_64_computes_what_the_source_does_and_is_proved() {
    check_target("x86_64");
}

#[test]
fn riscv64_computes_what_the_source_does_and_is_proved() {
    check_target("riscv64");
}

#[test]
fn aarch64_computes_what_the_source_does_and_is_proved() {
    check_target("aarch64");
}

#[test]
fn amdgpu_computes_what_the_source_does_and_is_proved() {
    check_target("amdgpu");
}

#[test]
fn ptx_computes_what_the_source_does_and_is_proved() {
    check_target("ptx");
}

#[test]
fn a_precoloured_variable_stays_in_its_register() {
    let (backend, mut ran) = (find_machine("textbook").unwrap().backend, 0);
    for seed in 0..10 * programs() {
        let program = generate_for(seed, 20, backend);
        let source = program.source.replace("p0", "r2").replace("u0", "r1");
        let compiled = CompiledProgram::new(&source, "textbook").unwrap();
        let (expected, _) = compiled.interpret(0, &program.arguments).unwrap();
        let mut rng = fastrand::Rng::with_seed(seed);
        for algorithm in [Algorithm::LinearScan, Algorithm::GraphColoring, Algorithm::IteratedCoalescing] {
            let registers = rng.usize(2..7);
            let options = options(&mut rng, &compiled, algorithm, registers);
            let allocation = match compiled.allocate(&options) {
                Ok(allocation) => allocation,
                Err(error) => {
                    let is_crowded = registers < 5 && error.message.starts_with("too few registers");
                    assert!(
                        is_crowded || error.message.contains("live across this call"),
                        "{error}\n{options:?}\n{source}"
                    );
                    continue;
                }
            };
            let allocated = &allocation.functions[0];
            for variable in allocated.code.variables.iter().filter(|variable| variable.precolored.is_some()) {
                assert_eq!(
                    variable.register().map(|register| allocated.offers.number(register)),
                    variable.precolored
                );
            }
            let run =
                allocation.run(&allocation.lower().unwrap(), 0, &program.arguments, usize::MAX).unwrap();
            assert_eq!(run.outcome.as_ref(), Some(&expected), "{options:?}\n{source}");
            ran += 1;
        }
    }
    assert!(ran > 0);
}

/// Swaps words and drops lines at random. What still compiles must still be compiled rightly.
#[test]
fn a_damaged_program_is_refused_with_its_line_or_runs_rightly() {
    let (mut refused, mut ran) = (0, 0);
    for seed in 0..40 * programs() {
        let mut rng = fastrand::Rng::with_seed(seed);
        let machine = machines().nth(rng.usize(..machines().count())).unwrap();
        let (target, program) = (machine.name, generate_for(seed, 12, machine.backend));
        let mut words: Vec<&str> =
            program.source.split_inclusive([' ', '\n', '(', '[']).filter(|word| *word != " ").collect();
        for _ in 0..rng.usize(1..3) {
            let (at, other) = (rng.usize(..words.len()), words[rng.usize(..words.len())]);
            words[at] = [other, other, "", "é ", "tid ", "\nreturn\n"][rng.usize(..6)];
        }
        let source = words.concat();
        let compiled = match CompiledProgram::new(&source, target) {
            Ok(compiled) => compiled,
            Err(error) => {
                assert!((1..=source.lines().count()).contains(&(error.line as usize)), "{error}\n{source}");
                refused += 1;
                continue;
            }
        };
        let algorithm = Algorithm::ALL[rng.usize(..Algorithm::ALL.len())];
        let options = options(&mut rng, &compiled, algorithm, compiled.fewest_registers(ValueClass::Scalar));
        let allocation = compiled.allocate(&options).unwrap();
        let allocated = &allocation.functions[0];
        let picture = Picture::new(allocated, rng.usize(..allocated.steps.len()));
        assert!(!picture.draw(None).shapes.is_empty());
        if let Ok((expected, _)) = compiled.interpret(0, &program.arguments) {
            let run =
                allocation.run(&allocation.lower().unwrap(), 0, &program.arguments, usize::MAX).unwrap();
            assert_eq!(run.outcome, Some(expected), "{options:?}\n{source}");
            ran += 1;
        }
    }
    assert!(refused > 0 && ran > 0);
}
