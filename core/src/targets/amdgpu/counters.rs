//! The scalar instructions that count a loop's trips. A loop that threads leave one by one has no one count.

use crate::listing::{CounterOperation, CounterRelation, CounterTerm, CounterTest, CounterWidth, Terms};

/// The scalar instructions that leave SCC alone start so.
const KEEPING_FLAGS: [&str; 15] = [
    "s_mov",
    "s_cmov",
    "s_cselect",
    "s_mul",
    "s_load",
    "s_buffer",
    "s_wait",
    "s_nop",
    "s_barrier",
    "s_delay",
    "s_clause",
    "s_set",
    "s_sched",
    "s_cbranch",
    "s_branch",
];

/// MIR has the same names, in capitals, and the same operands.
pub(super) fn operation(mnemonic: &str, terms: &Terms) -> CounterOperation {
    // The constant of these is 16 bits wide, and printed unsigned.
    let short = || match terms.0.last() {
        Some(&CounterTerm::Constant(number)) if mnemonic.ends_with("u32") => Some(number),
        Some(&CounterTerm::Constant(number)) => Some((number as i16).into()),
        _ => None,
    };
    let unknown = CounterOperation::default().setting_flags(None);
    let comparing = |sum: Option<_>| {
        let relation = mnemonic.split('_').nth(2).and_then(CounterRelation::named);
        CounterOperation {
            flags: Some((0, relation.and(sum).map(|_| CounterTest { sum, relation }))),
            ..unknown
        }
    };
    let operation = match mnemonic {
        "s_mov_b32" | "s_mov_b64" => terms.assigning(terms.at(1).plus(0)),
        "s_movk_i32" => short().map_or_else(CounterOperation::default, |number| {
            terms.assigning(CounterTerm::Constant(number).plus(0))
        }),
        "s_add_i32" | "s_add_u32" | "s_add_co_i32" | "s_add_co_u32" => {
            terms.assigning(terms.sum(1)).setting_flags(None)
        }
        "s_sub_i32" | "s_sub_u32" | "s_sub_co_i32" | "s_sub_co_u32" => {
            terms.assigning(terms.difference(1)).setting_flags(None)
        }
        "s_add_nc_u64" | "s_add_u64" => terms.assigning(terms.sum(1)),
        "s_addk_i32" | "s_addk_co_i32" => {
            short().map_or(unknown, |number| terms.assigning(terms.at(0).plus(number)).setting_flags(None))
        }
        "s_cbranch_scc0" | "s_cbranch_scc1" => CounterOperation::branching(None, None),
        _ if mnemonic.starts_with("s_cmpk_") => {
            comparing(short().map(|number| terms.at(0).plus(number.wrapping_neg())))
        }
        _ if mnemonic.starts_with("s_cmp_") && !mnemonic.contains("_f") => {
            comparing(Some(terms.difference(0)))
        }
        _ if mnemonic.starts_with("s_") && !KEEPING_FLAGS.iter().any(|start| mnemonic.starts_with(start)) => {
            unknown
        }
        _ => CounterOperation::default(),
    };
    if mnemonic.ends_with("64") { operation.of_width(CounterWidth::Bits64) } else { operation }
}
