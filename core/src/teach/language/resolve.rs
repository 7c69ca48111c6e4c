//! Checks that names make sense: labels exist, arrays are used as arrays, and nothing is read
//! before it is set. Unreachable statements and unread parameters are dropped.

use super::{MAX_PRESSURE, WordError};
use crate::Error;
use crate::backend::{EntryValue, Signature, Threads};
use crate::regalloc::{Liveness, StatementFlow, Term, ValueKind, VariableId, WorkingCode, WorkingStatement};
use crate::teach::program::{Operation, SourceFunction, SourceProgram};

pub(super) fn resolve(program: &mut SourceProgram, threads: Threads) -> Result<(), WordError> {
    for function in &program.functions {
        check_labels(function)?;
        check_calls(function, &program.signatures)?;
    }
    find_arrays(program);
    for (function, signature) in program.functions.iter_mut().zip(&program.signatures) {
        let code = WorkingCode::new(function);
        check_kinds(function, &code, signature, &program.signatures)?;
        drop_unreachable(function, &code);
        function.statements[0].operation =
            Operation::Enter(inputs(&WorkingCode::new(function), signature, threads)?);
    }
    Ok(())
}

pub(super) fn resolve_labels(function: &mut SourceFunction) -> Result<(), WordError> {
    check_labels(function)?;
    drop_unreachable(function, &WorkingCode::new(function));
    Ok(())
}

fn check_labels(code: &SourceFunction) -> Result<(), WordError> {
    let mut lines = vec![None; code.labels.len()];
    for statement in &code.statements {
        if let Operation::Label(label) = statement.operation
            && let Some(first) = lines[label.index()].replace(statement.line)
        {
            let name = &code.labels[label.index()];
            let message = format!("the label `{name}` is already on line {first}");
            return Err(WordError::new(statement.line, name, message));
        }
    }
    for statement in &code.statements {
        if let Some(label) =
            statement.operation.kind().target().filter(|label| lines[label.index()].is_none())
        {
            let name = &code.labels[label.index()];
            let message = format!("there is no label `{name}` in this function");
            return Err(WordError::new(statement.line, name, message));
        }
    }
    Ok(())
}

fn check_calls(code: &SourceFunction, signatures: &[Signature]) -> Result<(), WordError> {
    for statement in &code.statements {
        let Operation::Call { callee, arguments, .. } = &statement.operation else { continue };
        let Signature { name, parameters } = &signatures[callee.index()];
        if parameters.len() != arguments.len() {
            let message = format!("`{name}` takes {} argument(s), not {}", parameters.len(), arguments.len());
            return Err(WordError::new(statement.line, name, message));
        }
    }
    Ok(())
}

/// A parameter is an array if it is indexed, or if a call joins it to one. Parameters are a
/// function's first values, so a value's index is also its position in the signature.
fn find_arrays(program: &mut SourceProgram) {
    let mut links: Vec<Vec<Vec<(usize, usize)>>> =
        program.signatures.iter().map(|signature| vec![Vec::new(); signature.parameters.len()]).collect();
    let mut pending = Vec::new();
    for (function, code) in program.functions.iter().enumerate() {
        let count = program.signatures[function].parameters.len();
        for statement in &code.statements {
            match &statement.operation {
                Operation::Load { array, .. } | Operation::Store { array, .. } if array.index() < count => {
                    pending.push((function, array.index()));
                }
                Operation::Call { callee, arguments, .. } => {
                    for (position, argument) in arguments.iter().enumerate() {
                        let Some(value) = argument.value().filter(|value| value.index() < count) else {
                            continue;
                        };
                        links[function][value].push((callee.index(), position));
                        links[callee.index()][position].push((function, value.index()));
                    }
                }
                _ => {}
            }
        }
    }
    while let Some((function, position)) = pending.pop() {
        program.signatures[function].parameters[position].kind = ValueKind::Array;
        if let Some(code) = program.functions.get_mut(function) {
            code.variables[position].kind = ValueKind::Array;
        }
        pending.append(&mut links[function][position]);
    }
}

fn check_kinds(
    function: &SourceFunction,
    code: &WorkingCode,
    signature: &Signature,
    signatures: &[Signature],
) -> Result<(), WordError> {
    for (source, statement) in function.statements.iter().zip(&code.statements).skip(1) {
        let integer = |value| (Term::Value(value), ValueKind::Integer);
        let mut uses: Vec<(Term, ValueKind)> = match &source.operation {
            Operation::Call { callee, arguments, .. } => {
                let kinds = signatures[callee.index()].parameters.iter().map(|parameter| parameter.kind);
                arguments.iter().copied().zip(kinds).collect()
            }
            Operation::Return { result, .. } => {
                result.iter().map(|&result| (result, ValueKind::Integer)).collect()
            }
            _ => statement.reads().map(integer).collect(),
        };
        if let Operation::Load { array, .. } | Operation::Store { array, .. } = source.operation {
            uses[0] = (Term::Value(array), ValueKind::Array);
        }
        uses.extend(statement.result().map(integer));
        for (operand, wanted) in uses {
            let (name, kind) = match operand {
                Term::Value(value) => (code.variable(value).name.to_string(), code.variable(value).kind),
                Term::Constant(constant) => (constant.to_string(), ValueKind::Integer),
            };
            let message = match (kind, wanted) {
                (ValueKind::Array, ValueKind::Integer) => {
                    format!("`{name}` is an array, so it can only be indexed or passed to a function")
                }
                (ValueKind::Integer, ValueKind::Array) => {
                    format!("`{name}` is not an array; only a parameter of `{}` can be one", signature.name)
                }
                _ => continue,
            };
            return Err(WordError::new(statement.line, &name, message));
        }
    }
    Ok(())
}

fn drop_unreachable(function: &mut SourceFunction, code: &WorkingCode) {
    let mut reached = vec![false; code.statements.len()];
    for index in StatementFlow::new(code).graph().reverse_postorder {
        reached[index] = true;
    }
    let mut reached = reached.into_iter();
    function.statements.retain(|_| reached.next() == Some(true));
}

/// What is live at the start, which must all be parameters or `tid`.
fn inputs(
    code: &WorkingCode,
    signature: &Signature,
    threads: Threads,
) -> Result<Vec<(VariableId, EntryValue)>, WordError> {
    let liveness = Liveness::new(code);
    if let Some(index) =
        (0..code.statements.len()).find(|&index| liveness.live_out(index).len() > MAX_PRESSURE)
    {
        let message = format!("more than the limit of {MAX_PRESSURE} values are live here");
        return Err(Error::limit(code.statements[index].line, message).into());
    }
    let is_thread = |value: VariableId| {
        value.index() >= signature.parameters.len() && &*code.variable(value).name == "tid"
    };
    let assignment = code.statements.iter().find(|statement| statement.result().is_some_and(is_thread));
    if let Some(statement) = assignment
        && threads != Threads::One
    {
        let message = "`tid` is the thread's index and cannot be assigned".to_owned();
        return Err(WordError::new(statement.line, "tid", message));
    }
    let mut inputs = Vec::new();
    for value in liveness.live_out(0).iter() {
        if value.index() < signature.parameters.len() {
            inputs.push((value, EntryValue::Parameter(value.index())));
        } else if is_thread(value) && threads != Threads::One {
            inputs.push((value, EntryValue::Thread));
        } else {
            return Err(unset(code, &liveness, value));
        }
    }
    Ok(inputs)
}

/// Finds a read that the entry reaches without passing an assignment.
fn unset(code: &WorkingCode, liveness: &Liveness, value: VariableId) -> WordError {
    let mut seen = vec![false; code.statements.len()];
    let mut pending = vec![0];
    let mut line = 1;
    let writes = |statement: &WorkingStatement| statement.writes().any(|written| written == value);
    while let Some(index) = pending.pop() {
        let statement = &code.statements[index];
        if statement.reads().any(|read| read == value) {
            line = statement.line;
            break;
        }
        if !seen[index] && !writes(statement) {
            seen[index] = true;
            pending.extend(liveness.flow.successors(index));
        }
    }
    let name = &code.variable(value).name;
    let message = if code.statements.iter().any(writes) {
        format!("`{name}` can be read here before it is set; give it a value on every path to this line")
    } else if &**name == "tid" {
        "`tid` is a GPU thread's index, and this target is a CPU; choose AMDGPU or PTX".to_owned()
    } else {
        format!("`{name}` is never set and is not a parameter")
    };
    WordError::new(line, name, message)
}
