//! The labels that compilers make up.

use crate::listing::{starts_section, words};

/// The number of the block that a label such as `.LBB0_3`, `LBB0_3` or `$BB0_3` starts.
pub(super) fn block_number(label: &str) -> Option<u32> {
    let (function, block) = label.trim_start_matches(['.', '$', 'L']).strip_prefix("BB")?.split_once('_')?;
    function.parse::<u32>().ok().and(block.parse().ok())
}

/// The label to which an entry of a jump table leads.
pub(super) fn table_entry(code: &str) -> Option<&str> {
    let is_data = code.starts_with('.') && !code.contains("leb128");
    words(code)
        .skip(1)
        .find(|word| is_data && word.contains(['L', 'B']) && (is_block(word) || entry_number(word).is_some()))
}

/// The number of the block that an entry names. Mach-O names it through a symbol, `L0_0_set_3`.
pub(super) fn entry_number(entry: &str) -> Option<u32> {
    block_number(entry).or_else(|| entry.split_once("_set_")?.1.parse().ok())
}

/// Whether a label starts a block: LLVM's `.LBB0_3`, GCC's `.L3`, Julia's `L40`, or `f.cold`.
/// GCC's loop that probes a large frame has `.LPSRL0`.
pub(super) fn is_block(label: &str) -> bool {
    block_number(label).is_some()
        || label.trim_start_matches(['.', '$', 'L']).parse::<u32>().is_ok()
        || label.starts_with(".LPSRL")
        || starts_section(label)
}

/// Whether a label is one the compiler made up, rather than the name of a function or variable.
pub(super) fn is_local(label: &str) -> bool {
    const STEMS: [&str; 12] =
        ["tmp", "func_", "loh", "CPI", "PC", "JTI", "exception", "ehgcr_", "pcrel_", "FB", "FE", "CFI"];
    let stem = label
        .strip_prefix(['L', 'l', '$'])
        .and_then(|rest| STEMS.iter().find_map(|stem| rest.strip_prefix(stem)));
    let is_numbered = |rest: &str| rest.ends_with(|c: char| c.is_ascii_digit());
    // The others are Windows' exception handlers, which are part of their function.
    label.starts_with('.')
        || is_block(label)
        || stem.is_some_and(is_numbered)
        || label.ends_with("$pb")
        || label.starts_with("?catch$")
        || label.starts_with("?dtor$")
}
