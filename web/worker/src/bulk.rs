//! A text of any size. A long one stays in a `Blob`, which passes between threads without a copy.

use arcstr::ArcStr;
use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use spillscope_core::engine::Text;
use web_sys::{Blob, FileReaderSync};

use crate::protocol;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Bulk {
    Short(Text),
    /// In UTF-8.
    Long(#[serde(serialize_with = "attach", deserialize_with = "detach")] Blob),
}

impl Bulk {
    /// So many bytes are copied well within a frame.
    pub const LONGEST_SHORT: usize = 4 << 20;

    pub fn new(text: impl Into<Text>) -> Self {
        let text: Text = text.into();
        if text.len() <= Self::LONGEST_SHORT { Self::Short(text) } else { Self::Long(blob_of(&text)) }
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Short(text) => text.len(),
            Self::Long(blob) => blob.size() as usize,
        }
    }

    pub fn short(&self) -> Option<&Text> {
        if let Self::Short(text) = self { Some(text) } else { None }
    }

    pub fn blob(&self) -> Blob {
        match self {
            Self::Short(text) => blob_of(text),
            Self::Long(blob) => blob.clone(),
        }
    }

    /// Only a worker can read a long one.
    pub(crate) fn text(&self) -> Text {
        match self {
            Self::Short(text) => text.clone(),
            Self::Long(blob) => {
                let bytes = FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(blob));
                decode_text(&Uint8Array::new(&bytes.expect("the browser gives back a text that it holds")))
            }
        }
    }
}

/// The text in these bytes, with U+FFFD for what is not UTF-8. Valid text is copied once, to where it stays.
pub fn decode_text(bytes: &Uint8Array) -> Text {
    let text = ArcStr::init_with(bytes.length() as usize, |text| bytes.copy_to(text));
    text.unwrap_or_else(|_| String::from_utf8_lossy(&bytes.to_vec()).into()).into()
}

fn blob_of(text: &str) -> Blob {
    Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(text.as_bytes())))
        .expect("bytes make a blob")
}

fn attach<S: Serializer>(blob: &Blob, serializer: S) -> Result<S::Ok, S::Error> {
    protocol::attach(blob).serialize(serializer)
}

fn detach<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Blob, D::Error> {
    u32::deserialize(deserializer).map(protocol::attachment)
}
