//! What the procedure call standard asks of a function, as far as the after function has been lowered.
//! The callee-saved registers come from LLVM's table, not from the lowering's.

use super::places::{self, all_cells, cell, register};
use super::{WORD_BYTES, realigns, signing};
use crate::mir::Instruction;
use crate::proof::{AbiRules, AddressBase, FrameShape, RegisterCell};
use crate::targets::aarch64::ISA;
use crate::targets::aarch64::access::MemoryOpcode;
use crate::targets::aarch64::platform::Platform;
use crate::targets::aarch64::registers::Register;
use crate::targets::aarch64::survey::STACK_ALIGNMENT;
use crate::targets::frame::MAX_BYTES;
use crate::targets::frame::progress::{
    builds_frame, has, has_unwind_table, is_dynamic, is_laid_out, needs_pointers, size_with_arguments,
    unwinds_everywhere,
};
use crate::targets::{Config, Pair};

/// The masks of the standard convention, and of each other with its keyword: elsewhere, and on Apple's systems.
const STANDARD: [&str; 2] = ["csr_aarch64_aapcs", "csr_darwin_aarch64_aapcs"];
const MASKS: [(&str, [&str; 2]); 5] = [
    ("aarch64_vector_pcs", ["csr_aarch64_aavpcs", "csr_darwin_aarch64_aavpcs"]),
    ("preserve_mostcc", ["csr_aarch64_rt_mostregs", "csr_darwin_aarch64_rt_mostregs"]),
    ("preserve_allcc", ["csr_aarch64_rt_allregs", "csr_darwin_aarch64_rt_allregs"]),
    ("preserve_nonecc", ["csr_aarch64_noneregs"; 2]),
    ("cxx_fast_tlscc", ["csr_aarch64_aapcs", "csr_darwin_aarch64_cxx_tls"]),
];
const RED_ZONE: i64 = 128;

pub fn of(pair: Pair) -> AbiRules {
    let Pair { before, after, config } = pair;
    let mut convention = AbiRules {
        word_bytes: WORD_BYTES as u8,
        is_big_endian: config.triple.value.starts_with("aarch64_be"),
        reserved: reserved(config),
        always_live: pointers(pair),
        flags: vec![places::FLAGS],
        set_by_unwinder: [0, 1].map(|number| cell(Register::x(number))).into(),
        ..AbiRules::default()
    };
    let laid_out_before = is_laid_out(before);
    // Before `prologepilog` nothing has an address, and the caller is owed nothing yet.
    if !laid_out_before && !builds_frame(pair) {
        convention.reserved.extend(kept_from_allocator(pair).into_iter().map(cell));
        return convention;
    }
    let keywords = config.definition.header.split('@').next().unwrap_or_default();
    let named = MASKS.iter().find(|(keyword, _)| keywords.split(' ').any(|word| word == *keyword));
    let system = usize::from(Platform::of(config).is_apple);
    let is_kept = |masks: [&str; 2], cell| ISA.keeps(masks[system], &register(cell).name()) == Some(true);
    let saved = all_cells().filter(|&cell| is_kept(named.map_or(STANDARD, |&(_, masks)| masks), cell));
    let saved: Vec<_> = saved.filter(|cell| !convention.reserved.contains(cell)).collect();
    // The instructions that sign are not modelled once they are there, and so neither is what a slot must hold.
    if has_unwind_table(pair) && !(laid_out_before && has(before, signing::is_signing)) {
        convention.unwound = saved.iter().copied().filter(|&cell| is_kept(STANDARD, cell)).collect();
    }
    // Where a return reads preserved registers, the before function has kept them itself, in no table's sight.
    let returned = before.instructions().filter(|(_, each)| each.opcode() == "RET_ReallyLR").take(1);
    for place in
        returned.flat_map(|(_, each)| each.operands()).filter_map(|it| places::of_physical(it.physical()?))
    {
        convention.unwound.retain(|&cell| !place.contains(cell));
    }
    convention.unwinds_everywhere = unwinds_everywhere(pair.config);
    convention.preserved = saved.into_iter().chain([cell(Register::SP)]).collect();
    convention.signs_return_address = !laid_out_before && has(after, |each| each.opcode() == signing::SIGN);
    convention.stack_pointer = Some(cell(Register::SP));
    convention.return_address = vec![cell(Register::LR)];
    convention.frame = Some(frame(pair, laid_out_before));
    convention.probing = if !laid_out_before { super::probes::limits(config) } else { None };
    let takes_address = before.properties().flag("frameInfo.isFrameAddressTaken");
    // A log does not say whether the address is taken, but nothing else reads a frame pointer this early.
    let may_take_address =
        takes_address || after.properties().flag("isDump") && has(after, sets_frame_pointer);
    if may_take_address && !laid_out_before {
        convention.set_up_by_prologue = vec![cell(Register::FP)];
    }
    let keeps_chain = takes_address
        || config.frame_pointer_policy().is_some_and(|it| it == "all" || it.starts_with("non-leaf"));
    if keeps_chain && !after.properties().flag("isDump") {
        let mut objects = after.frame().objects();
        let record = objects.find(|object| object.callee_saved_register.as_deref() == Some("fp"));
        convention.frame_record = record.map(|record| (cell(Register::FP), record.offset));
    }
    convention
}

fn frame(Pair { before, after, config }: Pair, laid_out_before: bool) -> FrameShape {
    let mut size = match after.properties().number("frameInfo.stackSize").unwrap_or(0).clamp(0, MAX_BYTES) {
        0 if laid_out_before => MAX_BYTES,
        size => size,
    };
    let is_realigned = has(after, realigns);
    let calls = before.instructions().filter(|(_, each)| each.opcode() == "ADJCALLSTACKDOWN");
    let outgoing = calls.filter_map(|(_, marker)| marker.operand(0)?.immediate()).max();
    if after.properties().flag("isDump") && !laid_out_before {
        let in_frame = if is_dynamic(before) { 0 } else { outgoing.unwrap_or(0).clamp(0, MAX_BYTES) };
        size = size.max(size_with_arguments(after, in_frame, STACK_ALIGNMENT));
    }
    // Without a RUN line, only the function says whether llc was given the flag.
    let is_allowed = match config.run_line.is_empty() {
        true => after.properties().flag("machineFunctionInfo.hasRedZone"),
        false => config.run_line.switch("aarch64-redzone") == Some(true),
    };
    let has_red_zone = is_allowed && !config.definition.has("noredzone") && outgoing.is_none();
    FrameShape {
        grows_up: false,
        size,
        starts_at_zero: false,
        realigned_bias: is_realigned.then_some(size),
        red_zone: if has_red_zone { RED_ZONE } else { 0 },
        outgoing: outgoing.unwrap_or(0).clamp(0, MAX_BYTES),
        holds_outgoing: !is_dynamic(before),
        laid_out_before,
        body_stack_pointer: match is_realigned {
            true => (AddressBase::Realigned, 0),
            false => (AddressBase::Origin, if has_red_zone { 0 } else { -size }),
        },
    }
}

/// Whether llc seems to have put a leaf's locals below the stack pointer, which it does not always note.
pub fn may_use_red_zone(Pair { after, config, .. }: Pair, frame: FrameShape) -> bool {
    let properties = after.properties();
    let is_from_llc = properties.is_written_by_llc() || properties.flag("isDump");
    if !is_from_llc || !config.run_line.is_empty() || frame.red_zone > 0 || frame.realigned_bias.is_some() {
        return false;
    }
    let lowered = |instruction: &Instruction| {
        instruction
            .definitions()
            .next()
            .filter(|to| to.value == "$sp" && instruction.flags().contains("frame-setup"))?;
        let number = |at| instruction.operand(at)?.immediate();
        match MemoryOpcode::parse(instruction.opcode()) {
            Some(access) => number(access.base_operand() + 1)?.checked_mul(-access.scale()),
            None => number(2)?.checked_shl(number(3)?.try_into().ok()?),
        }
    };
    let lowered = after.instructions().filter_map(|(_, each)| lowered(each)).fold(0, i64::saturating_add);
    (1..=RED_ZONE).contains(&frame.size.saturating_sub(lowered))
        && !has(after, |each| each.register_mask().is_some())
}

/// What the frame will need, and what else LLVM keeps from the register allocator.
fn kept_from_allocator(pair: Pair) -> Vec<Register> {
    let Pair { before, config, .. } = pair;
    let (needs_frame_pointer, needs_base_pointer) = needs_pointers(pair, STACK_ALIGNMENT);
    let has_frame_pointer = needs_frame_pointer
        || Platform::of(config).is_apple
        || config.frame_pointer_policy() == Some("reserved");
    let registers = [
        (Register::SP, true),
        (Register::FP, has_frame_pointer),
        (Register::BASE, needs_base_pointer),
        (Register::x(16), config.definition.has("speculative_load_hardening")),
        (
            Register::LR,
            config.feature("reserve-lr-for-ra") == Some(true)
                && has(before, Instruction::has_virtual_register),
        ),
    ];
    registers.into_iter().filter(|&(_, is_kept)| is_kept).map(|(register, _)| register).collect()
}

fn sets_frame_pointer(instruction: &Instruction) -> bool {
    instruction.text().starts_with("$fp = frame-setup ")
}

fn reserved(config: &Config) -> Vec<RegisterCell> {
    let is_platform = Platform::of(config).keeps_x18;
    let is_reserved =
        |&number: &u8| config.feature(&format!("reserve-x{number}")).unwrap_or(number == 18 && is_platform);
    (1..=28).filter(is_reserved).map(|number| cell(Register::x(number))).collect()
}

/// The stack pointer, and the frame and base pointers where there may be any.
fn pointers(Pair { before, after, config }: Pair) -> Vec<RegisterCell> {
    let has_frame_pointer = is_dynamic(before)
        || Platform::of(config).is_apple
        || before.properties().flag("frameInfo.isFrameAddressTaken")
        || config.frame_pointer_policy().is_some_and(|policy| policy != "none")
        || has(after, sets_frame_pointer);
    let pointers =
        [(Register::SP, true), (Register::FP, has_frame_pointer), (Register::BASE, is_dynamic(before))];
    pointers.into_iter().filter(|&(_, is_used)| is_used).map(|(pointer, _)| cell(pointer)).collect()
}
