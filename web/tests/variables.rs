//! Variables by name, and the program's source beside its code.

mod support;

use spillscope_core::view::work::Work;
use support::{all, click, enter, key, one, open, press, selected, send, settle, text, wait_for, work};
use wasm_bindgen::JsValue;
use wasm_bindgen_test::wasm_bindgen_test;

const KERNEL: (&str, &str) = ("attention.s", include_str!("../../static/examples/attention.s"));
const SOURCE: (&str, &str) = ("attention.c", include_str!("../../static/examples/attention.c"));
const KEEP_MIR: (&str, &str) = ("keep.mir", include_str!("../../tests/cases/values/keep.mir"));
const KEEP: (&str, &str) = ("keep.c", include_str!("../../tests/cases/values/keep.c"));

async fn drop_file((name, text): (&str, &str)) {
    let script = "const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        page.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }))";
    let function = js_sys::Function::new_with_args("page, name, text", script);
    function.call3(&JsValue::NULL, &one(".page"), &name.into(), &text.into()).unwrap();
    settle().await;
}

fn selected_line() -> String {
    one(".source-row[aria-selected=true]").get_attribute("data-source-line").unwrap()
}

#[wasm_bindgen_test]
async fn the_headline_the_list_and_why_name_the_arrays() {
    open(&[KERNEL, SOURCE]).await;
    let headline =
        "acc[] and q[] are reloaded 84 times and stored 36 times each trip of the loop at attention.c:16.";
    assert!(text(".headline").starts_with(headline), "{}", text(".headline"));
    assert!(text(".variable .name").starts_with("acc[]\nq[]") && all(".slot.member").is_empty());

    press("q[]").await;
    assert!(selected().starts_with("buffer_load"));
    assert_eq!(text(".row[aria-selected=true] .variable-name"), "q[]");
    assert_eq!(text(".variable[aria-selected=true] .name"), "q[]");
    let why = text(".variable-why p");
    assert!(why.starts_with("q[] is computed at attention.c:12") && why.contains("The limit is 64"), "{why}");
    press("Where it is made").await;
    assert!(selected().starts_with("v_mul_f32"));
    assert_eq!(selected_line(), "12");
}

#[wasm_bindgen_test]
async fn a_variable_unfolds_into_its_slots_by_pointer_and_by_keys() {
    open(&[KERNEL, SOURCE]).await;
    click(".variable").await;
    assert!(!all(".slot.member").is_empty());
    assert_eq!(text(".row[aria-selected=true] .variable-name"), "acc[]");
    key(".slots .scroller", "ArrowLeft").await;
    assert!(all(".slot.member").is_empty());
    key(".slots .scroller", "ArrowDown").await;
    assert_eq!(text(".variable[aria-selected=true] .name"), "q[]");
    key(".slots .scroller", "ArrowRight").await;
    let slot = || one(".slot.member[aria-selected=true]").get_attribute("data-frame-index");
    let first = slot();
    key(".slots .scroller", "ArrowDown").await;
    assert_ne!(slot(), first);
    assert_eq!(one(".row[aria-selected=true] .cell").get_attribute("data-frame-index"), slot());
}

#[wasm_bindgen_test]
async fn source_lines_are_linked_both_ways_with_code_and_slots() {
    open(&[KERNEL, SOURCE]).await;
    assert_eq!(selected_line(), "28");
    click(".headline .link").await;
    let line = ".source-row[aria-selected=true]";
    assert!(text(&format!("{line} code")).contains("acc[d] * fade"));
    assert!(!text(&format!("{line} .cost")).is_empty());
    assert_eq!(text(&format!("{line} .demand.over")), "138");
    assert!(one(&format!("{line} .badge")).has_attribute("data-highlighted"));

    assert!(all(".cell.marked").is_empty());
    send(&one("[data-source-line='28']"), "mouseover").await;
    assert!(!all(".cell.marked").is_empty());
    send(&one(".row[aria-selected=true]"), "mouseover").await;
    assert_eq!(one(".source-row.linked").get_attribute("data-source-line").unwrap(), "28");

    key(".program-source .scroller", "ArrowUp").await;
    assert_eq!(selected_line(), "24");
    click("[data-source-line='28']").await;
    assert!(selected().starts_with("buffer_load") && selected_line() == "28");
    press("Hide").await;
    assert!(one(".program-source").has_attribute("data-collapsed"));
    click(".listing-header .wide-only").await;
    assert!(!one(".program-source").has_attribute("data-collapsed"));
}

#[wasm_bindgen_test]
async fn dropped_source_joins_the_listing_travels_in_its_link_and_closes() {
    let page = open(&[("empty.mir", "name: nothing\nbody: |\n  bb.0:\n    S_ENDPGM 0\n")]).await;
    drop_file(KERNEL).await;
    wait_for(".headline", "The value from attention.c:28").await;
    assert!(all(".program-source").is_empty() && text(".listing-header").contains("Add source"));

    drop_file(("other.c", "int x;\n")).await;
    wait_for(".program-source", "The input names attention.c").await;
    drop_file(SOURCE).await;
    wait_for(".headline", "acc[] and q[]").await;
    assert_eq!(page.title(), "attention.s");

    let linked = Work::from_fragment(&work(page).to_fragment().unwrap()).unwrap();
    press("Close").await;
    assert!(all(".program-source").is_empty());
    assert_eq!(work(page).files.len(), 1);
    page.open(linked);
    wait_for(".program-source", "score += q[d]").await;
}

#[wasm_bindgen_test]
async fn source_stays_text_and_another_version_is_noticed() {
    open(&[KERNEL, ("attention.c", "<img src=x>\n")]).await;
    wait_for(".program-source .warn", "another version").await;
    assert_eq!(text(".source-row code"), "<img src=x>");
    assert!(all(".program-source img").is_empty());
}

#[wasm_bindgen_test]
async fn a_lowered_mir_file_has_its_variables_and_its_source() {
    open(&[KEEP_MIR, KEEP]).await;
    click(".headline .link").await;
    assert_eq!(text(".slot[aria-selected=true] .name"), "sum");
    assert!(text(".variable-why").contains("live across the call at keep.c:13"));
    press("The call").await;
    assert!(selected().contains("@tick"));
    assert_eq!(selected_line(), "13");
}

#[wasm_bindgen_test]
async fn the_pane_follows_the_code_from_file_to_file() {
    let listing = "f: # @f\n.file 1 \"a.c\"\n.file 2 \"b.h\"\n.loc 1 1 1\nmovq %rax, 8(%rsp) # 8-byte Spill\n\
                   .loc 2 2 1\naddq %rbx, %rcx\nretq\n.Lfunc_end0:\n";
    open(&[("k.s", listing), ("a.c", "first\n"), ("b.h", "\nsecond\n")]).await;
    assert_eq!(text(".source-row[aria-selected=true] code"), "first");
    enter(".program-source select", "1").await;
    assert_eq!(text(".source-row[aria-selected=true] code"), "second");
    assert!(selected().starts_with("addq"));
}

#[wasm_bindgen_test]
async fn two_builds_are_compared_by_variable() {
    let build = |reloads: usize| {
        format!(
            "f: # @f\nleaq 1(%rdi), %rax\n#DEBUG_VALUE: f:sum <- $rax\nmovq %rax, -8(%rsp) # 8-byte Spill\n{}retq\n",
            "movq -8(%rsp), %rax # 8-byte Reload\n".repeat(reloads)
        )
    };
    open(&[("old.s", &build(1)), ("new.s", &build(4))]).await;
    press("Costs").await;
    press("By variable").await;
    assert_eq!(text(".report-table td"), "sum\n3\n2\n5");
}
