//! Files that are chosen or dropped, and text that is pasted.

use js_sys::{Promise, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_core::engine::{Input, MAX_SOURCE_BYTES, Text};
use spillscope_core::view::work::Work;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    ClipboardEvent, DragEvent, Element, File, FileList, FileReader, HtmlInputElement, ProgressEvent,
};

use crate::state::Request;
use crate::{Page, Provenance, Tone, dom};

pub fn open_button(page: Page) -> AnyView {
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        open_files(page, input.files());
        // Choosing the same file again, after rebuilding it, must count as a change.
        input.set_value("");
    };
    view! {
        <label class="button" title="A .mir file, a pass log or assembly; or two files to compare. You can also drop or paste.">
            "Open"
            <input type="file" class="unseen" multiple on:change=chosen />
        </label>
    }
    .into_any()
}

/// Opens the browser's file dialog.
pub fn choose_files() {
    dom::find("input[type=file]").iter().for_each(|input| input.click());
}

pub fn install(page: Page, root: &Element) {
    for name in ["dragover", "dragleave", "drop"] {
        let element = root.clone();
        dom::listen(root, name, move |event: DragEvent| {
            let Some(transfer) =
                event.data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))
            else {
                return;
            };
            event.prevent_default();
            _ = element.class_list().toggle_with_force("dropping", name == "dragover");
            if name == "drop" {
                open_files(page, transfer.files());
            }
        });
    }
    let root = root.clone();
    dom::listen(&window(), "paste", move |event: ClipboardEvent| {
        let Some(transfer) = event
            .clipboard_data()
            .filter(|_| root.is_connected() && !event.default_prevented() && !dom::is_typing(&event))
        else {
            return;
        };
        match transfer.get_data("text/plain").unwrap_or_default() {
            _ if transfer.files().is_some_and(|files| files.length() > 0) => {
                open_files(page, transfer.files())
            }
            text if text.trim().is_empty() => {}
            text => match Work::from_files(vec![Input::new("pasted text", text)]) {
                Ok(work) => page.open_as(work, Provenance::Typed),
                Err(error) => page.notify(Tone::Bad, error.to_string()),
            },
        }
    });
}

fn open_files(page: Page, list: Option<FileList>) {
    let files: Vec<File> =
        list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect();
    if !files.is_empty() {
        let request = page.request();
        spawn_local(
            async move { page.answer(request, read(page, request, &files).await, Provenance::Opened) },
        );
    }
}

async fn read(page: Page, request: Request, files: &[File]) -> Result<Work, String> {
    if files.len() > 2 {
        return Err(format!("Open one file, or two to compare; these are {}.", files.len()));
    }
    let mut inputs = Vec::new();
    for file in files {
        let name = file.name();
        if file.size() > MAX_SOURCE_BYTES as f64 {
            return Err(format!("{name} is larger than the limit of {} MB.", MAX_SOURCE_BYTES >> 20));
        }
        let text = read_text(page, request, file)
            .await
            .map_err(|error| format!("Could not read {name}: {}", dom::describe(&error)))?;
        inputs.push(Input { name, text });
    }
    Work::from_files(inputs).map_err(|error| error.to_string())
}

/// The browser decodes the file: as UTF-8, unless a byte-order mark says otherwise.
async fn read_text(page: Page, request: Request, file: &File) -> Result<Text, JsValue> {
    const LARGE_BYTES: f64 = (16 << 20) as f64;
    let reader = FileReader::new()?;
    if file.size() > LARGE_BYTES {
        let name = file.name();
        page.progress.set(Some((name.clone(), 0)));
        dom::listen(&reader, "progress", move |event: ProgressEvent| {
            if !page.is_latest(request) {
                return event_target::<FileReader>(&event).abort();
            }
            page.progress.set(Some((name.clone(), (100.0 * event.loaded() / event.total()) as u32)));
        });
    }
    let ended = Promise::new(&mut |resolve, _| reader.set_onloadend(Some(&resolve)));
    reader.read_as_text(file)?;
    JsFuture::from(ended).await?;
    if !page.is_latest(request) {
        return Err("other work was chosen".into());
    }
    if let Some(error) = reader.error() {
        return Err(error.into());
    }
    let text = dom::decode(&TextEncoder::new().encode(&reader.result()?));
    if file.size() > LARGE_BYTES {
        dom::sleep(0).await;
    }
    Ok(text)
}

// The browser's encoder is many times faster than the loop that wasm-bindgen passes strings with.
#[wasm_bindgen]
extern "C" {
    type TextEncoder;
    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;
    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: &JsValue) -> Uint8Array;
}
