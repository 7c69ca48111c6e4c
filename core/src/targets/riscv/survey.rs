//! Everything about a function that shapes its frame, gathered in one pass.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::access::MemoryOpcode;
use super::registers::{BASE, FP, Register, RegisterSet, survives};
use super::subtarget::Subtarget;
use super::support;
use crate::mir::{FrameIndex, Function, Instruction, InstructionId, StackObject};
use crate::targets::Config;
use crate::targets::frame::{self, Demands, SavePoints};
use crate::targets::shared::{align, is_call_marker};
use crate::{Error, Result};

pub struct Survey {
    pub subtarget: Subtarget,
    pub demands: Demands,
    pub points: SavePoints,
    /// What the caller expects back, in the order it is saved.
    pub preserved: Vec<Register>,
    /// The registers that the function or its callees overwrite.
    pub overwritten: RegisterSet,
    /// Those that hold no values of the program, and may not be borrowed.
    pub reserved: RegisterSet,
    pub has_base_pointer: bool,
    /// Whether the stack pointer moves around calls, so that the frame has no area for their arguments.
    pub moves_for_calls: bool,
    /// The most bytes of arguments that any call passes on the stack.
    pub call_bytes: i64,
    /// The bytes at the top of the frame where a variadic function stores its argument registers.
    pub variadic_bytes: i64,
    /// How many registers the address of a vector may take at once.
    pub vector_temporaries: usize,
    /// About the most bytes that the code can take.
    pub code_bytes: i64,
    /// The instructions that name a stack object, and the call markers that state a size.
    pub users: Vec<(InstructionId, FrameIndex)>,
    pub markers: Vec<InstructionId>,
    pub unwinds: bool,
    /// How far the stack pointer may move without touching the stack, if there is a limit.
    pub probe_interval: Option<i64>,
}

impl Survey {
    pub fn of(function: &Function, config: &Config) -> Result<Self> {
        support::check_function(function, config)?;
        support::check_processor(function, config)?;
        let subtarget = Subtarget::of(function, config);
        let saves_vectors = config.definition.has("riscv_vector_cc") && subtarget.vector_bytes.is_some();
        let mut preserved: Vec<_> = subtarget.preserved().collect();
        if saves_vectors {
            preserved.extend((1..8).chain(24..32).map(|number| Register::Vectors(number, 1)));
        }
        let variadic_bytes = function.properties().number("machineFunctionInfo.varArgsSaveSize");
        let mut survey = Self {
            subtarget,
            demands: Demands::of(function, config, subtarget.stack_alignment())?,
            points: SavePoints::of(function, config)?,
            preserved,
            overwritten: RegisterSet::default(),
            reserved: RegisterSet::default(),
            has_base_pointer: false,
            moves_for_calls: false,
            call_bytes: 0,
            variadic_bytes: frame::bounded(variadic_bytes.unwrap_or(0), function.line())?,
            vector_temporaries: 0,
            code_bytes: 0,
            users: Vec::new(),
            markers: Vec::new(),
            unwinds: frame::needs_unwinding(config),
            probe_interval: config.stack_probe_interval(),
        };
        let mut last_mask = None;
        for block in function.blocks() {
            for (id, instruction) in function.instructions_in(block) {
                survey.users.extend(instruction.frame_index().map(|slot| (id, slot)));
                if instruction.is_debug() {
                    continue;
                }
                survey.note_frame_use(id, function)?;
                let mask = instruction.register_mask();
                if let Some(mask) = mask.filter(|&mask| last_mask.replace(mask) != Some(mask)) {
                    survey.note_call(mask, function.line_of(id))?;
                }
                if mask.is_none() || !frame::never_comes_back(block, instruction, config) {
                    survey.note_results(instruction);
                }
            }
        }
        if function.properties().flag("callsUnwindInit") {
            survey.overwritten = !RegisterSet::default();
        }
        if config.definition.has("naked") {
            survey.overwritten = RegisterSet::default();
        }
        survey.choose_pointers(config);
        for (pointer, is_needed) in [(FP, survey.has_frame_pointer()), (BASE, survey.has_base_pointer)] {
            if is_needed && withheld(config).any(|register| register == pointer) {
                let what = format!("a frame that is addressed from {}, which is reserved", pointer.name());
                return Err(Error::unsupported(function.line(), what));
            }
        }
        Ok(survey)
    }

    pub fn has_frame_pointer(&self) -> bool {
        self.demands.frame_pointer.is_some()
    }

    /// The bytes at the bottom of the frame that all calls share for their arguments.
    pub fn call_area(&self) -> i64 {
        if self.moves_for_calls { 0 } else { self.call_bytes }
    }

    /// How far a marker moves the stack pointer where the frame has no such area.
    pub fn call_move(&self, marker: &Instruction) -> i64 {
        let bytes = align(marker.immediate(0).unwrap_or(0), self.subtarget.stack_alignment());
        if marker.opcode() == "ADJCALLSTACKDOWN" { -bytes } else { bytes }
    }

    fn note_frame_use(&mut self, id: InstructionId, function: &Function) -> Result<()> {
        let instruction = &function[id];
        if is_call_marker(instruction) {
            let bytes = frame::call_bytes(instruction, function.line_of(id))?;
            self.call_bytes = self.call_bytes.max(bytes);
            self.markers.extend((bytes > 0).then_some(id));
            return Ok(());
        }
        // A call takes two instructions, and a far branch five.
        self.code_bytes += match instruction.register_mask() {
            Some(_) => 8,
            None if instruction.names_block() => 20,
            None => 4,
        };
        if self.subtarget.vector_bytes.is_some()
            && let Some(slot) = instruction.frame_index()
            && let Some(access) = MemoryOpcode::parse(instruction.opcode())
        {
            let is_far = function.frame().get(slot).is_some_and(StackObject::is_scalable);
            let needed = usize::from(is_far && (access == MemoryOpcode::Address || !access.has_offset()));
            self.vector_temporaries = self.vector_temporaries.max(needed + usize::from(!access.has_offset()));
        }
        Ok(())
    }

    fn note_call(&mut self, mask: &str, line: u32) -> Result<()> {
        for &register in &self.preserved {
            let unknown = || Error::unsupported(line, format!("calls that preserve `{mask}`"));
            if !survives(mask, register).ok_or_else(unknown)? {
                self.overwritten.insert(register);
            }
        }
        Ok(())
    }

    fn note_results(&mut self, instruction: &Instruction) {
        // Most instructions define only what is left of `=`, and this is the hottest loop of the pass.
        static DEF: LazyLock<Finder> = LazyLock::new(|| Finder::new("def "));
        let may_define_more = DEF.find(instruction.operand_text()[1].as_bytes()).is_some();
        for operand in if may_define_more { instruction.operands() } else { instruction.definitions() } {
            if operand.is_def()
                && let Some(name) = operand.physical()
            {
                self.overwritten.extend(Register::parts(name));
            }
        }
    }

    fn choose_pointers(&mut self, config: &Config) {
        let Demands { is_dynamic, is_realigned, .. } = self.demands;
        // Vector slots lie below the locals that the frame pointer reaches, where the arguments would be.
        self.moves_for_calls =
            is_dynamic || self.has_frame_pointer() && self.subtarget.vector_bytes.is_some();
        self.has_base_pointer = is_realigned && (is_dynamic || self.moves_for_calls && self.call_bytes > 0);
        self.reserved = withheld(config).chain([0, 2, 3, 4].map(Register::X)).collect();
        self.reserved.extend(self.has_frame_pointer().then_some(FP));
        self.reserved.extend(self.has_base_pointer.then_some(BASE));
        if config.feature("e") == Some(true) {
            self.reserved.extend((16..32).map(Register::X));
        }
    }
}

/// The registers that the user took away with `+reserve-xN`.
pub fn withheld(config: &Config) -> impl Iterator<Item = Register> {
    config.features.enabled().filter_map(|name| Register::general(name.strip_prefix("reserve-")?))
}
