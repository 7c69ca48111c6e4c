//! Everything about a function that shapes its frame, gathered in one pass.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Serialize;

use super::access::Access;
use super::convention::Convention;
use super::registers::{Register, RegisterSet};
use super::support;
use crate::flow::Control;
use crate::mir::{Block, BlockId, Function, Instruction, ObjectKind, yaml};
use crate::targets::Config;
use crate::targets::scavenger::RegisterEffects;
use crate::targets::shared::{frame_alignment, is_call_marker};
use crate::{Error, Result};

/// How far every load and store can reach from its base, in either direction.
pub const SAFE_REACH: i64 = 255;
pub const STACK_ALIGNMENT: i64 = 16;

#[derive(Debug)]
pub struct Survey {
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
    /// The block that gets the prologue, and those that get an epilogue.
    pub entry: BlockId,
    pub exits: Vec<BlockId>,
    /// Whether those were chosen by shrink-wrapping.
    pub is_shrink_wrapped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FramePointerNeed {
    Requested,
    DynamicStack,
    AddressTaken,
    Realigned,
    LargeCalls,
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
        let declared = properties.number("frameInfo.maxAlignment").filter(|bytes| bytes.count_ones() == 1);
        let alignment = frame_alignment(function, declared);
        let wants_realignment = alignment > STACK_ALIGNMENT || config.asks_to_realign();
        let (entry, exits, is_shrink_wrapped) = boundaries(function)?;
        let mut survey = Self {
            convention: Convention::of_function(definition),
            overwritten: RegisterSet::default(),
            incoming: incoming(function),
            reserved: RegisterSet::default(),
            withheld: RegisterSet::default(),
            frame_pointer: None,
            has_base_pointer: false,
            is_dynamic: function.frame().objects().any(|object| object.kind == ObjectKind::VariableSized),
            is_realigned: wants_realignment && definition.attribute("no-realign-stack").is_none(),
            alignment: support::bounded(alignment, function.line())?,
            call_bytes: 0,
            has_bare_access: false,
            unwind: unwind(config),
            entry,
            exits,
            is_shrink_wrapped,
        };
        for block in function.blocks() {
            for (id, instruction) in function.instructions_in(block).filter(|(_, each)| !each.is_debug()) {
                survey.note(instruction, function.line_of(id), || {
                    never_comes_back(block, instruction, config)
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
            self.call_bytes = self.call_bytes.max(call_bytes(instruction, line)?);
            return Ok(());
        }
        self.has_bare_access |= instruction.has_frame_index()
            && Access::parse(opcode).is_none()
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
                && let Some(callee) = support::check_operand(operand.kind, line)?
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
        let requested = match policy {
            Some("all") => true,
            Some("non-leaf" | "non-leaf-no-reserve") => properties.flag("frameInfo.hasCalls"),
            _ => false,
        };
        let needs = [
            (self.is_dynamic, FramePointerNeed::DynamicStack),
            (self.is_realigned, FramePointerNeed::Realigned),
            (properties.flag("frameInfo.isFrameAddressTaken"), FramePointerNeed::AddressTaken),
            (requested, FramePointerNeed::Requested),
            (self.call_bytes > SAFE_REACH, FramePointerNeed::LargeCalls),
        ];
        self.frame_pointer = needs.into_iter().find_map(|(applies, need)| applies.then_some(need));
        let has_many_locals = properties.number("frameInfo.localFrameSize") > Some(SAFE_REACH);
        self.has_base_pointer = self.is_dynamic && (self.is_realigned || has_many_locals);

        let numbers = config.features.split(',').filter_map(|feature| feature.strip_prefix("+reserve-"));
        self.withheld = numbers.filter_map(Register::parse).collect();
        let keeps_x18 =
            ["android", "fuchsia", "ohos"].iter().any(|system| config.triple.value.contains(system));
        let keeps_fp = self.frame_pointer.is_some() || matches!(policy, Some("non-leaf" | "reserved"));
        let special = [
            (true, Register::SP),
            (keeps_fp, Register::FP),
            (self.has_base_pointer, Register::BASE),
            (keeps_x18, Register::x(18)),
            (config.definition.has("speculative_load_hardening"), Register::x(16)),
        ];
        let special = special.into_iter().filter_map(|(applies, register)| applies.then_some(register));
        self.reserved = self.withheld | special.collect();
    }
}

fn incoming(function: &Function) -> RegisterSet {
    let items = yaml::items(function.properties().raw("liveins").unwrap_or_default());
    items
        .filter_map(|item| Register::parse(yaml::scalar(yaml::get(item, "reg")?).strip_prefix('$')?))
        .collect()
}

/// The size that an `ADJCALLSTACKDOWN` or `ADJCALLSTACKUP` states.
pub fn call_bytes(instruction: &Instruction, line: u32) -> Result<i64> {
    let bytes = instruction.immediate(0).filter(|&bytes| bytes >= 0);
    let bytes = bytes.ok_or_else(|| Error::invalid(line, "expected the size of the call's arguments"))?;
    support::bounded(bytes, line)
}

fn returns(function: &Function, block: &Block) -> bool {
    function.last_code(block).is_some_and(|(_, last)| Register::control(last) == Control::Return)
}

/// Nothing can observe what a call overwrites if it neither returns nor unwinds.
fn never_comes_back(block: &Block, call: &Instruction, config: &Config) -> bool {
    let callee = || config.ir.function(call.operand(0)?.value.strip_prefix('@')?);
    block.successors.as_ref().is_none_or(Vec::is_empty)
        && !config.definition.has("uwtable")
        && callee().is_some_and(|callee| callee.has("noreturn") && callee.has("nounwind"))
}

fn unwind(config: &Config) -> Unwind {
    let has = |word| config.definition.has(word);
    let is_forced = config.run_line.switch("force-dwarf-frame-section") == Some(true);
    if has("uwtable") && !has("sync") && !has("minsize") {
        Unwind::Everywhere
    } else if has("uwtable") || !has("nounwind") || has("personality") || has("!dbg") || is_forced {
        Unwind::AtCalls
    } else {
        Unwind::Never
    }
}

fn boundaries(function: &Function) -> Result<(BlockId, Vec<BlockId>, bool)> {
    let point = |key: &str| {
        let text = function.properties().raw(key).unwrap_or_default();
        let mut blocks =
            text.match_indices("%bb.").map(|(at, _)| function.block(BlockId::parse(&text[at..])?));
        match (blocks.next(), blocks.next()) {
            (None, _) => Ok(None),
            (Some(Some(block)), None) => Ok(Some(block)),
            (Some(None), _) => Err(Error::invalid(function.line(), format!("`{key}` names no block"))),
            _ => Err(Error::unsupported(function.line(), format!("more than one block in `{key}`"))),
        }
    };
    match (point("frameInfo.savePoint")?, point("frameInfo.restorePoint")?) {
        (Some(save), Some(restore)) => {
            let continues = restore.successors.as_ref().is_some_and(|successors| !successors.is_empty());
            let exit = (continues || returns(function, restore)).then_some(restore.id);
            Ok((save.id, Vec::from_iter(exit), true))
        }
        (None, None) => {
            let entry = function
                .blocks()
                .first()
                .ok_or_else(|| Error::invalid(function.line(), "it has no blocks"))?;
            let exits = function.blocks().iter().filter(|block| returns(function, block));
            Ok((entry.id, exits.map(|block| block.id).collect(), false))
        }
        _ => Err(Error::invalid(function.line(), "`savePoint` and `restorePoint` must be given together")),
    }
}
