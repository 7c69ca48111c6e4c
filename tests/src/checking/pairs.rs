//! A file before and after a pass, and the folders that hold such pairs.

use std::path::{Path, PathBuf};

use spillscope_core::Options;

use crate::{files_under, read};

#[derive(Clone)]
pub struct Pair {
    pub name: String,
    pub pass: String,
    pub before: String,
    pub after: String,
}

impl Pair {
    /// With spillscope's own lowering, if there is one.
    pub fn lowered(name: String, before: String) -> Option<Self> {
        let lowered = spillscope_core::lower(before.as_str(), &Options::default()).ok()?;
        Some(Self { name, pass: "spillscope".to_owned(), before, after: lowered.output })
    }

    fn read(folder: &Path) -> Self {
        let case = std::fs::read_to_string(folder.join("case.json")).unwrap_or_default();
        let case: serde_json::Value = serde_json::from_str(&case).unwrap_or_default();
        Self {
            name: folder.display().to_string(),
            pass: case["pass"].as_str().unwrap_or("unnamed").to_owned(),
            before: read(&folder.join("before.mir")),
            after: read(&folder.join("after.mir")),
        }
    }
}

/// Each `before.mir` and `after.mir` under those of the paths that are folders.
pub fn pairs_under(paths: impl IntoIterator<Item = String>) -> impl Iterator<Item = Pair> {
    let folders = paths.into_iter().map(PathBuf::from).filter(|path| path.is_dir());
    let files = folders.flat_map(|folder| files_under(&folder, "mir"));
    files.filter(|file| file.ends_with("after.mir")).map(|after| Pair::read(after.parent().expect("a file")))
}

/// Writes the file, and the folders that lead to it.
pub fn write(path: &Path, text: &str) {
    let folder = path.parent().expect("a file");
    let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(path, text));
    written.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
}
