//! The part of a target that serves the checker.

use super::Config;
use crate::mir::Function;
use crate::proof::Model;

pub trait Semantics: Sync {
    /// The model for one pair of functions, or why the pair is beyond it.
    fn model(&self, pair: Pair<'_>) -> Result<Box<dyn Model>, String>;

    /// A feature that is on unless it is switched off, although LLVM's table does not give it to the processor.
    fn default_feature(&self, _config: &Config) -> Option<&'static str> {
        None
    }

    /// Where the processor is only assumed: the others that the before function may be for, as far as
    /// the model tells them apart.
    fn alternatives(&self, _pair: Pair<'_>) -> Vec<Config> {
        Vec::new()
    }
}

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub before: &'a Function,
    pub after: &'a Function,
    pub config: &'a Config,
}

impl Pair<'_> {
    /// Whether no pass can have run in between, to judge by the code and the frame.
    pub fn is_unchanged(&self) -> bool {
        let [before, after] = [self.before, self.after];
        let keys = ["frameInfo.stackSize", "frameInfo.isCalleeSavedInfoValid", "frameInfo.maxCallFrameSize"];
        keys.iter().all(|key| before.properties().text(key) == after.properties().text(key))
            && before.instructions().map(|(_, it)| it).eq(after.instructions().map(|(_, it)| it))
    }

    /// For targets whose frames are not modelled: whether callee-saved registers have been saved by now.
    /// It is an error if that happens between the two functions.
    pub fn is_after_frame(&self) -> Result<bool, String> {
        let [before, after] = [self.before, self.after].map(|function| {
            let properties = function.properties();
            match properties.text("frameInfo.isCalleeSavedInfoValid") {
                _ if function.instructions().any(|(_, it)| it.has_frame_index() && !it.is_debug()) => false,
                Some(flag) => flag == "true",
                None => !properties.flag("isDump") || properties.raw("frameInfo.stackSize").is_some(),
            }
        });
        if after && !before {
            Err("The checker does not know this target's frames.".to_owned())
        } else {
            Ok(before)
        }
    }

    /// Whether an option or the RUN line asks for this pass.
    pub fn names_pass(&self, name: &str) -> bool {
        let passes = || self.config.passes(self.before).unwrap_or_default();
        self.config.names_passes() && passes().iter().any(|pass| pass.name == name)
    }
}
