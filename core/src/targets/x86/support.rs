//! Refuses the functions whose frames follow rules that are not implemented.

use crate::mir::{Function, Instruction};
use crate::targets::frame::{self, Refusals};
use crate::targets::{Config, FlagRule};
use crate::{Error, Result};

const WINDOWS: &str = "Windows frames";
const NARROW: &str = "32-bit x86";
const VECTOR_SAVES: &str = "conventions that keep vector registers";
const TAIL_CALLS: &str = "guaranteed tail calls";

const REFUSALS: Refusals = Refusals {
    systems: &[
        ("windows", WINDOWS),
        ("win32", WINDOWS),
        ("mingw", WINDOWS),
        ("cygwin", WINDOWS),
        ("uefi", WINDOWS),
        ("i386", NARROW),
        ("i486", NARROW),
        ("i586", NARROW),
        ("i686", NARROW),
        ("x32", "32-bit pointers"),
    ],
    keywords: &[
        ("win64cc", WINDOWS),
        ("x86_vectorcallcc", WINDOWS),
        ("preallocated", WINDOWS),
        ("preserve_allcc", VECTOR_SAVES),
        ("coldcc", VECTOR_SAVES),
        ("anyregcc", VECTOR_SAVES),
        ("x86_regcallcc", VECTOR_SAVES),
        ("intel_ocl_bicc", VECTOR_SAVES),
        ("x86_intrcc", "interrupt handlers"),
        ("cxx_fast_tlscc", "the calling convention of thread-local accessors"),
        ("ghccc", "the GHC calling convention"),
        ("cc11", "the HiPE calling convention"),
        ("tailcc", TAIL_CALLS),
        ("swifttailcc", TAIL_CALLS),
        ("swiftasync", "Swift's asynchronous frames"),
        ("swifterror", "Swift's error register"),
    ],
    attributes: &[
        ("split-stack", "split stacks"),
        ("zero-call-used-regs", "zeroing registers on return"),
        ("no_caller_saved_registers", VECTOR_SAVES),
    ],
    properties: &[
        ("hasEHFunclets", WINDOWS),
        ("hasWinCFI", WINDOWS),
        ("callsEHReturn", "`__builtin_eh_return`"),
        ("frameInfo.hasStackMap", "stack maps"),
        ("frameInfo.hasPatchPoint", "patch points"),
    ],
};

pub const FLAGS: &[(&str, FlagRule)] = &[
    ("tailcallopt", FlagRule::RefusedIfOn(TAIL_CALLS)),
    ("enable-ipra", FlagRule::RefusedIfOn("leaving saves to the caller")),
    ("x86-use-base-pointer", FlagRule::RefusedIfOff("doing without a base pointer")),
    ("x86-asm-syntax", FlagRule::Accepted),
    ("no-x86-call-frame-opt", FlagRule::Accepted),
];

/// These processors push in pairs unless a feature says otherwise.
const APX_PROCESSORS: [&str; 2] = ["diamondrapids", "novalake"];

pub fn check_function(function: &Function, config: &Config) -> Result<()> {
    let has_apx = |feature| config.feature(feature).unwrap_or(APX_PROCESSORS.contains(&&*config.cpu.value));
    let feature = if let Some(feature) = REFUSALS.find(function, config) {
        feature
    } else if config.triple.value == "x86" || config.triple.value.starts_with("x86-") && !is_64_bit(config) {
        NARROW.to_owned()
    } else if has_apx("push2pop2") || has_apx("ppx") {
        "the pushes of APX (`+push2pop2`, `+ppx`)".to_owned()
    } else if reserves_registers(config) {
        "registers kept from the allocator (`+reserve-rN`)".to_owned()
    } else if config.ir.module_flag("override-stack-alignment").is_some_and(|bytes| bytes != "16") {
        "another alignment of the stack (`override-stack-alignment`)".to_owned()
    } else if let Some(object) = function.frame().objects().find(|object| object.stack_id.is_some()) {
        format!("separate stacks ({})", object.index)
    } else {
        return frame::check_size(function);
    };
    Err(Error::unsupported(function.line(), feature))
}

/// The part of that which matters before there is a frame.
pub fn check_registers(function: &Function, config: &Config) -> Result<()> {
    let triple = config.triple.value.as_str();
    let is_wide = (triple.starts_with("x86_64") || is_64_bit(config)) && !triple.ends_with("x32");
    let has_other_exits = ["hasEHFunclets", "callsEHReturn"].iter().any(|it| function.properties().flag(it));
    if is_wide && !has_other_exits && !reserves_registers(config) {
        return Ok(());
    }
    check_function(function, config)
}

fn reserves_registers(config: &Config) -> bool {
    config.features.enabled().any(|name| name.starts_with("reserve-r"))
}

/// `-march` spells it with a dash.
fn is_64_bit(config: &Config) -> bool {
    config.triple.value.starts_with("x86-64")
}

/// Checks what an instruction asks of the frame, beyond its registers.
pub fn check_instruction(instruction: &Instruction, line: u32) -> Result<()> {
    let feature = match instruction.opcode() {
        "ADJCALLSTACKUP64" if instruction.immediate(1) != Some(0) => "callees that pop their arguments",
        "ADJCALLSTACKDOWN32" | "ADJCALLSTACKUP32" | "RET32" => NARROW,
        "STACKMAP" | "PATCHPOINT" | "STATEPOINT" | "LOCAL_ESCAPE" => "stack maps",
        "PLEA64r" => "inline assembly that overwrites the base pointer",
        "Int_eh_sjlj_setup_dispatch" | "EH_SjLj_Setup" => "`__builtin_setjmp`",
        _ => return Ok(()),
    };
    Err(Error::unsupported(line, feature))
}
