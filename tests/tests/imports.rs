//! Logs, pairs and exported traces.

use spillscope_core::check::{Verdict, check};
use spillscope_core::engine::{Document, Effect, Input, Origin, Shown};
use spillscope_core::mir::{FrameIndex, Function};
use spillscope_core::trace::Trace;
use spillscope_core::view::{PaneRow, Side, View};
use spillscope_core::{Options, lower};
use spillscope_tests::{files_under, path, read};

fn example(name: &str) -> String {
    read(&path("../static/examples").join(name))
}

fn document(files: &[(&str, &str)]) -> Document {
    Document::open(files.iter().map(|&(name, text)| Input::new(name, text)).collect(), Options::default())
        .unwrap()
}

fn code(function: &Function) -> Vec<(&str, bool)> {
    function.instructions().map(|(id, instruction)| (instruction.text(), function.is_bundled(id))).collect()
}

#[test]
fn a_log_marks_its_passes_and_follows_each_slot() {
    let document = document(&[("", &example("passes.log"))]);
    let passes = document.passes(0);
    let marked: Vec<_> = passes
        .iter()
        .filter(|pass| pass.effect.concerns_slots())
        .map(|pass| (&*pass.name, pass.effect))
        .collect();
    assert_eq!(marked, [("greedy", Effect::Creates(3)), ("si-lower-sgpr-spills", Effect::Lowers(3))]);
    let shown = document.show(0, None).unwrap();
    assert_eq!(shown.titles, ["after stack-slot-coloring", "after si-lower-sgpr-spills"]);
    assert_eq!(check(&shown.trace.before, &shown.trace.after, shown.config()).verdict, Verdict::Proved);

    let journeys = document.journeys(0);
    let first: Vec<_> =
        journeys[0].stages.iter().map(|stage| (&*passes[stage.pass].name, &*stage.event)).collect();
    assert_eq!(first[..2], [("greedy", "created with 4 bytes"), ("stack-slot-coloring", "becomes slot 2")]);
    assert!(
        first[2].1.starts_with("lane 0 of %") && journeys[0].is_at(shown.log_pass().unwrap(), FrameIndex(2))
    );
}

#[test]
fn logs_of_older_releases_and_other_targets_open_on_a_pass_that_lowers_slots() {
    let logs = files_under(&path("imports"), "log");
    assert!(logs.len() >= 3);
    for log in logs {
        let document = document(&[("", &read(&log))]);
        let shown = document.show(document.first_function(), None).unwrap();
        let report = shown.report();
        assert!(matches!(document.passes(0)[shown.log_pass().unwrap()].effect, Effect::Lowers(_)), "{log:?}");
        assert!(!report.pressure.is_empty() && !report.slots.is_empty(), "{log:?}");
        assert!(
            report.slots.iter().all(|slot| slot.store_instructions > 0 && slot.reload_instructions > 0),
            "{log:?}"
        );
    }
}

#[test]
fn one_dump_opens_with_or_without_its_heading() {
    let log = example("passes.log");
    let dump = log.split("*** IR Dump After").find(|dump| dump.contains("(stack-slot-coloring)")).unwrap();
    let from = |start: &str| &dump[dump.find(start).unwrap()..dump.find("# End machine").unwrap()];
    for text in [from("# Machine code"), from("Frame Objects:"), from("0B\tbb.0")] {
        let shown = document(&[("", text)]).show(0, None).unwrap();
        let mut bytes: Vec<u32> = shown.report().slots.iter().map(|slot| slot.bytes).collect();
        bytes.sort_unstable();
        assert_eq!((shown.is_lone(), &bytes[..]), (true, &[4, 64, 64][..]));
    }
}

#[test]
fn aligning_our_own_output_recovers_what_each_instruction_came_from() {
    for name in ["lanes.mir", "rollover.mir", "scratch.mir", "far-scratch.mir", "calls.mir"] {
        let before = example(name);
        let after = lower(before.as_str(), &Options::default()).unwrap().output;
        let recorded = document(&[("", &before)]).show(0, None).unwrap().trace;
        // A file dialog gives these two in this order.
        let aligned =
            document(&[("after.mir", &after), ("before.mir", &before)]).show(0, None).unwrap().trace;
        assert_eq!(code(&aligned.after), code(&recorded.after), "{name}");
        assert_eq!(
            code(&Trace::replay(aligned.before.clone(), &aligned.decisions).unwrap().after),
            code(&recorded.after)
        );
        for ((ours, instruction), (theirs, _)) in
            recorded.after.instructions().zip(aligned.after.instructions())
        {
            let is_access = instruction.names_frame() || instruction.opcode().ends_with("_VGPR");
            let pseudo = recorded
                .decision_of(ours)
                .and_then(|decision| decision.cause.instruction)
                .filter(|_| is_access);
            if pseudo.is_some() {
                assert_eq!(
                    aligned.decision_of(theirs).and_then(|decision| decision.cause.instruction),
                    pseudo,
                    "{name}: {instruction}"
                );
            }
        }
    }
}

#[test]
fn a_pair_around_a_later_allocator_opens_the_right_way_round_whatever_it_is_called() {
    let file = |registers: &str, code: &str| {
        format!(
            "# RUN: llc -mtriple=amdgcn -mcpu=gfx900\n---\nname: f\n{registers}stack:\n  \
             - {{ id: 0, type: spill-slot, size: 4, alignment: 4 }}\nbody: |\n  bb.0:\n    \
             $vgpr1 = SI_SPILL_S32_TO_VGPR $sgpr0, 0, $vgpr1\n    {code}\n    S_ENDPGM 0\n...\n"
        )
    };
    let spilled = |register: &str| {
        format!(
            "{register} = V_MOV_B32_e32 1, implicit $exec\n    SI_SPILL_V32_SAVE {register}, %stack.0, $sgpr32, 0, implicit $exec"
        )
    };
    let virtuals = "registers:\n  - { id: 0, class: vgpr_32 }\n";
    let before = file(virtuals, "%0 = V_MOV_B32_e32 1, implicit $exec");
    let (split, rewritten) = (file(virtuals, &spilled("%0")), file("", &spilled("$vgpr0")));
    for (first, second) in [(&before, &rewritten), (&rewritten, &before), (&before, &split)] {
        let trace = document(&[("a.mir", first), ("b.mir", second)]).show(0, None).unwrap().trace;
        assert_eq!((code(&trace.before).len(), code(&trace.after).len()), (3, 4));
    }
}

#[test]
fn two_builds_are_ranked_worst_regression_first() {
    let function = |name: &str, reloads: usize| {
        format!(
            "{name}:\nstr x0, [sp] // 8-byte Spill\n{}ret\n",
            "ldr x0, [sp] // 8-byte Reload\n".repeat(reloads)
        )
    };
    let build = |functions: &[(&str, usize)]| {
        functions.iter().map(|&(name, reloads)| function(name, reloads)).collect::<String>()
    };
    let (old, new) = (
        build(&[("better", 5), ("worse", 1), ("gone", 1)]),
        build(&[("better", 1), ("added", 1), ("worse", 9)]),
    );
    let document = document(&[("a.s", &old), ("b.s", &new)]);
    let ranked: Vec<_> =
        document.comparisons().into_iter().map(|each| (each.name, each.cost_change.value())).collect();
    assert_eq!(
        ranked,
        [("worse", Some(8.0)), ("better", Some(-4.0)), ("added", None), ("gone", None)]
            .map(|(name, change)| (name.to_owned(), change))
    );
    assert_eq!(document.names[document.first_function()], "worse");
}

#[test]
fn an_exported_trace_opens_whole() {
    let everything = |shown: &Shown| {
        let mut report = shown.report();
        // Lines count within the function, as the rest of its file is not exported.
        for access in report.slots.iter_mut().flat_map(|slot| &mut slot.accesses) {
            let sites = [&mut access.value.defined_at, &mut access.value.used_at].into_iter().flatten();
            sites.chain([&mut access.site]).for_each(|site| site.line = 0);
        }
        let pressure: Vec<_> =
            report.pressure.into_iter().map(|pressure| (pressure.limit, pressure.registers)).collect();
        let decisions = serde_json::to_value(&shown.trace.decisions).unwrap();
        let listings = [&shown.trace.before, &shown.trace.after].map(Function::to_string);
        (
            listings,
            decisions,
            shown.titles.clone(),
            (shown.is_lone(), matches!(shown.origin, Origin::Assembly(..))),
            shown.passes().to_vec(),
            shown.recovered.len(),
            report.slots,
            pressure,
            report.stated,
        )
    };
    for name in ["lanes.mir", "calls.mir", "passes.log", "lights.s"] {
        let original = document(&[(name, &example(name))]);
        let shown = original.show(original.first_function(), None).unwrap();
        let reopened = document(&[("", &shown.export())]).show(0, None).unwrap();
        assert!(everything(&reopened) == everything(&shown), "{name}");
    }
}

#[test]
fn a_trace_of_another_version_or_with_damage_is_refused() {
    let export = document(&[("", &example("lanes.mir"))]).show(0, None).unwrap().export();
    let message =
        |text: String| Document::open(vec![Input::new("", text)], Options::default()).err().unwrap().message;
    assert!(message(export.replace("\"version\": 1", "\"version\": 2")).contains("version 2"));
    assert!(message(export.replace("\"lane\": 1,", "\"lane\": 4000000000,")).contains("damaged"));
    assert!(message(export[..export.len() / 2].to_owned()).contains("cut off"));
}

/// Lines are dropped, repeated and cut, and numbers made absurd. `ROUNDS` asks for a longer run.
#[test]
fn damaged_input_never_panics() {
    const NUMBERS: [&str; 7] = ["0", "-1", "255", "2147483647", "4294967295", "99999999999999999999", "é"];
    let mut texts = Vec::from(["passes.log", "lights.s", "lanes.mir"].map(example));
    texts.extend(
        ["log", "s"].iter().flat_map(|kind| files_under(&path("imports"), kind)).map(|file| read(&file)),
    );
    let rounds = std::env::var("ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let mut opened = 0;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let original = &texts[random.usize(..texts.len())];
        let mut lines: Vec<String> = original.lines().map(str::to_owned).collect();
        for _ in 0..random.usize(1..30) {
            let (at, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
            let line = lines[at].clone();
            let cut = line.floor_char_boundary(random.usize(..=line.len()));
            let number = line[cut..].find(|c: char| c.is_ascii_digit()).map(|start| cut + start);
            lines[at] = match (random.u8(..6), number) {
                (0, _) => String::new(),
                (1, _) => lines[other].clone(),
                (2, _) | (_, None) => line[..cut].to_owned(),
                (_, Some(start)) => [
                    &line[..start],
                    NUMBERS[random.usize(..NUMBERS.len())],
                    line[start..].trim_start_matches(|c: char| c.is_ascii_digit()),
                ]
                .concat(),
            };
        }
        let start = if random.u8(..4) == 0 { random.usize(..lines.len()) } else { 0 };
        let mut inputs = vec![Input::new("", lines[start..].join("\n"))];
        inputs.extend((random.u8(..4) == 0).then(|| Input::new("", original.as_str())));
        let Ok(document) = Document::open(inputs, Options::default()) else { continue };
        document.report();
        document.journeys(0);
        if let Ok(shown) = document.show(document.first_function(), None) {
            shown.report();
            View::new(shown.into());
            opened += 1;
        }
    }
    assert!(opened * 3 > rounds);
}

/// A chain of blocks, each of which moves its own constants and may skip the next.
fn chain(constants: &[u32]) -> String {
    let block = |(number, constant): (usize, &u32)| {
        let skipped = constants.len().min(number + 2);
        format!(
            "  bb.{number}:\n    $w0 = MOVi32imm {constant}\n    $w1 = ADDWri $w0, {constant}, 0\n    \
             CBZW $w1, %bb.{skipped}\n"
        )
    };
    let blocks: String = constants.iter().enumerate().map(block).collect();
    format!("---\nname: f\nbody: |\n{blocks}  bb.{}:\n    RET_ReallyLR\n...\n", constants.len())
}

#[test]
fn renumbered_blocks_are_paired_by_content() {
    let cases: [(&[u32], [usize; 2]); 4] = [
        (&[2, 3, 4, 5], [3, 0]),
        (&[9, 1, 2, 3, 4, 5], [0, 3]),
        (&[2, 3, 4, 5, 1, 9], [3, 6]),
        (&[1, 2, 9, 4, 5], [0, 0]),
    ];
    for (constants, expected) in cases {
        let after = chain(constants);
        let shown = document(&[("old", &chain(&[1, 2, 3, 4, 5])), ("new", &after)]).show(0, None).unwrap();
        let Trace { before, after: aligned, .. } = &shown.trace;
        let lacking = |one: &Function, other: &Function| {
            one.instructions().filter(|&(id, _)| other.block_of(id).is_none()).count()
        };
        assert_eq!([lacking(before, aligned), lacking(aligned, before)], expected, "{constants:?}");

        let words = |text: &str| text[text.find("bb.0").unwrap()..].split_whitespace().collect::<String>();
        let reopened = document(&[("", &shown.export())]).show(0, None).unwrap();
        assert_eq!(words(&reopened.trace.after.to_string()), words(&after));

        let view = View::new(shown.into());
        for (side, function) in [(Side::Before, &view.trace().before), (Side::After, &view.trace().after)] {
            let rows = view.rows.iter().filter(|row| row.on(side).is_some()).count();
            assert_eq!(rows, function.blocks().len() + function.instructions().count(), "{constants:?}");
        }
        let faces_itself =
            |row: &&PaneRow| row.instruction(Side::Before).is_some() && row.before == row.after;
        assert_eq!(view.rows.iter().filter(faces_itself).count(), 16 - expected[0], "{constants:?}");
    }
}

#[test]
fn a_block_that_moved_says_so() {
    let (old, new) = (chain(&[1, 2, 3, 4]), chain(&[2, 3, 4, 1, 9]));
    let trace = document(&[("old", &old), ("new", &new)]).show(0, None).unwrap().trace;
    for function in [&trace.before, &trace.after] {
        let (id, _) = function.instructions().find(|(_, each)| each.text().ends_with("imm 1")).unwrap();
        let reason = trace.decision_of(id).unwrap().reason.to_string();
        assert_eq!(reason, "%bb.0 moved to another place in the function, as %bb.3.");
    }
}

#[test]
fn a_scalar_spill_to_memory_is_one_slot_of_its_whole_size_in_a_pair() {
    let function = |code: &str| {
        format!(
            "name: f\nstack:\n  - {{ id: 0, type: spill-slot, size: 8 }}\nbody: |\n  bb.0:\n{code}    S_ENDPGM 0\n"
        )
    };
    let before = function(
        "    SI_SPILL_S64_SAVE $sgpr4_sgpr5, %stack.0 :: (store (s64) into %stack.0)
    $sgpr4_sgpr5 = SI_SPILL_S64_RESTORE %stack.0 :: (load (s64) from %stack.0)
",
    );
    let after = function(
        "    $vgpr0 = SI_SPILL_S32_TO_VGPR $sgpr4, 0, undef $vgpr0
    $vgpr0 = SI_SPILL_S32_TO_VGPR $sgpr5, 1, $vgpr0
    SCRATCH_STORE_DWORD_ST $vgpr0, 0, 0 :: (store (s32) into %stack.0)
    $vgpr0 = SCRATCH_LOAD_DWORD_ST 0, 0 :: (load (s32) from %stack.0)
    $sgpr4 = SI_RESTORE_S32_FROM_VGPR $vgpr0, 0
    $sgpr5 = SI_RESTORE_S32_FROM_VGPR $vgpr0, 1
",
    );
    let report = document(&[("old", &before), ("new", &after)]).show(0, None).unwrap().report();
    let [slot] = &report.slots[..] else { panic!("{:?}", report.slots) };
    assert_eq!((slot.bytes, slot.store_instructions, slot.reload_instructions), (8, 1, 1));
}
