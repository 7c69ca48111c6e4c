//! The grader against the allocators, which it must accept, and against the interpreter, which it must never contradict.

use fastrand::Rng;
use spillscope_core::allocate::{Algorithm, GradeOptions, Options, allocate, grade};
use spillscope_core::regalloc::ValueClass;
use spillscope_core::teach::interpret::Argument;
use spillscope_core::teach::{CompiledProgram, find_machine};
use spillscope_tests::programs::{generate_for, options};

const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "n"];

fn listing(source: &str, options: &Options) -> String {
    let allocation = allocate(source, options).unwrap();
    allocation.assembly(&allocation.lower().unwrap()).unwrap()
}

#[test]
fn what_an_allocator_writes_is_a_valid_hand_in() {
    for seed in 0..20 {
        let source = generate_for(seed, 25, find_machine("textbook").unwrap().backend).source;
        let (compiled, mut rng) = (CompiledProgram::new(&source, "textbook").unwrap(), Rng::with_seed(seed));
        for algorithm in Algorithm::ALL {
            let registers = compiled.fewest_registers(ValueClass::Scalar) + rng.usize(..3);
            let chosen = options(&mut rng, &compiled, algorithm, registers);
            let chosen = Options { target: "textbook".to_owned(), one_pass: false, ..chosen };
            let hand_in = listing(&source, &chosen);
            let grade = grade(&source, &hand_in, &GradeOptions::from(&chosen)).unwrap();
            assert!(grade.valid, "seed {seed}, {chosen:?}\n{source}\n{hand_in}\n{:#?}", grade.findings);
        }
    }
}

/// A loop with a branch in it, on integers alone.
fn program(rng: &mut Rng) -> String {
    let mut statements = |count: usize| {
        let mut text = String::new();
        for _ in 0..count {
            let [to, left, right] = [(); 3].map(|()| NAMES[rng.usize(..5)]);
            text += &match rng.usize(..5) {
                0 => format!("{to} = {left}\n"),
                _ => format!("{to} = {left} {} {right}\n", ["+", "-", "*", "^"][rng.usize(..4)]),
            };
        }
        text
    };
    let [first, second, third] = [3, 2, 2].map(&mut statements);
    format!(
        "fn f(a, b, c):\nd = 7\ne = a + 1\nn = 3\ntop:\n{first}if a < b goto skip\n{second}skip:\n{third}\
         n = n - 1\nif n > 0 goto top\na = a ^ d\nreturn a"
    )
}

/// On a machine where `r1` is a name like any other. `None` if the program does not run.
fn results(source: &str) -> Option<Vec<i32>> {
    let compiled = CompiledProgram::new(source, "aarch64").ok()?;
    let run =
        |inputs: [i32; 3]| Some(compiled.interpret(0, &inputs.map(Argument::Integer)).ok()?.0.results[0]);
    [[3, 11, 5], [901, -17, 33], [-5, 0, 127]].into_iter().map(run).collect()
}

#[test]
fn a_damaged_listing_that_is_still_valid_computes_the_same() {
    let (mut valid, mut different) = (0, 0);
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let source = program(&mut rng);
        let algorithm = Algorithm::ALL[rng.usize(..Algorithm::ALL.len())];
        let chosen = Options { target: "textbook".to_owned(), registers: 3, algorithm, ..Options::default() };
        let right = listing(&source, &chosen);
        for _ in 0..10 {
            let mut lines: Vec<String> = right.lines().skip(1).map(str::to_owned).collect();
            let (at, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
            match rng.usize(..4) {
                0 => _ = lines.remove(at),
                1 => lines.swap(at, at.saturating_sub(1)),
                2 => lines.insert(at, lines[other].clone()),
                _ => {
                    let [old, new] = [(); 2].map(|()| format!("r{}", rng.usize(1..4)));
                    lines[at] = lines[at].replacen(&old, &new, 1);
                }
            }
            let hand_in = lines.join("\n");
            let is_valid = grade(&source, &hand_in, &GradeOptions::from(&chosen)).unwrap().valid;
            let places =
                (1..4).map(|number| format!("r{number}")).chain((0..12).map(|number| format!("s{number}")));
            let junk: String =
                places.chain(["tmp".to_owned()]).map(|place| format!("{place} = 99\n")).collect();
            let body = hand_in.replace("M[", "").replace(']', "").replace('.', "_");
            let is_same = results(&format!("fn f(arg1, arg2, arg3):\n{junk}{body}")) == results(&source);
            assert!(is_same || !is_valid, "seed {seed}\n{source}\n{hand_in}");
            valid += usize::from(is_valid);
            different += usize::from(!is_same);
        }
    }
    assert!(valid > 50 && different > 100, "{valid} valid, {different} different");
}

#[test]
fn an_assignment_is_valid_only_if_renaming_by_it_computes_the_same() {
    let (mut valid, mut different) = (0, 0);
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let source = program(&mut rng);
        let mut homes = [1, 2, 3, 4, 5, 6];
        homes[rng.usize(3..6)] = rng.usize(1..7);
        let hand_in: String =
            NAMES.iter().zip(homes).map(|(name, home)| format!("{name}: r{home}\n")).collect();
        let is_valid = grade(&source, &hand_in, &GradeOptions { registers: 6, ..GradeOptions::default() })
            .unwrap()
            .valid;
        let rename = |word: &str| {
            let name = word.trim_end_matches(|c: char| !c.is_alphanumeric());
            let position = NAMES.iter().position(|own| *own == name);
            position
                .map_or(word.to_owned(), |position| format!("r{}{}", homes[position], &word[name.len()..]))
        };
        let renamed: String = source.split_inclusive(|c: char| !c.is_alphanumeric()).map(rename).collect();
        let is_same = results(&renamed) == results(&source);
        assert!(is_same || !is_valid, "seed {seed}\n{source}\n{hand_in}");
        valid += usize::from(is_valid);
        different += usize::from(!is_same);
    }
    assert!(valid > 50 && different > 50, "{valid} valid, {different} different");
}
