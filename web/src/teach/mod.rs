//! The teaching language, its allocators and the lessons.

mod allocations;
mod allocator;
mod controls;
mod editor;
mod lab;
mod lessons;
mod link;
mod run;
mod stepper;

use leptos::prelude::*;

use self::lab::Lab;
use crate::Page;
use crate::extend::Place;
use crate::widgets::markup;

pub fn install(page: Page) {
    let lab = Lab::create(page);
    let is_open = Memo::new(move |_| page.language.is_on());
    let while_open =
        move |draw: fn(&'static Lab) -> AnyView| move || is_open.get().then(|| draw(lab)).into_any();
    link::install(lab);
    lessons::install(page);
    page.add(Place::Banner, while_open(controls::view));
    page.add(Place::Subject, while_open(controls::subject));
    page.add(Place::Side, while_open(editor::view));
    page.add_tab(allocator::TAB, move || is_open.get(), move || allocator::view(lab));
    page.add_tab("Run", move || is_open.get(), move || run::view(lab));
}

/// A picture, which may be larger than its place and must then scroll by keyboard.
fn drawing(label: &'static str, draw: impl Fn() -> String + 'static) -> AnyView {
    let picture = markup("", draw);
    view! { <div class="drawing" tabindex="0" role="group" aria-label=label>{picture}</div> }.into_any()
}
