//! Where a click in a report leads.

use leptos::prelude::*;
use spillscope_core::engine::{BlockId, FrameIndex};

use super::Insight;
use crate::Panel;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination {
    /// The instruction at this position in the report.
    Instruction(u32),
    /// That, with its slot pinned.
    Access(u32, FrameIndex),
    /// A loop's header, in the panes and in Flow.
    Loop(BlockId),
    Function(usize),
    /// A pass of the log, with a slot pinned.
    Pass(usize, Option<FrameIndex>),
    Panel(Panel),
}

impl Destination {
    /// An element that has this as `data-frame-index` pins it when clicked.
    pub(super) fn slot(self) -> Option<i32> {
        if let Self::Access(_, slot) = self { Some(slot.0) } else { None }
    }
}

impl Insight {
    pub(super) fn go(self, destination: Destination) {
        let page = self.page;
        match destination {
            Destination::Instruction(position) | Destination::Access(position, _) => {
                // While stepping, the instruction may not be there yet.
                page.settings.step.clear();
                self.instruction(position as usize).into_iter().for_each(|id| page.reveal(id));
            }
            Destination::Loop(header) => {
                page.reveal_block(header);
                page.settings.panel.set(Panel::Flow);
            }
            Destination::Function(index) => page.select_function(index),
            Destination::Pass(pass, slot) => page.select_pass(pass, slot),
            Destination::Panel(panel) => page.settings.panel.set(panel),
        }
    }

    /// A button that reads as a link.
    pub(super) fn link(self, to: Destination, text: &str) -> AnyView {
        view! { <button class="link" data-frame-index=to.slot() on:click=move |_| self.go(to)>{text.to_owned()}</button> }
            .into_any()
    }
}
