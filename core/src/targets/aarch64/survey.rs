//! Everything about a function that shapes its frame, gathered in one pass.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::access::MemoryOpcode;
use super::convention::Convention;
use super::platform::Platform;
use super::registers::{Register, RegisterSet};
use super::signing::Signing;
use super::support;
use crate::Result;
use crate::mir::{Function, Instruction};
use crate::targets::Config;
use crate::targets::frame::{self, Demands, FramePointerNeed, SavePoints};
use crate::targets::shared::is_call_marker;

/// How far every load and store can reach from its base, in either direction.
pub const SAFE_REACH: i64 = 255;
pub const STACK_ALIGNMENT: i64 = 16;

#[derive(Debug)]
pub struct Survey {
    pub platform: Platform,
    pub convention: Convention,
    /// The preserved registers that the function or its callees overwrite.
    pub overwritten: RegisterSet,
    /// The registers that the function declares it is given.
    pub incoming: RegisterSet,
    /// Those that hold no values of the program, and may not be borrowed.
    pub reserved: RegisterSet,
    /// Those that the user took away with `+reserve-xN`; they are never saved.
    pub withheld: RegisterSet,
    pub frame_pointer: Option<FramePointerNeed>,
    pub has_base_pointer: bool,
    /// Whether `alloca` moves the stack pointer in the body.
    pub is_dynamic: bool,
    pub is_realigned: bool,
    pub alignment: i64,
    /// The most bytes of arguments that any call passes on the stack.
    pub call_bytes: i64,
    /// Whether some instruction that names a slot has no offset field at all.
    pub has_bare_access: bool,
    pub unwind: Unwind,
    pub signing: Signing,
    /// The most bytes between two touches of the stack, if the function asks for probes.
    pub probe_interval: Option<i64>,
    pub points: SavePoints,
}

/// At which instructions the unwind information must be right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    Never,
    AtCalls,
    Everywhere,
}

impl Survey {
    pub fn of(function: &Function, config: &Config) -> Result<Self> {
        support::check_function(function, config)?;
        let (definition, properties) = (&config.definition, function.properties());
        let Demands { alignment, is_dynamic, is_realigned, frame_pointer } =
            Demands::of(function, config, STACK_ALIGNMENT)?;
        let platform = Platform::of(config);
        let mut survey = Self {
            platform,
            convention: Convention::of_function(function, definition, platform),
            overwritten: RegisterSet::default(),
            incoming: frame::incoming(function).filter_map(Register::parse).collect(),
            reserved: RegisterSet::default(),
            withheld: RegisterSet::default(),
            frame_pointer,
            has_base_pointer: false,
            is_dynamic,
            is_realigned,
            alignment,
            call_bytes: 0,
            has_bare_access: false,
            unwind: unwind(config),
            signing: Signing::of(config),
            probe_interval: config.stack_probe_interval(),
            points: SavePoints::of(function, config)?,
        };
        for block in function.blocks() {
            for (id, instruction) in function.instructions_in(block).filter(|(_, each)| !each.is_debug()) {
                survey.note(instruction, function.line_of(id), || {
                    frame::never_comes_back(block, instruction, config)
                })?;
            }
        }
        if properties.flag("callsUnwindInit") {
            survey.overwritten = !RegisterSet::default();
        }
        if definition.has("naked") {
            survey.overwritten = RegisterSet::default();
        }
        survey.choose_pointers(function, config);
        support::check_probes(&survey, config, function.line())?;
        Ok(survey)
    }

    /// The bytes at the bottom of the frame that all calls share for their arguments.
    pub fn call_area(&self) -> i64 {
        if self.is_dynamic { 0 } else { self.call_bytes }
    }

    fn note(&mut self, instruction: &Instruction, line: u32, is_final: impl Fn() -> bool) -> Result<()> {
        support::check_instruction(instruction, line)?;
        let opcode = instruction.opcode();
        if is_call_marker(instruction) {
            self.call_bytes = self.call_bytes.max(frame::call_bytes(instruction, line)?);
            return Ok(());
        }
        self.has_bare_access |= instruction.has_frame_index()
            && MemoryOpcode::parse(opcode).is_none()
            && !matches!(opcode, "ADDXri" | "ADDSXri");
        let mut defined = RegisterSet::default();
        // Most instructions define only what is left of `=`, and this is the hottest loop of the pass.
        static DEF: LazyLock<Finder> = LazyLock::new(|| Finder::new("def "));
        let may_define_more =
            instruction.register_mask().is_some() || DEF.find(instruction.text().as_bytes()).is_some();
        for operand in if may_define_more { instruction.operands() } else { instruction.definitions() } {
            let registers = operand.physical().map_or(RegisterSet::default(), RegisterSet::named);
            if operand.is_def() {
                defined |= registers;
            }
            if registers == RegisterSet::default()
                && let Some(callee) = support::check_operand(operand.kind, self.platform.is_apple, line)?
                && callee.masks != self.convention.masks
            {
                self.overwritten.extend(self.convention.preserved().filter(|&own| !callee.preserves(own)));
            }
        }
        if !(opcode == "BL" && is_final()) {
            self.overwritten |= defined;
        }
        Ok(())
    }

    fn choose_pointers(&mut self, function: &Function, config: &Config) {
        let properties = function.properties();
        let policy = config.frame_pointer_policy();
        if self.frame_pointer.is_none() && self.call_bytes > SAFE_REACH {
            self.frame_pointer = Some(FramePointerNeed::LargeCalls);
        }
        let has_many_locals = properties.number("frameInfo.localFrameSize") > Some(SAFE_REACH);
        self.has_base_pointer = self.is_dynamic && (self.is_realigned || has_many_locals);

        let numbers = config.features.enabled().filter_map(|feature| feature.strip_prefix("reserve-"));
        self.withheld = numbers.filter_map(Register::parse).collect();
        let keeps_fp = self.frame_pointer.is_some()
            || self.platform.is_apple
            || matches!(policy, Some("non-leaf" | "reserved"));
        let special = [
            (true, Register::SP),
            (keeps_fp, Register::FP),
            (self.has_base_pointer, Register::BASE),
            (self.platform.keeps_x18, Register::x(18)),
            (config.definition.has("speculative_load_hardening"), Register::x(16)),
        ];
        let special = special.into_iter().filter_map(|(applies, register)| applies.then_some(register));
        self.reserved = self.withheld | special.collect();
    }
}

fn unwind(config: &Config) -> Unwind {
    let has = |word| config.definition.has(word);
    if has("uwtable") && !has("sync") && !has("minsize") {
        Unwind::Everywhere
    } else if frame::needs_unwinding(config) {
        Unwind::AtCalls
    } else {
        Unwind::Never
    }
}
