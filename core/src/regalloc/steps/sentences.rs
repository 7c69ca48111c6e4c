//! The one place where a step becomes a sentence.

use std::fmt;

use super::{Candidate, Distance, Eviction, IdAndName, NamedValue, Score, StepEvent, VictimChoice};
use crate::regalloc::Traffic;
use crate::words::{counted, join};

impl<Id> fmt::Display for IdAndName<Id> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl fmt::Display for StepEvent {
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
                let traffic = Traffic { stores: *stores, reloads: *reloads };
                write!(f, "Done, with {traffic} in {}.", counted(*slots, "slot"))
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

impl fmt::Display for VictimChoice {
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

fn clause(f: &mut fmt::Formatter, opening: &str, names: &[NamedValue]) -> fmt::Result {
    const SHOWN: usize = 12;
    match names.len() {
        0 => Ok(()),
        1..=SHOWN => write!(f, "{opening}{}.", join(names, IdAndName::to_string)),
        all => {
            write!(f, "{opening}{} and {} more.", join(&names[..SHOWN], IdAndName::to_string), all - SHOWN)
        }
    }
}
