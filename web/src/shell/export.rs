//! The Export menu.

use std::sync::Arc;

use leptos::prelude::*;
use spillscope_core::engine::{Origin, Shown, Sides};
use spillscope_core::view::{Side, counted};
use wasm_bindgen::JsCast;
use web_sys::{Element, SvgElement, XmlSerializer};

use crate::extend::Place;
use crate::reading::edit_key;
use crate::widgets::{heading, item};
use crate::{Page, Tone, dom};

/// The styles that decide how an SVG element looks.
const PAINT: &str = "fill fill-opacity stroke stroke-opacity stroke-width stroke-dasharray stroke-linecap stroke-linejoin \
    opacity visibility font-family font-size font-weight font-style text-anchor dominant-baseline";

pub fn menu(page: Page) -> Vec<AnyView> {
    let mut parts = Vec::new();
    let is_current = !page.is_stale.get();
    if let Some(original) = page.original.get().filter(|_| is_current) {
        // The dumps in a log are not files that llc can load, and a program has its own exports.
        if matches!(original.origin, Origin::Lowered(_) | Origin::Mir(Sides::Two))
            && !page.settings.is_program.get()
        {
            parts.push(lowered_mir(page, move || lowered_file(page)));
        }
    }
    // An edit that cannot be read has no trace.
    let traced =
        page.edit.get().map_or(page.original.get(), |edit| edit.shown.filter(|_| edit.unreadable.is_none()));
    if let Some(shown) = traced.filter(|_| is_current) {
        let name = format!("{}.trace.json", shown.trace.after.name());
        let download = move || dom::download(&name, "application/json", &shown.export());
        parts.push(item("", "Trace as JSON", "Every decision in this function, with its reason", download));
    }
    if let Some(edit) = page.edit.get() {
        let download = move || dom::download("edited function.mir", "text/plain", &edit.text);
        parts.push(item("", "Your edit", "The After pane as you typed it", download));
    }
    if let Some(view) = page.view.get().filter(|_| is_current) {
        let title = if view.shown.is_lone() { "Copy the listing" } else { "Copy the After pane" };
        parts.push(item("", title, "", move || {
            dom::copy(page, &view.copy(0..=view.rows.len().saturating_sub(1), Side::After))
        }));
    }
    parts.push(page.parts(Place::ExportMenu));

    let pictures =
        dom::find(".page").map(|root| dom::find_all(&root, "svg[data-picture]")).unwrap_or_default();
    parts.extend((!pictures.is_empty()).then(|| heading("Pictures on screen")));
    for picture in pictures {
        let name = format!("{}.svg", picture.get_attribute("data-picture").unwrap_or_default());
        let detail = picture.get_attribute("aria-label").unwrap_or_default();
        parts.push(item("", &name.clone(), &detail, move || {
            if let Some(svg) = standalone(&picture) {
                dom::download(&name, "image/svg+xml", &svg);
            }
        }));
    }
    parts
}

/// The menu's item that downloads the text that `make` gives.
pub fn lowered_mir(page: Page, make: impl Fn() -> Option<String> + 'static) -> AnyView {
    item("", "Lowered MIR", "A .mir file that llc can go on from", move || {
        let name = page.work().files.first().map(|file| file.name.clone()).unwrap_or_default();
        if let Some(text) = make() {
            dom::download(&format!("{}.lowered.mir", name.trim_end_matches(".mir")), "text/plain", &text);
        }
    })
}

/// The whole file if it is ours to lower, and otherwise the one function with its module's IR.
fn lowered_file(page: Page) -> Option<String> {
    let document = page.document.read_untracked();
    let Some(document) = document.as_ref().filter(|document| document.is_ours_to_lower()) else {
        let original = page.original.get_untracked()?;
        return Some(with_edits(page, original.to_mir(), [original.0]));
    };
    let lowered = document.lower().inspect_err(|error| page.notify(Tone::Bad, error.to_string())).ok()?;
    if let Some((name, error)) = lowered.errors.first() {
        let count = counted(lowered.errors.len(), "function");
        let message =
            format!("The download leaves {count} as in the input, under a comment. In {name}, {error}");
        page.notify(Tone::Warn, message);
    }
    let edits = page.settings.edits.get_untracked();
    let is_edited = |name: &str| edits.keys().any(|key| key.starts_with(name));
    let edited = (0..document.names.len()).filter(|&index| is_edited(&document.names[index]));
    Some(with_edits(
        page,
        lowered.output,
        edited.filter_map(|index| document.lower_function(index).ok().map(Arc::new)),
    ))
}

/// `file`, with the user's edit in place of each of `functions` that has one.
pub fn with_edits(page: Page, mut file: String, functions: impl IntoIterator<Item = Arc<Shown>>) -> String {
    let edits = page.settings.edits.get_untracked();
    for shown in functions {
        let Some(edit) = edits.get(&edit_key(&shown)) else { continue };
        let lowered = shown.trace.after.to_string();
        match file.find(&lowered) {
            Some(start) => {
                file.replace_range(start..start + lowered.len(), &format!("{}\n", edit.trim_end()))
            }
            None => {
                let name = shown.trace.after.name();
                page.notify(
                    Tone::Warn,
                    format!("The download leaves out your edit of {name}. Export, Your edit has it."),
                );
            }
        }
    }
    file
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
