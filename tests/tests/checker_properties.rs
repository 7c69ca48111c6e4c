//! Generate a function, lower it, and get `proved`; break the result, and do not.
//! `CASES=N` runs more seeds.

use spillscope_core::check::{Verdict, check, verify};
use spillscope_core::{ErrorKind, Options, Session};
use spillscope_tests::checking::functions::generate;
use spillscope_tests::checking::mutants::Tally;
use spillscope_tests::checking::pairs::Pair;

const PASSES: [&str; 2] = ["si-lower-sgpr-spills", "prologepilog"];

fn cases(default: u64) -> u64 {
    std::env::var("CASES").map_or(default, |cases| cases.parse().unwrap())
}

#[test]
fn every_lowering_of_a_generated_function_is_proved() {
    let (mut failures, mut refused) = (Vec::new(), Vec::new());
    for (seed, pass) in (0..cases(150)).flat_map(|seed| PASSES.map(|pass| (seed, pass))) {
        let source = generate(seed, pass);
        match Session::open(source.as_str(), Options::default()).unwrap().lower(0) {
            Ok(lowering) => {
                let report = check(&lowering.trace.before, &lowering.trace.after, &lowering.config);
                if report.verdict != Verdict::Proved {
                    failures.push(format!(
                        "seed {seed}, {pass}: {:?} {:?}",
                        report.reason,
                        report.findings.first()
                    ));
                }
            }
            // With every register in use, some spills have no right lowering.
            Err(error) if error.kind != ErrorKind::Invalid => {
                refused.push(format!("seed {seed}, {pass}: {error}"))
            }
            Err(error) => failures.push(format!("seed {seed}, {pass}: {error}")),
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    println!("refused:\n{}", refused.join("\n"));
    assert!((refused.len() as u64) < cases(150) / 10, "{} were refused", refused.len());
}

#[test]
fn a_mutant_is_proved_only_if_it_is_harmless() {
    let mut tally = Tally::without_llvm(7);
    for (seed, pass) in (0..cases(12)).flat_map(|seed| PASSES.map(|pass| (seed, pass))) {
        if let Some(pair) = Pair::lowered(format!("seed {seed}, {pass}"), generate(seed, pass)) {
            tally.add(&pair, 10);
        }
    }
    assert!(tally.offenders.is_empty() && tally.total().violated > 50 && tally.sample.differs > 0, "{tally}");
}

#[test]
fn scrambled_code_gets_a_verdict_or_an_error() {
    const WORDS: [&str; 12] = [
        "-9223372036854775808",
        "9223372036854775807",
        "-1",
        "64",
        "%stack.0",
        "%stack.99",
        "%bb.0",
        "%7.sub9",
        "$exec",
        "$sgpr32",
        "$vgpr0_hi16",
        "$sgpr104_sgpr105",
    ];
    let mut rng = fastrand::Rng::with_seed(3);
    let mut verdicts = 0;
    for seed in 0..cases(150) {
        let source = generate(seed, PASSES[1]);
        let Ok(lowered) = spillscope_core::lower(source.as_str(), &Options::default()) else { continue };
        let (head, body) = lowered.output.split_once("bb.0").unwrap();
        let scramble = |word: &str| {
            if rng.u8(..60) == 0 && !word.contains('\n') { WORDS[rng.usize(..WORDS.len())] } else { word }
                .to_owned()
        };
        let after = format!("{head}bb.0{}", body.split(", ").map(scramble).collect::<Vec<_>>().join(", "));
        let readable = after
            .lines()
            .filter(|line| !line.contains("liveins") && !line.contains("successors"))
            .map(|line| line.split(" :: ").next().unwrap());
        let after = readable.collect::<Vec<_>>().join("\n");
        verdicts += [(&source, &after), (&after, &source)]
            .into_iter()
            .filter(|(a, b)| verify(a.as_str(), b.as_str(), &Options::default()).is_ok())
            .count();
    }
    assert!(verdicts > 50, "{verdicts}");
}
