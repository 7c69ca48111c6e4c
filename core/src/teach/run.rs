//! Follows control through lowered code, and counts the spill code that runs.

use serde::Serialize;

use super::interpret::{Argument, MAX_CALL_DEPTH, MAX_STEPS, RunOutcome};
use super::{Allocation, LoweredProgram};
use crate::backend::simulator::{Continuation, JUNK, Launch, PerThread, THREADS, WordMemory};
use crate::mir::{FrameIndex, InstructionId, Operand};
use crate::regalloc::{AllocatedFunction, Traffic, ValueClass};
use crate::trace::Trace;
use crate::{Error, Result};

/// Arrays start here. A GPU kernel leaves each thread's result in the words below.
const FIRST_ARRAY: u64 = 0x1000;
/// No statement becomes more instructions than this, prologues included.
const INSTRUCTIONS_PER_STEP: usize = 200;

/// A machine that has run to the end, or part of the way.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Run {
    /// `None` until the end.
    pub outcome: Option<RunOutcome>,
    pub instructions: usize,
    pub traffic: Traffic,
    /// The function it is in, and the instruction that it executed last.
    pub function: usize,
    pub last: Option<InstructionId>,
    /// That function's registers on offer, scalar ones first, and its slots.
    pub registers: Vec<Contents>,
    pub slots: Vec<Contents>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contents {
    /// The register, or the variables of the slot.
    pub name: String,
    /// One for each thread, or a single one if they agree. `None` where nothing was written.
    pub words: Vec<Option<i32>>,
}

impl Contents {
    fn new(name: String, lanes: PerThread) -> Self {
        let distinct = if lanes.iter().all(|lane| *lane == lanes[0]) { &lanes[..1] } else { &lanes };
        Self { name, words: distinct.iter().map(|&word| (word as u32 != JUNK).then_some(word)).collect() }
    }
}

/// A call in progress.
struct CallFrame {
    function: usize,
    block: usize,
    next: Option<InstructionId>,
    slots: Vec<PerThread>,
}

/// What the last of the instructions that a spill or a reload became amounts to.
#[derive(Clone, Copy)]
enum SlotAccess {
    Store { slot: FrameIndex, class: ValueClass, number: u8 },
    Reload,
}

impl Allocation {
    /// Runs the lowered code for at most `limit` instructions. Arrays are not bounds-checked here:
    /// [`CompiledProgram::interpret`](super::CompiledProgram::interpret) the same arguments first.
    pub fn run(
        &self,
        lowered: &LoweredProgram,
        function: usize,
        arguments: &[Argument],
        limit: usize,
    ) -> Result<Run> {
        let traces: Vec<&Trace> = lowered.lowerings.iter().map(|lowering| &lowering.trace).collect();
        self.run_traces(lowered, &traces, function, arguments, limit)
    }

    /// The same for the `after` of a trace for each function, which may be the user's edit of the lowered one.
    pub fn run_traces(
        &self,
        lowered: &LoweredProgram,
        traces: &[&Trace],
        function: usize,
        arguments: &[Argument],
        limit: usize,
    ) -> Result<Run> {
        let signatures = &self.compiled.program.signatures;
        let code = |function: usize| &traces[function].after;
        let (addresses, memory) = lay_out(arguments);
        let launch = Launch { function: code(function), arguments: addresses.clone(), memory };
        let mut machine = self.compiled.backend.simulator(launch);
        let accesses: Vec<_> =
            (0..self.functions.len()).map(|function| self.accesses(traces[function], function)).collect();
        let enter = |function: usize| {
            let slots = vec![[JUNK as i32; THREADS]; self.functions[function].slots.len()];
            CallFrame {
                function,
                block: 0,
                next: code(function).blocks().first().and_then(|block| block.first()),
                slots,
            }
        };
        let (mut top, mut callers) = (enter(function), Vec::new());
        let (mut instructions, mut traffic, mut last, mut outcome) = (0, Traffic::default(), None, None);
        while instructions < limit {
            let (here, body) = (top.function, code(top.function));
            let Some(id) = top.next else {
                top.block += 1;
                let block = body.blocks().get(top.block);
                top.next = block.ok_or_else(|| Error::invalid(0, "the code runs off its end"))?.first();
                continue;
            };
            let line = || lowered.source_line_in(traces[here], id).unwrap_or(0);
            if instructions == MAX_STEPS as usize * INSTRUCTIONS_PER_STEP {
                let message = format!("the run was stopped after {instructions} instructions");
                return Err(Error::limit(line(), message));
            }
            let active = machine.active_threads();
            match accesses[here][id.index()] {
                _ if !active.contains(&true) => {}
                Some(SlotAccess::Store { slot, class, number }) => {
                    traffic.stores += 1;
                    let stored = machine.register(class, number);
                    for lane in (0..THREADS).filter(|&lane| active[lane]) {
                        top.slots[slot.0 as usize][lane] = stored[lane];
                    }
                }
                Some(SlotAccess::Reload) => traffic.reloads += 1,
                None => {}
            }
            instructions += 1;
            top.next = body.next(id);
            last = Some(id);
            let unknown = || Error::unsupported(line(), format!("running `{}`", body[id].text()));
            match machine.execute(&body[id]).ok_or_else(unknown)? {
                Continuation::Continue => {}
                Continuation::Jump(block) => {
                    top.block = body.position(block).ok_or_else(unknown)?;
                    top.next = body.blocks()[top.block].first();
                }
                Continuation::Call(name) => {
                    let callee = signatures.iter().position(|signature| *signature.name == name);
                    let callee = callee.ok_or_else(unknown)?;
                    if callers.len() > MAX_CALL_DEPTH {
                        return Err(Error::limit(
                            line(),
                            format!("the run was stopped here, {MAX_CALL_DEPTH} calls deep"),
                        ));
                    }
                    if callee < self.functions.len() {
                        callers.push((top, last.take()));
                        top = enter(callee);
                    } else {
                        machine.stand_in(&signatures[callee]);
                    }
                }
                Continuation::Return => {
                    let Some(caller) = callers.pop() else {
                        let arguments = read_back(arguments, &addresses, machine.memory());
                        outcome = Some(RunOutcome { results: machine.result(), arguments });
                        break;
                    };
                    (top, last) = caller;
                }
            }
        }
        let AllocatedFunction { offers, slots, .. } = &self.functions[top.function];
        let registers = offers.registers().map(|register| {
            let lanes = machine.register(register.class, offers.number(register));
            Contents::new(offers.name(register).to_string(), lanes)
        });
        let slots =
            slots.iter().zip(top.slots).map(|(slot, lanes)| Contents::new(slot.values.join(" "), lanes));
        let (registers, slots) = (registers.collect(), slots.collect());
        Ok(Run { outcome, instructions, traffic, function: top.function, last, registers, slots })
    }

    /// By instruction id of the lowered function.
    fn accesses(&self, trace: &Trace, function: usize) -> Vec<Option<SlotAccess>> {
        let mut lasts = vec![None; trace.before.id_count()];
        for (id, _) in trace.after.instructions() {
            if let Some(original) = trace.original(id) {
                lasts[original.index()] = Some(id);
            }
        }
        let mut accesses = vec![None; trace.after.id_count()];
        for (original, instruction) in trace.before.instructions() {
            let slot = instruction.frame_index().filter(|slot| !slot.is_fixed());
            // An address may come before the register that is stored, but has no register of its own.
            let register = instruction.operands().find(|operand| self.number_of(operand).is_some());
            let (Some(slot), Some(last), Some(register)) = (slot, lasts[original.index()], register) else {
                continue;
            };
            let class = self.functions[function].slots[slot.0 as usize].class;
            let store =
                SlotAccess::Store { slot, class, number: self.number_of(&register).unwrap_or(u8::MAX) };
            accesses[last.index()] = Some(if register.is_def() { SlotAccess::Reload } else { store });
        }
        accesses
    }

    fn number_of(&self, register: &Operand) -> Option<u8> {
        self.compiled.backend.number(register.physical()?)
    }
}

fn lay_out(arguments: &[Argument]) -> (Vec<u64>, WordMemory) {
    let (mut memory, mut free) = (WordMemory::default(), FIRST_ARRAY);
    let mut place = |argument: &Argument| match argument {
        Argument::Integer(integer) => u64::from(*integer as u32),
        Argument::Array(elements) => {
            for (&element, index) in elements.iter().zip(0..) {
                memory.store(free + 4 * index, element as u32);
            }
            let start = free;
            free = (start + 4 * elements.len() as u64 + 1).next_multiple_of(FIRST_ARRAY);
            start
        }
    };
    (arguments.iter().map(&mut place).collect(), memory)
}

fn read_back(arguments: &[Argument], addresses: &[u64], memory: &WordMemory) -> Vec<Argument> {
    let read = |(argument, address): (&Argument, &u64)| match argument {
        Argument::Integer(_) => argument.clone(),
        Argument::Array(elements) => Argument::Array(
            (0..elements.len() as u64).map(|index| memory.load(address + 4 * index) as i32).collect(),
        ),
    };
    arguments.iter().zip(addresses).map(read).collect()
}
