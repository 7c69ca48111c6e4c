//! AArch64's assembly language.

use super::budget::FILE;
use crate::flow::Control;
use crate::listing::cpu::Operands;
use crate::listing::{
    Access, Dialect, Effects, Interpreter, Line, Statement, Units, Value, Values, immediate,
};
use crate::mir::Function;

pub struct Syntax;

impl Dialect for Syntax {
    fn triple(&self, _: &str) -> &'static str {
        "aarch64"
    }

    fn recognises(&self, statement: &Statement) -> bool {
        let first = statement.operand(0);
        let is_vector = first.starts_with(['v', 'z']) && first.contains('.');
        let is_float = first.starts_with(['b', 'h', 's', 'd', 'q', 'z', 'p'])
            && statement.is_any(&["f", "ldr", "str", "ldp", "stp", "ldur", "stur"])
            && !statement.mnemonic.contains('.')
            && !statement.last_operand().ends_with(')');
        let is_integer = first.starts_with(['x', 'w']) && !statement.last_operand().ends_with(')');
        register(first).is_some() && first != "sp" && (is_integer || is_vector || is_float)
    }

    fn control(&self, code: &str) -> Control {
        control(&Statement::new(code))
    }

    fn jumps_indirectly(&self, statement: &Statement, _: &str) -> bool {
        statement.mnemonic != "b"
    }

    fn calls(&self, statement: &Statement) -> bool {
        statement.mnemonic == "bl" || statement.is_any(&["blr"])
    }

    fn frame_registers(&self) -> &'static [&'static str] {
        &["sp", "x29"]
    }

    fn interpreter<'a>(&self, _: &'a Function, _: u32) -> Interpreter<'a> {
        Box::new(effects)
    }
}

fn control(statement: &Statement) -> Control {
    match statement.mnemonic {
        "ret" | "retaa" | "retab" | "brk" => Control::Return,
        "b" | "br" | "braa" | "brab" | "braaz" | "brabz" => Control::Jump,
        _ if statement.is_any(&["b", "cb", "tb"]) && statement.names_block() => Control::Terminator,
        _ => Control::Continues,
    }
}

fn register(operand: &str) -> Option<Units> {
    let name = operand.split('.').next()?;
    let numbered = |prefix, class| {
        Units::physical(class, name.strip_prefix(prefix)?.parse().ok().filter(|&number| number < 32)?, 1)
    };
    // MIR has no `v0`, and calls `x29` and `x30` by their roles.
    numbered('x', 0).or_else(|| numbered('v', 1)).or_else(|| FILE.physical(name))
}

/// The bytes that a register's name gives; of a scalable one, for each unit of the vector length.
fn width(register: &str) -> u32 {
    match register.bytes().next() {
        Some(b'b') => 1,
        Some(b'h' | b'p') => 2,
        Some(b'x' | b'd') => 8,
        Some(b'q' | b'z') => 16,
        _ => 4,
    }
}

fn effects(line: Line, values: &Values) -> Effects {
    let operands = Operands::new(line, values, register);
    let statement = &operands.statement;
    let memory = operands.memory_index().filter(|_| statement.mnemonic != "prfm");
    // Exclusive stores and atomics write a register too, and plain stores none.
    let is_store = statement.is_any(&["st"]) && !statement.is_any(&["stx", "stlx"]);
    let has_result = !is_store
        && control(statement) == Control::Continues
        && !statement.is_any(&["cmp", "cmn", "tst", "ccm", "fcmp", "blr"]);
    let mut effects = operands.touches(|index| has_result && index < memory.unwrap_or(1));
    effects.is_barrier = Syntax.calls(statement) || statement.mnemonic == "svc";
    effects.assignment = operands.register_at(0).zip(result(&operands));
    let Some((at, address)) = memory.and_then(|at| Some((at, address(&operands, at)?))) else {
        return effects;
    };
    effects.assignment = operands.writeback(at, address);

    let data = statement.operand(0);
    let is_scalable = data.trim_start_matches(['{', ' ']).starts_with(['z', 'p']);
    let bytes = match statement.mnemonic {
        "ldpsw" => 4,
        _ if at == 2 => width(data),
        _ => operands.marked_bytes(width(data)),
    };
    for index in 0..at.min(2) {
        let address = address.moved_by(index as i64 * i64::from(bytes));
        let access = operands.access(address, is_store, bytes, operands.register_at(index));
        effects.memory.extend(access.map(|access| Access {
            is_scalable,
            is_commented_if_saving: true,
            ..access
        }));
    }
    effects
}

/// `[sp, #4, mul vl]` counts in lengths of the register that is moved.
fn address(operands: &Operands, at: usize) -> Option<Value> {
    let (base, offset) = operands.base_and_offset(at)?;
    let Some(count) = offset.strip_suffix(", mul vl") else { return operands.address(at) };
    let bytes = width(operands.statement.operand(0).trim_start_matches(['{', ' ']));
    operands.values.of(base).plus(Value::scalable(immediate(count)? * i64::from(bytes)))
}

/// What the first operand is set to, if that could be an address in the frame or part of one.
fn result(operands: &Operands) -> Option<Value> {
    let statement = &operands.statement;
    let shifted = || match statement.operand(3) {
        "" => operands.value_at(2),
        shift => operands.value_at(2)?.times(1 << (immediate(shift.strip_prefix("lsl ")?)? & 31)),
    };
    let vectors = |index, bytes| Some(Value::scalable(immediate(statement.operand(index))? * bytes));
    match statement.mnemonic {
        "mov" => operands.value_at(1),
        "add" => operands.value_at(1)?.plus(shifted()?),
        "sub" => operands.value_at(1)?.minus(shifted()?),
        "addvl" => operands.value_at(1)?.plus(vectors(2, 16)?),
        "addpl" => operands.value_at(1)?.plus(vectors(2, 2)?),
        "rdvl" => vectors(1, 16),
        _ => None,
    }
}
