//! Why the guard is loaded the way it is.

use std::fmt;

use serde::Serialize;

use super::sequence::Method;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Reason {
    Address { guard: String, method: Method, is_indirect: bool },
    ThroughTable,
    Load,
    OtherPseudo,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address { guard, method, is_indirect } => {
                if *is_indirect {
                    write!(f, "Only the loader knows where {guard} is, so this goes to its entry in the loader's table. ")
                } else {
                    write!(f, "The linker knows where {guard} is, so this goes straight to it. ")
                }?;
                f.write_str(match method {
                    Method::Literal => "Without `movt`, the address is read from a constant beside the code.",
                    Method::RelativeLiteral => "Its distance is read from a constant beside the code and added to pc.",
                    Method::Halves => "`movw` and `movt` build the address, 16 bits each.",
                    Method::RelativeHalves => {
                        "The code may be loaded anywhere, so `movw` and `movt` build a distance that is added to pc."
                    }
                })
            }
            Self::ThroughTable => f.write_str("The table entry holds the guard's address, which costs this extra load."),
            Self::Load => f.write_str(
                "Loads the guard over its own address. Expanding it this late means that the address is never \
                 spilled to the stack, where an overflow could change it.",
            ),
            Self::OtherPseudo => f.write_str("Left as it is: LLVM expands this in the same pass, but it loads no guard."),
        }
    }
}
