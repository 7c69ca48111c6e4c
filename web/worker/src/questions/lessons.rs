//! Lessons. A lesson's key is a built-in one's name, or the whole text of any other.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::Result;
use spillscope_core::teach::course::Lesson;
use spillscope_core::teach::course::markdown::TextBlock;

use super::Question;
use crate::{Bundle, Model};

macro_rules! lessons {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../../static/lessons/", $name, ".md")))),*] };
}

/// The key of the lesson that the course starts with.
pub const FIRST: &str = "01-liveness";

const BUILT_IN: [(&str, &str); 10] = lessons! {
    "01-liveness" "02-linear-scan" "03-graph-coloring" "04-next-use" "05-loops"
    "06-frames" "07-lanes" "08-scratch" "09-registers-as-memory" "10-find-the-bug"
};

fn read(key: &str) -> Result<Lesson> {
    Lesson::read(BUILT_IN.iter().find(|(name, _)| *name == key).map_or(key, |(_, text)| text))
}

/// The key and the title of each built-in one.
#[derive(Serialize, Deserialize)]
pub struct AskLessons;

impl Question for AskLessons {
    type Answer = Vec<(String, String)>;

    fn answer(&self, _: &Model) -> Option<Self::Answer> {
        BUILT_IN.iter().map(|&(name, _)| Some((name.to_owned(), read(name).ok()?.title))).collect()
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
    pub text: Vec<TextBlock>,
    pub question: Vec<TextBlock>,
    pub hint: Vec<TextBlock>,
    pub explanation: Vec<TextBlock>,
    pub asks_for_text: bool,
    /// The key of the one that follows.
    pub next: Option<String>,
}

impl Question for AskLesson {
    type Answer = LessonText;

    fn answer(&self, model: &Model) -> Option<LessonText> {
        let key = model.settings.lesson.get()?;
        let (lesson, position) = (read(&key).ok()?, BUILT_IN.iter().position(|(name, _)| *name == key));
        Some(LessonText {
            key,
            label: position
                .map_or("Lesson".to_owned(), |at| format!("Lesson {} of {}", at + 1, BUILT_IN.len())),
            asks_for_text: lesson.asks_for_text(),
            title: lesson.title,
            text: lesson.text,
            question: lesson.question,
            hint: lesson.hint,
            explanation: lesson.explanation,
            next: position.and_then(|at| Some(BUILT_IN.get(at + 1)?.0.to_owned())),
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
pub struct AskGrade(pub String);

impl Question for AskGrade {
    type Answer = Result<bool>;

    fn answer(&self, model: &Model) -> Option<Result<bool>> {
        let (key, settings) = (model.settings.lesson.get()?, model.opened.read().settings.to_stored());
        Some(read(&key).and_then(|lesson| lesson.check(&self.0, &settings)))
    }
}
