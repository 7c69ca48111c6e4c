//! A frame index that is added to something. The sum is regrouped, so that the offset joins a
//! constant and the add's own result serves as the temporary.

use super::addresses::{Outcome, SlotUse, unscale};
use super::emergency::temporary_vgpr;
use super::operands::{SourceKind, can_hold};
use super::site::CodeSite;
use crate::Result;
use crate::mir::{Draft, Flags, Operand};
use crate::targets::amdgpu::opcodes::{Encoding, S_ADD_I32, mov};
use crate::targets::amdgpu::subtarget::is_inline;
use crate::targets::amdgpu::{Reason, Register, SearchClass};
use crate::targets::emit::{Opcode, Value, killed, marked};

/// `None` leaves the instruction to the general rule, as where regrouping would change a carry.
pub fn fold(site: &mut CodeSite, draft: &mut Draft, reference: SlotUse) -> Result<Option<Outcome>> {
    // The addends are arguments 0 and 1, so `at ^ 1` is the other one throughout this file.
    let other = draft.arguments.get(reference.at ^ 1).and_then(|text| SourceKind::of(text));
    let (Some(other), Some(result), 0 | 1) = (other, result(draft), reference.at) else { return Ok(None) };
    let other = match other {
        SourceKind::Constant(value) => SourceKind::Constant(i64::from(value as i32)),
        register => register,
    };
    match draft.opcode.as_str() {
        "S_ADD_I32" | "S_ADD_U32" if never_carries(other) || !site.is_live_after(Register::SCC) => {
            Ok(scalar(site, draft, reference, other, result))
        }
        "V_ADD_U32_e32" | "V_ADD_U32_e64" | "V_ADD_CO_U32_e32" | "V_ADD_CO_U32_e64" => {
            vector(site, draft, reference, other, result)
        }
        _ => Ok(None),
    }
}

/// A frame address is far from the top of the range, so adding a modest constant carries nothing
/// however the sum is grouped.
fn never_carries(addend: SourceKind) -> bool {
    matches!(addend, SourceKind::Constant(0..0x1000_0000))
}

pub fn result(draft: &Draft) -> Option<Register> {
    register_in(draft.definitions.first()?)
}

fn register_in(text: &str) -> Option<Register> {
    Register::of(&Operand::parse(text))
}

fn scalar(
    site: &mut CodeSite,
    draft: &mut Draft,
    SlotUse { at, base, offset }: SlotUse,
    other: SourceKind,
    result: Register,
) -> Option<Outcome> {
    let subtarget = site.machine.subtarget;
    let scc_is_dead = draft.arguments.iter().any(|text| text == "implicit-def dead $scc");
    let is_constant = matches!(other, SourceKind::Constant(_));
    let temporary = match base {
        Some(_) if !is_constant && register_in(&draft.arguments[at ^ 1]) != Some(result) => Some(result),
        Some(_) if !is_constant || !subtarget.flat_scratch => {
            Some(site.free(SearchClass::Scalars(1)).or(is_constant.then_some(result))?)
        }
        _ => None,
    };
    site.because(Reason::SumRegrouped { offset, base });
    let mut address = base;
    if !subtarget.flat_scratch
        && let Some((base, temporary)) = base.zip(temporary)
    {
        site.emit(unscale(site, temporary, Flags::RENAMABLE, base).dead());
        address = Some(temporary);
    }
    draft.set(at, offset);
    if let SourceKind::Constant(value) = other {
        draft.set(at ^ 1, value + offset);
        draft.arguments[at] = address.map_or("0".to_owned(), |address| address.to_string());
    } else if let Some((address, temporary)) = address.zip(temporary) {
        let sum = if subtarget.flat_scratch { temporary } else { result };
        let add = Opcode { name: &draft.opcode, ..S_ADD_I32 }.to(marked(Flags::RENAMABLE, sum));
        site.emit(add.with(killed(address)).with(Value::Text(&draft.arguments[at ^ 1])).dead_if(scc_is_dead));
        draft.set(at ^ 1, marked(Flags::KILLED | Flags::RENAMABLE, sum));
    }
    if scc_is_dead && let Some(zero) = [at ^ 1, at].into_iter().find(|&at| draft.arguments[at] == "0") {
        draft.arguments.remove(zero);
        draft.arguments.retain(|text| text != "implicit-def dead $scc");
        draft.opcode = if draft.arguments[0].contains('$') { "COPY" } else { "S_MOV_B32" }.to_owned();
    }
    Some(Outcome::Changed)
}

fn vector(
    site: &mut CodeSite,
    draft: &mut Draft,
    reference: SlotUse,
    other: SourceKind,
    result: Register,
) -> Result<Option<Outcome>> {
    let (SlotUse { at, base, offset }, subtarget) = (reference, site.machine.subtarget);
    let is_wide = Encoding::of(&draft.opcode) == Encoding::Wide;
    let carry = draft
        .definitions
        .get(1)
        .or(draft.arguments.get(2).filter(|text| text.starts_with("implicit-def")))
        .map(|text| Operand::parse(text));
    let (carry_is_dead, carry) =
        (carry.is_none_or(|carry| carry.is_dead()), carry.and_then(|carry| Register::of(&carry)));
    let clamps = is_wide && draft.arguments.get(2).is_none_or(|clamp| clamp != "0");
    let total = if let SourceKind::Constant(value) = other { Some(value + offset) } else { None };
    if clamps
        || !never_carries(other) && carry.is_some_and(|carry| site.is_live_after(carry))
        || is_wide && !subtarget.has_wide_literals() && total.is_some_and(|total| !is_inline(total))
    {
        return Ok(None);
    }
    let mut plan = VectorAdd { draft: draft.clone(), at, temporary: None };
    let rest = if total.is_some() { 0 } else { offset };
    if let Some(total) = total {
        plan.draft.set(at ^ 1, total);
    }
    let adds_base = base.is_some() && total != Some(0);
    // The base can be an operand as it is only if it is a thread's address and an SGPR fits there.
    let base_in_vgpr = !subtarget.flat_scratch || adds_base && !plan.can_follow_base(site);
    if base.is_some() && base_in_vgpr {
        plan.temporary = Some(temporary_vgpr(site)?);
    }
    site.because(Reason::SumRegrouped { offset, base });
    match (base, plan.temporary) {
        (Some(base), Some(vgpr)) if subtarget.flat_scratch => site.emit(mov(vgpr, base)),
        (Some(base), Some(vgpr)) => site.emit(unscale(site, vgpr, Flags::RENAMABLE, base)),
        _ => {}
    }
    if let Some(base) = base {
        plan.add_base(site, base, result, adds_base);
    }
    let is_plain_move = !adds_base && rest == 0 && carry_is_dead;
    plan.draft.set(at, rest);
    let other = plan.draft.arguments[at ^ 1].clone();
    if is_plain_move && register_in(&other) != Some(result) {
        plan.draft.definitions.truncate(1);
        *draft = Draft {
            opcode: "V_MOV_B32_e32".to_owned(),
            arguments: vec![other, "implicit $exec".to_owned()],
            ..plan.draft
        };
        return Ok(Some(Outcome::Changed));
    } else if rest == 0 && carry_is_dead {
        return Ok(Some(Outcome::Superseded));
    }
    plan.make_encodable(site)?;
    *draft = plan.draft;
    Ok(Some(Outcome::Changed))
}

/// A vector add on its way to being rewritten.
struct VectorAdd {
    draft: Draft,
    at: usize,
    temporary: Option<Register>,
}

impl VectorAdd {
    fn is_legal(&self, site: &CodeSite, at: usize) -> bool {
        SourceKind::of(&self.draft.arguments[at])
            .is_some_and(|value| can_hold(&site.machine.subtarget, &self.draft, at, value))
    }

    /// Whether the other addend can be the second operand after an SGPR.
    fn can_follow_base(&self, site: &CodeSite) -> bool {
        let mut trial = self.draft.clone();
        (trial.arguments[0], trial.arguments[1]) =
            (site.machine.stack_pointer.to_string(), self.draft.arguments[self.at ^ 1].clone());
        // LLVM judges this with the frame index still in place, where it counts as a literal.
        let is_literal = matches!(SourceKind::of(&trial.arguments[1]), Some(SourceKind::Constant(value)) if !is_inline(value));
        !(is_literal && self.at == 0) && Self { draft: trial, ..*self }.is_legal(site, 1)
    }

    /// Makes the other addend include the frame's base.
    fn add_base(&mut self, site: &mut CodeSite, base: Register, result: Register, needs_add: bool) {
        let other = std::mem::take(&mut self.draft.arguments[self.at ^ 1]);
        if !needs_add {
            self.draft.arguments[self.at ^ 1] =
                self.temporary.map_or(base.to_string(), |vgpr| killed(vgpr).to_string());
            return;
        }
        let mut add = Draft { flags: String::new(), ..self.draft.clone() };
        add.definitions[0] = marked(Flags::RENAMABLE, result).to_string();
        (add.arguments[0], add.arguments[1]) = match self.temporary {
            Some(vgpr) => (other, killed(vgpr).to_string()),
            None => (base.to_string(), other),
        };
        for text in &mut add.arguments {
            *text = text.replace("implicit-def $", "implicit-def dead $");
        }
        site.emitter.emit_draft(site.rewriter, add);
        self.draft.set(self.at ^ 1, killed(result));
    }

    /// Swaps the addends, and then moves one into a VGPR, as far as the encoding requires.
    fn make_encodable(&mut self, site: &mut CodeSite) -> Result<()> {
        let is_narrow = Encoding::of(&self.draft.opcode) == Encoding::Narrow;
        let can_swap = match SourceKind::of(&self.draft.arguments[0]) {
            Some(SourceKind::Constant(value)) => {
                !is_narrow && (is_inline(value) || site.machine.subtarget.has_wide_literals())
            }
            first => !is_narrow || first == Some(SourceKind::Vector),
        };
        if can_swap && !self.is_legal(site, 1) {
            self.draft.arguments.swap(0, 1);
            self.at ^= 1;
        }
        let Some(illegal) = [self.at, self.at ^ 1]
            .into_iter()
            .filter(|&at| !is_narrow || at == 1)
            .find(|&at| !self.is_legal(site, at))
        else {
            return Ok(());
        };
        let in_use =
            |vgpr: &Register| self.draft.arguments.iter().any(|text| register_in(text) == Some(*vgpr));
        let vgpr = self.temporary.filter(|vgpr| !in_use(vgpr)).map_or_else(|| temporary_vgpr(site), Ok)?;
        site.because(Reason::OperandInVgpr { register: vgpr });
        site.emit(mov(vgpr, Value::Text(&self.draft.arguments[illegal])));
        self.draft.set(illegal, killed(vgpr));
        Ok(())
    }
}
