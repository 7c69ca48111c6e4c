//! The names that a hand-in gives to registers and slots.

use super::Exercise;
use crate::regalloc::{OfferedRegister, ValueClass};
use crate::teach::language;
use crate::words::counted;

/// Words for "in memory, in a slot of its own".
const SPILLED: [&str; 7] = ["spill", "spilled", "spilt", "memory", "mem", "stack", "slot"];

pub(super) fn means_spilled(word: &str) -> bool {
    SPILLED.iter().any(|own| own.eq_ignore_ascii_case(word))
}

/// A plain number stands for one of the registers on offer.
pub(super) fn color(word: &str) -> Option<usize> {
    word.parse().ok()
}

/// Whether slots are commonly called so, although RISC-V has a register of this name.
pub(super) fn is_usual_in_slots(name: &str) -> bool {
    name == "sp" || name.strip_prefix('s').is_some_and(|number| number.parse::<u32>().is_ok())
}

/// `M[fp - 4]`, `m[fp-0x4]` and `M[-4 + fp]` are all `M[fp-4]`.
pub(super) fn slot(text: &str) -> Option<String> {
    let address = text.strip_prefix(['M', 'm'])?.trim_start().strip_prefix('[')?.strip_suffix(']')?;
    let address = address.split_whitespace().collect::<String>().replace('−', "-").replace('-', "+-");
    let (mut names, mut offset) = (Vec::new(), 0_i32);
    for term in address.split('+').filter(|term| !term.is_empty()) {
        match language::integer(term) {
            Some(number) => offset = offset.wrapping_add(number),
            None => names.push(term),
        }
    }
    let base = names.join("+").replace("+-", "-");
    Some(match offset {
        _ if base.is_empty() => format!("M[{offset}]"),
        0 => format!("M[{base}]"),
        _ => format!("M[{base}{offset:+}]"),
    })
}

impl Exercise {
    /// The register on offer in a function that has this name.
    pub(super) fn register(&self, function: usize, name: &str) -> Option<OfferedRegister> {
        let name = name.trim_start_matches(['$', '%']);
        ValueClass::ALL.into_iter().find_map(|class| {
            let index = self.offers[function]
                .of(class)
                .names
                .iter()
                .position(|own| own.eq_ignore_ascii_case(name))?;
            Some(OfferedRegister { class, index: index as u8 })
        })
    }

    /// Whether a name is spelt like a register, on offer or not.
    pub(super) fn looks_like_register(&self, name: &str) -> bool {
        let name = name.trim_start_matches(['$', '%']).to_lowercase();
        ValueClass::ALL.into_iter().any(|class| {
            let file = self.compiled.backend.registers(class);
            let number = name.strip_prefix(file.prefix).unwrap_or_default();
            file.names.contains(&name.as_str()) || !file.prefix.is_empty() && number.parse::<u32>().is_ok()
        })
    }

    /// `r5 is not on offer: there are 2 registers, r1 to r2`.
    pub(super) fn not_on_offer(&self, function: usize, name: &str) -> String {
        let offers = self.offers[function].0.iter();
        let names: Vec<&str> = offers.flat_map(|offer| &offer.names).map(|name| name.as_str()).collect();
        let verb = if names.len() == 1 { "is" } else { "are" };
        format!(
            "{name} is not on offer: there {verb} {} ({})",
            counted(names.len(), "register"),
            names.join(", ")
        )
    }
}
