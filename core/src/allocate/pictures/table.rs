//! Farthest next use: the register table, beside what each register held over the last statements.

use super::{ROW, Scene, Svg, shorten};
use crate::allocate::code::{Register, Value};
use crate::allocate::steps::{Entry, Event, Step};

/// The most statements that the history shows.
const COLUMNS: usize = 12;
const COLUMN: usize = 34;
const LEFT: usize = 290;
const TOP: usize = 34;

pub(super) fn draw(scene: &Scene) -> String {
    // The step that finishes has no table, so the one before it stands in.
    let steps =
        &scene.steps[..scene.steps.iter().rposition(|step| step.table.is_some()).map_or(0, |last| last + 1)];
    let mut columns: Vec<&[Step]> =
        steps.chunk_by(|one, next| one.statement == next.statement).rev().take(COLUMNS).collect();
    columns.reverse();
    let mut svg = Svg::default();
    for (x, heading) in [(50, "holds"), (120, "next use"), (220, "state")] {
        svg.text("caption", x, 12, heading);
    }
    let mut y = TOP;
    for register in scene.registers() {
        let resident = steps.last().and_then(|step| entry(step, register));
        if resident.is_some_and(|resident| Some(resident.value) == scene.subject) {
            svg.bar("spilled subject", 44, y, 226);
        }
        svg.bar(&scene.color(register), 6, y, 32);
        svg.text("small middle", 22, y, scene.register_name(register));
        match resident {
            Some(resident) => {
                svg.text("name", 50, y, &shorten(scene.name(resident.value), 8));
                svg.text(
                    "small",
                    120,
                    y,
                    &next_use(scene, &steps[steps.len() - 1], resident.value)
                        .unwrap_or_else(|| "never".to_owned()),
                );
                svg.text(
                    if resident.dirty { "dirty" } else { "caption" },
                    220,
                    y,
                    if resident.dirty { "● dirty" } else { "○ clean" },
                );
            }
            None => svg.text("caption", 50, y, "free"),
        }
        history(&mut svg, scene, &columns, register, y);
        y += ROW;
    }
    let bottom = traffic(&mut svg, scene, &columns, y + 4);
    svg.finish("next-use", "The register table, and its history by line", LEFT + COLUMNS * COLUMN + 4, bottom)
}

fn entry(step: &Step, register: Register) -> Option<&Entry> {
    step.table.as_ref()?.entries.iter().find(|entry| entry.register == register)
}

fn next_use(scene: &Scene, step: &Step, value: Value) -> Option<String> {
    Some(scene.round.distances.as_ref()?.at(step.statement?, step.table.as_ref()?.past, value)?.to_string())
}

/// One bar for each stay of a value in the register.
fn history(svg: &mut Svg, scene: &Scene, columns: &[&[Step]], register: Register, y: usize) {
    let held: Vec<_> = columns
        .iter()
        .map(|steps| entry(&steps[steps.len() - 1], register).map(|entry| entry.value))
        .collect();
    let mut x = LEFT;
    for stay in held.chunk_by(|one, next| one == next) {
        let width = stay.len() * COLUMN;
        if let Some(value) = stay[0] {
            svg.bar(&scene.color(register), x, y, width - 2);
            svg.text("small", x + 4, y, &shorten(scene.name(value), (width - 4) / 7));
        }
        x += width;
    }
}

/// Heads each column with its line, and lists its stores and reloads below. Returns the height.
fn traffic(svg: &mut Svg, scene: &Scene, columns: &[&[Step]], top: usize) -> usize {
    svg.text("caption end", LEFT - 6, 12, "line");
    svg.text("caption end", LEFT - 6, top, "↓ stored   ↑ reloaded");
    let mut bottom = top + ROW;
    for (column, steps) in columns.iter().enumerate() {
        let (x, mut y) = (LEFT + column * COLUMN, top);
        svg.text("caption middle", x + COLUMN / 2, 12, &steps[0].line.unwrap_or(0).to_string());
        for step in *steps {
            let (stored, reloaded): (&[_], &[_]) = match &step.event {
                Event::Evict { value, stored: true, .. } | Event::Clean { value } => {
                    (std::slice::from_ref(value), &[])
                }
                Event::Reload { value, constant: None, .. } => (&[], std::slice::from_ref(value)),
                Event::Reconcile { stores, reloads, .. } => (stores, reloads),
                _ => continue,
            };
            for (arrow, value) in
                stored.iter().map(|value| ('↓', value)).chain(reloaded.iter().map(|value| ('↑', value)))
            {
                write!(svg, "<g{}>", scene.slot_attribute(Value(value.id)));
                svg.text("access", x + 2, y, &format!("{arrow}{}", shorten(&value.text, 3)));
                write!(svg, "</g>");
                y += 14;
            }
        }
        bottom = bottom.max(y);
    }
    bottom
}
