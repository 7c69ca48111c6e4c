//! The registers on offer to an allocator, and whether they are enough.

use arcstr::ArcStr;

use super::code::{Class, Code, Input, Operation, Register};
use super::steps::Name;
use crate::{Error, Result};

/// The registers of one class that a target can give out, by their numbers on the machine.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    /// What the page calls them.
    pub title: &'static str,
    pub prefix: &'static str,
    /// A call overwrites these.
    pub volatile: &'static [u8],
    /// These survive a call, and a function that uses one saves it first.
    pub preserved: &'static [u8],
    /// Never given out: the back end may use it within one statement.
    pub scratch: u8,
}

/// The part of a [`RegisterFile`] that is on offer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bank {
    pub numbers: Vec<u8>,
    pub names: Vec<ArcStr>,
    /// How many of them, from the first, a call overwrites.
    pub volatile: usize,
}

/// One bank for each [`Class`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Banks(pub [Bank; 2]);

impl RegisterFile {
    pub const NONE: Self = Self { title: "", prefix: "", volatile: &[], preserved: &[], scratch: 0 };

    pub fn size(&self) -> usize {
        self.volatile.len() + self.preserved.len()
    }

    /// The first `count` registers, or all there are. With `callee_saved`, half are preserved.
    pub(super) fn offer(&self, count: usize, callee_saved: bool) -> Bank {
        let count = count.min(self.size());
        let wanted = if callee_saved { self.preserved.len().min(count / 2) } else { 0 };
        let volatile = self.volatile.len().min(count - wanted);
        let numbers = [&self.volatile[..volatile], &self.preserved[..count - volatile]].concat();
        let names = numbers.iter().map(|number| format!("{}{number}", self.prefix).into()).collect();
        Bank { numbers, names, volatile }
    }
}

impl Banks {
    pub fn of(&self, class: Class) -> &Bank {
        &self.0[class as usize]
    }

    pub fn name(&self, register: Register) -> Name {
        Name {
            id: register.index.into(),
            text: self.of(register.class).names[usize::from(register.index)].clone(),
        }
    }

    /// The registers that a value may take, as a bit set.
    pub(super) fn allowed(&self, class: Class, crosses_call: bool) -> u64 {
        let bank = self.of(class);
        let first = if crosses_call { bank.volatile } else { 0 };
        (first..bank.numbers.len()).fold(0, |set, index| set | 1 << index)
    }
}

/// The hinted register if it is in the set, and otherwise the lowest.
pub(super) fn pick(class: Class, free: u64, hint: Option<u8>) -> Option<Register> {
    let index = hint.filter(|hint| free >> hint & 1 == 1).unwrap_or(free.trailing_zeros() as u8);
    (free != 0).then_some(Register { class, index })
}

/// For each value, a register worth trying first: a parameter likes to stay where it arrives.
pub(super) fn hints(code: &Code, banks: &Banks) -> Vec<Option<u8>> {
    let mut hints = vec![None; code.variables.len()];
    if let Operation::Enter(inputs) = &code.statements[0].operation {
        for &(value, input) in inputs {
            let volatile = banks.of(code.variable(value).class).volatile;
            if let Input::Parameter(position) = input {
                hints[value.index()] = (position < volatile).then_some(position as u8);
            }
        }
    }
    hints
}

/// The fewest registers of a class with which every statement can run, and one that needs them.
pub(super) fn fewest(code: &Code, class: Class) -> (usize, usize) {
    let mut most = (0, 0);
    for (index, statement) in code.statements.iter().enumerate() {
        let operation = &statement.operation;
        let mut reads = operation.reads();
        reads.retain(|value| code.variable(*value).class == class);
        let reads = if operation.computes() { reads.len() } else { reads.len().min(1) };
        let writes = operation.result().is_some_and(|to| code.variable(to).class == class);
        let needed = reads.max(writes.into());
        if needed > most.0 {
            most = (needed, index);
        }
    }
    most
}

/// Explains why no amount of spilling would help, if that is so.
pub(super) fn check_enough(code: &Code, banks: &Banks, has_classes: bool) -> Result<()> {
    for class in Class::ALL {
        let ((needed, index), offered) = (fewest(code, class), banks.of(class).numbers.len());
        if needed <= offered {
            continue;
        }
        let statement = &code.statements[index];
        let kind = match class {
            _ if !has_classes => "",
            Class::Scalar => "scalar ",
            Class::Vector => "vector ",
        };
        let reads = statement.operation.reads();
        let reads =
            reads.iter().map(|&value| code.variable(value)).filter(|variable| variable.class == class);
        let names: Vec<String> = reads.map(|variable| format!("`{}`", variable.name)).collect();
        let need = match names.split_last() {
            Some((last, others)) if needed > 1 => {
                format!(
                    "reads {} and {last} at once, so it needs {needed} {kind}registers",
                    others.join(", ")
                )
            }
            _ => format!("needs 1 {kind}register"),
        };
        let message = format!(
            "too few registers: this instruction {need} and has {offered}. Spilling cannot help, because a \
             spilled value has to be back in a register when it is used"
        );
        return Err(Error::invalid(statement.line, message));
    }
    Ok(())
}
