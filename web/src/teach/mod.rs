//! The teaching language, its allocators and the lessons.

mod allocator;
mod controls;
mod editor;
mod hand_in;
mod lab;
mod lessons;
mod liveness;
mod prose;
mod rewritten;
mod run;
mod stepper;

use leptos::prelude::*;
use spillscope_core::view::drawing::Drawing;
use spillscope_worker::questions::exports::{AskDownload, AskExports};

use self::lab::Lab;
pub use self::lessons::start_course;
use crate::extend::Place;
use crate::shell::export::download;
use crate::widgets::{Picture, item, live};
use crate::{Answer, Page, Panel};

pub fn install(page: Page) {
    let lab = Lab::new(page);
    let is_open = Memo::new(move |_| page.settings.is_program.get());
    let while_open = move |draw: fn(Lab) -> AnyView| move || is_open.get().then(|| draw(lab)).into_any();
    let shows_solution = Memo::new(move |_| is_open.get() && !page.settings.hides_solution.get());
    let with_solution =
        move |draw: fn(Lab) -> AnyView| move || shows_solution.get().then(|| draw(lab)).into_any();
    lessons::install(page);
    page.add(Place::Banner, with_solution(controls::view));
    page.add(Place::Subject, with_solution(controls::subject));
    page.add(Place::Side, while_open(editor::view));
    page.add(Place::Side, while_open(hand_in::view));
    page.add(Place::ExportMenu, while_open(exports));
    page.add_panel(Panel::Allocator, move || is_open.get(), move || allocator::view(lab));
    let has_code = Memo::new(move |_| is_open.get() && !lab.is_bare());
    page.add_panel(Panel::Liveness, move || has_code.get(), move || liveness::view(lab));
    page.add_panel(Panel::Rewritten, move || has_code.get(), move || rewritten::view(lab));
    page.add_panel(Panel::Run, move || has_code.get(), move || run::view(lab));
}

fn exports(lab: Lab) -> AnyView {
    let offer = move |label, hint, what| item("", label, hint, move || download(lab.page, what));
    let exports = lab.page.watch(|| Some(AskExports));
    live(move || {
        let mut items = vec![offer("Program", "The text in the editor", AskDownload::Input)];
        if exports.get().is_some_and(|exports| exports.has_assembly) {
            items.push(offer("Assembly", "The allocated program, without your edits", AskDownload::Assembly));
        }
        items
    })
}

fn drawing(label: &'static str, answer: Answer<Drawing>) -> AnyView {
    scrolled_picture(label, move || answer.get().as_deref().cloned())
}

/// A picture, which may be larger than its place and must then scroll by keyboard.
fn scrolled_picture(label: &'static str, drawing: impl Fn() -> Option<Drawing> + 'static) -> AnyView {
    let picture = live(move || {
        Vec::from_iter(
            drawing().map(|drawing| view! { <Picture drawing class="teach-picture" /> }.into_any()),
        )
    });
    view! { <div class="drawing" tabindex="0" role="group" aria-label=label>{picture}</div> }.into_any()
}
