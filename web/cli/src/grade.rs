//! `spillscope grade`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use spillscope_core::engine::Text;
use spillscope_core::teach::grading::{self, Exercise, Grade, GradeOptions};

use crate::terminal::{self, BAD, GOOD, inline, styled};
use crate::{Status, input, progress};

#[derive(Args)]
pub struct GradeArguments {
    /// A program in the teaching language, an interference graph or a list of intervals
    program: PathBuf,
    /// Files, or folders of them
    #[arg(required = true, value_name = "HAND-INS")]
    hand_ins: Vec<PathBuf>,
    /// How many registers the exercise allows
    #[arg(long, short = 'k', value_name = "COUNT")]
    registers: usize,
    /// Half of the registers, the last ones, survive a call
    #[arg(long)]
    callee_saved: bool,
    /// A spilled constant costs nothing, for the allocators too
    #[arg(long)]
    rematerialize: bool,
    /// The machine whose registers the hand-ins name
    #[arg(long, default_value_t = GradeOptions::default().target)]
    target: String,
    #[arg(long, value_enum, default_value_t = GradeFormat::Csv)]
    format: GradeFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum GradeFormat {
    Csv,
    Text,
    Json,
}

pub fn run(arguments: &GradeArguments) -> Result<Status> {
    let GradeArguments { registers, callee_saved, rematerialize, ref target, .. } = *arguments;
    let options = GradeOptions {
        target: target.clone(),
        registers,
        vector_registers: None,
        callee_saved,
        rematerialize,
    };
    let exercise = Exercise::new(&read(&arguments.program)?, &options)
        .with_context(|| arguments.program.display().to_string())?;
    let files = hand_ins(arguments)?;
    ensure!(!files.is_empty(), "there is no hand-in to grade");
    let grade = |file: &PathBuf| Ok((file.display().to_string(), exercise.grade(&read(file)?)));
    let grades: Vec<(String, Grade)> =
        progress::waiting("Grading", || files.par_iter().map(grade).collect::<Result<_>>())?;
    match arguments.format {
        GradeFormat::Csv => terminal::print_plain(&grading::csv(&grades))?,
        GradeFormat::Text => {
            terminal::print_styled(&grades.iter().map(|(name, grade)| text(name, grade)).collect::<String>())?
        }
        GradeFormat::Json => terminal::print_json(&grades.iter().cloned().collect::<BTreeMap<_, _>>())?,
    }
    Ok(if grades.iter().all(|(_, grade)| grade.valid) { Status::Fine } else { Status::Failed })
}

/// In order of their names, without hidden files and the program itself.
fn hand_ins(arguments: &GradeArguments) -> Result<Vec<PathBuf>> {
    let program = arguments.program.canonicalize()?;
    let mut files = Vec::new();
    for root in &arguments.hand_ins {
        for entry in input::walk(root) {
            let entry = entry?;
            if entry.file_type().is_file() && (entry.depth() == 0 || entry.path().canonicalize()? != program)
            {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}

fn read(file: &Path) -> Result<Text> {
    Ok(spillscope_core::decode(&input::bytes_of(file)?))
}

fn text(name: &str, grade: &Grade) -> String {
    let mut text =
        format!("{}: {}\n", inline(name), styled(if grade.valid { GOOD } else { BAD }, &grade.summary));
    for remark in grade.findings.iter().map(|mistake| &mistake.message).chain(&grade.notes) {
        text += &format!("  {}\n", inline(remark));
    }
    text
}
