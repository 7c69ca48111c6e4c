//! Why the AMDGPU lowerings do what they do: the data, and the sentence for each.

use std::fmt;

use serde::Serialize;

use super::lanes::{Carrier, Span};
use super::pseudo::PseudoDirection;
use super::registers::Register;
use crate::mir::FrameIndex;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[rustfmt::skip]
pub enum Reason {
    // Lanes.
    LanesAssigned { slot: FrameIndex, spans: Vec<Span> },
    LanesTracked { slot: FrameIndex, spans: Vec<Span>, cursor_forgotten: bool },
    LaneMove { direction: PseudoDirection, register: Register, spans: Vec<Span>, callee_saved: bool },
    LaneReadWait,
    LanePseudoExpanded { opcode: &'static str },
    CarrierDefined { carrier: Carrier, hoisted: bool },
    CarrierKeptAlive { carrier: Carrier },
    NothingToSave { register: Register },
    Bookkeeping,
    // Layout.
    CallFrameReserved,
    MovedDown { from: Register, to: Register },
    SparesAssigned { slot: FrameIndex, found: usize, dwords: i64 },
    SpareDeclined { slot: FrameIndex, register: Register },
    SlotShared { slot: FrameIndex, register: Register },
    NoLane { slot: FrameIndex },
    EmergencySlot,
    OffsetAssigned { slot: FrameIndex, offset: i64, bytes: i64, alignment: i64, purpose: Purpose },
    FrameSized { size: i64, lanes: u32 },
    // Prologues and epilogues.
    WaveOffsetRescued { from: Register, to: Register },
    EntryFramePointer,
    FlatScratchSetUp,
    ResourceSetUp { resource: Register },
    WaveOffsetAdded { offset: Register },
    StackPointerSet { size: i64, scale: i64 },
    CalleeSaved { register: Register, direction: PseudoDirection },
    AgprCopyKept { register: Register },
    WholeWaveKept { register: Register },
    CallersLanesOn { inactive_only: bool },
    WholeWaveMove { direction: PseudoDirection, register: Register, inactive_only: bool },
    ExecCopyMoved { from: Register, to: Register },
    PointerInLane { register: Register },
    PointerInMemory { register: Register },
    PointerThroughVgpr { direction: PseudoDirection, register: Register, vgpr: Register },
    FramePointerKept { holder: Register, stays: bool },
    FramePointerSet,
    Realigned { alignment: i64 },
    BasePointerSet { stand_in: Option<Register> },
    FrameFreed { from: Register },
    FramePointerRestored,
    // Spills.
    ScratchMove { direction: PseudoDirection, register: Register, offset: i64, pieces: usize, flat: bool, through: Option<Register>, in_spares: u16 },
    SpareMove { direction: PseudoDirection, register: Register },
    OffsetOutOfRange { offset: i64, limit: i64, reach: Reach, llvm_overflows: bool },
    ScratchNeedsBase { reach: Reach },
    BaseRestored { base: Register },
    Borrowed { register: Register, direction: PseudoDirection },
    AllLanesOn { register: Register, copy: Register, scc_is_live: bool, llvm_clobbers: bool },
    ExecRestored { copy: Register },
    StagingLanesOn { vgpr: Register, lanes: u16, copy: Option<Register> },
    ScalarThroughVgpr { direction: PseudoDirection, register: Register, vgpr: Register },
    ExecInverted,
    // Addresses.
    OffsetFolded { offset: i64 },
    ConstantAddress { offset: i64, register: Option<Register> },
    BaseIsAddress { base: Register },
    AddressAdded { base: Register, offset: i64, register: Register, keeps_scc: bool },
    AddressInBase { base: Register, offset: i64, keeps_scc: bool },
    AddressUnscaled { base: Register, offset: i64, register: Register, lanes: u32, detour: Option<Register>, llvm_clobbers: bool },
    SumRegrouped { offset: i64, base: Option<Register> },
    OperandInVgpr { register: Register },
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    CalleeSave,
    Local,
    Spill,
    Emergency,
    EarlyEmergency,
}

/// How an offset that is no immediate gets to its instruction.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "by", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[rustfmt::skip]
pub enum Reach {
    Sgpr { register: Register },
    SgprKeepingScc { register: Register },
    Vgpr { register: Register, scc_is_live: bool },
    AdjustedBase { base: Register },
    AdjustedBaseForWholeWave { base: Register },
}

const KEEPS_SCC: &str = " SCC is live, so it is added in as a carry and then taken back out of bit 0.";
const SPARES_LANES: &str =
    " LLVM 22 uses a VGPR here, and so overwrites lanes of threads that are switched off.";

fn when(condition: bool, text: &'static str) -> &'static str {
    if condition { text } else { "" }
}

fn joined(spans: &[Span]) -> String {
    spans.iter().map(Span::to_string).collect::<Vec<_>>().join(" and ")
}

/// `write!`, with each listed register in its short form.
macro_rules! say {
    ($f:ident, $($register:ident)*; $($format:tt)*) => {{
        $(let $register = $register.short();)*
        write!($f, $($format)*)
    }};
}

impl fmt::Display for Reach {
    #[rustfmt::skip]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Sgpr { register } => say!(f, register; "{register} is free here, and takes the address."),
            Self::SgprKeepingScc { register } => say!(f, register; "{register} is free here, and takes the address.{KEEPS_SCC}{SPARES_LANES}"),
            Self::Vgpr { register, scc_is_live: true } => say!(f, register; "A scalar add would overwrite SCC, which is live, so the offset goes in {register}."),
            Self::Vgpr { register, .. } => say!(f, register; "No SGPR is free, so the offset goes in {register}."),
            Self::AdjustedBase { base } => say!(f, base; "It is added to {base} itself for the moment, whatever that does to SCC."),
            Self::AdjustedBaseForWholeWave { base } => say!(f, base; "No SGPR is free, so {base} points at the slot for the moment.{SPARES_LANES}"),
        }
    }
}

impl fmt::Display for Reason {
    #[rustfmt::skip]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use PseudoDirection::{Restore, Save};
        match *self {
            Self::LanesAssigned { slot: FrameIndex(slot), ref spans } => write!(f, "Slot {slot} needs a lane for each SGPR in it. It takes {}, the next that are free.", joined(spans)),
            Self::LanesTracked { slot: FrameIndex(slot), ref spans, cursor_forgotten } => write!(f, "The cursor gives slot {slot} {}.{}", joined(spans),
                when(cursor_forgotten, " Having started a new VGPR it goes back to 0, so the next spill gets the same lanes.")),
            Self::LaneMove { direction: Save, register, ref spans, callee_saved } => say!(f, register; "{}{register} is written to {}. A lane write needs no memory and ignores exec.",
                when(callee_saved, "The caller expects this register back. "), joined(spans)),
            Self::LaneMove { register, ref spans, callee_saved, .. } => say!(f, register; "{register} is read back from {}{}.", joined(spans), when(callee_saved, ", as the caller left it")),
            Self::LaneReadWait => f.write_str("The hardware needs a pause between reading a lane and using that SGPR, and in 2014 nothing later added one."),
            Self::LanePseudoExpanded { opcode } => write!(f, "The pseudo only told the allocator that this is spill code. It is a {opcode}."),
            Self::CarrierDefined { carrier, hoisted } => write!(f, "A lane write keeps the other lanes, so it reads its VGPR too. This defines {carrier} ahead of all its uses, and costs nothing.{}",
                when(hoisted, " LLVM 22 defines it inside the loop, which discards what a lane carries from one turn to the next.")),
            Self::CarrierKeptAlive { carrier } => write!(f, "The end of the program pretends to read {carrier}, so that the allocator never reuses its register."),
            Self::NothingToSave { register } => say!(f, register; "{register} holds no value here, so there is nothing to save."),
            Self::Bookkeeping => f.write_str("The function's description is brought up to date for later passes. No code changes."),

            Self::CallFrameReserved => f.write_str("This only marked the start or end of a call. The frame already has room for the arguments, so it goes."),
            Self::MovedDown { from, to } => say!(f, from to; "{from} was set aside before allocation. {to} turned out to be unused, and lower registers let more waves run, so it takes over."),
            Self::SparesAssigned { slot: FrameIndex(slot), found, dwords } => write!(f, "The other vector bank has registers to spare, which are faster than memory. They take {found} of the {dwords} dwords of slot {slot}."),
            Self::SpareDeclined { slot: FrameIndex(slot), register } => say!(f, register; "Slot {slot} stays in memory. LLVM 22 uses the spare {register}, but a whole-wave spill would overwrite lanes of it that the caller still needs."),
            Self::SlotShared { slot: FrameIndex(slot), register } => say!(f, register; "Slot {slot} stays in memory, as more than vector spills use it. This differs from LLVM 22, which takes the spare {register}: an address cannot reach that, and an SGPR spill would overwrite its inactive lanes."),
            Self::NoLane { slot: FrameIndex(slot) } => write!(f, "No VGPR was left to give slot {slot} a lane, so it goes to scratch memory."),
            Self::EmergencySlot => f.write_str("Reaching a slot can take a temporary VGPR. If none is free, one waits in this emergency slot."),
            Self::OffsetAssigned { slot: FrameIndex(slot), offset, bytes, alignment, purpose } => write!(f, "Slot {slot} takes {bytes} bytes at offset {offset}, the next multiple of {alignment}. {}", match purpose {
                Purpose::CalleeSave => "Callee saves come first.",
                Purpose::Local => "It is one of the program's own variables, not a spill.",
                Purpose::Spill => "Every thread has its own copy.",
                Purpose::Emergency => "It is the emergency slot, for a VGPR that has to be borrowed.",
                Purpose::EarlyEmergency => "It is the emergency slot, which in a large frame comes early enough for an immediate offset.",
            }),
            Self::FrameSized { size, lanes } => write!(f, "The frame is {size} bytes for each thread, and so {} for the wave.", size * i64::from(lanes)),

            Self::WaveOffsetRescued { from, to } => say!(f, from to; "The wave's scratch offset arrives in {from}, which the descriptor is about to fill, so it moves to {to}."),
            Self::EntryFramePointer => f.write_str("An entry function's frame is the first on the stack, so its frame pointer is 0."),
            Self::FlatScratchSetUp => f.write_str("Flat and scratch instructions take their base from a special register. It gets the scratch memory's address plus this wave's offset."),
            Self::ResourceSetUp { resource } => say!(f, resource; "Buffer instructions reach scratch memory through a descriptor, which is put in {resource}."),
            Self::WaveOffsetAdded { offset } => say!(f, offset; "All waves are given the same scratch memory. Adding {offset} to the descriptor's address points it at this wave's part."),
            Self::StackPointerSet { size, scale: 1 } => write!(f, "The stack pointer moves past this frame's {size} bytes, so that whatever comes next on the stack leaves it alone."),
            Self::StackPointerSet { size, scale } => write!(f, "The stack pointer moves past this frame, so that whatever comes next leaves it alone. It counts for the whole wave: {size} bytes × {scale} lanes."),
            Self::CalleeSaved { register, direction: Save } => say!(f, register; "This function overwrites {register}, and its caller expects it back. It is saved on entry."),
            Self::CalleeSaved { register, .. } => say!(f, register; "{register} gets back the value that the caller left in it."),
            Self::AgprCopyKept { register } => say!(f, register; "AGPRs pass through {register} on their way to memory, and the caller expects it back, so it is saved. LLVM 22 forgets to."),
            Self::WholeWaveKept { register } => say!(f, register; "This function writes {register} even in lanes that are switched off. Those belong to the caller, so it gets a slot."),
            Self::CallersLanesOn { inactive_only: true } => f.write_str("exec is inverted. In a scratch VGPR only the lanes that were off belong to the caller; the others may carry an argument or the result."),
            Self::CallersLanesOn { .. } => f.write_str("Every lane is switched on, since all of a callee-saved VGPR belongs to the caller."),
            Self::WholeWaveMove { direction, register, inactive_only } => say!(f, register; "The {}lanes of {register} are {} for the caller.", when(inactive_only, "inactive "), direction.pick("saved", "restored")),
            Self::ExecCopyMoved { from, to } => say!(f, from to; "{from} was set aside to hold exec during whole-wave spills. {to} is unused and need not be saved, so it takes over."),
            Self::PointerInLane { register } => say!(f, register; "The caller's {register} must be kept, and no scratch SGPR is unused, so it takes the next free lane."),
            Self::PointerInMemory { register } => say!(f, register; "The caller's {register} must be kept, and neither an SGPR nor a lane is free, so it goes to memory."),
            Self::PointerThroughVgpr { direction, register, vgpr } => say!(f, register vgpr; "The caller's {register} is {} by way of {vgpr}, since only vector instructions reach scratch memory.", direction.pick("saved", "restored")),
            Self::FramePointerKept { holder, stays: true } => say!(f, holder; "The caller's frame pointer waits in {holder}, which this function never uses."),
            Self::FramePointerKept { holder, .. } => say!(f, holder; "The caller's frame pointer waits in {holder} until this frame is set up and it can be saved."),
            Self::FramePointerSet => f.write_str("The frame starts where the stack pointer is. That is about to move, so the frame pointer keeps the place."),
            Self::Realigned { alignment } => write!(f, "Something in this frame needs {alignment}-byte alignment, so the frame pointer is the stack pointer rounded up to that."),
            Self::BasePointerSet { stand_in } => {
                f.write_str("Rounding up left a gap of unknown size. The base pointer remembers where the stack was, for stack arguments and for the return.")?;
                stand_in.map_or(Ok(()), |base| say!(f, base; " LLVM 22 uses s34, which this function or its callees may overwrite; {base} is safe."))
            }
            Self::FrameFreed { from } => say!(f, from; "The frame is freed: {from} still says where the stack pointer was on entry."),
            Self::FramePointerRestored => f.write_str("The caller's frame pointer comes back last, since the restores above go through this function's."),

            Self::ScratchMove { direction, register, offset, pieces, flat, through, in_spares } => {
                say!(f, register; "{register} is {} scratch memory at offset {offset}, each active thread's own.", direction.pick("stored to", "loaded from"))?;
                match through {
                    Some(vgpr) => say!(f, vgpr; " On this GPU an AGPR cannot reach memory, so each dword passes through {vgpr}.")?,
                    None if pieces > 1 => write!(f, " It takes {pieces} pieces, of {}.", if flat { "up to four dwords" } else { "a dword each" })?,
                    None => {}
                }
                if in_spares > 0 { write!(f, " Its last {in_spares} dwords use spare registers instead.") } else { Ok(()) }
            }
            Self::SpareMove { direction, register } => say!(f, register; "{register} is {} spare registers of the other bank, with no memory access.", direction.pick("copied to", "copied back from")),
            Self::OffsetOutOfRange { offset, limit, reach, llvm_overflows } => write!(f, "Offset {offset} is too far for an immediate, which goes up to {limit}. {reach}{}",
                when(llvm_overflows, " LLVM 22 misjudges where the last piece starts, and emits an offset that wraps around.")),
            Self::ScratchNeedsBase { reach } => write!(f, "On this GPU a scratch instruction must have an address register. {reach}"),
            Self::BaseRestored { base } => say!(f, base; "{base} is put back as it was."),
            Self::Borrowed { register, direction: Save } => say!(f, register; "{register} is needed as a temporary, so what it holds waits in the emergency slot."),
            Self::Borrowed { register, direction: Restore } => say!(f, register; "{register} gets its value back from the emergency slot."),
            Self::AllLanesOn { register, copy, scc_is_live, llvm_clobbers } => say!(f, register copy; "Every lane of {register} matters, not just the active ones, so all are switched on while exec waits in {copy}.{}{}",
                when(llvm_clobbers, " LLVM 22 keeps it in a register that is also the stack pointer or the frame's, and loses that."),
                when(scc_is_live, " It takes two moves, since the single instruction would overwrite the live SCC.")),
            Self::ExecRestored { copy } => say!(f, copy; "exec is restored from {copy}."),
            Self::StagingLanesOn { vgpr, lanes, copy: Some(copy) } => say!(f, vgpr copy; "This spill has no lane, so it reaches memory through {vgpr}, a lane for each SGPR. exec is set to {:#b} for that, and waits in {copy}.", (1u64 << lanes) - 1),
            Self::StagingLanesOn { vgpr, .. } => say!(f, vgpr; "This spill has no lane, so it reaches memory through {vgpr}."),
            Self::ScalarThroughVgpr { direction: Save, register, vgpr } => say!(f, register vgpr; "{register} is written to {vgpr} from lane 0 up, and {vgpr} is stored."),
            Self::ScalarThroughVgpr { register, vgpr, .. } => say!(f, register vgpr; "{vgpr} is loaded, and {register} is read from lane 0 up."),
            Self::ExecInverted => f.write_str("No SGPR is free to hold exec, so it is inverted instead. An access made both ways covers every lane."),

            Self::OffsetFolded { offset } => write!(f, "The slot is now at a known place, and offset {offset} fits in the instruction's immediate."),
            Self::ConstantAddress { offset, register: None } => write!(f, "An entry function's frame starts at 0, so this slot's address is simply {offset}."),
            Self::ConstantAddress { offset, register: Some(register) } => say!(f, register; "The slot is at offset {offset}. The instruction cannot hold that number here, so it goes in {register}."),
            Self::BaseIsAddress { base } => say!(f, base; "The slot is first in the frame, so its address is {base} itself."),
            Self::AddressAdded { base, offset, register, keeps_scc } => say!(f, base register; "The slot's address is {base} + {offset}, worked out in {register}.{}", when(keeps_scc, KEEPS_SCC)),
            Self::AddressInBase { base, offset, keeps_scc } => say!(f, base; "No SGPR is free, so {base} itself moves by {offset} for this one instruction.{}", when(keeps_scc, KEEPS_SCC)),
            Self::AddressUnscaled { base, offset, register, lanes, detour, llvm_clobbers } => {
                say!(f, base register; "{base} counts bytes for all {lanes} lanes, so a thread's address is {base} / {lanes} + {offset}, worked out in {register}.")?;
                detour.map_or(Ok(()), |vgpr| say!(f, vgpr; " Scalar arithmetic would overwrite the live SCC{}, so it is done in {vgpr}.", when(llvm_clobbers, ", as it does in LLVM 22")))
            }
            Self::SumRegrouped { offset, base: None } => write!(f, "The slot's address is {offset}, which becomes part of this sum."),
            Self::SumRegrouped { offset, base: Some(base) } => say!(f, base; "The slot's address is the frame's, from {base}, plus {offset}. The two join this sum separately, which needs the fewest registers."),
            Self::OperandInVgpr { register } => say!(f, register; "The add cannot encode this operand, so it goes in {register} first."),
        }
    }
}
