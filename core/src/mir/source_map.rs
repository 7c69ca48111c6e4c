//! Where in the program's source the lines of a function's text come from.

use std::fmt;

use arcstr::ArcStr;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: Option<ArcStr>,
    pub line: u32,
}

/// From each of these lines of the text on, the line of the source. They are in order.
#[derive(Clone, Debug, Default)]
pub struct SourceMap(Vec<(u32, SourceLine)>);

impl SourceMap {
    /// `from` is no earlier than any so far.
    pub fn push(&mut self, from: u32, source: SourceLine) {
        self.0.push((from, source));
    }

    /// `line` is what [`Function::line_of`](super::Function::line_of) gives.
    pub fn get(&self, line: u32) -> Option<&SourceLine> {
        let (_, source) = self.0[..self.0.partition_point(|&(from, _)| from <= line)].last()?;
        Some(source)
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file}:{}", self.line),
            None => write!(f, "line {}", self.line),
        }
    }
}
