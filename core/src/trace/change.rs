//! The things that can happen to a function.

use serde::{Deserialize, Serialize};

use crate::mir::{
    BlockId, FrameIndex, Function, Instruction, InstructionId, LiveIn, Position, StackObject, Successor, Text,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Change {
    Inserted {
        id: InstructionId,
        position: Position,
        #[cfg_attr(feature = "typescript", ts(as = "String"))]
        instruction: Instruction,
    },
    Removed {
        id: InstructionId,
    },
    Rewritten {
        id: InstructionId,
        #[cfg_attr(feature = "typescript", ts(as = "String"))]
        instruction: Instruction,
    },
    /// The instruction joins the bundle of the one before it, or leaves it.
    Bundled {
        id: InstructionId,
        bundled: bool,
    },
    /// Part or all of a slot now lives in `place`.
    Placed {
        frame_index: FrameIndex,
        place: Place,
    },
    RegisterScavenged {
        #[cfg_attr(feature = "typescript", ts(as = "String"))]
        register: Text,
    },
    /// The slot keeps a register for the caller, and is no spill.
    CalleeSave {
        frame_index: FrameIndex,
        #[cfg_attr(feature = "typescript", ts(as = "String"))]
        register: Text,
    },
    /// A stack object was created or redefined.
    ObjectSet {
        object: Box<StackObject>,
    },
    ObjectRemoved {
        frame_index: FrameIndex,
    },
    LiveInsSet {
        block: BlockId,
        live_ins: Vec<LiveIn>,
    },
    SuccessorsSet {
        block: BlockId,
        successors: Vec<Successor>,
    },
    BlockInserted {
        block: BlockId,
        #[cfg_attr(feature = "typescript", ts(as = "String"))]
        label: Text,
        before: Option<BlockId>,
    },
    BlockRemoved {
        block: BlockId,
    },
    /// An instruction and all that follow it in its block move to the end of another.
    RestMoved {
        first: InstructionId,
        to: BlockId,
    },
    /// The number and label of every block, in order.
    BlocksRenumbered {
        #[cfg_attr(feature = "typescript", ts(as = "Vec<(BlockId, String)>"))]
        blocks: Vec<(BlockId, Text)>,
    },
    /// `path` is `key` or `key.key`; `value` is YAML on one line.
    PropertySet {
        path: String,
        value: String,
    },
    ItemsAppended {
        section: String,
        items: Vec<String>,
    },
}

/// Where a slot's value is kept. Registers are spelled as operands: `$vgpr3`, `%12`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "in", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Place {
    /// Dword `part` of the slot is in one of the `lanes` lanes of a vector register.
    Lane {
        part: u32,
        #[cfg_attr(feature = "typescript", ts(as = "String"))]
        register: Text,
        lane: u32,
        lanes: u32,
    },
    /// The whole slot is in memory at this offset, which `stack:` now records.
    Memory { offset: i64 },
    /// Part `part` of the slot has a register to itself.
    Register {
        part: u32,
        #[cfg_attr(feature = "typescript", ts(as = "String"))]
        register: Text,
    },
}

impl Change {
    /// The instruction that it inserts, rewrites or removes.
    pub fn instruction(&self) -> Option<InstructionId> {
        match self {
            Self::Inserted { id, .. } | Self::Removed { id } | Self::Rewritten { id, .. } => Some(*id),
            _ => None,
        }
    }

    pub(super) fn apply(&self, function: &mut Function) -> Option<()> {
        match self {
            Self::Inserted { id, position, instruction } => {
                function.insert(*position, instruction.clone()).filter(|inserted| inserted == id)?;
            }
            Self::Removed { id } => function.remove(*id)?,
            Self::Rewritten { id, instruction } => function.rewrite(*id, instruction.clone())?,
            Self::Bundled { id, bundled } => function.set_bundled(*id, *bundled)?,
            Self::Placed { frame_index, place: Place::Memory { offset } } => {
                function.set_offset(*frame_index, *offset)?
            }
            Self::Placed { .. } | Self::RegisterScavenged { .. } | Self::CalleeSave { .. } => {}
            Self::ObjectSet { object } => function.set_object(StackObject::clone(object)),
            Self::ObjectRemoved { frame_index } => function.remove_object(*frame_index)?,
            Self::LiveInsSet { block, live_ins } => function.set_live_ins(*block, live_ins.clone())?,
            Self::SuccessorsSet { block, successors } => {
                function.set_successors(*block, Some(successors.clone()))?
            }
            Self::BlockInserted { block, label, before } => {
                function.insert_block(*block, label.clone(), *before)?
            }
            Self::BlockRemoved { block } => function.remove_block(*block)?,
            Self::RestMoved { first, to } => function.move_rest(*first, *to)?,
            Self::BlocksRenumbered { blocks } => function.renumber_blocks(blocks)?,
            Self::PropertySet { path, value } => function.set_property(path, value),
            Self::ItemsAppended { section, items } => function.append_items(section, items),
        }
        Some(())
    }
}
