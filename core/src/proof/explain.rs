//! Sentences for faults, and the instructions to blame.

use super::compare::Comparer;
use super::execution::Execution;
use super::model::Side;
use super::names::bytes_name;
use super::op::Op;
use super::program::Program;
use super::record::{ComparisonRole, FaultKind, JournalEntry, MachineFault};
use super::state::{Bytes, LocationId};
use super::value::{AddressBase, SymbolicValue, TermNode};
use super::verdict::{Finding, FindingKind, FindingSite};
use crate::mir::{BlockId, InstructionId};

impl Program {
    pub fn site(&self, side: Side, step: usize) -> FindingSite {
        self.site_of(side, self.code[side as usize].steps[step].id)
    }

    pub fn site_of(&self, side: Side, id: InstructionId) -> FindingSite {
        let function = &self.code[side as usize].function;
        let block = function.block_of(id).unwrap_or(BlockId(0));
        FindingSite { side, id, block, line: function.line_of(id), text: function[id].text().to_owned() }
    }

    pub fn block_ids(&self, positions: &[usize]) -> Vec<BlockId> {
        let blocks = self.code[Side::After as usize].function.blocks();
        positions.iter().map(|&at| blocks[at].id).collect()
    }

    pub fn reloads(&self) -> usize {
        let code = &self.code[Side::Before as usize];
        let all = code.steps.iter().map(|step| code.ops(step));
        all.filter(|ops| {
            self.layout.names_slot(Side::Before, ops) && ops.iter().any(|op| matches!(op, Op::Load(..)))
        })
        .count()
    }

    /// What to say of a suspicion that no run confirms.
    pub fn doubt(&self, fault: &MachineFault) -> Finding {
        let opcode = self.code[fault.side as usize].instruction(fault.step).opcode();
        let message = match (fault.kind, fault.side) {
            (FaultKind::Unmatched, Side::Before) => format!(
                "{opcode} is gone or changed in the after function, and the checker does not know what it does."
            ),
            (FaultKind::Unmatched, Side::After) => format!(
                "{opcode} is new or changed in the after function, and the checker does not know what it does."
            ),
            (FaultKind::Differs { .. }, _) => format!(
                "The checker can neither show that {opcode} reads the same as before, nor find a path on which it does not."
            ),
            (FaultKind::UnwindingVaries, _) => {
                format!("The unwind information at {opcode} depends on the path that leads there.")
            }
            (FaultKind::UnwindingDiffers { cell, .. }, _) => format!(
                "At {opcode} the unwind information may not lead to the caller's {}, which a signal handler or a profiler needs.",
                self.cell_name(cell)
            ),
            _ => format!("The checker cannot tell which memory {opcode} reaches."),
        };
        Finding::new(FindingKind::Unmodelled, message, Some(self.site(fault.side, fault.step)))
    }
}

impl Execution {
    /// The violations on this path, and the first doubt.
    pub(super) fn findings(&mut self, limit: usize) -> Vec<Finding> {
        let faults = std::mem::take(&mut self.machine.faults);
        let mut comparer = Comparer::default();
        let mut findings: Vec<Finding> = Vec::new();
        for fault in &faults {
            if findings.len() == limit {
                break;
            }
            if let Some(finding) = self.finding(fault, &mut comparer)
                && (finding.is_violation() || findings.iter().all(Finding::is_violation))
            {
                findings.push(finding);
            }
        }
        findings
    }

    fn finding(&mut self, fault: &MachineFault, comparer: &mut Comparer) -> Option<Finding> {
        use FindingKind::{OutsideFrame, WrongAddress};
        let program = std::rc::Rc::clone(&self.machine.program);
        let opcode = program.code[fault.side as usize].instruction(fault.step).opcode();
        let plain = |kind, message: String| Finding::new(kind, message, None);
        let size = program.convention.frame.map_or(0, |frame| frame.size);
        if self.path.iter().any(|&(block, start)| start < fault.moment && program.blocks[block].misleads) {
            return None;
        }
        let mut finding = match fault.kind {
            FaultKind::Differs { role, expected, found, location } => {
                self.mismatch(fault, comparer, role, [expected, found], location)?
            }
            FaultKind::Stray { address, .. } | FaultKind::Unprotected(address)
                if self.machine.values.is_unmodelled(address) =>
            {
                return None;
            }
            FaultKind::Stray { address, location } => {
                let found = self.value_name(address);
                Finding {
                    location: location.map(|location| self.place_name(location)),
                    expected: Some("an address in the frame".to_owned()),
                    destroyed_by: self.culprit(fault.moment, SymbolicValue::UNDEFINED, address, location),
                    found: Some(found.clone()),
                    ..plain(
                        WrongAddress,
                        format!(
                            "{opcode} reaches {found}, which is not in the frame and which the before function does not access here."
                        ),
                    )
                }
            }
            FaultKind::OutsideFrame(bytes @ Bytes { base: AddressBase::Slot(_), .. }) => {
                plain(OutsideFrame, format!("{opcode} reaches {}, outside that slot.", bytes_name(bytes)))
            }
            FaultKind::OutsideFrame(bytes) => plain(
                OutsideFrame,
                format!("{opcode} reaches {}, outside the frame of {size} bytes.", bytes_name(bytes)),
            ),
            FaultKind::BeyondStackPointer(bytes) => plain(
                OutsideFrame,
                format!(
                    "{opcode} reaches {}, below the stack pointer, where a signal handler may write.",
                    bytes_name(bytes)
                ),
            ),
            FaultKind::OverLocal(bytes, local) => plain(
                WrongAddress,
                format!(
                    "{opcode} reaches {}, which belongs to {}.",
                    bytes_name(bytes),
                    program.layout.locals[local].name
                ),
            ),
            FaultKind::Dropped => plain(
                WrongAddress,
                format!(
                    "The after function does not make the access of this {opcode}, or makes it elsewhere."
                ),
            ),
            FaultKind::Flavor => {
                plain(WrongAddress, format!("{opcode} has other flags than the access that it replaces."))
            }
            FaultKind::Unprotected(pointer) => plain(
                OutsideFrame,
                format!(
                    "At {opcode} the stack pointer is {}, so the callee may overwrite this frame of {size} bytes.",
                    self.value_name(pointer)
                ),
            ),
            FaultKind::Misaligned(pointer) => plain(
                OutsideFrame,
                format!(
                    "At {opcode} the stack pointer is {}, which is not a multiple of 16.",
                    self.value_name(pointer)
                ),
            ),
            FaultKind::Unprobed { bytes, limit } => plain(
                OutsideFrame,
                format!(
                    "At {opcode} the stack may have grown by {bytes} bytes since it was last touched, and the function's probes must keep that within {limit}."
                ),
            ),
            FaultKind::EndlessProbe { bytes, step } => plain(
                OutsideFrame,
                format!(
                    "This loop probes the stack in steps of {step} bytes, so it never stops after exactly {bytes}."
                ),
            ),
            FaultKind::Unmatched | FaultKind::UnwindingVaries | FaultKind::UnwindingDiffers { .. } => {
                return None;
            }
        };
        finding.instruction = Some(program.site(fault.side, fault.step));
        finding.path = self.path();
        finding.path.truncate(self.path.iter().filter(|&&(_, start)| start < fault.moment).count().max(1));
        Some(finding)
    }

    fn mismatch(
        &mut self,
        fault: &MachineFault,
        comparer: &mut Comparer,
        role: ComparisonRole,
        whole: [SymbolicValue; 2],
        location: Option<LocationId>,
    ) -> Option<Finding> {
        let difference = comparer.difference(&mut self.machine.values, &[], whole[0], whole[1])?;
        let (program, values) = (&self.machine.program, &self.machine.values);
        // The coalescer may know a word of a tuple to be unused where the before function does not show it.
        let cell = location.and_then(|location| self.machine.locations.cell(location));
        if cell.is_some_and(|cell| program.dead_words.contains(&(fault.step, cell)))
            || values.is_unmodelled(difference.expected)
            || values.is_unmodelled(difference.found)
            || self.has_forgotten && values.rests_on_nothing(difference.expected, 6)
            || !values.differ_on_numbers(whole[0], whole[1])
        {
            return None;
        }
        let opcode = program.code[fault.side as usize].instruction(fault.step).opcode();
        let (expected, found) = (self.value_name(difference.expected), self.value_name(difference.found));
        let place = location.map_or("an operand".to_owned(), |location| self.place_name(location));
        let holds = match values.node(whole[1]) {
            _ if whole[1] == difference.found || values.uncut(whole[1]) == difference.found => "holds",
            TermNode::Select(..) | TermNode::Either(..) | TermNode::Lanes(..) => "holds, in some lanes,",
            _ => "is computed from",
        };
        let destroyed_by = self.culprit(fault.moment, difference.expected, difference.found, location);
        // A mask that is built up a few threads at a time reads its old bits, whether or not any is
        // still wanted. Only an instruction that is not modelled shows that one was.
        let code = &program.code[fault.side as usize];
        let is_discarded =
            destroyed_by.as_ref().is_some_and(|site| code.function[site.id].opcode() == "IMPLICIT_DEF");
        let (kind, message) = match role {
            ComparisonRole::Operand if is_discarded && code.steps[fault.step].twin.is_some() => (
                FindingKind::Unmodelled,
                format!(
                    "{opcode} reads {place} after an IMPLICIT_DEF has discarded its value. No run shows that this matters, but the checker cannot prove that it does not."
                ),
            ),
            ComparisonRole::Operand => (
                FindingKind::WrongValue,
                format!("{opcode} reads {place}, which {holds} {found} instead of {expected}."),
            ),
            ComparisonRole::Mask => (
                FindingKind::WrongMask,
                format!("{opcode} runs on the wrong lanes: {place} {holds} {found} instead of {expected}."),
            ),
            ComparisonRole::Address => (
                FindingKind::WrongAddress,
                format!("The address of {opcode} {holds} {found} instead of {expected}."),
            ),
            ComparisonRole::Preserved => (
                FindingKind::NotPreserved,
                format!(
                    "The caller needs {place} back, but at {opcode} it {holds} {found} instead of {expected}."
                ),
            ),
            ComparisonRole::Convention => (
                FindingKind::WrongValue,
                format!(
                    "At {opcode} the calling convention needs {expected} in {place}, which {holds} {found}."
                ),
            ),
            ComparisonRole::Unwound(cell) => (
                FindingKind::NotPreserved,
                format!(
                    "If {opcode} throws, the unwinder gets {} from {place}, which gives {found} instead of {expected}.",
                    program.cell_name(cell)
                ),
            ),
            ComparisonRole::Required(what) => (
                FindingKind::WrongValue,
                format!(
                    "{opcode} needs the {}, but {place} {holds} {found} instead of {expected}.",
                    program.tables.texts.get(what)
                ),
            ),
        };
        Some(Finding {
            location: location.map(|_| place),
            expected: Some(expected),
            defined_by: self
                .journal()
                .origins
                .get(&difference.expected)
                .map(|&(step, _)| program.site(Side::Before, step)),
            found: Some(found),
            destroyed_by,
            ..Finding::new(kind, message, None)
        })
    }

    /// The step that wrote only some lanes; else the one that put `found` over `expected`, the one
    /// that computed `found`, or the last to write the place that was read.
    fn culprit(
        &self,
        moment: usize,
        expected: SymbolicValue,
        found: SymbolicValue,
        location: Option<LocationId>,
    ) -> Option<FindingSite> {
        let (journal, values) = (self.journal(), &self.machine.values);
        let changes = &journal.changes[..self.changes_through(moment.saturating_sub(1))];
        let holds = |value: SymbolicValue, part: SymbolicValue| match values.node(value) {
            _ if value == part => true,
            TermNode::Select(_, a, b) | TermNode::Either(a, b) => a == part || b == part,
            TermNode::Lanes(rest, table) => rest == part || values.table(table).contains(&Some(part)),
            _ => false,
        };
        // Constants and undefined values are everywhere, so they do not identify a write.
        let is_distinct = expected != SymbolicValue::UNDEFINED && values.as_constant(expected).is_none();
        let overwrites = |it: &JournalEntry| {
            let brings_found = match found {
                SymbolicValue::UNDEFINED => it.new == found && it.old != expected,
                _ => holds(it.new, found) && !holds(it.old, found),
            };
            is_distinct && holds(it.old, expected) && brings_found
        };
        let is_partial = |it: &JournalEntry| {
            matches!(values.node(it.new), TermNode::Select(..))
                && holds(it.new, expected)
                && holds(it.new, found)
        };
        let is_computed = matches!(values.node(found), TermNode::Apply(..) | TermNode::Offset(..));
        let at = (changes.iter().position(is_partial))
            .or_else(|| changes.iter().position(overwrites))
            .or_else(|| changes.iter().position(|it| is_computed && it.new == found))
            .or_else(|| changes.iter().rposition(|it| Some(it.location) == location))?;
        self.site(journal.steps.partition_point(|&(_, first)| first <= at).checked_sub(1)?)
    }
}
