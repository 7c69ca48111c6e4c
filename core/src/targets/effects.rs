//! The physical registers that one instruction reads and writes.

use crate::isa::{PhysicalRegister, UnitSet};
use crate::mir::{Instruction, OperandKind};

/// A register type that can be read off operands.
pub trait OperandRegister: PhysicalRegister {
    /// Whether LLVM's scavenger for this target takes a debug value for a use.
    const DEBUG_VALUES_READ: bool;

    /// What a name without its `$` covers. A tuple has several parts.
    fn named(name: &str) -> UnitSet<Self>;

    /// What a call with this mask overwrites, of the registers that can be scavenged.
    fn clobbered(mask: &str) -> UnitSet<Self>;
}

#[derive(Clone, Copy)]
pub struct Effects<R: PhysicalRegister> {
    pub read: UnitSet<R>,
    pub written: UnitSet<R>,
}

impl<R: PhysicalRegister> Default for Effects<R> {
    fn default() -> Self {
        Self { read: UnitSet::default(), written: UnitSet::default() }
    }
}

impl<R: OperandRegister> Effects<R> {
    pub fn of(instruction: &Instruction) -> Self {
        let mut effects = Self::default();
        if instruction.is_debug() && !R::DEBUG_VALUES_READ {
            return effects;
        }
        for operand in instruction.operands() {
            match operand.kind {
                OperandKind::Physical(name) if operand.is_def() => effects.written |= R::named(name),
                OperandKind::Physical(name) if !operand.is_undef() => effects.read |= R::named(name),
                OperandKind::RegisterMask(mask) => effects.written |= R::clobbered(mask),
                _ => {}
            }
        }
        effects
    }
}
