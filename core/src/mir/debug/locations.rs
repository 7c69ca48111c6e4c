//! Resolves `debug-location`.

use arcstr::ArcStr;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::metadata::Node;
use crate::mir::{Function, Instruction, Ir, SourceLine, SourceMap, joined_path};

const ANNOTATION: &str = "debug-location ";
/// A longer inlining chain is taken for a cycle.
const LONGEST_CHAIN: usize = 256;

pub(super) struct Locations<'a> {
    ir: &'a Ir,
    /// In a pass log, the comment that spells out each reference.
    comments: FxHashMap<&'a str, &'a str>,
}

impl<'a> Locations<'a> {
    pub fn new(function: &'a Function, ir: &'a Ir) -> Self {
        Self { ir, comments: comments(&function.source).collect() }
    }

    /// Whether an instruction is part of another function, which was inlined.
    pub fn is_inlined(&self, instruction: &Instruction) -> bool {
        let Some(reference) = reference(instruction) else { return false };
        match self.comments.get(reference) {
            Some(comment) => comment.contains(" @[ "),
            None => Node::find(reference, self.ir).is_some_and(|node| node.field("inlinedAt").is_some()),
        }
    }

    fn resolve(&self, reference: &str) -> Option<SourceLine> {
        if let Some(line) = self.comments.get(reference).and_then(|comment| SourceLine::read_chain(comment)) {
            return Some(line);
        }
        let chain =
            std::iter::successors(Node::find(reference, self.ir), |node| node.node("inlinedAt", self.ir));
        let frame = |node: Node| self.line_of(node, node.node("scope", self.ir));
        SourceLine::own(chain.take(LONGEST_CHAIN).map(frame).collect())
    }

    fn line_of(&self, node: Node, scope: Option<Node>) -> SourceLine {
        let file = scope.and_then(|scope| path(scope.node("file", self.ir)?));
        SourceLine { file, line: node.number("line"), column: node.number("column") }
    }

    /// The line on which the function is defined.
    fn heading(&self, function: &Function) -> Option<SourceLine> {
        let header = self.ir.declaration(function.name())?;
        let subprogram = Node::find(header.split_once(" !dbg ")?.1, self.ir)?;
        Some(self.line_of(subprogram, Some(subprogram)))
    }
}

pub(crate) fn has_locations(function: &Function) -> bool {
    memmem::find(function.source.as_bytes(), ANNOTATION.as_bytes()).is_some()
        && function.instructions().any(|(_, instruction)| reference(instruction).is_some())
}

/// The user's own lines, by position.
pub(crate) fn source_map(function: &Function, ir: &Ir) -> SourceMap {
    let locations = Locations::new(function, ir);
    let mut resolved = FxHashMap::default();
    let mut map = SourceMap::default();
    let mut heading = locations.heading(function);
    let mut previous = None;
    for (position, (_, instruction)) in (0..).zip(function.instructions()) {
        let reference = if !instruction.is_debug() { reference(instruction) } else { None };
        if previous.replace(reference) == Some(reference) {
            continue;
        }
        let line =
            reference.and_then(|it| resolved.entry(it).or_insert_with(|| locations.resolve(it)).clone());
        let line = line.filter(|line| line.line > 0);
        // What comes before the first line is shown with the function's heading, or else with that line.
        if map.get(position).is_none()
            && let Some(first) = heading.take().or_else(|| line.clone())
        {
            map.push(0, first);
            map.push_nothing(0);
        }
        match line {
            Some(line) => map.push(position, line),
            None => map.push_nothing(position),
        }
    }
    map
}

/// The files that the metadata in a text names.
pub(crate) fn source_paths(text: &str) -> Vec<ArcStr> {
    let file = |at: usize| path(Node::read(text[at..].lines().next()?)?);
    memmem::find_iter(text.as_bytes(), "!DIFile(").filter_map(file).collect()
}

/// The files that the comments in a pass log name.
pub(crate) fn commented_paths(text: &str) -> Vec<ArcStr> {
    let mut paths: Vec<_> =
        comments(text).filter_map(|(_, comment)| SourceLine::read_chain(comment)?.file).collect();
    paths.dedup();
    paths
}

/// Each reference to a location that a comment spells out, with that comment.
fn comments(text: &str) -> impl Iterator<Item = (&str, &str)> {
    memmem::find_iter(text.as_bytes(), ANNOTATION).filter_map(|at| {
        let (code, comment) = text[at + ANNOTATION.len()..].lines().next()?.split_once("; ")?;
        // A debug value goes on with the line on which its variable is declared.
        Some((code.split(' ').next()?, comment.split(" line no:").next()?))
    })
}

fn reference(instruction: &Instruction) -> Option<&str> {
    instruction.debug_location()?.strip_prefix(ANNOTATION)
}

fn path(file: Node) -> Option<ArcStr> {
    Some(joined_path(&file.string("directory").unwrap_or_default(), &file.string("filename")?))
}
