//! Reads the source files that an input names, and its profile.
//!
//! A listing can name any path, and what is read here may be put in a page that is passed on. So a file must be
//! a source file under one of the roots, once its links are followed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use spillscope_core::decode;
use spillscope_core::engine::{Document, Input};

use crate::arguments::Beside;
use crate::{input, terminal};

const MAX_SOURCE_BYTES: u64 = 16 << 20;

impl Beside {
    pub fn profile(&self) -> Result<Option<Input>> {
        let read = |file: &Path| Ok(Input::new(file.display().to_string(), decode(&input::bytes_of(file)?)));
        self.profile.as_deref().map(read).transpose()
    }

    /// Each is named by its path from its root.
    pub fn sources(&self, document: &Document) -> Result<Vec<Input>> {
        let mut roots = Vec::new();
        for root in [PathBuf::from(".")].iter().chain(&self.source_root) {
            roots.push(
                root.canonicalize().with_context(|| format!("cannot read the folder {}", root.display()))?,
            );
        }
        let (mut sources, mut outside) = (Vec::<Input>::new(), Vec::new());
        for path in document.source_paths() {
            match find(Path::new(&path), &roots) {
                Some(source) if sources.iter().all(|other| other.name != source.name) => sources.push(source),
                None if Path::new(&path).is_file() && Input::new(&path, "").is_source() => outside.push(path),
                _ => {}
            }
        }
        if let Some(first) = outside.first() {
            let more =
                if outside.len() > 1 { format!(" and {} more", outside.len() - 1) } else { String::new() };
            terminal::say(
                "not read",
                format_args!("{first}{more}; name a folder above it with --source-root"),
            );
        }
        Ok(sources)
    }
}

/// A build may have been made in another place, so the ends of its path are tried under each root, the longest first.
fn find(path: &Path, roots: &[PathBuf]) -> Option<Input> {
    let parts: Vec<_> = path.components().collect();
    let skippable = if path.exists() { 1 } else { parts.len() };
    let ends = (0..skippable).map(|skipped| PathBuf::from_iter(&parts[skipped..]));
    let mut files =
        ends.flat_map(|end| roots.iter().filter_map(move |root| root.join(&end).canonicalize().ok()));
    files.find_map(|file| {
        let name = roots.iter().find_map(|root| file.strip_prefix(root).ok())?.to_str()?;
        let is_fit = file.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_SOURCE_BYTES);
        if !is_fit || !Input::new(name, "").is_source() {
            return None;
        }
        Some(Input::new(name, decode(&std::fs::read(&file).ok()?)))
    })
}
