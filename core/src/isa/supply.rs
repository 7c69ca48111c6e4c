//! Where a table's text comes from: the build or, with the feature `supplied-tables`, the program around the core.

use std::sync::OnceLock;

static SUPPLIER: OnceLock<fn(&str) -> String> = OnceLock::new();

pub(super) enum TableText {
    Built(&'static str),
    /// The file's name, and its text once that has been needed.
    Supplied(&'static str, OnceLock<&'static str>),
}

/// For the feature `supplied-tables`. `supplier` gives the text of a file in `core/tables`, by its name.
/// It is asked at most once for each, when that is first needed.
pub fn supply_tables(supplier: fn(&str) -> String) {
    SUPPLIER.get_or_init(|| supplier);
}

impl TableText {
    pub fn get(&self) -> &'static str {
        match self {
            Self::Built(text) => text,
            Self::Supplied(file, text) => text.get_or_init(|| {
                let supplier =
                    SUPPLIER.get().expect("with `supplied-tables`, `supply_tables` is called first");
                supplier(file).leak()
            }),
        }
    }
}

/// The instruction set that this file in `core/tables` describes.
macro_rules! isa_from {
    ($file:literal) => {
        if cfg!(feature = "supplied-tables") {
            Isa::supplied($file)
        } else {
            Isa::new(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tables/", $file)))
        }
    };
}
pub(crate) use isa_from;
