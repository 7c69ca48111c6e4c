//! Editing the After pane. An edit is the function's whole text, kept with the settings under a
//! key for the lowering that it changes, so it survives a reload and a look at something else.

use std::collections::BTreeMap;

use leptos::prelude::*;
use spillscope_core::engine::Shown;
use spillscope_core::view::Side;
use spillscope_core::view::work::Excerpt;

use super::Proof;
use crate::extend::Place;
use crate::widgets::{boxed, button, editor, fresh, live, paragraph, toggle};
use crate::{Choice, Provenance, Shared, background, dom};

/// A long function is read again only when typing pauses.
const PAUSE_MILLISECONDS: i32 = 200;
const SHORT_TEXT_BYTES: usize = 100_000;

#[derive(Clone, Copy)]
struct Editing {
    proof: Proof,
    stored: Choice,
    is_open: RwSignal<bool>,
    /// The edit of the function on screen.
    text: Memo<Option<String>>,
}

pub fn install(proof: Proof) {
    let (page, stored) = (proof.page, proof.page.choice("edits"));
    let text = Memo::new(move |_| edits(&stored.get()?).remove(&key(&*page.original.get()?)));
    let editing = Editing { proof, stored, is_open: RwSignal::new(false), text };
    Effect::new(move || {
        page.original.track();
        editing.is_open.set(false);
    });
    Effect::new(move || {
        let (original, typed) = (page.original.get(), text.get());
        if typed.as_ref().is_none_or(|typed| typed.len() < SHORT_TEXT_BYTES) {
            return editing.apply(original, typed);
        }
        background::spawn(async move {
            dom::sleep(PAUSE_MILLISECONDS).await;
            editing.apply(original, typed);
        });
    });
    let is_offered = Memo::new(move |_| proof.subject.get().is_some_and(|shown| !shown.is_lone()));
    page.add(Place::AfterHeader, move || is_offered.get().then(|| editing.controls()).into_any());
    page.add(Place::OverPanes, move || fresh(move || editing.pane().into_iter().collect()));
}

fn edits(stored: &str) -> BTreeMap<String, String> {
    serde_json::from_str(stored).unwrap_or_default()
}

/// Links carry this, so the hash is FNV-1a and not the standard library's, which may change.
fn key(shown: &Shown) -> String {
    let bytes = shown.trace.before.instructions().flat_map(|(_, instruction)| instruction.text().bytes());
    let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let settings = shown.settings();
    let passes: String = shown.passes().iter().map(|pass| pass.name).collect();
    let strategy = settings.strategy.as_deref().unwrap_or_default();
    format!(
        "{} {hash:x} {}{} {passes} {strategy}",
        shown.trace.before.name(),
        settings.cpu.value,
        settings.features
    )
}

impl Editing {
    /// Puts the edit in the panes. While the text cannot be read, they keep the last that could.
    fn apply(self, original: Option<Shared<Shown>>, typed: Option<String>) {
        let Proof { page, edit, .. } = self.proof;
        let edited = original.zip(typed).map(|(original, typed)| original.edited(&typed).map(Shared::new));
        let was_shown =
            edit.get_untracked().is_some() && edit.get_untracked() == page.replacement.get_untracked();
        self.proof.unreadable.set(edited.as_ref().and_then(|edited| edited.as_ref().err().cloned()));
        match edited {
            Some(Ok(edited)) => {
                page.step.clear();
                if self.is_open.get_untracked() {
                    page.selected.clear();
                }
                page.replacement.set(Some(edited.clone()));
                edit.set(Some(edited));
            }
            Some(Err(_)) if was_shown => {}
            _ => {
                edit.set(None);
                if was_shown {
                    page.replacement.set(None);
                }
            }
        }
    }

    fn store(self, text: Option<String>) {
        let page = self.proof.page;
        let Some(original) = page.original.get_untracked() else { return };
        let mut all = edits(&untrack(|| self.stored.get()).unwrap_or_default());
        match text {
            Some(text) => all.insert(key(&original), text),
            None => all.remove(&key(&original)),
        };
        page.provenance.set(Provenance::Typed);
        self.stored.set_or_clear(serde_json::to_string(&all).ok().filter(|_| !all.is_empty()));
    }

    fn controls(self) -> AnyView {
        let revert = move || {
            self.is_open.set(false);
            self.store(None);
        };
        let edited = live(move || {
            self.text.with(Option::is_some).then(|| button("Revert", "", revert)).into_iter().collect()
        });
        let hint = "Change the lowered code and get a verdict on it";
        boxed(
            "after-edit",
            vec![
                edited,
                toggle(
                    "Edit this pane",
                    hint,
                    move || self.is_open.get(),
                    move || self.is_open.update(|open| *open = !*open),
                ),
            ],
        )
    }

    fn pane(self) -> Option<AnyView> {
        let Proof { page, report, .. } = self.proof;
        let original = self.is_open.get().then(|| page.original.get_untracked())??;
        let text = self.text.get_untracked().unwrap_or_else(|| {
            let mut text = String::new();
            original.trace.after.print(&mut text);
            text
        });
        let caret = untrack(|| {
            self.proof.unreadable.get().map(|error| error.line).or_else(|| self.selected_line(&text))
        })
        .unwrap_or(1);
        let excerpt = Excerpt::around(text.into(), caret);
        let (start, lines) = (excerpt.text().to_owned(), (excerpt.first_line, caret));
        let first_finding =
            move || report.get().filter(|_| self.proof.edit.read().is_some())?.findings.first().cloned();
        let fault = Signal::derive(move || {
            let blamed = || first_finding().and_then(|it| it.destroyed_by.or(it.instruction));
            let blamed = || blamed().filter(|site| site.side == Side::After);
            self.proof.unreadable.get().map(|error| error.line).or_else(|| Some(blamed()?.line))
        });
        let remark = move || {
            let message = self
                .proof
                .unreadable
                .get()
                .map(|error| format!("Cannot read {error}"))
                .or_else(|| Some(first_finding()?.message));
            message.iter().map(|message| paragraph("remark", message)).collect()
        };
        let editor = editor(
            "After",
            &start,
            lines,
            fault,
            Box::new(move |typed| self.store(Some(excerpt.replaced(&typed)))),
        );
        Some(boxed("over-after", vec![editor, live(remark)]))
    }

    /// The line of `text` that has the selected row, or the nearest instruction below it.
    fn selected_line(self, text: &str) -> Option<u32> {
        let (view, lines) = (self.proof.page.view.get()?, Shown::lines_of_edit(text).ok()?);
        let above = view.rows.iter().take(self.proof.page.selected.number().unwrap_or(0));
        lines.get(above.filter_map(|row| row.instruction(Side::After)).count()).or(lines.last()).copied()
    }
}
