//! The control-flow graph.

use crate::mir::{Block, Function, Instruction, Position};

/// What an instruction does to the flow of control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Continues,
    /// Belongs with the branches at a block's end, and may fall through.
    Terminator,
    /// Never falls through.
    Jump,
    /// A return, a tail call, or the end of the program.
    Return,
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// The blocks that the entry reaches, each before its successors except along back edges.
    pub reverse_postorder: Vec<usize>,
}

impl Control {
    /// Goes by the opcode's name, for a target that spillscope does not know.
    pub fn guess(instruction: &Instruction) -> Self {
        let opcode = instruction.opcode();
        if ["RET", "Ret", "TAIL"].iter().any(|word| opcode.contains(word)) {
            Self::Return
        } else if opcode.starts_with("JMP")
            || matches!(opcode, "B" | "BR" | "G_BR" | "PseudoBR" | "PseudoBRIND")
        {
            Self::Jump
        } else if instruction.names_block() && !instruction.is_phi() {
            Self::Terminator
        } else {
            Self::Continues
        }
    }
}

impl Graph {
    pub fn compute(function: &Function, control: &dyn Fn(&Instruction) -> Control) -> Self {
        let successors = (0..function.blocks().len()).map(|at| Self::successors_of(function, at, control));
        Self::from_successors(successors.collect())
    }

    /// Without a `successors:` line, a block's successors are those that its code names, and the next if it falls through.
    pub fn successors_of(
        function: &Function,
        at: usize,
        control: &dyn Fn(&Instruction) -> Control,
    ) -> Vec<usize> {
        let block = &function.blocks()[at];
        let mut found: Vec<usize> = match &block.successors {
            Some(listed) => {
                listed.iter().filter_map(|successor| function.position(successor.block)).collect()
            }
            // A pass log leaves the line out only where there are none.
            None if function.properties().flag("isDump") => Vec::new(),
            None => {
                let code = || function.instructions_in(block).map(|(_, instruction)| instruction);
                let branches =
                    code().filter(|instruction| instruction.names_block() && !instruction.is_phi());
                let named = branches
                    .flat_map(Instruction::arguments)
                    .filter_map(|operand| function.position(operand.block()?));
                // The last unit is one instruction, or a bundle such as a branch with its delay slot.
                let mut falls_through = at + 1 < function.blocks().len();
                for (id, last) in function.instructions_reversed(block).filter(|(_, last)| !last.is_debug()) {
                    falls_through &= matches!(control(last), Control::Continues | Control::Terminator);
                    if !function.is_bundled(id) {
                        break;
                    }
                }
                named.chain(falls_through.then_some(at + 1)).collect()
            }
        };
        let mut seen = rustc_hash::FxHashSet::default();
        found.retain(|&block| seen.insert(block));
        found
    }

    /// Node 0 is the entry.
    pub fn from_successors(successors: Vec<Vec<usize>>) -> Self {
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        let mut seen = vec![false; successors.len()];
        let mut stack = Vec::from_iter(successors.first().map(|targets| (0, targets.iter())));
        let mut order = Vec::with_capacity(successors.len());
        while let Some((block, pending)) = stack.last_mut() {
            seen[*block] = true;
            match pending.find(|&&next| !seen[next]) {
                Some(&next) => stack.push((next, successors[next].iter())),
                None => order.extend(stack.pop().map(|(block, _)| block)),
            }
        }
        order.reverse();
        Self { successors, predecessors, reverse_postorder: order }
    }
}

/// Where code goes that must run last in a block: before its branches or its return.
pub fn first_terminator(
    function: &Function,
    block: &Block,
    control: &dyn Fn(&Instruction) -> Control,
) -> Position {
    let code = function.instructions_reversed(block).filter(|(_, instruction)| !instruction.is_debug());
    let terminators = code.take_while(|(_, instruction)| control(instruction) != Control::Continues);
    terminators.last().map_or(Position::EndOf(block.id), |(id, _)| Position::Before(id))
}
