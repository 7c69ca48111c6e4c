//! What a user has open, and its form in a link.
//!
//! A link's fragment is `v1.` and then the work as JSON, deflated, in URL-safe Base64.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use crate::engine::Input;

/// The version of links and of saved work.
pub const VERSION: u32 = 1;
/// The longest fragment that is offered as a link. Chat and mail programs cut longer ones.
pub const LINK_LIMIT: usize = 32_000;
/// The most that a link may unpack to.
pub const UNPACKED_LIMIT: usize = 4 << 20;

/// Work that is too large for a link is a file with this extension: `v1.` and then the JSON.
pub const WORK_EXTENSION: &str = ".spillscope";

/// Every choice that differs from its default: options, selection, step.
pub type Settings = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub files: Vec<Input>,
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkError {
    TooLarge,
    OtherVersion(u32),
    Damaged,
}

impl std::fmt::Display for LinkError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            LinkError::TooLarge => write!(f, "This is too large for a link."),
            LinkError::OtherVersion(version) => {
                write!(f, "The link or file has format version {version}; this page reads version {VERSION}.")
            }
            LinkError::Damaged => write!(f, "The link or file is damaged, or was cut short on its way here."),
        }
    }
}

impl std::error::Error for LinkError {}

impl Work {
    pub fn new(files: Vec<Input>, settings: &[(&str, &str)]) -> Work {
        let mut work = Work { files, settings: Settings::new() };
        for &(key, value) in settings {
            work.settings.insert(key.to_owned(), value.to_owned());
        }
        work
    }

    /// The bytes of text in all files.
    pub fn size(&self) -> usize {
        self.files.iter().map(|file| file.text.len()).sum()
    }

    pub fn title(&self) -> String {
        title(self.files.iter().map(|file| file.name.as_str()).collect())
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("strings and maps of strings are JSON")
    }

    pub fn from_json(json: &str) -> Option<Work> {
        serde_json::from_str(json).ok()
    }

    pub fn to_file(&self) -> String {
        format!("v{VERSION}.{}", self.to_json())
    }

    /// Whether a file is meant as saved work, from its name and the start of its text.
    pub fn is_saved(name: &str, start: &str) -> bool {
        name.ends_with(WORK_EXTENSION)
            || versioned(start.trim_start()).is_some_and(|(_, rest)| rest.starts_with('{'))
    }

    /// The work in what the user chose or pasted: saved work under any name, a link, or else the files.
    pub fn from_files(files: Vec<Input>) -> Result<Work, LinkError> {
        let [file] = &files[..] else { return Ok(Work::new(files, &[])) };
        let text = file.text.trim_start_matches('\u{feff}').trim();
        if Work::is_saved(&file.name, text) {
            return Work::from_json(unversioned(text)?).ok_or(LinkError::Damaged);
        }
        let is_address = ["http://", "https://", "file://"].iter().any(|scheme| text.starts_with(scheme));
        match text.split_once('#') {
            Some((_, fragment)) if is_address && versioned(fragment).is_some() => {
                Work::from_fragment(fragment)
            }
            _ => Ok(Work::new(files, &[])),
        }
    }

    /// The fragment of a link, without its `#`.
    pub fn to_fragment(&self) -> Result<String, LinkError> {
        if self.size() > UNPACKED_LIMIT {
            return Err(LinkError::TooLarge);
        }
        let json = self.to_json();
        let fragment = pack(&json);
        if json.len() <= UNPACKED_LIMIT && fragment.len() <= LINK_LIMIT {
            Ok(fragment)
        } else {
            Err(LinkError::TooLarge)
        }
    }

    pub fn from_fragment(fragment: &str) -> Result<Work, LinkError> {
        // Mail wraps a long link, and the full stop or bracket after it is often taken for its end.
        let packed = unversioned(fragment)?.replace(char::is_whitespace, "");
        let packed = packed.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '>']);
        let deflated = URL_SAFE_NO_PAD.decode(packed).map_err(|_| LinkError::Damaged)?;
        let inflated = decompress_to_vec_zlib_with_limit(&deflated, UNPACKED_LIMIT);
        let json = inflated.map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => LinkError::TooLarge,
            _ => LinkError::Damaged,
        })?;
        str::from_utf8(&json).ok().and_then(Work::from_json).ok_or(LinkError::Damaged)
    }
}

/// The names of some files, without those of sources and profiles that come with others.
pub fn title(mut names: Vec<&str>) -> String {
    if !names.iter().all(|name| Input::is_companion_name(name)) {
        names.retain(|name| !Input::is_companion_name(name));
    }
    names.join(" → ")
}

/// Splits `v1.rest`.
fn versioned(text: &str) -> Option<(u32, &str)> {
    let (version, rest) = text.strip_prefix('v')?.split_once('.')?;
    Some((version.parse().ok()?, rest))
}

fn unversioned(text: &str) -> Result<&str, LinkError> {
    match versioned(text) {
        Some((VERSION, rest)) => Ok(rest),
        Some((other, _)) => Err(LinkError::OtherVersion(other)),
        None => Err(LinkError::Damaged),
    }
}

fn pack(json: &str) -> String {
    let deflated = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 9);
    format!("v{VERSION}.{}", URL_SAFE_NO_PAD.encode(deflated))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_that_unpacks_to_too_much_is_refused() {
        assert_eq!(Work::from_fragment(&pack(&" ".repeat(UNPACKED_LIMIT + 1))), Err(LinkError::TooLarge));
    }
}
