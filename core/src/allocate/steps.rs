//! What an allocator decided and why, as data, and the one place where that becomes a sentence.

use std::fmt;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize, Serializer};

use super::code::{Code, Value, join};
use crate::view::counted;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// Counted from zero. Spilling changes the code, so the allocator starts over on each new one.
    pub round: usize,
    /// The statement of that round's code that the step is about.
    #[serde(skip)]
    pub statement: Option<usize>,
    pub line: Option<u32>,
    #[serde(flatten)]
    pub event: Event,
    /// Farthest next use only: what each register holds, scalar ones first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub table: Vec<Option<Resident>>,
}

/// A value or a register: its index, and what it is called.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub id: u32,
    pub text: ArcStr,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Event {
    /// A round begins, with spill code for the values that the last one gave up on.
    Start {
        spilled: Vec<Name>,
        rematerialized: Vec<Name>,
    },
    /// The value is live across a call, and no register on offer survives one.
    Clobbered {
        value: Name,
    },
    Victim(Choice),
    Finish {
        stores: usize,
        reloads: usize,
        slots: usize,
    },

    Assign {
        value: Name,
        register: Name,
        expired: Vec<Name>,
    },

    Coalesce {
        kept: Name,
        merged: Name,
        significant: usize,
        colors: usize,
    },
    KeepCopy {
        to: Name,
        from: Name,
        significant: usize,
        colors: usize,
    },
    Simplify {
        value: Name,
        degree: usize,
        colors: usize,
    },
    Color {
        value: Name,
        register: Name,
        optimistic: bool,
    },
    ActualSpill {
        value: Name,
    },

    Evict {
        value: Name,
        register: Name,
        cause: Eviction,
        stored: bool,
    },
    /// A value that a loop does not change is stored before it, and stays in its register.
    Clean {
        value: Name,
    },
    Reload {
        value: Name,
        register: Name,
        constant: Option<i32>,
    },
    Execute {
        result: Option<(Name, Name)>,
        freed: Vec<Name>,
    },
    /// Registers are rearranged to be as a label expects them.
    Reconcile {
        label: Name,
        stores: Vec<Name>,
        moves: Vec<Name>,
        reloads: Vec<Name>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Eviction {
    Victim,
    Call,
    IdleInLoop,
}

/// A point where a value has to give way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Choice {
    /// Counts a function's choices from zero. An [`Overrule`] refers to it.
    pub decision: usize,
    /// The value that found no register, if it is one in particular.
    pub needed_by: Option<Name>,
    /// The algorithm's own pick comes first.
    pub candidates: Vec<Candidate>,
    /// The position of the victim among them: zero unless overruled.
    pub chosen: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub value: Name,
    pub score: Score,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "by", rename_all = "kebab-case")]
pub enum Score {
    End {
        line: u32,
    },
    /// `futile`: the range is no longer than its spill code would be.
    Cost {
        cost: u64,
        degree: usize,
        futile: bool,
    },
    NextUse {
        distance: Distance,
    },
}

/// How far ahead a value is next read. Anything outside a loop is farther than all of the loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Distance {
    pub loop_exits: u32,
    pub statements: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Resident {
    pub value: Name,
    /// Its slot does not hold this value, so evicting it costs a store.
    pub dirty: bool,
    pub distance: Option<Distance>,
}

/// Picks the victim of one [`Choice`]. It has no effect if that value is not a candidate there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overrule {
    /// The function's position in the program.
    #[serde(default)]
    pub function: usize,
    pub decision: usize,
    pub victim: String,
}

/// Collects the steps for one function. Every victim is chosen through it.
#[derive(Clone)]
pub(super) struct Recorder<'a> {
    pub steps: Vec<Step>,
    pub round: usize,
    overrules: Vec<&'a Overrule>,
    decisions: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(overrules: &'a [Overrule], function: usize) -> Self {
        let overrules = overrules.iter().filter(|overrule| overrule.function == function).collect();
        Self { steps: Vec::new(), round: 0, overrules, decisions: 0 }
    }

    pub fn record(&mut self, code: &Code, statement: Option<usize>, event: Event) {
        let line = statement.map(|index| code.statements[index].line);
        self.steps.push(Step { round: self.round, statement, line, event, table: Vec::new() });
    }

    /// Records a choice among candidates, best first, and returns the victim.
    pub fn choose(
        &mut self,
        code: &Code,
        statement: Option<usize>,
        needed_by: Option<Value>,
        candidates: Vec<Candidate>,
    ) -> Option<Value> {
        let decision = self.decisions;
        let overrule = self.overrules.iter().rfind(|overrule| overrule.decision == decision);
        let position = |overrule: &&Overrule| {
            candidates.iter().position(|candidate| *candidate.value.text == overrule.victim)
        };
        let chosen = overrule.and_then(position).unwrap_or(0);
        let victim = Value(candidates.get(chosen)?.value.id);
        self.decisions += 1;
        let needed_by = needed_by.map(|value| code.name(value));
        self.record(code, statement, Event::Victim(Choice { decision, needed_by, candidates, chosen }));
        Some(victim)
    }
}

impl Code {
    pub fn name(&self, value: Value) -> Name {
        Name { id: value.0, text: self.variable(value).name.clone() }
    }
}

impl Choice {
    pub fn victim(&self) -> &Candidate {
        &self.candidates[self.chosen]
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Start { spilled, rematerialized } if spilled.is_empty() && rematerialized.is_empty() => {
                write!(f, "Liveness is known and no value has a register yet.")
            }
            Self::Start { spilled, rematerialized } => {
                write!(f, "A new round, on new code.")?;
                clause(f, " Stored after each write and reloaded before each read: ", spilled)?;
                clause(f, " Constant, so made again before each read: ", rematerialized)
            }
            Self::Clobbered { value } => {
                write!(
                    f,
                    "{value} is live across this call, which overwrites every register on offer. It is spilled."
                )
            }
            Self::Victim(choice) => choice.fmt(f),
            Self::Finish { stores: 0, reloads: 0, .. } => write!(f, "Done. Nothing goes to memory."),
            Self::Finish { stores, reloads, slots } => {
                write!(
                    f,
                    "Done, with {} and {} in {}.",
                    counted(*stores, "store"),
                    counted(*reloads, "reload"),
                    counted(*slots, "slot")
                )
            }
            Self::Assign { value, register, expired } => {
                write!(f, "{value} starts here and takes {register}.")?;
                clause(f, " Ended before it, and no longer active: ", expired)
            }
            Self::Coalesce { kept, merged, significant, colors } => write!(
                f,
                "{kept} and {merged} are joined by a copy and become one node. That is safe: it has {} of high \
                 degree, fewer than its {}.",
                counted(*significant, "neighbour"),
                counted(*colors, "register")
            ),
            Self::KeepCopy { to, from, significant, colors } => write!(
                f,
                "The copy from {from} to {to} stays. As one node they would have {} of high degree and only {}.",
                counted(*significant, "neighbour"),
                counted(*colors, "register")
            ),
            Self::Simplify { value, degree, colors } => write!(
                f,
                "{value} has {} left, fewer than its {}, so one will be free for it. It goes on the stack.",
                counted(*degree, "neighbour"),
                counted(*colors, "register")
            ),
            Self::Color { value, register, optimistic: false } => {
                write!(f, "{value} comes off the stack and takes {register}, which no neighbour has.")
            }
            Self::Color { value, register, optimistic: true } => {
                write!(
                    f,
                    "{value} was a potential spill, but its neighbours left {register} free. It is not spilled after all."
                )
            }
            Self::ActualSpill { value } => {
                write!(
                    f,
                    "{value} comes off the stack and its neighbours have every register it could take: an actual spill."
                )
            }
            Self::Evict { value, register, cause, stored } => {
                let cause = match cause {
                    Eviction::Victim => "",
                    Eviction::Call => ", which the call overwrites",
                    Eviction::IdleInLoop => ", since the loop ahead is short of registers and never reads it",
                };
                let cost = if *stored {
                    "It is dirty, so it is stored."
                } else {
                    "It is clean, so no store is needed."
                };
                write!(f, "{value} leaves {register}{cause}. {cost}")
            }
            Self::Clean { value } => {
                write!(
                    f,
                    "The loop ahead is short of registers and never changes {value}. One store here keeps it clean throughout."
                )
            }
            Self::Reload { value, register, constant: None } => {
                write!(f, "{value} is read here, so it is reloaded into {register}.")
            }
            Self::Reload { value, register, constant: Some(constant) } => {
                write!(f, "{value} is always {constant}, so it is made again in {register} with no reload.")
            }
            Self::Execute { result, freed } => {
                match result {
                    Some((value, register)) => write!(f, "{value} is written to {register} and is dirty.")?,
                    None => write!(f, "The statement runs.")?,
                }
                clause(f, " Never read again: ", freed)
            }
            Self::Reconcile { label, stores, moves, reloads } => {
                write!(f, "Every way into {label} must leave the registers the same.")?;
                clause(f, " Stored: ", stores)?;
                clause(f, " Moved: ", moves)?;
                clause(f, " Brought back: ", reloads)
            }
        }
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Candidate { value, score } = self.victim();
        match &self.needed_by {
            Some(needy) => write!(f, "No register is free for {needy}. ")?,
            None => write!(f, "Every node left has as many neighbours as registers, or more. ")?,
        }
        let (role, rule) = match score {
            Score::End { line } => ("is spilled", format!("its interval ends last, on line {line}")),
            Score::Cost { .. } => (
                "goes on the stack as a potential spill",
                format!("it costs least for each neighbour, {score}"),
            ),
            Score::NextUse { .. } => ("is the victim", format!("its next use is farthest, {score}")),
        };
        match self.chosen {
            0 => write!(f, "{value} {role}: {rule}."),
            _ => write!(
                f,
                "{value} {role} by your choice; the algorithm would take {}.",
                self.candidates[0].value
            ),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::End { line } => write!(f, "to line {line}"),
            Self::Cost { cost, degree, futile } => {
                let hundredths = (cost * 200 / degree.max(1) as u64).div_ceil(2);
                let note = if futile { ", too short to help" } else { "" };
                write!(f, "{cost} / {degree} = {}.{:02}{note}", hundredths / 100, hundredths % 100)
            }
            Self::NextUse { distance } => distance.fmt(f),
        }
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.loop_exits, self.statements) {
            (0, 0) => write!(f, "now"),
            (0, statements) => write!(f, "{statements} ahead"),
            _ => write!(f, "after the loop"),
        }
    }
}

fn clause(f: &mut fmt::Formatter, opening: &str, names: &[Name]) -> fmt::Result {
    const SHOWN: usize = 12;
    match names.len() {
        0 => Ok(()),
        1..=SHOWN => write!(f, "{opening}{}.", join(names, Name::to_string)),
        all => write!(f, "{opening}{} and {} more.", join(&names[..SHOWN], Name::to_string), all - SHOWN),
    }
}
