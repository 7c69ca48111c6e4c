//! Allocation on SSA form, after Hack, Grund and Goos (2006).
//!
//! The interference graph of such a program needs no more colours than there are values live at once. So
//! spilling comes first, until the pressure fits. Colouring each value where it is defined, in dominance
//! order, then always finds a register, and the φ-functions become parallel copies on the edges.
//!
//! Only a register that a call or an instruction overwrites can still leave a value without one. That value
//! is spilled too.

mod form;
mod pressure;

pub(crate) use self::form::Phi;
use self::form::{SsaForm, block_graph};
use super::costs::spill_costs;
use super::registers::{hints, pick};
use super::rounds::{AllocatorInput, Attempt, Round};
use super::spill_code::{self, SpillStyle};
use super::steps::{Recorder, StepEvent};
use super::{
    Interference, Liveness, OfferedRegister, SourcePoint, SpillCost, StatementKind, Term, ValueHome,
    VariableId, VariableSet, WorkingCode, WorkingStatement, constraints,
};

pub(super) fn allocate(input: &AllocatorInput, recorder: &mut Recorder) -> (Vec<Round>, WorkingCode) {
    let (mut rounds, mut code, mut spilled) = (Vec::new(), input.code.clone(), Vec::new());
    loop {
        input.start_round(rounds.len(), &code, &spilled, recorder);
        let liveness = if rounds.is_empty() { input.liveness } else { &Liveness::new(&code) };
        let form = SsaForm::new(&code, liveness);
        if rounds.is_empty() {
            for phi in &form.phis {
                let arguments = phi.arguments.iter().map(|&value| form.code.name(value)).collect();
                recorder.record(
                    &form.code,
                    Some(phi.label),
                    StepEvent::Phi { value: form.code.name(phi.result), arguments },
                );
            }
        }
        let attempt = Attempt::new(&code, liveness, input.offers, recorder);
        spilled = pressure::lower(input, &attempt, &spill_costs(input, &attempt), recorder);

        let ssa_liveness = Liveness::new(&form.code);
        let mut registers = vec![None; form.code.variables.len()];
        if spilled.is_empty() {
            let stuck = color(input, &form, &ssa_liveness, &mut registers, recorder);
            spilled = stuck.iter().collect();
        }
        let done = spilled.is_empty().then(|| leave_ssa(&form, &registers, recorder));
        rounds.push(round(form, &ssa_liveness));
        match done {
            Some(done) => return (rounds, done),
            None => code = spill_code::write(&code, liveness, &spilled, input.constants, SpillStyle::Direct),
        }
    }
}

fn round(SsaForm { code, originals, phis }: SsaForm, liveness: &Liveness) -> Round {
    let written = code.statements.iter().flat_map(WorkingStatement::writes);
    let nodes: VariableSet = written.filter(|&value| !code.in_slot(value)).collect();
    let costs = nodes.iter().map(|value| SpillCost { value, cost: 0, futile: false }).collect();
    Round {
        graph: Interference::new(&code, liveness, &nodes),
        costs,
        code,
        originals,
        phis,
        ..Round::default()
    }
}

/// Returns the variables of which a version found no register.
fn color(
    input: &AllocatorInput,
    SsaForm { code, originals, phis }: &SsaForm,
    liveness: &Liveness,
    registers: &mut [Option<OfferedRegister>],
    recorder: &mut Recorder,
) -> VariableSet {
    let (allowed, hints) = (constraints::allowed(code, liveness, input.offers), hints(code, input.offers));
    let (relatives, mut stuck) = (relatives(code), VariableSet::default());
    let order = block_graph(liveness).reverse_postorder;
    for index in order.into_iter().flat_map(|block| liveness.flow.blocks[block].clone()) {
        let statement = &code.statements[index];
        let defined: Vec<VariableId> = match statement.kind {
            StatementKind::ParallelCopy => continue,
            StatementKind::Label(_) => {
                let here = phis[phis.partition_point(|phi| phi.label < index)..].iter();
                here.take_while(|phi| phi.label == index).map(|phi| phi.result).collect()
            }
            _ => statement.writes().filter(|&value| !code.in_slot(value)).collect(),
        };
        for value in defined {
            let class = code.variable(value).class;
            let live = liveness.live_out(index).iter().filter_map(|other| registers[other.index()]);
            let taken = live
                .filter(|register| register.class == class)
                .fold(0, |set, register| set | 1 << register.index);
            let free = allowed[value] & !taken;
            let shared = relatives[value].iter().filter_map(|&other| Some(registers[other.index()]?.index));
            registers[value.index()] =
                pick(class, free, hints[value].into_iter().chain(shared).find(|hint| free >> hint & 1 == 1));
            let event = match registers[value.index()] {
                Some(register) => StepEvent::Define {
                    value: code.name(value),
                    register: input.offers.name(register),
                    taken: input.offers.names(class, taken),
                },
                None => {
                    stuck.insert(originals[value]);
                    StepEvent::Cornered { value: code.name(value) }
                }
            };
            recorder.record(code, Some(index), event);
        }
    }
    stuck
}

/// By value, those with which sharing a register saves a copy.
fn relatives(code: &WorkingCode) -> Vec<Vec<VariableId>> {
    let mut relatives = vec![Vec::new(); code.variables.len()];
    for statement in &code.statements {
        let is_copy = matches!(statement.kind, StatementKind::Copy | StatementKind::ParallelCopy);
        let copies =
            statement.copies().filter(|_| is_copy).filter_map(|(to, from)| Some((to, from.value()?)));
        for (to, from) in copies.chain(statement.tie()) {
            relatives[to].push(from);
            relatives[from].push(to);
        }
    }
    relatives
}

/// The code with its registers, and without the blocks on edges that turn out to move nothing.
fn leave_ssa(
    form: &SsaForm,
    registers: &Vec<Option<OfferedRegister>>,
    recorder: &mut Recorder,
) -> WorkingCode {
    let (code, mut done) = (&form.code, form.code.without_statements());
    for (variable, register) in done.variables.iter_mut().zip(registers) {
        variable.home = variable.home.or(register.map(ValueHome::Register));
    }
    let moved = |statement: &WorkingStatement| -> Vec<(VariableId, VariableId)> {
        let pairs = statement.copies().filter_map(|(to, from): (_, Term)| Some((to, from.value()?)));
        pairs.filter(|&(to, from)| registers[to] != registers[from]).collect()
    };
    let (mut shortcuts, mut index) = (vec![None; code.labels.len()], 0);
    while let Some(statement) = code.statements.get(index) {
        if let [_, copies, jump, ..] = &code.statements[index..]
            && let (StatementKind::Label(detour), SourcePoint::Taken(_)) = (statement.kind, statement.origin)
            && moved(copies).is_empty()
        {
            shortcuts[detour.index()] = jump.kind.target().map(|label| (label, copies));
            index += 3;
            continue;
        }
        if statement.kind == StatementKind::ParallelCopy && !moved(statement).is_empty() {
            let moves =
                moved(statement).into_iter().map(|(to, from)| (code.name(to), code.name(from))).collect();
            recorder.record(code, Some(index), StepEvent::EdgeCopies { moves });
        }
        done.statements.push(statement.clone());
        index += 1;
    }
    // Copies that move nothing can as well come before the branch, and still say where their values start.
    for mut statement in std::mem::take(&mut done.statements) {
        if let StatementKind::Branch(detour) = statement.kind
            && let Some((label, copies)) = shortcuts[detour.index()]
        {
            statement.kind = StatementKind::Branch(label);
            done.statements.push(WorkingStatement { origin: statement.origin, ..copies.clone() });
        }
        done.statements.push(statement);
    }
    done
}
