//! The Export menu.

use leptos::prelude::*;
use spillscope_core::view::Side;
use spillscope_worker::Bulk;
use spillscope_worker::questions::exports::{AskCopy, AskDownload, AskExports, Exports};
use wasm_bindgen::JsCast;
use web_sys::{Element, SvgElement, XmlSerializer};

use crate::extend::Place;
use crate::widgets::{heading, item};
use crate::{Page, Tone, dom};

/// The styles that decide how an SVG element looks.
const PAINT: &str = "fill fill-opacity stroke stroke-opacity stroke-width stroke-dasharray stroke-linecap stroke-linejoin \
    opacity visibility font-family font-size font-weight font-style text-anchor dominant-baseline";

pub fn menu(page: Page) -> Vec<AnyView> {
    let mut parts =
        vec![page.draw(|| AskExports, move |exports| texts(page, exports)), page.parts(Place::ExportMenu)];

    let pictures =
        dom::find(".page").map(|root| dom::find_all(&root, "svg[data-picture]")).unwrap_or_default();
    parts.extend((!pictures.is_empty()).then(|| heading("Pictures on screen")));
    for picture in pictures {
        let name = format!("{}.svg", picture.get_attribute("data-picture").unwrap_or_default());
        let detail = picture.get_attribute("aria-label").unwrap_or_default();
        parts.push(item("", &name.clone(), &detail, move || {
            if let Some(svg) = standalone(&picture) {
                dom::download(&name, "image/svg+xml", &Bulk::new(svg));
            }
        }));
    }
    parts
}

fn texts(page: Page, exports: &Exports) -> Vec<AnyView> {
    let is_edited = page.outline.is(|outline| outline.edit.is_some());
    let offers = [
        (exports.has_lowered, "Lowered MIR", "A .mir file that llc can go on from", AskDownload::Lowered),
        (
            exports.has_trace,
            "Trace as JSON",
            "Every decision in this function, with its reason",
            AskDownload::Trace,
        ),
        (is_edited, "Your edit", "The After pane as you typed it", AskDownload::Edit),
    ];
    let offered = offers.into_iter().filter(|(is_offered, ..)| *is_offered);
    let mut parts: Vec<_> = offered
        .map(|(_, title, detail, what)| item("", title, detail, move || download(page, what)))
        .collect();
    if let Some(panes) = page.panes.get()
        && !page.is_stale.get()
    {
        let title = if panes.is_lone { "Copy the listing" } else { "Copy the After pane" };
        parts.push(item("", title, "", move || copy(page, AskCopy(0, usize::MAX, Side::After))));
    }
    parts
}

pub fn download(page: Page, what: AskDownload) {
    page.ask(what, move |download| {
        download.notices.into_iter().for_each(|(tone, message)| page.notify(tone, message));
        if let Some((file, media_type)) = download.file {
            dom::download(&file.name, &media_type, &file.content);
        }
    });
}

/// Rows that are too long for the clipboard are downloaded.
pub fn copy(page: Page, rows: AskCopy) {
    page.ask(rows, move |text| match text.short() {
        Some(text) => dom::copy(page, text),
        None => {
            dom::download("rows.txt", "text/plain", &text);
            page.notify(
                Tone::Current,
                "That is a long text, so it was saved as rows.txt and not copied.".to_owned(),
            );
        }
    });
}

/// The picture with the page's styles written into it, so that it looks the same on a slide.
fn standalone(picture: &Element) -> Option<String> {
    let computed = |element: &Element| window().get_computed_style(element).ok()?;
    let copy: SvgElement = picture.clone_node_with_deep(true).ok()?.unchecked_into();
    for (original, copied) in dom::find_all(picture, "*").iter().zip(dom::find_all(&copy, "*")) {
        let (from, to) = (computed(original)?, copied.unchecked_ref::<SvgElement>().style());
        for property in PAINT.split(' ') {
            to.set_property(property, &from.get_property_value(property).ok()?).ok()?;
        }
    }
    let bounds = picture.get_bounding_client_rect();
    let paper = computed(&document().body()?.into())?.get_property_value("background-color").ok()?;
    copy.set_attribute("width", &(bounds.width() as u32).to_string()).ok()?;
    copy.set_attribute("height", &(bounds.height() as u32).to_string()).ok()?;
    copy.set_attribute("style", &format!("background:{paper}")).ok()?;
    let svg = XmlSerializer::new().ok()?.serialize_to_string(&copy).ok()?;
    // XML has no way to write these.
    Some(svg.replace(|c: char| c.is_control() && !c.is_ascii_whitespace(), "\u{fffd}"))
}
