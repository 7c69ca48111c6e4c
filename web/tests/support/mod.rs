//! Mounts the page in the test's browser, and uses it as a person would.

#![allow(dead_code, reason = "each test file uses its own part")]

use std::cell::{Cell, RefCell};
use std::pin::Pin;

use leptos::prelude::*;
use spillscope_core::engine::Input;
use spillscope_core::view::work::Work;
use spillscope_web::{Page, dom};
use spillscope_worker::Bulk;
use wasm_bindgen::prelude::*;
use web_sys::{
    Element, Event, EventInit, HtmlElement, KeyboardEvent, KeyboardEventInit, Worker, WorkerOptions,
    WorkerType,
};

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

pub const LANES: &str = include_str!("../../../static/examples/lanes.mir");

const STYLES: &str = concat!(
    include_str!("../../../static/styles/theme.css"),
    include_str!("../../../static/styles/shell.css"),
    include_str!("../../../static/styles/listing.css"),
    include_str!("../../../static/styles/proof.css"),
    include_str!("../../../static/styles/strategies.css"),
    include_str!("../../../static/styles/insight.css"),
    include_str!("../../../static/styles/variables.css"),
    include_str!("../../../static/styles/values.css"),
    include_str!("../../../static/styles/teach.css"),
);

/// The test runner serves `web/`.
const EDITOR: &str = r#"<link data-asset="bundle/editor.js" href="editor/bundle/editor.js">"#;

thread_local! {
    static PAGE: Cell<Option<Page>> = const { Cell::new(None) };
    /// Those that the page has started, oldest first.
    pub static WORKERS: RefCell<Vec<Worker>> = const { RefCell::new(Vec::new()) };
}

/// The test's own module has the engine in it, and is the worker too.
#[wasm_bindgen]
pub fn serve() {
    spillscope_worker::serve();
}

fn launch() -> Pin<Box<dyn Future<Output = Result<Worker, String>>>> {
    let script = format!(
        "import {{ initSync, serve }} from '{}/wasm-bindgen-test';
        onmessage = ({{ data }}) => {{ initSync({{ module: data }}); serve() }}",
        window().origin()
    );
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    let address = dom::object_url("text/javascript", &Bulk::new(script)).unwrap();
    let worker = Worker::new_with_options(&address, &options).unwrap();
    worker.post_message(&wasm_bindgen::module()).unwrap();
    WORKERS.with_borrow_mut(|workers| workers.push(worker.clone()));
    Box::pin(async { Ok(worker) })
}

/// A new page, in place of the last test's, with these files open.
pub async fn open(files: &[(&str, &str)]) -> Page {
    dom::find("#fixture").iter().for_each(|old| old.remove());
    let fixture = format!(
        "<div id=\"fixture\" style=\"position: fixed; inset: 0\"><style>{STYLES}</style>{EDITOR}</div>"
    );
    document().body().unwrap().insert_adjacent_html("beforeend", &fixture).unwrap();
    PAGE.take().iter().for_each(|old| old.engine.close());
    WORKERS.take();
    let page = spillscope_web::mount(dom::find("#fixture").unwrap(), launch);
    PAGE.set(Some(page));
    let files = files.iter().map(|&(name, text)| Input { name: name.to_owned(), text: text.into() });
    page.open(Work::new(files.collect(), &[]));
    settle().await;
    page
}

/// Waits until the page has drawn all answers, but for those that wait for long work.
pub async fn settle() {
    let mut quiet_frames = 0;
    while quiet_frames < 2 {
        dom::painted().await;
        quiet_frames =
            if PAGE.get().is_none_or(|page| page.engine.is_settled()) { quiet_frames + 1 } else { 0 };
    }
}

/// What is open, if it is short.
pub fn work(page: Page) -> Work {
    let opened = page.opened.get_untracked();
    let files = opened.files.iter().map(|file| Input::new(&file.name, file.content.short().unwrap().clone()));
    Work { files: files.collect(), settings: opened.settings.to_stored() }
}

/// The exact text of the selected row.
pub fn selected() -> String {
    text(".inspector .exact")
}

/// Chooses the function at this place in its menu.
pub async fn choose_function(position: usize) {
    click(".function-button").await;
    send(&all(".menu .item")[position], "click").await;
}

pub fn all(selector: &str) -> Vec<Element> {
    dom::find_all(&dom::find("#fixture").unwrap(), selector)
}

#[track_caller]
pub fn one(selector: &str) -> Element {
    all(selector).into_iter().next().unwrap_or_else(|| panic!("nothing matches {selector}"))
}

/// The text of every match, a line each.
pub fn text(selector: &str) -> String {
    all(selector).iter().filter_map(|element| element.text_content()).collect::<Vec<_>>().join("\n")
}

/// Waits up to a minute for a match to contain `wanted`.
pub async fn wait_for(selector: &str, wanted: &str) {
    for _ in 0..1200 {
        if !all(selector).is_empty() && text(selector).contains(wanted) {
            return;
        }
        dom::sleep(50).await;
    }
    panic!("{selector} never said {wanted:?}; it says {:?}", text(selector));
}

/// Sends a bubbling event, such as `click` or `mouseover`.
pub async fn send(element: &Element, name: &str) {
    let init = EventInit::new();
    init.set_bubbles(true);
    element.dispatch_event(&Event::new_with_event_init_dict(name, &init).unwrap()).unwrap();
    settle().await;
}

pub async fn click(selector: &str) {
    match one(selector).dyn_into::<HtmlElement>() {
        Ok(element) => element.click(),
        Err(element) => send(&element, "click").await,
    }
    settle().await;
}

/// Clicks the button whose text starts with `label`.
pub async fn press(label: &str) {
    let button = all("button").into_iter().find(|button| button.text_content().unwrap().starts_with(label));
    button.unwrap_or_else(|| panic!("no button says {label}")).unchecked_into::<HtmlElement>().click();
    settle().await;
}

/// Runs JavaScript in which `view` is the CodeMirror inside `place`, and `text` is as given.
pub async fn in_editor(place: &str, script: &str, text: &str) -> JsValue {
    let editor = format!("{place} .cm-editor");
    wait_for(&editor, "").await;
    let body = format!("const view = spillscopeEditor.viewOf(editor); {script}");
    let function = js_sys::Function::new_with_args("editor, text", &body);
    let result = function.call2(&JsValue::NULL, &one(&editor), &text.into()).unwrap();
    settle().await;
    result
}

pub async fn editor_text(place: &str) -> String {
    in_editor(place, "return view.state.doc.toString()", "").await.as_string().unwrap()
}

/// The text from the caret on.
pub async fn after_caret(place: &str) -> String {
    in_editor(place, "return view.state.sliceDoc(view.state.selection.main.head)", "")
        .await
        .as_string()
        .unwrap()
}

/// Replaces the whole text.
pub async fn retype(place: &str, text: &str) {
    in_editor(
        place,
        "view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } })",
        text,
    )
    .await;
}

/// Sets the value of an input or drop-down.
pub async fn enter(selector: &str, value: &str) {
    let control = one(selector);
    js_sys::Reflect::set(&control, &"value".into(), &value.into()).unwrap();
    send(&control, "input").await;
    send(&control, "change").await;
}

pub async fn key(selector: &str, key: &str) {
    let init = KeyboardEventInit::new();
    init.set_key(key);
    init.set_bubbles(true);
    init.set_cancelable(true);
    one(selector)
        .dispatch_event(&KeyboardEvent::new_with_keyboard_event_init_dict("keydown", &init).unwrap())
        .unwrap();
    settle().await;
}
