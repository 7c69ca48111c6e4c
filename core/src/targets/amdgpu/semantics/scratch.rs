//! Spill pseudos, and the buffer and scratch instructions that reach a thread's frame.

use std::ops::RangeInclusive;

use super::GpuModel;
use crate::mir::{Instruction, Operand, Operands};
use crate::proof::{CellShape, EffectBuilder, Lanes, MemoryAccess, RegisterCells, Temp, TermOperator};
use crate::targets::amdgpu::registers::{Bank, Register};
use crate::targets::amdgpu::subtarget::Agprs;

const INLINE_CONSTANTS: RangeInclusive<i64> = -16..=64;

impl GpuModel {
    /// `SI_SPILL_V64_SAVE data, slot, base, offset`, where a scalar spill has only the first two.
    pub(super) fn spill_pseudo(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let (class, action) = instruction.opcode().strip_prefix("SI_SPILL_")?.rsplit_once('_')?;
        let saves = matches!(action, "SAVE" | "RESTORE").then_some(action == "SAVE")?;
        let mut operands = instruction.operands().filter(|operand| !operand.is_implicit());
        let (register, slot) = (operands.next()?, operands.next()?.frame_index()?);
        let data = effects.place(&register)?;
        let offset = operands.nth(1).map_or(Some(0), |offset| offset.immediate())?;
        let lanes = match class.as_bytes().first()? {
            b'S' => Lanes::Scalar,
            b'W' => Lanes::All,
            _ => Lanes::Enabled,
        };
        let bits: u32 = class.trim_start_matches(|letter: char| !letter.is_ascii_digit()).parse().ok()?;
        if bits.div_ceil(32) != data.count || data.first.is_vector() == (lanes == Lanes::Scalar) {
            return None;
        }
        if lanes == Lanes::Enabled {
            effects.spills_enabled_lanes();
        }
        let slot = effects.slot(slot);
        let address = effects.offset(slot, offset);
        transfer(
            effects,
            saves.then_some(&register),
            data,
            address,
            MemoryAccess { bytes: if bits == 16 { 2 } else { 4 }, lanes, flavor: 0 },
        );
        Some(())
    }

    /// `BUFFER_STORE_DWORD_OFFEN`, `SCRATCH_LOAD_UBYTE_D16_HI_SADDR` and their kin.
    pub(super) fn scratch_access(
        &self,
        instruction: &Instruction,
        effects: &mut EffectBuilder,
    ) -> Option<()> {
        let (family, name) = instruction.opcode().split_once('_')?;
        let (action, name) = name.trim_end_matches("_t16").split_once('_')?;
        let stores = matches!(action, "LOAD" | "STORE").then_some(action == "STORE")?;
        let modes = ["OFFSET", "OFFEN", "SADDR", "SVS", "ST"];
        let (kind, mode) =
            name.rsplit_once('_').filter(|(_, mode)| modes.contains(mode)).unwrap_or((name, ""));
        let (bytes, dwords) = match kind.trim_end_matches("_HI").trim_end_matches("_D16") {
            "BYTE" | "UBYTE" | "SBYTE" => (1, 1),
            "SHORT" | "USHORT" | "SSHORT" => (2, 1),
            "DWORD" => (4, 1),
            wide => (4, wide.strip_prefix("DWORDX")?.parse().ok()?),
        };
        let mut operands = instruction.operands();
        let data_operand = operands.next()?;
        let data =
            effects.place(&data_operand).filter(|data| data.first.is_vector() && data.count == dwords)?;
        let address = match family {
            "BUFFER" => self.buffer_address(mode, &mut operands, effects)?,
            _ => self.flat_address(mode, &mut operands, effects)?,
        };
        if operands.clone().filter_map(|flag| flag.immediate()).any(|flag| !(0..256).contains(&flag)) {
            return None;
        }
        let flavor = operands
            .filter_map(|flag| flag.immediate())
            .take(3)
            .zip([0, 8, 12])
            .fold(0, |all, (flag, shift)| all | (flag as u16) << shift);
        self.check_data(&data_operand, effects);
        if instruction.names_frame() && self.abi.is_spill(instruction) {
            effects.spills_enabled_lanes();
        }
        let access = MemoryAccess { bytes, lanes: Lanes::Enabled, flavor };
        if bytes == 4 || matches!(data.shape, CellShape::Half { .. }) && kind.starts_with("SHORT") {
            transfer(effects, stores.then_some(&data_operand), data, address, access);
        } else if stores {
            let value = effects.read_word(data, 0);
            let value =
                if kind.ends_with("_HI") { effects.unary(TermOperator::HighHalf, value) } else { value };
            let value = effects.unary(TermOperator::Low(bytes), value);
            effects.store(address, value, access);
        } else {
            let loaded = effects.load(address, access);
            let (value, data) = match kind.strip_prefix("SHORT_D16") {
                Some(high) => (loaded, data.shaped(CellShape::Half { high: !high.is_empty() })),
                None if kind.contains("D16") && data.shape == CellShape::Whole => (
                    effects.function(kind, loaded, loaded),
                    data.shaped(CellShape::Half { high: kind.ends_with("_HI") }),
                ),
                None => (effects.function(kind, loaded, loaded), data),
            };
            effects.write_word(data, 0, value, Lanes::Enabled);
        }
        Some(())
    }

    /// The scalar offset counts the bytes of a whole wave, the others those of one thread.
    fn buffer_address(
        &self,
        mode: &str,
        operands: &mut Operands,
        effects: &mut EffectBuilder,
    ) -> Option<Temp> {
        let vector = match mode {
            "OFFEN" => Some(operands.next()?),
            "OFFSET" => None,
            _ => return None,
        };
        let (resource, scalar, offset) = (operands.next()?, operands.next()?, operands.next()?.immediate()?);
        let names_object = vector.is_some_and(|vector| vector.frame_index().is_some());
        if !names_object && !self.abi.is_scratch_resource(effects.side, &resource) {
            return None;
        }
        self.abi.require_resource(Register::of(&resource), effects);
        check_range(offset, self.subtarget.buffer_offsets(), "offset", effects);
        if let Some(number) = scalar.immediate() {
            check_range(number, INLINE_CONSTANTS, "scalar offset", effects);
        }
        let base = if names_object { effects.constant(0) } else { self.base(&scalar, false, effects)? };
        let mut address =
            effects.with_constant(TermOperator::ShiftRight, base, self.subtarget.wave_size.ilog2().into());
        if let Some(vector) = vector {
            let index = self.base(&vector, true, effects)?;
            address = effects.apply(TermOperator::Add, address, index);
        }
        Some(effects.offset(address, offset))
    }

    fn flat_address(&self, mode: &str, operands: &mut Operands, effects: &mut EffectBuilder) -> Option<Temp> {
        let (banks, exists): (&[bool], _) = match mode {
            "" => (&[true], true),
            "SADDR" => (&[false], true),
            "SVS" => (&[true, false], self.subtarget.scratch_with_both_bases),
            "ST" => (&[], self.subtarget.scratch_without_base),
            _ => return None,
        };
        if !exists || self.subtarget.generation < 9 {
            effects.illegal("This GPU does not have this form of scratch instruction.");
        }
        self.abi.require_flat_scratch(effects);
        let mut address = effects.constant(0);
        for &is_vector in banks {
            let base = self.base(&operands.next()?, is_vector, effects)?;
            address = effects.apply(TermOperator::Add, address, base);
        }
        let offset = operands.next()?.immediate()?;
        check_range(offset, self.subtarget.flat_offsets(), "offset", effects);
        if offset < 0 && self.subtarget.generation == 9 && banks.contains(&false) {
            effects.illegal("On this GPU a negative offset from an SGPR faults.");
        }
        Some(effects.offset(address, offset))
    }

    fn base(&self, operand: &Operand, is_vector: bool, effects: &mut EffectBuilder) -> Option<Temp> {
        if effects.place(operand).is_some_and(|place| place.first.is_vector() != is_vector) {
            effects.illegal(format!(
                "{} is in the wrong register file for this address operand.",
                operand.value
            ));
        }
        effects.operand(operand)
    }

    fn check_data(&self, data: &Operand, effects: &mut EffectBuilder) {
        let Some(register) = Register::of(data) else { return };
        let unified = self.subtarget.agprs == Agprs::Unified;
        if register.bank == Bank::Agpr && !unified {
            effects.illegal("On this GPU a memory instruction cannot reach an AGPR.");
        } else if unified && register.dwords > 1 && register.first % 2 == 1 {
            effects.illegal(format!(
                "On this GPU a tuple must start at an even register, and {} does not.",
                register.short()
            ));
        }
    }
}

fn check_range(number: i64, range: RangeInclusive<i64>, field: &str, effects: &mut EffectBuilder) {
    if !range.contains(&number) {
        effects.illegal(format!(
            "The {field} {number} cannot be encoded: on this GPU the field holds {} to {}.",
            range.start(),
            range.end()
        ));
    }
}

/// Moves `data` to consecutive words of memory if its operand is `stored`, and otherwise from them.
fn transfer(
    effects: &mut EffectBuilder,
    stored: Option<&Operand>,
    data: RegisterCells,
    start: Temp,
    access: MemoryAccess,
) {
    for word in 0..data.count {
        let address = effects.offset(start, 4 * i64::from(word));
        if let Some(operand) = stored {
            let value = effects.read_source(operand, data, word);
            effects.store(address, value, access);
        } else {
            let value = effects.load(address, access);
            effects.write_word(data, word, value, access.lanes);
        }
    }
}
