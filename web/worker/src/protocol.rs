//! The messages between the page and the worker. The page sends one request at a time, and waits for its reply.
//!
//! A message is an array: the blobs that it refers to, and last its bytes in postcard's format.

use std::cell::RefCell;

use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use crate::{File, Settings};

/// Of a standing question.
pub type WatchId = u32;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub change: Option<Change>,
    pub demand: Demand,
}

/// What is open, if that is not what the last request said.
#[derive(Serialize, Deserialize)]
pub struct Change {
    pub count: u32,
    /// `None` if they are the same.
    pub files: Option<Vec<File>>,
    pub settings: Settings,
    pub is_editing: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Demand {
    /// The answer to one question.
    Answer(Vec<u8>),
    /// These standing questions are new, changed or withdrawn. Asks for each standing answer that has changed.
    Refresh(Vec<(WatchId, Option<Vec<u8>>)>),
    /// The same, after a slice of the jobs that those answers wait for.
    Advance,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Answer(Vec<u8>),
    Refreshed {
        answers: Vec<(WatchId, Vec<u8>)>,
        has_jobs: bool,
    },
    /// What the worker has begun. The reply is still to come.
    Stage(String),
    /// Why the worker cannot go on, though nothing is wrong with it or the input.
    Unable(String),
    Panicked(String),
}

thread_local! {
    /// The blobs of the message that is being written, and the message that came last.
    static OUTGOING: RefCell<Array> = RefCell::default();
    static INCOMING: RefCell<Array> = RefCell::default();
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("a message has only what postcard can write")
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("the page and its worker are of one version; reload the page")
}

/// What to post. It takes along the blobs of all that was encoded since the last one.
pub fn pack(message: &impl Serialize) -> JsValue {
    let bytes = Uint8Array::from(&encode(message)[..]);
    let parts = OUTGOING.take();
    parts.push(&bytes);
    parts.into()
}

/// What is encoded inside the message must be decoded before the next one comes.
pub fn unpack<T: DeserializeOwned>(posted: JsValue) -> T {
    let parts: Array = posted.unchecked_into();
    let bytes = parts.pop().unchecked_into::<Uint8Array>().to_vec();
    INCOMING.set(parts);
    decode(&bytes)
}

pub(crate) fn attach(blob: &Blob) -> u32 {
    OUTGOING.with_borrow(|parts| parts.push(blob) - 1)
}

pub(crate) fn attachment(index: u32) -> Blob {
    INCOMING.with_borrow(|parts| parts.get(index).unchecked_into())
}
