//! A value's life in the page.

mod support;

use support::{LANES, all, click, key, one, open, press, selected, send, text, wait_for, work};
use wasm_bindgen_test::wasm_bindgen_test;

const BEFORE: &str = include_str!("../../static/examples/digest.before.mir");
const AFTER: &str = include_str!("../../static/examples/digest.after.mir");
const LOG: &str = include_str!("../../static/examples/shade.log");

async fn open_pair(before: &str, after: &str) -> spillscope_web::Page {
    let page = open(&[("before.mir", before), ("after.mir", after)]).await;
    wait_for("[data-pane=before] [data-value]", "%").await;
    page
}

fn function(stack: &str, body: &[&str]) -> String {
    let body: String = body.iter().map(|line| format!("    {line}\n")).collect();
    format!(
        "# RUN: llc -mtriple=aarch64\n---\nname: f\n{stack}body: |\n  bb.0:\n{body}    RET_ReallyLR\n...\n"
    )
}

/// `%0` is spilled for no reason, and is reloaded into `reloaded`.
async fn open_needless(reloaded: &str) -> spillscope_web::Page {
    let before = [
        "%0:gpr64 = LDRXui $x0, 0",
        "%1:gpr64 = LDRXui $x0, 1",
        "%2:gpr64 = SUBXrr %0, %1",
        "STRXui %2, $x0, 0",
    ];
    let after = [
        "$x8 = LDRXui $x0, 0",
        "STRXui $x8, %stack.0, 0 :: (store (s64) into %stack.0)",
        "$x9 = LDRXui $x0, 1",
        &format!("${reloaded} = LDRXui %stack.0, 0 :: (load (s64) from %stack.0)"),
        "$x10 = SUBXrr $x10, $x9",
        "STRXui $x10, $x0, 0",
    ];
    let stack = "stack:\n  - { id: 0, type: spill-slot, size: 8, alignment: 8 }\n";
    open_pair(&function("", &before), &function(stack, &after)).await
}

fn words(selector: &str) -> String {
    text(selector).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[wasm_bindgen_test]
async fn a_click_on_a_register_lights_its_value_in_both_panes() {
    let page = open_needless("x10").await;
    assert_eq!(text(".slot .holds"), "%0");
    click("[data-pane=before] [data-value='%0']").await;
    assert_eq!(words("[data-pane=before] .lit"), "%0 %0");
    assert_eq!(words("[data-pane=after] .lit"), "x8 x8 x10 x10");
    assert_eq!(words("[data-pane=before] .life"), "def use");
    assert_eq!(words("[data-pane=after] .life"), "def store reload use");
    assert_eq!(words(".course .track > span"), "line x8 x10 slot 0");
    assert_eq!(all(".life i + i:is(.reads, .writes)").len(), 3, "it waits from the store to the reload");

    // The subtraction reads one value from x10, and writes another to it.
    click("[data-pane=after] [data-value='%2']").await;
    assert_eq!(text(".story .sentence"), "%2 stays in x10.");
    assert_eq!(words("[data-pane=after] .life"), "def use");
    assert_eq!(work(page).settings["value"], "%2");
    key(".listing .scroller", "n").await;
    assert!(selected().starts_with("STRXui $x10"));
    key(".listing .scroller", "Escape").await;
    assert!(all(".story, .cell .lit").is_empty());
}

#[wasm_bindgen_test]
async fn a_spill_that_nothing_forces_stands_out_as_our_reading() {
    open_needless("x10").await;
    let reading = text(".story .avoidable");
    assert!(reading.starts_with("Our reading, not LLVM’s own log: Pressure did not force this"), "{reading}");
}

#[wasm_bindgen_test]
async fn a_value_that_the_proof_loses_is_given_no_reading() {
    open_needless("x11").await;
    click("[data-pane=before] [data-value='%0']").await;
    assert!(text(".story .sentence").contains("The proof does not find it at line 8."));
    assert!(!text(".story .warn").is_empty() && all(".story .avoidable, .rivals").is_empty());
}

#[wasm_bindgen_test]
async fn the_story_leads_to_its_call_and_its_competitors() {
    open_pair(BEFORE, AFTER).await;
    click(".slot[data-frame-index='3']").await;
    assert!(text(".story .reading").contains("need the 6 registers that survive"));
    assert_eq!(text(".rivals [aria-current=true] td:last-child"), "slot 3");
    let story = text(".story .sentence");
    click(".story .reading .link").await;
    assert!(selected().starts_with("CALL64pcrel32"));
    assert_eq!(text(".story .sentence"), story);

    press("Registers").await;
    let lit = one(".chart .spilled .lit");
    assert_eq!(
        lit.closest("[data-frame-index]").unwrap().unwrap().get_attribute("data-frame-index").unwrap(),
        "3"
    );
    let rival = one(".chart .register [data-value]:not(.lit)");
    let name = rival.get_attribute("data-value").unwrap();
    send(&rival, "click").await;
    assert!(text(".story .sentence").starts_with(&name));
    assert!(all(".tabs button").len() <= 5);
}

#[wasm_bindgen_test]
async fn a_value_is_followed_through_a_log_to_its_lane() {
    let page = open(&[("shade.log", LOG)]).await;
    page.choose_value("%48".to_owned());
    wait_for(".value-stages li:last-child", "lane 2 of $vgpr7").await;
    click(".value-stages .link").await;
    wait_for(".listing-header", "after greedy").await;
    assert!(selected().contains("S_LOAD_DWORD_IMM"));
    assert!(text(".course").contains("slot 0") && text(".course").contains("s8"));
    click(".value-stages li:last-child .link").await;
    assert!(text(".story .sentence").starts_with("%48"));
    assert!(selected().contains("$vgpr7"));
}

#[wasm_bindgen_test]
async fn a_lowering_has_none_of_this() {
    open(&[("lanes.mir", LANES)]).await;
    assert!(all("[data-value], .story, .tracks, .holds").is_empty() && !all(".storage").is_empty());
}
