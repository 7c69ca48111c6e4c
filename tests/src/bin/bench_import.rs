//! Opening and reporting: `bench_import [FILE...]`.
//!
//! Without files, it times generated inputs at two sizes, ten times apart, and a log of 100 MB.

use std::fmt::Write;
use std::path::Path;

use spillscope_core::Options;
use spillscope_core::engine::{Document, Input};
use spillscope_core::mir::Text;
use spillscope_tests::{median_ms, path, read};

const RUNS: usize = 5;

/// Writes an input so many times its smallest size.
type Generator = fn(usize) -> String;

/// AMDGPU assembly in which every block is a loop that reloads one slot and stores another.
fn assembly(functions: usize, blocks: usize, slots: usize, arithmetic: usize) -> String {
    let mut text = String::from("\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n");
    for function in 0..functions {
        _ = writeln!(text, "f{function}:\n; %bb.0:");
        for block in 1..=blocks {
            _ = writeln!(text, ".LBB{function}_{block}:");
            for slot in (0..slots).map(|slot| 8 * (block % 8 * slots + slot)) {
                _ = writeln!(text, "\tscratch_store_dword off, v1, off offset:{slot} ; 4-byte Folded Spill");
                (0..arithmetic).for_each(|at| {
                    _ = writeln!(text, "\tv_fma_f32 v{}, v1, v2, v{}", 1 + at % 30, 2 + at % 7)
                });
                _ = writeln!(text, "\tscratch_load_dword v2, off, off offset:{slot} ; 4-byte Folded Reload");
            }
            _ = writeln!(text, "\ts_cbranch_scc1 .LBB{function}_{block}");
        }
        text += "\ts_endpgm\n";
    }
    text
}

/// The example log, with its function repeated under new names.
fn log(megabytes: usize) -> String {
    let one = read(&path("../static/examples/passes.log"));
    (0..(megabytes * 1_000_000).div_ceil(one.len()))
        .map(|copy| one.replace("polynomial", &format!("f{copy}")))
        .collect()
}

/// The milliseconds to the first function's report, and to every function's.
fn measure(name: &str, text: String) -> [f64; 2] {
    let text = Text::from(text);
    let document = || {
        Document::open(vec![Input::new("", text.clone())], Options::default())
            .unwrap_or_else(|error| panic!("{name}: {error}"))
    };
    let first = median_ms(RUNS, || {
        let document = document();
        document.show(document.first_function(), None).map(|shown| shown.report())
    });
    let all = median_ms(RUNS, || document().report());
    println!("{name:<34} {:>7.1} MB {first:>10.1} ms {all:>10.1} ms", text.len() as f64 / 1e6);
    [first, all]
}

fn main() {
    println!("{:<34} {:>10} {:>13} {:>13}", "input", "size", "first report", "all reports");
    let files: Vec<String> = std::env::args().skip(1).filter(|file| Path::new(file).is_file()).collect();
    for file in &files {
        measure(&file[file.ceil_char_boundary(file.len().saturating_sub(34))..], read(Path::new(file)));
    }
    let shapes: [(&str, Generator); 5] = [
        ("assembly, more functions", |times| assembly(20 * times, 10, 5, 10)),
        ("assembly, longer blocks", |times| assembly(1, 10, 5, 200 * times)),
        ("assembly, more slots", |times| assembly(1, 10, 100 * times, 10)),
        ("assembly, more blocks", |times| assembly(1, 200 * times, 5, 10)),
        ("log, more functions", |times| log(10 * times)),
    ];
    for (name, generate) in shapes.into_iter().filter(|_| files.is_empty()) {
        let (small, large) = (measure(name, generate(1)), measure("  ten times that", generate(10)));
        println!("{:<45} {:>12.1}x {:>12.1}x", "  growth", large[0] / small[0], large[1] / small[1]);
    }
}
