//! Which registers a function keeps for its caller.

use super::registers::Register;
use crate::mir::{Function, yaml};
use crate::targets::Config;

/// Each in the order of the pops.
const SYSTEM_V: [u8; 6] = [3, 12, 13, 14, 15, 5];
const MOST: [u8; 14] = [3, 12, 13, 14, 15, 5, 0, 1, 2, 6, 7, 8, 9, 10];
const NONE: [u8; 1] = [5];

pub fn preserved(function: &Function, config: &Config) -> Vec<Register> {
    // A function lists them itself where its result takes some of them.
    if let Some(list) = function.properties().raw("calleeSavedRegisters") {
        let names = yaml::items(list).filter_map(|name| yaml::scalar(name).strip_prefix('$'));
        return names.filter_map(Register::containing).collect();
    }
    let definition = &config.definition;
    let numbers: &[u8] = if definition.attribute("no_callee_saved_registers").is_some() {
        &[]
    } else if definition.has("preserve_mostcc") {
        &MOST
    } else if definition.has("preserve_nonecc") {
        &NONE
    } else {
        &SYSTEM_V
    };
    numbers.iter().copied().map(Register).collect()
}
