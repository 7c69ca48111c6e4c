//! One pair of functions, on every processor that they may be for.

use crate::mir::Function;
use crate::proof::{Execution, OpcodeFacts, Prover, Tracks, Verdict, VerifiedFunction};
use crate::targets::{Config, Pair, Release, SettingOrigin};

/// Checks that `after` does what `before` does. [`Checker`] does the same in slices.
pub fn check(before: &Function, after: &Function, config: &Config) -> VerifiedFunction {
    Checker::new(before.clone(), after.clone(), config.clone()).finish()
}

/// What the proof finds each instruction to read and write, or why it does not get that far.
pub(crate) fn track(before: &Function, after: &Function, config: &Config) -> Result<Tracks, String> {
    prover([before.clone(), after.clone()], config)?.track()
}

#[derive(Default)]
pub struct Checker {
    name: String,
    is_alone: bool,
    /// Kept while a proof remains to be started.
    functions: Option<[Function; 2]>,
    /// The settings that are still to be tried, the next one last.
    untried: Vec<Config>,
    /// The proof under way, and its processor.
    current: Option<(Prover, String)>,
    /// The first proof that ended, with its report and processor.
    first: Option<(Prover, VerifiedFunction, String)>,
    report: Option<VerifiedFunction>,
}

impl Checker {
    /// Does no work yet.
    pub fn new(before: Function, after: Function, config: Config) -> Self {
        let name = before.name().to_owned();
        Checker { name, functions: Some([before, after]), untried: vec![config], ..Checker::default() }
    }

    /// One whose verdict is unknown from the start.
    pub fn refusing(name: &str, reason: String) -> Self {
        Checker { report: Some(VerifiedFunction::unknown(name, reason)), ..Checker::default() }
    }

    /// Looks for what shows in one function by itself: unencodable operands, and vector spills
    /// ahead of a restore of the execution mask. It never says `proved`.
    pub fn alone(function: Function, config: Config) -> Self {
        Checker { is_alone: true, ..Self::new(function.clone(), function, config) }
    }

    /// Works through about `budget` instructions, and gives the report once there is one.
    pub fn advance(&mut self, budget: usize) -> Option<&VerifiedFunction> {
        if self.report.is_none() {
            match self.current.take() {
                None => self.start(),
                Some((mut prover, cpu)) => match prover.advance(budget).cloned() {
                    Some(report) => self.conclude(prover, report, cpu),
                    None => self.current = Some((prover, cpu)),
                },
            }
        }
        self.report.as_ref()
    }

    pub fn finish(&mut self) -> VerifiedFunction {
        loop {
            if let Some(report) = self.advance(usize::MAX) {
                return report.clone();
            }
        }
    }

    /// A run from the entry, for a stepper. `None` until both functions are decoded, or if they cannot be.
    pub fn execution(&self) -> Option<Execution> {
        let first = self.first.as_ref().map(|(prover, ..)| prover);
        first.or(self.current.as_ref().map(|(prover, _)| prover))?.execution()
    }

    fn start(&mut self) {
        let (Some(config), Some(functions)) = (self.untried.pop(), self.functions.take()) else { return };
        let pair = Pair { before: &functions[0], after: &functions[1], config: &config };
        if self.first.is_none() && config.cpu.origin == SettingOrigin::Assumed {
            let semantics = config.target.and_then(|target| target.semantics());
            self.untried = semantics.map(|semantics| semantics.alternatives(pair)).unwrap_or_default();
        }
        if !self.untried.is_empty() {
            self.functions = Some(functions.clone());
        }
        let prover = match prover(functions, &config) {
            Ok(prover) if self.is_alone => prover.alone(),
            Ok(prover) => prover,
            Err(reason) => Prover::refusing(&self.name, reason),
        };
        self.current = Some((prover, config.cpu.value));
    }

    /// A verdict stands only if it is the same on each processor.
    fn conclude(&mut self, prover: Prover, report: VerifiedFunction, cpu: String) {
        let (_, first, first_cpu) = self.first.get_or_insert_with(|| (prover, report.clone(), cpu.clone()));
        if report.verdict != first.verdict {
            let examples = if *first_cpu == cpu {
                format!("the features of {cpu}")
            } else {
                format!("whether it is {first_cpu} or {cpu}")
            };
            let reason = format!(
                "The input does not name its processor, and the verdict depends on {examples}. Choose one."
            );
            self.report = Some(VerifiedFunction::unknown(&self.name, reason));
        } else if self.untried.is_empty() || first.verdict == Verdict::Unknown {
            self.report = Some(first.clone());
        }
    }
}

fn prover([before, after]: [Function; 2], config: &Config) -> Result<Prover, String> {
    let unknown = "The checker does not know this target's instructions.";
    let target = config.target.ok_or(unknown)?;
    let model = target.semantics().ok_or(unknown)?.model(Pair { before: &before, after: &after, config })?;
    let instructions = OpcodeFacts {
        isa: target.isa(),
        is_current: Release::of(&before) == Release::Llvm22 && !before.properties().flag("isDump"),
        control: Box::new(move |instruction| target.control(instruction)),
    };
    Prover::new([before, after], model, instructions)
}
