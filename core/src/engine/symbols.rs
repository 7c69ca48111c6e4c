//! Function names as people read them.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};

/// A short mangled name can stand for a huge one, so writing stops here.
const LONGEST: usize = 2000;

/// A C++ or Rust name as its source has it; any other as it is.
pub fn readable_name(symbol: &str) -> String {
    // Mach-O puts another underscore before every symbol.
    let mangled = symbol.strip_prefix('_').filter(|rest| rest.starts_with('_')).unwrap_or(symbol);
    if !mangled.starts_with("_Z") && !mangled.starts_with("_R") {
        return symbol.to_owned();
    }
    let mut text = Bounded(String::new());
    let written = match rustc_demangle::try_demangle(mangled) {
        Ok(rust) if mangled.starts_with("_R") || has_rust_hash(&rust) => write!(text, "{rust:#}"),
        _ => match Symbol::new(mangled) {
            Ok(cpp) => cpp.structured_demangle(&mut text, &DemangleOptions::new().no_return_type()),
            Err(_) => Err(fmt::Error),
        },
    };
    match written {
        Ok(()) => text.0,
        Err(_) if text.0.len() > LONGEST => format!("{}…", &text.0[..text.0.floor_char_boundary(LONGEST)]),
        Err(_) => symbol.to_owned(),
    }
}

/// Rust's older scheme is C++'s with a hash at the end, which its short form leaves out.
fn has_rust_hash(name: &rustc_demangle::Demangle) -> bool {
    name.to_string().len() > format!("{name:#}").len()
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.0 += piece;
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}
