//! Refuses the functions whose frames follow rules that are not implemented.

use super::convention::Convention;
use super::probes;
use super::survey::{STACK_ALIGNMENT, Survey};
use crate::mir::{Function, Instruction, OperandKind};
use crate::targets::frame::{self, Refusals};
use crate::targets::shared::align;
use crate::targets::{Config, FlagRule};
use crate::{Error, Result};

const SYSTEMS: [(&str, &str); 5] = [
    ("windows", "Windows frames"),
    ("win32", "Windows frames"),
    ("mingw", "Windows frames"),
    ("arm64ec", "Windows frames"),
    ("ilp32", "32-bit pointers"),
];

const KEYWORDS: [(&str, &str); 10] = [
    ("aarch64_sve_vector_pcs", "SVE"),
    ("win64cc", "Windows frames"),
    ("shadowcallstack", "the shadow call stack"),
    ("sanitize_memtag", "memory tagging"),
    ("ghccc", "the GHC calling convention"),
    ("anyregcc", "the anyreg calling convention"),
    ("tailcc", "guaranteed tail calls"),
    ("swifttailcc", "guaranteed tail calls"),
    ("swiftasync", "Swift's asynchronous frames"),
    ("swifterror", "Swift's error register"),
];

const ATTRIBUTES: [(&str, &str); 5] = [
    ("split-stack", "split stacks"),
    ("zero-call-used-regs", "zeroing registers on return"),
    ("aarch64_pstate_sm_enabled", "SME"),
    ("aarch64_pstate_sm_compatible", "SME"),
    ("aarch64_pstate_sm_body", "SME"),
];

pub const FLAGS: &[(&str, FlagRule)] = &[
    ("aarch64-redzone", FlagRule::RefusedIfOn("the red zone")),
    ("tailcallopt", FlagRule::RefusedIfOn("guaranteed tail calls")),
    ("homogeneous-prolog-epilog", FlagRule::RefusedIfOn("outlined prologues")),
    ("aarch64-stack-hazard-size", FlagRule::RefusedIfOn("padding between saves")),
    ("enable-ipra", FlagRule::RefusedIfOn("leaving saves to the caller")),
    ("reverse-csr-restore-seq", FlagRule::RefusedIfOn("restoring in reverse")),
    ("reserve-regs-for-regalloc", FlagRule::Refused("registers kept from the allocator")),
    ("aarch64-load-store-scan-limit", FlagRule::Refused("another limit on folding")),
    ("aarch64-update-scan-limit", FlagRule::Refused("another limit on folding")),
    ("aarch64-enable-subreg-liveness-tracking", FlagRule::RefusedIfOn("liveness of sub-registers")),
    ("aarch64-enable-* aarch64-neon-syntax aarch64-sve-vector-bits-*", FlagRule::Accepted),
    ("aarch64-order-frame-objects", FlagRule::Accepted),
];

const PROPERTIES: [(&str, &str); 5] = [
    ("hasEHFunclets", "Windows frames"),
    ("hasWinCFI", "Windows frames"),
    ("frameInfo.hasStackMap", "stack maps"),
    ("frameInfo.hasPatchPoint", "patch points"),
    ("machineFunctionInfo.hasStreamingModeChanges", "SME"),
];

pub fn check_function(function: &Function, config: &Config) -> Result<()> {
    check_apart_from_sve(function, config)?;
    check_sve(function, config)
}

pub fn check_sve(function: &Function, config: &Config) -> Result<()> {
    if config.definition.header.contains("<vscale") {
        return Err(Error::unsupported(function.line(), "SVE arguments"));
    }
    match function.frame().objects().find(|object| object.stack_id.is_some()) {
        Some(object) => Err(Error::unsupported(
            function.line(),
            format!("SVE and other separate stacks ({})", object.index),
        )),
        None => Ok(()),
    }
}

pub fn check_apart_from_sve(function: &Function, config: &Config) -> Result<()> {
    let refusals =
        Refusals { systems: &SYSTEMS, keywords: &KEYWORDS, attributes: &ATTRIBUTES, properties: &PROPERTIES };
    let feature = refusals.find(function, config).or_else(|| {
        let saves_more = config.features.enabled().any(|name| name.starts_with("call-saved-x"));
        saves_more.then(|| "more callee-saved registers (`+call-saved-xN`)".to_owned())
    });
    if let Some(feature) = feature {
        return Err(Error::unsupported(function.line(), feature));
    }
    frame::check_size(function)
}

/// Checks that the probes which a function asks for are of a kind that is implemented.
pub fn check_probes(survey: &Survey, config: &Config, line: u32) -> Result<()> {
    let feature = match (config.definition.attribute("probe-stack"), survey.probe_interval) {
        (Some(callee), None) => format!("probing the stack by a call of `{callee}`"),
        (_, Some(interval))
            if survey.is_dynamic
                && survey.call_bytes >= probes::UNPROBED_BYTES
                && probes::needs_loop(align(survey.call_bytes, STACK_ALIGNMENT), interval) =>
        {
            format!("a loop that probes {} bytes of arguments beside an `alloca`", survey.call_bytes)
        }
        _ => return Ok(()),
    };
    Err(Error::unsupported(line, feature))
}

/// Checks what an instruction asks of the frame, beyond its registers.
pub fn check_instruction(instruction: &Instruction, line: u32) -> Result<()> {
    let feature = match instruction.opcode() {
        "ADJCALLSTACKUP" if instruction.immediate(1) != Some(0) => "callees that pop their arguments",
        opcode
            if opcode.strip_prefix("AUTH_").unwrap_or(opcode).starts_with("TCRETURN")
                && instruction.immediate(1).is_some_and(|moved| moved != 0) =>
        {
            "tail calls that move the stack"
        }
        "STACKMAP" | "PATCHPOINT" | "STATEPOINT" | "LOCAL_ESCAPE" => "stack maps",
        opcode if opcode.starts_with("PROBED_") => "a probed allocation that is not yet a loop",
        _ => return Ok(()),
    };
    Err(Error::unsupported(line, feature))
}

/// Checks an operand that is not a physical register of ours, and gives a call's convention.
pub fn check_operand(kind: OperandKind, is_apple: bool, line: u32) -> Result<Option<Convention>> {
    match kind {
        OperandKind::Physical(name)
            if matches!(
                name.as_bytes(),
                [b'z' | b'p', b'0'..=b'9', ..] | [b'p', b'n', ..] | [b'z', b'a', ..]
            ) =>
        {
            Err(Error::unsupported(line, format!("SVE (`${name}`)")))
        }
        OperandKind::RegisterMask(mask) if !is_apple && mask.starts_with("csr_darwin") => {
            Err(Error::unsupported(
                line,
                format!("calls that preserve `{mask}`, unless the triple is one of Apple's"),
            ))
        }
        OperandKind::RegisterMask(mask) => Convention::of_mask(mask)
            .map(Some)
            .ok_or_else(|| Error::unsupported(line, format!("calls that preserve `{mask}`"))),
        _ => Ok(None),
    }
}
