//! Decisions as data: the form that the package returns and an exported trace stores.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Cause, Change, Decision, Reason};

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(concrete(R = (), C = Vec<Change>)))]
pub(super) struct DecisionData<R, C> {
    cause: Cause,
    /// Its fields depend on its `kind`, and may change.
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    reason: R,
    sentence: String,
    changes: C,
}

/// A reason read back, which needs no knowledge of the target that gave it.
#[derive(Serialize)]
#[serde(transparent)]
struct RecordedReason {
    data: serde_json::Value,
    #[serde(skip)]
    sentence: String,
}

impl fmt::Display for RecordedReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence)
    }
}

impl Serialize for Decision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sentence = self.reason.to_string();
        DecisionData { cause: self.cause, reason: &self.reason, sentence, changes: &self.changes }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Decision {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let DecisionData::<_, Vec<Change>> { cause, reason, sentence, changes } =
            DecisionData::deserialize(deserializer)?;
        Ok(Self { cause, reason: Reason::new(RecordedReason { data: reason, sentence }), changes })
    }
}
