//! The lines of a table. Each starts with its kind:
//!
//! | Line | Fields |
//! |---|---|
//! | `variant` | A processor for which operands have their own classes |
//! | `processors`, `features` | The names that `-mcpu` and `-mattr` take |
//! | `register` | A name, its bits, how many registers follow its pattern, the step between the numbers in their names, the step between their units, and its units |
//! | `class` | A name, its bits, and its registers, counted from 0 in the table's order |
//! | `mask` | A name, and the registers that it keeps |
//! | `implies` | A processor or a `+feature`, and the features that it brings with it, counted from 0 |
//! | `immediates` | For each of 256 immediates, what it becomes when operands are swapped, in hexadecimal |
//! | `opcodes` | The number of results with a letter for each trait, the operands, the implicit ones as `>written` and `<read`, its [other forms](super::forms), a colon, and every opcode that is like this |
//!
//! An operand is its class or `-`, with one for each variant between slashes if they differ. After commas
//! come `register`, `optional`, `early`, and the index of the result that it is tied to.

/// What follows `kind` on each of its lines.
pub fn lines(table: &'static str, kind: &str) -> impl Iterator<Item = &'static str> {
    crate::mir::lines(table).filter_map(move |(_, line)| Some(line.strip_prefix(kind)?.trim_ascii()))
}

pub fn number(field: Option<&str>) -> u32 {
    field.and_then(|digits| digits.parse().ok()).expect("a generated table has a number here")
}

/// The numbers in fields such as `4`, `1-3` and `5-9/2`.
pub fn numbers<'a>(fields: impl Iterator<Item = &'a str>) -> impl Iterator<Item = u32> {
    fields.flat_map(|field| {
        let (range, step) = field.split_once('/').unwrap_or((field, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        (number(Some(first))..=number(Some(last))).step_by(number(Some(step)) as usize)
    })
}
