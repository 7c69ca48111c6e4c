//! The AMDGPU lowerings beside an installed LLVM 22. Wherever the two differ, LLVM's result must be
//! the one at fault.

#![cfg(not(target_arch = "wasm32"))]

use spillscope_core::check::{Verdict, verify};
use spillscope_core::{ErrorKind, Options, lower};
use spillscope_tests::parity::Parity;
use spillscope_tests::{frame_users, llvm, path, read};

const PASSES: [&str; 2] = ["si-lower-sgpr-spills", "prologepilog"];

/// A source, clang's flags, and the limits on SGPRs and VGPRs, where 0 is none.
const PROGRAMS: [(&str, &[&str], u32, u32); 10] = [
    ("lanes.c", &["-DN=160"], 40, 0),
    ("scratch.c", &[], 0, 24),
    ("scratch.c", &["-DTABLE=2048", "-Os"], 0, 16),
    ("divergent.c", &[], 40, 32),
    ("divergent.c", &["-g"], 48, 32),
    ("calls.c", &[], 0, 0),
    ("calls.c", &["-O0"], 0, 0),
    ("frames.c", &[], 0, 48),
    ("frames.c", &["-g", "-Os"], 64, 0),
    ("matrix.c", &[], 0, 40),
];

const GPUS: [(&str, &str); 10] = [
    ("gfx700", ""),
    ("gfx803", ""),
    ("gfx900", ""),
    ("gfx906", "+enable-flat-scratch"),
    ("gfx908", ""),
    ("gfx90a", ""),
    ("gfx942", ""),
    ("gfx1030", "+wavefrontsize64"),
    ("gfx1100", ""),
    ("gfx1201", ""),
];

/// Gives the number of outputs that the rest of llc was run on, which needs it to read its own.
fn compare(parity: &mut Parity, case: &str, ir: &str, flags: &[&str]) -> usize {
    let mut verified = 0;
    for pass in PASSES {
        let case = format!("{case} {flags:?} {pass}");
        let (before, after) =
            llvm::around_pass(ir, flags, pass).unwrap_or_else(|error| panic!("{case}: {error}"));
        let ours =
            lower(before.as_str(), &Options::default()).unwrap_or_else(|error| panic!("{case}: {error}"));
        assert_eq!(ours.errors, [], "{case}");
        assert_eq!(ours.notes(), [""; 0], "{case}");
        // MIR does not record all of the compiler's state, so the pass alone may give another result.
        let rerun = llvm::llc_mir(&[flags, &[&format!("-run-pass={pass}")]].concat(), &before);
        parity.add(&case, &ours.output, &[&after, rerun.as_ref().unwrap_or(&after)]);
        let Ok(rerun) = &rerun else { continue };
        verified += 1;
        if let Err(complaint) = llvm::accepts(&ours.output, flags, pass) {
            // On a few functions llc fails by itself later on. Ours must load, and offend the verifier no further.
            let own =
                llvm::accepts(rerun, flags, pass).err().unwrap_or_else(|| panic!("{case}: {complaint}"));
            let is_ours = |line: &str| {
                line.contains("error: <stdin>") || line.starts_with("- instruction") && !own.contains(line)
            };
            assert!(!complaint.lines().any(is_ours), "{case}: {complaint}");
        }
    }
    verified
}

#[test]
#[ignore = "needs LLVM"]
fn kernels_and_functions_match() {
    let (mut parity, mut verified) = (Parity::default(), 0);
    for (source, clang_flags, sgprs, vgprs) in PROGRAMS {
        for (gpu, features) in GPUS
            .into_iter()
            .filter(|(gpu, _)| source != "matrix.c" || ["gfx908", "gfx90a", "gfx942"].contains(gpu))
        {
            let wave = if features.contains("64") { "-mwavefrontsize64" } else { "-nogpulib" };
            let target = ["-target", "amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), "-nogpulib", wave];
            let ir = llvm::compile_c(&path("sources/amdgpu").join(source), &[&target, clang_flags].concat());
            let limits = [("sgpr", sgprs), ("vgpr", vgprs)].into_iter().filter(|(_, limit)| *limit > 0);
            let limits: String =
                limits.map(|(bank, limit)| format!("\"amdgpu-num-{bank}\"=\"{limit}\" ")).collect();
            let ir = ir.replace("\"target-cpu\"", &(limits + "\"target-cpu\""));
            verified += compare(
                &mut parity,
                &format!("{source} {clang_flags:?} {gpu}"),
                &ir,
                &[&format!("-mattr={features}")],
            );
        }
    }
    parity.assert_same();
    assert!(verified > 0, "llc could verify none of the outputs");
}

#[test]
#[ignore = "needs LLVM"]
fn shaders_match() {
    let (mut parity, mut verified) = (Parity::default(), 0);
    let ir = read(&path("sources/amdgpu/shaders.ll"));
    for (gpu, features) in
        GPUS.into_iter().chain([("gfx600", ""), ("gfx802", ""), ("gfx1010", "+enable-flat-scratch")])
    {
        for triple in ["amdgcn--amdpal", "amdgcn-mesa-mesa3d"] {
            verified += compare(
                &mut parity,
                "shaders.ll",
                &ir,
                &[&format!("-mtriple={triple}"), &format!("-mcpu={gpu}"), &format!("-mattr={features}")],
            );
        }
    }
    parity.assert_same();
    assert!(verified > 0, "llc could verify none of the outputs");
}

#[test]
#[ignore = "needs LLVM"]
fn rare_cases_match_unless_llvm_is_wrong() {
    let cases = std::env::var("CASES").map_or(300, |count| count.parse().unwrap());
    let (mut same, mut corrected, mut refused, mut failures) = (0, 0, 0, Vec::new());
    for seed in 0..cases {
        let (flags, source) = frame_users::generate(seed);
        let llc = |mir: &str, pass: &str| {
            let pass = format!("-run-pass={pass}");
            llvm::llc_mir(
                &flags.iter().map(String::as_str).chain([&pass, "-verify-machineinstrs"]).collect::<Vec<_>>(),
                mir,
            )
        };
        let verdict =
            |after: &str| verify(source.as_str(), after, &Options::default()).unwrap().functions[0].verdict;
        let theirs = llc(&source, "prologepilog").ok().filter(|theirs| verdict(theirs) != Verdict::Violated);
        let problem = match (lower(source.as_str(), &Options::default()), &theirs) {
            (Err(error), None) if error.kind == ErrorKind::Unsupported => {
                refused += 1;
                continue;
            }
            (Err(error), _) => error.to_string(),
            (Ok(ours), _) if verdict(&ours.output) == Verdict::Violated => {
                "our lowering is violated".to_owned()
            }
            (Ok(ours), None) => {
                corrected += 1;
                let Err(complaint) = llc(&ours.output, "none") else { continue };
                complaint
                    .lines()
                    .filter(|line| {
                        line.starts_with("***") || line.starts_with("- instr") || line.contains("error")
                    })
                    .take(2)
                    .collect()
            }
            (Ok(ours), Some(theirs)) => {
                let mut parity = Parity::default();
                parity.add("", &ours.output, &[theirs]);
                same += parity.same;
                let Some(difference) = parity.differences.pop() else { continue };
                difference
            }
        };
        if let Ok(folder) = std::env::var("KEEP") {
            std::fs::write(format!("{folder}/{seed}.mir"), &source).unwrap();
        }
        failures.push(format!("seed {seed}: {problem}"));
    }
    println!(
        "{cases} cases: {same} same, {corrected} where LLVM fails or is wrong, {refused} that both refuse"
    );
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(2 * same as u64 > cases, "too few were compared with LLVM's result");
}
