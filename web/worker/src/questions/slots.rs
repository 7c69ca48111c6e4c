//! The slot list and the storage picture.

use serde::{Deserialize, Serialize};
use spillscope_core::engine::FrameIndex;
use spillscope_core::view::View;
use spillscope_core::view::drawing::{Drawing, storage};
use spillscope_core::view::storage::{PictureWidth, shelves};

use super::Question;
use super::panes::{Excerpt, Span};
use crate::Model;

/// A picture of more would hold up the page.
const MOST_DRAWN: usize = 500;

#[derive(Serialize, Deserialize)]
pub struct AskSlots(pub Span);

#[derive(Serialize, Deserialize)]
pub struct Slots {
    pub excerpt: Excerpt<Slot>,
    /// The position of the pinned one.
    pub pinned: Option<usize>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub index: FrameIndex,
    pub operand: String,
    pub location: String,
    pub size: String,
    pub usage: String,
}

impl Question for AskSlots {
    type Answer = Slots;

    fn answer(&self, model: &Model) -> Option<Slots> {
        let view = model.view()?;
        let excerpt = self.0.of(view.slots.len(), |position| {
            let slot = &view.slots[position];
            let (index, operand) = (slot.object.index, slot.object.operand());
            Slot { index, operand, location: slot.location(), size: slot.size(), usage: slot.usage() }
        });
        Some(Slots { excerpt, pinned: pinned_position(model, &view) })
    }
}

fn pinned_position(model: &Model, view: &View) -> Option<usize> {
    let pinned = model.settings.pinned.get()?;
    view.slots.iter().position(|slot| slot.object.index == pinned)
}

/// The one that is so far below the pinned one in the list, or else the first.
#[derive(Serialize, Deserialize)]
pub struct AskNextSlot(pub isize);

impl Question for AskNextSlot {
    type Answer = FrameIndex;

    fn answer(&self, model: &Model) -> Option<FrameIndex> {
        let view = model.view()?;
        let position =
            pinned_position(model, &view).map_or(0, |position| position.saturating_add_signed(self.0));
        Some(view.slots.get(position)?.object.index)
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
