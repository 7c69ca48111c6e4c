//! What one move of the register slider costs the engine, and how that grows with the program.

use spillscope_core::backend::Threads;
use spillscope_core::regalloc::Algorithm;
use spillscope_core::teach::pictures::Picture;
use spillscope_core::teach::{CompiledProgram, Options, machines};
use spillscope_tests::median_ms;
use spillscope_tests::programs::generate;

const SEEDS: std::ops::Range<u64> = 500..505;
const REGISTERS: [usize; 4] = [3, 5, 8, 12];

/// The mean and the worst, over programs and register counts, of the median time of one move.
fn slider_ms(target: &str, threads: bool, algorithm: Algorithm, lines: usize) -> (f64, f64) {
    let mut times = Vec::new();
    for seed in SEEDS {
        let compiled =
            CompiledProgram::new(&generate(seed, lines, threads).source, target).expect("a valid program");
        times.extend(REGISTERS.map(|registers| {
            let options = Options { algorithm, registers, ..Options::default() };
            median_ms(5, || {
                let allocation = compiled.allocate(&options).expect("enough registers");
                let allocated = &allocation.functions[0];
                (
                    allocation.lower().expect("a lowering"),
                    Picture::new(allocated, allocated.next_decisive_step(0)).draw(None),
                )
            })
        }));
    }
    (times.iter().sum::<f64>() / times.len() as f64, times.into_iter().fold(0.0, f64::max))
}

fn main() {
    println!("Allocate, lower and draw, in ms\n{:28}200 lines  worst  2000 lines  growth", "");
    for machine in machines() {
        let (name, threads) = (machine.name, machine.backend.threads() != Threads::One);
        for algorithm in Algorithm::ALL {
            let [(small, worst), (large, _)] =
                [200, 2000].map(|lines| slider_ms(name, threads, algorithm, lines));
            println!(
                "{name:9}{:19}{small:9.2}{worst:7.2}{large:12.2}{:7.1}x",
                algorithm.name(),
                large / small
            );
        }
    }
}
