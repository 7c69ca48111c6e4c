//! Times the built page on a log of 100 MB, on one function of 50 MB, and on any logs and assembly given:
//! `bench_inputs [FILE]...`.

use std::path::{Path, PathBuf};

use spillscope_site::{Browser, HELPERS, Server, large, percentile};

const RUNS: usize = 3;

/// From the moment a file is chosen, records how long the view takes, and the longest wait for the page's thread
/// until the verdict is in and each tab has been drawn.
const WATCH: &str = "
    window.measured = new Promise(done => document.addEventListener('change', async () => {
        const start = performance.now();
        let [last, longest] = [start, 0];
        const until = async holds => {
            do {
                await new Promise(next => setTimeout(next));
                [last, longest] = [performance.now(), Math.max(longest, performance.now() - last)];
            } while (!holds());
        };
        await until(() => $('[data-function]:not([data-function=shade]) [data-pane=after]'));
        await painted();
        const shown = performance.now() - start;
        await until(() => !$('.status [aria-busy=true]'));
        for (const tab of $$('.tabs button')) {
            tab.click();
            const clicked = performance.now();
            await until(() => performance.now() > clicked + 500 && !$('.progress'));
        }
        done([shown, longest]);
    }, { capture: true, once: true }));";

fn main() {
    let folder = std::env::temp_dir().join(format!("spillscope-{}", std::process::id()));
    std::fs::create_dir_all(&folder).expect("a writable folder");
    let mut files = Vec::new();
    for (name, text) in [("100-MB.log", large::log(100_000_000)), ("50-MB.mir", large::function(50_000_000))]
    {
        std::fs::write(folder.join(name), text).expect("a writable folder");
        files.push(folder.join(name));
    }
    let is_ours = |file: &PathBuf| {
        file.extension().is_some_and(|kind| ["s", "log", "amdgcn"].iter().any(|own| kind == *own))
    };
    files.extend(
        std::env::args().skip(1).filter_map(|file| Path::new(&file).canonicalize().ok()).filter(is_ours),
    );

    let server = Server::start();
    println!("{:>10} {:>16}  input", "painted", "longest task");
    for file in files {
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
    _ = std::fs::remove_dir_all(folder);
}
