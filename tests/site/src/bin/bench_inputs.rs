//! Times the built page on a log of 100 MB, and on any logs and assembly given: `bench_inputs [FILE]...`.

use std::path::{Path, PathBuf};

use spillscope_site::{Browser, HELPERS, Server, path, percentile};
use spillscope_tests::read;

const RUNS: usize = 5;
const LOG_BYTES: usize = 100_000_000;

/// From the moment a file is chosen, records how long the view takes and the longest gap between frames.
const WATCH: &str = "
    window.measured = new Promise(done => document.addEventListener('change', async () => {
        const start = performance.now();
        let [last, longest] = [start, 0];
        do {
            await painted();
            [last, longest] = [performance.now(), Math.max(longest, performance.now() - last)];
        } while (!$('.timeline, .headline'));
        done([last - start, longest]);
    }, { capture: true, once: true }));";

fn main() {
    let one = read(&path("static/examples/passes.log"));
    let copies =
        (0..LOG_BYTES.div_ceil(one.len())).map(|copy| one.replace("polynomial", &format!("f{copy}")));
    let log = std::env::temp_dir().join(format!("spillscope-{}.log", std::process::id()));

    std::fs::write(&log, copies.collect::<String>()).expect("a writable folder");
    let is_ours = |file: &PathBuf| {
        file.extension().is_some_and(|kind| ["s", "log", "amdgcn"].iter().any(|own| kind == *own))
    };
    let given =
        std::env::args().skip(1).filter_map(|file| Path::new(&file).canonicalize().ok()).filter(is_ours);

    let server = Server::start();
    println!("{:>10} {:>16}  input", "painted", "longest frame");
    for file in std::iter::once(log.clone()).chain(given) {
        let measure = |_| {
            let browser = Browser::open(&server.site());
            browser.expect_settled("shade");
            browser.run(&format!("{HELPERS}{WATCH}"), &[]);
            browser.choose_file(&file);
            browser.run("return await window.measured", &[])
        };
        let runs: Vec<_> = (0..RUNS).map(measure).collect();
        let [painted, longest] =
            [0, 1].map(|at| percentile(runs.iter().filter_map(|run| run[at].as_f64()).collect(), 50));
        println!("{painted:>7.0} ms {longest:>13.0} ms  {}", file.display());
    }
    _ = std::fs::remove_file(log);
}
