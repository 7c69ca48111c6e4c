//! Settles the target and its settings for a function. An explicit option comes first, then the
//! file's `# RUN: llc …` line, then the module's triple and attributes, then the registers in use.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Pass, TARGETS, Target};
use crate::flow::{Control, Graph};
use crate::mir::{Function, Instruction, Ir, IrFunction};
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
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
}

/// The flags of a `# RUN: llc …` line, without their dashes.
#[derive(Clone, Debug, Default)]
pub struct RunLine(Vec<(String, String)>);

#[derive(Clone, Debug)]
pub struct Config {
    /// `None` for a target that spillscope can read but not lower.
    pub target: Option<&'static dyn Target>,
    pub triple: Setting,
    pub cpu: Setting,
    /// Empty if nothing sets it.
    pub relocation_model: Setting,
    /// `+a,-b`, where a later entry overrides an earlier one.
    pub features: String,
    pub strategy: Option<String>,
    pub run_line: Arc<RunLine>,
    pub ir: Arc<Ir>,
    /// The function's own header and attributes.
    pub definition: IrFunction,
    pass: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Setting {
    pub value: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Option,
    RunLine,
    Module,
    Assumed,
}

impl RunLine {
    pub fn read(words: &[&str]) -> Self {
        let flags = words.iter().enumerate().filter_map(|(at, word)| {
            let flag = word.strip_prefix('-')?.trim_start_matches('-');
            let next = words.get(at + 1).filter(|next| !next.starts_with(['-', '%', '<']));
            let (name, value) = flag.split_once('=').unwrap_or((flag, next.unwrap_or(&"")));
            Some((name.to_owned(), value.trim_matches(['"', '\'']).to_owned()))
        });
        Self(flags.collect())
    }

    /// The value of `-name=value` or `-name value`; empty for a bare `-name`.
    pub fn flag(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(flag, _)| flag == name).map(|(_, value)| value.as_str())
    }
}

impl Config {
    pub fn resolve(options: &Options, run_line: &Arc<RunLine>, ir: &Arc<Ir>, function: &Function) -> Self {
        let definition = ir.function(function.name()).unwrap_or_default();
        let recognised = || {
            let mut instructions = function.instructions();
            let found =
                instructions.find_map(|(_, each)| TARGETS.iter().find(|target| target.recognises(each)));
            found.map_or("", |target| target.about().triple)
        };
        let named = options.target.as_deref().map(|name| {
            TARGETS
                .iter()
                .map(|target| target.about())
                .find(|about| about.name == name)
                .map_or(name, |about| about.triple)
        });
        let triple = Setting::first(
            [named, run_line.flag("mtriple").or(run_line.flag("march")), ir.triple()],
            recognised,
        );
        let target = super::find(&triple.value);
        // After LLVM 22, a triple such as amdgpu9.42 names the GPU.
        let version =
            triple.value.split('-').next().and_then(|it| it.strip_prefix("amdgpu")?.split_once('.'));
        let in_triple = version.map(|(major, minor)| format!("gfx{major}{minor}"));
        let cpus = [
            options.cpu.as_deref(),
            run_line.flag("mcpu"),
            definition.attribute("target-cpu").or(in_triple.as_deref()),
        ];
        let cpu = Setting::first(cpus, || target.map_or("", |target| target.assumed_cpu(function)));
        // The module's features were chosen for the module's processor.
        let same_cpu = definition.attribute("target-cpu").is_none_or(|own| own == cpu.value);
        let own_features = definition.attribute("target-features").filter(|_| same_cpu);
        let features: Vec<&str> = own_features
            .into_iter()
            .chain(run_line.all("mattr"))
            .chain(options.features.as_deref())
            .collect();
        Self {
            target,
            triple,
            cpu,
            relocation_model: Setting::first(
                [options.relocation_model.as_deref(), run_line.flag("relocation-model"), None],
                || "",
            ),
            features: features.join(","),
            strategy: options.strategy.clone().filter(|name| !name.is_empty()),
            run_line: run_line.clone(),
            ir: ir.clone(),
            pass: options.pass.clone().filter(|name| !name.is_empty()),
            definition,
        }
    }

    /// Whether a feature is switched on or off, if anything mentions it.
    pub fn feature(&self, name: &str) -> Option<bool> {
        let mentioned = Some(&self.features).filter(|features| features.contains(name))?;
        let entry =
            mentioned.rsplit(',').find(|entry| entry.strip_prefix(['+', '-']).unwrap_or(entry) == name)?;
        Some(!entry.starts_with('-'))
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

    pub fn require_target(&self, function: &Function) -> Result<&'static dyn Target> {
        self.target.ok_or_else(|| match self.triple.value.as_str() {
            "" => Error::invalid(
                function.line(),
                "cannot tell the target; choose one, or start the file with `# RUN: llc -mtriple=…`",
            ),
            triple => Error::unsupported(
                function.line(),
                format!("lowering for {triple}; open a pass log or two `.mir` files to see what LLVM did"),
            ),
        })
    }

    /// The passes to run: those asked for, else the RUN line's if all are known, else the next one.
    pub fn passes(&self, function: &Function) -> Result<Vec<&'static Pass>> {
        let target = self.require_target(function)?;
        let known = target.about().passes;
        let find = |name: &str| known.iter().find(|pass| pass.name == name.trim());
        if let Some(names) = &self.pass {
            let unknown = |name| {
                let names: Vec<_> = known.iter().map(|pass| pass.name).collect();
                Error::unsupported(
                    0,
                    format!("the pass `{name}`; {} has {}", target.about().title, names.join(", ")),
                )
            };
            return names.split(',').map(|name| find(name).ok_or_else(|| unknown(name))).collect();
        }
        let listed: Option<Vec<_>> =
            self.run_line.all("run-pass").flat_map(|names| names.split(',')).map(find).collect();
        listed
            .filter(|passes| !passes.is_empty())
            .map_or_else(|| Ok(vec![target.next_pass(function, self)?]), Ok)
    }

    /// Whether an option or the RUN line asks for passes, rather than leaving them to the function's state.
    pub fn names_passes(&self) -> bool {
        self.pass.is_some() || self.run_line.flag("run-pass").is_some()
    }

    pub(crate) fn check_strategy(&self) -> Result<()> {
        let known = self.target.map_or(&[][..], |target| target.about().strategies);
        match &self.strategy {
            Some(name) if !known.iter().any(|strategy| strategy.name == name) => {
                let names: Vec<_> = known.iter().map(|strategy| strategy.name).collect();
                Err(Error::invalid(
                    0,
                    format!("there is no strategy `{name}` for this target; it has [{}]", names.join(", ")),
                ))
            }
            _ => Ok(()),
        }
    }
}

impl Setting {
    fn first(candidates: [Option<&str>; 3], assume: impl FnOnce() -> &'static str) -> Self {
        let mut given = candidates.into_iter().zip([Origin::Option, Origin::RunLine, Origin::Module]);
        let found =
            given.find_map(|(value, origin)| Some((value.filter(|value| !value.is_empty())?, origin)));
        let (value, origin) = found.unwrap_or_else(|| (assume(), Origin::Assumed));
        Self { value: value.to_owned(), origin }
    }
}
