//! What ten times the input costs in CPU time and heap, and the heap that a 50 MB file takes.
//!
//! `bench_scaling [WORD...]` runs only the rows whose names have one of the words; `50` names the
//! second table. The package is measured if `./x package` has built it.

use std::hint::black_box;
use std::sync::Arc;

use cpu_time::ThreadTime;
use peak_alloc::PeakAlloc;
use spillscope_core::check::{Verdict, verify};
use spillscope_core::engine::report::Naming;
use spillscope_core::engine::{Document, Input};
use spillscope_core::mir::Text;
use spillscope_core::regalloc::Algorithm;
use spillscope_core::teach;
use spillscope_core::view::View;
use spillscope_core::{Options, Session, lower};
use spillscope_tests::benchmark::in_package;
use spillscope_tests::scaling::{Flow, Shape, Spills};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const RUNS: usize = 5;
const LARGE_FILE_BYTES: usize = 50_000_000;

/// Prepares an input, and gives the work to measure.
type Job = fn(Shape) -> Box<dyn Fn()>;
/// A shape that grows in one way, in proportion to a number.
type Growth = fn(usize) -> Shape;
type Language = fn(Shape) -> String;

const GROWTHS: [(&str, Growth); 7] = [
    ("functions", |size| Shape { functions: size / 16, ..Shape::SMALL }),
    ("length", |size| Shape { visits: size / 4, ..Shape::SMALL }),
    ("slots", |size| Shape { slots: size, visits: 1, blocks: 4, ..Shape::SMALL }),
    ("blocks", |size| Shape { blocks: size, visits: 1, ..Shape::SMALL }),
    ("both", |size| Shape { blocks: size, slots: size, visits: 1, ..Shape::SMALL }),
    ("exits", |size| Shape { blocks: size, visits: 1, flow: Flow::Exits, ..Shape::SMALL }),
    ("nesting", |size| Shape { blocks: size, visits: 1, flow: Flow::Nested, ..Shape::SMALL }),
];

/// Each with the smaller of its two sizes. The last six are kept within the limits on live values.
const JOBS: &[(&str, usize, Job)] = &[
    ("read", 400, |shape| job(shape.mir(Spills::Vgpr), read)),
    ("lower SGPRs", 400, |shape| job(shape.mir(Spills::Sgpr), lowered)),
    ("lower frame", 400, |shape| job(shape.mir(Spills::Vgpr), lowered)),
    ("lower lane pseudos", 400, |shape| job(lowered(&shape.mir(Spills::Sgpr).into()), expanded)),
    ("lower AArch64", 400, |shape| job(shape.mir(Spills::Aarch64), lowered)),
    ("lower x86-64", 400, |shape| job(shape.mir(Spills::X86), lowered)),
    ("lower RISC-V", 400, |shape| job(shape.mir(Spills::Riscv), lowered)),
    ("check SGPRs", 200, |shape| pair(shape.mir(Spills::Sgpr), proved)),
    ("check frame", 200, |shape| pair(shape.mir(Spills::Vgpr), proved)),
    ("check AArch64", 200, |shape| pair(shape.mir(Spills::Aarch64), proved)),
    ("check x86-64", 200, |shape| pair(shape.mir(Spills::X86), proved)),
    ("check RISC-V", 200, |shape| pair(shape.mir(Spills::Riscv), proved)),
    ("check allocation", 200, |shape| allocation(shape, proved)),
    ("import pair", 400, |shape| pair(shape.mir(Spills::Vgpr), |old, new| shown(&[old, new]))),
    ("import log", 400, |shape| job(shape.log(), |text| shown(&[text]))),
    ("import assembly", 400, |shape| job(shape.assembly(), |text| shown(&[text]))),
    ("view SGPRs", 400, |shape| job(shape.mir(Spills::Sgpr), |text| shown(&[text]))),
    ("report SGPRs", 400, |shape| job(shape.mir(Spills::Sgpr), reported)),
    ("report frame", 400, |shape| job(shape.mir(Spills::Vgpr), reported)),
    ("report assembly", 400, |shape| job(shape.assembly(), reported)),
    ("report SASS", 400, |shape| job(shape.sass(), reported)),
    ("infer spills", 400, |shape| job(shape.bare_assembly(), reported)),
    ("name variables", 400, |shape| job(shape.assembly_with_variables(), named)),
    ("follow values", 80, |shape| allocation(shape, followed)),
    ("allocate linear scan", 48, |shape| allocated(shape, Algorithm::LinearScan)),
    ("allocate colouring", 48, |shape| allocated(shape, Algorithm::GraphColoring)),
    ("allocate next use", 48, |shape| allocated(shape, Algorithm::NextUse)),
    ("allocate coalescing", 48, |shape| allocated(shape, Algorithm::IteratedCoalescing)),
    ("allocate SSA", 48, |shape| allocated(shape, Algorithm::Ssa)),
];

fn main() {
    // Files and folders among the arguments are for the other benchmarks.
    let words: Vec<String> =
        std::env::args().skip(1).filter(|word| !std::path::Path::new(word).exists()).collect();
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    println!("Ten times the input: times the CPU time / times the peak heap (ms for the larger)");
    println!("{:21}{}", "", GROWTHS.map(|(name, _)| format!("{name:>20}")).concat());
    for &(name, size, job) in JOBS.iter().filter(|(name, ..)| is_wanted(name)) {
        let cell = |(growth_name, growth): (&str, Growth)| match growth_name {
            "nesting" if name.starts_with("allocate") => "past the limit".to_owned(),
            _ => growth_of(&job(growth(size)), &job(growth(10 * size))),
        };
        println!("{name:21}{}", GROWTHS.map(|growth| format!("{:>20}", cell(growth))).concat());
    }
    if is_wanted("50") {
        large_files();
    }
}

/// The two take turns, and the least time of each counts. Ten runs of the smaller make one.
fn growth_of(small: &dyn Fn(), large: &dyn Fn()) -> String {
    let (mut small_ms, mut large_ms) = (f64::MAX, f64::MAX);
    let memory = peak_bytes(large) / peak_bytes(small);
    for _ in 0..RUNS {
        small_ms = small_ms.min(cpu_ms(&|| (0..10).for_each(|_| small())) / 10.0);
        large_ms = large_ms.min(cpu_ms(large));
        if large_ms > 300.0 {
            break;
        }
    }
    format!("{:.1} / {memory:.1} ({large_ms:.0})", large_ms / small_ms)
}

fn large_files() {
    println!("\nPeak memory on 50 MB, as times the file, with the file\n{:36}   crate package", "");
    let many: Growth = |size| Shape { functions: size, blocks: 100, ..Shape::SMALL };
    let one: Growth = |size| Shape { blocks: 100 * size, ..Shape::SMALL };
    let kinds: [(&str, &str, Language); 6] = [
        ("lower", "SGPRs", |shape| shape.mir(Spills::Sgpr)),
        ("lower", "frame", |shape| shape.mir(Spills::Vgpr)),
        ("lower", "AArch64", |shape| shape.mir(Spills::Aarch64)),
        ("report", "frame", |shape| shape.mir(Spills::Vgpr)),
        ("report", "log", Shape::log),
        ("report", "assembly", Shape::assembly),
    ];
    for (call, kind, write) in kinds {
        for (layout, growth) in [("many functions", many), ("one function", one)] {
            let text = Text::from(write(growth(10 * LARGE_FILE_BYTES / write(growth(10)).len())));
            let work = || if call == "lower" { _ = lowered(&text) } else { reported(&text) };
            let native = 1.0 + peak_bytes(&work) / text.len() as f64;
            let package = package_bytes(call, &text).map(|bytes| format!("{:.1}", bytes / text.len() as f64));
            let name = format!("{call} {kind}, {layout}");
            println!("{name:36}{native:>8.1}{:>8}", package.as_deref().unwrap_or("-"));
        }
    }
}

/// The size that the package's memory grows to.
fn package_bytes(call: &str, source: &str) -> Option<f64> {
    let script = format!("engine.{call}(input); console.log(memory.buffer.byteLength)");
    in_package(&script, source)?.trim().parse().ok()
}

fn cpu_ms(work: &dyn Fn()) -> f64 {
    let start = ThreadTime::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn peak_bytes(work: &dyn Fn()) -> f64 {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    work();
    (HEAP.peak_usage() - before) as f64
}

fn job<T>(text: String, work: impl Fn(&Text) -> T + 'static) -> Box<dyn Fn()> {
    let text = Text::from(text);
    Box::new(move || _ = black_box(work(&text)))
}

fn pair(before: String, work: fn(&Text, &Text)) -> Box<dyn Fn()> {
    let after = Text::from(lowered(&before.as_str().into()));
    job(before, move |before| work(before, &after))
}

fn allocation(shape: Shape, work: fn(&Text, &Text)) -> Box<dyn Fn()> {
    let [before, after] = shape.allocation();
    let after = Text::from(after);
    job(before, move |before| work(before, &after))
}

fn read(text: &Text) {
    let session = Session::open(text.clone(), Options::default()).expect("a MIR file");
    assert!(session.module.functions().iter().all(|function| function.read().is_ok()));
}

fn lowered(text: &Text) -> String {
    lower(text.clone(), &Options::default()).expect("a lowering").output
}

fn expanded(text: &Text) -> String {
    let options = Options { pass: Some("expand-lane-pseudos".to_owned()), ..Options::default() };
    lower(text.clone(), &options).expect("a lowering").output
}

fn proved(before: &Text, after: &Text) {
    let verified = verify(before.clone(), after.clone(), &Options::default()).expect("a pair");
    assert!(verified.functions.iter().all(|report| report.verdict == Verdict::Proved));
}

fn document(texts: &[&Text]) -> Document {
    let inputs = texts.iter().map(|&text| Input::new("", text.clone()));
    Document::open(inputs.collect(), Options::default()).expect("a readable input")
}

fn shown(texts: &[&Text]) {
    let document = document(texts);
    for index in 0..document.names.len() {
        black_box(View::new(Arc::new(document.show(index, None).expect("a readable function"))));
    }
}

fn reported(text: &Text) {
    assert!(document(&[text]).report().functions.iter().all(|report| report.summary.slots.value() > Some(0)));
}

/// Deep in a nest of loops, a value may be known only by its source line.
fn named(text: &Text) {
    for report in document(&[text]).report().functions {
        assert!(report.variables.first().is_some_and(|variable| variable.naming != Naming::Slot));
    }
}

/// What the page works out: all lives, and one value's story.
fn followed(before: &Text, after: &Text) {
    let [before, after] = [before, after].map(|text| Input::new("", text.clone()));
    let document = Document::open_builds(&before, &after, Options::default()).expect("a pair");
    for index in 0..document.names.len() {
        let lives = document.lives(index);
        black_box(lives.account(lives.spilled()[0]).and_then(|account| account.why).expect("a story"));
    }
}

fn allocated(shape: Shape, algorithm: Algorithm) -> Box<dyn Fn()> {
    let options = teach::Options { algorithm, ..teach::Options::default() };
    job(shape.program(), move |source| {
        teach::allocate(source, &options).and_then(|allocation| allocation.lower()).expect("a program")
    })
}
