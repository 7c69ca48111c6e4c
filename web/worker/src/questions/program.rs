//! A program in the teaching language: what can be chosen about it, and what stands beside its lines.

use std::collections::BTreeMap;

use reactive_graph::prelude::*;
use serde::{Deserialize, Serialize};
use spillscope_core::Error;
use spillscope_core::teach::course::settings;
use spillscope_core::teach::drawings::shorten;
use spillscope_core::teach::{self, Algorithm, Annotations, ValueClass, ValueKind};

use super::Question;
use crate::{Model, Shared};

/// The margin has room for fewer characters of a set than this.
const LONGEST_SET: usize = 80;

#[derive(Serialize, Deserialize)]
pub struct AskProgram;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Program {
    pub target: String,
    /// Each target's name and title.
    pub targets: Vec<(String, String)>,
    /// By class, what to call the target's registers, and how many it has.
    pub registers: [(String, usize); 2],
    /// For a bare graph or a list of intervals: the allocators that can work on it, and the one that does.
    pub bare: Option<(Vec<Algorithm>, Algorithm)>,
    pub functions: Vec<String>,
    /// The index of the one on show.
    pub function: usize,
    /// Of the first function.
    pub parameters: Vec<Parameter>,
    /// Why the text does not compile, or cannot be allocated.
    pub error: Option<Error>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub is_array: bool,
    /// Its input, until the user types another.
    pub default: String,
}

impl Question for AskProgram {
    type Answer = Program;

    fn answer(&self, model: &Model) -> Option<Program> {
        let lab = model.lab;
        lab.source.get()?;
        let target = lab.target.get();
        let files = ValueClass::ALL.map(|class| teach::register_file(&target, class));
        let targets = teach::machines().map(|machine| (machine.name.to_owned(), machine.title.to_owned()));
        let mut program = Program {
            target,
            targets: targets.collect(),
            registers: files.map(|file| (file.title.to_owned(), file.size())),
            function: lab.function.get(),
            error: lab.error.get(),
            ..Program::default()
        };
        if let Some(compiled) = lab.compiled.get() {
            if compiled.program.bare.is_some() {
                program.bare =
                    Some((compiled.algorithms(), compiled.algorithm_for(lab.options.read().algorithm)));
            }
            let defined = &compiled.program.signatures[..compiled.program.functions.len()];
            program.functions = defined.iter().map(|signature| signature.name.to_string()).collect();
            program.parameters.extend(defined[0].parameters.iter().map(|parameter| Parameter {
                name: parameter.name.to_string(),
                is_array: parameter.kind == ValueKind::Array,
                default: settings::input(&BTreeMap::new(), parameter).to_owned(),
            }));
        }
        Some(program)
    }
}

/// The cost of the allocation, in words.
#[derive(Serialize, Deserialize)]
pub struct AskTraffic;

impl Question for AskTraffic {
    type Answer = String;

    fn answer(&self, model: &Model) -> Option<String> {
        if model.is_stale() {
            return None;
        }
        Some(model.lab.traffic(&model.lab.current.get()?.allocation))
    }
}

fn annotations(model: &Model) -> Option<Shared<Annotations>> {
    model.cached(|model| {
        if !model.lab.is_fresh.get() {
            return None;
        }
        Some(Annotations::new(&*model.lab.compiled.get()?))
    })
}

/// By line, the pressure of each class, and what is live in and out.
#[derive(Serialize, Deserialize)]
pub struct AskMargin;

pub type Margin = BTreeMap<u32, ([usize; 2], [String; 2])>;

impl Question for AskMargin {
    type Answer = Margin;

    fn answer(&self, model: &Model) -> Option<Margin> {
        let (annotations, lines) = (annotations(model)?, model.lab.source.get()?.lines().count() as u32);
        let entry = |line| {
            let sets = annotations.live(line)?.map(|set| shorten(&set, LONGEST_SET));
            Some((line, (annotations.pressure(line)?, sets)))
        };
        Some((1..=lines).filter_map(entry).collect())
    }
}

/// Those of one line in full.
#[derive(Serialize, Deserialize)]
pub struct AskLiveSets(pub u32);

impl Question for AskLiveSets {
    type Answer = String;

    fn answer(&self, model: &Model) -> Option<String> {
        annotations(model)?.describe(self.0)
    }
}

/// The name of the function that has a line, unless that is the one on show.
#[derive(Serialize, Deserialize)]
pub struct AskFunctionAt(pub u32);

impl Question for AskFunctionAt {
    type Answer = String;

    fn answer(&self, model: &Model) -> Option<String> {
        let functions = &model.lab.compiled.get()?.program.functions;
        model
            .lab
            .other_function(functions.iter().rposition(|code| code.statements[0].line <= self.0).unwrap_or(0))
    }
}
