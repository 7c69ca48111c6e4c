//! LLVM's Machine IR: the model, its reader and its printer. Nothing here knows a target.
//!
//! The reader is open-world. An instruction is a slice of the source with its opcode located, and
//! operands are split only when asked for, so unknown opcodes, operands and YAML keys pass through.

mod attributes;
mod block;
mod body;
pub(crate) mod debug;
mod draft;
mod frame;
mod function;
mod ids;
mod instruction;
mod ir;
mod module;
mod operand;
mod print;
mod properties;
mod respell;
mod scan;
mod source_map;
pub(crate) mod types;
pub mod yaml;

use std::hash::Hasher;

pub use attributes::Features;
pub use block::{Block, LiveIn, Successor};
pub use draft::Draft;
pub use frame::{Frame, MAX_FRAME_BYTES, ObjectKind, StackObject};
pub use function::{Function, Position};
pub use ids::{BlockId, FrameIndex, InstructionId};
pub use instruction::Instruction;
pub(crate) use instruction::instructions_with;
pub use ir::{Ir, IrFunction};
pub use module::{FunctionSource, MAX_SOURCE_BYTES, Module};
pub use operand::{Flags, Operand, OperandKind, Operands, VirtualRegister};
pub(crate) use operand::{operand_length, strip_flag};
pub use properties::Properties;
pub(crate) use scan::starts_with_flag;
pub use source_map::{SourceLine, SourceMap};
pub(crate) use source_map::{is_library, joined_path};

/// A slice of the source that shares its buffer, so the model borrows without a lifetime.
pub type Text = arcstr::Substr;

/// The lines of `text` with their offsets, each including its line end.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = &text[start..];
        let length = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |end| end + 1);
        start += length;
        (length > 0).then(|| (start - length, &rest[..length]))
    })
}

/// For finding instructions that repeat.
pub(crate) fn hash_text(text: &str) -> usize {
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish() as usize
}

/// Lines put above the user's text, to complete a bare paste, count as its first.
fn user_line(line: i32) -> u32 {
    line.max(1).cast_unsigned()
}

pub(crate) fn count_lines(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}
