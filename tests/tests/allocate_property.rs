//! Generate a program, allocate it in every way, lower it, run it, and prove it.

use spillscope_core::allocate::code::Class;
use spillscope_core::allocate::{Algorithm, Compiled, Threads};
use spillscope_core::check::{self, Verdict};
use spillscope_core::trace::Trace;
use spillscope_tests::programs::{generate, options};

/// `PROGRAMS=1000` makes it a long search.
fn programs() -> u64 {
    std::env::var("PROGRAMS").map_or(12, |count| count.parse().expect("a number"))
}

fn check_target(target: &str) {
    let backend = spillscope_core::targets::find(target).and_then(|target| target.backend()).unwrap();
    let mut reloads = 0;
    for seed in 0..programs() {
        let program = generate(seed, 10 + 10 * (seed as usize % 4), backend.threads() != Threads::One);
        let compiled = Compiled::new(&program.source, target)
            .unwrap_or_else(|error| panic!("{error}\n{}", program.source));
        let (expected, profile) = compiled.interpret(0, &program.arguments).unwrap();
        let (mut rng, all) = (fastrand::Rng::with_seed(seed), backend.registers(Class::Scalar).size());
        for (algorithm, registers) in Algorithm::ALL.into_iter().flat_map(|algorithm| {
            compiled
                .counts_of_interest(Class::Scalar)
                .chain([all])
                .map(move |registers| (algorithm, registers))
        }) {
            let options = options(&mut rng, &compiled, algorithm, registers);
            let case = format!("seed {seed}, {options:?}\n{}", program.source);
            let allocation = compiled.allocate(&options).unwrap_or_else(|error| panic!("{error}\n{case}"));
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
