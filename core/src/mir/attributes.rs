//! The attributes on a line of LLVM IR, and the list of target features among them.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::Text;
use super::ids::leading_number;
use super::operand::{byte_set, find_in};

/// A function's header or an attribute group, split once: every lowering asks it dozens of questions.
#[derive(Debug, Default)]
pub(super) struct Attributes {
    line: Text,
    /// Where each word outside the strings starts and ends.
    words: Vec<(usize, usize)>,
    /// `"key"="value"`, or a bare `"key"` with an empty value.
    strings: Vec<(Text, Text)>,
    features: OnceLock<Features>,
}

/// Target features, as for `-mattr`: `+a,-b`. A later entry overrides an earlier one.
#[derive(Clone, Debug, Default)]
pub struct Features {
    /// Shared, as Clang gives every RISC-V function the same two hundred.
    lists: Vec<Arc<FeatureList>>,
}

#[derive(Debug)]
struct FeatureList {
    text: Text,
    switches: FxHashMap<Text, bool>,
    enabled: Vec<Text>,
}

impl Attributes {
    pub fn read(line: Text) -> Self {
        let (mut words, mut strings) = (Vec::new(), Vec::new());
        let bytes = line.as_bytes();
        let string_at = |quote: usize| {
            let length = memchr::memchr(b'"', &bytes[quote + 1..]).unwrap_or(bytes.len() - quote - 1);
            (line.substr(quote + 1..quote + 1 + length), quote + length + 2)
        };
        let mut at = 0;
        while at < bytes.len() {
            let end = find_in(bytes, at, &const { byte_set(b" ()\n\r\"") });
            if end > at {
                words.push((at, end));
            }
            at = end + 1;
            if bytes.get(end) != Some(&b'"') {
                continue;
            }
            let (key, mut value);
            ((key, at), value) = (string_at(end), Text::new());
            if bytes.get(at..at + 2) == Some(b"=\"") {
                (value, at) = string_at(at + 1);
            }
            // Any other string is part of a name.
            if bytes[..end].ends_with(b" ") {
                strings.push((key, value));
            }
        }
        Self { line, words, strings, features: OnceLock::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.line.is_empty()
    }

    /// What follows a bare word on the line.
    pub fn after_word(&self, word: &str) -> Option<&str> {
        let line = self.line.as_str();
        let is_it = |&&(start, end): &&(usize, usize)| end - start == word.len() && line[start..end] == *word;
        self.words.iter().find(is_it).map(|&(_, end)| &line[end..])
    }

    /// The `N` of each `#N`.
    pub fn group_numbers(&self) -> impl Iterator<Item = u32> {
        self.words.iter().filter_map(|&(start, end)| leading_number(self.line[start..end].strip_prefix('#')?))
    }

    pub fn string(&self, key: &str) -> Option<&str> {
        self.strings.iter().find(|(own, _)| own.as_str() == key).map(|(_, value)| value.as_str())
    }

    pub fn features(&self) -> Option<&Features> {
        let list = self.string("target-features")?;
        Some(self.features.get_or_init(|| Features::read(list)))
    }
}

impl Features {
    pub fn read(list: &str) -> Self {
        if list.is_empty() {
            return Self::default();
        }
        let text = Text::from(list);
        let (mut switches, mut enabled) = (FxHashMap::default(), Vec::new());
        for entry in text.split(',').filter(|entry| !entry.is_empty()) {
            let name = text.substr_from(entry.strip_prefix(['+', '-']).unwrap_or(entry));
            if !entry.starts_with('-') {
                enabled.push(name.clone());
            }
            switches.insert(name, !entry.starts_with('-'));
        }
        Self { lists: vec![Arc::new(FeatureList { text, switches, enabled })] }
    }

    /// Adds entries that override those so far.
    pub fn append(&mut self, later: &Self) {
        self.lists.extend_from_slice(&later.lists);
    }

    /// Whether a feature is switched on or off, if anything mentions it.
    pub fn get(&self, name: &str) -> Option<bool> {
        self.lists.iter().rev().find_map(|list| list.switches.get(name).copied())
    }

    /// The names of those that end up on.
    pub fn enabled(&self) -> impl Iterator<Item = &str> {
        let names = self.lists.iter().flat_map(|list| &list.enabled).map(Text::as_str);
        names.filter(|name| self.get(name) == Some(true))
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists: Vec<&str> = self.lists.iter().map(|list| list.text.as_str()).collect();
        f.write_str(&lists.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_hide_their_words_and_names_are_not_keys() {
        let line = r#"define void @"naked"(i32 %a) uwtable(sync) "a b"="cold (x)" "flag" "open"#;
        let attributes = Attributes::read(line.into());
        assert!(attributes.after_word("uwtable").is_some_and(|rest| rest.starts_with("(sync)")));
        assert_eq!(["naked", "cold", "uw"].map(|word| attributes.after_word(word)), [None; 3]);
        let values = ["a b", "flag", "naked", "cold (x)"].map(|key| attributes.string(key));
        assert_eq!(values, [Some("cold (x)"), Some(""), None, None]);
    }

    #[test]
    fn the_last_mention_of_a_feature_counts() {
        let mut features = Features::read("+a,+b,-b,-c,d");
        features.append(&Features::read("-a,+c"));
        assert_eq!(features.enabled().collect::<Vec<_>>(), ["d", "c"]);
        assert_eq!(["a", "b", "e"].map(|name| features.get(name)), [Some(false), Some(false), None]);
        assert_eq!(features.to_string(), "+a,+b,-b,-c,d,-a,+c");
    }
}
