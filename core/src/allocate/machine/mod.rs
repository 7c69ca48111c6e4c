//! Runs lowered MIR on real inputs. What each instruction does is up to the target's [`Machine`].
//!
//! Whatever has not been written, or was overwritten by a call, reads as [`JUNK`], so code that
//! relies on it gives a wrong result.

mod run;

use rustc_hash::FxHashMap;

pub use self::run::Run;
use super::code::{Class, Signature};
use super::interpret::Lanes;
use crate::mir::{BlockId, Function, Instruction, Operand};

pub const JUNK: u32 = 0xdead_beef;

/// One processor. It knows the instructions that its back end and lowerings write.
pub trait Machine {
    /// `None` if the instruction is not one of those.
    fn execute(&mut self, instruction: &Instruction) -> Option<Next>;
    /// Does what a call to a function outside the program would, junk in registers included.
    fn stand_in(&mut self, signature: &Signature);
    /// The low 32 bits of a register that is on offer.
    fn register(&self, class: Class, number: u8) -> Lanes;
    /// What the first function returned, once it has.
    fn result(&self) -> Lanes;
    fn memory(&self) -> &Memory;
}

pub enum Next {
    Continue,
    Jump(BlockId),
    Call(String),
    Return,
}

pub struct Launch<'a> {
    pub function: &'a Function,
    /// Each argument's value, or its address if it is an array.
    pub arguments: Vec<u64>,
    pub memory: Memory,
}

/// 32-bit words by byte address.
#[derive(Default)]
pub struct Memory(FxHashMap<u64, u32>);

impl Memory {
    pub fn load(&self, address: u64) -> u32 {
        self.0.get(&address).copied().unwrap_or(JUNK)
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

/// The first number in a register's name: 4 for `$sgpr4_sgpr5`.
pub fn number(register: &Operand) -> Option<u8> {
    register.physical()?.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// The operands that are written out, definitions first.
pub fn explicit_operands(instruction: &Instruction) -> smallvec::SmallVec<[Operand<'_>; 8]> {
    instruction.operands().take_while(|operand| !operand.is_implicit()).collect()
}

/// The call of the function that an operand such as `@f` names.
pub fn call(callee: &Operand) -> Option<Next> {
    Some(Next::Call(callee.value.strip_prefix(['@', '&'])?.to_owned()))
}
