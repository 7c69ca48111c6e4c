//! What a lesson can ask, and how the engine answers it.

use std::sync::Arc;

use super::settings;
use crate::mir::FrameIndex;
use crate::regalloc::steps::StepEvent;
use crate::regalloc::{AnalysedFunction, Traffic, ValueClass, VariableSet};
use crate::session::Session;
use crate::teach::{Allocation, CompiledProgram, Options, language};
use crate::trace::{Change, Place, Trace};
use crate::view::work::{Settings, Work};
use crate::{Error, Result, check};

/// A query's name, and what follows it if anything does.
const QUERIES: [(&str, &str); 15] = [
    ("pressure", ""),
    ("live-in", "LINE"),
    ("live-out", "LINE"),
    ("victim", "NUMBER"),
    ("spilled", ""),
    ("registers-without-spills", ""),
    ("stores", ""),
    ("reloads", ""),
    ("result", ""),
    ("slots", ""),
    ("frame-size", ""),
    ("place", "VARIABLE-OR-SLOT"),
    ("count", "OPCODE"),
    ("culprit", ""),
    (GOAL, ""),
];
const GOAL: &str = "beat-the-allocator";

/// Always about the first function.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Query {
    name: &'static str,
    argument: String,
}

impl Query {
    pub fn read(text: &str) -> Result<Self, String> {
        let (name, argument) = text.split_once(' ').unwrap_or((text, ""));
        let known =
            QUERIES.iter().find(|(known, takes)| *known == name && takes.is_empty() == argument.is_empty());
        known.map(|&(name, _)| Self { name, argument: argument.trim().to_owned() }).ok_or_else(|| {
            let all = QUERIES.map(|(name, takes)| format!("{name} {takes}").trim_end().to_owned());
            format!("`{text}` is not something the engine can answer; choose from {}", all.join(", "))
        })
    }

    pub fn is_goal(&self) -> bool {
        self.name == GOAL
    }

    pub fn check(&self, mut work: Work, answer: &str, live: &Settings) -> Result<bool> {
        if !self.is_goal() {
            return Ok(words(answer) == words(&self.answer(&work)?));
        }
        let own = executed(&work)?.total();
        work.settings
            .extend(live.get_key_value(settings::OVERRULES).map(|(key, value)| (key.clone(), value.clone())));
        Ok(executed(&work)?.total() < own)
    }

    pub fn answer(&self, work: &Work) -> Result<String> {
        let answer = match self.name {
            "stores" => Some(executed(work)?.stores.to_string()),
            "reloads" => Some(executed(work)?.reloads.to_string()),
            GOAL => Some(executed(work)?.total().to_string()),
            "frame-size" => trace(work)?.after.properties().text("frameInfo.stackSize").map(str::to_owned),
            "count" => {
                let after = trace(work)?.after;
                let matching =
                    after.instructions().filter(|(_, each)| each.opcode().starts_with(&self.argument));
                Some(matching.count().to_string())
            }
            "place" => self.place(work)?,
            "culprit" => culprit(work)?,
            _ => self.about_allocation(work)?,
        };
        let missing = || format!("the lesson asks for `{} {}`, and there is none", self.name, self.argument);
        answer.ok_or_else(|| Error::invalid(0, missing()))
    }

    fn about_allocation(&self, work: &Work) -> Result<Option<String>> {
        let (allocation, options) = allocate(work)?;
        let (compiled, allocated) = (&allocation.compiled, &allocation.functions[0]);
        let AnalysedFunction { code, liveness, .. } = &compiled.analyses[0];
        let number: usize = self.argument.parse().unwrap_or(0);
        let on_line =
            || (0..code.statements.len()).filter(|&index| code.statements[index].line as usize == number);
        let names = |values: &VariableSet| {
            list(values.iter().map(|value| code.variable(value).name.as_str()).collect())
        };
        Ok(match self.name {
            "pressure" => Some(compiled.pressure(0, ValueClass::Scalar).to_string()),
            "live-in" => on_line().next().map(|index| names(liveness.live_in(index))),
            "live-out" => on_line().next_back().map(|index| names(liveness.live_out(index))),
            "victim" => allocated.steps.iter().find_map(|step| match &step.event {
                StepEvent::Victim(choice) if choice.decision + 1 == number => {
                    Some(choice.victim().value.to_string())
                }
                _ => None,
            }),
            "spilled" => Some(list(
                allocated.slots.iter().flat_map(|slot| &slot.values).map(|name| name.as_str()).collect(),
            )),
            "slots" => Some(allocated.slots.len().to_string()),
            "result" => {
                let arguments = settings::arguments(&work.settings, &compiled.program.signatures[0])?;
                Some(compiled.interpret(0, &arguments)?.0.results[0].to_string())
            }
            "registers-without-spills" => {
                fewest_without_spills(compiled, options).map(|count| count.to_string())
            }
            _ => None,
        })
    }

    /// The lane, the offset or the register that a slot was given.
    fn place(&self, work: &Work) -> Result<Option<String>> {
        let slot = match self.argument.parse() {
            Ok(number) => Some(FrameIndex(number)),
            Err(_) => allocate(work)?.0.functions[0].slot_of(&self.argument),
        };
        Ok(trace(work)?.changes().find_map(|(_, change)| match change {
            Change::Placed { frame_index, place } if Some(*frame_index) == slot => Some(match place {
                Place::Lane { lane, .. } => lane.to_string(),
                Place::Memory { offset } => offset.to_string(),
                Place::Register { register, .. } => register.to_string(),
            }),
            _ => None,
        }))
    }
}

fn allocate(work: &Work) -> Result<(Allocation, Options)> {
    let options = settings::options(&work.settings)?;
    Ok((CompiledProgram::new(text(work, 0)?, &options.target)?.allocate(&options)?, options))
}

fn fewest_without_spills(compiled: &Arc<CompiledProgram>, mut options: Options) -> Option<usize> {
    (1..=compiled.backend.registers(ValueClass::Scalar).size()).find(|&count| {
        options.set_count(ValueClass::Scalar, count);
        compiled.allocate(&options).is_ok_and(|allocation| allocation.functions[0].slots.is_empty())
    })
}

fn executed(work: &Work) -> Result<Traffic> {
    let (allocation, _) = allocate(work)?;
    let arguments = settings::arguments(&work.settings, &allocation.compiled.program.signatures[0])?;
    Ok(allocation.traffic(Some(&allocation.compiled.interpret(0, &arguments)?.1)))
}

fn trace(work: &Work) -> Result<Trace> {
    if language::is_source(text(work, 0)?) {
        return Ok(allocate(work)?.0.lower()?.lowerings.swap_remove(0).trace);
    }
    Ok(Session::open(text(work, 0)?, lowering_options(work))?.lower(0)?.trace)
}

/// The opcode of the instruction that the checker blames, in a pair of files.
fn culprit(work: &Work) -> Result<Option<String>> {
    let verified = check::verify(text(work, 0)?, text(work, 1)?, &lowering_options(work))?;
    let finding =
        verified.functions.iter().flat_map(|report| &report.findings).find(|finding| finding.is_violation());
    let site = finding.and_then(|finding| finding.destroyed_by.as_ref().or(finding.instruction.as_ref()));
    Ok(site.map(|site| crate::mir::Instruction::new(site.text.as_str()).opcode().to_owned()))
}

fn lowering_options(work: &Work) -> crate::Options {
    let [pass, target, cpu, features, strategy] =
        ["pass", "target", "cpu", "features", "strategy"].map(|key| work.settings.get(key).cloned());
    crate::Options { pass, target, cpu, features, strategy, ..Default::default() }
}

fn text(work: &Work, file: usize) -> Result<&str> {
    work.files
        .get(file)
        .map(|file| &*file.text)
        .ok_or_else(|| Error::invalid(0, "the question needs one more file under `open:`"))
}

fn list(names: Vec<&str>) -> String {
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// Order, case, punctuation and a unit such as "bytes" do not matter in an answer.
fn words(answer: &str) -> Vec<String> {
    let words = answer
        .split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c))
        .map(|word| word.trim_end_matches('.').to_ascii_lowercase());
    let mut words: Vec<String> = words.filter(|word| !word.is_empty() && word != "and").collect();
    if words.iter().any(|word| word.parse::<i64>().is_ok()) {
        words.retain(|word| word.parse::<i64>().is_ok());
    }
    words.sort_unstable();
    words.dedup();
    words
}
