//! Finds how far the variables in a frame reach. Code shows where one starts, but never where it ends.

use rustc_hash::FxHashSet;

use super::cells::FrameCell;
use crate::listing::{AddressValue, FrameOrder};
use crate::report::{Scale, SlotPlace};

/// So many regular cells in a row are slots, and not the fields of a structure.
const CONVINCING_RUN: usize = 5;
/// The bytes of a string or a vector: a pointer, a length and a capacity.
const SMALL_STRUCTURE: i64 = 24;
/// A gap this wide between cells is more than alignment.
const LEAST_HOLE: i64 = 16;

/// Takes the cells of variables out of the spills. `cells` are those of one place, in order.
pub(super) fn exclude(cells: &mut [FrameCell], taken: &[AddressValue], order: FrameOrder) {
    let Some(SlotPlace::Memory(base, scale)) = cells.first().map(|cell| cell.place) else { return };
    let escaped: FxHashSet<AddressValue> = taken.iter().copied().collect();
    for cell in cells.iter_mut() {
        if cell.uses.iter().any(|(each, _)| each.pointer.is_some_and(|pointer| escaped.contains(&pointer))) {
            cell.rule_out();
        }
    }
    let offset = |address: &AddressValue| match scale {
        Scale::Bytes { vectors } => (address.scaled == vectors).then_some(address.offset),
        Scale::Vectors { bytes } => (address.offset == bytes).then_some(address.scaled),
    };
    let own = escaped.iter().filter(|address| address.base == base);
    let mut addresses: Vec<(i64, bool)> =
        own.filter_map(|address| Some((offset(address)?.into(), address.is_indexed))).collect();
    addresses.sort_unstable();
    let starts = starts(cells, &addresses);
    match order {
        FrameOrder::SpillsAbove => exclude_below_last(cells, &starts),
        FrameOrder::SpillsBelow => {
            let lowest = starts.first().copied().unwrap_or(i64::MAX);
            cells.iter_mut().for_each(|cell| cell.is_spill &= cell.bytes.end <= lowest);
        }
        FrameOrder::Mixed => {
            for (at, &start) in starts.iter().enumerate() {
                let next = starts.get(at + 1).copied().unwrap_or(i64::MAX);
                let [from, to] =
                    [start, next].map(|address| cells.partition_point(|cell| cell.bytes.end <= address));
                exclude_from(&mut cells[from..to], start);
            }
        }
    }
}

/// Where variables start, in order. `addresses` are in order too, each with whether it is indexed.
fn starts(cells: &[FrameCell], addresses: &[(i64, bool)]) -> Vec<i64> {
    let exact: Vec<i64> = addresses.iter().filter(|each| !each.1).map(|each| each.0).collect();
    let first_exact = |from: i64| exact.get(exact.partition_point(|&address| address < from)).copied();
    // By cell: how many regular cells in a row start with it, and where they end.
    let mut runs = vec![(0, 0); cells.len() + 1];
    for (at, cell) in cells.iter().enumerate().rev() {
        if cell.is_regular && first_exact(cell.bytes.start).is_none_or(|address| address >= cell.bytes.end) {
            let goes_on = runs[at + 1].0 > 0 && cells[at + 1].bytes.start - cell.bytes.end < LEAST_HOLE;
            runs[at] = if goes_on { (runs[at + 1].0 + 1, runs[at + 1].1) } else { (1, cell.bytes.end) };
        }
    }
    let mut starts = exact.clone();
    // An index may hold a constant too, so such an address may lie some way below its array.
    for &(address, _) in addresses.iter().filter(|each| each.1) {
        let at = cells.partition_point(|cell| cell.bytes.end <= address);
        let around = cells.get(at.saturating_sub(1)..at + 2).unwrap_or_default();
        if matches!(around, [_, own, _] if own.bytes.start < address)
            && around.iter().all(|cell| cell.is_spill)
        {
            continue;
        }
        let (length, end) = runs[at];
        let is_far_below = cells.first().is_some_and(|lowest| lowest.bytes.start - address >= LEAST_HOLE);
        let leads_to_variable = first_exact(end - 8).is_some_and(|next| next < end + LEAST_HOLE);
        if leads_to_variable && (length >= 3 || length > 0 && is_far_below) {
            continue;
        }
        let next = addresses.get(addresses.partition_point(|each| each.0 < end));
        if length >= CONVINCING_RUN && next.is_some_and(|each| each.0 < end + LEAST_HOLE) {
            continue;
        }
        starts.push(if length > 0 && cells[at].bytes.start < address {
            cells[at].bytes.end
        } else {
            address
        });
    }
    starts.sort_unstable();
    starts.dedup();
    starts
}

/// `cells` lie between the variable at `start` and the next. The slots among them are the regular cells at the
/// end, and those in a long row.
fn exclude_from(cells: &mut [FrameCell], start: i64) {
    let first = cells.iter().take_while(|cell| cell.bytes.start <= start).count();
    cells[..first].iter_mut().for_each(FrameCell::rule_out);
    let last_irregular = cells.iter().rposition(|cell| !cell.is_regular && !cell.is_save);
    let (mut at, mut previous_end) = (0, None);
    for run in cells.chunk_by_mut(|a, b| a.is_regular == b.is_regular) {
        let end = run[run.len() - 1].bytes.end;
        let is_fields = previous_end.replace(end) == Some(run[0].bytes.start)
            && run.len() <= 2
            && run[0].bytes.start >= start + 8
            && end <= start + SMALL_STRUCTURE;
        let is_last = last_irregular.is_none_or(|last| last < at);
        let is_slots = run[0].is_regular && !is_fields && (is_last || run.len() >= CONVINCING_RUN);
        run.iter_mut().for_each(|cell| cell.is_spill &= is_slots);
        at += run.len();
    }
}

/// Variables lie below all slots, and only the arguments of calls lie above.
fn exclude_below_last(cells: &mut [FrameCell], starts: &[i64]) {
    let end = cells.iter().rposition(|cell| cell.loads() > 0).map_or(0, |last| last + 1);
    let first_sure = cells.iter().position(|cell| cell.is_said(true)).unwrap_or(end);
    let is_variable = |cell: &FrameCell| {
        let is_half_used = cell.stores == 0 || cell.loads() == 0;
        let is_taken = starts.last().is_some_and(|&start| cell.bytes.start <= start);
        !cell.is_save && (is_half_used && !cell.is_spill || cell.is_said(false) || is_taken)
    };
    let variables = cells[..first_sure.min(end)].iter().rposition(is_variable).map_or(0, |last| last + 1);
    cells[..variables].iter_mut().for_each(|cell| cell.is_spill = false);
}
