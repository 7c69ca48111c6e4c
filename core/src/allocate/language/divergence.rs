//! What depends on `tid`, and so differs between threads.
//!
//! Dependence flows forward along live ranges and through calls. No branch may read such a
//! value, so threads never part ways. Where threads share scalar registers, the whole of a live
//! range that is dependent anywhere needs a vector register; a name that is reused for ranges of
//! both kinds becomes two variables.

use super::{Fault, Threads};
use crate::Error;
use crate::allocate::code::{Class, Code, Input, Operand, Operation, Program, Value, Variable};
use crate::allocate::liveness::{BitMatrix, Liveness};

pub(super) fn classify(program: &mut Program, threads: Threads) -> Result<(), Fault> {
    if threads == Threads::One {
        return Ok(());
    }
    let mut floods: Vec<Flood> = program.functions.iter().map(Flood::new).collect();
    spread_dependence(program, &mut floods)?;
    if threads == Threads::Lanes {
        for (code, flood) in program.functions.iter_mut().zip(&mut floods) {
            flood.widen(code);
            flood.rename(code);
        }
    }
    Ok(())
}

/// A value on entry to a statement, or on leaving it.
#[derive(Clone, Copy)]
enum Point {
    Before(usize, Value),
    After(usize, Value),
}

/// The points of one function that have been reached.
struct Flood {
    liveness: Liveness,
    before: BitMatrix,
    after: BitMatrix,
    reached: Vec<Point>,
}

fn spread_dependence(program: &Program, floods: &mut [Flood]) -> Result<(), Fault> {
    let mut pending = Vec::new();
    let mut results = vec![Vec::new(); program.signatures.len()];
    for (function, code) in program.functions.iter().enumerate() {
        pending.extend(received(code, Input::Thread).map(|point| (function, point)));
        for (index, statement) in code.statements.iter().enumerate() {
            if let Operation::Call { to: Some(to), callee, .. } = statement.operation {
                results[callee.index()].push((function, Point::After(index, to)));
            }
        }
    }
    while let Some((function, point)) = pending.pop() {
        let (code, flood) = (&program.functions[function], &mut floods[function]);
        if !flood.mark(point) {
            continue;
        }
        flood.reached.push(point);
        flood.forward(code, point, &mut |next| pending.push((function, next)));
        let Point::Before(index, value) = point else { continue };
        let statement = &code.statements[index];
        if !statement.operation.reads().contains(&value) {
            continue;
        }
        match &statement.operation {
            Operation::Branch { .. } => {
                return Err(divergent_branch(statement.line, &code.variable(value).name));
            }
            Operation::Return(_) => pending.append(&mut results[function]),
            Operation::Call { callee, arguments, .. } if callee.index() < program.functions.len() => {
                for position in
                    (0..arguments.len()).filter(|&position| arguments[position] == Operand::Value(value))
                {
                    let point = received(&program.functions[callee.index()], Input::Parameter(position));
                    pending.extend(point.map(|point| (callee.index(), point)));
                }
            }
            other => pending.extend(other.result().map(|to| (function, Point::After(index, to)))),
        }
    }
    Ok(())
}

fn received(code: &Code, wanted: Input) -> Option<Point> {
    let Operation::Enter(inputs) = &code.statements.first()?.operation else { return None };
    inputs.iter().find(|(_, input)| *input == wanted).map(|&(value, _)| Point::After(0, value))
}

fn divergent_branch(line: u32, name: &str) -> Fault {
    let subject =
        if name == "tid" { "`tid`".to_owned() } else { format!("`{name}`, which depends on `tid`") };
    let message = format!(
        "a divergent branch. This one tests {subject}, so threads could take different paths. \
         Compute the comparison as a value (`c = tid < n`) and multiply by it instead"
    );
    Fault { word: name.to_owned(), error: Error::unsupported(line, message) }
}

impl Flood {
    fn new(code: &Code) -> Self {
        let points = BitMatrix::new(code.statements.len(), code.variables.len());
        Self { liveness: Liveness::new(code), before: points.clone(), after: points, reached: Vec::new() }
    }

    fn mark(&mut self, point: Point) -> bool {
        match point {
            Point::Before(index, value) => self.before.insert(index, value.index()),
            Point::After(index, value) => self.after.insert(index, value.index()),
        }
    }

    /// Visits the points of the same live range that come next.
    fn forward(&self, code: &Code, point: Point, visit: &mut dyn FnMut(Point)) {
        match point {
            Point::Before(index, value) if code.statements[index].operation.writes(value) => {}
            Point::Before(index, value) => visit(Point::After(index, value)),
            Point::After(index, value) => {
                let live = self
                    .liveness
                    .flow
                    .successors(index)
                    .filter(|&next| self.liveness.is_live_in(next, value));
                live.for_each(|next| visit(Point::Before(next, value)));
            }
        }
    }

    /// Extends the flood to whole live ranges, and to whatever is computed from them, since a
    /// scalar instruction cannot read a vector register.
    fn widen(&mut self, code: &Code) {
        while let Some(point) = self.reached.pop() {
            let mut next = Vec::new();
            self.forward(code, point, &mut |point| next.push(point));
            match point {
                Point::Before(index, value) => {
                    next.extend(
                        self.liveness
                            .flow
                            .predecessors(index)
                            .iter()
                            .map(|&previous| Point::After(previous, value)),
                    );
                    let operation = &code.statements[index].operation;
                    if !operation.is_call() && operation.reads().contains(&value) {
                        next.extend(operation.result().map(|to| Point::After(index, to)));
                    }
                }
                Point::After(index, value) if self.liveness.is_live_in(index, value) => {
                    next.extend(
                        (!code.statements[index].operation.writes(value))
                            .then_some(Point::Before(index, value)),
                    );
                }
                Point::After(..) => {}
            }
            next.retain(|&point| self.mark(point));
            self.reached.append(&mut next);
        }
    }

    fn rename(&self, code: &mut Code) {
        let mut written = vec![[false; 2]; code.variables.len()];
        for (index, statement) in code.statements.iter().enumerate() {
            let vector = |value: Value| self.after.contains(index, value.index());
            statement
                .operation
                .for_each_write(&mut |value| written[value.index()][usize::from(vector(value))] = true);
        }
        let mut vectors: Vec<Value> = code.values().collect();
        for (index, written) in written.into_iter().enumerate() {
            match written {
                [false, true] => code.variables[index].class = Class::Vector,
                [true, true] => {
                    let scalar = &code.variables[index];
                    let name = format!("{}.v", scalar.name).into();
                    vectors[index] =
                        code.add_variable(Variable { name, class: Class::Vector, ..scalar.clone() });
                }
                _ => {}
            }
        }
        for (index, statement) in code.statements.iter_mut().enumerate() {
            let pick = |points: &BitMatrix, value: Value| {
                if points.contains(index, value.index()) { vectors[value.index()] } else { value }
            };
            statement.operation.map_reads(&mut |value| Operand::Value(pick(&self.before, value)));
            statement.operation.map_writes(&mut |value| pick(&self.after, value));
        }
    }
}
