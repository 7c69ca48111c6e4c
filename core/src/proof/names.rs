//! Names for values and places.

use super::execution::Execution;
use super::lanes::INACTIVE;
use super::model::Side;
use super::op::{Op, TermOperator};
use super::state::{Bytes, LocationId, StateStorage};
use super::value::{AddressBase, SymbolicValue, TermNode};
use crate::mir::FrameIndex;

impl Execution {
    pub(super) fn place_name(&self, location: LocationId) -> String {
        let description = self.machine.locations.describe(location);
        let name = match description.storage {
            StateStorage::Register(cell) => self.machine.program.cell_name(cell),
            StateStorage::Memory(bytes) => bytes_name(bytes),
            StateStorage::PathMask(_) | StateStorage::Unwind(_) => String::new(),
        };
        if description.part == INACTIVE { name + " (inactive lanes)" } else { name }
    }

    pub(super) fn value_name(&self, value: SymbolicValue) -> String {
        self.spell(value, 3)
    }

    fn spell(&self, value: SymbolicValue, depth: u8) -> String {
        let (program, values) = (&self.machine.program, &self.machine.values);
        let inner = |value| match (values.node(value), depth) {
            (
                TermNode::Offset(..)
                | TermNode::Apply(..)
                | TermNode::Select(..)
                | TermNode::Either(..)
                | TermNode::Lanes(..),
                0,
            ) => "…".to_owned(),
            (TermNode::Offset(..) | TermNode::Apply(..), _) => format!("({})", self.spell(value, depth - 1)),
            _ => self.spell(value, depth.saturating_sub(1)),
        };
        match values.node(value) {
            TermNode::Undefined => "nothing".to_owned(),
            TermNode::Unmodelled(_) | TermNode::Phi(_) => "an unknown value".to_owned(),
            TermNode::Clobbered(_) => "what a call left".to_owned(),
            TermNode::Thrown => "what the unwinder passed".to_owned(),
            TermNode::Constant(number) => number.to_string(),
            TermNode::Entry(cell) if let Some(&holder) = self.journal().arguments.get(&value) => {
                format!("{} ({} on entry)", self.place_name(holder), program.cell_name(cell))
            }
            TermNode::Entry(cell) => format!("{} on entry", program.cell_name(cell)),
            TermNode::Symbol(name) => program.tables.texts.get(name).to_owned(),
            TermNode::Base(base) => base_name(base),
            TermNode::Lengths(count) => format!("{count} vector lengths"),
            TermNode::Result(..) | TermNode::FixedResult(..) => self.result_name(value),
            TermNode::Offset(rest, by) => {
                format!("{} {} {}", inner(rest), if by < 0 { '−' } else { '+' }, by.unsigned_abs())
            }
            TermNode::Lane(vector, lane) => format!("lane {lane} of {}", inner(vector)),
            TermNode::Lanes(rest, _) => format!("{} with lanes replaced", inner(rest)),
            TermNode::Select(_, a, b) | TermNode::Either(a, b) => {
                format!("{} or {}, by lane", inner(a), inner(b))
            }
            TermNode::Parked(value, _) => format!("an earlier copy of {}", inner(value)),
            TermNode::Apply(operator, a, b) => {
                let sign = match operator {
                    TermOperator::Xor if values.complemented(value).is_some() => {
                        return format!("~{}", inner(a));
                    }
                    TermOperator::Low(bytes) | TermOperator::Loose(bytes) => {
                        return format!("the low {} bits of {}", 8 * bytes, inner(a));
                    }
                    TermOperator::ToFlags => return format!("what flags keep of {}", inner(a)),
                    TermOperator::Signed => return format!("{} with its signature", inner(a)),
                    TermOperator::FromFlags => return inner(a),
                    TermOperator::HighHalf => return format!("the high 16 bits of {}", inner(a)),
                    TermOperator::SecondByte => return format!("the second byte of {}", inner(a)),
                    TermOperator::LowBit => return format!("bit 0 of {}", inner(a)),
                    TermOperator::FirstLane => return format!("the first lane of {}", inner(a)),
                    TermOperator::Fetch => return format!("the word at {}", inner(a)),
                    TermOperator::Replace { .. } => {
                        return format!("{} partly overwritten by {}", inner(a), inner(b));
                    }
                    TermOperator::Splice(..) => {
                        return format!("{} partly overwritten by {}", inner(b), inner(a));
                    }
                    TermOperator::Named(name) if a == b => {
                        return format!("{}({})", program.tables.texts.get(name), inner(a));
                    }
                    TermOperator::Named(name) | TermOperator::Carry(name) => {
                        return format!("{}({}, {})", program.tables.texts.get(name), inner(a), inner(b));
                    }
                    TermOperator::Add | TermOperator::AddCarry => "+",
                    TermOperator::Subtract => "−",
                    TermOperator::Multiply => "×",
                    TermOperator::And => "&",
                    TermOperator::Or => "|",
                    TermOperator::Xor => "^",
                    TermOperator::ShiftLeft => "<<",
                    TermOperator::ShiftRight => ">>",
                    TermOperator::JoinHalves | TermOperator::Pair => ":",
                };
                format!("{} {sign} {}", inner(a), inner(b))
            }
        }
    }

    /// A result goes by the before function's register and line.
    fn result_name(&self, value: SymbolicValue) -> String {
        let Some(&(step, location)) = self.journal().origins.get(&value) else {
            return "a result".to_owned();
        };
        let code = &self.machine.program.code[Side::Before as usize];
        let stores = code.ops(&code.steps[step]).iter().any(|op| matches!(op, Op::Stored));
        let unnamed = if stores { "the result" } else { "the load" };
        let what = location.map_or(unnamed.to_owned(), |location| self.place_name(location));
        match code.function.line_of(code.steps[step].id) {
            0 => format!("{what} from {}", code.instruction(step).opcode()),
            line => format!("{what} from line {line}"),
        }
    }
}

fn base_name(base: AddressBase) -> String {
    match base {
        AddressBase::Origin => "stack".to_owned(),
        AddressBase::Realigned => "realigned stack".to_owned(),
        AddressBase::Lowered => "stack below the vectors".to_owned(),
        AddressBase::Vectors => "vector area".to_owned(),
        AddressBase::Slot(index) | AddressBase::Local(index) => FrameIndex(index.cast_signed()).to_string(),
    }
}

pub fn bytes_name(bytes: Bytes) -> String {
    format!("{}{:+}", base_name(bytes.base), bytes.offset)
}
