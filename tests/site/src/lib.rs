//! Serves `dist/` on loopback and drives it in a headless browser.
//!
//! `SPILLSCOPE_BROWSER` is `chrome` (the default) or `firefox`, and `SPILLSCOPE_NODE_MODULES` is where
//! `./x` installed axe-core and Monaco.

mod browser;
pub mod large;
mod server;

pub use browser::Browser;
pub use server::Server;

use std::path::{Path, PathBuf};

/// For the first view with Brotli, which takes the engine and one target's table, but not the editor.
pub const DOWNLOAD_LIMIT: usize = 2_350_000;

/// Preludes after which the browser's storage is full, blocked, or full for large texts alone.
pub const STORAGE_FAULTS: [&str; 3] = [
    "Storage.prototype.setItem = () => { throw new DOMException('no room', 'QuotaExceededError') }",
    "for (const name of ['localStorage', 'sessionStorage', 'indexedDB'])
        Object.defineProperty(window, name, { get() { throw new DOMException('denied', 'SecurityError') } })",
    "IDBObjectStore.prototype.put = function () { const asked = this.get(0); this.transaction.abort(); return asked }",
];

/// A path under the project's root.
pub fn path(relative: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(relative);
    path.canonicalize().unwrap_or_else(|error| panic!("{relative}: {error}"))
}

pub fn node_modules() -> PathBuf {
    std::env::var_os("SPILLSCOPE_NODE_MODULES")
        .expect("run this through ./x, which sets SPILLSCOPE_NODE_MODULES")
        .into()
}

/// For benchmarks' scripts. `painted` resolves after the next frame has been rendered. `frame` times an action up to
/// the last change that it makes to the panes, the worker's part included, and adds the longest rendering of a frame.
/// So the wait for the display is not counted.
pub const HELPERS: &str = "
    const $ = selector => document.querySelector(selector), $$ = selector => [...document.querySelectorAll(selector)];
    const task = () => new Promise(done => { const { port1, port2 } = new MessageChannel(); port1.onmessage = done; port2.postMessage(0) });
    const painted = async () => { await new Promise(requestAnimationFrame); await task() };
    const frame = async action => {
        await painted();
        let [changes, rendering, quietFrames] = [0, 0, 0];
        const observer = new MutationObserver(() => [changes, quietFrames, changed] = [changes + 1, 0, performance.now()]);
        observer.observe($('.listing'), { subtree: true, childList: true, attributes: true, characterData: true });
        const start = performance.now();
        action();
        let changed = performance.now();
        while (quietFrames++ < (changes ? 2 : 20)) {
            await new Promise(requestAnimationFrame);
            const began = performance.now();
            await task();
            rendering = Math.max(rendering, performance.now() - began);
        }
        observer.disconnect();
        return changed - start + rendering;
    };";

pub fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}
