//! NVIDIA's SASS, the totals of ptxas and of AMD's remarks, and the steps of occupancy.

use spillscope_core::engine::report::{Basis, Known, OddityKind, Report, TripsFrom};
use spillscope_core::engine::{Document, Input, Kind, ModuleReport};
use spillscope_core::{Options, Result};
use spillscope_tests::sass::{Kernel, Style};
use spillscope_tests::{path, read};

fn open(texts: &[&str], options: Options) -> Result<Document> {
    Document::open(texts.iter().map(|&text| Input::new("", text)).collect(), options)
}

fn module(text: &str) -> ModuleReport {
    open(&[text], Options::default()).unwrap().report()
}

fn first(text: &str) -> Report {
    module(text).functions.remove(0)
}

/// The totals of ptxas, and then nvdisasm's listing.
fn example() -> (String, String) {
    let mut totals = read(&path("../static/examples/particles.sass"));
    let listing = totals.split_off(totals.find("\t.headerflags").unwrap());
    (totals, listing)
}

/// A kernel as `cuobjdump -sass` prints it, from instructions between semicolons.
fn kernel(code: &str) -> String {
    let lines = code
        .split(';')
        .enumerate()
        .map(|(position, code)| format!("/*{:04x}*/ {} ;\n", position * 16, code.trim()));
    format!("code for sm_90\nFunction : k\n{}..........\n", lines.collect::<String>())
}

fn homes(report: &Report) -> Vec<&str> {
    let mut homes: Vec<&str> = report.slots.iter().map(|slot| slot.home.as_str()).collect();
    homes.sort_unstable();
    homes
}

#[test]
fn every_tool_shows_the_same_spills_loops_and_subroutine() {
    for seed in 0..150 {
        let kernel = Kernel::generate(seed);
        let expected = kernel.code.iter().enumerate().filter(|(_, line)| line.is_spill);
        let expected: Vec<_> = expected.map(|(position, line)| (position, line.loop_depth)).collect();
        for style in Style::ALL {
            let text = kernel.print(style);
            let functions = module(&text).functions;
            let name = if style == Style::Cuobjdump {
                format!("k+{:#x}", kernel.subroutine * 16)
            } else {
                "$k$step".to_owned()
            };
            assert_eq!(
                functions.iter().map(|it| &it.summary.name).collect::<Vec<_>>(),
                ["k", &name],
                "{text}"
            );
            assert_eq!(functions[1].summary.instructions.value(), Some(2), "{text}");
            let mut found = Vec::new();
            for (report, start) in functions.iter().zip([0, kernel.subroutine]) {
                let basis = if style.has_record() { Basis::Stated } else { Basis::Inferred };
                assert_eq!(
                    (report.summary.slots.basis(), report.summary.is_excerpt),
                    (basis, false),
                    "{text}"
                );
                assert!(report.oddities.iter().all(|oddity| oddity.kind != OddityKind::DeadStore));
                for site in report.slots.iter().flat_map(|slot| &slot.accesses).map(|access| &access.site) {
                    assert!(text.lines().nth(site.line as usize - 1).unwrap().contains("[R1+"));
                    found.push((
                        start + site.position as usize,
                        report.blocks[site.block as usize].loop_depth,
                    ));
                }
            }
            found.sort_unstable();
            assert_eq!(found, expected, "{text}");
        }
    }
}

#[test]
fn listings_that_are_joined_keep_their_own_records() {
    for style in [Style::Nvdisasm, Style::Elf, Style::Cuobjdump] {
        let texts = [1, 2, 3].map(|seed| {
            Kernel::generate(seed).print(style).replace("86", ["80", "75", "90"][seed as usize - 1])
        });
        let summaries =
            |text: &str| module(text).functions.into_iter().map(|report| report.summary).collect::<Vec<_>>();
        assert_eq!(
            summaries(&texts.concat()),
            texts.iter().flat_map(|text| summaries(text)).collect::<Vec<_>>()
        );
        assert!(module(&texts.concat()).notes[0].contains("several GPUs: sm_80 from line"));
    }
}

#[test]
fn the_example_agrees_with_ptxas_in_one_text_or_two() {
    let (totals, listing) = example();
    let joined = totals.clone() + &listing;
    for texts in [&[joined.as_str()][..], &[&listing, &totals], &[&totals, &listing]] {
        let document = open(texts, Options::default()).unwrap();
        assert!(!document.is_pair());
        let report = document.report().functions.remove(0);
        let rows: Vec<_> = report.stated.iter().map(|row| (row.key, row.ours, row.theirs)).collect();
        assert_eq!(
            rows,
            [
                ("spill stores", 196, 196),
                ("spill loads", 196, 196),
                ("stack frame", 92, 96),
                ("registers", 40, 40)
            ]
        );
        assert_eq!(report.pressure[0].limit.as_ref().unwrap().registers, 38);
        assert_eq!(report.summary.known_occupancy().unwrap().waves, 48);
        assert!(report.slots[0].accesses[0].site.source.as_ref().unwrap().starts_with("particles.cu:"));
    }
    let other = first(&(totals.replace("196 bytes spill loads", "200 bytes spill loads") + &listing));
    assert!(other.stated[1].explanation.as_ref().unwrap().contains("another build"));
    assert_eq!(first(&(totals.replace("sm_86", "sm_90") + &listing)).stated, []);
}

#[test]
fn a_paste_gives_what_the_file_does() {
    let (_, listing) = example();
    let stamped: String = listing.lines().map(|line| format!("2026-01-02T17:05:56.1Z {line}\n")).collect();
    let pastes = [
        listing.replace('\n', "\r\n"),
        listing.replace('\t', "    "),
        format!("$ nvdisasm k.cubin\n```\n{listing}```\n"),
        stamped,
    ];
    for paste in pastes {
        assert_eq!(first(&paste).summary, first(&listing).summary);
    }
}

#[test]
fn a_record_that_has_lost_lines_is_not_believed() {
    let whole = Kernel::generate(4).print(Style::Elf);
    let (at, _) = whole.rmatch_indices("\tSpillRefill").next().unwrap();
    let cut = [&whole[..at], &whole[whole.find("Resource usage").unwrap()..]].concat();
    let reloads = |text: &str| module(text).functions[1].summary.reload_instructions;
    assert_eq!((reloads(&whole), reloads(&cut)), (Known::Stated(1), Known::Inferred(1)));
}

#[test]
fn an_excerpt_claims_nothing_of_the_rest() {
    let report =
        first("/*0a10*/ STL.64 [R1+0x10], R4 ;\n/*0a20*/ LDL R6, [R1+0x8] ;\n/*0a30*/ @P0 BRA 0x200 ;\n");
    assert_eq!(homes(&report), ["R1+16", "R1+8"]);
    assert!(report.summary.is_excerpt && report.oddities.is_empty() && report.steps.is_none());
}

#[test]
fn arguments_saves_and_arrays_are_no_spills() {
    let caller = first(&kernel(
        "MOV R1, c[0x0][0x28]; IADD3 R1, R1, -0x10, RZ; STL [R1], R4; STL [R1+0x8], R5; CALL.ABS.NOINC 0x0; LDL R5, [R1+0x8]; EXIT",
    ));
    assert_eq!(homes(&caller), ["R1+8"]);
    let callee = first(&kernel(
        "VIADD R1, R1, 0xfffffff8; STL [R1+0x4], R16; LDL R16, [R1+0x8]; STL [R1], R16; LDL.LU R4, [R1]; LDL R16, [R1+0x4];
         VIADD R1, R1, 0x8; RET.ABS.NODEC R20 0x0",
    ));
    let mut slots: Vec<_> = callee.slots.iter().map(|slot| (slot.home.as_str(), slot.callee_saved)).collect();
    slots.sort_unstable();
    assert_eq!((slots, callee.summary.occupancy), (vec![("R1+0", false), ("R1+4", true)], None));
    let indexed = first(&kernel(
        "MOV R1, c[0x0][0x28]; IADD3 R1, R1, -0x8, RZ; STL [R1], R4; STL [R1+0x4], R5; LEA R6, R6, R1, 0x2; STL [R6], R7;
         LDL R4, [R1]; LDL R5, [R1+0x4]; EXIT",
    ));
    assert_eq!((indexed.slots.len(), indexed.oddities[0].kind), (0, OddityKind::PrivateArray));
}

#[test]
fn a_frame_that_grows_is_reached_through_its_pointer() {
    let report = first(&kernel(
        "MOV R1, c[0x0][0x28]; IADD3 R1, R1, -0x8, RZ; MOV R2, R1; STL [R2+0x4], R4; IADD3 R1, R1, -UR5, RZ; STL [R1+0x4], R5;
         LDL.LU R4, [R2+0x4]; EXIT",
    ));
    assert_eq!(homes(&report), ["R2+4"]);
}

#[test]
fn loops_are_found_through_tables_and_calls_that_only_leave() {
    let depths = |code: &str| {
        let functions = module(&kernel(code)).functions;
        assert_eq!(functions.len(), 1);
        functions[0].blocks.iter().map(|block| block.loop_depth).collect::<Vec<_>>()
    };
    assert_eq!(
        depths("MOV R1, c[0x0][0x28]; MOV R4, R5; @P0 CALL.REL.NOINC 0x40; BRA 0x10; EXIT"),
        [0, 1, 1, 0]
    );
    assert_eq!(depths("MOV R1, c[0x0][0x28]; BRX R4 -0x20; MOV R4, R5; BRA 0x10; EXIT"), [0, 1, 1, 0]);
    assert_eq!(depths("MOV R1, c[0x0][0x28]; BRA.U !UP0, 0x10; EXIT"), [0, 1, 0]);
}

#[test]
fn an_operand_stands_for_all_its_registers() {
    for (code, registers) in [
        ("DFMA R4, R6, R8, 1", 6),
        ("IMAD.WIDE R4, R6, 0x4, R8", 5),
        ("LDG.E.128.SYS R4, [R8]", 6),
        ("STG.E.64 desc[UR4][R4.64+0x8], R6", 4),
        ("F2F.F32.F64 R4, R6", 3),
        ("HMMA.16816.F32 R4, R8, R12, R16", 14),
        ("HGMMA.64x128x16.F32.BF16 R24, gdesc[UR4], R24, gsb0", 64),
        ("LOP3.LUT P0, R4, R5, 0x1f, RZ, 0xc0, !PT", 2),
        ("TEX.SCR.LL R6, R4, R8, R10, 0x0, 0x58, 2D", 7),
    ] {
        let report = first(&kernel(&format!("MOV R1, c[0x0][0x28]; {code}; EXIT")));
        assert_eq!(report.pressure[0].registers[1], registers + 1, "{code}");
    }
}

#[test]
fn a_call_takes_the_registers_of_its_subroutine() {
    let report = first(&kernel(
        "MOV R1, c[0x0][0x28]; S2R R30, SR_TID.X; CS2R R6, SRZ; CALL.REL.NOINC 0x60; STS [R8], R8; EXIT; I2F R8, R30; RET.REL.NODEC R6 0x0",
    ));
    assert_eq!(report.pressure[0].registers, [1, 2, 4, 5, 2, 1]);
}

#[test]
fn occupancy_follows_the_launch_and_is_unknown_without_it() {
    let warps = |code: &str, block_size, shared_bytes| {
        let options = Options { block_size, shared_bytes, ..Options::default() };
        let summary = open(&[&kernel(code)], options).unwrap().summary(0);
        summary.occupancy.unwrap().map(|occupancy| occupancy.waves).value()
    };
    let (plain, shared) =
        ("MOV R1, c[0x0][0x28]; MOV R69, RZ; EXIT", "MOV R1, c[0x0][0x28]; LDS R4, [R4]; EXIT");
    assert_eq!(
        [None, Some(128), Some(1024)].map(|threads| warps(plain, threads, None)),
        [Some(24), Some(28), Some(0)]
    );
    assert_eq!([None, Some(100_000)].map(|bytes| warps(shared, None, bytes)), [None, Some(16)]);
    assert_eq!(warps("MOV R1, c[0x0][0x28]; CALL.ABS.NOINC 0x0; EXIT", None, None), None);
    assert!(Options { block_size: Some(0), ..Options::default() }.check().is_err());

    let options = Options { block_size: Some(128), ..Options::default() };
    let exported = open(&[&kernel(plain)], options).unwrap().show(0, None).unwrap().export();
    assert_eq!(first(&exported).summary.known_occupancy().unwrap().waves, 28);
}

#[test]
fn advice_counts_the_spilled_values() {
    let report = first(&example().1);
    let steps = report.steps.unwrap();
    let table: Vec<_> = steps.steps.iter().map(|step| (step.waves, step.registers)).collect();
    assert_eq!(table, [(48, 40), (40, 48), (32, 64), (24, 80), (16, 128), (8, 255)]);
    assert!(steps.needed > 48 && steps.advice.unwrap().contains("__launch_bounds__(256, "));
}

#[test]
fn older_gpus_and_cubins_without_code_are_named() {
    let old = kernel("MOV R1, c[0x0][0x20]; EXIT").replace("sm_90", "sm_52");
    assert!(open(&[&old], Options::default()).err().unwrap().message.contains("sm_52"));
    let both = open(&[&(old + &kernel("EXIT"))], Options::default()).unwrap();
    assert!(both.is_partial() && both.names.len() == 1 && both.notes[0].contains("sm_52"));
    let error = open(&["Fatbin elf code:\narch = sm_80\n"], Options::default()).err().unwrap();
    assert!(error.command.unwrap().starts_with("cuobjdump -sass"));
}

#[test]
fn totals_alone_are_a_table_and_no_count() {
    for (file, row, command) in [
        ("ptxas-v.txt", "_Z1kPVf,sm_80,24,152,152,152,0,256,64", "cuobjdump"),
        ("resource-remarks.txt", "scale,,2,0,9,0,0,0,0,8", "clang"),
    ] {
        let text = read(&path(&format!("cases/pasted/{file}")));
        let document = open(&[&text], Options::default()).unwrap();
        let report = document.report();
        assert_eq!(
            (report.kind, report.table_of_functions().csv().replace('"', "").lines().nth(1)),
            (Kind::Totals, Some(row))
        );
        assert_eq!(report.functions[0].summary.store_instructions, Known::Unknown);
        assert!(report.notes[0].contains(command));
        assert!(document.show(0, None).unwrap_err().command.unwrap().starts_with(command));
    }
}

#[test]
fn remarks_are_checked_against_the_assembly() {
    let listing = read(&path("../static/examples/divergent.new.s"));
    let name = first(&listing).summary.name;
    let remarks = format!(
        "k.c:1:1: remark: Function Name: {name} [-Rpass-analysis=kernel-resource-usage]\nk.c:1:1: remark:     VGPRs Spill: 9999\n"
    );
    let report = open(&[&remarks, &listing], Options::default()).unwrap().report();
    for report in [&report.functions[0], &first(&(remarks.clone() + &listing))] {
        let row = report.stated.iter().find(|row| row.key == "VGPRs Spill").unwrap();
        assert!(row.theirs == 9999 && row.ours > 0 && row.explanation.is_some());
    }
}

#[test]
fn trips_are_read_from_the_counter() {
    for (start, body, trips) in [
        (
            "MOV R4, RZ",
            "IADD3 R4, R4, 0x4, RZ; ISETP.NE.AND P0, PT, R4, 0x3e8, PT; @P0 BRA 0x20",
            Some(250.0),
        ),
        (
            "IMAD.MOV.U32 R4, RZ, RZ, 0x33",
            "VIADD R4, R4, 0xffffffff; ISETP.GT.U32.AND P1, PT, R4, 0x1, PT; IADD3 R2, P0, R2, 0x4, RZ; @P1 BRA 0x20",
            Some(50.0),
        ),
        (
            "UMOV UR4, URZ",
            "UIADD3 UR4, UPT, UPT, UR4, 0x1, URZ; UISETP.GE.AND UP0, UPT, UR4, 0x64, UPT; BRA.U !UP0, 0x20",
            Some(100.0),
        ),
        (
            "HFMA2.MMA R4, -RZ, RZ, 0, 4.17232513427734375e-07",
            "IADD3 R4, R4, -0x1, RZ; ISETP.NE.AND P0, PT, R4, RZ, PT; @P0 BRA 0x20",
            Some(7.0),
        ),
        ("MOV R4, RZ", "@P2 IADD3 R4, R4, 0x1, RZ; ISETP.NE.AND P0, PT, R4, 0x8, PT; @P0 BRA 0x20", None),
        ("MOV R4, RZ", "IADD3 R4, -R4, 0x1, RZ; ISETP.NE.AND P0, PT, R4, 0x8, PT; @P0 BRA 0x20", None),
        ("MOV R4, RZ", "IADD3 R4, R4, 0x1, RZ; ISETP.NE.AND P0, PT, R4, 0x8, P3; @P0 BRA 0x20", None),
        (
            "MOV R4, RZ",
            "IADD3 R4, R4, 0x1, RZ; ISETP.NE.AND P0, PT, R4, 0x8, PT; FSETP.GT.AND P0, PT, R5, 1, PT; @P0 BRA 0x20",
            None,
        ),
    ] {
        let found = &first(&kernel(&format!("MOV R1, c[0x0][0x28]; {start}; {body}; EXIT"))).loops[0];
        assert_eq!((found.trips_from == TripsFrom::Code).then_some(found.trips), trips, "{body}");
    }
}

#[test]
fn an_array_is_counted_beside_the_spills() {
    let report = first(&kernel(
        "MOV R1, c[0x0][0x28]; IADD3 R1, R1, -0x28, RZ; STL [R1+0x20], R5; LEA R6, R6, R1, 0x2; STL [R6], R7; LDL R4, [R1+0x4];
         LDL.LU R5, [R1+0x20]; EXIT",
    ));
    assert_eq!(report.summary.array_bytes, Known::Inferred(32));
    assert_eq!(report.summary.traffic.value().unwrap().arrays.accesses(), 2.0);
}

#[test]
fn an_array_that_only_generic_pointers_reach_has_its_bytes() {
    let report = first(&kernel(
        "MOV R1, c[0x0][0x28]; IADD3 R1, R1, -0xc0, RZ; IADD3 R2, R1, RZ, RZ; ST.E [R2.64], R7; EXIT",
    ));
    assert_eq!(report.summary.array_bytes, Known::Inferred(192));
}

#[test]
fn advice_says_what_it_assumes_and_never_keeps_the_limit_that_failed() {
    let steps = first(&kernel(
        "MOV R1, c[0x0][0x28]; IADD3 R1, R1, -0x8, RZ; STL [R1], R5; LDS R61, [R4]; LDL.LU R5, [R1]; EXIT",
    ))
    .steps
    .unwrap();
    assert_eq!((steps.current().unwrap().registers, steps.advised().unwrap().registers), (64, 80));
    assert!(
        steps
            .advice
            .unwrap()
            .ends_with("assumes blocks of 256 threads and too little shared memory to matter.")
    );
}

#[test]
fn the_registers_in_a_header_leave_out_callees_and_may_be_absurd() {
    let with_header = |registers: u32, code: &str| {
        let header = format!(".section .text.k\n.sectioninfo @\"SHI_REGISTERS={registers}\"\nk:");
        first(&kernel(code).replace("Function : k", &header))
    };
    let warps = |code| with_header(64, code).summary.known_occupancy().map(|occupancy| occupancy.waves);
    assert_eq!(warps("MOV R1, c[0x0][0x28]; EXIT"), Some(32));
    assert_eq!(warps("MOV R1, c[0x0][0x28]; CALL.ABS.NOINC 0x0; EXIT"), None);

    let spilling = "MOV R1, c[0x0][0x28]; STL [R1], R5; MOV R5, RZ; LDL.LU R5, [R1]; EXIT";
    assert_eq!(with_header(u32::MAX, spilling).steps.unwrap().advice, None);
}
