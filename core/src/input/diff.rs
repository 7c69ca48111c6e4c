//! Takes a unified diff apart. Each side keeps the line numbers of the diff.

use super::kind::is_code;
use super::{head, map_lines};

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

/// The unmarked lines, and those that have `mark`.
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
    let mut last_label = "";
    map_lines(text, |line| {
        has_started |= is_hunk(line);
        let kept = if !has_started || HEADINGS.iter().any(|heading| line.starts_with(heading)) {
            ""
        } else if is_hunk(line) {
            // The heading may end with the label of the function that the hunk is in.
            let context = line.splitn(3, "@@").nth(2).unwrap_or_default().trim();
            if label(context).is_some_and(|name| name != last_label) { context } else { "" }
        } else if line.starts_with(['+', '-']) {
            line.strip_prefix(mark).unwrap_or_default()
        } else {
            line.strip_prefix(' ').unwrap_or(line)
        };
        last_label = label(kept).unwrap_or(last_label);
        kept
    })
}

fn is_hunk(line: &str) -> bool {
    line.starts_with("@@ ")
}

/// The name in a line of assembly such as `main: # @main`.
fn label(line: &str) -> Option<&str> {
    let (name, rest) = line.split_once(':')?;
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !name.contains([' ', '\t']);
    (is_name && (rest.is_empty() || rest.trim_start().starts_with(['#', ';', '/', '@']))).then_some(name)
}
