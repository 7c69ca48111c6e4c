//! Compiles the teaching language for x86-64 Linux, following the System V ABI.
//!
//! An integer is in the low half of a register and an array is a pointer. `r10` and `r11` are scratch.
//! Most instructions overwrite their first operand, division works in `eax` and `edx`, and a shift takes
//! its count in `cl`.

mod printer;
mod simulator;

pub use self::printer::print;
use super::registers::Register;
use crate::backend::Location::{self, Constant};
use crate::backend::simulator::{Launch, Simulator};
use crate::backend::{
    ArithmeticOpcodes, Backend, BodyText, CConvention, Conditions, EntryValue, FunctionFacts, MEMORY_SYMBOL,
    MEMORY_WORDS, MachineOperation, Operator, RegisterDemand, Relation, Signature, Spellings, Threads,
    assembly_file, emit,
};
use crate::mir::Function;
use crate::regalloc::ValueKind::{self, Array, Integer};
use crate::regalloc::{RegisterFile, ValueClass};

const CONVENTION: CConvention =
    CConvention { triple: "x86_64-unknown-linux-gnu", attributes: "", arguments: &[7, 6, 2, 1, 8, 9] };
const AX: u8 = 0;
const CX: u8 = 1;
const DX: u8 = 2;
const BASE_SCRATCH: u8 = 10;
const SCRATCH: u8 = 11;
const NAMES: [&str; 16] = [
    "eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d",
    "r14d", "r15d",
];
const CONDITIONS: Conditions<i64> = Spellings(Relation::ALL, [4, 5, 12, 14, 15, 13]);
const OPCODES: ArithmeticOpcodes =
    Spellings(Operator::ARITHMETIC, ["ADD", "SUB", "IMUL", "AND", "OR", "XOR", "SHL", "SAR"]);
const FLAGS: &str = "implicit-def dead $eflags";
const STACK_EFFECTS: &str =
    "implicit-def dead $rsp, implicit-def dead $eflags, implicit-def dead $ssp, implicit $rsp, implicit $ssp";

pub struct X86Backend;

impl Backend for X86Backend {
    fn machine(&self) -> Option<(&'static str, &'static str)> {
        Some(("x86_64", "x86-64"))
    }

    fn threads(&self) -> Threads {
        Threads::One
    }

    fn demand(&self, operator: Operator, right_is_constant: bool) -> RegisterDemand {
        match operator {
            Operator::Compare(_) => RegisterDemand::default(),
            Operator::Multiply if right_is_constant => RegisterDemand::default(),
            Operator::Divide | Operator::Remainder => {
                let result = if operator == Operator::Divide { AX } else { DX };
                RegisterDemand {
                    is_two_address: false,
                    works_in: [Some(result), Some(AX), None],
                    destroys: 1 << AX | 1 << DX,
                }
            }
            _ if operator.shifts() && !right_is_constant => {
                RegisterDemand { is_two_address: true, works_in: [None, None, Some(CX)], destroys: 1 << CX }
            }
            _ => RegisterDemand { is_two_address: true, ..RegisterDemand::default() },
        }
    }

    fn number(&self, name: &str) -> Option<u8> {
        Some(Register::containing(name)?.0)
    }

    fn registers(&self, class: ValueClass) -> RegisterFile {
        match class {
            ValueClass::Scalar => RegisterFile {
                title: "Registers",
                names: &NAMES,
                arguments: Some(CONVENTION.arguments),
                volatile: &[AX, CX, DX, 6, 7, 8, 9],
                preserved: &[3, 12, 13, 14, 15, 5],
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
        CONVENTION.input(input)
    }

    fn argument(&self, position: usize) -> Location {
        CONVENTION.argument(position)
    }

    fn result(&self) -> Location {
        at(AX)
    }

    fn select(&self, _: &FunctionFacts, body: &mut BodyText, instruction: MachineOperation) {
        match instruction {
            MachineOperation::Enter | MachineOperation::Mask(_) => {}
            MachineOperation::Move { to, from, kind } => transfer(body, to, from, kind),
            MachineOperation::Binary { to, operator, left, right } => binary(body, to, operator, left, right),
            MachineOperation::Load { to, array, index } => {
                let address = element(body, array, index);
                load(body, to, &address);
            }
            MachineOperation::Store { array, index, value } => {
                let address = element(body, array, index);
                store(body, &address, value);
            }
            MachineOperation::LoadWord { to, address, offset } => {
                let address = word(body, address, offset);
                load(body, to, &address);
            }
            MachineOperation::StoreWord { address, offset, value } => {
                let address = word(body, address, offset);
                store(body, &address, value);
            }
            MachineOperation::PrepareCall(callee) => {
                emit!(
                    body,
                    "ADJCALLSTACKDOWN64 {}, 0, 0, {STACK_EFFECTS}",
                    CONVENTION.stack_bytes(callee.parameters.len())
                );
            }
            MachineOperation::Call(callee, _) => {
                let (name, reads) = (&callee.name, CONVENTION.argument_reads(callee, &spell));
                emit!(
                    body,
                    "CALL64pcrel32 target-flags(x86-plt) @{name}, csr_64, implicit $rsp, implicit $ssp{reads}, \
                     implicit-def $rsp, implicit-def $ssp, implicit-def $eax"
                );
                emit!(
                    body,
                    "ADJCALLSTACKUP64 {}, 0, {STACK_EFFECTS}",
                    CONVENTION.stack_bytes(callee.parameters.len())
                );
            }
            MachineOperation::Branch { comparison, left, right, block } => {
                let condition = compare(body, comparison, left, right);
                emit!(body, "JCC_1 {block}, {condition}, implicit killed $eflags");
            }
            MachineOperation::Jump { block } => emit!(body, "JMP_1 {block}"),
            MachineOperation::Return(result, _) => {
                transfer(body, at(AX), result.unwrap_or(Constant(0)), Integer);
                emit!(body, "RET 0, $eax");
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

    fn assembly(&self, lowered: &[&Function], uses_memory: bool) -> Option<String> {
        assembly_file(lowered, uses_memory, print)
    }

    fn simulator(&self, launch: Launch) -> Box<dyn Simulator> {
        Box::new(simulator::X86Simulator::new(launch))
    }
}

fn at(number: u8) -> Location {
    Location::Register(ValueClass::Scalar, number)
}

fn spell(number: u8, kind: ValueKind) -> String {
    if kind == Array { Register(number).to_string() } else { format!("${}", NAMES[usize::from(number)]) }
}

/// The location's own register, or else the scratch register, loaded.
fn register(body: &mut BodyText, location: Location, kind: ValueKind) -> String {
    if let Location::Register(_, number) = location {
        return spell(number, kind);
    }
    transfer(body, at(SCRATCH), location, kind);
    spell(SCRATCH, kind)
}

/// The letter of an opcode's form, and the operand.
fn operand(body: &mut BodyText, location: Location) -> (char, String) {
    match location {
        Constant(constant) => ('i', constant.to_string()),
        _ => ('r', register(body, location, Integer)),
    }
}

fn transfer(body: &mut BodyText, to: Location, from: Location, kind: ValueKind) {
    let bits = 8 * kind.bytes();
    match (to, from) {
        _ if to == from => {}
        (Location::Register(_, to), Location::Register(_, from)) => {
            emit!(body, "{} = COPY {}", spell(to, kind), spell(from, kind))
        }
        (Location::Register(_, to), Constant(constant)) => {
            emit!(body, "{} = MOV32ri {constant}", spell(to, Integer))
        }
        (Location::Register(_, to), _) => {
            let (to, object) = (spell(to, kind), CONVENTION.object(from));
            emit!(
                body,
                "{to} = MOV{bits}rm {object}, 1, $noreg, 0, $noreg :: (load (s{bits}) from {object})"
            );
        }
        (Location::Outgoing(position), _) => {
            let (from, offset) = (register(body, from, kind), CONVENTION.stack_offset(position).unwrap_or(0));
            emit!(
                body,
                "MOV{bits}mr $rsp, 1, $noreg, {offset}, $noreg, {from} :: (store (s{bits}) into stack + {offset})"
            );
        }
        _ => {
            let (from, object) = (register(body, from, kind), CONVENTION.object(to));
            emit!(
                body,
                "MOV{bits}mr {object}, 1, $noreg, 0, $noreg, {from} :: (store (s{bits}) into {object})"
            );
        }
    }
}

fn load(body: &mut BodyText, to: Location, address: &str) {
    let to = register(body, to, Integer);
    emit!(body, "{to} = MOV32rm {address}, $noreg :: (load (s32))");
}

fn store(body: &mut BodyText, address: &str, value: Location) {
    let (form, value) = operand(body, value);
    emit!(body, "MOV32m{form} {address}, $noreg, {value} :: (store (s32))");
}

/// The base, scale, index and displacement of an element.
fn element(body: &mut BodyText, array: Location, index: Location) -> String {
    let array = register(body, array, Array);
    if let Constant(index) = index
        && let Some(offset) = index.checked_mul(4)
    {
        return format!("{array}, 1, $noreg, {offset}");
    }
    let index = register(body, index, Integer);
    emit!(body, "$r{SCRATCH} = MOVSX64rr32 {index}");
    format!("{array}, 4, $r{SCRATCH}, 0")
}

/// The same for a word of `M`.
fn word(body: &mut BodyText, address: Location, offset: i32) -> String {
    transfer(body, at(SCRATCH), address, Integer);
    if offset != 0 {
        binary(body, at(SCRATCH), Operator::Add, at(SCRATCH), Constant(offset));
    }
    emit!(
        body,
        "$r{SCRATCH}d = AND32ri $r{SCRATCH}d, {}, {FLAGS}, implicit-def $r{SCRATCH}",
        MEMORY_WORDS - 1
    );
    emit!(body, "$r{BASE_SCRATCH} = LEA64r $rip, 1, $noreg, @{MEMORY_SYMBOL}, $noreg");
    format!("$r{BASE_SCRATCH}, 4, $r{SCRATCH}, 0")
}

fn binary(body: &mut BodyText, to: Location, operator: Operator, left: Location, right: Location) {
    let result = register(body, to, Integer);
    match (operator, right) {
        (Operator::Compare(comparison), _) => {
            let condition = compare(body, comparison, left, right);
            emit!(body, "$r{SCRATCH}b = SETCCr {condition}, implicit killed $eflags");
            emit!(body, "{result} = MOVZX32rr8 $r{SCRATCH}b");
        }
        (Operator::Divide | Operator::Remainder, _) => {
            let divisor = if right == at(AX) || right == at(DX) { at(SCRATCH) } else { right };
            transfer(body, divisor, right, Integer);
            let divisor = register(body, divisor, Integer);
            transfer(body, at(AX), left, Integer);
            emit!(body, "CDQ implicit-def $eax, implicit-def $edx, implicit $eax");
            emit!(
                body,
                "IDIV32r {divisor}, implicit-def $eax, implicit-def $edx, {FLAGS}, implicit $eax, implicit $edx"
            );
            transfer(body, to, at(if operator == Operator::Divide { AX } else { DX }), Integer);
        }
        (Operator::Multiply, Constant(factor)) => {
            let left = register(body, left, Integer);
            emit!(body, "{result} = IMUL32rri {left}, {factor}, {FLAGS}");
        }
        (_, Location::Register(..)) if operator.shifts() => {
            let shifted = if to == right || to == at(CX) { at(SCRATCH) } else { to };
            transfer(body, shifted, left, Integer);
            transfer(body, at(CX), right, Integer);
            let name = register(body, shifted, Integer);
            emit!(body, "{name} = {}32rCL {name}, {FLAGS}, implicit $cl", OPCODES.of(operator));
            transfer(body, to, shifted, Integer);
        }
        // Copying the left operand to the result would destroy the right one.
        _ if to == right && to != left => {
            if operator == Operator::Subtract {
                emit!(body, "{result} = NEG32r {result}, {FLAGS}");
            }
            binary(body, to, operator.mirrored().unwrap_or(Operator::Add), right, left);
        }
        _ => {
            transfer(body, to, left, Integer);
            let right = match right {
                Constant(count) if operator.shifts() => Constant(count & 31),
                _ => right,
            };
            let (form, right) = operand(body, right);
            emit!(body, "{result} = {}32r{form} {result}, {right}, {FLAGS}", OPCODES.of(operator));
        }
    }
}

/// Sets the flags, and returns the condition code that tests them.
fn compare(body: &mut BodyText, comparison: Relation, left: Location, right: Location) -> i64 {
    let (left, (form, right)) = (register(body, left, Integer), operand(body, right));
    emit!(body, "CMP32r{form} {left}, {right}, implicit-def $eflags");
    CONDITIONS.of(comparison)
}

/// `ADD32ri` as `ADD`, 32 and `ri`.
fn split(opcode: &str) -> Option<(&str, u32, &str)> {
    let (name, rest) = opcode.split_at(opcode.find(|digit: char| digit.is_ascii_digit())?);
    let (bits, form) = rest.split_at_checked(2)?;
    Some((name, bits.parse().ok().filter(|bits| matches!(bits, 32 | 64))?, form))
}
