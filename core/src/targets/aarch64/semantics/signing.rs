//! Signing the return address, as the frame pass marks it. Both marks use the function's one key.

use super::places::cell;
use crate::mir::Instruction;
use crate::proof::{EffectBuilder, Lanes, Side, TermOperator};
use crate::targets::Pair;
use crate::targets::aarch64::registers::Register;

pub const SIGN: &str = "PAUTH_PROLOGUE";
const AUTHENTICATE: &str = "PAUTH_EPILOGUE";

/// What the function's attributes ask for.
#[derive(Clone, Copy)]
pub struct Duty {
    signs_before_saving: bool,
    /// It must be signed throughout, but the entry block does not sign it.
    is_neglected: bool,
}

/// Whether it is the mark, or what a later pass makes of that.
pub fn is_signing(instruction: &Instruction) -> bool {
    let opcode = instruction.opcode();
    opcode == SIGN || opcode.starts_with("PACIASP") || opcode.starts_with("PACIBSP")
}

impl Duty {
    pub fn of(Pair { after, config, .. }: Pair) -> Self {
        let scope = if !config.definition.has("naked") {
            config.definition.attribute("sign-return-address")
        } else {
            None
        };
        let is_apples = config.definition.attribute("ptrauth-returns").is_some();
        let signs = |block| after.instructions_in(block).any(|(_, each)| is_signing(each));
        Duty {
            signs_before_saving: is_apples || matches!(scope, Some("all" | "non-leaf")),
            is_neglected: !is_apples && scope == Some("all") && !after.blocks().first().is_some_and(signs),
        }
    }

    /// States what signing asks of an instruction, and says whether that is all that it does.
    pub fn describe(self, instruction: &Instruction, effects: &mut EffectBuilder) -> bool {
        let (link, stack) = (cell(Register::LR), cell(Register::SP));
        let opcode = instruction.opcode();
        let is_mark = opcode == SIGN || opcode == AUTHENTICATE;
        let saves_link = || {
            opcode.starts_with("ST")
                && instruction.flags().contains("frame-setup")
                && instruction.operands().any(|operand| operand.value == "$lr")
        };
        if effects.side == Side::Before {
            return false;
        } else if self.is_neglected && (opcode == "RET_ReallyLR" || opcode.contains("TCRETURN")) {
            effects.illegal("The function must sign its return address on entry, and does not.");
            effects.opaque(instruction, Lanes::Enabled);
            return true;
        } else if !(is_mark || self.signs_before_saving && saves_link()) {
            return false;
        }
        let (held, plain) = (effects.read(link), effects.initial(link));
        let signed = effects.unary(TermOperator::Signed, plain);
        if opcode == SIGN {
            effects.require(held, plain, "plain return address");
        } else {
            effects.require(held, signed, "signed return address");
        }
        if is_mark {
            // An unwinder checks the signature too, and knows no other stack pointer to do it with.
            let (pointer, on_entry) = (effects.read(stack), effects.initial(stack));
            effects.require(pointer, on_entry, "stack pointer that the function was entered with");
            effects.write(link, if opcode == SIGN { signed } else { plain });
        }
        is_mark
    }
}
