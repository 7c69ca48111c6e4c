//! Assembly, logs and pairs in the page, and the reports on them.

mod support;

use support::{LANES, all, click, enter, one, open, press, selected, text, wait_for};
use wasm_bindgen_test::wasm_bindgen_test;

const ASSEMBLY: &str = include_str!("../../static/examples/lights.s");
const LOG: &str = include_str!("../../static/examples/passes.log");
const CPU: &str = include_str!("../../tests/imports/aarch64.s");

#[wasm_bindgen_test]
async fn the_costliest_spill_and_its_loop_are_one_click_each_from_assembly() {
    open(&[("lights.s", ASSEMBLY)]).await;
    click(".headline .link[data-frame-index]").await;
    assert!(selected().starts_with("v_readlane_b32"));
    assert!(text("[aria-selected=true] .source-line").starts_with("lights.c:"));
    press("the loop at").await;
    assert!(text(".row[aria-selected=true] code").starts_with(".LBB0_"));
    assert_eq!(all(".flow .back").len(), 1);
    press("Costs").await;
    press("Metadata").await;
    assert_eq!(text(".report-table .good").lines().count(), 4);
}

#[wasm_bindgen_test]
async fn the_table_of_costs_sorts_and_lifetimes_stand_beside_the_code() {
    open(&[("lanes.mir", LANES)]).await;
    assert!(all(".headline, .timeline, .lifetimes").is_empty());
    press("Costs").await;
    let bytes = || {
        text(".report-table td:nth-child(4)").lines().map(|cell| cell.parse().unwrap()).collect::<Vec<u32>>()
    };
    press("Bytes").await;
    assert!(bytes().is_sorted_by(|a, b| a >= b) && bytes().first() > bytes().last());
    press("Bytes").await;
    assert!(bytes().is_sorted());
    press("Lifetimes").await;
    let store = one(".lifetimes .store");
    assert_eq!(
        store.get_attribute("data-frame-index"),
        store.closest(".cell").unwrap().unwrap().get_attribute("data-frame-index")
    );
}

#[wasm_bindgen_test]
async fn pressure_names_its_limit_and_leads_to_its_peak() {
    open(&[("lanes.mir", LANES)]).await;
    let start = selected();
    press("Pressure").await;
    assert!(
        text(".pressure dl").contains("amdgpu-num-sgpr")
            && text(".pressure dl").contains("waves for each SIMD")
    );
    assert!(!all(".pressure .live .badge").is_empty());
    press("Peak in").await;
    assert_ne!(selected(), start);
}

#[wasm_bindgen_test]
async fn a_log_opens_on_a_pass_that_lowers_and_a_slot_is_followed_back() {
    open(&[("passes.log", LOG)]).await;
    assert_eq!(text(".pass-track [aria-current=true]"), "si-lower-sgpr-spills lowers 3 slots");
    click(".slot[data-frame-index='2']").await;
    assert!(
        text(".journeys li").contains("greedy created with 4 bytes")
            && text(".journeys li").contains("lane 0 of")
    );
    click(".journeys .link").await;
    wait_for(".listing-header", "after greedy").await;
    wait_for(".journeys li", "becomes slot 2").await;
    assert_eq!(one(".slot[aria-selected=true]").get_attribute("data-frame-index").unwrap(), "0");
    enter(".timeline select", "2").await;
    wait_for(".listing-header", "after virtregrewriter").await;
}

#[wasm_bindgen_test]
async fn a_log_opens_on_the_pass_that_is_wrong() {
    open(&[("k.log", include_str!("../../tests/cases/logs/miscompiled-allocation.log"))]).await;
    wait_for(".verdict.bad", "virtregrewriter").await;
    wait_for(".listing-header .after", "after virtregrewriter").await;
    press("prologepilog").await;
    wait_for(".listing-header .after", "after prologepilog").await;
    assert!(text(".verdict.bad").contains("virtregrewriter"));
}

#[wasm_bindgen_test]
async fn a_verdict_names_its_pass_and_the_compilers_error_comes_first() {
    open(&[("k.log", &format!("{LOG}LLVM ERROR: out of luck\n"))]).await;
    assert!(one(".notice").text_content().unwrap().contains("LLVM ERROR: out of luck"));
    wait_for(".verdict", "si-lower-sgpr-spills").await;
    assert!(all(".verdict.good").is_empty());
}

#[wasm_bindgen_test]
async fn two_builds_list_the_worst_regression_first_with_names_as_text() {
    let old = CPU.replace("dispatch:", "\"<img src=x>\":");
    let tail = old.find("<img").unwrap();
    let new = old[..tail].to_owned()
        + &old[tail..].replacen("Reload\n", "Reload\n\tldr x0, [sp] // 8-byte Reload\n", 3);
    open(&[("old.s", &old), ("new.s", &new)]).await;
    press("Compare the builds").await;
    wait_for(".report .caption", "more often in 1 and less in 0").await;
    assert!(
        text(".report-table td:first-child").starts_with("<img src=x>")
            && all(".report-table img").is_empty()
    );
    press("Functions").await;
    wait_for(".report-table", "across_calls").await;
    press("across_calls").await;
    wait_for(".function-button", "across_calls").await;
}

#[wasm_bindgen_test]
async fn assembly_without_comments_is_unknown_and_no_gain() {
    let bare = ".text\nkeep:\nstr r0, [sp, #4]\nbl g\nldr r0, [sp, #4]\nbx lr\n";
    let clang =
        "keep: # @keep\nmovsd %xmm0, (%rsp) # 8-byte Spill\nmovsd (%rsp), %xmm0 # 8-byte Reload\nretq\n";
    open(&[("old.s", clang), ("new.s", bare)]).await;
    wait_for(".headline", "Its spills are unknown").await;
    wait_for(".slots .pane-header", "unknown").await;
    assert!(text(".notices").contains("comments") && !text(".headline").contains("comments"));
    press("Compare the builds").await;
    wait_for(".report .caption", "The change is unknown in 1 function").await;
    assert!(all(".report-table .gain").is_empty());
}

#[wasm_bindgen_test]
async fn a_loss_of_occupancy_comes_first_and_builds_swap_against_their_names() {
    let build = |register: &str| {
        let kernel = |name, register| format!("{name}: ; @{name}\nv_mov_b32_e32 {register}, 0\ns_endpgm\n");
        format!(
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n{}{}",
            kernel("same", "v7"),
            kernel("heavier", register)
        )
    };
    open(&[("old.s", &build("v23")), ("new.s", &build("v63"))]).await;
    wait_for(".function-button", "heavier").await;
    press("Compare the builds").await;
    wait_for(".report .caption", "Occupancy falls in 1 function").await;
    assert!(text(".report-table td:first-child").starts_with("heavier"));
    press("Swap").await;
    wait_for(".pane-header.before", "new.s").await;
    wait_for(".headline", "Occupancy 10 of 10").await;
}

#[wasm_bindgen_test]
async fn cpp_names_are_shown_and_found_as_the_source_has_them() {
    let long = format!("_Z1f{}", "PKc".repeat(40));
    let source = CPU.replace("dispatch", "_ZN3gpu7stencilILi150EfEEvPT0_").replace("across_calls", &long);
    open(&[("k.s", &source)]).await;
    press("Costs").await;
    press("Functions").await;
    wait_for(".report-table", "gpu::stencil<150, float>(float*)").await;
    assert!(text(".report-table").contains("f(char const*, ") && text(".report-table").contains('…'));
    click(".function-button").await;
    enter(".menu [type=search]", "GPU::stencil<150").await;
    assert_eq!(all(".menu .item").len(), 1);
    click(".menu .item").await;
    assert_eq!(text(".function-button"), "gpu::stencil<150, float>(float*)");
}

#[wasm_bindgen_test]
async fn source_code_gets_the_command_that_compiles_it() {
    open(&[("k.hip", "#include <hip/hip_runtime.h>\n__global__ void k(float *x) { *x = 1; }\n")]).await;
    wait_for(".notice", "hipcc -O3").await;
}

#[wasm_bindgen_test]
async fn a_green_mark_says_which_passes_it_covers() {
    open(&[("k.log", LOG)]).await;
    wait_for(".verdict.good", " passes").await;
    click(".verdict.good").await;
    wait_for(".coverage", "si-lower-sgpr-spills").await;
    assert!(text(".coverage").contains("No pass before register allocation is checked"));
}
