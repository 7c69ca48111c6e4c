//! RISC-V's assembly language.

use super::budget::FILE;
use crate::flow::Control;
use crate::listing::cpu::LineOperands;
use crate::listing::{
    AddressValue, CounterOperation, Dialect, FrameAccess, FrameConvention, FrameOrder, Interpreter, Line,
    LineEffects, RegisterValues, Statement, Units,
};
use crate::mir::Function;

pub struct Syntax;

const VECTORS: usize = 2;
const A0_TO_A7: [u32; 8] = [10, 11, 12, 13, 14, 15, 16, 17];

static FRAME: FrameConvention = FrameConvention {
    arguments: &[&Units::each(0, A0_TO_A7), &Units::each(1, A0_TO_A7)],
    results: &[Units::single(0, 10), Units::single(0, 11), Units::single(1, 10), Units::single(1, 11)],
    pointer: Some(Units::single(0, 8)),
    order: FrameOrder::SpillsBelow,
    is_private: false,
};

impl Dialect for Syntax {
    fn triple(&self, file: &str) -> &'static str {
        if file.contains("\"rv32") || file.contains("elf32-") { "riscv32" } else { "riscv64" }
    }

    fn recognises(&self, statement: &Statement) -> bool {
        let first = statement.operand(0);
        let base = statement.last_operand().strip_suffix(')').and_then(|rest| rest.rsplit('(').next());
        // Xtensa has `a0` to `a15` too, and keeps its return address in `a0`.
        let is_result = first == "a0" && !statement.mnemonic.contains(|c: char| c.is_ascii_digit());
        let is_own = first.starts_with(['t', 'f'])
            && first != "fp"
            && !first[1..].starts_with(|c: char| c.is_ascii_digit() && first.starts_with('f'));
        register(first).is_some()
            && (base.and_then(register).is_some()
                || is_result
                || is_own
                || matches!(statement.mnemonic, "li" | "mv" | "jr" | "lui" | "csrr"))
    }

    fn control(&self, code: &str) -> Control {
        control(&Statement::new(code))
    }

    fn jumps_indirectly(&self, statement: &Statement, _: &str) -> bool {
        statement.mnemonic.ends_with("jr")
    }

    /// The low half of a relative address names the instruction that has the high half.
    fn refers_back(&self, code: &str) -> bool {
        code.contains("%pcrel_lo")
    }

    fn calls(&self, statement: &Statement) -> bool {
        statement.is_any(&["call", "jal", "c.jal"]) && statement.operand(0) != "zero"
    }

    fn precedes_tail_call(&self, statement: &Statement) -> bool {
        statement.operand(0) == "sp" || statement.mnemonic == "auipc" && statement.operand(0) == "t1"
    }

    fn opens_frame(&self, statement: &Statement) -> bool {
        statement.operand(0) == "sp" && statement.last_operand().starts_with('-')
    }

    fn knows_every_register(&self) -> bool {
        true
    }

    fn dwarf_register(&self, number: u16) -> Option<String> {
        match number {
            0..32 => Some(format!("x{number}")),
            32..64 => Some(format!("f{}_d", number - 32)),
            _ => None,
        }
    }

    fn frame(&self, _: &str) -> Option<&'static FrameConvention> {
        Some(&FRAME)
    }

    fn frame_registers(&self) -> &'static [&'static str] {
        &["sp", "s0"]
    }

    fn operation(&self, statement: &Statement) -> CounterOperation {
        super::counters::of_assembly(statement, register)
    }

    fn interpreter<'a>(&self, _: &'a Function, _: u32) -> Interpreter<'a> {
        Box::new(effects)
    }
}

fn control(statement: &Statement) -> Control {
    match statement.mnemonic.trim_start_matches("c.") {
        "ret" | "tail" | "unimp" | "mret" | "sret" | "cm.popret" | "cm.popretz" => Control::Return,
        "jr" if statement.last_operand() == "ra" => Control::Return,
        "j" | "jump" | "jr" => Control::Jump,
        "jalr" if statement.operand(0) == "zero" => Control::Return,
        "jal" if statement.operand(0) == "zero" => Control::Jump,
        name if ["beq", "bne", "blt", "ble", "bgt", "bge"].iter().any(|start| name.starts_with(start)) => {
            Control::Terminator
        }
        _ => Control::Continues,
    }
}

/// Reads the ABI's names, and numbers as in `x10` and `v8`.
fn register(operand: &str) -> Option<Units> {
    let name = operand.split('.').next()?;
    let role = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let (class, number) = match (role, name[role.len()..].parse::<u32>().ok()) {
        ("sp", None) => return Some(Units::STACK_POINTER),
        ("ra", None) => (0, 1),
        ("gp", None) => (0, 3),
        ("tp", None) => (0, 4),
        ("fp", None) => (0, 8),
        ("t", Some(number @ ..3)) => (0, 5 + number),
        ("t", Some(number @ ..7)) => (0, 25 + number),
        ("f", Some(number @ ..32)) | ("ft", Some(number @ ..8)) => (1, number),
        ("ft", Some(number @ ..12)) => (1, 20 + number),
        ("s" | "fs", Some(number @ ..2)) => (role.len() - 1, 8 + number),
        ("s" | "fs", Some(number @ ..12)) => (role.len() - 1, 16 + number),
        ("a" | "fa", Some(number @ ..8)) => (role.len() - 1, 10 + number),
        ("x" | "v", _) => return FILE.physical(name),
        _ => return None,
    };
    Units::physical(class, number, 1)
}

fn touches(statement: &Statement, is_store: bool) -> LineEffects {
    let (is_call, control) = (Syntax.calls(statement), control(statement));
    let has_result = !is_store && !is_call && control == Control::Continues;
    let mnemonic = statement.mnemonic;
    let reads_result = ["macc", "msac", "vmadd", "vfmadd", "vslideup", "vmv.s", "vfmv.s"]
        .iter()
        .any(|part| mnemonic.starts_with('v') && mnemonic.contains(part))
        || statement.is_any(&["c.add", "c.s", "c.and", "c.or", "c.xor"]) && statement.operands.len() == 2;
    // An address such as `a4` is no register.
    let is_indirect = mnemonic.ends_with("jr") || mnemonic.ends_with("jalr");
    let ends_in_address = (is_call || control != Control::Continues) && !is_indirect;
    let count = statement.operands.len().saturating_sub(ends_in_address.into());
    // `vs2r.v`, `vl2re8.v` and `vmv2r.v` move groups of two.
    let group = match mnemonic.as_bytes() {
        [b'v', b's' | b'l', digit @ b'1'..=b'8', b'r', ..]
        | [b'v', b'm', b'v', digit @ b'1'..=b'8', b'r', ..] => digit - b'0',
        _ => 1,
    };
    let mut effects =
        LineEffects { is_call, is_barrier: is_call || mnemonic == "ecall", ..LineEffects::default() };
    for (index, operand) in statement.operands[..count].iter().enumerate() {
        // What `%lo(a1)` names is a symbol, and the base of `%lo(a1)(a0)` comes last.
        let name = match operand.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
            Some((before, _)) if before.starts_with('%') && !before.ends_with(')') => continue,
            Some((_, base)) => base,
            None => operand,
        };
        let Some(mut units) = register(name) else { continue };
        if units.class() == VECTORS {
            units = Units::physical(VECTORS, units.number(), group.into()).unwrap_or(units);
        }
        let is_result = index == 0 && has_result;
        if is_result {
            effects.writes.push(units);
        }
        // The link register of a call is only written.
        if (!is_result || reads_result) && !(is_call && index == 0 && statement.operands.len() > 1) {
            effects.reads.push(units);
        }
    }
    effects
}

fn effects(line: Line, values: &RegisterValues) -> LineEffects {
    let operands = LineOperands::new(line, values, register);
    let statement = &operands.statement;
    let memory = operands.memory_index();
    let mnemonic = statement.mnemonic.trim_start_matches("c.");
    let is_store = memory.is_some()
        && mnemonic.trim_start_matches(['f', 'v']).starts_with('s')
        && !mnemonic.starts_with("sc.");
    let mut effects = touches(statement, is_store);
    (effects.stores, effects.is_transfer) = (is_store, memory.is_some());
    if matches!(mnemonic, "mv" | "fmv.s" | "fmv.d") {
        effects.copy = operands.register_at(0).zip(operands.register_at(1));
    }
    effects.assignment = match mnemonic {
        "cm.push" => operands
            .value_at(1)
            .and_then(|step| values.of(Units::STACK_POINTER).plus(step))
            .map(|value| (Units::STACK_POINTER, value)),
        _ => operands.register_at(0).zip(result(&operands)),
    };
    let Some(address) = memory.and_then(|at| operands.address(at)) else { return effects };
    effects.base = memory.and_then(|at| operands.base_and_offset(at)).map(|(base, _)| base);
    // `vs2r.v` and `vl2re8.v` move two whole vector registers.
    let group = mnemonic
        .strip_prefix("vs")
        .or(mnemonic.strip_prefix("vl"))
        .and_then(|rest| rest.split_once('r')?.0.parse::<u8>().ok());
    // Other vector accesses move as much as the program has asked for.
    let is_partial = mnemonic.starts_with('v') && group.is_none() && operands.mark.is_none();
    let address = if is_partial { address.indexed() } else { address };
    let bytes = match mnemonic.trim_start_matches('f').trim_end_matches("sp").get(1..) {
        Some("b" | "bu") => 1,
        Some("h" | "hu") => 2,
        Some("w" | "wu") => 4,
        Some("d") => 8,
        _ => group.map_or(operands.marked_bytes(4), |count| 8 * u32::from(count)),
    };
    let access = operands.access(address, is_store, bytes, operands.register_at(0));
    let is_scalable = group.is_some();
    effects.memory.extend(access.map(|access| FrameAccess {
        is_scalable,
        is_commented_if_saving: true,
        ..access
    }));
    effects
}

/// What the first operand is set to, if that could be an address in the frame or part of one.
fn result(operands: &LineOperands) -> Option<AddressValue> {
    let value = |index| operands.value_at(index);
    let shift_and_add = |bits: u32| match value(1)?.times(1 << bits) {
        Some(shifted) => shifted.plus(value(2)?),
        None => value(2).filter(|start| start.base.is_stack()).map(AddressValue::indexed),
    };
    let last = operands.statement.operands.len().checked_sub(1)?;
    match operands.statement.mnemonic.trim_start_matches("c.") {
        "mv" | "li" => value(1),
        "lui" => value(1)?.times(1 << 12),
        "csrr" if operands.statement.operand(1) == "vlenb" => Some(AddressValue::scalable(8)),
        "add" | "addi" | "addw" | "addiw" | "addi16sp" | "addi4spn" => {
            operands.add(last.checked_sub(1)?, last)
        }
        "and" | "andi" => value(1).filter(|address| address.is_indexed),
        "sub" => operands.sum(true),
        "slli" | "sll" => value(1)?.times(1 << (value(2)?.as_constant()? & 31)),
        "mul" => value(1)?.times(value(2)?.as_constant()?),
        "sh1add" => shift_and_add(1),
        "sh2add" => shift_and_add(2),
        "sh3add" => shift_and_add(3),
        _ => None,
    }
}
