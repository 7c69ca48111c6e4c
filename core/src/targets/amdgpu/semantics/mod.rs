//! What AMDGPU's spill code does, for the checker.

mod arithmetic;
mod convention;
mod driver;
mod encoding;
mod progress;
mod rules;
mod scratch;
mod sequences;

use self::convention::Abi;
use super::registers::{Bank, Half, Register};
use super::subtarget::{Agprs, Subtarget};
use super::{ISA, processor};
use crate::mir::{Instruction, Operand};
use crate::proof::{
    AbiRules, CellShape, Choice, EffectBuilder, Lanes, MaskUse, Model, RegisterCell, RegisterCells, Review,
    TermOperator,
};
use crate::targets::{Config, Pair, Semantics};

pub struct AmdgpuSemantics;

struct GpuModel {
    subtarget: Subtarget,
    abi: Abi,
    /// The before function has virtual registers.
    allocates: bool,
}

const BANKS: [Bank; 5] = [Bank::Sgpr, Bank::Vgpr, Bank::Agpr, Bank::Ttmp, Bank::Special];
/// The operand of `S_TRAP` for `llvm.trap`.
const FATAL_TRAP: i64 = 2;
const WIDE_SUMS: [&str; 4] =
    ["V_MAD_U64_U32_e64", "V_MAD_I64_I32_e64", "V_MAD_U64_U32_gfx11_e64", "V_MAD_I64_I32_gfx11_e64"];
const ADDEND: usize = 4;
const SCC: RegisterCell = cell(Register::SCC);

impl Semantics for AmdgpuSemantics {
    fn model(&self, pair: Pair<'_>) -> Result<Box<dyn Model>, String> {
        let subtarget = Subtarget::of(pair.config, pair.before).map_err(|error| error.to_string())?;
        sequences::check(pair)?;
        let allocates = pair.before.code().any(|(_, each)| each.has_virtual_register());
        Ok(Box::new(GpuModel { abi: Abi::read(pair, subtarget)?, subtarget, allocates }))
    }

    fn default_feature(&self, config: &Config) -> Option<&'static str> {
        let usual = Subtarget::named(&config.cpu.value, None, false)?;
        (usual.wave_size == 32 && config.feature("wavefrontsize64") != Some(true))
            .then_some("wavefrontsize32")
    }

    /// Without a frame or accesses to one, GPUs differ only in their waves, their AGPRs and what an instruction can read.
    fn alternatives(&self, pair: Pair<'_>) -> Vec<Config> {
        let accesses_scratch =
            |each: &Instruction| ["BUFFER_", "SCRATCH_"].iter().any(|it| each.opcode().starts_with(it));
        let has_frame = progress::Progress::of(pair).has_frame
            || pair.after.instructions().any(|(_, each)| accesses_scratch(each));
        let likeness = |config: &Config| {
            let gpu = Subtarget::of(config, pair.before).ok()?;
            Some((has_frame.then_some(gpu), gpu.wave_size, gpu.agprs, gpu.generation.clamp(8, 10)))
        };
        let mut seen = vec![likeness(pair.config)];
        let mut configs = Vec::new();
        for config in processor::candidates(pair.before).into_iter().map(|guess| pair.config.assuming(guess))
        {
            let likeness = likeness(&config);
            if !seen.contains(&likeness) {
                seen.push(likeness);
                configs.push(config);
            }
        }
        configs
    }
}

impl Model for GpuModel {
    fn convention(&self) -> AbiRules {
        self.abi.convention.clone()
    }

    /// The table has gfx900's classes, gfx90a's with their aligned tuples, and those of wave32.
    fn variant(&self) -> Option<usize> {
        Some(match self.subtarget {
            Subtarget { agprs: Agprs::Unified, .. } => 1,
            Subtarget { wave_size: 32, .. } => 2,
            _ => 0,
        })
    }

    /// The modifiers ahead of each source of a packed operation choose a word for each half of the result.
    fn unread_words(&self, instruction: &Instruction, operand: usize) -> u64 {
        const CHOICES: i64 = 0b1100;
        const FIRST_CHOICE: i64 = 0b0100;
        if operand == ADDEND && self.is_wide_sum(instruction) {
            return 0b10;
        }
        // A packed move takes one word of each source, by the first choice alone.
        let is_move = instruction.opcode() == "V_PK_MOV_B32";
        let is_packed =
            is_move || matches!(instruction.opcode(), "V_PK_ADD_F32" | "V_PK_MUL_F32" | "V_PK_FMA_F32");
        if !is_packed || operand == 0 {
            return 0;
        }
        match instruction.operand(operand - 1).and_then(|it| it.immediate()).map(|bits| bits & CHOICES) {
            _ if instruction.operand(operand).is_none_or(|it| it.is_implicit()) => 0,
            Some(bits) if is_move && bits & FIRST_CHOICE == 0 => 0b10,
            Some(_) if is_move => 0b01,
            Some(0) => 0b10,
            Some(CHOICES) => 0b01,
            _ => 0,
        }
    }

    fn review(&self, review: &mut Review) {
        self.review_operands(review);
    }

    fn place(&self, operand: &Operand, class: Option<&str>) -> Option<RegisterCells> {
        if let Some(register) = operand.virtual_register() {
            return virtual_place(class?, register.sub_register);
        }
        let Some(mut register) = Register::of(operand) else { return unnumbered_place(operand.physical()?) };
        // An implicit `$exec` or `$vcc` means as much of it as a wave has lanes.
        if operand.is_implicit() && matches!(register, Register::EXEC | Register::VCC) {
            register.dwords = self.subtarget.mask_dwords();
        }
        let shape =
            register.half.map_or(CellShape::Whole, |half| CellShape::Half { high: half == Half::High });
        Some(RegisterCells::cells(cell(register), register.dwords.into()).shaped(shape))
    }

    fn describe(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let opcode = instruction.opcode();
        match opcode {
            "SI_SPILL_S32_TO_VGPR" | "V_WRITELANE_B32" | "SI_RESTORE_S32_FROM_VGPR" | "V_READLANE_B32"
                if instruction.operand(2)?.immediate().is_some() =>
            {
                self.lane_move(instruction, effects)
            }
            "ADJCALLSTACKUP" | "ADJCALLSTACKDOWN" if self.abi.convention.frame.is_some() => {
                let nothing = effects.undefined();
                effects.write(SCC, nothing);
                Some(())
            }
            "WWM_COPY" => effects.copy_lanes(&instruction.operand(0)?, &instruction.operand(1)?, Lanes::All),
            "S_NOP" => instruction.operands().all(|operand| operand.immediate().is_some()).then_some(()),
            _ if self.is_wide_sum(instruction) => wide_sum(instruction, effects),
            _ if opcode.starts_with("SI_SPILL_") => self.spill_pseudo(instruction, effects),
            _ if opcode.starts_with("BUFFER_") || opcode.starts_with("SCRATCH_") => {
                self.scratch_access(instruction, effects)
            }
            _ => self.other(instruction, effects),
        }
    }

    fn survives(&self, mask: &str, cell: RegisterCell) -> Option<bool> {
        self.abi.survives(mask, register(cell))
    }

    fn abridged_mask(&self, shown: &str) -> Option<&'static str> {
        self.abi.abridged_mask(shown)
    }

    fn name(&self, cell: RegisterCell) -> String {
        register(cell).short()
    }
}

/// LLVM uses it for sums of 32 bits too, and then lets the addend's high word die, although the operand names
/// it. That word matters only to the high word of the result, and to the carry.
fn wide_sum(instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
    let (sum, carry, addend) =
        (instruction.operand(0)?, instruction.operand(1)?, instruction.operand(ADDEND)?);
    let [sum, source] = [sum, addend].map(|operand| effects.place(&operand).filter(|place| place.count == 2));
    let (Some(sum), Some(source)) = (sum, source) else {
        effects.unsupported("This sum has no result or addend of two words.");
        return Some(());
    };
    let high = effects.read_source(&addend, source, 1);
    effects.opaque(instruction, Lanes::Enabled);
    let rest = effects.read_word(sum, 1);
    let word = effects.function("the high word of a sum", rest, high);
    effects.write_word(sum, 1, word, Lanes::Enabled);
    if let Some(carry) = effects.place(&carry).filter(|place| place.has_cells()) {
        let high = effects.unary(TermOperator::FirstLane, high);
        for nth in 0..carry.count {
            let rest = effects.read_word(carry, nth);
            let word = effects.function("the carry of a sum", rest, high);
            effects.write_word(carry, nth, word, Lanes::Scalar);
        }
    }
    Some(())
}

impl GpuModel {
    /// Whether it is a `V_MAD_U64_U32` or the like that adds a register, and does not clamp.
    fn is_wide_sum(&self, instruction: &Instruction) -> bool {
        let is_register = |it: Operand| it.physical().is_some() || it.virtual_register().is_some();
        self.allocates
            && WIDE_SUMS.contains(&instruction.opcode())
            && instruction.operand(ADDEND).is_some_and(is_register)
            && instruction.immediate(ADDEND + 1) == Some(0)
    }

    fn lane_move(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let mut operands = instruction.operands();
        let (to, from, lane) = (operands.next()?, operands.next()?, operands.next()?.immediate()?);
        let lanes = i64::from(self.subtarget.wave_size);
        if !(0..lanes).contains(&lane) {
            effects.illegal(format!("There is no lane {lane} in a wave of {lanes}."));
        }
        let writes = matches!(instruction.opcode(), "SI_SPILL_S32_TO_VGPR" | "V_WRITELANE_B32");
        let (vector, scalar) = if writes { (to, from) } else { (from, to) };
        let vector =
            effects.place(&vector).filter(|place| place.first.is_vector() && place.count == 1)?.first;
        if effects.place(&scalar).is_some_and(|place| place.first.is_vector()) {
            return None;
        }
        let lane = lane.rem_euclid(lanes) as u8;
        if !writes {
            let value = effects.read_lane(vector, lane);
            return effects.assign(&scalar, value);
        }
        // The other lanes are those of the tied input, which differs only before register allocation.
        let tied =
            operands.next().filter(|input| !input.is_implicit()).and_then(|input| effects.place(&input));
        if !tied.is_none_or(|input| input.first == vector) {
            return None;
        }
        let value = effects.operand(&scalar)?;
        effects.write_lane(vector, lane, value);
        Some(())
    }

    fn other(&self, instruction: &Instruction, effects: &mut EffectBuilder) -> Option<()> {
        let opcode = instruction.opcode();
        if opcode.starts_with("S_ENDPGM") {
            effects.ends_program();
        } else if opcode.starts_with("S_CBRANCH_EXEC") {
            effects.opaque(instruction, Lanes::Enabled);
            effects.mask_use(MaskUse::Branches);
            return Some(());
        } else if matches!(opcode, "SI_CALL" | "SI_CALL_ISEL") {
            self.abi.require_at_call(effects);
        } else if opcode.starts_with("FLAT_") {
            self.abi.require_at_flat_access(effects);
        } else if opcode == "S_TRAP" && instruction.operand(0)?.immediate() == Some(FATAL_TRAP) {
            effects.opaque(instruction, Lanes::Enabled);
            self.abi.after_fatal_trap(effects);
            return Some(());
        } else if let Some(driver) =
            self.abi.driver.as_ref().filter(|it| it.reads_table(instruction, effects.side))
        {
            return driver.describe_read(instruction, effects);
        } else if sequences::is_indexed(instruction) || opcode.starts_with("V_DUAL_") {
            // The two halves of a dual instruction also need registers of different banks.
            effects.opaque_with(instruction, Lanes::Enabled, Choice::Named);
            return Some(());
        } else if let Some(described) = self.arithmetic(instruction, effects) {
            return described;
        } else if !opcode.contains('_') || opcode == "IMPLICIT_DEF" {
            return None;
        }
        effects.opaque(instruction, if crosses_lanes(opcode) { Lanes::All } else { Lanes::Enabled });
        Some(())
    }
}

/// Whether an instruction's name says that it reads lanes other than its own.
fn crosses_lanes(opcode: &str) -> bool {
    let starts_mark = |at: usize| match opcode.as_bytes()[at..].split_first_chunk() {
        Some((b"LANE" | b"_dpp" | b"MFMA" | b"WMMA", _)) => true,
        Some((b"SWIZ", rest)) => rest.starts_with(b"ZLE"),
        Some((b"PERM", rest)) => rest.starts_with(b"UTE"),
        Some((b"SET_", rest)) => rest.starts_with(b"INACTIVE"),
        _ => false,
    };
    !opcode.starts_with("S_") && (0..opcode.len()).any(starts_mark)
}

/// The cell of a register's first dword.
const fn cell(register: Register) -> RegisterCell {
    let number = (register.bank as u32) << 8 | register.first as u32;
    if matches!(register.bank, Bank::Vgpr | Bank::Agpr) {
        RegisterCell::vector(number)
    } else {
        RegisterCell::scalar(number)
    }
}

fn register(cell: RegisterCell) -> Register {
    let bank = BANKS.into_iter().find(|&bank| bank as u32 == cell.number() >> 8).unwrap_or(Bank::Sgpr);
    Register::new(bank, cell.number() as u16 & 0xff, 1)
}

/// The place of a register that is in none of the banks.
fn unnumbered_place(name: &str) -> Option<RegisterCells> {
    let words = ISA.bits(ISA.register(name)?).unwrap_or(32).div_ceil(32);
    let is_aperture = name.starts_with("src_shared") || name.starts_with("src_private");
    match name {
        _ if name.starts_with("sgpr_null") => Some(RegisterCells { count: words, ..RegisterCells::ZERO }),
        _ if is_aperture => Some(RegisterCells { count: words, ..RegisterCells::CONSTANT }),
        "mode" | "sp_reg" | "fp_reg" | "private_rsrc_reg" | "lds_direct" | "src_pops_exiting_wave_id" => {
            Some(RegisterCells::APART)
        }
        // The rest, such as `src_scc`, are other views of registers that have cells.
        _ => None,
    }
}

fn virtual_place(class: &str, sub_register: Option<&str>) -> Option<RegisterCells> {
    let whole = class_place(class)?;
    let Some(part) = sub_register else { return Some(whole) };
    // A name lists its words, or their halves: `sub2_sub3`, `hi16`, `lo16_hi16_sub1_lo16_sub1_hi16`.
    let (mut halves, mut word) = (Vec::new(), 0);
    let mut names = part.split('_').peekable();
    while let Some(name) = names.next() {
        match name {
            "lo16" => halves.push(2 * word),
            "hi16" => halves.push(2 * word + 1),
            _ => {
                word = name.strip_prefix("sub")?.parse::<u8>().ok()?.into();
                if names.peek().is_none_or(|next| next.starts_with("sub")) {
                    halves.extend([2 * word, 2 * word + 1]);
                }
            }
        }
    }
    let (first, count) = (*halves.first()?, halves.len() as u32);
    if !halves.iter().copied().eq(first..first + count) || first + count > 2 * whole.count {
        return None;
    }
    let place = RegisterCells::cells(whole.first.plus(first / 2), count.div_ceil(2));
    match count {
        1 => Some(place.shaped(CellShape::Half { high: first % 2 == 1 })),
        _ => (first % 2 == 0 && count % 2 == 0).then_some(place),
    }
}

/// A class such as `vreg_64_align2` says its bank and its bits.
fn class_place(class: &str) -> Option<RegisterCells> {
    let bits: u16 =
        class.split('_').find_map(|word| word.parse().ok()).filter(|bits| (16..=1024).contains(bits))?;
    let first = if class.starts_with(['v', 'a']) { RegisterCell::vector(0) } else { RegisterCell::scalar(0) };
    Some(RegisterCells::cells(first, bits.div_ceil(32).into()).shaped(if bits == 16 {
        CellShape::Low(2)
    } else {
        CellShape::Whole
    }))
}
