//! The panes, the slot list and the storage picture.

mod support;

use leptos::prelude::*;
use support::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_test::wasm_bindgen_test;

const SCRATCH: &str = include_str!("../../static/examples/scratch.mir");
const SELECTED: &str = ".row[aria-selected=true] [data-pane=before]";

/// The slots of what is lit inside `place`, without repeats.
fn lit(place: &str) -> Vec<String> {
    let lit = all(&format!("{place}[data-highlighted], {place} [data-highlighted]"));
    let mut slots: Vec<_> =
        lit.iter().filter_map(|element| element.get_attribute("data-frame-index")).collect();
    slots.dedup();
    slots
}

#[wasm_bindgen_test]
async fn hovering_a_slot_anywhere_lights_it_everywhere() {
    let places = [".slots", "[data-pane=before]", "[data-pane=after]", ".storage", ".strip"];
    open(&[("lanes.mir", LANES)]).await;
    assert!(lit(".page").is_empty());
    for (from, slot) in places.into_iter().zip(["0", "1", "3", "0", "1"]) {
        send(&one(&format!("{from} [data-frame-index='{slot}']")), "mouseover").await;
        for place in places {
            assert_eq!(lit(place), [slot], "in {place}, from {from}");
        }
        assert!(all(&format!("[data-frame-index='{slot}']:not([data-highlighted])")).is_empty());
    }
    send(&one("h1"), "mouseover").await;
    assert!(lit(".page").is_empty());
}

#[wasm_bindgen_test]
async fn a_pinned_slot_stays_lit_while_keys_walk_its_accesses() {
    open(&[("lanes.mir", LANES)]).await;
    click(".slot[data-frame-index='2']").await;
    assert!(text(SELECTED).contains("SI_SPILL_S128_SAVE"));
    key(".page", "n").await;
    assert!(text(SELECTED).contains("SI_SPILL_S128_RESTORE %stack.2"));
    assert_eq!(lit(SELECTED), ["2"]);
    assert!(text(".inspector").contains("lane"));
    key(".page", "p").await;
    assert!(text(SELECTED).contains("SI_SPILL_S128_SAVE"));
    key(".page", "Escape").await;
    assert!(lit(".page").is_empty());
}

#[wasm_bindgen_test]
async fn a_frame_opens_on_a_spill_and_not_on_a_local() {
    open(&[("frame.mir", include_str!("../../static/examples/riscv-frame.mir"))]).await;
    let slot = one(SELECTED).get_attribute("data-frame-index").unwrap();
    assert!(text(&format!(".slot[data-frame-index='{slot}']")).contains("reload"));
}

#[wasm_bindgen_test]
async fn text_is_compact_until_exact_is_asked_for() {
    open(&[("lanes.mir", LANES)]).await;
    assert_eq!(text(&format!("{SELECTED} code")), "SI_SPILL_S32_SAVE s0, %stack.1");
    press("Exact").await;
    assert!(LANES.lines().any(|line| line.trim() == text(&format!("{SELECTED} code"))));
}

#[wasm_bindgen_test]
async fn only_visible_rows_exist_and_folds_open() {
    let page = open(&[("scratch.mir", SCRATCH)]).await;
    let lines = || page.lines.get_untracked().unwrap().excerpt.count;
    assert!(lines() > 300 && all(".row").len() < 80);
    key(".listing .scroller", "End").await;
    assert_eq!(all(&format!(".row[aria-rowindex='{}'][aria-selected=true]", lines())).len(), 1);

    let page = open(&[("lanes.mir", LANES)]).await;
    let folded = page.lines.get_untracked().unwrap().excerpt.count;
    click(".fold").await;
    assert!(page.lines.get_untracked().unwrap().excerpt.count > folded);
}

#[wasm_bindgen_test]
async fn an_edit_lowers_at_once_and_an_error_keeps_the_last_view() {
    open(&[("lanes.mir", LANES)]).await;
    key(".page", "e").await;
    retype(".source", &LANES.replace("$sgpr0, %stack.1,", "$sgpr9, %stack.1,")).await;
    assert!(text("[data-pane=after]").contains("SI_SPILL_S32_TO_VGPR s9"));

    let broken = LANES.replacen("size: 8,", "size: eight,", 1);
    let line = broken.lines().position(|line| line.contains("eight")).unwrap() + 1;
    retype(".source", &broken).await;
    assert!(text(".notice.error").contains(&format!("line {line}")));
    assert!(text("[data-pane=after]").contains("SI_SPILL_S32_TO_VGPR s9"));
    retype(".source", LANES).await;
    assert!(all(".notice").is_empty());
}

#[wasm_bindgen_test]
async fn the_picker_finds_a_function_by_part_of_its_name() {
    open(&[("scratch.mir", SCRATCH)]).await;
    let other = if all("[data-function=relax_kernel]").is_empty() { "kernel" } else { "function" };
    click(".function-button").await;
    assert_eq!(all(".menu .item").len(), 2);
    enter(".menu [type=search]", other).await;
    key(".menu [type=search]", "ArrowDown").await;
    click(".menu .item").await;
    assert!(!all(&format!("[data-function=relax_{other}] .row")).is_empty());
}

#[wasm_bindgen_test]
async fn a_later_stage_expands_the_lane_pseudos() {
    open(&[("lanes.mir", LANES)]).await;
    let last = all("[aria-label=Stage] option").pop().unwrap().get_attribute("value").unwrap();
    enter("[aria-label=Stage]", &last).await;
    assert!(text("[data-pane=after]").contains("V_WRITELANE_B32"));
}

#[wasm_bindgen_test]
async fn the_editor_opens_at_the_selected_instruction() {
    open(&[("lanes.mir", LANES)]).await;
    key(".page", "e").await;
    assert!(after_caret(".source").await.trim_start().starts_with("SI_SPILL_S32_SAVE"));
}

#[wasm_bindgen_test]
async fn pasted_text_opens_and_copied_text_is_exact() {
    let page = open(&[("scratch.mir", SCRATCH)]).await;
    clipboard_event("paste", LANES);
    wait_for("[data-function=shade]", "").await;
    settle().await;
    assert_eq!(work(page).title(), "pasted text");

    one(".listing .scroller").unchecked_into::<web_sys::HtmlElement>().focus().unwrap();
    assert!(clipboard_event("copy", "").contains("SI_SPILL_S32_TO_VGPR killed $sgpr0, 0, %"));
}

#[wasm_bindgen_test]
async fn rows_that_are_reused_read_as_new_ones_would() {
    let page = open(&[("lanes.mir", LANES)]).await;
    let drawn = || {
        all(".row")
            .iter()
            .map(|row| (row.id(), row.get_attribute("data-row"), row.text_content()))
            .collect::<Vec<_>>()
    };
    for step in [0, 3, 4, 9, 2] {
        page.settings.step.set(step);
        key(".page", "u").await;
        let reused = drawn();
        key(".page", "x").await;
        key(".page", "x").await;
        assert_eq!(reused, drawn(), "at step {step}");
    }
}

/// Sends the event with `text` on its clipboard, and gives what is there afterwards.
fn clipboard_event(name: &str, text: &str) -> String {
    let transfer = web_sys::DataTransfer::new().unwrap();
    transfer.set_data("text/plain", text).unwrap();
    // Firefox does not let a made-up ClipboardEvent carry data.
    let event = web_sys::Event::new(name).unwrap();
    js_sys::Reflect::set(&event, &"clipboardData".into(), &transfer).unwrap();
    window().dispatch_event(&event).unwrap();
    transfer.get_data("text/plain").unwrap()
}
