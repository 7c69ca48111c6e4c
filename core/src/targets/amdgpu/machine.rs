//! What both lowerings know about a function: its GPU, its convention, its special registers, and
//! which of the others are to be had.

use super::abi::{self, Convention};
use super::code::{self, set_info_registers};
use super::limits::Limits;
use super::liveness::Usage;
use super::registers::{Bank, Register, RegisterSet};
use super::subtarget::{Agprs, Subtarget};
use crate::Result;
use crate::mir::{Function, ObjectKind, yaml};
use crate::targets::shared::frame_alignment;
use crate::targets::{Config, Release};
use crate::trace::Rewriter;

pub struct Machine {
    pub subtarget: Subtarget,
    pub release: Release,
    pub convention: Convention,
    pub limits: Limits,
    pub callee_saved: RegisterSet,
    /// Those of them that must be saved if they are overwritten.
    pub owed: RegisterSet,
    pub usage: Usage,
    /// Out of bounds to every search for a register.
    pub reserved: RegisterSet,
    pub stack_pointer: Register,
    pub frame_pointer: Register,
    /// In a realigned frame, it keeps the stack pointer as it was on entry.
    pub base_pointer: Register,
    /// The descriptor that buffer instructions reach scratch through.
    pub resource: Register,
    /// Holds `exec` while a whole-wave spill runs.
    pub exec_copy: Option<Register>,
    /// The VGPR that AGPRs pass through on their way to memory, where they must.
    pub agpr_copy: Option<Register>,
    /// VGPRs whose inactive lanes the function overwrites.
    pub whole_wave: Vec<Register>,
    /// Those of them whose lanes hold callee-saved SGPRs.
    pub lane_vgprs: Vec<Register>,
    pub has_calls: bool,
    /// Whether the frame needs more alignment than the caller's stack gives.
    pub realigns: bool,
    /// Whether the stack pointer moves after the prologue.
    pub stack_moves: bool,
    wants_frame_pointer: bool,
}

/// A kind of register to search for, in the order that LLVM searches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchClass {
    /// Aligned SGPR tuples of this many dwords.
    Sgprs(u16),
    /// The same, and then VCC.
    Scalars(u16),
    Vgpr,
    Agpr,
}

impl SearchClass {
    pub fn members(self) -> impl DoubleEndedIterator<Item = Register> + Clone {
        let (bank, dwords) = match self {
            Self::Sgprs(dwords) | Self::Scalars(dwords) => (Bank::Sgpr, dwords),
            Self::Vgpr => (Bank::Vgpr, 1),
            Self::Agpr => (Bank::Agpr, 1),
        };
        let tuples = move |bank, size: u16| {
            (0..size / dwords).map(move |index| Register::new(bank, index * dwords, dwords))
        };
        tuples(bank, bank.size())
            .chain(tuples(Bank::Special, if self == Self::Scalars(dwords) { 2 } else { 0 }))
    }
}

impl Machine {
    pub fn of(config: &Config, function: &Function) -> Result<Self> {
        let (subtarget, convention) = (Subtarget::of(config, function)?, Convention::of(config, function)?);
        let limits = Limits::of(&subtarget, convention, config, function);
        let properties = function.properties();
        let register = |key: &str, bank, dwords| {
            info_register(function, key).filter(|found| (found.bank, found.dwords) == (bank, dwords))
        };
        let list = |key| {
            let mut registers = info_registers(function, key);
            registers.retain(|register| register.bank == Bank::Vgpr);
            registers
        };
        let alignment = frame_alignment(function, properties.number("frameInfo.maxAlignment"));
        let has_calls = properties.flag("frameInfo.hasCalls") || code::calls(function).next().is_some();
        let default_resource =
            if convention.is_entry() { highest_resource(&limits) } else { abi::SCRATCH_RESOURCE };
        let usage = Usage::of(function);
        let highest_unused = usage.named.first_outside((0..limits.vgprs).rev().map(Register::vgpr));
        let callee_saved = convention.callee_saved(&subtarget, abi::SavedSgprs::of(function));
        let mut machine = Self {
            subtarget,
            release: Release::of(function),
            convention,
            limits,
            owed: if abi::callers_are_told(config, function) { RegisterSet::default() } else { callee_saved },
            callee_saved,
            usage,
            reserved: RegisterSet::default(),
            stack_pointer: register("stackPtrOffsetReg", Bank::Sgpr, 1).unwrap_or(abi::STACK_POINTER),
            frame_pointer: register("frameOffsetReg", Bank::Sgpr, 1).unwrap_or(abi::FRAME_POINTER),
            base_pointer: abi::BASE_POINTER,
            resource: register("scratchRSrcReg", Bank::Sgpr, 4).unwrap_or(default_resource),
            exec_copy: register("sgprForEXECCopy", Bank::Sgpr, subtarget.mask_dwords()),
            agpr_copy: (subtarget.agprs == Agprs::Separate).then(|| {
                register("vgprForAGPRCopy", Bank::Vgpr, 1).or(highest_unused).unwrap_or(Register::vgpr(0))
            }),
            whole_wave: list("wwmReservedRegs"),
            lane_vgprs: list("spillPhysVGPRs"),
            has_calls,
            realigns: !convention.is_entry()
                && (alignment > abi::STACK_ALIGNMENT || config.asks_to_realign()),
            stack_moves: function.frame().objects().any(|object| object.kind == ObjectKind::VariableSized),
            wants_frame_pointer: properties.flag("frameInfo.isFrameAddressTaken")
                || config
                    .frame_pointer_policy()
                    .is_some_and(|kind| kind == "all" || has_calls && kind.starts_with("non-leaf")),
        };
        machine.reserve(function);
        Ok(machine)
    }

    fn reserve(&mut self, function: &Function) {
        let limits = self.limits;
        for (bank, limit) in
            [(Bank::Sgpr, limits.sgprs), (Bank::Vgpr, limits.vgprs), (Bank::Agpr, limits.agprs)]
        {
            self.reserved.extend(bank.dwords_from(limit));
        }
        let has_frame_pointer = !self.convention.is_entry() || self.has_frame_pointer(false);
        let special = [
            Some(self.stack_pointer),
            info_register(function, "frameOffsetReg").or(has_frame_pointer.then_some(self.frame_pointer)),
            info_register(function, "scratchRSrcReg")
                .or((!self.subtarget.flat_scratch).then_some(self.resource)),
            info_register(function, "longBranchReservedReg"),
            self.realigns.then_some(self.base_pointer),
            self.exec_copy,
            self.agpr_copy,
        ];
        self.reserved.extend(special.into_iter().flatten().chain(self.whole_wave.iter().copied()));
    }

    /// A function that calls moves the stack pointer past its frame, and so needs another register
    /// to reach the frame by.
    pub fn has_frame_pointer(&self, has_frame: bool) -> bool {
        if self.has_calls && !self.convention.is_entry() {
            has_frame
        } else {
            self.stack_moves || self.realigns || self.wants_frame_pointer
        }
    }

    /// The registers of a class that the function never touches and that are not reserved.
    pub fn unused(&self, class: SearchClass) -> impl DoubleEndedIterator<Item = Register> {
        class.members().filter(|&register| !self.reserved.overlaps(register) && !self.usage.uses(register))
    }

    /// Those of them that the caller does not expect to get back either.
    pub fn unused_scratch(&self, class: SearchClass) -> impl Iterator<Item = Register> {
        self.unused(class).filter(|&register| !self.callee_saved.overlaps(register))
    }

    /// Gives those that are new.
    pub fn add_whole_wave(&mut self, registers: impl Iterator<Item = Register>) -> Vec<Register> {
        let listed: RegisterSet = self.whole_wave.iter().copied().collect();
        let added: Vec<_> = registers.filter(|&register| !listed.overlaps(register)).collect();
        self.whole_wave.extend(&added);
        added
    }

    pub fn take_lane_vgpr(&mut self, register: Register) {
        self.reserved.insert(register);
        self.whole_wave.push(register);
        self.lane_vgprs.push(register);
    }

    /// Writes the whole-wave registers into the function's YAML, under the keys that its release has.
    pub fn record_whole_wave(&self, rewriter: &mut Rewriter) {
        if self.release >= Release::Llvm20 {
            set_info_registers(rewriter, "spillPhysVGPRs", &self.lane_vgprs);
        }
        if self.release > Release::Llvm14 {
            set_info_registers(rewriter, "wwmReservedRegs", &self.whole_wave);
        }
    }

    pub fn mask_class(&self) -> SearchClass {
        SearchClass::Scalars(self.subtarget.mask_dwords())
    }
}

/// Where a kernel's scratch descriptor is kept until register allocation is over.
pub fn highest_resource(limits: &Limits) -> Register {
    Register::new(Bank::Sgpr, (limits.sgprs / 4).saturating_sub(1) * 4, 4)
}

/// The register under a key of `machineFunctionInfo`.
pub fn info_register(function: &Function, key: &str) -> Option<Register> {
    named_register(function.properties().raw(&format!("machineFunctionInfo.{key}"))?)
}

/// The registers listed under such a key.
pub fn info_registers(function: &Function, key: &str) -> Vec<Register> {
    let list = function.properties().raw(&format!("machineFunctionInfo.{key}")).unwrap_or_default();
    yaml::items(list).filter_map(named_register).collect()
}

/// The register in which the hardware or the caller passes a special argument.
pub fn argument(function: &Function, name: &str) -> Option<Register> {
    info_register(function, &format!("argumentInfo.{name}.reg"))
}

/// How many SGPRs the special arguments span.
pub fn preloaded_sgprs(function: &Function) -> u16 {
    let arguments =
        yaml::entries(function.properties().raw("machineFunctionInfo.argumentInfo").unwrap_or_default());
    let registers = arguments.filter_map(|(_, argument)| named_register(yaml::get(argument, "reg")?));
    registers
        .filter(|register| register.bank == Bank::Sgpr)
        .map(|register| register.first + register.dwords)
        .max()
        .unwrap_or(0)
}

fn named_register(value: &str) -> Option<Register> {
    Register::parse(yaml::scalar(value).strip_prefix('$')?)
}
