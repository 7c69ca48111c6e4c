//! Function names as people read them.

use std::fmt;

use cpp_demangle::{DemangleOptions, Symbol};

/// A short mangled name can stand for a huge one, so writing stops here.
const LONGEST: usize = 2000;
/// What [`short`] keeps of the two ends of a long name, in bytes.
const HEAD: usize = 60;
const TAIL: usize = 30;

/// A C++ or HIP name as its source has it; any other as it is.
pub fn readable(name: &str) -> String {
    name.starts_with("_Z").then(|| demangled(name)).flatten().unwrap_or_else(|| name.to_owned())
}

/// [`readable`], with a long name's middle left out. Instances of a template often differ only there, so
/// a tag made from the symbol goes first.
pub fn short(name: &str) -> String {
    let text = readable(name);
    if text.len() <= HEAD + TAIL + 10 {
        return text;
    }
    let (head, tail) = (text.floor_char_boundary(HEAD), text.floor_char_boundary(text.len() - TAIL));
    format!("[{:04x}] {}…{}", hash(name.bytes()) % 0xfff1, &text[..head], &text[tail..])
}

/// FNV-1a, as the standard library's hash may change and links carry this one.
pub fn hash(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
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
