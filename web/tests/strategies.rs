//! Choosing a historical strategy, and comparing two.

#![cfg(target_arch = "wasm32")]

mod support;

use support::{all, click, open, press, text, wait_for};
use wasm_bindgen_test::wasm_bindgen_test;

const SPILLS: &str = include_str!("../../static/examples/ptx-spills.mir");
const FOLD: &str = include_str!("../../static/examples/aarch64-fold.mir");
const NO_STRATEGIES: &str = include_str!("../../static/examples/r600-private.mir");
const LEFT: &str = "[data-pane=before]";
const RIGHT: &str = "[data-pane=after]";

#[wasm_bindgen_test]
async fn a_strategy_is_announced_checked_and_left_again() {
    open(&[("spills.mir", SPILLS)]).await;
    assert!(all(".strategy-message").is_empty());
    press("Proof").await;
    press("Strategies").await;
    wait_for("[data-strategy=today]", "Proved").await;
    wait_for("[data-strategy=narrow-spill-2011]", "low 32 bits").await;
    wait_for("[data-strategy=no-spills-2011]", "registers are virtual").await;

    click("[data-show=narrow-spill-2011]").await;
    assert!(text(".strategy-message").contains("(2011)"));
    assert!(text(RIGHT).contains("STACKSTOREI32 rd0"));
    press("Back to today").await;
    assert!(text(RIGHT).contains("STACKSTOREI64 rd0") && all(".strategy-message").is_empty());
}

#[wasm_bindgen_test]
async fn two_strategies_face_each_other_with_their_costs() {
    open(&[("fold.mir", FOLD)]).await;
    press("Proof").await;
    press("Strategies").await;
    click("[data-compare=unchecked-fold-2016]").await;
    assert!(text(LEFT).contains("LDRDpost sp, 256") && !text(RIGHT).contains("LDRDpost"));
    wait_for("[data-strategy=unchecked-fold-2016]", "can encode").await;
    assert_eq!(text("[data-strategy=today] .figure"), "(+1) 7\n0\n0\n256");

    press("Stop comparing").await;
    assert!(text(LEFT).contains("SUBXri") && !text(LEFT).contains("LDRDpost"));
}

#[wasm_bindgen_test]
async fn a_strategy_that_refuses_says_why_and_can_be_left() {
    let page = open(&[("spills.mir", SPILLS)]).await;
    page.settings.strategy.set("no-spills-2011".to_owned());
    wait_for(".notices", "registers are virtual").await;
    press("Compare with today").await;
    assert!(text(".strategy-message").contains("gives no code"));
    click("[data-show=today]").await;
    assert!(text(RIGHT).contains("STACKSTOREI64"));
}

#[wasm_bindgen_test]
async fn the_after_pane_can_show_assembly() {
    open(&[("spills.mir", SPILLS)]).await;
    press("Assembly").await;
    assert!(text(RIGHT).contains(".reg .b64 s0;") && text(RIGHT).contains("mov.u64 s0, %rd0;"));
}

#[wasm_bindgen_test]
async fn a_target_without_strategies_offers_none() {
    open(&[("private.mir", NO_STRATEGIES)]).await;
    press("Proof").await;
    assert!(!text(".panels > .pane-header").contains("Strategies"));
}

#[wasm_bindgen_test]
async fn what_lowering_passes_over_is_said_with_its_line() {
    let source =
        "# RUN: llc -mtriple=aarch64\nname: f\nbody: |\n  bb.0:\n    STRXXui $x1, $sp, 0\n    RET_ReallyLR\n";
    open(&[("typo.mir", source)]).await;
    wait_for(".notices", "At line 5: LLVM 22 has no AArch64 instruction `STRXXui`").await;
}
