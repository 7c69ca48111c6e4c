//! Runs the installed CUDA tools.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::llvm::{output, run};

/// A file in the temporary folder, removed when it is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new(extension: &str) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let name =
            format!("spillscope-{}-{}.{extension}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed));
        Self(std::env::temp_dir().join(name))
    }

    pub fn path(&self) -> &str {
        self.0.to_str().expect("a path in UTF-8")
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.0);
    }
}

pub struct Build {
    file: Scratch,
    /// What `ptxas -v` printed.
    pub totals: String,
}

impl Build {
    /// `flags` say what to make: `-cubin` or `-fatbin`.
    pub fn new(source: &std::path::Path, flags: &[&str]) -> Self {
        let file = Scratch::new("bin");
        let source = source.to_str().expect("a path in UTF-8");
        let done = output("nvcc", &[flags, &["-w", "-Xptxas", "-v", source, "-o", file.path()]].concat(), "");
        let totals = String::from_utf8_lossy(&done.stderr).into_owned();
        assert!(done.status.success(), "nvcc {flags:?} {source}: {totals}");
        Self { file, totals }
    }

    /// The output of `nvdisasm` or `cuobjdump`.
    pub fn print(&self, tool: &str, flags: &[&str]) -> String {
        run(tool, &[flags, &[self.file.path()]].concat(), "")
            .unwrap_or_else(|error| panic!("{tool}: {error}"))
    }
}
