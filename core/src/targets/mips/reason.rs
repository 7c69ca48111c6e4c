//! Why a branch became compact, or did not.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Reason {
    Compact,
    RegisterJump,
    /// `test_before` is given where zero was the first operand.
    ZeroDropped {
        register: String,
        test: &'static str,
        test_before: Option<&'static str>,
    },
    ZeroOverlooked,
    KeepsDelaySlot {
        obstacle: Obstacle,
    },
    Bundled,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Obstacle {
    NoForm,
    ConstantOutcome { is_taken: bool },
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compact => {
                f.write_str("The compact form has no delay slot, so it needs no no-op after it.")
            }
            Self::RegisterJump => f.write_str(
                "The compact jump goes to a register plus an offset, here 0, and has no delay slot to fill.",
            ),
            Self::ZeroDropped { register, test, test_before } => {
                f.write_str("A compact branch cannot name $zero, so ")?;
                test_before
                    .iter()
                    .try_for_each(|before| write!(f, "0 {before} {register} is turned round, and "))?;
                write!(f, "this is the one-register form that tests {register} {test} 0.")
            }
            Self::ZeroOverlooked => f.write_str(
                "The 2016 code looks for $zero only in the second operand of BEQ and BNE, so here it stays.",
            ),
            Self::KeepsDelaySlot { obstacle } => {
                match obstacle {
                    Obstacle::NoForm => f.write_str("No compact form of this is in use here."),
                    Obstacle::ConstantOutcome { is_taken } => write!(
                        f,
                        "This branch is {} taken, and the compact forms use the bit patterns of such tests for \
                         other branches.",
                        if *is_taken { "always" } else { "never" }
                    ),
                }?;
                f.write_str(" It keeps its delay slot, with a no-op in it.")
            }
            Self::Bundled => {
                f.write_str("Branches now carry their delay slots, so liveness is no longer tracked.")
            }
        }
    }
}
