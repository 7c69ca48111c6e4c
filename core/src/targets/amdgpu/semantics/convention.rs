//! What the calling convention asks of a function, as far as the after function has been lowered.

use rustc_hash::FxHashSet;

use super::cell;
use super::driver::Driver;
use super::progress::Progress;
use crate::mir::{FrameIndex, Function, Instruction, MAX_FRAME_BYTES, ObjectKind, Operand, StackObject};
use crate::proof::{AbiRules, AddressBase, EffectBuilder, FrameShape, RegisterCell, Side};
use crate::targets::amdgpu::abi::{
    self, FRAME_POINTER, RETURN_ADDRESS, SCRATCH_RESOURCE, STACK_ALIGNMENT, STACK_POINTER, SavedSgprs,
};
use crate::targets::amdgpu::limits::Limits;
use crate::targets::amdgpu::machine::{argument, info_register, info_registers};
use crate::targets::amdgpu::registers::{Bank, Register};
use crate::targets::amdgpu::subtarget::{Agprs, Subtarget};
use crate::targets::{Pair, Release};

/// The keys of `machineFunctionInfo` that name the registers through which the frame is reached.
const FRAME_REGISTERS: [&str; 3] = ["scratchRSrcReg", "frameOffsetReg", "stackPtrOffsetReg"];

pub struct Abi {
    pub convention: AbiRules,
    subtarget: Subtarget,
    sgprs: SavedSgprs,
    /// Each side's `scratchRSrcReg`.
    resources: [String; 2],
    has_frame: bool,
    /// An entry function learns from it where its scratch memory is; any other, from its caller.
    pub driver: Option<Driver>,
    spill_slots: FxHashSet<FrameIndex>,
    has_locals: bool,
    /// How many VGPRs and AGPRs the function may use.
    vector_limits: [u16; 2],
    /// Whether the input has the attributes that set those limits.
    pub has_attributes: bool,
    /// The VGPRs that are set aside for lanes, while that still matters and the file says so.
    lane_holders: Option<Vec<RegisterCell>>,
    /// What LLVM keeps from the register allocator for its own later use.
    set_aside: Vec<Register>,
    scalar_slots: FxHashSet<FrameIndex>,
}

impl Abi {
    pub fn read(pair: Pair, subtarget: Subtarget) -> Result<Abi, String> {
        let Pair { before, after, config } = pair;
        let info = |function: &'_ Function, key: &str| {
            function.properties().text(&format!("machineFunctionInfo.{key}")).map(str::to_owned)
        };
        let is_set = |key| info(before, key).as_deref() == Some("true");
        let calling = if !is_set("isChainFunction") && !is_set("isWholeWaveFunction") {
            abi::Convention::of(config, before).ok()
        } else {
            None
        };
        let calling =
            calling.ok_or("The checker does not know the convention of chain and whole-wave functions.")?;
        let is_entry = calling.is_entry() || is_set("isEntryFunction");
        let progress = Progress::of(pair);
        let (has_frame, frame) = (progress.has_frame, frame(pair, &progress, is_entry, subtarget));
        let resources = [before, after].map(|function| {
            info(function, "scratchRSrcReg").or_else(|| info(after, "scratchRSrcReg")).unwrap_or_default()
        });
        let mut convention = AbiRules {
            word_bytes: 4,
            lanes: subtarget.wave_size as u8,
            mask: Some([0, subtarget.mask_dwords() - 1].map(|word| cell(Register::EXEC.dword(word)))),
            stack_pointer: Some(cell(STACK_POINTER)),
            stack_scale: subtarget.pointer_scale().ilog2() as u8,
            frame: has_frame.then_some(frame),
            emergency_slots: info(before, "scavengeFI")
                .and_then(|name| FrameIndex::parse(&name))
                .into_iter()
                .collect(),
            reserved: Bank::Ttmp.dwords_from(0).chain(Register::XNACK_MASK.each_dword()).map(cell).collect(),
            always_live: always_live(pair, frame),
            flags: vec![cell(Register::SCC)],
            lane_mask_bits: 2,
            ..AbiRules::default()
        };
        let limits = Limits::of(&subtarget, calling, config, before);
        let beyond = [(Bank::Sgpr, limits.sgprs), (Bank::Vgpr, limits.vgprs), (Bank::Agpr, limits.agprs)];
        convention
            .always_live
            .extend(beyond.into_iter().flat_map(|(bank, limit)| bank.dwords_from(limit)).map(cell));
        if !has_frame {
            // A log's reader only guesses at these.
            let keys = if progress.is_dump { &[] } else { &FRAME_REGISTERS[..] };
            let pointers = keys.iter().filter_map(|key| info_register(before, key));
            let has_base_pointer =
                frame.realigned_bias.is_some() && !progress.is_dump && Release::of(before) == Release::Llvm22;
            let pointers =
                pointers.chain([Register::FLAT_SCRATCH]).chain(has_base_pointer.then_some(abi::BASE_POINTER));
            convention.reserved.extend(pointers.flat_map(Register::each_dword).map(cell));
        }
        if is_entry && has_frame && !frame.laid_out_before {
            // A log does not name the resource, but a kernel that makes calls passes it on.
            let passed_on = (progress.is_dump && progress.old.has_calls).then_some(SCRATCH_RESOURCE);
            let resource = if !subtarget.flat_scratch {
                Register::parse(resources[0].trim_start_matches('$')).or(passed_on)
            } else {
                None
            };
            let registers = resource.into_iter().chain([Register::FLAT_SCRATCH]);
            convention.set_up_by_prologue = registers.flat_map(Register::each_dword).map(cell).collect();
        } else if !is_entry {
            add_what_the_caller_keeps(&mut convention, pair, &progress, subtarget);
        }

        if convention.builds_frame() {
            add_moved_holders(&mut convention, pair);
        }
        let spill_slots = after
            .frame()
            .objects()
            .filter(|object| object.kind == ObjectKind::SpillSlot && object.callee_saved_register.is_none());
        Ok(Abi {
            lane_holders: (progress.saves_scalars
                && !has_frame
                && after.properties().is_written_by_llc()
                && Release::of(after) >= Release::Llvm20)
                .then(|| lane_holders(after)),
            set_aside: if has_frame || progress.is_dump { Vec::new() } else { set_aside(before) },
            scalar_slots: after
                .frame()
                .objects()
                .filter(|it| it.stack_id.is_some())
                .map(|it| it.index)
                .collect(),
            vector_limits: [limits.vgprs, limits.agprs],
            has_attributes: !config.definition.header.is_empty(),
            convention,
            subtarget,
            sgprs: SavedSgprs::of(before),
            resources,
            has_frame,
            driver: is_entry.then(|| Driver::read(pair, subtarget)),
            spill_slots: spill_slots.map(|object| object.index).collect(),
            has_locals: locals(before).next().is_some(),
        })
    }

    pub fn may_hold_lanes(&self, register: Register) -> bool {
        self.lane_holders.as_ref().is_none_or(|holders| holders.contains(&cell(register)))
    }

    pub fn is_set_aside(&self, register: Register) -> bool {
        self.set_aside.iter().any(|own| own.overlaps(register))
    }

    pub fn is_scalar_slot(&self, slot: FrameIndex) -> bool {
        self.scalar_slots.contains(&slot)
    }

    pub fn allows(&self, register: Register) -> bool {
        let [vgprs, agprs] = self.vector_limits;
        match register.bank {
            Bank::Vgpr => register.first + register.dwords <= vgprs,
            Bank::Agpr => register.first + register.dwords <= agprs,
            _ => true,
        }
    }

    pub fn survives(&self, mask: &str, register: Register) -> Option<bool> {
        let fixed = [STACK_POINTER, FRAME_POINTER, Register::EXEC, Register::FLAT_SCRATCH];
        let is_reserved = register.bank == Bank::Ttmp
            || fixed.iter().any(|reserved| reserved.overlaps(register))
            || !self.subtarget.flat_scratch && SCRATCH_RESOURCE.overlaps(register);
        Some(is_callee_saved(mask, self.sgprs, register)? || is_reserved)
    }

    /// A mask that is worked out from its callee's code shows special registers first, or lacks some SGPRs.
    pub fn abridged_mask(&self, shown: &str) -> Option<&'static str> {
        let numbers = shown.split(' ').filter_map(|name| name.strip_prefix("$sgpr")?.parse::<u16>().ok());
        let numbers: Vec<_> = numbers.collect();
        let is_start_of = |mask, first| {
            let kept = (first..Bank::Sgpr.size()).filter(|&index| {
                is_callee_saved(mask, SavedSgprs::Striped, Register::sgpr(index)) == Some(true)
            });
            !numbers.is_empty() && kept.take(numbers.len()).eq(numbers.iter().copied())
        };
        let masks = [
            (["csr_amdgpu", "csr_amdgpu_gfx90ainsts"], 30),
            (["csr_amdgpu_si_gfx", "csr_amdgpu_si_gfx_gfx90ainsts"], 4),
            (["csr_amdgpu_highregs", "csr_amdgpu_highregs_with_agprs"], 30),
            (["csr_amdgpu_highregs", "csr_amdgpu_highregs_with_agprs"], 32),
        ];
        let (names, _) = masks.into_iter().find(|&([mask, _], first)| is_start_of(mask, first))?;
        (!shown.contains("$flat_scr ")).then_some(names[usize::from(self.subtarget.agprs == Agprs::Unified)])
    }

    /// Whether a lowered access says that it is to a spill slot. Only the lint on join blocks asks.
    pub fn is_spill(&self, instruction: &Instruction) -> bool {
        instruction.mentioned_frame_indices().any(|index| self.spill_slots.contains(&index))
    }

    pub fn is_scratch_resource(&self, side: Side, operand: &Operand) -> bool {
        let declared = &self.resources[side as usize];
        let is_unset = declared.is_empty() || declared == "$private_rsrc_reg";
        !self.subtarget.flat_scratch
            && (operand.value == declared || is_unset && Register::of(operand) == Some(SCRATCH_RESOURCE))
    }

    pub fn require_at_call(&self, effects: &mut EffectBuilder) {
        if !self.subtarget.flat_scratch {
            self.require_resource(Some(SCRATCH_RESOURCE), effects);
        }
        if self.driver.as_ref().is_some_and(Driver::gives_flat_base) {
            self.require_flat_scratch(effects);
        }
    }

    /// A flat pointer can lead into the frame only if there is something there to point at.
    pub fn require_at_flat_access(&self, effects: &mut EffectBuilder) {
        if self.has_locals && self.driver.as_ref().is_some_and(Driver::gives_flat_base) {
            self.require_flat_scratch(effects);
        }
    }

    pub fn require_resource(&self, resource: Option<Register>, effects: &mut EffectBuilder) {
        if let Some(resource) = resource.filter(|it| it.dwords == 4) {
            self.require(resource, "scratch resource", effects);
        }
    }

    pub fn require_flat_scratch(&self, effects: &mut EffectBuilder) {
        if !self.subtarget.architected_scratch {
            self.require(Register::FLAT_SCRATCH, "flat-scratch base", effects);
        }
    }

    /// `register` must hold what the caller or the driver provides.
    fn require(&self, register: Register, what: &str, effects: &mut EffectBuilder) {
        if effects.side == Side::Before || !self.has_frame {
            return;
        }
        let expected = match &self.driver {
            _ if self.convention.had_frame() => {
                Some([0, 1, 2, 3].map(|word| effects.in_before(cell(register.dword(word % register.dwords)))))
            }
            None => {
                Some([0, 1, 2, 3].map(|word| effects.on_entry(cell(register.dword(word % register.dwords)))))
            }
            Some(driver) if register == Register::FLAT_SCRATCH => {
                driver.flat_base(effects).map(|[low, high]| [low, high, low, high])
            }
            Some(driver) => driver.resource(effects),
        };
        let Some(expected) = expected else {
            return effects.unsupported(format!(
                "The checker cannot tell where this kernel's {what} comes from: `argumentInfo` does not say."
            ));
        };
        for (dword, expected) in register.each_dword().zip(expected) {
            let found = effects.read(cell(dword));
            effects.require(found, expected, what);
        }
    }

    /// Older GPUs pass a trap its argument in the first half of a callee's scratch resource. The
    /// wave never comes back, so the code that follows cannot miss it.
    pub fn after_fatal_trap(&self, effects: &mut EffectBuilder) {
        if self.driver.is_none() && self.convention.builds_frame() {
            for cell in SCRATCH_RESOURCE.slice(0, 2).each_dword().map(cell) {
                let value = effects.on_entry(cell);
                effects.write(cell, value);
            }
        }
    }
}

fn locals(function: &Function) -> impl Iterator<Item = &StackObject> {
    function.frame().objects().filter(|object| object.kind == ObjectKind::Default && !object.index.is_fixed())
}

fn frame(
    Pair { before, after, .. }: Pair,
    Progress { old, new, had_frame, is_dump, .. }: &Progress,
    is_entry: bool,
    subtarget: Subtarget,
) -> FrameShape {
    let alignments = after.frame().objects().map(|object| object.alignment);
    let alignment = alignments.chain(after.properties().number("frameInfo.maxAlignment")).max();
    let realigned = !is_entry
        && (new.realigns || locals(before).any(|local| local.alignment > STACK_ALIGNMENT && local.size > 0));
    let size = new.stack_size + if realigned { alignment.unwrap_or(0).clamp(0, MAX_FRAME_BYTES) } else { 0 };
    // A log does not give the size, and its objects show only the least that it can be.
    let raised = match new.stack_step {
        Some(step) if *is_dump => step / subtarget.pointer_scale(),
        _ => 0,
    };
    let size = size.max(raised.min(MAX_FRAME_BYTES));
    FrameShape {
        grows_up: true,
        size,
        starts_at_zero: is_entry,
        realigned_bias: realigned.then_some(0),
        red_zone: 0,
        outgoing: old.outgoing,
        holds_outgoing: true,
        laid_out_before: *had_frame,
        body_stack_pointer: (AddressBase::Origin, size),
    }
}

fn add_what_the_caller_keeps(
    convention: &mut AbiRules,
    pair: Pair,
    progress: &Progress,
    subtarget: Subtarget,
) {
    let Progress { has_frame, saves_scalars, saved_scalars, .. } = *progress;
    let mask = match (pair.config.definition.has("amdgpu_gfx"), subtarget.agprs == Agprs::Unified) {
        (false, false) => "csr_amdgpu",
        (false, true) => "csr_amdgpu_gfx90ainsts",
        (true, false) => "csr_amdgpu_si_gfx",
        (true, true) => "csr_amdgpu_si_gfx_gfx90ainsts",
    };
    let is_told = abi::callers_are_told(pair.config, pair.before);
    let sgprs = SavedSgprs::of(pair.before);
    // In LLVM 14 the return address is a value like any other, and may end up in any register.
    let keeps_return_address = !pair.before.instructions().any(|(_, each)| {
        each.opcode() == "S_SETPC_B64_return"
            && each.operand(0).and_then(|to| Register::of(&to)).is_some_and(|to| to != RETURN_ADDRESS)
    });
    let is_owed = move |&register: &Register| match RETURN_ADDRESS.overlaps(register) {
        true => keeps_return_address,
        false => !is_told && is_callee_saved(mask, sgprs, register) == Some(true),
    };
    let saved = |bank: Bank| bank.dwords_from(0).filter(is_owed).map(cell);
    let pointers = [STACK_POINTER, FRAME_POINTER].map(cell);
    let scalars = saved(Bank::Sgpr).filter(|cell| !pointers.contains(cell));
    if saves_scalars {
        convention.preserved.extend(scalars);
        convention.return_address = RETURN_ADDRESS.each_dword().filter(is_owed).map(cell).collect();
    } else if has_frame || saved_scalars {
        convention.preserved_as_before.extend(scalars);
    }
    if has_frame {
        convention.preserved.extend(pointers.into_iter().chain(saved(Bank::Vgpr)).chain(saved(Bank::Agpr)));
        let reserved = lane_holders(pair.before);
        convention.preserves_inactive_lanes_except =
            Some(progress.old.lane_targets.iter().copied().filter(|cell| !reserved.contains(cell)).collect());
    }
    // Whatever the stage, the caller goes on with the mask and the scratch resource that it had.
    let kept = [subtarget.exec(), Register::FLAT_SCRATCH]
        .into_iter()
        .chain((has_frame && !subtarget.flat_scratch).then_some(SCRATCH_RESOURCE));
    convention.preserved_as_before.extend(kept.flat_map(Register::each_dword).map(cell));
}

fn set_aside(function: &Function) -> Vec<Register> {
    let keys = ["sgprForEXECCopy", "vgprForAGPRCopy", "longBranchReservedReg"];
    let single = keys.iter().filter_map(|key| info_register(function, key));
    single.chain(info_registers(function, "wwmReservedRegs")).collect()
}

/// The registers that LLVM reserves in this function.
fn always_live(Pair { before, after, .. }: Pair, frame: FrameShape) -> Vec<RegisterCell> {
    let mut registers = vec![Register::EXEC, Register::FLAT_SCRATCH, Register::M0, STACK_POINTER];
    for function in [before, after] {
        registers.extend(FRAME_REGISTERS.iter().filter_map(|key| info_register(function, key)));
        registers.extend(set_aside(function));
    }
    if !before.properties().is_written_by_llc() {
        registers.extend([SCRATCH_RESOURCE, FRAME_POINTER]);
    }
    // The prologue of a compute shader for Mesa reads this without listing it.
    registers.extend(argument(before, "implicitBufferPtr"));
    registers.extend(frame.realigned_bias.map(|_| abi::BASE_POINTER));
    registers.into_iter().flat_map(Register::each_dword).map(cell).collect()
}

/// A holder that the pass moves to another register has nothing in it yet. The `IMPLICIT_DEF`s show
/// where it went.
fn add_moved_holders(convention: &mut AbiRules, Pair { before, after, .. }: Pair) {
    let (mut moved, holders) = (lane_holders(before), lane_holders(after));
    moved.retain(|cell| !holders.is_empty() && !holders.contains(cell));
    if moved.is_empty() {
        return;
    }
    for (old, new) in undefined_registers(before).zip(undefined_registers(after)) {
        if moved.contains(&old) && convention.renamed.iter().all(|&(known, _)| known != old) {
            convention.renamed.push((old, new));
        }
    }
    convention.set_up_by_prologue.extend(moved);
}

/// The VGPRs that are set aside for SGPR spills and other whole-wave values.
fn lane_holders(function: &Function) -> Vec<RegisterCell> {
    info_registers(function, "wwmReservedRegs").into_iter().map(cell).collect()
}

/// The register of each `IMPLICIT_DEF`.
fn undefined_registers(function: &Function) -> impl Iterator<Item = RegisterCell> {
    let definitions = function.instructions().filter(|(_, each)| each.opcode() == "IMPLICIT_DEF");
    definitions.filter_map(|(_, each)| Register::of(&each.operand(0)?)).map(cell)
}

/// Callee-saved registers come in stripes of eight, so that small functions have some of each kind.
fn is_callee_saved(mask: &str, sgprs: SavedSgprs, register: Register) -> Option<bool> {
    // `_with_agprs` and `_highregs` are LLVM 14's names.
    let plain = mask.strip_suffix("_gfx90ainsts").or(mask.strip_suffix("_with_agprs"));
    let (mask, has_agprs) = (plain.unwrap_or(mask), plain.is_some());
    let (mask, sgprs) =
        mask.strip_suffix("_highregs").map_or((mask, sgprs), |mask| (mask, SavedSgprs::Upper));
    let index = register.first;
    Some(match (mask, register.bank) {
        ("" | "csr_amdgpu_noregs", _) => false,
        ("csr_amdgpu", Bank::Sgpr) if sgprs == SavedSgprs::Upper => index >= 30,
        ("csr_amdgpu", Bank::Sgpr) => {
            index >= 96 || (30..40).contains(&index) || index >= 48 && index % 16 < 8
        }
        ("csr_amdgpu_si_gfx", Bank::Sgpr) => (4..32).contains(&index) || index >= 64,
        ("csr_amdgpu" | "csr_amdgpu_si_gfx", Bank::Vgpr) => index >= 40 && index % 16 >= 8,
        ("csr_amdgpu" | "csr_amdgpu_si_gfx", bank) => bank == Bank::Agpr && has_agprs && index >= 32,
        _ => return None,
    })
}
