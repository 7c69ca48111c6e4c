//! Reads `DBG_VALUE`, `DBG_VALUE_LIST` and `DBG_INSTR_REF`.

use arcstr::ArcStr;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Expression;
use super::locations::Locations;
use super::metadata::{Node, unquoted};
use crate::mir::{FrameIndex, Function, Instruction, Ir, Operand, yaml};

/// The operand number by which a reference means an instruction's store to a slot.
const MEMORY_OPERAND: u32 = 1_000_000;
/// A longer chain of substitutions is taken for a cycle.
const MOST_SUBSTITUTIONS: usize = 64;
/// Duplicating a block duplicates its `DBG_PHI`s. No more of one number than this are followed.
const MOST_NAMESAKES: usize = 16;

/// One of the program's variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DebugVariable {
    pub name: ArcStr,
    /// Whether it is known to belong to a function that was inlined.
    pub is_inlined: bool,
}

/// Says that something holds a variable once the instruction at a position has run.
pub(crate) struct DebugValue<'a> {
    pub position: usize,
    pub variable: DebugVariable,
    /// As in [`Expression`].
    pub piece: Option<u32>,
    pub holder: DebugHolder<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum DebugHolder<'a> {
    Register(Operand<'a>),
    /// With an offset into it.
    Object(FrameIndex, i64),
    /// The memory at an offset from a register.
    Address(Operand<'a>, i64),
}

/// An instruction's number, and the index of one of its operands.
type Reference = (u32, u32);

struct DebugValueReader<'a> {
    ir: &'a Ir,
    locations: Locations<'a>,
    names: FxHashMap<&'a str, Option<ArcStr>>,
    /// The instructions that have each number, with their positions.
    numbered: FxHashMap<u32, SmallVec<[(usize, &'a Instruction); 1]>>,
    substitutions: FxHashMap<Reference, Reference>,
    found: Vec<DebugValue<'a>>,
}

pub(crate) fn debug_values<'a>(function: &'a Function, ir: &'a Ir) -> Vec<DebugValue<'a>> {
    if !function.instructions().any(|(_, instruction)| instruction.is_debug()) {
        return Vec::new();
    }
    let mut reader = DebugValueReader {
        ir,
        locations: Locations::new(function, ir),
        names: FxHashMap::default(),
        numbered: FxHashMap::default(),
        substitutions: substitutions(function),
        found: Vec::new(),
    };
    for (position, (_, instruction)) in function.instructions().enumerate() {
        if let Some(number) = number_of(instruction) {
            reader.numbered.entry(number).or_default().push((position, instruction));
        }
    }
    for (position, (_, instruction)) in function.instructions().enumerate() {
        if instruction.is_debug() {
            reader.read(position, instruction);
        }
    }
    reader.found
}

impl<'a> DebugValueReader<'a> {
    fn read(&mut self, position: usize, instruction: &'a Instruction) -> Option<()> {
        let operands: SmallVec<[Operand; 4]> = instruction.arguments().collect();
        let (variable, terms, operand, is_indirect) = match (instruction.opcode(), &operands[..]) {
            ("DBG_VALUE", [operand, offset, variable, terms]) => {
                (variable, terms, operand, offset.immediate().is_some())
            }
            ("DBG_VALUE_LIST" | "DBG_INSTR_REF", [variable, terms, operand]) => {
                (variable, terms, operand, false)
            }
            // Up to LLVM 15, the reference is two numbers.
            ("DBG_INSTR_REF", [number, _, variable, terms]) => (variable, terms, number, false),
            _ => return None,
        };
        let terms = terms.text.strip_prefix("!DIExpression(")?.strip_suffix(')')?;
        let Expression { offset, piece } = Expression::read(terms, is_indirect)?;
        let variable = DebugVariable {
            name: self.name(variable.text)?,
            is_inlined: self.locations.is_inlined(instruction),
        };
        if instruction.opcode() != "DBG_INSTR_REF" {
            let holder = match (operand.frame_index(), offset) {
                (Some(index), _) => DebugHolder::Object(index, offset?),
                (None, Some(offset)) => DebugHolder::Address(*operand, offset),
                (None, None) => DebugHolder::Register(*operand),
            };
            self.found.push(DebugValue { position, variable, piece, holder });
        } else if offset.is_none() {
            let numbers = operand.text.strip_prefix("dbg-instr-ref(").and_then(|rest| rest.split_once(", "));
            let (number, index) = numbers.unwrap_or((operand.text, operands[1].text));
            self.follow((number.parse().ok()?, index.trim_end_matches(')').parse().ok()?), &variable, piece);
        }
        Some(())
    }

    /// Finds the instruction that a reference means.
    fn follow(&mut self, reference: Reference, variable: &DebugVariable, piece: Option<u32>) {
        let chain = std::iter::successors(Some(reference), |each| self.substitutions.get(each).copied());
        let (number, index) = chain.take(MOST_SUBSTITUTIONS).last().unwrap_or(reference);
        for &(position, instruction) in self.numbered.get(&number).into_iter().flatten().take(MOST_NAMESAKES)
        {
            let holder = if index == MEMORY_OPERAND {
                instruction.mentioned_frame_indices().next().map(|slot| DebugHolder::Object(slot, 0))
            } else {
                instruction.operand(index as usize).map(|operand| {
                    operand
                        .frame_index()
                        .map_or(DebugHolder::Register(operand), |slot| DebugHolder::Object(slot, 0))
                })
            };
            self.found.extend(holder.map(|holder| DebugValue {
                position,
                variable: variable.clone(),
                piece,
                holder,
            }));
        }
    }

    /// `reference` is `!12`, or in a log `!"name"`.
    fn name(&mut self, reference: &'a str) -> Option<ArcStr> {
        let read = || match reference.strip_prefix("!\"") {
            Some(quoted) => Some(unquoted(quoted)),
            None => Node::find(reference, self.ir)?.string("name"),
        };
        self.names
            .entry(reference)
            .or_insert_with(|| read().filter(|name| !name.is_empty()).map(ArcStr::from))
            .clone()
    }
}

fn number_of(instruction: &Instruction) -> Option<u32> {
    if instruction.opcode() == "DBG_PHI" {
        return instruction.immediate(1)?.try_into().ok();
    }
    instruction
        .annotations()
        .find_map(|annotation| annotation.strip_prefix("debug-instr-number ")?.parse().ok())
}

/// Where a pass replaced a numbered instruction, this says by which.
fn substitutions(function: &Function) -> FxHashMap<Reference, Reference> {
    let read = |item: &str| {
        let number = |key| u32::try_from(yaml::integer(yaml::get(item, key)?)?).ok();
        Some(((number("srcinst")?, number("srcop")?), (number("dstinst")?, number("dstop")?)))
    };
    yaml::items(function.properties().raw("debugValueSubstitutions").unwrap_or_default())
        .filter_map(read)
        .collect()
}
