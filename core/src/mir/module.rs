//! A `.mir` file split into its documents. A function is read only when it is asked for.

use std::ops::Range;
use std::sync::Arc;

use super::{Function, Ir, Text, count_lines, lines, user_line, yaml};
use crate::{Error, Result};

pub const MAX_SOURCE_BYTES: usize = 256 << 20;

#[derive(Clone, Debug, Default)]
pub struct Module {
    source: Text,
    first_line: i32,
    ir: Arc<Ir>,
    functions: Vec<FunctionSource>,
}

/// One function's document, not yet read.
#[derive(Clone, Debug)]
pub struct FunctionSource {
    /// Empty if the document has none, which [`Self::read`] reports.
    pub name: String,
    pub text: Text,
    pub line: u32,
    first_line: i32,
    range: Range<usize>,
}

impl Module {
    /// Splits `source`, which starts on `first_line` of the user's text.
    pub fn read(source: impl Into<Text>, first_line: i32) -> Result<Self> {
        let source: Text = source.into();
        if source.len() > MAX_SOURCE_BYTES {
            return Err(Error::limit(
                0,
                format!("a MIR file may have at most {} MiB", MAX_SOURCE_BYTES >> 20),
            ));
        }
        let mut module =
            Self { source: source.clone(), first_line, ir: Arc::default(), functions: Vec::new() };
        let ends = memchr::memmem::find_iter(source.as_bytes(), "\n---").map(|newline| newline + 1);
        let (mut start, mut line) = (0, first_line);
        for end in ends.chain([source.len()]) {
            let text = source.substr(start..end);
            if text.strip_prefix("---").is_some_and(|rest| rest.trim_start_matches(' ').starts_with('|')) {
                module.ir = Arc::new(Ir::read(text.clone()));
            } else if let Some(name) = function_name(&text) {
                module.functions.push(FunctionSource {
                    name,
                    text: text.clone(),
                    line: user_line(line),
                    first_line: line,
                    range: start..end,
                });
            }
            (start, line) = (end, line + count_lines(&text) as i32);
        }
        if module.functions.is_empty() {
            return Err(Error::invalid(
                user_line(first_line),
                "found no machine function: expected a YAML document with `name:` and `body:`",
            ));
        }
        Ok(module)
    }

    pub fn source(&self) -> &Text {
        &self.source
    }

    pub fn ir(&self) -> &Arc<Ir> {
        &self.ir
    }

    pub fn functions(&self) -> &[FunctionSource] {
        &self.functions
    }

    /// The line of the user's text on which `slice`, a part of [`Self::source`], starts.
    pub fn line_of(&self, slice: &str) -> u32 {
        let offset = slice.as_ptr().addr() - self.source.as_ptr().addr();
        user_line(self.first_line + count_lines(&self.source[..offset]) as i32)
    }

    /// The words after `llc` on the first `# RUN: llc …` line and the lines that continue it.
    pub fn run_line(&self) -> Vec<&str> {
        let mut commands = lines(&self.source)
            .map(|(_, line)| line.trim_ascii())
            .take_while(|line| line.is_empty() || line.starts_with('#'))
            .filter_map(|line| Some(line.split_once("RUN:")?.1));
        let is_llc = |word: &str| {
            let name = word.rsplit(['/', '\\', '%']).next().unwrap_or(word);
            matches!(name, "llc" | "llc.exe") || name.starts_with("llc-")
        };
        let mut words = Vec::new();
        while let Some(command) = commands.next() {
            words = command.split_whitespace().collect();
            while words.pop_if(|word| *word == "\\").is_some() {
                words.extend(commands.next().unwrap_or_default().split_whitespace());
            }
            words = words
                .into_iter()
                .skip_while(|word| !is_llc(word))
                .skip(1)
                .take_while(|word| *word != "|")
                .collect();
            if !words.is_empty() {
                break;
            }
        }
        words
    }

    /// The whole file, with `print_function` supplying the text of each function's document.
    pub fn print(&self, mut print_function: impl FnMut(usize, &mut String)) -> String {
        let mut out = String::with_capacity(self.source.len() + self.source.len() / 4);
        let mut copied = 0;
        for (index, function) in self.functions.iter().enumerate() {
            out.push_str(&self.source[copied..function.range.start]);
            print_function(index, &mut out);
            copied = function.range.end;
        }
        out + &self.source[copied..]
    }
}

impl FunctionSource {
    pub fn read(&self) -> Result<Function> {
        Function::read(self.text.clone(), self.first_line)
    }
}

/// `None` if the document is not a function at all.
fn function_name(document: &str) -> Option<String> {
    let key = |key| lines(document).find_map(|(_, line)| line.strip_prefix(key));
    key("name:")
        .map(|name| yaml::unescaped(name).into_owned())
        .or_else(|| key("body:").map(|_| String::new()))
}
