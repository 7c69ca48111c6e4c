//! Linear scan: a bar for each interval, the sweep line, and the active list.

use std::ops::Range;

use super::{ROW, Scene, Status, Svg, shorten};
use crate::allocate::code::{Code, Value};
use crate::allocate::linear_scan::Interval;
use crate::allocate::steps::Event;

/// The most statements that are shown at once.
const STATEMENTS: usize = 28;
const LEFT: usize = 64;
/// The room for one statement, and for all that are shown.
const STATEMENT: usize = 30;
const WIDTH: usize = 580;
const TOP: usize = 34;

/// Maps the positions that are shown to distances from the left edge.
struct Axis {
    positions: Range<usize>,
    width: usize,
}

pub(super) fn draw(scene: &Scene) -> String {
    let code = &scene.round.code;
    let sweep = sweep(scene);
    let count = code.statements.len().min(STATEMENTS);
    let first = (sweep.unwrap_or(0) / 2).saturating_sub(STATEMENTS / 3).min(code.statements.len() - count);
    let axis = Axis { positions: 2 * first..2 * (first + count), width: WIDTH.min(count * STATEMENT) };
    let shown =
        |interval: &&Interval| interval.start < axis.positions.end && interval.end >= axis.positions.start;

    // The temporaries of a spilled value share its row.
    let owner = |interval: &Interval| code.variable(interval.value).carries.unwrap_or(interval.value);
    let intervals: Vec<&Interval> = scene.round.intervals.iter().filter(shown).collect();
    let mut rows: Vec<Value> = intervals.iter().copied().map(owner).collect();
    rows.sort_unstable();
    rows.dedup();
    let (mut svg, bottom) = (Svg::default(), TOP + ROW * rows.len());

    axis.draw(&mut svg, code, bottom - 8);
    for (row, &value) in rows.iter().enumerate() {
        let y = TOP + ROW * row;
        let own = intervals.iter().filter(|interval| owner(interval) == value);
        let is_out =
            scene.status(value) == Status::Spilled || own.clone().all(|interval| interval.value != value);
        write!(svg, "<g{}>", if is_out { scene.slot_attribute(value) } else { String::new() });
        svg.text("name end", LEFT - 8, y, &shorten(scene.name(value), 7));
        if is_out && scene.status(value) != Status::Spilled {
            svg.line("away", (LEFT, y), (LEFT + axis.width, y));
        }
        own.for_each(|interval| bar(&mut svg, scene, &axis, interval, y));
        write!(svg, "</g>");
    }
    if let Some(position) = sweep {
        svg.line("sweep", (axis.x(position), 20), (axis.x(position), bottom - 4));
    }
    let list = LEFT + axis.width + 24;
    let list_bottom = sweep.map_or(0, |sweep| active_list(&mut svg, scene, sweep, list));
    svg.finish(
        "linear-scan",
        "Live intervals, the sweep line and the active list",
        list + 170,
        bottom.max(list_bottom),
    )
}

/// The start of the interval that the step is about.
fn sweep(scene: &Scene) -> Option<usize> {
    let value = match &scene.step.event {
        Event::Assign { value, .. } => value,
        Event::Victim(choice) => choice.needed_by.as_ref()?,
        _ => return scene.step.statement.map(|index| 2 * index + 1),
    };
    scene.round.intervals.iter().find(|interval| interval.value.0 == value.id).map(|interval| interval.start)
}

fn bar(svg: &mut Svg, scene: &Scene, axis: &Axis, interval: &Interval, y: usize) {
    let (left, right) = (axis.x(interval.start), axis.x(interval.end + 1));
    let (class, label) = match scene.status(interval.value) {
        Status::In(register) => (scene.color(register), scene.register_name(register)),
        Status::Spilled => ("spilled".to_owned(), "spilled"),
        _ => ("waiting".to_owned(), ""),
    };
    let stress = if scene.subject == Some(interval.value) { " subject" } else { "" };
    svg.bar(&(class + stress), left, y, right - left - 1);
    if right - left > 6 * label.len() + 2 && !label.is_empty() {
        svg.text("small middle", (left + right).div_ceil(2).min(left + 4 * label.len() + 8), y, label);
    }
}

/// In order of their ends, as the algorithm keeps it. Returns the height that it takes.
fn active_list(svg: &mut Svg, scene: &Scene, sweep: usize, x: usize) -> usize {
    let register = |interval: &Interval| {
        if let Status::In(register) = scene.status(interval.value) { Some(register) } else { None }
    };
    let covers = |interval: &&Interval| (interval.start..=interval.end).contains(&sweep);
    let mut active: Vec<_> = scene
        .round
        .intervals
        .iter()
        .filter(covers)
        .filter_map(|interval| Some((interval, register(interval)?)))
        .collect();
    active.sort_by_key(|(interval, _)| interval.end);
    let free = scene.registers().filter(|register| active.iter().all(|(_, held)| held != register));
    let entries = active
        .iter()
        .map(|&(interval, register)| (register, Some(interval)))
        .chain(free.map(|register| (register, None)));
    svg.text("caption", x, 12, "active, by end");
    let mut y = TOP;
    for (register, interval) in entries {
        svg.bar(&scene.color(register), x, y, 32);
        svg.text("small middle", x + 16, y, scene.register_name(register));
        match interval {
            Some(interval) => {
                svg.text("name", x + 40, y, &shorten(scene.name(interval.value), 8));
                svg.text(
                    "caption",
                    x + 102,
                    y,
                    &format!("to line {}", scene.round.code.statements[interval.end / 2].line),
                );
            }
            None => svg.text("caption", x + 40, y, "free"),
        }
        y += ROW;
    }
    y
}

impl Axis {
    /// A rule where each line of the source starts, and its number where there is room.
    fn draw(&self, svg: &mut Svg, code: &Code, bottom: usize) {
        svg.text("caption end", LEFT - 8, 12, "line");
        let (mut rules, mut previous, mut room) = (String::new(), 0, 0);
        for position in self.positions.clone().step_by(2) {
            let (line, x) = (code.statements[position / 2].line, self.x(position));
            if std::mem::replace(&mut previous, line) == line {
                continue;
            }
            rules += &format!("M{x} 4V{bottom}");
            if x >= room {
                svg.text("caption middle", self.x(position + 1), 12, &line.to_string());
                room = x + STATEMENT;
            }
        }
        write!(svg, r#"<path class="grid" d="{rules}"/>"#);
    }

    fn x(&self, position: usize) -> usize {
        let Range { start, end } = self.positions;
        LEFT + (position.clamp(start, end) - start) * self.width / (end - start)
    }
}
