//! Times reading and lowering through the crate and the package, beside `llc-22 -run-pass`.

use spillscope_core::{Options, Session, lower};
use spillscope_tests::benchmark::{mir_inputs, package_ms};
use spillscope_tests::{llvm, median_ms};

const RUNS: usize = 7;

fn main() {
    println!(
        "{:>8} {:>9} {:>9} {:>11} {:>9} {:>12}  input",
        "MB", "read ms", "crate ms", "package ms", "llc ms", "llc/package"
    );
    for (name, source) in mir_inputs() {
        let open = || Session::open(source.as_str(), Options::default()).expect("a MIR file");
        let reading = median_ms(RUNS, || {
            open().module.functions().iter().filter(|function| function.read().is_ok()).count()
        });
        let native = median_ms(RUNS, || lower(source.as_str(), &Options::default()));
        let package = package_ms("engine.lower(inputs[0]).output", &[&source]).map(|[_, later]| later);
        let llc = in_llc(&open(), &source);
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
