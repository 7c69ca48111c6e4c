//! Plants one fault at a time in lowered AMDGPU code and asks the checker.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use fastrand::Rng;
use spillscope_core::check::{Verdict, check};
use spillscope_core::mir::{Function, FunctionSource, Instruction, Module};
use spillscope_core::targets::amdgpu::registers::{Bank, Register};
use spillscope_core::targets::amdgpu::subtarget::Subtarget;
use spillscope_core::{Options, Session};

use super::wave::{self, Behaviour};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mutation {
    WrongLane,
    WrongOffset,
    WrongRegister,
    DroppedStore,
    DroppedExecRestore,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub violated: usize,
    pub unknown: usize,
    /// Proved, and no different from the original when both are run.
    pub harmless: usize,
    /// Those that a run tells from the original, and how many of them are violated.
    pub changed: usize,
    pub changed_and_violated: usize,
}

#[derive(Default)]
pub struct Tally {
    /// Whether mutants that are not proved are run too, which takes longer.
    pub runs_all: bool,
    pub counts: BTreeMap<Mutation, Counts>,
    /// The mutants that were proved, although a run tells them apart or none reaches them.
    pub unexplained: Vec<String>,
    /// A line for each of the others that was not violated.
    pub remarks: Vec<String>,
}

impl Tally {
    /// Tries up to `each` mutants of every kind on every function that is proved as it stands.
    pub fn add(&mut self, before: &str, after: &str, each: usize, rng: &mut Rng) {
        let [before, after] =
            [before, after].map(|text| Session::open(text, Options::default()).expect("a readable file"));
        for (source, lowered) in before.module.functions().iter().zip(after.module.functions()) {
            let [original, reference] =
                [source, lowered].map(|source| source.read().expect("a readable function"));
            let config = before.config(&original);
            if check(&original, &reference, &config).verdict != Verdict::Proved {
                continue;
            }
            let subtarget = Subtarget::of(&config, &original).expect("a known GPU");
            let mut candidates = candidates(&original, &reference, subtarget, rng);
            rng.shuffle(&mut candidates);
            let mut tried = BTreeMap::new();
            for (mutation, line, text) in candidates {
                let count: &mut usize = tried.entry(mutation).or_default();
                *count += 1;
                if *count > each {
                    continue;
                }
                let (mutant, old) = replace_line(lowered, line, &text);
                let counts = self.counts.entry(mutation).or_default();
                let description = format!("{} line {line}: {old} => {text}", source.name);
                let verdict = check(&original, &mutant, &config).verdict;
                let behaviour = (self.runs_all || verdict == Verdict::Proved)
                    .then(|| wave::compare(&reference, &mutant, &config, line));
                if matches!(behaviour, Some(Behaviour::Changed(_))) {
                    counts.changed += 1;
                    counts.changed_and_violated += usize::from(verdict == Verdict::Violated);
                }
                match verdict {
                    Verdict::Violated => counts.violated += 1,
                    Verdict::Unknown => {
                        counts.unknown += 1;
                        self.remarks.push(format!("unknown: {description}"));
                    }
                    Verdict::Proved => match behaviour {
                        Some(Behaviour::Same) => {
                            counts.harmless += 1;
                            self.remarks.push(format!("harmless: {description}"));
                        }
                        Some(Behaviour::Changed(how)) => {
                            self.unexplained.push(format!("{description}: {how}"))
                        }
                        _ => self.unexplained.push(format!("{description}: no run reaches it")),
                    },
                }
            }
        }
    }

    pub fn total(&self) -> Counts {
        self.counts.values().fold(Counts::default(), |sum, it| Counts {
            violated: sum.violated + it.violated,
            unknown: sum.unknown + it.unknown,
            harmless: sum.harmless + it.harmless,
            changed: sum.changed + it.changed,
            changed_and_violated: sum.changed_and_violated + it.changed_and_violated,
        })
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<20}{:>10}{:>10}{:>10}", "mutation", "violated", "unknown", "harmless")?;
        let rows = self.counts.iter().map(|(mutation, counts)| (format!("{mutation:?}"), *counts));
        for (name, Counts { violated, unknown, harmless, .. }) in
            rows.chain([("all".to_owned(), self.total())])
        {
            writeln!(f, "{name:<20}{violated:>10}{unknown:>10}{harmless:>10}")?;
        }
        if self.runs_all {
            let Counts { changed, changed_and_violated, .. } = self.total();
            writeln!(f, "violated among those that a run tells apart: {changed_and_violated} of {changed}")?;
        }
        writeln!(f, "proved without being shown harmless: {}", self.unexplained.len())?;
        self.unexplained.iter().try_for_each(|mutant| writeln!(f, "  {mutant}"))
    }
}

/// Every mutant of the instructions that the lowering made, as the line and its new text.
fn candidates(
    before: &Function,
    after: &Function,
    subtarget: Subtarget,
    rng: &mut Rng,
) -> Vec<(Mutation, u32, String)> {
    let untouched: HashSet<&str> = before.instructions().map(|(_, instruction)| instruction.text()).collect();
    let mut found = Vec::new();
    for (id, instruction) in after.instructions().filter(|(_, it)| !untouched.contains(it.text())) {
        let opcode = instruction.opcode();
        let mut plant = |mutation, text: Option<String>| {
            found.extend(text.map(|text| (mutation, after.line_of(id), text)))
        };
        let is_lane_write = matches!(opcode, "SI_SPILL_S32_TO_VGPR" | "V_WRITELANE_B32");
        let is_lane_move = is_lane_write || matches!(opcode, "SI_RESTORE_S32_FROM_VGPR" | "V_READLANE_B32");
        let is_access = opcode.starts_with("BUFFER_") || opcode.starts_with("SCRATCH_");
        if is_lane_move {
            let lanes = i64::from(subtarget.wave_size);
            let lane = instruction.operand(2).and_then(|lane| lane.immediate());
            plant(
                Mutation::WrongLane,
                lane.map(|lane| {
                    with_operand(instruction, 2, &((lane + rng.i64(1..lanes)) % lanes).to_string())
                }),
            );
        } else if is_access {
            let explicit = instruction.operands().filter(|operand| !operand.is_implicit()).count();
            let at = explicit - if opcode.starts_with("BUFFER_") { 3 } else { 2 };
            let step = 4 * rng.i64(1..4) * if rng.bool() { 1 } else { -1 };
            let offset = instruction.operand(at).and_then(|offset| offset.immediate());
            plant(
                Mutation::WrongOffset,
                offset
                    .map(|offset| {
                        with_operand(
                            instruction,
                            at,
                            &(offset + step).abs().max(4 * i64::from(offset == 0)).to_string(),
                        )
                    })
                    .filter(|text| text != instruction.text()),
            );
        }
        if is_lane_move || is_access {
            plant(Mutation::WrongRegister, with_other_register(instruction, usize::from(is_lane_write), rng));
        }
        if is_lane_write || is_access && opcode.contains("_STORE_") {
            plant(Mutation::DroppedStore, Some("S_NOP 0".to_owned()));
        }
        let register = |at| instruction.operand(at).and_then(|operand| Register::of(&operand));
        if opcode.starts_with("S_MOV_B") && register(0) == Some(subtarget.exec()) && register(1).is_some() {
            plant(Mutation::DroppedExecRestore, Some("S_NOP 0".to_owned()));
        }
    }
    found
}

fn with_other_register(instruction: &Instruction, at: usize, rng: &mut Rng) -> Option<String> {
    let register =
        Register::of(&instruction.operand(at)?).filter(|register| register.bank != Bank::Special)?;
    let step = rng.u16(1..4) * register.dwords.min(2);
    let first = register.first.checked_sub(step).filter(|_| rng.bool()).unwrap_or(register.first + step);
    (first + register.dwords <= register.bank.size())
        .then(|| with_operand(instruction, at, &Register { first, ..register }.to_string()))
}

fn with_operand(instruction: &Instruction, at: usize, value: &str) -> String {
    let (text, old) = (instruction.text(), instruction.operand(at).expect("an operand").value);
    let start = old.as_ptr() as usize - text.as_ptr() as usize;
    [&text[..start], value, &text[start + old.len()..]].concat()
}

/// The function with one line of its file replaced, and what stood there.
fn replace_line(source: &FunctionSource, line: u32, instruction: &str) -> (Function, String) {
    let mut lines: Vec<&str> = source.text.lines().collect();
    let replacement = format!("    {instruction}");
    let old = std::mem::replace(&mut lines[(line - source.line) as usize], &replacement).trim().to_owned();
    let module = Module::read(lines.join("\n") + "\n", source.line as i32).expect("a readable mutant");
    (module.functions()[0].read().expect("a readable mutant"), old)
}
