//! How the driver that starts a kernel or shader tells it where its scratch memory is.

use super::cell;
use crate::mir::{Function, Instruction};
use crate::proof::{EffectBuilder, Lanes, Side, Temp, TermOperator};
use crate::targets::Pair;
use crate::targets::amdgpu::abi::{preloads_resource, table_address_high};
use crate::targets::amdgpu::machine::argument;
use crate::targets::amdgpu::registers::Register;
use crate::targets::amdgpu::subtarget::Subtarget;

/// With these a prologue reads the driver's tables. Elsewhere they are opaque.
const TABLE_READS: [&str; 3] = ["S_GETPC_B64_pseudo", "S_LOAD_DWORDX2_IMM", "S_LOAD_DWORDX4_IMM"];
const CODE_ADDRESS_HIGH: &str = "the code's high address";

pub struct Driver {
    subtarget: Subtarget,
    resource: DriverSource,
    flat_base: Option<DriverSource>,
    /// All waves get the same addresses, and each adds this.
    wave_offset: Option<Register>,
    /// The last word of a resource that the prologue builds.
    format: u32,
    table_reads: Vec<Instruction>,
}

#[derive(Clone, Copy)]
enum DriverSource {
    Registers(Register),
    /// PAL passes the low half of a table's address. The high half is fixed, or else the code's own.
    Table {
        low: Register,
        high: Option<u32>,
        offset: i64,
    },
    /// Mesa passes a graphics shader a pointer to the address.
    Pointer(Register),
    Relocations,
}

impl Driver {
    pub fn read(Pair { before, after, config }: Pair, subtarget: Subtarget) -> Self {
        let named = |name, dwords| {
            argument(after, name)
                .or_else(|| argument(before, name))
                .filter(|register| register.dwords == dwords)
        };
        let (triple, is) = (&config.triple.value, |convention| config.definition.has(convention));
        let is_merged = subtarget.generation >= 9 && (is("amdgpu_hs") || is("amdgpu_gs"));
        let table = triple.contains("amdpal").then(|| DriverSource::Table {
            low: Register::sgpr(if is_merged { 8 } else { 0 }),
            high: table_address_high(config),
            offset: if is("amdgpu_cs") { 16 } else { 0 },
        });
        let built = match named("implicitBufferPtr", 2) {
            Some(address) if is("amdgpu_cs") || is("amdgpu_kernel") => DriverSource::Registers(address),
            Some(pointer) => DriverSource::Pointer(pointer),
            None => DriverSource::Relocations,
        };
        let preloaded = if preloads_resource(config) { named("privateSegmentBuffer", 4) } else { None };
        let resource = table.or(preloaded.map(DriverSource::Registers)).unwrap_or(built);
        let flat_init = named("flatScratchInit", 2).map(DriverSource::Registers);
        let reads_tables = matches!(resource, DriverSource::Table { .. } | DriverSource::Pointer(_));
        Self {
            subtarget,
            resource,
            flat_base: if subtarget.flat_scratch || flat_init.is_some() { table.or(flat_init) } else { None },
            wave_offset: named("privateSegmentWaveByteOffset", 1),
            format: subtarget.resource_format(triple.contains("amdhsa")),
            table_reads: if reads_tables { added_table_reads(before, after) } else { Vec::new() },
        }
    }

    pub fn gives_flat_base(&self) -> bool {
        self.flat_base.is_some()
    }

    /// The words that the scratch resource must have.
    pub fn resource(&self, effects: &mut EffectBuilder) -> Option<[Temp; 4]> {
        let mut words = self.resource.words(effects);
        match self.resource {
            DriverSource::Registers(Register { dwords: 4, .. }) => {}
            // PAL's resource has the stride of wave64, which one bit halves.
            DriverSource::Table { .. } if self.subtarget.wave_size == 32 => {
                words[3] = effects.with_constant(TermOperator::And, words[3], !(1 << 21));
            }
            DriverSource::Table { .. } => {}
            _ => (words[2], words[3]) = (effects.constant(-1), effects.constant(self.format.into())),
        }
        [words[0], words[1]] = self.plus_wave_offset(words[0], words[1], effects)?;
        Some(words)
    }

    /// The words that the flat-scratch base must have.
    pub fn flat_base(&self, effects: &mut EffectBuilder) -> Option<[Temp; 2]> {
        let source = self.flat_base?;
        let [low, mut high, ..] = source.words(effects);
        if matches!(source, DriverSource::Table { .. }) {
            high = effects.with_constant(TermOperator::And, high, 0xffff);
        }
        let sum = self.plus_wave_offset(low, high, effects)?;
        Some(match self.subtarget.generation {
            // Before gfx9 the pair is a size, and an offset in units of 256 bytes.
            ..9 => [high, effects.with_constant(TermOperator::ShiftRight, sum[0], 8)],
            _ => sum,
        })
    }

    pub fn reads_table(&self, instruction: &Instruction, side: Side) -> bool {
        side == Side::After && self.table_reads.contains(instruction)
    }

    /// The tables do not change while the function runs, so a load from one depends only on its address.
    pub fn describe_read(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let mut operands = instruction.operands();
        let to = effects.place(&operands.next()?).filter(|to| !to.first.is_vector())?;
        let words = match operands.next() {
            None => ["the code's low address", CODE_ADDRESS_HIGH, "", ""].map(|name| effects.symbol(name)),
            Some(address) => {
                let address = effects.place(&address).filter(|it| it.count == 2 && !it.first.is_vector())?;
                let [low, high] = [0, 1].map(|word| effects.read_word(address, word));
                let unit = if self.subtarget.generation < 8 { 4 } else { 1 };
                fetch(low, high, operands.next()?.immediate()?.checked_mul(unit)?, effects)
            }
        };
        if to.count != if instruction.opcode().contains("X4") { 4 } else { 2 } {
            return None;
        }
        (0..to.count).zip(words).for_each(|(word, value)| effects.write_word(to, word, value, Lanes::Scalar));
        Some(())
    }

    fn plus_wave_offset(&self, low: Temp, high: Temp, effects: &mut EffectBuilder) -> Option<[Temp; 2]> {
        let offset = effects.on_entry(cell(self.wave_offset?));
        let carry = effects.carry("carry", low, offset);
        Some([
            effects.apply(TermOperator::Add, low, offset),
            effects.apply(TermOperator::AddCarry, high, carry),
        ])
    }
}

impl DriverSource {
    /// Of a source that has only an address, the first two count.
    fn words(self, effects: &mut EffectBuilder) -> [Temp; 4] {
        match self {
            Self::Registers(first) => {
                [0, 1, 2, 3].map(|word| effects.on_entry(cell(first.dword(word % first.dwords))))
            }
            Self::Table { low, high, offset } => {
                let high = match high {
                    Some(number) => effects.constant(number.into()),
                    None => effects.symbol(CODE_ADDRESS_HIGH),
                };
                fetch(effects.on_entry(cell(low)), high, offset, effects)
            }
            Self::Pointer(pointer) => {
                let [low, high, ..] = Self::Registers(pointer).words(effects);
                fetch(low, high, 0, effects)
            }
            Self::Relocations => {
                [0, 1, 0, 1].map(|word| effects.symbol(&format!("&SCRATCH_RSRC_DWORD{word}")))
            }
        }
    }
}

fn fetch(low: Temp, high: Temp, offset: i64, effects: &mut EffectBuilder) -> [Temp; 4] {
    let table = effects.apply(TermOperator::Pair, low, high);
    let start = effects.offset(table, offset);
    [0, 4, 8, 12].map(|bytes| {
        let address = effects.offset(start, bytes);
        effects.unary(TermOperator::Fetch, address)
    })
}

/// The prologue comes first, so of the entry block's [`TABLE_READS`] it has those that are too many.
fn added_table_reads(before: &Function, after: &Function) -> Vec<Instruction> {
    let [old, mut new] = [before, after].map(|function| -> Vec<_> {
        let code = function.blocks().iter().take(1).flat_map(|entry| function.instructions_in(entry));
        code.filter(|(_, each)| TABLE_READS.contains(&each.opcode())).map(|(_, each)| each.clone()).collect()
    });
    new.truncate(new.len().saturating_sub(old.len()));
    new
}
