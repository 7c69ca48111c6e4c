//! The YAML keys around a function's body, kept as they were written.

use super::{Text, yaml};

#[derive(Clone, Debug, Default)]
pub struct Properties {
    pub(super) sections: Vec<Section>,
}

/// A top-level key. `value` runs from after the colon up to the next key.
#[derive(Clone, Debug)]
pub(super) struct Section {
    pub key: Text,
    pub value: Text,
}

impl Properties {
    /// The raw value at a dotted path such as `frameInfo.stackSize`, for the functions in [`yaml`].
    pub fn raw(&self, path: &str) -> Option<&str> {
        let mut keys = path.split('.');
        let section = keys.next()?;
        let value = &self.sections.iter().find(|candidate| candidate.key == section)?.value;
        keys.try_fold(value.as_str(), yaml::get)
    }

    /// The scalar at `path`, unless it is absent or empty.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.raw(path).map(yaml::scalar).filter(|text| !text.is_empty())
    }

    pub fn flag(&self, path: &str) -> bool {
        self.raw(path).and_then(yaml::boolean) == Some(true)
    }

    pub fn number(&self, path: &str) -> Option<i64> {
        yaml::integer(self.raw(path)?)
    }

    /// Whether every key is there, defaults included.
    pub fn is_written_by_llc(&self) -> bool {
        ["hasWinCFI", "failedISel", "frameInfo.cvBytesOfCalleeSavedRegisters"]
            .iter()
            .all(|key| self.raw(key).is_some())
    }

    /// Whether the file is from a release older than this key, which would then refuse it.
    pub fn predates(&self, path: &str) -> bool {
        self.raw(path).is_none() && self.is_written_by_llc()
    }

    /// Sets `section` to a YAML value, or `section.key` to one that fits on a line.
    pub(super) fn set(&mut self, path: &str, value: &str) {
        let Some((section, key)) = path.split_once('.') else {
            let value = if value.starts_with('\n') { value.to_owned() } else { padded(path, value) };
            return self.set_section(path, value + "\n");
        };
        let (old, value) = (self.raw(section).unwrap_or_default(), padded(key, value));
        let reflowed;
        let (old, indent) = match yaml::block_indent(old) {
            Some(indent) => (old, indent),
            None => {
                reflowed = yaml::entries(old).fold("\n".to_owned(), |map, (name, value)| {
                    map + "  " + name + ":" + value.trim_ascii_end() + "\n"
                });
                (reflowed.as_str(), "  ")
            }
        };
        let map = match yaml::get(old, key) {
            Some(current) => {
                let start = current.as_ptr().addr() - old.as_ptr().addr();
                [&old[..start], &value, "\n", &old[start + current.len()..]].concat()
            }
            None => [old.trim_ascii_end(), "\n", indent, key, ":", &value, "\n"].concat(),
        };
        self.set_section(section, map);
    }

    /// Adds items to the list under a top-level key.
    pub(super) fn append(&mut self, section: &str, items: &[String]) {
        let old = self.raw(section).unwrap_or_default();

        let (mut list, indent) = match yaml::block_indent(old) {
            Some(indent) => ([old.trim_ascii_end(), "\n"].concat(), indent),
            None => (yaml::items(old).fold("\n".to_owned(), |list, item| list + "  - " + item + "\n"), "  "),
        };
        list.extend(items.iter().flat_map(|item| [indent, "- ", item, "\n"]));
        self.set_section(section, list);
    }

    fn set_section(&mut self, key: &str, value: String) {
        match self.sections.iter_mut().find(|section| section.key == key) {
            Some(section) => section.value = value.into(),
            None => {
                let body = self.sections.iter().position(|section| section.key == "body");
                self.sections.insert(
                    body.unwrap_or(self.sections.len()),
                    Section { key: key.into(), value: value.into() },
                );
            }
        }
    }
}

/// `value` behind the spaces that line it up with LLVM's other values.
pub(super) fn padded(key: &str, value: &str) -> String {
    format!("{:1$}{value}", "", 16usize.saturating_sub(key.len()).max(1))
}
