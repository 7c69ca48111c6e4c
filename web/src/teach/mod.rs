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
use crate::extend::Place;
use crate::shell::export::lowered_mir;
use crate::widgets::{item, markup};
use crate::{Page, dom};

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
    page.add(Place::ExportMenu, while_open(exports));
    page.add_tab(allocator::TAB, move || is_open.get(), move || allocator::view(lab));
    page.add_tab("Run", move || is_open.get(), move || run::view(lab));
}

fn exports(lab: &'static Lab) -> AnyView {
    let program = item("", "Program", "The text in the editor", move || {
        lab.page.work().files.iter().for_each(|file| dom::download(&file.name, "text/plain", &file.text))
    });
    let lowered =
        lab.current.get().map(|current| lowered_mir(lab.page, move || Some(current.listing.output())));
    (lowered, program).into_any()
}

/// A picture, which may be larger than its place and must then scroll by keyboard.
fn drawing(label: &'static str, draw: impl Fn() -> String + 'static) -> AnyView {
    let picture = markup("", draw);
    view! { <div class="drawing" tabindex="0" role="group" aria-label=label>{picture}</div> }.into_any()
}
