//! Turns allocated code into MIR: blocks, live-in lists, and moves in a safe order. The
//! instructions themselves come from the [`Backend`].

use super::backend::{Backend, Body, Frame, Location, Selected};
use super::code::{Class, Code, Home, Kind, Operand, Operation, Program, Value, join};
use super::liveness::Flow;
use super::registers::Banks;
use crate::flow::BitSet;

/// One of a set of copies that happen at once.
#[derive(Clone, Copy)]
struct Move {
    to: Location,
    from: Location,
    kind: Kind,
}

pub(super) struct Emitter<'a> {
    pub backend: &'a dyn Backend,
    pub program: &'a Program,
    pub banks: &'a Banks,
    pub frame: &'a Frame<'a>,
    pub code: &'a Code,
    pub flow: Flow,
}

impl Emitter<'_> {
    /// Appends the function's YAML document, and returns the source line of each instruction.
    pub fn document(&self, text: &mut String) -> Vec<u32> {
        *text += &format!("---\nname: '{}'\ntracksRegLiveness: true\n", self.frame.signature.name);
        *text += &self.backend.properties(self.frame);
        *text += if self.frame.slots.is_empty() { "stack: []\n" } else { "stack:\n" };
        for (id, slot) in self.frame.slots.iter().enumerate() {
            *text += &format!("  - {{ id: {id}, type: spill-slot, {} }}\n", self.backend.slot(slot));
        }
        let body = self.body();
        text.extend(["body: |\n", &body.text, "...\n"]);
        body.lines
    }

    fn body(&self) -> Body {
        let live_in = self.flow.live_in(self.code, &|value| !self.code.in_slot(value));
        let mut body = Body::default();
        for (block, statements) in self.flow.blocks.iter().enumerate() {
            body.text += &self.block_header(block, &live_in[block]);
            for index in statements.clone() {
                body.line = self.code.statements[index].line;
                self.statement(&mut body, index);
            }
        }
        body
    }

    fn block_header(&self, block: usize, live_in: &BitSet) -> String {
        let flow = &self.flow;
        let (first, last) = (flow.blocks[block].start, flow.blocks[block].end - 1);
        let mut successors: Vec<usize> = flow.successors(last).map(|next| flow.block_of(next)).collect();
        successors.dedup();
        let places: Vec<(Location, Value)> = match &self.code.statements[first].operation {
            Operation::Enter(inputs) => {
                inputs.iter().map(|&(value, input)| (self.backend.input(self.frame, input), value)).collect()
            }
            _ => live_in.iter().map(Value).map(|value| (self.home(value), value)).collect(),
        };
        let mut live: Vec<String> =
            self.backend.also_live(self.frame, first == 0).iter().map(|&name| name.to_owned()).collect();
        for (location, value) in places {
            if let Location::Register(class, number) = location {
                let name = self.backend.spell(class, number, self.code.variable(value).kind);
                live.extend((!live.contains(&name)).then_some(name));
            }
        }
        let mut header = format!("{}  bb.{block}:\n", if first == 0 { "" } else { "\n" });
        if !successors.is_empty() {
            header += &format!("    successors: {}\n", join(&successors, |block| format!("%bb.{block}")));
        }
        if !live.is_empty() {
            header += &format!("    liveins: {}\n", live.join(", "));
        }
        header + "\n"
    }

    fn statement(&self, body: &mut Body, index: usize) {
        let select = |body: &mut Body, instruction| self.backend.select(self.frame, body, instruction);
        let assign = |to: Value, from| Move { to: self.home(to), from, kind: self.code.variable(to).kind };
        let at = |operand| self.location(operand);
        let flow = &self.flow;
        let block = flow.target(index).map_or(0, |target| flow.block_of(target));
        match self.code.statements[index].operation {
            Operation::Enter(ref inputs) => {
                select(body, Selected::Enter);
                self.moves(
                    body,
                    inputs
                        .iter()
                        .map(|&(to, input)| assign(to, self.backend.input(self.frame, input)))
                        .collect(),
                );
            }
            Operation::Label(_) => {}
            Operation::Copy { to, from } => {
                let Move { to, from, kind } = assign(to, at(from));
                if to != from {
                    select(body, Selected::Move { to, from, kind });
                }
            }
            Operation::Shuffle(ref copies) => {
                self.moves(body, copies.iter().map(|&(to, from)| assign(to, at(from))).collect())
            }
            Operation::Binary { to, operator, left, right } => {
                select(
                    body,
                    Selected::Binary { to: self.home(to), operator, left: at(left), right: at(right) },
                );
            }
            Operation::Load { to, array, index } => {
                select(body, Selected::Load { to: self.home(to), array: self.home(array), index: at(index) });
            }
            Operation::Store { array, index, value } => {
                select(body, Selected::Store { array: self.home(array), index: at(index), value: at(value) });
            }
            Operation::Call { to, callee, ref arguments } => {
                let signature = self.program.signature(callee);
                select(body, Selected::PrepareCall(signature));
                let moves = arguments.iter().zip(&signature.parameters).enumerate().map(
                    |(position, (from, parameter))| Move {
                        to: self.backend.argument(position),
                        from: at(*from),
                        kind: parameter.kind,
                    },
                );
                self.moves(body, moves.collect());
                select(body, Selected::Call(signature));
                self.moves(body, to.iter().map(|&to| assign(to, self.backend.result())).collect());
            }
            // LLVM does not allow both edges of a branch to lead to the same block.
            Operation::Branch { .. } if block == flow.block_of(index + 1) => {}
            Operation::Branch { comparison, left, right, .. } => {
                select(body, Selected::Branch { comparison, left: at(left), right: at(right), block });
            }
            Operation::Jump(_) => select(body, Selected::Jump { block }),
            Operation::Return(result) => select(body, Selected::Return(result.map(at))),
        }
    }

    /// Writes a location only once nothing is left to read it. When every move waits for another
    /// they form cycles of registers, and the scratch register opens one.
    fn moves(&self, body: &mut Body, mut moves: Vec<Move>) {
        moves.retain(|next| next.to != next.from);
        while let Some(&first) = moves.first() {
            let ready = moves.iter().position(|next| moves.iter().all(|other| other.from != next.to));
            let Move { to, from, kind } = if let Some(position) = ready {
                moves.remove(position)
            } else {
                let class = if let Location::Register(class, _) = first.from { class } else { Class::Scalar };
                moves[0].from = Location::Register(class, self.backend.registers(class).scratch);
                Move { to: moves[0].from, ..first }
            };
            self.backend.select(self.frame, body, Selected::Move { to, from, kind });
        }
    }

    fn location(&self, operand: Operand) -> Location {
        match operand {
            Operand::Value(value) => self.home(value),
            Operand::Constant(constant) => Location::Constant(constant),
        }
    }

    fn home(&self, value: Value) -> Location {
        let variable = self.code.variable(value);
        match variable.home.expect("allocation gives a home to every value that the code mentions") {
            Home::Register(register) => Location::Register(
                register.class,
                self.banks.of(register.class).numbers[usize::from(register.index)],
            ),
            Home::Slot(number) => Location::Slot(variable.class, number),
        }
    }
}
