//! What is open. The panes, the verdict, exports, links and saved work are all functions of this value.

use spillscope_core::engine::Input;
use spillscope_core::teach::language::is_source;
use spillscope_core::view::work::Work;

use crate::Settings;

#[derive(Clone, Default)]
pub struct Opened {
    /// Counts up with each piece of work that is opened, and stays while that is edited.
    pub count: u32,
    pub provenance: Provenance,
    pub files: Vec<Input>,
    pub settings: Settings,
}

/// Where the files came from, which decides how carefully they are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Provenance {
    /// An example or a lesson.
    #[default]
    Supplied,
    /// A file or a link, which the user still has.
    Opened,
    /// Typed or pasted: there may be no other copy.
    Typed,
}

impl Opened {
    /// Replaces the files and every setting.
    pub fn replace(&mut self, work: Work, provenance: Provenance) {
        let mut settings = Settings::from_stored(work.settings);
        settings.is_program |= matches!(&work.files[..], [file] if is_source(&file.text));
        *self = Self { count: self.count + 1, provenance, files: work.files, settings };
    }

    pub fn work(&self) -> Work {
        Work { files: self.files.clone(), settings: self.settings.to_stored() }
    }
}

/// Whether both hold the very same texts, found without reading them.
pub fn are_same_files(old: &[Input], new: &[Input]) -> bool {
    old.len() == new.len()
        && old.iter().zip(new).all(|(old, new)| std::ptr::eq(old.text.as_str(), new.text.as_str()))
}
