//! Runs lowered MIR on real inputs. What each instruction does is up to the target's [`Simulator`].
//!
//! Whatever has not been written, or was overwritten by a call, reads as [`JUNK`], so code that
//! relies on it gives a wrong result.

use rustc_hash::FxHashMap;

use super::{MEMORY_WORDS, Signature};
use crate::mir::{BlockId, Function, Instruction, Operand};
use crate::regalloc::{ValueClass, ValueKind};

pub const JUNK: u32 = 0xdead_beef;
/// How many threads a GPU run has. They run in step, and the last store to an element wins.
pub const THREADS: usize = 4;

/// Where the words of `M` are, which start as zeros.
pub const MEMORY_ADDRESS: u64 = 1 << 30;

/// A value in each thread.
pub type PerThread = [i32; THREADS];

/// One processor. It knows the instructions that its back end and lowerings write.
pub trait Simulator {
    /// `None` if the instruction is not one of those.
    fn execute(&mut self, instruction: &Instruction) -> Option<Continuation>;
    /// Does what a call to a function outside the program would, junk in registers included.
    fn stand_in(&mut self, signature: &Signature);
    /// The low 32 bits of a register that is on offer.
    fn register(&self, class: ValueClass, number: u8) -> PerThread;
    /// Which threads are switched on.
    fn active_threads(&self) -> [bool; THREADS] {
        [true; THREADS]
    }
    /// What the first function returned, once it has.
    fn result(&self) -> PerThread;
    fn memory(&self) -> &WordMemory;
}

pub enum Continuation {
    Continue,
    Jump(BlockId),
    Call(String),
    Return,
}

impl Continuation {
    /// To the block that an operand names, if the branch is taken.
    pub fn branch(is_taken: bool, target: &Operand) -> Option<Self> {
        Some(if is_taken { Self::Jump(target.block()?) } else { Self::Continue })
    }

    /// To the function that an operand such as `@f` names.
    pub fn call(callee: &Operand) -> Option<Self> {
        Some(Self::Call(callee.value.strip_prefix(['@', '&'])?.to_owned()))
    }
}

pub struct Launch<'a> {
    pub function: &'a Function,
    /// Each argument's value, or its address if it is an array.
    pub arguments: Vec<u64>,
    pub memory: WordMemory,
}

/// 32-bit words by byte address.
#[derive(Default)]
pub struct WordMemory(FxHashMap<u64, u32>);

impl WordMemory {
    pub fn load(&self, address: u64) -> u32 {
        let is_zeroed = (MEMORY_ADDRESS..MEMORY_ADDRESS + 4 * MEMORY_WORDS as u64).contains(&address);
        self.0.get(&address).copied().unwrap_or(if is_zeroed { 0 } else { JUNK })
    }

    pub fn store(&mut self, address: u64, word: u32) {
        self.0.insert(address, word);
    }

    /// One word or two, the low one first.
    pub fn load_words(&self, address: u64, words: u64) -> u64 {
        (0..words).fold(0, |value, word| {
            value | u64::from(self.load(address.wrapping_add(4 * word))) << (32 * word)
        })
    }

    pub fn store_words(&mut self, address: u64, words: u64, value: u64) {
        (0..words).for_each(|word| self.store(address.wrapping_add(4 * word), (value >> (32 * word)) as u32));
    }
}

/// What a function that the program calls but does not define returns: the sum of its integers.
pub fn stand_in(signature: &Signature, argument: &dyn Fn(usize) -> i32) -> i32 {
    let integers =
        signature.parameters.iter().enumerate().filter(|(_, parameter)| parameter.kind == ValueKind::Integer);
    integers.fold(0, |sum, (position, _)| sum.wrapping_add(argument(position)))
}

/// The operands that are written out, definitions first.
pub fn explicit_operands(instruction: &Instruction) -> smallvec::SmallVec<[Operand<'_>; 8]> {
    instruction.operands().take_while(|operand| !operand.is_implicit()).collect()
}
