//! The registers that an instruction cannot name, although its operands' classes have them.

use crate::mir::{Instruction, Operand};
use crate::proof::Review;
use crate::targets::x86::registers::Register;

const HIGH_BYTES: [&str; 4] = ["ah", "bh", "ch", "dh"];
const NEW_LOW_BYTES: [&str; 4] = ["sil", "dil", "bpl", "spl"];
const EXTENSIONS: [&str; 3] = ["AVX", "AVX-512", "APX"];

pub fn review(review: &mut Review) {
    let explicit = review.operands.iter().filter(|operand| !operand.is_implicit());
    let names: Vec<&str> = explicit.filter_map(Operand::physical).collect();
    for name in &names {
        if let Some(kind) = extension(name) {
            let sentence =
                format!("${name} needs {}, which the before function does not use.", EXTENSIONS[kind]);
            review.object_to_register(kind, false, sentence);
        }
    }
    let needs_prefix =
        |name: &&&str| NEW_LOW_BYTES.contains(name) || Register::containing(name).is_some_and(|it| it.0 >= 8);
    if let Some(high) = names.iter().find(|name| HIGH_BYTES.contains(name))
        && let Some(other) = names.iter().find(needs_prefix)
        && review.instruction.opcode() != "KILL"
    {
        review.reject("prefix", 0, format!("No instruction can name both ${high} and ${other}."));
    }
}

/// For an unwind directive, whose registers are no operands of their own.
pub fn names_part_of_a_register(directive: &Instruction) -> bool {
    let mut names = directive.operand_text()[1].split([' ', ',']).filter_map(|word| word.strip_prefix('$'));
    names.any(|name| Register::containing(name).is_some_and(|whole| whole.name() != name))
}

/// The index in [`EXTENSIONS`] of the one that adds a register.
fn extension(name: &str) -> Option<usize> {
    let (letters, rest) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
    let number: u8 = rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()?;
    match (letters, number) {
        ("ymm", ..16) => Some(0),
        ("zmm" | "k", _) | ("xmm" | "ymm", 16..) => Some(1),
        ("r", 16..) => Some(2),
        _ => None,
    }
}
