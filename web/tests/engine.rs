//! Long work shows and gives way to newer work, and an engine that dies is started again.

mod support;

use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use spillscope_core::engine::Input;
use spillscope_core::view::work::Work;
use support::*;
use wasm_bindgen_test::wasm_bindgen_test;
use web_sys::Worker;

const ROLLOVER: &str = include_str!("../../static/examples/rollover.mir");

fn file(name: &str, text: &str) -> Work {
    Work::new(vec![Input::new(name, text)], &[])
}

fn latest_worker() -> Worker {
    WORKERS.with_borrow(|workers| workers.last().unwrap().clone())
}

/// The page cannot tell this from work that never ends.
fn hang_the_engine() {
    latest_worker().terminate();
}

/// It panics on a request that it cannot read.
fn crash_the_engine() {
    latest_worker().post_message(&Array::of1(&Uint8Array::from(&[0xff][..]))).unwrap();
}

#[wasm_bindgen_test]
async fn long_work_shows_progress_and_nothing_of_the_last_file_and_newer_work_ends_it() {
    let page = open(&[("lanes.mir", LANES)]).await;
    wait_for(".verdict.good", "proved").await;
    hang_the_engine();
    page.open(file("endless.mir", LANES));
    wait_for(".progress progress", "").await;
    assert!(all("[data-function], .row, .slot, .verdict.good").is_empty());

    page.open(file("rollover.mir", ROLLOVER));
    wait_for("[data-function=polynomial] .row", "").await;
    settle().await;
    assert!(all(".progress, .notice.error, .notice.warning").is_empty());
}

#[wasm_bindgen_test]
async fn while_another_function_is_worked_out_the_last_one_is_not_vouched_for() {
    let page = open(&[("scratch.mir", include_str!("../../static/examples/scratch.mir"))]).await;
    page.select_function("relax_kernel".to_owned());
    settle().await;
    wait_for(".verdict.good", "proved").await;
    hang_the_engine();
    page.select_function("relax_function".to_owned());
    wait_for(".progress progress", "").await;
    assert!(all(".verdict.good").is_empty() && !all(".listing[data-stale]").is_empty());
}

#[wasm_bindgen_test]
async fn a_dead_engine_is_started_again_with_the_text_and_the_place() {
    let page = open(&[("lanes.mir", LANES)]).await;
    key(".page", "e").await;
    let typed = format!("# precious\n{LANES}");
    retype(".source", &typed).await;
    key(".page", "n").await;
    let row = selected();
    crash_the_engine();
    wait_for(".notice.warning", "started again").await;
    settle().await;
    wait_for(".verdict.good", "proved").await;
    assert_eq!((selected(), editor_text(".source").await), (row, typed.clone()));
    assert_eq!(work(page).files[0].text, typed.as_str());
}

#[wasm_bindgen_test]
async fn an_engine_that_dies_twice_on_one_input_waits_for_the_user() {
    let page = open(&[("lanes.mir", LANES)]).await;
    crash_the_engine();
    wait_for(".notice.warning", "started again").await;
    settle().await;
    crash_the_engine();
    wait_for(".notice.error", "Your text is kept").await;
    assert!(all(".row, .verdict.good").is_empty());
    assert_eq!(WORKERS.with_borrow(Vec::len), 2);
    assert_eq!(page.opened.get_untracked().files.len(), 1);
    key(".page", "e").await;
    assert_eq!(editor_text(".source").await, LANES);

    wait_for(".verdict.good", "proved").await;
    assert!(all(".notice.error").is_empty());
}
