//! The controls that every feature is built from.

mod support;

use std::cell::Cell;
use std::rc::Rc;

use leptos::prelude::*;
use spillscope_web::widgets::{fresh, live, text};
use spillscope_web::{background, dom};
use support::settle;
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test]
async fn a_part_follows_a_memo_that_it_reads_after_one_derived_from_it() {
    let (source, parent) = (ArcRwSignal::new(1), document().create_element("div").unwrap());
    let read = source.clone();
    let _mounted = leptos::mount::mount_to(wasm_bindgen::JsCast::unchecked_into(parent.clone()), move || {
        let number = Memo::new(move |_| read.get());
        let is_positive = Memo::new(move |_| number.get() > 0);
        live(move || vec![text("", &format!("{} {}", is_positive.get(), number.get()))])
    });
    settle().await;
    source.set(2);
    settle().await;
    assert_eq!(parent.text_content().unwrap(), "true 2");
}

#[wasm_bindgen_test]
async fn background_work_ends_when_its_part_is_drawn_again_or_removed() {
    let (job, turns) = (ArcRwSignal::new(Some(0)), Rc::new([Cell::new(0), Cell::new(0)]));
    let (chosen, counted) = (job.clone(), turns.clone());
    let parent = wasm_bindgen::JsCast::unchecked_into(document().create_element("div").unwrap());
    let _mounted = leptos::mount::mount_to(parent, move || {
        let job = Memo::new(move |_| chosen.get());
        let is_shown = Memo::new(move |_| job.get().is_some());
        let part = move |turns: Rc<[Cell<u32>; 2]>| {
            live(move || {
                let (job, turns): (usize, _) = (job.get().unwrap_or(0), turns.clone());
                background::spawn(async move {
                    loop {
                        turns[job].set(turns[job].get() + 1);
                        dom::sleep(0).await;
                    }
                });
                Vec::new()
            })
        };
        fresh(move || is_shown.get().then(|| part(counted.clone())).into_iter().collect())
    });
    for (chosen, running) in [(Some(0), [true, false]), (Some(1), [false, true]), (None, [false, false])] {
        job.set(chosen);
        settle().await;
        turns.iter().for_each(|count| count.set(0));
        // Timers fire in order, so a loop that still runs has a turn before this one.
        dom::sleep(50).await;
        assert_eq!(turns.each_ref().map(|count| count.get() > 0), running);
    }
}
