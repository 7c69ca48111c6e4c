//! What the checker knows of AArch64: loads and stores with an immediate offset, additions of an
//! immediate, and the rounding of the stack pointer.

use super::Aarch64;
use super::access::{Access, Mode};
use super::convention::Convention as Calls;
use super::registers::Register;
use super::survey::STACK_ALIGNMENT;
use super::{has_frame, support};
use crate::check::{
    self, Base, Cell, Convention, Effects, Frame, Lanes, Model, Operator, Pair, Place, Semantics,
};
use crate::check::{Shape, Side};
use crate::mir::{Instruction, ObjectKind, Operand};
use crate::targets::shared::align;

/// The general registers have one cell each, and the vector registers that follow have two.
const FIRST_VECTOR: u32 = 32;
const WORD_BYTES: i64 = 8;

struct Aarch64Model {
    convention: Convention,
    /// Whether the markers around a call stand for real moves of the stack pointer.
    is_dynamic: bool,
}

impl Semantics for Aarch64 {
    fn model(&self, Pair { before, after, config }: Pair<'_>) -> Result<Box<dyn Model>, String> {
        support::check_function(before, config)
            .map_err(|error| format!("The checker does not know {}.", error.message))?;
        let probes = |each: &Instruction| {
            each.opcode().starts_with("PROBED_") || each.text().starts_with("frame-setup STRXui $xzr, $sp")
        };
        if after.instructions().any(|(_, each)| probes(each)) {
            return Err("The checker does not know stack probes.".to_owned());
        }
        let number = |key| after.properties().number(key).unwrap_or(0).clamp(0, support::MAX_BYTES);
        let is_dynamic = before.frame().objects().any(|object| object.kind == ObjectKind::VariableSized);
        let laid_out_before = has_frame(before);
        let says_unlowered = after.properties().text("frameInfo.isCalleeSavedInfoValid") == Some("false");
        if says_unlowered && !has_frame(after) {
            // Before `prologepilog` nothing has an address, and the caller is owed nothing yet.
            let convention = Convention { word_bytes: WORD_BYTES as u8, ..Convention::default() };
            return Ok(Box::new(Aarch64Model { convention, is_dynamic: false }));
        }
        let is_realigned = after.instructions().any(|(_, each)| realigns(each));
        let size = match number("frameInfo.stackSize") {
            0 if laid_out_before => support::MAX_BYTES,
            size => size,
        };
        let frame = Frame {
            grows_up: false,
            size,
            starts_at_zero: false,
            realigned_bias: is_realigned.then_some(size),
            red_zone: 0,
            outgoing: if is_dynamic { 0 } else { number("frameInfo.maxCallFrameSize") },
            laid_out_before,
            body_stack_pointer: if is_realigned { (Base::Realigned, 0) } else { (Base::Origin, -size) },
        };
        let withheld =
            |register: &Register| config.feature(&format!("reserve-{}", register.name())) == Some(true);
        let preserved = Calls::of_function(&config.definition).preserved().filter(|own| !withheld(own));
        let convention = Convention {
            word_bytes: WORD_BYTES as u8,
            stack_pointer: Some(cell(Register::SP)),
            frame: Some(frame),
            preserved: preserved.chain([Register::SP]).flat_map(cells).collect(),
            return_address: vec![cell(Register::LR)],
            set_up_by_prologue: Vec::from_iter(
                (before.properties().flag("frameInfo.isFrameAddressTaken") && !laid_out_before)
                    .then(|| cell(Register::FP)),
            ),
            ..Convention::default()
        };
        Ok(Box::new(Aarch64Model { convention, is_dynamic }))
    }
}

impl Model for Aarch64Model {
    fn convention(&self) -> Convention {
        self.convention.clone()
    }

    fn place(&self, _: Side, register: &Operand) -> Option<Place> {
        let name = register.physical()?;
        let mut parts = Register::parts(name);
        let Some(first) = parts.next() else {
            return match name.as_bytes() {
                b"xzr" | b"wzr" => Some(Place::ZERO),
                [b'z' | b'p', b'0'..=b'9', ..] => None,
                _ => Some(Place::APART),
            };
        };
        let stride = if first.is_general() { 1 } else { 2 };
        match (parts.count() as u32, first.bytes()) {
            (0, 16) => Some(Place::cells(cell(first), 2)),
            (0, WORD_BYTES) => Some(Place::cell(cell(first)).clearing(stride - 1)),
            (0, bytes) => Some(Place::cell(cell(first)).shaped(Shape::Low(bytes as u8)).clearing(stride - 1)),
            // A tuple is taken to cover its registers whole, unless it wraps round from the last to the first.
            (more, _) => {
                (u32::from(first.number) + more < 32).then(|| Place::cells(cell(first), stride * (more + 1)))
            }
        }
    }

    fn describe(&self, instruction: &Instruction, effects: &mut Effects) -> Option<()> {
        let (opcode, mut operands) = (instruction.opcode(), instruction.operands());
        match opcode {
            "ADDXri" | "SUBXri" => {
                let (to, from) = (operands.next()?, effects.operand(&operands.next()?)?);
                let (amount, shift) = (operands.next()?.immediate()?, operands.next()?.immediate()?);
                if !(0..4096).contains(&amount) || !matches!(shift, 0 | 12) {
                    effects.illegal(format!("{opcode} takes 0 to 4095, shifted by 0 or 12."));
                }
                let bytes = amount.checked_shl(shift.try_into().ok()?)?;
                let sum = effects.offset(from, if opcode == "SUBXri" { bytes.wrapping_neg() } else { bytes });
                effects.assign(&to, sum)
            }
            "ANDXri" if realigns(instruction) => {
                let (to, from) = (operands.next()?, effects.operand(&operands.next()?)?);
                let rounded =
                    effects.with_constant(Operator::And, from, wide_mask(operands.next()?.immediate()?)?);
                effects.assign(&to, rounded)
            }
            "ADJCALLSTACKDOWN" | "ADJCALLSTACKUP" if self.is_dynamic => {
                let bytes = align(super::survey::call_bytes(instruction, 0).ok()?, STACK_ALIGNMENT);
                let old = effects.read(cell(Register::SP));
                let new = effects.offset(old, if opcode.ends_with("DOWN") { -bytes } else { bytes });
                effects.write(cell(Register::SP), new);
                Some(())
            }
            "ADJCALLSTACKDOWN" | "ADJCALLSTACKUP" => Some(()),
            _ => transfer(instruction, Access::parse(opcode)?, effects),
        }
    }

    fn survives(&self, mask: &str, cell: Cell) -> Option<bool> {
        let register = register(cell);
        let returns_this = mask.ends_with("thisreturn") && register == Register::x(0);
        Some(
            register == Register::SP
                || !mask.is_empty() && (returns_this || Calls::of_mask(mask)?.preserves(register)),
        )
    }

    /// A log sorts registers by name, so it shows the vector ones that a call keeps.
    fn abridged_mask(&self, shown: &str) -> Option<&'static str> {
        let is_usual =
            shown.starts_with("$fp $lr ") && shown.contains("r $b8 $b9 $b10 $b11 $b12 $b13 $b14 $b15 $d8 ");
        is_usual.then_some("csr_aarch64_aapcs")
    }

    fn name(&self, cell: Cell) -> String {
        match register(cell) {
            register @ Register { view: 'q', .. } => format!("the top half of {register}"),
            register => register.to_string(),
        }
    }
}

fn transfer(instruction: &Instruction, access: Access, effects: &mut Effects) -> Option<()> {
    let operands: Vec<_> = instruction.operands().take(access.base_operand() + 2).collect();
    let (data, &[base, immediate]) = operands.split_at_checked(access.base_operand())? else { return None };
    let (moved, registers) = data.split_at(usize::from(access.writes_back()));
    let (immediate, [lowest, highest]) = (immediate.immediate()?, access.reach());
    let bytes = immediate.checked_mul(access.scale())?;
    if !access.immediates().contains(&immediate) {
        effects.illegal(format!(
            "{access} can encode {lowest} to {highest} bytes, so {bytes} would become another number."
        ));
    }
    let start = effects.operand(&base)?;
    let end = effects.offset(start, bytes);
    let address = if access.mode == Mode::PostIndexed { start } else { end };
    if access.is_prefetch() {
        effects.observe(address);
        effects.event(&format!("prefetch {}", registers[0].value));
        return Some(());
    }
    if access.mode == Mode::PreIndexed {
        effects.assign(&moved[0], end)?;
    }
    let word = check::Access::scalar(access.bytes.min(WORD_BYTES) as u8);
    let is_signed = access.data.len() > 1 && access.data.starts_with('S');
    let mut at = 0;
    for register in registers {
        let place = effects
            .place(register)
            .filter(|place| i64::from(place.count) == (access.bytes / WORD_BYTES).max(1))?;
        for part in 0..place.count {
            let address = effects.offset(address, at);
            at += i64::from(word.bytes);
            if access.is_load {
                let loaded = effects.load(address, word);
                let loaded = effects.unary(Operator::Low(word.bytes), loaded);
                let value = if is_signed { effects.function(access.data, loaded, loaded) } else { loaded };
                effects.write_word(place, part, value, Lanes::Scalar);
            } else {
                let value =
                    if register.is_undef() { effects.undefined() } else { effects.read_word(place, part) };
                effects.store(address, value, word);
            }
        }
    }
    if access.mode == Mode::PostIndexed {
        effects.assign(&moved[0], end)?;
    }
    Some(())
}

/// A logical immediate whose pattern is 64 bits long: a run of ones, rotated right.
fn wide_mask(encoded: i64) -> Option<i64> {
    let (rotation, ones) = ((encoded >> 6 & 63) as u32, (encoded & 63) as u32 + 1);
    (encoded >> 12 == 1).then(|| (u64::MAX >> (64 - ones)).rotate_right(rotation).cast_signed())
}

fn cell(register: Register) -> Cell {
    let number = u32::from(register.number);
    Cell::scalar(if register.is_general() { number } else { FIRST_VECTOR + 2 * number })
}

fn cells(register: Register) -> impl Iterator<Item = Cell> {
    (0..(register.bytes() / WORD_BYTES) as u32).map(move |word| cell(register).plus(word))
}

/// The narrowest view that covers a cell.
fn register(cell: Cell) -> Register {
    match cell.number().checked_sub(FIRST_VECTOR) {
        None => Register::x(cell.number() as u8),
        Some(word) => Register { view: if word % 2 == 0 { 'd' } else { 'q' }, number: (word / 2) as u8 },
    }
}

/// Only a prologue rounds the stack pointer in place. LLVM 17 and older do not mark that `frame-setup`.
fn realigns(instruction: &Instruction) -> bool {
    instruction.opcode() == "ANDXri" && instruction.definitions().any(|to| to.value == "$sp")
}
