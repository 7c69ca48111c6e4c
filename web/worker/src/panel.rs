//! What the dock can show, and under which of its tabs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Panel {
    Life,
    Registers,
    Storage,
    Costs,
    Oddities,
    Metadata,
    Functions,
    Changes,
    LoopChanges,
    VariableChanges,
    Pressure,
    Flow,
    Proof,
    Execution,
    Strategies,
    Allocator,
    Liveness,
    Rewritten,
    Run,
}

impl Panel {
    /// Links and lessons have these names.
    const NAMES: [(Self, &str); 19] = [
        (Self::Life, "Life"),
        (Self::Registers, "Registers"),
        (Self::Storage, "Storage"),
        (Self::Costs, "Costs"),
        (Self::Oddities, "Oddities"),
        (Self::Metadata, "Metadata"),
        (Self::Functions, "Functions"),
        (Self::Changes, "Changes"),
        (Self::LoopChanges, "LoopChanges"),
        (Self::VariableChanges, "VariableChanges"),
        (Self::Pressure, "Pressure"),
        (Self::Flow, "Flow"),
        (Self::Proof, "Proof"),
        (Self::Execution, "Execution"),
        (Self::Strategies, "Strategies"),
        (Self::Allocator, "Allocator"),
        (Self::Liveness, "Liveness"),
        (Self::Rewritten, "Rewritten"),
        (Self::Run, "Run"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, other)| *other == name).map(|&(panel, _)| panel)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// The panel that its tab is named after.
    pub fn tab(self) -> Self {
        match self {
            Self::Life | Self::Registers => Self::Storage,
            Self::Oddities
            | Self::Metadata
            | Self::Functions
            | Self::Changes
            | Self::LoopChanges
            | Self::VariableChanges => Self::Costs,
            Self::Execution | Self::Strategies => Self::Proof,
            Self::Liveness | Self::Rewritten => Self::Allocator,
            other => other,
        }
    }

    /// Its name among the other panels of its tab.
    pub fn label(self) -> &'static str {
        match self {
            Self::Storage => "Frame",
            Self::Costs => "Loops and slots",
            Self::LoopChanges => "By loop",
            Self::VariableChanges => "By variable",
            Self::Proof => "Findings",
            Self::Allocator => "Steps",
            other => other.name(),
        }
    }
}
