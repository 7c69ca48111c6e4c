//! Runs source programs. This is the reference that lowered code is compared with, and its
//! profile says how often each piece of spill code will run.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::CompiledProgram;
use super::program::{FunctionId, Operation, SourceFunction, SourceStatement};
use crate::Error;
use crate::backend::simulator::{PerThread, THREADS, stand_in};
use crate::backend::{EntryValue, MEMORY_WORDS, Signature};
use crate::regalloc::{SourcePoint, Term, ValueKind};
use crate::words::join;

pub const MAX_STEPS: u32 = 100_000;
pub const MAX_CALL_DEPTH: usize = 100;
pub const MAX_ELEMENTS: usize = 4_096;

/// What is passed for one parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Argument {
    Integer(i32),
    Array(Vec<i32>),
}

/// What a run leaves behind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RunOutcome {
    /// The value returned by each thread. On a CPU they are all the same.
    pub results: PerThread,
    /// The arguments afterwards, with whatever was stored in the arrays.
    pub arguments: Vec<Argument>,
}

/// How often each statement of each function ran, and how often it jumped or went on to the next.
/// Threads that do so together count once.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile(Vec<Vec<StatementCounts>>);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct StatementCounts {
    ran: u32,
    jumped: u32,
    fell: u32,
}

impl Profile {
    pub fn count(&self, function: usize, origin: SourcePoint) -> u32 {
        let StatementCounts { ran, jumped, fell } = self.0[function][origin.statement()];
        match origin {
            SourcePoint::With(_) => ran,
            SourcePoint::Taken(_) => jumped,
            SourcePoint::FallingFrom(_) => fell,
        }
    }
}

impl CompiledProgram {
    /// `returns 7 and leaves a = 1, 2`, for a run of the first function on `arguments`.
    pub fn describe(&self, arguments: &[Argument], outcome: &RunOutcome) -> String {
        let mut text =
            format!("returns {}", join(&outcome.results[..self.backend.threads().count()], i32::to_string));
        for ((parameter, before), after) in
            self.program.signatures[0].parameters.iter().zip(arguments).zip(&outcome.arguments)
        {
            if let Argument::Array(elements) = after
                && before != after
            {
                text += &format!(" and leaves {} = {}", parameter.name, join(elements, i32::to_string));
            }
        }
        text
    }

    /// Runs the source itself.
    pub fn interpret(&self, function: usize, arguments: &[Argument]) -> Result<(RunOutcome, Profile), Error> {
        let program = &self.program;
        let line = program.functions[function].statements[0].line;
        check_arguments(&program.signatures[function], arguments)
            .map_err(|message| Error::invalid(line, message))?;
        let counts = |code: &SourceFunction| vec![StatementCounts::default(); code.statements.len()];
        let profile = Profile(program.functions.iter().map(counts).collect());
        let mut interpreter = SourceInterpreter {
            compiled: self,
            arguments: arguments.to_vec(),
            memory: FxHashMap::default(),
            profile,
            steps: 0,
        };
        // An array is passed as its position among the arguments.
        let passed = arguments.iter().zip(0..).map(|(argument, position)| match argument {
            Argument::Integer(integer) => [*integer; THREADS],
            Argument::Array(_) => [position; THREADS],
        });
        let results = interpreter.call(FunctionId(function as u32), &passed.collect::<Vec<_>>(), 0)?;
        Ok((RunOutcome { results, arguments: interpreter.arguments }, interpreter.profile))
    }
}

fn check_arguments(signature: &Signature, arguments: &[Argument]) -> Result<(), String> {
    let Signature { name, parameters } = signature;
    if parameters.len() != arguments.len() {
        return Err(format!("`{name}` takes {} input(s), not {}", parameters.len(), arguments.len()));
    }
    for (parameter, argument) in parameters.iter().zip(arguments) {
        let wanted = match (parameter.kind, argument) {
            (ValueKind::Integer, Argument::Array(_)) => "one integer".to_owned(),
            (ValueKind::Array, Argument::Integer(_)) => "an array".to_owned(),
            (_, Argument::Array(elements)) if elements.len() > MAX_ELEMENTS => {
                format!("at most {MAX_ELEMENTS} elements")
            }
            _ => continue,
        };
        return Err(format!("the input for `{}` must be {wanted}", parameter.name));
    }
    Ok(())
}

struct SourceInterpreter<'a> {
    compiled: &'a CompiledProgram,
    arguments: Vec<Argument>,
    /// The words of `M` that have been written.
    memory: FxHashMap<i32, i32>,
    profile: Profile,
    steps: u32,
}

impl SourceInterpreter<'_> {
    fn call(&mut self, callee: FunctionId, passed: &[PerThread], depth: usize) -> Result<PerThread, Error> {
        let (function, compiled) = (callee.index(), self.compiled);
        let Some(code) = compiled.program.functions.get(function) else {
            let signature = &compiled.program.signatures[function];
            return Ok(std::array::from_fn(|lane| stand_in(signature, &|position| passed[position][lane])));
        };
        let analysed = &compiled.analyses[function];
        let (mut values, mut results) = (vec![[0; THREADS]; code.variables.len()], [0; THREADS]);
        // Each thread's next statement, until it returns. Those that are farthest behind run, and the rest wait.
        let mut places = [Some(0); THREADS];
        while let Some(&index) = places.iter().flatten().min() {
            let lanes: SmallVec<[usize; THREADS]> =
                (0..THREADS).filter(|&lane| places[lane] == Some(index)).collect();
            let statement = &code.statements[index];
            self.steps += 1;
            if self.steps > MAX_STEPS {
                let message =
                    format!("the run was stopped here after {MAX_STEPS} statements; does the loop end?");
                return Err(Error::limit(statement.line, message));
            }
            if let Operation::Enter(inputs) = &statement.operation {
                for &(value, input) in inputs {
                    values[value] = match input {
                        EntryValue::Parameter(position) => passed[position],
                        EntryValue::Thread => std::array::from_fn(|lane| lane as i32),
                    };
                }
            }
            let computed = self.compute(statement, &values, &lanes, depth)?;
            let (to, target) =
                (analysed.code.statements[index].result(), analysed.liveness.flow.target(index));
            let (mut jumped, mut fell) = (false, false);
            for lane in lanes {
                if let Some(to) = to {
                    values[to][lane] = computed[lane];
                }
                if let Operation::Return { .. } = statement.operation {
                    (results[lane], places[lane]) = (computed[lane], None);
                } else if target.is_some() && computed[lane] != 0 {
                    (places[lane], jumped) = (target, true);
                } else {
                    (places[lane], fell) = (Some(index + 1), true);
                }
            }
            let counts = &mut self.profile.0[function][index];
            counts.ran += 1;
            counts.jumped += u32::from(jumped);
            counts.fell += u32::from(fell);
        }
        Ok(results)
    }

    /// What a statement assigns or returns in these lanes. A branch gives 1 where it is taken.
    fn compute(
        &mut self,
        statement: &SourceStatement,
        values: &[PerThread],
        lanes: &[usize],
        depth: usize,
    ) -> Result<PerThread, Error> {
        let fault = |message: String| Error::invalid(statement.line, message);
        let read = |operand: Term| match operand {
            Term::Value(value) => values[value.index()],
            Term::Constant(constant) => [constant; THREADS],
        };
        let word = |address: Term, offset: i32| read(address)[0].wrapping_add(offset) & (MEMORY_WORDS - 1);
        let mut result = [0; THREADS];
        match statement.operation {
            Operation::Enter(_) | Operation::Label(_) | Operation::Return { result: None, .. } => {}
            Operation::Copy { from, .. } | Operation::Return { result: Some(from), .. } => {
                result = read(from)
            }
            Operation::Binary { operator, left, right, .. } => {
                for &lane in lanes {
                    let (left, right) = (read(left)[lane], read(right)[lane]);
                    if let Some(message) = operator.fault(left, right) {
                        return Err(fault(message.to_owned()));
                    }
                    result[lane] = operator.apply(left, right);
                }
            }
            Operation::Load { array, index, .. } => {
                for &lane in lanes {
                    result[lane] = *self.element(values[array.index()], read(index)[lane]).map_err(fault)?;
                }
            }
            Operation::Store { array, index, value } => {
                for &lane in lanes {
                    *self.element(values[array.index()], read(index)[lane]).map_err(fault)? =
                        read(value)[lane];
                }
            }
            Operation::LoadWord { address, offset, .. } => {
                result = [self.memory.get(&word(address, offset)).copied().unwrap_or(0); THREADS];
            }
            Operation::StoreWord { address, offset, value } => {
                self.memory.insert(word(address, offset), read(value)[0]);
            }
            Operation::Call { .. } if depth == MAX_CALL_DEPTH => {
                let message = format!("the run was stopped here, {MAX_CALL_DEPTH} calls deep");
                return Err(Error::limit(statement.line, message));
            }
            Operation::Call { callee, ref arguments, .. } => {
                let passed: Vec<PerThread> = arguments.iter().copied().map(read).collect();
                result = self.call(callee, &passed, depth + 1)?;
            }
            Operation::Branch { comparison, left, right, .. } => {
                result =
                    std::array::from_fn(|lane| comparison.holds(read(left)[lane], read(right)[lane]).into());
            }
            Operation::Jump(_) => result = [1; THREADS],
        }
        Ok(result)
    }

    fn element(&mut self, array: PerThread, index: i32) -> Result<&mut i32, String> {
        let elements: &mut [i32] = match self.arguments.get_mut(array[0] as usize) {
            Some(Argument::Array(elements)) => elements,
            _ => &mut [],
        };
        let length = elements.len();
        let element = usize::try_from(index).ok().and_then(|index| elements.get_mut(index));
        element.ok_or_else(|| format!("index {index} is outside the array, which has {length} element(s)"))
    }
}
