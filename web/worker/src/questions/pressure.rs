//! The registers wanted along the function, against the limit.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use spillscope_core::engine::report::{BlockCost, Known, Live, Occupancy, Pressure, Report, counted};

use super::Question;
use super::reports::{describe, link};
use crate::{Model, Phrase, Prose};

/// The chart's size, and the margins around its plot.
pub const WIDTH: usize = 460;
pub const HEIGHT: usize = 120;
pub const LEFT: usize = 30;
const TOP: usize = 12;
const BOTTOM: usize = 12;
const MOST_LIVE: usize = 300;

#[derive(Serialize, Deserialize)]
pub struct AskPressure;

#[derive(Serialize, Deserialize)]
pub struct ClassPressure {
    pub classes: Vec<String>,
    /// The chosen one, or else the tightest.
    pub class: String,
    pub verdict: Prose,
    /// Each with its name.
    pub facts: Vec<(String, String)>,
    /// What is live at the peak.
    pub live: Vec<Prose>,
    pub chart: Chart,
}

#[derive(Serialize, Deserialize)]
pub struct Chart {
    /// Each with its class, in SVG's path language.
    pub paths: Vec<(String, String)>,
    /// Each number on the axis, and its height.
    pub ticks: Vec<(u32, usize)>,
}

impl Question for AskPressure {
    /// Or why it cannot be counted.
    type Answer = Result<ClassPressure, String>;

    fn answer(&self, model: &Model) -> Option<Self::Answer> {
        let report = model.report()?;
        let Some(pressure) = chosen(model, &report) else {
            let why = "Pressure cannot be counted from this input. A pass log or a .mir file has what is needed, if the target's registers are known.";
            return Some(Err(why.to_owned()));
        };
        let mut live: Vec<Prose> =
            pressure.live_at_peak.iter().take(MOST_LIVE).map(|it| value(&report, it)).collect();
        let rest = pressure.live_at_peak.len() - live.len();
        live.extend((rest > 0).then(|| vec![Phrase::Text(format!("and {rest} more"))]));
        Some(Ok(ClassPressure {
            classes: report.pressure.iter().map(|pressure| pressure.class.to_owned()).collect(),
            class: pressure.class.to_owned(),
            verdict: verdict(&report, pressure),
            facts: facts(&report, pressure),
            live,
            chart: chart(&report, pressure),
        }))
    }
}

/// Of the class that the user chose, or else of the tightest.
pub(super) fn chosen<'a>(model: &Model, report: &'a Report) -> Option<&'a Pressure> {
    let class = model.settings.class.get();
    let named = report.pressure.iter().find(|pressure| class.as_deref() == Some(pressure.class));
    named.or_else(|| report.pressure.iter().rev().max_by_key(|it| tightness(it)))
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

fn verdict(report: &Report, pressure: &Pressure) -> Prose {
    let peak = link(report, pressure.peak.position, format!("Peak in {}", describe(report, &pressure.peak)));
    let spilled = match pressure.spilled_registers[pressure.peak.position as usize] {
        0 => String::new(),
        spilled => format!(", {spilled} of them spilled"),
    };
    let limit = pressure.limit.as_ref().map(|limit| format!(", against a limit of {}", limit.registers));
    let live = counted(demand(pressure) as usize, "register");
    vec![peak, Phrase::Text(format!(": {live} live{spilled}{}.", limit.unwrap_or_default()))]
}

fn facts(report: &Report, pressure: &Pressure) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    let mut add = |name: &str, fact| facts.push((name.to_owned(), fact));
    if let Some(limit) = &pressure.limit {
        add("Limit", format!("{}: {}.", counted(limit.registers as usize, "register"), limit.reason));
    }
    if report.summary.occupancy == Some(Known::Unknown) {
        add(
            "Occupancy",
            "Unknown: the input does not give the GPU, or all that the kernel takes.".to_owned(),
        );
    }
    if let Some(occupancy) = report.summary.known_occupancy() {
        let Occupancy { waves, most_waves, noun, unit, explanation, .. } = occupancy;
        add("Occupancy", format!("{waves} of {most_waves} {noun}s for each {unit}. {explanation}"));
    }
    facts
}

fn value(report: &Report, live: &Live) -> Prose {
    let name =
        if live.registers > 1 { format!("{} ×{}", live.name, live.registers) } else { live.name.clone() };
    let name = match live.written_at {
        Some(position) => link(report, position, name),
        None => Phrase::Text(name),
    };
    let variable = live.variable.as_ref().map(|variable| Phrase::Strong(format!(" {variable}")));
    live.slot.map(Phrase::Badge).into_iter().chain([name]).chain(variable).collect()
}

fn chart(report: &Report, pressure: &Pressure) -> Chart {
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
    let band = |run: &[BlockCost]| {
        let end = run.iter().map(|block| block.start + block.instructions).max().unwrap_or(0);
        let (start, end) = (x(run[0].start as usize), x(end as usize));
        format!("M{start} {}H{}v{}H{start}Z", floor + 2, end.max(start + 1), 2 * run[0].loop_depth.min(4))
    };
    let runs = report.blocks.chunk_by(|a, b| a.loop_depth == b.loop_depth);
    let mut bands: Vec<String> = runs.filter(|run| run[0].loop_depth > 0).map(band).collect();
    bands.sort();
    bands.dedup();
    let highest = Some(top).filter(|&top| limit.is_none_or(|limit| y(limit) > y(top) + 9));
    let peak = (x(pressure.peak.position as usize) + x(pressure.peak.position as usize + 1)) / 2;
    let paths = [
        ("spilled", area(&|position| pressure.registers[position] + pressure.spilled_registers[position])),
        ("held", area(&|position| pressure.registers[position])),
        ("loop", bands.concat()),
        ("limit", limit.map(|limit| format!("M{LEFT} {}H{WIDTH}", y(limit))).unwrap_or_default()),
        ("peak", format!("M{peak} {}l-4-7h8Z", y(demand(pressure)) - 2)),
    ];
    Chart {
        paths: paths.map(|(class, path)| (class.to_owned(), path)).into(),
        ticks: [Some(0), limit, highest]
            .into_iter()
            .flatten()
            .map(|registers| (registers, y(registers)))
            .collect(),
    }
}
