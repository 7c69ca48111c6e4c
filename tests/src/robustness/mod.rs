//! What the fuzzers and the mutation test share: the inputs to start from, the ways to damage them,
//! and everything that the package and the page then do with them.

mod exercise;
mod mutate;
mod seeds;

pub use mutate::mutate;

/// Stands between the two files of a pair.
pub const NEXT_FILE: &str = "\n=== next file\n";

/// One kind of input. Each is a fuzz target.
#[derive(Clone, Copy)]
pub struct Reader {
    pub name: &'static str,
    /// Good inputs, made from the repository's own files.
    pub seeds: fn() -> Vec<String>,
    /// Gives how many functions got past the reader, and panics if a property fails.
    pub exercise: fn(&str) -> usize,
}

pub const MIR: Reader = Reader { name: "mir", seeds: seeds::mir, exercise: exercise::mir };
pub const LOG: Reader = Reader { name: "log", seeds: seeds::logs, exercise: exercise::files };
pub const ASSEMBLY: Reader = Reader { name: "assembly", seeds: seeds::assembly, exercise: exercise::files };
pub const SASS: Reader = Reader { name: "sass", seeds: seeds::sass, exercise: exercise::files };
/// Programs and lessons.
pub const TEACHING: Reader =
    Reader { name: "teaching", seeds: seeds::teaching, exercise: exercise::teaching };
/// Links, saved work and exported traces.
pub const STORED: Reader = Reader { name: "stored", seeds: seeds::stored, exercise: exercise::stored };

pub const READERS: [Reader; 6] = [MIR, LOG, ASSEMBLY, SASS, TEACHING, STORED];
