//! The program's editor: a transparent text area over coloured text, with the live sets beside it.

use leptos::html::Textarea;
use leptos::prelude::*;
use spillscope_core::teach::{Annotations, ValueClass};
use spillscope_draw::teach::{self, SourceLine};
use web_sys::{HtmlTextAreaElement, KeyboardEvent, MouseEvent};

use super::lab::Lab;
use crate::widgets::{boxed, heading, live, markup, paragraph, text, toggle};

/// As `.program-text` is styled.
const LINE_HEIGHT: i32 = 20;
/// Lines are drawn from a multiple of this on, so that most scrolling only moves them.
const STRIDE: usize = 8;

pub fn view(lab: &'static Lab) -> AnyView {
    let annotations = Memo::new(move |_| {
        lab.compiled
            .get()
            .filter(|_| lab.is_fresh.get())
            .map(|compiled| Annotations::new(&compiled))
            .unwrap_or_default()
    });
    let caret = RwSignal::new(None::<u32>);
    let footer = move || match (lab.error.get(), caret.get()) {
        (Some(error), _) => vec![view! { <p class="bad" role="alert">{error.to_string()}</p> }.into_any()],
        (None, Some(line)) => {
            annotations.read().describe(line).iter().map(|sets| paragraph("muted", sets)).collect()
        }
        (None, None) => Vec::new(),
    };
    let sets = boxed("set-headings label", vec![text("", "live in"), text("", "live out")]);
    let hidden = lab.hides_live_sets;
    let switch = toggle(
        "Live sets",
        "Show what is live around each line",
        move || !hidden.is_on(),
        move || hidden.toggle(),
    );
    let header = boxed("pane-header", vec![heading("Program"), switch, sets]);
    boxed(
        "side program",
        vec![header, untrack(|| area(lab, annotations, caret)), boxed("program-footer", vec![live(footer)])],
    )
}

fn area(lab: &'static Lab, annotations: Memo<Annotations>, caret: RwSignal<Option<u32>>) -> AnyView {
    let (node, scrolled) = (NodeRef::<Textarea>::new(), RwSignal::new((0, 0)));
    // Setting the value would lose the caret and the undo history, so it is done only for other text.
    Effect::new(move || {
        let (Some(area), Some(source)) = (node.get(), lab.source.get()) else { return };
        if area.value() != *source {
            area.set_value(&source);
        }
    });
    Effect::new(move || {
        // The editor follows the student's steps, and stays put while the slider moves.
        let stepped = lab.step_line.get().filter(|_| lab.decision.is_on() || lab.edge.is_on());
        let (Some(area), Some(line)) = (node.get(), stepped) else { return };
        let top = (line as i32 - 1) * LINE_HEIGHT;
        if document().active_element().as_ref() != Some(&area)
            && !(0..area.client_height() - LINE_HEIGHT).contains(&(top - area.scroll_top()))
        {
            area.set_scroll_top(top - area.client_height() / 2);
        }
    });

    let follow_caret = move || {
        let line = node.get_untracked().map(|area| caret_line(&area));
        if caret.get_untracked() != line {
            caret.set(line);
            line.into_iter().for_each(|line| lab.reveal_line(line));
        }
    };
    let hover = move |line| {
        if lab.hovered_line.get_untracked() != line {
            lab.hovered_line.set(line);
        }
    };
    view! {
        <div class="program-text">
            {backdrop(lab, annotations, scrolled)}
            <textarea
                node_ref=node
                aria-label="Program"
                spellcheck="false"
                autocapitalize="off"
                wrap="off"
                on:scroll=move |_| scrolled.set(node.get_untracked().map_or((0, 0), |area| (area.scroll_left(), area.scroll_top())))
                on:input=move |event| {
                    lab.page.edit(0, &event_target_value(&event));
                    lab.start_over();
                }
                on:keydown=indent
                on:keyup=move |_| follow_caret()
                on:click=move |_| follow_caret()
                on:mousemove=move |event: MouseEvent| hover(Some(((event.offset_y() + scrolled.get_untracked().1) / LINE_HEIGHT) as u32 + 1))
                on:mouseleave=move |_| hover(None)
            ></textarea>
        </div>
    }
    .into_any()
}

/// What shows through the text area. The slider touches the pressures and the markers alone.
fn backdrop(lab: &'static Lab, annotations: Memo<Annotations>, scrolled: RwSignal<(i32, i32)>) -> AnyView {
    let measure = || window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0) as usize;
    let height = RwSignal::new(measure());
    let listener = window_event_listener_untyped("resize", move |_| height.set(measure()));
    on_cleanup(move || listener.remove());
    let shown = Memo::new(move |_| {
        let first = (scrolled.get().1 / LINE_HEIGHT) as usize / STRIDE * STRIDE;
        first..first + height.get() / LINE_HEIGHT as usize + STRIDE
    });
    let lines = move || {
        let (source, error, annotations) =
            (lab.source.get().unwrap_or_default(), lab.error.get(), annotations.read());
        let lines = (1..).zip(source.split('\n')).take(shown.get().end).skip(shown.get().start);
        lines
            .map(|(number, text)| SourceLine { number, text, error: error.as_ref() }.html(&annotations))
            .collect()
    };
    let pressures = move || {
        teach::pressures(
            &annotations.read(),
            shown.get(),
            ValueClass::ALL.map(|class| lab.options.read().count(class)),
        )
    };
    let top = move |line: i32| format!("top:{}px", (line - 1) * LINE_HEIGHT - scrolled.get().1);
    let marker = move |line: Option<u32>| top(line.map_or(-1, |line| line as i32));
    view! {
        <div aria-hidden="true">
            <div class="linked" style=move || marker(lab.linked_line())></div>
            <div class="stepped" style=move || marker(lab.step_line.get())></div>
            <div class="layers" style=move || format!("{};--left:{}px", top(shown.get().start as i32 + 1), scrolled.get().0)>
                {[markup("lines", lines), markup("pressures", pressures)]}
            </div>
        </div>
    }
    .into_any()
}

/// The text before the caret.
fn before_caret(area: &HtmlTextAreaElement) -> String {
    let caret = area.selection_start().ok().flatten().unwrap_or(0);
    js_sys::JsString::from(area.value()).slice(0, caret).into()
}

fn caret_line(area: &HtmlTextAreaElement) -> u32 {
    before_caret(area).split('\n').count() as u32
}

/// Enter keeps the indentation. Tab is left alone, so that the keyboard can leave the editor.
fn indent(event: KeyboardEvent) {
    if event.key() != "Enter" || event.is_composing() {
        return;
    }
    let text = before_caret(&event_target(&event));
    let line = text.rsplit('\n').next().unwrap_or_default();
    let indentation =
        if line.trim_end().ends_with(':') { "    " } else { &line[..line.len() - line.trim_start().len()] };
    // Of the ways to insert text, only this one can be undone.
    let document: web_sys::HtmlDocument = wasm_bindgen::JsCast::unchecked_into(document());
    if document.exec_command_with_show_ui_and_value("insertText", false, &format!("\n{indentation}"))
        == Ok(true)
    {
        event.prevent_default();
    }
}
