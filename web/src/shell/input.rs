//! Files that are chosen or dropped, and text that is pasted.

use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_core::engine::{Input, MAX_SOURCE_BYTES};
use spillscope_core::view::work::Work;
use spillscope_worker::questions::exports::AskUnpacked;
use spillscope_worker::{Bulk, Bundle, File, decode_text};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, ClipboardEvent, DragEvent, Element, FileList, HtmlInputElement, ReadableWritablePair, Response,
};

use crate::state::Request;
use crate::{Page, Provenance, dom};

/// With source files.
const MOST_FILES: usize = 200;
/// So many bytes are copied in a frame or two, which is far sooner than a stream gives them.
const LARGEST_READ_AT_ONCE: f64 = 16e6;

pub fn open_button(page: Page) -> AnyView {
    let chosen = move |event| {
        let input: HtmlInputElement = event_target(&event);
        open_files(page, input.files());
        // Choosing the same file again, after rebuilding it, must count as a change.
        input.set_value("");
    };
    view! {
        <label class="button" title="A .mir file, a pass log or assembly; or two files to compare; with their source files, if you like. You can also drop or paste.">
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
        if !root.is_connected() || event.default_prevented() || dom::is_typing(&event) {
            return;
        }
        let Some(transfer) = event.clipboard_data() else {
            return;
        };
        match transfer.get_data("text/plain").unwrap_or_default() {
            _ if transfer.files().is_some_and(|files| files.length() > 0) => {
                open_files(page, transfer.files())
            }
            text if text.trim().is_empty() => {}
            text => {
                let (request, file) =
                    (page.request(), File { name: "pasted text".to_owned(), content: Bulk::new(text) });
                spawn_local(open(page, request, vec![file], Provenance::Typed));
            }
        }
    });
}

fn open_files(page: Page, list: Option<FileList>) {
    let chosen: Vec<web_sys::File> =
        list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect();
    if chosen.is_empty() {
        return;
    }
    let request = page.request();
    spawn_local(async move {
        match read(page, request, &chosen).await {
            Ok(files) => open(page, request, files, Provenance::Opened).await,
            Err(message) => page.answer(request, Err(message), Provenance::Opened),
        }
    });
}

/// Opens the files, or the saved work or the link that is in one.
async fn open(page: Page, request: Request, mut files: Vec<File>, provenance: Provenance) {
    let is_output = |file: &File| !File::is_companion(&file.name);
    let earlier = page.opened.get_untracked();
    let is_users_own = earlier.provenance != Provenance::Supplied && !earlier.settings.is_program;
    let had_output = earlier.files.iter().any(is_output);
    if is_users_own && had_output && !files.iter().any(is_output) {
        if page.is_latest(request) {
            page.add_companions(files);
        }
        return;
    }
    // Source that was opened first has been waiting for what the compiler makes of it.
    if is_users_own && !had_output && files.iter().all(|file| is_output(file) && is_listing(&file.name)) {
        files.extend(earlier.files);
    }
    files.sort_by_key(|file| !is_output(file));
    let answer = move |work| page.answer(request, work, provenance);
    match &files[..] {
        [File { name, content: Bulk::Short(text) }] => {
            let work = Work::from_files(vec![Input::new(name, text.clone())]);
            answer(work.map(Bundle::from).map_err(|error| error.to_string()));
        }
        [file @ File { name, content: Bulk::Long(blob) }] if Work::is_saved(name, &start_of(blob).await) => {
            page.ask(AskUnpacked(file.clone()), answer);
        }
        _ => answer(Ok(Bundle { files, ..Bundle::default() })),
    }
}

fn is_listing(name: &str) -> bool {
    [".s", ".S", ".asm", ".mir", ".log"].iter().any(|ending| name.ends_with(ending))
}

async fn read(page: Page, request: Request, chosen: &[web_sys::File]) -> Result<Vec<File>, String> {
    let outputs = chosen.iter().filter(|file| !File::is_companion(&file.name())).count();
    if outputs > 2 {
        return Err(format!("Open one file, or two to compare; these are {outputs}."));
    }
    if chosen.len() > MOST_FILES {
        return Err(format!("Open no more than {MOST_FILES} files at once; these are {}.", chosen.len()));
    }
    let mut files = Vec::new();
    for file in chosen {
        let name = file.name();
        if file.size() > MAX_SOURCE_BYTES as f64 {
            return Err(format!("{name} is larger than the limit of {} MB.", MAX_SOURCE_BYTES >> 20));
        }
        if file.size() > Bulk::LONGEST_SHORT as f64 && page.is_latest(request) {
            page.loading.set(Some(name.clone()));
        }
        let content = read_text(file)
            .await
            .map_err(|error| format!("Could not read {name}: {}", dom::describe(&error)))?;
        files.push(File { name, content });
    }
    Ok(files)
}

/// A copy in UTF-8, which stays as it is when the compiler writes the file again.
async fn read_text(file: &Blob) -> Result<Bulk, JsValue> {
    let is_large = file.size() > LARGEST_READ_AT_ONCE;
    let start = if is_large { file.slice_with_i32_and_i32(0, 3)? } else { file.clone() };
    let bytes = dom::bytes_of(&start).await?;
    let encoding = match bytes.subarray(0, 3).to_vec()[..] {
        [0xff, 0xfe, ..] => "utf-16le",
        [0xfe, 0xff, ..] => "utf-16be",
        [0xef, 0xbb, 0xbf] => "utf-8",
        _ if is_large => "utf-8",
        _ => return dom::bulk_of_bytes(&bytes),
    };
    // The browser makes this copy bit by bit, and drops the byte-order mark.
    let stream =
        file.stream().pipe_through(&TextDecoderStream::new(encoding)).pipe_through(&TextEncoderStream::new());
    let copy = JsFuture::from(Response::new_with_opt_readable_stream(Some(&stream))?.blob()?).await?;
    dom::bulk_of(copy.unchecked_into()).await
}

async fn start_of(text: &Blob) -> String {
    let Ok(start) = text.slice_with_i32_and_i32(0, 100) else { return String::new() };
    dom::bytes_of(&start).await.map(|bytes| decode_text(&bytes).to_string()).unwrap_or_default()
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = ReadableWritablePair)]
    type TextDecoderStream;
    #[wasm_bindgen(constructor)]
    fn new(encoding: &str) -> TextDecoderStream;

    #[wasm_bindgen(extends = ReadableWritablePair)]
    type TextEncoderStream;
    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoderStream;
}
