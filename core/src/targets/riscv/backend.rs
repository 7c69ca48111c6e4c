//! Compiles the teaching language for RV64GC Linux, following the LP64D ABI.
//!
//! An integer is kept sign-extended, as the ABI passes it, and an array is a pointer. `t5` and `t6` are scratch.

mod printer;
mod simulator;

pub use self::printer::print;
use crate::backend::Location::{self, Constant};
use crate::backend::simulator::{Launch, Simulator};
use crate::backend::{
    Backend, BodyText, CConvention, EntryValue, FunctionFacts, MEMORY_SYMBOL, MEMORY_WORDS, MachineOperation,
    Operator, Relation, Signature, Spellings, Threads, assembly_file, emit,
};
use crate::mir::Function;
use crate::regalloc::ValueKind::{self, Array, Integer};
use crate::regalloc::{RegisterFile, ValueClass};

const CONVENTION: CConvention = CConvention {
    triple: "riscv64-unknown-linux-gnu",
    attributes: " \"target-features\"=\"+m,+f,+d\"",
    arguments: &[10, 11, 12, 13, 14, 15, 16, 17],
};
/// This one and the next.
const SCRATCH: u8 = 30;
const IMMEDIATES: std::ops::Range<i32> = -2048..2048;
const NAMES: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5", "a6",
    "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
];
/// The other two relations exchange their operands.
const BRANCHES: Spellings<Relation, &str, 4> = Spellings(
    [Relation::Equal, Relation::NotEqual, Relation::Less, Relation::GreaterOrEqual],
    ["BEQ", "BNE", "BLT", "BGE"],
);
const OPCODES: Spellings<Operator, &str, 11> = {
    use Operator::{
        Add, And, Compare, Divide, Multiply, Or, Remainder, ShiftLeft, ShiftRight, Subtract, Xor,
    };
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
            Compare(Relation::Less),
        ],
        ["ADDW", "SUBW", "MULW", "DIVW", "REMW", "AND", "OR", "XOR", "SLLW", "SRAW", "SLT"],
    )
};
const IMMEDIATE_OPCODES: Spellings<Operator, &str, 6> = {
    use Operator::{Add, And, Or, ShiftLeft, ShiftRight, Xor};
    Spellings([Add, And, Or, Xor, ShiftLeft, ShiftRight], ["ADDIW", "ANDI", "ORI", "XORI", "SLLIW", "SRAIW"])
};

pub struct RiscvBackend;

impl Backend for RiscvBackend {
    fn machine(&self) -> Option<(&'static str, &'static str)> {
        Some(("riscv64", "RISC-V"))
    }

    fn threads(&self) -> Threads {
        Threads::One
    }

    fn registers(&self, class: ValueClass) -> RegisterFile {
        match class {
            ValueClass::Scalar => RegisterFile {
                title: "Registers",
                names: &NAMES,
                arguments: Some(CONVENTION.arguments),
                volatile: &[10, 11, 12, 13, 14, 15, 16, 17, 5, 6, 7, 28, 29],
                preserved: &[9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27],
                scratch: SCRATCH,
                ..RegisterFile::NONE
            },
            ValueClass::Vector => RegisterFile::NONE,
        }
    }

    fn spell(&self, _: ValueClass, number: u8, _: ValueKind) -> String {
        format!("$x{number}")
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
            MachineOperation::PrepareCall(callee) => adjust_stack(body, "DOWN", callee),
            MachineOperation::Call(callee, _) => {
                let (name, reads) =
                    (&callee.name, CONVENTION.argument_reads(callee, &|number, _| format!("$x{number}")));
                emit!(
                    body,
                    "PseudoCALL target-flags(riscv-call) @{name}, csr_ilp32d_lp64d, implicit-def dead $x1{reads}, \
                     implicit-def $x2, implicit-def $x10"
                );
                adjust_stack(body, "UP", callee);
            }
            MachineOperation::Branch { comparison, left, right, block } => {
                let (comparison, left, right) = without_greater(comparison, left, right);
                let (left, right) = (register(body, left, 0), register(body, right, 1));
                emit!(body, "{} $x{left}, $x{right}, {block}", BRANCHES.of(comparison));
            }
            MachineOperation::Jump { block } => emit!(body, "PseudoBR {block}"),
            MachineOperation::Return(result, _) => {
                transfer(body, self.result(), result.unwrap_or(Constant(0)), Integer);
                emit!(body, "PseudoRET implicit $x10");
            }
        }
    }

    fn module(&self, signatures: &[Signature], all_facts: &[FunctionFacts]) -> String {
        CONVENTION.module(signatures, all_facts.len()).replacen(" -run-pass", " -mattr=+m,+f,+d -run-pass", 1)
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
        Box::new(simulator::RiscvSimulator::new(launch))
    }
}

fn at(number: u8) -> Location {
    Location::Register(ValueClass::Scalar, number)
}

fn adjust_stack(body: &mut BodyText, direction: &str, callee: &Signature) {
    let size = CONVENTION.stack_bytes(callee.parameters.len());
    emit!(body, "ADJCALLSTACK{direction} {size}, 0, implicit-def dead $x2, implicit $x2");
}

fn transfer(body: &mut BodyText, to: Location, from: Location, kind: ValueKind) {
    let (width, bits) = (if kind == Array { 'D' } else { 'W' }, 8 * kind.bytes());
    match (to, from) {
        _ if to == from => {}
        (Location::Register(_, to), Location::Register(_, from)) => emit!(body, "$x{to} = COPY $x{from}"),
        (Location::Register(_, to), Constant(constant)) if IMMEDIATES.contains(&constant) => {
            emit!(body, "$x{to} = ADDI $x0, {constant}");
        }
        (Location::Register(_, to), Constant(constant)) => {
            let low = constant << 20 >> 20;
            emit!(body, "$x{to} = LUI {}", constant.wrapping_sub(low) as u32 >> 12);
            if low != 0 {
                emit!(body, "$x{to} = ADDIW $x{to}, {low}");
            }
        }
        (Location::Register(_, to), _) => {
            let object = CONVENTION.object(from);
            emit!(body, "$x{to} = L{width} {object}, 0 :: (load (s{bits}) from {object})");
        }
        (_, Location::Register(_, from)) => match to {
            Location::Outgoing(position) => {
                let offset = CONVENTION.stack_offset(position).unwrap_or(0);
                emit!(body, "SD $x{from}, $x2, {offset} :: (store (s64) into stack + {offset})");
            }
            _ => {
                let object = CONVENTION.object(to);
                emit!(body, "S{width} $x{from}, {object}, 0 :: (store (s{bits}) into {object})");
            }
        },
        _ => {
            transfer(body, at(SCRATCH), from, kind);
            transfer(body, to, at(SCRATCH), kind);
        }
    }
}

/// The location's own register, or else the given one of the two scratch registers with the constant.
fn register(body: &mut BodyText, location: Location, scratch: u8) -> u8 {
    match location {
        Location::Register(_, number) => number,
        Constant(0) => 0,
        _ => {
            transfer(body, at(SCRATCH + scratch), location, Integer);
            SCRATCH + scratch
        }
    }
}

fn load(body: &mut BodyText, to: Location, address: &str) {
    let to = register(body, to, 0);
    emit!(body, "$x{to} = LW {address} :: (load (s32))");
}

fn store(body: &mut BodyText, address: &str, value: Location) {
    let value = register(body, value, 1);
    emit!(body, "SW $x{value}, {address} :: (store (s32))");
}

/// The base and offset of an element.
fn element(body: &mut BodyText, array: Location, index: Location) -> String {
    let array = register(body, array, 1);
    if let Constant(index @ -512..512) = index {
        return format!("$x{array}, {}", 4 * index);
    }
    let index = register(body, index, 0);
    emit!(body, "$x{SCRATCH} = SLLI $x{index}, 2");
    emit!(body, "$x{SCRATCH} = ADD $x{array}, $x{SCRATCH}");
    format!("$x{SCRATCH}, 0")
}

/// The same for a word of `M`.
fn word(body: &mut BodyText, address: Location, offset: i32) -> String {
    binary(body, at(SCRATCH), Operator::Add, address, Constant(offset));
    binary(body, at(SCRATCH), Operator::And, at(SCRATCH), Constant(MEMORY_WORDS - 1));
    emit!(body, "$x{} = PseudoLLA @{MEMORY_SYMBOL}", SCRATCH + 1);
    element(body, at(SCRATCH + 1), at(SCRATCH))
}

fn without_greater(comparison: Relation, left: Location, right: Location) -> (Relation, Location, Location) {
    match comparison {
        Relation::Greater | Relation::LessOrEqual => (comparison.mirrored(), right, left),
        _ => (comparison, left, right),
    }
}

fn binary(body: &mut BodyText, to: Location, operator: Operator, left: Location, right: Location) {
    let result = register(body, to, 0);
    match (operator, right) {
        (Operator::Compare(comparison), _) if comparison != Relation::Less => {
            let (comparison, left, right) = without_greater(comparison, left, right);
            let is_equality = matches!(comparison, Relation::Equal | Relation::NotEqual);
            binary(
                body,
                to,
                if is_equality { Operator::Xor } else { Operator::Compare(Relation::Less) },
                left,
                right,
            );
            match comparison {
                Relation::Equal => emit!(body, "$x{result} = SLTIU $x{result}, 1"),
                Relation::NotEqual => emit!(body, "$x{result} = SLTU $x0, $x{result}"),
                Relation::GreaterOrEqual => emit!(body, "$x{result} = XORI $x{result}, 1"),
                _ => {}
            }
        }
        (Operator::Subtract, Constant(term)) => {
            binary(body, to, Operator::Add, left, Constant(term.wrapping_neg()))
        }
        (_, Constant(constant))
            if IMMEDIATE_OPCODES.0.contains(&operator)
                && (operator.shifts() || IMMEDIATES.contains(&constant)) =>
        {
            let (left, constant) =
                (register(body, left, 0), if operator.shifts() { constant & 31 } else { constant });
            emit!(body, "$x{result} = {} $x{left}, {constant}", IMMEDIATE_OPCODES.of(operator));
        }
        _ => {
            let (left, right) = (register(body, left, 0), register(body, right, 1));
            emit!(body, "$x{result} = {} $x{left}, $x{right}", OPCODES.of(operator));
        }
    }
}

/// The number of a general register.
fn number(operand: &crate::mir::Operand) -> Option<usize> {
    operand.physical()?.strip_prefix('x')?.parse().ok().filter(|&number| number < NAMES.len())
}
