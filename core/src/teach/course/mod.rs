//! Lessons. Each is one Markdown file: settings, text, the files it opens, and a question whose
//! answer the engine works out, so that no lesson can drift from what the page shows.

mod answer;
mod keys;
pub mod markdown;
mod question;
pub mod settings;

use self::markdown::{Element, Markup};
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
    pub text: Vec<Markup>,
    pub question: Vec<Markup>,
    pub explanation: Vec<Markup>,
    pub hint: Vec<Markup>,
    /// For its author: the settings that have no effect.
    pub notes: Vec<String>,
    files: Vec<Input>,
    settings: Settings,
    query: Query,
    /// Changes to the settings that hold for the question only.
    given: String,
    /// The engine's answer, and then the other ways to give it.
    answers: Vec<String>,
}

/// One `key: value` between the `---` lines.
struct Entry<'a> {
    line: u32,
    key: &'a str,
    value: &'a str,
}

/// Whether a text is meant as a lesson, and is not just Markdown around some other input.
pub fn is_lesson(text: &str) -> bool {
    let head = text[..text.floor_char_boundary(MAX_LESSON_BYTES)].trim_start_matches('\u{feff}').trim_start();
    let has = |line| memchr::memmem::find(head.as_bytes(), line).is_some();
    head.starts_with("---") && has(b"\nanswer:".as_slice()) || has(b"\n## Question") && !is_source(text)
}

impl Lesson {
    /// Also answers its question, so that a lesson which loads can be completed. `page_keys` are the settings
    /// that the page has, besides the allocator's.
    pub fn read(source: &str, page_keys: &[&str]) -> Result<Self> {
        if source.len() > MAX_LESSON_BYTES {
            return Err(Error::limit(0, format!("a lesson may have at most {} KiB", MAX_LESSON_BYTES >> 10)));
        }
        let mut lines = (1..).zip(source.trim_start_matches('\u{feff}').lines().map(str::trim_end));
        let entries = read_entries(&mut lines)?;
        let mut lesson = Self::default();
        for entry in &entries {
            lesson.set(entry).map_err(|error| Error { line: entry.line, ..error })?;
        }
        let Some(asked) = entries.iter().rfind(|entry| entry.key == "answer") else {
            return Err(Error::invalid(1, "a lesson needs an `answer:` setting"));
        };
        lesson.read_body(&lines.flat_map(|(_, line)| [line, "\n"]).collect::<String>())?;
        lesson.check_keys(&entries, source, page_keys)?;
        lesson.work("")?;
        let work = lesson.work(&lesson.given)?;
        lesson.answers = lesson.query.answers(&work).map_err(|error| {
            let cause = format!("`{}` has no answer: {error}", asked.value);
            Error { line: asked.line, ..Error::invalid(0, cause) }
        })?;
        Ok(lesson)
    }

    fn set(&mut self, &Entry { key, value, .. }: &Entry) -> Result<()> {
        match key {
            "version" if value == VERSION => {}
            "version" => return Err(Error::unsupported(0, format!("version {value} of the lesson format"))),
            "answer" => self.query = Query::read(value)?,
            "hint" => self.hint = markdown::read(value)?,
            "given" => value.clone_into(&mut self.given),
            _ => {
                self.settings.insert(key.to_owned(), value.to_owned());
                settings::options(&self.settings)?;
            }
        }
        Ok(())
    }

    fn read_body(&mut self, body: &str) -> Result<()> {
        let blocks = markdown::read(body)?;
        let links = blocks.iter().flat_map(Markup::actions).chain([self.given.as_str()]);
        let opened =
            links.flat_map(settings::changes).filter(|&(key, _)| key == OPEN).map(|(_, names)| names);
        let opened = opened.chain(self.settings.get(OPEN).map(String::as_str));
        let opened: Vec<String> = opened.flat_map(file_names).map(str::to_owned).collect();

        let (mut sections, mut section) = ([Vec::new(), Vec::new(), Vec::new()], 0);
        for block in blocks {
            let text = block.plain();
            match &block {
                Markup::Element(Element::Title, _) if self.title.is_empty() => self.title = text,
                Markup::Element(Element::Heading, _) if text == "Question" => section = 1,
                Markup::Element(Element::Heading, _) if text == "Explanation" => section = 2,
                Markup::Element(Element::CodeBlock(name), _) if self.is_file(name, &text, &opened) => {
                    self.files.push(Input::new(name, text));
                }
                _ => sections[section].push(block),
            }
        }
        [self.text, self.question, self.explanation] = sections;
        let parts = [
            (self.title.is_empty(), "a `# Title` line"),
            (self.files.is_empty(), "a code block with a file name after its opening ```"),
            (self.question.is_empty(), "a `## Question`"),
        ];
        match parts.iter().find(|(is_missing, _)| *is_missing) {
            Some((_, part)) => Err(Error::invalid(0, format!("a lesson needs {part}"))),
            None => Ok(()),
        }
    }

    /// Whether a code block is a file to open. One with a language's name, such as `c`, is part of the text.
    fn is_file(&self, name: &str, code: &str, opened: &[String]) -> bool {
        let is_first_input = self.files.is_empty() && (is_source(code) || code.contains("\nbody:"));
        name.contains('.') || opened.iter().any(|each| each == name) || !name.is_empty() && is_first_input
    }

    fn check_keys(&mut self, entries: &[Entry], source: &str, page_keys: &[&str]) -> Result<()> {
        let known = keys::known(&self.files, page_keys);
        let mut used: Vec<(u32, &str)> = entries.iter().map(|entry| (entry.line, entry.key)).collect();
        let prose = [&self.text, &self.question, &self.explanation, &self.hint].into_iter().flatten();
        for changes in prose.flat_map(Markup::actions).chain([self.given.as_str()]) {
            let line = (1..).zip(source.lines()).find(|(_, line)| line.contains(changes));
            used.extend(
                settings::changes(changes).map(|(key, _)| (line.map_or(0, |(number, _)| number), key)),
            );
        }
        for (line, key) in used {
            if let Some(note) = keys::check(key, line, &known)?
                && !self.notes.contains(&note)
            {
                self.notes.push(note);
            }
        }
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
            Some(names) => file_names(&names).map(file).collect::<Result<_>>()?,
            None => self.files[..1].to_vec(),
        };
        Ok(Work { files, settings })
    }

    /// Whether the student types an answer, rather than reaching a goal in the page.
    pub fn asks_for_text(&self) -> bool {
        !self.query.is_goal()
    }

    /// The engine's answer.
    pub fn solution(&self) -> &str {
        &self.answers[0]
    }

    /// Whether the student is right. A goal looks at the settings in `live`, and at nothing else.
    pub fn check(&self, typed: &str, live: &Settings) -> Result<bool> {
        if self.query.is_goal() {
            return self.query.is_reached(self.work(&self.given)?, live);
        }
        Ok(self.answers.iter().any(|expected| answer::matches(typed, expected)))
    }
}

fn read_entries<'a>(lines: &mut dyn Iterator<Item = (u32, &'a str)>) -> Result<Vec<Entry<'a>>> {
    let mut lines = lines.filter(|(_, line)| !line.is_empty());
    if lines.next().is_none_or(|(_, line)| line != "---") {
        return Err(Error::invalid(1, "a lesson starts with its settings, between two `---` lines"));
    }
    let entry = |(line, text): (u32, &'a str)| match text.split_once(':') {
        Some((key, value)) => Ok(Entry { line, key: key.trim(), value: value.trim() }),
        None => Err(Error::invalid(line, "expected `key: value`, or `---` to end the settings")),
    };
    lines.take_while(|(_, line)| *line != "---").map(entry).collect()
}

fn file_names(list: &str) -> impl Iterator<Item = &str> {
    list.split([' ', ',']).filter(|name| !name.is_empty())
}
