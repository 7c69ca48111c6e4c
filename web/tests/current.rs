//! Nothing on screen speaks of other work than what is open, and editing loses nothing.

mod support;

use leptos::prelude::window;
use spillscope_core::engine::Input;
use spillscope_core::view::work::Work;
use spillscope_web::Provenance;
use support::*;
use wasm_bindgen_test::wasm_bindgen_test;

const SCRATCH: &str = include_str!("../../static/examples/scratch.mir");
const DOT: &str = include_str!("../../static/lessons/dot.tac");
const UNDO: &str = "view.contentDOM.dispatchEvent(new KeyboardEvent('keydown', { key: 'z', ctrlKey: true }))";

fn file(name: &str, text: &str) -> Work {
    Work::new(vec![Input::new(name, text)], &[])
}

async fn exports() -> String {
    click(".export-button").await;
    let offered = text(".menu .item");
    click(".export-button").await;
    offered
}

#[wasm_bindgen_test]
async fn an_unreadable_file_leaves_nothing_of_the_last_one() {
    let page = open(&[("lanes.mir", LANES)]).await;
    wait_for(".verdict.good", "proved").await;
    assert!(exports().await.contains("Lowered MIR"));
    key(".page", "e").await;
    page.open(file("notes.txt", "Buy milk."));
    wait_for(".notice.error", "notes.txt").await;
    assert!(all("[data-function], .row, .slot, .verdict").is_empty());
    assert_eq!(text(".function-button"), "No function");
    assert_eq!(exports().await, "");
}

#[wasm_bindgen_test]
async fn the_view_from_before_a_slip_gets_no_verdict_and_no_export() {
    open(&[("lanes.mir", LANES)]).await;
    key(".page", "e").await;
    retype(".source", &LANES.replacen("size: 8,", "size: eight,", 1)).await;
    assert!(text(".verdict").starts_with("Out of date") && !all("[data-stale] .row").is_empty());
    assert!(!exports().await.contains("Lowered MIR"));
    retype(".source", LANES).await;
    wait_for(".verdict.good", "proved").await;
    assert!(all("[data-stale]").is_empty());
}

#[wasm_bindgen_test]
async fn a_program_with_an_error_is_neither_run_nor_proved() {
    open(&[("dot.tac", DOT)]).await;
    press("Run").await;
    wait_for(".result", "as the source does").await;
    retype(".program", &DOT.replace("x * y", "x * *")).await;
    assert!(text(".result").starts_with("line 8") && text(".verdict").starts_with("Out of date"));
    assert!(all(".traffic").is_empty() && !exports().await.contains("Lowered MIR"));
}

#[wasm_bindgen_test]
async fn the_work_chosen_last_wins_and_ends_earlier_errors() {
    let page = open(&[]).await;
    page.answer(page.request(), Err("Could not read it.".to_owned()), Provenance::Opened);
    wait_for(".notice.error", "Could not read").await;
    let (slow, quick) = (page.request(), page.request());
    page.answer(quick, Ok(file("lanes.mir", LANES).into()), Provenance::Opened);
    page.answer(slow, Ok(file("scratch.mir", SCRATCH).into()), Provenance::Opened);
    page.answer(slow, Err("Too late.".to_owned()), Provenance::Opened);
    settle().await;
    assert!(!all("[data-function=shade]").is_empty() && all(".notice.error").is_empty());
}

#[wasm_bindgen_test]
async fn the_editor_holds_the_whole_file_and_follows_the_function() {
    let source = "# padding\n".repeat(5000) + SCRATCH;
    let page = open(&[("scratch.mir", &source)]).await;
    key(".page", "e").await;
    assert_eq!(editor_text(".source").await, source);
    for (function, later_bodies) in [("relax_kernel", 1), ("relax_function", 0), ("relax_kernel", 1)] {
        page.select_function(function.to_owned());
        settle().await;
        assert_eq!(after_caret(".source").await.matches("\nbody:").count(), later_bodies);
    }
}

#[wasm_bindgen_test]
async fn undo_survives_going_to_a_line_and_closing_the_editor() {
    let page = open(&[("lanes.mir", LANES)]).await;
    key(".page", "e").await;
    retype(".source", &LANES.replacen("size: 8,", "size: eight,", 1)).await;
    press("Go to line").await;
    assert!(after_caret(".source").await.lines().next().unwrap().contains("eight"));
    assert!(text(".at-fault").contains("eight"));
    press("Done").await;
    key(".page", "e").await;
    in_editor(".source", UNDO, "").await;
    assert_eq!(work(page).files[0].text, LANES);
}

#[wasm_bindgen_test]
async fn a_held_key_in_a_long_file_is_handed_over_once() {
    let page = open(&[("lanes.mir", &("# padding\n".repeat(20_000) + LANES))]).await;
    key(".page", "e").await;
    in_editor(".source", "", "").await;
    let length = work(page).size();
    let hold = "for (let i = 0; i < 50; i++) view.dispatch({ changes: { from: 1, insert: 'x' } })";
    js_sys::Function::new_with_args(
        "editor",
        &format!("const view = spillscopeEditor.viewOf(editor); {hold}"),
    )
    .call1(&window(), &one(".cm-editor"))
    .unwrap();
    assert_eq!(work(page).size(), length);
    spillscope_web::dom::sleep(400).await;
    assert_eq!(work(page).size(), length + 50);
}

#[wasm_bindgen_test]
async fn a_lessons_links_keep_what_the_student_typed() {
    let program = |name| format!("```{name}.tac\nfn {name}(a):\n  return a\n```\n");
    let lesson = format!(
        "---\nanswer: result\n---\n# Two\n[first](#open=f.tac) [second](#open=g.tac)\n{}{}## Question\nWhat?",
        program("f"),
        program("g")
    );
    open(&[("two.md", &lesson)]).await;
    let mine = "fn mine(a):\n  return a\n";
    retype(".program", mine).await;
    press("second").await;
    wait_for("[data-function=g]", "").await;
    press("first").await;
    assert_eq!(editor_text(".program").await, mine);
}
