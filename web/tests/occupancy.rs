//! SASS, the steps of occupancy and a compiler's totals in the page.

mod support;

use support::{all, click, enter, open, press, settle, text, wait_for, work};
use wasm_bindgen_test::wasm_bindgen_test;

const SASS: &str = include_str!("../../static/examples/particles.sass");
const TOTALS: &str = include_str!("../../tests/cases/pasted/ptxas-v.txt");
const AMDGPU: &str = include_str!("../../static/examples/divergent.new.s");
const BLOCK_SIZE: &str = "main [aria-label='Block size']";

#[wasm_bindgen_test]
async fn the_advice_follows_the_block_size_which_is_kept_with_the_work() {
    let page = open(&[("particles.sass", SASS)]).await;
    press("Pressure").await;
    wait_for(".pressure dl", "48 of 48 warps for each SM").await;
    assert!(text(".occupancy-steps [aria-current=true]").contains("too many"));
    let setting = text(".occupancy-steps [data-advised] code");
    assert!(setting.starts_with("__launch_bounds__(256, ") && text(".advice").contains(&setting));

    enter(BLOCK_SIZE, "96").await;
    wait_for(".advice", "__launch_bounds__(96, ").await;
    enter(BLOCK_SIZE, "5000").await;
    let saved = work(page);
    assert_eq!(saved.settings["block_size"], "96");

    open(&[]).await.open(saved);
    settle().await;
    wait_for(".advice", "__launch_bounds__(96, ").await;
    enter(BLOCK_SIZE, "").await;
    wait_for(".advice", "__launch_bounds__(256, ").await;
}

#[wasm_bindgen_test]
async fn amdgpu_has_steps_and_no_block_size() {
    open(&[("new.s", AMDGPU)]).await;
    press("Pressure").await;
    wait_for(".occupancy-steps table", "amdgpu_waves_per_eu").await;
    assert!(all(".launch").is_empty());
}

#[wasm_bindgen_test]
async fn totals_alone_are_a_table_and_beside_a_listing_are_checked() {
    open(&[("build.txt", TOTALS)]).await;
    let warps = ".totals tbody td:last-child";
    wait_for(warps, "64").await;
    assert!(text(".notices").contains("cuobjdump -sass") && all(".notice.error").is_empty());
    enter(BLOCK_SIZE, "32").await;
    wait_for(warps, "32").await;

    let (totals, listing) = SASS.split_at(SASS.find("\t.headerflags").unwrap());
    open(&[("build.txt", totals), ("particles.sass", listing)]).await;
    assert!(all(".totals").is_empty());
    press("Costs").await;
    press("Metadata").await;
    wait_for(".report-table tbody", "Bytes in spill stores").await;
    assert_eq!(text(".report-table .good").lines().count(), 3);
    click(".target-button").await;
    assert_eq!(all(".menu .launch input").len(), 2);
}
