//! The first visit, and the page in windows of each size.

use serde_json::json;
use spillscope_site::{Browser, Server};

/// The controls of which a part is outside the window, or outside an ancestor that hides it.
const CUT_OFF: &str = "
    await new Promise(done => setTimeout(done, 200));
    const controls = document.querySelectorAll(':is(.topbar, .pane-header, .introduction, .allocation-controls) :is(button, select, input[type=range], h2)');
    const isCut = control => {
        const { left, right, width } = control.getBoundingClientRect();
        for (let box = control.parentElement; width && box; box = box.parentElement) {
            const around = box.getBoundingClientRect();
            if (left < around.left - 8 || right > around.right + 1) return true;
        }
    };
    return [...controls].filter(isCut).map(control => control.outerHTML.slice(0, 120))";

const IS_IN_VIEW: &str = "await new Promise(done => setTimeout(done, 200));
    const row = document.querySelector(args[0]), { left, top } = row.getBoundingClientRect();
    return row.contains(document.elementFromPoint(left + 90, top + 9))";

#[test]
#[ignore = "needs ./x build"]
fn a_first_visit_is_introduced_and_a_second_is_not() {
    let server = Server::start();
    let browser = Browser::open(&server.site());
    browser.expect_settled("shade");
    browser.expect(".introduction", "runs out of registers");
    for (way, command) in [("Find the spills", "clang -O2"), ("Check a compiler", "-print-after-all")] {
        browser.press(way);
        browser.expect(".introduction :popover-open", command);
    }
    browser.press("Learn how");
    browser.expect(".lesson", "Lesson 1 of");
    assert_eq!(browser.count(".introduction"), 0);
    browser.new_tab(&server.site());
    browser.expect("[data-pane=after]", "");
    assert_eq!(browser.count(".introduction"), 0);
}

#[test]
#[ignore = "needs ./x build"]
fn no_control_is_cut_off() {
    let (server, browser, mut cut) = (Server::start(), Browser::blank(), Vec::new());
    let lesson = std::fs::read_to_string(spillscope_site::path("tests/stored/v1/lesson.link")).unwrap();
    for (mode, width) in [("", 1280), ("", 1024), ("?present", 1024), ("?embed", 720), ("", 400)] {
        browser.go_framed(&format!("{}{mode}#example=lanes", server.site()), width, 720);
        browser.expect_function("shade");
        for (link, file) in [
            ("example=builds", "divergent"),
            ("example=passes", "passes.log"),
            ("example=far-strategies", "live-scc"),
            ("example=lanes", "lanes"),
            (lesson.trim(), ".tac"),
        ] {
            browser.run("location.hash = args[0]", &[link.into()]);
            browser.expect("head title", file);
            let found = browser.run(CUT_OFF, &[]);
            if found != json!([]) {
                cut.push(format!("{width}{mode}, {link:.24}: {found}"));
            }
        }
    }
    assert!(cut.is_empty(), "{}", cut.join("\n"));
}

#[test]
#[ignore = "needs ./x build"]
fn an_example_opens_with_its_spill_in_sight_under_a_top_bar_of_one_line() {
    let (server, browser) = (Server::start(), Browser::blank());
    for (example, function) in [("riscv-frame", "histogram"), ("passes", "polynomial")] {
        browser.go_framed(&format!("{}#example={example}", server.site()), 1024, 720);
        browser.expect_settled(function);
        assert_eq!(browser.run(IS_IN_VIEW, &[".row[aria-selected=true]".into()]), json!(true), "{example}");
        let height = browser.run("return document.querySelector('.topbar').offsetHeight", &[]);
        assert!(height.as_u64().unwrap() < 56, "{example}: {height}");
    }
}

#[test]
#[ignore = "needs ./x build"]
fn on_a_phone_a_pinned_slot_comes_into_view_and_can_be_walked() {
    let (server, browser) = (Server::start(), Browser::blank());
    browser.go_framed(&format!("{}#example=lanes", server.site()), 400, 640);
    browser.expect_settled("shade");
    browser.press("Slots");
    browser.click(".slot[data-frame-index='2']");
    let selected = "[data-showing=after] .row[aria-selected=true]";
    browser.expect(selected, "SI_SPILL_S128_SAVE");
    assert_eq!(browser.run(IS_IN_VIEW, &[selected.into()]), json!(true));
    browser.press("Next");
    browser.expect(selected, "SI_SPILL_S128_RESTORE %stack.2");
    browser.press("Previous");
    browser.expect(selected, "SI_SPILL_S128_SAVE");
}

#[test]
#[ignore = "needs ./x build"]
fn on_a_phone_a_listing_has_no_before_to_switch_to() {
    let (server, browser) = (Server::start(), Browser::blank());
    browser.go_framed(&format!("{}#example=variables", server.site()), 400, 640);
    browser.expect(".view-switch .segmented", "Source");
    browser.expect(".view-switch .segmented", "Listing");
    let count = browser.run("return document.querySelectorAll('.view-switch .segmented button').length", &[]);
    assert_eq!(count, json!(3));
}
