//! Times the built page while the register slider moves on programs of 200 lines.

use spillscope_core::backend::Threads;
use spillscope_core::engine::Input;
use spillscope_core::regalloc::Algorithm;
use spillscope_core::teach::machines;
use spillscope_core::view::work::Work;
use spillscope_site::{Browser, HELPERS, Server, percentile};
use spillscope_tests::programs::generate;

const SEEDS: std::ops::Range<u64> = 500..503;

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

fn main() {
    let server = Server::start();
    let browser = Browser::open(&server.site());
    println!("from a move of the slider to its rendered result, in ms\n{:28}median  95th percentile", "");
    for machine in machines() {
        let (name, threads) = (machine.name, machine.backend.threads() != Threads::One);
        for algorithm in Algorithm::ALL.map(Algorithm::name) {
            let mut times: Vec<f64> = Vec::new();
            for seed in SEEDS {
                let program = Input {
                    name: "program.tac".to_owned(),
                    text: generate(seed, 200, threads).source.into(),
                };
                let work = Work::new(
                    vec![program],
                    &[("target", name), ("algorithm", algorithm), ("registers", "14")],
                );
                browser.go("about:blank");
                browser.go(&format!("{}#{}", server.site(), work.to_fragment().expect("a short program")));
                browser.expect_function("main");
                browser.run("await new Promise(done => setTimeout(done, 2000))", &[]);
                times.extend(
                    serde_json::from_value::<Vec<f64>>(browser.run(&format!("{HELPERS}{DRAG}"), &[]))
                        .expect("times"),
                );
            }
            println!(
                "{name:9}{algorithm:19}{:6.1}{:17.1}",
                percentile(times.clone(), 50),
                percentile(times, 95)
            );
        }
    }
}
