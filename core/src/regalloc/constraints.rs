//! What keeps a value out of a register, other than the values that compete with it: statements that
//! overwrite registers, and precoloured variables.

use super::steps::{Recorder, StepEvent};
use super::{
    Algorithm, Interference, Liveness, Offers, StatementKind, ValueClass, ValueHome, Variable, VariableId,
    VariableSet, WorkingCode,
};
use crate::{Error, Result};

/// The values that are live across a statement, which its result is not.
pub(super) fn survivors(code: &WorkingCode, liveness: &Liveness, statement: usize) -> VariableSet {
    let mut values = liveness.live_out(statement).clone();
    code.statements[statement].writes().for_each(|value| values.remove(value));
    values
}

/// For each value, the registers that it may take, as a bit set.
pub(super) fn allowed(code: &WorkingCode, liveness: &Liveness, offers: &Offers) -> Vec<u64> {
    let calls = liveness.first_outlived(code, |statement| statement.is_call());
    let mut allowed: Vec<u64> = code
        .values()
        .map(|value| offers.allowed(code.variable(value).class, calls[value].is_some()))
        .collect();
    for (index, statement) in code.statements.iter().enumerate() {
        if let StatementKind::Destroying(_) = statement.kind {
            for value in survivors(code, liveness, index).iter() {
                allowed[value] &= !offers.destroyed(statement, code.variable(value).class);
            }
        }
    }
    let pinned = code.set_of(&|value| code.variable(value).register().is_some());
    if pinned.iter().any(|value| code.variable(value).precolored.is_some()) {
        let graph = Interference::new(code, liveness, &code.set_of(&|value| !code.in_slot(value)));
        for value in pinned.iter() {
            let taken = code.variable(value).register().map_or(0, |register| 1 << register.index);
            graph.neighbors(value).iter().for_each(|neighbor| allowed[neighbor] &= !taken);
        }
    }
    allowed
}

/// The code with each precoloured variable in its register, and with a variable for each register that an
/// instruction insists on, so that it can be a node of the graph.
pub(super) fn pinned(code: &WorkingCode, offers: &Offers) -> WorkingCode {
    let mut pinned = code.clone();
    for variable in &mut pinned.variables {
        variable.home = variable.precolored.and_then(|number| offers.find(number)).map(ValueHome::Register);
    }
    let instructions = code.statements.iter().filter(|statement| !statement.is_call());
    let destroyed =
        instructions.fold(0, |set, statement| set | offers.destroyed(statement, ValueClass::Scalar));
    for register in offers.names(ValueClass::Scalar, destroyed) {
        pinned.add_variable(Variable {
            home: Some(ValueHome::Register(register.id)),
            ..Variable::new(register.text)
        });
    }
    pinned
}

/// The variable of [`pinned`] code that stands for the register with this number.
pub(super) fn node_of_register(code: &WorkingCode, offers: &Offers, number: u8) -> Option<VariableId> {
    let register = offers.find(number)?;
    code.values().find(|&value| code.variable(value).register() == Some(register))
}

/// Joins each register that an instruction overwrites to the nodes that are live across it.
pub(super) fn add_edges(
    graph: &mut Interference,
    code: &WorkingCode,
    liveness: &Liveness,
    offers: &Offers,
    nodes: &VariableSet,
) {
    for (index, statement) in code.statements.iter().enumerate() {
        let StatementKind::Destroying(numbers) = statement.kind else { continue };
        let destroyed = (0..32).filter(|number| numbers >> number & 1 == 1);
        for register in destroyed.filter_map(|number| node_of_register(code, offers, number)) {
            survivors(code, liveness, index).and(nodes).iter().for_each(|value| graph.join(register, value));
        }
    }
}

/// Says what the machine's instructions ask of an allocator, before it starts.
pub(super) fn announce(code: &WorkingCode, liveness: &Liveness, offers: &Offers, recorder: &mut Recorder) {
    for (index, statement) in code.statements.iter().enumerate() {
        if let Some((to, from)) = statement.tie().filter(|(to, from)| to != from) {
            let survives = liveness.is_live_out(index, from);
            let event = StepEvent::Tied { result: code.name(to), operand: code.name(from), survives };
            recorder.record(code, Some(index), event);
        }
        let destroyed = offers.destroyed(statement, ValueClass::Scalar);
        if destroyed != 0 && !statement.is_call() {
            let survivors = survivors(code, liveness, index).iter().map(|value| code.name(value)).collect();
            let registers = offers.names(ValueClass::Scalar, destroyed);
            recorder.record(code, Some(index), StepEvent::FixedRegisters { registers, survivors });
        }
    }
}

/// Refuses a precoloured variable whose register is not on offer, or is overwritten while it is live.
pub(super) fn check_precolored(code: &WorkingCode, liveness: &Liveness, offers: &Offers) -> Result<()> {
    let precolored = code.set_of(&|value| code.variable(value).precolored.is_some());
    if precolored.is_empty() {
        return Ok(());
    }
    let register = |value| offers.find(code.variable(value).precolored?);
    for (index, statement) in code.statements.iter().enumerate() {
        let mut mentioned =
            statement.reads().chain(statement.writes()).filter(|&value| precolored.contains(value));
        if let Some(value) = mentioned.find(|&value| register(value).is_none()) {
            let (name, count) = (code.name(value), offers.of(ValueClass::Scalar).count());
            let message =
                format!("too few registers: the program names `{name}`, and there are only {count}");
            return Err(Error::invalid(statement.line, message));
        }
        for value in survivors(code, liveness, index).and(&precolored).iter() {
            if register(value).is_some_and(|register| offers.destroys(statement, register)) {
                let name = code.name(value);
                let message = format!(
                    "`{name}` is live across this call, which overwrites it; copy it to a variable first"
                );
                return Err(Error::invalid(statement.line, message));
            }
        }
    }
    Ok(())
}

/// For an allocator that moves a variable from register to register, and so cannot hold one in place.
pub(super) fn refuse_precolored(code: &WorkingCode, algorithm: Algorithm) -> Result<()> {
    for statement in &code.statements {
        if let Some(value) = statement.writes().find(|&value| code.variable(value).precolored.is_some()) {
            let (name, title) = (code.name(value), algorithm.title());
            let message = format!(
                "the precoloured `{name}` with the allocator “{title}”; choose a colouring or linear scan, or rename it"
            );
            return Err(Error::unsupported(statement.line, message));
        }
    }
    Ok(())
}
