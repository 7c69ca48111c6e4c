//! The allocator's settings as text, the way links, saved work and lessons hold them.

use crate::backend::{Parameter, Signature};
use crate::regalloc::steps::Overrule;
use crate::regalloc::{Algorithm, ValueKind};
use crate::teach::interpret::Argument;
use crate::teach::{Options, language};
use crate::view::work::Settings;
use crate::{Error, Result};

pub const TARGET: &str = "target";
/// By [`ValueClass`](crate::regalloc::ValueClass).
pub const REGISTERS: [&str; 2] = ["registers", "vector-registers"];
pub const ALGORITHM: &str = "algorithm";
pub const CALLEE_SAVED: &str = "callee-saved";
pub const REMATERIALIZE: &str = "rematerialize";
pub const SHARE_SLOTS: &str = "share-slots";
/// Entries such as `0.2.x`, separated by spaces: in function 0, choice 2 takes `x`.
pub const OVERRULES: &str = "overrules";
pub const ONE_PASS: &str = "one-pass";
/// The nodes or moves that a colouring takes, separated by spaces.
pub const ORDER: &str = "order";
/// The text of the student's own allocation.
pub const HAND_IN: &str = "hand-in";
/// All of those above.
pub const KEYS: [&str; 11] = [
    TARGET,
    REGISTERS[0],
    REGISTERS[1],
    ALGORITHM,
    CALLEE_SAVED,
    REMATERIALIZE,
    SHARE_SLOTS,
    OVERRULES,
    ONE_PASS,
    ORDER,
    HAND_IN,
];
/// Followed by a parameter's name.
pub const INPUT: &str = "input.";

const DEFAULT_INTEGER: &str = "4";
const DEFAULT_ARRAY: &str = "3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3";

/// Reads the settings that it knows, and leaves the rest to the page.
pub fn options(settings: &Settings) -> Result<Options> {
    let mut options = Options::default();
    for (key, value) in settings {
        let wrong = |wanted: &str| Error::invalid(0, format!("`{key}` must be {wanted}, not `{value}`"));
        let number = || value.parse().map_err(|_| wrong("a number"));
        let switch = || match value.as_str() {
            "on" => Ok(true),
            "off" => Ok(false),
            _ => Err(wrong("on or off")),
        };
        match key.as_str() {
            TARGET => value.clone_into(&mut options.target),
            key if key == REGISTERS[0] => options.registers = number()?,
            key if key == REGISTERS[1] => options.vector_registers = Some(number()?),
            ALGORITHM => {
                let named = Algorithm::ALL.into_iter().find(|algorithm| algorithm.name() == value);
                options.algorithm = named.ok_or_else(|| {
                    wrong(&format!("one of {}", Algorithm::ALL.map(Algorithm::name).join(", ")))
                })?;
            }
            CALLEE_SAVED => options.callee_saved = switch()?,
            REMATERIALIZE => options.rematerialize = switch()?,
            SHARE_SLOTS => options.share_slots = switch()?,
            ONE_PASS => options.one_pass = switch()?,
            ORDER => {
                options.order =
                    value.split([' ', ',']).filter(|name| !name.is_empty()).map(str::to_owned).collect()
            }
            OVERRULES => {
                let overrules = value.split_whitespace().map(overrule).collect::<Option<_>>();
                options.overrules = overrules.ok_or_else(|| wrong("entries like `0.2.x`"))?;
            }
            _ => {}
        }
    }
    Ok(options)
}

/// What [`options`] reads back. Those at their default are left out.
pub fn spell(options: &Options) -> Settings {
    let spell_all = |options: &Options| {
        let switch = |is_on: bool| if is_on { "on" } else { "off" }.to_owned();
        [
            (TARGET, options.target.clone()),
            (REGISTERS[0], options.registers.to_string()),
            (REGISTERS[1], options.vector_registers.map(|count| count.to_string()).unwrap_or_default()),
            (ALGORITHM, options.algorithm.name().to_owned()),
            (CALLEE_SAVED, switch(options.callee_saved)),
            (REMATERIALIZE, switch(options.rematerialize)),
            (SHARE_SLOTS, switch(options.share_slots)),
            (ONE_PASS, switch(options.one_pass)),
            (ORDER, options.order.join(" ")),
            (OVERRULES, spell_overrules(&options.overrules)),
        ]
    };
    let defaults = spell_all(&Options::default());
    let changed = spell_all(options).into_iter().filter(|setting| !defaults.contains(setting));
    changed.map(|(key, value)| (key.to_owned(), value)).collect()
}

fn overrule(text: &str) -> Option<Overrule> {
    let (function, rest) = text.split_once('.')?;
    let (decision, victim) = rest.split_once('.')?;
    Some(Overrule {
        function: function.parse().ok()?,
        decision: decision.parse().ok()?,
        victim: victim.to_owned(),
    })
}

pub fn spell_overrules(overrules: &[Overrule]) -> String {
    let spell =
        |Overrule { function, decision, victim }: &Overrule| format!("{function}.{decision}.{victim}");
    overrules.iter().map(spell).collect::<Vec<_>>().join(" ")
}

/// The pairs of `key=value&key=value`.
pub fn changes(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split('&').filter_map(|pair| pair.split_once('='))
}

/// The text of a parameter's input.
pub fn input<'a>(settings: &'a Settings, parameter: &Parameter) -> &'a str {
    let default = if parameter.kind == ValueKind::Array { DEFAULT_ARRAY } else { DEFAULT_INTEGER };
    settings.get(&format!("{INPUT}{}", parameter.name)).map_or(default, String::as_str)
}

pub fn arguments(settings: &Settings, signature: &Signature) -> Result<Vec<Argument>> {
    let argument = |parameter: &Parameter| {
        let words =
            input(settings, parameter).split([' ', '\t', ',', '[', ']']).filter(|word| !word.is_empty());
        let wrong = |word| {
            let message = format!("`{word}` in the input for `{}` is not a 32-bit integer", parameter.name);
            Error::invalid(0, message)
        };
        let numbers: Vec<i32> =
            words.map(|word| language::integer(word).ok_or_else(|| wrong(word))).collect::<Result<_>>()?;
        Ok(match (parameter.kind, numbers.as_slice()) {
            (ValueKind::Integer, &[integer]) => Argument::Integer(integer),
            _ => Argument::Array(numbers),
        })
    };
    signature.parameters.iter().map(argument).collect()
}
