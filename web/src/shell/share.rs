//! Links: making them, and starting the page from its address.

use leptos::prelude::*;
use spillscope_core::view::work::Work;
use spillscope_worker::questions::exports::{AskDownload, AskLink};
use wasm_bindgen::JsValue;

use crate::widgets::{boxed, button, heading, item, paragraph};
use crate::{Mode, Page, Provenance, Tone, dom, examples, saved};

pub fn start(page: Page) {
    let search = window().location().search().unwrap_or_default();
    let asks = |mode| search.split(['?', '&', '=']).any(|word| word == mode);
    if asks("embed") {
        page.mode.set(Mode::Embed);
    } else {
        if asks("present") {
            page.mode.set(Mode::Present);
        }
        saved::keep(page);
    }
    Effect::new(move || {
        document().set_title(&format!("{} · spillscope", page.title()));
    });
    let report = move |error| page.notify(Tone::Bad, error);
    dom::listen(&window(), "hashchange", move |_: web_sys::Event| _ = open_address(page).map_err(report));
    let opened = open_address(page);
    match opened {
        Ok(true) => {}
        _ if super::handover::open(page) => {}
        _ if asks("embed") => page.open(examples::first()),
        _ => saved::restore(page),
    }
    _ = opened.map_err(report);
}

/// Opens what the address's fragment holds, and says whether there was anything.
fn open_address(page: Page) -> Result<bool, String> {
    let hash = window().location().hash().unwrap_or_default();
    let Some(fragment) = hash.strip_prefix('#') else { return Ok(false) };
    // From here the work is saved as it changes, and a reload must not go back to the link.
    if page.mode.get_untracked() != Mode::Embed {
        let address = base() + &window().location().search().unwrap_or_default();
        _ = window()
            .history()
            .and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&address)));
    }
    match fragment.strip_prefix("example=") {
        Some(name) => examples::open(page, examples::find(name)?.name),
        None => page
            .open_as(Work::from_fragment(fragment).map_err(|error| error.to_string())?, Provenance::Opened),
    }
    Ok(true)
}

fn base() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split(['?', '#']).next().unwrap_or_default().to_owned()
}

pub fn menu(page: Page) -> Vec<AnyView> {
    let link = move |link: &Result<String, String>| match link {
        Ok(fragment) => {
            let frame = format!(
                r#"<iframe src="{}?embed#{fragment}" title="spillscope" width="100%" height="560"></iframe>"#,
                base().replace('&', "&amp;").replace('"', "&quot;")
            );
            vec![
                heading("Link"),
                copyable(page, "Link", format!("{}#{fragment}", base())),
                paragraph(
                    "muted",
                    "The link itself holds the input, the settings and your place. Nothing is uploaded.",
                ),
                heading("Embed"),
                copyable(page, "Embed code", frame),
            ]
        }
        Err(error) => vec![paragraph("", &format!("{error} Send it as a file instead."))],
    };
    let save = move || super::export::download(page, AskDownload::Work);
    vec![
        page.draw(|| AskLink, link),
        item("", "Save as a file", "Whoever opens it here sees what you see", save),
    ]
}

fn copyable(page: Page, label: &'static str, text: String) -> AnyView {
    let field =
        view! { <input type="text" class="mono spacer" readonly aria-label=label value=text.clone() /> };
    let copy = button("Copy", "outlined", move || dom::copy(page, &text));
    boxed("field", vec![field.into_any(), copy])
}

pub fn open_in_tab(page: Page) {
    page.ask(AskLink, move |link| match link {
        Ok(fragment) => _ = window().open_with_url_and_target(&format!("{}#{fragment}", base()), "_blank"),
        Err(error) => page.notify(Tone::Bad, error),
    });
}
