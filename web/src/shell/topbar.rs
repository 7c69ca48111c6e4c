//! The top bar: where input comes from, what is shown, and where results go.

use leptos::prelude::*;

use super::{export, input, keys, share, subject};
use crate::extend::Place;
use crate::widgets::{boxed, button, field, heading, item, live, menu, text, toggle};
use crate::{Mode, Page, examples, saved};

const THEME_KEY: &str = "spillscope.theme";

pub fn view(page: Page) -> AnyView {
    let reads_files = move || !page.settings.is_program.get();
    let edit = move || {
        toggle(
            "Edit",
            "Edit the input as text",
            move || page.editing.get(),
            move || page.editing.update(|on| *on = !*on),
        )
    };
    let sources = vec![
        menu("examples-button", || "Examples".to_owned(), move || examples_menu(page)),
        input::open_button(page),
        live(move || reads_files().then(edit).into_iter().collect()),
        page.parts(Place::Sources),
    ];
    let subject = vec![
        live(move || {
            if reads_files() {
                vec![subject::function_menu(page), subject::target_menu(page)]
            } else {
                Vec::new()
            }
        }),
        page.parts(Place::Subject),
    ];
    let outputs = vec![
        menu("share-button", || "Share".to_owned(), move || share::menu(page)),
        menu("export-button", || "Export".to_owned(), move || export::menu(page)),
        view_menu(page),
    ];
    let leave = move || match page.mode.get() {
        Mode::Normal => Vec::new(),
        Mode::Embed => vec![button("Open in a tab", "", move || share::open_in_tab(page))],
        Mode::Present => vec![button("Stop presenting", "", move || page.mode.set(Mode::Normal))],
    };
    view! {
        <header class="topbar">
            <h1>"spillscope"</h1>
            {vec![
                boxed("group sources", sources),
                boxed("group subject", subject),
                text("spacer", ""),
                boxed("group status", vec![page.parts(Place::Status)]),
                boxed("group outputs", outputs),
                live(leave),
            ]}
        </header>
    }
    .into_any()
}

fn examples_menu(page: Page) -> Vec<AnyView> {
    let mut parts = saved::recent::menu(page);
    let mut group = "";
    for example in examples::all() {
        if std::mem::replace(&mut group, example.group) != example.group {
            parts.push(heading(group));
        }
        parts.push(item("", example.title, example.description, move || examples::open(page, example.name)));
    }
    parts
}

fn view_menu(page: Page) -> AnyView {
    let storage = || window().local_storage().ok().flatten();
    let theme =
        RwSignal::new(storage().and_then(|storage| storage.get_item(THEME_KEY).ok()?).unwrap_or_default());
    Effect::new(move || {
        _ = document().document_element().map(|root| root.set_attribute("data-theme", &theme.get()))
    });
    let theme_switch = move |(label, value): (&str, &'static str)| {
        toggle(
            label,
            "",
            move || theme.get() == value,
            move || {
                theme.set(value.to_owned());
                storage().map(|storage| storage.set_item(THEME_KEY, value));
            },
        )
    };
    let fold_switch = move |(label, on): (&str, bool)| {
        toggle(label, "", move || page.settings.unfolded.get() == on, move || page.set_unfolded(on))
    };
    menu(
        "view-button",
        || "View".to_owned(),
        move || {
            vec![
                field(
                    "Theme",
                    boxed(
                        "segmented",
                        [("System", ""), ("Light", "light"), ("Dark", "dark")].map(theme_switch).into(),
                    ),
                ),
                field(
                    "Unchanged code",
                    boxed("segmented", [("Folded", false), ("Shown", true)].map(fold_switch).into()),
                ),
                item("", "Present", "Large type and less chrome, for a projector", move || {
                    page.mode.set(Mode::Present)
                }),
                heading("Keys"),
                keys::help(),
            ]
        },
    )
}
