//! Reads the instruction counts in a callgrind profile.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{MeasuredProfile, Unit};
use crate::{Error, Result};

const COMMAND: &str = "valgrind --tool=callgrind --dump-instr=yes ./program";

pub(crate) fn is_callgrind(text: &str) -> bool {
    let head = || text.lines().map(str::trim).filter(|line| !line.is_empty()).take(40);
    head().next().is_some_and(|first| first == "# callgrind format")
        || head().any(|line| line.starts_with("events:")) && head().any(|line| line.starts_with("cmd:"))
}

/// Names may be written once as `(7) name`, and from then on as `(7)`.
#[derive(Default)]
struct AbbreviatedNames<'a>(FxHashMap<&'a str, &'a str>);

impl<'a> AbbreviatedNames<'a> {
    fn read(&mut self, text: &'a str) -> &'a str {
        let numbered = text.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        match numbered.filter(|(number, _)| number.parse::<u32>().is_ok()) {
            Some((number, "")) => self.0.get(number).copied().unwrap_or(text),
            Some((number, name)) => self.0.entry(number).insert_entry(name.trim()).get(),
            None => text,
        }
    }
}

/// A run has counts for the program and for each library. This gives those of the one that has most of `functions`.
pub(crate) fn read_callgrind(text: &str, functions: &FxHashSet<String>) -> Result<MeasuredProfile> {
    let (mut object_names, mut function_names) = (AbbreviatedNames::default(), AbbreviatedNames::default());
    let mut objects: FxHashMap<&str, MeasuredProfile> = FxHashMap::default();
    let (mut object, mut function, mut program) = ("", "", "");
    let (mut positions, mut event): (Vec<&str>, _) = (Vec::new(), None);
    let (mut address, mut is_of_callee) = (0, false);
    let (mut counted, mut stated) = (0_u128, 0_u128);
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        let malformed = || Error::invalid(number, "this line of the profile is not callgrind's");
        if line.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '*')) {
            let (Some(&"instr"), Some(event)) = (positions.first(), event) else {
                return Err(Error::wrong_stage(
                    number,
                    "this profile does not count each instruction.",
                    COMMAND,
                ));
            };
            let mut fields = line.split_ascii_whitespace();
            address = fields.next().and_then(|field| position(field, address)).ok_or_else(malformed)?;
            let count =
                fields.nth(positions.len() - 1 + event).map_or(Some(0), integer).ok_or_else(malformed)?;
            // The line after a call has all that the callee did.
            if !std::mem::take(&mut is_of_callee) && count > 0 {
                objects.entry(object).or_insert_with(|| MeasuredProfile::new(Unit::Executions)).add(
                    function,
                    address,
                    count as f64,
                );
                counted += u128::from(count);
            }
            continue;
        }
        let Some((key, value)) = line.split_once(['=', ':']).map(|(key, value)| (key, value.trim())) else {
            continue;
        };
        match key {
            "ob" => object = object_names.read(value),
            "cob" => _ = object_names.read(value),
            // Calls of a function from itself are filed under `name'2`.
            "fn" => function = without_depth(function_names.read(value)),
            "cfn" | "jfn" => _ = function_names.read(value),
            "calls" => is_of_callee = true,
            "cmd" => {
                program = value.split(' ').next().unwrap_or_default().rsplit('/').next().unwrap_or_default()
            }
            "positions" => positions = value.split_ascii_whitespace().collect(),
            "events" => event = value.split_ascii_whitespace().position(|name| name == "Ir"),
            "summary" => {
                stated += value
                    .split_ascii_whitespace()
                    .nth(event.unwrap_or(0))
                    .and_then(integer)
                    .map_or(0, u128::from)
            }
            _ => {}
        }
    }
    // The summary may count a few instructions more, but then the totals follow.
    if counted < stated && !text.contains("\ntotals:") {
        return Err(Error::invalid(
            0,
            format!("the profile is cut off: it has {counted} of its {stated} instructions"),
        ));
    }
    let ranked = objects.into_iter().map(|(path, profile)| {
        let shared = profile.functions().filter(|name| functions.contains(*name)).count();
        ((shared, path.rsplit('/').next() == Some(program), path), profile)
    });
    match ranked.max_by_key(|(rank, _)| *rank) {
        Some(((shared, is_program, _), profile)) if shared > 0 || is_program => Ok(profile),
        _ => Err(Error::invalid(0, "the profile has none of this listing's functions")),
    }
}

fn without_depth(name: &str) -> &str {
    name.rsplit_once('\'').filter(|(_, depth)| depth.parse::<u32>().is_ok()).map_or(name, |(name, _)| name)
}

/// Reads an address, which may be given by its distance from the last.
fn position(field: &str, last: u64) -> Option<u64> {
    match field.split_at_checked(1)? {
        ("*", "") => Some(last),
        ("+", distance) => last.checked_add(integer(distance)?),
        ("-", distance) => last.checked_sub(integer(distance)?),
        _ => integer(field),
    }
}

fn integer(field: &str) -> Option<u64> {
    field.strip_prefix("0x").map_or_else(|| field.parse(), |digits| u64::from_str_radix(digits, 16)).ok()
}
