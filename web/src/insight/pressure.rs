//! The Pressure tab: the registers wanted along the function, against the limit.

use leptos::prelude::*;
use spillscope_worker::questions::moving::AskRow;
use spillscope_worker::questions::pressure::{AskPressure, ClassPressure, HEIGHT, LEFT, WIDTH};

use super::{is_offered, occupancy};
use crate::widgets::{boxed, paragraph, prose, spans, toggle};
use crate::{Page, Panel};

pub(super) fn install(page: Page) {
    let draw = move |answer: &Result<ClassPressure, String>| {
        let pressure = match answer {
            Ok(pressure) => pressure,
            Err(why) => return vec![paragraph("empty", why)],
        };
        let switch = |class: &String| {
            let (is_current, chosen) = (*class == pressure.class, class.clone());
            toggle(class, "", move || is_current, move || page.settings.class.set(chosen.clone()))
        };
        let switches = boxed("segmented", pressure.classes.iter().map(switch).collect());
        let caption = boxed("caption", vec![switches, boxed("", prose(page, &pressure.verdict))]);
        vec![boxed(
            "report",
            vec![caption, boxed("pressure", vec![chart(page, pressure), details(page, pressure)])],
        )]
    };
    page.add_panel(
        Panel::Pressure,
        move || is_offered(page),
        move || boxed("", vec![page.draw(|| AskPressure, draw), occupancy::steps(page)]),
    );
}

fn details(page: Page, pressure: &ClassPressure) -> AnyView {
    let facts = pressure.facts.iter().cloned().map(|(name, fact)| view! { <dt>{name}</dt><dd>{fact}</dd> });
    let live = spans(page, &pressure.live);
    view! { <dl>{facts.collect_view()}<dt>"Live at the peak"</dt><dd class="live">{live}</dd></dl> }
        .into_any()
}

fn chart(page: Page, pressure: &ClassPressure) -> AnyView {
    let paths =
        pressure.chart.paths.iter().cloned().map(|(class, path)| view! { <path class=class d=path /> });
    let tick = |&(registers, y): &(u32, usize)| view! { <text x={LEFT - 5} y={y + 3} text-anchor="end">{registers}</text> };
    let go = move |event: web_sys::MouseEvent| {
        let bounds = event_target::<web_sys::Element>(&event).get_bounding_client_rect();
        page.reveal_whole(AskRow::Share((f64::from(event.client_x()) - bounds.left()) / bounds.width()));
    };
    let label = format!("{} pressure along the function", pressure.class);
    view! {
        <figure>
            <svg data-picture="pressure" role="img" aria-label=label viewBox=format!("0 0 {WIDTH} {HEIGHT}")>
                {paths.collect_view()}
                {pressure.chart.ticks.iter().map(tick).collect_view()}
                <rect class="target" x=LEFT width={WIDTH - LEFT} height=HEIGHT on:click=go />
            </svg>
            <p class="legend">
                <i class="held"></i>"in registers"<i class="spilled"></i>"in slots"
                <i class="limit"></i>"limit"<i class="loop"></i>"loops"
            </p>
        </figure>
    }
    .into_any()
}
