//! Takes a unified diff apart. Each side keeps the line numbers of the diff.

use super::kind::is_code;
use super::{head, map_lines};
use crate::listing::DisassemblyRow;

/// Whether the text has a hunk's heading, or code that is marked as added or removed.
pub(super) fn is_diff(text: &str) -> bool {
    let is_change = |line: &str| {
        let Some(rest) = line.strip_prefix(['+', '-']) else { return false };
        // The machine verifier lists `- instruction: …`.
        if rest
            .strip_prefix(' ')
            .and_then(|item| item.split(' ').next())
            .is_some_and(|key| key.ends_with(':'))
        {
            return false;
        }
        // `set -x` shows commands such as `+ cat k1.s`.
        if rest.starts_with(' ') && !rest.starts_with("  ") && !rest.contains(',') {
            return false;
        }
        rest.starts_with('\t') || is_code(rest.trim()) || super::file_check::split(rest).is_some()
    };
    // Where all lines so far are indented, they may be a diff's unchanged ones.
    let is_indented = head(text).lines().all(|line| line.is_empty() || line.starts_with(' '));
    let searched = if is_indented { text } else { head(text) };
    searched.lines().any(|line| is_hunk(line) || is_change(line))
}

/// Whether the text is from `diff` without `-u`, with `-c` or `-y`, or from `git diff --word-diff`.
pub(super) fn is_other_format(text: &str) -> bool {
    let is_range = |range: &str| range.split(',').all(|number| number.parse::<u32>().is_ok());
    let is_heading = |line: &str| {
        line == "***************"
            || line.split_once(['a', 'c', 'd']).is_some_and(|(old, new)| is_range(old) && is_range(new))
    };
    let is_change = |line: &str| ["< ", "> ", "*** "].iter().any(|mark| line.starts_with(mark));
    let lines = || head(text).lines().take(20);
    let has = |mark: &str| memchr::memmem::find(head(text).as_bytes(), mark.as_bytes()).is_some();
    lines().zip(lines().skip(1)).any(|(line, next)| is_heading(line) && is_change(next))
        || has("\t      |\t")
        || has("\t      >\t")
        || has("\n@@ ") && (has("{+") && has("+}") || has("[-") && has("-]"))
}

/// Whether the text is from `-print-changed=diff`, which marks each dump against the one before.
pub(super) fn is_log_of_changes(text: &str) -> bool {
    let Some(at) = memchr::memmem::find(text.as_bytes(), b"# Machine code for function ") else {
        return false;
    };
    let Some(above) = text[..at].strip_suffix([' ', '+', '-']).and_then(|above| above.strip_suffix('\n'))
    else {
        return false;
    };
    above.rsplit('\n').next().is_some_and(|banner| banner.starts_with("*** IR Dump "))
}

/// The unmarked lines, and those that have `mark`. Each hunk's heading leaves a blank line.
pub(super) fn side(text: &str, mark: char) -> String {
    const HEADINGS: [&str; 9] = [
        "diff ",
        "index ",
        "--- ",
        "+++ ",
        "\\ No newline",
        "new file ",
        "deleted file ",
        "similarity ",
        "rename ",
    ];
    // What a commit says of itself stands above its first hunk.
    let mut has_started = !head(text).lines().any(is_hunk);
    map_lines(text, |line| {
        has_started |= is_hunk(line);
        if !has_started || is_hunk(line) || HEADINGS.iter().any(|heading| line.starts_with(heading)) {
            ""
        } else if line.starts_with(['+', '-']) {
            line.strip_prefix(mark).unwrap_or_default()
        } else {
            line.strip_prefix(' ').unwrap_or(line)
        }
    })
}

/// Says in a [`side`] of assembly where the diff leaves lines out, and which function goes on after them.
pub(super) fn with_gaps(diff: &str, side: &str) -> String {
    if !head(diff).lines().any(is_hunk) {
        return side.to_owned();
    }
    let mut marked = String::with_capacity(side.len());
    let (mut function, mut is_commented) = (None, false);
    for (number, (line, kept)) in (1..).zip(diff.lines().zip(side.lines())) {
        if !is_hunk(line) {
            if let Some(name) = label(kept) {
                (function, is_commented) = (Some(name), kept.contains('@'));
            }
            marked.extend([kept, "\n"]);
            continue;
        }
        // The heading may end with the label of the function that the hunk is in.
        let context = line.splitn(3, "@@").nth(2).unwrap_or_default().trim();
        match (label(context), function) {
            (Some(name), _) if Some(name) != function => marked += context,
            // What was left out may hold another function's label.
            (None, Some(_)) if is_commented => marked += &format!("\"from line {number}\": # @"),
            (None, Some(_)) => marked += &format!("\"from line {number}\":"),
            _ => {}
        }
        function = label(context);
        marked += " # ...\n";
    }
    marked + "# ...\n"
}

/// Whether the text has several hunks, and keys of a `.mir` file. Which key a hunk is under is then not known.
pub(super) fn is_of_scattered_keys(diff: &str, side: &str) -> bool {
    let is_key = |line: &str| {
        line.trim_start().starts_with("- {") || line.starts_with(char::is_lowercase) && line.contains(": ")
    };
    diff.lines().filter(|line| is_hunk(line)).count() > 1 && side.lines().any(is_key)
}

fn is_hunk(line: &str) -> bool {
    line.starts_with("@@ ")
}

/// The name in a line of assembly such as `main: # @main`.
fn label(line: &str) -> Option<&str> {
    if let DisassemblyRow::Function(name) = DisassemblyRow::new(line) {
        return Some(name);
    }
    let (name, rest) = line.split_once(':')?;
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !name.contains([' ', '\t']);
    (is_name && (rest.is_empty() || rest.trim_start().starts_with(['#', ';', '/', '@']))).then_some(name)
}
