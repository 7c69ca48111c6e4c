//! Walks a function and its rewritten form together, along every path.
//!
//! Copies, stores, reloads and jumps are free to differ: they only change which places hold equal values.
//! Every other statement must meet its like in the other function, with equal operands.

use std::collections::{BTreeMap, BTreeSet};

use super::equal::{Equalities, PlaceContent};
use super::walker::Walker;
use super::{Exercise, Mistake};
use crate::backend::{EntryValue, Operator, Signature};
use crate::regalloc::{
    AnalysedFunction, OfferedRegister, Offers, OperandConstraint, StatementOperand, Term, VariableId,
};
use crate::teach::language::without_comment;
use crate::teach::program::{Operation, SourceFunction, SourceProgram};
use crate::{Error, Result};

/// How many values may be kept in all, one for each variable, register and slot at each label.
const MAX_KEPT: usize = 16 << 20;

/// What a name in a rewritten function stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HandInPlace {
    Register(OfferedRegister),
    Slot,
    /// Holds a value only from one operation to the next, and at first the argument at this position.
    Passing(Option<usize>),
}

pub(super) struct Rewrite<'a> {
    pub function: &'a SourceFunction,
    pub analysed: &'a AnalysedFunction,
    pub signatures: &'a [Signature],
    /// By variable.
    pub locations: Vec<HandInPlace>,
}

/// A statement of the program, and one of the hand-in.
type StatementPair = (usize, usize);

struct Lockstep<'a> {
    /// With the function's index.
    source: (&'a SourceProgram, usize),
    program: Walker<'a>,
    hand_in: Walker<'a>,
    locations: &'a [HandInPlace],
    offers: &'a Offers,
    /// What holds wherever paths may meet.
    known: BTreeMap<StatementPair, Equalities>,
    pending: BTreeSet<StatementPair>,
    /// By the pair that a walk started from. A later walk knows less, and replaces them.
    mistakes: BTreeMap<StatementPair, Vec<Mistake>>,
}

/// How a statement of the hand-in does what one of the program does.
#[derive(Clone, Copy, Default)]
struct Likeness {
    in_order: bool,
    exchanged: bool,
    /// A branch that is taken when the program's is not.
    negated: bool,
}

pub(super) fn compare(exercise: &Exercise, index: usize, rewrite: &Rewrite) -> Result<Vec<Mistake>> {
    let (source, analysed) = (&exercise.compiled.program, &exercise.compiled.analyses[index]);
    let first_place = analysed.code.variables.len();
    let places = first_place + rewrite.locations.len();
    let mut lockstep = Lockstep {
        source: (source, index),
        program: Walker {
            function: &source.functions[index],
            analysed,
            signatures: &source.signatures,
            first_place: 0,
        },
        hand_in: Walker {
            function: rewrite.function,
            analysed: rewrite.analysed,
            signatures: rewrite.signatures,
            first_place,
        },
        locations: &rewrite.locations,
        offers: &exercise.offers[index],
        known: BTreeMap::from([((0, 0), Equalities::new(places))]),
        pending: BTreeSet::from([(0, 0)]),
        mistakes: BTreeMap::new(),
    };
    while let Some(start) = lockstep.pending.pop_first() {
        if lockstep.known.len() * places > MAX_KEPT {
            return Err(Error::limit(0, "it has too many labels and variables to follow"));
        }
        let mistakes = lockstep.walk(start);
        lockstep.mistakes.insert(start, mistakes);
    }
    Ok(lockstep.mistakes.into_values().flatten().collect())
}

impl Lockstep<'_> {
    /// Goes on until paths part or meet.
    fn walk(&mut self, mut at: StatementPair) -> Vec<Mistake> {
        let (mut state, mut mistakes) = (self.known[&at].clone(), Vec::new());
        loop {
            // `a >= b` for `a > b` is another comparison, not the negated one with its operands the wrong way round.
            let wrong = |exchange| self.wrong_operands(at, exchange, &state).len();
            let likeness =
                self.likeness(at).filter(|likeness| likeness.in_order || wrong(true) <= wrong(false));
            let Some(likeness) = likeness else {
                let (source, function) = self.source;
                let next = self.program.statement(at.0);
                let (line, text) = (next.line, source.spell(function, &self.program.analysed.code, next));
                let text = without_comment(&text).trim_end();
                let mut cause = format!(
                    "the program's next operation is `{text}`, on line {line}; only copies, stores, reloads and jumps may be added or left out"
                );
                if let Operation::LoadWord { address: Term::Constant(_), .. }
                | Operation::StoreWord { address: Term::Constant(_), .. } = self.hand_in.operation(at.1)
                {
                    cause +=
                        ", and a slot needs a name, as in `M[s0]`: a bare number is the program's memory";
                }
                mistakes.push(self.mistake(at, &cause));
                return mistakes;
            };
            if at == (0, 0) {
                self.enter(&mut state, &mut mistakes);
            } else {
                self.check_operands(at, likeness, &state, &mut mistakes);
                self.execute(at, &mut state);
            }
            let own: Vec<usize> = self.program.analysed.liveness.flow.successors(at.0).collect();
            let mut theirs: Vec<usize> = self.hand_in.analysed.liveness.flow.successors(at.1).collect();
            if likeness.negated {
                theirs.reverse();
            }
            let mut straight_on = None;
            for (&next, &their_next) in own.iter().zip(&theirs) {
                let mut state = if own.len() == 1 { std::mem::take(&mut state) } else { state.clone() };
                match (self.program.advance(next, &mut state), self.hand_in.advance(their_next, &mut state)) {
                    (Some((next, false)), Some((their_next, false))) if own.len() == 1 => {
                        straight_on = Some(((next, their_next), state));
                    }
                    (Some((next, _)), Some((their_next, _))) => self.arrive((next, their_next), &state),
                    (None, None) => {}
                    _ => {
                        mistakes.push(self.mistake(
                            at,
                            "only one of the two goes on from here into a loop that does nothing",
                        ))
                    }
                }
            }
            let Some(next) = straight_on else { return mistakes };
            (at, state) = next;
        }
    }

    fn arrive(&mut self, at: StatementPair, state: &Equalities) {
        let before = self.known.get(&at);
        let common = before.unwrap_or(state).common(state);
        if before != Some(&common) {
            self.known.insert(at, common);
            self.pending.insert(at);
        }
    }

    fn likeness(&self, (own, theirs): StatementPair) -> Option<Likeness> {
        let plain = Likeness { in_order: true, ..Likeness::default() };
        let between = |own: Operator, theirs: Operator, negated| {
            let (in_order, exchanged) = (own == theirs, own.mirrored() == Some(theirs));
            (in_order || exchanged).then_some(Likeness { in_order, exchanged, negated })
        };
        match (self.program.operation(own), self.hand_in.operation(theirs)) {
            (Operation::Enter(_), Operation::Enter(_))
            | (Operation::Return { .. }, Operation::Return { .. }) => Some(plain),
            (Operation::Binary { operator, .. }, Operation::Binary { operator: other, .. }) => {
                between(*operator, *other, false)
            }
            (Operation::Branch { comparison, .. }, Operation::Branch { comparison: other, .. }) => {
                let other = Operator::Compare(*other);
                between(Operator::Compare(*comparison), other, false).or(between(
                    Operator::Compare(comparison.negated()),
                    other,
                    true,
                ))
            }
            (
                Operation::Call { callee, arguments, .. },
                Operation::Call { callee: other, arguments: passed, .. },
            ) => {
                let names = [
                    &self.program.signatures[callee.index()].name,
                    &self.hand_in.signatures[other.index()].name,
                ];
                (names[0] == names[1] && arguments.len() == passed.len()).then_some(plain)
            }
            (own, theirs) => (without_operands(own) == without_operands(theirs)).then_some(plain),
        }
    }

    fn enter(&self, state: &mut Equalities, mistakes: &mut Vec<Mistake>) {
        let (Operation::Enter(inputs), Operation::Enter(received)) =
            (self.program.operation(0), self.hand_in.operation(0))
        else {
            return;
        };
        for &(value, input) in inputs {
            let content = state.fresh();
            state.set(value.index(), content);
            let wanted = self.precolored(value).map(HandInPlace::Register);
            for (index, &location) in self.locations.iter().enumerate() {
                let declared =
                    received.iter().find(|(place, _)| place.index() == index).map(|&(_, input)| input);
                let by_name = if let HandInPlace::Passing(position) = location {
                    position.map(EntryValue::Parameter)
                } else {
                    None
                };
                if declared.or(by_name) != Some(input) {
                    continue;
                }
                state.set(self.hand_in.first_place + index, content);
                if wanted.is_some_and(|wanted| wanted != location) {
                    let cause = format!(
                        "the parameter `{}` is precoloured, so it arrives in that register",
                        self.program.name(value)
                    );
                    mistakes.push(self.mistake((0, 0), &cause));
                }
            }
        }
    }

    fn check_operands(
        &self,
        at: StatementPair,
        likeness: Likeness,
        state: &Equalities,
        mistakes: &mut Vec<Mistake>,
    ) {
        for operand in &self.hand_in.statement(at.1).operands {
            let (StatementOperand::Read(Term::Value(value), constraint)
            | StatementOperand::Write(value, constraint)) = *operand
            else {
                continue;
            };
            if constraint.needs_register()
                && !matches!(self.locations[value.index()], HandInPlace::Register(_))
            {
                let cause = format!(
                    "`{}` is not a register, so only a copy can read or write it",
                    self.hand_in.name(value)
                );
                mistakes.push(self.mistake(at, &cause));
            }
        }
        let [in_order, exchanged] = [false, true].map(|exchange| self.wrong_operands(at, exchange, state));
        let is_exchanged = !likeness.in_order || likeness.exchanged && exchanged.len() < in_order.len();
        for (wanted, given) in if is_exchanged { exchanged } else { in_order } {
            let (line, name) = (self.program.statement(at.0).line, self.program.term(wanted));
            let cause =
                format!("line {line} of the program reads `{name}`, but {}", self.describe(given, at, state));
            mistakes.push(self.mistake(at, &cause));
        }
        self.check_convention(at, state, mistakes);
        for operand in &self.program.statement(at.0).operands {
            if let StatementOperand::Read(Term::Value(value), OperandConstraint::Kept) = *operand
                && let Some(cause) = self.loss_of(value, state)
            {
                mistakes.push(self.mistake(at, &cause));
            }
        }
    }

    /// A precoloured argument or result crosses a call or a return in its own register.
    fn check_convention(&self, at: StatementPair, state: &Equalities, mistakes: &mut Vec<Mistake>) {
        if !matches!(self.program.operation(at.0), Operation::Call { .. } | Operation::Return { .. }) {
            return;
        }
        for term in self.program.fetched(at.0) {
            if let Term::Value(value) = term
                && self.precolored(value).is_some()
                && self.loss_of(value, state).is_some()
            {
                let name = self.program.name(value);
                let cause = format!("`{name}` is precoloured, but its register is not sure to hold it here");
                mistakes.push(self.mistake(at, &cause));
            }
        }
        if let Some(value) = self.program.statement(at.0).result()
            && let Some(wanted) = self.precolored(value)
            && let Some(place) = self.hand_in.statement(at.1).result()
            && matches!(self.locations[place.index()], HandInPlace::Register(given) if given != wanted)
        {
            let name = self.program.name(value);
            let cause = format!("the result `{name}` is precoloured, so it arrives in that register");
            mistakes.push(self.mistake(at, &cause));
        }
    }

    /// Each operand of the program with the hand-in's, where they are not sure to be equal.
    fn wrong_operands(&self, at: StatementPair, exchange: bool, state: &Equalities) -> Vec<(Term, Term)> {
        let mut given = self.hand_in.fetched(at.1);
        if exchange {
            given.reverse();
        }
        let pairs = self.program.fetched(at.0).into_iter().zip(given);
        pairs
            .filter(|&(wanted, given)| {
                self.program.content(wanted, state) != self.hand_in.content(given, state)
            })
            .collect()
    }

    /// Why a value that is live at the end is not there.
    fn loss_of(&self, value: VariableId, state: &Equalities) -> Option<String> {
        let (name, register) = (self.program.name(value), self.precolored(value));
        let mut holders = self
            .locations
            .iter()
            .zip(self.hand_in.first_place..)
            .filter(|&(_, place)| state.get(place) == state.get(value.index()));
        let is_kept = match register {
            Some(register) => {
                let is_untouched = !self.locations.contains(&HandInPlace::Register(register));
                let mut statements = self.program.analysed.code.statements.iter();
                is_untouched && statements.all(|statement| statement.result() != Some(value))
                    || holders.any(|(&location, _)| location == HandInPlace::Register(register))
            }
            None => holders.any(|(location, _)| !matches!(location, HandInPlace::Passing(_))),
        };
        let holder = if register.is_some() { "its register is not" } else { "no register or slot is" };
        (!is_kept).then(|| format!("`{name}` is live at the end, but {holder} sure to hold it"))
    }

    /// What an operand of the hand-in holds.
    fn describe(&self, given: Term, at: StatementPair, state: &Equalities) -> String {
        let name = self.hand_in.term(given);
        let Term::Value(place) = given else { return format!("this has {name}") };
        let content = self.hand_in.content(given, state);
        let holds = |&value: &VariableId| state.get(value.index()) == content;
        let live = self.program.analysed.liveness.live_in(at.0).iter().find(holds);
        match (content, live.or_else(|| self.program.analysed.code.values().find(holds))) {
            (PlaceContent::Lost(_), _)
                if matches!(self.locations[place.index()], HandInPlace::Passing(_)) =>
            {
                format!(
                    "`{name}` only lasts until the next operation; copy it to a register or a slot before that"
                )
            }
            (PlaceContent::Lost(line), _) => format!("line {line} has overwritten {name}"),
            (PlaceContent::Unset, _) => format!("nothing has been put in {name}"),
            (_, Some(value)) => format!("{name} holds `{}`", self.program.name(value)),
            (PlaceContent::Constant(constant), None) => format!("{name} holds {constant}"),
            (PlaceContent::Numbered(_), None) => {
                format!("{name} holds something else, on at least one path that leads here")
            }
        }
    }

    fn execute(&self, at: StatementPair, state: &mut Equalities) {
        let (own, theirs) = (self.program.statement(at.0), self.hand_in.statement(at.1));
        for (location, place) in self.locations.iter().zip(self.hand_in.first_place..) {
            let is_lost = match location {
                HandInPlace::Register(register) => self.offers.destroys(own, *register),
                HandInPlace::Slot => false,
                HandInPlace::Passing(_) => true,
            };
            if is_lost {
                state.set(place, PlaceContent::Lost(theirs.line));
            }
        }
        let result = state.fresh();
        for (walker, statement) in [(self.program, own), (self.hand_in, theirs)] {
            if let Some(to) = statement.result() {
                state.set(walker.first_place + to.index(), result);
            }
        }
    }

    fn precolored(&self, value: VariableId) -> Option<OfferedRegister> {
        self.offers.find(self.program.analysed.code.variable(value).precolored?)
    }

    fn mistake(&self, (own, theirs): StatementPair, cause: &str) -> Mistake {
        let line = Some(self.program.statement(own).line);
        Mistake { line, ..Mistake::in_hand_in(self.hand_in.statement(theirs).line, cause) }
    }
}

fn without_operands(operation: &Operation) -> Operation {
    let mut blank = operation.clone();
    blank.map_operands(&mut |operand| match operand {
        StatementOperand::Read(_, constraint) => {
            StatementOperand::Read(Term::Value(VariableId(0)), constraint)
        }
        StatementOperand::Write(_, constraint) => StatementOperand::Write(VariableId(0), constraint),
    });
    blank
}
