//! The npm package as Node meets it.

use spillscope_tests::benchmark::in_package;

const MIR: &str =
    "# RUN: llc -mtriple=aarch64\nname: f\nbody: |\n  bb.0:\n    STRXXui $x1, $sp, 0\n    RET_ReallyLR\n";
const CALLS: [&str; 4] = [
    "engine.lower(input, OPTIONS)",
    "engine.verify(input, input, OPTIONS)",
    "engine.report(input, OPTIONS)",
    "engine.allocate('fn f(a):\\n  return a\\n', OPTIONS)",
];

/// The message that a call throws, or `ok`.
fn outcome(call: &str, options: &str) -> String {
    let call = call.replace("OPTIONS", options);
    let script =
        format!("try {{ {call}; console.log('ok') }} catch (error) {{ console.log(error.message) }}");
    in_package(&script, MIR).expect("./x package has run").trim().to_owned()
}

#[test]
#[ignore = "needs ./x package"]
fn a_wrong_option_is_named() {
    let [lower, _, report, allocate] = CALLS;
    let everywhere = CALLS.into_iter().flat_map(|call| {
        [
            (call, "{ traget: 'aarch64' }", "`traget`"),
            (call, "{ target: 5 }", "`target`"),
            (call, "'x'", "options"),
        ]
    });
    for (call, options, name) in everywhere.chain([
        (lower, "{ before: '' }", "`before`"),
        (lower, "{ relocationModel: 'pci' }", "relocationModel"),
        (lower, "{ cpu: () => 1 }", "`cpu`"),
        (report, "{ before: 1 }", "`before`"),
        (report, "{ strategy: 'fast' }", "strategy"),
        (allocate, "{ registers: -1 }", "`registers`"),
        (allocate, "{ algorithm: 'best' }", "`algorithm`"),
        (allocate, "{ inputs: 'a' }", "`inputs`"),
        (allocate, "{ overrules: [{ decision: 0, victim: 'a', functon: 0 }] }", "`functon`"),
    ]) {
        let message = outcome(call, options);
        assert!(message.contains(name), "{call} with {options}: {message}");
    }
}

#[test]
#[ignore = "needs ./x package"]
fn an_option_may_be_left_out_in_any_way() {
    for call in CALLS {
        for options in ["undefined", "null", "{}", "{ target: undefined }", "{ target: null }"] {
            assert_eq!(outcome(call, options), "ok", "{call} with {options}");
        }
    }
}

#[test]
#[ignore = "needs ./x package"]
fn notes_come_with_the_result() {
    for call in ["lower", "report"] {
        let notes = in_package(&format!("console.log(engine.{call}(input).notes.join())"), MIR).unwrap();
        assert!(notes.contains("line 5") && notes.contains("STRXXui"), "{notes}");
    }
}
