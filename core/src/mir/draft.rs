//! An instruction taken apart, to build a new one or to change a few operands of an old one.

use std::fmt;

use super::Instruction;

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub definitions: Vec<String>,
    /// Each word followed by a space, as [`Instruction::flags`] gives them.
    pub flags: String,
    pub opcode: String,
    /// The operands right of the opcode.
    pub arguments: Vec<String>,
    pub annotations: Vec<String>,
    pub memory_operands: Vec<String>,
}

impl Draft {
    pub fn set(&mut self, argument: usize, operand: impl fmt::Display) {
        self.arguments[argument] = operand.to_string();
    }
}

impl From<&Instruction> for Draft {
    fn from(instruction: &Instruction) -> Self {
        Self {
            definitions: instruction.definitions().map(|operand| operand.text.to_owned()).collect(),
            flags: instruction.flags().to_owned(),
            opcode: instruction.opcode().to_owned(),
            arguments: instruction.arguments().map(|operand| operand.text.to_owned()).collect(),
            annotations: instruction.annotations().map(str::to_owned).collect(),
            memory_operands: instruction.memory_operands().map(str::to_owned).collect(),
        }
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.definitions.is_empty() {
            write!(f, "{} = ", self.definitions.join(", "))?;
        }
        write!(f, "{}{}", self.flags, self.opcode)?;
        for (position, item) in self.arguments.iter().chain(&self.annotations).enumerate() {
            f.write_str(if position == 0 { " " } else { ", " })?;
            f.write_str(item)?;
        }
        if !self.memory_operands.is_empty() {
            write!(f, " :: {}", self.memory_operands.join(", "))?;
        }
        Ok(())
    }
}
