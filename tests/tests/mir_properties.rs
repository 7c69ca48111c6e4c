//! The MIR core on random functions: printing is exact, and edits replay and read back.

use fastrand::Rng;
use spillscope_core::mir::{
    BlockId, FrameIndex, Function, Instruction, InstructionId, LiveIn, ObjectKind, Position, Successor,
};
use spillscope_core::trace::{Cause, Change, Decision, Place, Reason, Rewriter, Trace};

const CASES: u64 = 1000;

const KEYS: [&str; 7] = [
    "alignment:       4\n",
    "tracksRegLiveness: true # a comment\n",
    "registers:       []\n",
    "frameInfo: { maxAlignment: 4, hasCalls: true }\n",
    "stack:\n  - { id: 0, name: 'a, b', size: 4,\n      alignment: 4, future: 1 }\n  - id: 3\n    size: 8\n",
    "machineFunctionInfo:\n    # a comment\n    argumentInfo:\n      queuePtr: { reg: '$sgpr4' }\n",
    "# a comment\n\nunknown:\n- 1\n",
];

const INSTRUCTIONS: [&str; 5] = [
    "NOP",
    "dead $r0, %1.sub0:gpr = frame-setup ADD killed $r1, 14 /* a, ; { */, implicit-def $cpsr",
    "CALL &\"é; {(\", csr_all, debug-location !7",
    "$r2 = LOAD $sp, -8 :: (load (s32) from %ir.p, align 8)",
    "BRANCH %bb.0",
];

fn instruction(rng: &mut Rng) -> &'static str {
    INSTRUCTIONS[rng.usize(..INSTRUCTIONS.len())]
}

/// A function as people and LLVM write them, with any key but `name` missing.
fn document(rng: &mut Rng) -> String {
    let maybe = |rng: &mut Rng, text: &'static str| if rng.u8(..3) == 0 { text } else { "" };
    let mut sections: Vec<String> = KEYS.into_iter().filter(|_| rng.bool()).map(str::to_owned).collect();
    let indent = " ".repeat(rng.usize(1..5));
    let mut body = String::from("body:             |\n");
    let mut line = |rng: &mut Rng, depth: usize, text: &str| {
        body.extend([
            maybe(rng, "\n"),
            maybe(rng, "     ; CHECK: {{ }\n"),
            &indent,
            &"  ".repeat(depth),
            text,
        ]);
        body.extend([maybe(rng, " ; a comment"), maybe(rng, "  "), "\n"]);
    };
    for block in 0..rng.usize(..4) {
        let attributes = maybe(rng, ".loop (align 16)");
        line(rng, 0, &format!("bb.{}{attributes}:", 2 * block));
        for header in ["successors: %bb.0(0x80000000)", "liveins: $r0, $q1:0x3", "liveins: $r2"] {
            if rng.bool() {
                line(rng, 1, header);
            }
        }
        for _ in 0..rng.usize(..5) {
            let (head, bundled) = (instruction(rng), rng.usize(..6).saturating_sub(3));
            line(rng, 1, &[head, if bundled > 0 { " {" } else { "" }].concat());
            for _ in 0..bundled {
                let text = instruction(rng);
                line(rng, 2, text);
            }
            if bundled > 0 {
                line(rng, 1, "}");
            }
        }
    }
    sections.extend([body, "name: f\n".to_owned()]);
    rng.shuffle(&mut sections);
    let mut text =
        [maybe(rng, "---\n# about f\n"), &sections.concat(), maybe(rng, "\n...\n# end\n")].concat();
    text.truncate(text.len() - rng.usize(..2));
    if rng.u8(..4) == 0 { text.replace('\n', "\r\n") } else { text }
}

fn read(text: &str) -> Function {
    Function::read(text.into(), 1).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// All that a function means, without its spelling.
fn meaning(function: &Function) -> Vec<String> {
    let mut lines: Vec<String> = function.frame().objects().map(|object| format!("{object:?}")).collect();
    for path in ["name", "alignment", "frameInfo.hasCalls", "frameInfo.stackSize", "machineFunctionInfo.flag"]
    {
        lines.push(format!("{path} {:?}", function.properties().text(path)));
    }
    for block in function.blocks() {
        lines.push(format!("{} {:?} {:?}", block.label, block.successors, block.live_ins));
        lines.extend(
            function.instructions_in(block).map(|(id, each)| format!("{each} {}", function.is_bundled(id))),
        );
    }
    lines
}

fn edit(rewriter: &mut Rewriter, rng: &mut Rng) -> Option<()> {
    let function = rewriter.because(Cause::FUNCTION, "at random").function().clone();
    let id = rng.choice(function.instructions().map(|(id, _)| id).collect::<Vec<_>>());
    let block = rng.choice(function.blocks()).map(|block| block.id);
    let object = rng.choice(function.frame().objects().map(|object| object.index).collect::<Vec<_>>());
    let text = instruction(rng);
    match rng.u8(..14) {
        0 | 1 => _ = rewriter.insert(Position::Before(id?), text),
        2 => {
            _ = rewriter
                .insert(Position::EndOf(block.filter(|_| function.block(BlockId(0)).is_some())?), text)
        }
        3 | 4 => rewriter.remove(id?),
        5 => rewriter.rewrite(id?, text),
        6 => rewriter.apply(Change::Bundled {
            id: id.filter(|&id| function.previous(id).is_some())?,
            bundled: rng.bool(),
        }),
        7 => rewriter.set_live_ins(block?, vec![LiveIn::new("r7"); rng.usize(..3)]),
        8 => {
            let successors = vec![Successor { block: block?, weight: Some(7) }; rng.usize(..2)];
            rewriter.apply(Change::SuccessorsSet { block: block?, successors });
        }
        9 => {
            let new = Some(BlockId(rng.u32(..9))).filter(|&new| function.block(new).is_none())?;
            let (label, before) = (format!("bb.{}", new.0).into(), block.filter(|_| rng.bool()));
            rewriter.apply(Change::BlockInserted { block: new, label, before });
        }
        10 => _ = rewriter.create_object(ObjectKind::SpillSlot, 8, 4),
        11 if rng.bool() => rewriter.remove_object(object?),
        11 => rewriter.place(object?, Place::Memory { offset: -16 }),
        _ => rewriter
            .set_property(rng.choice(["alignment", "frameInfo.stackSize", "machineFunctionInfo.flag"])?, 16),
    }
    Some(())
}

#[test]
fn reading_and_printing_gives_the_same_bytes() {
    for seed in 0..CASES {
        let text = document(&mut Rng::with_seed(seed));
        assert_eq!(read(&text).to_string(), text, "seed {seed}");
    }
}

#[test]
fn edits_replay_and_read_back() {
    for seed in 0..CASES {
        let mut rng = Rng::with_seed(seed);
        let mut rewriter = Rewriter::new(read(&document(&mut rng)));
        (0..rng.usize(1..12)).for_each(|_| _ = edit(&mut rewriter, &mut rng));
        let Trace { before, after, decisions, .. } = rewriter.finish();
        let stored: Vec<Decision> =
            serde_json::from_str(&serde_json::to_string(&decisions).unwrap()).unwrap();
        let printed = after.to_string();
        assert_eq!(Trace::replay(before, &stored).unwrap().after.to_string(), printed, "seed {seed}");
        assert_eq!(meaning(&read(&printed)), meaning(&after), "seed {seed}\n{printed}");
    }
}

#[test]
fn a_change_to_what_is_not_there_does_not_replay() {
    let (id, block, frame_index) = (InstructionId(9), BlockId(9), FrameIndex(9));
    let instruction = || Instruction::new("NOP");
    for change in [
        Change::Inserted { id: InstructionId(1), position: Position::Before(id), instruction: instruction() },
        Change::Inserted {
            id: InstructionId(1),
            position: Position::EndOf(block),
            instruction: instruction(),
        },
        Change::Removed { id },
        Change::Rewritten { id, instruction: instruction() },
        Change::Bundled { id, bundled: true },
        Change::Placed { frame_index, place: Place::Memory { offset: 0 } },
        Change::ObjectRemoved { frame_index },
        Change::LiveInsSet { block, live_ins: Vec::new() },
        Change::SuccessorsSet { block, successors: Vec::new() },
        Change::BlockInserted { block: BlockId(1), label: "bb.1".into(), before: Some(block) },
        Change::BlockRemoved { block },
    ] {
        let decision =
            Decision { cause: Cause::FUNCTION, reason: Reason::new(""), changes: vec![change.clone()] };
        assert!(
            Trace::replay(read("name: f\nbody: |\n  bb.0:\n    NOP\n"), &[decision]).is_none(),
            "{change:?}"
        );
    }
}
