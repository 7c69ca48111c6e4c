//! Function names as people read them.

use spillscope_core::engine::readable_name;

/// What [`short`] keeps of the two ends of a long name, in bytes.
const HEAD: usize = 60;
const TAIL: usize = 30;

/// [`readable_name`], with a long name's middle left out. Instances of a template often differ only there, so
/// a tag made from the symbol goes first.
pub fn short(name: &str) -> String {
    let text = readable_name(name);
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
