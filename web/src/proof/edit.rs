//! Editing the After pane. An edit is kept with the settings, so it survives a reload and a look at
//! something else.

use leptos::prelude::*;
use spillscope_core::engine::Shown;
use spillscope_core::view::Side;

use super::Proof;
use crate::Page;
use crate::extend::Place;
use crate::reading::edit_key;
use crate::widgets::{Editor, LineMark, boxed, button, fresh, live, mir_colours, paragraph, toggle};

pub fn install(proof: Proof) {
    let (page, is_open) = (proof.page, RwSignal::new(false));
    Effect::new(move || {
        page.original.track();
        is_open.set(false);
    });
    let is_offered = Memo::new(move |_| proof.subject.get().is_some_and(|shown| !shown.is_lone()));
    page.add(Place::AfterHeader, move || is_offered.get().then(|| controls(page, is_open)).into_any());
    page.add(Place::OverPanes, move || {
        fresh(move || is_open.get().then(|| untrack(|| pane(proof))).flatten().into_iter().collect())
    });
}

fn controls(page: Page, is_open: RwSignal<bool>) -> AnyView {
    let revert = move || {
        is_open.set(false);
        page.edit_after(None);
    };
    let edited = live(move || page.edit.read().iter().map(|_| button("Revert", "", revert)).collect());
    let hint = "Change the lowered code and get a verdict on it";
    let switch =
        toggle("Edit this pane", hint, move || is_open.get(), move || is_open.update(|open| *open = !*open));
    boxed("after-edit", vec![edited, switch])
}

fn pane(proof: Proof) -> Option<AnyView> {
    let (page, original) = (proof.page, proof.page.original.get()?);
    let text = page.edit.get().map_or_else(|| original.trace.after.to_string().into(), |edit| edit.text);
    let caret = proof.unreadable.get().map(|error| error.line).or_else(|| selected_line(page, &text));
    let first_finding =
        move || proof.report.get().filter(|_| page.edit.read().is_some())?.findings.first().cloned();
    let blamed = move || {
        let finding = first_finding()?;
        let site = finding.destroyed_by.or(finding.instruction).filter(|site| site.side == Side::After)?;
        Some(LineMark::fault(site.line, &finding.message))
    };
    let marks = Signal::derive(move || {
        Vec::from_iter(proof.unreadable.get().as_ref().map(LineMark::error).or_else(blamed))
    });
    let remark = move || {
        let unreadable = proof.unreadable.get().map(|error| format!("Cannot read {error}"));
        let message = unreadable.or_else(|| Some(first_finding()?.message));
        message.iter().map(|message| paragraph("remark", message)).collect()
    };
    let editor = view! {
        <Editor
            label="After"
            history=format!("{} {}", page.opened_count.get(), edit_key(&original))
            text
            colours=mir_colours
            marks
            caret=Signal::stored(caret.or(Some(1)))
            on_change=Callback::new(move |text| page.edit_after(Some(text)))
        />
    };
    Some(boxed("over-after", vec![editor.into_any(), live(remark)]))
}

/// The line of `text` that has the selected row, or the nearest instruction below it.
fn selected_line(page: Page, text: &str) -> Option<u32> {
    let (view, lines) = (page.view.get()?, Shown::lines_of_edit(text).ok()?);
    let above = view.rows.iter().take(page.settings.selected.get().unwrap_or(0));
    lines.get(above.filter_map(|row| row.instruction(Side::After)).count()).or(lines.last()).copied()
}
