//! A [`Drawing`] as SVG.

use leptos::prelude::*;
use spillscope_core::view::drawing::{Drawing, Shape};

#[component]
pub fn Picture(drawing: Drawing, #[prop(optional)] class: &'static str) -> impl IntoView {
    let Drawing { name, label, width, height, shapes } = drawing;
    view! {
        <svg class=class data-picture=name role="img" aria-label=label viewBox=format!("0 0 {width} {height}") style=format!("--width:{width}")>
            {shapes.into_iter().map(shape).collect_view()}
        </svg>
    }
}

fn shape(drawn: Shape) -> AnyView {
    match drawn {
        Shape::Text { class, at: [x, y], text, width } => {
            let adjust = width.map(|_| "spacingAndGlyphs");
            view! { <text class=class x=x y=y textLength=width lengthAdjust=adjust>{text}</text> }.into_any()
        }
        Shape::Box { class, at: [x, y], size: [width, height], radius } => {
            view! { <rect class=class x=x y=y width=width height=height rx=radius /> }.into_any()
        }
        Shape::Path { class, path } => view! { <path class=class d=path /> }.into_any(),
        // A thick dashed line is one element, however many cells it has.
        Shape::Cells { class, path, size: [width, height] } => {
            let dashes = format!("{} 1", width - 1);
            view! { <path class=class d=path stroke-width=height stroke-dasharray=dashes /> }.into_any()
        }
        Shape::Edge { index, path } => view! { <path data-edge=index d=path /> }.into_any(),
        Shape::Group { slot, title, shapes } => view! {
            <g data-frame-index=slot.map(|slot| slot.0)>
                {title.map(|title| leptos::svg::title().child(title))}
                {shapes.into_iter().map(shape).collect_view()}
            </g>
        }
        .into_any(),
    }
}
