//! Compares our output with LLVM's, function by function.

use std::collections::HashMap;

use spillscope_core::mir::{Function, Instruction, Module, Operand, OperandKind};

#[derive(Debug, Default)]
pub struct Parity {
    pub functions: usize,
    /// Opcodes and explicit operands agree, debug and CFI instructions aside.
    pub same: usize,
    /// Flags, implicit operands, memory operands, debug and CFI instructions agree too.
    pub identical: usize,
    /// For each function that is not the same, the first instruction that differs.
    pub differences: Vec<String>,
}

impl Parity {
    /// Counts the functions of one file. A function matches if it matches in any of `references`.
    pub fn add(&mut self, case: &str, ours: &str, references: &[&str]) {
        let references: Vec<_> = references.iter().map(|text| functions(text)).collect();
        let ours = functions(ours);
        assert_eq!(ours.len(), references[0].len(), "{case}: functions were lost");
        for (index, function) in ours.iter().enumerate() {
            let matches = |exact| {
                references.iter().any(|each| listing(&each[index], exact) == listing(function, exact))
            };
            self.functions += 1;
            self.identical += usize::from(matches(true));
            if matches(false) {
                self.same += 1;
            } else {
                let [got, want] = [function, &references[0][index]].map(|function| listing(function, false));
                let at = got.iter().zip(&want).take_while(|(got, want)| got == want).count();
                self.differences.push(format!(
                    "{case} {}\n  ours {:?}\n  llvm {:?}",
                    function.name(),
                    got.get(at),
                    want.get(at)
                ));
            }
        }
    }

    /// Prints the counts, and fails unless every function is the same.
    pub fn assert_same(&self) {
        println!("{} functions: {} same, {} identical", self.functions, self.same, self.identical);
        assert!(self.functions > 0 && self.differences.is_empty(), "{}", self.differences.join("\n"));
    }
}

fn functions(text: &str) -> Vec<Function> {
    let module = Module::read(text, 1).expect("a MIR file");
    module.functions().iter().map(|function| function.read().expect("a readable function")).collect()
}

/// A body with its blocks, virtual registers and stack objects numbered by first appearance.
fn listing(function: &Function, exact: bool) -> Vec<String> {
    let mut numbers: HashMap<String, usize> = HashMap::new();
    let mut number = |name: String| {
        let next = numbers.len();
        *numbers.entry(name).or_insert(next)
    };
    let is_code =
        |instruction: &Instruction| !instruction.is_debug() && instruction.opcode() != "CFI_INSTRUCTION";
    let mut lines = Vec::new();
    for block in function.blocks() {
        lines.push("block".to_owned());
        for (_, instruction) in function.instructions_in(block).filter(|(_, each)| exact || is_code(each)) {
            let mut spell = |operand: Operand| {
                let value = match operand.kind {
                    OperandKind::Block(block) => format!("%bb.{:?}", function.position(block)),
                    OperandKind::FrameIndex(index) => format!("%stack.{}", number(index.to_string())),
                    OperandKind::Virtual(each) => {
                        format!("%{}.{:?}", number(each.name.to_owned()), each.sub_register)
                    }
                    OperandKind::Physical(name) => name.to_owned(),
                    _ => operand.value.to_owned(),
                };
                if exact { format!("{:?} {value}", operand.flags) } else { value }
            };
            let operands: Vec<_> =
                instruction.operands().filter(|each| exact || !each.is_implicit()).map(&mut spell).collect();
            let mut line = format!("{} {}", instruction.opcode(), operands.join(", "));
            if exact {
                line.extend([instruction.flags()].into_iter().chain(instruction.annotations()));
                for word in instruction.memory_operands().flat_map(|memory| memory.split([' ', ',', ')'])) {
                    line += &spell(Operand::parse(word));
                }
            }
            lines.push(line);
        }
    }
    lines
}
