//! The Pressure tab: the registers wanted along the function, against the limit.

use std::fmt::Write;

use leptos::prelude::*;
use spillscope_core::engine::report::{BlockCost, Known, Live, Pressure, Report, counted};

use super::{Destination, Insight, describe};
use crate::Panel;
use crate::widgets::{badge, boxed, paragraph, text, toggle};

/// The chart's size, and the margins around its plot.
const WIDTH: usize = 460;
const HEIGHT: usize = 120;
const LEFT: usize = 30;
const TOP: usize = 12;
const BOTTOM: usize = 12;
const MOST_LIVE: usize = 300;

pub(super) fn install(insight: Insight) {
    let chosen = insight.page.settings.class;
    insight.add_panel(Panel::Pressure, move |report| {
        let named = report.pressure.iter().find(|pressure| chosen.get().as_deref() == Some(pressure.class));
        let Some(pressure) = named.or_else(|| report.pressure.iter().rev().max_by_key(|pressure| tightness(pressure))) else {
            return paragraph("empty", "Pressure cannot be counted from this input. A pass log or a .mir file has what is needed, if the target's registers are known.");
        };
        let current = pressure.class;
        let classes = report.pressure.iter().map(|pressure| pressure.class);
        let switches = classes.map(|class| toggle(class, "", move || class == current, move || chosen.set(class.to_owned()))).collect();
        let caption = boxed("caption", vec![boxed("segmented", switches), verdict(insight, report, pressure)]);
        let figure = boxed("pressure", vec![chart(insight, report, pressure), details(insight, report, pressure)]);
        boxed("report", vec![caption, figure])
    });
}

fn demand(pressure: &Pressure) -> u32 {
    let peak = pressure.peak.position as usize;
    pressure.registers[peak] + pressure.spilled_registers[peak]
}

/// The peak in thousandths of the limit.
fn tightness(pressure: &Pressure) -> u64 {
    pressure
        .limit
        .as_ref()
        .map_or(0, |limit| u64::from(demand(pressure)) * 1000 / u64::from(limit.registers.max(1)))
}

fn verdict(insight: Insight, report: &Report, pressure: &Pressure) -> AnyView {
    let peak = insight.link(
        Destination::Instruction(pressure.peak.position),
        &format!("Peak in {}", describe(report, &pressure.peak)),
    );
    let spilled = match pressure.spilled_registers[pressure.peak.position as usize] {
        0 => String::new(),
        spilled => format!(", {spilled} of them spilled"),
    };
    let limit = pressure.limit.as_ref().map(|limit| format!(", against a limit of {}", limit.registers));
    let live = counted(demand(pressure) as usize, "register");
    view! { <div>{peak}{format!(": {live} live{spilled}{}.", limit.unwrap_or_default())}</div> }.into_any()
}

fn details(insight: Insight, report: &Report, pressure: &Pressure) -> AnyView {
    let mut facts = Vec::new();
    if let Some(limit) = &pressure.limit {
        facts
            .push(("Limit", format!("{}: {}.", counted(limit.registers as usize, "register"), limit.reason)));
    }
    if report.summary.occupancy == Some(Known::Unknown) {
        let why = "Unknown: the input does not give the GPU, or all that the kernel takes.";
        facts.push(("Occupancy", why.to_owned()));
    }
    if let Some(occupancy) = report.summary.known_occupancy() {
        let (waves, most) = (occupancy.waves, occupancy.most_waves);
        facts
            .push(("Occupancy", format!("{waves} of {most} waves for each SIMD. {}", occupancy.explanation)));
    }
    let facts = facts.into_iter().map(|(name, fact)| view! { <dt>{name}</dt><dd>{fact}</dd> }).collect_view();
    let value = |live: &Live| {
        let name = if live.registers > 1 {
            format!("{} ×{}", live.name, live.registers)
        } else {
            live.name.clone()
        };
        let link = live.written_at.map(|position| insight.link(Destination::Instruction(position), &name));
        view! { <span>{live.slot.map(badge)}{link.unwrap_or_else(|| text("", &name))}</span> }
    };
    let values = pressure.live_at_peak.iter().take(MOST_LIVE).map(value).collect_view();
    let rest = pressure.live_at_peak.len().saturating_sub(MOST_LIVE);
    let rest = (rest > 0).then(|| text("", &format!("and {rest} more")));
    view! { <dl>{facts}<dt>"Live at the peak"</dt><dd class="live">{values}{rest}</dd></dl> }.into_any()
}

fn chart(insight: Insight, report: &Report, pressure: &Pressure) -> AnyView {
    let (count, plot, floor) = (pressure.registers.len(), WIDTH - LEFT, HEIGHT - BOTTOM);
    let limit = pressure.limit.as_ref().map(|limit| limit.registers);
    // A limit far above what is used would flatten the curve.
    let limit = limit.filter(|&limit| limit <= demand(pressure).saturating_mul(3));
    let top = demand(pressure).max(limit.unwrap_or(0));
    let x = |position: usize| LEFT + (position as u64 * plot as u64 / count as u64) as usize;
    let y = |registers: u32| floor - (u64::from(registers) * (floor - TOP) as u64 / u64::from(top)) as usize;
    // Each column of pixels shows the highest of the instructions in it.
    let area = |value: &dyn Fn(usize) -> u32| {
        let mut path = format!("M{LEFT} {floor}");
        let mut highest = 0;
        for position in 0..count {
            highest = value(position).max(highest);
            if x(position + 1) > x(position) {
                _ = write!(path, "V{}H{}", y(std::mem::take(&mut highest)), x(position + 1));
            }
        }
        format!("{path}V{floor}Z")
    };
    let wanted = area(&|position| pressure.registers[position] + pressure.spilled_registers[position]);
    let held = area(&|position| pressure.registers[position]);
    let band = |run: &[BlockCost]| {
        let end = run.iter().map(|block| block.start + block.instructions).max().unwrap_or(0);
        let (start, end) = (x(run[0].start as usize), x(end as usize));
        view! { <rect class="loop" x=start y={floor + 2} width={(end - start).max(1)} height={2 * run[0].loop_depth.min(4)} /> }
    };
    let runs = report.blocks.chunk_by(|a, b| a.loop_depth == b.loop_depth);
    let loops = runs.filter(|run| run[0].loop_depth > 0).map(band).collect_view();
    let tick = |registers: u32| view! { <text x={LEFT - 5} y={y(registers) + 3} text-anchor="end">{registers}</text> };
    let highest = Some(top).filter(|&top| limit.is_none_or(|limit| y(limit) > y(top) + 9));
    let ticks = [Some(0), limit, highest].into_iter().flatten().map(tick).collect_view();
    let limit = limit.map(|limit| format!("M{LEFT} {}H{WIDTH}", y(limit)));
    let peak = (x(pressure.peak.position as usize) + x(pressure.peak.position as usize + 1)) / 2;
    let peak = format!("M{peak} {}l-4-7h8Z", y(demand(pressure)) - 2);
    let go = move |event: web_sys::MouseEvent| {
        let bounds = event_target::<web_sys::Element>(&event).get_bounding_client_rect();
        let share = (f64::from(event.client_x()) - bounds.left()) / bounds.width();
        insight.go(Destination::Instruction((share * count as f64) as u32));
    };
    let label = format!("{} pressure along the function", pressure.class);
    view! {
        <figure>
            <svg data-picture="pressure" role="img" aria-label=label viewBox=format!("0 0 {WIDTH} {HEIGHT}")>
                <path class="spilled" d=wanted />
                <path class="held" d=held />
                {loops}
                {ticks}
                <path class="limit" d=limit />
                <path class="peak" d=peak />
                <rect class="target" x=LEFT width=plot height=HEIGHT on:click=go />
            </svg>
            <p class="legend">
                <i class="held"></i>"in registers"<i class="spilled"></i>"in slots"
                <i class="limit"></i>"limit"<i class="loop"></i>"loops"
            </p>
        </figure>
    }
    .into_any()
}
