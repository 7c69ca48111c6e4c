//! Support for testing the checker: functions to lower, faults to plant, and a second opinion.

pub mod fixture;
pub mod functions;
pub mod mutants;
pub mod wave;

use std::path::PathBuf;

use crate::{files_under, read};

/// Each `before.mir` and `after.mir` under the folders on the command line, with its folder's name.
pub fn pairs_in_arguments() -> impl Iterator<Item = (String, String, String)> {
    let folders = std::env::args().skip(1).map(PathBuf::from).filter(|path| path.is_dir());
    let files =
        folders.flat_map(|folder| files_under(&folder, "mir")).filter(|file| file.ends_with("after.mir"));
    files.map(|after| {
        let name = after.iter().rev().nth(1).unwrap_or_default().to_string_lossy().into_owned();
        (name, read(&after.with_file_name("before.mir")), read(&after))
    })
}
