//! What `spillscope open` puts inside the page, and each later build that `--watch` sends.

use js_sys::{Array, JsString};
use leptos::prelude::*;
use leptos::task::spawn_local;
use spillscope_worker::{Bundle, File, Settings};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use crate::{Page, Panel, Provenance, Tone, dom};

// The texts stay JavaScript's strings, as they may be too long to copy into this module.
#[wasm_bindgen]
extern "C" {
    type Handover;
    #[wasm_bindgen(method, getter)]
    fn files(this: &Handover) -> Vec<HandedFile>;
    /// Why the latest build failed.
    #[wasm_bindgen(method, getter)]
    fn problem(this: &Handover) -> Option<String>;
    /// The address that answers with the next build, once there is one.
    #[wasm_bindgen(method, getter)]
    fn next(this: &Handover) -> Option<String>;

    type HandedFile;
    #[wasm_bindgen(method, getter)]
    fn name(this: &HandedFile) -> String;
    #[wasm_bindgen(method, getter)]
    fn text(this: &HandedFile) -> JsString;
}

/// Opens what the command handed over, and says whether there was anything.
pub fn open(page: Page) -> bool {
    let Some(element) = dom::find("script#opened") else { return false };
    let json = js_sys::Reflect::get(&element, &"textContent".into());
    element.remove();
    match json.and_then(|json| parse_json(&json)) {
        Ok(handover) => spawn_local(follow(page, handover.unchecked_into())),
        Err(error) => {
            page.notify(Tone::Bad, format!("The input in this page is damaged: {}", dom::describe(&error)))
        }
    }
    true
}

async fn follow(page: Page, mut handover: Handover) {
    let mut shown = Vec::new();
    loop {
        let texts: Vec<JsString> = handover.files().iter().map(HandedFile::text).collect();
        if texts != shown {
            let request = page.request();
            let files = files_of(&handover).await.map_err(|error| dom::describe(&error));
            let settings = if shown.is_empty() { Settings::default() } else { place_to_keep(page) };
            let work = files.map(|files| Bundle { files, settings: settings.to_stored() });
            page.answer(request, work, Provenance::Opened);
            shown = texts;
        }
        let failure = handover.problem().map(|cause| format!("The latest build failed. {cause}"));
        if let Some(failure) = &failure {
            page.notify(Tone::Bad, failure.clone());
        }
        let Some(address) = handover.next() else { return };
        let Ok(next) = fetch_json(&address).await else {
            return page.notify(Tone::Warn, "The command has ended, so no later build will show.".to_owned());
        };
        if let Some(failure) = &failure {
            page.retract(failure);
        }
        handover = next.unchecked_into();
    }
}

async fn files_of(handover: &Handover) -> Result<Vec<File>, JsValue> {
    let mut files = Vec::new();
    for file in handover.files() {
        let content = dom::bulk_of(Blob::new_with_str_sequence(&Array::of1(&file.text()))?).await?;
        files.push(File { name: file.name(), content });
    }
    Ok(files)
}

/// A new build opens on the same function and panel. Rows and slots have other numbers in it.
fn place_to_keep(page: Page) -> Settings {
    let Settings { function, panel, tall, exact, .. } = page.opened.get_untracked().settings;
    Settings { function, panel: panel.or(Some(Panel::Changes)), tall, exact, ..Settings::default() }
}

async fn fetch_json(address: &str) -> Result<JsValue, JsValue> {
    JsFuture::from(dom::fetch(address).await?.json()?).await
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = JSON, js_name = parse)]
    fn parse_json(text: &JsValue) -> Result<JsValue, JsValue>;
}
