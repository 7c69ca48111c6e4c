//! What is read from LLVM's assembly and logs, against what LLVM says of the same code.

use spillscope_core::Options;
use spillscope_core::engine::{Document, Effect, Input};
use spillscope_core::mir::Function;
use spillscope_core::report::{OddityKind, Report, Storage};
use spillscope_tests::llvm::{compile_c, llc, run};
use spillscope_tests::path;

const GPUS: [&str; 9] =
    ["gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
/// Source, clang's flags, and the attributes that make it spill.
const KERNELS: [(&str, &[&str], &str); 5] = [
    ("lanes", &[], r#""amdgpu-num-sgpr"="40""#),
    ("scratch", &[], r#""amdgpu-num-vgpr"="24""#),
    ("scratch", &["-DTABLE=2048"], r#""amdgpu-num-vgpr"="16""#),
    ("divergent", &[], r#""amdgpu-num-sgpr"="40" "amdgpu-num-vgpr"="32""#),
    ("calls", &[], ""),
];

fn kernel(source: &str, gpu: &str, flags: &[&str], attributes: &str) -> String {
    let target = ["-target", "amdgcn-amd-amdhsa", "-nogpulib", &format!("-mcpu={gpu}")];
    let ir = compile_c(&path(&format!("sources/amdgpu/{source}.c")), &[&target, flags].concat());
    ir.replace(r#""target-cpu""#, &format!(r#"{attributes} "target-cpu""#))
}

fn for_cpu(triple: &str) -> String {
    compile_c(&path("sources/cpu/pressure.c"), &["-target", triple])
}

fn document(text: &str) -> Document {
    Document::open(vec![Input::new("", text)], Options::default()).unwrap()
}

/// What `llc` writes to standard error.
fn diagnostics(flags: &str, ir: &str) -> String {
    run("sh", &["-c", &format!("llc-22 {flags} -o /dev/null 2>&1")], ir).unwrap()
}

/// Every access found is marked or a lane move, the marked bytes are all found, and none is left over.
fn check_accesses(assembly: &str, name: &str) -> Vec<Report> {
    let reports = document(assembly).report().functions;
    let marked = |line: &str| line.split_once("-byte ")?.0.rsplit(' ').next()?.parse::<u32>().ok();
    let lines: Vec<&str> = assembly.lines().collect();
    let marked_bytes: u32 = lines.iter().filter_map(|line| marked(line)).sum();
    let lane_moves =
        lines.iter().filter(|line| line.contains("v_readlane") || line.contains("v_writelane")).count();
    let accesses = |storage| {
        let slots =
            reports.iter().flat_map(|report| &report.slots).filter(move |slot| slot.storage == storage);
        slots.flat_map(|slot| &slot.accesses)
    };
    let mut moved: Vec<_> = accesses(Storage::Memory)
        .map(|access| (access.site.line, access as *const _, access.bytes))
        .collect();
    // No save by a push is marked.
    moved.retain(|&(line, ..)| {
        !["\tpush", "\tpop"].iter().any(|start| lines[line as usize - 1].starts_with(start))
    });
    // x86 marks an addition into a slot once, though it reads and writes.
    moved.sort_unstable();
    moved.dedup_by_key(|&mut (line, at, _)| (line, name.starts_with("aarch64").then_some(at)));
    assert!(marked_bytes > 0 || lane_moves > 0, "{name}: there is no spill to compare");
    assert_eq!(moved.iter().map(|&(_, _, bytes)| bytes).sum::<u32>(), marked_bytes, "{name}");
    assert_eq!(accesses(Storage::Lanes).count(), lane_moves, "{name}");
    for &(line, ..) in &moved {
        let above = lines[..line as usize].iter().rev();
        let comment = above
            .take_while(|line| ["scratch_", "buffer_", "-byte "].iter().any(|word| line.contains(word)))
            .find_map(|line| marked(line));
        assert!(comment.is_some(), "{name}: line {line} is not marked");
    }
    // Addresses are right if no slot holds a value on entry, and no optimised store is in vain.
    for report in &reports {
        for slot in report.slots.iter().filter(|slot| slot.lifetime.first().is_some_and(|range| range.0 == 0))
        {
            assert_eq!(slot.accesses[0].site.position, 0, "{name}: {slot:?}");
        }
        assert!(
            name.contains("-O0") || report.oddities.iter().all(|oddity| oddity.kind != OddityKind::DeadStore),
            "{name}: {:?}",
            report.oddities
        );
    }
    reports
}

#[test]
#[ignore = "needs LLVM"]
fn amdgpu_accesses_are_the_comments_and_lane_moves_and_totals_match_the_metadata() {
    let (mut agreeing, mut explained) = (0, 0);
    for gpu in GPUS {
        for (source, flags, attributes) in KERNELS {
            let assembly = llc(&[&format!("-mcpu={gpu}")], &kernel(source, gpu, flags, attributes)).unwrap();
            for row in check_accesses(&assembly, &format!("{source} {flags:?} {gpu}"))
                .iter()
                .flat_map(|report| &report.stated)
            {
                assert_eq!(row.ours != row.theirs, row.explanation.is_some());
                match row.key {
                    "ScratchSize" => assert!(row.ours <= row.theirs, "{source} {gpu}: {row:?}"),
                    ".vgpr_spill_count" if row.ours != row.theirs => explained += 1,
                    _ => {
                        assert_eq!(row.ours, row.theirs, "{source} {gpu}: {}", row.key);
                        agreeing += 1;
                    }
                }
            }
        }
    }
    println!("{agreeing} totals agree and {explained} are explained");
    assert!(agreeing > 100 && explained * 20 < agreeing);
}

#[test]
#[ignore = "needs LLVM"]
fn cpu_accesses_are_the_comments_and_loops_are_llvms() {
    let targets: [(&str, &[&str]); 7] = [
        ("aarch64-linux-gnu", &[]),
        ("aarch64-apple-macos", &[]),
        ("x86_64-linux-gnu", &[]),
        ("x86_64-linux-gnu", &["-x86-asm-syntax=intel"]),
        ("x86_64-linux-gnu", &["-O0"]),
        ("riscv64-linux-gnu", &[]),
        ("mipsel-linux-gnu", &["-disable-mips-delay-filler"]),
    ];
    for (triple, flags) in targets {
        let assembly = llc(flags, &for_cpu(triple)).unwrap();
        let reports = check_accesses(&assembly, &format!("{triple} {flags:?}"));
        assert!(
            reports.len() == 3
                && reports.iter().all(|report| report.summary.instructions_in_loops.value() > Some(0)),
            "{triple}"
        );
        let blocks = reports.iter().flat_map(|report| (0..).zip(&report.blocks));
        let depths: Vec<String> = blocks
            .filter(|(at, block)| block.loop_header == Some(*at))
            .map(|(_, block)| block.loop_depth.to_string())
            .collect();
        let stated: Vec<&str> =
            assembly.lines().filter_map(|line| Some(line.split_once("Loop Header: Depth=")?.1)).collect();
        assert_eq!(depths, stated, "{triple} {flags:?}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn aarch64_counts_and_costs_are_those_of_the_allocators_remarks() {
    let ir = for_cpu("aarch64-linux-gnu");
    let remarks = diagnostics("-pass-remarks-missed=regalloc", &ir);
    let remarks: Vec<&str> = remarks.lines().filter(|line| line.ends_with("generated in function")).collect();
    let reports = document(&llc(&["-stop-after=virtregrewriter"], &ir).unwrap()).report().functions;
    assert_eq!((remarks.len(), reports.len()), (3, 3));
    for (remark, report) in remarks.iter().zip(reports) {
        let sum = |labels: &[&str]| -> f64 {
            let number = |label: &&str| {
                remark
                    .match_indices(label)
                    .find_map(|(at, _)| remark[..at].rsplit(' ').next()?.parse::<f64>().ok())
            };
            labels.iter().filter_map(number).sum()
        };
        // The file is lowered when it is opened, which adds saves that the allocator has not seen.
        let spills = || report.slots.iter().filter(|slot| !slot.callee_saved);
        let stores: u32 = spills().map(|slot| slot.store_instructions).sum();
        let reloads: u32 = spills().map(|slot| slot.reload_instructions).sum();
        let ours: f64 = spills().map(|slot| slot.cost).sum();
        assert_eq!(f64::from(stores), sum(&[" spills", " folded spills"]), "{remark}");
        assert_eq!(f64::from(reloads), sum(&[" reloads", " folded reloads"]), "{remark}");
        let cost = sum(&[" total spills", " total folded spills", " total reloads", " total folded reloads"]);
        assert!(cost > 0.0 && (ours / cost - 1.0).abs() < 0.01, "{ours} for {remark}");
    }
}

#[test]
#[ignore = "needs LLVM"]
fn occupancy_is_the_assemblys_and_the_advice_raises_it() {
    let kernel = |name: usize, vgprs: u32, sgprs: u32, lds: u32, attributes: &str| {
        format!(
            "@lds{name} = addrspace(3) global [{lds} x i8] poison\n\
             define amdgpu_kernel void @k{name}() {attributes} {{\n  \
             call void asm sideeffect \"\", \"~{{v{}}},~{{s{}}}\"()\n  \
             store volatile i8 0, ptr addrspace(3) @lds{name}\n  ret void\n}}\n",
            vgprs - 1,
            sgprs - 1
        )
    };
    let mut random = fastrand::Rng::with_seed(6);
    let (mut compared, mut raised) = (0, 0);
    let gpus = GPUS
        .iter()
        .chain(&["gfx950", "gfx1010", "gfx1102"])
        .map(|gpu| (gpu, ""))
        .chain([(&"gfx1100", "+wavefrontsize64")]);
    for (gpu, features) in gpus {
        let cases: Vec<(u32, u32, u32, String)> = (0..40)
            .map(|_| {
                let threads = [64, 128, 192, 256, 512, 1024][random.usize(..6)];
                let lds = if random.bool() { 1 } else { random.u32(1..60_000) };
                let most = if threads > 256 { 64 } else { 256 };
                (
                    random.u32(8..=most),
                    random.u32(16..=90),
                    lds,
                    format!(r#""amdgpu-flat-work-group-size"="1,{threads}""#),
                )
            })
            .collect();
        let compile = |cases: &[(u32, u32, u32, String)]| {
            let ir: String = cases
                .iter()
                .enumerate()
                .map(|(at, (v, s, lds, attributes))| kernel(at, *v, *s, *lds, attributes))
                .collect();
            let flags =
                ["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), &format!("-mattr={features}")];
            document(&llc(&flags, &ir).unwrap()).report().functions
        };
        let stated =
            |report: &Report| report.stated.iter().find(|row| row.key == "Occupancy").unwrap().theirs;
        let reports = compile(&cases);
        let mut advised = cases.clone();
        for (report, case) in reports.iter().zip(&mut advised) {
            let occupancy = report.summary.known_occupancy().unwrap();
            assert_eq!(occupancy.waves, stated(report), "{gpu} {features} {case:?}");
            for saving in &occupancy.savings {
                *if saving.class == "SGPR" { &mut case.1 } else { &mut case.0 } -= saving.registers;
            }
            compared += 1;
        }
        for ((before, after), case) in reports.iter().zip(compile(&advised)).zip(&cases) {
            if !before.summary.known_occupancy().unwrap().savings.is_empty() {
                assert!(stated(&after) > stated(before), "{gpu} {features} {case:?}");
                raised += 1;
            }
        }
    }
    println!("{compared} occupancies agree, and the advice raised {raised}");
    assert!(raised > 100);
}

#[test]
#[ignore = "needs LLVM"]
fn every_pass_of_a_log_aligns_to_llvms_own_dump() {
    let (source, flags, attributes) = KERNELS[3];
    let gpu = kernel(source, "gfx942", flags, attributes);
    let logs = [
        diagnostics("-print-after-all", &gpu),
        diagnostics("-print-after-all -enable-new-pm", &gpu),
        diagnostics("-print-before-all -filter-print-funcs=nested", &for_cpu("aarch64-linux-gnu")),
        diagnostics("-print-after-all -filter-print-funcs=dispatch", &for_cpu("x86_64-linux-gnu")),
        diagnostics("-print-after-all -filter-print-funcs=nested", &for_cpu("riscv64-linux-gnu")),
    ];
    let code = |function: &Function| {
        function
            .instructions()
            .map(|(id, each)| (function.line_of(id), each.text().to_owned()))
            .collect::<Vec<_>>()
    };
    for log in logs {
        let lines: Vec<&str> = log.lines().collect();
        let document = document(&log);
        let passes = document.passes(0);
        for (index, pass) in passes.iter().enumerate() {
            let after = code(
                &document
                    .show(0, Some(index))
                    .unwrap_or_else(|error| panic!("{}: {error}", pass.name))
                    .trace
                    .after,
            );
            assert!(after.is_sorted_by(|a, b| a.0 < b.0), "{}", pass.name);
            assert!(
                after.iter().all(|(line, text)| lines[*line as usize - 1].contains(text)),
                "{}",
                pass.name
            );
        }
        assert!(passes.iter().any(|pass| matches!(pass.effect, Effect::Creates(_))));
        assert!(matches!(
            passes[document.show(0, None).unwrap().log_pass().unwrap()].effect,
            Effect::Lowers(_)
        ));
        let journeys = document.journeys(0);
        assert!(journeys.len() > 4);
        for journey in journeys {
            let ends = |word| journey.stages.iter().any(|stage| stage.event.starts_with(word));
            assert!(ends("offset") || ends("lane") || ends("removed"), "{journey:?}");
        }
    }
}
