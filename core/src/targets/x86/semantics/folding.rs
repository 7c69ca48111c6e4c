//! Around an allocator, an instruction may get a slot or a constant in place of a register, and have its
//! sources swapped to make room for that. Both sides are brought to one form, which has only registers.

use smallvec::SmallVec;

use super::memory::{self, ADDRESS_OPERANDS};
use super::moves::{self, Constants};
use super::places;
use crate::isa::{Commuted, InstrInfo, Traits, Unfolded};
use crate::mir::{Instruction, Operand, OperandKind};
use crate::proof::{EffectBuilder, Lanes, StandIn, TermOperator};
use crate::targets::x86::ISA;

/// A comparison with zero, and the test of a register against itself that sets the same flags.
const TESTS: [(&str, &str); 4] =
    [("CMP8ri", "TEST8rr"), ("CMP16ri", "TEST16rr"), ("CMP32ri", "TEST32rr"), ("CMP64ri32", "TEST64rr")];

/// A move of the lowest element is a blend, which LLVM makes it in order to swap its sources.
const BLENDS: [(&str, &str); 2] = [("VMOVSSrr", "VBLENDPSrri"), ("VMOVSDrr", "VBLENDPDrri")];
/// These load one element of a slot, where the other form picks it with the top of its immediate.
const INSERTS: [(&str, &str); 3] =
    [("INSERTPSrmi", "INSERTPSrri"), ("VINSERTPSrmi", "VINSERTPSrri"), ("VINSERTPSZrmi", "VINSERTPSZrri")];

fn counterpart(pairs: &[(&str, &'static str)], opcode: &str) -> Option<&'static str> {
    pairs.iter().find(|(own, _)| *own == opcode).map(|&(_, other)| other)
}

fn unfolded(opcode: &str) -> Option<Unfolded> {
    let insert = counterpart(&INSERTS, opcode);
    insert
        .map(|opcode| Unfolded { opcode, operand: 2, bytes: None, is_broadcast: false })
        .or_else(|| ISA.unfolded(opcode))
}

/// A double shift has its sources swapped only where its result is free, but is the same operation there.
fn commuted(opcode: &str, immediate: Option<u8>) -> Option<Commuted> {
    if !opcode.starts_with("SHLD") && !opcode.starts_with("SHRD") {
        return ISA.commuted(opcode, immediate);
    }
    let other = ISA.commuted(&format!("{opcode}_ND"), immediate)?;
    Some(Commuted { opcode: ISA.synonym(other.opcode)?, ..other })
}

/// For an instruction whose address is in the frame or holds a constant.
pub fn is_folded(instruction: &Instruction) -> bool {
    match counterpart(&INSERTS, instruction.opcode()) {
        Some(_) => instruction.has_frame_index() && matches!(instruction.immediate(5), Some(0 | 4 | 8 | 12)),
        None => ISA.unfolded(instruction.opcode()).is_some(),
    }
}

/// An instruction in its usual form.
struct Form<'a> {
    opcode: &'a str,
    operands: SmallVec<[&'a str; 10]>,
    /// Replaces the last explicit operand.
    immediate: Option<u8>,
    /// The sources that may come in either order.
    symmetric: Option<[usize; 2]>,
}

/// What all the forms of an operation have in common, or `None` if it is modelled.
pub fn family(instruction: &Instruction) -> Option<&str> {
    let opcode = instruction.opcode();
    let plain = unfolded(opcode).map_or(opcode, |unfolded| unfolded.opcode);
    if memory::is_plain_move(opcode) || moves::is_modelled(instruction, plain) {
        return None;
    }
    let plain = ISA.synonym(plain).unwrap_or(plain);
    let plain = counterpart(&TESTS, plain).or(counterpart(&BLENDS, plain)).unwrap_or(plain);
    Some(commuted(plain, Some(0)).map_or(plain, |commuted| commuted.opcode.min(plain)))
}

/// One that [`is_folded`].
pub fn unfold(
    instruction: &Instruction,
    operands: &[Operand],
    constants: &Constants,
    effects: &mut EffectBuilder,
) -> Option<()> {
    let unfolded = unfolded(instruction.opcode())?;
    let (info, at) = (ISA.instruction(unfolded.opcode)?, unfolded.operand);
    let (class, address) = (info.operands[at].class(0)?, operands.get(at..at + ADDRESS_OPERANDS)?);
    let (whole, mut start) = (places::bytes_of(class)?, memory::address(address, effects)?);
    let mut immediate = None;
    if counterpart(&INSERTS, instruction.opcode()).is_some() {
        let (offset, own) = (address[3].immediate()?, operands.get(at + ADDRESS_OPERANDS)?.immediate()?);
        (start, immediate) = (effects.offset(start, -offset), Some((own & 0x3f | offset << 4) as u8));
    }
    let is_result = at < info.results;
    let is_updated = is_result && info.operands.get(at + 1).is_some_and(|next| next.tied_to == Some(at));
    let count = (whole as usize).div_ceil(8);
    let mut words = StandIn::new();
    if let (true, Some(bytes)) = (unfolded.is_broadcast, unfolded.bytes) {
        words.resize(count, moves::broadcast(start, bytes, effects));
    } else if is_updated || !is_result {
        // The load that was folded may have been of a scalar, which leaves zeros in the rest of a vector.
        let loaded = memory::stated_width(instruction).or(constants.size(address));
        let bytes = match (unfolded.bytes, loaded) {
            (Some(needed), Some(loaded)) if effects.reads_constant() => loaded.clamp(needed.into(), whole),
            _ => whole,
        };
        words = constants.load(address, start, bytes, effects);
    }
    words.resize(count, effects.constant(0));

    let register = format!("%{}:{class}", EffectBuilder::STAND_IN);
    let mut texts: SmallVec<[&str; 10]> = operands[..at].iter().map(|operand| operand.text).collect();
    texts.extend(std::iter::repeat_n(register.as_str(), 1 + usize::from(is_updated)));
    texts.extend(operands[at + ADDRESS_OPERANDS..].iter().map(|operand| operand.text));
    let plain = Form { opcode: unfolded.opcode, operands: texts, immediate, symmetric: None }.usual(info);
    let words = plain.describe(info, words, effects)?;
    for ((address, access), word) in memory::words(start, whole, effects).into_iter().zip(words) {
        if is_result {
            let word = effects.unary(TermOperator::Low(access.bytes), word);
            effects.store(address, word, access);
        }
    }
    Some(())
}

/// An instruction without an address. `None` if it has only one form.
pub fn normalise(instruction: &Instruction, operands: &[Operand], effects: &mut EffectBuilder) -> Option<()> {
    let (opcode, info) = (instruction.opcode(), ISA.instruction(instruction.opcode())?);
    let has_others = info.has(Traits::COMMUTES)
        || INSERTS.iter().any(|(_, plain)| *plain == opcode)
        || ISA.synonym(opcode).is_some()
        || counterpart(&TESTS, opcode).is_some();
    let is_well_formed = operands.iter().take_while(|it| !it.is_implicit()).count() == info.operands.len()
        && instruction.definitions().count() == info.results;
    if !has_others || !is_well_formed {
        return None;
    }
    let mut operands: SmallVec<[&str; 10]> = operands.iter().map(|operand| operand.text).collect();
    let (opcode, info) = match counterpart(&BLENDS, opcode) {
        Some(blend) => {
            operands.insert(info.operands.len(), "1");
            (blend, ISA.instruction(blend)?)
        }
        None => (opcode, info),
    };
    let form = Form { opcode, operands, immediate: None, symmetric: None }.usual(info);
    form.describe(info, StandIn::new(), effects).map(drop)
}

impl Form<'_> {
    fn usual(mut self, info: &InstrInfo) -> Self {
        if self.operands.len() < info.operands.len() {
            return self;
        }
        self.opcode = ISA.synonym(self.opcode).unwrap_or(self.opcode);
        if let Some(test) = counterpart(&TESTS, self.opcode)
            && self.operands[1] == "0"
        {
            (self.opcode, self.operands[1]) = (test, self.operands[0]);
            return self;
        }
        let last = info.operands.len().checked_sub(1).map(|last| Operand::parse(self.operands[last]).kind);
        let own = match last {
            Some(OperandKind::Immediate(number @ -128..256)) => Some(number as u8),
            _ => None,
        };
        let Some(other) = commuted(self.opcode, own) else {
            // An immediate of eight bits is printed with a sign or without.
            if INSERTS.iter().any(|(_, plain)| *plain == self.opcode) {
                self.immediate = self.immediate.or(own);
            }
            return self;
        };
        self.immediate = other.immediate.and(own);
        if (other.opcode, other.immediate) == (self.opcode, self.immediate) {
            self.symmetric = Some(other.operands);
        } else if (other.opcode, other.immediate) < (self.opcode, self.immediate) {
            (self.opcode, self.immediate) = (other.opcode, other.immediate);
            self.operands.swap(other.operands[0], other.operands[1]);
        }
        self
    }

    /// `info` has the right number of results and operands.
    fn describe(&self, info: &InstrInfo, words: StandIn, effects: &mut EffectBuilder) -> Option<StandIn> {
        let (immediate, mut operands) = (self.immediate.map(|it| it.to_string()), self.operands.to_vec());
        if let Some(immediate) = &immediate {
            *operands.get_mut(info.operands.len() - 1)? = immediate;
        }
        let (results, sources) = operands.split_at_checked(info.results)?;
        let sign = if results.is_empty() { "" } else { " = " };
        let text = [&results.join(", "), sign, self.opcode, " ", &sources.join(", ")].concat();
        let plain = Instruction::new(text);
        effects.instead(&plain, words, |effects| {
            if moves::is_modelled(&plain, self.opcode) {
                return moves::describe(&plain, &Constants::default(), effects);
            }
            effects.symmetric_in(self.symmetric);
            effects.opaque(&plain, Lanes::Scalar);
            Some(())
        })
    }
}
