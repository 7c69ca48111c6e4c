//! The allocators' views in the page.

mod support;

use spillscope_core::view::work::Work;
use support::{all, click, editor_text, enter, one, open, press, retype, settle, text, wait_for, work};
use wasm_bindgen_test::wasm_bindgen_test;

const DOT: &str = include_str!("../../static/lessons/dot.tac");
const SLIDER: &str = ".registers input";

#[wasm_bindgen_test]
async fn a_new_program_reads_like_a_book_and_an_older_link_keeps_its_machine() {
    let page = open(&[("p.tac", DOT)]).await;
    assert!(text("[data-pane=after]").contains("r3 = M[s0]"), "{}", text("[data-pane=after]"));
    let mut stored = work(page);
    open(&[]).await.open(Work::from_fragment(&stored.to_fragment().unwrap()).unwrap());
    wait_for("[data-pane=after]", "r3 = M[s0]").await;
    enter("[aria-label=Target]", "x86_64").await;
    assert!(text("[data-pane=after]").contains("movq %rdi"));
    stored.settings.remove("new-program");
    open(&[]).await.open(stored);
    settle().await;
    assert!(text("[data-pane=after]").contains("STRXui"));
}

#[wasm_bindgen_test]
async fn the_student_takes_the_next_node_of_a_bare_graph() {
    let page = open(&[("g.txt", "graph:\n a - b - c - d\n a = d\n e")]).await;
    enter("[aria-label=Step]", "0").await;
    assert_eq!(text(".next-nodes button"), "b\nc\ne\nd=a");
    assert_eq!((all(".edge.move").len(), all(".program[data-bare]").len()), (2, 1));
    press("d=a").await;
    assert!(text(".step-story").contains("Briggs") && all(".edge.move").is_empty());
    assert_eq!(work(page).settings["order"], "d=a");
    press("Undo").await;
    assert!(!work(page).settings.contains_key("order"));

    retype(".program", "intervals:\n A: 1 4\n B: 2 6\n C: 3 9").await;
    enter(SLIDER, "2").await;
    assert!(text(".step-story").contains("C is spilled: its interval ends last, at 9"));
    assert_eq!(text(".traffic"), "1 value spilled");
}

#[wasm_bindgen_test]
async fn liveness_is_solved_and_each_round_is_listed() {
    open(&[("p.tac", DOT)]).await;
    press("Liveness").await;
    assert!(
        text(".step-story").starts_with("Iteration 1 visits")
            && !all("[data-picture=liveness] .added").is_empty()
    );
    enter("[aria-label=Iteration]", "99").await;
    assert!(
        text(".step-story").contains("changes nothing") && all("[data-picture=liveness] .added").is_empty()
    );
    press("Rewritten").await;
    assert!(
        text(".round h2").starts_with("The program\nAfter round 1") && text(".spill-code").contains("= M[s]")
    );
    press("SSA").await;
    assert!(text(".phi").contains("i₂ = φ(i₁, i₃)"));
}

#[wasm_bindgen_test]
async fn undo_is_in_sight_after_an_overrule() {
    open(&[("p.tac", DOT)]).await;
    press("Graph colouring").await;
    enter(SLIDER, "2").await;
    click(".candidates button:last-child").await;
    let [undo, room] = [".overruled button", ".narration"].map(|part| one(part).get_bounding_client_rect());
    assert!(room.top() <= undo.top() && undo.bottom() <= room.bottom());
}

#[wasm_bindgen_test]
async fn a_file_that_starts_with_a_slip_opens_once_it_is_corrected() {
    open(&[("p.tac", "f(a):\n    return a\n")]).await;
    if all(".source").is_empty() {
        press("Edit").await;
    }
    retype(".source", "fn f(a):\n    return a\n").await;
    assert!(all(".notice.error").is_empty() && text("[data-pane=after]").contains("return r1"));
    assert!(editor_text(".program").await.starts_with("fn f"));
}

#[wasm_bindgen_test]
async fn run_takes_hexadecimal_inputs_and_follows_an_edit() {
    open(&[("p.tac", "fn f(a):\n    b = a + 1\n    return b\n")]).await;
    press("Run").await;
    enter("input[name=a]", "0x10").await;
    assert!(text(".result").starts_with("The machine returns 17"));
    click(".after-edit [aria-pressed]").await;
    retype(".over-after", &editor_text(".over-after").await.replace("ADD", "SUB")).await;
    press("Run").await;
    assert_eq!(text(".result"), "The machine returns 15 ✗ but the source returns 17");
}
