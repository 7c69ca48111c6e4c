//! The view model, on small lowerings and on every example.

mod folding;
mod text;
mod work;

use std::sync::Arc;

use spillscope_core::engine::{Document, Input};
use spillscope_core::mir::FrameIndex;
use spillscope_core::view::storage::PictureWidth;
use spillscope_core::view::text::{Detail, spelled};
use spillscope_core::view::{Side, View, storage};
use spillscope_tests::{files_under, path, read};

const SMALL: &str = "\
name: f
stack:
  - { id: 0, type: spill-slot, size: 4, alignment: 4, stack-id: sgpr-spill }
  - { id: 1, type: spill-slot, size: 8, alignment: 4, stack-id: sgpr-spill }
body: |
  bb.0:
    SI_SPILL_S32_SAVE $sgpr8, %stack.0, implicit $exec, implicit $sgpr32
    SI_SPILL_S64_SAVE $sgpr4_sgpr5, %stack.1, implicit $exec, implicit $sgpr32
    S_NOP 0
    $sgpr6_sgpr7 = SI_SPILL_S64_RESTORE %stack.1, implicit $exec, implicit $sgpr32
    S_ENDPGM 0
";

fn views(source: &str, step: Option<usize>) -> Vec<View> {
    let document =
        Document::open(vec![Input { name: String::new(), text: source.into() }], Default::default()).unwrap();
    (0..document.names.len())
        .map(|index| View::new(Arc::new(document.show(index, None).unwrap())))
        .map(|whole| step.and_then(|count| whole.at_step(count)).unwrap_or(whole))
        .collect()
}

#[test]
fn a_pseudo_faces_the_instructions_it_became() {
    let view = &views(SMALL, None)[0];
    let cell = |row, side| spelled(view.text(row, side).unwrap_or_default(), Detail::Compact);
    let rows: Vec<_> = view
        .rows
        .iter()
        .map(|row| format!("{} | {}", cell(row, Side::Before), cell(row, Side::After)))
        .collect();
    assert_eq!(
        rows,
        [
            "bb.0 | bb.0",
            " | %0 = IMPLICIT_DEF",
            "SI_SPILL_S32_SAVE s8, %stack.0 | %0 = SI_SPILL_S32_TO_VGPR s8, 0, %0",
            "SI_SPILL_S64_SAVE s[4:5], %stack.1 | %0 = SI_SPILL_S32_TO_VGPR s4, 1, %0",
            " | %0 = SI_SPILL_S32_TO_VGPR s5, 2, %0",
            "S_NOP 0 | S_NOP 0",
            "s[6:7] = SI_SPILL_S64_RESTORE %stack.1 | s6 = SI_RESTORE_S32_FROM_VGPR %0, 1",
            " | s7 = SI_RESTORE_S32_FROM_VGPR %0, 2",
            "S_ENDPGM 0 | S_ENDPGM 0",
        ]
    );
}

#[test]
fn walking_visits_each_access_once_and_goes_round() {
    let rows = &views(SMALL, None)[0].rows;
    let walk = |from, forward| rows.walk(from, Some(FrameIndex(1)), forward).unwrap();
    assert_eq!(
        [walk(None, true), walk(Some(3), true), walk(Some(6), true), walk(Some(3), false)],
        [3, 6, 3, 6]
    );
}

#[test]
fn slots_say_where_they_went() {
    let slots = &views(SMALL, None)[0].slots;
    let said: Vec<_> =
        slots.iter().map(|slot| format!("{}, {}, {}", slot.location(), slot.size(), slot.usage())).collect();
    assert_eq!(said, ["%0[0], 4 B, 1 store · 0 reloads", "%0[1:2], 8 B, 1 store · 1 reload"]);
    let spans: Vec<_> = storage::shelves(slots, PictureWidth::Wide)[0]
        .spans
        .iter()
        .map(|span| (span.slot.0, span.first, span.count))
        .collect();
    assert_eq!(spans, [(0, 0, 1), (1, 1, 2)]);
    assert!(storage::shelves(&views(SMALL, Some(0))[0].slots, PictureWidth::Wide).is_empty());
}

#[test]
fn lanes_that_an_earlier_pass_filled_are_not_drawn_as_free() {
    let views = views(&read(&path("../static/examples/calls.mir")), None);
    let shelves: Vec<_> =
        views.iter().flat_map(|view| storage::shelves(&view.slots, PictureWidth::Wide)).collect();
    let shelf = shelves.iter().find(|shelf| shelf.of_lanes && !shelf.spans.is_empty()).unwrap();
    assert!(shelf.taken > 0 && shelf.taken == shelf.spans[0].first);
}

#[test]
fn each_pane_is_its_whole_function_in_order_at_any_step() {
    for file in files_under(&path("../static/examples"), "mir") {
        let steps = [None, Some(0), Some(7), Some(40)];
        let all_views: Vec<_> = steps.into_iter().flat_map(|step| views(&read(&file), step)).collect();
        assert!(!all_views.is_empty(), "{}", file.display());
        for view in all_views {
            for side in [Side::Before, Side::After] {
                let shown: Vec<_> = view.rows.iter().filter_map(|row| row.instruction(side)).collect();
                let all: Vec<_> = view.function(side).instructions().map(|(id, _)| id).collect();
                assert_eq!(shown, all, "{side:?} of {}", file.display());
                assert!(
                    all.iter().all(|&id| view.rows[view.rows.of(id).unwrap()].instruction(side) == Some(id))
                );
            }
            for shelf in [PictureWidth::Wide, PictureWidth::Phone]
                .into_iter()
                .flat_map(|room| storage::shelves(&view.slots, room))
            {
                assert!(
                    shelf.spans.iter().all(|span| span.first + span.count <= shelf.cells)
                        && shelf.cells <= shelf.scale
                );
            }
        }
    }
}

#[test]
fn a_scalar_spill_through_a_temporary_is_one_store_and_one_reload() {
    let source = "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -run-pass=prologepilog\n---
name: f
tracksRegLiveness: true
stack:
  - { id: 0, type: spill-slot, size: 4, alignment: 4, stack-id: sgpr-spill }
machineFunctionInfo: { hasSpilledSGPRs: true, stackPtrOffsetReg: '$sgpr32', frameOffsetReg: '$sgpr33' }
body: |
  bb.0:
    liveins: $sgpr8
    SI_SPILL_S32_SAVE killed $sgpr8, %stack.0, implicit $exec, implicit $sgpr32
    $sgpr8 = SI_SPILL_S32_RESTORE %stack.0, implicit $exec, implicit $sgpr32
    SI_RETURN implicit $sgpr8
";
    let view = &views(source, None)[0];
    assert_eq!(view.slot(FrameIndex(0)).unwrap().usage(), "1 store · 1 reload");
    let report = view.shown.report();
    let slot = report.slots.iter().find(|slot| slot.index == FrameIndex(0)).unwrap();
    assert_eq!((slot.home.as_str(), slot.store_instructions, slot.reload_instructions), ("frame+0", 1, 1));
}

#[test]
fn code_behind_a_probe_loop_still_faces_itself() {
    let view = &views(&read(&path("../static/examples/aarch64-hardened.mir")), None)[0];
    let row_of = |words: &str| {
        view.rows
            .iter()
            .find(|row| view.text(row, Side::After).is_some_and(|text| text.contains(words)))
            .unwrap()
    };
    assert_eq!(row_of("BL @fill").before, row_of("BL @fill").after);
    assert!(view.reasons(row_of("Bcc"))[0].contains("touches the new page"));
    let is_new = |row: &&_| view.text(row, Side::Before).is_none() && view.text(row, Side::After).is_some();
    assert!(view.rows.iter().filter(is_new).all(|row| row.is_label() || !view.reasons(row).is_empty()));
    assert!(!storage::shelves(&view.slots, PictureWidth::Wide).is_empty());
}
