//! The allocators on functions that come from no language.

use arcstr::ArcStr;

use super::StatementKind::{Branch, Entry, Plain, Return};
use super::steps::Distance;
use super::*;

struct BareFunction(Vec<Variable>, Vec<ArcStr>, Vec<BareStatement>);

/// Its kind, what it writes, and what it reads under which constraint.
type BareStatement = (StatementKind, Vec<u32>, Vec<(u32, OperandConstraint)>);

impl OperandView for BareFunction {
    fn variables(&self) -> &[Variable] {
        &self.0
    }

    fn labels(&self) -> &[ArcStr] {
        &self.1
    }

    fn statement_count(&self) -> usize {
        self.2.len()
    }

    fn line(&self, statement: usize) -> u32 {
        statement as u32 + 1
    }

    fn kind(&self, statement: usize) -> StatementKind {
        self.2[statement].0
    }

    fn operands(&self, statement: usize) -> StatementOperands {
        let (_, writes, reads) = &self.2[statement];
        let read = |&(value, constraint)| StatementOperand::Read(Term::Value(VariableId(value)), constraint);
        let writes = writes
            .iter()
            .map(|&value| StatementOperand::Write(VariableId(value), OperandConstraint::Register));
        writes.chain(reads.iter().map(read)).collect()
    }
}

/// Its entry writes all of its variables.
fn bare(count: u32) -> BareFunction {
    let variables = (0..count).map(|number| Variable::new(format!("v{number}").into()));
    BareFunction(variables.collect(), vec!["l".into(); 12], vec![(Entry, (0..count).collect(), vec![])])
}

#[test]
fn only_an_operand_that_needs_a_register_takes_one() {
    let mut function = bare(3);
    let reads = vec![
        (0, OperandConstraint::Anywhere),
        (1, OperandConstraint::Register),
        (2, OperandConstraint::Anywhere),
    ];
    function.2.extend([(Plain, vec![], reads), (Return, vec![], vec![])]);
    let file = RegisterFile { volatile: &[0], ..RegisterFile::NONE };
    for algorithm in Algorithm::ALL {
        let (files, overrules) = ([(file, 1), (RegisterFile::NONE, 0)], Vec::new());
        let request = Request {
            algorithm,
            files,
            callee_saved: false,
            rematerialize: false,
            share_slots: false,
            one_pass: false,
            overrules,
            order: Vec::new(),
        };
        let code = AnalysedFunction::new(&function).unwrap().allocate(request).unwrap().code;
        let statement = code.statements.iter().find(|statement| statement.kind == Plain).unwrap();
        assert!(statement.reads().map(|value| code.in_slot(value)).eq([true, false, true]), "{algorithm:?}");
    }
}

/// 150 variables, so three rows of distances, in 12 blocks that branch anywhere.
fn tangle(seed: u32) -> BareFunction {
    let mut function = bare(150);
    let pick = |salt: u32, count: u32| (seed + salt).pow(2) % 1009 % count;
    for line in 0..72 {
        let [to, left, right] =
            [0, 1, 2].map(|operand| (pick(3 * line + operand, 150), OperandConstraint::Register));
        function.2.push(match line % 6 {
            0 => (StatementKind::Label(LabelId(line / 6)), vec![], vec![]),
            5 => (Branch(LabelId(pick(line, 12))), vec![], vec![left]),
            _ => (Plain, vec![to.0], vec![left, right]),
        });
    }
    function.2.push((Return, vec![], vec![]));
    function
}

#[test]
fn every_distance_is_one_more_than_the_nearest_after_it() {
    for seed in 40..48 {
        let AnalysedFunction { code, liveness, nest, .. } = AnalysedFunction::new(&tangle(seed)).unwrap();
        let distances = Distances::new(&code, &liveness, &nest);
        for (index, statement) in code.statements.iter().enumerate() {
            let length = u32::from(!matches!(statement.kind, StatementKind::Label(_)));
            for value in code.values() {
                let through = |next| {
                    let Distance { loop_exits, statements } = distances.at(next, false, value)?;
                    let loop_exits = loop_exits + nest.exits(index, next);
                    Some(Distance { loop_exits, statements: statements + length })
                };
                let after = liveness.flow.successors(index).filter_map(through).min();
                let now = statement.reads().any(|read| read == value).then(Distance::default);
                let is_kept = statement.writes().all(|written| written != value);
                let before = if is_kept { now.or(after) } else { now };
                assert_eq!(
                    [false, true].map(|has_read| distances.at(index, has_read, value)),
                    [before, after]
                );
                assert_eq!(before.is_some(), liveness.is_live_in(index, value));
            }
        }
    }
}
