//! Input as people paste it, turned into input as the compiler wrote it.
//!
//! Every entry point calls [`clean`] before any reader. What is not input is blanked, never removed,
//! so a line number in a message is the user's own. A clean file is shared, not copied.

pub(crate) mod chatter;
mod cut_off;
mod diff;
mod file_check;
mod fragment;
mod kind;
mod prefix;

use memchr::memmem;

pub(crate) use fragment::{missing_blocks, stack_lists, stack_objects};
pub use kind::Kind;
pub(crate) use kind::is_mir_code;

use self::chatter::is_chatter;
pub(crate) use self::cut_off::cut_first_function;
use self::file_check::Checks;
use crate::listing::{Dialect, RowLayout};
use crate::mir::{Text, count_lines, lines};
use crate::targets::{dialects, foreign};
use crate::{Error, Result};

/// The largest input. The log of every pass over a large module is about 100 MB.
pub const MAX_INPUT_BYTES: usize = 500_000_000;

/// Habits of a whole file, such as trailing spaces or colours, are looked for in this much of it.
const HEAD_BYTES: usize = 32 * 1024;

#[derive(Clone, Debug)]
pub struct Cleaned {
    pub kind: Kind,
    pub text: Text,
    /// The line of the user's text on which `text` starts; below 1 if lines had to be put above it.
    pub first_line: i32,
    /// What had to be assumed.
    pub notes: Vec<String>,
    /// The error that the compiler printed above its MIR or assembly.
    pub failure: Option<String>,
    /// The function of a `.mir` file that the text stops inside. `text` no longer has it.
    pub cut_off: Option<(String, Error)>,
    /// The text while it still had what the compiler printed beside its code.
    pub whole: Text,
}

/// The text of a file: UTF-8, unless a byte-order mark says that it is UTF-16.
pub fn decode(bytes: &[u8]) -> Text {
    encoding_rs::UTF_8.decode(bytes).0.as_ref().into()
}

/// Gives the `.mir` file in a text, for the entry points that take nothing else.
pub fn clean(text: Text) -> Result<Cleaned> {
    let cleaned = clean_any(text)?;
    let what = match cleaned.kind {
        Kind::Mir => return Ok(cleaned),
        Kind::Log => "a pass log",
        Kind::Assembly => "assembly",
        Kind::Trace => "an exported trace",
        Kind::Totals => "a compiler's totals",
    };
    let message =
        format!("this is {what}, which the page and `report` read, but here a `.mir` file is needed.");
    Err(Error::wrong_stage(0, message, "llc file.ll -stop-before=prologepilog -o file.mir"))
}

/// Removes what editors, terminals, chat and Markdown add, and says what kind of input is left. Input
/// that a compiler has to process first is an error that gives the command.
pub fn clean_any(text: Text) -> Result<Cleaned> {
    if text.len() > MAX_INPUT_BYTES {
        let (size, limit) = (text.len() / 1_000_000, MAX_INPUT_BYTES / 1_000_000);
        let advice = "-filter-print-funcs=NAME keeps a log to one function";
        return Err(Error::limit(0, format!("the input is {size} MB and the limit is {limit} MB; {advice}")));
    }
    if let Some(binary) = foreign::binary(head(&text)) {
        return Err(binary);
    }
    // LLVM quotes each byte of a variable's constant value, as it is, beside its `.byte`.
    let has_stray_nul = |line: &str| line.contains('\0') && !line.contains(".byte");
    if let Some(index) = head(&text).lines().position(has_stray_nul) {
        return Err(Error::invalid(index as u32 + 1, "this line holds a NUL byte, which no compiler writes"));
    }
    let mut text = without_marks_of_change(tidy(text))?;
    let whole = text.clone();
    let mut notes = Vec::new();
    let mut kind = Kind::of(&text);
    // A whole test has its IR too, and is for llc.
    if kind.as_ref().is_err_and(|error| error.command.is_none())
        && let Some(checks) = Checks::find(&text)
    {
        text = checks.code(&text).into();
        kind = Kind::of(&text);
        notes.extend(checks.note);
    }
    // A disassembly may quote any source, and its reader passes over what it does not know.
    if matches!(kind, Ok(Kind::Assembly))
        && (RowLayout::of(head(&text)).is_some() || printing_dialect(&text).is_some())
    {
        return Ok(Cleaned {
            kind: Kind::Assembly,
            text,
            first_line: 1,
            notes,
            failure: None,
            cut_off: None,
            whole,
        });
    }
    let failure = (1..).zip(head(&text).lines()).find(|(_, line)| chatter::is_failure(line));
    let failure = failure.map(|(number, line)| chatter::failure(number, line));
    let kind = kind.map_err(|error| match &failure {
        Some(failure) if error.line > 0 => Error::invalid(0, failure),
        _ => error,
    })?;
    let text = match kind {
        Kind::Mir => [dedent, blank_preamble, drop_trailer].into_iter().fold(text, then),
        Kind::Assembly => [dedent, blank_above_file, blank_chatter].into_iter().fold(text, then),
        Kind::Trace => then(text, outside_braces),
        Kind::Log | Kind::Totals => text,
    };
    let mut cleaned = Cleaned { kind, text, first_line: 1, notes, failure, cut_off: None, whole };
    if kind == Kind::Mir {
        fragment::complete(&mut cleaned);
        cut_off::remove(&mut cleaned)?;
    }
    Ok(cleaned)
}

/// The old and the new text in a unified diff, and notes on what they lack.
pub(crate) fn sides_of_diff(text: Text) -> Result<Option<([String; 2], Vec<String>)>> {
    let text = tidy(text);
    if !diff::is_diff(&text) || diff::is_other_format(&text) {
        return Ok(None);
    }
    let mut sides = ['-', '+'].map(|mark| diff::side(&text, mark));
    let mut notes = vec!["This is a diff, so each build has only the lines that the diff shows.".to_owned()];
    match Kind::of(&sides[1]) {
        Ok(Kind::Assembly) => sides = sides.map(|side| diff::with_gaps(&text, &side)),
        Ok(Kind::Mir) if diff::is_of_scattered_keys(&text, &sides[1]) => {
            let message = "this diff has only parts of a `.mir` file. Open the two files together, or a diff of all their lines.";
            return Err(Error::wrong_stage(0, message, "diff -U 1000000 old.mir new.mir"));
        }
        Err(_) if let Some(checks) = Checks::find(&sides[1]) => {
            sides = sides.map(|side| checks.code(&side));
            notes.extend(checks.note);
        }
        _ => {}
    }
    Ok(Some((sides, notes)))
}

/// No reader may take a diff for one text, and pass over its marked lines.
fn without_marks_of_change(text: Text) -> Result<Text> {
    if diff::is_other_format(&text) {
        let message = "this diff is not in the unified format. Open the two files together, or a diff of all their lines.";
        Err(Error::wrong_stage(0, message, "diff -U 1000000 old.s new.s"))
    } else if !diff::is_diff(&text) {
        Ok(text)
    } else if diff::is_log_of_changes(&text) {
        Ok(diff::side(&text, '+').into())
    } else {
        Err(Error::invalid(
            0,
            "this is a diff, which holds two builds; the page and `report` read one by itself",
        ))
    }
}

/// The part of cleaning that suits any language: line ends, invisible characters, Markdown and prefixes.
pub fn tidy(text: Text) -> Text {
    let text = text.substr_from(text.trim_start_matches('\u{feff}'));
    [unix_line_ends, plain_characters, unquote, inside_fences, prefix::remove, trim_line_ends]
        .into_iter()
        .fold(text, then)
}

/// Each step answers `None` when it has nothing to change.
fn then(text: Text, step: fn(&str) -> Option<String>) -> Text {
    step(&text).map_or(text, Text::from)
}

/// The dialect that reads this text by itself, if there is one. A long build log may stand above its code.
pub(crate) fn printing_dialect(text: &str) -> Option<&'static dyn Dialect> {
    let has_tail = text.len() > HEAD_BYTES;
    dialects()
        .find(|dialect| dialect.is_printed_in(head(text)) || has_tail && dialect.is_printed_in(tail(text)))
}

pub(crate) fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(HEAD_BYTES)]
}

fn tail(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(HEAD_BYTES))..]
}

fn map_lines<'a>(text: &'a str, mut change: impl FnMut(&'a str) -> &'a str) -> String {
    let mut changed = String::with_capacity(text.len());
    for line in text.split('\n') {
        changed.push_str(change(line));
        changed.push('\n');
    }
    changed.pop();
    changed
}

fn unix_line_ends(text: &str) -> Option<String> {
    memchr::memchr(b'\r', text.as_bytes())?;
    Some(if text.contains('\n') {
        map_lines(text, |line| line.trim_end_matches('\r'))
    } else {
        text.replace('\r', "\n")
    })
}

/// Web pages copy as no-break and zero-width spaces, and terminals as colour codes.
fn plain_characters(text: &str) -> Option<String> {
    const UNWANTED: [char; 4] = ['\u{a0}', '\u{200b}', '\u{feff}', '\x1b'];
    head(text).find(UNWANTED).or_else(|| tail(text).find('\x1b'))?;
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\u{a0}' => plain.push(' '),
            '\u{200b}' | '\u{feff}' => {}
            '\x1b' => drop(characters.find(|&c| c.is_ascii_alphabetic())),
            other => plain.push(other),
        }
    }
    Some(plain)
}

/// A reply in mail or Markdown starts every line with `>`.
fn unquote(text: &str) -> Option<String> {
    let quoted = text.trim_start().starts_with('>')
        && text.lines().all(|line| line.is_empty() || line.starts_with('>'));
    quoted.then(|| map_lines(text, |line| line.strip_prefix("> ").or(line.strip_prefix('>')).unwrap_or(line)))
}

fn inside_fences(text: &str) -> Option<String> {
    let is_fence = |line: &str| {
        ["```", "~~~"].iter().any(|fence| {
            // A compiler underlines with tildes too, but never with exactly three and a word.
            line.trim().strip_prefix(fence).is_some_and(|rest| {
                rest.trim_start_matches('`').trim().chars().all(|c| c.is_alphanumeric() || "+-_".contains(c))
            })
        })
    };
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(200))..];
    if !head(text).lines().chain(end.lines()).any(is_fence) {
        return None;
    }
    // A lone fence at the end closes a block whose opening was not copied.
    let mut inside = text.lines().filter(|line| is_fence(line)).count() == 1
        && text.trim_end().lines().next_back().is_some_and(is_fence);
    Some(map_lines(text, |line| {
        let fence = is_fence(line);
        inside ^= fence;
        if inside && !fence { line } else { "" }
    }))
}

/// LLVM itself leaves spaces on blank lines and after an empty list, which is no reason to copy a file.
fn trim_line_ends(text: &str) -> Option<String> {
    let lines = || head(text).lines().filter(|line| !line.trim().is_empty());
    let padded = lines().filter(|line| line.ends_with([' ', '\t'])).count();
    (padded * 20 > lines().count()).then(|| map_lines(text, str::trim_end))
}

/// YAML's top-level keys belong in the first column.
fn dedent(text: &str) -> Option<String> {
    if memmem::find(text.as_bytes(), b"\nname:").is_some() {
        return None;
    }
    // The very first line often loses its indentation to the selection, so a later one decides.
    let is_top_level =
        |line: &&str| ["name:", "body:", "---", "..."].iter().any(|key| line.trim_start().starts_with(key));
    let line = text.lines().filter(is_top_level).take(2).last()?;
    let indent = &line[..line.len() - line.trim_start().len()];
    (!indent.is_empty())
        .then(|| map_lines(text, |line| line.strip_prefix(indent).unwrap_or(line.trim_start())))
}

/// Blanks prompts, warnings and prose above the first line of MIR. Comments stay, for their `RUN:` line.
fn blank_preamble(text: &str) -> Option<String> {
    // Above a document's start, a line such as `shell: bash` is no key of it.
    let above_body = || text.lines().take_while(|line| !line.starts_with("body:"));
    let has_start = above_body().any(|line| line.starts_with("---"));
    let is_mir = |line: &str| {
        if has_start {
            return line.starts_with("---") || line.starts_with("name:");
        }
        let key = line.split_once(':').map(|(key, _)| key);
        let is_key = key.is_some_and(|key| {
            key.starts_with(|c: char| c.is_ascii_lowercase()) && key.chars().all(|c| c.is_ascii_alphabetic())
        });
        line.starts_with("---")
            || !is_chatter(line)
                && (is_key || line.trim().starts_with("liveins:") || kind::is_mir_code(line.trim()))
    };
    let is_kept = |line: &str| line.trim().is_empty() || line.trim_start().starts_with(['#', ';']);
    text.lines().take_while(|line| !is_mir(line)).find(|line| !is_kept(line))?;
    let mut started = false;
    Some(map_lines(text, |line| {
        started = started || is_mir(line);
        if started || is_kept(line) { line } else { "" }
    }))
}

/// Cuts what follows the last function: Triton's scheduling graph, or the next prompt.
fn drop_trailer(text: &str) -> Option<String> {
    let bytes = text.as_bytes();
    let last_body = memmem::rfind(bytes, b"\nbody:").unwrap_or(0);
    let last = &text[last_body..];
    let end = match memmem::find(last.as_bytes(), b"\n...\n") {
        Some(marker) if last[marker..].contains("\nname:") => return None,
        Some(marker) => marker + "\n...\n".len(),
        None => {
            let is_trailer = |line: &&str| line.starts_with("=====") || is_chatter(line);
            last.lines().find(is_trailer)?.as_ptr().addr() - last.as_ptr().addr()
        }
    };
    let is_kept = |line: &str| line.trim().is_empty() || line.starts_with('#');
    (!last[end..].lines().all(is_kept)).then(|| text[..last_body + end].to_owned())
}

/// Blanks what surrounds a JSON object.
fn outside_braces(text: &str) -> Option<String> {
    let (start, _) = lines(text).find(|(_, line)| line.trim_start().starts_with('{'))?;
    let object = text.get(start..=text.rfind('}')?)?;
    (object.trim().len() < text.trim().len())
        .then(|| "\n".repeat(count_lines(&text[..start]) as usize) + object)
}

/// Blanks what a build printed before the directive that starts a file of assembly.
fn blank_above_file(text: &str) -> Option<String> {
    let is_start = |line: &str| {
        let line = line.trim_start();
        line.starts_with(".text") || line.starts_with(".file\t\"") || kind::is_opening_directive(line)
    };
    let is_assembly = |line: &str| line.trim_start().starts_with('.') || kind::is_code(line.trim());
    let (start, _) = lines(text).find(|(_, line)| is_assembly(line)).filter(|(_, line)| is_start(line))?;
    let above = &text[..start];
    let is_label = |line: &str| line.trim_end().ends_with(':') && !line.trim().contains(' ');
    if above.trim().is_empty() || above.lines().any(is_label) {
        return None;
    }
    Some("\n".repeat(count_lines(above) as usize) + &text[start..])
}

fn blank_chatter(text: &str) -> Option<String> {
    head(text).lines().find(|line| is_chatter(line))?;
    let kept = chatter::lines_with_next(text)
        .map(|(line, next)| if chatter::is_chatter_or_quoted(line, next) { "" } else { line });
    Some(kept.collect::<Vec<_>>().join("\n"))
}
