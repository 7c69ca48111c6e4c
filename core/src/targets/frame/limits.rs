//! Refuses frames that are too large, or follow rules that a target does not implement.

use crate::mir::Function;
use crate::targets::Config;
use crate::{Error, Result};

/// No frame, offset or call area may be larger.
pub const MAX_BYTES: i64 = 1 << 31;

/// Rows of what to look for, and the feature that it gives away.
type FeatureSigns = &'static [(&'static str, &'static str)];

pub struct Refusals {
    /// Parts of the triple.
    pub systems: FeatureSigns,
    /// Words in the function's IR header or its attributes.
    pub keywords: FeatureSigns,
    /// String attributes. Each is harmless with a value such as `none`.
    pub attributes: FeatureSigns,
    /// Flags of the machine function.
    pub properties: FeatureSigns,
}

impl Refusals {
    /// The first feature that the function uses, with what gave it away.
    pub fn find(&self, function: &Function, config: &Config) -> Option<String> {
        let first = |signs: FeatureSigns, applies: &dyn Fn(&str) -> bool| {
            signs.iter().find(|(key, _)| applies(key)).map(|(key, feature)| format!("{feature} (`{key}`)"))
        };
        let is_on =
            |value: Option<&str>| value.is_some_and(|value| !["none", "skip", "false", "0"].contains(&value));
        first(self.systems, &|system| config.triple.value.contains(system))
            .or_else(|| first(self.keywords, &|word| config.definition.has(word)))
            .or_else(|| first(self.attributes, &|key| is_on(config.definition.attribute(key))))
            .or_else(|| first(self.properties, &|path| function.properties().flag(path)))
    }
}

pub fn check_size(function: &Function) -> Result<()> {
    let (mut total, mut farthest) =
        (0, function.properties().number("frameInfo.localFrameSize").unwrap_or(0));
    for object in function.frame().objects() {
        total = (total + object.size + object.alignment).min(MAX_BYTES + 1);
        farthest = farthest.max(object.offset.abs()).max(object.local_offset.unwrap_or(0).abs());
    }
    bounded(total.max(farthest), function.line()).map(drop)
}

pub fn bounded(bytes: i64, line: u32) -> Result<i64> {
    if (-MAX_BYTES..=MAX_BYTES).contains(&bytes) {
        Ok(bytes)
    } else {
        Err(Error::limit(line, "this frame or offset is over the limit of 2 GiB"))
    }
}
