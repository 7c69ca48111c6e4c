//! A large input stays off the page's thread. `bench_inputs` times the same.

use std::path::Path;

use serde_json::json;
use spillscope_site::{Browser, Server, large};

const WATCH: &str =
    "addEventListener('TrunkApplicationStarted', ({ detail }) => window.memory = detail.wasm.memory);
    new MutationObserver(() => window.progressed ||= Boolean(document.querySelector('.progress')))
        .observe(document, { subtree: true, childList: true })";

#[test]
#[ignore = "needs ./x build"]
fn a_large_input_shows_progress_and_is_never_copied_into_the_page() {
    const BYTES: usize = 20_000_000;
    let server = Server::with_prelude(WATCH);
    for (name, text) in [("large.log", large::log(BYTES)), ("large.mir", large::function(BYTES))] {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::write(&file, text).unwrap();
        let browser = Browser::open(&server.site());
        browser.expect_settled("shade");
        browser.run("window.progressed = false", &[]);
        browser.choose_file(&file);
        browser.expect_function("f0");
        assert_eq!(browser.run("return window.progressed", &[]), json!(true), "{name}");
        let memory = browser.run("return window.memory.buffer.byteLength", &[]).as_u64().unwrap();
        assert!(memory < BYTES as u64, "{name} took {memory} bytes of the page's own memory");
    }
}
