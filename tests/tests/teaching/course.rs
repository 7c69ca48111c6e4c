//! How a lesson is read, and its question answered.

use spillscope_core::Result;
use spillscope_core::teach::course::{Lesson, is_lesson};
use spillscope_core::view::work::Settings;

const PROGRAM: &str = "```f.tac\nfn f(a, b, c):\n  t = a * b\n  t = t + c\n  return t\n```";

fn read(text: &str) -> Result<Lesson> {
    Lesson::read(text, &[])
}

fn lesson(settings: &str) -> Result<Lesson> {
    read(&format!("---\n{settings}\n---\n# T\nText.\n{PROGRAM}\n## Question\nQ?"))
}

#[test]
fn the_engine_answers_each_query() {
    for (query, answer) in [
        ("pressure", "3"),
        ("live-in 2", "a, b, c"),
        ("live-out 2", "c, t"),
        ("live-out 4", "none"),
        ("victim 1", "c"),
        ("spilled", "c"),
        ("registers-without-spills", "3"),
        ("stores", "1"),
        ("reloads", "1"),
        ("result\ninput.c: -1", "15"),
        ("slots\ngiven: registers=3", "0"),
        ("frame-size", "16"),
        ("place c\ntarget: amdgpu", "0"),
        ("count LDRW", "1"),
        ("neighbors t", "c"),
        ("copies", "0"),
        ("phis\nalgorithm: ssa", "0"),
        ("place t\ntarget: textbook\nregisters: 3", "r1"),
    ] {
        assert_eq!(lesson(&format!("registers: 2\nanswer: {query}")).unwrap().solution(), answer, "{query}");
    }
}

#[test]
fn answers_are_judged_by_content() {
    let check =
        |query, answer| lesson(&format!("answer: {query}")).unwrap().check(answer, &Settings::new()).unwrap();
    assert!(
        check("live-out 2", "{T, c}") && check("live-out 2", "c and t.") && check("pressure", "3 registers")
    );
    assert!(
        !check("live-out 2", "c")
            && !check("live-out 2", "a c t")
            && !check("pressure", "")
            && !check("pressure", "2 or 3")
    );
}

#[test]
fn a_faulty_lesson_says_what_is_wrong() {
    let error = |settings| lesson(settings).unwrap_err().to_string();
    assert!(error("answer: colour").starts_with("line 2: `colour` is not something the engine can answer"));
    assert_eq!(error("answer: slots\nregisters: many"), "line 3: `registers` must be a number, not `many`");
    assert_eq!(error("answer: slots\nopen: g.tac"), "the lesson has no code block named `g.tac`");
    assert!(error("version: 2").contains("version 2 of the lesson format"));
    assert!(error("registers: 2").contains("needs an `answer:`"));
    assert!(error("answer: victim 9").starts_with("line 2: `victim 9` has no answer"));
    assert_eq!(
        error("answer: slots\nregister: 3"),
        "line 3: there is no setting `register`; did you mean `registers`?"
    );
    assert!(error("answer: slots\ngiven: algoritm=ssa").contains("did you mean `algorithm`?"));
    assert_eq!(
        lesson("answer: slots\nauthor: me").unwrap().notes,
        ["There is no setting `author`, so it has no effect."]
    );
}

#[test]
fn an_empty_set_has_many_spellings_and_a_denial_is_no_answer() {
    let check =
        |query, answer| lesson(&format!("answer: {query}")).unwrap().check(answer, &Settings::new()).unwrap();
    assert!(["{}", "∅", "None", "{ }"].into_iter().all(|answer| check("live-out 4", answer)));
    assert!(
        !["not 3", "more than 3", "> 3", "3 or 4", "-3"].into_iter().any(|answer| check("pressure", answer))
    );
    assert!(check("pressure", "Three") && !check("live-out 4", ""));
}

#[test]
fn a_lesson_with_tid_needs_no_target() {
    let text = "---\nanswer: live-out 2\n---\n# T\n```f.tac\nfn f(a):\n  x = tid + a\n  return x\n```\n## Question\nQ?";
    assert_eq!(read(text).unwrap().solution(), "x");
}

#[test]
fn a_better_choice_counts_only_under_the_questions_own_allocator() {
    let lesson = read(include_str!("../../../static/lessons/loops.md")).unwrap();
    let check = |changes| lesson.check("", &lesson.work(changes).unwrap().settings);
    assert_eq!([check(""), check("overrules=0.0.bias")], [Ok(false), Ok(true)]);
    assert!(check("algorithm=graph-coloring&overrules=0.0.k").unwrap_err().message.contains("Linear scan"));
}

#[test]
fn the_frames_lesson_takes_the_slots_with_or_without_the_return_address() {
    let lesson = read(include_str!("../../../static/lessons/frames.md")).unwrap();
    let right = ["2", "3", "4", "5"].map(|answer| lesson.check(answer, &Settings::new()).unwrap());
    assert_eq!(right, [false, true, true, false]);
}

#[test]
fn a_hand_in_is_a_goal() {
    let lesson = read(include_str!("../../../static/lessons/by-hand.md")).unwrap();
    let check = |hand_in: &str| {
        lesson.check("", &Settings::from([("hand-in".to_owned(), hand_in.to_owned())])).unwrap()
    };
    assert!(check("x, r: r1; n: r2; s: r3; bias: spill"));
    assert!(
        !check("bias, r: r1; n: r2; s: r3; x: spill") && !check("x, r, bias: r1; n: r2; s: r3") && !check("")
    );
}

#[test]
fn a_lesson_saved_on_windows_reads_the_same() {
    let text = format!("---\nanswer: slots\n---\n# T\nOne.\n\nTwo.\n{PROGRAM}\n## Question\nQ?\n");
    assert_eq!(read(&format!("\u{feff}{}", text.replace('\n', " \r\n"))), read(&text));
}

#[test]
fn a_lesson_is_known_by_its_text_even_if_a_part_is_missing() {
    assert!(is_lesson("\u{feff}---\r\nanswer: slots\r\n---\r\n# T") && is_lesson("# T\n## Question\nQ?"));
    let others = ["# A report\n```\n---\nname: f\n```", "fn f():\n## Question 1\nanswer:\n  return"];
    assert!(!others.into_iter().any(is_lesson));
}
