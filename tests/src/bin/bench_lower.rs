//! Times reading and lowering through the crate and the package, beside `llc-22 -run-pass`.
//!
//! Arguments are `.mir` files; without any, inputs are compiled from `tests/sources`. The package is
//! timed if `./x package` has built it.

use std::path::Path;

use spillscope_core::{Options, Session, lower};
use spillscope_tests::{llvm, median_ms, path, read};

const RUNS: usize = 7;

/// Times the call in Node, on a source read from standard input.
const IN_NODE: &str = "
    const fs = await import('node:fs'), folder = process.argv[1];
    const engine = await import(`${folder}/spillscope.js`);
    engine.initSync({ module: fs.readFileSync(`${folder}/spillscope_bg.wasm`) });
    const source = fs.readFileSync(0, 'utf8');
    const times = Array.from({ length: 9 }, () => {
        const start = performance.now();
        engine.lower(source).output;
        return performance.now() - start;
    });
    console.log(times.slice(2).sort((a, b) => a - b)[3]);";

fn main() {
    let mut inputs: Vec<_> = std::env::args()
        .skip(1)
        .filter(|file| file.ends_with(".mir"))
        .map(|file| (file.clone(), read(Path::new(&file))))
        .collect();
    if inputs.is_empty() {
        inputs = compiled();
    }
    println!(
        "{:>8} {:>9} {:>9} {:>11} {:>9} {:>12}  input",
        "MB", "read ms", "crate ms", "package ms", "llc ms", "llc/package"
    );
    for (name, source) in inputs {
        let open = || Session::open(source.as_str(), Options::default()).expect("a MIR file");
        let reading = median_ms(RUNS, || {
            open().module.functions().iter().filter(|function| function.read().is_ok()).count()
        });
        let native = median_ms(RUNS, || lower(source.as_str(), &Options::default()));
        let (package, llc) = (in_package(&source), in_llc(&open(), &source));
        let cell = |time: Option<f64>| time.map_or("-".to_owned(), |time| format!("{time:.1}"));
        let (megabytes, ratio) =
            (source.len() as f64 / 1e6, llc.zip(package).map(|(llc, package)| llc / package));
        println!(
            "{megabytes:>8.2} {reading:>9.1} {native:>9.1} {:>11} {:>9} {:>12}  {name}",
            cell(package),
            cell(llc),
            cell(ratio)
        );
    }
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

fn in_package(source: &str) -> Option<f64> {
    let folder = path("../pkg").canonicalize().ok()?;
    llvm::run("node", &["--input-type=module", "-e", IN_NODE, folder.to_str()?], source)
        .ok()?
        .trim()
        .parse()
        .ok()
}

/// `None` where llc cannot read its own output.
fn in_llc(session: &Session, source: &str) -> Option<f64> {
    let pass = format!("-run-pass={}", session.lower(0).ok()?.passes[0].name);
    let given = session
        .module
        .run_line()
        .into_iter()
        .filter(|word| word.starts_with("-m") || word.starts_with("-reloc"));
    let flags: Vec<_> = given.chain([pass.as_str(), "-x", "mir", "-o", "/dev/null"]).collect();
    llvm::run("llc-22", &flags, source).ok()?;
    Some(median_ms(3, || llvm::run("llc-22", &flags, source)))
}
