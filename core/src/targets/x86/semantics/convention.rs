//! What the System V ABI asks of a function, as far as the after function has been lowered. The
//! callee-saved registers come from LLVM's table, not from the lowering's.

use super::places::{self, cell};
use crate::flow::Control;
use crate::mir::{Function, Instruction};
use crate::proof::{AbiRules, AddressBase, FrameShape, Probing};
use crate::targets::Pair;
use crate::targets::frame::progress::{
    builds_frame, has, has_unwind_table, is_dynamic, is_laid_out, needs_pointers, unwinds_everywhere,
};
use crate::targets::frame::{MAX_BYTES, needs_unwinding};
use crate::targets::shared::align;
use crate::targets::x86::calls::Marker;
use crate::targets::x86::registers::Register;
use crate::targets::x86::{ISA, RED_ZONE, STACK_ALIGNMENT, WORD, probes};

pub const STANDARD: &str = "csr_64";
/// The keywords of the other calling conventions, and their masks.
const MASKS: [(&str, &str); 2] =
    [("preserve_mostcc", "csr_64_rt_mostregs"), ("preserve_nonecc", "csr_64_noneregs")];
/// The return address and the caller's frame pointer.
const RECORD_BYTES: i64 = 2 * WORD;

pub fn of(pair: Pair) -> AbiRules {
    let Pair { before, after, config } = pair;
    let laid_out_before = is_laid_out(before);
    let has_frame = laid_out_before || builds_frame(pair);
    let has_frame_pointer = has(after, |each| sets_up(each, "$rbp"));
    let has_base_pointer = has(after, |each| sets_up(each, "$rbx"));
    let may_have_pointers = is_dynamic(before) || !has_frame;
    let pointers = [
        (Register::SP, true),
        (Register::FP, has_frame_pointer || may_have_pointers),
        (Register::BASE, has_base_pointer),
    ];
    let mut convention = AbiRules {
        word_bytes: WORD as u8,
        always_live: pointers.into_iter().filter(|&(_, is_used)| is_used).map(|(it, _)| cell(it)).collect(),
        flags: vec![places::FLAGS],
        set_by_unwinder: vec![cell(Register::AX), cell(Register::DX)],
        ..AbiRules::default()
    };
    // Before `prologepilog` nothing has an address, and the caller is owed nothing yet.
    if !has_frame {
        convention.reserved.push(cell(Register::SP));
        let (needs_frame_pointer, needs_base_pointer) = needs_pointers(pair, STACK_ALIGNMENT);
        if needs_frame_pointer {
            convention.reserved.push(cell(Register::FP));
        }
        // Inline assembly that overwrites the base pointer makes LLVM do without one.
        if needs_base_pointer && !has(before, |each| each.is_inline_assembly()) {
            convention.reserved.push(cell(Register::BASE));
        }
        return convention;
    }
    let keywords = config.definition.header.split('@').next().unwrap_or_default();
    let named = MASKS.iter().find(|(keyword, _)| keywords.split(' ').any(|word| word == *keyword));
    let mask = match config.definition.attribute("no_callee_saved_registers") {
        Some(_) => "csr_noregs",
        None => named.map_or(STANDARD, |(_, mask)| mask),
    };
    let saved = Register::all().filter(|it| *it != Register::SP && ISA.keeps(mask, it.name()) == Some(true));
    // Pushed arguments come with directives even where no table is made.
    let is_dump = after.properties().flag("isDump");
    if needs_unwinding(config) && (!laid_out_before && !is_dump || has_unwind_table(pair)) {
        let is_unwound = |register: &Register| ISA.keeps(STANDARD, register.name()) == Some(true);
        convention.unwound = saved.clone().filter(is_unwound).map(cell).collect();
    }
    convention.unwinds_everywhere = unwinds_everywhere(pair.config);
    convention.preserved = saved.chain([Register::SP]).map(cell).collect();
    convention.stack_pointer = Some(cell(Register::SP));
    convention.pushed_by_call = WORD;
    let frame = frame(pair, laid_out_before);
    convention.frame = Some(frame);
    if !laid_out_before {
        // Every frame is followed, since a push that only makes room is judged as a probe is.
        let interval = if probes::are_called(config) {
            MAX_BYTES
        } else {
            probes::interval(config).unwrap_or(MAX_BYTES)
        };
        let reach = interval + align(frame.outgoing, STACK_ALIGNMENT);
        convention.probing = Some(Probing { reach, left: reach });
    }
    // A dump does not say whether the address is taken, but nothing else names a frame pointer this early.
    let takes_address = before.properties().flag("frameInfo.isFrameAddressTaken")
        || is_dump && has_frame_pointer && has(before, |each| each.operands().any(|it| it.value == "$rbp"));
    if takes_address && !laid_out_before {
        convention.set_up_by_prologue = vec![cell(Register::FP)];
    }
    let policy = config.frame_pointer_policy();
    if takes_address
        || policy.is_some_and(|it| it == "all" || it.starts_with("non-leaf")) && has_frame_pointer
    {
        convention.frame_record = Some((cell(Register::FP), -RECORD_BYTES));
    }
    convention
}

pub fn is_setup(instruction: &Instruction) -> bool {
    instruction.flags().contains("frame-setup")
}

fn sets_up(instruction: &Instruction, pointer: &str) -> bool {
    is_setup(instruction) && instruction.definitions().any(|to| to.value == pointer)
}

/// The after function's claims about its frame, which the proof then holds it to.
fn frame(Pair { before, after, config }: Pair, laid_out_before: bool) -> FrameShape {
    let size = WORD + after.properties().number("frameInfo.stackSize").unwrap_or(0).clamp(0, MAX_BYTES);
    let markers = || before.code().filter_map(|(_, each)| Marker::read(each, 0).ok()?);
    let outgoing = markers().map(|marker| marker.bytes).max();
    let bottom = realigned_bottom(after, size);
    let is_leaf = outgoing.is_none()
        && !before.properties().flag("frameInfo.adjustsStack")
        && !has(before, |each| each.register_mask().is_some() && config.control(each) != Control::Return);
    let has_red_zone =
        is_leaf && bottom.is_none() && !is_dynamic(before) && !config.definition.has("noredzone");
    FrameShape {
        grows_up: false,
        size,
        starts_at_zero: false,
        realigned_bias: bottom.map(|bottom| size + bottom),
        red_zone: if has_red_zone { RED_ZONE } else { 0 },
        outgoing: outgoing.unwrap_or(0),
        holds_outgoing: !is_dynamic(before) && markers().all(|marker| marker.pushed == 0),
        laid_out_before,
        body_stack_pointer: bottom
            .map_or((AddressBase::Origin, -size), |bottom| (AddressBase::Realigned, bottom)),
    }
}

/// If the prologue rounds the stack pointer down after its pushes, where it leaves it from there.
fn realigned_bottom(function: &Function, size: i64) -> Option<i64> {
    let mut pushed = WORD;
    for (_, instruction) in function.code().filter(|(_, each)| is_setup(each)) {
        match instruction.opcode() {
            "PUSH64r" => pushed += WORD,
            "AND64ri32" | "AND64ri8" => {
                let alignment = instruction.immediate(2)?.checked_neg()?;
                let is_sensible = (1..=MAX_BYTES).contains(&alignment) && alignment.count_ones() == 1;
                return is_sensible.then(|| -align(size - pushed, alignment));
            }
            _ => {}
        }
    }
    None
}
