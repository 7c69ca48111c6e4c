//! How a figure is known. One that is not has no value to take by mistake.

use serde::{Deserialize, Serialize, Serializer};

/// It is serialized as its value, or as null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "T | null", bound = "T: ts_rs::TS"))]
pub enum Known<T> {
    /// The input says so.
    Stated(T),
    /// A run of the program showed it.
    Measured(T),
    /// We worked it out.
    Inferred(T),
    #[default]
    Unknown,
}

/// From the firmest to the weakest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Basis {
    #[default]
    Stated,
    Measured,
    Inferred,
    Unknown,
}

impl Basis {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stated => "stated",
            Self::Measured => "measured",
            Self::Inferred => "inferred",
            Self::Unknown => "unknown",
        }
    }

    pub fn of<T>(self, value: T) -> Known<T> {
        match self {
            Self::Stated => Known::Stated(value),
            Self::Measured => Known::Measured(value),
            Self::Inferred => Known::Inferred(value),
            Self::Unknown => Known::Unknown,
        }
    }
}

impl<T> Known<T> {
    pub fn basis(&self) -> Basis {
        match self {
            Self::Stated(_) => Basis::Stated,
            Self::Measured(_) => Basis::Measured,
            Self::Inferred(_) => Basis::Inferred,
            Self::Unknown => Basis::Unknown,
        }
    }

    pub fn get(&self) -> Option<&T> {
        match self {
            Self::Stated(value) | Self::Measured(value) | Self::Inferred(value) => Some(value),
            Self::Unknown => None,
        }
    }

    pub fn map<U>(&self, change: impl FnOnce(&T) -> U) -> Known<U> {
        self.get().map_or(Known::Unknown, |value| self.basis().of(change(value)))
    }
}

impl<T: Copy> Known<T> {
    pub fn value(self) -> Option<T> {
        self.get().copied()
    }

    /// The result is known no better than the weaker of the two.
    pub fn combine<U>(self, other: Self, join: impl FnOnce(T, T) -> U) -> Known<U> {
        match (self.value(), other.value()) {
            (Some(left), Some(right)) => self.basis().max(other.basis()).of(join(left, right)),
            _ => Known::Unknown,
        }
    }
}

impl<T: Serialize> Serialize for Known<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}
