//! One line for a first visit, and three ways on from it.

use leptos::prelude::*;

use crate::widgets::{boxed, button, item, menu, paragraph, text};
use crate::{Page, dom, examples, teach};

/// How to get an input of one kind.
#[derive(Clone, Copy)]
struct Way {
    title: &'static str,
    advice: &'static str,
    command: &'static str,
    example: &'static str,
}

const WAYS: [Way; 2] = [
    Way {
        title: "Find the spills in my code",
        advice: "Have your compiler write assembly with debug info, and open that with its source.",
        command: "clang -O2 -g -S k.c",
        example: "variables",
    },
    Way {
        title: "Check a compiler pass",
        advice: "Open a log of all passes, or the MIR from before and after one.",
        command: "llc k.ll -print-after-all 2> k.log",
        example: "passes",
    },
];

#[component]
pub fn Introduction(page: Page) -> impl IntoView {
    let is_shown = move || page.is_first_visit.get() && page.opened_count.get() == 1;
    let way = move |way: Way| menu("outlined", move || way.title.to_owned(), move || steps(page, way));
    view! {
        <Show when=is_shown>
            <section class="introduction" aria-label="Introduction">
                <p>
                    <strong>"A spill"</strong>
                    " parks a value elsewhere when a compiler runs out of registers. Each colour is one."
                </p>
                {button("Learn how it works", "outlined", move || teach::start_course(page))}
                {WAYS.map(way)}
                {button("Dismiss", "muted", move || page.is_first_visit.set(false))}
            </section>
        </Show>
    }
}

fn steps(page: Page, way: Way) -> Vec<AnyView> {
    let copy = button("Copy", "outlined", move || dom::copy(page, way.command));
    vec![
        paragraph("", way.advice),
        boxed("field", vec![text("mono", way.command), copy]),
        item("", "Open a file…", "Or drop or paste it. Nothing is uploaded.", super::choose_files),
        item("", "See an example first", "", move || examples::open(page, way.example)),
    ]
}
