//! Checks that names make sense: labels exist, arrays are used as arrays, and nothing is read
//! before it is set. Unreachable statements and unread parameters are dropped.

use super::{Fault, MAX_PRESSURE, Threads};
use crate::Error;
use crate::allocate::code::{Code, Input, Kind, Operand, Operation, Origin, Program, Signature, Value};
use crate::allocate::liveness::{Flow, Liveness};

pub(super) fn resolve(program: &mut Program, threads: Threads) -> Result<(), Fault> {
    for code in &program.functions {
        check_labels(code)?;
        check_calls(code, &program.signatures)?;
    }
    find_arrays(program);
    for (code, signature) in program.functions.iter_mut().zip(&program.signatures) {
        check_kinds(code, signature, &program.signatures)?;
        drop_unreachable(code);
        bind_inputs(code, signature, threads)?;
    }
    Ok(())
}

fn check_labels(code: &Code) -> Result<(), Fault> {
    let mut lines = vec![None; code.labels.len()];
    for statement in &code.statements {
        if let Operation::Label(label) = statement.operation
            && let Some(first) = lines[label.index()].replace(statement.line)
        {
            let name = &code.labels[label.index()];
            return Err(Fault::new(
                statement.line,
                name,
                format!("the label `{name}` is already on line {first}"),
            ));
        }
    }
    for statement in &code.statements {
        if let Some(label) = statement.operation.target().filter(|label| lines[label.index()].is_none()) {
            let name = &code.labels[label.index()];
            return Err(Fault::new(
                statement.line,
                name,
                format!("there is no label `{name}` in this function"),
            ));
        }
    }
    Ok(())
}

fn check_calls(code: &Code, signatures: &[Signature]) -> Result<(), Fault> {
    for statement in &code.statements {
        let Operation::Call { callee, arguments, .. } = &statement.operation else { continue };
        let Signature { name, parameters } = &signatures[callee.index()];
        if parameters.len() != arguments.len() {
            let message = format!("`{name}` takes {} argument(s), not {}", parameters.len(), arguments.len());
            return Err(Fault::new(statement.line, name, message));
        }
    }
    Ok(())
}

/// A parameter is an array if it is indexed, or if a call joins it to one. Parameters are a
/// function's first values, so a value's index is also its position in the signature.
fn find_arrays(program: &mut Program) {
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
                        links[function][value.index()].push((callee.index(), position));
                        links[callee.index()][position].push((function, value.index()));
                    }
                }
                _ => {}
            }
        }
    }
    while let Some((function, position)) = pending.pop() {
        program.signatures[function].parameters[position].kind = Kind::Array;
        if let Some(code) = program.functions.get_mut(function) {
            code.variables[position].kind = Kind::Array;
        }
        pending.append(&mut links[function][position]);
    }
}

fn check_kinds(code: &Code, signature: &Signature, signatures: &[Signature]) -> Result<(), Fault> {
    for statement in code.statements.iter().skip(1) {
        let mut uses: Vec<(Operand, Kind)> = Vec::new();
        let integer = |value| (Operand::Value(value), Kind::Integer);
        match statement.operation {
            Operation::Load { array, index, .. } => {
                uses.extend([(Operand::Value(array), Kind::Array), (index, Kind::Integer)])
            }
            Operation::Store { array, index, value } => {
                uses.extend([
                    (Operand::Value(array), Kind::Array),
                    (index, Kind::Integer),
                    (value, Kind::Integer),
                ]);
            }
            Operation::Call { callee, ref arguments, .. } => {
                let kinds = signatures[callee.index()].parameters.iter().map(|parameter| parameter.kind);
                uses.extend(arguments.iter().copied().zip(kinds));
            }
            ref other => other.for_each_read(&mut |value| uses.push(integer(value))),
        }
        uses.extend(statement.operation.result().map(integer));
        for (operand, wanted) in uses {
            let (name, kind) = match operand {
                Operand::Value(value) => (code.variable(value).name.to_string(), code.variable(value).kind),
                Operand::Constant(constant) => (constant.to_string(), Kind::Integer),
            };
            let message = match (kind, wanted) {
                (Kind::Array, Kind::Integer) => {
                    format!("`{name}` is an array, so it can only be indexed or passed to a function")
                }
                (Kind::Integer, Kind::Array) => {
                    format!("`{name}` is not an array; only a parameter of `{}` can be one", signature.name)
                }
                _ => continue,
            };
            return Err(Fault::new(statement.line, &name, message));
        }
    }
    Ok(())
}

fn drop_unreachable(code: &mut Code) {
    let flow = Flow::new(code);
    let mut reached = vec![false; code.statements.len()];
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut reached[index], true) {
            pending.extend(flow.successors(index));
        }
    }
    code.statements.retain(|statement| reached[statement.origin.statement()]);
    for (index, statement) in code.statements.iter_mut().enumerate() {
        statement.origin = Origin::With(index);
    }
}

/// Makes `Enter` define exactly what is live after it, which must all be parameters or `tid`.
fn bind_inputs(code: &mut Code, signature: &Signature, threads: Threads) -> Result<(), Fault> {
    let liveness = Liveness::new(code);
    if let Some(index) =
        (0..code.statements.len()).find(|&index| liveness.live_out(index).len() > MAX_PRESSURE)
    {
        let message = format!("more than the limit of {MAX_PRESSURE} values are live here");
        return Err(Error::limit(code.statements[index].line, message).into());
    }
    let is_thread =
        |value: Value| value.index() >= signature.parameters.len() && &*code.variable(value).name == "tid";
    let assignment =
        code.statements.iter().find(|statement| statement.operation.result().is_some_and(is_thread));
    if let Some(statement) = assignment.filter(|_| threads != Threads::One) {
        return Err(Fault::new(
            statement.line,
            "tid",
            "`tid` is the thread's index and cannot be assigned".to_owned(),
        ));
    }
    let mut inputs = Vec::new();
    for value in liveness.live_out(0).iter().map(Value) {
        if value.index() < signature.parameters.len() {
            inputs.push((value, Input::Parameter(value.index())));
        } else if is_thread(value) && threads != Threads::One {
            inputs.push((value, Input::Thread));
        } else {
            return Err(unset(code, &liveness, value));
        }
    }
    code.statements[0].operation = Operation::Enter(inputs);
    Ok(())
}

/// Finds a read that the entry reaches without passing an assignment.
fn unset(code: &Code, liveness: &Liveness, value: Value) -> Fault {
    let mut seen = vec![false; code.statements.len()];
    let mut pending = vec![0];
    let mut line = 1;
    while let Some(index) = pending.pop() {
        let statement = &code.statements[index];
        if statement.operation.reads().contains(&value) {
            line = statement.line;
            break;
        }
        if !std::mem::replace(&mut seen[index], true) && !statement.operation.writes(value) {
            pending.extend(liveness.flow.successors(index));
        }
    }
    let name = &code.variable(value).name;
    let message = if code.statements.iter().any(|statement| statement.operation.writes(value)) {
        format!("`{name}` can be read here before it is set; give it a value on every path to this line")
    } else if &**name == "tid" {
        "`tid` is a GPU thread's index, and this target is a CPU; choose AMDGPU or PTX".to_owned()
    } else {
        format!("`{name}` is never set and is not a parameter")
    };
    Fault::new(line, name, message)
}
