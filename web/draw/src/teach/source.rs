//! A line of the program as HTML: coloured, with its error underlined and its live sets beside it.

use std::ops::Range;

use spillscope_core::Error;
use spillscope_core::teach::Annotations;
use spillscope_core::teach::language::{LexemeKind, tokens};

use crate::escape;

/// The rest of a longer line is drawn without colours.
const LONGEST_LINE: usize = 400;

pub struct SourceLine<'a> {
    pub number: u32,
    pub text: &'a str,
    /// The program's error, on whichever line.
    pub error: Option<&'a Error>,
}

/// The pressure at each of some lines, counted from zero, as a column of text. Where it is more
/// than the registers on offer, it is marked.
pub fn pressures(annotations: &Annotations, lines: Range<usize>, offered: [usize; 2]) -> String {
    let cell = |line: usize| {
        let [scalars, vectors] = annotations.pressure(line as u32 + 1)?;
        let text = if vectors > 0 { format!("{scalars}+{vectors}") } else { scalars.to_string() };
        let class = if scalars > offered[0] || vectors > offered[1] { "over" } else { "" };
        Some(format!(r#"<span class="{class}">{text}</span>"#))
    };
    lines.map(|line| cell(line).unwrap_or_default() + "\n").collect()
}

impl SourceLine<'_> {
    pub fn html(&self, annotations: &Annotations) -> String {
        let error = self.error.filter(|error| error.line == self.number);
        let class = if error.is_some() { " class=\"at-fault\"" } else { "" };
        let mut html = format!("<div{class}><b>{}</b><code>{}</code>", self.number, self.code(error));
        if let Some([live_in, live_out]) = &annotations.live(self.number) {
            html += &format!("<i>{}</i><i>{}</i>", escape(live_in), escape(live_out));
        }
        html + "</div>"
    }

    fn code(&self, error: Option<&Error>) -> String {
        let text = self.text.trim_end_matches('\r');
        let tokens = tokens(&text[..text.floor_char_boundary(LONGEST_LINE)]);
        let (mut html, mut end) = (String::new(), 0);
        for (index, token) in tokens.iter().enumerate() {
            let before = |text| tokens.get(index + 1).is_some_and(|next| next.text == text);
            let after_goto = index > 0 && tokens[index - 1].text == "goto";
            let class = match token.kind {
                LexemeKind::Keyword => "keyword",
                LexemeKind::Number => "tok-number",
                LexemeKind::Comment => "tok-quiet",
                LexemeKind::Name if before(":") || before("(") || after_goto || token.text == "tid" => {
                    "tok-symbol"
                }
                _ => "",
            };
            let fault =
                if error.is_some_and(|error| error.column == token.column(text)) { " wrong" } else { "" };
            html += &text[end..token.offset];
            html += &match (class, fault) {
                ("", "") => escape(token.text),
                _ => format!("<span class=\"{class}{fault}\">{}</span>", escape(token.text)),
            };
            end = token.offset + token.text.len();
        }
        html + &escape(&text[end..])
    }
}
