//! The lessons in the built site: by keyboard, across a reload, and under axe-core.

use spillscope_site::{Browser, Server};

/// WebDriver's codes for keys.
const TAB: &str = "\u{e004}";
const SHIFT: &str = "\u{e008}";
const ENTER: &str = "\u{e007}";
const LEFT: &str = "\u{e012}";
const END: &str = "\u{e010}";

fn open_lesson(browser: &Browser, number: u32) {
    browser.press("Lessons");
    browser.press(&format!("{number}. "));
    browser.expect(".lesson", &format!("Lesson {number} of"));
}

/// Presses Tab or Shift+Tab until the focus is on a match whose text starts with `label`, then types there.
#[track_caller]
fn tab_to(browser: &Browser, selector: &str, label: &str, keys: &str) {
    // WebDriver takes keys for a file input as a path, so the walk goes on from the control after it.
    let mark = "document.querySelector('[data-focused]')?.removeAttribute('data-focused');
        const active = document.activeElement;
        const focused = active.matches('body, [type=file]') ? document.querySelector('.lessons-button') : active;
        focused.setAttribute('data-focused', '');
        const wanted = [...document.querySelectorAll(args[0])].find(each => each.textContent.startsWith(args[1]));
        return wanted == focused ? 'here' : wanted && focused.compareDocumentPosition(wanted) & 2 ? 'above' : 'below'";
    for _ in 0..120 {
        // Tabbing past the page's end would leave the focus in Firefox's toolbar.
        match browser.run(mark, &[selector.into(), label.into()]).as_str() {
            Some("here") => return browser.type_into("[data-focused]", keys),
            Some("above") => browser.type_into("[data-focused]", &format!("{SHIFT}{TAB}")),
            _ => browser.type_into("[data-focused]", TAB),
        }
    }
    panic!("Tab never reaches {selector} {label}");
}

#[test]
#[ignore = "needs ./x build"]
fn a_lesson_works_by_keyboard_and_survives_a_reload() {
    let server = Server::start();
    let browser = Browser::open(&server.site());
    browser.expect(".lessons-button", "Lessons");
    tab_to(&browser, ".lessons-button", "", ENTER);
    browser.expect(".item", "9. ");
    tab_to(&browser, ".item", "9. ", ENTER);
    browser.expect(".traffic", "103 stores");
    tab_to(&browser, ".candidates button", "bias", ENTER);
    browser.expect(".traffic", "1 store and 1 reload");
    tab_to(&browser, ".lesson .answer button", "Check", ENTER);
    browser.expect(".verdict-of-answer", "Right");

    tab_to(&browser, ".registers input", "", LEFT);
    browser.expect(".registers .count", "3");
    tab_to(&browser, ".program .cm-content", "", &format!("{END}{ENTER}# mine"));
    browser.expect(".program .cm-content", "# mine");
    tab_to(&browser, "[aria-label=Step]", "", END);
    browser.expect(".step-story", "Done");
    browser.run("await new Promise(done => setTimeout(done, 1000))", &[]);
    browser.reload();
    browser.expect(".program .cm-content", "# mine");
    browser.expect(".step-story", "Done");
    browser.expect(".lesson h2", "Spills in loops");
}

#[test]
#[ignore = "needs ./x build"]
fn an_answer_is_checked_in_a_frame_that_allows_no_forms() {
    let server = Server::start();
    let browser = Browser::blank();
    browser.go_sandboxed(&server.site());
    open_lesson(&browser, 1);
    browser.type_into(".lesson .answer input", &format!("n r x{ENTER}"));
    browser.expect(".verdict-of-answer", "Right");
}

#[test]
#[ignore = "needs ./x build"]
fn axe_finds_nothing_serious_in_any_lesson() {
    let server = Server::start();
    let browser = Browser::open(&server.site());
    let mut found = Vec::new();
    let mut audit =
        |state: &str| found.extend(browser.audit().iter().map(|fault| format!("{state}, {fault}")));
    for number in (1..=16).rev() {
        open_lesson(&browser, number);
        audit(&format!("lesson {number}"));
    }
    browser.press("three");
    browser.click(".lesson .answer button");
    for control in ["Run", "Allocator", "Graph colouring", "Farthest next use"] {
        browser.press(control);
        audit(control);
    }
    browser.type_into(".program .cm-content", "x = = 1");
    browser.expect(".program-footer", "expected");
    audit("an error");
    assert!(found.is_empty(), "{}", found.join("\n"));
}
