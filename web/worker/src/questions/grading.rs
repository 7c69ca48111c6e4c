//! The student's own allocation of the open program.

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::teach::grading::{Exercise, Grade, GradeOptions};

use super::Question;
use crate::Model;

/// There is no answer while the program has an error.
#[derive(Serialize, Deserialize)]
pub struct AskGrade;

impl Question for AskGrade {
    type Answer = Grade;

    fn answer(&self, model: &Model) -> Option<Grade> {
        let hand_in = model.settings.hand_in.get()?;
        let exercise = model.cached(|model| {
            Exercise::new(&model.lab.source.get()?, &GradeOptions::from(&model.lab.options.get())).ok()
        })?;
        Some(exercise.grade(&hand_in))
    }
}
