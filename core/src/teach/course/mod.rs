//! Lessons. Each is one Markdown file: settings, text, the files it opens, and a question whose
//! answer the engine works out, so that no lesson can drift from what the page shows.

pub mod markdown;
mod question;
pub mod settings;

use self::markdown::TextBlock;
use self::question::Query;
use super::language::is_source;
use crate::engine::Input;
use crate::view::work::{Settings, Work};
use crate::{Error, Result};

pub const MAX_LESSON_BYTES: usize = 256 << 10;
/// The version of the lesson format. A lesson that names none is taken to have this one.
const VERSION: &str = "1";
/// The setting that names the lesson's files to open, separated by spaces.
const OPEN: &str = "open";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    pub title: String,
    pub text: Vec<TextBlock>,
    pub question: Vec<TextBlock>,
    pub explanation: Vec<TextBlock>,
    pub hint: Vec<TextBlock>,
    files: Vec<Input>,
    settings: Settings,
    query: Query,
    /// Changes to the settings that hold for the question only.
    given: String,
}

/// Whether a text is meant as a lesson, and is not just Markdown around some other input.
pub fn is_lesson(text: &str) -> bool {
    let head = text[..text.floor_char_boundary(MAX_LESSON_BYTES)].trim_start_matches('\u{feff}').trim_start();
    let has = |line| memchr::memmem::find(head.as_bytes(), line).is_some();
    head.starts_with("---") && has(b"\nanswer:".as_slice()) || has(b"\n## Question") && !is_source(text)
}

impl Lesson {
    pub fn read(source: &str) -> Result<Self> {
        if source.len() > MAX_LESSON_BYTES {
            return Err(Error::limit(0, format!("a lesson may have at most {} KiB", MAX_LESSON_BYTES >> 10)));
        }
        let mut lines = (1..).zip(source.trim_start_matches('\u{feff}').lines().map(str::trim_end));
        let mut lesson = Self::default();
        lesson.read_settings(&mut lines)?;
        let (mut sections, mut section) = ([String::new(), String::new(), String::new()], 0);
        while let Some((number, line)) = lines.next() {
            if let Some(name) = line.strip_prefix("```").map(str::trim) {
                if name.is_empty() {
                    let message = "a code block needs a file name after its opening ```";
                    return Err(Error::invalid(number, message));
                }
                let code =
                    lines.by_ref().take_while(|(_, line)| *line != "```").flat_map(|(_, line)| [line, "\n"]);
                lesson.files.push(Input { name: name.to_owned(), text: code.collect::<String>().into() });
                continue;
            }
            match (line, line.strip_prefix("# ")) {
                ("## Question", _) => section = 1,
                ("## Explanation", _) => section = 2,
                (_, Some(title)) => title.clone_into(&mut lesson.title),
                _ => sections[section].extend([line, "\n"]),
            }
        }
        [lesson.text, lesson.question, lesson.explanation] = sections.map(|section| markdown::read(&section));
        let parts = [
            (lesson.title.is_empty(), "a `# Title` line"),
            (lesson.files.is_empty(), "a code block"),
            (lesson.question.is_empty(), "a `## Question`"),
        ];
        if let Some((_, part)) = parts.iter().find(|(missing, _)| *missing) {
            return Err(Error::invalid(0, format!("a lesson needs {part}")));
        }
        lesson.work("")?;
        lesson.work(&lesson.given)?;
        Ok(lesson)
    }

    fn read_settings(&mut self, lines: &mut dyn Iterator<Item = (u32, &str)>) -> Result<()> {
        let mut lines = lines.filter(|(_, line)| !line.is_empty());
        if lines.next().is_none_or(|(_, line)| line != "---") {
            return Err(Error::invalid(1, "a lesson starts with its settings, between two `---` lines"));
        }
        let mut query = None;
        for (number, line) in lines.take_while(|(_, line)| *line != "---") {
            let (key, value) = line.split_once(':').ok_or_else(|| {
                Error::invalid(number, "expected `key: value`, or `---` to end the settings")
            })?;
            match (key.trim(), value.trim()) {
                ("version", VERSION) => {}
                ("version", other) => {
                    return Err(Error::unsupported(number, format!("version {other} of the lesson format")));
                }
                ("answer", value) => {
                    query = Some(Query::read(value).map_err(|message| Error::invalid(number, message))?)
                }
                ("hint", value) => self.hint = markdown::read(value),
                ("given", value) => value.clone_into(&mut self.given),
                (key, value) => {
                    self.settings.insert(key.to_owned(), value.to_owned());
                    settings::options(&self.settings).map_err(|error| Error { line: number, ..error })?;
                }
            }
        }
        self.query = query.ok_or_else(|| Error::invalid(1, "a lesson needs an `answer:` setting"))?;
        Ok(())
    }

    /// What to open: the lesson's settings with `changes` made, and the files that they name.
    pub fn work(&self, changes: &str) -> Result<Work> {
        let mut settings = self.settings.clone();
        settings.extend(settings::changes(changes).map(|(key, value)| (key.to_owned(), value.to_owned())));
        settings.retain(|_, value| !value.is_empty());
        let file = |name: &str| {
            let found = self.files.iter().find(|file| file.name == name).cloned();
            found.ok_or_else(|| Error::invalid(0, format!("the lesson has no code block named `{name}`")))
        };
        let files = match settings.remove(OPEN) {
            Some(names) => {
                names.split([' ', ',']).filter(|name| !name.is_empty()).map(file).collect::<Result<_>>()?
            }
            None => self.files[..1].to_vec(),
        };
        Ok(Work { files, settings })
    }

    /// Whether the student types an answer, rather than reaching a goal in the page.
    pub fn asks_for_text(&self) -> bool {
        !self.query.is_goal()
    }

    /// The engine's answer.
    pub fn solve(&self) -> Result<String> {
        self.query.answer(&self.work(&self.given)?)
    }

    /// Whether the student is right. A goal looks at the overrules in `live` and at nothing else.
    pub fn check(&self, answer: &str, live: &Settings) -> Result<bool> {
        self.query.check(self.work(&self.given)?, answer, live)
    }
}
