//! Why a decision was made.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

/// Each target has an enum of reasons. Its `Serialize` gives the data, and its `Display` is the
/// one place that turns the data into a sentence.
#[derive(Clone)]
pub struct Reason(Arc<dyn Explanation>);

trait Explanation: erased_serde::Serialize + fmt::Display + Send + Sync {}

impl<T: Serialize + fmt::Display + Send + Sync> Explanation for T {}

impl Reason {
    pub fn new(reason: impl Serialize + fmt::Display + Send + Sync + 'static) -> Self {
        Self(Arc::new(reason))
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        erased_serde::serialize(&*self.0, serializer)
    }
}
