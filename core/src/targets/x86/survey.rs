//! Everything about a function that shapes its frame, gathered in one pass.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::calls::Marker;
use super::registers::{Register, RegisterSet};
use super::{ISA, STACK_ALIGNMENT, WORD, convention, support};
use crate::mir::{Block, FrameIndex, Function, Instruction, InstructionId, Operand};
use crate::targets::Config;
use crate::targets::frame::{self, Demands, FramePointerNeed, SavePoints};
use crate::{Error, Result};

#[derive(Debug)]
pub struct Survey {
    /// What the caller expects back, in the order of the pops.
    pub preserved: Vec<Register>,
    pub overwritten: RegisterSet,
    pub frame_pointer: Option<FramePointerNeed>,
    pub has_base_pointer: bool,
    /// Whether `alloca` moves the stack pointer in the body.
    pub is_dynamic: bool,
    pub is_realigned: bool,
    pub alignment: i64,
    /// Whether anything but the prologue uses the stack below the stack pointer, as a call does.
    pub makes_calls: bool,
    /// Whether the code pushes and pops the flags.
    pub pushes_flags: bool,
    /// Whether some call's arguments are pushed rather than stored. MIR has no key for this.
    pub pushes_arguments: bool,
    /// The most bytes of arguments that any call passes on the stack.
    pub call_bytes: i64,
    pub markers: Vec<InstructionId>,
    /// How many operands name each object.
    pub uses: FxHashMap<FrameIndex, i64>,
    pub has_landing_pads: bool,
    pub needs_unwinding: bool,
    /// Atom moves the stack pointer faster with `lea`.
    pub prefers_lea: bool,
    pub is_naked: bool,
    pub points: SavePoints,
    /// The calls and inline assembly that overwrite `rbp` or `rbx`, each with its line.
    clobbers: Vec<(RegisterSet, u32)>,
}

impl Survey {
    pub fn of(function: &Function, config: &Config) -> Result<Self> {
        support::check_function(function, config)?;
        let (definition, properties) = (&config.definition, function.properties());
        let demands = Demands::of(function, config, STACK_ALIGNMENT)?;
        let is_forced = definition.has("alignstack") && definition.attribute("no-realign-stack").is_none();
        let tuning = definition.attribute("tune-cpu").unwrap_or(&config.cpu.value);
        let mut survey = Self {
            preserved: convention::preserved(function, config),
            overwritten: RegisterSet::default(),
            frame_pointer: demands.frame_pointer.or(is_forced.then_some(FramePointerNeed::Realigned)),
            has_base_pointer: false,
            is_dynamic: demands.is_dynamic,
            is_realigned: demands.is_realigned || is_forced,
            alignment: demands.alignment,
            makes_calls: properties.flag("frameInfo.adjustsStack"),
            pushes_flags: false,
            pushes_arguments: false,
            call_bytes: 0,
            markers: Vec::new(),
            uses: FxHashMap::default(),
            has_landing_pads: function.blocks().iter().any(is_landing_pad),
            needs_unwinding: frame::needs_unwinding(config),
            prefers_lea: config.feature("lea-sp").unwrap_or(matches!(tuning, "atom" | "bonnell")),
            is_naked: definition.has("naked"),
            points: SavePoints::of(function, config)?,
            clobbers: Vec::new(),
        };
        let mut masks = FxHashMap::default();
        for (id, instruction) in function.code() {
            survey.note(id, instruction, function.line_of(id), &mut masks)?;
        }
        survey.choose_pointers(function)?;
        Ok(survey)
    }

    /// Whether the bottom of the frame has room for the arguments of every call.
    pub fn holds_arguments(&self) -> bool {
        !self.is_dynamic && !self.pushes_arguments
    }

    pub fn call_area(&self) -> i64 {
        if self.holds_arguments() { self.call_bytes } else { 0 }
    }

    /// Whether the stack pointer addresses the locals although it moves around calls.
    pub fn follows_stack_pointer(&self) -> bool {
        !self.holds_arguments()
            && !self.has_base_pointer
            && (self.frame_pointer.is_none() || self.is_realigned)
    }

    /// Whether an unwinder finds the caller from the stack pointer, and must be told of each move.
    pub fn reports_depth(&self) -> bool {
        self.needs_unwinding && self.frame_pointer.is_none()
    }

    /// What the stack pointer is rounded down to, in a realigned frame.
    pub fn rounding(&self, function: &Function, config: &Config) -> i64 {
        match config.asks_to_realign() {
            true if function.properties().flag("frameInfo.hasCalls") => self.alignment.max(STACK_ALIGNMENT),
            true => self.alignment.max(WORD),
            false => self.alignment,
        }
    }

    fn note<'a>(
        &mut self,
        id: InstructionId,
        instruction: &'a Instruction,
        line: u32,
        masks: &mut FxHashMap<&'a str, RegisterSet>,
    ) -> Result<()> {
        support::check_instruction(instruction, line)?;
        if let Some(marker) = Marker::read(instruction, line)? {
            self.call_bytes = self.call_bytes.max(marker.bytes);
            self.pushes_arguments |= marker.pushed > 0;
            self.makes_calls = true;
            self.markers.push(id);
            return Ok(());
        }
        if instruction.has_frame_index() {
            instruction.frame_indices().for_each(|index| *self.uses.entry(index).or_default() += 1);
        }
        let mut clobbered = RegisterSet::default();
        match instruction.opcode() {
            "INLINEASM" | "INLINEASM_BR" => {
                clobbered.extend(instruction.operands().filter(Operand::is_def).filter_map(register));
            }
            opcode => {
                self.pushes_flags |= matches!(opcode, "RDFLAGS64" | "WRFLAGS64");
                self.overwritten |= written_by(instruction);
            }
        }
        if let Some(mask) = instruction.register_mask() {
            clobbered |= match masks.get(mask) {
                Some(&known) => known,
                None => *masks.entry(mask).or_insert(clobbered_by(mask, line)?),
            };
        }
        if clobbered.overlaps(Register::FP) || clobbered.overlaps(Register::BASE) {
            self.clobbers.push((clobbered, line));
        }
        self.overwritten |= clobbered;
        Ok(())
    }

    fn choose_pointers(&mut self, function: &Function) -> Result<()> {
        let properties = function.properties();
        let is_moved = properties.flag("frameInfo.hasOpaqueSPAdjustment");
        if is_moved || self.pushes_flags {
            self.frame_pointer.get_or_insert(FramePointerNeed::MovedByCode);
        }
        if properties.flag("callsUnwindInit") {
            self.frame_pointer.get_or_insert(FramePointerNeed::Requested);
            self.overwritten = !RegisterSet::default();
        }
        self.has_base_pointer = self.is_realigned && (self.is_dynamic || is_moved);
        if self.is_naked {
            (self.frame_pointer, self.overwritten) = (None, RegisterSet::default());
        }
        let pointers =
            [(Register::FP, self.frame_pointer.is_some()), (Register::BASE, self.has_base_pointer)];
        for (pointer, _) in pointers.into_iter().filter(|&(_, is_used)| is_used) {
            if let Some(&(_, line)) = self.clobbers.iter().find(|(set, _)| set.overlaps(pointer)) {
                let feature = format!("code that overwrites {pointer} while it addresses the frame");
                return Err(Error::unsupported(line, feature));
            }
        }
        Ok(())
    }
}

pub fn is_landing_pad(block: &Block) -> bool {
    block.has_attribute("landing-pad")
}

pub fn register(operand: Operand) -> Option<Register> {
    Register::containing(operand.physical()?)
}

/// This is the hottest loop of the pass, so it does not split the operands that are only read.
fn written_by(instruction: &Instruction) -> RegisterSet {
    static IMPLICIT: LazyLock<Finder> = LazyLock::new(|| Finder::new("implicit-def "));
    let arguments = instruction.operand_text()[1];
    let implicit =
        IMPLICIT.find_iter(arguments.as_bytes()).filter_map(|at| arguments[at..].split(',').next());
    instruction
        .definitions()
        .chain(implicit.map(|text| Operand::parse(text.trim_end())))
        .filter_map(register)
        .collect()
}

/// The registers that a call with this mask may overwrite.
pub fn clobbered_by(mask: &str, line: u32) -> Result<RegisterSet> {
    let listed = mask.strip_prefix("CustomRegMask(");
    let keeps = |register: Register| match listed {
        Some(list) => Some(list.split([',', ')']).any(|name| name.trim() == register.to_string())),
        None => ISA.keeps(mask, register.name()),
    };
    keeps(Register::AX).ok_or_else(|| Error::unsupported(line, format!("calls that preserve `{mask}`")))?;
    Ok(Register::all()
        .filter(|&register| register != Register::SP && keeps(register) == Some(false))
        .collect())
}
