//! Compiles the teaching language for AArch64 Linux, following AAPCS64.
//!
//! An integer is in a `w` register and an array is a pointer in an `x` register. `x16` and `x17`,
//! which the convention sets aside as scratch, hold constants that do not fit an instruction.

mod simulator;

use std::fmt;

use crate::backend::simulator::{Launch, Simulator};
use crate::backend::{
    ArithmeticOpcodes, Backend, BodyText, CConvention, Conditions, EntryValue, FunctionFacts, Location,
    MEMORY_SYMBOL, MEMORY_WORDS, MachineOperation, Operator, Relation, Signature, Spellings, Threads, emit,
};
use crate::regalloc::{RegisterFile, ValueClass, ValueKind};

const REGISTER_ARGUMENTS: usize = CONVENTION.arguments.len();
const CONVENTION: CConvention =
    CConvention { triple: "aarch64-unknown-linux-gnu", attributes: "", arguments: &[0, 1, 2, 3, 4, 5, 6, 7] };
const SCRATCH: u8 = 16;
const ZERO: u8 = 31;
const IMMEDIATES: std::ops::Range<i32> = 0..4096;
/// The condition code of each [`Relation`]. Flipping the lowest bit negates one.
const CONDITIONS: Conditions<u64> = Spellings(Relation::ALL, [0, 1, 11, 13, 12, 10]);
const OPCODES: ArithmeticOpcodes = Spellings(
    Operator::ARITHMETIC,
    ["ADDWrr", "SUBWrr", "MADDWrrr", "ANDWrr", "ORRWrr", "EORWrr", "LSLVWr", "ASRVWr"],
);

pub struct Aarch64Backend;

impl Backend for Aarch64Backend {
    fn threads(&self) -> Threads {
        Threads::One
    }

    fn registers(&self, class: ValueClass) -> RegisterFile {
        match class {
            ValueClass::Scalar => RegisterFile {
                title: "Registers",
                prefix: "x",
                volatile: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
                preserved: &[19, 20, 21, 22, 23, 24, 25, 26, 27, 28],
                scratch: SCRATCH,
                ..RegisterFile::NONE
            },
            ValueClass::Vector => RegisterFile::NONE,
        }
    }

    fn spell(&self, _: ValueClass, number: u8, kind: ValueKind) -> String {
        SizedRegister(number, kind).to_string()
    }

    fn input(&self, _: &FunctionFacts, input: EntryValue) -> Location {
        CONVENTION.input(input)
    }

    fn argument(&self, position: usize) -> Location {
        CONVENTION.argument(position)
    }

    fn select(&self, _: &FunctionFacts, body: &mut BodyText, instruction: MachineOperation) {
        match instruction {
            MachineOperation::Enter | MachineOperation::Mask(_) => {}
            MachineOperation::Move { to, from, kind } => transfer(body, to, from, kind),
            MachineOperation::Binary { to, operator, left, right } => binary(body, to, operator, left, right),
            MachineOperation::Load { to, array, index } => {
                let (to, (form, address)) = (integer(body, to, 0), element(body, array, index));
                emit!(body, "{to} = LDRW{form} {address} :: (load (s32))");
            }
            MachineOperation::Store { array, index, value } => {
                let (value, (form, address)) = (integer(body, value, 1), element(body, array, index));
                emit!(body, "STRW{form} {value}, {address} :: (store (s32))");
            }
            MachineOperation::PrepareCall(callee) => adjust_stack(body, "DOWN", callee),
            MachineOperation::LoadWord { to, address, offset } => {
                word_address(body, address, offset);
                let to = integer(body, to, 0);
                emit!(body, "{to} = LDRWui $x{SCRATCH}, 0 :: (load (s32))");
            }
            MachineOperation::StoreWord { address, offset, value } => {
                word_address(body, address, offset);
                let value = integer(body, value, 1);
                emit!(body, "STRWui {value}, $x{SCRATCH}, 0 :: (store (s32))");
            }
            MachineOperation::Call(callee, _) => {
                let reads = CONVENTION
                    .argument_reads(callee, &|number, kind| SizedRegister(number, kind).to_string());
                let name = &callee.name;
                emit!(
                    body,
                    "BL @{name}, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp{reads}, implicit-def $sp, implicit-def $w0"
                );
                adjust_stack(body, "UP", callee);
            }
            MachineOperation::Branch { comparison, left, right, block } => {
                let condition = compare(body, comparison, left, right);
                emit!(body, "Bcc {condition}, {block}, implicit killed $nzcv");
            }
            MachineOperation::Jump { block } => emit!(body, "B {block}"),
            MachineOperation::Return(result, _) => {
                transfer(body, self.result(), result.unwrap_or(Location::Constant(0)), ValueKind::Integer);
                emit!(body, "RET_ReallyLR implicit $w0");
            }
        }
    }

    fn module(&self, signatures: &[Signature], all_facts: &[FunctionFacts]) -> String {
        CONVENTION.module(signatures, all_facts.len())
    }

    fn properties(&self, facts: &FunctionFacts) -> String {
        CONVENTION.properties(facts)
    }

    fn passes(&self) -> &'static [&'static str] {
        &["prologepilog"]
    }

    fn simulator(&self, launch: Launch) -> Box<dyn Simulator> {
        Box::new(simulator::Aarch64Simulator::new(launch))
    }
}

/// A register as an operand.
struct SizedRegister(u8, ValueKind);

impl fmt::Display for SizedRegister {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.1 == ValueKind::Array { "$x" } else { "$w" })?;
        if self.0 == ZERO { f.write_str("zr") } else { self.0.fmt(f) }
    }
}

fn adjust_stack(body: &mut BodyText, direction: &str, callee: &Signature) {
    let size = CONVENTION.stack_bytes(callee.parameters.len());
    if size > 0 {
        emit!(body, "ADJCALLSTACK{direction} {size}, 0, implicit-def dead $sp, implicit $sp");
    }
}

fn transfer(body: &mut BodyText, to: Location, from: Location, kind: ValueKind) {
    let (width, bits) = (if kind == ValueKind::Array { 'X' } else { 'W' }, 8 * kind.bytes());
    let object = |location| CONVENTION.object(location);
    match (to, from) {
        _ if to == from => {}
        (Location::Register(_, to), Location::Register(_, from)) => {
            emit!(body, "{} = COPY {}", SizedRegister(to, kind), SizedRegister(from, kind))
        }
        (Location::Register(_, to), Location::Constant(constant)) => {
            emit!(body, "$w{to} = MOVi32imm {constant}")
        }
        (Location::Register(_, to), _) => {
            let object = object(from);
            emit!(
                body,
                "{} = LDR{width}ui {object}, 0 :: (load (s{bits}) from {object})",
                SizedRegister(to, kind)
            );
        }
        (Location::Outgoing(position), _) => {
            let (from, offset) =
                (register(body, from, kind, 0), 8 * (position - REGISTER_ARGUMENTS) / kind.bytes());
            emit!(body, "STR{width}ui {from}, $sp, {offset} :: (store (s{bits}))");
        }
        _ => {
            let (from, object) = (register(body, from, kind, 0), object(to));
            emit!(body, "STR{width}ui {from}, {object}, 0 :: (store (s{bits}) into {object})");
        }
    }
}

/// The location's own register, or else the given one of the two scratch registers, loaded.
fn register(body: &mut BodyText, location: Location, kind: ValueKind, scratch: u8) -> SizedRegister {
    match location {
        Location::Register(_, number) => SizedRegister(number, kind),
        Location::Constant(0) => SizedRegister(ZERO, ValueKind::Integer),
        _ => {
            transfer(body, Location::Register(ValueClass::Scalar, SCRATCH + scratch), location, kind);
            SizedRegister(SCRATCH + scratch, kind)
        }
    }
}

fn integer(body: &mut BodyText, location: Location, scratch: u8) -> SizedRegister {
    register(body, location, ValueKind::Integer, scratch)
}

/// Leaves the address of a word of `M` in the first scratch register.
fn word_address(body: &mut BodyText, address: Location, offset: i32) {
    let (index, base) = (Location::Register(ValueClass::Scalar, SCRATCH), SCRATCH + 1);
    binary(body, index, Operator::Add, address, Location::Constant(offset));
    binary(body, index, Operator::And, index, Location::Constant(MEMORY_WORDS - 1));
    emit!(
        body,
        "$x{base} = MOVaddr target-flags(aarch64-page) @{MEMORY_SYMBOL}, target-flags(aarch64-pageoff, aarch64-nc) @{MEMORY_SYMBOL}"
    );
    // The index is zero-extended and scaled by four.
    emit!(body, "$x{SCRATCH} = ADDXrx $x{base}, $w{SCRATCH}, 18");
}

/// The form of a load or store, and its address operands.
fn element(body: &mut BodyText, array: Location, index: Location) -> (&'static str, String) {
    let array = register(body, array, ValueKind::Array, 0);
    match index {
        Location::Constant(index) if IMMEDIATES.contains(&index) => ("ui", format!("{array}, {index}")),
        // The index is sign-extended and scaled.
        _ => ("roW", format!("{array}, {}, 1, 1", integer(body, index, 0))),
    }
}

fn binary(body: &mut BodyText, to: Location, operator: Operator, left: Location, right: Location) {
    let to = integer(body, to, 0);
    if operator.divides() {
        let (dividend, divisor) = (integer(body, left, 0), integer(body, right, 1));
        if operator == Operator::Divide {
            return emit!(body, "{to} = SDIVWr {dividend}, {divisor}");
        }
        // At most one operand is a constant, so one scratch register is free.
        let quotient = if dividend.0 == SCRATCH { SCRATCH + 1 } else { SCRATCH };
        emit!(body, "$w{quotient} = SDIVWr {dividend}, {divisor}");
        return emit!(body, "{to} = MSUBWrrr $w{quotient}, {divisor}, {dividend}");
    }
    let immediate = match (left, right) {
        (Location::Register(_, left), Location::Constant(constant)) => Some((left, constant)),
        _ => None,
    };
    match (operator, immediate) {
        (Operator::Compare(comparison), _) => {
            let otherwise = compare(body, comparison, left, right) ^ 1;
            emit!(body, "{to} = CSINCWr $wzr, $wzr, {otherwise}, implicit killed $nzcv");
        }
        (Operator::Add, Some((left, term))) if IMMEDIATES.contains(&term) => {
            emit!(body, "{to} = ADDWri $w{left}, {term}, 0");
        }
        (Operator::Subtract, Some((left, term))) if IMMEDIATES.contains(&term) => {
            emit!(body, "{to} = SUBWri $w{left}, {term}, 0");
        }
        (Operator::ShiftLeft, Some((left, count))) => {
            emit!(body, "{to} = UBFMWri $w{left}, {}, {}", count.wrapping_neg() & 31, !count & 31);
        }
        (Operator::ShiftRight, Some((left, count))) => {
            emit!(body, "{to} = SBFMWri $w{left}, {}, 31", count & 31);
        }
        _ => {
            let (left, right) = (integer(body, left, 0), integer(body, right, 1));
            let addend = if operator == Operator::Multiply { ", $wzr" } else { "" };
            emit!(body, "{to} = {} {left}, {right}{addend}", OPCODES.of(operator));
        }
    }
}

/// Sets the flags, and returns the condition code that tests them.
fn compare(body: &mut BodyText, comparison: Relation, left: Location, right: Location) -> u64 {
    match (left, right) {
        (Location::Register(_, left), Location::Constant(right)) if IMMEDIATES.contains(&right) => {
            emit!(body, "dead $wzr = SUBSWri $w{left}, {right}, 0, implicit-def $nzcv");
        }
        _ => {
            let (left, right) = (integer(body, left, 0), integer(body, right, 1));
            emit!(body, "dead $wzr = SUBSWrr {left}, {right}, implicit-def $nzcv");
        }
    }
    CONDITIONS.of(comparison)
}
