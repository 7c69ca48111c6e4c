//! A plain text editor with line numbers and a mark on the line at fault.

use leptos::html::Textarea;
use leptos::prelude::*;

/// As `.editor` is styled.
const LINE_HEIGHT: i32 = 20;

/// `text` is the starting text, whose first line has the number `first_line`. The editor opens at
/// the line numbered `caret`.
pub fn editor(
    label: &'static str,
    text: &str,
    (first_line, caret): (u32, u32),
    fault: Signal<Option<u32>>,
    on_input: Box<dyn Fn(String)>,
) -> AnyView {
    let area = NodeRef::<Textarea>::new();
    let scrolled = RwSignal::new(0);
    let line_count = |text: &str| text.split('\n').count() as u32;
    let count = RwSignal::new(line_count(text));

    let lines_above = caret.saturating_sub(first_line);
    let offset: usize =
        text.lines().take(lines_above as usize).map(|line| line.encode_utf16().count() + 1).sum();
    let start = text.to_owned();
    area.on_load(move |area| {
        area.set_value(&start);
        _ = area.set_selection_range(offset as u32, offset as u32);
        _ = area.focus();
        area.set_scroll_top(lines_above as i32 * LINE_HEIGHT - area.client_height() / 3);
    });

    let numbers = move || {
        let top = (scrolled.get() / LINE_HEIGHT) as u32;
        (top..count.get().min(top + 120))
            .fold(String::new(), |all, line| all + &(first_line + line).to_string() + "\n")
    };
    let fault_style = move || match fault.get().and_then(|line| line.checked_sub(first_line)) {
        Some(line) if line < count.get() => format!("top:{}px", line as i32 * LINE_HEIGHT - scrolled.get()),
        _ => "display:none".to_owned(),
    };
    view! {
        <div class="editor">
            <div class="fault" style=fault_style></div>
            <pre aria-hidden="true" style=move || format!("margin-top:{}px", -(scrolled.get() % LINE_HEIGHT))>
                {numbers}
            </pre>
            <textarea
                node_ref=area
                aria-label=label
                spellcheck="false"
                autocapitalize="off"
                wrap="off"
                on:scroll=move |event| scrolled.set(event_target::<web_sys::Element>(&event).scroll_top())
                on:input=move |event| {
                    let text = event_target_value(&event);
                    count.set(line_count(&text));
                    on_input(text);
                }
            ></textarea>
        </div>
    }
    .into_any()
}
