//! Compiles the teaching language for the textbook machine: one instruction for each statement.
//!
//! A function finds its arguments in `arg1` and up, puts those of a call in `out1` and up, and gets `result`
//! back. The machine itself keeps the registers that are to survive a call.

use super::simulator::TextbookSimulator;
use super::{BANKS, PLACE_SLOTS, number, spell};
use crate::backend::Location::{self, Constant, Register, Slot};
use crate::backend::simulator::{Launch, Simulator};
use crate::backend::{
    Backend, BodyText, Conditions, EntryValue, FunctionFacts, MachineOperation, Operator, Relation,
    Signature, Spellings, Threads, emit,
};
use crate::regalloc::ValueClass::{self, Scalar};
use crate::regalloc::{RegisterFile, SpillSlot, ValueKind};
use crate::words::join;

const REGISTERS: [u8; 32] = [
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
    29, 30, 31, 32,
];
const SCRATCH: u8 = BANKS[1].1 as u8;
pub const RESULT: u8 = BANKS[2].1 as u8;
pub const FIRST_INCOMING: u8 = BANKS[3].1 as u8 + 1;
pub const FIRST_OUTGOING: u8 = BANKS[4].1 as u8 + 1;
pub const BRANCHES: Conditions<&str> =
    Spellings(Relation::ALL, ["IF_EQ", "IF_NE", "IF_LT", "IF_LE", "IF_GT", "IF_GE"]);
pub const OPCODES: Spellings<Operator, &str, 16> = {
    use Operator::{
        Add, And, Compare, Divide, Multiply, Or, Remainder, ShiftLeft, ShiftRight, Subtract, Xor,
    };
    let [eq, ne, lt, le, gt, ge] = Relation::ALL;
    Spellings(
        [
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            And,
            Or,
            Xor,
            ShiftLeft,
            ShiftRight,
            Compare(eq),
            Compare(ne),
            Compare(lt),
            Compare(le),
            Compare(gt),
            Compare(ge),
        ],
        [
            "ADD", "SUB", "MUL", "DIV", "REM", "AND", "OR", "XOR", "SHL", "SHR", "EQ", "NE", "LT", "LE",
            "GT", "GE",
        ],
    )
};

pub struct TextbookBackend;

impl Backend for TextbookBackend {
    fn threads(&self) -> Threads {
        Threads::One
    }

    fn precolored(&self, name: &str) -> Option<u8> {
        self.number(name).filter(|number| REGISTERS.contains(number) && name == format!("r{number}"))
    }

    fn number(&self, name: &str) -> Option<u8> {
        number(name)?.try_into().ok()
    }

    fn registers(&self, class: ValueClass) -> RegisterFile {
        match class {
            Scalar => RegisterFile {
                title: "Registers",
                prefix: "r",
                arguments: Some(&[]),
                can_preserve_any: true,
                volatile: &REGISTERS,
                scratch: SCRATCH,
                ..RegisterFile::NONE
            },
            ValueClass::Vector => RegisterFile::NONE,
        }
    }

    fn spell(&self, _: ValueClass, number: u8, _: ValueKind) -> String {
        spell(number.into())
    }

    fn input(&self, _: &FunctionFacts, input: EntryValue) -> Location {
        match input {
            EntryValue::Parameter(position) => Register(Scalar, FIRST_INCOMING + position as u8),
            EntryValue::Thread => Constant(0),
        }
    }

    fn argument(&self, position: usize) -> Location {
        Register(Scalar, FIRST_OUTGOING + position as u8)
    }

    fn result(&self) -> Location {
        Register(Scalar, RESULT)
    }

    fn select(&self, _: &FunctionFacts, body: &mut BodyText, instruction: MachineOperation) {
        match instruction {
            MachineOperation::Enter | MachineOperation::PrepareCall(_) | MachineOperation::Mask(_) => {}
            MachineOperation::Move { to, from, .. } => transfer(body, to, from),
            MachineOperation::Binary { to, operator, left, right } => {
                emit!(body, "{} = {} {}, {}", text(to), OPCODES.of(operator), text(left), text(right));
            }
            MachineOperation::Load { to, array, index } => {
                emit!(body, "{} = GET_ELEMENT {}, {}", text(to), text(array), text(index));
            }
            MachineOperation::Store { array, index, value } => {
                emit!(body, "SET_ELEMENT {}, {}, {}", text(value), text(array), text(index));
            }
            MachineOperation::LoadWord { to, address, offset } => {
                emit!(body, "{} = GET_WORD {}, {offset}", text(to), text(address));
            }
            MachineOperation::StoreWord { address, offset, value } => {
                emit!(body, "SET_WORD {}, {}, {offset}", text(value), text(address));
            }
            MachineOperation::Call(callee, overwritten) => {
                let arguments = (0..callee.parameters.len())
                    .map(|position| format!(", {}", text(self.argument(position))));
                let lost = overwritten.iter().map(|number| format!(", implicit-def dead $r{number}"));
                emit!(body, "$result = CALL &{}{}", callee.name, arguments.chain(lost).collect::<String>());
            }
            MachineOperation::Branch { comparison, left, right, block } => {
                emit!(body, "{} {}, {}, {block}", BRANCHES.of(comparison), text(left), text(right));
            }
            MachineOperation::Jump { block } => emit!(body, "GOTO {block}"),
            MachineOperation::Return(mut result, live_out) => {
                if let Some(slot @ Slot(..)) = result {
                    transfer(body, self.result(), slot);
                    result = Some(self.result());
                }
                let kept = live_out.iter().filter(|location| matches!(location, Register(..)));
                let operands = result
                    .map(text)
                    .into_iter()
                    .chain(kept.map(|&location| format!("implicit {}", text(location))));
                emit!(
                    body,
                    "{}",
                    format!("LEAVE_FUNCTION {}", join(&operands.collect::<Vec<_>>(), String::clone))
                        .trim_end()
                );
            }
        }
    }

    fn module(&self, _: &[Signature], _: &[FunctionFacts]) -> String {
        format!("# RUN: llc -mtriple=textbook -run-pass={} %s -o -\n", PLACE_SLOTS.name)
    }

    fn properties(&self, _: &FunctionFacts) -> String {
        "frameInfo:\n  stackSize: 0\n".to_owned()
    }

    fn slot(&self, _: &SpillSlot) -> &'static str {
        "size: 4, alignment: 4"
    }

    fn passes(&self) -> &'static [&'static str] {
        &[PLACE_SLOTS.name]
    }

    fn assembly(&self, lowered: &[&crate::mir::Function], _: bool) -> Option<String> {
        super::listing::file(lowered)
    }

    fn simulator(&self, launch: Launch) -> Box<dyn Simulator> {
        Box::new(TextbookSimulator::new(launch))
    }
}

fn text(location: Location) -> String {
    match location {
        Register(_, number) => spell(number.into()),
        Constant(constant) => constant.to_string(),
        _ => unreachable!("outside a move, an operand is a register or a constant"),
    }
}

fn transfer(body: &mut BodyText, to: Location, from: Location) {
    match (to, from) {
        (Slot(_, slot), Register(..)) => emit!(body, "TO_SLOT {}, {slot}", text(from)),
        (Slot(..), _) => {
            transfer(body, Register(Scalar, SCRATCH), from);
            transfer(body, to, Register(Scalar, SCRATCH));
        }
        (_, Slot(_, slot)) => emit!(body, "{} = FROM_SLOT {slot}", text(to)),
        (_, Constant(constant)) => emit!(body, "{} = CONSTANT {constant}", text(to)),
        _ => emit!(body, "{} = COPY {}", text(to), text(from)),
    }
}
