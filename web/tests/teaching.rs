//! The teaching language in the page.

mod support;

use spillscope_core::view::work::Work;
use support::{all, click, enter, one, open, press, retype, send, settle, text, wait_for, work};
use wasm_bindgen_test::wasm_bindgen_test;

const DOT: &str = include_str!("../../static/lessons/dot.tac");
const SLIDER: &str = ".registers input";
const EDITOR: &str = ".program";

async fn program(source: &str) -> spillscope_web::Page {
    let page = open(&[("program.tac", source)]).await;
    press("Allocator").await;
    page
}

#[wasm_bindgen_test]
async fn everything_follows_the_slider() {
    program(DOT).await;
    enter(SLIDER, "7").await;
    assert_eq!(text(".traffic"), "0 stores and 0 reloads run");
    assert!(all("[data-pane][data-frame-index]").is_empty());
    enter(SLIDER, "6").await;
    assert_eq!(text(".traffic"), "5 stores and 5 reloads run");
    assert!(
        text(".step-story").contains("s is spilled")
            && text("[data-picture=linear-scan]").contains("spilled")
    );
    assert!(!all("[data-pane=after][data-frame-index='0']").is_empty());
    enter(SLIDER, "1").await;
    assert!(
        text(".program-footer").contains("reads `i` and `n` at once") && all("[data-pane=after]").is_empty()
    );
}

#[wasm_bindgen_test]
async fn steps_go_both_ways_and_an_edge_names_its_line() {
    program(DOT).await;
    enter("[aria-label=Target]", "aarch64").await;
    press("Graph colouring").await;
    let opening = text(".allocator");
    click("[aria-label='Next step']").await;
    assert_ne!(text(".allocator"), opening);
    click("[aria-label='Previous step']").await;
    assert_eq!(text(".allocator"), opening);

    send(&one(".allocator select"), "focusin").await;
    let edge = all(".allocator option")
        .into_iter()
        .find(|option| option.text_content().unwrap() == "x – y")
        .unwrap();
    click(&format!("[data-edge='{}']", edge.get_attribute("value").unwrap())).await;
    assert!(text(".step-story").starts_with("On line 7, “y = b[i]” writes y while x is still live"));
    assert!(text("[data-pane=after].mark-current").contains("LDRWroW"));
}

#[wasm_bindgen_test]
async fn a_slip_is_marked_in_place_and_the_text_is_kept() {
    let page = program(DOT).await;
    let slipped = DOT.replace("x * y", "x * <b>");
    retype(EDITOR, &slipped).await;
    assert!(text(".program-footer").starts_with("line 8, column 13"));
    assert_eq!(text(".at-fault .wrong"), "<");
    assert!(work(page).files[0].text == slipped && !all("[data-pane=after]").is_empty());

    enter("[aria-label=Target]", "ptx").await;
    retype(EDITOR, "fn f():\nl: if tid < 2 goto l").await;
    assert!(text(".program-footer").contains("divergent branch"));
}

#[wasm_bindgen_test]
async fn the_machine_runs_on_the_inputs_given() {
    program(DOT).await;
    press("Run").await;
    enter("input[name=a]", "1, 2, 3").await;
    assert!(text(".machine").contains("index 3 is outside the array"));
    enter("input[name=n]", "3").await;
    for target in ["aarch64", "amdgpu", "ptx"] {
        enter("[aria-label=Target]", target).await;
        assert!(
            text(".result").starts_with("The machine returns 17")
                && text(".result").ends_with("as the source does")
        );
    }
    wait_for("[data-picture=traffic]", "Reloads executed").await;
    assert_eq!(all("[data-picture=traffic] .marker").len(), 15);
    let at_the_end = one(".machine-state").inner_html();
    enter("[aria-label=Instruction]", "0").await;
    assert_ne!(one(".machine-state").inner_html(), at_the_end);
}

#[wasm_bindgen_test]
async fn a_link_holds_the_settings_and_the_step() {
    let page = program(DOT).await;
    press("Farthest next use").await;
    enter(SLIDER, "3").await;
    press("Next victim").await;
    let (link, seen) = (work(page).to_fragment().unwrap(), text(".allocator, .traffic"));
    open(&[]).await.open(Work::from_fragment(&link).unwrap());
    settle().await;
    assert_eq!(text(".allocator, .traffic"), seen);
}
