//! The page as `spillscope open` writes and serves it. The command's own tests cover its side.

use std::fs::read_to_string;
use std::path::Path;

use serde_json::{Value, json};
use spillscope_site::{Browser, path};

/// Stands for the command's server: a request for the next build waits until the test gives one.
const WAITING: &str = "const real = fetch;
    fetch = url => url.startsWith('after/') ? new Promise((answer, end) => window.waiting = { answer, end }) : real(url)";
const ANSWER: &str = "while (!window.waiting) await new Promise(requestAnimationFrame);
    const { answer, end } = window.waiting;
    window.waiting = null;
    args[0] ? answer(Response.json(args[0])) : end(new TypeError('gone'))";

fn example(title: &str, name: &str) -> Value {
    json!({ "name": title, "text": read_to_string(path(&format!("static/examples/{name}"))).unwrap() })
}

fn open_with(name: &str, opened: &Value) -> Browser {
    let json = opened.to_string().replace('<', "\\u003c");
    let inside =
        format!("<script>{WAITING}</script><script type=application/json id=opened>{json}</script></head>");
    let page = read_to_string(path("dist/spillscope.html")).unwrap().replacen("</head>", &inside, 1);
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&file, page).unwrap();
    Browser::open(&format!("file://{}", file.display()))
}

#[test]
#[ignore = "needs ./x build"]
fn an_input_inside_the_page_opens_from_disk_and_again_after_a_reload() {
    let browser =
        open_with("inside.html", &json!({ "files": [example("k.mir", "rollover.mir")], "next": null }));
    browser.expect_settled("polynomial");
    assert_eq!(browser.count(".introduction, .notice.error"), 0);
    browser.reload();
    browser.expect_function("polynomial");
}

#[test]
#[ignore = "needs ./x build"]
fn the_page_follows_each_build_and_says_when_one_fails() {
    let browser =
        open_with("watch.html", &json!({ "files": [example("k.s", "divergent.old.s")], "next": "after/0" }));
    browser.expect(".listing.lone [data-pane=after]", "");
    let files = [example("before: k.s", "divergent.old.s"), example("after: k.s", "divergent.new.s")];
    browser.run(ANSWER, &[json!({ "files": files, "next": "after/1" })]);
    browser.expect(".panel[aria-label=Changes]", "");
    browser.expect("[data-pane=before]", "");

    browser.run(ANSWER, &[json!({ "files": files, "problem": "k.c:3: no such type", "next": "after/2" })]);
    browser.expect(".notice.error", "no such type");
    browser.expect("[data-pane=before]", "");
    browser.run(ANSWER, &[json!({ "files": files, "next": "after/3" })]);
    browser.expect(".notices:not(:has(.error))", "");
    browser.run(ANSWER, &[Value::Null]);
    browser.expect(".notice.warning", "The command has ended");
}
