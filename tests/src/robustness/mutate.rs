//! Damage that keeps most of a text's shape, and so gets past the reader to what lies behind it.

use std::ops::Range;

use fastrand::Rng;

/// Each sits at or just past the edge of a field, a register file, a limit or an integer type.
const ABSURD: &str = "0 1 -1 3 31 32 33 63 64 65 105 127 128 255 256 511 512 1023 1024 4095 4096 -4097 65535 \
    65536 16777215 16777216 1000000000 2147483647 2147483648 -2147483648 4294967295 4294967296 1099511627776 \
    -1099511627776 9223372036854775807 -9223372036854775808 18446744073709551615 99999999999999999999999";

const STRAY: [&str; 16] =
    ["é", "\u{2028}", "\u{a0}", "\"", "'", "(", ")", "{", "}", "[", ",", ":", ";", "\\", "\r", "\n"];

/// `text` with one to four things done to it.
pub fn mutate(text: &str, rng: &mut Rng) -> String {
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    for _ in 0..rng.usize(1..=4) {
        let (at, other) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
        match rng.u8(..16) {
            0 if lines.len() > 1 => _ = lines.remove(at),
            1 => lines.insert(other, lines[at].clone()),
            2 => lines.swap(at, other),
            3 if rng.u8(..4) == 0 => lines.truncate(at + 1),
            _ => {
                let donor = lines[other].clone();
                change_line(&mut lines[at], &donor, rng);
            }
        }
    }
    lines.join("\n")
}

fn change_line(line: &mut String, donor: &str, rng: &mut Rng) -> Option<()> {
    let is_digit = |c: char| c.is_ascii_digit();
    let in_word = |c: char| c.is_alphanumeric() || "_$%.".contains(c);
    let in_operand = |c: char| c != ',' && c != '=';
    let (range, new) = match rng.u8(..12) {
        0..=4 => (run(line, is_digit, rng)?, rng.choice(ABSURD.split(' ').collect::<Vec<_>>())?),
        5 => (run(line, is_digit, rng)?, &donor[run(donor, is_digit, rng)?]),
        6 | 7 => (run(line, in_word, rng)?, &donor[run(donor, in_word, rng)?]),
        8 => (run(line, in_operand, rng)?, &donor[run(donor, in_operand, rng)?]),
        9 | 10 => {
            let operand = run(line, in_operand, rng)?;
            (operand.start.saturating_sub(1)..operand.end, "")
        }
        _ => {
            let at = line.floor_char_boundary(rng.usize(..=line.len()));
            (at..if rng.u8(..4) == 0 { line.len() } else { at }, rng.choice(STRAY)?)
        }
    };
    line.replace_range(range, new);
    Some(())
}

/// One of the longest stretches of characters that belong together.
fn run(line: &str, belongs: impl Fn(char) -> bool, rng: &mut Rng) -> Option<Range<usize>> {
    let runs: Vec<&str> = line.split(|c| !belongs(c)).filter(|run| !run.is_empty()).collect();
    let run = rng.choice(runs)?;
    let start = run.as_ptr().addr() - line.as_ptr().addr();
    Some(start..start + run.len())
}
