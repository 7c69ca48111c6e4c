//! Where in the program's source a function's instructions come from.

use std::fmt;
use std::ops::RangeInclusive;

use arcstr::ArcStr;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    /// With as much of its path as the input gives.
    pub file: Option<ArcStr>,
    /// 0 for code that belongs to no line, as a spill often does.
    pub line: u32,
    /// In bytes, from 1; 0 if it is not known.
    pub column: u32,
}

/// From each key on, the line of the source. A key is a line of the function's text, or a position.
#[derive(Clone, Debug, Default)]
pub struct SourceMap(Vec<MappedStretch>);

#[derive(Clone, Debug)]
struct MappedStretch {
    from: u32,
    source: SourceLine,
    /// False where the code belongs to no line, and is shown with the line before it.
    is_own: bool,
}

impl SourceMap {
    /// `from` is no earlier than any so far.
    pub fn push(&mut self, from: u32, source: SourceLine) {
        if source.line > 0 {
            self.0.push(MappedStretch { from, source, is_own: true });
        } else {
            self.push_nothing(from);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The code from here on belongs to no line.
    pub fn push_nothing(&mut self, from: u32) {
        if let Some(last) = self.0.last().filter(|last| last.is_own) {
            self.0.push(MappedStretch { from, source: last.source.clone(), is_own: false });
        }
    }

    /// Code that belongs to no line gives the line before it.
    pub fn get(&self, key: u32) -> Option<&SourceLine> {
        Some(&self.stretch(key)?.source)
    }

    /// The same, but at the start of a block the line after it, as the one before is of other code.
    /// `block` has the keys of the block's first and last instructions.
    pub fn get_in_block(&self, key: u32, block: RangeInclusive<u32>) -> Option<&SourceLine> {
        let stretch = self.stretch(key)?;
        let next = self.0.get(self.0.partition_point(|stretch| stretch.from <= key));
        match next {
            Some(next) if !stretch.is_own && stretch.from <= *block.start() && next.from <= *block.end() => {
                Some(&next.source)
            }
            _ => Some(&stretch.source),
        }
    }

    /// `None` for code that belongs to no line.
    pub fn get_own(&self, key: u32) -> Option<&SourceLine> {
        Some(&self.stretch(key).filter(|stretch| stretch.is_own)?.source)
    }

    /// With repeats.
    pub fn files(&self) -> impl Iterator<Item = &ArcStr> {
        self.0.iter().filter_map(|stretch| stretch.source.file.as_ref())
    }

    fn stretch(&self, key: u32) -> Option<&MappedStretch> {
        self.0[..self.0.partition_point(|stretch| stretch.from <= key)].last()
    }
}

impl SourceLine {
    pub fn new(file: impl Into<ArcStr>, line: u32) -> Self {
        Self { file: Some(file.into()), line, column: 0 }
    }

    /// Of an inlining chain, innermost first, the user's own line: the first that is not in a library, or is in
    /// the file of the function itself.
    pub fn own(chain: Vec<Self>) -> Option<Self> {
        let outermost = chain.last()?.file.clone();
        chain
            .into_iter()
            .find(|frame| frame.file == outermost || !frame.file.as_deref().is_some_and(is_library))
    }

    /// Reads the user's own line from `a.h:3:9 @[ b.c:12:5 ]`, as LLVM prints a location.
    pub fn read_chain(text: &str) -> Option<Self> {
        let frames = text.split(" @[ ").map(|frame| Self::read(frame.trim_end_matches([' ', ']'])));
        Self::own(frames.collect::<Option<_>>()?)
    }

    /// Reads `a.c:12:5` or `a.c:12`.
    pub fn read(text: &str) -> Option<Self> {
        let (rest, last) = text.rsplit_once(':')?;
        let last = last.parse().ok()?;
        Some(match rest.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?))) {
            Some((file, line)) => Self { column: last, ..Self::new(file, line) },
            None => Self::new(rest, last),
        })
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file.as_deref().and_then(|path| path.rsplit(['/', '\\']).next()) {
            Some(name) => write!(f, "{name}:{}", self.line),
            None => write!(f, "line {}", self.line),
        }
    }
}

/// Whether a file came with a compiler, a system or a package manager.
pub(crate) fn is_library(path: &str) -> bool {
    const STARTS: [&str; 9] = [
        "/usr/include/",
        "/usr/lib",
        "/usr/local/include/",
        "/usr/local/cuda",
        "/opt/rocm",
        "/rustc/",
        "library/core/",
        "library/alloc/",
        "library/std/",
    ];
    const PARTS: [&str; 10] = [
        "/include/c++/",
        "/lib/clang/",
        "/lib/gcc",
        "/rustlib/",
        "/.cargo/",
        "/site-packages/",
        "-linux/include/",
        "-linux-gnu/include/",
        ".sdk/",
        "Program Files",
    ];
    STARTS.iter().any(|start| path.starts_with(start)) || PARTS.iter().any(|part| path.contains(part))
}

/// The path of a file that debug info names by a directory and a name.
pub(crate) fn joined_path(directory: &str, name: &str) -> ArcStr {
    let is_absolute = name.starts_with(['/', '\\']) || name.get(1..2) == Some(":");
    if is_absolute || directory.is_empty() { name.into() } else { format!("{directory}/{name}").into() }
}
