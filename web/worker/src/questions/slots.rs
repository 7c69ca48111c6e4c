//! The slot list, by variable where those are known, and the storage picture.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use spillscope_core::engine::FrameIndex;
use spillscope_core::engine::report::{Report, SpilledVariable, counted};
use spillscope_core::view::View;
use spillscope_core::view::drawing::{Drawing, storage};
use spillscope_core::view::storage::{PictureWidth, shelves};

use super::panes::{Excerpt, Span};
use super::program_source::{brief, percent};
use super::{Question, variables};
use crate::{Destination, Model};

/// A picture of more would hold up the page.
const MOST_DRAWN: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct AskSlots(pub Span);

#[derive(Serialize, Deserialize)]
pub struct Slots {
    pub excerpt: Excerpt<Entry>,
    /// The position of the pinned one, or of the variable that it is folded into.
    pub pinned: Option<usize>,
    pub slot_count: usize,
    /// Whether the slots are grouped by variable.
    pub is_grouped: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    Slot(Slot, Role),
    /// One with several slots, which follow it if it is expanded.
    Variable {
        label: VariableLabel,
        usage: String,
        is_expanded: bool,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub index: FrameIndex,
    pub operand: String,
    pub location: String,
    /// The virtual registers that wait in it.
    pub holds: Option<String>,
    pub size: String,
    pub usage: String,
}

/// What a slot is to the variables.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Alone,
    /// A variable's only slot, which stands for it.
    Whole(VariableLabel),
    /// One of those of the variable above, with that variable's access to it.
    Member(Option<Destination>),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VariableLabel {
    pub name: String,
    /// False for a description, such as `value from blur.c:19`.
    pub is_named: bool,
    /// Its cost if that is known, and the length of its bar in per cent.
    pub cost: (String, u32),
    pub access: Option<Destination>,
}

/// An entry before it is put into words. A variable is an index into the report's.
#[derive(Clone, Copy, PartialEq)]
enum Item {
    Alone(FrameIndex),
    Whole(u32, FrameIndex),
    Group(u32),
    Member(u32, FrameIndex),
}

/// The variables, costliest first, and then the slots that hold none.
fn items(model: &Model) -> Option<Vec<Item>> {
    let (view, expanded) = (model.view()?, model.settings.expanded.get());
    let mut items = Vec::new();
    let mut covered = BTreeSet::new();
    let report = variables::telling_report(model);
    for (number, variable) in (0..).zip(report.iter().flat_map(|report| &report.variables)) {
        let slots: Vec<_> =
            variable.slots.iter().copied().filter(|&slot| view.slot(slot).is_some()).collect();
        match slots[..] {
            [] => {}
            [only] => items.push(Item::Whole(number, only)),
            _ => {
                items.push(Item::Group(number));
                if expanded.as_deref() == Some(&variable.name) {
                    items.extend(slots.iter().map(|&slot| Item::Member(number, slot)));
                }
            }
        }
        covered.extend(slots);
    }
    let rest = view.slots.iter().map(|slot| slot.object.index).filter(|slot| !covered.contains(slot));
    items.extend(rest.map(Item::Alone));
    Some(items)
}

impl Question for AskSlots {
    type Answer = Slots;

    fn answer(&self, model: &Model) -> Option<Slots> {
        let (view, items, report) = (model.view()?, model.cached(items)?, variables::telling_report(model));
        let all = self.0.of(items.len(), |position| entry(model, &view, report.as_deref(), items[position]));
        let entries = all.items.into_iter().collect::<Option<_>>()?;
        Some(Slots {
            excerpt: Excerpt { count: all.count, first: all.first, items: entries },
            pinned: pinned_position(model, &items),
            slot_count: view.slots.len(),
            is_grouped: report.is_some(),
        })
    }
}

fn entry(model: &Model, view: &View, report: Option<&Report>, item: Item) -> Option<Entry> {
    let slot = |index| {
        let slot = view.slot(index)?;
        let operand = slot.object.operand();
        let holds = super::values::held_in_words(model, index, matches!(item, Item::Alone(_)));
        Some(Slot {
            index,
            operand,
            holds,
            location: slot.location(),
            size: slot.size(),
            usage: slot.usage(),
        })
    };
    Some(match item {
        Item::Alone(index) => Entry::Slot(slot(index)?, Role::Alone),
        Item::Member(number, index) => {
            Entry::Slot(slot(index)?, Role::Member(variables::access_in(model, report?, number, index)))
        }
        Item::Whole(number, index) => {
            let usage = usage(&report?.variables[number as usize]);
            Entry::Slot(Slot { usage, ..slot(index)? }, Role::Whole(label(model, report?, number)))
        }
        Item::Group(number) => {
            let variable = &report?.variables[number as usize];
            let accesses = variable.store_instructions + variable.reload_instructions;
            Entry::Variable {
                label: label(model, report?, number),
                usage: format!("{} · {accesses} accesses", counted(variable.slots.len(), "slot")),
                is_expanded: model.settings.expanded.get().as_deref() == Some(&variable.name),
            }
        }
    })
}

fn usage(variable: &SpilledVariable) -> String {
    let (stores, reloads) = (variable.store_instructions as usize, variable.reload_instructions as usize);
    format!("{} · {}", counted(reloads, "reload"), counted(stores, "store"))
}

fn label(model: &Model, report: &Report, number: u32) -> VariableLabel {
    let variable = &report.variables[number as usize];
    let highest = report.variables.iter().map(|each| each.weighted_cost).fold(0.0, f64::max);
    let cost = match report.summary.cost.value() {
        Some(_) => (brief(variable.weighted_cost), percent(variable.weighted_cost, highest)),
        None => ("?".to_owned(), 0),
    };
    VariableLabel {
        name: variable.name.to_string(),
        is_named: variable.is_named(),
        cost,
        access: variables::hottest_access(model, report, number),
    }
}

/// A slot that variables share is listed with each, and the selected row tells which is meant.
fn pinned_position(model: &Model, items: &[Item]) -> Option<usize> {
    let pinned = model.settings.pinned.get()?;
    let mut candidates = vec![Item::Alone(pinned)];
    if let Some(report) = variables::telling_report(model) {
        let mut numbers =
            variables::selected_variable(model, &report).into_iter().chain(0..report.variables.len() as u32);
        if let Some(owner) = numbers.find(|&at| report.variables[at as usize].slots.contains(&pinned)) {
            candidates.extend([Item::Whole(owner, pinned), Item::Member(owner, pinned), Item::Group(owner)]);
        }
    }
    candidates.into_iter().find_map(|wanted| items.iter().position(|&item| item == wanted))
}

/// The slot of the entry that is so far below the pinned one, or else of the first, with its variable's access.
#[derive(Serialize, Deserialize)]
pub struct AskNextSlot(pub isize);

impl Question for AskNextSlot {
    type Answer = (FrameIndex, Option<Destination>);

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let items = model.cached(items)?;
        let mut position =
            pinned_position(model, &items).map_or(0, |position| position.saturating_add_signed(self.0));
        // An expanded variable has no slot to pin but those below it.
        if let [Item::Group(_), Item::Member(..), ..] = items.get(position..)? {
            position = position.checked_add_signed(self.0.signum())?;
        }
        let access = match *items.get(position)? {
            Item::Alone(slot) => return Some((slot, None)),
            Item::Whole(number, slot) | Item::Member(number, slot) => {
                variables::access_in(model, &*model.report()?, number, slot)?
            }
            Item::Group(number) => variables::hottest_access(model, &*model.report()?, number)?,
        };
        Some((FrameIndex(access.slot()?), Some(access)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct AskStorage(pub PictureWidth);

#[derive(Serialize, Deserialize)]
pub struct Storage {
    pub drawing: Option<Drawing>,
    /// What the drawing leaves out, or why there is none.
    pub remark: Option<String>,
}

impl Question for AskStorage {
    type Answer = Storage;

    fn answer(&self, model: &Model) -> Option<Storage> {
        let view = model.view()?;
        let mut shelves = shelves(&view.slots, self.0);
        if shelves.is_empty() {
            let remark = "No slot has a known lane, register or offset here.".to_owned();
            return Some(Storage { drawing: None, remark: Some(remark) });
        }
        let (all, mut spans) = (shelves.len(), 0);
        shelves.retain(|shelf| {
            spans += shelf.spans.len();
            spans <= MOST_DRAWN
        });
        let remark = (shelves.len() < all).then(|| {
            format!("These are the first {} of {all} rows. The list of slots has every place.", shelves.len())
        });
        Some(Storage { drawing: Some(storage(&shelves, self.0)), remark })
    }
}
