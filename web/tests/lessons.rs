//! Every lesson from start to finish, a teacher's own, and the hand-in.

mod support;

use spillscope_core::engine::Input;
use spillscope_core::view::work::Work;
use support::{LANES, all, click, enter, open, press, retype, send, text, wait_for, work};
use wasm_bindgen_test::wasm_bindgen_test;

const DOT: &str = include_str!("../../static/lessons/dot.tac");
const CHECK: &str = ".lesson .answer button";

/// Each lesson's title, and a wrong and a right answer. Some have a goal to reach instead.
const LESSONS: [(&str, Option<[&str; 2]>); 16] = [
    ("Liveness and pressure", Some(["r n", "n, r, x"])),
    ("Interference", Some(["a b d e", "{b, d, e}"])),
    ("Graph colouring", Some(["t", "k"])),
    ("Allocate by hand", None),
    ("Coalescing", Some(["0", "one"])),
    ("Precolouring and calls", Some(["a", "a and b"])),
    ("Linear scan", Some(["b", "d"])),
    ("Splitting", Some(["1", "2"])),
    ("Spills in loops", None),
    ("SSA", Some(["3", "2"])),
    ("Stack frames", Some(["2", "3"])),
    ("GPU lanes", Some(["0", "6"])),
    ("Divergence", Some(["SI_SPILL_V32_RESTORE", "SI_SPILL_V32_SAVE"])),
    ("Scratch and far offsets", Some(["8192", "8200"])),
    ("Registers as memory", Some(["5", "2"])),
    ("Find the real compiler bug", Some(["S_CSELECT_B32", "S_ADD_I32"])),
];

async fn answer(answer: &str) -> String {
    enter(".lesson .answer input", answer).await;
    click(CHECK).await;
    text(".verdict-of-answer")
}

#[wasm_bindgen_test]
async fn every_lesson_can_be_completed() {
    open(&[("program.tac", DOT)]).await;
    press("Lessons").await;
    press("1. ").await;
    for (number, (title, answers)) in (1..).zip(LESSONS) {
        assert_eq!(text(".lesson h2"), title);
        assert_eq!(all(".lesson-text > .warn").len(), 0, "{title} has a setting that the page lacks");
        for index in 0..all(".lesson .action").len() {
            send(&all(".lesson .action")[index], "click").await;
            let shows_something = !all("[data-pane=after], .hidden-solution").is_empty()
                || text(".program-footer").contains("too few");
            assert!(shows_something && all(".notice.error").is_empty(), "{title}, link {index}");
        }
        if let Some([wrong, right]) = answers {
            assert!(answer(wrong).await.starts_with("Not yet"), "{title}");
            answer(right).await;
        } else if title == "Allocate by hand" {
            retype(".hand-in", "x, r: r1\nn: r2\ns: r3\nbias: spill").await;
            click(CHECK).await;
        } else {
            click(CHECK).await;
            assert!(text(".verdict-of-answer").starts_with("Not yet"));
            press("bias ·").await;
            assert_eq!(text(".traffic"), "1 store and 1 reload run");
            click(CHECK).await;
        }
        assert!(text(".verdict-of-answer").starts_with("✓ Right"), "{title}: {}", text(".verdict-of-answer"));
        if number < LESSONS.len() {
            press("Next lesson").await;
        }
    }
}

#[wasm_bindgen_test]
async fn a_teachers_own_lesson_opens_like_any_file() {
    let lesson = "---\nanswer: result\ninput.a: 6\n---\n# <i>Mine</i>\n```p.tac\nfn f(a):\n  b = a * 7\n  return b\n```\n## Question\nWhat?";
    let page = open(&[("mine.txt", lesson)]).await;
    assert_eq!(text(".lesson h2"), "<i>Mine</i>");
    assert!(answer("42").await.starts_with("✓ Right"));

    page.open(Work::new(
        vec![Input { name: "bad.md".to_owned(), text: "---\nanswer: luck\n---".into() }],
        &[],
    ));
    wait_for(".notice", "`luck` is not something the engine can answer").await;

    open(&[("notes.md", &format!("# Notes\n\n```\n{LANES}```\n"))]).await;
    assert!(!all("[data-function=shade] .row").is_empty() && all(".notice.error").is_empty());
}

#[wasm_bindgen_test]
async fn markup_in_a_lesson_stays_text() {
    let prose = "<b> **x** `a[i] < *` 2 * 3 * 4 [p](javascript:q)";
    let lesson = format!(
        "---\nanswer: result\n---\n# T\n{prose}\n```p.tac\nfn f(a):\n  return a\n```\n## Question\nWhat?"
    );
    open(&[("mine.md", &lesson)]).await;
    assert_eq!(text(".lesson-text > .prose"), "<b> x a[i] < * 2 * 3 * 4 p");
    assert!(text(".prose strong") == "x" && all(".prose :is(b, a, em)").is_empty());
}

async fn own_lesson(settings: &str, prose: &str) -> spillscope_web::Page {
    let program = "```p.tac\nfn f(a, b):\n  c = a + 1\n  d = b - c\n  return d\n```";
    open(&[("mine.md", &format!("---\n{settings}\n---\n# T\n{prose}\n{program}\n## Question\nWhat?"))]).await
}

#[wasm_bindgen_test]
async fn ordinary_markdown_is_drawn() {
    own_lesson(
        "answer: pressure",
        "3. one\n4. two\n\n> said\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n```c\nint x;\n```",
    )
    .await;
    assert_eq!(
        [all(".prose ol[start='3'] li").len(), all(".prose th").len(), all(".prose td").len()],
        [2, 2, 2]
    );
    assert_eq!([text(".prose blockquote"), text(".prose pre").trim().to_owned()], ["said", "int x;"]);
}

#[wasm_bindgen_test]
async fn a_verdict_goes_with_its_answer() {
    own_lesson("answer: pressure", "").await;
    assert!(answer("2").await.starts_with("✓ Right"));
    enter(".lesson .answer input", "3").await;
    assert_eq!(text(".verdict-of-answer"), "");
}

#[wasm_bindgen_test]
async fn a_hand_in_is_graded_as_it_is_typed_while_the_solution_is_hidden() {
    let settings = "target: textbook\nregisters: 2\ngrade: on\nhide-solution: on\nanswer: hand-in";
    let page = own_lesson(settings, "[Show](#hide-solution=)").await;
    assert!(all("[data-pane], .dock, .traffic, .status .verdict").is_empty());
    retype(".hand-in", "a: r2\nb: r1\nc: r1\nd: r1").await;
    wait_for(".grade", "`b` and `c` share r1, but both are live at line 3").await;
    click(CHECK).await;
    assert!(text(".verdict-of-answer").starts_with("Not yet"));

    let right = "a: r1\nb: r2\nc: r1\nd: r1";
    retype(".hand-in", right).await;
    wait_for(".grade", "Valid").await;
    click(CHECK).await;
    assert!(text(".verdict-of-answer").starts_with("✓ Right"));
    click(".lesson .action").await;
    assert!(!all("[data-pane=after]").is_empty());
    assert_eq!(work(page).settings["hand-in"], right);
}
