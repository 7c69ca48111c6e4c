//! What the instructions of a dump show of the frame, whose size it does not state.

use super::{STACK_ALIGNMENT, WORD, X86};
use crate::mir::instructions_with;
use crate::targets::frame::MAX_BYTES;
use crate::targets::{DumpFacts, PartialMir, Prologue};

impl PartialMir for X86 {
    fn dump_facts(&self, body: &str, _: bool) -> Option<DumpFacts> {
        // Every function calls, returns or loops.
        let is_own = ["$rsp", " RET 0", " RET64", " JMP_1 ", ", 1, $noreg, 0, $noreg"]
            .iter()
            .any(|word| body.contains(word));
        (is_own && !body.contains("implicit $esp")).then(|| DumpFacts {
            pushed_by_call: WORD,
            prologue: Some(prologue(body)),
            ..DumpFacts::default()
        })
    }
}

fn prologue(body: &str) -> Prologue {
    let mut bytes = WORD;
    let mut alignment = if body.contains("CALL64") { STACK_ALIGNMENT } else { 1 };
    let mut is_loop_next = false;
    for instruction in instructions_with(body, "frame-setup ") {
        let number = |at| instruction.immediate(at).unwrap_or(0).clamp(-MAX_BYTES, MAX_BYTES);
        let result = instruction.definitions().next().map(|to| to.value);
        match (instruction.opcode(), result) {
            ("PUSH64r", _) => bytes += WORD,
            ("SUB64ri32" | "SUB64ri8", Some("$rsp")) if is_loop_next => is_loop_next = false,
            ("LEA64r", Some("$rsp")) if is_loop_next => is_loop_next = false,
            ("SUB64ri32" | "SUB64ri8", Some("$rsp")) => bytes += number(2),
            ("LEA64r", Some("$rsp")) => bytes -= number(4),
            // The goal of a loop of probes.
            ("SUB64ri32", Some("$r11")) => (bytes, is_loop_next) = (bytes + number(2), true),
            ("AND64ri32" | "AND64ri8", _) => {
                alignment = (-number(2)).max(1);
                bytes -= bytes % alignment;
            }
            _ => {}
        }
    }
    Prologue { bytes: bytes.max(WORD).cast_unsigned(), alignment: alignment.cast_unsigned() }
}
