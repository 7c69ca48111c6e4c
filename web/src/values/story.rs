//! Under Why: what became of a value, our reading of the cause, its competitors, and its way through a log.

use leptos::prelude::*;
use spillscope_worker::questions::values::{AskRowValues, Rival, Story, StoryStage};
use spillscope_worker::{Destination, Phrase};

use crate::Page;
use crate::extend::Place;
use crate::widgets::{boxed, live, paragraph, prose, spans, text};

pub(super) fn install(page: Page) {
    let answer = page.story;
    for (place, leads) in [(Place::InspectorLead, true), (Place::Inspector, false)] {
        page.add(place, move || {
            live(move || {
                let told = answer.get().filter(|told| told.leads == leads);
                told.iter().map(|told| story(page, told)).collect()
            })
        });
    }
    page.add(Place::Inspector, move || {
        page.draw(|| AskRowValues, move |lists| vec![boxed("row-values muted", spans(page, lists))])
    });
}

fn story(page: Page, story: &Story) -> AnyView {
    let mut parts = vec![boxed("sentence", prose(page, &story.sentence))];
    parts.extend(story.caveat.iter().map(|caveat| paragraph("warn", caveat)));
    if !story.reading.is_empty() {
        let mut reading = vec![text("muted", "Our reading, not LLVM’s own log: ")];
        reading.extend(prose(page, &story.reading));
        parts.push(boxed(if story.is_avoidable { "reading avoidable" } else { "reading" }, reading));
    }
    parts.push(paragraph("muted", &story.facts));
    if !story.rivals.is_empty() {
        parts.push(rivals(page, story));
    }
    if !story.stages.is_empty() {
        let stages = story.stages.iter().map(|each| stage(page, each)).collect_view();
        parts.push(view! { <ol class="value-stages">{stages}</ol> }.into_any());
    }
    boxed("story", parts)
}

fn rivals(page: Page, story: &Story) -> AnyView {
    let row = |Rival { link, weight, place, has_register, is_own }| {
        view! {
            <tr aria-current=if is_own { "true" } else { "false" }>
                <td>{prose(page, &[link])}</td>
                <td class="number">{weight}</td>
                <td class=if has_register { "mono" } else { "mono warn" }>{place}</td>
            </tr>
        }
    };
    view! {
        <details class="rivals">
            <summary>{story.contest.clone()}</summary>
            <table>
                <thead><tr><th>"Value"</th><th class="number">"Weighted uses"</th><th>"There in"</th></tr></thead>
                <tbody>{story.rivals.iter().cloned().map(row).collect_view()}</tbody>
            </table>
        </details>
    }
    .into_any()
}

fn stage(page: Page, stage: &StoryStage) -> AnyView {
    let link = Phrase::Link(Destination::ValueInPass(stage.pass, stage.slot), stage.pass_name.clone());
    view! { <li aria-current=stage.is_current.to_string()>{prose(page, &[link])}" "{prose(page, &stage.event)}</li> }
        .into_any()
}
