//! Reads statements, one to a line. Whether names make sense is left to `resolve`.

use std::collections::{BTreeMap, BTreeSet};

use super::lexer::LexemeKind;
use super::line::LineCursor;
use super::{MAX_PARAMETERS, slips};
use crate::backend::{Backend, EntryValue, Operator, Parameter, Relation, Signature, Threads};
use crate::regalloc::{LabelId, Term, ValueKind, Variable, VariableId};
use crate::teach::program::{FunctionId, Operation, SourceFunction, SourceProgram, SourceStatement};
use crate::{Error, Result};

const HEADER: &str = "a program starts with a line like `fn name(a, b):`";
/// The function that a first line of `live-in:` starts.
const UNNAMED: &str = "block";
/// What memory is called, unless a parameter has the name.
const MEMORY: [&str; 2] = ["M", "mem"];

pub(super) fn parse<'a>(lines: &mut [LineCursor<'a>], backend: &'a dyn Backend) -> Result<SourceProgram> {
    let mut parser = Parser::new(backend);
    // Headers are read first, so that a call may come before its function.
    let mut is_header = Vec::new();
    for line in lines.iter_mut() {
        if line.eat("fn") {
            parser.header(line)?;
        } else if is_header.is_empty() && line.eat_live("in") {
            parser.unnamed_header(line)?;
        }
        is_header.push(line.position > 0);
        let jumps = line.tokens.windows(2).filter(|pair| pair[0].text == "goto");
        parser.jumped_to.extend(jumps.map(|pair| pair[1].text));
    }
    for (line, is_header) in lines.iter_mut().zip(is_header) {
        if is_header {
            parser.start_function(line.number);
        } else {
            parser.line(line)?;
        }
    }
    if parser.code.statements.is_empty() {
        return Err(Error::invalid(1, HEADER));
    }
    parser.finish_function();
    Ok(SourceProgram { functions: parser.functions, signatures: parser.signatures, bare: None })
}

struct Parser<'a> {
    backend: &'a dyn Backend,
    functions: Vec<SourceFunction>,
    signatures: Vec<Signature>,
    callees: BTreeMap<&'a str, FunctionId>,
    jumped_to: BTreeSet<&'a str>,
    /// The function being read, its names, and what it declares to be live out.
    code: SourceFunction,
    values: BTreeMap<String, VariableId>,
    labels: BTreeMap<&'a str, LabelId>,
    live_out: Vec<Term>,
    live_out_line: u32,
}

impl<'a> Parser<'a> {
    fn new(backend: &'a dyn Backend) -> Self {
        Self {
            backend,
            functions: Vec::new(),
            signatures: Vec::new(),
            callees: BTreeMap::new(),
            jumped_to: BTreeSet::new(),
            code: SourceFunction::default(),
            values: BTreeMap::new(),
            labels: BTreeMap::new(),
            live_out: Vec::new(),
            live_out_line: 0,
        }
    }

    fn unnamed_header(&mut self, line: &mut LineCursor<'a>) -> Result<()> {
        let names = line.names()?;
        if names.len() > MAX_PARAMETERS {
            return Err(Error::limit(line.number, format!("at most {MAX_PARAMETERS} values can be live in")));
        }
        let parameters =
            names.into_iter().map(|name| Parameter { name: name.into(), kind: ValueKind::Integer });
        self.callees.insert(UNNAMED, FunctionId(0));
        self.signatures.push(Signature { name: UNNAMED.into(), parameters: parameters.collect() });
        line.end()
    }

    fn header(&mut self, line: &mut LineCursor<'a>) -> Result<()> {
        let name = line.function_name()?;
        if self.callees.contains_key(name) {
            return Err(line.error_behind(format!("there is already a function `{name}`")));
        }
        let mut parameters: Vec<Parameter> = Vec::new();
        line.list(&mut |line| {
            let name = line.name("a parameter")?;
            if parameters.iter().any(|parameter| *parameter.name == *name) {
                return Err(line.error_behind(format!("there is already a parameter `{name}`")));
            }
            parameters.push(Parameter { name: name.into(), kind: ValueKind::Integer });
            Ok(())
        })?;
        line.expect(":")?;
        self.callees.insert(name, FunctionId(self.signatures.len() as u32));
        self.signatures.push(Signature { name: name.into(), parameters });
        line.end()
    }

    fn line(&mut self, line: &mut LineCursor<'a>) -> Result<()> {
        if self.code.statements.is_empty() {
            let first = line.tokens[0].text;
            if slips::keyword_like(first) == Some("fn") {
                return Err(slips::misspelled(line, first, "fn"));
            }
            return Err(line.error(HEADER.to_owned()));
        }
        if line.eat_live("in") {
            let message =
                "`live-in` can only be the first line, in place of `fn`; a function's parameters are live in";
            return Err(Error::invalid(line.number, message));
        }
        if line.eat_live("out") {
            for name in line.names()? {
                let value = Term::Value(self.value(name));
                if !self.live_out.contains(&value) {
                    self.live_out.push(value);
                }
            }
            // Where the code runs off its end, this line is the return.
            self.live_out_line = line.number;
            return line.end();
        }
        while line.peek(1).is_some_and(|token| token.text == ":") {
            let label = self.label(line)?;
            line.expect(":")?;
            self.push(Operation::Label(label), line.number);
        }
        if line.peek(0).is_some() {
            let operation = self.statement(line)?;
            self.push(operation, line.number);
        }
        line.end()
    }

    fn start_function(&mut self, line: u32) {
        self.finish_function();
        let parameters = self.signatures[self.functions.len()].parameters.clone();
        let inputs = parameters.iter().enumerate();
        let inputs = inputs
            .map(|(index, parameter)| (self.value(&parameter.name), EntryValue::Parameter(index)))
            .collect();
        self.push(Operation::Enter(inputs), line);
    }

    fn finish_function(&mut self) {
        let Some(last) = self.code.statements.last() else { return };
        if last.operation.kind().falls_through() {
            self.push(
                Operation::Return { result: None, live_out: Vec::new() },
                last.line.max(self.live_out_line),
            );
        }
        for statement in &mut self.code.statements {
            if let Operation::Return { live_out, .. } = &mut statement.operation {
                live_out.clone_from(&self.live_out);
            }
        }
        self.live_out.clear();
        self.functions.push(std::mem::take(&mut self.code));
        self.values.clear();
        self.labels.clear();
    }

    fn statement(&mut self, line: &mut LineCursor<'a>) -> Result<Operation> {
        if line.eat("goto") {
            return Ok(Operation::Jump(self.label(line)?));
        }
        if line.eat("return") {
            return self.leave(line);
        }
        if line.eat("if") {
            return self.branch(line);
        }
        if line.names_before("(") {
            return self.call(line, None);
        }
        if self.names_memory(line) {
            let (address, offset) = self.word(line)?;
            line.assignment()?;
            return Ok(Operation::StoreWord { address, offset, value: self.operand(line)? });
        }
        if line.names_before("[") {
            let (array, index) = self.element(line)?;
            line.assignment()?;
            return Ok(Operation::Store { array, index, value: self.operand(line)? });
        }
        let name = line.name("a statement")?;
        let to = self.value(name);
        if let Some(LexemeKind::Operator(operator)) = line.peek(0).map(|token| token.kind)
            && !matches!(operator, Operator::Compare(_))
            && line.peek(1).is_some_and(|token| token.text == "=")
        {
            line.position += 2;
            let right = self.operand(line)?;
            return self.binary(line, to, operator, Term::Value(to), right);
        }
        if !line.next_is(LexemeKind::Assign) {
            return Err(slips::explain(line, name, self.jumped_to.contains(name)));
        }
        line.assignment()?;
        self.expression(line, to)
    }

    fn leave(&mut self, line: &mut LineCursor<'a>) -> Result<Operation> {
        let is_bracketed = line.eat("(");
        let is_bare = line.peek(0).is_none_or(|token| [";", ")"].contains(&token.text));
        let result = if is_bare { None } else { Some(self.operand(line)?) };
        if is_bracketed {
            line.expect(")")?;
        }
        if line.eat(",") {
            let message = "a function returns one value; list others on a line like `live-out: a, b`";
            return Err(line.error_behind(message.to_owned()));
        }
        Ok(Operation::Return { result, live_out: Vec::new() })
    }

    fn branch(&mut self, line: &mut LineCursor<'a>) -> Result<Operation> {
        let is_bracketed = line.eat("(");
        let left = self.operand(line)?;
        let (comparison, right) = match line.peek(0).map(|token| token.kind) {
            Some(LexemeKind::Operator(Operator::Compare(comparison))) => {
                line.position += 1;
                (comparison, self.operand(line)?)
            }
            Some(LexemeKind::Assign) => return Err(line.error("write `==` to compare".to_owned())),
            _ => (Relation::NotEqual, Term::Constant(0)),
        };
        if is_bracketed {
            line.expect(")")?;
        }
        line.expect("goto")?;
        Ok(Operation::Branch { comparison, left, right, target: self.label(line)? })
    }

    fn expression(&mut self, line: &mut LineCursor<'a>, to: VariableId) -> Result<Operation> {
        if line.names_before("(") {
            return self.call(line, Some(to));
        }
        if self.names_memory(line) {
            let (address, offset) = self.word(line)?;
            return Ok(Operation::LoadWord { to, address, offset });
        }
        if line.names_before("[") {
            let (array, index) = self.element(line)?;
            return Ok(Operation::Load { to, array, index });
        }
        if line.peek(1).is_some_and(|token| token.kind == LexemeKind::Name) && line.eat_minus() {
            let right = self.operand(line)?;
            return self.binary(line, to, Operator::Subtract, Term::Constant(0), right);
        }
        let left = self.operand(line)?;
        let Some(LexemeKind::Operator(operator)) = line.peek(0).map(|token| token.kind) else {
            return Ok(Operation::Copy { to, from: left });
        };
        line.position += 1;
        let right = self.operand(line)?;
        self.binary(line, to, operator, left, right)
    }

    fn binary(
        &self,
        line: &LineCursor,
        to: VariableId,
        operator: Operator,
        left: Term,
        right: Term,
    ) -> Result<Operation> {
        if let (Term::Constant(left), Term::Constant(right)) = (left, right) {
            if let Some(fault) = operator.fault(left, right) {
                return Err(line.error_behind(fault.to_owned()));
            }
            return Ok(Operation::Copy { to, from: Term::Constant(operator.apply(left, right)) });
        }
        if operator.divides() && !self.backend.divides() {
            let message =
                "division on this machine, which has no instruction for it; shift, or choose another target";
            return Err(Error::unsupported(line.number, message));
        }
        let demand = self.backend.demand(operator, right.value().is_none());
        Ok(Operation::Binary { to, operator, left, right, demand })
    }

    fn names_memory(&self, line: &LineCursor) -> bool {
        let parameters = &self.signatures[self.functions.len()].parameters;
        let is_memory =
            |name: &str| MEMORY.contains(&name) && parameters.iter().all(|parameter| parameter.name != name);
        line.names_before("[") && line.peek(0).is_some_and(|token| is_memory(token.text))
    }

    /// Reads `M[a]`, `M[a + 4]`, `M[4 + a]` or `M[a - 4]`.
    fn word(&mut self, line: &mut LineCursor<'a>) -> Result<(Term, i32)> {
        let name = line.name("`M`")?;
        if self.backend.threads() != Threads::One {
            let message = format!("`{name}[…]` on a GPU; make `{name}` a parameter, and it is an array");
            return Err(Error::unsupported(line.number, message));
        }
        line.expect("[")?;
        let first = self.operand(line)?;
        let is_subtracted = line.eat_minus();
        let second = if is_subtracted || line.eat("+") { self.operand(line)? } else { Term::Constant(0) };
        let address = match (first, second) {
            (address, Term::Constant(offset)) if is_subtracted => (address, offset.wrapping_neg()),
            (address, Term::Constant(offset)) => (address, offset),
            (Term::Constant(offset), address) if !is_subtracted => (address, offset),
            _ => {
                let message =
                    "an address is a variable plus or minus a number; compute this one on a line of its own";
                return Err(line.error_behind(message.to_owned()));
            }
        };
        line.expect("]")?;
        Ok(address)
    }

    fn call(&mut self, line: &mut LineCursor<'a>, to: Option<VariableId>) -> Result<Operation> {
        let name = line.function_name()?;
        if to.is_none() && !self.callees.contains_key(name) {
            if let Some(keyword @ "return") = slips::keyword_like(name) {
                return Err(slips::misspelled(line, name, keyword));
            }
            // No call has more after its arguments.
            if name == "while" || name == "for" || line.tokens.iter().any(|token| token.text == "goto") {
                return Err(slips::explain(line, name, false));
            }
        }
        let mut arguments = Vec::new();
        line.list(&mut |line| self.operand(line).map(|argument| arguments.push(argument)))?;
        let callee = *self.callees.entry(name).or_insert_with(|| {
            let parameter =
                |number| Parameter { name: format!("argument {number}").into(), kind: ValueKind::Integer };
            let parameters = (1..=arguments.len()).map(parameter).collect();
            self.signatures.push(Signature { name: name.into(), parameters });
            FunctionId(self.signatures.len() as u32 - 1)
        });
        Ok(Operation::Call { to, callee, arguments })
    }

    fn element(&mut self, line: &mut LineCursor<'a>) -> Result<(VariableId, Term)> {
        let array = self.value(line.name("an array")?);
        line.expect("[")?;
        let index = self.operand(line)?;
        line.expect("]")?;
        Ok((array, index))
    }

    fn operand(&mut self, line: &mut LineCursor<'a>) -> Result<Term> {
        let is_negative = line.eat_minus();
        if is_negative || line.next_is(LexemeKind::Number) {
            let magnitude = line.magnitude("a number after `-`")? as i32;
            return Ok(Term::Constant(if is_negative { magnitude.wrapping_neg() } else { magnitude }));
        }
        Ok(Term::Value(self.value(line.name("a variable or a number")?)))
    }

    fn value(&mut self, name: &str) -> VariableId {
        *self.values.entry(name.to_owned()).or_insert_with(|| {
            let precolored = self.backend.precolored(name);
            self.code.add_variable(Variable { precolored, ..Variable::new(name.into()) })
        })
    }

    fn label(&mut self, line: &mut LineCursor<'a>) -> Result<LabelId> {
        let name = line.name("a label")?;
        Ok(*self.labels.entry(name).or_insert_with(|| {
            self.code.labels.push(name.into());
            LabelId(self.code.labels.len() as u32 - 1)
        }))
    }

    fn push(&mut self, operation: Operation, line: u32) {
        self.code.statements.push(SourceStatement { operation, line });
    }
}
