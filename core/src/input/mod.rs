//! Turns text as people save or paste it into the text that the compiler wrote.

use crate::Result;
use crate::mir::Text;

pub struct Cleaned {
    pub text: Text,
    /// The line of the user's text on which `text` starts.
    pub first_line: i32,
}

pub fn clean(text: Text) -> Result<Cleaned> {
    Ok(Cleaned { text, first_line: 1 })
}
