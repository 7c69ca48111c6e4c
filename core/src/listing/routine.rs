//! Disassembly that is no assembly language: its dialect reads it whole, and hands over finished functions.

use std::ops::Range;

use super::{Declared, LineEffects};
use crate::mir::{SourceMap, Text};

#[derive(Default)]
pub struct Routines {
    pub all: Vec<Routine>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
    /// Whether some code was left out, or the text stops inside a function.
    pub is_partial: bool,
}

pub struct Routine {
    pub name: String,
    /// Where it is in the text, and on which line that starts.
    pub range: Range<usize>,
    pub line: u32,
    pub declared: Declared,
    pub instructions: Vec<RoutineInstruction>,
    pub blocks: Vec<RoutineBlock>,
    pub source_map: SourceMap,
    /// How much of its frame holds variables and arguments, if that is fixed and its own.
    pub variable_bytes: Option<u32>,
    /// Whether it uses the address of something in its frame.
    pub has_variables: bool,
    /// Whether the text says which instructions are spills.
    pub states_spills: bool,
    /// Its start or its end is missing.
    pub is_excerpt: bool,
    /// Code that is not in it may use its slots.
    pub is_open: bool,
    /// What its instructions do, which is worked out only when it is asked for.
    pub effects: Box<Decoder>,
}

pub type Decoder = dyn Fn(&[RoutineInstruction]) -> Vec<LineEffects> + Send + Sync;

pub struct RoutineInstruction {
    pub code: Text,
    pub line: u32,
    pub address: u64,
    pub role: AccessRole,
}

/// What an instruction's access to the frame is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessRole {
    /// A variable or an argument, or it has no such access.
    Other,
    Spill,
    /// It keeps a register for the caller.
    Save,
}

pub struct RoutineBlock {
    pub label: Text,
    /// The position of its first instruction.
    pub start: usize,
    pub successors: Vec<usize>,
}

impl Routine {
    /// Its stores and reloads.
    pub fn spill_count(&self) -> usize {
        self.instructions.iter().filter(|each| each.role != AccessRole::Other).count()
    }
}
