//! Whether the sources of modelled arithmetic fit its encoding. LLVM's verifier would say, but a
//! release build does not run it.

use super::GpuModel;
use crate::mir::Operand;
use crate::proof::EffectBuilder;
use crate::targets::amdgpu::subtarget::is_inline;

impl GpuModel {
    /// What the before function has too is no fault of the lowering.
    pub(super) fn check_sources(&self, opcode: &str, sources: &[Operand], effects: &mut EffectBuilder) {
        if effects.is_new
            && let Some(problem) = self.obstacle(opcode, sources, effects)
        {
            effects.illegal(format!("{opcode} cannot be encoded: {problem}."));
        }
    }

    fn obstacle(
        &self,
        opcode: &str,
        sources: &[Operand],
        effects: &mut EffectBuilder,
    ) -> Option<&'static str> {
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
