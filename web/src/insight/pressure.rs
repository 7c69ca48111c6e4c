//! The Pressure tab: the registers wanted along the function, against the limit.

use std::fmt::Write;

use spillscope_core::engine::report::{Known, Pressure, Report, counted};
use spillscope_draw::{badge, escape};

use super::html::link_to;
use super::{Insight, describe};
use crate::Panel;
use crate::widgets::{boxed, paragraph, toggle};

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
        let caption = boxed("caption", vec![boxed("segmented", switches), insight.html("", verdict(report, pressure))]);
        boxed("report", vec![caption, insight.html("pressure", chart(report, pressure) + &details(report, pressure))])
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

fn verdict(report: &Report, pressure: &Pressure) -> String {
    let peak = link_to(pressure.peak.position, &format!("Peak in {}", describe(report, &pressure.peak)));
    let spilled = match pressure.spilled_registers[pressure.peak.position as usize] {
        0 => String::new(),
        spilled => format!(", {spilled} of them spilled"),
    };
    let limit = pressure.limit.as_ref().map(|limit| format!(", against a limit of {}", limit.registers));
    format!(
        "{peak}: {} live{spilled}{}.",
        counted(demand(pressure) as usize, "register"),
        limit.unwrap_or_default()
    )
}

fn details(report: &Report, pressure: &Pressure) -> String {
    let mut html = String::from("<dl>");
    if let Some(limit) = &pressure.limit {
        _ = write!(
            html,
            "<dt>Limit<dd>{}: {}.",
            counted(limit.registers as usize, "register"),
            escape(&limit.reason)
        );
    }
    if report.summary.occupancy == Some(Known::Unknown) {
        html += "<dt>Occupancy<dd>Unknown: the input does not give the GPU, or all that the kernel takes.";
    }
    if let Some(occupancy) = report.summary.known_occupancy() {
        let (waves, most) = (occupancy.waves, occupancy.most_waves);
        _ = write!(
            html,
            "<dt>Occupancy<dd>{waves} of {most} waves for each SIMD. {}",
            escape(&occupancy.explanation)
        );
    }
    html += r#"<dt>Live at the peak<dd class="live">"#;
    for live in pressure.live_at_peak.iter().take(MOST_LIVE) {
        let name = if live.registers > 1 {
            format!("{} ×{}", live.name, live.registers)
        } else {
            live.name.clone()
        };
        let name = live.written_at.map_or_else(|| escape(&name), |position| link_to(position, &name));
        _ = write!(html, "<span>{}{name}</span>", live.slot.map(badge).unwrap_or_default());
    }
    if pressure.live_at_peak.len() > MOST_LIVE {
        _ = write!(html, "<span>and {} more</span>", pressure.live_at_peak.len() - MOST_LIVE);
    }
    html + "</dl>"
}

fn chart(report: &Report, pressure: &Pressure) -> String {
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
    let mut svg = format!(
        r#"<figure><svg data-picture="pressure" role="img" aria-label="{} pressure along the function" viewBox="0 0 {WIDTH} {HEIGHT}"><path class="spilled" d="{}"/><path class="held" d="{}"/>"#,
        pressure.class,
        area(&|position| pressure.registers[position] + pressure.spilled_registers[position]),
        area(&|position| pressure.registers[position]),
    );
    for run in report.blocks.chunk_by(|a, b| a.loop_depth == b.loop_depth).filter(|run| run[0].loop_depth > 0)
    {
        let (start, end) = (
            x(run[0].start as usize),
            x(run.iter().map(|block| block.start + block.instructions).max().unwrap_or(0) as usize),
        );
        let height = 2 * run[0].loop_depth.min(4);
        _ = write!(
            svg,
            r#"<rect class="loop" x="{start}" y="{}" width="{}" height="{height}"/>"#,
            floor + 2,
            (end - start).max(1)
        );
    }
    for registers in
        [Some(0), limit, Some(top).filter(|&top| limit.is_none_or(|limit| y(limit) > y(top) + 9))]
            .into_iter()
            .flatten()
    {
        _ = write!(
            svg,
            r#"<text x="{}" y="{}" text-anchor="end">{registers}</text>"#,
            LEFT - 5,
            y(registers) + 3
        );
    }
    if let Some(limit) = limit {
        _ = write!(svg, r#"<path class="limit" d="M{LEFT} {}H{WIDTH}"/>"#, y(limit));
    }
    let peak = (x(pressure.peak.position as usize) + x(pressure.peak.position as usize + 1)) / 2;
    _ = write!(svg, r#"<path class="peak" d="M{peak} {}l-4-7h8Z"/>"#, y(demand(pressure)) - 2);
    _ = write!(
        svg,
        r#"<rect class="target" data-positions="{count}" x="{LEFT}" width="{plot}" height="{HEIGHT}"/></svg>"#
    );
    svg + r#"<p class="legend"><i class="held"></i>in registers<i class="spilled"></i>in slots<i class="limit"></i>limit<i class="loop"></i>loops</p></figure>"#
}
