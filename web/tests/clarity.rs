//! What helps a reader find their way: few tabs, names and lines that can be told, and the keyboard.

mod support;

use leptos::prelude::*;
use spillscope_web::dom;
use support::*;
use wasm_bindgen_test::wasm_bindgen_test;

const ASSEMBLY: &str = include_str!("../../static/examples/lights.s");
const CPU: &str = include_str!("../../tests/imports/aarch64.s");

#[wasm_bindgen_test]
async fn long_names_that_differ_only_in_the_middle_are_told_apart() {
    let name = |middle| format!("_Z1f{0}{middle}{0}", "PKc".repeat(20));
    let page =
        open(&[("k.s", &CPU.replace("dispatch", &name("i")).replace("across_calls", &name("d")))]).await;
    let mut labels = std::collections::BTreeSet::new();
    let count = page.outline.get_untracked().unwrap().functions;
    for function in 0..count {
        choose_function(function).await;
        labels.insert(text(".function-button").chars().take(20).collect::<String>());
    }
    assert_eq!(labels.len(), count);
    click(".function-button").await;
    assert!(text(".menu").contains(", int, ") && text(".menu").contains(", double, "));
}

#[wasm_bindgen_test]
async fn why_the_compiler_stopped_is_said_once() {
    let log = include_str!("../../static/examples/passes.log");
    for dumps in [log, "*** IR Dump After SROA (sroa) ***\ndefine void @f() {\n}\n"] {
        open(&[("k.log", &format!("{dumps}LLVM ERROR: out of luck\n"))]).await;
        assert_eq!(text(".notices").matches("out of luck").count(), 1, "{}", text(".notices"));
    }
}

#[wasm_bindgen_test]
async fn a_frame_opens_on_a_spill_and_not_on_its_prologue() {
    for example in [
        include_str!("../../static/examples/riscv-frame.mir"),
        include_str!("../../static/examples/aarch64-frame.mir"),
    ] {
        open(&[("frame.mir", example)]).await;
        let row = text(".row[aria-selected=true] [data-pane=before]");
        assert!(row.contains("%stack.") && !row.contains("%stack.0"), "{row}");
    }
}

#[wasm_bindgen_test]
async fn the_line_that_a_finding_cites_is_in_the_panes() {
    let before = include_str!("../../static/examples/scc-far-spill.before.mir");
    open(&[
        ("before.mir", before),
        ("after.mir", include_str!("../../static/examples/scc-far-spill.wrong.mir")),
    ])
    .await;
    wait_for(".verdict", "Violated").await;
    click(".verdict").await;
    let finding = text(".finding");
    let line: String =
        finding.split_once("from line ").unwrap().1.chars().take_while(char::is_ascii_digit).collect();
    assert!(text(&format!("[data-pane=before][data-line='{line}']")).contains("S_CMP"));
}

#[wasm_bindgen_test]
async fn the_execution_shows_the_lane_that_is_read() {
    let tuple = |first: usize| (first..first + 16).map(|n| format!("sgpr{n}")).collect::<Vec<_>>().join("_");
    let source = format!(
        "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -run-pass=si-lower-sgpr-spills
name: wide
tracksRegLiveness: true
stack:
  - {{ id: 0, type: spill-slot, size: 64, alignment: 4, stack-id: sgpr-spill }}
machineFunctionInfo:
  hasSpilledSGPRs: true
body: |
  bb.0:
    liveins: ${0}
    SI_SPILL_S512_SAVE ${0}, %stack.0, implicit $exec, implicit $sgpr32
    ${0} = SI_SPILL_S512_RESTORE %stack.0, implicit $exec, implicit $sgpr32
    S_ENDPGM 0, implicit ${0}
",
        tuple(4)
    );
    open(&[("wide.mir", &source)]).await;
    wait_for(".verdict", "proved").await;
    press("Proof").await;
    press("Execution").await;
    for step in 16..20 {
        enter("[data-timeline=Execution] input", &step.to_string()).await;
        if text(".execution .site").contains("SI_RESTORE_S32_FROM_VGPR") {
            break;
        }
    }
    assert_eq!(text(".holdings .written b"), "s4");
    assert!(text(".holdings .same b").ends_with("[0]"), "{}", text(".holdings li"));
}

#[wasm_bindgen_test]
async fn the_flow_graph_works_by_keyboard() {
    open(&[("lights.s", ASSEMBLY)]).await;
    press("Flow").await;
    let entry = ".flow [tabindex='0']";
    dom::focus(&one(entry));
    key(entry, "ArrowLeft").await;
    let focused = document().active_element().unwrap();
    assert_eq!(focused.next_element_sibling(), Some(one(entry)));
    let block = focused.get_attribute("data-block").unwrap();
    key(&format!(".flow [data-block='{block}']"), "Enter").await;
    let label = text(".row.block[aria-selected=true] code");
    assert!(label.contains(&format!("BB0_{block}")) || label.contains(&format!("bb.{block}")), "{label}");
}
