//! What `-Rpass-analysis=kernel-resource-usage` prints.

use memchr::memmem;

use super::assembly::declarations::totals;
use crate::listing::StatedResources;
use crate::targets::{Totals, TotalsRow};

const NAME: &str = "Function Name: ";
/// As the remarks have them, and in the order of the columns. `SGPRs` also ends `TotalSGPRs`.
const KEYS: [&str; 8] = [
    "VGPRs",
    "VGPRs Spill",
    "SGPRs",
    "SGPRs Spill",
    "AGPRs",
    "ScratchSize [bytes/lane]",
    "LDS Size [bytes/block]",
    "Occupancy [waves/SIMD]",
];
const COLUMNS: [&str; 10] = [
    "Function",
    "GPU",
    "VGPRs",
    "VGPRs spilled",
    "SGPRs",
    "SGPRs spilled",
    "AGPRs",
    "Scratch bytes",
    "LDS bytes",
    "Waves for each SIMD",
];

pub fn read(text: &str) -> Option<Totals> {
    let start = memmem::find(text.as_bytes(), NAME.as_bytes())?;
    let mut rows: Vec<TotalsRow> = Vec::new();
    for line in text[start..].lines() {
        let remark = line.split(" [-Rpass").next().unwrap_or(line).trim_end();
        if let Some((_, name)) = remark.split_once(NAME) {
            rows.push(TotalsRow {
                name: name.to_owned(),
                symbols: vec![name.to_owned()],
                figures: vec![None; KEYS.len()],
                ..TotalsRow::default()
            });
        } else if let Some((before, value)) = remark.rsplit_once(": ")
            // The assembly has comments with the same words.
            && !remark.trim_start().starts_with(';')
            && let Some(column) = KEYS.iter().position(|key| before.ends_with(key))
        {
            rows.last_mut()?.figures[column] = value.parse().ok();
        }
    }
    rows.retain(|row| row.figures.iter().any(Option::is_some));
    for row in &mut rows {
        let [vgprs, _, sgprs, _, agprs, _, lds_bytes, waves] = row.figures[..] else { continue };
        let figure = |key: &str| row.figures[KEYS.iter().position(|own| *own == key)?];
        row.checked = totals([KEYS[3], KEYS[1], KEYS[5], KEYS[7]], figure);
        row.resources = StatedResources {
            vectors: vgprs.map(|vgprs| [vgprs, agprs.unwrap_or(0)]),
            all_vectors: None,
            all_scalars: sgprs,
            shared_bytes: lds_bytes,
            waves,
        };
    }
    (!rows.is_empty()).then_some(Totals {
        tool: "-Rpass-analysis=kernel-resource-usage",
        columns: &COLUMNS,
        rows,
        is_sized_at_launch: false,
        advice: "Add this to the same clang or hipcc command, and open the .s file that it leaves for the GPU.",
        command: "clang -gline-tables-only --save-temps …",
    })
}
