//! What happens between statements: where paths meet, and before a loop.

use std::cmp::Reverse;

use super::NextUseWalk;
use crate::regalloc::code::copy_operands;
use crate::regalloc::rounds::AllocatorInput;
use crate::regalloc::steps::{Eviction, Resident, StepEvent};
use crate::regalloc::{
    LabelId, SourcePoint, StatementKind, StatementOperands, ValueClass, ValueHome, VariableId, VariableSet,
    WorkingStatement,
};

impl NextUseWalk<'_, '_> {
    /// Code for a taken branch cannot go before the branch, so it gets a block of its own.
    pub(super) fn branch(&mut self, label: &mut LabelId, target: usize, detours: &mut Vec<WorkingStatement>) {
        let (table, start) = (self.table.clone(), self.output.statements.len());
        self.origin = SourcePoint::Taken(self.at);
        self.leave_for(target);
        if self.output.statements.len() > start {
            let line = self.input.code.statements[self.at].line;
            let detour = self.output.add_label(format!("{}.{line}", self.input.code.labels[label.index()]));
            self.emit(StatementKind::Jump(*label), StatementOperands::new());
            *label = detour;
            let kind = StatementKind::Label(detour);
            detours.push(WorkingStatement {
                kind,
                operands: StatementOperands::new(),
                line,
                origin: self.origin,
            });
            detours.extend(self.output.statements.drain(start..));
        }
        (self.table, self.origin) = (table, SourcePoint::With(self.at));
    }

    pub(super) fn leave_for(&mut self, next: usize) {
        let liveness = self.input.liveness;
        self.table.retain(|entry| liveness.is_live_in(next, entry.value));
        match self.expected[next].clone() {
            Some(expected) => self.reconcile(next, expected),
            None => {
                self.prepare_for_loop(next);
                self.expected[next] = Some(self.table.clone());
            }
        }
    }

    /// Moves spill code that would run on every turn of a loop to before it.
    fn prepare_for_loop(&mut self, header: usize) {
        let AllocatorInput { code, liveness, offers, nest, .. } = self.input;
        let body = nest.body(header);
        if body.is_empty() {
            return;
        }
        let (mut read, mut written, mut has_calls) = (VariableSet::default(), VariableSet::default(), false);
        for statement in body.iter().map(|&index| &code.statements[index]) {
            for value in statement.reads() {
                read.insert(value);
            }
            for value in statement.writes() {
                written.insert(value);
            }
            has_calls |= statement.is_call();
        }
        for class in ValueClass::ALL {
            let pressure = body.iter().map(|&index| liveness.pressure(code, index, class)).max().unwrap_or(0);
            let mut out_already = liveness.of_class(liveness.live_in(header), class).without(&read);
            self.table.iter().for_each(|entry| out_already.remove(entry.value));
            let mut excess = pressure.saturating_sub(offers.of(class).numbers.len() + out_already.len());

            let mut entries: Vec<Resident> =
                self.table.iter().copied().filter(|entry| entry.register.class == class).collect();
            entries.sort_by_key(|entry| Reverse(self.distances.at(header, false, entry.value)));
            for entry in entries {
                let threatened = excess > 0 || has_calls && offers.is_volatile(entry.register);
                let written = written.contains(entry.value);
                if threatened && !written && !read.contains(entry.value) {
                    excess = excess.saturating_sub(1);
                    self.evict(entry.value, Eviction::IdleInLoop);
                } else if written {
                    self.set_dirty(entry.value, self.input.constant(entry.value).is_none());
                } else if threatened && entry.dirty && self.is_evicted_in(body, entry.value) {
                    self.store(entry);
                    self.set_dirty(entry.value, false);
                    self.record(StepEvent::Clean { value: code.name(entry.value) });
                }
            }
        }
    }

    fn is_evicted_in(&self, body: &[usize], value: VariableId) -> bool {
        self.evictions
            .is_none_or(|evictions| evictions[value.index()].iter().any(|at| body.binary_search(at).is_ok()))
    }

    fn reconcile(&mut self, next: usize, expected: Vec<Resident>) {
        let code = self.input.code;
        let (mut stores, mut moves, mut reloads) = (Vec::new(), Vec::new(), Vec::new());
        let mut copies = StatementOperands::new();
        for entry in self.table.clone() {
            let wanted = expected.iter().find(|wanted| wanted.value == entry.value);
            if entry.dirty && wanted.is_none_or(|wanted| !wanted.dirty) {
                self.store(entry);
                stores.push(code.name(entry.value));
            }
            if let Some(wanted) = wanted.filter(|wanted| wanted.register != entry.register) {
                let to = self.copy_of(entry.value, ValueHome::Register(wanted.register));
                copies.extend(copy_operands(to, self.operand(entry.value)));
                moves.push(code.name(entry.value));
            }
        }
        if !copies.is_empty() {
            self.emit(StatementKind::ParallelCopy, copies);
        }
        for wanted in &expected {
            if self.entry(wanted.value).is_none() {
                self.reload(wanted.value, wanted.register);
                reloads.push(code.name(wanted.value));
            }
        }
        self.table = expected;
        if let StatementKind::Label(label) = code.statements[next].kind
            && stores.len() + moves.len() + reloads.len() > 0
        {
            let label = code.labels[label.index()].clone();
            self.record(StepEvent::Reconcile { label, stores, moves, reloads });
        }
    }
}
