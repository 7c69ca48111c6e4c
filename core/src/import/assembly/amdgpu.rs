//! AMDGPU's assembly language.

use super::accesses::{Effects, Value, Values};
use super::statement::{Line, Statement, immediate};
use crate::flow::Control;
use crate::input::is_amdgpu_mnemonic;
use crate::report::{Direction, Units};
use crate::targets::amdgpu::subtarget::Subtarget;

/// Spellings that first appear with a GPU, newest first.
const TELLTALES: [(&str, &[&str]); 8] = [
    ("gfx1201", &["s_wait_kmcnt", "s_wait_loadcnt"]),
    ("gfx1100", &["s_delay_alu", "s_load_b", "_store_b32", "_load_b32"]),
    ("gfx1030", &["wavefront_size32", "s_clause", "_nc_u32", "saveexec_b32"]),
    ("gfx942", &["amdhsa_enable_private_segment", "scratch_load", "scratch_store"]),
    ("gfx90a", &["; AccumOffset"]),
    ("gfx908", &["; NumAgprs", "v_accvgpr"]),
    ("gfx900", &["global_load", "global_store", "v_add_co_u32"]),
    ("gfx803", &["v_add_u32"]),
];

/// The GPU, if this is AMDGPU assembly. `code` is its first function.
pub(super) fn identify(text: &str, code: &str, notes: &mut Vec<String>) -> Option<(Subtarget, String)> {
    let after = |key: &str| {
        Some(
            text[memchr::memmem::find(text.as_bytes(), key.as_bytes())? + key.len()..].lines().next()?.trim(),
        )
    };
    let first = code.lines().map(Line::new).find(|line| line.is_instruction())?;
    if !is_amdgpu_mnemonic(Statement::new(first.code).mnemonic) {
        return None;
    }
    let wave_size = match (after(".amdhsa_wavefront_size32"), after(".wavefront_size:")) {
        (Some("1"), _) | (None, Some("32")) => Some(32),
        (Some(_), _) | (None, Some(_)) => Some(64),
        (None, None) => text.contains("saveexec_b64").then_some(64),
    };
    let named = |cpu: &str| Some((Subtarget::named(cpu, wave_size, false)?, cpu.to_owned()));
    let declared = after(".amdgcn_target")
        .and_then(|target| target[target.find("gfx")?..].split([':', '"', '+']).next());
    // Without `-mcpu`, llc declares its default GPU whatever each function was compiled for.
    if let Some(found) = declared.and_then(named).filter(|(gpu, _)| gpu.generation > 7) {
        return Some(found);
    }
    let told =
        TELLTALES.iter().find(|(_, words)| words.iter().any(|word| text.contains(word))).map(|&(cpu, _)| cpu);
    let cpu = told.or(declared.filter(|cpu| named(cpu).is_some())).unwrap_or("gfx900");
    match declared {
        Some(declared) if declared == cpu => {}
        Some(declared) => notes.push(format!(
            "The file declares {declared}, but its instructions are like those of {cpu}, which is assumed."
        )),
        None => notes.push(format!("The file names no GPU, so {cpu} is assumed from its instructions.")),
    }
    named(cpu)
}

pub(super) fn control(code: &str) -> Control {
    match code.split([' ', '\t']).next().unwrap_or(code) {
        "s_endpgm" | "s_setpc_b64" | "s_set_pc_i64" => Control::Return,
        "s_branch" => Control::Jump,
        branch if branch.starts_with("s_cbranch") => Control::Terminator,
        _ => Control::Continues,
    }
}

pub(super) fn effects(code: &str, gpu: &Subtarget, values: &Values) -> Effects {
    let mut effects = Effects::default();
    // A dual-issue instruction is two, joined by `::`.
    for half in code.split(" :: ") {
        let statement = Statement::new(half);
        let results = result_count(&statement, half);
        let keeps = [
            "mac_",
            "writelane",
            "addk",
            "mulk",
            "d16",
            "cmov",
            "c_f32_",
            "c_i32_i",
            "_dpp",
            "buffer_atomic",
            "swap_b",
            "bitset",
        ];
        let keeps_result =
            keeps.iter().any(|word| statement.mnemonic.contains(word)) || half.contains("PRESERVE");
        for (index, operand) in statement.operands.iter().enumerate() {
            let Some(units) = register(operand) else { continue };
            if index < results {
                effects.writes.push(units);
            }
            if index >= results || keeps_result || operand.ends_with(".l") || operand.ends_with(".h") {
                effects.reads.push(units);
            }
        }
        effects.is_barrier |= statement.operand(0).starts_with("exec")
            || statement.mnemonic.contains("saveexec")
            || statement.is_any(&["s_swappc", "s_call", "v_cmpx", "v_swap", "s_set_gpr_idx", "v_movrel"]);
        effects.assignment = assignment(&statement, values);
        effects.memory.extend(scratch_access(&statement, half, gpu, values));
        let [to, from] = [0, 1].map(|index| register(statement.operand(index)));
        let lane = immediate(statement.operand(2)).filter(|lane| (0..64).contains(lane));
        match (statement.mnemonic, lane) {
            ("v_writelane_b32", Some(lane)) if immediate(statement.operand(1)).is_none() => {
                effects.lane = to.map(|lanes| (Direction::Store, lanes, lane, from));
            }
            ("v_readlane_b32", Some(lane)) => {
                effects.lane = from.map(|lanes| (Direction::Reload, lanes, lane, to))
            }
            _ if statement.is_any(&["v_mov_b32", "v_accvgpr_"]) => effects.copy = to.zip(from),
            _ => {}
        }
    }
    effects
}

/// Reads `v3`, `s[4:7]`, `-|v2|` or `s33 offset:4`.
fn register(operand: &str) -> Option<Units> {
    let name = operand.trim_start_matches(['-', '|']);
    let name =
        ["abs(", "neg(", "sext("].iter().find_map(|modifier| name.strip_prefix(modifier)).unwrap_or(name);
    let class = ['s', 'v', 'a'].iter().position(|&prefix| name.starts_with(prefix))?;
    let (first, last) = match name[1..].strip_prefix('[') {
        Some(range) => range.split(']').next()?.split_once(':')?,
        None => name[1..].split([' ', '|', ')', '.']).next().map(|number| (number, number))?,
    };
    let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
    Units::physical(class, first, last.checked_sub(first)?.checked_add(1)?)
}

/// How many of the leading operands an instruction writes.
fn result_count(statement: &Statement, code: &str) -> usize {
    let has = |words: &[&str]| words.iter().any(|word| statement.mnemonic.contains(word));
    let returns = || [" glc", " sc0", "ATOMIC_RETURN"].iter().any(|word| code.contains(word));
    let writes_nothing = statement.is_any(&["s_cmp", "s_bitcmp", "s_set", "s_wait", "s_sendmsg", "exp"])
        || has(&["store", "_lds"])
        || code.ends_with(" lds")
        || has(&["atomic"]) && !returns()
        || statement.is_any(&["ds_"]) && !has(&["read", "load", "rtn", "permute", "swizzle"])
        || statement.is_any(&["v_cmpx"]) && statement.operands.len() < 3;
    let has_carry = statement.is_any(&["v_"])
        && has(&["_co_", "addc", "subb", "div_scale", "mad_u64", "mad_i64", "swap_b"]);
    if writes_nothing { 0 } else { 1 + usize::from(has_carry) }
}

fn assignment(statement: &Statement, values: &Values) -> Option<(Units, Value)> {
    let value = |index| values.operand(statement.operand(index), register(statement.operand(index)));
    let shifted = |value: Value, by: Value| Value { offset: value.offset >> (by.offset & 31), ..value };
    // The operands of `s_movk` and `s_addk` are 16 bits wide, and printed unsigned.
    let short = || value(1).map(|value| Value::constant((value.offset as i16).into()));
    let value = match statement.mnemonic.trim_end_matches("_e32").trim_end_matches("_e64") {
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

fn scratch_access(
    statement: &Statement,
    code: &str,
    gpu: &Subtarget,
    values: &Values,
) -> Option<(Direction, Value, u32, Option<Units>)> {
    let (family, rest) = statement.mnemonic.split_once('_')?;
    // Which operands are the data, the vector address and the scalar address.
    let (direction, [data, vector, scalar], scale) = match (family, rest.split('_').next()?) {
        ("buffer", "store") => (Direction::Store, [0, 1, 3], gpu.wave_size),
        ("buffer", "load") => (Direction::Reload, [0, 1, 3], gpu.wave_size),
        ("scratch", "store") => (Direction::Store, [1, 0, 2], 1),
        ("scratch", "load") => (Direction::Reload, [0, 1, 2], 1),
        _ => return None,
    };
    // `off` and `null` add nothing.
    let value = |index| {
        let operand = statement.operand(index).split(' ').next().unwrap_or_default();
        values.operand(operand, register(operand)).unwrap_or(Value::constant(0))
    };
    let offset =
        code.split_once("offset:").and_then(|(_, rest)| immediate(rest.split(' ').next()?)).unwrap_or(0);
    let scalar = Value { offset: value(scalar).offset / i64::from(scale), ..value(scalar) };
    let address = scalar.plus(value(vector)).unwrap_or(value(vector)).plus(Value::constant(offset))?;
    let data = register(statement.operand(data));
    let is_half = rest.contains("short") || rest.contains("b16");
    Some((direction, address, if is_half { 2 } else { data.map_or(4, |data| data.count * 4) }, data))
}
