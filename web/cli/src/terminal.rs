//! All output. Colour reaches only a terminal, and no control character of an input reaches anything.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use serde::Serialize;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const UNSURE: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();

/// Besides control characters, those that reorder the text around them.
fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn replacing(text: &str, is_replaced: impl Fn(char) -> bool) -> Cow<'_, str> {
    if text.contains(&is_replaced) { text.replace(&is_replaced, "\u{fffd}").into() } else { text.into() }
}

/// Text of any origin, to stand within one line.
pub fn inline(text: &str) -> Cow<'_, str> {
    replacing(text, is_unsafe)
}

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", inline(text))
}

fn harmless_lines(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let body = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
        safe.extend([
            &*replacing(body, |character| character != '\t' && is_unsafe(character)),
            &line[body.len()..],
        ]);
    }
    safe
}

/// A reader that has seen enough, as `head` does, is no error, and leaves the exit status as it is.
fn write(mut output: impl Write, text: &str) -> Result<()> {
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

/// Prints text whose pieces have been through [`inline`] or [`styled`].
pub fn print_styled(text: &str) -> Result<()> {
    write(anstream::stdout().lock(), text)
}

/// Prints a file's worth of text of any origin.
pub fn print_plain(text: &str) -> Result<()> {
    write(std::io::stdout().lock(), &harmless_lines(text))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value)?;
    // JSON itself escapes only the first 32.
    let mut escaped = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if is_unsafe(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped.push('\n');
    write(std::io::stdout().lock(), &escaped)
}

/// Says something beside the output.
pub fn say(label: &str, message: impl Display) {
    say_in(FAINT, label, &inline(&message.to_string()));
}

pub fn notes(notes: &[String]) {
    for note in notes {
        say("note", note);
    }
}

/// Its later lines, which are a tool's own message, are indented.
pub fn error(error: &anyhow::Error) {
    say_in(BAD, "error", &harmless_lines(format!("{error:#}").trim_end()).replace('\n', "\n  | "));
}

fn say_in(style: Style, label: &str, message: &str) {
    // There is nowhere left to report a failure of this.
    _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
}
