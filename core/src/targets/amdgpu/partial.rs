//! What the instructions of a paste or a dump show of the keys that it lacks.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::Amdgpu;
use super::pseudo::{self, PseudoKind};
use crate::mir::{Instruction, instructions_with};
use crate::targets::{DumpFacts, PartialMir, PseudoSlot};

impl PartialMir for Amdgpu {
    fn lane_move_words(&self) -> &'static [&'static str] {
        &["_VGPR ", "WRITELANE"]
    }

    fn lowered_spill_words(&self) -> &'static [&'static str] {
        &["_S32_TO_VGPR", "V_WRITELANE"]
    }

    fn early_spill_words(&self) -> &'static [&'static str] {
        &[
            "_S32_SAVE",
            "_S64_SAVE",
            "_S96_SAVE",
            "_S128_SAVE",
            "_S160_SAVE",
            "_S192_SAVE",
            "_S224_SAVE",
            "_S256_SAVE",
            "_S288_SAVE",
            "_S320_SAVE",
            "_S352_SAVE",
            "_S384_SAVE",
            "_S512_SAVE",
            "_S1024_SAVE",
        ]
    }

    /// The width is in the name, as in `SI_SPILL_S64_SAVE`.
    fn pseudo_slot(&self, instruction: &Instruction) -> Option<PseudoSlot> {
        let (kind, _) = pseudo::classify(instruction.opcode())?;
        let bits = instruction.opcode().trim_matches(|c: char| !c.is_ascii_digit()).parse().ok();
        Some(PseudoSlot { bits, stack_id: (kind == PseudoKind::Scalar).then_some("sgpr-spill") })
    }

    fn dump_facts(&self, body: &str, is_laid_out: bool) -> Option<DumpFacts> {
        if !["$sgpr", "$vgpr", "$exec", " SI_", " S_"].iter().any(|word| body.contains(word)) {
            return None;
        }
        let is_kernel = body.contains(" S_ENDPGM");
        let mut keys = String::new();
        _ = writeln!(keys, "machineFunctionInfo:\n  isEntryFunction: {is_kernel}");
        let is_resource = |name: &&str| name.starts_with("sgpr") && name.matches('_').count() == 3;
        let scratch =
            instructions_with(body, "BUFFER_").filter(|access| access.text().contains("addrspace 5"));
        let resource = scratch
            .filter_map(|access| {
                Some(
                    access.arguments().filter_map(|operand| operand.physical()).find(is_resource)?.to_owned(),
                )
            })
            .next();
        if let Some(resource) =
            resource.or_else(|| (!is_kernel).then(|| "sgpr0_sgpr1_sgpr2_sgpr3".to_owned()))
        {
            _ = writeln!(keys, "  scratchRSrcReg: '${resource}'");
            // A kernel adds its wave's offset to the resource that it was given, which is taken on trust.
            let base = resource.split('_').next();
            let mut additions = instructions_with(body, "S_ADD_U32")
                .filter(|add| add.operand(0).and_then(|to| to.physical()) == base);
            if is_kernel
                && is_laid_out
                && let Some(add) = additions.next()
                && let Some(offset) = add.operand(2).and_then(|offset| offset.physical())
            {
                keys += "  argumentInfo:\n    privateSegmentBuffer: { reg: '$sgpr0_sgpr1_sgpr2_sgpr3' }\n";
                _ = writeln!(keys, "    privateSegmentWaveByteOffset: {{ reg: '${offset}' }}");
            }
        }
        let holders: BTreeSet<String> = instructions_with(body, "SI_SPILL_S32_TO_VGPR")
            .filter_map(|spill| Some(format!("'${}'", spill.operand(0)?.physical()?)))
            .collect();
        _ = writeln!(keys, "  wwmReservedRegs: [ {} ]", Vec::from_iter(holders).join(", "));
        Some(DumpFacts { is_entry: is_kernel, keys, ..DumpFacts::default() })
    }
}
