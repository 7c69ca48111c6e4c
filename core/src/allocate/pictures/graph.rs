//! Graph colouring: the interference graph, the stack and the cost table.

use std::f32::consts::TAU;

use super::{ROW, Scene, Status, Svg, shorten};
use crate::allocate::code::{Operation, Statement, Value};
use crate::allocate::steps::{Event, Score};
use crate::allocate::{Allocated, Allocation, Cost, Edge, Round};

/// The most nodes that fit around the ellipse, and the most rows of either table.
const NODES: usize = 26;
const ROWS: usize = 10;
const HEIGHT: usize = 256;
/// The room around the ellipse, for labels.
const MARGIN: (usize, usize) = (42, 24);

/// The graph as coalescing has left it.
struct Graph {
    /// One for each node, with the costs of the values merged into it.
    costs: Vec<Cost>,
    /// The two ends, and the index of the round's edge.
    edges: Vec<(Value, Value, usize)>,
    /// The nodes that are drawn.
    shown: Vec<Value>,
}

impl Allocated {
    /// The edges in the picture of this step, each with its index in the round's and a name.
    pub fn edges_shown(&self, step: usize) -> Vec<(usize, String)> {
        let scene = Scene::new(self, step);
        let graph = Graph::new(&scene);
        let drawn =
            graph.edges.iter().filter(|(one, other, _)| graph.point(*one).and(graph.point(*other)).is_some());
        drawn
            .map(|&(one, other, index)| (index, format!("{} – {}", scene.name(one), scene.name(other))))
            .collect()
    }
}

impl Allocation {
    /// The line that causes an edge of a step's graph, and a sentence about it.
    pub fn explain_edge(&self, function: usize, step: usize, edge: usize) -> Option<(u32, String)> {
        let allocated = self.functions.get(function)?;
        let Round { code, edges, .. } = &allocated.rounds[allocated.steps.get(step)?.round];
        let Edge { written, live, statement } = *edges.get(edge)?;
        let Statement { operation, line, .. } = &code.statements[statement];
        let (written, live) = (code.name(written), code.name(live));
        let cause = match operation {
            Operation::Enter(_) => format!("{written} and {live} both arrive on line {line}"),
            _ => {
                let text = code.spell(operation, &self.compiled.program.signatures);
                format!("On line {line}, “{text}” writes {written} while {live} is still live")
            }
        };
        Some((*line, format!("{cause}, so they cannot share a register.")))
    }
}

pub(super) fn draw(scene: &Scene, stressed: Option<usize>) -> String {
    let (graph, mut svg) = (Graph::new(scene), Svg::default());
    for &(one, other, index) in &graph.edges {
        let (Some((x1, y1)), Some((x2, y2))) = (graph.point(one), graph.point(other)) else { continue };
        let class = match () {
            () if stressed == Some(index) => "edge stressed",
            () if scene.subject == Some(one) || scene.subject == Some(other) => "edge near",
            () if is_present(scene, one) && is_present(scene, other) => "edge",
            () => "edge gone",
        };
        let path = format!("M{x1} {y1}L{x2} {y2}");
        write!(
            svg,
            r#"<path class="reach" data-edge="{index}" d="{path}"/><path class="{class}" d="{path}"/>"#
        );
    }
    for &node in &graph.shown {
        draw_node(&mut svg, scene, node, graph.point(node).unwrap_or_default());
    }
    if graph.shown.len() < graph.costs.len() {
        let note =
            format!("{} of {} nodes: this step's, and those near it", graph.shown.len(), graph.costs.len());
        svg.text("caption", 4, HEIGHT - 8, &note);
    }
    draw_stack(&mut svg, scene, graph.width() + 10);
    draw_costs(&mut svg, scene, &graph, graph.width() + 130);
    svg.finish(
        "graph-coloring",
        "The interference graph, the stack and the spill costs",
        graph.width() + 330,
        HEIGHT,
    )
}

impl Graph {
    fn new(scene: &Scene) -> Self {
        let mut costs: Vec<Cost> = scene.round.costs.clone();
        for merged in &scene.round.costs {
            let node = node(scene, merged.value);
            if let Ok(at) = costs.binary_search_by_key(&node, |cost| cost.value)
                && node != merged.value
            {
                costs[at] = Cost { value: node, cost: costs[at].cost + merged.cost, futile: false };
            }
        }
        costs.retain(|cost| node(scene, cost.value) == cost.value);
        let ends = scene.round.edges.iter().map(|edge| (node(scene, edge.written), node(scene, edge.live)));
        let mut edges: Vec<_> =
            ends.zip(0..).map(|((one, other), index)| (one.min(other), one.max(other), index)).collect();
        if costs.len() < scene.round.costs.len() {
            edges.sort_unstable();
            edges.dedup_by_key(|&mut (one, other, _)| (one, other));
        }
        let mut shown: Vec<Value> = costs.iter().map(|cost| cost.value).collect();
        if shown.len() > NODES {
            let focus = scene.subject.map_or(shown[0], |subject| node(scene, subject));
            let mut near = vec![false; scene.statuses.len()];
            for &(one, other, _) in edges.iter().filter(|(one, other, _)| *one == focus || *other == focus) {
                (near[one.index()], near[other.index()]) = (true, true);
            }
            shown.sort_by_key(|node| (*node != focus && !near[node.index()], node.0.abs_diff(focus.0)));
            shown.truncate(NODES);
            shown.sort_unstable();
        }
        Self { costs, edges, shown }
    }

    /// Nodes stand on an ellipse, so that no edge passes behind a third one.
    fn point(&self, node: Value) -> Option<(usize, usize)> {
        let angle = TAU * self.shown.binary_search(&node).ok()? as f32 / self.shown.len() as f32;
        let along = |size: usize, margin: usize, part: f32| {
            ((size / 2) as f32 - (size / 2 - margin) as f32 * part) as usize
        };
        Some((along(self.width(), MARGIN.0, angle.cos()), along(HEIGHT - 8, MARGIN.1, angle.sin())))
    }

    fn width(&self) -> usize {
        2 * MARGIN.0 + 19 * self.shown.len().max(12)
    }
}

fn node(scene: &Scene, mut value: Value) -> Value {
    while let Status::Merged(into) = scene.status(value) {
        value = into;
    }
    value
}

fn is_present(scene: &Scene, node: Value) -> bool {
    matches!(scene.status(node), Status::Waiting | Status::In(_))
}

/// A node's own name, then those merged into it.
fn label(scene: &Scene, of: Value) -> String {
    let merged = scene.steps.iter().filter_map(|step| match &step.event {
        Event::Coalesce { merged, .. } if node(scene, Value(merged.id)) == of => Some(merged.text.as_str()),
        _ => None,
    });
    shorten(&merged.fold(scene.name(of).to_owned(), |label, name| label + "=" + name), 8)
}

fn draw_node(svg: &mut Svg, scene: &Scene, node: Value, (x, y): (usize, usize)) {
    let (mut text, status) = (label(scene, node), scene.status(node));
    let class = match status {
        Status::In(register) => {
            text = format!("{} {}", shorten(&text, 6), scene.register_name(register));
            scene.color(register)
        }
        Status::Spilled => "spilled".to_owned(),
        Status::Stacked { potential: true } => "gone potential".to_owned(),
        Status::Stacked { potential: false } => "gone".to_owned(),
        _ => "waiting".to_owned(),
    };
    let stress =
        if scene.subject.is_some_and(|subject| self::node(scene, subject) == node) { " subject" } else { "" };
    let width = (7 * text.chars().count() + 8).max(24);
    write!(svg, "<g{}>", if status == Status::Spilled { scene.slot_attribute(node) } else { String::new() });
    svg.bar(&(class + stress), x - width / 2, y, width);
    svg.text(if is_present(scene, node) { "small middle" } else { "small middle faint" }, x, y, &text);
    write!(svg, "</g>");
}

fn draw_stack(svg: &mut Svg, scene: &Scene, x: usize) {
    let pushed = scene.steps.iter().rev().filter_map(|step| match &step.event {
        Event::Simplify { value, .. } => Some(Value(value.id)),
        Event::Victim(choice) => Some(Value(choice.victim().value.id)),
        _ => None,
    });
    let stack: Vec<Value> =
        pushed.filter(|&value| matches!(scene.status(value), Status::Stacked { .. })).collect();
    svg.text("caption", x, 12, if stack.is_empty() { "stack: empty" } else { "stack, top first" });
    for (row, &value) in stack.iter().take(ROWS).enumerate() {
        let (y, potential) = (34 + ROW * row, scene.status(value) == Status::Stacked { potential: true });
        svg.bar(if potential { "waiting potential" } else { "waiting" }, x, y, 100);
        svg.text("small", x + 6, y, &label(scene, value));
        svg.text("caption end", x + 95, y, if potential { "spill?" } else { "" });
    }
    more(svg, x, stack.len());
}

/// The nodes not yet on the stack, cheapest first. Once none is left, it lists the whole graph.
fn draw_costs(svg: &mut Svg, scene: &Scene, graph: &Graph, x: usize) {
    // A victim is listed as it stood when it was chosen.
    let chosen = scene.subject.filter(|_| matches!(scene.step.event, Event::Victim(_)));
    let left = |node: Value| scene.status(node) == Status::Waiting || Some(node) == chosen;
    let whole = !graph.costs.iter().any(|cost| left(cost.value));
    let mut degrees = vec![0; scene.statuses.len()];
    for &(one, other, _) in graph.edges.iter().filter(|(one, other, _)| whole || left(*one) && left(*other)) {
        degrees[one.index()] += 1;
        degrees[other.index()] += 1;
    }
    let spillable =
        |cost: &&Cost| scene.round.code.variable(cost.value).carries.is_none() && (whole || left(cost.value));
    let mut rows: Vec<&Cost> = graph.costs.iter().filter(spillable).collect();
    rows.sort_by_key(|cost| cost.rank(degrees[cost.value.index()]));
    svg.text(
        "caption",
        x,
        12,
        if whole { "cost / degree, whole graph" } else { "cost / degree, nodes left" },
    );
    for (row, &&Cost { value, cost, futile }) in rows.iter().take(ROWS).enumerate() {
        let (y, degree) = (34 + ROW * row, degrees[value.index()]);
        if Some(value) == chosen {
            svg.bar("waiting potential", x - 5, y, 200);
        }
        let score = match (futile, degree) {
            (true, _) => "too short".to_owned(),
            (false, 0) => format!("{cost} / 0"),
            _ => Score::Cost { cost, degree, futile }.to_string(),
        };
        svg.text("name", x, y, &label(scene, value));
        svg.text("small end", x + 190, y, &score);
    }
    more(svg, x, rows.len());
}

fn more(svg: &mut Svg, x: usize, rows: usize) {
    if rows > ROWS {
        svg.text("caption", x, 34 + ROW * ROWS, &format!("and {} more", rows - ROWS));
    }
}
