//! The colourings: the interference graph with its moves, the stack and the cost table.

use std::f32::consts::TAU;

use super::{ROW, color, shorten};
use crate::teach::pictures::ValueStatus;
use crate::teach::pictures::graph::{FirstFew, GraphNode, GraphPicture};
use crate::view::drawing::{Drawing, Shape};

const HEIGHT: usize = 256;
/// The room around the ellipse, for labels.
const MARGIN: (usize, usize) = (42, 24);
/// Where the rows of the stack and of the costs start.
const TOP: usize = 34;

pub(super) fn draw(picture: &GraphPicture, stressed: Option<usize>) -> Drawing {
    let (nodes, mut drawing) = (&picture.nodes.shown, Drawing::default());
    let width = 2 * MARGIN.0 + 19 * nodes.len().max(12);
    // Nodes stand on an ellipse, so that no edge passes behind a third one.
    let point = |place: usize| {
        let angle = TAU * place as f32 / nodes.len() as f32;
        let along = |size: usize, margin: usize, part: f32| {
            ((size / 2) as f32 - (size / 2 - margin) as f32 * part) as usize
        };
        (along(width, MARGIN.0, angle.cos()), along(HEIGHT - 8, MARGIN.1, angle.sin()))
    };
    let points: Vec<(usize, usize)> = (0..nodes.len()).map(point).collect();
    draw_edges(&mut drawing, picture, &points, stressed);
    draw_moves(&mut drawing, picture, &points);
    for (node, &point) in nodes.iter().zip(&points) {
        draw_node(&mut drawing, node, point);
    }
    if nodes.len() < picture.nodes.total {
        let note =
            format!("{} of {} nodes: this step's, and those near it", nodes.len(), picture.nodes.total);
        drawing.text("caption", 4, HEIGHT - 8, &note);
    } else if !picture.moves.is_empty() {
        drawing.line("edge move", (4, 12), (30, 12));
        drawing.text("caption", 36, 12, "move");
    }
    if let Some(colored) = &picture.colored {
        draw_colored(&mut drawing, colored, width + 10);
        return drawing.finish("ssa", "The interference graph of the SSA form", width + 220, HEIGHT);
    }
    draw_stack(&mut drawing, &picture.stack, width + 10);
    draw_costs(&mut drawing, picture, width + 130);
    drawing.finish(
        "graph-coloring",
        "The interference graph, the stack and the spill costs",
        width + 330,
        HEIGHT,
    )
}

/// Edges that look alike are one path, and each has an unseen one of its own to be pointed at.
fn draw_edges(
    drawing: &mut Drawing,
    picture: &GraphPicture,
    points: &[(usize, usize)],
    stressed: Option<usize>,
) {
    let [mut gone, mut present, mut near, mut chosen] = [const { String::new() }; 4];
    let mut targets = Vec::new();
    for (index, edge) in picture.edges.iter().enumerate() {
        let [(x1, y1), (x2, y2)] = edge.ends.map(|end| points[end]);
        let path = format!("M{x1} {y1}L{x2} {y2}");
        if stressed == Some(index) {
            chosen += &path;
        } else if edge.touches_subject {
            near += &path;
        } else if edge.ends.iter().all(|&end| is_present(&picture.nodes.shown[end])) {
            present += &path;
        } else {
            gone += &path;
        }
        targets.push(Shape::Edge { index, path });
    }
    for (class, stroke) in [("gone", gone), ("present", present), ("near", near), ("stressed", chosen)] {
        drawing.path(&format!("edge {class}"), stroke);
    }
    drawing.group(None, |drawing| drawing.shapes.extend(targets));
}

/// A move bends to one side, so that it shows beside an edge between the same nodes.
fn draw_moves(drawing: &mut Drawing, picture: &GraphPicture, points: &[(usize, usize)]) {
    const BEND: f32 = 24.0;
    for edge in &picture.moves {
        let [(x1, y1), (x2, y2)] = edge.ends.map(|end| (points[end].0 as f32, points[end].1 as f32));
        let share = BEND / (x2 - x1).hypot(y2 - y1).max(1.0);
        let x = (x1.midpoint(x2) - (y2 - y1) * share).round();
        let y = (y1.midpoint(y2) + (x2 - x1) * share).round();
        let class = if edge.touches_subject { "edge move refused" } else { "edge move" };
        drawing.path(class, format!("M{x1} {y1}Q{x} {y} {x2} {y2}"));
    }
}

fn draw_colored(drawing: &mut Drawing, colored: &FirstFew<GraphNode>, x: usize) {
    drawing.text("caption", x, 12, "in dominance order, latest first");
    for (node, y) in colored.shown.iter().zip((TOP..).step_by(ROW)) {
        if let ValueStatus::In(register) = &node.status {
            drawing.bar(&color(register), x, y, 32);
            drawing.text("small middle", x + 16, y, &register.name);
            drawing.text("name", x + 40, y, &label(node));
        }
    }
    draw_more(drawing, colored, x);
}

fn is_present(node: &GraphNode) -> bool {
    matches!(node.status, ValueStatus::Waiting | ValueStatus::In(_))
}

fn label(node: &GraphNode) -> String {
    shorten(&node.names.join("="), 8)
}

fn draw_node(drawing: &mut Drawing, node: &GraphNode, (x, y): (usize, usize)) {
    let mut text = label(node);
    let class = match &node.status {
        ValueStatus::In(register) => {
            // A precoloured node is named after its register.
            if node.names[0] != register.name {
                text = format!("{} {}", shorten(&text, 6), register.name);
            }
            color(register)
        }
        ValueStatus::Spilled => "spilled".to_owned(),
        ValueStatus::PotentialSpill => "gone potential".to_owned(),
        ValueStatus::Stacked => "gone".to_owned(),
        ValueStatus::Waiting => "waiting".to_owned(),
    };
    let width = (7 * text.chars().count() + 8).max(24);
    drawing.group(node.slot, |drawing| {
        drawing.bar(
            &(class + if node.is_subject { " subject" } else { "" }),
            x.saturating_sub(width / 2),
            y,
            width,
        );
        drawing.text(if is_present(node) { "small middle" } else { "small middle faint" }, x, y, &text);
    });
}

fn draw_stack(drawing: &mut Drawing, stack: &FirstFew<GraphNode>, x: usize) {
    drawing.text("caption", x, 12, if stack.total == 0 { "stack: empty" } else { "stack, top first" });
    for (node, y) in stack.shown.iter().zip((TOP..).step_by(ROW)) {
        let potential = node.status == ValueStatus::PotentialSpill;
        drawing.bar(if potential { "waiting potential" } else { "waiting" }, x, y, 100);
        drawing.text("small", x + 6, y, &label(node));
        drawing.text("caption end", x + 95, y, if potential { "spill?" } else { "" });
    }
    draw_more(drawing, stack, x);
}

fn draw_costs(drawing: &mut Drawing, picture: &GraphPicture, x: usize) {
    let nodes = if picture.costs_are_whole { "whole graph" } else { "nodes left" };
    drawing.text("caption", x, 12, &format!("cost / degree, {nodes}"));
    for ((node, score), y) in picture.costs.shown.iter().zip((TOP..).step_by(ROW)) {
        if picture.is_choice && node.is_subject {
            drawing.bar("waiting potential", x - 5, y, 200);
        }
        drawing.text("name", x, y, &label(node));
        drawing.text("small end", x + 190, y, score);
    }
    draw_more(drawing, &picture.costs, x);
}

fn draw_more<T>(drawing: &mut Drawing, rows: &FirstFew<T>, x: usize) {
    let shown = rows.shown.len();
    if rows.total > shown {
        drawing.text("caption", x, TOP + ROW * shown, &format!("and {} more", rows.total - shown));
    }
}
