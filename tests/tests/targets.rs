//! PTX, R600, AArch64, ARM and MIPS, without LLVM: the checker proves what they produce, and finds
//! every target's historical defects.

mod frames;

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;
use spillscope_core::check::{FindingKind, Verdict, VerifiedFunction, check, verify};
use spillscope_core::mir::Function;
use spillscope_core::targets::compare::{Cost, Named, difference};
use spillscope_core::trace::Trace;
use spillscope_core::{Lowering, Options, Session, lower};
use spillscope_tests::{path, read};

const EXAMPLES: [&str; 8] = [
    "aarch64-frame",
    "riscv-frame",
    "riscv-vectors",
    "aarch64-fold",
    "ptx-spills",
    "r600-private",
    "arm-guard",
    "mips-compact",
];

fn example(name: &str) -> String {
    read(&path(&format!("../static/examples/{name}.mir")))
}

fn lowerings(source: &str, strategy: Option<&str>) -> Vec<Lowering> {
    let options = Options { strategy: strategy.map(str::to_owned), ..Options::default() };
    let session = Session::open(source, options).unwrap();
    (0..session.module.functions().len()).map(|index| session.lower(index).unwrap()).collect()
}

fn report(Lowering { trace, config, .. }: &Lowering) -> VerifiedFunction {
    check(&trace.before, &trace.after, config)
}

fn assert_proved(source: &str) {
    for lowering in lowerings(source, None) {
        let (report, trace) = (report(&lowering), &lowering.trace);
        assert_eq!(report.verdict, Verdict::Proved, "{report:?}\n{}\n{}", trace.before, trace.after);
        let replayed = Trace::replay(trace.before.clone(), &trace.decisions).unwrap();
        assert_eq!(replayed.after.to_string(), trace.after.to_string());
    }
}

#[test]
fn the_examples_are_proved() {
    EXAMPLES
        .into_iter()
        .chain(["five-rows", "live-scc", "apple-frame", "aarch64-hardened"])
        .for_each(|name| assert_proved(&example(name)));
    let repaired = lowerings(&example("five-rows"), Some("lane-tracker-2014-repaired"));
    assert_eq!(report(&repaired[0]).verdict, Verdict::Proved);
    assert_proved(&read(&path("sources/aarch64/unfolded.mir")));
    assert_proved(&read(&path("sources/mips/illegal_results.mir")));
}

#[test]
fn random_frames_are_proved() {
    let conventions = ["", "aarch64_vector_pcs", "preserve_mostcc", "preserve_allcc"];
    let attributes = ["", r#""probe-stack"="inline-asm""#, r#""sign-return-address"="non-leaf""#];
    assert_proved(&frames::file(1, 400, "aarch64-linux-gnu", &conventions, &attributes));
    assert_proved(&frames::file(2, 200, "arm64-apple-macos", &conventions, &attributes));
}

#[test]
fn the_checker_finds_each_historical_defect() {
    for (name, strategy, kind, culprit) in [
        ("ptx-spills", "narrow-spill-2011", FindingKind::WrongValue, "STGLOBALF32ri killed $f0, killed $rd0"),
        ("five-rows", "lane-tracker-2014", FindingKind::WrongValue, "S_MAX_U32 $sgpr6, $sgpr11"),
        ("live-scc", "far-offset-scavenge-2015", FindingKind::WrongValue, "S_CSELECT_B32"),
        ("live-scc", "far-offset-adjust-base-2016", FindingKind::WrongValue, "S_CSELECT_B32"),
        ("aarch64-fold", "unchecked-fold-2016", FindingKind::Unencodable, "LDRDpost $sp, 256"),
        ("mips-compact", "second-operand-2016", FindingKind::Unencodable, "BEQC $zero, $a1"),
    ] {
        let report = report(&lowerings(&example(name), Some(strategy))[0]);
        assert_eq!((report.verdict, report.findings[0].kind), (Verdict::Violated, kind), "{report:?}");
        assert!(report.findings[0].instruction.as_ref().unwrap().text.contains(culprit), "{report:?}");
    }
}

#[test]
fn a_slip_in_the_output_is_never_proved() {
    for (name, right, wrong) in [
        ("aarch64-frame", "LDRXui $sp, 2", "LDRXui $sp, 1"),
        ("aarch64-frame", "$x20, $x19 = frame-destroy", "$x19, $x20 = frame-destroy"),
        ("aarch64-frame", "ADDXri $sp, 144", "ADDXri $sp, 128"),
        ("ptx-spills", "$f0 = STACKLOADF32 $s1", "$f0 = STACKLOADF32 $s0"),
        ("ptx-spills", "STACKSTOREPRED killed $p0, $noreg, 2", "STACKSTOREPRED killed $p0, $p0, 0"),
        ("r600-private", "$t2_x = MOV", "$t3_x = MOV"),
        ("r600-private", "$addr0_x = MOV", "$addr1_x = MOV"),
        ("arm-guard", "MOV_ga_pcrel_ldr", "MOV_ga_pcrel"),
        ("mips-compact", "BLTZC $a0", "BGTZC $a0"),
        ("mips-compact", "BEQZC $a1", "BEQZC $a0"),
    ] {
        let before = example(name);
        let after = lower(before.as_str(), &Options::default()).unwrap().output;
        assert!(after.contains(right), "{right} is not in\n{after}");
        let checked = verify(before, after.replacen(right, wrong, 1), &Options::default()).unwrap();
        assert_ne!(checked.functions[0].verdict, Verdict::Proved, "{wrong}");
    }
}

#[test]
fn a_comparison_holds_both_lowerings_and_their_costs() {
    let source = example("aarch64-fold");
    let [today, old] =
        [None, Some("unchecked-fold-2016")].map(|strategy| lowerings(&source, strategy).remove(0).trace);
    let both =
        difference(Named { title: "new", trace: &today }, Named { title: "old", trace: &old }).unwrap();
    let code =
        |function: &Function| function.instructions().map(|(_, each)| each.to_string()).collect::<Vec<_>>();
    assert_eq!([code(&both.before), code(&both.after)], [code(&today.after), code(&old.after)]);
    assert!(both.decisions[0].reason.to_string().starts_with("old · The 2016 code"));
    assert_eq!(Cost::of(&today), Cost { instructions: 7, lanes: 0, registers: 0, bytes: 256 });
    assert_eq!(Cost::of(&old).instructions, 6);
    let lanes = |strategy| Cost::of(&lowerings(&example("five-rows"), strategy)[0].trace).lanes;
    assert_eq!([lanes(None), lanes(Some("lane-tracker-2014"))], [80, 64]);
}

/// Whether a MIPS branch is taken, going only by its name.
fn is_taken(branch: &str, a0: i32, a1: i32) -> bool {
    let value = |operand: &str| match operand.trim_end_matches(',') {
        "$a0" => a0,
        "$a1" => a1,
        _ => 0,
    };
    let words: Vec<_> = branch.split(' ').collect();
    let (left, right) = (value(words[1]), value(words[2]));
    match words[0].trim_end_matches('C').trim_end_matches('Z') {
        "BEQ" => left == right,
        "BNE" => left != right,
        "BGE" => left >= right,
        "BLT" => left < right,
        "BLE" => left <= right,
        "BGT" => left > right,
        "BGEU" => left.cast_unsigned() >= right.cast_unsigned(),
        "BLTU" => left.cast_unsigned() < right.cast_unsigned(),
        other => panic!("{other} is not a branch"),
    }
}

#[test]
fn every_mips_branch_keeps_its_sense_and_is_legal() {
    let registers = ["$zero", "$a0", "$a1"];
    let unary =
        ["BGEZ", "BLTZ", "BLEZ", "BGTZ"].map(|opcode| registers.map(|left| format!("{opcode} {left}")));
    let binary = ["BEQ", "BNE", "BGE", "BLT", "BGEU", "BLTU"]
        .map(|opcode| registers.map(|left| registers.map(|right| format!("{opcode} {left}, {right}"))));
    for branch in unary.as_flattened().iter().chain(binary.as_flattened().as_flattened()) {
        let source = format!("name: f\nbody: |\n  bb.0:\n    {branch}, %bb.0\n    PseudoReturn undef $ra\n");
        assert_proved(&source);
        let trace = lowerings(&source, None).remove(0).trace;
        let [old, new] = [&trace.before, &trace.after].map(|side| side.instructions().next().unwrap().1);
        assert!(!(new.opcode().ends_with('C') && new.text().contains("$zero")), "{new}");
        for (a0, a1) in [-1, 0, 1].into_iter().flat_map(|a0| [-1, 0, 1].map(|a1| (a0, a1))) {
            assert_eq!(is_taken(old.text(), a0, a1), is_taken(new.text(), a0, a1), "{old} became {new}");
        }
    }
}

#[test]
fn ptx_phis_become_copies_that_act_at_once() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..300 {
        let sources: Vec<usize> = (0..6).map(|_| rng.usize(..7)).collect();
        let mut text =
            "name: f\nbody: |\n  bb.0:\n    BRAdp %bb.2, $p0, 0\n  bb.1:\n    EXIT $noreg, 2\n  bb.2:\n"
                .to_owned();
        sources
            .iter()
            .enumerate()
            .for_each(|(to, from)| writeln!(text, "    $r{to} = PHI $r{from}, %bb.0").unwrap());
        text += "    $f0 = PHI $f1, %bb.0\n";
        let after = lowerings(&(text + "    RET $r6, $noreg, 2\n"), None).remove(0).trace.after;
        assert_eq!(after.instructions().next().unwrap().1.text(), "BRAdp %bb.3, $p0, 0");
        let mut values: HashMap<String, usize> =
            (0..7).map(|number| (format!("$r{number}"), number)).collect();
        for (_, copy) in after.instructions_in(&after.blocks()[3]).filter(|(_, each)| each.opcode() == "COPY")
        {
            let [to, from] = [0, 1].map(|at| copy.operand(at).unwrap().value);
            values.insert(to.to_owned(), values.get(from).copied().unwrap_or(usize::MAX));
        }
        let found: Vec<_> = (0..7).map(|number| values[&format!("$r{number}")]).collect();
        assert_eq!(found, [&sources[..], &[6]].concat(), "{after}");
    }
}

#[test]
fn damaged_input_gives_an_error_or_a_result_but_no_panic() {
    let words = [
        "",
        "-1",
        "9223372036854775807",
        "-9223372036854775808",
        "$sp",
        "$noreg",
        "%stack.0",
        "%bb.0",
        "é",
        "$r4294967295",
    ];
    let mut rng = Rng::with_seed(3);
    let sources: Vec<_> = EXAMPLES
        .into_iter()
        .chain(["ptx-edges"])
        .map(example)
        .chain([frames::file(4, 3, "aarch64-linux-gnu", &[""], &[""])])
        .collect();
    let mut lowered = 0;
    for source in sources.iter().cycle().take(2400) {
        let (ir, functions) = source.split_at(source.find("\nname:").unwrap());
        let mut tokens: Vec<_> = functions.split_inclusive([' ', ',', '\n']).map(str::to_owned).collect();
        let filled: Vec<_> = (0..tokens.len()).filter(|&at| !tokens[at].trim().is_empty()).collect();
        for _ in 0..rng.usize(1..3) {
            let token = &mut tokens[filled[rng.usize(..filled.len())]];
            let end = token.trim_end_matches([' ', ',', '\n']).len();
            token.replace_range(..end, words[rng.usize(..words.len())]);
        }
        let Ok(session) = Session::open(ir.to_owned() + &tokens.concat(), Options::default()) else {
            continue;
        };
        for lowering in (0..session.module.functions().len()).filter_map(|index| session.lower(index).ok()) {
            let (after, target) = (&lowering.trace.after, lowering.config.target.unwrap());
            after.instructions().for_each(|(_, each)| drop(target.assembly(after, each)));
            assert!(lowering.trace.decisions.iter().all(|decision| !decision.reason.to_string().is_empty()));
            report(&lowering);
            lowered += 1;
        }
    }
    assert!(lowered > 500, "only {lowered} inputs got past the reader");
}
