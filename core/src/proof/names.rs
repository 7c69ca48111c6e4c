//! Names for values and places.

use super::execution::Execution;
use super::lanes::INACTIVE;
use super::model::Side;
use super::op::{Op, Operator};
use super::state::{Bytes, Location, Storage};
use super::value::{Base, Node, Value};
use crate::mir::FrameIndex;

impl Execution {
    pub(super) fn place_name(&self, location: Location) -> String {
        let description = self.machine.locations.describe(location);
        let name = match description.storage {
            Storage::Register(cell) => self.machine.program.cell_name(cell),
            Storage::Memory(bytes) => bytes_name(bytes),
            Storage::PathMask(_) | Storage::Unwind(_) => String::new(),
        };
        if description.part == INACTIVE { name + " (inactive lanes)" } else { name }
    }

    pub(super) fn value_name(&self, value: Value) -> String {
        self.spell(value, 3)
    }

    fn spell(&self, value: Value, depth: u8) -> String {
        let (program, values) = (&self.machine.program, &self.machine.values);
        let inner = |value| match (values.node(value), depth) {
            (
                Node::Offset(..) | Node::Apply(..) | Node::Select(..) | Node::Either(..) | Node::Lanes(..),
                0,
            ) => "…".to_owned(),
            (Node::Offset(..) | Node::Apply(..), _) => format!("({})", self.spell(value, depth - 1)),
            _ => self.spell(value, depth.saturating_sub(1)),
        };
        match values.node(value) {
            Node::Undefined => "nothing".to_owned(),
            Node::Unmodelled(_) | Node::Phi(_) => "an unknown value".to_owned(),
            Node::Clobbered(_) => "what a call left".to_owned(),
            Node::Thrown => "what the unwinder passed".to_owned(),
            Node::Constant(number) => number.to_string(),
            Node::Entry(cell) if let Some(&holder) = self.journal().arguments.get(&value) => {
                format!("{} ({} on entry)", self.place_name(holder), program.cell_name(cell))
            }
            Node::Entry(cell) => format!("{} on entry", program.cell_name(cell)),
            Node::Symbol(name) => program.tables.texts.get(name).to_owned(),
            Node::Base(base) => base_name(base),
            Node::Lengths(count) => format!("{count} vector lengths"),
            Node::Result(..) => self.result_name(value),
            Node::Offset(rest, by) => {
                format!("{} {} {}", inner(rest), if by < 0 { '−' } else { '+' }, by.unsigned_abs())
            }
            Node::Lane(vector, lane) => format!("lane {lane} of {}", inner(vector)),
            Node::Lanes(rest, _) => format!("{} with lanes replaced", inner(rest)),
            Node::Select(_, a, b) | Node::Either(a, b) => format!("{} or {}, by lane", inner(a), inner(b)),
            Node::Parked(value, _) => format!("an earlier copy of {}", inner(value)),
            Node::Apply(operator, a, b) => {
                let sign = match operator {
                    Operator::Xor if values.complemented(value).is_some() => return format!("~{}", inner(a)),
                    Operator::Low(bytes) | Operator::Loose(bytes) => {
                        return format!("the low {} bits of {}", 8 * bytes, inner(a));
                    }
                    Operator::ToFlags => return format!("what flags keep of {}", inner(a)),
                    Operator::Signed => return format!("{} with its signature", inner(a)),
                    Operator::FromFlags => return inner(a),
                    Operator::HighHalf => return format!("the high 16 bits of {}", inner(a)),
                    Operator::SecondByte => return format!("the second byte of {}", inner(a)),
                    Operator::LowBit => return format!("bit 0 of {}", inner(a)),
                    Operator::FirstLane => return format!("the first lane of {}", inner(a)),
                    Operator::Fetch => return format!("the word at {}", inner(a)),
                    Operator::Replace { .. } => {
                        return format!("{} partly overwritten by {}", inner(a), inner(b));
                    }
                    Operator::Splice(..) => {
                        return format!("{} partly overwritten by {}", inner(b), inner(a));
                    }
                    Operator::Named(name) if a == b => {
                        return format!("{}({})", program.tables.texts.get(name), inner(a));
                    }
                    Operator::Named(name) | Operator::Carry(name) => {
                        return format!("{}({}, {})", program.tables.texts.get(name), inner(a), inner(b));
                    }
                    Operator::Add | Operator::AddCarry => "+",
                    Operator::Subtract => "−",
                    Operator::Multiply => "×",
                    Operator::And => "&",
                    Operator::Or => "|",
                    Operator::Xor => "^",
                    Operator::ShiftLeft => "<<",
                    Operator::ShiftRight => ">>",
                    Operator::JoinHalves | Operator::Pair => ":",
                };
                format!("{} {sign} {}", inner(a), inner(b))
            }
        }
    }

    /// A result goes by the before function's register and line.
    fn result_name(&self, value: Value) -> String {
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

fn base_name(base: Base) -> String {
    match base {
        Base::Origin => "stack".to_owned(),
        Base::Realigned => "realigned stack".to_owned(),
        Base::Lowered => "stack below the vectors".to_owned(),
        Base::Vectors => "vector area".to_owned(),
        Base::Slot(index) | Base::Local(index) => FrameIndex(index.cast_signed()).to_string(),
    }
}

pub fn bytes_name(bytes: Bytes) -> String {
    format!("{}{:+}", base_name(bytes.base), bytes.offset)
}
