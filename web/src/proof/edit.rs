//! Editing the After pane. An edit is kept with the settings, so it survives a reload and a look at
//! something else.

use leptos::prelude::*;
use spillscope_core::view::Side;
use spillscope_worker::Bulk;
use spillscope_worker::questions::editing::{AfterText, AskAfterText};

use super::Proof;
use crate::extend::Place;
use crate::widgets::{Editor, LineMark, boxed, button, fresh, live, mir_colours, paragraph, toggle};
use crate::{Shared, Tone};

/// What the editor started with, while it is open.
type Editing = RwSignal<Option<Shared<AfterText>>>;

pub fn install(proof: Proof) {
    let (page, editing) = (proof.page, Editing::new(None));
    Effect::new(move || {
        page.revision.track();
        editing.set(None);
    });
    let is_offered = Memo::new(move |_| proof.checking.is(|checking| checking.is_editable));
    page.add(Place::AfterHeader, move || is_offered.get().then(|| controls(proof, editing)).into_any());
    page.add(Place::OverPanes, move || {
        fresh(move || editing.get().iter().map(|start| untrack(|| pane(proof, start))).collect())
    });
}

fn controls(proof: Proof, editing: Editing) -> AnyView {
    let page = proof.page;
    let key = Memo::new(move |_| page.outline.get()?.edit.clone());
    let revert = move |key: String| {
        button("Revert", "", move || {
            editing.set(None);
            page.edit_after(key.clone(), None);
        })
    };
    let open_or_close = move || {
        if editing.read_untracked().is_some() {
            return editing.set(None);
        }
        let revision = page.revision.get_untracked();
        page.ask(AskAfterText, move |start| match start {
            _ if revision != page.revision.get_untracked() => {}
            Ok(start) => editing.set(Some(Shared::new(start))),
            Err(why) => page.notify(Tone::Warn, why),
        });
    };
    let hint = "Change the lowered code and get a verdict on it";
    let switch = toggle("Edit this pane", hint, move || editing.read().is_some(), open_or_close);
    boxed("after-edit", vec![live(move || key.get().into_iter().map(revert).collect()), switch])
}

fn pane(proof: Proof, start: &AfterText) -> AnyView {
    let (page, key) = (proof.page, start.key.clone());
    // Its message, and the line of the After pane that it blames.
    let first_finding = move || {
        if !proof.is_edited() {
            return None;
        }
        let checking = proof.checking.get()?;
        let finding = checking.judgement.as_ref()?.findings.first()?;
        let site = finding.destroyed_by.as_ref().or(finding.instruction.as_ref());
        Some((finding.message.clone(), site.filter(|site| site.side == Side::After).map(|site| site.line)))
    };
    let blamed = move || first_finding().and_then(|(message, line)| Some(LineMark::fault(line?, &message)));
    let marks = Signal::derive(move || {
        Vec::from_iter(proof.unreadable().as_ref().map(LineMark::error).or_else(blamed))
    });
    let remark = move || {
        let unreadable = proof.unreadable().map(|error| format!("Cannot read {error}"));
        unreadable
            .or_else(|| Some(first_finding()?.0))
            .iter()
            .map(|message| paragraph("remark", message))
            .collect()
    };
    let changed = move |text: Bulk| match text {
        Bulk::Short(text) => page.edit_after(key.clone(), Some(text)),
        Bulk::Long(_) => {
            let limit = Bulk::LONGEST_SHORT >> 20;
            page.notify(
                Tone::Bad,
                format!("An edit of this pane over {limit} MB is neither checked nor kept."),
            )
        }
    };
    let editor = view! {
        <Editor
            label="After"
            history=format!("{} {}", page.opened_count.get(), start.key)
            text=Bulk::new(start.text.clone())
            colours=mir_colours
            marks
            caret=Signal::stored(Some(start.caret))
            on_change=Callback::new(changed)
        />
    };
    boxed("over-after", vec![editor.into_any(), live(remark)])
}
