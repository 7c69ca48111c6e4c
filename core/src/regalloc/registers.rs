//! The registers on offer to an allocator, and whether they are enough.

use arcstr::ArcStr;

use super::steps::{IdAndName, NamedRegister};
use super::{
    OfferedRegister, OperandConstraint, StatementKind, StatementOperand, ValueClass, WorkingCode,
    WorkingStatement,
};
use crate::{Error, Result};

/// The registers of one class that a target can give out, by their numbers on the machine.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    /// What the page calls them.
    pub title: &'static str,
    /// A register is called this and its number, unless `names` has an entry at that number.
    pub prefix: &'static str,
    pub names: &'static [&'static str],
    /// Where arguments arrive. `None` stands for the registers on offer, in order.
    pub arguments: Option<&'static [u8]>,
    /// The machine has no convention, so the last of those on offer can be the ones that survive a call.
    pub can_preserve_any: bool,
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
    /// How many of them, from the last, only carry spilled values through a statement.
    pub reserved: usize,
    arguments: Option<&'static [u8]>,
}

/// One offer for each [`ValueClass`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offers(pub [Offer; 2]);

impl RegisterFile {
    pub const NONE: Self = Self {
        title: "",
        prefix: "",
        names: &[],
        arguments: None,
        can_preserve_any: false,
        volatile: &[],
        preserved: &[],
        scratch: 0,
    };

    pub fn size(&self) -> usize {
        self.volatile.len() + self.preserved.len()
    }

    pub fn name(&self, number: u8) -> ArcStr {
        self.names
            .get(usize::from(number))
            .map_or_else(|| format!("{}{number}", self.prefix).into(), |&name| name.into())
    }

    /// The first `count` registers, or all there are. With `callee_saved`, half are preserved.
    pub(super) fn offer(&self, count: usize, callee_saved: bool) -> Offer {
        let count = count.min(self.size());
        let wanted = if callee_saved { count / 2 } else { 0 };
        let (volatile, numbers) = if self.can_preserve_any {
            (count - wanted, self.volatile[..count].to_vec())
        } else {
            let volatile = self.volatile.len().min(count - self.preserved.len().min(wanted));
            (volatile, [&self.volatile[..volatile], &self.preserved[..count - volatile]].concat())
        };
        let names = numbers.iter().map(|&number| self.name(number)).collect();
        Offer { numbers, names, volatile, reserved: 0, arguments: self.arguments }
    }

    /// Adds `count` more to an offer, for spill code alone.
    pub(super) fn reserve(&self, offer: &mut Offer, count: usize) {
        let others =
            self.volatile.iter().chain(self.preserved).filter(|number| !offer.numbers.contains(number));
        for number in others.copied().take(count).collect::<Vec<_>>() {
            offer.numbers.push(number);
            offer.names.push(self.name(number));
            offer.reserved += 1;
        }
    }
}

impl Offer {
    /// How many of them a variable can be given.
    pub fn count(&self) -> usize {
        self.numbers.len() - self.reserved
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

    /// The scalar register with this number on the machine, if it is on offer.
    pub fn find(&self, number: u8) -> Option<OfferedRegister> {
        let class = ValueClass::Scalar;
        let index = self.of(class).numbers.iter().position(|&offered| offered == number)?;
        Some(OfferedRegister { class, index: index as u8 })
    }

    /// The registers of a class that a statement overwrites besides its result, as a bit set.
    pub fn destroyed(&self, statement: &WorkingStatement, class: ValueClass) -> u64 {
        match statement.kind {
            StatementKind::Call => (1 << self.of(class).volatile) - 1,
            StatementKind::Destroying(numbers) if class == ValueClass::Scalar => {
                let offered = (0..32)
                    .filter(|number| numbers >> number & 1 == 1)
                    .filter_map(|number| self.find(number));
                offered.fold(0, |set, register| set | 1 << register.index)
            }
            _ => 0,
        }
    }

    pub fn destroys(&self, statement: &WorkingStatement, register: OfferedRegister) -> bool {
        self.destroyed(statement, register.class) >> register.index & 1 == 1
    }

    /// The names of the registers in a bit set.
    pub(super) fn names(&self, class: ValueClass, set: u64) -> Vec<NamedRegister> {
        let members =
            self.registers().filter(|register| register.class == class && set >> register.index & 1 == 1);
        members.map(|register| self.name(register)).collect()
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
        (first..offer.count()).fold(0, |set, index| set | 1 << index)
    }
}

/// The hinted register if it is in the set, and otherwise the lowest.
pub(super) fn pick(class: ValueClass, free: u64, hint: Option<u8>) -> Option<OfferedRegister> {
    let index = hint.filter(|hint| free >> hint & 1 == 1).unwrap_or(free.trailing_zeros() as u8);
    if free == 0 { None } else { Some(OfferedRegister { class, index }) }
}

/// For each value, a register worth trying first: the one that it names, that an instruction wants it in,
/// or that it arrives in.
pub(super) fn hints(code: &WorkingCode, offers: &Offers) -> Vec<Option<u8>> {
    let index = |number| Some(offers.find(number)?.index);
    let mut hints: Vec<_> = code.variables.iter().map(|variable| index(variable.precolored?)).collect();
    for (value, number) in code.statements.iter().flat_map(WorkingStatement::fixed_operands) {
        hints[value] = hints[value].or(index(number));
    }
    for operand in &code.statements[0].operands {
        let StatementOperand::Write(value, OperandConstraint::ArrivesIn(position)) = *operand else {
            continue;
        };
        let class = code.variable(value).class;
        let arrival = match offers.of(class).arguments {
            Some(numbers) => numbers.get(usize::from(position)).and_then(|&number| index(number)),
            None => Some(position),
        };
        hints[value] =
            hints[value].or(arrival.filter(|&index| offers.is_volatile(OfferedRegister { class, index })));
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
