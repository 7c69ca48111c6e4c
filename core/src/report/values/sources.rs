//! The source files that the user opened beside a listing.

use std::ops::Range;

use crate::mir::{SourceLine, Text, lines};

#[derive(Debug, Default)]
pub(crate) struct SourceFiles(pub Vec<SourceFile>);

#[derive(Debug)]
pub(crate) struct SourceFile {
    /// A file's name, or a path.
    pub name: String,
    text: Text,
    lines: Vec<Range<u32>>,
}

impl SourceFiles {
    /// The file that has the most of a path's end in its name. The names of the files themselves must agree.
    pub fn find(&self, path: &str) -> Option<usize> {
        let shared = |file: &SourceFile| {
            let pairs = file.name.rsplit(['/', '\\']).zip(path.rsplit(['/', '\\']));
            pairs.take_while(|(ours, theirs)| ours == theirs).count()
        };
        let (at, shared) = self.0.iter().map(shared).enumerate().rev().max_by_key(|&(_, shared)| shared)?;
        (shared > 0).then_some(at)
    }

    pub fn text_of(&self, source: &SourceLine) -> Option<&str> {
        self.0[self.find(source.file.as_ref()?)?].line(source.line)
    }
}

impl SourceFile {
    pub fn new(name: String, text: Text) -> Self {
        let range = |(start, line): (usize, &str)| start as u32..(start + line.trim_end().len()) as u32;
        Self { name, lines: lines(&text).map(range).collect(), text }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// From 1.
    pub fn line(&self, number: u32) -> Option<&str> {
        let range = self.lines.get((number as usize).checked_sub(1)?)?;
        Some(&self.text[range.start as usize..range.end as usize])
    }
}
