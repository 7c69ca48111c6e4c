//! The Oddities tab.

use leptos::prelude::*;
use spillscope_worker::questions::reports::{AskOddities, Oddities};

use super::is_offered;
use crate::widgets::{boxed, paragraph, prose};
use crate::{Page, Panel};

pub(super) fn install(page: Page) {
    let draw = move |answer: &Result<Vec<Oddities>, String>| match answer {
        Err(why) => vec![paragraph("empty", why)],
        Ok(kinds) => vec![boxed("oddities", kinds.iter().map(|kind| section(page, kind)).collect())],
    };
    page.add_panel(Panel::Oddities, move || is_offered(page), move || page.draw(|| AskOddities, draw));
}

fn section(page: Page, kind: &Oddities) -> AnyView {
    let entries = kind.listed.iter().map(|oddity| view! { <li>{prose(page, oddity)}</li> }).collect_view();
    let rest = (kind.rest > 0).then(|| format!("and {} more, which cost less", kind.rest));
    view! {
        <h2>{kind.title.clone()}</h2>
        <p class="muted">{kind.explanation.clone()}</p>
        <ul>{entries}{rest.map(|rest| view! { <li class="muted">{rest}</li> })}</ul>
    }
    .into_any()
}
