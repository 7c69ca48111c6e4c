//! The lives of values through a register allocator, and which value the page is about.

mod cells;
mod story;
mod tracks;

use std::collections::BTreeSet;

use reactive_graph::prelude::*;
use spillscope_core::engine::life::{Course, FunctionLives, Life, Lives, PassValue, Role, ValueId};
use spillscope_core::engine::{Document, FrameIndex, Shown};
use spillscope_core::view::{PaneRow, Side, View};

pub use self::cells::{Bar, LifeGutter, ValueOperand};
pub(super) use self::cells::{life_gutter, split_operands};
pub use self::story::{AskRowValues, AskStory, Rival, Story, StoryStage};
pub use self::tracks::{AskAllocates, AskChart, AskCourse, Column, Stretch, Tick, Track, Tracks};
use crate::{Model, Shared};

/// A slot's entry names no more values than this.
const MOST_HELD: usize = 3;

/// The lives of the function on screen, and the pass that the panes show.
struct Followed {
    all: Shared<FunctionLives>,
    pass: Option<usize>,
}

/// The value that the user chose or, failing that, the one that the selected row or the pinned slot is for.
struct Focus {
    /// As the pass that first splits or places it has it.
    root: PassValue,
    /// Its virtual register, and those of its pieces.
    names: BTreeSet<String>,
    /// Those of them that the pass on screen has lives for, and where they are.
    values: Vec<ValueId>,
    course: Option<Course>,
}

enum Allocation {
    Log(Shared<Document>, usize),
    Pair(Shared<Shown>),
}

impl Followed {
    /// `None` until they are worked out, and for input in which no registers are allocated.
    fn of(model: &Model) -> Option<Self> {
        let all = model.job(|model| Allocation::of(&model).map(Allocation::follow))?.done()?;
        let shown = model.shown()?;
        // A log's lives are those of its own text, and not of an edit.
        if model.passes().is_some() && model.original.get().as_ref() != Some(&shown) {
            return None;
        }
        let is_allocated = all.rounds().any(|(_, lives)| lives.places_any());
        is_allocated.then(|| Self { all, pass: shown.log_pass() })
    }

    /// Those across the pass on screen.
    fn here(&self) -> Option<&Lives> {
        self.all.across(self.pass)
    }

    /// The whole value that a virtual register belongs to.
    fn whole(&self, name: &str) -> Option<PassValue> {
        let left_alone = || Some(PassValue { pass: self.pass, value: self.here()?.find(name)? });
        self.all.origin(self.pass, name).or_else(left_alone)
    }

    /// The value that a row stores, reloads or makes again.
    fn moved_by(&self, row: &PaneRow) -> Option<PassValue> {
        let lives = self.here()?;
        let roles = lives.roles_at(Side::After, row.instruction(Side::After)?);
        let &(value, _) =
            roles.iter().find(|(_, role)| matches!(role, Role::Store | Role::Reload | Role::Remake))?;
        self.whole(&lives.life(value).name)
    }

    fn held_by(&self, slot: FrameIndex) -> Vec<&Life> {
        self.all.held_by(self.pass, slot).into_iter().filter_map(|value| self.all.life(value)).collect()
    }
}

impl Allocation {
    fn of(model: &Model) -> Option<Self> {
        match model.passes() {
            Some(_) => Some(Self::Log(model.document.get()?, model.function.get()?)),
            // An edit of a lowering is a pair too, but no allocation.
            None if model.original.get()?.may_have_lives() => model.shown().map(Self::Pair),
            None => None,
        }
    }

    async fn follow(self) -> FunctionLives {
        match self {
            Self::Log(document, function) => document.lives(function),
            Self::Pair(shown) => FunctionLives::from(&*shown),
        }
    }
}

impl Focus {
    fn of(model: &Model) -> Option<Shared<Self>> {
        model.cached(|model| {
            let followed = Followed::of(model)?;
            let root = match model.settings.value.get() {
                Some(name) => followed.whole(&name)?,
                None => implied(model, &followed)?,
            };
            let names = followed.all.family(&followed.all.life(root)?.name);
            let lives = followed.here();
            let values: Vec<ValueId> = names.iter().filter_map(|name| lives?.find(name)).collect();
            Some(Self { root, names, course: lives.map(|lives| lives.course(&values)), values })
        })
    }

    /// What an instruction does for it, in the order in which it does them.
    fn roles(&self, lives: &Lives, row: &PaneRow, side: Side) -> BTreeSet<Role> {
        let all = row.instruction(side).map_or(&[][..], |id| lives.roles_at(side, id));
        all.iter().filter(|(value, _)| self.values.contains(value)).map(|&(_, role)| role).collect()
    }
}

fn implied(model: &Model, followed: &Followed) -> Option<PassValue> {
    let (row, pinned) = (model.selected_row(), model.settings.pinned.get());
    let row = row.filter(|row| pinned.is_none_or(|slot| row.slots.contains(&slot)));
    if let Some(value) = row.as_ref().and_then(|row| followed.moved_by(row)) {
        return Some(value);
    }
    let slot = pinned.or_else(|| row?.slots.first().copied())?;
    // Of several that share a slot, a later pass cannot tell which an access is for.
    match followed.held_by(slot)[..] {
        [only] => followed.whole(&only.name),
        _ => None,
    }
}

/// `%30 (sum), %41`, if it is known what a slot holds.
pub(super) fn held_in_words(model: &Model, slot: FrameIndex, with_variables: bool) -> Option<String> {
    let followed = Followed::of(model)?;
    let held = followed.held_by(slot);
    let title = |life: &&Life| if with_variables { life.title() } else { life.name.clone() };
    let mut titles: Vec<String> = held.iter().take(MOST_HELD).map(title).collect();
    if held.len() > MOST_HELD {
        titles.push(format!("{} more", held.len() - MOST_HELD));
    }
    (!titles.is_empty()).then(|| titles.join(", "))
}

/// The rows that do something for the value that the user chose, in order. Empty if there is no such value.
pub(super) fn chosen_rows(model: &Model, view: &View) -> Vec<usize> {
    let mut rows = Vec::new();
    if model.settings.value.get().is_none() {
        return rows;
    }
    let (Some(followed), Some(focus)) = (Followed::of(model), Focus::of(model)) else { return rows };
    if let Some(lives) = followed.here() {
        let marks = focus.values.iter().flat_map(|&value| &lives.life(value).marks);
        rows.extend(marks.filter_map(|mark| view.rows.of(mark.id)));
    }
    rows.sort_unstable();
    rows.dedup();
    rows
}
