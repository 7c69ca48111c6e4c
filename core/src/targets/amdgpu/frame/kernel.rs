//! The prologue of an entry function. It saves nothing, having no caller, but must point scratch
//! accesses at this wave's own part of the scratch memory.

use super::site::CodeSite;
use super::spare::is_all_spares;
use super::{FrameLayout, PrologueStart};
use crate::Result;
use crate::mir::{Function, yaml};
use crate::targets::Config;
use crate::targets::amdgpu::abi::{Convention, preloads_resource, table_address_high};
use crate::targets::amdgpu::machine::{self, argument};
use crate::targets::amdgpu::opcodes::*;
use crate::targets::amdgpu::{Machine, Reason, Register, SearchClass, code};
use crate::targets::emit::{COPY, Emitter, NewOperand, Value, implicit_def, killed};
use crate::targets::scavenger::RegisterEffects;
use crate::trace::{Cause, Change, Rewriter};

/// Who started the wave, which decides how the scratch memory's address arrives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WaveStarter {
    /// In SGPRs: HSA, and Mesa's kernels.
    Preloads,
    /// In a table, given the low half of whose address in this SGPR.
    Pal(Register),
    /// By relocations in the code, or behind a pointer.
    Patches,
}

struct KernelPrologue<'a> {
    site: CodeSite<'a>,
    config: &'a Config,
    driver: WaveStarter,
    /// The arguments that it reads.
    inputs: Vec<Register>,
}

pub(super) fn set_up(
    machine: &mut Machine,
    frame: &FrameLayout,
    config: &Config,
    rewriter: &mut Rewriter,
    start: PrologueStart,
) -> Result<()> {
    let function = rewriter.function();
    let merged = machine.subtarget.generation >= 9
        && matches!(machine.convention, Convention::Shader("amdgpu_hs" | "amdgpu_gs"));
    let driver = match argument(function, "privateSegmentBuffer") {
        _ if config.triple.value.contains("amdpal") => {
            WaveStarter::Pal(Register::sgpr(if merged { 8 } else { 0 }))
        }
        Some(_) if preloads_resource(config) => WaveStarter::Preloads,
        _ => WaveStarter::Patches,
    };
    let has_objects = function.frame().objects().any(|object| !is_all_spares(object.index, &frame.spares));
    let flat = machine.subtarget.flat_scratch;
    let needs_resource = !flat && (has_objects || machine.usage.uses(machine.resource));
    let flat_init = argument(function, "flatScratchInit").filter(|register| register.dwords == 2);
    let needs_flat = (flat_init.is_some() || flat && matches!(driver, WaveStarter::Pal(_)))
        && !machine.subtarget.architected_scratch
        && (machine.usage.uses(Register::FLAT_SCRATCH) || machine.has_calls || flat && has_objects);
    let wave_offset = argument(function, "privateSegmentWaveByteOffset");
    if needs_resource {
        move_resource_down(machine, rewriter, driver);
    }
    let emitter = Emitter::without_location(start.position(rewriter.function()));
    let site = CodeSite::edge(machine, frame, rewriter, emitter, Default::default());
    let mut prologue = KernelPrologue { site, config, driver, inputs: Vec::new() };
    if needs_resource || needs_flat {
        prologue.inputs.extend(wave_offset);
    }
    let wave_offset = match wave_offset {
        Some(register) if needs_resource && machine.resource.overlaps(register) => {
            Some(prologue.rescue(register)?)
        }
        other => other,
    };
    prologue.set_pointers();
    if needs_flat {
        prologue.flat_scratch(flat_init, wave_offset)?;
    }
    if needs_resource {
        prologue.resource(wave_offset);
    }
    let inputs = prologue.inputs;
    declare(rewriter, &inputs, needs_resource.then_some(machine.resource));
    Ok(())
}

/// The first unused SGPRs of a class past the preloaded ones.
fn unused_after_arguments(
    machine: &Machine,
    function: &Function,
    driver: WaveStarter,
    class: SearchClass,
) -> Option<Register> {
    // A shader's wave offset follows its ordinary arguments, and is not counted among them.
    let preloaded = match machine.convention {
        Convention::Kernel => machine::preloaded_sgprs(function),
        _ => ["implicitBufferPtr", "flatScratchInit"]
            .iter()
            .filter_map(|name| argument(function, name))
            .map(|register| register.dwords)
            .sum(),
    };
    machine.unused(class).find(|register| {
        register.first >= preloaded && !matches!(driver, WaveStarter::Pal(table) if register.overlaps(table))
    })
}

fn move_resource_down(machine: &mut Machine, rewriter: &mut Rewriter, driver: WaveStarter) {
    let from = machine.resource;
    let movable =
        from == machine::highest_resource(&machine.limits) && !machine.subtarget.has_sgpr_init_bug();
    if movable
        && let Some(to) = unused_after_arguments(machine, rewriter.function(), driver, SearchClass::Sgprs(4))
    {
        code::rename(rewriter.because(Cause::FUNCTION, Reason::MovedDown { from, to }), from, to);
        machine.resource = to;
        machine.reserved.insert(to);
    }
    code::set_info_register(rewriter, "scratchRSrcReg", Some(machine.resource));
}

/// Lists the prologue's inputs as live on entry, and the descriptor as live everywhere else.
fn declare(rewriter: &mut Rewriter, inputs: &[Register], resource: Option<Register>) {
    if inputs.is_empty() && resource.is_none() {
        return;
    }
    let entry = super::bookkeeping(rewriter).function().blocks()[0].id;
    code::add_live_ins(rewriter, entry, inputs);
    code::make_live_from(rewriter, 1, resource.as_slice());
    let listed = rewriter.function().properties().raw("liveins").unwrap_or_default();
    let is_new = |name: &String| {
        !yaml::items(listed).any(|item| yaml::get(item, "reg").map(yaml::scalar) == Some(name))
    };
    let items: Vec<_> = inputs
        .iter()
        .map(Register::to_string)
        .filter(is_new)
        .map(|name| format!("{{ reg: '{name}', virtual-reg: '' }}"))
        .collect();
    if !items.is_empty() {
        rewriter.apply(Change::ItemsAppended { section: "liveins".to_owned(), items });
    }
}

impl KernelPrologue<'_> {
    /// Gets the wave's offset out of the registers that the descriptor is about to fill.
    fn rescue(&mut self, from: Register) -> Result<Register> {
        let (machine, function) = (self.site.machine, self.site.rewriter.function());
        let Some(to) = unused_after_arguments(machine, function, self.driver, SearchClass::Sgprs(1)) else {
            return Err(self.site.unsupported("a prologue with no SGPR left for the wave's scratch offset"));
        };
        self.site.because(Reason::WaveOffsetRescued { from, to });
        self.site.emit(COPY.to(to).with(killed(from)));
        Ok(to)
    }

    fn set_pointers(&mut self) {
        let (machine, frame, site) = (self.site.machine, self.site.frame, &mut self.site);
        if frame.has_frame_pointer {
            site.because(Reason::EntryFramePointer);
            site.emit(mov(machine.frame_pointer, 0));
        }
        if machine.has_calls || machine.stack_moves {
            let scale = machine.subtarget.pointer_scale();
            site.because(Reason::StackPointerSet { size: frame.size, scale });
            site.emit(mov(machine.stack_pointer, frame.size * scale));
        }
    }

    fn flat_scratch(&mut self, preloaded: Option<Register>, wave_offset: Option<Register>) -> Result<()> {
        self.site.because(Reason::FlatScratchSetUp);
        let pair = match (self.driver, preloaded) {
            (WaveStarter::Pal(table), _) => {
                let (machine, function) = (self.site.machine, self.site.rewriter.function());
                self.site.taken = Register::live_into(&function.blocks()[0]);
                self.site.taken.extend(self.inputs.iter().copied().chain([table]));
                if let Some(preloaded) = preloaded {
                    self.site.taken.insert(Register::sgpr(0));
                    if machine.convention == Convention::Kernel {
                        self.site.taken.insert(preloaded);
                    }
                }
                let pair = self.site.free(SearchClass::Sgprs(2)).ok_or_else(|| {
                    self.site.unsupported("a prologue with no SGPRs left to set up flat scratch")
                })?;
                self.load_from_table(table, pair);
                self.site.emit(S_AND_B32.to(pair.dword(1)).with(pair.dword(1)).with(0xffff).dead());
                pair
            }
            (_, Some(pair)) => {
                self.inputs.push(pair);
                pair
            }
            (_, None) => return Ok(()),
        };
        let (low, high, site) = (pair.dword(0), pair.dword(1), &mut self.site);
        let offset = wave_offset.map_or(0.into(), NewOperand::from);
        let generation = site.machine.subtarget.generation;
        let sum = if generation > 9 { pair } else { Register::FLAT_SCRATCH };
        if generation < 9 {
            // Here the pair is an offset and a size, and the register takes the offset in 256-byte units.
            site.emit(COPY.to(sum.dword(0)).with(killed(high)));
            site.emit(S_ADD_I32.to(low).with(low).with(offset));
            site.emit(S_LSHR_B32.to(sum.dword(1)).with(killed(low)).with(8).dead());
            return Ok(());
        }
        site.emit(S_ADD_U32.to(sum.dword(0)).with(low).with(offset));
        site.emit(S_ADDC_U32.to(sum.dword(1)).with(high).with(0).dead());
        if generation > 9 {
            // The base is in hardware registers 20 and 21; the operand also says "32 bits from bit 0".
            for (id, half) in [(20u16, low), (21, high)] {
                site.emit(S_SETREG_B32.code().with(half).number((id | 31 << 11).cast_signed()));
            }
        }
        Ok(())
    }

    fn resource(&mut self, wave_offset: Option<Register>) {
        let (machine, function) = (self.site.machine, self.site.rewriter.function());
        let (resource, preloaded) = (machine.resource, argument(function, "privateSegmentBuffer"));
        self.site.because(Reason::ResourceSetUp { resource });
        match (self.driver, preloaded) {
            (WaveStarter::Pal(table), _) => {
                self.load_from_table(table, resource);
                if machine.subtarget.wave_size == 32 {
                    // The driver's descriptor always has the stride of wave64.
                    self.site.emit(S_BITSET0_B32.to(resource.dword(3)).with(21).with(resource.dword(3)));
                }
            }
            (WaveStarter::Preloads, Some(preloaded)) => {
                self.inputs.push(preloaded);
                if preloaded != resource {
                    self.site.emit(COPY.to(resource).with(killed(preloaded)));
                }
            }
            _ => self.build_resource(),
        }
        let Some(offset) = wave_offset else { return };
        let (low, high) = (resource.dword(0), resource.dword(1));
        self.site.because(Reason::WaveOffsetAdded { offset });
        self.site.emit(S_ADD_U32.to(low).with(low).with(offset).with(implicit_def(resource)));
        self.site.emit(S_ADDC_U32.to(high).with(high).with(0).dead().with(implicit_def(resource)));
    }

    fn build_resource(&mut self) {
        let machine = self.site.machine;
        let (resource, address) = (machine.resource, machine.resource.slice(0, 2));
        let pointer = argument(self.site.rewriter.function(), "implicitBufferPtr");
        self.inputs.extend(pointer);
        match (pointer, machine.convention) {
            (Some(pointer), Convention::Shader("amdgpu_cs") | Convention::Kernel) => {
                self.site.emit(mov(address, pointer).with(implicit_def(resource)))
            }
            (Some(pointer), _) => self.load_constant(address, pointer, 0, Some(resource)),
            (None, _) => {
                for (word, symbol) in
                    address.each_dword().zip(["&SCRATCH_RSRC_DWORD0", "&SCRATCH_RSRC_DWORD1"])
                {
                    self.site.emit(mov(word, Value::Text(symbol)).with(implicit_def(resource)));
                }
            }
        }
        let format = machine.subtarget.resource_format(self.config.triple.value.contains("amdhsa"));
        for (word, value) in [(2, u32::MAX), (3, format)] {
            self.site.emit(mov(resource.dword(word), i64::from(value)).with(implicit_def(resource)));
        }
    }

    /// Loads the start of the scratch descriptor from the driver's table.
    fn load_from_table(&mut self, table: Register, into: Register) {
        let (address, machine) = (into.slice(0, 2), self.site.machine);
        self.site.emit(match table_address_high(self.config) {
            Some(high) => mov(address.dword(1), i64::from(high)).with(implicit_def(address)),
            None => S_GETPC_B64_pseudo.to(address),
        });
        self.inputs.push(table);
        self.site.emit(mov(address.dword(0), table));
        let bytes = if machine.convention == Convention::Shader("amdgpu_cs") { 16 } else { 0 };
        let offset = if machine.subtarget.generation < 8 { bytes / 4 } else { bytes };
        self.load_constant(into, address, offset, (into.dwords == 4).then_some(into));
    }

    fn load_constant(&mut self, into: Register, address: Register, offset: i64, defines: Option<Register>) {
        let opcode = if into.dwords == 2 { S_LOAD_DWORDX2_IMM } else { S_LOAD_DWORDX4_IMM };
        let code = opcode.to(into).with(address).with(offset).with(0).with_all(defines.map(implicit_def));
        let memory =
            format!("(dereferenceable invariant load (s{}), align 4, addrspace 4)", 32 * into.dwords);
        self.site.emitter.emit_access(self.site.rewriter, code, memory);
    }
}
