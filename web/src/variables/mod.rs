//! The spills in the user's terms: the headline, why a variable is spilled, and the program's source.

mod source_pane;

use leptos::prelude::*;
use spillscope_worker::questions::variables::{AskHeadline, AskVariableWhy, VariableWhy};

use crate::Page;
use crate::extend::Place;
use crate::widgets::{boxed, live, prose, spans};

pub fn install(page: Page) {
    page.add(Place::Banner, move || {
        page.draw(|| AskHeadline, move |parts| vec![boxed("headline", spans(page, parts))])
    });
    let why = page.watch(|| Some(AskVariableWhy));
    for (place, leads) in [(Place::InspectorLead, true), (Place::Inspector, false)] {
        let draw = move || why.get().filter(|why| why.leads == leads).map(|why| explanation(page, &why));
        page.add(place, move || live(move || draw().into_iter().collect()));
    }
    source_pane::install(page);
}

fn explanation(page: Page, why: &VariableWhy) -> AnyView {
    let sentences = view! { <p>{prose(page, &why.sentences)}</p> }.into_any();
    boxed("variable-why", vec![sentences, boxed("inline", prose(page, &why.links))])
}
