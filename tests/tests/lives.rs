//! A value's life through a register allocator: its pieces, the chart, and our reading of why it was spilled.

use spillscope_core::Options;
use spillscope_core::engine::life::{FunctionLives, Lives, PlaceKind, Role, SpillCause, ValueId};
use spillscope_core::engine::proof::Side;
use spillscope_core::engine::{Document, FrameIndex, Input, Shown};
use spillscope_core::view::{RowChange, View};
use spillscope_tests::scaling::{Flow, Shape};
use spillscope_tests::{path, read};

const CALL: &str = "BL @g, csr_aarch64_aapcs, implicit-def dead $lr, implicit $sp";

/// A function for AArch64 with some slots of eight bytes.
fn function(slots: usize, body: &str) -> String {
    let slot = |id| format!("  - {{ id: {id}, type: spill-slot, size: 8, alignment: 8 }}\n");
    let stack: String = (0..slots).map(slot).collect();
    let line = |line: &str| format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " });
    let body: String = body.lines().map(str::trim).map(line).collect();
    let stack = if slots == 0 { stack } else { format!("stack:\n{stack}") };
    format!("# RUN: llc -mtriple=aarch64\n---\nname: f\n{stack}body: |\n  bb.0:\n{body}...\n")
}

fn pair(before: &str, slots: usize, after: &str) -> Shown {
    let inputs =
        vec![Input::new("before.mir", function(0, before)), Input::new("after.mir", function(slots, after))];
    Document::open(inputs, Options::default()).unwrap().show(0, None).unwrap()
}

fn store(register: &str, slot: usize) -> String {
    format!("STRXui ${register}, %stack.{slot}, 0 :: (store (s64) into %stack.{slot})")
}

fn reload(register: &str, slot: usize) -> String {
    format!("${register} = LDRXui %stack.{slot}, 0 :: (load (s64) from %stack.{slot})")
}

fn value(lives: &Lives, name: &str) -> ValueId {
    lives.find(name).unwrap_or_else(|| panic!("there is no {name}"))
}

fn places(lives: &Lives, name: &str) -> Vec<String> {
    lives.life(value(lives, name)).pieces.iter().map(|piece| piece.place.clone()).collect()
}

fn roles(lives: &Lives, name: &str, side: Side) -> Vec<Role> {
    lives.life(value(lives, name)).marks.iter().filter(|it| it.side == side).map(|it| it.role).collect()
}

/// `count` values are loaded, cross a call and are stored. `%0` is stored once and the others twice, and it
/// alone goes to a slot.
fn across_call(count: usize, frame_pointer: bool) -> Shown {
    let register = |value: usize| if value == 11 { "fp".to_owned() } else { format!("x{}", 18 + value) };
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for value in 0..count {
        before.push(format!("%{value}:gpr64 = LDRXui $x0, {value}"));
        after.push(format!(
            "${} = LDRXui $x0, {value}",
            if value == 0 { "x8".to_owned() } else { register(value) }
        ));
        after.extend((value == 0).then(|| store("x8", 0)));
    }
    before.push(format!("{CALL}, implicit-def $x0\nSTRXui %0, $x0, 0"));
    after.push(format!("{CALL}, implicit-def $x0\n{}\nSTRXui $x9, $x0, 0", reload("x9", 0)));
    for value in (1..count).chain(1..count) {
        before.push(format!("STRXui %{value}, $x0, {value}"));
        after.push(format!("STRXui ${}, $x0, {value}", register(value)));
    }
    let flags = if frame_pointer { "aarch64 -frame-pointer=all" } else { "aarch64" };
    let input = |name, slots, code: Vec<String>| {
        Input::new(
            name,
            function(slots, &(code.join("\n") + "\nRET_ReallyLR")).replace("=aarch64", &format!("={flags}")),
        )
    };
    let inputs = vec![input("before.mir", 0, before), input("after.mir", 1, after)];
    Document::open(inputs, Options::default()).unwrap().show(0, None).unwrap()
}

#[test]
fn a_value_that_a_call_forces_out_is_told_with_its_competitors() {
    let lives = across_call(12, false).lives().unwrap();
    let spilled = value(&lives, "%0");
    assert_eq!(lives.caveat, None);
    assert_eq!(lives.held_by(FrameIndex(0)), [spilled]);
    assert_eq!(
        lives.sentence(spilled),
        "`%0` was split in three around the call at line 18; the middle piece went to slot 0."
    );
    assert_eq!(places(&lives, "%0"), ["x8", "slot 0", "x9"]);
    assert_eq!(roles(&lives, "%0", Side::Before), [Role::Definition, Role::Use]);
    assert_eq!(roles(&lives, "%0", Side::After), [Role::Definition, Role::Store, Role::Reload, Role::Use]);

    // The mask keeps the link register, but the call itself writes it.
    let why = lives.why(spilled).unwrap();
    assert_eq!(
        why.sentences,
        [
            "`%0` is live across the call at line 18, where 12 values need the 11 registers that survive.",
            "It has the fewest weighted uses of them."
        ]
    );
    assert_eq!((why.cause, why.is_avoidable(), why.competitors.len()), (SpillCause::Call, false, 12));
    assert_eq!((why.competitors[0].value, why.competitors[0].place.as_deref()), (spilled, Some("slot 0")));
    assert!(why.competitors[1..].iter().all(|competitor| competitor.has_register));
    assert_eq!(lives.sentence(value(&lives, "%3")), "`%3` stays in `x21`.");
    assert_eq!(lives.why(value(&lives, "%3")), None);
}

#[test]
fn a_spill_that_nothing_forces_is_called_so() {
    let lives = across_call(11, false).lives().unwrap();
    let why = lives.why(value(&lives, "%0")).unwrap();
    assert_eq!((why.cause, why.free_register.as_deref()), (SpillCause::Unforced, Some("x29")));
    assert!(why.sentences[0].ends_with("and 11 of the 11 that survive a call."), "{:?}", why.sentences);

    // The same code is forced once that register is the frame pointer.
    let lives = across_call(11, true).lives().unwrap();
    let why = lives.why(value(&lives, "%0")).unwrap();
    assert_eq!((why.cause, why.free_register), (SpillCause::Call, None));
}

#[test]
fn the_chart_has_who_is_where_around_an_instruction() {
    let shown = across_call(3, false);
    let lives = shown.lives().unwrap();
    let call = shown.trace.after.select(|instruction| instruction.opcode() == "BL")[0];
    let chart = lives.chart(call, 3).unwrap();
    assert_eq!((chart.columns.len(), chart.columns[chart.centre]), (3, call));
    let row = |place: &str| {
        let row = chart.rows.iter().find(|row| row.place == place).unwrap();
        let name = |value| lives.life(value).name.as_str();
        row.occupants.iter().map(|it| (it.value.map(name), it.from, it.to)).collect::<Vec<_>>()
    };
    // The columns are the load of `%2`, the call and the reload.
    assert_eq!(row("x19"), [(Some("%1"), 0, 5)]);
    assert_eq!(row("x20"), [(Some("%2"), 1, 5)]);
    assert_eq!(row("slot 0"), [(Some("%0"), 0, 4)]);
    assert_eq!(row("x9"), [(Some("%0"), 5, 5)]);
    assert_eq!(row("x8"), []);
    assert_eq!(row("x0"), [(None, 0, 0), (None, 3, 5)]);
}

#[test]
fn equal_constants_are_different_values() {
    let before = "%0:gpr64 = COPY $xzr\n%1:gpr64 = COPY $xzr\nbb.1:\nsuccessors: %bb.1, %bb.2
        %0:gpr64 = ADDXrr %0, $x0\n%1:gpr64 = EORXrr %1, %0\nCBNZX %1, %bb.1\nbb.2:\nRET_ReallyLR";
    let after = "$x9 = COPY $xzr\n$x8 = COPY $xzr\nbb.1:\nsuccessors: %bb.1, %bb.2
        $x8 = ADDXrr $x8, $x0\n$x9 = EORXrr $x9, $x8\nCBNZX $x9, %bb.1\nbb.2:\nRET_ReallyLR";
    let lives = pair(before, 0, after).lives().unwrap();
    assert_eq!([places(&lives, "%0"), places(&lives, "%1")], [["x8"], ["x9"]]);
    assert_eq!(lives.life(value(&lives, "%0")).count(Role::Remake), 0);
}

#[test]
fn a_constant_is_made_again_and_faces_no_other_instruction() {
    let before =
        format!("%0:gpr64 = MOVi64imm 77\n{CALL}, implicit-def $x0\nSTRXui %0, $x0, 0\nRET_ReallyLR");
    let after = format!("{CALL}, implicit-def $x0\n$x8 = MOVi64imm 77\nSTRXui $x8, $x0, 0\nRET_ReallyLR");
    let shown = pair(&before, 0, &after);
    let lives = shown.lives().unwrap();
    assert_eq!(roles(&lives, "%0", Side::After), [Role::Remake, Role::Use]);
    assert_eq!(
        lives.sentence(value(&lives, "%0")),
        "`%0` is not kept across the call at line 7, but made again where it is needed."
    );
    let view = View::new(shown.into());
    let changes: Vec<RowChange> = view.rows.iter().skip(1).map(|row| row.change).collect();
    use RowChange::{Kept, Replaced, Rewritten};
    assert_eq!(changes, [Replaced, Kept, Replaced, Rewritten, Kept]);
}

#[test]
fn spill_code_beside_a_dropped_copy_belongs_to_the_value_in_the_slot() {
    let before = format!(
        "%0:gpr64 = COPY $x0\n{CALL}\n%1:gpr64 = COPY %0\n%1:gpr64 = EORXrr %1, %1\n$x0 = COPY %1\nRET_ReallyLR implicit $x0"
    );
    let after = format!(
        "{}\n{CALL}\n{}\n$x0 = EORXrr $x0, $x0\nRET_ReallyLR implicit $x0",
        store("x0", 0),
        reload("x0", 0)
    );
    let lives = pair(&before, 1, &after).lives().unwrap();
    assert_eq!(lives.held_by(FrameIndex(0)), [value(&lives, "%0")]);
    assert_eq!(lives.life(value(&lives, "%0")).traffic(), "1 store, 1 reload");
    assert_eq!(places(&lives, "%1"), ["x0"]);
}

#[test]
fn an_argument_that_is_reloaded_at_once_is_in_its_slot() {
    let before = "%0:gpr64 = COPY $x1\nSTRXui $x0, $x0, 0\nSTRXui %0, $x0, 1\nRET_ReallyLR";
    let after = format!(
        "{}\n{}\nSTRXui $x0, $x0, 0\nSTRXui $x8, $x0, 1\nRET_ReallyLR",
        store("x1", 0),
        reload("x8", 0)
    );
    let lives = pair(before, 1, &after).lives().unwrap();
    assert_eq!(lives.held_by(FrameIndex(0)), [value(&lives, "%0")]);
}

#[test]
fn a_value_that_the_proof_loses_has_no_place_and_no_story() {
    let before = "%0:gpr64 = LDRXui $x0, 0\n%1:gpr64 = LDRXui $x0, 1\nSTRXui %0, $x0, 2\nSTRXui %1, $x0, 3\nRET_ReallyLR";
    let wrong = format!(
        "$x8 = LDRXui $x0, 0\n{}\n$x9 = LDRXui $x0, 1\n{}\nSTRXui $x8, $x0, 2\nSTRXui $x9, $x0, 3\nRET_ReallyLR",
        store("x8", 0),
        reload("x8", 1)
    );
    let lives = pair(before, 2, &wrong).lives().unwrap();
    assert!(lives.caveat.is_some());
    assert_eq!(lives.held_by(FrameIndex(1)), []);
    assert!(lives.sentence(value(&lives, "%0")).contains("The proof does not find it at line 8."));
    assert_eq!(lives.sentence(value(&lives, "%1")), "`%1` stays in `x9`.");

    let lives = pair(before, 0, "B %bb.1\nbb.1:\nRET_ReallyLR").lives();
    let lives = lives.unwrap();
    assert!(lives.caveat.as_ref().unwrap().contains("The control flow differs"));
    assert_eq!(lives.sentence(value(&lives, "%0")), "Where `%0` is kept is unknown.");
}

#[test]
fn a_register_operand_leads_to_the_value_that_it_holds() {
    let before = "%0:gpr64 = LDRXui $x0, 0\n%1:gpr64 = LDRXui $x0, 1\n%2:gpr64 = SUBXrr %0, %1\nSTRXui %2, $x0, 0\nRET_ReallyLR";
    let after =
        "$x8 = LDRXui $x0, 0\n$x9 = LDRXui $x0, 1\n$x8 = SUBXrr $x8, $x9\nSTRXui $x8, $x0, 0\nRET_ReallyLR";
    let shown = pair(before, 0, after);
    let lives = shown.lives().unwrap();
    let subtraction = shown.trace.after.select(|instruction| instruction.opcode() == "SUBXrr")[0];
    let held = |register, is_result| {
        lives.value_in(subtraction, register, is_result).map(|value| lives.life(value).name.as_str())
    };
    assert_eq!([held("x8", true), held("x8", false), held("w9", false)], ["%2", "%0", "%1"].map(Some));
    assert_eq!(held("x0", false), None);
}

fn generated(shape: Shape) -> Lives {
    let [before, after] = shape.allocation();
    let inputs = vec![Input::new("before.mir", before), Input::new("after.mir", after)];
    Document::open(inputs, Options::default()).unwrap().show(0, None).unwrap().lives().unwrap()
}

/// The generator gives `%N` slot N, and nothing but one register is in use.
#[test]
fn in_any_control_flow_each_value_is_in_its_slot_when_it_is_reloaded() {
    for flow in [Flow::Loops, Flow::Nested, Flow::Exits] {
        for (blocks, slots) in [(1, 1), (5, 3), (12, 7), (40, 20)] {
            let lives = generated(Shape { blocks, slots, flow, ..Shape::SMALL });
            assert_eq!(lives.caveat, None);
            for slot in 0..slots {
                let value = value(&lives, &format!("%{slot}"));
                assert_eq!(lives.held_by(FrameIndex(slot as i32)), [value]);
                assert_eq!(lives.why(value).unwrap().cause, SpillCause::Unforced);
                let course = lives.course(&[value]);
                let row = course.rows.iter().find(|row| row.kind.slot().is_some()).unwrap();
                for mark in lives.life(value).marks.iter().filter(|mark| mark.role == Role::Reload) {
                    assert!(row.holds(lives.times(mark.id).unwrap()[0]));
                }
            }
        }
    }
}

#[test]
fn too_many_values_through_too_many_blocks_are_refused() {
    let lives = generated(Shape { blocks: 1200, slots: 1800, visits: 0, ..Shape::SMALL });
    assert!(lives.caveat.unwrap().ends_with("the limit is 1000000."));
}

fn example(files: &[&str]) -> (Document, FunctionLives) {
    let input = |&name: &&str| Input::new(name, read(&path(&format!("../static/examples/{name}"))));
    let document = Document::open(files.iter().map(input).collect(), Options::default()).unwrap();
    let lives = document.lives(0);
    (document, lives)
}

#[test]
fn a_busy_value_is_spilled_around_a_cold_call() {
    let (_, lives) = example(&["digest.before.mir", "digest.after.mir"]);
    let account = lives.account(lives.named("rounds")[0]).unwrap();
    let told = [vec![account.sentence], account.why.unwrap().sentences].concat().join(" ");
    let guide = read(&path("../docs/guide-back-end.md")).replace("\n> ", " ");
    assert!(guide.contains(&told), "the guide should quote: {told}");
}

#[test]
fn a_log_that_does_not_show_what_is_reserved_counts_the_registers_in_use() {
    let log = Input::new("digest.log", read(&path("sources/examples/digest.log")));
    let lives = Document::open(vec![log], Options::default()).unwrap().lives(0);
    assert_eq!(lives.spilled().len(), 3);
    for value in lives.spilled() {
        let why = lives.account(value).unwrap().why.unwrap();
        assert!(why.sentences[0].ends_with("9 values need the 6 registers that survive."), "{why:?}");
        assert_eq!(why.sentences.last().unwrap(), "Only registers that the function uses are counted.");
    }
}

#[test]
fn after_the_fast_allocator_only_the_attributes_tell_whether_the_frame_pointer_is_free() {
    let why = |module: &str| {
        let log = Input::new("f.log", module.to_owned() + &read(&path("cases/logs/fast-allocator.log")));
        let lives = Document::open(vec![log], Options::default()).unwrap().lives(0);
        lives.account(lives.spilled()[0]).unwrap().why.unwrap()
    };
    assert_eq!(why("").cause, SpillCause::Unknown);
    for (policy, registers) in [("none", 15), ("all", 14), ("non-leaf", 14), ("reserved", 14)] {
        let module = format!(
            "*** IR Dump After Pre-ISel Intrinsic Lowering (pre-isel-intrinsic-lowering) ***\n\
             ; ModuleID = 'f.ll'\ntarget triple = \"x86_64-unknown-linux-gnu\"\n\n\
             define i64 @f(ptr %p) #0 {{\n  ret i64 0\n}}\n\nattributes #0 = {{ \"frame-pointer\"=\"{policy}\" }}\n"
        );
        let sentence = &why(&module).sentences[0];
        assert!(sentence.ends_with(&format!("of the {registers} GPRs.")), "{policy}: {sentence}");
    }
}

#[test]
fn a_log_follows_a_value_to_its_lane_or_offset() {
    let (document, lives) = example(&["shade.log"]);
    let passes = document.passes(0);
    let told = |name: &str| -> Vec<String> {
        let stages = lives.account(lives.named(name)[0]).unwrap().stages;
        stages.iter().map(|stage| format!("{}: {}", passes[stage.pass].name, stage.event)).collect()
    };
    assert_eq!(
        told("%48"),
        [
            "greedy: `%48` was split in three; the middle piece went to slot 0.",
            "virtregrewriter: `%113` becomes `s0`, `%103` becomes `s8`.",
            "stack-slot-coloring: Slot 0: becomes slot 1.",
            "si-lower-sgpr-spills: Slot 1: lane 2 of %121.",
            "virtregrewriter #2: Slot 1: lane 2 of $vgpr7.",
        ]
    );
    assert_eq!(told("%103"), told("%48"), "a piece leads back to its value");
    assert_eq!(told("alpha").last().unwrap(), "prologepilog: Slot 5: offset 8.");

    // At the last pass the slot still knows what it holds, and the allocator's pass knows the registers.
    let held = lives.held_by(Some(passes.len() - 1), FrameIndex(5));
    let life = lives.life(held[0]).unwrap();
    assert_eq!((held.len(), life.title().as_str()), (1, "%7 (alpha)"));
    let pieces: Vec<_> = life.pieces.iter().map(|it| (it.kind, it.virtual_register.as_deref())).collect();
    let slot = PlaceKind::Slot(FrameIndex(5));
    assert_eq!(
        pieces,
        [(PlaceKind::Register, Some("%125")), (slot, None), (PlaceKind::Register, Some("%126"))]
    );
    assert_eq!(lives.account(held[0]).unwrap().why.unwrap().cause, SpillCause::Pressure);
}
