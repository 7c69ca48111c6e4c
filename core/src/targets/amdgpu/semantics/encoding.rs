//! Whether an instruction's operands fit its encoding on this GPU. LLVM's verifier would say, but a
//! release build does not run it.

use super::Gpu;
use crate::mir::Operand;
use crate::proof::{Effects, Review};
use crate::targets::amdgpu::registers::{Bank, Register};
use crate::targets::amdgpu::subtarget::{Agprs, is_inline};

impl Gpu {
    pub(super) fn review_operands(&self, review: &mut Review) {
        let (opcode, gpu) = (review.instruction.opcode(), self.subtarget);
        for operand in review.operands.clone() {
            let Some(name) = operand.physical() else { continue };
            let register = Register::parse(name);
            let bank = register.map_or(usize::MAX, |register| register.bank as usize);
            if !gpu.has_register(name) || name.starts_with("sgpr_null") && gpu.generation < 10 {
                review.object_to_register(bank, true, format!("This GPU has no register ${name}."));
            } else if register.is_some_and(|it| it.half.is_none() && !self.abi.allows(it)) {
                review.object_to_register(
                    bank,
                    false,
                    format!("${name} is beyond the registers that this function may use."),
                );
            }
            let is_odd = register.is_some_and(|it| {
                matches!(it.bank, Bank::Vgpr | Bank::Agpr) && it.dwords > 1 && it.first % 2 == 1
            });
            if is_odd && gpu.agprs == Agprs::Unified && !operand.is_implicit() && opcode.contains('_') {
                review.doubt(
                    "odd tuple",
                    0,
                    format!("On this GPU a tuple such as ${name} must start at an even register."),
                );
            }
        }
        let holder =
            review.operands.first().and_then(Register::of).filter(|_| opcode == "SI_SPILL_S32_TO_VGPR");
        if let Some(holder) = holder.filter(|&holder| !self.abi.may_hold_lanes(holder)) {
            let sentence =
                format!("{} is not among `wwmReservedRegs`, so a later pass may reuse it.", holder.short());
            review.doubt("holder", usize::from(holder.first), sentence);
        }
        let reads = scalar_reads(review);
        let is_wide_shift = opcode.contains("REV_") && opcode.contains("64_e");
        if opcode.starts_with("V_") && reads > if is_wide_shift { 1 } else { gpu.scalar_reads() } {
            review.doubt(
                "constant bus",
                reads,
                format!("{opcode} may read more SGPRs and literals than this GPU allows."),
            );
        }
    }

    /// What the before function has too is no fault of the lowering.
    pub(super) fn check_sources(&self, opcode: &str, sources: &[Operand], effects: &mut Effects) {
        if effects.is_new
            && let Some(problem) = self.obstacle(opcode, sources, effects)
        {
            effects.illegal(format!("{opcode} cannot be encoded: {problem}."));
        }
    }

    fn obstacle(&self, opcode: &str, sources: &[Operand], effects: &mut Effects) -> Option<&'static str> {
        let (mut literals, mut scalars) = (0, 0);
        for (at, source) in sources.iter().enumerate() {
            let is_scalar = match (source.immediate(), effects.place(source)) {
                (Some(number), _) if !(i32::MIN.into()..=u32::MAX.into()).contains(&number) => {
                    return Some("a constant has more than 32 bits");
                }
                (None, None) => continue,
                (_, place) => place.is_none_or(|place| !place.first.is_vector()),
            };
            if is_scalar && at == 1 && opcode.ends_with("_e32") {
                return Some("its second source must be a VGPR");
            } else if is_scalar && sources[..at].iter().all(|earlier| earlier.value != source.value) {
                literals += usize::from(source.immediate().is_some_and(|number| !is_inline(number)));
                scalars += usize::from(source.immediate().is_none());
            }
        }
        let subtarget = self.subtarget;
        if literals > 1 {
            Some("it has room for one literal")
        } else if literals > 0 && opcode.ends_with("_e64") && !subtarget.has_wide_literals() {
            Some("on this GPU it takes only inline constants, such as −16 to 64")
        } else if opcode.starts_with("V_") && literals + scalars > subtarget.scalar_reads() {
            Some("it reads more SGPRs and literals than this GPU allows")
        } else if opcode.starts_with("V_ADD_U32") && !subtarget.adds_without_carry() {
            Some("this GPU has no vector add without a carry")
        } else {
            None
        }
    }
}

/// How many distinct SGPRs and constants, other than small integers, are among the sources.
fn scalar_reads(review: &Review) -> usize {
    let mut reads = Vec::new();
    for (index, operand) in review.operands.iter().enumerate().filter(|(_, it)| !it.is_def()) {
        let is_source = review.info.and_then(|info| info.operands.get(index)?.class(0)).is_some();
        let counts = match operand.immediate() {
            Some(number) => is_source && !is_inline(number),
            None if operand.is_implicit() => {
                let is_implied = review.info.is_some_and(|info| info.implicit_reads.len() > 1);
                is_implied && matches!(operand.value, "$vcc" | "$vcc_lo" | "$m0")
            }
            None => review.place(operand).is_some_and(|place| place.has_cells() && !place.first.is_vector()),
        };
        if counts && !reads.contains(&operand.value) {
            reads.push(operand.value);
        }
    }
    reads.len()
}
