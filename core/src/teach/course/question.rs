//! What a lesson can ask, and how the engine answers it.

use std::sync::Arc;

use super::answer::NONE;
use super::settings;
use crate::mir::FrameIndex;
use crate::regalloc::steps::StepEvent;
use crate::regalloc::{
    AllocatedFunction, AnalysedFunction, Interference, Traffic, ValueClass, ValueHome, VariableSet,
    WorkingCode, WorkingStatement,
};
use crate::session::Session;
use crate::teach::grading::{Exercise, GradeOptions};
use crate::teach::{Allocation, CompiledProgram, Options, language};
use crate::trace::{Change, Place, Trace};
use crate::view::work::{Settings, Work};
use crate::{Error, Result, check};

/// A query's name, and what follows it if anything does.
const QUERIES: [(&str, &str); 20] = [
    ("pressure", ""),
    ("live-in", "LINE"),
    ("live-out", "LINE"),
    ("neighbors", "VARIABLE"),
    ("victim", "NUMBER"),
    ("spilled", ""),
    ("registers-without-spills", ""),
    ("copies", ""),
    ("phis", ""),
    ("stores", ""),
    ("reloads", ""),
    ("result", ""),
    ("slots", ""),
    ("frame-size", ""),
    ("place", "VARIABLE-OR-SLOT"),
    ("count", "OPCODE"),
    ("culprit", ""),
    (BEAT_THE_ALLOCATOR, ""),
    (HAND_IN, ""),
    (BEST_HAND_IN, ""),
];
const BEAT_THE_ALLOCATOR: &str = "beat-the-allocator";
const HAND_IN: &str = "hand-in";
const BEST_HAND_IN: &str = "best-hand-in";

/// Always about the first function.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Query {
    name: &'static str,
    argument: String,
}

impl Query {
    pub fn read(text: &str) -> Result<Self> {
        let (name, argument) = text.split_once(' ').unwrap_or((text, ""));
        let known =
            QUERIES.iter().find(|(known, takes)| *known == name && takes.is_empty() == argument.is_empty());
        known.map(|&(name, _)| Self { name, argument: argument.trim().to_owned() }).ok_or_else(|| {
            let all = QUERIES.map(|(name, takes)| format!("{name} {takes}").trim_end().to_owned()).join(", ");
            Error::invalid(0, format!("`{text}` is not something the engine can answer; choose from {all}"))
        })
    }

    pub fn is_goal(&self) -> bool {
        matches!(self.name, BEAT_THE_ALLOCATOR | HAND_IN | BEST_HAND_IN)
    }

    /// Whether the student has reached the goal, with the page's settings as they are now.
    pub fn is_reached(&self, work: Work, live: &Settings) -> Result<bool> {
        match self.name {
            BEAT_THE_ALLOCATOR => beats_the_allocator(work, live),
            _ => accepts_hand_in(&work, live, self.name == BEST_HAND_IN),
        }
    }

    /// The answer, and then any other that the page gives as good a reason for. There is at least one.
    pub fn answers(&self, work: &Work) -> Result<Vec<String>> {
        let answers = match self.name {
            "stores" => vec![executed(work)?.stores.to_string()],
            "reloads" => vec![executed(work)?.reloads.to_string()],
            BEAT_THE_ALLOCATOR => vec![executed(work)?.total().to_string()],
            HAND_IN | BEST_HAND_IN => {
                vec![exercise(work)?.grade("").best.map_or(0, |best| best.cost).to_string()]
            }
            "frame-size" => {
                Vec::from_iter(trace(work)?.after.properties().text("frameInfo.stackSize").map(str::to_owned))
            }
            "count" => {
                let after = trace(work)?.after;
                let matching =
                    after.instructions().filter(|(_, each)| each.opcode().starts_with(&self.argument));
                vec![matching.count().to_string()]
            }
            "slots" => slots(work)?,
            "place" => self.places(work)?,
            "culprit" => Vec::from_iter(culprit(work)?),
            _ => Vec::from_iter(self.about_allocation(work)?),
        };
        if answers.is_empty() {
            Err(Error::invalid(0, "the first function has no such thing"))
        } else {
            Ok(answers)
        }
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
            "neighbors" => {
                code.values().find(|&value| code.variable(value).name == self.argument).map(|value| {
                    names(Interference::new(code, liveness, &code.set_of(&|_| true)).neighbors(value))
                })
            }
            "copies" => Some(copies_left(&allocated.code).to_string()),
            "phis" => allocated.rounds.last().map(|round| round.phis.len().to_string()),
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

    /// The lane, the offset or the register that a slot was given, or the registers of a variable that has none.
    fn places(&self, work: &Work) -> Result<Vec<String>> {
        let slot = match self.argument.parse() {
            Ok(number) => FrameIndex(number),
            Err(_) => {
                let (allocation, _) = allocate(work)?;
                match allocation.functions[0].slot_of(&self.argument) {
                    Some(slot) => slot,
                    None => return Ok(registers_of(&self.argument, &allocation)),
                }
            }
        };
        let place = trace(work)?.changes().find_map(|(_, change)| match change {
            Change::Placed { frame_index, place } if *frame_index == slot => Some(match place {
                Place::Lane { lane, .. } => lane.to_string(),
                Place::Memory { offset } => offset.to_string(),
                Place::Register { register, .. } => register.to_string(),
            }),
            _ => None,
        });
        Ok(Vec::from_iter(place))
    }
}

/// Whether the student's overrules make less spill code run. They only mean something for the question's own allocator.
fn beats_the_allocator(mut work: Work, live: &Settings) -> Result<bool> {
    let (asked, chosen) = (settings::options(&work.settings)?, settings::options(live)?);
    let overrules = chosen.overrules.clone();
    if (Options { target: asked.target.clone(), overrules: asked.overrules.clone(), ..chosen }) != asked {
        let (allocator, count) = (asked.algorithm.title(), asked.registers);
        let message = format!(
            "The question is about “{allocator}” with {count} registers, set as the lesson starts. Go back to that first."
        );
        return Err(Error::invalid(0, message));
    }
    let own = executed(&work)?.total();
    work.settings.insert(settings::OVERRULES.to_owned(), settings::spell_overrules(&overrules));
    Ok(executed(&work)?.total() < own)
}

/// Whether the student's hand-in is valid and, if that is asked, as cheap as any allocator's.
fn accepts_hand_in(work: &Work, live: &Settings, must_be_best: bool) -> Result<bool> {
    let grade = exercise(work)?.grade(live.get(settings::HAND_IN).map_or("", String::as_str));
    let is_best = grade.best.is_none_or(|best| grade.cost <= Some(best.cost));
    Ok(grade.valid && (is_best || !must_be_best))
}

fn exercise(work: &Work) -> Result<Exercise> {
    Exercise::new(text(work, 0)?, &GradeOptions::from(&options(work)?))
}

/// The copies between variables whose two sides have different homes. Spill code is not counted.
fn copies_left(code: &WorkingCode) -> usize {
    let whole = |value| code.variable(value).carries.unwrap_or(value);
    let copies = code.statements.iter().filter_map(WorkingStatement::as_copy);
    let pairs = copies.filter_map(|(to, from)| Some((to, from.value()?)));
    pairs
        .filter(|&(to, from)| whole(to) != whole(from) && code.variable(to).home != code.variable(from).home)
        .count()
}

/// The allocator's slots, and then those of the frame, which has the prologue's saves too.
fn slots(work: &Work) -> Result<Vec<String>> {
    let counts = [allocate(work)?.0.functions[0].slots.len(), trace(work)?.after.frame().objects().count()];
    // A frame has no object for a slot that went to a lane.
    Ok([counts[0], counts[0].max(counts[1])].map(|count| count.to_string()).to_vec())
}

/// Each as the allocator names it, and as the machine code does.
fn registers_of(name: &str, allocation: &Allocation) -> Vec<String> {
    let AllocatedFunction { code, offers, .. } = &allocation.functions[0];
    let mut names = Vec::new();
    for variable in &code.variables {
        let whole = variable.carries.map_or(variable, |carried| code.variable(carried));
        if whole.name == name
            && let Some(ValueHome::Register(register)) = variable.home
        {
            names.push(offers.name(register).to_string());
            names.push(allocation.compiled.backend.spell(
                register.class,
                offers.number(register),
                variable.kind,
            ));
        }
    }
    names
}

/// Without a target, as the page does: the first that accepts the program.
fn options(work: &Work) -> Result<Options> {
    let mut options = settings::options(&work.settings)?;
    if !work.settings.contains_key(settings::TARGET)
        && let Some(target) = crate::teach::target_for(text(work, 0)?)
    {
        target.clone_into(&mut options.target);
    }
    Ok(options)
}

fn allocate(work: &Work) -> Result<(Allocation, Options)> {
    let options = options(work)?;
    Ok((crate::teach::allocate(text(work, 0)?, &options)?, options))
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
    if names.is_empty() { NONE.to_owned() } else { names.join(", ") }
}
