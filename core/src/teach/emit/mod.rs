//! Turns allocated code into MIR: blocks, live-in lists, and moves in a safe order. The
//! instructions themselves come from the [`Backend`].

mod masks;

use super::program::{Operation, SourceFunction};
use crate::backend::{Backend, BodyText, FunctionFacts, Location, MachineOperation, Signature};
use crate::mir::BlockId;
use crate::regalloc::{
    Offers, StatementFlow, StatementKind, Term, ValueClass, ValueHome, ValueKind, VariableId, VariableSet,
    WorkingCode,
};
use crate::words::join;

/// One of a set of copies that happen at once.
#[derive(Clone, Copy)]
struct PendingMove {
    to: Location,
    from: Location,
    kind: ValueKind,
}

pub(super) struct MirWriter<'a> {
    pub backend: &'a dyn Backend,
    pub signatures: &'a [Signature],
    pub source: &'a SourceFunction,
    pub offers: &'a Offers,
    pub facts: &'a FunctionFacts<'a>,
    pub code: &'a WorkingCode,
    pub flow: StatementFlow,
}

impl MirWriter<'_> {
    /// Appends the function's YAML document, and returns the source line of each instruction.
    pub fn document(&self, text: &mut String) -> Vec<u32> {
        *text += &format!("---\nname: '{}'\ntracksRegLiveness: true\n", self.facts.signature.name);
        *text += &self.backend.properties(self.facts);
        *text += if self.facts.slots.is_empty() { "stack: []\n" } else { "stack:\n" };
        for (id, slot) in self.facts.slots.iter().enumerate() {
            *text += &format!("  - {{ id: {id}, type: spill-slot, {} }}\n", self.backend.slot(slot));
        }
        let body = self.body();
        text.extend(["body: |\n", &body.text, "...\n"]);
        body.lines
    }

    fn body(&self) -> BodyText {
        if self.facts.diverges {
            return self.masked_body();
        }
        let live_in = self.flow.live_in(self.code, &|value| !self.code.in_slot(value));
        let mut body = BodyText::default();
        for (block, statements) in self.flow.blocks.iter().enumerate() {
            let mut successors: Vec<usize> =
                self.flow.successors(statements.end - 1).map(|next| self.flow.block_of(next)).collect();
            successors.dedup();
            body.text += &self.block_header(block, &successors, &live_in[block]);
            for index in statements.clone() {
                body.line = self.code.statements[index].line;
                self.statement(&mut body, index);
            }
        }
        body
    }

    fn block_header(&self, block: usize, successors: &[usize], live_in: &VariableSet) -> String {
        let places: Vec<(Location, VariableId)> = if block == 0
            && let Operation::Enter(inputs) = self.source.operation_of(&self.code.statements[0])
        {
            inputs.iter().map(|&(value, input)| (self.backend.input(self.facts, input), value)).collect()
        } else {
            live_in.iter().map(|value| (self.home(value), value)).collect()
        };
        let mut live: Vec<String> =
            self.backend.also_live(self.facts, block == 0).iter().map(|&name| name.to_owned()).collect();
        for (location, value) in places {
            if let Location::Register(class, number) = location {
                let name = self.backend.spell(class, number, self.code.variable(value).kind);
                if !live.contains(&name) {
                    live.push(name);
                }
            }
        }
        let mut header = format!("{}  bb.{block}:\n", if block == 0 { "" } else { "\n" });
        if !successors.is_empty() {
            header += &format!("    successors: {}\n", join(successors, |block| format!("%bb.{block}")));
        }
        if !live.is_empty() {
            header += &format!("    liveins: {}\n", live.join(", "));
        }
        header + "\n"
    }

    fn statement(&self, body: &mut BodyText, index: usize) {
        let select = |body: &mut BodyText, instruction| self.backend.select(self.facts, body, instruction);
        let assign =
            |to: VariableId, from| PendingMove { to: self.home(to), from, kind: self.code.variable(to).kind };
        let at = |operand| self.location(operand);
        let (statement, flow) = (&self.code.statements[index], &self.flow);
        if statement.kind == StatementKind::ParallelCopy {
            return self.moves(body, statement.copies().map(|(to, from)| assign(to, at(from))).collect());
        }
        let block = BlockId(flow.target(index).map_or(0, |target| flow.block_of(target)) as u32);
        let instruction = match self.source.operation_of(statement) {
            Operation::Enter(inputs) => {
                select(body, MachineOperation::Enter);
                let input = |&(to, input): &_| assign(to, self.backend.input(self.facts, input));
                return self.moves(body, inputs.iter().map(input).collect());
            }
            Operation::Call { to, callee, arguments } => {
                self.call(body, &self.signatures[callee.index()], &arguments);
                return self.moves(body, to.iter().map(|&to| assign(to, self.backend.result())).collect());
            }
            Operation::Label(_) => return,
            Operation::Copy { to, from } if self.home(to) == at(from) => return,
            Operation::Copy { to, from } => MachineOperation::Move {
                to: self.home(to),
                from: at(from),
                kind: self.code.variable(to).kind,
            },
            Operation::Binary { to, operator, left, right, .. } => {
                MachineOperation::Binary { to: self.home(to), operator, left: at(left), right: at(right) }
            }
            Operation::Load { to, array, index } => {
                MachineOperation::Load { to: self.home(to), array: self.home(array), index: at(index) }
            }
            Operation::Store { array, index, value } => {
                MachineOperation::Store { array: self.home(array), index: at(index), value: at(value) }
            }
            Operation::LoadWord { to, address, offset } => {
                MachineOperation::LoadWord { to: self.home(to), address: at(address), offset }
            }
            Operation::StoreWord { address, offset, value } => {
                MachineOperation::StoreWord { address: at(address), offset, value: at(value) }
            }
            // LLVM does not allow both edges of a branch to lead to the same block.
            Operation::Branch { .. } if block.0 as usize == flow.block_of(index + 1) => return,
            Operation::Branch { comparison, left, right, .. } => {
                MachineOperation::Branch { comparison, left: at(left), right: at(right), block }
            }
            Operation::Jump(_) => MachineOperation::Jump { block },
            Operation::Return { result, live_out } => {
                let live_out: Vec<Location> = live_out.into_iter().map(at).collect();
                return self.backend.select(
                    self.facts,
                    body,
                    MachineOperation::Return(result.map(at), &live_out),
                );
            }
        };
        select(body, instruction);
    }

    fn call(&self, body: &mut BodyText, callee: &Signature, arguments: &[Term]) {
        self.backend.select(self.facts, body, MachineOperation::PrepareCall(callee));
        let mut moves = Vec::new();
        for (position, (&argument, parameter)) in arguments.iter().zip(&callee.parameters).enumerate() {
            let (to, from) = (self.backend.argument(position), self.location(argument));
            moves.push(PendingMove { to, from, kind: parameter.kind });
        }
        self.moves(body, moves);
        let offer = self.offers.of(ValueClass::Scalar);
        let overwritten = [&offer.numbers[..offer.volatile], &offer.numbers[offer.count()..]].concat();
        self.backend.select(self.facts, body, MachineOperation::Call(callee, &overwritten));
    }

    /// Writes a location only once nothing is left to read it. When every move waits for another
    /// they form cycles of registers, and the scratch register opens one.
    fn moves(&self, body: &mut BodyText, mut moves: Vec<PendingMove>) {
        moves.retain(|next| next.to != next.from);
        while let Some(&first) = moves.first() {
            let ready = moves.iter().position(|next| moves.iter().all(|other| other.from != next.to));
            let PendingMove { to, from, kind } = if let Some(position) = ready {
                moves.remove(position)
            } else {
                let class =
                    if let Location::Register(class, _) = first.from { class } else { ValueClass::Scalar };
                moves[0].from = Location::Register(class, self.backend.registers(class).scratch);
                PendingMove { to: moves[0].from, ..first }
            };
            self.backend.select(self.facts, body, MachineOperation::Move { to, from, kind });
        }
    }

    fn location(&self, operand: Term) -> Location {
        match operand {
            Term::Value(value) => self.home(value),
            Term::Constant(constant) => Location::Constant(constant),
        }
    }

    fn home(&self, value: VariableId) -> Location {
        let variable = self.code.variable(value);
        match variable.home.expect("allocation gives a home to every value that the code mentions") {
            ValueHome::Register(register) => Location::Register(register.class, self.offers.number(register)),
            ValueHome::Slot(slot) => Location::Slot(variable.class, slot),
        }
    }
}
