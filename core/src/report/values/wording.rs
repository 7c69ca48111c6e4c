//! Pieces of the sentences about values.

use crate::report::{Site, counted, rounded};

/// `blur.c:19`; without line info, the line of the input.
pub(super) fn place(site: &Site) -> String {
    match &site.source {
        Some(source) => source.to_string(),
        None if site.line > 0 => format!("line {} of the input", site.line),
        None => format!("instruction {}", site.position + 1),
    }
}

/// What goes before the item at `nth` in `a, b and c`.
pub(super) fn separator(nth: usize, count: usize) -> &'static str {
    match nth {
        0 => "",
        _ if nth + 1 == count => " and ",
        _ => ", ",
    }
}

pub(super) fn list(items: &[String]) -> String {
    items.iter().enumerate().flat_map(|(nth, item)| [separator(nth, items.len()), item]).collect()
}

/// `once`, `44 times`, `about 2.5 times`.
pub(super) fn times(count: f64) -> String {
    let is_whole = count >= 0.5 && (count - count.round()).abs() < 1e-6;
    match count.round() as u64 {
        1 if is_whole => "once".to_owned(),
        2 if is_whole => "twice".to_owned(),
        whole if is_whole => format!("{whole} times"),
        _ => format!("about {} times", rounded(count)),
    }
}

/// `15 GPRs`, `18 vector registers`.
pub(super) fn registers(count: u32, class: &str) -> String {
    if class.contains(char::is_lowercase) {
        counted(count as usize, &format!("{} register", class.to_lowercase()))
    } else {
        counted(count as usize, class)
    }
}

/// For the start of a sentence. A variable's name keeps its case.
pub(super) fn capitalised(phrase: String) -> String {
    match phrase.strip_prefix("the ") {
        Some(rest) => format!("The {rest}"),
        None => phrase,
    }
}
