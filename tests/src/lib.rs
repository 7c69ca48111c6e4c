//! Support for the tests and benchmarks.

pub mod benchmark;
pub mod checking;
pub mod cuda;
pub mod frame_users;
pub mod llvm;
pub mod parity;
pub mod programs;
pub mod robustness;
pub mod sass;
pub mod scaling;

use std::path::{Path, PathBuf};

pub use benchmark::median_ms;

/// A path under the `tests` folder.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Every file at any depth under `folder` with this extension, sorted.
///
/// # Panics
/// If there is none, as a test that loops over them would then pass unearned.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let found = find_files(folder, extension);
    assert!(!found.is_empty(), "no .{extension} file under {}", folder.display());
    found
}

/// The same, where there may be none.
pub fn find_files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display())) {
        let path = entry.expect("a readable folder").path();
        if path.is_dir() {
            found.extend(find_files(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}

pub fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
