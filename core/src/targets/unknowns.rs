//! Names what a function has that its target does not: an opcode, a register, a processor, a feature.
//!
//! Lowering keeps such text as it is and takes it to touch nothing. That may be right, since another
//! LLVM release has other names, so each gets a note and none is an error.

use rustc_hash::FxHashSet;

use super::copies::{MALFORMED, operands_of_copy};
use super::{Config, SettingOrigin, Target};
use crate::Note;
use crate::isa::Isa;
use crate::mir::{Function, Instruction};

/// Each name is noted on the first line of the function that has it.
pub fn find(function: &Function, config: &Config) -> Vec<Note> {
    let Some(target) = config.target else { return Vec::new() };
    let Some(isa) = target.isa() else { return Vec::new() };
    let mut search =
        UnknownSearch { function, config, target, isa, seen: FxHashSet::default(), notes: Vec::new() };
    search.settings();
    for block in function.blocks() {
        for live_in in &block.live_ins {
            search.register(&live_in.register, block.line);
        }
        for (id, instruction) in function.instructions_in(block) {
            search.instruction(instruction, function.line_of(id));
        }
    }
    search.notes
}

struct UnknownSearch<'a> {
    function: &'a Function,
    config: &'a Config,
    target: &'static dyn Target,
    isa: &'static Isa,
    /// The registers that have been looked up, and the opcodes that have been noted.
    seen: FxHashSet<&'a str>,
    notes: Vec<Note>,
}

impl<'a> UnknownSearch<'a> {
    fn settings(&mut self) {
        let (Config { cpu, run_line, .. }, title) = (self.config, self.target.about().title);
        // A target's ID, such as `gfx90a:xnack+`, starts with its processor.
        let name = cpu.value.split(':').next().unwrap_or_default();
        if cpu.origin != SettingOrigin::Assumed && name != "generic" && !self.isa.has_processor(name) {
            let message = format!(
                "LLVM 22 has no processor `{name}` for {title}, so what it can do is guessed from its name."
            );
            self.notes.push(Note::new(self.config.line_of(cpu, self.function), message));
        }
        // Those of the module were chosen by a compiler, which may be of another release.
        let asked = run_line.all("mattr").map(|list| (list, run_line.line));
        for (list, line) in asked.chain(self.config.options.features.as_deref().map(|list| (list, 0))) {
            for feature in list.split(',').map(|feature| feature.trim_start_matches(['+', '-'])) {
                if !feature.is_empty() && !self.isa.has_feature(feature) {
                    let message = format!("LLVM 22 has no feature `{feature}` for {title}; it is ignored.");
                    self.notes.push(Note::new(line, message));
                }
            }
        }
    }

    fn instruction(&mut self, instruction: &'a Instruction, line: u32) {
        let opcode = instruction.opcode();
        if self.isa.instruction(opcode).is_none() && self.seen.insert(opcode) {
            let title = self.target.about().title;
            let message =
                format!("LLVM 22 has no {title} instruction `{opcode}`; the line is kept as it is.");
            self.notes.push(Note::new(line, message));
        }
        if opcode == "COPY" && operands_of_copy(instruction).is_none() {
            self.notes.push(Note::new(line, format!("{MALFORMED}; the line is kept as it is.")));
        }
        if instruction.operand_text().into_iter().any(|text| self.may_have_new_register(text)) {
            for name in instruction.operands().filter_map(|operand| operand.physical()) {
                self.register(name, line);
            }
        }
    }

    /// Splitting every instruction's operands would cost more than lowering them.
    fn may_have_new_register(&self, operands: &str) -> bool {
        memchr::memchr_iter(b'$', operands.as_bytes()).any(|dollar| {
            let rest = &operands[dollar + 1..];
            let name = rest[..memchr::memchr(b',', rest.as_bytes()).unwrap_or(rest.len())].trim_ascii_end();
            !self.seen.contains(name) && name != "noreg"
        })
    }

    fn register(&mut self, name: &'a str, line: u32) {
        if !self.seen.insert(name) {
            return;
        }
        let owner = if self.isa.register(name).is_none() {
            self.target.about().title
        } else if !self.target.processor_has_register(name, self.config) {
            &self.config.cpu.value
        } else {
            return;
        };
        self.notes.push(Note::new(line, format!("{owner} has no register `${name}`.")));
    }
}
