//! Damaged and extreme input gets an answer or an error, in reasonable time and memory.

use std::panic::catch_unwind;
use std::sync::mpsc;
use std::time::Duration;

use fastrand::Rng;
use peak_alloc::PeakAlloc;
use spillscope_core::mir::yaml;
use spillscope_core::{Options, lower};
use spillscope_tests::robustness::{ASSEMBLY, LOG, MIR, Reader, SASS, STORED, TEACHING, mutate};
use spillscope_tests::scaling::{Flow, Shape, Spills};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// For all the tests together, which need a fraction of it.
const MOST_HEAP_BYTES: usize = 256 << 20;
/// Tells a hang from a slow machine.
const PATIENCE: Duration = Duration::from_secs(120);
/// What a wasm module has.
const STACK_BYTES: usize = 1 << 20;

/// How many functions of `text` got past the reader.
fn survive(reader: Reader, text: &str) -> usize {
    let (sender, receiver) = mpsc::channel();
    let input = text.to_owned();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || sender.send(catch_unwind(|| (reader.exercise)(&input)))).unwrap();
    let shown = &text[..text.floor_char_boundary(20_000)];
    let outcome = receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("a hang on:\n{shown}"));
    assert!(HEAP.peak_usage() < MOST_HEAP_BYTES, "{} bytes of heap, perhaps on:\n{shown}", HEAP.peak_usage());
    outcome.unwrap_or_else(|_| panic!("a panic on:\n{shown}"))
}

/// `MUTANTS=100000` makes it a long search.
fn survive_mutants(reader: Reader) {
    let count = std::env::var("MUTANTS").map_or(200, |count| count.parse().expect("a number"));
    let (seeds, mut rng) = ((reader.seeds)(), Rng::with_seed(1));
    let mutants = seeds.iter().cycle().take(count).map(|seed| mutate(seed, &mut rng));
    let accepted = mutants.filter(|mutant| survive(reader, mutant) > 0).count();
    assert!(accepted > count / 10, "only {accepted} of {count} got past the reader");
}

#[test]
fn damaged_mir() {
    survive_mutants(MIR);
}

#[test]
fn damaged_logs() {
    survive_mutants(LOG);
}

#[test]
fn damaged_assembly() {
    survive_mutants(ASSEMBLY);
}

#[test]
fn damaged_sass() {
    survive_mutants(SASS);
}

#[test]
fn damaged_programs_and_lessons() {
    survive_mutants(TEACHING);
}

#[test]
fn damaged_links_and_traces() {
    survive_mutants(STORED);
}

#[test]
fn deeply_nested_brackets() {
    let (mir, assembly, log) = (Shape::SMALL.mir(Spills::Vgpr), Shape::SMALL.assembly(), Shape::SMALL.log());
    for (open, close) in [("(", ")"), ("[", "]"), ("{ a: ", "}"), ("{\"a\":", "}"), ("- ", ""), ("> ", "")] {
        let nest = [open.repeat(50_000), close.repeat(50_000)].concat();
        let after = |text: &str, word: &str| text.replacen(word, &format!("{word}{nest}"), 1);
        for word in ["stack:\n  - ", "size: ", "machineFunctionInfo:", "V_NOT_B32_e32 ", ":: ", "bb.1"] {
            survive(MIR, &after(&mir, word));
        }
        survive(MIR, &format!("{nest}{mir}"));
        survive(LOG, &after(&log, "V_NOT_B32_e32 "));
        survive(ASSEMBLY, &after(&assembly, "\tstr\t"));
        assert_eq!(survive(TEACHING, &after(&Shape::SMALL.program(), "x = ")), 0);
        let trace = r#"{"format": "spillscope-trace", "version": 1, "decisions": [{"reason": "#;
        assert_eq!(survive(STORED, &after(trace, "\"reason\": ")), 0);
        assert_eq!(survive(STORED, &after(r#"{"files": [], "other": "#, "\"other\": ")), 0);
    }
}

#[test]
fn deeply_nested_loops() {
    let shape = Shape { blocks: 1000, visits: 1, flow: Flow::Nested, ..Shape::SMALL };
    for spills in [Spills::Sgpr, Spills::Vgpr, Spills::Aarch64] {
        assert_eq!(survive(MIR, &shape.mir(spills)), 1);
    }
    assert_eq!((survive(LOG, &shape.log()), survive(ASSEMBLY, &shape.assembly())), (1, 1));
    assert_eq!(survive(TEACHING, &shape.program()), 0);
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = lower(text, &Options::default()).expect_err("this is not lowered");
    assert!(error.line > 0 && error.message.contains(cause), "{error}");
}

#[test]
fn no_code_is_lost_or_doubled_in_silence() {
    assert_refused("name: f\nbody: |\nbody: |\n  bb.0:\n    S_ENDPGM 0\n", "a second `body:`");
    let after_brace = "name: f\nbody: |\n  bb.0:\n    BUNDLE {\n      S_NOP 0\n    } S_ENDPGM 0\n";
    assert!(lower(after_brace, &Options::default()).unwrap().output.ends_with("}\n    S_ENDPGM 0\n"));
}

#[test]
fn a_slot_that_moves_to_lanes_has_no_other_user() {
    let text = Shape::SMALL.mir(Spills::Sgpr).replacen("S_MUL_I32 $sgpr4", "S_MUL_I32 %stack.1", 1);
    assert_refused(&text, "nothing else may use it");
}

#[test]
fn lowering_adds_no_stack_object_that_could_not_be_read() {
    let text = "# RUN: llc -mtriple=aarch64 -run-pass=prologepilog\n---\nname: f\nstack:\n  - { id: 16777216, size: 8 }\n\
        body: |\n  bb.0:\n    $x19 = COPY $x0\n    STRXui $x19, %stack.16777216, 0\n    RET_ReallyLR\n";
    assert_refused(text, "past the limit");
}

/// Two files are compared by the keys that they have, so a key is the user's text too.
#[test]
fn any_key_may_be_looked_up() {
    for key in ["", "#long", " ", "é\n"] {
        assert_eq!(yaml::get("\n  a: é\n  #long: 1\n  é: 2\n", key), None);
    }
}
