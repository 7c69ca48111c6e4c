//! Times each call of the npm package but `lower`, which `bench_lower` has.

use spillscope_core::regalloc::Algorithm;
use spillscope_core::{Options, lower};
use spillscope_tests::benchmark::{mir_inputs, package_ms};
use spillscope_tests::programs::generate;
use spillscope_tests::{path, read};

fn measure(call: &str, name: &str, expression: &str, inputs: &[&str]) {
    let [first, later] = package_ms(expression, inputs).expect("./x package has run");
    println!("{call:9}{:8.2}{first:10.1}{later:10.1}  {name}", inputs[0].len() as f64 / 1e6);
}

fn main() {
    println!("{:9}{:>8}{:>10}{:>10}  input", "call", "MB", "first ms", "later ms");
    for (name, source) in mir_inputs() {
        let lowered = lower(source.as_str(), &Options::default()).expect("a file that can be lowered");
        measure("verify", &name, "engine.verify(...inputs)", &[&source, &lowered.output]);
        measure("report", &name, "engine.report(inputs[0])", &[&source]);
    }
    let examples = ["lights.s", "passes.log"].map(|name| path("../static/examples").join(name));
    let given = std::env::args().skip(1).filter(|file| file.ends_with(".s") || file.ends_with(".log"));
    for file in examples.into_iter().chain(given.map(Into::into)) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        measure("report", &name, "engine.report(inputs[0])", &[&read(&file)]);
    }
    for (algorithm, lines) in
        Algorithm::ALL.into_iter().flat_map(|each| [(each.name(), 200), (each.name(), 2000)])
    {
        let expression =
            "engine.allocate(inputs[0], { target: 'aarch64', registers: 5, algorithm: inputs[1] }).output";
        let inputs = [&generate(500, lines, false).source, algorithm];
        measure("allocate", &format!("{algorithm}, {lines} lines"), expression, &inputs);
    }
}
