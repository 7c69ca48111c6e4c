//! Grading a student's allocation.

use spillscope_core::allocate::{Algorithm, Grade, GradeOptions, grade};

const PAIR: &str = "fn f(a, b):\n  c = a + 1\n  d = b - c\n  return d";
const LOOP: &str = "\
fn poly(x, n, bias):
    s = 0
top:
    s = s * x
    s = s + n
    n = n - 1
    if n > 0 goto top
    r = s + bias
    return r";
const REWRITTEN: &str = "\
fn poly(r1, r2, M[fp - 4]):
    r3 = 0
top:
    r3 = r3 * r1
    r3 += r2
    r2 = r2 - 1
    if r2 > 0 goto top
    r1 = M[fp-4]
    r1 = r3 + r1
    return r1";
const CALL: &str = "fn f(a):\n  b = g(a)\n  c = a + b\n  return c";

fn graded(program: &str, hand_in: &str, registers: usize) -> Grade {
    grade(program, hand_in, &GradeOptions { registers, ..GradeOptions::default() }).unwrap()
}

fn messages(grade: &Grade) -> String {
    assert_eq!(grade.valid, grade.findings.is_empty());
    assert_eq!(grade.valid, grade.cost.is_some());
    grade.findings.iter().map(|mistake| mistake.message.as_str()).collect::<Vec<_>>().join("\n")
}

#[test]
fn homes_are_read_as_students_write_them() {
    for hand_in in [
        "a: r1\nb: r2\nc: r1\nd: r1",
        "\u{feff}# mine\r\na = R1\r\nb -> r2 // second\r\n\r\nc → r1\r\nd\tr1\r\n",
        "{a: r1, b: r2, c: r1, d: r1}",
        "- a, c, d: r1\n- `b`: `r2`",
        "a,r1\nb,r2\nc,r1\nd,r1",
        "r1: a, c, d\nr2: b",
        "r1 = {a, c, d}; r2 = {b}\nspill: none",
        "a;r1\nb;r2\nc;r1\nd;r1",
        "a c d <- r1\nb - r2",
        "a: r1 b: r2 c d: R1",
        "a=r1 b->r2, c, d = r1",
        "r1: a c d r2: b",
        "r1 = {a, c, d}, r2 = {b}",
        "a: 1\nb: 2\nc - 1\nd,1",
        "a: 0 b: 1 c: 0 d: 0",
        "1: a, c, d\n2: b",
        "f:\nr1 a c\td\nr2 b",
        "variable,register\na,r1\nb,r2\nc,r1\nd,r1",
        "| Variable | Register |\n|---|---|\n| a | r1 |\n| b | r2 |\n| c, d | r1 |",
        "```\nfn f:\na: r1; b: r2; c: r1; d: r2\n```",
    ] {
        let grade = graded(PAIR, hand_in, 2);
        assert_eq!((messages(&grade).as_str(), grade.cost), ("", Some(0)), "{hand_in}");
    }
}

#[test]
fn a_word_processors_file_is_not_quoted() {
    let grade = graded(PAIR, "PK\u{3}\u{4}\0\0word/document.xml", 2);
    assert!(messages(&grade).contains("not plain text") && !messages(&grade).contains("PK"));
}

#[test]
fn each_wrong_assignment_gets_its_cause() {
    for (program, hand_in, cause) in [
        (PAIR, "a: r2\nb: r1\nc: r1\nd: r1", "`b` and `c` share r1, but both are live at line 3."),
        (
            PAIR,
            "a: r1\nb: r2\nc: r3\nd: r1",
            "Line 3 of the hand-in: r3 is not on offer: there are 2 registers (r1, r2).",
        ),
        (
            PAIR,
            "a: r1\nb: r2\nc: r0\nd: r1",
            "Line 3 of the hand-in: r0 is not on offer: there are 2 registers (r1, r2).",
        ),
        (PAIR, "a: 2 b: 1 c: 1 d: 1", "`b` and `c` share r1, but both are live at line 3."),
        (
            PAIR,
            "a: M[fp - 4] b: M[fp-4] c: 1 d: 1",
            "`a` and `b` share M[fp-4], but both are live at line 2.",
        ),
        (
            PAIR,
            "a: 1 b: 2 c: 3 d: 1",
            "Line 1 of the hand-in: colour 3 is too high for 2 registers, counted from 1.",
        ),
        (
            PAIR,
            "a: 1 b: 2 c: 0 d: 1",
            "Line 1 of the hand-in: colour 2 is too high for 2 registers, counted from 0.",
        ),
        (
            PAIR,
            "a: -1 b: 2 c: 1 d: 1",
            "Line 1 of the hand-in: `-1` is not a register, `spill`, or a slot such as `M[s0]`.",
        ),
        (
            PAIR,
            "a: r1 -> r2\nb: r2 c d: r1",
            "Line 1 of the hand-in: `r1 -> r2` is not a register, `spill`, or a slot such as `M[s0]`.",
        ),
        (PAIR, "a: r1\nb: r2\nc: r1", "`d`, on line 3, has no register and is not spilled."),
        (PAIR, "a: r1\nb: r2\nc: r1\nd: r1\ne: r1", "Line 5 of the hand-in: `f` has no variable `e`."),
        (PAIR, "a: r1\nb: M[x]\nc: M[x]\nd: r1", "`b` and `c` share M[x], but both are live at line 3."),
        (
            PAIR,
            "a: r1\nb: r2\nc: blue\nd: r1",
            "Line 3 of the hand-in: `blue` is not a register, `spill`, or a slot such as `M[s0]`.",
        ),
        (
            "fn f(a):\n  b = 1\n  return a",
            "a: r1\nb: r1",
            "`a` and `b` share r1, but line 2 writes `b` while `a` is live.",
        ),
        (CALL, "a: r2\nb: r1\nc: r1", "`a` is live across the call at line 2, which overwrites r2."),
        (
            "fn f(r1):\n  a = r1 + 1\n  return a",
            "r1: r2\na: r1",
            "Line 1 of the hand-in: `r1` is precoloured, so it cannot have r2.",
        ),
        (
            "graph:\na: b c\nb - c",
            "a: r1\nb: r2\nc: r2",
            "`b` and `c` share r2, but they interfere, by line 3.",
        ),
        (
            "intervals:\nA: 1 4\nB: 2 5\nC: 6 8",
            "A: r1\nB: r1\nC: r1",
            "`A` and `B` share r1, but they interfere, by line 3.",
        ),
    ] {
        assert_eq!(messages(&graded(program, hand_in, 2)), cause);
    }
    assert!(
        messages(&graded(PAIR, "a: r1\nb: r2\nc: r1\nd: r1\nd: r2", 2)).contains("already has r1, on line 4")
    );
    assert!(messages(&graded(PAIR, " \n", 2)).contains("it is empty"));
}

#[test]
fn the_two_sides_of_a_copy_may_share_and_a_callee_saved_register_survives() {
    assert!(graded("fn f(a):\n  b = a\n  c = a + b\n  return c", "a, b, c: r1", 1).valid);
    let options = GradeOptions { registers: 2, callee_saved: true, ..GradeOptions::default() };
    assert!(grade(CALL, "a: r2\nb: r1\nc: r1", &options).unwrap().valid);
    assert!(!grade(CALL, "a: r1\nb: r2\nc: r1", &options).unwrap().valid);
}

#[test]
fn the_cost_is_weighted_by_loops_and_compared_with_the_best() {
    let good = graded(LOOP, "x: r1\nn: r2\ns: r3\nbias: spill\nr: r1", 3);
    assert_eq!((good.cost, good.best.map(|best| best.cost)), (Some(2), Some(2)));
    assert!(good.notes.is_empty() && good.summary.ends_with("No allocator does better."));

    let poor = graded(LOOP, "x: spill\nn: r2\ns: r3\nbias: r1\nr: r1", 3);
    assert_eq!((poor.cost, poor.best.map(|best| best.algorithm)), (Some(11), Some(Algorithm::GraphColoring)));
    assert!(poor.notes[0].starts_with("At line 4 no register is free"), "{:?}", poor.notes);
}

#[test]
fn a_rewritten_program_may_move_values_and_turn_branches_round() {
    let turned = "fn poly(x, n, bias):\nr2 = x\nr1 = n\nM[b] = bias\nr3 = 0\nagain: r3 = r2 * r3\nr3 = r1 + r3\nr1 = r1 - 1\n\
        if 0 >= r1 goto out\ngoto again\nout: r1 = r3\nr3 = M[b]\nr2 = r1 + r3\nreturn r2";
    for hand_in in [REWRITTEN, turned, turned.split_once('\n').unwrap().1] {
        let grade = graded(LOOP, hand_in, 3);
        assert_eq!((messages(&grade).as_str(), grade.cost), ("", Some(2)), "{hand_in}");
    }
}

#[test]
fn each_wrong_rewriting_gets_its_cause() {
    for (right, wrong, cause) in [
        ("r3 += r2", "r3 += r1", "Line 5 of the hand-in: line 5 of the program reads `n`, but r1 holds `x`."),
        ("r2 = r2 - 1", "r2 = 1 - r2", "line 6 of the program reads `n`, but this has 1."),
        ("r2 = r2 - 1", "r2 = r2 + 1", "the program's next operation is `n = n - 1`, on line 6"),
        (
            "r2 = r2 - 1\n    if r2",
            "r1 = r2 - 1\n    if r1",
            "reads `x`, but r1 holds something else, on at least one path",
        ),
        ("r2 > 0", "r2 >= 0", "the program's next operation is `if n > 0 goto top`"),
        ("r1 = M[fp-4]", "r1 = M[fp-8]", "reads `bias`, but nothing has been put in r1."),
        (
            "r1 = r3 + r1",
            "r1 = r3 + M[fp-4]",
            "`M[fp-4]` is not a register, so only a copy can read or write it.",
        ),
        ("r3 = 0", "r3 = 1", "line 4 of the program reads `s`"),
        ("r3", "r4", "Line 2 of the hand-in: r4 is not on offer"),
        ("r3", "s", "`s` is neither a register nor a slot"),
        ("goto top", "goto tip", "Line 7 of the hand-in: there is no label `tip`"),
        ("poly(r1, r2, ", "poly(r2, ", "has 2 parameters here, and 3 in the program"),
        ("\n    return r1", "", "reads `r`, but this has 0."),
    ] {
        let said = messages(&graded(LOOP, &REWRITTEN.replace(right, wrong), 3));
        assert!(said.contains(cause), "{wrong}: {said}");
    }
    let said = messages(&graded(CALL, "fn f(r1):\nr2 = g(r1)\nr1 = r1 + r2\nreturn r1", 2));
    assert!(said.ends_with("reads `a`, but line 2 has overwritten r1."), "{said}");
}

#[test]
fn what_is_live_at_the_end_must_be_kept() {
    let program = "live-in: a, b\nc = a + b\nd = c * a\nlive-out: c, d";
    assert_eq!(messages(&graded(program, "live-in: r1, r2\nr2 += r1\nr1 *= r2\nlive-out: r2, r1", 2)), "");
    assert_eq!(messages(&graded(program, "r1 = a\nr2 = b\nr2 = r1 + r2\nr1 = r2 * r1", 2)), "");
    assert!(
        messages(&graded(program, "r1 = a\nr2 = b\nr2 = r1 + r2\nr2 = r2 * r1", 2))
            .contains("`c` is live at the end")
    );
}

#[test]
fn a_fault_in_the_program_is_an_error() {
    assert_eq!(grade("fn f(a):\n  return b", "a: r1", &GradeOptions::default()).unwrap_err().line, 2);
}

#[test]
fn a_slot_is_its_address_however_that_is_spelt() {
    let through = |store: &str, between: &str, load: &str| {
        let hand_in =
            format!("fn f(r1, r2):\n{store} = r2\n{between}\nr1 += 1\nr2 = {load}\nr1 = r2 - r1\nreturn r1");
        messages(&graded(PAIR, &hand_in, 2))
    };
    assert_eq!(through("M[fp - 4]", "", "M[-0x4 + fp]"), "");
    assert!(through("M[sp]", "M[sp + 0] = r1", "M[sp]").contains("reads `b`, but r2 holds `a`"));
    assert_ne!(through("M[fp + r1]", "", "M[fp + r1]"), "");
    assert!(through("M[0]", "", "M[0]").contains("a slot needs a name"));
}

#[test]
fn a_register_is_one_place_in_either_case() {
    let mixed = REWRITTEN.replace("r3 += r2", "R3 += R2").replace("top", "R1");
    assert_eq!(messages(&graded(LOOP, &mixed, 3)), "");
    let said = messages(&graded(LOOP, &REWRITTEN.replace("r3 = 0", "r3 = 0\nR1 = 7"), 3));
    assert!(said.ends_with("reads `x`, but r1 holds 7."), "{said}");
    assert!(!graded("fn f(R1):\n  return R1", "r1 = 7\nreturn R1", 2).valid);
}

#[test]
fn on_risc_v_a_slot_may_have_the_name_of_a_register_that_is_not_used() {
    let options = GradeOptions {
        target: "riscv64".to_owned(),
        registers: 2,
        callee_saved: true,
        ..GradeOptions::default()
    };
    let through = |slot: &str, register: &str| {
        let hand_in =
            format!("fn f(a0):\n{slot} = a0\na0 = g(a0)\n{register} = {slot}\na0 += {register}\nreturn a0");
        let program = CALL.replace("a + b", "b + a");
        grade(&program, &hand_in, &options).unwrap().cost
    };
    for slot in ["M[s0]", "M[s2]", "M[sp + 8]"] {
        assert_eq!(through(slot, "s1"), Some(2), "{slot}");
    }
    for address in ["M[s1]", "M[S1]", "M[a1]"] {
        assert_eq!(through(address, "s1"), None, "{address}");
    }
    let plain = GradeOptions { callee_saved: false, ..options };
    let hand_in = "fn f(a0):\nM[s1] = a0\na0 = g(a0)\na1 = M[s1]\na0 = a1 + a0\nreturn a0";
    assert_eq!(grade(CALL, hand_in, &plain).unwrap().cost, Some(2));
}

#[test]
fn a_precoloured_name_is_in_its_register_at_calls_and_returns() {
    let program = "fn f(a):\n  r1 = a + 1\n  r1 = g(r1)\n  return r1";
    let said = |body: &str| messages(&graded(program, &format!("fn f(r2):\n{body}"), 2));
    assert_eq!(said("r2 += 1\nr1 = r2\nr1 = g(r1)\nreturn r1"), "");
    assert!(said("r2 += 1\nr1 = g(r2)\nreturn r1").contains("not sure to hold it here"));
    assert!(said("r1 = r2 + 1\nr2 = g(r1)\nr1 = r2\nreturn r1").contains("arrives in that register"));

    let options = GradeOptions { registers: 2, ..GradeOptions::default() };
    let error = grade("graph:\na: r3 b", "a: r1\nb: r2\nr3: r2", &options).unwrap_err();
    assert!(error.message.starts_with("too few registers"), "{error}");
}

#[test]
fn lines_that_fit_two_readings_get_the_valid_one() {
    assert!(graded("fn f(r1):\n  a = r1 + 1\n  return a", "r1: a", 2).valid);
    assert_eq!(graded(PAIR, "r1: a, c, d\nM[s0] = b", 2).cost, Some(2));
    let swap = "fn f(r1, r2):\n  t = r1\n  r1 = r2\n  r2 = t\nlive-out: r1, r2";
    assert!(graded(swap, "r3 = r1\nr1 = r2\nr2 = r3", 3).valid);
    assert!(!graded(swap, "r1 = r2\nr2 = r1", 3).valid);
}
