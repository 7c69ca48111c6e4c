//! The rules for operands that LLVM's table does not have: they depend on the GPU, or on the function.

use super::GpuModel;
use crate::mir::Operand;
use crate::proof::Review;
use crate::targets::amdgpu::abi::RETURN_ADDRESS;
use crate::targets::amdgpu::registers::{Bank, Register};
use crate::targets::amdgpu::subtarget::{Agprs, is_inline};

impl GpuModel {
    pub(super) fn review_operands(&self, review: &mut Review) {
        for operand in review.operands.clone() {
            self.review_register(&operand, review);
        }
        let opcode = review.instruction.opcode();
        if let Some(problem) = self.opcode_problem(review) {
            review.reject("opcode", 0, format!("{opcode} {problem}."));
        }
        let holder = if opcode == "SI_SPILL_S32_TO_VGPR" {
            review.operands.first().and_then(Register::of)
        } else {
            None
        };
        if let Some(holder) = holder.filter(|&holder| !self.abi.may_hold_lanes(holder)) {
            let sentence =
                format!("{} is not among `wwmReservedRegs`, so a later pass may reuse it.", holder.short());
            review.doubt("holder", usize::from(holder.first), sentence);
        }
        let reads = scalar_reads(review);
        let is_wide_shift = opcode.contains("REV_") && opcode.contains("64_e");
        let limit = if is_wide_shift { 1 } else { self.subtarget.scalar_reads() };
        if opcode.starts_with("V_") && reads > limit {
            let sentence = format!("{opcode} may read more SGPRs and literals than this GPU allows.");
            review.doubt("constant bus", reads, sentence);
        }
    }

    fn review_register(&self, operand: &Operand, review: &mut Review) {
        let (opcode, gpu) = (review.instruction.opcode(), self.subtarget);
        let Some(name) = operand.physical() else { return };
        let register = Register::parse(name);
        let bank = register.map_or(usize::MAX, |register| register.bank as usize);
        let names_flat_base = name.starts_with("flat_scr") && !operand.is_implicit();
        if !gpu.has_register(name)
            || name.starts_with("sgpr_null") && gpu.generation < 10
            || names_flat_base && !(7..10).contains(&gpu.generation)
        {
            return review.object_to_register(bank, true, format!("This GPU has no register ${name}."));
        }
        let Some(register) = register else { return };
        if register.half.is_none() && !self.abi.allows(register) {
            let sentence = if self.abi.has_attributes {
                format!("${name} is beyond the registers that this function may use.")
            } else {
                format!(
                    "Whether this function may use ${name} is stated in the IR module, which the input lacks."
                )
            };
            review.object_to_register(bank, false, sentence);
        }
        if operand.is_implicit() {
            return;
        }
        let is_vector = matches!(register.bank, Bank::Vgpr | Bank::Agpr);
        if is_vector
            && register.dwords > 1
            && register.first % 2 == 1
            && gpu.agprs == Agprs::Unified
            && opcode.contains('_')
        {
            let sentence = format!("On this GPU a tuple such as ${name} must start at an even register.");
            review.doubt("odd tuple", 0, sentence);
        }
        if operand.is_def() && !is_own_writer(review) && self.abi.is_set_aside(register) {
            let sentence =
                format!("${name} is set aside for whole-wave code and copies, so nothing else may write it.");
            review.object_to_register(Register::UNITS + bank, true, sentence);
        }
    }

    fn opcode_problem(&self, review: &Review) -> Option<&'static str> {
        let (opcode, gpu) = (review.instruction.opcode(), self.subtarget);
        let operand = |at: usize| review.operands.get(at);
        let is_vector = |at: usize| Some(review.place(operand(at)?)?.first.is_vector());
        let is_mask_or_index = |it: Register| it == Register::M0 || it.overlaps(Register::EXEC);
        let is_same = |a: usize, b: usize| operand(a).map(|it| it.value) == operand(b).map(|it| it.value);
        let has_scalar_source = || {
            let mut sources = (0..review.operands.len())
                .filter(|&at| !review.operands[at].is_def() && !review.operands[at].is_implicit());
            sources.any(|at| is_vector(at) == Some(false))
        };
        match opcode {
            "COPY" if is_vector(0) == Some(false) && is_vector(1) == Some(true) => {
                Some("cannot put a vector into a scalar register")
            }
            "V_ACCVGPR_MOV_B32" if gpu.agprs != Agprs::Unified => Some("does not exist on this GPU"),
            "V_ACCVGPR_WRITE_B32_e64" if gpu.agprs != Agprs::Unified && has_scalar_source() => {
                Some("cannot read an SGPR on this GPU")
            }
            _ if opcode.ends_with("_SAVEEXEC_B32") && gpu.generation < 10 => {
                Some("does not exist on this GPU")
            }
            _ if opcode.ends_with("_sdwa") && gpu.generation < 9 && has_scalar_source() => {
                Some("cannot read an SGPR on this GPU")
            }
            _ if opcode.starts_with("V_DIV_SCALE")
                && (3..8).step_by(2).all(|at| is_vector(at).is_some() && !review.operands[at].is_undef()) =>
            {
                (!is_same(3, 5) && !is_same(3, 7)).then_some("needs its first source to be one of the others")
            }
            _ if opcode.starts_with("SI_CALL") && operand(0)?.is_def() => (Register::of(operand(0)?)?
                != RETURN_ADDRESS)
                .then_some("must put the return address in s[30:31], where the callee takes it"),
            _ if opcode.starts_with("SI_SPILL_S")
                && Register::of(operand(0)?).is_some_and(is_mask_or_index) =>
            {
                Some("cannot move `m0` or `exec`")
            }
            _ if opcode.starts_with("SI_SPILL_") && is_vector(0) == Some(true) => self
                .abi
                .is_scalar_slot(operand(1)?.frame_index()?)
                .then_some("names a slot that is for SGPRs"),
            _ => None,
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

/// LLVM itself writes the registers that it has set aside to save `exec`, and to spill into lanes.
fn is_own_writer(review: &Review) -> bool {
    let opcode = review.instruction.opcode();
    matches!(opcode, "IMPLICIT_DEF" | "SI_SPILL_S32_TO_VGPR")
        || opcode.contains("_SAVEEXEC_")
        || review.operands.get(1).and_then(Register::of).is_some_and(|source| source.overlaps(Register::EXEC))
}
