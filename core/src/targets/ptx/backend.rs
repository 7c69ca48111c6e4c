//! Compiles the teaching language for PTX.
//!
//! An integer is in an `r` register and an array is a pointer in the `rd` register of the same
//! number. PTX has as many registers as a function cares to declare and a call overwrites none of
//! them, so scratch values and arguments simply use numbers above those on offer.

mod simulator;

use crate::backend::simulator::{Launch, Simulator};
use crate::backend::{
    Backend, BodyText, Conditions, EntryValue, FunctionFacts, Location, MachineOperation, Operator, Relation,
    Signature, Spellings, Threads, emit,
};
use crate::regalloc::{RegisterFile, ValueClass, ValueKind};

const SCRATCH: u8 = 32;
const ADDRESS: u8 = 33;
const FIRST_ARGUMENT: u8 = 40;
/// The predicate operands of an instruction that always runs.
const ALWAYS: &str = "$noreg, 2";
const COMPARISONS: Conditions<&str> = Spellings(Relation::ALL, ["EQ", "NE", "LT", "LE", "GT", "GE"]);
const OPCODES: Spellings<Operator, &str, 10> = {
    use Operator::{Add, And, Divide, Multiply, Or, Remainder, ShiftLeft, ShiftRight, Subtract, Xor};
    Spellings(
        [Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight],
        ["ADDS32", "SUBS32", "MULLOS32", "DIVS32", "REMS32", "ANDB32", "ORB32", "XORB32", "SHLB32", "SHRS32"],
    )
};

pub struct PtxBackend;

impl Backend for PtxBackend {
    fn threads(&self) -> Threads {
        Threads::Separate
    }

    fn registers(&self, class: ValueClass) -> RegisterFile {
        let preserved = &[
            0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
            27, 28, 29, 30, 31,
        ];
        match class {
            ValueClass::Scalar => RegisterFile {
                title: "Registers",
                prefix: "r",
                volatile: &[],
                preserved,
                scratch: SCRATCH,
                ..RegisterFile::NONE
            },
            ValueClass::Vector => RegisterFile::NONE,
        }
    }

    fn spell(&self, _: ValueClass, number: u8, kind: ValueKind) -> String {
        spell(number, kind)
    }

    fn input(&self, _: &FunctionFacts, input: EntryValue) -> Location {
        match input {
            EntryValue::Parameter(position) => Location::Incoming(position),
            EntryValue::Thread => Location::Thread,
        }
    }

    fn argument(&self, position: usize) -> Location {
        Location::Register(ValueClass::Scalar, FIRST_ARGUMENT + position as u8)
    }

    fn select(&self, _: &FunctionFacts, body: &mut BodyText, instruction: MachineOperation) {
        match instruction {
            MachineOperation::Enter | MachineOperation::PrepareCall(_) => {}
            MachineOperation::LoadWord { .. }
            | MachineOperation::StoreWord { .. }
            | MachineOperation::Mask(_) => {
                unreachable!("the language refuses these for separate threads")
            }
            MachineOperation::Move { to, from, kind } => transfer(body, to, from, kind),
            MachineOperation::Binary { to, operator, left, right } => binary(body, to, operator, left, right),
            MachineOperation::Load { to, array, index } => {
                let (to, address) = (register(body, to, ValueKind::Integer), element(body, array, index));
                emit!(body, "{to} = LDGLOBALU32ri {address}, {ALWAYS}");
            }
            MachineOperation::Store { array, index, value } => {
                let (address, value) =
                    (element(body, array, index), register(body, value, ValueKind::Integer));
                emit!(body, "STGLOBALU32ri {value}, {address}, {ALWAYS}");
            }
            MachineOperation::Call(callee, _) => {
                let passed = callee.parameters.iter().zip(FIRST_ARGUMENT..);
                let arguments: String =
                    passed.map(|(parameter, number)| spell(number, parameter.kind) + ", ").collect();
                emit!(body, "$r{FIRST_ARGUMENT} = CALL &{}, {arguments}{ALWAYS}", callee.name);
            }
            MachineOperation::Branch { comparison, left, right, block } => {
                compare(body, comparison, left, right);
                emit!(body, "BRAdp {block}, $p0, 0");
            }
            MachineOperation::Jump { block } => emit!(body, "BRAd {block}, {ALWAYS}"),
            MachineOperation::Return(result, _) => {
                transfer(body, self.result(), result.unwrap_or(Location::Constant(0)), ValueKind::Integer);
                emit!(body, "RET $r{FIRST_ARGUMENT}, {ALWAYS}");
            }
        }
    }

    fn module(&self, _: &[Signature], _: &[FunctionFacts]) -> String {
        "# RUN: llc -mtriple=ptx64 -run-pass=ptx-lower-spills %s -o -\n".to_owned()
    }

    fn properties(&self, _: &FunctionFacts) -> String {
        String::new()
    }

    fn passes(&self) -> &'static [&'static str] {
        &["ptx-lower-spills"]
    }

    fn simulator(&self, launch: Launch) -> Box<dyn Simulator> {
        Box::new(simulator::PtxSimulator::new(launch))
    }
}

fn spell(number: u8, kind: ValueKind) -> String {
    format!("${}{number}", if kind == ValueKind::Array { "rd" } else { "r" })
}

fn transfer(body: &mut BodyText, to: Location, from: Location, kind: ValueKind) {
    if let Location::Slot(_, slot) = to {
        let from = register(body, from, kind);
        return emit!(body, "SPILL {from}, {slot}");
    }
    let to = register(body, to, kind);
    match from {
        Location::Register(_, from) => emit!(body, "{to} = COPY {}", spell(from, kind)),
        Location::Slot(_, slot) => emit!(body, "{to} = RELOAD {slot}"),
        Location::Constant(constant) => emit!(body, "{to} = MOVU32ri {constant}, {ALWAYS}"),
        Location::Incoming(position) | Location::Outgoing(position) => {
            let bits = if kind == ValueKind::Array { 64 } else { 32 };
            emit!(body, "{to} = LDPARAMU{bits}i {position}, {ALWAYS}");
        }
        Location::Thread => emit!(body, "{to} = MOVU32r $tid_x, {ALWAYS}"),
    }
}

/// The location's own register, or else the scratch register, loaded.
fn register(body: &mut BodyText, location: Location, kind: ValueKind) -> String {
    if let Location::Register(_, number) = location {
        return spell(number, kind);
    }
    transfer(body, Location::Register(ValueClass::Scalar, SCRATCH), location, kind);
    spell(SCRATCH, kind)
}

/// The end of an opcode that says which operands are immediates, then the operands.
fn operands(body: &mut BodyText, left: Location, right: Location) -> String {
    let [(left_form, left), (right_form, right)] = [left, right].map(|location| match location {
        Location::Constant(constant) => ('i', constant.to_string()),
        _ => ('r', register(body, location, ValueKind::Integer)),
    });
    format!("{left_form}{right_form} {left}, {right}, {ALWAYS}")
}

/// The base register and byte offset of an element.
fn element(body: &mut BodyText, array: Location, index: Location) -> String {
    let array = register(body, array, ValueKind::Array);
    if let Location::Constant(index) = index
        && let Some(offset) = index.checked_mul(4)
    {
        return format!("{array}, {offset}");
    }
    let scaled = operands(body, index, Location::Constant(4));
    emit!(body, "$rd{ADDRESS} = MULWIDES32{scaled}");
    emit!(body, "$rd{ADDRESS} = ADDS64rr {array}, $rd{ADDRESS}, {ALWAYS}");
    format!("$rd{ADDRESS}, 0")
}

fn binary(body: &mut BodyText, to: Location, operator: Operator, left: Location, mut right: Location) {
    let to = register(body, to, ValueKind::Integer);
    match (operator, right) {
        (Operator::Compare(comparison), _) => {
            compare(body, comparison, left, right);
            return emit!(body, "{to} = SELPB32ii 1, 0, $p0, {ALWAYS}");
        }
        // PTX clamps a shift count where the language takes it modulo 32.
        (Operator::ShiftLeft | Operator::ShiftRight, Location::Constant(count)) => {
            right = Location::Constant(count & 31)
        }
        (Operator::ShiftLeft | Operator::ShiftRight, count) => {
            right = Location::Register(ValueClass::Scalar, SCRATCH);
            binary(body, right, Operator::And, count, Location::Constant(31));
        }
        _ => {}
    }

    let operands = operands(body, left, right);
    emit!(body, "{to} = {}{operands}", OPCODES.of(operator));
}

fn compare(body: &mut BodyText, comparison: Relation, left: Location, right: Location) {
    let operands = operands(body, left, right);
    emit!(body, "$p0 = SETP{}S32{operands}", COMPARISONS.of(comparison));
}
