//! What is open. The panes, the verdict, exports, links and saved work are all functions of this value.

use serde::{Deserialize, Serialize};
use spillscope_core::engine::Input;
use spillscope_core::teach::language::is_source;
use spillscope_core::view::work::{self, Settings as StoredSettings, Work};

use crate::{Bulk, Panel, Settings};

#[derive(Clone, Default)]
pub struct Opened {
    /// Counts up with each piece of work that is opened, and stays while that is edited.
    pub count: u32,
    pub provenance: Provenance,
    pub files: Vec<File>,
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

/// An [`Input`] of any size.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub content: Bulk,
}

/// A [`Work`] of any size.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bundle {
    pub files: Vec<File>,
    pub settings: StoredSettings,
}

impl Opened {
    /// Replaces the files and every setting.
    pub fn replace(&mut self, bundle: Bundle, provenance: Provenance) {
        let settings = Settings::from_stored(bundle.settings);
        *self = Self { count: self.count + 1, provenance, files: bundle.files, settings };
        self.notice_program();
        if self.settings.is_program {
            self.set_up_program();
        }
    }

    /// A text that was something else, or nothing that could be read, may become a program as it is edited.
    pub fn edit(&mut self, index: usize, content: Bulk) {
        if let Some(file) = self.files.get_mut(index) {
            file.content = content;
        }
        if self.notice_program() {
            self.count += 1;
            self.set_up_program();
        }
    }

    /// Returns whether it is news that the files are a program.
    fn notice_program(&mut self) -> bool {
        let is_news = !self.settings.is_program && matches!(&self.files[..], [file] if file.is_program());
        if is_news {
            self.settings.is_program = true;
            self.settings.is_new_program = self.settings.lesson.is_none();
        }
        is_news
    }

    fn set_up_program(&mut self) {
        // In ten lines of code, the instructions between the spills are worth seeing too.
        self.settings.unfolded = true;
        self.settings.panel.get_or_insert(Panel::Allocator);
    }
}

impl File {
    pub fn is_program(&self) -> bool {
        self.content.short().is_some_and(|text| is_source(text))
    }

    /// Whether a file of this name goes with a compiler's output, rather than being one.
    pub fn is_companion(name: &str) -> bool {
        Input::is_companion_name(name)
    }

    /// The names of the files.
    pub fn title(files: &[Self]) -> String {
        work::title(files.iter().map(|file| file.name.as_str()).collect())
    }

    /// Whether both hold the very same texts, found without reading them.
    pub fn are_same(old: &[Self], new: &[Self]) -> bool {
        let is_same = |(old, new): (&Self, &Self)| match (&old.content, &new.content) {
            (Bulk::Short(old), Bulk::Short(new)) => std::ptr::eq(old.as_str(), new.as_str()),
            (old, new) => old == new,
        };
        old.len() == new.len() && old.iter().zip(new).all(is_same)
    }

    pub(crate) fn input(&self) -> Input {
        Input::new(&self.name, self.content.text())
    }
}

impl From<Input> for File {
    fn from(input: Input) -> Self {
        Self { name: input.name, content: Bulk::new(input.text) }
    }
}

impl From<Work> for Bundle {
    fn from(work: Work) -> Self {
        Self { files: work.files.into_iter().map(File::from).collect(), settings: work.settings }
    }
}
