//! Refuses the functions whose frames follow rules that are not implemented.

use crate::mir::Function;
use crate::targets::frame::{self, Refusals};
use crate::targets::{Config, FlagRule};
use crate::{Error, Result};

const REFUSALS: Refusals = Refusals {
    systems: &[("apple", "Mach-O frames"), ("macho", "Mach-O frames")],
    keywords: &[
        ("shadowcallstack", "the shadow call stack"),
        ("ghccc", "the GHC calling convention"),
        ("graalcc", "the Graal calling convention"),
        ("preserve_mostcc", "the preserve_most calling convention"),
    ],
    attributes: &[
        ("interrupt", "interrupt handlers"),
        ("hw-shadow-stack", "the shadow stack"),
        ("split-stack", "split stacks"),
        ("zero-call-used-regs", "zeroing registers on return"),
    ],
    properties: &[("frameInfo.hasStackMap", "stack maps"), ("frameInfo.hasPatchPoint", "patch points")],
};

/// These change how registers are saved, so they matter only to a function that saves some.
const WAYS_TO_SAVE: [(&str, &str); 5] = [
    ("save-restore", "saving registers through library calls"),
    ("zcmp", "push and pop"),
    ("zce", "push and pop"),
    ("xqccmp", "push and pop"),
    ("zilsd", "saving registers in pairs"),
];

/// These change how offsets are computed.
const WAYS_TO_ADD: [(&str, &str); 5] = [
    ("xqci", "Qualcomm's long immediates"),
    ("xqcili", "Qualcomm's long immediates"),
    ("xqcilia", "Qualcomm's long immediates"),
    ("experimental-p", "packed constants"),
    ("prefer-vsetvli-over-read-vlenb", "reading the vector length with `vsetvli`"),
];

pub const FLAGS: &[(&str, FlagRule)] = &[
    ("target-abi", FlagRule::Accepted),
    ("enable-ipra", FlagRule::RefusedIfOn("leaving saves to the caller")),
    ("riscv-v-vector-bits-*", FlagRule::Refused("a vector length; use the attribute `vscale_range`")),
    ("riscv-enable-* riscv-no-aliases riscv-add-build-attributes", FlagRule::Accepted),
];

/// What the checker cannot follow either.
pub fn check_function(function: &Function, config: &Config) -> Result<()> {
    let other_stack = || {
        let mut objects = function.frame().objects();
        let object = objects.find(|object| object.stack_id.is_some() && !object.is_scalable())?;
        Some(format!("separate stacks ({})", object.index))
    };
    match REFUSALS.find(function, config).or_else(other_stack) {
        Some(feature) => Err(Error::unsupported(function.line(), feature)),
        None => frame::check_size(function),
    }
}

pub fn check_processor(function: &Function, config: &Config) -> Result<()> {
    // Clang spells out a processor's extensions, and then the base set is among them.
    let cpu = &config.cpu.value;
    if !(cpu.is_empty()
        || cpu.starts_with("generic")
        || config.feature("i").is_some()
        || config.feature("e").is_some())
    {
        let feature = format!("the extensions that `{cpu}` implies; list them with `-mattr`, from `+i` on");
        return Err(Error::unsupported(config.line_of(&config.cpu, function), feature));
    }
    refuse(&WAYS_TO_ADD, function, config)
}

pub fn check_saving(function: &Function, config: &Config) -> Result<()> {
    refuse(&WAYS_TO_SAVE, function, config)
}

fn refuse(features: &[(&str, &str)], function: &Function, config: &Config) -> Result<()> {
    match features.iter().find(|(name, _)| config.feature(name) == Some(true)) {
        Some((name, what)) => Err(Error::unsupported(function.line(), format!("{what} (`+{name}`)"))),
        None => Ok(()),
    }
}
