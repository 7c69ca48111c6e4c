//! The pictures show their steps.

use spillscope_core::allocate::{Algorithm, Options, allocate};
use spillscope_core::regalloc::steps::StepEvent;
use spillscope_core::teach::pictures::Picture;
use spillscope_core::view::drawing::Shape;

fn says(shape: &Shape, ending: &str) -> bool {
    match shape {
        Shape::Text { text, .. } => text.ends_with(ending),
        Shape::Group { shapes, .. } => shapes.iter().any(|shape| says(shape, ending)),
        _ => false,
    }
}

#[test]
fn every_step_has_a_picture_that_names_its_register_and_survives_as_json() {
    let source = include_str!("../../static/lessons/dot.tac");
    for algorithm in Algorithm::ALL {
        let allocation =
            allocate(source, &Options { algorithm, registers: 3, ..Options::default() }).unwrap();
        let allocated = &allocation.functions[0];
        for (index, step) in allocated.steps.iter().enumerate() {
            let picture = Picture::new(allocated, index);
            assert_eq!(
                serde_json::from_str::<Picture>(&serde_json::to_string(&picture).unwrap()).unwrap(),
                picture
            );
            if let StepEvent::Assign { register, .. }
            | StepEvent::Color { register, .. }
            | StepEvent::Reload { register, .. } = &step.event
            {
                let shapes = picture.draw(None).shapes;
                assert!(
                    shapes.iter().any(|shape| says(shape, &register.to_string())),
                    "{algorithm:?}, step {index}"
                );
            }
        }
    }
}
