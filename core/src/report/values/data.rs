//! The spilled values in the user's terms, as plain data.

use arcstr::ArcStr;
use serde::Serialize;

use crate::mir::FrameIndex;
use crate::report::Site;

/// What one store or reload moves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SpilledValue {
    /// Its names in the source, the most telling first. A value has another in each function that it is passed to.
    #[cfg_attr(feature = "typescript", ts(as = "Vec<String>"))]
    pub variables: Vec<ArcStr>,
    /// The instruction that computed it. Of several, the one in the deepest loop; for an argument, the first.
    pub defined_at: Option<Site>,
    /// For a reload, the first instruction that uses it.
    pub used_at: Option<Site>,
    pub is_argument: bool,
    /// An index into the report's `variables`; `None` for a callee save.
    pub variable: Option<u32>,
}

/// The stores and reloads of one variable or, without a name, of what one line computes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SpilledVariable {
    /// `sum`, `acc[]`, `value from blur.c:19`, `argument in rdi`, `slot 3`.
    #[cfg_attr(feature = "typescript", ts(as = "String"))]
    pub name: ArcStr,
    pub naming: Naming,
    /// The slots in which it waits, costliest first.
    pub slots: Vec<FrameIndex>,
    pub store_instructions: u32,
    pub reload_instructions: u32,
    /// Stores and reloads executed, in the summary's `costUnit`.
    pub cost: f64,
    /// As a slot's. Variables are ranked by it.
    pub weighted_cost: f64,
    pub defined_at: Option<Site>,
    /// Its most frequent access.
    pub hottest: Site,
    /// What keeps it out of a register, if that shows in the input.
    pub constraint: Option<Constraint>,
    /// Where it is made and used, and the constraint, in sentences.
    pub why: String,
}

/// Where a name comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Naming {
    /// The compiler states it.
    DebugInfo,
    /// It is read from the assignment in the source file, at the line and column that computed the value.
    Source,
    /// There is only the line that computed the value, or that uses it.
    Line,
    /// There is only the register in which it was passed.
    Argument,
    /// Nothing is known but the slot.
    Slot,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Constraint {
    pub kind: ConstraintKind,
    /// The most frequent call, or the peak.
    pub site: Site,
    /// How many calls the value is live across.
    pub calls: u32,
    /// Its register class, if pressure is known.
    pub class: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum ConstraintKind {
    /// The value is live across a call, which few registers survive.
    Calls,
    /// More values are live at once than there are registers.
    Peak,
}

/// What matters most about a function's spills.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Headline {
    /// All of it, in sentences.
    pub text: String,
    /// Those that it names, as indices into the report's `variables`.
    pub variables: Vec<u32>,
    /// The loop that it is about, as an index into the report's `blocks`.
    pub loop_header: Option<u32>,
    /// `text` in pieces, each with what it refers to.
    #[serde(skip)]
    pub pieces: Vec<(String, Option<Mention>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    Variable(u32),
    Loop(u32),
    Position(u32),
    Pressure,
}

impl SpilledVariable {
    /// Its name as it stands in a sentence.
    pub fn phrase(&self) -> String {
        match self.naming {
            Naming::DebugInfo | Naming::Source => self.name.to_string(),
            Naming::Line | Naming::Argument => format!("the {}", self.name),
            Naming::Slot => format!("the value in {}", self.name),
        }
    }

    /// Whether it has a name of the program's own, which another build would give it too.
    pub fn is_named(&self) -> bool {
        matches!(self.naming, Naming::DebugInfo | Naming::Source)
    }
}
