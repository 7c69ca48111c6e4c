//! The one place where a step becomes a sentence.

use std::fmt;

use super::{Candidate, Distance, Eviction, IdAndName, MoveObstacle, Score, StepEvent, VictimChoice};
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
                write!(f, "The allocator starts. It has given out no register yet.")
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
            Self::Cornered { value } => write!(
                f,
                "Every register that {value} could take is overwritten or in use while it is live. It is spilled."
            ),
            Self::Tied { result, operand, survives: false } => write!(
                f,
                "This is a two-address instruction: it overwrites its first operand. Unless {result} gets {operand}'s \
                 register, a copy comes first."
            ),
            Self::Tied { result, operand, survives: true } => write!(
                f,
                "This is a two-address instruction: it overwrites its first operand. {operand} is read again later, \
                 so it is first copied to {result}."
            ),
            Self::FixedRegisters { registers, survivors } => {
                write!(
                    f,
                    "This instruction has fixed registers: it overwrites {}.",
                    join(registers, IdAndName::to_string)
                )?;
                clause(f, " Live across it, so they cannot stay there: ", survivors)
            }
            Self::Victim(choice) => choice.fmt(f),
            Self::Finish { stores: 0, reloads: 0, slots: slots @ 1.. } => {
                write!(f, "Done, with {} in memory.", counted(*slots, "value"))
            }
            Self::Finish { stores: 0, reloads: 0, .. } => write!(f, "Done. Nothing goes to memory."),
            Self::Finish { stores, reloads, slots } => {
                let traffic = Traffic { stores: *stores, reloads: *reloads };
                write!(f, "Done, with {traffic} in {}.", counted(*slots, "slot"))
            }
            Self::Assign { value, register, expired } => {
                write!(f, "{value} starts here and takes {register}.")?;
                clause(f, " Ended before it, and no longer active: ", expired)
            }
            Self::Reserved { registers } => {
                write!(f, "One pass is enough, as spilled values do not compete again.")?;
                clause(f, " Reserved for them to pass through: ", registers)
            }
            Self::CoalesceWithRegister { kept, merged } => write!(
                f,
                "{merged} joins the precoloured {kept}. That is safe by George's test: each of its neighbours is of \
                 low degree, or interferes with {kept} already."
            ),
            Self::RefuseMove { one, other, obstacle } => match obstacle {
                MoveObstacle::Interference => {
                    write!(
                        f,
                        "{one} and {other} interfere, so the move between them is constrained and is dropped from the graph."
                    )
                }
                MoveObstacle::Briggs { significant, colors } => write!(
                    f,
                    "{one} and {other} are not coalesced yet. Briggs's test fails: as one node they would have {} of high \
                     degree and only {}.",
                    counted(*significant, "neighbour"),
                    counted(*colors, "register")
                ),
                MoveObstacle::George { neighbor } => write!(
                    f,
                    "{other} does not join {one} yet. George's test fails: its neighbour {neighbor} is of high degree \
                     and does not interfere with {one}."
                ),
            },
            Self::Freeze { value } => write!(
                f,
                "Nothing can be simplified or coalesced. {value} is of low degree, so its moves are frozen: they are given \
                 up, and it can be simplified."
            ),
            Self::Phi { value, arguments } => write!(
                f,
                "Paths meet here with different versions of one variable, so it gets a new one: {value} = φ({}).",
                join(arguments, IdAndName::to_string)
            ),
            Self::Define { value, register, taken } => {
                write!(f, "{value} is defined here and takes {register}.")?;
                clause(f, " Held by the values that are live here: ", taken)
            }
            Self::EdgeCopies { moves } => write!(
                f,
                "On this edge the φ-functions become a parallel copy, which reads everything before it writes: {}.",
                join(moves, |(to, from)| format!("{to} from {from}"))
            ),
            Self::Coalesce { kept, merged, significant, colors } => write!(
                f,
                "{kept} and {merged} are joined by a copy and become one node. That is safe by Briggs's test: it has {} of high \
                 degree, fewer than its {}.",
                counted(*significant, "neighbour"),
                counted(*colors, "register")
            ),
            Self::KeepCopy { to, from, significant, colors } => write!(
                f,
                "{from} and {to} are not coalesced: as one node they would have {} of high degree and only {}. Their \
                 copy goes only if they happen to get the same register.",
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
                    Eviction::Instruction => ", which this instruction overwrites",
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
        match (&self.needed_by, score) {
            (Some(needy), _) => write!(f, "No register is free for {needy}. ")?,
            (None, Score::Relief { pressure, room, .. }) => {
                write!(f, "The pressure here is {pressure}, with room for {room}. ")?
            }
            (None, _) => write!(f, "Every node left has as many neighbours as registers, or more. ")?,
        }
        let (role, rule) = match score {
            Score::End { line } => ("is spilled", format!("its interval ends last, on line {line}")),
            Score::LastPoint { point } => ("is spilled", format!("its interval ends last, at {point}")),
            Score::Cost { .. } => (
                "goes on the stack as a potential spill",
                format!("it costs least for each neighbour, {score}"),
            ),
            Score::Relief { .. } => {
                ("is spilled", format!("it costs least for each crowded point that it relieves, {score}"))
            }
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
            Self::LastPoint { point } => write!(f, "to {point}"),
            Self::Cost { cost, degree, futile } => {
                let hundredths = (cost * 200 / degree.max(1) as u64).div_ceil(2);
                let note = if futile { ", too short to help" } else { "" };
                write!(f, "{cost} / {degree} = {}.{:02}{note}", hundredths / 100, hundredths % 100)
            }
            Self::Relief { cost, points, .. } => Self::Cost { cost, degree: points, futile: false }.fmt(f),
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

fn clause<Id>(f: &mut fmt::Formatter, opening: &str, names: &[IdAndName<Id>]) -> fmt::Result {
    const SHOWN: usize = 12;
    match names.len() {
        0 => Ok(()),
        1..=SHOWN => write!(f, "{opening}{}.", join(names, IdAndName::to_string)),
        all => {
            write!(f, "{opening}{} and {} more.", join(&names[..SHOWN], IdAndName::to_string), all - SHOWN)
        }
    }
}
