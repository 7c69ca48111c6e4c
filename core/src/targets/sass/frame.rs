//! Tells the spills in a frame from what else ptxas keeps there.
//!
//! From the bottom, a frame has outgoing arguments and variables, then spill slots, then the registers that are
//! saved for the caller. A kernel shares its frame with its subroutines, which may reload what it stored. A slot
//! is always reached as the frame's register plus a constant, so all that is left to find is where the slots start.

use std::collections::BTreeMap;
use std::ops::Range;

use super::flow::SectionFlow;
use super::instruction::{LocalAccess, SassInstruction, hexadecimal, opcode_of};
use super::printout::CodeSection;
use super::registers::{GENERAL, STACK_POINTER, general, is_callee_saved, register, touches};
use crate::listing::{AccessRole, Direction};

/// What the instructions of a section do with its frames.
pub struct Frames {
    /// By position.
    pub roles: Vec<AccessRole>,
    /// Whether they are as ptxas recorded them.
    pub are_stated: bool,
    /// By function: whether it has no frame of its own, and works in that of its caller.
    pub is_guest: Vec<bool>,
    /// By function: whether it and another spill to one frame.
    pub shares_slots: Vec<bool>,
    /// By function: the bytes below the slots and saves of a frame that is its own and of a fixed size.
    pub variable_bytes: Vec<Option<u32>>,
    /// By function: whether something in its own frame is reached through a pointer.
    pub has_variables: Vec<bool>,
}

/// How a function moves the stack pointer.
#[derive(Clone, Copy, Default)]
struct StackAdjustment {
    bytes: Option<i64>,
    /// It also allocates at run time, and so keeps its frame's address in R2.
    is_dynamic: bool,
}

/// The accesses at one offset.
#[derive(Default)]
struct LocalWord {
    is_stored: bool,
    is_loaded_in_loop: bool,
    has_last_use: bool,
    /// It is zeroed, or accessed in several sizes, as arrays and structures are.
    looks_like_variable: bool,
    bytes: u32,
}

impl Frames {
    /// `recorded` has the addresses of ptxas's annotations, if the text has those.
    pub fn new(section: &CodeSection, flow: &SectionFlow, is_kernel: bool, recorded: Option<&[u64]>) -> Self {
        let rows = &section.rows;
        let prologues: Vec<StackAdjustment> =
            flow.functions.iter().map(|function| StackAdjustment::of(section, function)).collect();
        let calls = flow.call_graph();
        let mut owners: Vec<usize> = (0..flow.functions.len()).collect();
        let mut is_guest = vec![false; owners.len()];
        for &caller in &calls.reverse_postorder {
            for &callee in &calls.successors[caller] {
                if callee > 0 && prologues[callee].bytes.is_none() {
                    (owners[callee], is_guest[callee]) = (owners[caller], true);
                }
            }
        }
        let mut members = vec![Vec::new(); owners.len()];
        for (function, &owner) in flow.functions.iter().zip(&owners) {
            members[owner].push(function.clone());
        }

        let in_loops = flow.in_loops(rows.len());
        let mut roles = vec![AccessRole::Other; rows.len()];
        let mut has_variables = vec![false; owners.len()];
        for (owner, functions) in members.iter().enumerate() {
            let mut frame = LocalFrame::new(section, functions, prologues[owner]);
            has_variables[owner] = frame.has_variables && prologues[owner].bytes.is_some();
            let own = &flow.functions[owner];
            if (owner > 0 || !is_kernel) && prologues[owner].bytes.is_some() {
                frame.take_saves(section, own, &mut roles);
            }
            // A subroutine may be called again and again.
            let lowest = frame.lowest_slot(|position| in_loops[position] || !own.contains(&position));
            for &(position, access) in &frame.direct {
                if access.offset >= lowest {
                    roles[position] = AccessRole::Spill;
                }
            }
        }
        let are_stated = recorded.is_some_and(|recorded| follow_record(section, recorded, &mut roles));

        let spills = |function: &&Range<usize>| roles[(*function).clone()].contains(&AccessRole::Spill);
        let is_shared: Vec<bool> =
            members.iter().map(|functions| functions.iter().filter(spills).count() > 1).collect();
        let shares_slots = owners.iter().map(|&owner| is_shared[owner]).collect();
        let variable_bytes = |(prologue, functions): (&StackAdjustment, &Vec<Range<usize>>)| {
            let size = prologue.bytes.filter(|_| !prologue.is_dynamic)?;
            let kept = functions
                .iter()
                .flat_map(Range::clone)
                .filter(|&position| roles[position] != AccessRole::Other);
            let accesses =
                kept.filter_map(|position| SassInstruction::new(rows[position].code).local_access());
            accesses.map(|access| access.offset).fold(size, i64::min).try_into().ok()
        };
        let variable_bytes = prologues.iter().zip(&members).map(variable_bytes).collect();
        Self { roles, are_stated, is_guest, shares_slots, variable_bytes, has_variables }
    }
}

/// Puts ptxas's record in place of our own guess, unless it has lost some of its lines.
fn follow_record(section: &CodeSection, recorded: &[u64], roles: &mut [AccessRole]) -> bool {
    let mut is_recorded = vec![false; roles.len()];
    for address in recorded {
        if let Ok(position) = section.rows.binary_search_by_key(address, |row| row.address) {
            is_recorded[position] = true;
        }
    }
    let is_certain = |position: usize| {
        roles[position] == AccessRole::Spill && SassInstruction::new(section.rows[position].code).has("LU")
    };
    if (0..roles.len()).any(|position| !is_recorded[position] && is_certain(position)) {
        return false;
    }
    for (role, is_recorded) in roles.iter_mut().zip(is_recorded) {
        if is_recorded {
            *role = AccessRole::Spill;
        } else if *role == AccessRole::Spill {
            *role = AccessRole::Other;
        }
    }
    true
}

/// Whether a piece of code names this register, and not just one whose name starts the same.
fn names(code: &str, name: &str) -> bool {
    code.match_indices(name).any(|(at, _)| {
        !code[..at].ends_with('U') && !code[at + name.len()..].starts_with(|c: char| c.is_ascii_digit())
    })
}

impl StackAdjustment {
    fn of(section: &CodeSection, function: &Range<usize>) -> Self {
        let mut prologue = Self::default();
        for row in section.rows[function.clone()].iter().filter(|row| row.code.contains(" R1, ")) {
            let instruction = SassInstruction::new(row.code);
            let mut sources = instruction.operands.iter().skip(1);
            let is_stack_pointer = |operand: &str| register(operand, 1) == general(STACK_POINTER);
            if instruction.operand(0) != "R1" || !sources.clone().any(|source| is_stack_pointer(source)) {
                continue;
            }
            let adds_register = sources.clone().any(|source| {
                !is_stack_pointer(source) && register(source, 1).is_some_and(|_| source.contains('R'))
            });
            // A negative number may be printed as its 32 bits.
            let step = sources
                .rfind(|source| hexadecimal(source).is_some())
                .and_then(|source| hexadecimal(source))
                .map(|step| step as i32);
            match step {
                _ if adds_register => prologue.is_dynamic = true,
                Some(step) if step < 0 => prologue.bytes = prologue.bytes.or(Some(-i64::from(step))),
                _ => {}
            }
        }
        prologue
    }
}

struct LocalFrame<'a> {
    /// The accesses to a constant offset in it, each with its position.
    direct: Vec<(usize, LocalAccess<'a>)>,
    /// Whether something in it is reached through a pointer.
    has_variables: bool,
    /// Whether a call may take arguments from it.
    has_calls: bool,
}

impl<'a> LocalFrame<'a> {
    fn new(section: &CodeSection<'a>, functions: &[Range<usize>], prologue: StackAdjustment) -> Self {
        let base = if prologue.is_dynamic { "R2" } else { "R1" };
        let mut frame = Self { direct: Vec::new(), has_variables: false, has_calls: false };
        for position in functions.iter().flat_map(Range::clone) {
            let code = section.rows[position].code;
            match opcode_of(code) {
                "STL" | "LDL" => match SassInstruction::new(code).local_access() {
                    Some(access) if access.base == base => {
                        frame.has_variables |= names(access.data, base);
                        // What lies above the frame is the caller's.
                        if prologue.bytes.is_none_or(|bytes| access.offset < bytes) {
                            frame.direct.push((position, access));
                        }
                    }
                    _ => frame.has_variables = true,
                },
                "CALL" => frame.has_calls = true,
                _ if !frame.has_variables && names(code, base) => {
                    frame.has_variables = SassInstruction::new(code).operand(0) != base
                }
                _ => {}
            }
        }
        frame
    }

    /// Moves the stores of registers as the caller left them, and their reloads, from `direct` to `roles`.
    fn take_saves(&mut self, section: &CodeSection, function: &Range<usize>, roles: &mut [AccessRole]) {
        let mut first_write = [usize::MAX; 256];
        for position in function.clone().rev() {
            let written = touches(&SassInstruction::new(section.rows[position].code)).writes;
            for units in written.iter().filter(|units| units.class() == GENERAL) {
                first_write[units.number() as usize..][..units.count() as usize].fill(position);
            }
        }
        let is_save = |(position, access): &&(usize, LocalAccess)| {
            let is_callers =
                |number: u32| is_callee_saved(number) && first_write[number as usize] > *position;
            access.direction == Direction::Store
                && function.contains(position)
                && register(access.data, 1).is_some_and(|units| is_callers(units.number()))
        };
        let mut saves: Vec<i64> =
            self.direct.iter().filter(is_save).map(|(_, access)| access.offset).collect();
        saves.sort_unstable();
        self.direct.retain(|&(position, access)| {
            let is_save = saves.binary_search(&access.offset).is_ok();
            if is_save {
                roles[position] = AccessRole::Save;
            }
            !is_save
        });
    }

    /// The offset from which on everything is a spill. A slot has a last use, unless it is reloaded only
    /// in loops that never change it.
    fn lowest_slot(&self, is_in_loop: impl Fn(usize) -> bool) -> i64 {
        if !self.has_variables && !self.has_calls {
            return i64::MIN;
        }
        let mut words: BTreeMap<i64, LocalWord> = BTreeMap::new();
        for (position, access) in &self.direct {
            for offset in (access.offset & !3..access.offset + i64::from(access.bytes)).step_by(4) {
                let word =
                    words.entry(offset).or_insert(LocalWord { bytes: access.bytes, ..LocalWord::default() });
                word.has_last_use |= access.is_last_use;
                word.looks_like_variable |= access.data == "RZ" || access.bytes != word.bytes;
                match access.direction {
                    Direction::Store => word.is_stored = true,
                    Direction::Reload => {
                        word.is_loaded_in_loop |= is_in_loop(*position) || !self.has_variables
                    }
                }
            }
        }
        let certain =
            words.iter().find(|(_, word)| word.has_last_use).map_or(i64::MAX, |(&offset, _)| offset);
        let may_be_slot = |(offset, word): &(&i64, &LocalWord)| {
            word.is_stored
                && word.is_loaded_in_loop
                && !(self.has_variables && (word.looks_like_variable || **offset == 0))
        };
        words.range(..certain).rev().take_while(may_be_slot).last().map_or(certain, |(&offset, _)| offset)
    }
}
