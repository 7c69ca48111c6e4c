//! Compiles the teaching language for AArch64 Linux, following AAPCS64.
//!
//! An integer is in a `w` register and an array is a pointer in an `x` register. `x16` and `x17`,
//! which the convention sets aside as scratch, hold constants that do not fit an instruction.

mod simulator;

use std::fmt;

use crate::backend::simulator::{Launch, Simulator};
use crate::backend::{
    Backend, BodyText, Conditions, EntryValue, FunctionFacts, Location, MachineOperation, Opcodes, Operator,
    Relation, Signature, Spellings, Threads, emit,
};
use crate::mir::FrameIndex;
use crate::regalloc::{RegisterFile, ValueClass, ValueKind};
use crate::words::join;

const REGISTER_ARGUMENTS: usize = 8;
const SCRATCH: u8 = 16;
const ZERO: u8 = 31;
const IMMEDIATES: std::ops::Range<i32> = 0..4096;
/// The condition code of each [`Relation`]. Flipping the lowest bit negates one.
const CONDITIONS: Conditions<u64> = Spellings(Relation::ALL, [0, 1, 11, 13, 12, 10]);
const OPCODES: Opcodes = Spellings(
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
            },
            ValueClass::Vector => RegisterFile::NONE,
        }
    }

    fn spell(&self, _: ValueClass, number: u8, kind: ValueKind) -> String {
        RegisterOperand(number, kind).to_string()
    }

    fn input(&self, _: &FunctionFacts, input: EntryValue) -> Location {
        match input {
            EntryValue::Parameter(position) if position < REGISTER_ARGUMENTS => self.argument(position),
            EntryValue::Parameter(position) => Location::Incoming(position),
            EntryValue::Thread => Location::Constant(0),
        }
    }

    fn argument(&self, position: usize) -> Location {
        if position < REGISTER_ARGUMENTS {
            Location::Register(ValueClass::Scalar, position as u8)
        } else {
            Location::Outgoing(position)
        }
    }

    fn select(&self, _: &FunctionFacts, body: &mut BodyText, instruction: MachineOperation) {
        match instruction {
            MachineOperation::Enter => {}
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
            MachineOperation::Call(callee) => {
                let passed = callee.parameters.iter().take(REGISTER_ARGUMENTS).zip(0..);
                let reads: String = passed
                    .map(|(parameter, number)| {
                        format!(", implicit {}", RegisterOperand(number, parameter.kind))
                    })
                    .collect();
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
            MachineOperation::Return(result) => {
                transfer(body, self.result(), result.unwrap_or(Location::Constant(0)), ValueKind::Integer);
                emit!(body, "RET_ReallyLR implicit $w0");
            }
        }
    }

    fn module(&self, signatures: &[Signature], all_facts: &[FunctionFacts]) -> String {
        let mut text = "# RUN: llc -mtriple=aarch64-linux-gnu -run-pass=prologepilog %s -o -\n--- |\n  \
                        target triple = \"aarch64-unknown-linux-gnu\"\n"
            .to_owned();
        for (index, signature) in signatures.iter().enumerate() {
            let types = join(&signature.parameters, |parameter| {
                if parameter.kind == ValueKind::Array { "ptr" } else { "i32" }.to_owned()
            });
            let (keyword, body) =
                if index < all_facts.len() { ("define", " { unreachable }") } else { ("declare", "") };
            text += &format!("  {keyword} i32 @{}({types}) nounwind{body}\n", signature.name);
        }
        text + "...\n"
    }

    fn properties(&self, facts: &FunctionFacts) -> String {
        let (calls, outgoing) = (facts.widest_call.is_some(), stack_bytes(facts.widest_call.unwrap_or(0)));
        let mut text = format!(
            "frameInfo:\n  adjustsStack: {calls}\n  hasCalls: {calls}\n  maxCallFrameSize: {outgoing}\n"
        );
        for (id, parameter) in facts.signature.parameters.iter().skip(REGISTER_ARGUMENTS).enumerate() {
            let (key, offset, size) =
                (if id == 0 { "fixedStack:\n" } else { "" }, 8 * id, bytes(parameter.kind));
            text += &format!(
                "{key}  - {{ id: {id}, offset: {offset}, size: {size}, alignment: 8, isImmutable: true }}\n"
            );
        }
        text
    }

    fn passes(&self) -> &'static [&'static str] {
        &["prologepilog"]
    }

    fn simulator(&self, launch: Launch) -> Box<dyn Simulator> {
        Box::new(simulator::Aarch64Simulator::new(launch))
    }
}

/// A register as an operand.
struct RegisterOperand(u8, ValueKind);

impl fmt::Display for RegisterOperand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.1 == ValueKind::Array { "$x" } else { "$w" })?;
        if self.0 == ZERO { f.write_str("zr") } else { self.0.fmt(f) }
    }
}

fn bytes(kind: ValueKind) -> usize {
    if kind == ValueKind::Array { 8 } else { 4 }
}

/// Each argument beyond the registers takes eight bytes, and the stack stays aligned to sixteen.
fn stack_bytes(arguments: usize) -> usize {
    (8 * arguments.saturating_sub(REGISTER_ARGUMENTS)).next_multiple_of(16)
}

fn adjust_stack(body: &mut BodyText, direction: &str, callee: &Signature) {
    let size = stack_bytes(callee.parameters.len());
    if size > 0 {
        emit!(body, "ADJCALLSTACK{direction} {size}, 0, implicit-def dead $sp, implicit $sp");
    }
}

fn transfer(body: &mut BodyText, to: Location, from: Location, kind: ValueKind) {
    let (width, bits) = (if kind == ValueKind::Array { 'X' } else { 'W' }, 8 * bytes(kind));
    let object = |location| match location {
        Location::Incoming(position) => FrameIndex::fixed((position - REGISTER_ARGUMENTS) as i32),
        Location::Slot(_, slot) => slot,
        _ => unreachable!("only a slot or an incoming argument is a stack object"),
    };
    match (to, from) {
        _ if to == from => {}
        (Location::Register(_, to), Location::Register(_, from)) => {
            emit!(body, "{} = COPY {}", RegisterOperand(to, kind), RegisterOperand(from, kind))
        }
        (Location::Register(_, to), Location::Constant(constant)) => {
            emit!(body, "$w{to} = MOVi32imm {constant}")
        }
        (Location::Register(_, to), _) => {
            let object = object(from);
            emit!(
                body,
                "{} = LDR{width}ui {object}, 0 :: (load (s{bits}) from {object})",
                RegisterOperand(to, kind)
            );
        }
        (Location::Outgoing(position), _) => {
            let (from, offset) =
                (register(body, from, kind, 0), 8 * (position - REGISTER_ARGUMENTS) / bytes(kind));
            emit!(body, "STR{width}ui {from}, $sp, {offset} :: (store (s{bits}))");
        }
        _ => {
            let (from, object) = (register(body, from, kind, 0), object(to));
            emit!(body, "STR{width}ui {from}, {object}, 0 :: (store (s{bits}) into {object})");
        }
    }
}

/// The location's own register, or else the given one of the two scratch registers, loaded.
fn register(body: &mut BodyText, location: Location, kind: ValueKind, scratch: u8) -> RegisterOperand {
    match location {
        Location::Register(_, number) => RegisterOperand(number, kind),
        Location::Constant(0) => RegisterOperand(ZERO, ValueKind::Integer),
        _ => {
            transfer(body, Location::Register(ValueClass::Scalar, SCRATCH + scratch), location, kind);
            RegisterOperand(SCRATCH + scratch, kind)
        }
    }
}

fn integer(body: &mut BodyText, location: Location, scratch: u8) -> RegisterOperand {
    register(body, location, ValueKind::Integer, scratch)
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
