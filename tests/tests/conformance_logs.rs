//! Slots and verdicts in the logs that `llc` writes, against the text of those logs.

use std::collections::BTreeMap;

use spillscope_core::Options;
use spillscope_core::check::Verdict;
use spillscope_core::engine::{Document, Input, Journey};
use spillscope_core::view::View;
use spillscope_tests::llvm::{compile_c, run};
use spillscope_tests::path;

fn kernel(source: &str, gpu: &str, vgprs: u32, sgprs: u32) -> String {
    let flags = ["-target", "amdgcn-amd-amdhsa", "-nogpulib", &format!("-mcpu={gpu}")];
    let limits = format!(r#""amdgpu-num-vgpr"="{vgprs}" "amdgpu-num-sgpr"="{sgprs}" "target-cpu""#);
    compile_c(&path(&format!("sources/amdgpu/{source}.c")), &flags).replace(r#""target-cpu""#, &limits)
}

fn programs() -> Vec<String> {
    let mut programs = vec![
        kernel("scratch", "gfx900", 32, 48),
        kernel("scratch", "gfx1100", 24, 40),
        kernel("divergent", "gfx942", 32, 40),
        kernel("lanes", "gfx1030", 64, 40),
        kernel("calls", "gfx90a", 64, 64),
    ];
    for triple in [
        "aarch64-linux-gnu",
        "x86_64-linux-gnu",
        "i686-linux-gnu",
        "riscv64-unknown-elf",
        "armv7-linux-gnueabihf",
    ] {
        programs.push(compile_c(&path("sources/cpu/pressure.c"), &["-target", triple]));
    }
    programs
}

fn log(flags: &str, ir: &str) -> String {
    run("sh", &["-c", &format!("llc-22 {flags} -o /dev/null 2>&1; true")], ir).unwrap()
}

fn document(text: &str) -> Document {
    Document::open(vec![Input::new("", text)], Options::default()).unwrap()
}

/// The dumps of a function in a log of every pass, one for each pass.
fn dumps<'a>(log: &'a str, function: &str) -> Vec<&'a str> {
    let heading = format!("# Machine code for function {function}:");
    log.split(&heading).skip(1).map(|dump| dump.split("# End machine").next().unwrap()).collect()
}

fn number_after(text: &str, key: &str) -> Option<i32> {
    text.split_once(key)?.1.split(|c: char| !c.is_ascii_digit() && c != '-').next()?.parse().ok()
}

/// By position, the slot that an instruction names, and the instruction.
fn users(dump: &str) -> BTreeMap<&str, (i32, &str)> {
    let lines = dump.lines().filter_map(|line| line.split_once("B\t"));
    lines.filter_map(|(position, code)| Some((position, (number_after(code, "%stack.")?, code)))).collect()
}

/// The slot's number once `pass` has run.
fn number(journey: &Journey, pass: usize) -> i32 {
    journey.stages.iter().rfind(|stage| stage.pass <= pass).unwrap().slot.0
}

#[test]
#[ignore = "needs LLVM"]
fn every_slot_is_followed_as_the_positions_in_the_dumps_say() {
    let (mut followed, mut renumbered, mut offsets, mut lanes) = (0, 0, 0, 0);
    for ir in programs() {
        let log = log("-print-after-all", &ir);
        let document = document(&log);
        for (function, name) in document.names.iter().enumerate() {
            let (dumps, passes) = (dumps(&log, name), document.passes(function));
            let journeys = document.journeys(function);
            assert_eq!(dumps.len(), passes.len());
            for pass in (0..passes.len()).filter(|&pass| passes[pass].pass == "stack-slot-coloring") {
                let (old, new) = (users(dumps[pass - 1]), users(dumps[pass]));
                let wanted: BTreeMap<i32, i32> =
                    new.iter().map(|(at, (slot, _))| (old[at].0, *slot)).collect();
                for journey in &journeys {
                    if journey.stages[0].pass < pass && journey.is_at(pass - 1, journey.stages[0].slot) {
                        let from = number(journey, pass - 1);
                        assert_eq!(
                            number(journey, pass),
                            *wanted.get(&from).unwrap_or(&from),
                            "{name}: {journey:?}"
                        );
                        followed += 1;
                        renumbered += usize::from(number(journey, pass) != from);
                    }
                }
                let view = View::new(document.show(function, Some(pass)).unwrap().into());
                for slot in
                    view.slots.iter().filter(|slot| slot.home.is_none() && !slot.object.index.is_fixed())
                {
                    let merged =
                        old.values().filter(|(from, _)| wanted.get(from) == Some(&slot.object.index.0));
                    let accesses =
                        merged.filter(|(_, code)| code.contains(" %stack.") && code.contains(" :: "));
                    assert_eq!(slot.stores + slot.reloads, accesses.count(), "{name}: {slot:?}");
                }
                assert!(view.rows.iter().all(|row| row.slots.len() <= 1), "{name}");
            }

            let layout = passes.iter().position(|run| run.pass == "prologepilog").unwrap();
            for journey in &journeys {
                let last = journey.stages.last().unwrap();
                if let Some(offset) = last.event.strip_prefix("offset ") {
                    let key = format!("fi#{}:", last.slot.0);
                    let object = dumps[layout].lines().find(|line| line.contains(&key)).unwrap();
                    let stated = number_after(&object.replace('+', ""), "[SP").unwrap_or(0);
                    // An x86-64 dump counts from below the return address.
                    let is_x86_64 =
                        dumps[layout].contains("$rsp") && !dumps[layout].contains("implicit $esp");
                    let stated = if is_x86_64 { stated - 8 } else { stated };
                    assert_eq!(offset.parse(), Ok(stated), "{name}: {journey:?}");
                    offsets += 1;
                } else if let Some((first, register)) =
                    last.event.split(", ").next().unwrap().split_once(" of ")
                {
                    // The slot's first SGPR is written to that very lane once the frame is laid out.
                    let created = &journey.stages[0];
                    let saves = users(dumps[created.pass + 1]);
                    let Some((_, save)) =
                        saves.values().find(|(slot, code)| *slot == created.slot.0 && code.contains("_SAVE"))
                    else {
                        continue;
                    };
                    let Some(sgpr) = number_after(save.split(',').next().unwrap(), "$sgpr") else { continue };
                    let write = format!("$sgpr{sgpr}, {}, ", number_after(first, " ").unwrap());
                    let is_it = |line: &str| {
                        line.contains(&format!("{register} = SI_SPILL")) && line.contains(&write)
                    };
                    assert!(dumps[layout].lines().any(is_it), "{name}: {journey:?}");
                    lanes += 1;
                }
            }
        }
    }
    println!(
        "{followed} slots followed, {renumbered} renumbered, {offsets} to an offset and {lanes} to lanes"
    );
    assert!(renumbered > 100 && offsets > 100 && lanes > 10);
}

#[test]
#[ignore = "needs LLVM"]
fn every_way_of_printing_gives_the_same_journeys() {
    let stories = |log: &str| {
        let document = document(log);
        assert_eq!(document.notes.iter().find(|note| !note.contains("is assumed")), None);
        let mut stories = Vec::new();
        for (function, name) in document.names.iter().enumerate() {
            let passes = document.passes(function);
            for journey in document.journeys(function) {
                let told = journey
                    .stages
                    .iter()
                    .map(|stage| format!("{}: {}", passes[stage.pass].pass, stage.event));
                stories.push(format!(
                    "{name} {}: {}",
                    journey.stages[0].slot,
                    told.collect::<Vec<_>>().join("; ")
                ));
            }
        }
        stories
    };
    for ir in programs() {
        let wanted = stories(&log("-print-after-all", &ir));
        assert!(!wanted.is_empty());
        for flags in ["-print-before-all", "-print-after-all -print-slotindexes=false", "-print-changed=diff"]
        {
            let found = stories(&log(flags, &ir));
            assert_eq!(found.iter().zip(&wanted).find(|(found, wanted)| found != wanted), None, "{flags}");
            assert_eq!(found.len(), wanted.len(), "{flags}");
        }
    }
}

#[test]
#[ignore = "needs LLVM"]
fn a_slot_is_not_followed_through_a_colouring_that_the_log_leaves_out() {
    let log = log("-print-after=machine-scheduler,greedy,prologepilog", &kernel("scratch", "gfx900", 32, 48));
    let journeys = document(&log).journeys(0);
    let spilled: Vec<_> = journeys.iter().filter(|journey| journey.stages[0].pass < 4).collect();
    assert!(spilled.len() > 10);
    assert!(spilled.iter().all(|journey| journey.stages.last().unwrap().event.starts_with("not followed")));
}

#[test]
#[ignore = "needs LLVM"]
fn verdicts_are_on_the_same_passes_under_either_pass_manager_and_banner() {
    let ir = kernel("divergent", "gfx942", 32, 40);
    let verdicts = |flags: &str| {
        let verified = document(&log(flags, &ir)).verify_passes().unwrap();
        verified.functions[0]
            .passes
            .iter()
            .map(|pass| (pass.covers.clone(), pass.report.verdict))
            .collect::<Vec<_>>()
    };
    let wanted = verdicts("-print-after-all");
    let required = ["greedy", "virtregrewriter", "si-lower-sgpr-spills", "prologepilog"];
    for pass in required {
        assert!(wanted.contains(&(pass.to_owned(), Verdict::Proved)), "{pass}: {wanted:?}");
    }
    for flags in [
        "-print-before-all",
        "-print-before-all -print-after-all",
        "-enable-new-pm -print-after-all",
        "-enable-new-pm -print-before-all",
    ] {
        let found = verdicts(flags);
        assert_eq!(found.len(), wanted.len(), "{flags}: {found:?}");
        assert!(required.iter().all(|pass| found.iter().any(|(name, _)| name == pass)), "{flags}: {found:?}");
        for (found, wanted) in found.iter().zip(&wanted) {
            // The new pass manager prints no short names, and only those that concern spills are known.
            assert!(
                found == wanted || found.0.ends_with("Pass") && found.1 == wanted.1,
                "{flags}: {found:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs LLVM"]
fn no_pass_of_llc_is_violated() {
    let mut proved = 0;
    let others = ["mipsel-linux-gnu", "thumbv7m-none-eabi"]
        .map(|triple| compile_c(&path("sources/cpu/pressure.c"), &["-target", triple]));
    for ir in programs().iter().chain(&others) {
        for level in ["-O0", "-O2"] {
            let log = log(&format!("{level} -print-after-all"), ir);
            let verified = document(&log).verify_passes().unwrap();
            for pass in verified.functions.iter().flat_map(|function| &function.passes) {
                assert_ne!(pass.report.verdict, Verdict::Violated, "{level}: {pass:?}");
                proved += usize::from(pass.report.verdict == Verdict::Proved);
            }
        }
    }
    println!("{proved} passes proved");
    assert!(proved > 100);
}

/// Cache bits that are set late, a narrow copy by a wide move, and code that the outliner takes away.
#[test]
#[ignore = "needs LLVM"]
fn late_passes_raise_no_alarm() {
    let atomic = "target triple = \"amdgcn-amd-amdhsa\"\ndefine i32 @f(ptr addrspace(1) %p) {\n  \
                  %v = load atomic i32, ptr addrspace(1) %p monotonic, align 4\n  ret i32 %v\n}\n";
    let small =
        |source: &str| compile_c(&path(source), &["-target", "aarch64-linux-gnu", "-mcpu=apple-m1", "-Oz"]);
    let mut unchecked = Vec::new();
    for (flags, ir) in [("-mcpu=gfx90a", atomic.to_owned()), ("", small("sources/cpu/frames.c"))] {
        let verified = document(&log(&format!("{flags} -print-after-all"), &ir)).verify_passes().unwrap();
        for function in verified.functions {
            assert_eq!(function.first_wrong, None, "{:?}", function.report);
            unchecked.extend(function.unchecked);
        }
    }
    assert!(unchecked.iter().any(|pass| pass == "si-memory-legalizer"), "{unchecked:?}");
    assert!(unchecked.iter().any(|pass| pass.starts_with("passes up to")), "{unchecked:?}");
}

#[test]
#[ignore = "needs LLVM"]
fn a_log_of_a_failed_allocation_says_so_first_and_opens_there() {
    let clobbers: String = (0..29).map(|register| format!("~{{x{register}}},")).collect();
    let ir = format!(
        "target triple = \"aarch64\"\ndefine void @fine() {{ ret void }}\ndefine void @f() {{\n  \
         call {{i64, i64}} asm sideeffect \"\", \"=r,=r,{clobbers}~{{fp}},~{{lr}}\"()\n  ret void\n}}\n"
    );
    let log = log("-print-after-all", &ir);
    let document = document(&log);
    let line = 1 + log.lines().position(|line| line.starts_with("error: ")).unwrap();
    assert!(
        document.notes[0].contains(&format!("line {line},")) && document.notes[0].contains("more registers")
    );
    let shown = document.show(document.first_function(), None).unwrap();
    assert_eq!((shown.trace.after.name(), shown.titles[1].as_str()), ("f", "after greedy"));
    assert!(
        document.verify_passes().unwrap().functions.iter().all(|each| each.report.verdict != Verdict::Proved)
    );
}

/// A Mac's defaults bring a stack protector, a frame pointer, and arguments on the stack.
#[test]
#[ignore = "needs LLVM"]
fn a_log_of_apples_or_hardened_frames_raises_no_alarm() {
    let mut proved = 0;
    for (clang, llc) in [
        ("-target arm64-apple-macos14 -Oz", "-O2"),
        ("-target aarch64-linux-gnu -O0 -mbranch-protection=pac-ret -fstack-clash-protection", "-O0"),
    ] {
        let ir = compile_c(&path("sources/aarch64/hardened.c"), &clang.split(' ').collect::<Vec<_>>());
        let verified = document(&log(&format!("{llc} -print-after-all"), &ir)).verify_passes().unwrap();
        for pass in verified.functions.iter().flat_map(|function| &function.passes) {
            assert_ne!(pass.report.verdict, Verdict::Violated, "{pass:?}");
            proved += usize::from(pass.pass == "prologepilog" && pass.report.verdict == Verdict::Proved);
        }
    }
    assert!(proved > 30, "only {proved} frames are proved");
}
