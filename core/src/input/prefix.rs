//! Removes what CI, Docker, ctest, `cat -n` and the like put at the start of every line.

use memchr::memmem;

use super::{head, map_lines};
use crate::listing::RowLayout;

/// `gh run view --log` of a Docker build that runs ctest has three.
const MOST_LAYERS: usize = 5;
const SAMPLE_LINES: usize = 40;
const LONGEST_PREFIX: usize = 120;

/// The length of a line's prefix, without the space or tab after it.
type PrefixLength<'a> = &'a dyn Fn(&str) -> Option<usize>;

/// What compilers start a line with, early in a trace, a log, MIR or assembly.
const LINE_STARTS: [&str; 7] = [
    "  \"format\": \"spillscope",
    "# Machine code for function ",
    "--- |",
    "tracksRegLiveness:",
    "\t.file\t",
    "\t.text\n",
    "\t.globl\t",
];
/// This many lines in a row must have what stands before one of those.
const CONFIRMING_LINES: usize = 4;

pub(super) fn remove(text: &str) -> Option<String> {
    let mut removed: Option<String> = None;
    for _ in 0..MOST_LAYERS {
        let current = removed.as_deref().unwrap_or(text);
        // Addresses and perf's percentages are no prefixes.
        if RowLayout::of(head(current)).is_some() {
            return removed;
        }
        let Some(next) = remove_layer(current) else { break };
        removed = Some(next);
    }
    remove_by_example(removed.as_deref().unwrap_or(text)).or(removed)
}

/// A prefix of any other form, or one that only the compiler's own part of a long build log has.
fn remove_by_example(text: &str) -> Option<String> {
    let find =
        |part: &str| LINE_STARTS.iter().find_map(|start| memmem::find(part.as_bytes(), start.as_bytes()));
    let at = find(head(text)).or_else(|| find(text))?;
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let example = text[start..at].trim_end();
    let gap = &text[start + example.len()..at];
    // A diff has its own marks, and a test quotes such lines in its comments.
    let is_comment = example.trim_start().starts_with([';', '#', '/']) && docker_step(example).is_none();
    if ["", "+", "-"].contains(&example) || is_comment || example.len() > LONGEST_PREFIX {
        return None;
    }
    let first_lines = text[start..].lines().take(CONFIRMING_LINES);
    (first_lines.filter_map(|line| after_like(example, line)).count() == CONFIRMING_LINES).then(|| {
        map_lines(text, |line| {
            after_like(example, line).map_or(line, |rest| rest.strip_prefix(gap).unwrap_or(rest))
        })
    })
}

/// What follows the start of `line`, if that is `example` but for its numbers and their padding.
fn after_like<'a>(example: &str, mut line: &'a str) -> Option<&'a str> {
    let is_number = |c: char| c.is_ascii_digit() || c == ' ';
    for (index, fixed) in example.split(is_number).enumerate() {
        if index > 0 && !fixed.is_empty() {
            line = line.trim_start_matches(is_number);
        }
        line = line.strip_prefix(fixed)?;
    }
    let mut last_numbers = example[example.trim_end_matches(is_number).len()..].split_whitespace();
    last_numbers.try_fold(line, |rest, _| after_digits(rest.trim_start_matches(' ')))
}

fn remove_layer(text: &str) -> Option<String> {
    // The middle is the likeliest place for the compiler's own output.
    let middle = text.floor_char_boundary(text.len() / 2);
    let start = text[..middle].rfind('\n').map_or(0, |newline| newline + 1);
    let sample: Vec<&str> = filled_lines(&text[start..]).take(SAMPLE_LINES).collect();
    let label = sample.iter().find_map(|line| label(line));
    let same_label = |line: &str| label.filter(|label| line.starts_with(label)).map(str::len);
    let measures: [PrefixLength; 6] = [&timestamp, &docker_step, &gitlab_stream, &tag, &number, &same_label];
    let measure = measures.into_iter().find(|&measure| {
        most_have(measure, sample.iter().copied(), 1) && most_have(measure, filled_lines(text), 2)
    })?;
    let mut rests = filled_lines(text).filter_map(|line| Some(&line[measure(line)?..]));
    // What makes up whole lines, such as a repeated label, is the prefix of nothing.
    if filled_lines(text).all(|line| measure(line).is_none_or(|length| length == line.len())) {
        return None;
    }
    let separator = usize::from(rests.all(|rest| rest.is_empty() || rest.starts_with([' ', '\t'])));
    Some(map_lines(text, |line| match measure(line) {
        Some(length) => line.get(length + separator..).unwrap_or_default(),
        None => line,
    }))
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim_ascii().is_empty())
}

fn most_have<'a>(measure: PrefixLength, lines: impl Iterator<Item = &'a str>, at_least: usize) -> bool {
    let (mut with, mut all) = (0, 0);
    for line in lines {
        with += usize::from(measure(line).is_some());
        all += 1;
    }
    with >= at_least && with * 2 > all
}

fn after_digits(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (rest.len() < text.len()).then_some(rest)
}

/// All up to a time of day, and the rest of its word or its brackets: `2026-01-02T17:05:56.123Z`.
fn timestamp(line: &str) -> Option<usize> {
    let is_time = |bytes: &[u8]| {
        matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9'])
    };
    let at = line.as_bytes().windows(7).take(LONGEST_PREFIX).position(is_time)?;
    if line[..at].contains(['"', ';']) {
        return None;
    }
    let length = if line.starts_with('[') && !line[..at].contains(']') {
        line[at..].find(']')? + 1
    } else {
        line[at..].find([' ', '\t']).unwrap_or(line.len() - at)
    };
    Some(at + length)
}

/// `#8 1.234`.
fn docker_step(line: &str) -> Option<usize> {
    let seconds = after_digits(line.strip_prefix('#')?)?.strip_prefix(' ')?;
    let rest = after_digits(after_digits(seconds)?.strip_prefix('.')?)?;
    Some(line.len() - rest.len())
}

/// `01E`, which follows GitLab's timestamp.
fn gitlab_stream(line: &str) -> Option<usize> {
    let [b'0'..=b'9', b'0'..=b'9', b'O' | b'E', rest @ ..] = line.as_bytes() else { return None };
    matches!(rest, [] | [b' ', ..]).then_some(3)
}

/// `[build]`, `[  12.345]`.
fn tag(line: &str) -> Option<usize> {
    Some(line.strip_prefix('[')?.find(']').filter(|&length| length < LONGEST_PREFIX)? + 2)
}

/// A line's or a test's number, or the seconds gone by: `    12`, `12:`, ` 12 |`, `1.25s`.
fn number(line: &str) -> Option<usize> {
    let mut rest = after_digits(line.trim_start_matches(' '))?;
    if let Some(fraction) = rest.strip_prefix('.').and_then(after_digits) {
        rest = fraction.strip_prefix('s').unwrap_or(fraction);
    }
    let length = line.len() - rest.len();
    if let Some(after_bar) = rest.trim_start_matches(' ').strip_prefix(['|', '│']) {
        Some(line.len() - after_bar.len())
    } else if rest.starts_with(':') {
        // A disassembler indents its addresses.
        (!line.starts_with(' ')).then_some(length + 1)
    } else {
        (rest.is_empty() || rest.starts_with([' ', '\t'])).then_some(length)
    }
}

/// `web-1  |`, `remote:`, `host llc[12]:`, or lit's `# |`. It is a prefix only if most lines have the same.
fn label(line: &str) -> Option<&str> {
    let end = line.bytes().take(LONGEST_PREFIX).position(|byte| byte == b'|' || byte == b':')?;
    let name = line[..end].trim_end();
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./@".contains(c))
    };
    let is_process = name.ends_with(']') && name.split([' ', '[']).take(2).all(is_word);
    (is_word(name) || is_process || line.starts_with("# |")).then(|| &line[..=end])
}
