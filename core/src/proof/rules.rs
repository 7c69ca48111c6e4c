//! LLVM's rules for an instruction's operands, applied to the instructions that are new in the after
//! function. A rule that the before function breaks in the same way is no fault of the pass.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::classes::Classes;
use super::inline_asm::{self, AsmConstraint, AsmGroup};
use super::model::{Model, RegisterCells, Side};
use super::program::{NoteKind, Program};
use super::unwinding::CFI;
use crate::isa::{InstrInfo, Isa, Traits};
use crate::mir::{Flags, Instruction, Operand, OperandKind, hash_text};

/// A rule that an instruction breaks.
pub struct BrokenRule {
    /// The rule, the operand or count that it is about, and the hash of the opcode if that matters.
    rule: (&'static str, usize, usize),
    /// The instruction cannot run so. Otherwise LLVM would refuse it, but it may run.
    is_fatal: bool,
    sentence: String,
}

/// One instruction of one side, with what it takes to judge it.
pub struct Review<'a> {
    pub instruction: &'a Instruction,
    pub operands: SmallVec<[Operand<'a>; 8]>,
    pub info: Option<&'a InstrInfo>,
    isa: &'a Isa,
    model: &'a dyn Model,
    classes: &'a Classes,
    objections: Vec<BrokenRule>,
}

pub struct OperandRules {
    /// The instructions that need no second look.
    seen: FxHashSet<Instruction>,
    /// The rules that the before function breaks. Found when first needed.
    excused: Option<FxHashSet<(&'static str, usize, usize)>>,
}

impl OperandRules {
    pub fn new(program: &Program) -> Self {
        let before = program.code[Side::Before as usize].function.instructions();
        OperandRules { seen: before.map(|(_, it)| it.clone()).collect(), excused: None }
    }

    pub fn check(&mut self, program: &mut Program, block: usize) {
        let mut notes = Vec::new();
        let [before, after] = program.code.each_ref().map(|code| &code.function);
        for (id, instruction) in after.instructions_in(&after.blocks()[block]) {
            if !self.seen.insert(instruction.clone()) {
                continue;
            }
            for objection in program.review(Side::After, instruction) {
                let excused = self.excused.get_or_insert_with(|| {
                    let broken =
                        before.instructions().flat_map(|(_, each)| program.review(Side::Before, each));
                    broken.map(|objection| objection.rule).collect()
                });
                if !excused.contains(&objection.rule) {
                    let kind = if objection.is_fatal { NoteKind::Illegal } else { NoteKind::Unsupported };
                    notes.push((id, kind(objection.sentence)));
                }
            }
        }
        for (id, kind) in notes {
            program.tables.note(Side::After, id, kind);
        }
    }
}

impl Program {
    fn review(&self, side: Side, instruction: &Instruction) -> Vec<BrokenRule> {
        if instruction.is_debug() || instruction.opcode() == CFI {
            return Vec::new();
        }
        let Some(isa) = self.instructions.isa else { return Vec::new() };
        let mut review = Review {
            instruction,
            operands: instruction.operands().collect(),
            info: isa.instruction(instruction.opcode()),
            isa,
            model: self.model.as_ref(),
            classes: &self.code[side as usize].classes,
            objections: Vec::new(),
        };
        review.check_names();
        let groups = inline_asm::groups(instruction);
        match review.info {
            _ if !groups.is_empty() => review.check_inline_asm(&groups),
            Some(info) => review.check_operands(info, self.instructions.is_current),
            None => {}
        }
        self.model.review(&mut review);
        review.objections
    }
}

impl<'a> Review<'a> {
    /// The instruction cannot run as it is written.
    pub fn reject(&mut self, rule: &'static str, detail: usize, sentence: String) {
        let rule = (rule, detail, hash_text(self.instruction.opcode()));
        self.objections.push(BrokenRule { rule, is_fatal: true, sentence });
    }

    /// It may run, but nothing says how.
    pub fn doubt(&mut self, rule: &'static str, detail: usize, sentence: String) {
        let rule = (rule, detail, hash_text(self.instruction.opcode()));
        self.objections.push(BrokenRule { rule, is_fatal: false, sentence });
    }

    /// No instruction should name this register. The before function's use of it excuses any other.
    pub fn object_to_register(&mut self, kind: usize, is_fatal: bool, sentence: String) {
        self.objections.push(BrokenRule {
            rule: ("register", kind, usize::from(is_fatal)),
            is_fatal,
            sentence,
        });
    }

    /// The target allows what one of the table's rules does not.
    pub fn waive(&mut self, rule: &str) {
        self.objections.retain(|objection| objection.rule.0 != rule);
    }

    pub fn place(&self, operand: &Operand) -> Option<RegisterCells> {
        if is_register(operand) { self.model.place(operand, self.classes.get(operand)) } else { None }
    }

    fn check_names(&mut self) {
        let results = self.instruction.definitions().count();
        for (index, operand) in
            self.operands.clone().iter().enumerate().filter(|(_, it)| !inline_asm::is_logged_flag(it))
        {
            let name = operand.value;
            if operand.physical().is_some_and(|name| self.isa.register(name).is_none()) {
                self.object_to_register(hash_text(name), false, format!("LLVM 22 has no register {name}."));
            } else if operand.virtual_register().is_some_and(|register| {
                register.class.is_some_and(|class| Some(class) != self.classes.get(operand))
            }) {
                self.doubt("two classes", 0, format!("{name} has another class elsewhere."));
            } else if !has_sensible_flags(operand, index < results) {
                self.doubt("flags", 0, format!("LLVM does not accept `{}` here.", operand.text));
            }
        }
    }

    /// Other releases had other operands and classes, so there a difference proves nothing.
    fn check_operands(&mut self, info: &InstrInfo, is_current: bool) {
        let opcode = self.instruction.opcode();
        let explicit = self.operands.iter().take_while(|operand| !operand.is_implicit()).count();
        let is_listed = |it: &&Operand| !it.is_implicit() && !matches!(it.kind, OperandKind::RegisterMask(_));
        // Symbols and metadata may follow any instruction's operands.
        let is_excess = |it: &&Operand| it.value.contains("<mcsymbol") || it.value.starts_with('!');
        let excess = self.operands.iter().skip(info.operands.len()).filter(is_excess).count();
        let count = self.operands.iter().filter(is_listed).count() - excess;
        if self.operands[explicit..].iter().any(|operand| is_listed(&operand)) {
            return self.doubt(
                "order",
                0,
                format!("{opcode} has an explicit operand after an implicit one."),
            );
        }
        let wanted = info.operands.len();
        if count < wanted || count > wanted && !info.has(Traits::VARIADIC) {
            if is_current {
                self.doubt("count", count, format!("{opcode} takes {wanted} operands, not {count}."));
            }
            return;
        }
        let known = self.objections.len();
        for index in 0..wanted {
            self.check_operand(info, index);
        }
        if !is_current {
            self.objections[known..].iter_mut().for_each(|objection| objection.is_fatal = false);
        }
        for index in 0..explicit {
            let tie = info.operands.get(index).and_then(|operand| operand.tied_to);
            let is_early = self.operands[index].flags.contains(Flags::EARLY_CLOBBER)
                || info.operands.get(index).is_some_and(|operand| operand.is_early_clobber);
            if let Some(result) = tie {
                self.check_tie(result, index);
            }
            let is_tied = |other: usize| info.operands.get(other).is_some_and(|it| it.tied_to == Some(index));
            self.check_result(index, is_early, &is_tied);
        }
        for index in explicit..self.operands.len() {
            if let Some(result) = stated_tie(&self.operands[index]).filter(|&result| result < explicit) {
                self.check_tie(result, index);
            }
        }
        if is_current {
            self.check_implicit_operands(info);
        }
        if opcode == "COPY" {
            self.check_copy();
        }
    }

    fn check_operand(&mut self, info: &InstrInfo, index: usize) {
        let (opcode, operand, wanted) =
            (self.instruction.opcode(), self.operands[index], &info.operands[index]);
        let (name, position) = (operand.value, index + 1);
        if operand.is_def() != (index < info.results) && !wanted.is_optional_result {
            let role = if index < info.results { "result" } else { "source" };
            return self.doubt("role", index, format!("Operand {position} of {opcode} must be a {role}."));
        }
        let Some(variant) = self.model.variant() else { return };
        let Some(class_name) = wanted.class(variant) else {
            let has_classes = info.operands.iter().any(|operand| operand.class(variant).is_some());
            if is_register(&operand) && has_classes && !wanted.needs_register {
                self.doubt("kind", index, format!("Operand {position} of {opcode} is no place for {name}."));
            }
            return;
        };
        match operand.kind {
            OperandKind::Physical(_) | OperandKind::Virtual(_) => self.check_class(index, class_name),
            OperandKind::FrameIndex(_) | OperandKind::NoRegister => {}
            _ if wanted.needs_register => {
                self.reject("kind", index, format!("Operand {position} of {opcode} must be a register."));
            }
            _ => {}
        }
    }

    fn check_class(&mut self, index: usize, class_name: &str) {
        let (opcode, operand) = (self.instruction.opcode(), self.operands[index]);
        let Some(class) = self.isa.class(class_name) else {
            return self.doubt("class", index, format!("LLVM 22 has no register class {class_name}."));
        };
        let sentence =
            || format!("{opcode} cannot take {} there: it needs one of {class_name}.", operand.value);
        match operand.kind {
            OperandKind::Physical(name) => {
                if self.isa.register(name).is_some_and(|register| !class.members.contains(register)) {
                    self.reject("class", index, sentence());
                }
            }
            OperandKind::Virtual(register) => {
                let own = self.classes.get(&operand).and_then(|own| self.isa.class(own));
                let fits = match (own, register.sub_register) {
                    (None, _) => false,
                    (Some(own), None) => own.members.is_subset(&class.members),
                    (Some(_), Some(_)) => {
                        let part = self.model.place(&Operand::parse("%0"), Some(class.name));
                        part.zip(self.place(&operand)).is_none_or(|(wanted, part)| wanted.count == part.count)
                    }
                };
                if !fits {
                    self.doubt("virtual class", index, sentence());
                }
            }
            _ => {}
        }
    }

    fn check_tie(&mut self, result: usize, source: usize) {
        let (to, from) = (self.operands[result], self.operands[source]);
        let [old, new] =
            [from, to].map(|it| (it.physical(), it.virtual_register().map(|it| (it.name, it.sub_register))));
        if is_register(&from) && old != new {
            let opcode = self.instruction.opcode();
            let sentence = format!(
                "{opcode} reads and writes one register, so {} cannot differ from {}.",
                to.value, from.value
            );
            // Virtual registers may differ until a pass has made them one.
            self.reject(if old.0.is_some() { "tie" } else { "virtual tie" }, source, sentence);
        }
    }

    /// A result may not share a register with another, nor with a source if it is written early.
    fn check_result(&mut self, index: usize, is_early: bool, is_tied: &dyn Fn(usize) -> bool) {
        let result = self.operands[index];
        if !result.is_def() {
            return;
        }
        let Some(place) = self.place(&result) else { return };
        let name = |operand: &Operand<'a>| operand.virtual_register().map(|register| register.name);
        let is_asm = self.instruction.is_inline_assembly();
        let clashes = |&(at, other): &(usize, &Operand<'a>)| {
            let matters = if other.is_def() {
                at > index && !(result.is_dead() && other.is_dead())
            } else {
                is_early && !other.is_undef() && !is_tied(at)
            };
            let is_clobber = other.flags.contains(Flags::EARLY_CLOBBER);
            matters
                && name(other) == name(&result)
                && (!other.is_implicit() || is_asm && (!other.is_def() || is_clobber))
                && self.place(other).is_some_and(|other| other.overlaps(place))
        };
        if let Some((_, other)) = self.operands.iter().enumerate().find(clashes) {
            let (opcode, verb) =
                (self.instruction.opcode(), if other.is_def() { "also writes" } else { "then reads" });
            let sentence =
                format!("{opcode} writes {} and {verb} {}, which overlap.", result.value, other.value);
            self.reject("overlap", index, sentence);
        }
    }

    fn check_implicit_operands(&mut self, info: &InstrInfo) {
        if info.has(Traits::CALLS) {
            return;
        }
        for (is_def, registers) in [(true, &info.implicit_writes), (false, &info.implicit_reads)] {
            for &register in registers {
                let implicit = self.operands.iter().filter(|it| it.is_implicit() && it.is_def() == is_def);
                let mut listed = implicit.filter_map(|operand| self.isa.register(operand.physical()?));
                if !listed.any(|listed| listed == register) {
                    let (opcode, name) = (self.instruction.opcode(), self.isa.name(register));
                    let sentence = format!("{opcode} lacks its implicit operand ${name}.");
                    self.doubt("implicit", hash_text(&name), sentence);
                }
            }
        }
    }

    fn check_copy(&mut self) {
        let bits = |operand: &Operand| self.isa.bits(self.isa.register(operand.physical()?)?);
        if let (Some(to), Some(from)) = (bits(&self.operands[0]), bits(&self.operands[1]))
            && to != from
        {
            let sentence = format!("This COPY goes from a register of {from} bits to one of {to}.");
            self.doubt("sizes", (to << 16 | from) as usize, sentence);
        }
    }

    fn check_inline_asm(&mut self, groups: &[Option<AsmGroup>]) {
        let members = |number: usize| {
            (0..groups.len()).filter(move |&at| groups[at].is_some_and(|group| group.number == number))
        };
        for (index, group) in groups.iter().enumerate().filter_map(|(at, group)| Some((at, (*group)?))) {
            // A log does not say where the last group ends, and implicit operands follow it.
            let is_member = !self.operands[index].is_implicit();
            match group.constraint {
                AsmConstraint::Class(class) if is_member => self.check_class(index, &class.to_lowercase()),
                AsmConstraint::Tied(results) if is_member => {
                    let nth = members(group.number).take_while(|&at| at < index).count();
                    if let Some(result) = members(results).nth(nth) {
                        self.check_tie(result, index);
                    }
                }
                _ => {}
            }
            let is_tied =
                |at: usize| groups[at].is_none_or(|it| it.constraint == AsmConstraint::Tied(group.number));
            self.check_result(index, group.is_early_clobber, &is_tied);
        }
    }
}

fn has_sensible_flags(operand: &Operand, is_left_of_opcode: bool) -> bool {
    let words = operand.text[..operand.text.len() - operand.value.len()].split_whitespace();
    let stated = words.map(|word| if word == "implicit-def" { 2 } else { 1 }).sum::<u32>();
    let is_whole_virtual = operand.virtual_register().is_some_and(|register| register.sub_register.is_none());
    let forbidden = match operand.is_def() {
        _ if !is_register(operand) && operand.kind != OperandKind::NoRegister => Flags::all(),
        true if is_whole_virtual => Flags::KILLED | Flags::UNDEF,
        true => Flags::KILLED,
        false => Flags::DEAD | Flags::EARLY_CLOBBER,
    };
    let is_repeated = stated + u32::from(is_left_of_opcode) > operand.flags.bits().count_ones();
    !is_repeated && !operand.flags.intersects(forbidden)
}

/// The result in `$r0(tied-def 0)`.
pub(super) fn stated_tie(operand: &Operand) -> Option<usize> {
    operand.value.strip_suffix(')')?.rsplit_once("(tied-def ")?.1.parse().ok()
}

fn is_register(operand: &Operand) -> bool {
    matches!(operand.kind, OperandKind::Physical(_) | OperandKind::Virtual(_))
}
