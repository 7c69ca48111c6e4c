//! Graph colouring: the interference graph, the stack and the cost table.

use std::f32::consts::TAU;

use spillscope_core::teach::pictures::ValueStatus;
use spillscope_core::teach::pictures::graph::{FirstFew, GraphNode, GraphPicture};

use super::{ROW, Svg, color, shorten};
use crate::slot_attribute;

const HEIGHT: usize = 256;
/// The room around the ellipse, for labels.
const MARGIN: (usize, usize) = (42, 24);
/// Where the rows of the stack and of the costs start.
const TOP: usize = 34;

pub(super) fn draw(picture: &GraphPicture, stressed: Option<usize>) -> String {
    let (nodes, mut svg) = (&picture.nodes.shown, Svg::default());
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
    draw_edges(&mut svg, picture, &points, stressed);
    for (node, &point) in nodes.iter().zip(&points) {
        draw_node(&mut svg, node, point);
    }
    if nodes.len() < picture.nodes.total {
        let note =
            format!("{} of {} nodes: this step's, and those near it", nodes.len(), picture.nodes.total);
        svg.text("caption", 4, HEIGHT - 8, &note);
    }
    draw_stack(&mut svg, &picture.stack, width + 10);
    draw_costs(&mut svg, picture, width + 130);
    svg.finish("graph-coloring", "The interference graph, the stack and the spill costs", width + 330, HEIGHT)
}

/// Edges that look alike are one path, and each has an unseen one of its own to be pointed at.
fn draw_edges(svg: &mut Svg, picture: &GraphPicture, points: &[(usize, usize)], stressed: Option<usize>) {
    let [mut gone, mut present, mut near, mut chosen, mut targets] = [const { String::new() }; 5];
    for (index, edge) in picture.edges.iter().enumerate() {
        let [(x1, y1), (x2, y2)] = edge.ends.map(|end| points[end]);
        let path = format!("M{x1} {y1}L{x2} {y2}");
        targets.extend([r#"<path data-edge=""#, &index.to_string(), r#"" d=""#, &path, r#""/>"#]);
        if stressed == Some(index) {
            chosen += &path;
        } else if edge.touches_subject {
            near += &path;
        } else if edge.ends.iter().all(|&end| is_present(&picture.nodes.shown[end])) {
            present += &path;
        } else {
            gone += &path;
        }
    }
    for (class, stroke) in [("gone", gone), ("present", present), ("near", near), ("stressed", chosen)] {
        write!(svg, r#"<path class="edge {class}" d="{stroke}"/>"#);
    }
    write!(svg, r#"<g class="reach">{targets}</g>"#);
}

fn is_present(node: &GraphNode) -> bool {
    matches!(node.status, ValueStatus::Waiting | ValueStatus::In(_))
}

fn label(node: &GraphNode) -> String {
    shorten(&node.names.join("="), 8)
}

fn draw_node(svg: &mut Svg, node: &GraphNode, (x, y): (usize, usize)) {
    let mut text = label(node);
    let class = match &node.status {
        ValueStatus::In(register) => {
            text = format!("{} {}", shorten(&text, 6), register.name);
            color(register)
        }
        ValueStatus::Spilled => "spilled".to_owned(),
        ValueStatus::PotentialSpill => "gone potential".to_owned(),
        ValueStatus::Stacked => "gone".to_owned(),
        ValueStatus::Waiting => "waiting".to_owned(),
    };
    let width = (7 * text.chars().count() + 8).max(24);
    write!(svg, "<g{}>", slot_attribute(node.slot));
    svg.bar(&(class + if node.is_subject { " subject" } else { "" }), x - width / 2, y, width);
    svg.text(if is_present(node) { "small middle" } else { "small middle faint" }, x, y, &text);
    write!(svg, "</g>");
}

fn draw_stack(svg: &mut Svg, stack: &FirstFew<GraphNode>, x: usize) {
    svg.text("caption", x, 12, if stack.total == 0 { "stack: empty" } else { "stack, top first" });
    for (node, y) in stack.shown.iter().zip((TOP..).step_by(ROW)) {
        let potential = node.status == ValueStatus::PotentialSpill;
        svg.bar(if potential { "waiting potential" } else { "waiting" }, x, y, 100);
        svg.text("small", x + 6, y, &label(node));
        svg.text("caption end", x + 95, y, if potential { "spill?" } else { "" });
    }
    draw_more(svg, stack, x);
}

fn draw_costs(svg: &mut Svg, picture: &GraphPicture, x: usize) {
    let nodes = if picture.costs_are_whole { "whole graph" } else { "nodes left" };
    svg.text("caption", x, 12, &format!("cost / degree, {nodes}"));
    for ((node, score), y) in picture.costs.shown.iter().zip((TOP..).step_by(ROW)) {
        if picture.is_choice && node.is_subject {
            svg.bar("waiting potential", x - 5, y, 200);
        }
        svg.text("name", x, y, &label(node));
        svg.text("small end", x + 190, y, score);
    }
    draw_more(svg, &picture.costs, x);
}

fn draw_more<T>(svg: &mut Svg, rows: &FirstFew<T>, x: usize) {
    let shown = rows.shown.len();
    if rows.total > shown {
        svg.text("caption", x, TOP + ROW * shown, &format!("and {} more", rows.total - shown));
    }
}
