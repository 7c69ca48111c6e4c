//! What the checker knows of R600. A direct access is a copy. An indirect one may reach any
//! register, so it is an event that both functions must make with the same index and value,
//! and with the same contents in its channel.

use super::{AluMove, CHANNELS, PrivateAccess, R600, REGISTERS};
use crate::mir::{Instruction, Operand};
use crate::proof::{AbiRules, Choice, EffectBuilder, Model, RegisterCell, RegisterCells, Temp};
use crate::targets::{Pair, Semantics};

const ADDRESS_REGISTER: RegisterCell = RegisterCell::scalar(0);

impl Semantics for R600 {
    fn model(&self, pair: Pair<'_>) -> Result<Box<dyn Model>, String> {
        if pair.after.instructions().any(|(id, _)| pair.after.is_bundled(id)) && !pair.is_unchanged() {
            return Err(
                "The instructions of a bundle run at once, and the checker takes them in turn.".to_owned()
            );
        }
        Ok(Box::new(R600))
    }
}

impl Model for R600 {
    fn convention(&self) -> AbiRules {
        AbiRules { word_bytes: 4, ..AbiRules::default() }
    }

    fn variant(&self) -> Option<usize> {
        None
    }

    fn place(&self, register: &Operand, _: Option<&str>) -> Option<RegisterCells> {
        // `v0123_x` is one channel of several registers.
        register.physical().filter(|name| !name.starts_with("v0") && !name.starts_with("v2")).map(place)
    }

    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        if PrivateAccess::is_one(instruction) {
            let PrivateAccess { is_load, value, offset, index, channel, .. } =
                PrivateAccess::read(instruction)?;
            let word = format!("t{index}_{}", CHANNELS.get(usize::try_from(channel).ok()?)?);
            return match offset {
                None if is_load => copy(value, &word, effects),
                None => copy(&word, value, effects),
                Some(offset) => indirect(is_load, value, &word, read(offset, effects)?, effects),
            };
        }
        let opcode = Some(instruction.opcode()).filter(|opcode| matches!(*opcode, "MOV" | "MOVA_INT_eg"))?;
        let AluMove { to, from, writes, relative_to, relative_from, .. } = AluMove::read(instruction)?;
        match (opcode, writes, relative_to, relative_from) {
            ("MOVA_INT_eg", false, false, false) => copy("ar_x", from, effects),
            ("MOV", true, false, false) => copy(to, from, effects),
            ("MOV", true, true, false) | ("MOV", true, false, true) => {
                let (value, base) = if relative_from { (to, from) } else { (from, to) };
                let offset = effects.read(ADDRESS_REGISTER);
                indirect(relative_from, value, &base.replacen("addr", "t", 1), offset, effects)
            }
            _ => None,
        }
    }

    fn survives(&self, _: &str, _: RegisterCell) -> Option<bool> {
        None
    }

    fn name(&self, cell: RegisterCell) -> String {
        match cell.number().checked_sub(1) {
            Some(number) => format!("$t{}_{}", number / 4, CHANNELS[number as usize % 4]),
            None => "$ar_x".to_owned(),
        }
    }
}

/// `t3_y` is one cell, and `t3_xy` and `t3_xyzw` are runs of them.
fn place(name: &str) -> RegisterCells {
    let channels = || {
        let (number, channels) = name.strip_prefix('t')?.split_once('_')?;
        if channels.is_empty() {
            return None;
        }
        let (number, first) = (number.parse::<u8>().ok()?, "xyzw".find(channels)?);
        Some(RegisterCells::cells(
            RegisterCell::scalar(1 + 4 * u32::from(number) + first as u32),
            channels.len() as u32,
        ))
    };
    match name {
        "ar_x" => RegisterCells::cell(ADDRESS_REGISTER),
        "zero" | "half" | "one" | "one_int" | "neg_half" | "neg_one" => RegisterCells::CONSTANT,
        _ => channels().unwrap_or(RegisterCells::APART),
    }
}

fn read(name: &str, effects: &mut EffectBuilder) -> Option<Temp> {
    effects.operand(&Operand::parse(&format!("${name}")))
}

fn copy(to: &str, from: &str, effects: &mut EffectBuilder) -> Option<()> {
    let value = read(from, effects)?;
    effects.assign(&Operand::parse(&format!("${to}")), value)
}

fn indirect(is_load: bool, value: &str, base: &str, offset: Temp, effects: &mut EffectBuilder) -> Option<()> {
    let channel = CHANNELS.iter().position(|channel| base.ends_with(channel))? as u32;
    let memory = || (0..REGISTERS as u32).map(|number| RegisterCell::scalar(1 + 4 * number + channel));
    effects.observe(offset);
    for cell in memory() {
        let word = effects.read(cell);
        effects.observe(word);
    }
    if is_load {
        effects.event(&format!("load {base}"));
        effects.define(Some(place(value)).filter(|place| place.has_cells())?, Choice::Free);
    } else {
        let value = read(value, effects)?;
        effects.observe(value);
        effects.event(&format!("store {base}"));
        memory().for_each(|cell| effects.define(RegisterCells::cell(cell), Choice::Free));
    }
    Some(())
}
