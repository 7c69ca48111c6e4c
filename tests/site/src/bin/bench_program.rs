//! Times the built page on programs of 200 lines, while the register slider moves and while the user types.

use spillscope_core::backend::Threads;
use spillscope_core::engine::Input;
use spillscope_core::regalloc::Algorithm;
use spillscope_core::teach::machines;
use spillscope_core::view::work::Work;
use spillscope_site::{Browser, HELPERS, Server, percentile};
use spillscope_tests::programs::generate;

const FIRST_SEED: u64 = 500;

/// Down from 14 registers to 3 and back up.
const DRAG: &str = "
    const slider = $('.registers input'), times = [];
    for (let i = 1; i < 23; i++) {
        times.push(await frame(() => {
            slider.value = 3 + Math.abs(11 - i);
            slider.dispatchEvent(new Event('input', { bubbles: true }));
        }));
        if ($('.registers .count').textContent != slider.value || $('.program-footer .bad')) throw new Error('the page did not follow');
    }
    return times";

/// Types over the index of the first load, so that the whole program is compiled and allocated again.
const TYPE: &str = "
    const view = spillscopeEditor.viewOf($('.program .cm-content')), times = [];
    const from = view.state.doc.toString().indexOf('a[0]') + 2;
    view.focus();
    for (let i = 1; i < 15; i++) {
        times.push(await frame(() => view.dispatch({ changes: { from, to: from + 1, insert: String(i % 8) } })));
        if ($('.program-footer .bad')) throw new Error('the program is no longer one');
    }
    return times";

fn main() {
    let server = Server::start();
    let browser = Browser::open(&server.site());
    let run = |script: &str| -> Vec<f64> {
        serde_json::from_value(browser.run(&format!("{HELPERS}{script}"), &[])).expect("times")
    };
    println!("from an action to the rendered panes over all machines, in ms: median and 95th percentile");
    println!("{:20}{:>16}{:>16}", "", "slider", "keystroke");
    for algorithm in Algorithm::ALL.map(Algorithm::name) {
        let (mut moves, mut keys) = (Vec::new(), Vec::new());
        for (seed, machine) in (FIRST_SEED..).zip(machines()) {
            let source = generate(seed, 200, machine.backend.threads() != Threads::One).source;
            let work = Work::new(
                vec![Input::new("program.tac", source)],
                &[("target", machine.name), ("algorithm", algorithm), ("registers", "14")],
            );
            browser.go("about:blank");
            browser.go(&format!("{}#{}", server.site(), work.to_fragment().expect("a short program")));
            browser.expect_function("main");
            browser.run("await new Promise(done => setTimeout(done, 2000))", &[]);
            moves.extend(run(DRAG));
            keys.extend(run(TYPE));
        }
        let figures =
            |times: Vec<f64>| format!("{:9.1}{:7.1}", percentile(times.clone(), 50), percentile(times, 95));
        println!("{algorithm:20}{}{}", figures(moves), figures(keys));
    }
}
