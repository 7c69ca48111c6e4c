//! The program's source, with each line's spill cost and pressure in the gutter.

use leptos::prelude::*;
use spillscope_core::engine::Input;
use spillscope_worker::Destination;
use spillscope_worker::questions::moving::AskRow;
use spillscope_worker::questions::panes::Excerpt;
use spillscope_worker::questions::program_source::{AskSourceLines, SourceHeading, SourcePane, SourceRow};
use web_sys::{KeyboardEvent, MouseEvent};

use crate::extend::Place;
use crate::widgets::{Scroller, badge, boxed, button, heading, live, paragraph, select, text};
use crate::{Answer, Page, dom};

/// So many lines above and below the selected one are kept in sight.
const CONTEXT: usize = 3;

pub(super) fn install(page: Page) {
    let (pane, hides) = (page.source_pane, page.settings.hides_source);
    let wanted = Memo::new(move |_| match &*pane.get()? {
        SourcePane::Wanted(names) => Some(names.clone()),
        _ => None,
    });
    page.add(Place::AfterHeader, move || {
        if let Some(names) = wanted.get() {
            let hint = format!("Open or drop {names} to see the spills line by line. Nothing is uploaded.");
            let choose = |_| crate::shell::choose_files();
            view! { <button title=hint on:click=choose>"Add source"</button> }.into_any()
        } else if page.has_source.get() && hides.get() {
            button("Source", "wide-only", move || hides.clear())
        } else {
            ().into_any()
        }
    });
    page.add(Place::BesidePanes, move || if page.has_source.get() { view(page) } else { ().into_any() });
}

fn view(page: Page) -> AnyView {
    let shown = Memo::new(move |_| match &*page.source_pane.get()? {
        SourcePane::Shown(heading) => Some(heading.clone()),
        _ => None,
    });
    let scroller = Scroller::new();
    let rows = page.watch(move || Some(AskSourceLines(scroller.span.get())));
    follow_focus(page, scroller, shown);

    let files = Memo::new(move |_| shown.get().map(|it| (it.files, it.shown)));
    let header = move || {
        let mut parts = vec![heading("Source")];
        match files.get() {
            Some((files, at)) if files.len() > 1 => {
                let options = files.iter().enumerate().map(|(at, (name, _))| (at.to_string(), name.clone()));
                parts.push(select("Source file", options.collect(), &at.to_string(), move |chosen| {
                    if let Some(&(_, id)) = chosen.parse().ok().and_then(|at: usize| files.get(at)) {
                        page.go(Destination::Instruction(id));
                    }
                }));
            }
            Some((files, at)) => parts.push(text("muted", &files[at].0)),
            None => {}
        }
        let hide = button("Hide", "muted wide-only", move || page.settings.hides_source.set(true));
        parts.extend([
            text("spacer", ""),
            hide,
            button("Close", "muted", move || page.close_companions(Input::is_source_name)),
        ]);
        parts
    };
    let remark = move || match page.source_pane.get().as_deref() {
        Some(SourcePane::Unrelated(why)) => vec![paragraph("muted", why)],
        Some(SourcePane::Shown(heading)) => {
            let names = ["Line", "Cost", heading.class.as_deref().unwrap_or_default()];
            let legend = boxed("source-legend", names.map(|name| text("", name)).into());
            heading.warning.iter().map(|warning| paragraph("warn", warning)).chain([legend]).collect()
        }
        _ => Vec::new(),
    };

    let selected = Memo::new(move |_| shown.read().as_ref()?.selected);
    // The line of the row that the pointer is on.
    let pointed = Memo::new(move |_| {
        let (row, lines) = (page.hovered_row.get()?, page.lines.get()?);
        lines.excerpt.items.iter().find(|line| line.rows.start == row)?.source_line
    });
    let held = Signal::derive(move || rows.get().map(|rows| (rows.count, rows.positions())));
    let lines = scroller.lines("presentation", held, move |position| {
        view! { <SourceLine page rows position selected pointed /> }.into_any()
    });
    let hover = move |line| {
        if page.hovered_line.get_untracked() != line {
            page.hovered_line.set(line);
        }
    };
    on_cleanup(move || hover(None));
    let click = move |event: MouseEvent| {
        let Some(line) = line_at(&event) else { return };
        if let Some(slot) = dom::closest(&event, ".badge").and_then(|it| dom::slot_of(&it)) {
            page.settings.pinned.set(slot);
        }
        page.reveal_whole(AskRow::SourceLine(line));
    };
    let key = move |event: KeyboardEvent| {
        let forward = match event.key().as_str() {
            "ArrowDown" => true,
            "ArrowUp" => false,
            _ => return,
        };
        event.prevent_default();
        page.reveal_whole(AskRow::NextSourceLine { forward });
    };
    let active = move || {
        let (line, (count, _)) = (selected.get()?, held.get()?);
        scroller.window(count).contains(&(line as usize - 1)).then(|| format!("source-{line}"))
    };
    view! {
        <section class="program-source" aria-label="Source" data-collapsed=move || page.settings.hides_source.get()>
            {boxed("pane-header", vec![live(header)])}
            {live(remark)}
            <div
                class="scroller"
                node_ref=scroller.node
                role="listbox"
                tabindex="0"
                aria-label="Lines of the source"
                aria-activedescendant=active
                on:mouseover=move |event| hover(line_at(&event))
                on:mouseleave=move |_| hover(None)
                on:click=click
                on:keydown=key
            >
                {lines}
            </div>
        </section>
    }
    .into_any()
}

/// Scrolls to the selected row's line whenever that changes, and when the pane comes into sight.
fn follow_focus(page: Page, scroller: Scroller, shown: Memo<Option<SourceHeading>>) {
    let focus = Memo::new(move |_| shown.read().as_ref().map(|it| (it.shown, it.focus, it.line_count)));
    let height = Memo::new(move |_| (scroller.viewport.get().height, scroller.is_hidden.get()));
    Effect::new(move || {
        let (Some((_, line, count)), _) = (focus.get(), height.get()) else { return };
        // A line that was clicked stays under the pointer.
        let context = if page.hovered_line.get_untracked() == Some(line) { 0 } else { CONTEXT };
        let position = line as usize - 1;
        for position in [position + context, position.saturating_sub(context), position] {
            scroller.aim(position.min(count.saturating_sub(1)), count);
            scroller.arrive();
        }
    });
}

fn line_at(event: &MouseEvent) -> Option<u32> {
    dom::number_attribute(&dom::closest(event, ".has-code")?, "data-source-line")
}

#[component]
fn SourceLine(
    page: Page,
    rows: Answer<Excerpt<SourceRow>>,
    position: Memo<usize>,
    selected: Memo<Option<u32>>,
    pointed: Memo<Option<u32>>,
) -> impl IntoView {
    let drawn = Memo::new(move |_| {
        let (row, line) = (rows.get()?.get(position.get())?.clone(), position.get() as u32 + 1);
        // The line has room for one badge, which is the lit slot's if that is among its own.
        let slot = page.lit.get().filter(|lit| row.slots.contains(lit)).or(row.slots.first().copied());
        Some((row, line, slot, selected.get() == Some(line), pointed.get() == Some(line)))
    });
    move || {
        let (row, line, slot, is_selected, is_pointed) = drawn.get()?;
        let (cost, share) = row.cost.unwrap_or_default();
        let (demand, is_over) = row.demand.unzip();
        let class = match (row.has_code, is_pointed) {
            (false, _) => "source-row",
            (true, false) => "source-row has-code",
            (true, true) => "source-row has-code linked",
        };
        Some(view! {
            <div class=class role="option" id=format!("source-{line}") data-source-line=line aria-selected=is_selected.to_string()>
                <span class="figures" title=row.hint>
                    <span>{line}</span>
                    <span class="cost" style=format!("--share:{share}%")>{cost}</span>
                    <span class=if is_over == Some(true) { "demand over" } else { "demand" }>{demand}</span>
                </span>
                <code>{row.text}</code>
                {slot.map(badge)}
            </div>
        })
    }
}
