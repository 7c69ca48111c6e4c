//! Asks the checker about mutants, and LLVM's verifier and real runs about those that it proves.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;

use fastrand::Rng;
use spillscope_core::check::Verdict;

use super::document::{Document, isolate, split, target_flags};
use super::mutation::{self, Mutant, Mutation, Mutator};
use super::pairs::{Pair, write};
use super::verifier::{self, Opinion};
use super::{Behaviour, Failure, explanation, qemu, reports, wave};

/// One in so many of the violated mutants goes to the oracles too, which shows that they can object.
const SAMPLE: usize = 12;
const TRIES_FOR_A_MUTANT: usize = 20;

#[derive(Clone, Copy, Default)]
pub struct Counts {
    /// By the reader.
    pub refused: usize,
    pub violated: usize,
    pub unknown: usize,
    pub proved: Opinions,
    /// Where all are run: the violated and the unknown ones that run differently.
    pub differing: [usize; 2],
}

/// What the oracles say of some mutants.
#[derive(Clone, Copy, Default)]
pub struct Opinions {
    pub mutants: usize,
    /// Those that LLVM's verifier rejects for their registers, only for live-in lists, or otherwise.
    pub registers: usize,
    pub liveness: usize,
    pub other: usize,
    pub run: usize,
    pub differs: usize,
}

/// A mutant that is proved though an oracle objects, or on which the checker panics.
pub struct Offender {
    pub kind: &'static str,
    pub description: String,
    pub message: String,
    pub before: String,
    pub original: String,
    pub mutant: String,
}

pub struct Tally {
    seed: u64,
    has_llvm: bool,
    /// Makes only the mistakes of an allocator, and runs every mutant.
    is_of_allocation: bool,
    driver: Option<qemu::Driver>,
    pub counts: BTreeMap<Mutation, Counts>,
    /// Of the violated mutants.
    pub sample: Opinions,
    pub offenders: Vec<Offender>,
    /// A line for each function that was left out, or that an oracle cannot judge.
    pub remarks: Vec<String>,
}

enum Runner {
    Wave(Box<wave::Reference>),
    Qemu(qemu::Reference),
    None,
}

/// A function that is proved as it stands, and the oracles that accept it.
struct Subject {
    name: String,
    before: String,
    after: String,
    /// For llc. `None` if its verifier is not to be asked.
    flags: Option<Vec<String>>,
    runner: Runner,
}

impl Opinions {
    fn count(&mut self, opinion: &Opinion, behaviour: &Behaviour) {
        self.mutants += 1;
        self.registers += usize::from(matches!(opinion, Opinion::Registers(_)));
        self.liveness += usize::from(*opinion == Opinion::Liveness);
        self.other += usize::from(matches!(opinion, Opinion::Other(_)));
        self.run += usize::from(*behaviour != Behaviour::NotRun);
        self.differs += usize::from(matches!(behaviour, Behaviour::Changed(_)));
    }
}

impl Tally {
    /// The only oracle is the AMDGPU emulator.
    pub fn without_llvm(seed: u64) -> Self {
        Self {
            seed,
            has_llvm: false,
            is_of_allocation: false,
            driver: None,
            counts: BTreeMap::new(),
            sample: Opinions::default(),
            offenders: Vec::new(),
            remarks: Vec::new(),
        }
    }

    pub fn with_verifier(seed: u64) -> Self {
        Self { has_llvm: true, ..Self::without_llvm(seed) }
    }

    /// Also runs the functions for CPUs, which must be those of `sources/runs`.
    pub fn with_qemu(seed: u64) -> Self {
        Self { driver: Some(qemu::Driver::build()), ..Self::with_verifier(seed) }
    }

    pub fn of_allocation(self) -> Self {
        Self { is_of_allocation: true, ..self }
    }

    /// Tries `each` mutants of every function that the pass changes.
    pub fn add(&mut self, pair: &Pair, each: usize) {
        for (function, _) in split(&pair.after).1 {
            let Some(subject) = self.subject(pair, function) else { continue };
            let mutator = Mutator::new(&subject.before, &subject.after);
            let mut seen = HashSet::from([subject.after.clone()]);
            // By name, so that a function's mutants do not depend on what else is tried.
            let mut rng = Rng::with_seed(self.seed ^ seed_of(&subject.name));
            let mutations = if self.is_of_allocation { &mutation::OF_ALLOCATION[..] } else { &mutation::ANY };
            let drawn = (0..each * TRIES_FOR_A_MUTANT).filter_map(|_| mutator.mutant(mutations, &mut rng));
            for mutant in drawn.filter(|mutant| seen.insert(mutant.text.clone())).take(each) {
                self.judge(&subject, mutant);
            }
        }
    }

    fn subject(&mut self, pair: &Pair, function: &str) -> Option<Subject> {
        let name = format!("{} {function}", pair.name);
        let (before, after) =
            (isolate(&pair.before, function)?, Document::read(&isolate(&pair.after, function)?));
        // The driver has its own copy of this one.
        if Document::read(&before).instructions().eq(after.instructions())
            || function == "__clang_call_terminate"
        {
            return None;
        }
        let (after, mut remark) =
            (after.print(), |text: String| self.remarks.push(format!("{name}: {text}")));
        let report = reports(&before, &after).ok().and_then(|reports| reports.into_iter().next());
        if report.as_ref().is_none_or(|report| report.verdict != Verdict::Proved) {
            let why = report.map(|report| format!("{:?}: {}", report.verdict, explanation(&report)));
            remark(format!("not proved as it stands: {}", why.unwrap_or("no verdict".to_owned())));
            return None;
        }
        let mut flags = Some(target_flags(&before)).filter(|_| self.has_llvm);
        match opinion(&after, &flags) {
            Opinion::Accepted | Opinion::Liveness => {}
            Opinion::Registers(message) | Opinion::Other(message) => {
                remark(format!("llc rejects it as it stands: {message}"));
                flags = None;
            }
        }
        let runner = match &self.driver {
            _ if before.contains("amdgcn") => {
                wave::Reference::new(&before, &after).map_or(Runner::None, |it| Runner::Wave(Box::new(it)))
            }
            Some(driver) => match driver.reference(&after, function) {
                Ok(reference) => Runner::Qemu(reference),
                // MIR leaves some things unsaid, such as that arguments are pushed, and then llc builds a wrong frame.
                Err(error) if self.is_of_allocation => {
                    remark(format!("not run: {}", error.lines().next().unwrap_or_default()));
                    Runner::None
                }
                Err(error) => panic!("{name}: {error}"),
            },
            None => Runner::None,
        };
        Some(Subject { name, before, after, flags, runner })
    }

    fn consult(&self, subject: &Subject, mutant: &Mutant) -> (Opinion, Behaviour) {
        // Only LLVM can say whether such an instruction has a meaning.
        if !self.has_llvm && mutant.mutation.reshapes_operands() {
            return (Opinion::Accepted, Behaviour::NotRun);
        }
        let mutant = &mutant.text;
        let opinion = opinion(mutant, &subject.flags);
        let behaviour = match opinion {
            Opinion::Registers(_) => Behaviour::NotRun,
            _ => self.run(subject, mutant),
        };
        (opinion, behaviour)
    }

    fn run(&self, subject: &Subject, mutant: &str) -> Behaviour {
        match (&subject.runner, &self.driver) {
            (Runner::Wave(reference), _) => reference.compare(mutant),
            (Runner::Qemu(reference), Some(driver)) => driver.compare(reference, mutant),
            _ => Behaviour::NotRun,
        }
    }

    fn judge(&mut self, subject: &Subject, mutant: Mutant) {
        let mut counts = self.counts.get(&mutant.mutation).copied().unwrap_or_default();
        let mut offence = None;
        match reports(&subject.before, &mutant.text).map(|reports| reports.first().map(|it| it.verdict)) {
            Err(Failure::Panicked) => offence = Some(("panics", "the checker panics".to_owned())),
            Err(Failure::Refused(_)) | Ok(None) => counts.refused += 1,
            Ok(Some(Verdict::Unknown)) => {
                counts.unknown += 1;
                if self.is_of_allocation && matches!(self.run(subject, &mutant.text), Behaviour::Changed(_)) {
                    counts.differing[1] += 1;
                    self.remarks.push(format!(
                        "{}: unknown, and runs differently: {}",
                        subject.name, mutant.description
                    ));
                }
            }
            Ok(Some(Verdict::Violated)) => {
                counts.violated += 1;
                if self.is_of_allocation && matches!(self.run(subject, &mutant.text), Behaviour::Changed(_)) {
                    counts.differing[0] += 1;
                }
                if self.total().violated.is_multiple_of(SAMPLE) {
                    let (opinion, behaviour) = self.consult(subject, &mutant);
                    self.sample.count(&opinion, &behaviour);
                }
            }
            Ok(Some(Verdict::Proved)) => {
                let (opinion, behaviour) = self.consult(subject, &mutant);
                counts.proved.count(&opinion, &behaviour);
                match (opinion, behaviour) {
                    (Opinion::Registers(message), _) => offence = Some(("rejected", message)),
                    (_, Behaviour::Changed(message)) => offence = Some(("differs", message)),
                    (Opinion::Other(message), _) => self.remarks.push(format!(
                        "{}: proved, and rejected but not for its registers: {}: {message}",
                        subject.name, mutant.description
                    )),
                    _ => {}
                }
            }
        }
        self.counts.insert(mutant.mutation, counts);
        self.offenders.extend(offence.map(|(kind, message)| Offender {
            kind,
            description: format!("{}: {}", subject.name, mutant.description),
            message,
            before: subject.before.clone(),
            original: subject.after.clone(),
            mutant: mutant.text,
        }));
    }

    pub fn total(&self) -> Counts {
        let mut sum = Counts::default();
        for counts in self.counts.values() {
            sum.refused += counts.refused;
            sum.violated += counts.violated;
            sum.unknown += counts.unknown;
            sum.differing = [0, 1].map(|at| sum.differing[at] + counts.differing[at]);
            sum.proved.mutants += counts.proved.mutants;
            sum.proved.registers += counts.proved.registers;
            sum.proved.liveness += counts.proved.liveness;
            sum.proved.other += counts.proved.other;
            sum.proved.run += counts.proved.run;
            sum.proved.differs += counts.proved.differs;
        }
        sum
    }

    /// A folder for each offender, with the pair, the after function as it was, and what is wrong.
    pub fn save_offenders(&self, folder: &Path) {
        for (index, offender) in self.offenders.iter().enumerate() {
            let folder = folder.join(format!("{index:04}-{}", offender.kind));
            write(&folder.join("before.mir"), &offender.before);
            write(&folder.join("after.mir"), &offender.mutant);
            write(&folder.join("original.mir"), &offender.original);
            write(&folder.join("why.txt"), &format!("{}\n{}\n", offender.description, offender.message));
        }
    }
}

fn seed_of(name: &str) -> u64 {
    name.bytes().fold(0, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()))
}

fn opinion(mir: &str, flags: &Option<Vec<String>>) -> Opinion {
    let Some(flags) = flags else { return Opinion::Accepted };
    verifier::opinion(mir, &flags.iter().map(String::as_str).collect::<Vec<_>>())
}

impl fmt::Display for Opinions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mutants, registers, liveness, other, run, differs } = self;
        write!(f, "{mutants:>9} |{registers:>10}{liveness:>9}{other:>7}{run:>7}{differs:>8}")
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.remarks.iter().try_for_each(|remark| writeln!(f, "note: {remark}"))?;
        for (index, Offender { kind, description, message, .. }) in self.offenders.iter().enumerate() {
            writeln!(f, "{index:04}-{kind}: {description}\n    {message}")?;
        }
        writeln!(f, "{:<57}| of the proved: llc rejects for", "")?;
        writeln!(
            f,
            "mutation              refused violated  unknown   proved | registers live-ins  other    run  differ"
        )?;
        let rows = self.counts.iter().map(|(mutation, counts)| (format!("{mutation:?}"), *counts));
        for (name, Counts { refused, violated, unknown, proved, .. }) in
            rows.chain([("all".into(), self.total())])
        {
            writeln!(f, "{name:<20}{refused:>9}{violated:>9}{unknown:>9}{proved}")?;
        }
        writeln!(f, "{:<47}{}", "a sample of the violated", self.sample)?;
        if self.is_of_allocation {
            let Counts { differing: [violated, unknown], proved, .. } = self.total();
            writeln!(
                f,
                "run differently: {violated} violated, {unknown} unknown, {} proved",
                proved.differs
            )?;
        }
        writeln!(f, "offenders: {}", self.offenders.len())
    }
}
