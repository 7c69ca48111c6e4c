//! What the calling convention asks of a function, as far as the after function has been lowered.

use rustc_hash::FxHashSet;

use super::cell;
use super::progress::Progress;
use crate::check::{Base, Cell, Convention, Effects, Frame, Operator, Pair, Side, Temp};
use crate::mir::{
    FrameIndex, Function, Instruction, MAX_FRAME_BYTES, ObjectKind, Operand, StackObject, yaml,
};
use crate::targets::amdgpu::registers::{Bank, Register};
use crate::targets::amdgpu::subtarget::{Agprs, Subtarget};

const STACK_POINTER: Register = Register::sgpr(32);
const FRAME_POINTER: Register = Register::sgpr(33);
const RETURN_ADDRESS: Register = Register::new(Bank::Sgpr, 30, 2);
/// Where a callee finds the scratch resource.
const RESOURCE: Register = Register::new(Bank::Sgpr, 0, 4);
const STACK_ALIGNMENT: i64 = 16;
const ENTRY_CONVENTIONS: [&str; 9] = [
    "amdgpu_kernel",
    "spir_kernel",
    "amdgpu_ps",
    "amdgpu_vs",
    "amdgpu_gs",
    "amdgpu_cs",
    "amdgpu_hs",
    "amdgpu_es",
    "amdgpu_ls",
];

pub struct Abi {
    pub convention: Convention,
    subtarget: Subtarget,
    /// Each side's `scratchRSrcReg`.
    resources: [String; 2],
    /// Set once the frame is laid out.
    scratch: Option<Scratch>,
    spill_slots: FxHashSet<FrameIndex>,
    has_locals: bool,
}

/// Where the registers that lead to scratch memory come from.
#[derive(Clone, Copy)]
enum Scratch {
    Caller,
    /// A kernel adds its wave's offset to the queue's buffer resource and flat-scratch base.
    Kernel {
        buffer: Option<Register>,
        flat: Option<Register>,
        wave_offset: Option<Register>,
    },
}

impl Abi {
    pub fn read(pair: Pair, subtarget: Subtarget) -> Result<Abi, String> {
        let Pair { before, after, config } = pair;
        let info = |function: &'_ Function, key: &str| {
            function.properties().text(&format!("machineFunctionInfo.{key}")).map(str::to_owned)
        };
        let is_set = |key| info(before, key).as_deref() == Some("true");
        if is_set("isChainFunction")
            || is_set("isWholeWaveFunction")
            || config.definition.header.contains("amdgpu_cs_chain")
        {
            return Err(
                "The checker does not know the convention of chain and whole-wave functions.".to_owned()
            );
        }
        let is_entry =
            is_set("isEntryFunction") || ENTRY_CONVENTIONS.iter().any(|name| config.definition.has(name));
        let progress = Progress::of(pair);
        let (has_frame, frame) = (progress.has_frame, frame(pair, &progress, is_entry));
        let resources = [before, after].map(|function| {
            info(function, "scratchRSrcReg").or_else(|| info(after, "scratchRSrcReg")).unwrap_or_default()
        });
        let mut convention = Convention {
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
            ..Convention::default()
        };
        if is_entry && has_frame && !frame.laid_out_before {
            // A log does not name the resource, but a kernel that makes calls passes it on.
            let passed_on = (progress.is_dump && progress.old.has_calls).then_some(RESOURCE);
            let resource = Register::parse(resources[0].trim_start_matches('$'))
                .or(passed_on)
                .filter(|_| !subtarget.flat_scratch);
            let registers = resource.into_iter().chain([Register::FLAT_SCRATCH]);
            convention.set_up_by_prologue = registers.flat_map(Register::each_dword).map(cell).collect();
        } else if !is_entry {
            add_what_the_caller_keeps(&mut convention, pair, &progress, subtarget);
        }

        // A holder that the pass moves to another register has nothing in it yet.
        let holders = lane_holders(after);
        let moved = |cell: &Cell| has_frame && !holders.is_empty() && !holders.contains(cell);
        convention.set_up_by_prologue.extend(lane_holders(before).into_iter().filter(moved));

        let argument = |name: &str| {
            let path = format!("machineFunctionInfo.argumentInfo.{name}.reg");
            Register::parse(
                [after, before]
                    .iter()
                    .find_map(|function| function.properties().text(&path))?
                    .trim_start_matches('$'),
            )
        };
        let kernel = || Scratch::Kernel {
            buffer: argument("privateSegmentBuffer"),
            flat: argument("flatScratchInit"),
            wave_offset: argument("privateSegmentWaveByteOffset"),
        };
        let spill_slots = after
            .frame()
            .objects()
            .filter(|object| object.kind == ObjectKind::SpillSlot && object.callee_saved_register.is_none());
        Ok(Abi {
            convention,
            subtarget,
            resources,
            scratch: has_frame.then(|| if is_entry { kernel() } else { Scratch::Caller }),
            spill_slots: spill_slots.map(|object| object.index).collect(),
            has_locals: locals(before).next().is_some(),
        })
    }

    pub fn survives(&self, mask: &str, register: Register) -> Option<bool> {
        let fixed = [STACK_POINTER, FRAME_POINTER, Register::EXEC, Register::FLAT_SCRATCH];
        let is_reserved = register.bank == Bank::Ttmp
            || fixed.iter().any(|reserved| reserved.overlaps(register))
            || !self.subtarget.flat_scratch && RESOURCE.overlaps(register);
        Some(is_callee_saved(mask, register)? || is_reserved)
    }

    /// Whether a lowered access says that it is to a spill slot. Only the lint on join blocks asks.
    pub fn is_spill(&self, instruction: &Instruction) -> bool {
        instruction.mentioned_frame_indices().any(|index| self.spill_slots.contains(&index))
    }

    pub fn is_scratch_resource(&self, side: Side, operand: &Operand) -> bool {
        let declared = &self.resources[side as usize];
        let is_unset = declared.is_empty() || declared == "$private_rsrc_reg";
        !self.subtarget.flat_scratch
            && (operand.value == declared || is_unset && Register::of(operand) == Some(RESOURCE))
    }

    pub fn require_at_call(&self, effects: &mut Effects) {
        if !self.subtarget.flat_scratch {
            self.require_resource(Some(RESOURCE), effects);
        }
        if matches!(self.scratch, Some(Scratch::Kernel { flat: Some(_), .. })) {
            self.require_flat_scratch(effects);
        }
    }

    /// A flat pointer can lead into the frame only if there is something there to point at.
    pub fn require_at_flat_access(&self, effects: &mut Effects) {
        if self.has_locals && matches!(self.scratch, Some(Scratch::Kernel { flat: Some(_), .. })) {
            self.require_flat_scratch(effects);
        }
    }

    pub fn require_resource(&self, resource: Option<Register>, effects: &mut Effects) {
        let (Side::After, Some(scratch), Some(resource)) =
            (effects.side, self.scratch, resource.filter(|it| it.dwords == 4))
        else {
            return;
        };
        let expected = match scratch {
            Scratch::Caller => [0, 1, 2, 3].map(|word| effects.on_entry(cell(resource.dword(word)))),
            Scratch::Kernel { buffer: Some(buffer @ Register { dwords: 4, .. }), wave_offset: Some(offset), .. } => {
                let [low, high] = plus_wave_offset(buffer, offset, effects);
                [low, high, effects.on_entry(cell(buffer.dword(2))), effects.on_entry(cell(buffer.dword(3)))]
            }
            _ => return effects.unsupported("The checker cannot tell where this kernel's scratch resource comes from: `argumentInfo` does not say."),
        };
        require(resource, &expected, "the scratch resource", effects);
    }

    pub fn require_flat_scratch(&self, effects: &mut Effects) {
        let Some(scratch) =
            self.scratch.filter(|_| effects.side == Side::After && !self.subtarget.architected_scratch)
        else {
            return;
        };
        let expected = match scratch {
            Scratch::Caller => [0, 1].map(|word| effects.on_entry(cell(Register::FLAT_SCRATCH.dword(word)))),
            Scratch::Kernel { flat: Some(base @ Register { dwords: 2, .. }), wave_offset: Some(offset), .. } => {
                let [low, high] = plus_wave_offset(base, offset, effects);
                match self.subtarget.generation {
                    // Before gfx9 the pair is a size, and an offset in units of 256 bytes.
                    ..9 => [effects.on_entry(cell(base.dword(1))), effects.with_constant(Operator::ShiftRight, low, 8)],
                    _ => [low, high],
                }
            }
            _ => return effects.unsupported("The checker cannot tell where this kernel's flat-scratch base comes from: `argumentInfo` does not say."),
        };
        require(Register::FLAT_SCRATCH, &expected, "the flat-scratch base", effects);
    }
}

fn locals(function: &Function) -> impl Iterator<Item = &StackObject> {
    function.frame().objects().filter(|object| object.kind == ObjectKind::Default && !object.index.is_fixed())
}

fn frame(Pair { before, after, .. }: Pair, Progress { old, new, .. }: &Progress, is_entry: bool) -> Frame {
    let alignments = after.frame().objects().map(|object| object.alignment);
    let alignment = alignments.chain(after.properties().number("frameInfo.maxAlignment")).max();
    let realigned = !is_entry
        && (new.realigns || locals(before).any(|local| local.alignment > STACK_ALIGNMENT && local.size > 0));
    let size = new.stack_size + if realigned { alignment.unwrap_or(0).clamp(0, MAX_FRAME_BYTES) } else { 0 };
    Frame {
        grows_up: true,
        size,
        starts_at_zero: is_entry,
        realigned_bias: realigned.then_some(0),
        red_zone: 0,
        outgoing: old.outgoing,
        laid_out_before: old.stack_size > 0 && old.is_clean(),
        body_stack_pointer: (Base::Origin, size),
    }
}

fn add_what_the_caller_keeps(
    convention: &mut Convention,
    pair: Pair,
    progress: &Progress,
    subtarget: Subtarget,
) {
    let Progress { has_frame, saves_scalars, .. } = *progress;
    let mask = match (pair.config.definition.has("amdgpu_gfx"), subtarget.agprs == Agprs::Unified) {
        (false, false) => "csr_amdgpu",
        (false, true) => "csr_amdgpu_gfx90ainsts",
        (true, false) => "csr_amdgpu_si_gfx",
        (true, true) => "csr_amdgpu_si_gfx_gfx90ainsts",
    };
    let all = |bank: Bank| (0..bank.size()).map(move |index| Register::new(bank, index, 1));
    let saved =
        |bank| all(bank).filter(move |&register| is_callee_saved(mask, register) == Some(true)).map(cell);
    let pointers = [STACK_POINTER, FRAME_POINTER].map(cell);
    let scalars = saved(Bank::Sgpr).filter(|cell| !pointers.contains(cell));
    if saves_scalars {
        convention.preserved.extend(scalars);
        convention.return_address = RETURN_ADDRESS.each_dword().map(cell).collect();
    } else if has_frame {
        convention.preserved_as_before.extend(scalars);
    }
    if has_frame {
        convention.preserved.extend(pointers.into_iter().chain(saved(Bank::Vgpr)).chain(saved(Bank::Agpr)));
        let reserved = lane_holders(pair.before);
        convention.preserves_inactive_lanes_except =
            Some(progress.old.lane_targets.iter().copied().filter(|cell| !reserved.contains(cell)).collect());
    }
    // Whatever the stage, the caller goes on with the mask and the scratch resource that it had.
    let kept = [subtarget.exec()]
        .into_iter()
        .chain((!subtarget.flat_scratch).then_some(RESOURCE).filter(|_| has_frame));
    convention.preserved_as_before.extend(kept.flat_map(Register::each_dword).map(cell));
}

/// The VGPRs that are set aside for SGPR spills and other whole-wave values.
fn lane_holders(function: &Function) -> Vec<Cell> {
    let names =
        yaml::items(function.properties().raw("machineFunctionInfo.wwmReservedRegs").unwrap_or_default());
    names.filter_map(|name| Register::parse(yaml::scalar(name).trim_start_matches('$'))).map(cell).collect()
}

fn plus_wave_offset(base: Register, offset: Register, effects: &mut Effects) -> [Temp; 2] {
    let [low, high, offset] =
        [base.dword(0), base.dword(1), offset].map(|register| effects.on_entry(cell(register)));
    let carry = effects.function("carry", low, offset);
    [effects.apply(Operator::Add, low, offset), effects.apply(Operator::AddCarry, high, carry)]
}

fn require(register: Register, expected: &[Temp], what: &str, effects: &mut Effects) {
    for (dword, &expected) in register.each_dword().zip(expected) {
        let found = effects.read(cell(dword));
        effects.require(found, expected, what);
    }
}

/// Callee-saved registers come in stripes of eight, so that small functions have some of each kind.
fn is_callee_saved(mask: &str, register: Register) -> Option<bool> {
    let (mask, has_agprs) = mask.strip_suffix("_gfx90ainsts").map_or((mask, false), |mask| (mask, true));
    let index = register.first;
    Some(match (mask, register.bank) {
        ("" | "csr_amdgpu_noregs", _) => false,
        ("csr_amdgpu", Bank::Sgpr) => {
            index >= 96 || (30..40).contains(&index) || index >= 48 && index % 16 < 8
        }
        ("csr_amdgpu_si_gfx", Bank::Sgpr) => (4..32).contains(&index) || index >= 64,
        ("csr_amdgpu" | "csr_amdgpu_si_gfx", Bank::Vgpr) => index >= 40 && index % 16 >= 8,
        ("csr_amdgpu" | "csr_amdgpu_si_gfx", bank) => bank == Bank::Agpr && has_agprs && index >= 32,
        _ => return None,
    })
}
