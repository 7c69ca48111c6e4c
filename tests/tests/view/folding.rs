//! Folds, and the window of lines that is drawn.

use std::ops::Range;

use spillscope_core::view::fold::{Importance, PaneLine, PaneLines, Viewport, with_context};

/// In `rows`, `#` is a heading and `x` is notable. In the result, a number is a fold.
fn folded(rows: &str, opened: &[Range<usize>]) -> String {
    let weight = |c| match c {
        '#' => Importance::Heading,
        'x' => Importance::Notable,
        _ => Importance::Ordinary,
    };
    let lines = PaneLines::fold(&rows.chars().map(weight).collect::<Vec<_>>(), opened);
    for row in 0..rows.len() {
        assert!(lines.all()[lines.position(row)].rows().contains(&row));
    }
    let show = |line: &PaneLine| match line {
        PaneLine::Row(row) => rows[*row..=*row].to_owned(),
        PaneLine::Fold(rows) => format!("({})", rows.len()),
    };
    lines.all().iter().map(show).collect()
}

#[test]
fn far_rows_fold_and_short_gaps_do_not() {
    assert_eq!(folded("......x......x.......x", &[]), "(4)..x......x..(3)..x");
}

#[test]
fn a_heading_stays_only_above_visible_rows() {
    assert_eq!(folded("#..#......x...#..", &[]), "(3)#(4)..x..(4)");
}

#[test]
fn opened_rows_stay_open() {
    assert_eq!(folded("x..............", &[with_context(8), 14..99]), "x..(3).....(3).");
}

#[test]
fn a_list_with_nothing_notable_is_whole() {
    assert_eq!(folded("#......", &[]), "#......");
}

#[test]
fn the_window_follows_the_scroll_and_stays_inside_the_list() {
    let at = |top| Viewport { top, height: 200.0, line_height: 20.0 };
    assert_eq!(at(2000.0).window(1000), 99..112);
    assert_eq!(at(2000.0).window(30), 18..30);
    assert_eq!(at(0.0).window(3), 0..3);
    assert_eq!(at(0.0).top_showing(5), 0.0);
    assert_eq!(at(0.0).top_showing(10), 20.0);
    assert_eq!(at(0.0).top_showing(100), 1940.0);
}
