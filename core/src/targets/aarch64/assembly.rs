//! AArch64's assembly language.

use crate::flow::Control;
use crate::listing::cpu::LineOperands;
use crate::listing::{
    AddressValue, CounterOperation, Dialect, FrameAccess, FrameConvention, FrameOrder, Interpreter, Line,
    LineEffects, RegisterValues, Statement, Units, immediate, words,
};
use crate::mir::Function;

pub struct Syntax;

const EIGHT: [u32; 8] = [0, 1, 2, 3, 4, 5, 6, 7];
const LINK: Units = Units::single(0, 30);

/// `x8` says where a large result goes.
static FRAME: FrameConvention = FrameConvention {
    arguments: &[&Units::each(0, EIGHT), &Units::each(1, EIGHT), &Units::each(0, [8])],
    results: &[Units::single(0, 0), Units::single(0, 1), Units::single(1, 0), Units::single(1, 1)],
    pointer: Some(Units::single(0, 29)),
    order: FrameOrder::SpillsBelow,
    is_private: false,
};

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
        control(code.split([' ', '\t']).next().unwrap_or(code))
    }

    fn jumps_indirectly(&self, statement: &Statement, _: &str) -> bool {
        statement.mnemonic != "b"
    }

    fn calls(&self, statement: &Statement) -> bool {
        statement.mnemonic == "bl" || statement.is_any(&["blr"])
    }

    fn precedes_tail_call(&self, statement: &Statement) -> bool {
        statement.operand(0) == "sp" && statement.mnemonic == "add"
            || statement.is_any(&["ld"])
                && statement.operands.contains(&"[sp]")
                && statement.last_operand() != "[sp]"
    }

    fn opens_frame(&self, statement: &Statement) -> bool {
        let address = statement.last_operand();
        statement.mnemonic == "sub" && statement.operand(0) == "sp"
            || address.starts_with("[sp,") && address.ends_with('!')
    }

    fn is_padding(&self, statement: &Statement) -> bool {
        matches!(statement.mnemonic, "nop" | "udf")
    }

    fn knows_every_register(&self) -> bool {
        true
    }

    fn dwarf_register(&self, number: u16) -> Option<String> {
        match number {
            0..29 => Some(format!("x{number}")),
            29..32 => Some(["fp", "lr", "sp"][usize::from(number - 29)].to_owned()),
            64..96 => Some(format!("q{}", number - 64)),
            _ => None,
        }
    }

    fn frame(&self, _: &str) -> Option<&'static FrameConvention> {
        Some(&FRAME)
    }

    fn frame_registers(&self) -> &'static [&'static str] {
        &["sp", "x29"]
    }

    fn operation(&self, statement: &Statement) -> CounterOperation {
        super::counters::of_assembly(statement, register)
    }

    fn interpreter<'a>(&self, _: &'a Function, _: u32) -> Interpreter<'a> {
        Box::new(effects)
    }
}

fn control(mnemonic: &str) -> Control {
    const CONDITIONS: [&str; 16] =
        ["eq", "ne", "cs", "hs", "cc", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
    match mnemonic {
        "ret" | "retaa" | "retab" | "brk" => Control::Return,
        "b" | "br" | "braa" | "brab" | "braaz" | "brabz" => Control::Jump,
        "tbz" | "tbnz" => Control::Terminator,
        _ if ["b.", "bc.", "cb"].iter().any(|start| mnemonic.starts_with(start)) => Control::Terminator,
        // GCC leaves the dot out.
        _ if mnemonic.strip_prefix('b').is_some_and(|rest| CONDITIONS.contains(&rest)) => Control::Terminator,
        _ => Control::Continues,
    }
}

fn register(operand: &str) -> Option<Units> {
    let name = &operand[..operand.bytes().position(|byte| byte == b'.').unwrap_or(operand.len())];
    let (class, digits, count) = match name.as_bytes() {
        b"sp" | b"wsp" => return Some(Units::STACK_POINTER),
        b"fp" => return FRAME.pointer,
        b"lr" => return Some(LINK),
        [b'x' | b'w', ..] => (0, &name[1..], 31),
        [b'b' | b'h' | b's' | b'd' | b'q' | b'v' | b'z', ..] => (1, &name[1..], 32),
        [b'p', b'n', ..] => (2, &name[2..], 16),
        [b'p', ..] => (2, &name[1..], 16),
        _ => return None,
    };
    Units::physical(class, digits.parse().ok().filter(|&number| number < count)?, 1)
}

/// The registers in an operand, with those that `{v0.4s - v3.4s}` leaves out.
fn registers(operand: &str) -> impl Iterator<Item = Units> {
    let named = || words(operand).filter_map(register);
    let is_range = operand.starts_with('{') && operand.contains('-');
    let ends = if is_range { named().next().zip(named().last()) } else { None };
    let between = ends.and_then(|(first, last)| {
        Units::physical(first.class(), first.number() + 1, last.number().checked_sub(first.number() + 1)?)
    });
    named().chain(between)
}

/// Whether an instruction changes only part of its result, or adds to it.
fn reads_result(statement: &Statement) -> bool {
    const KEEPING: [&str; 19] = [
        "movk", "bfi", "bfxil", "bfm", "bfc", "ins", "bsl", "bit", "bif", "tbx", "sli", "sri", "aese",
        "aesd", "sha", "cas", "inc", "dec", "fcmla",
    ];
    let result = statement.operand(0);
    if result.starts_with(['x', 'w']) {
        return statement.is_any(&["movk", "bf", "cas", "inc", "dec"]);
    }
    let name = statement.mnemonic.split('.').next().unwrap_or_default();
    let unsigned = name.trim_start_matches(['s', 'u', 'f', 'q', 'd', 'r']);
    let is_narrowing = name.ends_with("n2") && !name.starts_with("trn");
    result.ends_with(']')
        || statement.operand(1).ends_with("/m")
        || statement.is_any(&KEEPING) && !name.starts_with("shadd")
        || is_narrowing
        || ["mla", "mls", "aba", "adalp", "mmla"].iter().any(|start| unsigned.starts_with(start))
        || name.ends_with("dot")
        || name.ends_with("sra")
        || matches!(name, "orr" | "bic") && register(statement.operand(1)).is_none()
}

fn touches(statement: &Statement, memory: Option<usize>) -> LineEffects {
    let is_call = Syntax.calls(statement);
    let control = control(statement.mnemonic);
    let is_atomic = statement.is_any(&["ldadd", "ldclr", "ldeor", "ldset", "ldsm", "ldum", "swp"]);
    let results = match memory {
        _ if is_call || control != Control::Continues => 0..0,
        _ if statement.is_any(&["cmp", "cmn", "tst", "ccm", "fcmp", "fccmp", "ptest"])
            && !statement.operand(0).starts_with('p') =>
        {
            0..0
        }
        // An exclusive store says whether it succeeded.
        Some(_) if statement.is_any(&["stx", "stlx"]) => 0..1,
        Some(_) if statement.is_any(&["st"]) => 0..0,
        Some(_) if is_atomic => 1..2,
        Some(at) => 0..at,
        None => 0..1,
    };
    // An address such as `d10` is no register.
    let ends_in_address =
        control == Control::Terminator || matches!(statement.mnemonic, "b" | "bl" | "adr" | "adrp");
    let count = statement.operands.len().saturating_sub(ends_in_address.into());
    let reads_result = !results.is_empty() && reads_result(statement);
    let mut effects =
        LineEffects { is_call, is_barrier: is_call || statement.mnemonic == "svc", ..LineEffects::default() };
    for (index, operand) in statement.operands[..count].iter().enumerate() {
        for units in registers(operand) {
            if results.contains(&index) {
                effects.writes.push(units);
            }
            if !results.contains(&index) || reads_result {
                effects.reads.push(units);
            }
        }
    }
    effects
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

fn effects(line: Line, values: &RegisterValues) -> LineEffects {
    let operands = LineOperands::new(line, values, register);
    let statement = &operands.statement;
    let memory = if statement.mnemonic != "prfm" { operands.memory_index() } else { None };
    let mut effects = touches(statement, memory);
    let Some(at) = memory else {
        effects.assignment = operands.register_at(0).zip(result(&operands));
        if matches!(statement.mnemonic, "mov" | "fmov")
            && effects.reads.len() == 1
            && !statement.operand(1).ends_with(']')
        {
            effects.copy = operands.register_at(0).zip(operands.register_at(1));
        }
        return effects;
    };
    let is_store = statement.is_any(&["st"]);
    (effects.stores, effects.is_transfer) = (is_store, true);
    let Some(address) = address(&operands, at) else { return effects };
    let base = operands.base_and_offset(at).map(|(base, _)| base);
    effects.assignment = operands.writeback(at, address);
    if at + 1 < statement.operands.len() || effects.assignment.is_some() {
        effects.writes.extend(base.filter(|&base| base != Units::STACK_POINTER));
    }
    // A base that moves on by a register is lost from sight.
    effects.base = if operands.register_at(at + 1).is_none() { base } else { None };

    let data = statement.operand(0);
    let is_scalable = data.trim_start_matches(['{', ' ']).starts_with(['z', 'p']);
    let bytes = match statement.mnemonic {
        "ldpsw" => 4,
        _ if at == 2 => width(data),
        _ => operands.marked_bytes(moved_bytes(statement)),
    };
    for index in 0..at.min(2) {
        let address = address.moved_by(index as i64 * i64::from(bytes));
        let access = operands.access(address, is_store, bytes, operands.register_at(index));
        effects.memory.extend(access.map(|access| FrameAccess {
            is_scalable,
            is_commented_if_saving: true,
            ..access
        }));
    }
    effects
}

/// What a load or a store of one register, or of a list, moves.
fn moved_bytes(statement: &Statement) -> u32 {
    let data = statement.operand(0);
    if data.starts_with('{') {
        let arrangement = words(data).chain([statement.mnemonic]).find_map(|word| word.split_once('.'));
        let each = match arrangement.map_or("", |(_, arrangement)| arrangement) {
            "8b" | "4h" | "2s" | "1d" => 8,
            lane @ ("b" | "h" | "s" | "d") if data.ends_with(']') => width(lane),
            _ => 16,
        };
        return each * registers(data).map(Units::count).sum::<u32>();
    }
    match statement.mnemonic.as_bytes() {
        [.., b'b'] => 1,
        [.., b'h'] => 2,
        [.., b's', b'w'] => 4,
        _ => width(data),
    }
}

/// `[sp, #4, mul vl]` counts in lengths of the register that is moved.
fn address(operands: &LineOperands, at: usize) -> Option<AddressValue> {
    let (base, offset) = operands.base_and_offset(at)?;
    if let Some(index) = words(offset).next().and_then(register) {
        let first = if !offset.contains(',') { Some(operands.values.of(index)) } else { None };
        return Some(operands.values.of(base).indexed_by(first));
    }
    let Some(count) = offset.strip_suffix(", mul vl") else { return operands.address(at) };
    let bytes = width(operands.statement.operand(0).trim_start_matches(['{', ' ']));
    operands.values.of(base).plus(AddressValue::scalable(immediate(count)? * i64::from(bytes)))
}

/// What the first operand is set to, if that could be an address in the frame or part of one.
fn result(operands: &LineOperands) -> Option<AddressValue> {
    let statement = &operands.statement;
    let shifted = || match statement.operand(3) {
        "" => operands.value_at(2),
        shift => operands.value_at(2)?.times(1 << (immediate(shift.strip_prefix("lsl ")?)? & 31)),
    };
    let vectors = |index, bytes| Some(AddressValue::scalable(immediate(statement.operand(index))? * bytes));
    match statement.mnemonic {
        "mov" => operands.value_at(1),
        "movk" => {
            let shift = statement.operand(2).strip_prefix("lsl ").map_or(Some(0), immediate)?;
            let low = operands
                .value_at(0)?
                .as_constant()
                .filter(|low| (0..1 << 16).contains(low) && shift == 16)?;
            Some(AddressValue::constant(low | immediate(statement.operand(1))? << 16))
        }
        "add" if statement.operands.len() == 3 => operands.add(1, 2),
        "add" if operands.register_at(2).is_some() => operands
            .value_at(1)
            .filter(|start| start.base.is_stack())
            .map(|start| start.indexed_by(shifted())),
        "add" => operands.value_at(1)?.plus(shifted()?),
        "and" => operands.value_at(1).filter(|address| address.is_indexed),
        "sub" => operands.value_at(1)?.minus(shifted()?),
        "addvl" => operands.value_at(1)?.plus(vectors(2, 16)?),
        "addpl" => operands.value_at(1)?.plus(vectors(2, 2)?),
        "rdvl" => vectors(1, 16),
        _ => None,
    }
}
