//! Grades a student's allocation of a program: a home for each variable, or the program rewritten.

mod assignment;
mod assignment_reader;
mod equal;
mod homes;
mod lockstep;
mod rewritten;
mod walker;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{CompiledProgram, Options, language};
use crate::regalloc::{Algorithm, Offers};
use crate::report::{Table, TableCell};
use crate::words::counted;
use crate::{Error, Result, input};

/// More findings than this are counted, not listed.
const MAX_FINDINGS: usize = 50;

/// The machine that a hand-in is for. Each field means what it does for an allocator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct GradeOptions {
    /// Default: `textbook`, whose registers are `r1` and up.
    pub target: String,
    /// Default: 4.
    pub registers: usize,
    pub vector_registers: Option<usize>,
    pub callee_saved: bool,
    pub rematerialize: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Grade {
    /// Whether the hand-in computes what the program does, within the registers on offer.
    pub valid: bool,
    /// What is wrong. Empty if it is valid.
    pub findings: Vec<Mistake>,
    /// What is worth knowing, and is not wrong.
    pub notes: Vec<String>,
    /// Its stores and reloads, each counted ten times for every loop around it. Only a valid one has a cost.
    pub cost: Option<u64>,
    /// The cheapest of the allocators, unless none can do with so few registers.
    pub best: Option<BestAllocator>,
    /// The verdict and the costs, in a sentence or two.
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Mistake {
    /// In the program.
    pub line: Option<u32>,
    pub hand_in_line: Option<u32>,
    /// Names the lines that it is about.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct BestAllocator {
    pub algorithm: Algorithm,
    pub cost: u64,
}

/// A program and its registers, ready for any number of hand-ins.
pub struct Exercise {
    compiled: Arc<CompiledProgram>,
    /// By function.
    offers: Vec<Offers>,
    rematerialize: bool,
    best: Option<BestAllocator>,
}

/// What one form of hand-in makes of a text.
#[derive(Default)]
struct Marking {
    mistakes: Vec<Mistake>,
    notes: Vec<String>,
    cost: u64,
}

/// Grades one hand-in. An error is always the program's: what is wrong with the hand-in is a finding.
///
/// ```
/// use spillscope_core::allocate::{GradeOptions, grade};
///
/// let program = "fn f(a, b):\n  c = a + 1\n  d = b - c\n  return d";
/// let options = GradeOptions { registers: 2, ..GradeOptions::default() };
/// let grade = grade(program, "a: r2\nb: r1\nc: r1\nd: r1", &options)?;
/// assert_eq!(grade.findings[0].message, "`b` and `c` share r1, but both are live at line 3.");
/// # Ok::<(), spillscope_core::Error>(())
/// ```
pub fn grade(program: &str, hand_in: &str, options: &GradeOptions) -> Result<Grade> {
    Ok(Exercise::new(program, options)?.grade(hand_in))
}

/// One row for each hand-in, with its name.
pub fn csv(grades: &[(String, Grade)]) -> String {
    let number = |cost: Option<u64>| {
        cost.map_or(TableCell::Text(String::new()), |cost| TableCell::Number(cost as f64))
    };
    let mut rows = Vec::new();
    for (name, grade) in grades {
        let remarks = grade.findings.iter().map(|mistake| &mistake.message).chain(&grade.notes);
        rows.push(vec![
            TableCell::Text(name.clone()),
            TableCell::Text(if grade.valid { "yes" } else { "no" }.to_owned()),
            number(grade.cost),
            number(grade.best.map(|best| best.cost)),
            TableCell::Text(remarks.map(String::as_str).collect::<Vec<_>>().join(" ")),
        ]);
    }
    Table { columns: vec!["Hand-in", "Valid", "Cost", "Best cost", "Findings"], rows, is_ranked: true }.csv()
}

impl Default for GradeOptions {
    fn default() -> Self {
        Self { target: "textbook".to_owned(), ..Self::from(&Options::default()) }
    }
}

impl From<&Options> for GradeOptions {
    fn from(options: &Options) -> Self {
        let Options { target, registers, vector_registers, callee_saved, rematerialize, .. } =
            options.clone();
        Self { target, registers, vector_registers, callee_saved, rematerialize }
    }
}

impl Exercise {
    pub fn new(program: &str, options: &GradeOptions) -> Result<Self> {
        let GradeOptions { target, registers, vector_registers, callee_saved, rematerialize } =
            options.clone();
        let compiled = &CompiledProgram::new(program, &target)?;
        let options = Options {
            target,
            registers,
            vector_registers,
            callee_saved,
            rematerialize,
            ..Options::default()
        };
        let functions = compiled.analyses.iter().enumerate();
        let offers: Vec<Offers> =
            functions.map(|(index, function)| function.offers(&compiled.request(&options, index))).collect();
        for (function, offers) in compiled.analyses.iter().zip(&offers) {
            function.check_precolored(offers)?;
        }
        let costs = Algorithm::ALL.into_iter().filter_map(|algorithm| cost_of(compiled, &options, algorithm));
        let best = costs.min_by_key(|allocator| allocator.cost);
        Ok(Self { compiled: compiled.clone(), offers, rematerialize: options.rematerialize, best })
    }

    pub fn grade(&self, hand_in: &str) -> Grade {
        let Marking { mut mistakes, notes, cost } = self.mark(hand_in).unwrap_or_else(|error| Marking {
            mistakes: vec![Mistake::in_hand_in(error.line, &error.message)],
            ..Marking::default()
        });
        mistakes.sort();
        mistakes.dedup();
        let valid = mistakes.is_empty();
        let summary = if valid {
            self.compare(cost)
        } else {
            format!("Not valid: {}.", counted(mistakes.len(), "mistake"))
        };
        mistakes.truncate(MAX_FINDINGS);
        let (cost, notes) = if valid { (Some(cost), notes) } else { (None, Vec::new()) };
        Grade { valid, findings: mistakes, notes, cost, best: self.best, summary }
    }

    fn mark(&self, hand_in: &str) -> Result<Marking> {
        if hand_in.len() > language::MAX_BYTES {
            return Err(Error::limit(0, format!("it is over the limit of {} bytes", language::MAX_BYTES)));
        }
        if hand_in.contains('\0') {
            return Err(Error::invalid(0, "it is not plain text; save it as a `.txt` file"));
        }
        // The numbers in `1: a, c` and `2: b` are colours, though they look like those of pasted lines.
        self.mark_text(&input::tidy(hand_in.into())).or_else(|error| self.mark_text(hand_in).or(Err(error)))
    }

    fn mark_text(&self, text: &str) -> Result<Marking> {
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            let content = language::without_comment(line).trim();
            if !content.is_empty() && !content.starts_with("```") {
                lines.push((number, content));
            }
        }
        if lines.is_empty() {
            return Err(Error::invalid(
                0,
                "it is empty; write a line such as `a: r1` or `c: spill` for each variable",
            ));
        }
        let mut forms = [assignment::mark, rewritten::mark];
        if rewritten::is_program(&lines) {
            forms.reverse();
        }
        let is_valid = |marking: &Result<Marking>| marking.as_ref().is_ok_and(|own| own.mistakes.is_empty());
        let likely = forms[0](self, &lines);
        if is_valid(&likely) {
            return likely;
        }
        // Lines such as `r1 = r2` and `M[s0] = b` fit both forms.
        let other = forms[1](self, &lines);
        if is_valid(&other) { other } else { likely }
    }

    fn compare(&self, cost: u64) -> String {
        if cost == 0 {
            return "Valid, with no spill code.".to_owned();
        }
        let against = match self.best {
            None => "None of the allocators can do with so few registers.".to_owned(),
            Some(best) if best.cost == cost => "No allocator does better.".to_owned(),
            Some(best) if best.cost > cost => {
                format!("That beats every allocator: the best costs {}.", best.cost)
            }
            Some(best) => format!("{} costs {}.", best.algorithm.title(), best.cost),
        };
        format!("Valid, at a cost of {cost}. {against}")
    }
}

fn cost_of(
    compiled: &Arc<CompiledProgram>,
    options: &Options,
    algorithm: Algorithm,
) -> Option<BestAllocator> {
    let allocation = compiled.allocate(&Options { algorithm, ..options.clone() }).ok()?;
    let pairs = compiled.analyses.iter().zip(&allocation.functions);
    let cost = pairs.map(|(function, allocated)| assignment::cost(function, &allocated.code)).sum();
    Some(BestAllocator { algorithm: allocation.functions[0].algorithm, cost })
}

impl Mistake {
    /// Line 0 stands for none of the hand-in's.
    fn in_program(line: u32, hand_in_line: u32, message: String) -> Self {
        Self { line: Some(line), hand_in_line: (hand_in_line > 0).then_some(hand_in_line), message }
    }

    /// Line 0 stands for the whole of it.
    fn in_hand_in(line: u32, cause: &str) -> Self {
        if line == 0 {
            return Self { line: None, hand_in_line: None, message: format!("The hand-in: {cause}.") };
        }
        Self {
            line: None,
            hand_in_line: Some(line),
            message: format!("Line {line} of the hand-in: {cause}."),
        }
    }
}
