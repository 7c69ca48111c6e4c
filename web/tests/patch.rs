//! Patched elements are those that the browser would have made from the new markup.

use fastrand::Rng;
use leptos::prelude::document;
use spillscope_draw::escape;
use spillscope_web::patch::patch;
use wasm_bindgen_test::wasm_bindgen_test;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

const TEXTS: [&str; 7] = ["", "a", " ", "é\n", "<b c=\"d\">", "&amp;", "'/>"];

fn random_markup(rng: &mut Rng, depth: u32, in_svg: bool) -> String {
    let mut markup = String::new();
    for _ in 0..rng.u32(..=depth + 1) {
        markup += &escape(rng.choice(TEXTS).unwrap());
        let name = rng.choice(if in_svg { ["g", "text", "path"] } else { ["div", "span", "svg"] }).unwrap();
        let mut tag = name.to_owned();
        for attribute in ["class", "data-x", if in_svg { "textLength" } else { "title" }] {
            if rng.bool() {
                tag += &format!(r#" {attribute}="{}""#, escape(rng.choice(TEXTS).unwrap()));
            }
        }
        markup += &match (name, depth) {
            ("path", _) => format!("<{tag}/>"),
            (_, 0) => format!("<{tag}></{name}>"),
            _ => format!("<{tag}>{}</{name}>", random_markup(rng, depth - 1, in_svg || name == "svg")),
        };
    }
    markup + &escape(rng.choice(TEXTS).unwrap())
}

#[wasm_bindgen_test]
fn any_markup_turns_into_any_other() {
    let [patched, parsed] = [(); 2].map(|()| document().create_element("div").unwrap());
    let (mut rng, mut old) = (Rng::with_seed(1), String::new());
    for _ in 0..500 {
        let new = random_markup(&mut rng, 3, false);
        patch(&patched, &old, &new);
        parsed.set_inner_html(&new);
        assert!(patched.is_equal_node(Some(&parsed)), "{old}\nto\n{new}\ngave\n{}", patched.inner_html());
        old = new;
    }
}

#[wasm_bindgen_test]
fn an_element_outlives_a_change_of_its_text() {
    let (parent, old) = (document().create_element("div").unwrap(), r#"<p class="a">one</p>"#);
    parent.set_inner_html(old);
    let element = parent.first_element_child().unwrap();
    patch(&parent, old, r#"<p class="b">two</p>"#);
    assert_eq!(element.outer_html(), r#"<p class="b">two</p>"#);
}
