//! Settles the target and its settings for a function. An explicit option comes first; the file's
//! `# RUN: llc …` line and its module rank as they do in llc; last, the code itself gives a guess.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Pass, RunLine, TARGETS, Target};
use crate::flow::{Control, Graph};
use crate::mir::{Features, Function, Instruction, Ir, IrFunction};
use crate::{Error, Note, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Options {
    /// LLVM's name for a pass, or several joined by commas.
    pub pass: Option<String>,
    /// A target's name or a triple.
    pub target: Option<String>,
    pub cpu: Option<String>,
    /// As for `-mattr`: `+a,-b`.
    pub features: Option<String>,
    pub relocation_model: Option<String>,
    /// The name of a historical strategy.
    pub strategy: Option<String>,
    /// The threads in a block of a CUDA kernel, for its occupancy. The default is its launch bounds, or 256.
    pub block_size: Option<u32>,
    /// The bytes of dynamic shared memory that each of its blocks is launched with.
    pub shared_bytes: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Config {
    /// `None` for an architecture that spillscope does not know.
    pub target: Option<&'static dyn Target>,
    pub triple: Setting,
    pub cpu: Setting,
    /// Empty if nothing sets it.
    pub relocation_model: Setting,
    pub features: Features,
    /// Those of `features` that the file or an option gives, and that were not assumed along with the processor.
    pub stated_features: Features,
    pub strategy: Option<String>,
    pub run_line: Arc<RunLine>,
    pub ir: Arc<Ir>,
    /// The function's own header and attributes.
    pub definition: IrFunction,
    pub(super) options: Options,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Setting {
    pub value: String,
    pub origin: SettingOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SettingOrigin {
    Option,
    RunLine,
    Module,
    Assumed,
}

/// The processor that a function's code suits, for when nothing names one.
#[derive(Clone, Debug, Default)]
pub struct Assumption {
    pub cpu: &'static str,
    /// Each with its sign.
    pub features: Vec<&'static str>,
}

const RELOCATION_MODELS: [&str; 6] = ["static", "pic", "dynamic-no-pic", "ropi", "rwpi", "ropi-rwpi"];

impl Options {
    /// The largest `block_size`.
    pub const MOST_THREADS: u32 = 1024;

    /// Those that say what runs the code, and not how it is lowered.
    pub(crate) fn of_processor(&self) -> Self {
        Self { pass: None, target: None, relocation_model: None, strategy: None, ..self.clone() }
    }

    /// Refuses the values that mean nothing on any target.
    pub fn check(&self) -> Result<()> {
        if let Some(threads) = self.block_size.filter(|threads| !(1..=Self::MOST_THREADS).contains(threads)) {
            return Err(Error::invalid(
                0,
                format!("a block has 1 to {} threads, not {threads}", Self::MOST_THREADS),
            ));
        }
        let strategies = TARGETS.iter().flat_map(|target| target.about().strategies);
        let strategies: Vec<_> = strategies.map(|strategy| strategy.name).collect();
        check_choice("strategy", self.strategy.as_deref(), &strategies)?;
        check_choice("relocationModel", self.relocation_model.as_deref(), &RELOCATION_MODELS)
    }
}

fn check_choice(option: &str, value: Option<&str>, choices: &[&str]) -> Result<()> {
    match value {
        Some(value) if !value.is_empty() && !choices.contains(&value) => Err(Error::invalid(
            0,
            format!("there is no {option} `{value}` to choose; there are [{}]", choices.join(", ")),
        )),
        _ => Ok(()),
    }
}

impl Config {
    pub fn resolve(options: &Options, run_line: &Arc<RunLine>, ir: &Arc<Ir>, function: &Function) -> Self {
        let definition = ir.function(function.name()).unwrap_or_default();
        let triple = resolve_triple(options, run_line, ir, function);
        let target = super::find(&triple.value);
        let in_triple = target.and_then(|target| target.cpu_in_triple(&triple.value));
        let own_cpu = definition.attribute("target-cpu");
        let mut features = Features::default();
        let cpu = Setting::first(&[
            (options.cpu.as_deref(), SettingOrigin::Option),
            (own_cpu, SettingOrigin::Module),
            (run_line.flag("mcpu"), SettingOrigin::RunLine),
            (in_triple.as_deref(), triple.origin),
        ])
        .unwrap_or_else(|| {
            let assumption = target.map(|target| target.assume_processor(function)).unwrap_or_default();
            features = Features::read(&assumption.features.join(","));
            Setting::assumed(assumption.cpu)
        });
        let mut stated_features = Features::default();
        // The module's features were chosen for the module's processor.
        if own_cpu.is_none_or(|own| own == cpu.value) {
            stated_features = definition.features().cloned().unwrap_or_default();
        }
        let in_flags = target.and_then(|target| target.feature_in_flags(run_line));
        for list in in_flags.into_iter().chain(run_line.all("mattr")).chain(options.features.as_deref()) {
            stated_features.append(&Features::read(list));
        }
        features.append(&stated_features);
        let relocation_model = Setting::first(&[
            (options.relocation_model.as_deref(), SettingOrigin::Option),
            (run_line.flag("relocation-model"), SettingOrigin::RunLine),
        ]);
        Self {
            target,
            triple,
            cpu,
            relocation_model: relocation_model.unwrap_or(Setting::assumed("")),
            features,
            strategy: options.strategy.clone().filter(|name| !name.is_empty()),
            run_line: run_line.clone(),
            ir: ir.clone(),
            stated_features,
            options: options.clone(),
            definition,
        }
    }

    /// The same settings with another guess at the processor.
    pub fn assuming(&self, Assumption { cpu, features }: Assumption) -> Self {
        let mut assumed = Self { cpu: Setting::assumed(cpu), ..self.clone() };
        assumed.features.append(&Features::read(&features.join(",")));
        assumed
    }

    /// `all`, `non-leaf` and so on, if anything says when to keep a frame pointer.
    pub fn frame_pointer_policy(&self) -> Option<&str> {
        self.definition.attribute("frame-pointer").or(self.run_line.flag("frame-pointer"))
    }

    /// The most bytes between two probes, if the function asks for stack probes in its own code.
    pub fn stack_probe_interval(&self) -> Option<i64> {
        let setting = |key| self.definition.attribute(key).or_else(|| self.ir.module_flag(key));
        setting("probe-stack").filter(|&kind| kind == "inline-asm")?;
        let bytes = setting("stack-probe-size").and_then(|bytes| bytes.parse::<u32>().ok());
        Some((bytes.map_or(4096, i64::from) & -16).max(16))
    }

    pub fn asks_to_realign(&self) -> bool {
        self.definition.attribute("stackrealign").is_some()
            || self.run_line.switch("stackrealign") == Some(true)
    }

    /// Whether a feature is switched on or off, if anything mentions it.
    pub fn feature(&self, name: &str) -> Option<bool> {
        self.features.get(name)
    }

    pub fn uses_strategy(&self, name: &str) -> bool {
        self.strategy.as_deref() == Some(name)
    }

    pub fn control(&self, instruction: &Instruction) -> Control {
        self.target.map_or_else(|| Control::guess(instruction), |target| target.control(instruction))
    }

    pub fn graph(&self, function: &Function) -> Graph {
        Graph::compute(function, &|instruction| self.control(instruction))
    }

    /// The target, if it has lowerings.
    pub fn require_target(&self, function: &Function) -> Result<&'static dyn Target> {
        self.target
            .filter(|target| !target.about().passes.is_empty())
            .ok_or_else(|| self.cannot_lower(function))
    }

    pub(super) fn cannot_lower(&self, function: &Function) -> Error {
        match self.triple.value.as_str() {
            "" => Error::invalid(
                function.line(),
                "cannot tell the target; choose one, or start the file with `# RUN: llc -mtriple=…`",
            ),
            triple => Error::unsupported(
                function.line(),
                format!("lowering for {triple}; open a pass log or two `.mir` files to see what LLVM did"),
            ),
        }
    }

    /// The passes to run: those asked for, else the RUN line's, else the next one.
    pub fn passes(&self, function: &Function) -> Result<Vec<&'static Pass>> {
        let target = self.require_target(function)?;
        let about = target.about();
        let known = || about.passes.iter().map(|pass| pass.name).collect::<Vec<_>>().join(", ");
        if let Some(names) = self.pass_option() {
            let unknown =
                |name| Error::unsupported(0, format!("the pass `{name}`; {} has {}", about.title, known()));
            return names.split(',').map(|name| about.pass(name).ok_or_else(|| unknown(name))).collect();
        }
        let names = self.run_line.passes();
        let request = if let Some(name) = names.iter().find(|name| about.pass(name).is_none()) {
            format!("the pass `{name}`")
        } else if let Some(name) = self.run_line.flag("start-after") {
            format!("the passes after `{name}`")
        } else if names.is_empty() {
            return Ok(vec![target.next_pass(function, self)?]);
        } else {
            return Ok(names.iter().filter_map(|name| about.pass(name)).collect());
        };
        // That the function has no spills yet says more than that the allocator is not on offer.
        target.next_pass(function, self)?;
        let message =
            format!("{request}, which the RUN line asks for; for {}, choose from {}", about.title, known());
        Err(Error::unsupported(self.run_line.line, message))
    }

    /// Whether an option or the RUN line asks for passes, rather than leaving them to the function's state.
    pub fn names_passes(&self) -> bool {
        self.pass_option().is_some() || !self.run_line.passes().is_empty()
    }

    /// Refuses the settings that lowering cannot obey.
    pub(crate) fn check(&self, target: &dyn Target) -> Result<()> {
        let strategies: Vec<_> = target.about().strategies.iter().map(|strategy| strategy.name).collect();
        check_choice("strategy", self.strategy.as_deref(), &strategies)?;
        check_choice("relocation model", Some(&self.relocation_model.value), &RELOCATION_MODELS)?;
        self.run_line.check(target)
    }

    /// What lowering passes over or assumes, in the settings and in the function.
    pub fn notes(&self, function: &Function) -> Vec<Note> {
        let Some(target) = self.target else { return Vec::new() };
        let mut notes = self.run_line.notes(target);
        if let Some(first) = self.run_line.flag("start-before")
            && self.pass_option().is_none()
            && self.run_line.flag("stop-after") != Some(first)
        {
            let message = format!("only `{first}` is run, where llc would go on.");
            notes.push(Note::new(self.run_line.line, message));
        }
        if !self.names_passes()
            && ["run-pass", "passes"].iter().any(|flag| self.run_line.flag(flag).is_some())
        {
            let message = "the RUN line names no pass that changes code, so the one that is due is run.";
            notes.push(Note::new(self.run_line.line, message));
        }
        notes.extend(super::unknowns::find(function, self));
        notes
    }

    /// The line to blame for a setting, or 0 for an option.
    pub(super) fn line_of(&self, setting: &Setting, function: &Function) -> u32 {
        match setting.origin {
            SettingOrigin::Option => 0,
            SettingOrigin::RunLine => self.run_line.line,
            SettingOrigin::Module | SettingOrigin::Assumed => function.line(),
        }
    }

    fn pass_option(&self) -> Option<&str> {
        self.options.pass.as_deref().filter(|names| !names.is_empty())
    }
}

fn resolve_triple(options: &Options, run_line: &RunLine, ir: &Ir, function: &Function) -> Setting {
    let named = options.target.as_deref().map(|name| {
        let about = TARGETS.iter().map(|target| target.about()).find(|about| about.name == name);
        about.map_or(name, |about| about.triple)
    });
    // `-march` leaves the rest of the module's triple in force.
    let target_name = |triple| super::find(triple).map(|target| target.about().name);
    let architecture = run_line
        .flag("march")
        .filter(|&name| ir.triple().is_none_or(|own| target_name(own) != target_name(name)));
    let stated = Setting::first(&[
        (named, SettingOrigin::Option),
        (run_line.flag("mtriple").or(architecture), SettingOrigin::RunLine),
        (ir.triple(), SettingOrigin::Module),
    ]);
    stated.unwrap_or_else(|| {
        let mut instructions = function.instructions();
        let found = instructions.find_map(|(_, each)| TARGETS.iter().find(|target| target.recognises(each)));
        Setting::assumed(found.map_or("", |target| target.about().triple))
    })
}

impl Setting {
    /// The first that is given and not empty.
    fn first(candidates: &[(Option<&str>, SettingOrigin)]) -> Option<Self> {
        candidates.iter().find_map(|&(value, origin)| {
            Some(Self { value: value.filter(|value| !value.is_empty())?.to_owned(), origin })
        })
    }

    fn assumed(value: &str) -> Self {
        Self { value: value.to_owned(), origin: SettingOrigin::Assumed }
    }
}
