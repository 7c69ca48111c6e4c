//! Markup whose attributes lead somewhere, and the one click handler that follows them.
//!
//! | Attribute | Goes to |
//! |---|---|
//! | `data-position` | the instruction at that position |
//! | `data-positions` | the one under the pointer, in a chart of that many |
//! | `data-block` | that block, by its number |
//! | `data-open` | the function with that index |
//! | `data-pass` | that pass of the log, with the slot in `data-slot` pinned |
//! | `data-tab` | the panel of that name |

use leptos::prelude::*;
use spillscope_core::engine::{BlockId, FrameIndex};
use spillscope_draw::escape;
use web_sys::MouseEvent;

use super::Insight;
use crate::{Panel, dom};

impl Insight {
    /// Every text from the user in `markup` must have been through [`escape`].
    pub(super) fn html(self, class: &'static str, markup: String) -> AnyView {
        view! { <div class=class inner_html=markup on:click=move |event| self.follow(&event)></div> }
            .into_any()
    }

    fn follow(self, event: &MouseEvent) {
        let page = self.page;
        let found = |name: &str| dom::closest(event, &format!("[{name}]"));
        let number = |name| dom::number_attribute::<usize>(&found(name)?, name);
        let pointed = || {
            let bounds = found("data-positions")?.get_bounding_client_rect();
            let share = (f64::from(event.client_x()) - bounds.left()) / bounds.width();
            Some((share * number("data-positions")? as f64) as usize)
        };
        if let Some(id) = number("data-position").or_else(pointed).and_then(|at| self.instruction(at)) {
            // While stepping, the instruction may not be there yet.
            page.settings.step.clear();
            page.reveal(id);
        }
        if let Some(block) = number("data-block") {
            page.reveal_block(BlockId(block as u32));
        }
        if let Some(function) = number("data-open") {
            page.select_function(function);
        }
        if let Some(pass) = number("data-pass") {
            let slot = found("data-slot").and_then(|stage| dom::number_attribute(&stage, "data-slot"));
            page.select_pass(pass, slot.map(FrameIndex));
        }
        if let Some(tab) = found("data-tab").and_then(|element| element.get_attribute("data-tab")) {
            page.settings.panel.set(Panel::named(&tab));
        }
    }
}

/// A button that reads as a link. `attributes` is markup, and `text` is not.
pub(super) fn link(attributes: &str, text: &str) -> String {
    format!(r#"<button class="link" {attributes}>{}</button>"#, escape(text))
}

pub(super) fn link_to(position: u32, text: &str) -> String {
    link(&format!(r#"data-position="{position}""#), text)
}
