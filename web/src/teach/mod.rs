//! The teaching language, its allocators and the lessons.

mod allocations;
mod allocator;
mod controls;
mod editor;
mod lab;
mod lessons;
mod link;
mod prose;
mod run;
mod stepper;

use leptos::prelude::*;
use spillscope_core::view::drawing::Drawing;

use self::lab::Lab;
pub use self::lessons::start_course;
use crate::extend::Place;
use crate::shell::export::{lowered_mir, with_edits};
use crate::widgets::{Picture, item, live};
use crate::{Page, Panel, dom};

pub fn install(page: Page) {
    let lab = Lab::create(page);
    let is_open = Memo::new(move |_| page.settings.is_program.get());
    let while_open =
        move |draw: fn(&'static Lab) -> AnyView| move || is_open.get().then(|| draw(lab)).into_any();
    link::install(lab);
    lessons::install(page);
    page.add(Place::Banner, while_open(controls::view));
    page.add(Place::Subject, while_open(controls::subject));
    page.add(Place::Side, while_open(editor::view));
    page.add(Place::ExportMenu, while_open(exports));
    page.add_panel(Panel::Allocator, move || is_open.get(), move || allocator::view(lab));
    page.add_panel(Panel::Run, move || is_open.get(), move || run::view(lab));
}

fn exports(lab: &'static Lab) -> AnyView {
    let program = item("", "Program", "The text in the editor", move || {
        lab.page.work().files.iter().for_each(|file| dom::download(&file.name, "text/plain", &file.text))
    });
    let lowered = lab.current.get().filter(|_| !lab.page.is_stale.get()).map(|current| {
        let functions: Vec<_> = current.shown.iter().map(|shown| shown.0.clone()).collect();
        lowered_mir(lab.page, move || Some(with_edits(lab.page, current.listing.output(), functions.clone())))
    });
    (lowered, program).into_any()
}

/// A picture, which may be larger than its place and must then scroll by keyboard.
fn drawing(label: &'static str, draw: impl Fn() -> Option<Drawing> + 'static) -> AnyView {
    let picture = live(move || {
        Vec::from_iter(draw().map(|drawing| view! { <Picture drawing class="teach-picture" /> }.into_any()))
    });
    view! { <div class="drawing" tabindex="0" role="group" aria-label=label>{picture}</div> }.into_any()
}
