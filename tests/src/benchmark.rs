//! What the benchmarks share: their inputs, and ways to time a call.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::{files_under, llvm, path, read};

const LARGE_BYTES: u64 = 1_000_000;

const LOAD_PACKAGE: &str = "
    const fs = await import('node:fs'), folder = process.argv[1];
    const engine = await import(`${folder}/spillscope.js`);
    const { memory } = engine.initSync({ module: fs.readFileSync(`${folder}/spillscope_bg.wasm`) });
    const input = fs.readFileSync(0, 'utf8');";

const TIME_EXPRESSION: &str = "
    const inputs = JSON.parse(input);
    const times = Array.from({ length: 9 }, () => {
        const start = performance.now();
        EXPRESSION;
        return performance.now() - start;
    });
    console.log(JSON.stringify([times[0], times.slice(2).sort((a, b) => a - b)[3]]));";

/// The median time of `runs` calls, in milliseconds.
pub fn median_ms<T>(runs: usize, mut action: impl FnMut() -> T) -> f64 {
    let mut times: Vec<f64> = (0..runs)
        .map(|_| {
            let start = Instant::now();
            std::hint::black_box(action());
            start.elapsed().as_secs_f64() * 1e3
        })
        .collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

/// The milliseconds of a JavaScript expression over `engine` and `inputs`: its first run, and the median
/// of seven later ones. `None` until `./x package` has run.
pub fn package_ms(expression: &str, inputs: &[&str]) -> Option<[f64; 2]> {
    let script = TIME_EXPRESSION.replace("EXPRESSION", expression);
    serde_json::from_str(&in_package(&script, &serde_json::to_string(inputs).ok()?)?).ok()
}

/// What a script over `engine`, its `memory` and `input` prints in Node. `None` until `./x package` has run.
pub fn in_package(script: &str, input: &str) -> Option<String> {
    let (folder, program) = (path("../pkg").canonicalize().ok()?, [LOAD_PACKAGE, script].concat());
    let printed = llvm::run("node", &["--input-type=module", "-e", &program, folder.to_str()?], input);
    Some(printed.unwrap_or_else(|error| panic!("{script}: {error}")))
}

/// The names and texts of the `.mir` files among the arguments. A folder stands for each `before.mir` of
/// 1 MB or more under it. Without any, inputs are compiled from `tests/sources`.
pub fn mir_inputs() -> Vec<(String, String)> {
    let is_large = |file: &PathBuf| {
        file.ends_with("before.mir") && file.metadata().is_ok_and(|about| about.len() >= LARGE_BYTES)
    };
    let expand = |argument: String| match Path::new(&argument) {
        folder if folder.is_dir() => files_under(folder, "mir").into_iter().filter(is_large).collect(),
        file => Vec::from_iter(argument.ends_with(".mir").then(|| file.to_owned())),
    };
    let load = |file: PathBuf| {
        let named = file.parent().filter(|_| file.ends_with("before.mir")).unwrap_or(&file);
        (named.file_name().unwrap_or_default().to_string_lossy().into_owned(), read(&file))
    };
    let given: Vec<_> = std::env::args().skip(1).flat_map(expand).map(load).collect();
    if given.is_empty() { compiled() } else { given }
}

fn compiled() -> Vec<(String, String)> {
    let programs =
        [("lanes.c", "-DN=48", "gfx900"), ("lanes.c", "-DN=3000", "gfx942"), ("frames.c", "-O0", "gfx1100")];
    let cases = programs.into_iter().flat_map(|(source, flag, gpu)| {
        let flags = ["-target", "amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), "-nogpulib", flag];
        let ir = llvm::compile_c(&path("sources/amdgpu").join(source), &flags)
            .replace("\"target-cpu\"", "\"amdgpu-num-sgpr\"=\"48\" \"target-cpu\"");
        ["si-lower-sgpr-spills", "prologepilog"].map(|pass| {
            (
                format!("{source} {flag} {gpu} {pass}"),
                llvm::around_pass(&ir, &[], pass).expect("llc compiles it").0,
            )
        })
    });
    cases.collect()
}
