//! Tells spill slots from the rest of a frame by how they are used.
//!
//! Accesses that overlap make a cell. A cell is a spill slot if it is both stored and loaded, is no argument,
//! and is no part of a variable whose address is taken.

mod cells;
mod variables;

use std::ops::Range;

use self::cells::{CellPairing, FrameCell, cells, sorted};
use crate::listing::{AddressValue, Direction, FrameConvention, FrameOrder, MAX_CLASSES, Units, ValueBase};
use crate::report::{ReportCode, SlotMove, SlotPlace, borrowings};

/// What the walk over a function has seen.
#[derive(Default)]
pub(super) struct FrameClues {
    pub uses: Vec<FrameUse>,
    /// The addresses that escape.
    pub taken: Vec<AddressValue>,
    /// The positions of all loads and stores of registers, to the frame or not, in order.
    pub transfers: Vec<usize>,
    /// See [`Dialect::order`](crate::listing::Dialect::order).
    pub order: Option<FrameOrder>,
    /// Whether it keeps a copy of the stack's guard.
    pub has_guard: bool,
    /// Whether it branches to code that is not there and runs in the same frame.
    pub leaves_frame: bool,
    /// Whether it may start after its prologue.
    pub lacks_start: bool,
    /// Whether it points the frame pointer at its frame.
    pub has_frame_pointer: bool,
    /// What the stack pointer holds at each call.
    pub stack_at_calls: Vec<AddressValue>,
}

/// An access to the frame.
pub(super) struct FrameUse {
    /// Its index in `ReportCode::moves`.
    pub at: usize,
    pub descriptor: Option<Units>,
    /// The address that it is counted from, unless that is in the stack pointer.
    pub pointer: Option<AddressValue>,
    /// What the stack pointer holds.
    pub stack: AddressValue,
    /// See [`FrameAccess::is_spill`](crate::listing::FrameAccess::is_spill).
    pub is_spill: Option<bool>,
    /// It stores a register that belongs to the caller.
    pub is_save: bool,
    /// A comment puts it in the spill area.
    pub is_stated: bool,
    /// It shares its instruction with another, and so has lost any comment.
    pub is_paired: bool,
}

/// The slots that a listing may have without any comment that shows them.
#[derive(Clone, Copy)]
pub(super) enum Uncommented {
    All,
    /// GCC has named its spill area wherever it could, which is not in an instruction that moves two slots.
    Pairs,
    /// LLVM's `Spill` comments may be gone, and a slot that is only updated in place has no `Reload`.
    Updates,
}

pub(super) fn mark_saves(code: &mut ReportCode, clues: &FrameClues) {
    for cell in cells(&sorted(code, clues)).iter().filter(|cell| cell.is_save) {
        cell.uses.iter().for_each(|(each, _)| code.moves[each.at].is_save = true);
    }
}

/// Marks the spills among `code.moves`.
pub(super) fn infer(
    code: &mut ReportCode,
    clues: &FrameClues,
    frame: &FrameConvention,
    uncommented: Uncommented,
) {
    let uses = sorted(code, clues);
    let mut cells = cells(&uses);
    // Whatever is missing may store to a cell or load it.
    let flow = CellPairing {
        lacks_stores: code.coverage.is_excerpt,
        lacks_loads: code.coverage.is_open || clues.leaves_frame,
        moves_parts: frame.is_private,
    };
    flow.follow(code, &mut cells);
    if frame.is_private {
        drop_borrowings(code, &mut cells);
    } else {
        drop_copies(code, clues, &mut cells);
    }
    for cells in cells.chunk_by_mut(|a, b| a.place == b.place) {
        let SlotPlace::Memory(base, _) = cells[0].place else { continue };
        let is_pointer = |unit: u16| frame.pointer.is_some_and(|pointer| pointer.first == u32::from(unit));
        let is_computed =
            matches!(base, ValueBase::Computed(_, unit) if !base.is_stack() && !is_pointer(unit));
        // Above where the stack pointer stood on entry lies the caller's frame, with the arguments.
        let has_arguments = base == ENTRY && frame.order != FrameOrder::SpillsAbove && !clues.lacks_start;
        for cell in cells.iter_mut() {
            cell.is_spill &= !(has_arguments && cell.bytes.start >= 0 || is_computed && frame.is_private);
        }
        let own =
            if has_arguments { cells.partition_point(|cell| cell.bytes.start < 0) } else { cells.len() };
        let outgoing = if frame.is_private { 0..0 } else { outgoing_area(&cells[..own], clues, base) };
        let is_outgoing =
            |address: &&AddressValue| address.base == base && outgoing.contains(&address.offset);
        let taken: Vec<_> = clues.taken.iter().filter(|address| !is_outgoing(address)).copied().collect();
        variables::exclude(&mut cells[..own], &taken, clues.order.unwrap_or(frame.order));
    }
    if clues.has_guard {
        drop_guard(&mut cells);
    }
    if !frame.is_private && !flow.lacks_stores && !flow.lacks_loads {
        drop_needless(code, clues, &mut cells);
    }
    for cell in &cells {
        let is_stated = cell.uses.iter().any(|(each, _)| each.is_stated);
        let may_lack_comment = match uncommented {
            Uncommented::All => true,
            Uncommented::Pairs => cell.uses.iter().all(|(each, _)| each.is_paired),
            Uncommented::Updates => cell.is_only_updated(),
        };
        if is_stated || cell.is_save || cell.is_spill && may_lack_comment {
            for (each, _) in cell.uses {
                let found = &mut code.moves[each.at];
                (found.is_spill, found.is_inferred) = (true, !is_stated);
            }
        }
    }
}

const ENTRY: ValueBase = ValueBase::Entry(Units::STACK_POINTER.first as u16);

/// The offsets that the stack takes in only for some call. They hold its arguments, so an address among them is
/// that of no variable.
fn outgoing_area(cells: &[FrameCell], clues: &FrameClues, base: ValueBase) -> Range<i32> {
    let is_plain = |stack: &AddressValue| stack.base == base && stack.scaled == 0 && !stack.is_indexed;
    let uses = cells.iter().filter(|cell| cell.is_spill && cell.crosses_call).flat_map(|cell| cell.uses);
    let within_frame =
        uses.filter(|(each, access)| is_plain(&each.stack) && access.offset() >= each.stack.offset.into());
    let at_rest = within_frame.map(|(each, _)| each.stack.offset).max();
    let lowest = clues.stack_at_calls.iter().filter(|stack| is_plain(stack)).map(|stack| stack.offset).min();
    lowest.zip(at_rest).map_or(0..0, |(lowest, at_rest)| lowest..at_rest)
}

/// The place where a borrowed register waits is no slot.
fn drop_borrowings(code: &ReportCode, cells: &mut [FrameCell]) {
    let mut order: Vec<usize> = (0..code.moves.len()).collect();
    order.sort_by_key(|&at| code.moves[at].position());
    let moves: Vec<_> = order.iter().map(|&at| code.moves[at]).collect();
    let mut is_borrowing = vec![false; moves.len()];
    for span in borrowings(&moves) {
        is_borrowing[order[span.start]] = true;
        is_borrowing[order[span.end - 1]] = true;
    }
    for cell in cells {
        cell.is_spill &= !cell.uses.iter().all(|(each, _)| is_borrowing[each.at]);
    }
}

/// A structure that is only copied, in and out again, goes through the widest registers in pieces that lie
/// side by side.
fn drop_copies(code: &ReportCode, clues: &FrameClues, cells: &mut [FrameCell]) {
    const REACH: usize = 12;
    const LEAST_WIDE: u32 = 16;
    let is_relayed = |each: &SlotMove| {
        let Some(register) = each.register else { return false };
        let (at, block) = (each.position(), &code.blocks[code.block_at(each.position())]);
        let other = match each.direction {
            Direction::Store => {
                let before = code.touches_in(at.saturating_sub(REACH).max(block.start)..at);
                before.iter().rfind(|touch| touch.units == register && touch.writes)
            }
            Direction::Reload => code
                .touches_in(at + 1..block.end.min(at + 1 + REACH))
                .iter()
                .find(|touch| touch.units == register),
        };
        other.is_some_and(|touch| clues.transfers.binary_search(&touch.position()).is_ok())
    };
    let is_copied: Vec<bool> =
        cells.iter().map(|cell| cell.uses.iter().all(|(_, each)| is_relayed(each))).collect();
    let is_wide = |cell: &FrameCell| cell.uses.iter().any(|(_, each)| each.bytes >= LEAST_WIDE);
    for at in 1..cells.len() {
        let [low, high] = &mut cells[at - 1..=at] else { continue };
        let is_stored_together = |(_, each): &(&FrameUse, SlotMove)| {
            let near = |(_, other): &(&FrameUse, SlotMove)| {
                other.direction == Direction::Store && other.position().abs_diff(each.position()) <= REACH
            };
            each.direction == Direction::Store && high.uses.iter().take(REACH).any(near)
        };
        if is_copied[at - 1]
            && is_copied[at]
            && low.bytes.end == high.bytes.start
            && is_wide(low)
            && low.uses.iter().any(is_stored_together)
        {
            low.rule_out();
            high.rule_out();
        }
    }
}

/// The copy of the stack's guard lies above all variables and slots, and is stored once.
fn drop_guard(cells: &mut [FrameCell]) {
    let is_own = |cell: &&mut FrameCell| {
        !cell.is_save && cell.stores > 0 && (cell.bytes.start < 0 || cell.base() != Some(ENTRY))
    };
    if let Some(highest) = cells.iter_mut().filter(is_own).max_by_key(|cell| cell.bytes.start) {
        highest.is_spill &= highest.stores > 1;
    }
}

/// A value is spilled because registers ran out, or to survive a call. One that is kept in memory for
/// neither reason is volatile, or is changing its type. If many are, the function was not optimised, and
/// its frame is simply where its variables live.
fn drop_needless(code: &ReportCode, clues: &FrameClues, cells: &mut [FrameCell]) {
    if !cells.iter().any(|cell| cell.is_spill) {
        return;
    }
    let Some(budget) = code.budget else { return };
    let mut used = [0_u64; MAX_CLASSES];
    for touch in &code.touches {
        used[touch.units.class()] |= 1 << (touch.units.number() % 64);
    }
    let classes = budget.registers().classes;
    let has_spare = |class: usize| {
        classes.get(class).is_none_or(|about| 3 * used[class].count_ones() < 2 * about.allocatable)
    };
    let (mut candidates, mut needless, mut has_needless_integer) = (0, 0, false);
    for cell in cells.iter_mut().filter(|cell| cell.is_spill) {
        let mut registers = cell.uses.iter().filter_map(|(_, each)| each.register).peekable();
        let has_spare = if registers.peek().is_none() {
            has_spare(0)
        } else {
            registers.all(|units| has_spare(units.class()))
        };
        cell.is_spill = !has_spare || cell.crosses_call;
        candidates += 1;
        // A floating-point value may have no register that survives a call, so even optimised code reloads it at once.
        if has_spare && (!cell.crosses_call || cell.is_integer() && cell.is_reloaded_at_once) {
            needless += 1;
            has_needless_integer |= cell.is_integer();
        }
    }
    // An optimiser would first have used the registers that survive calls, besides the two that link frames.
    let kept = (0..64)
        .filter(|&number| used[0] >> number & 1 == 1)
        .filter_map(|number| Units::physical(0, number, 1));
    if 3 * needless >= candidates && kept.filter(|&units| budget.is_callee_saved(units)).count() <= 3 {
        // Optimised code unpacks and converts values through memory too, so it takes more to rule out the others.
        let is_unoptimised = clues.has_frame_pointer && has_needless_integer;
        for cell in cells {
            cell.is_spill &= !is_unoptimised && !cell.is_integer();
        }
    }
}
