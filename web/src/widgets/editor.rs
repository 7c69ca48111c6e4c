//! The one editor. It is CodeMirror, behind `web/editor/editor.ts`, and is fetched when first used.

use std::sync::Arc;

use js_sys::{Array, Promise};
use leptos::html::Div;
use leptos::prelude::*;
use serde::Serialize;
use spillscope_core::Error;
use spillscope_worker::{Bulk, decode_text};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, HtmlElement};

use super::{Piece, button};
use crate::{background, dom};

#[wasm_bindgen(js_namespace = spillscopeEditor)]
extern "C" {
    /// Gives the text as the editor holds it.
    fn read(text: &Blob) -> Promise;

    #[wasm_bindgen(js_name = Editor)]
    #[derive(Clone)]
    type CodeMirror;
    #[wasm_bindgen(constructor, js_class = "Editor")]
    fn new(
        parent: &HtmlElement,
        label: &str,
        key: &str,
        longest_short: usize,
        text: &JsValue,
        colours: JsValue,
        changed: JsValue,
        caret_moved: JsValue,
        hovered: JsValue,
    ) -> CodeMirror;
    #[wasm_bindgen(method, js_name = goTo)]
    fn go_to(this: &CodeMirror, line: u32);
    #[wasm_bindgen(method)]
    fn reveal(this: &CodeMirror, line: u32);
    #[wasm_bindgen(method)]
    fn mark(this: &CodeMirror, marks: &str);
    #[wasm_bindgen(method)]
    fn annotate(this: &CodeMirror, notes: JsValue);
    #[wasm_bindgen(method)]
    fn close(this: &CodeMirror);
}

/// What stands beside the line with a number.
pub type Notes = Arc<dyn Fn(u32) -> Vec<Piece> + Send + Sync>;

#[derive(Clone, PartialEq, Serialize)]
pub struct LineMark {
    line: u32,
    column: u32,
    class: &'static str,
    message: String,
}

impl LineMark {
    pub fn new(line: u32, class: &'static str) -> Self {
        Self { line, column: 0, class, message: String::new() }
    }

    pub fn fault(line: u32, message: &str) -> Self {
        Self { message: message.to_owned(), ..Self::new(line, "at-fault") }
    }

    pub fn error(error: &Error) -> Self {
        Self { column: error.column, ..Self::fault(error.line, &error.message) }
    }
}

#[component]
pub fn Editor(
    label: &'static str,
    /// An editor goes on with the undo history of the last one that had the same label, text and this.
    history: String,
    /// The text that it starts with.
    text: Bulk,
    /// The pieces of a line.
    colours: fn(&str) -> Vec<Piece>,
    marks: Signal<Vec<LineMark>>,
    /// In a long text, this waits for a pause in typing.
    on_change: Callback<Bulk>,
    /// Whenever this is notified, the caret and the focus go to its line.
    #[prop(optional)]
    caret: Signal<Option<u32>>,
    /// A line to keep in sight.
    #[prop(optional)]
    followed: Signal<Option<u32>>,
    #[prop(optional)] notes: Signal<Option<Notes>>,
    #[prop(optional)] on_caret: Option<Callback<u32>>,
    #[prop(optional)] on_hover: Option<Callback<Option<u32>>>,
) -> impl IntoView {
    let (node, failure) = (NodeRef::<Div>::new(), RwSignal::new(None::<String>));
    let editor = RwSignal::new_local(None::<CodeMirror>);
    let create = move |parent: &HtmlElement, text: &JsValue| {
        CodeMirror::new(
            parent,
            label,
            &format!("{label} {history}"),
            Bulk::LONGEST_SHORT,
            text,
            Closure::<dyn Fn(String) -> Array>::new(move |line: String| array(colours(&line)))
                .into_js_value(),
            Closure::<dyn Fn(JsValue)>::new(move |text| _ = on_change.try_run(bulk(text))).into_js_value(),
            line_listener(move |line| _ = on_caret.map(|callback| callback.try_run(line))),
            line_listener(move |line| {
                _ = on_hover.map(|callback| callback.try_run((line > 0).then_some(line)))
            }),
        )
    };
    let retry = Trigger::new();
    Effect::new(move || {
        retry.track();
        let (Some(parent), create, text) = (node.get(), create.clone(), text.clone()) else { return };
        background::spawn(async move {
            let loaded = async {
                load().await?;
                JsFuture::from(read(&text.blob())).await.map_err(|error| dom::describe(&error))
            };
            let loaded = loaded.await;
            if let Ok(text) = &loaded {
                editor.set(Some(create(&parent, text)));
            }
            failure.set(loaded.err());
        });
    });
    on_cleanup(move || editor.try_get_untracked().flatten().iter().for_each(CodeMirror::close));

    let marks = Memo::new(move |_| serde_json::to_string(&marks.get()).unwrap_or_default());
    Effect::new(move || _ = editor.get().map(|editor| editor.mark(&marks.get())));
    Effect::new(move || _ = editor.get().zip(caret.get()).map(|(editor, line)| editor.go_to(line)));
    Effect::new(move || _ = editor.get().zip(followed.get()).map(|(editor, line)| editor.reveal(line)));
    Effect::new(move || {
        let (Some(editor), Some(notes)) = (editor.get(), notes.get()) else { return };
        editor.annotate(Closure::<dyn Fn(u32) -> Array>::new(move |line| array(notes(line))).into_js_value());
    });
    let message = move || {
        let again = button("Try again", "outlined", move || retry.notify());
        failure.get().map(|failure| view! { <p class="bad" role="alert">{failure}" "{again}</p> })
    };
    view! { <div class="editor">{message}<div node_ref=node></div></div> }
}

/// A long text comes as a blob, and a short one as bytes.
fn bulk(text: JsValue) -> Bulk {
    text.dyn_into().map_or_else(|bytes| Bulk::Short(decode_text(&bytes.unchecked_into())), Bulk::Long)
}

fn array(pieces: Vec<Piece>) -> Array {
    pieces.into_iter().map(|(text, class)| Array::of2(&text.into(), &class.into())).collect()
}

fn line_listener(listener: impl Fn(u32) + 'static) -> JsValue {
    Closure::<dyn Fn(u32)>::wrap(Box::new(listener)).into_js_value()
}

async fn load() -> Result<(), String> {
    let is_loaded = || js_sys::Reflect::has(&window(), &"spillscopeEditor".into()) == Ok(true);
    if is_loaded() {
        return Ok(());
    }
    let code = dom::asset("bundle/editor.js").await?;
    if let (false, Ok(script), Some(body)) =
        (is_loaded(), document().create_element("script"), document().body())
    {
        script.set_text_content(Some(&code));
        _ = body.append_child(&script);
    }
    if is_loaded() { Ok(()) } else { Err("The editor's code arrived damaged.".to_owned()) }
}
