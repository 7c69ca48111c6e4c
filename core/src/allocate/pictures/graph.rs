//! Graph colouring: the interference graph, the stack and the cost table.

use std::f32::consts::TAU;

use super::{ROW, Scene, Status, Svg, shorten};
use crate::allocate::code::{Operation, Statement, Value};
use crate::allocate::coloring::Cost;
use crate::allocate::interference::{Causes, Edge, Interference};
use crate::allocate::liveness::Liveness;
use crate::allocate::steps::{Event, Score};
use crate::allocate::{Allocated, Allocation};
use crate::flow::BitSet;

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
    interference: Interference,
    /// The nodes that are drawn, and the edges between them.
    shown: Vec<Value>,
    edges: Vec<(Value, Value)>,
}

impl Allocated {
    /// The edges in the picture of this step, each with its number and a name.
    pub fn edges_shown(&self, step: usize) -> Vec<(usize, String)> {
        let scene = Scene::new(self, step);
        let name = |&(one, other): &(Value, Value)| format!("{} – {}", scene.name(one), scene.name(other));
        Graph::new(&scene).edges.iter().map(name).enumerate().collect()
    }
}

impl Allocation {
    /// The line that causes an edge of a step's graph, and a sentence about it.
    pub fn explain_edge(&self, function: usize, step: usize, edge: usize) -> Option<(u32, String)> {
        let scene = Scene::new(self.functions.get(function)?, step);
        let (code, (one, other)) = (&scene.round.code, *Graph::new(&scene).edges.get(edge)?);
        let [ones, others] = [one, other].map(|end| code.set_of(&|value| node(&scene, value) == end));
        let liveness = Liveness::new(code);
        let causes = Causes::new(code, &liveness);
        let Edge { written, live, statement } =
            ones.iter().flat_map(|one| causes.edges(Value(one), &others)).min()?;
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
    let points: Vec<(usize, usize)> = (0..graph.shown.len()).map(|place| graph.point(place)).collect();
    let point = |node: Value| points[graph.shown.partition_point(|&other| other < node)];
    let mut strokes = ["gone", "present", "near", "stressed"].map(|class| (class, String::new()));
    let mut targets = Svg::default();
    for (index, &(one, other)) in graph.edges.iter().enumerate() {
        let ((x1, y1), (x2, y2)) = (point(one), point(other));
        let (_, stroke) = &mut strokes[match () {
            () if stressed == Some(index) => 3,
            () if scene.subject == Some(one) || scene.subject == Some(other) => 2,
            () => usize::from(is_present(scene, one) && is_present(scene, other)),
        }];
        let path = format!("M{x1} {y1}L{x2} {y2}");
        write!(targets, r#"<path data-edge="{index}" d="{path}"/>"#);
        *stroke += &path;
    }
    // Edges that look alike are one path, and each has an unseen one of its own to be pointed at.
    for (class, stroke) in strokes {
        write!(svg, r#"<path class="edge {class}" d="{stroke}"/>"#);
    }
    write!(svg, r#"<g class="reach">{}</g>"#, targets.0);
    for &node in &graph.shown {
        draw_node(&mut svg, scene, node, point(node));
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
        let mut interference = scene.round.graph.clone();
        for step in scene.steps {
            if let Event::Coalesce { kept, merged, .. } = &step.event {
                interference.merge(Value(kept.id), Value(merged.id));
            }
        }
        let mut shown: Vec<Value> = costs.iter().map(|cost| cost.value).collect();
        if shown.len() > NODES {
            let focus = scene.subject.map_or(shown[0], |subject| node(scene, subject));
            let near = interference.neighbors(focus);
            shown.sort_by_key(|node| (*node != focus && !near.contains(node.0), node.0.abs_diff(focus.0)));
            shown.truncate(NODES);
            shown.sort_unstable();
        }
        let mut edges = Vec::new();
        for (place, &one) in shown.iter().enumerate() {
            let others = shown[place..].iter().filter(|other| interference.neighbors(one).contains(other.0));
            edges.extend(others.map(|&other| (one, other)));
        }
        Self { costs, interference, shown, edges }
    }

    /// Nodes stand on an ellipse, so that no edge passes behind a third one.
    fn point(&self, place: usize) -> (usize, usize) {
        let angle = TAU * place as f32 / self.shown.len() as f32;
        let along = |size: usize, margin: usize, part: f32| {
            ((size / 2) as f32 - (size / 2 - margin) as f32 * part) as usize
        };
        (along(self.width(), MARGIN.0, angle.cos()), along(HEIGHT - 8, MARGIN.1, angle.sin()))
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
    let costs = || graph.costs.iter().filter(|cost| whole || left(cost.value));
    let counted: BitSet = costs().map(|cost| cost.value.0).collect();
    let spillable = costs().filter(|cost| scene.round.code.variable(cost.value).carries.is_none());
    let mut rows: Vec<(&Cost, usize)> =
        spillable.map(|cost| (cost, graph.interference.neighbors(cost.value).and(&counted).len())).collect();
    rows.sort_by_key(|&(cost, degree)| cost.rank(degree));
    svg.text(
        "caption",
        x,
        12,
        if whole { "cost / degree, whole graph" } else { "cost / degree, nodes left" },
    );
    for (row, &(&Cost { value, cost, futile }, degree)) in rows.iter().take(ROWS).enumerate() {
        let y = 34 + ROW * row;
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
