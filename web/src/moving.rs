//! Going somewhere: to a function, a pass, a row or a slot. The worker finds the row.

use leptos::prelude::*;
use spillscope_core::engine::{FrameIndex, InstructionId};
use spillscope_worker::Destination;
use spillscope_worker::questions::moving::{AskRow, AskUnfold, Found};

use crate::{Panel, State};

/// A held key gets no further ahead of the screen than this.
const MOST_WAITING: usize = 4;

impl State {
    pub fn go(&'static self, destination: Destination) {
        match destination {
            Destination::Instruction(id) | Destination::Access(id, _) => {
                self.reveal_whole(AskRow::Instruction(id))
            }
            Destination::Loop(header) => {
                self.reveal_row(AskRow::Block(header));
                self.settings.panel.set(Panel::Flow);
            }
            Destination::Function(key) => self.select_function(key),
            Destination::Pass(pass, slot) => self.select_pass(pass, slot),
            Destination::Value(name) => self.choose_value(name),
            Destination::ValueAt(id) => {
                self.keep_value();
                self.reveal_whole(AskRow::Instruction(id));
            }
            Destination::ValueInPass(pass, slot) => {
                self.keep_value();
                self.select_pass(pass, slot);
            }
            Destination::Panel(panel) => self.settings.panel.set(panel),
        }
    }

    /// Shows the function with this key, from its start.
    pub fn select_function(&'static self, key: String) {
        self.settings.function.set(key);
        self.settings.value.clear();
        [self.settings.log_pass, self.settings.decision, self.settings.edge]
            .iter()
            .for_each(|choice| choice.clear());
        self.forget_position();
        self.reveal_row(AskRow::Selection);
    }

    /// Shows a pass of the log, with a slot pinned under the number that it has there.
    pub fn select_pass(&'static self, pass: usize, slot: Option<FrameIndex>) {
        self.settings.log_pass.set(pass);
        self.forget_position();
        self.settings.pinned.set(slot);
        self.reveal_row(if slot.is_some() { AskRow::Pinned } else { AskRow::Selection });
    }

    /// Drops what would mean something else in another trace.
    pub fn forget_position(&self) {
        self.settings.selected.clear();
        self.settings.pinned.clear();
        self.settings.step.clear();
    }

    /// Selects an instruction of either pane, unfolding and scrolling as needed.
    pub fn reveal(&'static self, instruction: InstructionId) {
        self.reveal_row(AskRow::Instruction(instruction));
    }

    /// For a row that, while stepping, may not be there yet.
    pub fn reveal_whole(&'static self, row: AskRow) {
        self.settings.step.clear();
        self.reveal_row(row);
    }

    pub fn reveal_row(&'static self, row: AskRow) {
        if !row.is_relative() {
            self.engine.withdraw::<AskRow>();
        } else if matches!(row, AskRow::Access { .. } | AskRow::Line(_))
            && self.engine.backlog() >= MOST_WAITING
        {
            return;
        }
        let revision = self.revision.get_untracked();
        self.engine.ask(row, move |found| match found {
            _ if revision != self.revision.get_untracked() => {}
            Some(Found { row: selected, position, count }) => {
                self.settings.selected.set(selected);
                if matches!(row, AskRow::Selection) {
                    self.scroller.aim_afresh(position, count);
                } else {
                    self.scroller.aim(position, count);
                }
                self.engine.after_refresh(|| self.scroller.arrive());
            }
            None if matches!(row, AskRow::Step | AskRow::SourceLine(_)) => self.settings.selected.clear(),
            None => {}
        });
    }

    /// Selects the next or previous access to the pinned slot, or to any if none is pinned.
    pub fn walk(&'static self, forward: bool) {
        self.reveal_row(AskRow::Access { forward });
    }

    /// Keeps a slot lit, and goes to its first access unless one is selected.
    pub fn pin(&'static self, slot: FrameIndex) {
        self.settings.value.clear();
        self.settings.pinned.set(slot);
        self.reveal_row(AskRow::Pinned);
    }

    /// Lights the value that a virtual register belongs to, and tells its story.
    pub fn choose_value(&self, name: String) {
        self.settings.pinned.clear();
        self.settings.value.set(name);
    }

    /// Makes the value that Why tells of the chosen one, so that it stays when the selection moves.
    fn keep_value(&self) {
        if let Some(story) = self.story.get_untracked() {
            self.settings.value.set(story.name.clone());
        }
    }

    /// Opens the selected fold, or else pins the selected row's slot.
    pub(crate) fn open_selected(&'static self) {
        self.engine.ask(AskUnfold, move |unfolded| {
            if let Some(slot) = self.selection.get_untracked().and_then(|it| it.slot)
                && unfolded.is_none()
            {
                self.pin(slot);
            }
        });
    }

    /// Shows or folds all unchanged code, keeping the selected row in sight.
    pub(crate) fn set_unfolded(&'static self, on: bool) {
        self.settings.unfolded.set(on);
        if self.settings.selected.get_untracked().is_some() {
            self.reveal_row(AskRow::Line(0));
        }
    }
}
