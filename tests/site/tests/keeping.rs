//! No way of using the page, and no failure of the browser or the network, loses work or leaves it blank.

use std::fs::read_to_string;

use serde_json::json;
use spillscope_site::{Browser, STORAGE_FAULTS, Server, path};

const ASKS_FIRST: &str = "return !dispatchEvent(new Event('beforeunload', { cancelable: true }))";

fn example(name: &str) -> String {
    read_to_string(path(&format!("static/examples/{name}.mir"))).unwrap()
}

fn visit(server: &Server) -> Browser {
    let browser = Browser::open(&server.site());
    browser.expect_function("shade");
    browser
}

fn paste(browser: &Browser, text: &str) {
    let body = "const clipboardData = new DataTransfer();
        clipboardData.setData('text/plain', args[0]);
        dispatchEvent(Object.assign(new Event('paste'), { clipboardData }))";
    browser.run(body, &[text.into()]);
}

fn wait_until_saved(browser: &Browser) {
    let body = "for (let i = 0; i < 400; i++) {
            if (dispatchEvent(new Event('beforeunload', { cancelable: true }))) return true;
            await new Promise(done => setTimeout(done, 50));
        }";
    assert_eq!(browser.run(body, &[]), json!(true), "{}", browser.text(".notice"));
}

fn edit_after_pane(browser: &Browser) {
    browser.press("Edit this pane");
    browser.type_at_start(".over-after", "# precious\n");
}

fn leave_and_come_back(browser: &Browser, function: &str) {
    browser.press("Examples");
    browser.press("Calls");
    browser.expect_function("trace");
    browser.press("Examples");
    browser.expect(".recent", &format!("{function} · "));
    browser.click(".recent .item");
    browser.expect_function(function);
}

#[test]
#[ignore = "needs ./x build"]
fn an_edit_of_the_after_pane_is_kept_after_a_reload_and_exported() {
    let server =
        Server::with_prelude("persisted = 0; navigator.storage.persist = async () => ++persisted > 0");
    let browser = visit(&server);
    assert_eq!(browser.run("return window.persisted", &[]), json!(0));
    paste(&browser, &example("rollover"));
    browser.expect_function("polynomial");
    wait_until_saved(&browser);
    assert_eq!(browser.run("return window.persisted", &[]), json!(1));
    browser.reload();
    edit_after_pane(&browser);
    leave_and_come_back(&browser, "polynomial");
    let exported = browser.download("Export", "Lowered MIR");
    assert!(exported.contains("# precious\n") && exported.contains("--- |"));
    assert_eq!(exported.matches("\nbody:").count(), 1);
}

#[test]
#[ignore = "needs ./x build"]
fn an_edit_of_the_after_pane_is_protected_when_storage_is_full() {
    let server = Server::with_prelude(STORAGE_FAULTS[0]);
    let browser = visit(&server);
    edit_after_pane(&browser);
    browser.expect(".notice.warning", "may not survive a reload");
    assert_eq!(browser.run(ASKS_FIRST, &[]), json!(true));
    leave_and_come_back(&browser, "shade");
    assert!(browser.download("Export", "Your edit").contains("precious"));
}

#[test]
#[ignore = "needs ./x build"]
fn no_tab_deletes_what_another_has_open() {
    let server = Server::start();
    let browser = visit(&server);
    browser.choose_text("mine.mir", &example("rollover"));
    browser.expect_function("polynomial");
    let first = browser.new_tab(&server.site());
    browser.expect_function("polynomial");
    for number in 0..10 {
        browser.choose_text("other.mir", &format!("name: f{number}\nbody: |\n  bb.0:\n    S_ENDPGM 0\n"));
        browser.expect_function(&format!("f{number}"));
    }
    browser.press("Examples");
    browser.expect(".recent:last-of-type", "open in another tab");
    assert_eq!(browser.count(".recent:last-of-type button"), 1, "it has no Remove");
    assert!(!browser.text(".recent").contains("f0 · "));
    browser.switch_to(first);
    browser.reload();
    browser.expect_function("polynomial");
}

#[test]
#[ignore = "needs ./x build"]
fn a_closed_database_is_opened_again() {
    let server = Server::with_prelude(
        "const real = IDBDatabase.prototype.transaction;
        IDBDatabase.prototype.transaction = function (...all) { window.database = this; return real.apply(this, all) }",
    );
    let browser = visit(&server);
    paste(&browser, &example("calls"));
    browser.expect_function("trace");
    wait_until_saved(&browser);
    browser.run("window.database.close()", &[]);
    paste(&browser, &example("rollover"));
    browser.expect_function("polynomial");
    wait_until_saved(&browser);
}

#[test]
#[ignore = "needs ./x build"]
fn a_file_too_large_to_keep_is_said_to_be() {
    let server = Server::start();
    let browser = visit(&server);
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("huge.mir");
    std::fs::write(&file, example("rollover") + &format!("#{}\n", "-".repeat(1022)).repeat(33 << 10))
        .unwrap();
    browser.choose_file(&file);
    browser.expect(".notice.warning", "larger than 32 MB");
}

#[test]
#[ignore = "needs ./x build"]
fn back_and_forward_go_through_the_links_that_were_followed() {
    let server = Server::start();
    let browser = visit(&server);
    browser.choose_text("mine.mir", &example("rollover"));
    browser.expect_function("polynomial");
    browser.run("location.hash = 'example=calls'", &[]);
    browser.expect_function("trace");
    browser.run("history.back()", &[]);
    browser.expect_function("polynomial");
    browser.run("history.forward()", &[]);
    browser.expect_function("trace");
}

#[test]
#[ignore = "needs ./x build"]
fn an_engine_that_could_not_be_fetched_is_said_and_can_be_tried_again() {
    let server = Server::with_prelude(
        "const real = fetch;
        offline = true;
        fetch = url => offline && /engine/.test(url) ? Promise.reject(new TypeError('offline')) : real(url)",
    );
    let browser = Browser::open(&server.site());
    browser.expect(".notice.error", "Could not load engine/");
    browser.run("window.offline = false", &[]);
    browser.press("Try again");
    browser.expect_function("shade");
    assert_eq!(browser.count(".notice.error"), 0);
}

#[test]
#[ignore = "needs ./x build"]
fn a_table_is_fetched_when_first_needed_and_again_if_that_failed() {
    let server = Server::start();
    let browser = visit(&server);
    browser.expect_settled("shade");
    assert_eq!(server.served_from("tables"), [""; 0]);
    server.withhold(Some("tables"));
    browser.choose_text("frame.mir", &example("riscv-frame"));
    browser.expect(".notice.error", "Could not load tables/riscv.txt");
    assert_eq!(browser.count(".row, .verdict"), 0);
    server.withhold(None);
    browser.press("Try again");
    browser.expect("body:has([data-function=histogram]) .verdict", "proved");
    assert_eq!(server.served_from("tables"), ["riscv.txt"]);
}

#[test]
#[ignore = "needs ./x build"]
fn a_failed_fetch_is_said_and_can_be_tried_again() {
    let server = Server::with_prelude(
        "const real = fetch;
        offline = true;
        fetch = url => offline && /examples|bundle/.test(url) ? Promise.reject(new TypeError('offline')) : real(url)",
    );
    let browser = Browser::open(&format!("{}#example=rollover", server.site()));
    browser.expect(".notice.error", "Could not load examples/rollover.mir");
    browser.expect_function("shade");
    browser.click(".sources > button[aria-pressed]");
    browser.expect(".editor", "Could not load");
    browser.run("window.offline = false", &[]);
    browser.press("Try again");
    browser.expect(".source .cm-content", "shade");
    browser.press("Examples");
    browser.press("Out of lanes");
    browser.expect_function("polynomial");
    assert_eq!(browser.count(".notice.error"), 0);
}
