//! The passes between a function's dumps, and what each did to its slots, from the frame listings alone.

use serde::Serialize;

use super::History;
use super::dump::Dump;
use super::pass_name::{PassName, PassRole};
use crate::mir::Function;

/// Nobody asks for this many passes by name, so a function with more dumps has one for every pass.
const MOST_CHOSEN_DUMPS: usize = 16;

/// One run of a pass over one function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PassRun {
    /// `Greedy Register Allocator`.
    pub title: String,
    /// LLVM's short name, `greedy`.
    pub pass: String,
    /// That, or `greedy #2` for its second run.
    pub name: String,
    /// What lies between its dumps: `name`, or `passes up to greedy` where the log may leave some out.
    pub covers: String,
    pub effect: Effect,
    pub scrutiny: Scrutiny,
    /// The dumps on either side, which are one and the same for the first.
    #[serde(skip)]
    pub(crate) dumps: (usize, usize),
    #[serde(skip)]
    pub(super) role: PassRole,
    /// Whether no other pass ran between the dumps.
    #[serde(skip)]
    pub(super) is_alone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "slots", rename_all = "kebab-case")]
pub enum Effect {
    None,
    /// The dump differs, but no slot was made, merged or lowered.
    Changes,
    Creates(u32),
    /// The number of slots that it saves.
    Merges(u32),
    Lowers(u32),
}

/// What the checker does about a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scrutiny {
    /// It changed nothing, or comes before register allocation.
    None,
    /// It may change what is computed and how, so only a proof or a violation counts.
    Attempted,
    /// It allocates registers, or colours or lowers slots. Unless it is proved, the function is not.
    Required,
}

impl Effect {
    pub fn concerns_slots(self) -> bool {
        !matches!(self, Self::None | Self::Changes)
    }
}

impl PassRun {
    /// Whether it decides where virtual registers go, or writes that into the code.
    pub(crate) fn allocates(&self) -> bool {
        matches!(self.role, PassRole::Allocator | PassRole::Rewriter)
    }

    pub(crate) fn rewrites(&self) -> bool {
        self.role == PassRole::Rewriter
    }

    /// Whether every instruction that stays keeps the position that the dumps give it.
    pub(crate) fn keeps_positions(&self) -> bool {
        matches!(self.role, PassRole::Colouring | PassRole::Rewriter)
    }
}

impl History {
    pub fn passes(&self) -> Vec<PassRun> {
        let mut runs: Vec<PassRun> = Vec::new();
        let mut counts = rustc_hash::FxHashMap::<&str, u32>::default();
        let variables = self.variables_at(self.last());
        let unprinted = PassName::unprinted();
        let is_complete = self.dumps.len() > MOST_CHOSEN_DUMPS;
        for (at, dump) in self.dumps.iter().enumerate() {
            let previous = at.checked_sub(1).map(|at| &self.dumps[at]);
            let (pass, is_alone) = match previous {
                None if dump.is_before && self.dumps.len() > 1 => continue,
                None => (&dump.pass, true),
                Some(previous) if !dump.is_before => {
                    let is_other = previous.is_before && previous.pass.short != dump.pass.short;
                    (&dump.pass, !is_other && (previous.is_before || is_complete))
                }
                // With only `Before` dumps, a pass's result is the input of the next.
                Some(previous) if previous.is_before => (&previous.pass, is_complete),
                Some(previous) if previous.is_like(dump) => continue,
                Some(_) => (&unprinted, false),
            };
            let effect =
                previous.map_or(Effect::Changes, |previous| effect(pass.role, previous, dump, variables));
            // The machine verifier prints the function again, and so does `-debug`.
            if pass.short.is_empty() && effect == Effect::None {
                continue;
            }
            let short = if pass.short.is_empty() { &unprinted.short } else { &pass.short };
            let count = counts.entry(short).or_default();
            *count += 1;
            let name = if *count == 1 { short.clone() } else { format!("{short} #{count}") };
            // The outliner works on the whole module, so it has no dump of this function.
            let is_outlined = |dump: &Dump| dump.text.contains(Function::OUTLINED);
            let is_changed = previous.is_some_and(|previous| !previous.is_like(dump));
            let is_alone =
                is_alone && !(is_changed && is_outlined(dump) && !previous.is_some_and(is_outlined));
            let covers = if is_alone || *short == unprinted.short {
                name.clone()
            } else {
                format!("passes {} {name}", if dump.is_before { "from" } else { "up to" })
            };
            runs.push(PassRun {
                title: pass.title.clone(),
                pass: short.clone(),
                name,
                covers,
                effect,
                scrutiny: if is_changed { self.scrutiny(pass.role, effect, at - 1) } else { Scrutiny::None },
                dumps: (at.saturating_sub(1), at),
                role: pass.role,
                is_alone,
            });
        }
        // A function with nothing to allocate and no frame is rightly left as it is.
        if runs.iter().all(|run| run.scrutiny != Scrutiny::Required) {
            let allocates =
                |run: &PassRun| run.allocates() && self.dumps[run.dumps.1].has_property("NoVRegs");
            if let Some(run) = runs.iter_mut().rfind(|run| allocates(run) && run.dumps.0 != run.dumps.1) {
                run.scrutiny = self.scrutiny(run.role, run.effect, run.dumps.0);
            }
        }
        runs
    }

    /// The pass to open on: the one that failed, else the one that lowers most slots, else one that creates
    /// some, else the last.
    pub fn most_telling(&self, passes: &[PassRun]) -> usize {
        let rank = |&at: &usize| match passes[at].effect {
            Effect::Lowers(slots) => (3, slots),
            Effect::Creates(slots) => (2, slots),
            Effect::Merges(slots) => (1, slots),
            Effect::None | Effect::Changes => (0, 0),
        };
        let failed = passes.iter().position(|run| self.dumps[run.dumps.1].has_failed());
        failed.or_else(|| (0..passes.len()).max_by_key(rank)).unwrap_or(0)
    }

    /// `from` is the dump before the pass.
    fn scrutiny(&self, role: PassRole, effect: Effect, from: usize) -> Scrutiny {
        let before = &self.dumps[from];
        let is_allocated = before.has_property("NoVRegs");
        // From an earlier dump, passes that change what is computed lie between.
        let is_late = is_allocated || !before.has_property("IsSSA");
        let is_required = is_late && (role != PassRole::Other || effect.concerns_slots());
        if is_required {
            Scrutiny::Required
        } else if is_allocated || self.dumps[..from].iter().any(|dump| dump.pass.role == PassRole::Allocator)
        {
            Scrutiny::Attempted
        } else {
            Scrutiny::None
        }
    }

    pub(super) fn is_laid_out_at(&self, index: usize) -> Option<bool> {
        let layout = self.dumps.iter().position(|dump| dump.pass.role == PassRole::Layout)?;
        Some(index >= layout + usize::from(self.dumps[layout].is_before))
    }

    /// How many objects were there before allocation, as far as the dumps up to `index` tell.
    pub(super) fn variables_at(&self, index: usize) -> Option<i32> {
        let allocator = self.dumps.iter().position(|dump| dump.pass.role == PassRole::Allocator);
        let before =
            allocator.and_then(|at| if self.dumps[at].is_before { Some(at) } else { at.checked_sub(1) });
        let before = before.or_else(|| self.dumps.iter().rposition(|dump| dump.has_property("IsSSA")))?;
        Some(self.dumps[before.min(index)].frame_lines().filter(|&(number, _)| number >= 0).count() as i32)
    }
}

fn effect(role: PassRole, before: &Dump, after: &Dump, variables: Option<i32>) -> Effect {
    // Of the objects that can be slots: how many there have been, and how many are alive.
    let count = |dump: &Dump| {
        let slots = dump.frame_lines().filter(|&(number, _)| number >= variables.unwrap_or(0));
        slots.fold((0_u32, 0_u32), |(all, alive), (_, description)| {
            (all + 1, alive + u32::from(!description.ends_with("dead")))
        })
    };
    let ((all_before, alive_before), (all, alive)) = (count(before), count(after));
    let created = all.saturating_sub(all_before);
    let died = (alive_before + created).saturating_sub(alive);
    match role {
        PassRole::Allocator if created > 0 => Effect::Creates(created),
        PassRole::Colouring if died > 0 => Effect::Merges(died),
        PassRole::Layout if alive_before + created > 0 => Effect::Lowers(alive_before + created),
        PassRole::Other if died > 0 && !after.has_property("IsSSA") => Effect::Lowers(died),
        PassRole::Other if created > 0 && !after.has_property("IsSSA") => Effect::Creates(created),
        _ if before.is_like(after) => Effect::None,
        _ => Effect::Changes,
    }
}
