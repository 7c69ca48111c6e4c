//! The registers that an instruction cannot name, although its operands' classes have them.

use crate::isa::InstrInfo;
use crate::mir::{Instruction, Operand};
use crate::proof::Review;
use crate::targets::x86::ISA;
use crate::targets::x86::registers::Register;
use crate::targets::{Pair, SettingOrigin};

const HIGH_BYTES: [&str; 4] = ["ah", "bh", "ch", "dh"];
const NEW_LOW_BYTES: [&str; 4] = ["sil", "dil", "bpl", "spl"];
/// Each with the feature that stands for it.
const EXTENSIONS: [(&str, &str); 3] = [("AVX", "avx"), ("AVX-512", "avx512f"), ("APX", "egpr")];

/// Which of [`EXTENSIONS`] the function's processor or features give it.
#[derive(Clone, Copy)]
pub struct Extensions([bool; 3]);

impl Extensions {
    pub fn of(Pair { before, config, .. }: Pair) -> Self {
        // A log need not say.
        let is_unsaid = config.cpu.origin == SettingOrigin::Assumed && before.properties().flag("isDump");
        let implied = ISA.implied_features(&config.cpu.value, config.features.enabled());
        Extensions(
            EXTENSIONS.map(|(_, feature)| {
                config.feature(feature).unwrap_or(is_unsaid || implied.contains(feature))
            }),
        )
    }
}

pub fn review(review: &mut Review, Extensions(has): Extensions) {
    let opcode = review.instruction.opcode();
    let explicit = review.operands.iter().filter(|operand| !operand.is_implicit());
    let names: Vec<&str> = explicit.filter_map(Operand::physical).collect();
    let of_registers = names.iter().filter_map(|name| Some((extension(name)?, "$", *name)));
    let of_opcode =
        review.info.and_then(|info| extension_of_opcode(opcode, info)).map(|kind| (kind, "", opcode));
    for (kind, sign, name) in of_registers.chain(of_opcode).filter(|&(kind, ..)| !has[kind]) {
        let sentence =
            format!("{sign}{name} needs {}, which the function neither has nor uses.", EXTENSIONS[kind].0);
        review.object_to_register(kind, false, sentence);
    }
    if let ("COPY", [to, from]) = (opcode, &names[..])
        && (moves_across(to, from) || moves_across(from, to))
    {
        review.waive("sizes");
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

/// Whether an instruction copies between this general register and that other.
fn moves_across(general: &str, other: &str) -> bool {
    let is_in = |class, name| {
        ISA.class(class).zip(ISA.register(name)).is_some_and(|(it, own)| it.members.contains(own))
    };
    (is_in("gr32", general) || is_in("gr64", general)) && (is_in("vr128x", other) || is_in("vk64", other))
}

/// The index in [`EXTENSIONS`] of the one that an opcode needs, going by the registers that it can name.
fn extension_of_opcode(opcode: &str, info: &InstrInfo) -> Option<usize> {
    // This spills a half of any register, and becomes whichever move that register needs.
    if opcode.starts_with("MOVSHP") {
        return None;
    }
    let classes = info.operands.iter().filter_map(|operand| operand.class(0));
    let mut vectors =
        classes.filter(|class| ["vr", "fr", "vk"].iter().any(|it| class.starts_with(it))).peekable();
    vectors.peek()?;
    if vectors.any(|class| class.ends_with('x') || class.starts_with("vk") || class.starts_with("vr512")) {
        return Some(1);
    }
    // The table has no encodings, but those with a VEX prefix have its letter.
    (opcode.starts_with('V') && !opcode.starts_with("V_")).then_some(0)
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
