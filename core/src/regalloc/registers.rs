//! The registers on offer to an allocator, and whether they are enough.

use arcstr::ArcStr;

use super::steps::{IdAndName, NamedRegister};
use super::{Constraint, OfferedRegister, StatementOperand, ValueClass, WorkingCode};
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
pub struct Offer {
    pub numbers: Vec<u8>,
    pub names: Vec<ArcStr>,
    /// How many of them, from the first, a call overwrites.
    pub volatile: usize,
}

/// One offer for each [`ValueClass`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offers(pub [Offer; 2]);

impl RegisterFile {
    pub const NONE: Self = Self { title: "", prefix: "", volatile: &[], preserved: &[], scratch: 0 };

    pub fn size(&self) -> usize {
        self.volatile.len() + self.preserved.len()
    }

    /// The first `count` registers, or all there are. With `callee_saved`, half are preserved.
    pub(super) fn offer(&self, count: usize, callee_saved: bool) -> Offer {
        let count = count.min(self.size());
        let wanted = if callee_saved { self.preserved.len().min(count / 2) } else { 0 };
        let volatile = self.volatile.len().min(count - wanted);
        let numbers = [&self.volatile[..volatile], &self.preserved[..count - volatile]].concat();
        let names = numbers.iter().map(|number| format!("{}{number}", self.prefix).into()).collect();
        Offer { numbers, names, volatile }
    }
}

impl Offers {
    pub fn of(&self, class: ValueClass) -> &Offer {
        &self.0[class as usize]
    }

    pub fn name(&self, register: OfferedRegister) -> NamedRegister {
        IdAndName { id: register, text: self.of(register.class).names[usize::from(register.index)].clone() }
    }

    /// The register's number on the machine.
    pub fn number(&self, register: OfferedRegister) -> u8 {
        self.of(register.class).numbers[usize::from(register.index)]
    }

    pub(super) fn is_volatile(&self, register: OfferedRegister) -> bool {
        usize::from(register.index) < self.of(register.class).volatile
    }

    /// Every register on offer, scalar ones first.
    pub fn registers(&self) -> impl Iterator<Item = OfferedRegister> {
        let of = |class| {
            (0..self.of(class).numbers.len() as u8).map(move |index| OfferedRegister { class, index })
        };
        ValueClass::ALL.into_iter().flat_map(of)
    }

    /// The registers that a value may take, as a bit set.
    pub(super) fn allowed(&self, class: ValueClass, crosses_call: bool) -> u64 {
        let offer = self.of(class);
        let first = if crosses_call { offer.volatile } else { 0 };
        (first..offer.numbers.len()).fold(0, |set, index| set | 1 << index)
    }
}

/// The hinted register if it is in the set, and otherwise the lowest.
pub(super) fn pick(class: ValueClass, free: u64, hint: Option<u8>) -> Option<OfferedRegister> {
    let index = hint.filter(|hint| free >> hint & 1 == 1).unwrap_or(free.trailing_zeros() as u8);
    if free == 0 { None } else { Some(OfferedRegister { class, index }) }
}

/// For each value, a register worth trying first: a parameter likes to stay where it arrives.
pub(super) fn hints(code: &WorkingCode, offers: &Offers) -> Vec<Option<u8>> {
    let mut hints = vec![None; code.variables.len()];
    for operand in &code.statements[0].operands {
        if let StatementOperand::Write(value, Constraint::ArrivesIn(index)) = *operand
            && offers.is_volatile(OfferedRegister { class: code.variable(value).class, index })
        {
            hints[value] = Some(index);
        }
    }
    hints
}

/// The fewest registers of a class with which every statement can run, and one that needs them.
pub(super) fn fewest(code: &WorkingCode, class: ValueClass) -> (usize, usize) {
    let mut most = (0, 0);
    for (index, statement) in code.statements.iter().enumerate() {
        let mut reads = statement.distinct_reads();
        reads.retain(|value| code.variable(*value).class == class);
        let writes = statement.result().is_some_and(|to| code.variable(to).class == class);
        // What may stay in a slot still passes through a register, one value at a time.
        let passing = usize::from(writes || !reads.is_empty());
        let needed = reads.iter().filter(|&&value| statement.reads_in_register(value)).count().max(passing);
        if needed > most.0 {
            most = (needed, index);
        }
    }
    most
}

/// Explains why no amount of spilling would help, if that is so.
pub(super) fn check_enough(code: &WorkingCode, offers: &Offers, has_classes: bool) -> Result<()> {
    for class in ValueClass::ALL {
        let ((needed, index), offered) = (fewest(code, class), offers.of(class).numbers.len());
        if needed <= offered {
            continue;
        }
        let statement = &code.statements[index];
        let kind = match class {
            _ if !has_classes => "",
            ValueClass::Scalar => "scalar ",
            ValueClass::Vector => "vector ",
        };
        let reads = statement.distinct_reads();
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
