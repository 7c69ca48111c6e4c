//! New code that is planned but not yet in the function. Its temporaries get registers only once all
//! the code of a block is known, as one parked register can serve several addresses.

use std::fmt::Display;

use smallvec::SmallVec;

use super::access;
use super::reason::Reason;
use super::registers::Register;
use super::subtarget::Subtarget;
use crate::mir::{FrameIndex, InstructionId, Position};
use crate::targets::emit::{Emitter, Opcode, Value, killed_if};
use crate::trace::{Cause, Rewriter};

pub struct Patch {
    pub position: Position,
    /// The instruction at `position`, if it goes away or one of the lines takes its place.
    pub replaces: Option<InstructionId>,
    pub lines: Vec<PatchLine>,
    pub subtarget: Subtarget,
    /// What marks new lines as a prologue or an epilogue, or nothing.
    pub flag: &'static str,
    /// The instruction whose source location new lines take.
    pub location: Option<InstructionId>,
    reasons: SmallVec<[(Cause, Reason); 1]>,
    temporaries: u8,
}

pub struct PatchLine {
    pub text: PatchText,
    pub result: Option<Register>,
    pub sources: SmallVec<[PatchSource; 2]>,
    pub flag: &'static str,
    pub location: Option<InstructionId>,
    /// The next line is in another block.
    pub ends_block: bool,
    /// The register that was found for a temporary which starts here.
    pub scavenged: Option<Register>,
    reason: usize,
}

pub enum PatchText {
    /// `last` follows the registers.
    New { opcode: &'static str, last: String, memory: String },
    /// The replaced instruction, in pieces around its new base registers.
    Around(Vec<String>),
}

/// A register, and whether this is the last use of its value.
pub type PatchSource = (Register, bool);

impl Patch {
    pub fn new(position: Position, subtarget: Subtarget) -> Self {
        Self {
            position,
            replaces: None,
            lines: Vec::new(),
            subtarget,
            flag: "",
            location: None,
            reasons: SmallVec::new(),
            temporaries: 0,
        }
    }

    /// The lines that follow have this reason.
    pub fn because(&mut self, cause: Cause, reason: impl Into<Reason>) {
        self.reasons.push((cause, reason.into()));
    }

    /// No two that are in use at once are far enough apart to get the same number.
    pub fn temporary(&mut self) -> Register {
        self.temporaries = self.temporaries.wrapping_add(1);
        Register::Temporary(self.temporaries)
    }

    pub fn push(
        &mut self,
        text: PatchText,
        result: Option<Register>,
        sources: &[PatchSource],
    ) -> &mut PatchLine {
        let (flag, location, reason) = (self.flag, self.location, self.reasons.len() - 1);
        let sources = SmallVec::from_slice(sources);
        self.lines.push(PatchLine {
            text,
            result,
            sources,
            flag,
            location,
            ends_block: false,
            scavenged: None,
            reason,
        });
        self.lines.last_mut().expect("a line was just pushed")
    }

    pub fn emit(
        &mut self,
        opcode: &'static str,
        result: impl Into<Option<Register>>,
        sources: &[PatchSource],
        last: impl Display,
    ) -> &mut PatchLine {
        self.push(
            PatchText::New { opcode, last: last.to_string(), memory: String::new() },
            result.into(),
            sources,
        )
    }

    pub fn end_block(&mut self) {
        if let Some(line) = self.lines.last_mut() {
            line.ends_block = true;
        }
    }

    /// How many blocks the lines add to the function.
    pub fn new_blocks(&self) -> usize {
        self.lines.iter().filter(|line| line.ends_block).count()
    }

    /// A directive for the unwinder.
    pub fn unwind(&mut self, directive: impl Display) {
        self.emit("CFI_INSTRUCTION", None, &[], directive).location = None;
    }

    /// Stores or loads the whole of a register. `last` is the offset, or a further operand of a vector access.
    pub fn transfer(
        &mut self,
        is_load: bool,
        data: PatchSource,
        base: PatchSource,
        last: impl Display,
        slot: FrameIndex,
    ) {
        let (verb, preposition) = if is_load { ("load", "from") } else { ("store", "into") };
        let bits = 8 * self.subtarget.bytes(data.0);
        let memory = match data.0 {
            Register::Vectors(_, 1) => format!("({verb} (<vscale x 1 x s{bits}>) {preposition} {slot})"),
            Register::Vectors(..) => {
                format!("({verb} (<vscale x 1 x s{bits}>) {preposition} {slot}, align 8)")
            }
            _ => format!("({verb} (s{bits}) {preposition} {slot})"),
        };
        let opcode = access::whole(data.0, self.subtarget.word)[usize::from(is_load)];
        let text = PatchText::New { opcode, last: last.to_string(), memory };
        match is_load {
            true => self.push(text, Some(data.0), &[base]),
            false => self.push(text, None, &[data, base]),
        };
    }

    /// Puts the lines in the function. Gives those after which a block must end.
    pub fn write(&self, rewriter: &mut Rewriter) -> Vec<InstructionId> {
        let (mut position, mut ends) = (self.position, Vec::new());
        let (mut reason, mut is_replaced) = (None, false);
        for line in &self.lines {
            if reason.replace(line.reason) != Some(line.reason) {
                let (cause, reason) = self.reasons[line.reason];
                rewriter.because(cause, reason);
            }
            if let Some(register) = line.scavenged {
                rewriter.scavenged(register);
            }
            match (&line.text, self.replaces) {
                (PatchText::Around(pieces), Some(id)) => {
                    let mut text = pieces[0].clone();
                    for (&(base, is_killed), piece) in line.sources.iter().zip(&pieces[1..]) {
                        text += &format!("{}{piece}", killed_if(is_killed, base));
                    }
                    rewriter.rewrite(id, format_args!("{text}"));
                    (position, is_replaced) = (rewriter.function().after(id), true);
                }
                _ => {
                    let inserted = line.insert(position, rewriter);
                    if line.ends_block {
                        ends.extend(inserted);
                    }
                }
            }
        }
        if let Some(id) = self.replaces
            && !is_replaced
        {
            if reason != Some(0) {
                rewriter.because(self.reasons[0].0, self.reasons[0].1);
            }
            rewriter.remove(id);
        }
        ends
    }
}

impl PatchLine {
    pub fn registers(&mut self) -> impl Iterator<Item = &mut Register> {
        self.result.iter_mut().chain(self.sources.iter_mut().map(|(register, _)| register))
    }

    pub fn names(&self, test: impl Fn(Register) -> bool) -> bool {
        self.result.into_iter().chain(self.sources.iter().map(|source| source.0)).any(test)
    }

    fn insert(&self, position: Position, rewriter: &mut Rewriter) -> Option<InstructionId> {
        let PatchText::New { opcode, last, memory } = &self.text else { return None };
        let emitter = Emitter::with_location_of(position, self.location.map(|id| &rewriter.function()[id]));
        let code = self.result.into_iter().fold(Opcode::named(opcode).code(), |code, result| code.to(result));
        let sources = self.sources.iter().map(|&(register, is_killed)| killed_if(is_killed, register));
        let code = code.flag(self.flag).with_all(sources).with_if(!last.is_empty(), Value::Text(last));
        Some(match memory.is_empty() {
            true => emitter.emit(rewriter, code),
            false => emitter.emit_access(rewriter, code, memory),
        })
    }
}
