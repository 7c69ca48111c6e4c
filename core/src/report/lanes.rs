//! Follows sets of lanes from one vector register to another, and through memory.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{ReportCode, SlotMove, SlotPlace, Touch, take_before, within};
use crate::listing::Direction;

/// One register may hold several sets of lanes in turn. Bits from here up tell them apart.
const GENERATION: u32 = 1 << 24;

/// The widest tuple has 32 words, and a few accesses go with them.
const MOST_STAGING_MOVES: usize = 40;
/// The generation of the lanes of a borrowed register.
const STAGING: u32 = 255;

/// The register in which a set of lanes was first written.
pub(crate) fn lane_register(lanes: u32) -> u32 {
    lanes % GENERATION
}

pub(super) fn is_staging(lanes: u32) -> bool {
    lanes / GENERATION == STAGING
}

/// Scalars reach memory through the lanes of a borrowed vector register, which is saved before and restored
/// after by accesses that are no spills. Gives the stretches of `moves` from such a save to its restore.
pub(crate) fn borrowings(moves: &[SlotMove]) -> Vec<Range<usize>> {
    let is_bare = |each: &SlotMove| !each.is_spill && each.register.is_some();
    let mut found = Vec::new();
    for (start, save) in
        moves.iter().enumerate().filter(|(_, each)| is_bare(each) && each.direction == Direction::Store)
    {
        let is_own_lane =
            |each: &SlotMove| save.register.is_some_and(|units| each.place == SlotPlace::Lanes(units.first));
        // With no scalar register free for the execution mask, each access is made twice.
        let is_own = |each: &&SlotMove| is_own_lane(each) || each.register == save.register;
        let is_at_save = |each: &SlotMove| (each.place, each.offset()) == (save.place, save.offset());
        let run = || moves[start + 1..].iter().take(MOST_STAGING_MOVES).take_while(is_own);
        let Some(length) =
            run().position(|each| is_bare(each) && is_at_save(each) && each.direction == Direction::Reload)
        else {
            continue;
        };
        if run().take(length).any(is_own_lane)
            && run().take(length).any(|each| !is_at_save(each) && !is_own_lane(each))
        {
            found.push(start..start + length + 2);
        }
    }
    found
}

/// A register of lanes is itself copied, spilled and reloaded into other registers. This renames each
/// lane move after the set of lanes it reaches, and drops reads of lanes that no spill wrote, which are
/// the program's own. It also gives the sets that travel so.
///
/// Layout order stands in for control flow: a reload comes just before its use, and a first pass finds
/// what each place in memory holds.
pub(super) fn follow(code: &ReportCode, moves: &mut [SlotMove]) -> FxHashSet<SlotPlace> {
    let mut travelling = FxHashSet::default();
    if !moves.iter().any(|each| matches!(each.place, SlotPlace::Lanes(_))) {
        return travelling;
    }
    for span in borrowings(moves) {
        for each in &mut moves[span] {
            if let SlotPlace::Lanes(unit) = each.place {
                each.place = SlotPlace::Lanes(lane_register(unit) + STAGING * GENERATION);
                travelling.insert(each.place);
            }
        }
    }
    let written_in: FxHashSet<SlotPlace> =
        moves.iter().filter(|each| each.direction == Direction::Store).map(|each| each.place).collect();
    let mut in_memory: FxHashMap<(SlotPlace, i64), u32> = FxHashMap::default();
    for is_last_pass in [false, true] {
        let mut in_register: FxHashMap<u32, u32> = FxHashMap::default();
        let mut generations: FxHashMap<u32, u32> = FxHashMap::default();
        // Registers whose lanes are safe elsewhere and which have since been given something else.
        let mut stored_away: FxHashSet<u32> = FxHashSet::default();
        let (mut copies, mut touches) = (&code.copies[..], &code.touches[..]);
        for at in 0..moves.len() {
            let each = moves[at];
            for &(_, to, source) in take_before(&mut copies, each.position(), |copy| copy.0) {
                if let Some(&lanes) = in_register.get(&source.first)
                    && to.count() == 1
                {
                    in_register.insert(to.first, lanes);
                    travelling.insert(SlotPlace::Lanes(lanes));
                }
            }
            for touch in take_before(&mut touches, each.position(), Touch::position) {
                if touch.writes
                    && stored_away.contains(&touch.units.first)
                    && within(moves, touch.position()..touch.position() + 1, SlotMove::position).is_empty()
                    && code.copy_at(touch.position()).is_none()
                {
                    stored_away.remove(&touch.units.first);
                    in_register.remove(&touch.units.first);
                }
            }
            let mut renamed = each;
            let register = each.register.filter(|units| units.count() == 1).map(|units| units.first);
            match (each.place, each.direction, register) {
                (SlotPlace::Lanes(lanes), ..) if is_staging(lanes) => {}
                (SlotPlace::Lanes(unit), Direction::Store, _) => {
                    let lanes = *in_register.entry(unit).or_insert_with(|| {
                        let generation = generations.entry(unit).or_default();
                        *generation = generation.saturating_add(1).min(STAGING);
                        unit + (*generation - 1) * GENERATION
                    });
                    renamed.place = SlotPlace::Lanes(lanes);
                }
                (SlotPlace::Lanes(unit), Direction::Reload, _) => {
                    renamed.place = SlotPlace::Lanes(in_register.get(&unit).copied().unwrap_or(unit));
                    renamed.is_spill = each.slot.is_some()
                        || in_register.contains_key(&unit)
                        || written_in.contains(&each.place);
                }
                (place, Direction::Store, Some(unit)) => {
                    if let Some(&lanes) = in_register.get(&unit) {
                        in_memory.insert((place, each.offset()), lanes);
                        travelling.insert(SlotPlace::Lanes(lanes));
                        stored_away.insert(unit);
                    }
                }
                (place, Direction::Reload, Some(unit)) => {
                    if let Some(&lanes) = in_memory.get(&(place, each.offset())) {
                        in_register.insert(unit, lanes);
                    }
                }
                _ => {}
            }
            if is_last_pass {
                moves[at] = renamed;
            }
        }
    }
    travelling
}
