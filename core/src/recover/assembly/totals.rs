//! What a listing says of a function as a whole, set beside what we count.

use crate::listing::{Declared, Direction, Measure, Total};
use crate::report::{Analysis, Limit, Place, Report, Slots, Stated, Summary, registers_used};

/// A class that spills may leave this many registers unnamed, as those set aside are aligned.
const UNUSED_AT_LIMIT: u32 = 7;

pub(super) fn words_stored(slots: &Slots, to_lanes: bool) -> u32 {
    let stores = slots.spills().map(|(_, each)| each).filter(|each| each.direction == Direction::Store);
    stores
        .filter(|each| matches!(each.place, Place::Lanes(_)) == to_lanes)
        .map(|each| each.bytes.div_ceil(4))
        .sum()
}

pub(super) fn compare(declared: &Declared, analysis: &Analysis, summary: &Summary) -> Vec<Stated> {
    let row = |total: &Total| {
        let ours = match total.measure {
            Measure::WordsStoredToLanes => words_stored(&analysis.slots, true),
            Measure::WordsStoredElsewhere => {
                summary.store_instructions.value().map(|_| words_stored(&analysis.slots, false))?
            }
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
