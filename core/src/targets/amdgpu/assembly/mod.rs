//! AMDGPU's assembly language.

pub(super) mod declarations;
mod expression;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::flow::Control;
use crate::listing::{
    AddressValue, CounterOperation, Declarations, Dialect, Direction, FrameAccess, FrameConvention,
    FrameOrder, Interpreter, LaneMove, Line, LineEffects, RegisterValues, Statement, Terms, Units, immediate,
};
use crate::mir::Function;

pub struct Syntax;

static FRAME: FrameConvention = FrameConvention {
    arguments: &[],
    results: &[],
    pointer: Some(Units::single(0, 33)),
    order: FrameOrder::SpillsAbove,
    is_private: true,
};

impl Dialect for Syntax {
    fn triple(&self, _: &str) -> &'static str {
        super::ABOUT.triple
    }

    fn recognises(&self, statement: &Statement) -> bool {
        statement.is_any(&["v_", "s_", "buffer_", "scratch_", "global_", "flat_", "ds_"])
            && statement.mnemonic.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
    }

    fn opening_directive(&self) -> Option<&'static str> {
        Some(".amdgcn_target")
    }

    fn control(&self, code: &str) -> Control {
        if !code.starts_with("s_") {
            return Control::Continues;
        }
        match code.split_ascii_whitespace().next().unwrap_or_default() {
            "s_endpgm" | "s_setpc_b64" | "s_set_pc_i64" => Control::Return,
            "s_branch" => Control::Jump,
            branch if branch.starts_with("s_cbranch") => Control::Terminator,
            _ => Control::Continues,
        }
    }

    fn calls(&self, statement: &Statement) -> bool {
        statement.is_any(&["s_swappc", "s_swap_pc", "s_call"])
    }

    /// A branch counts words from the next instruction, in 16 bits.
    fn destination(&self, branch: &Statement, address: u64) -> Option<u64> {
        let words = immediate(branch.last_operand())? as i16;
        address.checked_add_signed(4 + 4 * i64::from(words))
    }

    fn is_padding(&self, statement: &Statement) -> bool {
        matches!(statement.mnemonic, "s_nop" | "s_code_end")
    }

    fn frame(&self, _: &str) -> Option<&'static FrameConvention> {
        Some(&FRAME)
    }

    fn bundles(&self, code: &str) -> usize {
        code.strip_prefix("s_clause").and_then(immediate).map_or(0, |last| (last & 63) as usize + 1)
    }

    fn lane_mnemonics(&self) -> &'static [&'static str] {
        &["v_writelane", "v_readlane"]
    }

    fn operation(&self, statement: &Statement) -> CounterOperation {
        super::counters::operation(statement.mnemonic, &Terms::of_assembly(statement, register))
    }

    fn interpreter<'a>(&self, _: &'a Function, wave_size: u32) -> Interpreter<'a> {
        let mut reader = InstructionReader { known: FxHashMap::default(), wave_size };
        Box::new(move |line, values| reader.effects(line, values))
    }

    fn knows_every_register(&self) -> bool {
        true
    }

    fn frame_descriptor(&self, function: &Function) -> Option<Units> {
        moved_descriptor(function).or(register("s[0:3]"))
    }

    fn parks_in(&self, units: Units) -> bool {
        register("a0").is_some_and(|agpr| agpr.class() == units.class())
    }

    fn declarations(&self, file: &str, functions: &[(&str, &str)]) -> Declarations {
        declarations::read(file, functions)
    }
}

/// A kernel may keep its scratch descriptor in any four registers. It shows which by adding its wave's offset to
/// the first, and then going through them with no address of a thread's own.
fn moved_descriptor(function: &Function) -> Option<Units> {
    const PROLOGUE: usize = 64;
    let statements = || function.instructions().map(|(_, each)| Statement::new(Line::new(each.text()).code));
    let adds_offset = |each: &Statement| {
        each.mnemonic == "s_add_u32"
            && each.operand(0) == each.operand(1)
            && register(each.operand(2)).is_some()
    };
    let sums = statements().take(PROLOGUE).filter(adds_offset).filter_map(|each| register(each.operand(0)));
    let firsts: Vec<u32> = sums.map(|units| units.first).collect();
    if firsts.is_empty() {
        return None;
    }
    let uniform = statements().filter(|each| each.is_any(&["buffer_store"]) && each.operand(1) == "off");
    uniform.filter_map(|each| register(each.operand(2))).find(|units| firsts.contains(&units.first))
}

/// Reads instructions, working out what a mnemonic implies only once.
struct InstructionReader<'a> {
    known: FxHashMap<&'a str, MnemonicFacts>,
    wave_size: u32,
}

#[derive(Clone, Copy)]
struct MnemonicFacts {
    /// How many of the leading operands it writes.
    results: usize,
    /// An atomic, which has a result only if a modifier asks for one.
    may_return: bool,
    reads_result: bool,
    is_barrier: bool,
    is_copy: bool,
}

impl<'a> InstructionReader<'a> {
    fn effects(&mut self, Line { code, comment, .. }: Line<'a>, values: &RegisterValues) -> LineEffects {
        let mut effects = LineEffects { may_park: comment == "Reload Reuse", ..LineEffects::default() };
        // A dual-issue instruction is two, joined by `::`.
        if code.starts_with("v_dual")
            && let Some((first, second)) = code.split_once(" :: ")
        {
            self.add(&mut effects, &Statement::new(first), values);
            self.add(&mut effects, &Statement::new(second), values);
        } else {
            self.add(&mut effects, &Statement::new(code), values);
        }
        effects
    }

    fn add(&mut self, effects: &mut LineEffects, statement: &Statement<'a>, values: &RegisterValues) {
        let facts = *self.known.entry(statement.mnemonic).or_insert_with(|| MnemonicFacts::of(statement));
        // Modifiers follow the last operand, with no comma.
        let modifiers = || statement.operands.last().into_iter().flat_map(|last| last.split(' ').skip(1));
        let returns =
            || modifiers().any(|word| matches!(word, "glc" | "sc0") || word.contains("ATOMIC_RETURN"));
        let has_result = if facts.may_return { returns() } else { !modifiers().any(|word| word == "lds") };
        let results = if has_result { facts.results } else { 0 };
        let reads_result = facts.reads_result || modifiers().any(|word| word.ends_with("PRESERVE"));
        let registers: SmallVec<[Option<Units>; 6]> =
            statement.operands.iter().map(|operand| register(operand)).collect();
        for (index, (units, operand)) in registers.iter().zip(&statement.operands).enumerate() {
            if index < results {
                effects.writes.extend(*units);
            }
            let is_half = || operand.ends_with(".l") || operand.ends_with(".h");
            if index >= results || reads_result || is_half() {
                effects.reads.extend(*units);
            }
        }
        effects.is_barrier |= facts.is_barrier || statement.operand(0).starts_with("exec");
        effects.assignment = assignment(statement, values);
        effects.memory.extend(scratch_access(statement, self.wave_size, values));
        let [to, from] = [0, 1].map(|index| registers.get(index).copied().flatten());
        let lane = || immediate(statement.operand(2)).filter(|lane| (0..64).contains(lane));
        match statement.mnemonic {
            "v_writelane_b32" if immediate(statement.operand(1)).is_none() => {
                effects.lane = to.zip(lane()).map(|(vector, lane)| LaneMove {
                    direction: Direction::Store,
                    vector,
                    lane,
                    scalar: from,
                });
            }
            "v_readlane_b32" => {
                effects.lane = from.zip(lane()).map(|(vector, lane)| LaneMove {
                    direction: Direction::Reload,
                    vector,
                    lane,
                    scalar: to,
                })
            }
            _ if facts.is_copy => effects.copy = to.zip(from),
            _ => {}
        }
    }
}

impl MnemonicFacts {
    fn of(statement: &Statement) -> Self {
        let has = |words: &str| words.split(' ').any(|word| statement.mnemonic.contains(word));
        let writes_nothing = statement.is_any(&["s_cmp", "s_bitcmp", "s_set", "s_wait", "s_sendmsg", "exp"])
            || has("store _lds")
            || statement.is_any(&["ds_"]) && !has("read load rtn permute swizzle")
            || statement.is_any(&["v_cmpx"]) && statement.operands.len() < 3;
        let has_carry = statement.is_any(&["v_"]) && has("_co_ addc subb div_scale mad_u64 mad_i64 swap_b");
        Self {
            results: if writes_nothing { 0 } else { 1 + usize::from(has_carry) },
            may_return: has("atomic"),
            reads_result: has(
                "mac_ writelane addk mulk d16 cmov c_f32_ c_i32_i _dpp buffer_atomic swap_b bitset",
            ),
            is_barrier: has("saveexec swappc s_call v_cmpx v_swap gpr_idx movrel"),
            is_copy: statement.is_any(&["v_mov_b32", "v_mov_b64", "s_mov_b", "v_accvgpr_"]),
        }
    }
}

/// Reads `v3`, `s[4:7]`, `-|v2|`, `neg(v1)` or `s33 offset:4`.
fn register(operand: &str) -> Option<Units> {
    let mut bytes = operand.as_bytes();
    while let [b'-' | b'|', rest @ ..]
    | [b'a', b'b', b's', b'(', rest @ ..]
    | [b'n', b'e', b'g', b'(', rest @ ..]
    | [b's', b'e', b'x', b't', b'(', rest @ ..] = bytes
    {
        bytes = rest;
    }
    let (prefix, bytes) = bytes.split_first()?;
    let class = b"sva".iter().position(|known| known == prefix)?;
    let number = |bytes: &[u8]| {
        let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let value = || bytes[..digits].iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
        (1..=3).contains(&digits).then(|| (value(), digits))
    };
    match bytes {
        [b'[', range @ ..] => {
            let (first, digits) = number(range)?;
            Units::physical(class, first, number(range.get(digits + 1..)?)?.0.checked_sub(first)? + 1)
        }
        _ => Units::physical(class, number(bytes)?.0, 1),
    }
}

fn assignment(statement: &Statement, values: &RegisterValues) -> Option<(Units, AddressValue)> {
    let value = |index| values.operand(statement.operand(index), register(statement.operand(index)));
    let shifted = |value: AddressValue, by: AddressValue| AddressValue {
        offset: value.offset >> (by.offset & 31),
        ..value
    };
    // The operands of `s_movk` and `s_addk` are 16 bits wide, and printed unsigned.
    let short = || value(1).map(|value| AddressValue::constant((value.offset as i16).into()));
    let mnemonic = statement.mnemonic;
    let value = match mnemonic.strip_suffix("_e32").or(mnemonic.strip_suffix("_e64")).unwrap_or(mnemonic) {
        "s_mov_b32" | "v_mov_b32" => value(1)?,
        "s_movk_i32" => short()?,
        "s_addk_i32" | "s_addk_co_i32" => value(0)?.plus(short()?)?,
        "s_add_i32" | "s_add_u32" | "s_add_co_i32" | "v_add_u32" | "v_add_nc_u32"
            if statement.operands.len() == 3 =>
        {
            value(1)?.plus(value(2)?)?
        }
        "s_sub_i32" | "s_sub_u32" | "s_sub_co_i32" => value(1)?.minus(value(2)?)?,
        "s_lshr_b32" => shifted(value(1)?, value(2)?),
        "v_lshrrev_b32" => shifted(value(2)?, value(1)?),
        _ => return None,
    };
    Some((register(statement.operand(0))?, value))
}

fn scratch_access(statement: &Statement, wave_size: u32, values: &RegisterValues) -> Option<FrameAccess> {
    if !statement.is_any(&["buffer_", "scratch_"]) {
        return None;
    }
    let (family, rest) = statement.mnemonic.split_once('_')?;
    // Which operands are the data, the vector address and the scalar address.
    let (direction, [data, vector, scalar], scale) = match (family, rest.split('_').next()?) {
        ("buffer", "store") => (Direction::Store, [0, 1, 3], wave_size),
        ("buffer", "load") => (Direction::Reload, [0, 1, 3], wave_size),
        ("scratch", "store") => (Direction::Store, [1, 0, 2], 1),
        ("scratch", "load") => (Direction::Reload, [0, 1, 2], 1),
        _ => return None,
    };
    // `off` and `null` add nothing.
    let value = |index| {
        let operand = statement.operand(index).split(' ').next().unwrap_or_default();
        values.operand(operand, register(operand)).unwrap_or(AddressValue::constant(0))
    };
    let offset = statement
        .operands
        .last()?
        .split(' ')
        .find_map(|word| immediate(word.strip_prefix("offset:")?))
        .unwrap_or(0);
    let scalar = AddressValue { offset: value(scalar).offset / scale.cast_signed(), ..value(scalar) };
    let address = scalar.plus(value(vector)).unwrap_or(value(vector)).moved_by(offset);
    let data = register(statement.operand(data));
    let is_half = rest.contains("short") || rest.contains("b16");
    let bytes = if is_half { 2 } else { data.map_or(4, |data| data.count() * 4) };
    let descriptor = if family == "buffer" { register(statement.operand(2)) } else { None };
    // A spill has an address in a vector register only where no scalar one is free for a far offset.
    let is_own_to_thread = register(statement.operand(vector)).is_some()
        && value(vector).as_constant().is_none_or(|offset| offset < 4096);
    let is_narrow = is_half || rest.contains("byte") || rest.contains('8') && !rest.contains("128");
    let is_spill = (is_own_to_thread || is_narrow).then_some(false);
    Some(FrameAccess { descriptor, is_spill, ..FrameAccess::new(direction, address, bytes, data) })
}
