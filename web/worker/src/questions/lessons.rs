//! Lessons. A lesson's key is a built-in one's name, or the whole text of any other.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::Result;
use spillscope_core::teach::course::Lesson;
use spillscope_core::teach::course::markdown::Markup;

use super::Question;
use crate::{Bundle, Model, Settings};

macro_rules! lessons {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../../../static/lessons/", $name, ".md")))),*] };
}

/// The key of the lesson that the course starts with.
pub const FIRST: &str = "liveness";

/// Each unit's title, and the name and the text of each of its lessons.
const UNITS: [(&str, &[(&str, &str)]); 2] = [
    (
        "Register allocation",
        lessons! {
            "liveness" "interference" "graph-coloring" "by-hand" "coalescing" "precoloring"
            "linear-scan" "next-use" "loops" "ssa" "frames"
        },
    ),
    ("Spills on GPUs", lessons! { "lanes" "divergence" "scratch" "registers-as-memory" "find-the-bug" }),
];

fn built_in() -> Vec<(&'static str, &'static str)> {
    UNITS.iter().flat_map(|(_, lessons)| *lessons).copied().collect()
}

/// Format version 1 has a number before the name, as in `05-loops`.
fn position(key: &str) -> Option<usize> {
    let name = key.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    built_in().iter().position(|(own, _)| *own == name)
}

fn read(key: &str) -> Result<Lesson> {
    Lesson::read(position(key).map_or(key, |position| built_in()[position].1), Settings::KEYS)
}

#[derive(Serialize, Deserialize)]
pub struct AskLessons;

#[derive(Clone, Serialize, Deserialize)]
pub struct CourseUnit {
    pub title: String,
    /// The key and the title of each.
    pub lessons: Vec<(String, String)>,
}

impl Question for AskLessons {
    type Answer = Vec<CourseUnit>;

    fn answer(&self, _: &Model) -> Option<Self::Answer> {
        let entry = |&(name, text): &(&str, &str)| {
            let title = text.lines().find_map(|line| line.strip_prefix("# "));
            (name.to_owned(), title.unwrap_or(name).to_owned())
        };
        let unit = |(title, lessons): (&str, &[_])| CourseUnit {
            title: title.to_owned(),
            lessons: lessons.iter().map(entry).collect(),
        };
        Some(UNITS.map(unit).to_vec())
    }
}

/// The one that is open.
#[derive(Serialize, Deserialize)]
pub struct AskLesson;

#[derive(Serialize, Deserialize)]
pub struct LessonText {
    pub key: String,
    /// `Lesson 2 of 10`.
    pub label: String,
    pub title: String,
    pub text: Vec<Markup>,
    pub question: Vec<Markup>,
    pub hint: Vec<Markup>,
    pub explanation: Vec<Markup>,
    /// For its author.
    pub notes: Vec<String>,
    pub asks_for_text: bool,
    /// The key of the one that follows.
    pub next: Option<String>,
}

impl Question for AskLesson {
    type Answer = LessonText;

    fn answer(&self, model: &Model) -> Option<LessonText> {
        let key = model.settings.lesson.get()?;
        let (lesson, position) = (read(&key).ok()?, position(&key));
        Some(LessonText {
            key,
            label: position
                .map_or("Lesson".to_owned(), |at| format!("Lesson {} of {}", at + 1, built_in().len())),
            asks_for_text: lesson.asks_for_text(),
            notes: lesson.notes,
            title: lesson.title,
            text: lesson.text,
            question: lesson.question,
            hint: lesson.hint,
            explanation: lesson.explanation,
            next: position.and_then(|at| Some(built_in().get(at + 1)?.0.to_owned())),
        })
    }
}

/// What a lesson opens, with the changes that a link in it makes.
#[derive(Serialize, Deserialize)]
pub struct AskLessonWork {
    pub key: String,
    pub changes: String,
}

impl Question for AskLessonWork {
    type Answer = Result<Bundle>;

    fn answer(&self, _: &Model) -> Option<Result<Bundle>> {
        Some(read(&self.key).and_then(|lesson| lesson.work(&self.changes)).map(Bundle::from))
    }
}

/// Whether this is the answer to the open lesson's question.
#[derive(Serialize, Deserialize)]
pub struct AskIsRight(pub String);

impl Question for AskIsRight {
    type Answer = Result<bool>;

    fn answer(&self, model: &Model) -> Option<Result<bool>> {
        let (key, settings) = (model.settings.lesson.get()?, model.opened.read().settings.to_stored());
        Some(read(&key).and_then(|lesson| lesson.check(&self.0, &settings)))
    }
}
