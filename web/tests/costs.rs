//! Loops, their trips and profiles in the page.

mod support;

use support::{all, click, enter, one, open, press, selected, text, wait_for, work};
use wasm_bindgen_test::wasm_bindgen_test;

const DISASSEMBLY: &str = include_str!("../../tests/cases/profiles/loop.dis");
const CALLGRIND: &str = include_str!("../../tests/cases/profiles/callgrind.out");

fn with_reloads(count: usize) -> String {
    let reloads = "movq -8(%rsp), %rdi # 8-byte Reload\n".repeat(count);
    format!("f: # @f\nmovq %rdi, -8(%rsp) # 8-byte Spill\n.LBB0_1:\n{reloads}decl %esi\njne .LBB0_1\nretq\n")
}

#[wasm_bindgen_test]
async fn guessed_trips_are_said_and_can_be_typed() {
    let page = open(&[("k.s", &with_reloads(2))]).await;
    press("Costs").await;
    assert!(text(".panel").contains("rest on guessed trips") && text(".panel").contains("about 65"));
    assert_eq!(one(".loop-table input").get_attribute("placeholder").unwrap(), "32");
    click(".loop-table .link").await;
    assert!(selected().contains("8-byte Reload") || selected().starts_with("jne"));

    enter(".loop-table input", "1000").await;
    assert!(text(".loop-table").contains("given by you") && text(".panel").contains("about 2001,"));
    assert_eq!(work(page).settings["trips"], r#"{"f:bb.1":1000.0}"#);
    enter(".loop-table input", "0").await;
    assert!(text(".panel").contains("about 2001,"));
    press("Reset trips").await;
    assert!(text(".panel").contains("about 65"));
}

#[wasm_bindgen_test]
async fn a_profile_marks_the_costs_as_measured_until_it_is_closed() {
    open(&[("loop.dis", DISASSEMBLY), ("callgrind.out.7", CALLGRIND)]).await;
    press("Costs").await;
    assert_eq!(text(".measured"), "Measured");
    assert!(text(".panel").contains("The profiled run executed 702.") && all(".loop-table input").is_empty());
    press("Close profile").await;
    assert!(all(".measured").is_empty() && text(".panel").contains("guessed trips"));
}

#[wasm_bindgen_test]
async fn a_profile_that_does_not_fit_leaves_the_listing_open() {
    open(&[("k.s", &with_reloads(1)), ("callgrind.out.7", CALLGRIND)]).await;
    wait_for(".notices", "callgrind.out.7 is not used").await;
    assert!(!all("[data-pane=after]").is_empty());
}

#[wasm_bindgen_test]
async fn two_builds_are_compared_loop_by_loop() {
    open(&[("old.s", &with_reloads(1)), ("new.s", &with_reloads(2))]).await;
    press("Costs").await;
    press("By loop").await;
    wait_for(".report .caption", "Worse: the weighted cost rose from 33 to 65").await;
    assert!(text(".report-table td").starts_with("bb.1\nworse\n1\n2\n"));
}
