//! What a listing says of a function as a whole, set beside what we count.

use rustc_hash::FxHashMap;

use super::Assembly;
use crate::listing::{Declared, Direction, Measure, Total};
use crate::report::{Analysis, Limit, Report, SlotPlace, Slots, Stated, Summary, registers_used};
use crate::targets::{Totals, TotalsRow};

/// A class that spills may leave this many registers unnamed, as those set aside are aligned.
const UNUSED_AT_LIMIT: u32 = 7;

impl Assembly {
    /// Gives each function the totals that the compiler printed for it. Namesakes pair up in order.
    pub fn add_totals(&mut self, totals: &Totals) {
        let mut rows: FxHashMap<(String, Option<String>), Vec<&TotalsRow>> = FxHashMap::default();
        for row in totals.rows.iter().rev() {
            for symbol in &row.symbols {
                rows.entry((symbol.clone(), row.cpu.as_deref().map(without_suffix))).or_default().push(row);
            }
        }
        let mut is_any_used = false;
        for chunk in &mut self.functions {
            let declared = &mut chunk.declared;
            let cpus = [declared.cpu.as_deref().map(without_suffix), None];
            let Some(row) = cpus.into_iter().find_map(|cpu| rows.get_mut(&(chunk.name.clone(), cpu))?.pop())
            else {
                continue;
            };
            declared.totals.extend(row.checked.iter().cloned());
            let (own, given) = (&mut declared.resources, row.resources);
            own.vectors = own.vectors.or(given.vectors);
            own.all_vectors = own.all_vectors.or(given.all_vectors);
            own.all_scalars = own.all_scalars.or(given.all_scalars);
            own.shared_bytes = own.shared_bytes.or(given.shared_bytes);
            own.waves = own.waves.or(given.waves);
            is_any_used = true;
        }
        if !is_any_used {
            self.notes.push(format!(
                "The totals of {} are of other functions or another GPU, and are left out.",
                totals.tool
            ));
        }
    }
}

/// `sm_90a` runs on an `sm_90`, and not every tool prints the letter.
fn without_suffix(cpu: &str) -> String {
    cpu.trim_end_matches(char::is_alphabetic).to_owned()
}

pub(super) fn words_stored(slots: &Slots, to_lanes: bool) -> u32 {
    let stores = slots.spills().map(|(_, each)| each).filter(|each| each.direction == Direction::Store);
    stores
        .filter(|each| matches!(each.place, SlotPlace::Lanes(_)) == to_lanes)
        .map(|each| each.bytes.div_ceil(4))
        .sum()
}

pub(super) fn compare(declared: &Declared, analysis: &Analysis, summary: &Summary) -> Vec<Stated> {
    let bytes = |direction| {
        let going = analysis.slots.spills().filter(|(_, each)| each.direction == direction);
        going.map(|(_, each)| each.bytes).sum()
    };
    let row = |total: &Total| {
        let ours = match total.measure {
            Measure::WordsStoredToLanes => words_stored(&analysis.slots, true),
            Measure::WordsStoredElsewhere => {
                summary.store_instructions.value().map(|_| words_stored(&analysis.slots, false))?
            }
            Measure::BytesStored => summary.store_instructions.value().map(|_| bytes(Direction::Store))?,
            Measure::BytesReloaded => {
                summary.reload_instructions.value().map(|_| bytes(Direction::Reload))?
            }
            Measure::Registers(reserved) => registers_used(&analysis.code)[0] + reserved,
            Measure::MemoryBytes => summary.memory_bytes.value()?,
            Measure::Waves => summary.known_occupancy()?.counted_waves,
        };
        let [under, over] = total.reasons;
        let explanation =
            (ours != total.value).then(|| if ours < total.value { under } else { over }.to_owned());
        Some(Stated { what: total.what, key: total.key, ours, theirs: total.value, explanation })
    };
    declared.totals.iter().filter_map(row).collect()
}

/// Most attributes do not reach the assembly. But a class that spills has run into its limit, and a class
/// that goes past the limit we know of had a higher one.
pub(super) fn infer_limits(analysis: &Analysis, is_gpu: bool, report: &mut Report) {
    let used = registers_used(&analysis.code);
    let classes = analysis.code.budget.map_or(&[][..], |budget| budget.registers().classes);
    for pressure in &mut report.pressure {
        let Some(class) = classes.iter().position(|class| class.name == pressure.class) else { continue };
        let (registers, known) = (used[class], pressure.limit.as_ref().map_or(0, |limit| limit.registers));
        if !is_gpu {
            // A CPU's registers are fixed, but an extension may bring more.
            if pressure.registers.iter().any(|&live| live > known) {
                pressure.limit = None;
            }
            continue;
        }
        // One alone may be the caller's frame pointer.
        let spills = pressure.spilled_registers.iter().any(|&registers| registers > 1);
        if registers > known {
            pressure.limit = spills.then(|| Limit {
                registers,
                reason: "inferred, as it spills without going higher".to_owned(),
            });
        } else if spills && registers + UNUSED_AT_LIMIT < known {
            let reason = format!(
                "inferred, as it spills without going higher. Calls, launch bounds or an attribute \
                 keep it below {known}"
            );
            pressure.limit = Some(Limit { registers, reason });
        }
    }
}
