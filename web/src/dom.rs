//! Small conveniences over the browser's interfaces.

use js_sys::{Array, Function, Promise, Uint8Array};
use leptos::prelude::{document, window};
use leptos::task::spawn_local;
use spillscope_core::engine::{FrameIndex, Text};
use spillscope_worker::{Bulk, decode_text};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, Element, Event, EventTarget, HtmlElement, Response, Url};

use crate::{Page, Tone};

/// Listens for as long as `target` lives.
pub fn listen<E: JsCast>(target: &EventTarget, name: &str, handler: impl Fn(E) + 'static) {
    let handler: Box<dyn Fn(Event)> = Box::new(move |event| handler(event.unchecked_into()));
    _ = target.add_event_listener_with_callback(name, Closure::wrap(handler).into_js_value().unchecked_ref());
}

pub fn callback(action: impl Fn() + 'static) -> Function {
    Closure::<dyn Fn()>::wrap(Box::new(action)).into_js_value().unchecked_into()
}

/// The event's target or its nearest ancestor that matches.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

pub fn find(selector: &str) -> Option<HtmlElement> {
    Some(document().query_selector(selector).ok()??.unchecked_into())
}

pub fn find_all(root: &Element, selector: &str) -> Vec<Element> {
    let Ok(found) = root.query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|index| Some(found.item(index)?.unchecked_into())).collect()
}

pub fn number_attribute<T: std::str::FromStr>(element: &Element, name: &str) -> Option<T> {
    element.get_attribute(name)?.parse().ok()
}

pub fn slot_of(element: &Element) -> Option<FrameIndex> {
    number_attribute(element, "data-frame-index").map(FrameIndex)
}

pub fn focus(element: &Element) {
    _ = element.unchecked_ref::<HtmlElement>().focus();
}

/// Whether keys and pastes are meant for a text field.
pub fn is_typing(event: &Event) -> bool {
    closest(event, ".cm-editor, select, input:is([type=text], [type=search], [type=number])").is_some()
}

pub async fn sleep(milliseconds: i32) {
    let timer = Promise::new(&mut |resolve, _| {
        _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, milliseconds);
    });
    _ = JsFuture::from(timer).await;
}

/// Returns once the browser has drawn what is in the DOM now.
pub async fn painted() {
    _ = JsFuture::from(Promise::new(&mut |resolve, _| _ = window().request_animation_frame(&resolve))).await;
    sleep(0).await;
}

pub async fn bytes_of(blob: &Blob) -> Result<Uint8Array, JsValue> {
    Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await?))
}

/// The text in a blob of UTF-8. A long one is left there.
pub async fn bulk_of(blob: Blob) -> Result<Bulk, JsValue> {
    if blob.size() as usize > Bulk::LONGEST_SHORT {
        return Ok(Bulk::Long(blob));
    }
    Ok(Bulk::Short(decode_text(&bytes_of(&blob).await?)))
}

/// The same for bytes.
pub fn bulk_of_bytes(bytes: &Uint8Array) -> Result<Bulk, JsValue> {
    if bytes.length() as usize > Bulk::LONGEST_SHORT {
        return Blob::new_with_u8_array_sequence(&Array::of1(bytes)).map(Bulk::Long);
    }
    Ok(Bulk::Short(decode_text(bytes)))
}

/// A file of the site, such as `examples/lanes.mir`. The one-file page carries these inside it.
pub async fn asset(path: &str) -> Result<Text, String> {
    Ok(decode_text(&asset_bytes(path).await?))
}

pub async fn asset_bytes(path: &str) -> Result<Uint8Array, String> {
    let inside = find(&format!("link[data-asset=\"{path}\"]")).and_then(|link| link.get_attribute("href"));
    let fetched = async {
        let response = fetch(inside.as_deref().unwrap_or(path)).await?;
        Ok(Uint8Array::new(&JsFuture::from(response.array_buffer()?).await?))
    };
    fetched.await.map_err(|error| format!("Could not load {path}: {}", describe(&error)))
}

/// A status such as 404 is an error too.
pub async fn fetch(address: &str) -> Result<Response, JsValue> {
    let response: Response = JsFuture::from(window().fetch_with_str(address)).await?.unchecked_into();
    if response.ok() { Ok(response) } else { Err(format!("status {}", response.status()).into()) }
}

/// The message of something that the browser threw.
pub fn describe(error: &JsValue) -> String {
    error
        .as_string()
        .or_else(|| js_sys::Reflect::get(error, &"message".into()).ok()?.as_string())
        .unwrap_or_default()
}

/// An address for `text`, which holds a copy until it is revoked.
pub fn object_url(media_type: &str, text: &Bulk) -> Result<String, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Url::create_object_url_with_blob(&Blob::new_with_blob_sequence_and_options(
        &Array::of1(&text.blob()),
        &options,
    )?)
}

pub fn download(name: &str, media_type: &str, text: &Bulk) {
    let (Ok(url), Ok(link)) = (object_url(media_type, text), document().create_element("a")) else {
        return;
    };
    _ = link.set_attribute("href", &url);
    _ = link.set_attribute("download", name);
    link.unchecked_into::<HtmlElement>().click();
    // The browser has no event for having read the blob.
    _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(
        &callback(move || _ = Url::revoke_object_url(&url)),
        60_000,
    );
}

pub fn copy(page: Page, text: &str) {
    let clipboard = window().navigator().clipboard();
    let written = (!clipboard.is_undefined()).then(|| JsFuture::from(clipboard.write_text(text)));
    spawn_local(async move {
        let refused = match written {
            Some(written) => written.await.is_err(),
            None => true,
        };
        if refused {
            page.notify(
                Tone::Warn,
                "The browser keeps this page from the clipboard. Select the text and copy it instead."
                    .to_owned(),
            );
        }
    });
}
