//! The passes between a function's dumps, and what each did to its slots, from the frame listings alone.

use serde::Serialize;

use super::History;
use super::dump::Dump;

/// One run of a pass over one function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PassRun {
    /// `Greedy Register Allocator`.
    pub title: String,
    /// `greedy`, or `greedy #2` for its second run.
    pub name: String,
    pub effect: Effect,
    /// The dumps on either side, which are one and the same for the first.
    #[serde(skip)]
    pub(crate) dumps: (usize, usize),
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Allocator,
    Colouring,
    Layout,
    Other,
}

impl Effect {
    pub fn concerns_slots(self) -> bool {
        !matches!(self, Self::None | Self::Changes)
    }
}

impl Role {
    /// By either pass manager's name for the pass.
    pub fn of(title: &str) -> Self {
        let title = title.to_lowercase().replace(' ', "");
        let has = |words: &[&str]| words.iter().any(|word| title.contains(word));
        if has(&["registerallocator", "ragreedy", "regallocfast", "rabasic"]) {
            Self::Allocator
        } else if has(&["stackslotcoloring"]) {
            Self::Colouring
        } else if has(&["prologue/epilogue", "prologepilog"]) {
            Self::Layout
        } else {
            Self::Other
        }
    }
}

impl History {
    pub fn passes(&self) -> Vec<PassRun> {
        let mut runs: Vec<PassRun> = Vec::new();
        let mut counts = rustc_hash::FxHashMap::<&str, u32>::default();
        let variables = self.variables_at(self.last());
        for (at, dump) in self.dumps.iter().enumerate() {
            let previous = at.checked_sub(1).map(|at| &self.dumps[at]);
            // With only `Before` dumps, a pass's result is the input of the next.
            let pass = match previous {
                _ if !dump.is_before => dump,
                Some(previous) if previous.is_before => previous,
                None if self.dumps.len() == 1 => dump,
                _ => continue,
            };
            let count = counts.entry(&pass.argument).or_default();
            *count += 1;
            runs.push(PassRun {
                title: pass.title.clone(),
                name: if *count == 1 { pass.argument.clone() } else { format!("{} #{count}", pass.argument) },
                effect: previous.map_or(Effect::Changes, |previous| {
                    effect(Role::of(&pass.title), previous, dump, variables)
                }),
                dumps: (at.saturating_sub(1), at),
            });
        }
        runs
    }

    pub(super) fn is_laid_out_at(&self, index: usize) -> Option<bool> {
        let layout = self.dumps.iter().position(|dump| Role::of(&dump.title) == Role::Layout)?;
        Some(index >= layout + usize::from(self.dumps[layout].is_before))
    }

    /// How many objects were there before allocation, as far as the dumps up to `index` tell.
    pub(super) fn variables_at(&self, index: usize) -> Option<i32> {
        let allocator = self.dumps.iter().position(|dump| Role::of(&dump.title) == Role::Allocator);
        let before =
            allocator.and_then(|at| if self.dumps[at].is_before { Some(at) } else { at.checked_sub(1) });
        let before = before.or_else(|| self.dumps.iter().rposition(|dump| dump.has_property("IsSSA")))?;
        Some(self.dumps[before.min(index)].frame_lines().filter(|&(number, _)| number >= 0).count() as i32)
    }
}

/// The pass to open on: the one that lowers most slots, else one that creates some, else the last.
pub(crate) fn most_telling(passes: &[PassRun]) -> usize {
    let rank = |&at: &usize| match passes[at].effect {
        Effect::Lowers(slots) => (3, slots),
        Effect::Creates(slots) => (2, slots),
        Effect::Merges(slots) => (1, slots),
        Effect::None | Effect::Changes => (0, 0),
    };
    (0..passes.len()).max_by_key(rank).unwrap_or(0)
}

fn effect(role: Role, before: &Dump, after: &Dump, variables: Option<i32>) -> Effect {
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
        Role::Allocator if created > 0 => Effect::Creates(created),
        Role::Colouring if died > 0 => Effect::Merges(died),
        Role::Layout if alive_before + created > 0 => Effect::Lowers(alive_before + created),
        Role::Other if died > 0 && !after.has_property("IsSSA") => Effect::Lowers(died),
        Role::Other if created > 0 && !after.has_property("IsSSA") => Effect::Creates(created),
        _ if before.text == after.text => Effect::None,
        _ => Effect::Changes,
    }
}
