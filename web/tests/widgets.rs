//! The controls that every feature is built from.

mod support;

use leptos::prelude::*;
use spillscope_web::widgets::{live, markup, text};
use support::settle;
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test]
async fn a_part_follows_a_memo_that_it_reads_after_one_derived_from_it() {
    type Part = fn(Box<dyn Fn() -> String>) -> AnyView;
    let parts: [Part; 2] = [|draw| markup("", draw), |draw| live(move || vec![text("", &draw())])];
    for part in parts {
        let (source, parent) = (ArcRwSignal::new(1), document().create_element("div").unwrap());
        let read = source.clone();
        let _mounted =
            leptos::mount::mount_to(wasm_bindgen::JsCast::unchecked_into(parent.clone()), move || {
                let number = Memo::new(move |_| read.get());
                let is_positive = Memo::new(move |_| number.get() > 0);
                part(Box::new(move || format!("{} {}", is_positive.get(), number.get())))
            });
        settle().await;
        source.set(2);
        settle().await;
        assert_eq!(parent.text_content().unwrap(), "true 2");
    }
}
