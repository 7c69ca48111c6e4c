//! Serves `dist/` on loopback and drives it in a headless browser.
//!
//! `SPILLSCOPE_BROWSER` is `chrome` (the default) or `firefox`, and `SPILLSCOPE_NODE_MODULES` is where
//! `./x` installed axe-core and Monaco.

mod browser;
mod server;

pub use browser::Browser;
pub use server::Server;

use std::path::{Path, PathBuf};

/// The first download is to be at most half of Monaco's.
pub const DOWNLOAD_LIMIT: usize = 470_000;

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
