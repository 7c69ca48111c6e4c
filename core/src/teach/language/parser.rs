//! Reads statements, one to a line. Whether names make sense is left to `resolve`.

use std::collections::BTreeMap;

use super::MAX_STATEMENTS;
use super::lexer::{Lexeme, LexemeKind, tokens};
use super::line::LineCursor;
use crate::backend::{EntryValue, Operator, Parameter, Relation, Signature};
use crate::regalloc::{LabelId, Term, ValueKind, Variable, VariableId};
use crate::teach::program::{FunctionId, Operation, SourceFunction, SourceProgram, SourceStatement};
use crate::{Error, Result};

const HEADER: &str = "a program starts with a line like `fn name(a, b):`";
const MAX_LINE_BYTES: usize = 2_000;

pub(super) fn parse(source: &str) -> Result<SourceProgram> {
    let mut parser = Parser::default();
    let mut lines = Vec::new();
    for (number, text) in (1..).zip(source.lines()) {
        let statement = text.split('#').next().unwrap_or_default();
        if statement.len() > MAX_LINE_BYTES {
            let message = format!("the line is over the limit of {MAX_LINE_BYTES} bytes");
            return Err(Error::limit(number, message));
        }
        let line = LineCursor { number, text, tokens: tokens(statement), position: 0 };
        if line.tokens.is_empty() {
            continue;
        }
        if lines.len() == MAX_STATEMENTS {
            let message = format!("the program is over the limit of {MAX_STATEMENTS} statements");
            return Err(Error::limit(number, message));
        }
        lines.push(line);
    }
    // Headers are read first, so that a call may come before its function.
    for line in &mut lines {
        if line.eat("fn") {
            parser.header(line)?;
        }
    }
    for line in &mut lines {
        parser.line(line)?;
    }
    if !parser.started {
        return Err(Error::invalid(1, HEADER));
    }
    parser.finish_function();
    Ok(SourceProgram { functions: parser.functions, signatures: parser.signatures })
}

#[derive(Default)]
struct Parser<'a> {
    functions: Vec<SourceFunction>,
    signatures: Vec<Signature>,
    callees: BTreeMap<&'a str, FunctionId>,
    /// The function being read, and its names.
    code: SourceFunction,
    values: BTreeMap<String, VariableId>,
    labels: BTreeMap<&'a str, LabelId>,
    started: bool,
}

impl<'a> Parser<'a> {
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
        if line.tokens[0].text == "fn" {
            self.start_function(line.number);
            return Ok(());
        }
        if !self.started {
            return Err(line.error(HEADER.to_owned()));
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
        self.started = true;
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
            self.push(Operation::Return(None), last.line);
        }
        self.functions.push(std::mem::take(&mut self.code));
        self.values.clear();
        self.labels.clear();
    }

    fn statement(&mut self, line: &mut LineCursor<'a>) -> Result<Operation> {
        if line.eat("goto") {
            return Ok(Operation::Jump(self.label(line)?));
        }
        if line.eat("return") {
            let bare = line.peek(0).is_none_or(|token| token.text == ";");
            return Ok(Operation::Return(if bare { None } else { Some(self.operand(line)?) }));
        }
        if line.eat("if") {
            return self.branch(line);
        }
        if line.names_before("(") {
            return self.call(line, None);
        }
        if line.names_before("[") {
            let (array, index) = self.element(line)?;
            line.assignment()?;
            return Ok(Operation::Store { array, index, value: self.operand(line)? });
        }
        let name = line.name("a statement")?;
        if matches!(name, "while" | "for" | "else")
            && line.peek(0).is_none_or(|next| next.kind != LexemeKind::Assign)
        {
            let message = format!("there is no `{name}`; write it with a label, `if` and `goto`");
            return Err(line.error_behind(message));
        }
        let to = self.value(name);
        line.assignment()?;
        self.expression(line, to)
    }

    fn branch(&mut self, line: &mut LineCursor<'a>) -> Result<Operation> {
        let left = self.operand(line)?;
        let (comparison, right) = match line.peek(0).map(|token| token.kind) {
            Some(LexemeKind::Operator(Operator::Compare(comparison))) => {
                line.position += 1;
                (comparison, self.operand(line)?)
            }
            Some(LexemeKind::Assign) => return Err(line.error("write `==` to compare".to_owned())),
            _ => (Relation::NotEqual, Term::Constant(0)),
        };
        line.expect("goto")?;
        Ok(Operation::Branch { comparison, left, right, target: self.label(line)? })
    }

    fn expression(&mut self, line: &mut LineCursor<'a>, to: VariableId) -> Result<Operation> {
        if line.names_before("(") {
            return self.call(line, Some(to));
        }
        if line.names_before("[") {
            let (array, index) = self.element(line)?;
            return Ok(Operation::Load { to, array, index });
        }
        if line.peek(1).is_some_and(|token| token.kind == LexemeKind::Name) && line.eat("-") {
            let right = self.operand(line)?;
            let (operator, left) = (Operator::Subtract, Term::Constant(0));
            return Ok(Operation::Binary { to, operator, left, right });
        }
        let left = self.operand(line)?;
        let Some(LexemeKind::Operator(operator)) = line.peek(0).map(|token| token.kind) else {
            return Ok(Operation::Copy { to, from: left });
        };
        line.position += 1;
        Ok(match (left, self.operand(line)?) {
            (Term::Constant(left), Term::Constant(right)) => {
                Operation::Copy { to, from: Term::Constant(operator.apply(left, right)) }
            }
            (left, right) => Operation::Binary { to, operator, left, right },
        })
    }

    fn call(&mut self, line: &mut LineCursor<'a>, to: Option<VariableId>) -> Result<Operation> {
        let name = line.function_name()?;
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
        let negative = line.eat("-");
        match line.peek(0) {
            Some(Lexeme { kind: LexemeKind::Number, text, .. }) => {
                let digits = text.strip_prefix("0x").or(text.strip_prefix("0X"));
                let magnitude = digits.map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16));
                let magnitude =
                    magnitude.map_err(|_| line.error(format!("`{text}` is not a 32-bit integer")))? as i32;
                line.position += 1;
                Ok(Term::Constant(if negative { magnitude.wrapping_neg() } else { magnitude }))
            }
            _ if negative => Err(line.unexpected("a number after `-`")),
            _ => Ok(Term::Value(self.value(line.name("a variable or a number")?))),
        }
    }

    fn value(&mut self, name: &str) -> VariableId {
        *self
            .values
            .entry(name.to_owned())
            .or_insert_with(|| self.code.add_variable(Variable::new(name.into())))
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
