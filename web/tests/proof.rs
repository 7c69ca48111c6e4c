//! The verdict, the two steppers and the editable After pane.

#![cfg(target_arch = "wasm32")]

mod support;

use support::{
    LANES, all, click, editor_text, enter, open, press, retype, selected, settle, text, wait_for, work,
};
use wasm_bindgen_test::wasm_bindgen_test;

const SCC_BEFORE: &str = include_str!("../../static/examples/scc-far-spill.before.mir");
const SCC_WRONG: &str = include_str!("../../static/examples/scc-far-spill.wrong.mir");

const BRANCHING: &str = "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -run-pass=si-lower-sgpr-spills
---
name: branching
tracksRegLiveness: true
stack:
  - { id: 0, type: spill-slot, size: 4, alignment: 4, stack-id: sgpr-spill }
machineFunctionInfo:
  hasSpilledSGPRs: true
body: |
  bb.0:
    liveins: $sgpr4, $scc
    SI_SPILL_S32_SAVE $sgpr4, %stack.0, implicit $exec, implicit $sgpr32
    S_CBRANCH_SCC1 %bb.2, implicit $scc
  bb.1:
    S_BARRIER
  bb.2:
    $sgpr5 = SI_SPILL_S32_RESTORE %stack.0, implicit $exec, implicit $sgpr32
    S_ENDPGM 0, implicit $sgpr5
";

fn control(timeline: &str, action: &str) -> String {
    format!("[data-timeline={timeline}] [data-action={action}]")
}

#[wasm_bindgen_test]
async fn the_first_example_is_proved() {
    open(&[("lanes.mir", LANES)]).await;
    wait_for(".verdict", "reloads proved").await;
}

#[wasm_bindgen_test]
async fn a_finding_leads_to_its_culprit_and_replays() {
    open(&[("before.mir", SCC_BEFORE), ("after.mir", SCC_WRONG)]).await;
    wait_for(".verdict", "Violated").await;
    click(".verdict").await;
    assert!(text(".finding").contains("S_CSELECT_B32 reads scc"));
    assert!(selected().contains("S_CSELECT_B32"));
    click(".finding .site:last-child").await;
    assert!(selected().contains("S_ADD_I32"));
    press("Replay the path").await;
    assert!(
        text(".execution .site").contains("S_CSELECT_B32") && text(".execution .bad").contains("reads scc")
    );
}

#[wasm_bindgen_test]
async fn the_lowering_fills_the_after_pane_step_by_step() {
    open(&[("branching.mir", BRANCHING)]).await;
    enter("[data-timeline=Lowering] input", "0").await;
    assert!(!text("[data-pane=after]").contains("_VGPR"));
    click(&control("Lowering", "forward")).await;
    assert!(text("[data-timeline=Lowering] span").starts_with("1 of"));
    click(&control("Lowering", "play")).await;
    wait_for("[data-pane=after]", "SI_RESTORE_S32_FROM_VGPR").await;
}

#[wasm_bindgen_test]
async fn the_execution_moves_a_value_and_asks_the_way() {
    open(&[("branching.mir", BRANCHING)]).await;
    wait_for(".verdict", "proved").await;
    press("Proof").await;
    press("Execution").await;
    enter("[data-timeline=Execution] input", "99").await;
    assert!(text(".holdings").contains("[0] s4 on entry") && text(".execution").contains("Which way?"));
    press("bb.2").await;
    assert_eq!(text(".holdings .written"), "s5 s4 on entry");
    assert_eq!(leptos::prelude::document().active_element(), all(&control("Execution", "forward")).pop());
    click(&control("Execution", "back")).await;
    press("bb.1").await;
    assert!(text(".execution .site").contains("S_BARRIER"));
}

#[wasm_bindgen_test]
async fn an_edit_gets_a_verdict_and_can_be_taken_back() {
    let page = open(&[("branching.mir", BRANCHING)]).await;
    wait_for(".verdict", "proved").await;
    click(".after-edit [aria-pressed]").await;
    let broken = editor_text(".over-after").await.replace("$sgpr4, 0,", "$sgpr4, 9,");
    retype(".over-after", &broken).await;
    wait_for(".verdict", "Violated").await;
    wait_for(".remark", "S_ENDPGM reads s5").await;

    let unreadable = broken.replace("S_BARRIER", "S_BARRIER (");
    retype(".over-after", &unreadable).await;
    assert!(text(".remark").contains("never closed") && editor_text(".over-after").await == unreadable);
    assert!(all(".verdict.good").is_empty());

    retype(".over-after", &broken).await;
    page.open(work(page));
    settle().await;
    wait_for(".verdict", "Violated").await;
    press("Revert").await;
    wait_for(".verdict", "proved").await;
}
