//! Which registers hold which private object.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::REGISTERS;
use super::reason::Reason;
use crate::mir::{FrameIndex, Function, Instruction, IrFunction};
use crate::trace::{Cause, Place, Rewriter};
use crate::{Error, Result};

/// `t0` and `t1` hold the thread's and the work group's numbers.
const FIRST_REGISTER: i64 = 2;
const WORD_BYTES: i64 = 4;

pub struct Window {
    objects: Vec<(FrameIndex, Range<i64>)>,
    /// The IR's pointers into each object, by name.
    pointers: FxHashMap<String, FrameIndex>,
}

impl Window {
    /// Objects follow each other in order, each aligned and rounded up to whole registers.
    pub fn place(definition: &IrFunction, rewriter: &mut Rewriter) -> Result<Self> {
        let (mut objects, mut next) = (Vec::new(), FIRST_REGISTER);
        for object in rewriter.function().frame().objects().filter(|object| object.size > 0) {
            let alignment = (object.alignment / WORD_BYTES).max(1);
            let first = (next + alignment - 1) / alignment * alignment;
            next = first + (object.size + WORD_BYTES - 1) / WORD_BYTES;
            if next > REGISTERS {
                let message = format!("{} ends past t{}, the last register", object.operand(), REGISTERS - 1);
                return Err(Error::invalid(rewriter.function().line(), message));
            }
            objects.push((object.index, first..next));
        }
        for &(slot, Range { start, end }) in &objects {
            rewriter.because(Cause::slot(slot), Reason::Placed { slot, first: start, last: end - 1 });
            for (part, number) in (0..).zip(start..end) {
                rewriter.place(slot, Place::Register { part, register: format!("$t{number}_x").into() });
            }
        }
        Ok(Self { objects, pointers: pointers(rewriter.function(), definition) })
    }

    /// The object that an access reaches, if its register, its memory operand or the lack of any other tells.
    pub fn owner(&self, access: &Instruction, register: Option<i64>) -> Option<FrameIndex> {
        let mut words = access.memory_operands().flat_map(|memory| memory.split([' ', ',', ')']));
        match (register, &self.objects[..]) {
            (Some(register), objects) => {
                objects.iter().find(|(_, own)| own.contains(&register)).map(|own| own.0)
            }
            (None, [(only, _)]) => Some(*only),
            (None, _) => words.find_map(|word| self.pointers.get(word.strip_prefix("%ir.")?)).copied(),
        }
    }
}

fn pointers(function: &Function, definition: &IrFunction) -> FxHashMap<String, FrameIndex> {
    let mut pointers: FxHashMap<_, _> =
        function.frame().objects().map(|object| (object.name.clone(), object.index)).collect();
    for line in definition.body() {
        let Some((name, rest)) = line.split_once(" = getelementptr ") else { continue };
        let base = rest.split([' ', ',']).find_map(|word| pointers.get(word.strip_prefix('%')?)).copied();
        pointers.extend(base.map(|object| (name.trim_start_matches('%').to_owned(), object)));
    }
    pointers
}
