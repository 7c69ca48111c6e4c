//! Function names as people read them.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

/// A short mangled name can stand for a huge one, so writing stops here.
const LONGEST: usize = 110;

/// A C++ or HIP name as its source has it; any other as it is.
pub fn readable(name: &str) -> String {
    name.starts_with("_Z").then(|| demangled(name)).flatten().unwrap_or_else(|| name.to_owned())
}

fn demangled(name: &str) -> Option<String> {
    let mut text = Bounded(String::new());
    let written =
        Symbol::new(name).ok()?.structured_demangle(&mut text, &DemangleOptions::new().no_return_type());
    match written {
        Ok(()) => Some(text.0),
        Err(_) => {
            (text.0.len() > LONGEST).then(|| format!("{}…", &text.0[..text.0.floor_char_boundary(LONGEST)]))
        }
    }
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.0 += piece;
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}
