//! MIPS's assembly language.

use super::budget::FILE;
use crate::flow::Control;
use crate::listing::cpu::LineOperands;
use crate::listing::{
    AddressValue, Dialect, FrameAccess, Interpreter, Line, LineEffects, RegisterValues, Statement, Units,
};
use crate::mir::Function;

pub struct Syntax;

impl Dialect for Syntax {
    fn triple(&self, file: &str) -> &'static str {
        if file.contains(".mdebug.abi64") || file.contains("daddiu") { "mips64" } else { "mips" }
    }

    fn recognises(&self, statement: &Statement) -> bool {
        let is_numbered =
            |operand: &str| operand.strip_prefix('$').is_some_and(|rest| rest.parse::<u8>().is_ok());
        let last = statement.last_operand();
        last.ends_with("($sp)")
            || last.ends_with("($fp)")
            || statement.is_any(&["addiu", "daddiu"])
            || is_numbered(statement.operand(0)) && is_numbered(statement.operand(1))
            || matches!(statement.mnemonic, "jr" | "jrc") && last == "$ra"
    }

    fn control(&self, code: &str) -> Control {
        control(&Statement::new(code))
    }

    fn jumps_indirectly(&self, statement: &Statement, _: &str) -> bool {
        statement.is_any(&["jr"])
    }

    fn calls(&self, statement: &Statement) -> bool {
        statement.is_any(&["jal", "jial", "bal"])
    }

    /// The compact branches, whose names end in `c`, have no delay slot.
    fn bundles(&self, code: &str) -> usize {
        let statement = Statement::new(code);
        let is_compact = statement.mnemonic.trim_end_matches("16").ends_with('c');
        usize::from(!is_compact && (control(&statement) != Control::Continues || self.calls(&statement)))
    }

    fn interpreter<'a>(&self, _: &'a Function, _: u32) -> Interpreter<'a> {
        Box::new(effects)
    }
}

fn control(statement: &Statement) -> Control {
    match statement.mnemonic.trim_end_matches("16") {
        "jr" | "jrc" if statement.last_operand() == "$ra" => Control::Return,
        "b" | "bc" | "j" | "jr" | "jrc" => Control::Jump,
        _ if statement.is_any(&["b"]) && statement.names_block() => Control::Terminator,
        _ => Control::Continues,
    }
}

fn register(operand: &str) -> Option<Units> {
    let name = operand.strip_prefix('$')?;
    match name.parse() {
        Ok(0 | 32..) => None,
        Ok(29) => Some(Units::STACK_POINTER),
        Ok(number) => Units::physical(0, number, 1),
        Err(_) => FILE.physical(name),
    }
}

fn effects(line: Line, values: &RegisterValues) -> LineEffects {
    let operands = LineOperands::new(line, values, register);
    let statement = &operands.statement;
    let memory = operands.memory_index();
    let is_store = memory.is_some() && statement.is_any(&["s"]) && !statement.is_any(&["sc"]);
    let has_result = !is_store && control(statement) == Control::Continues;
    let mut effects = operands.touches(|index| has_result && index == 0);
    effects.is_barrier = Syntax.calls(statement);
    effects.assignment = match statement.mnemonic {
        "addiusp" => operands
            .value_at(0)
            .and_then(|step| Some((Units::STACK_POINTER, values.of(Units::STACK_POINTER).plus(step)?))),
        _ => operands.register_at(0).zip(result(&operands)),
    };
    let Some(address) = memory.and_then(|at| operands.address(at)) else { return effects };
    // microMIPS moves a register together with the next.
    if matches!(statement.mnemonic, "swp" | "lwp") {
        for index in 0..2 {
            let register =
                operands.register_at(0).and_then(|first| Units::physical(0, first.number() + index, 1));
            if !is_store && index > 0 {
                effects.writes.extend(register);
            }
            let access = operands.access(address.moved_by(4 * i64::from(index)), is_store, 4, register);
            effects.memory.extend(access.map(|access| FrameAccess {
                is_commented_if_saving: true,
                is_never_commented: true,
                ..access
            }));
        }
        return effects;
    }
    // The comment gives the size of the whole slot, which for an accumulator takes two instructions.
    let bytes = match statement.mnemonic.get(1..) {
        Some("b" | "bu") => 1,
        Some("h" | "hu") => 2,
        Some("w" | "wu" | "wc1") => 4,
        Some("d" | "dc1") => 8,
        _ => operands.marked_bytes(4),
    };
    let access = operands.access(address, is_store, bytes, operands.register_at(0));
    effects.memory.extend(access.map(|access| FrameAccess { is_commented_if_saving: true, ..access }));
    effects
}

/// What the first operand is set to, if that could be an address in the frame or part of one.
fn result(operands: &LineOperands) -> Option<AddressValue> {
    let value = |index| match operands.statement.operand(index) {
        "$zero" => Some(AddressValue::constant(0)),
        _ => operands.value_at(index),
    };
    match operands.statement.mnemonic {
        "move" | "li" => value(1),
        "lui" => value(1)?.times(1 << 16),
        "ori" => Some(AddressValue::constant(value(1)?.as_constant()? | value(2)?.as_constant()?)),
        "dsll" => value(1)?.times(1 << (value(2)?.as_constant()? & 31)),
        "addiu" | "daddiu" | "addu" | "daddu" => value(1)?.plus(value(2)?),
        "subu" | "dsubu" => value(1)?.minus(value(2)?),
        _ => None,
    }
}
