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
        self.text(path) == Some("true")
    }

    pub fn number(&self, path: &str) -> Option<i64> {
        self.text(path)?.parse().ok()
    }

    /// Sets `section` or `section.key` to a YAML value that fits on one line.
    pub(super) fn set(&mut self, path: &str, value: &str) {
        let Some((section, key)) = path.split_once('.') else {
            return self.set_section(path, format!("{}\n", padded(path, value)));
        };
        let mut map = String::from("\n");
        let mut found = false;
        let old = self.raw(section).unwrap_or_default();
        let first_line = old
            .lines()
            .skip(1)
            .find(|line| line.contains(':'))
            .filter(|_| !old.trim_start().starts_with('{'));
        let indent = first_line.map_or("  ", |line| &line[..line.len() - line.trim_start().len()]);
        let mut push = |name: &str, value: &str| map.extend([indent, name, ":", value.trim_end(), "\n"]);
        for (name, old) in yaml::entries(old) {
            found |= name == key;
            if name == key { push(name, &padded(name, value)) } else { push(name, old) }
        }
        if !found {
            push(key, &padded(key, value));
        }
        self.set_section(section, map);
    }

    /// Adds items to the list under a top-level key.
    pub(super) fn append(&mut self, section: &str, items: &[String]) {
        let old = self.raw(section).unwrap_or_default();
        let first_item = old.lines().find(|line| line.trim_start().starts_with('-'));
        let (mut list, indent) = match first_item {
            Some(line) => ([old.trim_end(), "\n"].concat(), &line[..line.len() - line.trim_start().len()]),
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
