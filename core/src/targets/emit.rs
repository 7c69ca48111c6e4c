//! Builds instructions from typed operands, and writes them into a function.
//!
//! ```text
//! S_ADD_I32.to(sum).with(killed(base)).with(16).dead()
//! $sgpr4 = S_ADD_I32 killed $sgpr33, 16, implicit-def dead $scc
//! ```

use std::fmt::{self, Display};

use smallvec::SmallVec;

use crate::mir::{BlockId, Draft, Flags, FrameIndex, Function, Instruction, InstructionId, Position};
use crate::trace::Rewriter;

pub const COPY: Opcode = Opcode::named("COPY");
pub const SETUP: &str = "frame-setup ";
pub const DESTROY: &str = "frame-destroy ";

/// In the order that LLVM prints them.
const FLAG_WORDS: [(Flags, &str); 4] = [
    (Flags::DEAD, "dead "),
    (Flags::KILLED, "killed "),
    (Flags::UNDEF, "undef "),
    (Flags::RENAMABLE, "renamable "),
];

/// An opcode, with the names of the registers that it always writes and reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode<'a> {
    pub name: &'a str,
    pub writes: &'static [&'static str],
    pub reads: &'static [&'static str],
}

/// A type that prints as a register, with its `$`.
pub trait RegisterOperand: Copy + Display {}

/// A register by its name without the `$`, for the targets that do no arithmetic on registers.
#[derive(Clone, Copy)]
pub struct RegisterName<'a>(pub &'a str);

#[derive(Clone, Copy)]
pub struct NewOperand<'a, R> {
    flags: Flags,
    value: Value<'a, R>,
}

#[derive(Clone, Copy)]
pub enum Value<'a, R> {
    Register(R),
    /// With its class where it is defined.
    Virtual(u32, Option<&'a str>),
    Immediate(i64),
    Slot(FrameIndex),
    Block(BlockId),
    /// A symbol, a directive, or an operand taken over from another instruction.
    Text(&'a str),
}

/// An instruction that is not in a function yet.
#[derive(Clone)]
pub struct NewInstruction<'a, R> {
    opcode: Opcode<'a>,
    /// [`SETUP`], [`DESTROY`] or nothing.
    flag: &'a str,
    /// The results come first.
    operands: SmallVec<[NewOperand<'a, R>; 10]>,
    results: usize,
    /// Whether nothing reads the last register that the opcode always writes.
    is_dead: bool,
}

/// A point to write at, and the source location that new code there carries.
#[derive(Clone)]
pub struct Emitter {
    pub position: Position,
    location: Option<String>,
}

impl<'a> Opcode<'a> {
    pub const fn named(name: &'a str) -> Self {
        Self { name, writes: &[], reads: &[] }
    }

    pub fn code<R>(self) -> NewInstruction<'a, R> {
        NewInstruction { opcode: self, flag: "", operands: SmallVec::new(), results: 0, is_dead: false }
    }

    pub fn to<R>(self, result: impl Into<NewOperand<'a, R>>) -> NewInstruction<'a, R> {
        self.code().to(result)
    }
}

impl<'a, R> NewInstruction<'a, R> {
    pub fn to(mut self, result: impl Into<NewOperand<'a, R>>) -> Self {
        self.operands.insert(self.results, result.into());
        self.results += 1;
        self
    }

    /// An implicit operand follows the opcode's own.
    pub fn with(mut self, operand: impl Into<NewOperand<'a, R>>) -> Self {
        self.operands.push(operand.into());
        self
    }

    pub fn number(self, number: impl Into<i64>) -> Self {
        self.with(Value::Immediate(number.into()))
    }

    pub fn with_if(self, condition: bool, operand: impl Into<NewOperand<'a, R>>) -> Self {
        if condition { self.with(operand) } else { self }
    }

    pub fn with_all(mut self, operands: impl IntoIterator<Item: Into<NewOperand<'a, R>>>) -> Self {
        self.operands.extend(operands.into_iter().map(Into::into));
        self
    }

    pub fn flag(self, flag: &'a str) -> Self {
        Self { flag, ..self }
    }

    pub fn dead(self) -> Self {
        self.dead_if(true)
    }

    pub fn dead_if(self, is_dead: bool) -> Self {
        Self { is_dead, ..self }
    }
}

impl<R: RegisterOperand> NewInstruction<'_, R> {
    pub fn draft(&self) -> Draft {
        Draft::from(&Instruction::new(self.to_string()))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, location: Option<&str>) -> fmt::Result {
        let (results, arguments) = self.operands.split_at(self.results);
        for (at, result) in results.iter().enumerate() {
            result.fmt(f)?;
            f.write_str(if at + 1 < results.len() { ", " } else { " = " })?;
        }
        f.write_str(self.flag)?;
        f.write_str(self.opcode.name)?;
        let mut separator = " ";
        let mut item = |start: &str, rest: &dyn Display| {
            f.write_str(std::mem::replace(&mut separator, ", "))?;
            f.write_str(start)?;
            rest.fmt(f)
        };
        let is_implicit = |operand: &&NewOperand<R>| operand.flags.contains(Flags::IMPLICIT);
        for operand in arguments.iter().filter(|operand| !is_implicit(operand)) {
            item("", operand)?;
        }
        for (at, name) in self.opcode.writes.iter().enumerate() {
            let is_dead = self.is_dead && at + 1 == self.opcode.writes.len();
            item(if is_dead { "implicit-def dead $" } else { "implicit-def $" }, name)?;
        }
        for name in self.opcode.reads {
            item("implicit $", name)?;
        }
        for operand in arguments.iter().filter(is_implicit) {
            item("", operand)?;
        }
        location.map_or(Ok(()), |location| item("", &location))
    }
}

impl Emitter {
    pub fn without_location(position: Position) -> Self {
        Self { position, location: None }
    }

    pub fn with_location_of(position: Position, instruction: Option<&Instruction>) -> Self {
        Self { position, location: instruction.and_then(Instruction::debug_location).map(str::to_owned) }
    }

    /// Takes the location of the first real instruction from `position` on.
    pub fn at(function: &Function, position: Position) -> Self {
        let Position::Before(first) = position else { return Self::without_location(position) };
        let following = std::iter::successors(Some(first), |&id| function.next(id));
        Self::with_location_of(position, following.map(|id| &function[id]).find(|each| !each.is_debug()))
    }

    pub fn moved_to(&self, position: Position) -> Self {
        Self { position, ..self.clone() }
    }

    pub fn emit(&self, rewriter: &mut Rewriter, code: NewInstruction<impl RegisterOperand>) -> InstructionId {
        rewriter.insert(self.position, fmt::from_fn(|f| code.write(f, self.location.as_deref())))
    }

    /// A load or a store, with its memory operands.
    pub fn emit_access(
        &self,
        rewriter: &mut Rewriter,
        code: NewInstruction<impl RegisterOperand>,
        memory: impl Display,
    ) -> InstructionId {
        let head = fmt::from_fn(|f| code.write(f, self.location.as_deref()));
        rewriter.insert(self.position, format_args!("{head} :: {memory}"))
    }

    /// An instruction that was made from an old one.
    pub fn emit_draft(&self, rewriter: &mut Rewriter, draft: Draft) -> InstructionId {
        rewriter.insert(self.position, Draft { annotations: Vec::from_iter(self.location.clone()), ..draft })
    }
}

pub fn marked<'a, R>(flags: Flags, operand: impl Into<NewOperand<'a, R>>) -> NewOperand<'a, R> {
    marked_if(true, flags, operand)
}

pub fn marked_if<'a, R>(
    condition: bool,
    flags: Flags,
    operand: impl Into<NewOperand<'a, R>>,
) -> NewOperand<'a, R> {
    let mut operand = operand.into();
    if condition {
        operand.flags |= flags;
    }
    operand
}

pub fn killed<'a, R: RegisterOperand>(register: R) -> NewOperand<'a, R> {
    killed_if(true, register)
}

pub fn killed_if<'a, R>(condition: bool, operand: impl Into<NewOperand<'a, R>>) -> NewOperand<'a, R> {
    marked_if(condition, Flags::KILLED, operand)
}

pub fn implicit<'a, R: RegisterOperand>(register: R) -> NewOperand<'a, R> {
    marked(Flags::IMPLICIT, register)
}

pub fn implicit_def<'a, R: RegisterOperand>(register: R) -> NewOperand<'a, R> {
    marked(Flags::IMPLICIT | Flags::DEF, register)
}

impl<'a, R> From<Value<'a, R>> for NewOperand<'a, R> {
    fn from(value: Value<'a, R>) -> Self {
        Self { flags: Flags::empty(), value }
    }
}

impl<R: RegisterOperand> From<R> for NewOperand<'_, R> {
    fn from(register: R) -> Self {
        Value::Register(register).into()
    }
}

impl<R> From<i64> for NewOperand<'_, R> {
    fn from(number: i64) -> Self {
        Value::Immediate(number).into()
    }
}

impl<R: RegisterOperand> Display for NewInstruction<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, None)
    }
}

impl<R: RegisterOperand> Display for NewOperand<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.flags.contains(Flags::IMPLICIT) {
            f.write_str(if self.flags.contains(Flags::DEF) { "implicit-def " } else { "implicit " })?;
        }
        for &(flag, word) in &FLAG_WORDS {
            if self.flags.contains(flag) {
                f.write_str(word)?;
            }
        }
        match self.value {
            Value::Register(register) => register.fmt(f),
            Value::Virtual(number, None) => write!(f, "%{number}"),
            Value::Virtual(number, Some(class)) => write!(f, "%{number}:{class}"),
            Value::Immediate(number) => number.fmt(f),
            Value::Slot(slot) => slot.fmt(f),
            Value::Block(block) => block.fmt(f),
            Value::Text(text) => f.write_str(text),
        }
    }
}

impl RegisterOperand for RegisterName<'_> {}

impl Display for RegisterName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${}", self.0)
    }
}
