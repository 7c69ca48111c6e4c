//! Reads what the CUDA tools print, and compares with what they say themselves. Run by `./x conformance`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use spillscope_core::Options;
use spillscope_core::engine::report::{Basis, Report};
use spillscope_core::engine::{Document, Input};
use spillscope_tests::cuda::{Build, Scratch};
use spillscope_tests::llvm::run;
use spillscope_tests::path;

/// A source, a GPU and further flags.
const CASES: [(&str, &str, &str); 23] = [
    ("blend", "sm_72", "-maxrregcount=32"),
    ("blend", "sm_86", "-maxrregcount=32"),
    ("blend", "sm_121", "-maxrregcount=40"),
    ("blend", "sm_89", "-G"),
    ("sort", "sm_75", "-maxrregcount=32"),
    ("sort", "sm_103", "-maxrregcount=32"),
    ("frames", "sm_70", "-maxrregcount=32"),
    ("frames", "sm_80", "-maxrregcount=24"),
    ("frames", "sm_87", "-maxrregcount=32 -rdc=true"),
    ("frames", "sm_90", "-maxrregcount=32"),
    ("frames", "sm_101", "-maxrregcount=40"),
    ("frames", "sm_120", "-maxrregcount=32"),
    ("operands", "sm_70", "-maxrregcount=32"),
    ("operands", "sm_75", ""),
    ("operands", "sm_86", "-maxrregcount=32"),
    ("operands", "sm_90", ""),
    ("operands", "sm_100", "-maxrregcount=32"),
    ("operands", "sm_120", ""),
    ("tensors", "sm_75", ""),
    ("tensors", "sm_89", "-maxrregcount=32"),
    ("tensors", "sm_90a", ""),
    ("tensors", "sm_100a", ""),
    ("tensors", "sm_120", "-maxrregcount=32"),
];

static BUILDS: LazyLock<Vec<(String, Build)>> = LazyLock::new(|| {
    let build = |(source, gpu, flags): (&str, &str, &str)| {
        let mut all = vec!["-cubin", "-lineinfo", "-arch", gpu];
        all.extend(flags.split_whitespace());
        (format!("{source} {gpu} {flags}"), Build::new(&path(&format!("sources/cuda/{source}.cu")), &all))
    };
    CASES.map(build).into()
});

fn reports(texts: &[&str]) -> Vec<Report> {
    let inputs = texts.iter().map(|&text| Input::new("", text)).collect();
    Document::open(inputs, Options::default()).unwrap().report().functions
}

/// Each spill instruction by its function's number and its position there.
fn spills(reports: &[Report]) -> BTreeSet<(usize, u32)> {
    let mut found = BTreeSet::new();
    for (function, report) in reports.iter().enumerate() {
        let slots = report.slots.iter().filter(|slot| !slot.callee_saved);
        found.extend(slots.flat_map(|slot| &slot.accesses).map(|access| (function, access.site.position)));
    }
    found
}

#[test]
#[ignore = "needs the CUDA tools"]
fn bytes_and_registers_are_those_of_ptxas() {
    let mut compared = 0;
    for (case, build) in &*BUILDS {
        for listing in [build.print("nvdisasm", &["-gi"]), build.print("cuobjdump", &["-sass", "-elf"])] {
            for report in reports(&[&listing, &build.totals]) {
                let name = &report.summary.name;
                assert!(!report.summary.is_excerpt && report.summary.slots.get().is_some(), "{case}: {name}");
                assert!(
                    report.slots.iter().all(|slot| slot.basis == Basis::Stated || slot.callee_saved),
                    "{case}: {name}"
                );
                for row in &report.stated {
                    let holds = if row.key.starts_with("spill") {
                        row.ours == row.theirs
                    } else {
                        name.starts_with('$') || row.ours <= row.theirs
                    };
                    assert!(holds, "{case}: {name}: {row:?}");
                    compared += usize::from(row.key.starts_with("spill") && row.theirs > 0);
                }
            }
        }
    }
    println!("{compared} totals of spilled bytes are equal");
    assert!(compared > 200);
}

#[test]
#[ignore = "needs the CUDA tools"]
fn bare_code_gives_what_the_record_does() {
    let (mut marked, mut found, mut wrong) = (0, 0, 0);
    for (case, build) in &*BUILDS {
        let stated = reports(&[&build.print("nvdisasm", &[])]);
        for (tool, flags) in [("cuobjdump", &["-sass"][..]), ("nvdisasm", &["-c", "-plr"])] {
            let inferred = reports(&[&build.print(tool, flags)]);
            let sizes = |reports: &[Report]| {
                reports.iter().map(|report| report.summary.instructions.value()).collect::<Vec<_>>()
            };
            assert_eq!(inferred.len(), stated.len(), "{case}");
            // `-plr` leaves out code that nothing reaches.
            if tool == "cuobjdump" {
                assert_eq!(sizes(&inferred), sizes(&stated), "{case}");
            }
            for (bare, whole) in inferred.iter().zip(&stated) {
                let name = &whole.summary.name;
                let depth = |report: &Report| report.blocks.iter().map(|block| block.loop_depth).max();
                assert_eq!(depth(bare), depth(whole), "{case}: {name}");
                if let Some(occupancy) = bare.summary.known_occupancy().filter(|_| name != "bounded") {
                    assert_eq!(
                        Some(occupancy.waves),
                        whole.summary.known_occupancy().map(|it| it.waves),
                        "{case}: {name}"
                    );
                }
            }
            let (ours, theirs) = (spills(&inferred), spills(&stated));
            marked += theirs.len();
            found += ours.intersection(&theirs).count();
            wrong += ours.difference(&theirs).count();
        }
    }
    println!("{found} of {marked} spill instructions are found, and {wrong} others");
    assert!(marked > 5000 && found * 100 >= marked * 99 && wrong * 50 <= found);
}

/// By line, the counts in the table of `nvdisasm -plr -lrm count` under each heading.
fn live_counts(listing: &str) -> BTreeMap<(u32, &str), u32> {
    let (mut counts, mut headings) = (BTreeMap::new(), Vec::new());
    for (number, line) in (1..).zip(listing.lines()) {
        let Some((code, table)) = line.split_once("// |") else { continue };
        let cells = table.split('|').map(str::trim);
        if table.contains("GPR") {
            headings = cells.collect();
        } else if code.contains(';') {
            counts.extend(
                headings.iter().zip(cells).map(|(&class, cell)| ((number, class), cell.parse().unwrap_or(0))),
            );
        }
    }
    counts
}

/// nvdisasm takes every call to follow the fixed convention, which ptxas does not, so those are left out.
#[test]
#[ignore = "needs the CUDA tools"]
fn pressure_is_that_of_nvdisasm() {
    let mut tallies: BTreeMap<&str, [usize; 2]> = BTreeMap::new();
    for (case, build) in &*BUILDS {
        let listing = build.print("nvdisasm", &["-c", "-plr", "-lrm", "count"]);
        let theirs = live_counts(&listing);
        let document = Document::open(vec![Input::new("", listing.as_str())], Options::default()).unwrap();
        for index in 0..document.names.len() {
            let shown = document.show(index, None).unwrap();
            let function = &shown.trace.after;
            if function
                .instructions()
                .any(|(_, each)| each.text().contains("CALL") || each.text().contains("RET"))
            {
                continue;
            }
            for pressure in shown.report().pressure {
                let mut differing = Vec::new();
                for ((id, instruction), &ours) in function.instructions().zip(&pressure.registers) {
                    let counted = theirs.get(&(function.line_of(id), pressure.class)).copied().unwrap_or(0);
                    if ours != counted {
                        differing.push(format!("{ours} for {counted} at {}", instruction.text()));
                    }
                }
                if let Some(last) = differing.last() {
                    println!(
                        "{case}: {}: {} {} counts differ, the last {last}",
                        function.name(),
                        differing.len(),
                        pressure.class
                    );
                }
                let [equal, all] = tallies.entry(pressure.class).or_default();
                *equal += pressure.registers.len() - differing.len();
                *all += pressure.registers.len();
            }
        }
    }
    println!("equal, of all instructions: {tallies:?}");
    assert!(tallies["GPR"][1] > 20_000);
    assert!(tallies.values().all(|&[equal, all]| equal * 100 >= all * 97));
}

#[test]
#[ignore = "needs the CUDA tools"]
fn occupancy_and_its_steps_are_those_of_the_toolkit() {
    // The warps and the KiB of shared memory of an SM, which the calculator takes from the driver.
    const GPUS: [(u32, u32, u32); 13] = [
        (70, 64, 96),
        (72, 64, 96),
        (75, 32, 64),
        (80, 64, 164),
        (86, 48, 100),
        (87, 48, 164),
        (89, 48, 100),
        (90, 64, 228),
        (100, 64, 228),
        (101, 48, 228),
        (103, 64, 228),
        (120, 48, 100),
        (121, 48, 100),
    ];
    let calculator = Scratch::new("out");
    let source = path("sources/cuda/occupancy.cpp");
    run(
        "nvcc",
        &["-w", "-cudart", "none", "--no-device-link", source.to_str().unwrap(), "-o", calculator.path()],
        "",
    )
    .unwrap();

    let mut rng = fastrand::Rng::with_seed(1);
    let (mut questions, mut ours) = (String::new(), Vec::new());
    for (version, warps, shared_kib) in GPUS.into_iter().cycle().take(2600) {
        let (registers, barriers) = (rng.u32(8..=255), rng.u32(0..5).pow(2));
        let threads = if rng.bool() { 32 << rng.u32(0..6) } else { rng.u32(1..=1024) };
        let shared_bytes = rng.u32(0..60_000) >> rng.u32(0..16);
        let listing = format!(
            "\t.target sm_{version}\n\t.section .text.k\n\t.sectionflags @\"SHF_BARRIERS={barriers}\"\n\
             \t.sectioninfo @\"SHI_REGISTERS={registers}\"\nk:\n/*0000*/ MOV R1, c[0x0][0x28] ;\n/*0010*/ EXIT ;\n"
        );
        let options =
            Options { block_size: Some(threads), shared_bytes: Some(shared_bytes), ..Options::default() };
        let report =
            Document::open(vec![Input::new("", listing)], options).unwrap().report().functions.remove(0);
        let mut ask = |registers: u32, waves: u32| {
            questions +=
                &format!("{version} {warps} {shared_kib} {registers} {threads} {shared_bytes} {barriers}\n");
            ours.push(waves / threads.div_ceil(32));
        };
        ask(registers, report.summary.known_occupancy().unwrap().waves);
        let steps = report.steps.unwrap().steps;
        for (at, step) in steps.iter().enumerate() {
            ask(step.registers, step.waves);
            if step.registers < 255 {
                ask(step.registers + 1, steps.get(at + 1).map_or(0, |next| next.waves));
            }
        }
    }
    let answers = run(calculator.path(), &[], &questions).unwrap();
    assert_eq!(answers.lines().count(), ours.len());
    for ((question, theirs), ours) in questions.lines().zip(answers.lines()).zip(&ours) {
        assert_eq!(ours.to_string(), theirs, "{question}");
    }
    println!("{} launches agree", ours.len());
}

#[test]
#[ignore = "needs the CUDA tools"]
fn a_fat_binary_gives_each_gpu_as_it_is_alone() {
    let source = path("sources/cuda/blend.cu");
    let gpus =
        ["61", "75", "90", "120"].map(|version| format!("-gencode=arch=compute_{version},code=sm_{version}"));
    let gpus = gpus.each_ref().map(String::as_str);
    let read = |gpus: &[&str]| {
        let build = Build::new(&source, &[gpus, &["-fatbin", "-maxrregcount=32"]].concat());
        let listing = build.totals.clone() + &build.print("cuobjdump", &["-sass", "-elf", "-res-usage"]);
        reports(&[&listing]).into_iter().map(|report| (report.summary, report.stated)).collect::<Vec<_>>()
    };
    assert_eq!(read(&gpus), gpus[1..].iter().flat_map(|&gpu| read(&[gpu])).collect::<Vec<_>>());
}
