//! A line of the program as HTML: coloured, with its error underlined and its live sets beside it.

use std::ops::Range;

use arcstr::ArcStr;

use crate::Error;
use crate::allocate::Compiled;
use crate::allocate::code::Class;
use crate::allocate::language::{TokenKind, tokens};
use crate::flow::BitSet;
use crate::view::markup::escape;

/// The rest of a longer line is drawn without colours.
const LONGEST_LINE: usize = 400;

/// What is known about each line that has a statement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// In order.
    lines: Vec<Sets>,
    /// By function, the names of its values.
    names: Vec<Vec<ArcStr>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Sets {
    line: u32,
    function: usize,
    /// In, then out.
    live: [BitSet; 2],
    /// By class.
    pressure: [usize; 2],
}

pub struct SourceLine<'a> {
    pub number: u32,
    pub text: &'a str,
    /// The program's error, on whichever line.
    pub error: Option<&'a Error>,
}

impl Annotations {
    pub fn new(compiled: &Compiled) -> Self {
        let mut annotations = Self::default();
        for (function, code) in compiled.program.functions.iter().enumerate() {
            let liveness = &compiled.analyses[function].liveness;
            annotations.names.push(code.variables.iter().map(|variable| variable.name.clone()).collect());
            let mut end = 0;
            for statements in code.statements.chunk_by(|one, next| one.line == next.line) {
                let start = end;
                end += statements.len();
                let pressure = |class| {
                    (start..end).map(|index| liveness.pressure(code, index, class)).max().unwrap_or(0)
                };
                annotations.lines.push(Sets {
                    line: statements[0].line,
                    function,
                    live: [liveness.live_in(start).clone(), liveness.live_out(end - 1).clone()],
                    pressure: Class::ALL.map(pressure),
                });
            }
        }
        annotations
    }

    /// The pressure at each of some lines, counted from zero, as a column of text. Where it is more
    /// than the registers on offer, it is marked.
    pub fn pressures(&self, lines: Range<usize>, offered: [usize; 2]) -> String {
        let cell = |line: usize| {
            let [scalars, vectors] = self.sets(line as u32 + 1)?.pressure;
            let text = if vectors > 0 { format!("{scalars}+{vectors}") } else { scalars.to_string() };
            let class = if scalars > offered[0] || vectors > offered[1] { "over" } else { "" };
            Some(format!(r#"<span class="{class}">{text}</span>"#))
        };
        lines.map(|line| cell(line).unwrap_or_default() + "\n").collect()
    }

    /// A line's sets in full, which the columns may have no room for.
    pub fn describe(&self, line: u32) -> Option<String> {
        let [live_in, live_out] = self.live(line)?;
        Some(format!("Line {line}: live in {{{live_in}}}, live out {{{live_out}}}"))
    }

    /// The names of what is live into a line, and out of it.
    fn live(&self, line: u32) -> Option<[String; 2]> {
        let Sets { function, live, .. } = self.sets(line)?;
        let name = |value: u32| self.names[*function][value as usize].as_str();
        Some(live.each_ref().map(|values| values.iter().map(name).collect::<Vec<_>>().join(" ")))
    }

    fn sets(&self, line: u32) -> Option<&Sets> {
        Some(&self.lines[self.lines.binary_search_by_key(&line, |sets| sets.line).ok()?])
    }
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
                TokenKind::Keyword => "keyword",
                TokenKind::Number => "tok-number",
                TokenKind::Comment => "tok-quiet",
                TokenKind::Name if before(":") || before("(") || after_goto || token.text == "tid" => {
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
