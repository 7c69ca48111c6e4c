//! Which values coalescing has made one node.

use super::{VariableId, WorkingCode};

/// By value, the node that it was merged into, or itself.
pub(crate) struct MergedNodes(Vec<VariableId>);

impl MergedNodes {
    pub fn new(code: &WorkingCode) -> Self {
        Self(code.values().collect())
    }

    pub fn merge(&mut self, kept: VariableId, merged: VariableId) {
        self.0[merged] = kept;
    }

    pub fn node(&self, mut value: VariableId) -> VariableId {
        while self.0[value] != value {
            value = self.0[value];
        }
        value
    }
}
