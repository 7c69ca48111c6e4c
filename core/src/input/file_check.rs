//! Reads the code out of a test's FileCheck lines, such as `; CHECK-NEXT: ret`.

use std::collections::BTreeMap;

use super::kind::is_code;

/// The checks under one prefix. Those under another are of another build.
pub(super) struct Checks {
    prefix: String,
    /// Names the prefixes that are left out.
    pub note: Option<String>,
}

impl Checks {
    /// Those with most spills, and failing that with most code.
    pub fn find(text: &str) -> Option<Self> {
        let mut prefixes: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
        for (prefix, code) in text.lines().filter_map(split).filter(|(_, code)| is_code(&plain(code))) {
            let (spills, lines) = prefixes.entry(prefix).or_default();
            *spills += usize::from([" Spill", " Reload", "%stack."].iter().any(|word| code.contains(word)));
            *lines += 1;
        }
        let (&chosen, _) = prefixes.iter().rev().max_by_key(|(_, counts)| **counts)?;
        prefixes.remove(chosen);
        let others = Vec::from_iter(prefixes.into_keys()).join(", ");
        let note = format!("Only the checks for {chosen} are read, and not those for {others}.");
        Some(Self { prefix: chosen.to_owned(), note: (!others.is_empty()).then_some(note) })
    }

    /// What they expect, line for line.
    pub fn code(&self, text: &str) -> String {
        let mut code = String::with_capacity(text.len());
        for line in text.lines() {
            // The checks of a `.mir` file have a name, but none of the keys that follow it.
            if let Some((prefix, expected)) = split(line)
                && prefix == self.prefix
                && !expected.starts_with("name:")
            {
                code += &plain(expected);
            }
            code.push('\n');
        }
        code
    }
}

/// A line's prefix and what it expects, unless that is something that must not be there.
pub(super) fn split(line: &str) -> Option<(&str, &str)> {
    let comment = line.trim_start().strip_prefix([';', '#', '/'])?.trim_start_matches([';', '#', '/', ' ']);
    let (directive, code) = comment.split_once(':')?;
    let is_prefix = directive.starts_with(|c: char| c.is_ascii_uppercase())
        && directive.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || "-_".contains(c));
    if !is_prefix || directive.ends_with("-NOT") || matches!(directive, "RUN" | "NOTE" | "TODO" | "FIXME") {
        return None;
    }
    let prefix =
        ["-NEXT", "-LABEL", "-DAG", "-EMPTY"].iter().find_map(|suffix| directive.strip_suffix(suffix));
    Some((prefix.unwrap_or(directive), code.trim()))
}

/// Drops the patterns for a line's ends, and names a captured virtual register after its variable.
fn plain(code: &str) -> String {
    let code = ["{{^}}", "{{$}}", "{{  $}}"].iter().fold(code.to_owned(), |code, end| code.replace(end, ""));
    let mut pieces = code.split("[[");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (variable, rest) = piece.rsplit_once("]]").unwrap_or((piece, ""));
        plain.extend(["%", variable.split(':').next().unwrap_or(variable), rest]);
    }
    plain
}
