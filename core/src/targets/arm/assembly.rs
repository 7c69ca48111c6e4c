//! The assembly language of ARM and Thumb.

use super::budget::FILE;
use crate::flow::Control;
use crate::listing::cpu::LineOperands;
use crate::listing::{
    AddressValue, Dialect, Interpreter, Line, LineEffects, RegisterValues, Statement, Units, words,
};
use crate::mir::Function;

pub struct Syntax;

impl Dialect for Syntax {
    fn triple(&self, _: &str) -> &'static str {
        "armv7"
    }

    fn recognises(&self, statement: &Statement) -> bool {
        let is_core = |name: &str| name == "lr" || name.starts_with('r') && register(name).is_some();
        let last = statement.last_operand();
        let is_address = last.starts_with('[') && (last.contains('#') || !last.contains(','));
        statement.mnemonic == "bx"
            || matches!(statement.mnemonic, "tbb" | "tbh")
            || statement.operand(0) == "pc" && is_core(last)
            || last.starts_with('{') && words(last).any(is_core)
            || is_core(statement.operand(0)) && (last.starts_with('#') || is_address)
    }

    fn control(&self, code: &str) -> Control {
        control(&Statement::new(code))
    }

    fn jumps_indirectly(&self, statement: &Statement, _: &str) -> bool {
        !matches!(statement.mnemonic, "b" | "b.w")
    }

    fn calls(&self, statement: &Statement) -> bool {
        matches!(statement.mnemonic, "bl" | "blx")
    }

    fn frame_registers(&self) -> &'static [&'static str] {
        &["sp", "r7", "r11"]
    }

    fn interpreter<'a>(&self, _: &'a Function, _: u32) -> Interpreter<'a> {
        Box::new(effects)
    }
}

fn control(statement: &Statement) -> Control {
    let first = statement.operand(0);
    match statement.mnemonic.trim_end_matches(".w") {
        "bx" if first == "lr" => Control::Return,
        "pop" if first.ends_with("pc}") => Control::Return,
        "b" | "bx" | "tbb" | "tbh" => Control::Jump,
        "add" | "mov" | "ldr" if first == "pc" => Control::Jump,
        _ if statement.is_any(&["b", "cb", "le"]) && statement.names_block() => Control::Terminator,
        _ => Control::Continues,
    }
}

fn register(operand: &str) -> Option<Units> {
    FILE.physical(operand.trim_end_matches('!'))
}

fn width(register: &str) -> u32 {
    match register.bytes().next() {
        Some(b'd') => 8,
        Some(b'q') => 16,
        _ => 4,
    }
}

fn effects(line: Line, values: &RegisterValues) -> LineEffects {
    let operands = LineOperands::new(line, values, register);
    let statement = &operands.statement;
    let memory = operands.memory_index();
    let list = statement.operands.iter().position(|operand| operand.starts_with('{'));
    let is_store = statement.is_any(&["st", "vst", "push", "vpush"]) && !statement.is_any(&["strex"]);
    let has_result = !is_store
        && control(statement) == Control::Continues
        && !statement.is_any(&["cmp", "cmn", "tst", "blx"]);
    let is_result = |index| list.map_or(index < memory.unwrap_or(1), |list| index == list);
    let mut effects = operands.touches(|index| has_result && is_result(index));
    effects.is_barrier = Syntax.calls(statement) || statement.mnemonic == "svc";
    effects.assignment = operands.register_at(0).zip(result(&operands));

    let (names, start): (Vec<&str>, _) = match (list, memory) {
        (Some(list), _) => {
            let names: Vec<&str> = words(statement.operand(list)).collect();
            let bytes = names.iter().map(|name| i64::from(width(name))).sum();
            let (start, writeback) = list_address(&operands, memory, bytes).unzip();
            effects.assignment = writeback.flatten();
            (names, start)
        }
        (None, Some(at)) => {
            let start = operands.address(at);
            effects.assignment = start.and_then(|start| operands.writeback(at, start));
            (statement.operands[..at].to_vec(), start)
        }
        (None, None) => return effects,
    };
    let Some(mut address) = start else { return effects };
    if let [only] = names[..] {
        effects.memory.extend(operands.access(
            address,
            is_store,
            operands.marked_bytes(width(only)),
            register(only),
        ));
    } else if statement.is_any(&["vst", "vld"]) && operands.mark.is_some() {
        // The registers of such a list make up one vector.
        let bytes = names.iter().map(|name| width(name)).sum();
        effects.memory.extend(operands.access(address, is_store, bytes, None));
    } else {
        for name in names {
            effects.memory.extend(operands.access(address, is_store, width(name), register(name)));
            address = address.moved_by(width(name).into());
        }
    }
    effects
}

/// The lowest address of a list of registers that takes `bytes`, and how its base moves.
fn list_address(
    operands: &LineOperands,
    memory: Option<usize>,
    bytes: i64,
) -> Option<(AddressValue, Option<(Units, AddressValue)>)> {
    let statement = &operands.statement;
    let mnemonic = statement.mnemonic.trim_end_matches(".w");
    let (base, moves_base) = match memory {
        _ if matches!(mnemonic, "push" | "vpush" | "pop" | "vpop") => (Units::STACK_POINTER, true),
        // `[r4:128]` states an alignment.
        Some(at) => (words(statement.operand(at)).find_map(register)?, statement.operand(at).ends_with('!')),
        None => (operands.register_at(0)?, statement.operand(0).ends_with('!')),
    };
    let now = operands.values.of(base);
    let descends = mnemonic.ends_with("push") || mnemonic.ends_with("db");
    let next = now.moved_by(if descends { -bytes } else { bytes });
    let start = match mnemonic {
        _ if descends => next,
        "stmib" | "ldmib" => now.moved_by(4),
        "stmda" | "ldmda" => now.moved_by(4 - bytes),
        _ => now,
    };
    Some((start, moves_base.then_some((base, next))))
}

/// What the first operand is set to, if that could be an address in the frame or part of one.
fn result(operands: &LineOperands) -> Option<AddressValue> {
    match operands.statement.mnemonic.trim_end_matches(".w") {
        "mov" | "movs" | "movw" if operands.statement.operands.len() == 2 => operands.value_at(1),
        "add" | "adds" | "addw" => operands.sum(false),
        "sub" | "subs" | "subw" => operands.sum(true),
        _ => None,
    }
}
