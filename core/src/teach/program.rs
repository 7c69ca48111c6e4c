//! Three-address code: what the language compiles to, and how the allocators see it.

use arcstr::ArcStr;

use crate::backend::{EntryValue, Operator, RegisterDemand, Relation, Signature};
use crate::regalloc::{
    BareProblem, LabelId, OperandConstraint, OperandView, StatementKind, StatementOperand, StatementOperands,
    Term, Variable, VariableId, WorkingStatement,
};

/// The functions of one source text.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceProgram {
    pub functions: Vec<SourceFunction>,
    /// One entry for each function above, in order, then one for each that is only called.
    pub signatures: Vec<Signature>,
    /// Set if the text is a graph or a list of intervals. Its one function then has only the variables.
    pub bare: Option<BareProblem>,
}

/// An index into [`SourceProgram::signatures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionId(pub u32);

/// It starts with [`Operation::Enter`] and never falls off its end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceFunction {
    pub statements: Vec<SourceStatement>,
    pub variables: Vec<Variable>,
    pub labels: Vec<ArcStr>,
    /// Its threads can take different branches.
    pub diverges: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SourceStatement {
    pub operation: Operation,
    /// Counted from one.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Enter(Vec<(VariableId, EntryValue)>),
    Label(LabelId),
    Copy {
        to: VariableId,
        from: Term,
    },
    Binary {
        to: VariableId,
        operator: Operator,
        left: Term,
        right: Term,
        demand: RegisterDemand,
    },
    Load {
        to: VariableId,
        array: VariableId,
        index: Term,
    },
    Store {
        array: VariableId,
        index: Term,
        value: Term,
    },
    /// From `M[address + offset]`.
    LoadWord {
        to: VariableId,
        address: Term,
        offset: i32,
    },
    StoreWord {
        address: Term,
        offset: i32,
        value: Term,
    },
    Call {
        to: Option<VariableId>,
        callee: FunctionId,
        arguments: Vec<Term>,
    },
    Branch {
        comparison: Relation,
        left: Term,
        right: Term,
        target: LabelId,
    },
    Jump(LabelId),
    Return {
        result: Option<Term>,
        live_out: Vec<Term>,
    },
}

impl FunctionId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl SourceProgram {
    pub fn uses_memory(&self) -> bool {
        let mut statements = self.functions.iter().flat_map(|function| &function.statements);
        statements
            .any(|each| matches!(each.operation, Operation::LoadWord { .. } | Operation::StoreWord { .. }))
    }
}

impl SourceFunction {
    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.variables.push(variable);
        VariableId(self.variables.len() as u32 - 1)
    }

    /// What a statement of the allocator's code does, in that code's variables. It is no parallel copy.
    pub fn operation_of(&self, statement: &WorkingStatement) -> Operation {
        let mut operation = match (statement.kind, statement.as_copy()) {
            (_, Some((to, from))) => return Operation::Copy { to, from },
            (StatementKind::Label(label), _) => return Operation::Label(label),
            (StatementKind::Jump(label), _) => return Operation::Jump(label),
            _ => self.statements[statement.origin.statement()].operation.clone(),
        };
        if let (Operation::Branch { target, .. }, Some(label)) = (&mut operation, statement.kind.target()) {
            *target = label;
        }
        let mut operands = statement.operands.iter().copied();
        operation.map_operands(&mut |own| operands.next().unwrap_or(own));
        operation
    }
}

impl OperandView for SourceFunction {
    fn variables(&self) -> &[Variable] {
        &self.variables
    }

    fn labels(&self) -> &[ArcStr] {
        &self.labels
    }

    fn statement_count(&self) -> usize {
        self.statements.len()
    }

    fn line(&self, statement: usize) -> u32 {
        self.statements[statement].line
    }

    fn kind(&self, statement: usize) -> StatementKind {
        self.statements[statement].operation.kind()
    }

    fn operands(&self, statement: usize) -> StatementOperands {
        let mut operands = StatementOperands::new();
        self.statements[statement].operation.clone().map_operands(&mut |operand| {
            operands.push(operand);
            operand
        });
        operands
    }
}

impl Operation {
    pub fn kind(&self) -> StatementKind {
        match *self {
            Self::Enter(_) => StatementKind::Entry,
            Self::Label(label) => StatementKind::Label(label),
            Self::Copy { .. } => StatementKind::Copy,
            Self::Binary { demand, .. } if demand.destroys != 0 => StatementKind::Destroying(demand.destroys),
            Self::Binary { .. } | Self::Load { .. } | Self::Store { .. } => StatementKind::Plain,
            Self::LoadWord { .. } | Self::StoreWord { .. } => StatementKind::Plain,
            Self::Call { .. } => StatementKind::Call,
            Self::Branch { target, .. } => StatementKind::Branch(target),
            Self::Jump(target) => StatementKind::Jump(target),
            Self::Return { .. } => StatementKind::Return,
        }
    }

    /// Replaces each operand, in order. Those of a copy, a call or a return need no register, as they
    /// move straight from a slot to where they are wanted.
    pub fn map_operands(&mut self, map: &mut dyn FnMut(StatementOperand) -> StatementOperand) {
        use OperandConstraint::{Anywhere, ArrivesIn, Kept, Register, Tied, WorksIn};
        match self {
            Self::Label(_) | Self::Jump(_) => {}
            Self::Enter(inputs) => {
                for (to, input) in inputs {
                    match *input {
                        EntryValue::Parameter(position) => map_write(to, ArrivesIn(position as u8), map),
                        EntryValue::Thread => map_write(to, Anywhere, map),
                    }
                }
            }
            Self::Copy { to, from } => {
                map_write(to, Anywhere, map);
                map_reads([from], Anywhere, map);
            }
            Self::Binary { to, left, right, demand, .. } => {
                let [result, first, second] = demand.works_in.map(|number| number.map_or(Register, WorksIn));
                map_write(to, if demand.is_two_address { Tied } else { result }, map);
                map_reads([left], first, map);
                map_reads([right], second, map);
            }
            Self::LoadWord { to, address, .. } => {
                map_write(to, Register, map);
                map_reads([address], Register, map);
            }
            Self::StoreWord { address, value, .. } => map_reads([address, value], Register, map),
            Self::Load { to, array, index } => {
                map_write(to, Register, map);
                map_array(array, map);
                map_reads([index], Register, map);
            }
            Self::Store { array, index, value } => {
                map_array(array, map);
                map_reads([index, value], Register, map);
            }
            Self::Call { to, arguments, .. } => {
                if let Some(to) = to {
                    map_write(to, Anywhere, map);
                }
                map_reads(arguments, Anywhere, map);
            }
            Self::Branch { left, right, .. } => map_reads([left, right], Register, map),
            Self::Return { result, live_out } => {
                map_reads(result, Anywhere, map);
                map_reads(live_out, Kept, map);
            }
        }
    }
}

type Map<'a> = &'a mut dyn FnMut(StatementOperand) -> StatementOperand;

fn map_write(to: &mut VariableId, constraint: OperandConstraint, map: Map) {
    if let StatementOperand::Write(value, _) = map(StatementOperand::Write(*to, constraint)) {
        *to = value;
    }
}

fn map_reads<'a>(terms: impl IntoIterator<Item = &'a mut Term>, constraint: OperandConstraint, map: Map) {
    for term in terms {
        if let StatementOperand::Read(mapped, _) = map(StatementOperand::Read(*term, constraint)) {
            *term = mapped;
        }
    }
}

fn map_array(array: &mut VariableId, map: Map) {
    if let StatementOperand::Read(Term::Value(value), _) =
        map(StatementOperand::Read(Term::Value(*array), OperandConstraint::Register))
    {
        *array = value;
    }
}
