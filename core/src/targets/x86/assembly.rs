//! x86's assembly language, in AT&T's syntax and in Intel's.

use super::budget::FILE;
use crate::flow::Control;
use crate::listing::cpu::Operands;
use crate::listing::{Access, Dialect, Direction, Effects, Interpreter, Statement, Units, Value, words};
use crate::mir::Function;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Att,
    Intel,
}

/// These change registers that they do not name.
const BARRIERS: [&str; 16] = [
    "call", "mul", "div", "idiv", "xchg", "xadd", "cmpxchg", "lock", "rep", "clt", "cqt", "cwt", "cdq",
    "cqo", "cpuid", "vzero",
];
const MOVES: [&str; 3] = ["mov", "vmov", "kmov"];

impl Dialect for Syntax {
    fn triple(&self, file: &str) -> &'static str {
        if is_32_bit(file.lines()) { "i686" } else { "x86_64" }
    }

    fn recognises(&self, statement: &Statement) -> bool {
        // Other processors have `%r8` and `%sp` too.
        let is_own = |name: &str| {
            let is_named = name.len() == 3
                && name.starts_with(['r', 'e'])
                && !name.ends_with(|c: char| c.is_ascii_digit());
            (is_named || name.contains("mm")) && register(name).is_some()
        };
        let has_percent = statement.operands.iter().any(|operand| operand.contains('%'));
        let names_register = statement.operands.iter().flat_map(|operand| words(operand)).any(is_own);
        match self {
            Self::Att => statement.mnemonic == "retq" || has_percent && names_register,
            Self::Intel => !has_percent && names_register,
        }
    }

    fn control(&self, code: &str) -> Control {
        let statement = Statement::new(code.trim_start_matches("notrack").trim_start());
        match statement.mnemonic {
            "ret" | "retq" | "retl" | "ud2" => Control::Return,
            "rep" if statement.operand(0) == "ret" => Control::Return,
            "jmp" | "jmpq" | "jmpl" => Control::Jump,
            _ if statement.is_any(&["j"]) && statement.names_block() => Control::Terminator,
            _ => Control::Continues,
        }
    }

    fn jumps_indirectly(&self, statement: &Statement, comment: &str) -> bool {
        if comment.contains("TAILCALL") {
            return false;
        }
        let target = statement.operand(0);
        statement.mnemonic == "notrack"
            || target.starts_with('*')
            || target.contains('[')
            || register(target).is_some()
    }

    fn calls(&self, statement: &Statement) -> bool {
        statement.is_any(&["call"])
    }

    fn frame_registers(&self) -> &'static [&'static str] {
        &["rsp", "rbp", "esp", "ebp"]
    }

    fn interpreter<'a>(&self, function: &'a Function, _: u32) -> Interpreter<'a> {
        let word = if is_32_bit(function.instructions().map(|(_, each)| each.text())) { 4 } else { 8 };
        let syntax = *self;
        Box::new(move |line, values| {
            let mut operands = Operands::new(line, values, register);
            // From here on, the result comes first.
            if syntax == Self::Att {
                operands.statement.operands.reverse();
            }
            effects(&operands, word)
        })
    }
}

/// Goes by the first use of the stack pointer.
fn is_32_bit<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    lines
        .flat_map(words)
        .find(|word| matches!(*word, "esp" | "rsp" | "pushl" | "retl" | "retq"))
        .is_some_and(|word| !matches!(word, "rsp" | "retq"))
}

fn register(operand: &str) -> Option<Units> {
    FILE.physical(operand.trim_start_matches('%'))
}

fn effects(operands: &Operands, word: i64) -> Effects {
    let statement = &operands.statement;
    let memory = operands.memory_index();
    let has_result = !statement.is_any(&["j", "call", "cmp", "test", "ucomi", "push"]);
    let mut effects = operands.touches(|index| index == 0 && has_result && memory != Some(0));
    effects.is_barrier =
        statement.is_any(&BARRIERS) || statement.is_any(&["imul"]) && statement.operands.len() == 1;
    effects.assignment = assignment(operands, word);
    // A Windows handler is given its function's frame in rdx, or near it in ebp.
    let reads = |name: &str| register(name).is_some_and(|units| effects.reads.contains(&units));
    effects.recovers_frame = match statement.operand(0).trim_start_matches('%') {
        "rbp" | "rbx" => reads("rdx"),
        "ebp" => statement.is_any(&["add"]),
        _ => false,
    };

    let Some(at) = memory.filter(|_| !statement.is_any(&["lea", "nop"])) else { return effects };
    let is_move = statement.is_any(&MOVES);
    let is_plain = is_move
        && statement.operands.len() == 2
        && !statement.is_any(&["movz", "movsx", "movsl", "movsb", "movsw"]);
    let data = if is_plain { operands.register_at(1 - at) } else { None };
    let access = operands
        .address(at)
        .and_then(|address| operands.access(address, is_move && at == 0, operands.marked_bytes(4), data));
    let Some(access) = access else { return effects };
    // Arithmetic folded into a slot is marked as a spill, but reads the slot first.
    let only_stores = is_move
        || statement.is_any(&["set", "vext", "ext", "pext", "vpext", "fst", "fist", "vcvtps2ph", "pop"]);
    if access.direction == Direction::Store && !only_stores {
        effects.memory.push(Access { direction: Direction::Reload, ..access });
    }
    effects.memory.push(access);
    effects
}

fn assignment(operands: &Operands, word: i64) -> Option<(Units, Value)> {
    let stack = Units::STACK_POINTER;
    let value = match operands.statement.mnemonic.trim_end_matches(['q', 'l']) {
        "push" | "pushf" => return Some((stack, operands.values.of(stack).moved_by(-word))),
        "pop" | "popf" => return Some((stack, operands.values.of(stack).moved_by(word))),
        "mov" => operands.value_at(1)?,
        "lea" => operands.address(1)?,
        "add" => operands.sum(false)?,
        "sub" => operands.sum(true)?,
        _ => return None,
    };
    Some((operands.register_at(0)?, value))
}
