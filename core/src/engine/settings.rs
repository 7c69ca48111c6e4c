//! The target and the settings that a function is shown under, and the choices that there are.

use super::{Origin, Shown};
use crate::targets::{About, Pass, Setting, Strategy, TARGETS};

#[derive(Clone, Debug)]
pub struct TargetSettings {
    /// `None` for an architecture that spillscope does not know.
    pub about: Option<&'static About>,
    pub triple: Setting,
    pub cpu: Setting,
    /// Empty if nothing sets it.
    pub relocation_model: Setting,
    pub features: String,
    pub strategy: Option<String>,
    /// Whether another processor would change anything. In assembly it decides only a GPU's limits and occupancy.
    pub depends_on_processor: bool,
    /// Whether the options for a block's size and its shared memory apply.
    pub is_sized_at_launch: bool,
    /// Whether the checker has a model of the target.
    pub is_checked: bool,
}

/// Every architecture that spillscope knows.
pub fn targets() -> impl Iterator<Item = &'static About> {
    TARGETS.iter().map(|target| target.about())
}

impl Shown {
    pub fn settings(&self) -> TargetSettings {
        let config = &self.config;
        let gpu = config.target.and_then(|target| target.gpu());
        TargetSettings {
            about: config.target.map(|target| target.about()),
            triple: config.triple.clone(),
            cpu: config.cpu.clone(),
            relocation_model: config.relocation_model.clone(),
            features: config.features.to_string(),
            strategy: config.strategy.clone(),
            is_checked: config.target.is_some_and(|target| target.semantics().is_some()),
            is_sized_at_launch: gpu.is_some_and(|gpu| gpu.is_sized_at_launch()),
            depends_on_processor: gpu.is_some() || !matches!(self.origin, Origin::Assembly(..)),
        }
    }

    /// A few words on the target and its processor; empty if the target is not known.
    pub fn target_summary(&self) -> String {
        match self.config.target {
            Some(target) => target.summary(&self.trace.before, &self.config),
            None => self.config.triple.value.clone(),
        }
    }

    /// The historical strategies that change a pass that is shown; or all, if none does or one of the rest is chosen.
    pub fn strategies(&self) -> Vec<&'static Strategy> {
        let all = self.config.target.map_or(&[][..], |target| target.about().strategies);
        let passes = self.config.passes(&self.trace.before).unwrap_or_default();
        let applies = |strategy: &Strategy| passes.iter().any(|pass| pass.name == strategy.pass);
        let narrows = all.iter().any(applies)
            && all.iter().all(|each| applies(each) || !self.config.uses_strategy(each.name));
        all.iter().filter(|strategy| !narrows || applies(strategy)).collect()
    }

    /// Whether the target can print `trace.after` in its assembly language.
    pub fn has_assembly(&self) -> bool {
        let (after, target) = (&self.trace.after, self.config.target);
        after
            .instructions()
            .take(8)
            .any(|(_, each)| target.and_then(|target| target.assembly(after, each)).is_some())
    }

    /// The runs of passes that the user can step to: the first alone, then with each that can follow.
    pub fn stages(&self) -> Vec<Vec<&'static Pass>> {
        let known = self.config.target.map_or(&[][..], |target| target.about().passes);
        let mut stages: Vec<Vec<&Pass>> = self.passes().iter().take(1).map(|&first| vec![first]).collect();
        let mut next = 0;
        while let Some(stage) = stages.get(next).cloned() {
            let followers = stage[stage.len() - 1].followed_by;
            let fresh = known.iter().filter(|pass| followers.contains(&pass.name) && !stage.contains(pass));
            stages.extend(fresh.map(|pass| [&stage[..], &[pass]].concat()));
            next += 1;
        }
        if !self.passes().is_empty() && !stages.contains(&self.passes().to_vec()) {
            stages.push(self.passes().to_vec());
        }
        stages
    }
}
