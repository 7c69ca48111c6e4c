//! Stores and reloads executed, against the number of registers, for each allocator.

use crate::teach::{Algorithm, Traffic};
use crate::view::drawing::Drawing;

const WIDTH: usize = 210;
const HEIGHT: usize = 130;
const LEFT: usize = 40;
const TOP: usize = 28;
/// Each curve has a marker of its own, so colour is not the only cue.
const MARKERS: [&str; Algorithm::ALL.len()] = [
    "m-4 -4h8v8h-8z",
    "m0 -4l4 7h-8z",
    "m0 -3l3 3l-3 3l-3 -3z",
    "m0 4l4 -7h-8z",
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0z",
];

/// A number of registers, and what each allocator executes with it, if it can use that many.
pub type PlotPoint = (usize, [Option<Traffic>; Algorithm::ALL.len()]);

/// `current` is the number of registers to mark, and `unit` what to call them.
pub fn plot(points: &[PlotPoint], current: usize, unit: &str) -> Drawing {
    let mut drawing = Drawing::default();
    chart(&mut drawing, points, LEFT, current, ("Stores executed", unit), |traffic| traffic.stores);
    chart(&mut drawing, points, 2 * LEFT + WIDTH + 10, current, ("Reloads executed", unit), |traffic| {
        traffic.reloads
    });
    let legend = TOP + HEIGHT + 50;
    for (index, algorithm) in Algorithm::ALL.into_iter().enumerate() {
        let (x, y) = (LEFT + 150 * (index % 3), legend + 18 * (index / 3));
        drawing.line(&format!("curve curve-{index}"), (x, y), (x + 24, y));
        drawing.path(&format!("marker curve-{index}"), format!("M{} {y}{}", x + 12, MARKERS[index]));
        drawing.text("caption", x + 30, y, algorithm.title());
    }
    drawing.finish(
        "traffic",
        "Stores and reloads executed for each number of registers",
        2 * (LEFT + WIDTH) + 24,
        legend + 28,
    )
}

fn chart(
    drawing: &mut Drawing,
    points: &[PlotPoint],
    left: usize,
    current: usize,
    (title, unit): (&str, &str),
    measure: fn(Traffic) -> u32,
) {
    let (Some(&(first, _)), Some(&(last, _))) = (points.first(), points.last()) else { return };
    let most = points
        .iter()
        .flat_map(|point| point.1)
        .flatten()
        .map(|traffic| measure(traffic) as usize)
        .max()
        .unwrap_or(0)
        .max(1)
        .next_multiple_of(2);
    let x = |count: usize| left + (count - first) * WIDTH / (last - first).max(1);
    let y = |amount: usize| TOP + HEIGHT - amount * HEIGHT / most;
    drawing.text("title", left, 10, title);
    for amount in [0, most / 2, most] {
        drawing.line("grid", (left, y(amount)), (left + WIDTH, y(amount)));
        drawing.text("caption end", left - 8, y(amount), &amount.to_string());
    }
    for count in (first..=last).step_by((last - first) / 10 + 1) {
        drawing.text("caption middle", x(count), TOP + HEIGHT + 13, &count.to_string());
    }
    drawing.text("caption middle", left + WIDTH / 2, TOP + HEIGHT + 28, unit);
    if (first..=last).contains(&current) {
        drawing.line("sweep", (x(current), TOP - 6), (x(current), TOP + HEIGHT));
    }
    for (index, marker) in MARKERS.iter().enumerate() {
        let places: Vec<String> = points
            .iter()
            .filter_map(|&(count, traffic)| {
                Some(format!("{} {}", x(count), y(measure(traffic[index]?) as usize)))
            })
            .collect();
        if places.is_empty() {
            continue;
        }
        let markers: String = places.iter().map(|place| format!("M{place}{marker}")).collect();
        drawing.path(&format!("curve curve-{index}"), format!("M{}", places.join("L")));
        drawing.path(&format!("marker curve-{index}"), markers);
    }
}
