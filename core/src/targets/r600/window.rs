//! Which registers hold which private object.

use std::ops::Range;

use super::REGISTERS;
use super::reason::Reason;
use crate::mir::{FrameIndex, Instruction};
use crate::trace::{Cause, Place, Rewriter};
use crate::{Error, Result};

/// `t0` and `t1` hold the thread's and the work group's numbers.
const FIRST_REGISTER: i64 = 2;
const WORD_BYTES: i64 = 4;

pub struct Window(Vec<(FrameIndex, String, Range<i64>)>);

impl Window {
    /// Objects follow each other in order, each aligned and rounded up to whole registers.
    pub fn place(rewriter: &mut Rewriter) -> Result<Self> {
        let (mut objects, mut next) = (Vec::new(), FIRST_REGISTER);
        for object in rewriter.function().frame().objects().filter(|object| object.size > 0) {
            let alignment = (object.alignment / WORD_BYTES).max(1);
            let first = (next + alignment - 1) / alignment * alignment;
            next = first + (object.size + WORD_BYTES - 1) / WORD_BYTES;
            if next > REGISTERS {
                let message = format!("{} ends past t{}, the last register", object.operand(), REGISTERS - 1);
                return Err(Error::invalid(rewriter.function().line(), message));
            }
            objects.push((object.index, object.name.clone(), first..next));
        }
        for &(slot, _, Range { start, end }) in &objects {
            rewriter.because(Cause::slot(slot), Reason::Placed { slot, first: start, last: end - 1 });
            for (part, number) in (0..).zip(start..end) {
                rewriter.place(slot, Place::Register { part, register: format!("$t{number}_x").into() });
            }
        }
        Ok(Self(objects))
    }

    /// The object that an access reaches, if its register, its memory operand or the lack of any other tells.
    pub fn owner(&self, access: &Instruction, register: Option<i64>) -> Option<FrameIndex> {
        let mut words = access.memory_operands().flat_map(|memory| memory.split([' ', ',', ')']));
        let named = words.find_map(|word| word.strip_prefix("%ir."));
        let owner = self.0.iter().find(|(_, name, registers)| match register {
            Some(register) => registers.contains(&register),
            None => self.0.len() == 1 || named == Some(name),
        });
        owner.map(|object| object.0)
    }
}
