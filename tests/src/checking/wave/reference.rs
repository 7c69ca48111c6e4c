//! Compares the runs of a mutant with those of its original.

use std::collections::HashSet;

use spillscope_core::mir::Function;
use spillscope_core::targets::Config;
use spillscope_core::targets::amdgpu::subtarget::Subtarget;
use spillscope_core::{Options, Session};

use super::{Event, Wave, agrees};
use crate::checking::Behaviour;

const SEEDS: u64 = 40;
/// Later seeds are kept only if they reach a new block.
const SEEDS_ALWAYS_KEPT: u64 = 4;

/// What a function does with several sets of data, to compare its mutants with.
pub struct Reference {
    config: Config,
    runs: Vec<(u64, Vec<Event>)>,
}

fn open(mir: &str) -> Option<(Function, Config)> {
    let session = Session::open(mir, Options::default()).ok()?;
    let function = session.module.functions()[0].read().ok()?;
    let config = session.config(&function);
    Some((function, config))
}

impl Reference {
    /// `None` unless the function is for a known GPU, which `before` names, and some run of it ends.
    pub fn new(before: &str, after: &str) -> Option<Self> {
        let ((_, config), (function, _)) = (open(before)?, open(after)?);
        Subtarget::of(&config, &function).ok()?;
        let (mut runs, mut reached) = (Vec::new(), HashSet::new());
        for seed in 0..SEEDS {
            let mut wave = Wave::new(&function, &config, seed, &[]);
            if wave.run() && (seed < SEEDS_ALWAYS_KEPT || !wave.blocks.is_subset(&reached)) {
                reached.extend(wave.blocks);
                runs.push((seed, wave.log.into_values().collect()));
            }
            if seed >= SEEDS_ALWAYS_KEPT && reached.len() == function.blocks().len() {
                break;
            }
        }
        (!runs.is_empty()).then_some(Self { config, runs })
    }

    pub fn compare(&self, mutant: &str) -> Behaviour {
        let Some((function, _)) = open(mutant) else { return Behaviour::NotRun };
        for (seed, expected) in &self.runs {
            let mut wave = Wave::new(&function, &self.config, *seed, expected);
            wave.run();
            for (old, new) in expected.iter().zip(wave.log.values()) {
                if !agrees(&old.words, &new.words) {
                    let [old, new] = [old, new].map(|event| event.instruction.text());
                    return Behaviour::Changed(format!(
                        "with seed {seed}, `{new:.100}` does not do what `{old:.100}` did"
                    ));
                }
            }
            if expected.len() != wave.log.len() {
                return Behaviour::Changed(format!("with seed {seed} it takes another path"));
            }
        }
        Behaviour::Same
    }
}
