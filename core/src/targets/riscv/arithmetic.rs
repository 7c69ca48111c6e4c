//! Adds any offset to a register, with 12-bit immediates and a vector length that is known only at run time.

use std::fmt;

use serde::Serialize;

use super::access::{REACH, low_bits};
use super::patch::Patch;
use super::registers::{Register, ZERO};

const SHIFTED_ADDS: [&str; 3] = ["SH1ADD", "SH2ADD", "SH3ADD"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Offset {
    pub bytes: i64,
    /// In vector registers.
    pub vectors: i64,
}

impl Offset {
    pub fn bytes(bytes: i64) -> Self {
        Self { bytes, vectors: 0 }
    }

    pub fn vectors(vectors: i64) -> Self {
        Self { bytes: 0, vectors }
    }
}

impl Patch {
    /// Sets `to` to `from + offset`. Every step on the way is a multiple of `alignment`.
    pub fn add(&mut self, to: Register, from: Register, offset: Offset, alignment: i64) {
        let Offset { bytes, vectors } = match self.subtarget.exact_vector_bytes() {
            Some(each) => Offset::bytes(offset.bytes + offset.vectors * each),
            None => offset,
        };
        let mut from = (from, false);
        if vectors != 0 {
            self.add_vectors(to, from.0, vectors);
            from = (to, true);
        }
        let largest_step = REACH.end - alignment;
        let shift =
            [3, 2].into_iter().find(|shift| bytes % (1 << shift) == 0 && REACH.contains(&(bytes >> shift)));
        match shift {
            _ if bytes == 0 && to == from.0 => {}
            _ if REACH.contains(&bytes) => {
                self.emit("ADDI", to, &[from], bytes);
            }
            _ if bytes > 2 * REACH.start && bytes <= 2 * largest_step => {
                let first = if bytes < 0 { REACH.start } else { largest_step };
                self.emit("ADDI", to, &[from], first);
                self.emit("ADDI", to, &[(to, true)], bytes - first);
            }
            Some(shift) if self.subtarget.has_zba && low_bits(bytes) != 0 => {
                let scaled = self.constant(bytes >> shift);
                self.emit(SHIFTED_ADDS[shift as usize - 1], to, &[(scaled, true), from], "");
            }
            _ => {
                let distance = self.constant(bytes.abs());
                self.emit(if bytes < 0 { "SUB" } else { "ADD" }, to, &[from, (distance, true)], "");
            }
        }
    }

    /// A temporary that holds `number`.
    pub fn constant(&mut self, number: i64) -> Register {
        let to = self.temporary();
        self.set(to, number);
        to
    }

    /// `number` fits in 32 bits.
    pub fn set(&mut self, to: Register, number: i64) {
        let (low, zeros) = (low_bits(number), number.trailing_zeros());
        let high = (number - low) >> 12 & 0xf_ffff;
        if high == 0 {
            self.emit("ADDI", to, &[(ZERO, false)], low);
        } else if low == 0 {
            self.emit("LUI", to, &[], high);
        } else if number == REACH.end && self.subtarget.has_zbs {
            self.emit("BSETI", to, &[(ZERO, false)], zeros);
        } else if (-32..32).contains(&(number >> zeros)) && !self.subtarget.fuses_constants {
            // Both of these have a compressed form.
            self.emit("ADDI", to, &[(ZERO, false)], number >> zeros);
            self.emit("SLLI", to, &[(to, true)], zeros);
        } else {
            let wraps = number - low > i32::MAX.into() && self.subtarget.word == 8;
            self.emit("LUI", to, &[], high);
            self.emit(if wraps { "ADDIW" } else { "ADDI" }, to, &[(to, true)], low);
        }
    }

    /// Sets `to` to the size of `count` vector registers.
    pub fn measure_vectors(&mut self, to: Register, count: i64) {
        self.emit("PseudoReadVLENB", to, &[], "");
        let (zeros, odd) = (count.trailing_zeros(), count >> count.trailing_zeros());
        let shifted_add = [3, 5, 9].iter().position(|&factor| factor == odd && self.subtarget.has_zba);
        if odd == 1 || shifted_add.is_some() {
            if zeros > 0 {
                self.emit("SLLI", to, &[(to, true)], zeros);
            }
            if let Some(at) = shifted_add {
                self.emit(SHIFTED_ADDS[at], to, &[(to, true), (to, false)], "");
            }
        } else if (count - 1).count_ones() == 1 {
            self.combine_with_shifted("ADD", to, (count - 1).ilog2());
        } else if (count + 1).count_ones() == 1 {
            self.combine_with_shifted("SUB", to, (count + 1).ilog2());
        } else if self.subtarget.multiplies {
            let factor = self.constant(count);
            self.emit("MUL", to, &[(to, true), (factor, true)], "");
        } else {
            self.multiply_by_shifting(to, count);
        }
    }

    fn add_vectors(&mut self, to: Register, from: Register, count: i64) {
        let size = if to == from { self.temporary() } else { to };
        if self.subtarget.has_zba && matches!(count, 2 | 4 | 8) {
            self.measure_vectors(size, 1);
            self.emit(SHIFTED_ADDS[count.ilog2() as usize - 1], to, &[(size, true), (from, false)], "");
        } else {
            self.measure_vectors(size, count.abs());
            self.emit(if count < 0 { "SUB" } else { "ADD" }, to, &[(from, false), (size, true)], "");
        }
    }

    fn combine_with_shifted(&mut self, opcode: &'static str, value: Register, bits: u32) {
        let shifted = self.temporary();
        self.emit("SLLI", shifted, &[(value, false)], bits);
        self.emit(opcode, value, &[(shifted, true), (value, true)], "");
    }

    /// `factor` has at least two bits set.
    fn multiply_by_shifting(&mut self, value: Register, factor: i64) {
        let (sum, mut shifted) = (self.temporary(), 0);
        for bit in (0..=factor.ilog2()).filter(|bit| factor >> bit & 1 == 1) {
            if bit > 0 {
                self.emit("SLLI", value, &[(value, true)], bit - shifted);
            }
            shifted = bit;
            if bit == factor.trailing_zeros() {
                self.emit("COPY", sum, &[(value, false)], "");
            } else if bit < factor.ilog2() {
                self.emit("ADD", sum, &[(sum, true), (value, false)], "");
            }
        }
        self.emit("ADD", value, &[(value, true), (sum, true)], "");
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:+}", self.bytes)?;
        if self.vectors == 0 { Ok(()) } else { write!(f, "{:+}×vlenb", self.vectors) }
    }
}
