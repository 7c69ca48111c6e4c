//! What the calling convention asks of a function, as far as the after function has been lowered.
//! The callee-saved registers come from LLVM's table, not from the lowering's.

use super::places::{all_cells, cell, register};
use super::vectors;
use crate::mir::{Function, Instruction};
use crate::proof::{AbiRules, AddressBase, FrameShape, Probing, RegisterCell};
use crate::targets::frame::MAX_BYTES;
use crate::targets::frame::progress::{
    builds_frame, has, has_unwind_table, is_dynamic, is_laid_out, needs_pointers, size_with_arguments,
    unwinds_everywhere,
};
use crate::targets::riscv::access::REACH;
use crate::targets::riscv::registers::{BASE, FP, RA, Register, SP, survives};
use crate::targets::riscv::subtarget::Subtarget;
use crate::targets::riscv::survey;
use crate::targets::shared::{frame_alignment, is_call_marker};
use crate::targets::{Config, Pair, SettingOrigin};

pub fn of(pair: Pair) -> Result<AbiRules, &'static str> {
    let Pair { before, after, config } = pair;
    let is_guessed = config.triple.origin == SettingOrigin::Assumed && before.properties().flag("isDump");
    if is_guessed && !has(before, needs_rv64) && !has(after, needs_rv64) {
        return Err("whether this is RV32 or RV64, as the log has no module that says so");
    }
    let subtarget = Subtarget::of(before, config);
    let word = subtarget.word as u8;
    if (1..word).contains(&subtarget.saved_float) {
        return Err("the `lp64f` ABI, which keeps half of a register");
    }
    let reserved = survey::withheld(config).chain([3, 4].map(Register::X)).filter(|&own| own != SP);
    let mut convention = AbiRules {
        word_bytes: word,
        lesser_stack_alignment: subtarget.is_embedded.then_some(subtarget.word),
        is_big_endian: config.triple.value.split('-').next().is_some_and(|it| it.ends_with("be")),
        reserved: reserved.map(cell).collect(),
        always_live: pointers(pair),
        set_by_unwinder: [10, 11].map(|number| cell(Register::X(number))).into(),
        ..AbiRules::default()
    };
    let laid_out_before = is_laid_out(before);
    // Before `prologepilog` nothing has an address, and the caller is owed nothing yet.
    if !laid_out_before && !builds_frame(pair) {
        let (needs_frame_pointer, needs_base_pointer) = needs_pointers(pair, subtarget.stack_alignment());
        for (pointer, is_needed) in [(SP, true), (FP, needs_frame_pointer), (BASE, needs_base_pointer)] {
            if is_needed {
                convention.reserved.push(cell(pointer));
            }
        }
        return Ok(convention);
    }
    check_frame(pair, laid_out_before)?;
    if subtarget.is_embedded && before.properties().flag("isDump") {
        return Err("the size of an `ilp32e` or `lp64e` frame in a log; use two .mir files");
    }
    let mask = own_mask(subtarget, config);
    let is_saved = |&cell: &RegisterCell| survives(&mask, register(cell, word)) == Some(true);
    let saved: Vec<_> =
        all_cells(word).filter(is_saved).filter(|it| !convention.reserved.contains(it)).collect();
    if has_unwind_table(pair) {
        // A directive names a register by its first word.
        let is_named = |&own: &RegisterCell| match register(own, word) {
            Register::Vectors(..) => false,
            whole => cell(whole) == own,
        };
        convention.unwound = saved.iter().copied().filter(is_named).collect();
    }
    convention.unwinds_everywhere = unwinds_everywhere(pair.config);
    convention.preserved = saved.into_iter().chain([cell(SP)]).collect();
    convention.stack_pointer = Some(cell(SP));
    convention.return_address = vec![cell(RA)];
    let mut frame = frame(pair, subtarget, laid_out_before);
    convention.vector_area = vectors::area(pair, subtarget, &mut frame)?;
    convention.frame = Some(frame);
    convention.probing = probing(pair, frame);
    let takes_address = before.properties().flag("frameInfo.isFrameAddressTaken");
    // A log does not say whether the address is taken, but nothing else reads a frame pointer this early.
    let may_take_address = takes_address
        || after.properties().flag("isDump")
            && has(after, |each| each.text().starts_with("$x8 = frame-setup "));
    if may_take_address && !laid_out_before {
        convention.set_up_by_prologue = vec![cell(FP)];
    }
    let keeps_chain = takes_address
        || config.frame_pointer_policy().is_some_and(|it| it == "all" || it.starts_with("non-leaf"));
    if keeps_chain && !after.properties().flag("isDump") && frame.size > 0 {
        let variadic = before.properties().number("machineFunctionInfo.varArgsSaveSize");
        convention.frame_record = variadic.map(|bytes| (cell(FP), -bytes.clamp(0, MAX_BYTES)));
    }
    Ok(convention)
}

fn needs_rv64(instruction: &Instruction) -> bool {
    matches!(
        instruction.opcode(),
        "LD" | "SD" | "LWU" | "ADDIW" | "ADDW" | "SUBW" | "SLLIW" | "SRLIW" | "SRAIW"
    )
}

fn check_frame(pair: Pair, laid_out_before: bool) -> Result<(), &'static str> {
    let Pair { before, after, config } = pair;
    let is_on = |name: &&str| config.feature(name) == Some(true);
    let has_saves = after.frame().objects().any(|object| object.callee_saved_register.is_some());
    if has_saves && ["save-restore", "zcmp", "zce", "xqccmp"].iter().any(is_on) {
        Err("saves by library calls or by push and pop")
    } else if !laid_out_before && has(before, |it| it.has_frame_index() && it.is_inline_assembly()) {
        Err("inline assembly with a stack object as its operand")
    } else {
        Ok(())
    }
}

fn own_mask(subtarget: Subtarget, config: &Config) -> String {
    let variant = match subtarget.saved_float {
        _ if subtarget.is_embedded => "e",
        8 => "d",
        4 => "f",
        _ => "",
    };
    let vectors = if config.definition.has("riscv_vector_cc") { "_v" } else { "" };
    format!("csr_ilp32{variant}_lp64{variant}{vectors}")
}

fn frame(Pair { before, after, .. }: Pair, subtarget: Subtarget, laid_out_before: bool) -> FrameShape {
    let mut size = match after.properties().number("frameInfo.stackSize").unwrap_or(0).clamp(0, MAX_BYTES) {
        0 if laid_out_before => MAX_BYTES,
        size => size,
    };
    let is_realigned = has(after, realigns);
    let calls = before.instructions().filter(|(_, each)| each.opcode() == "ADJCALLSTACKDOWN");
    let outgoing = calls.filter_map(|(_, marker)| marker.immediate(0)).max().unwrap_or(0).clamp(0, MAX_BYTES);
    let holds_outgoing = !is_dynamic(before) && moves_in_body(after) <= moves_in_body(before);
    if after.properties().flag("isDump") && !laid_out_before {
        let in_frame = if holds_outgoing { outgoing } else { 0 };
        size = size.max(size_with_arguments(after, in_frame, subtarget.stack_alignment()));
    }
    FrameShape {
        grows_up: false,
        size,
        starts_at_zero: false,
        realigned_bias: is_realigned.then_some(size),
        red_zone: 0,
        outgoing,
        holds_outgoing,
        laid_out_before,
        body_stack_pointer: if is_realigned {
            (AddressBase::Realigned, 0)
        } else {
            (AddressBase::Origin, -size)
        },
    }
}

/// LLVM touches the stack only within a step that is larger than the interval. So the first step, the
/// rounding and a call's arguments can each add to what is untouched.
fn probing(Pair { after, config, .. }: Pair, frame: FrameShape) -> Option<Probing> {
    if frame.laid_out_before {
        return None;
    }
    let interval = config.stack_probe_interval()?;
    let rounding = if frame.realigned_bias.is_some() { frame_alignment(after, None) } else { 0 };
    let reach = interval + REACH.end + rounding + if frame.holds_outgoing { 0 } else { frame.outgoing };
    Some(Probing { reach, left: reach })
}

/// Only a prologue rounds the stack pointer in place, with a mask or with two shifts.
pub fn realigns(instruction: &Instruction) -> bool {
    let is_stack_pointer = |at| instruction.operand(at).is_some_and(|operand| operand.value == "$x2");
    match instruction.opcode() {
        "ANDI" => is_stack_pointer(0) && is_stack_pointer(1),
        "SRLI" => instruction.flags().contains("frame-setup") && is_stack_pointer(1),
        _ => false,
    }
}

/// How often the stack pointer is written between the prologue and the epilogues.
fn moves_in_body(function: &Function) -> usize {
    let moves =
        function.code().filter(|(_, each)| each.text().starts_with("$x2 = ") && !is_call_marker(each));
    moves.filter(|(_, each)| !each.flags().contains("frame-")).count()
}

/// The stack pointer, and the frame and base pointers where there may be any.
fn pointers(Pair { before, after, config }: Pair) -> Vec<RegisterCell> {
    let is_set_up = |start: &str| has(after, |each| each.text().starts_with(start));
    let has_frame_pointer = is_dynamic(before)
        || before.properties().flag("frameInfo.isFrameAddressTaken")
        || config.frame_pointer_policy().is_some_and(|policy| policy != "none")
        || is_set_up("$x8 = frame-setup ");
    let pointers = [(SP, true), (FP, has_frame_pointer), (BASE, is_set_up("$x9 = frame-setup "))];
    pointers.into_iter().filter(|&(_, is_used)| is_used).map(|(pointer, _)| cell(pointer)).collect()
}
