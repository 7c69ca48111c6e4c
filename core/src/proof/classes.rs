//! The class of each virtual register.

use rustc_hash::FxHashMap;

use super::program::Interner;
use crate::mir::{Function, Operand, yaml};

#[derive(Default)]
pub struct Classes {
    by_register: FxHashMap<Box<str>, u32>,
    names: Interner,
}

impl Classes {
    /// From `registers:`, or else from the first operand that states it.
    pub fn of(function: &Function) -> Self {
        let mut classes = Classes::default();
        let mut code = function.instructions().filter(|(_, it)| it.has_virtual_register()).peekable();
        if code.peek().is_none() {
            return classes;
        }
        for item in yaml::items(function.properties().raw("registers").unwrap_or_default()) {
            if let (Some(name), Some(class)) = (yaml::get(item, "id"), yaml::get(item, "class")) {
                classes.add(yaml::scalar(name), yaml::scalar(class));
            }
        }
        for (_, instruction) in code {
            for register in instruction.definitions().filter_map(|operand| operand.virtual_register()) {
                if let Some(class) = register.class {
                    classes.add(register.name, class);
                }
            }
        }
        classes
    }

    fn add(&mut self, register: &str, class: &str) {
        if class != "_" && !self.by_register.contains_key(register) {
            self.by_register.insert(register.into(), self.names.intern(class));
        }
    }

    /// Whether the function has no virtual registers.
    pub fn is_empty(&self) -> bool {
        self.by_register.is_empty()
    }

    pub fn get<'a>(&'a self, operand: &Operand<'a>) -> Option<&'a str> {
        let register = operand.virtual_register()?;
        self.by_register.get(register.name).map(|&class| self.names.get(class)).or(register.class)
    }
}
