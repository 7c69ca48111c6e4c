//! What the back ends of the CPUs share: arguments in registers and then in eight-byte words of the stack,
//! and the shape of a file for the GNU assembler.

use super::{EntryValue, FunctionFacts, Location, MEMORY_SYMBOL, MEMORY_WORDS, Signature};
use crate::mir::{BlockId, FrameIndex, Function, Instruction};
use crate::regalloc::{ValueClass, ValueKind};
use crate::words::join;

pub struct CConvention {
    pub triple: &'static str,
    /// What the functions' definitions need to say about the processor.
    pub attributes: &'static str,
    pub arguments: &'static [u8],
}

impl CConvention {
    pub fn input(&self, input: EntryValue) -> Location {
        match input {
            EntryValue::Parameter(position) if position < self.arguments.len() => self.argument(position),
            EntryValue::Parameter(position) => Location::Incoming(position),
            EntryValue::Thread => Location::Constant(0),
        }
    }

    pub fn argument(&self, position: usize) -> Location {
        let register = |&number| Location::Register(ValueClass::Scalar, number);
        self.arguments.get(position).map_or(Location::Outgoing(position), register)
    }

    /// How far from the stack pointer of the call an argument in memory is.
    pub fn stack_offset(&self, position: usize) -> Option<usize> {
        Some(8 * position.checked_sub(self.arguments.len())?)
    }

    /// The room for this many arguments, which keeps the stack aligned to sixteen.
    pub fn stack_bytes(&self, arguments: usize) -> usize {
        self.stack_offset(arguments).unwrap_or(0).next_multiple_of(16)
    }

    /// The object of a slot or of an incoming argument.
    pub fn object(&self, location: Location) -> FrameIndex {
        match location {
            Location::Incoming(position) => FrameIndex::fixed((position - self.arguments.len()) as i32),
            Location::Slot(_, slot) => slot,
            _ => unreachable!("only a slot or an incoming argument is a stack object"),
        }
    }

    /// The implicit operands by which a call reads its arguments.
    pub fn argument_reads(&self, callee: &Signature, spell: &dyn Fn(u8, ValueKind) -> String) -> String {
        let passed = callee.parameters.iter().zip(self.arguments);
        passed.map(|(parameter, &number)| format!(", implicit {}", spell(number, parameter.kind))).collect()
    }

    pub fn module(&self, signatures: &[Signature], defined: usize) -> String {
        let Self { triple, attributes, .. } = self;
        let mut text = format!(
            "# RUN: llc -mtriple={} -run-pass=prologepilog %s -o -\n--- |\n  target triple = \"{triple}\"\n  \
             @{MEMORY_SYMBOL} = external hidden global [{MEMORY_WORDS} x i32]\n",
            triple.replace("-unknown", "")
        );
        for (index, signature) in signatures.iter().enumerate() {
            let types = join(&signature.parameters, |parameter| {
                if parameter.kind == ValueKind::Array { "ptr" } else { "i32" }.to_owned()
            });
            let (keyword, body) =
                if index < defined { ("define", " { unreachable }") } else { ("declare", "") };
            text += &format!("  {keyword} i32 @{}({types}) nounwind{attributes}{body}\n", signature.name);
        }
        text + "...\n"
    }

    pub fn properties(&self, facts: &FunctionFacts) -> String {
        let (calls, outgoing) =
            (facts.widest_call.is_some(), self.stack_bytes(facts.widest_call.unwrap_or(0)));
        let mut text = format!(
            "frameInfo:\n  adjustsStack: {calls}\n  hasCalls: {calls}\n  maxCallFrameSize: {outgoing}\n"
        );
        for (id, parameter) in facts.signature.parameters.iter().skip(self.arguments.len()).enumerate() {
            let (key, offset, size) =
                (if id == 0 { "fixedStack:\n" } else { "" }, 8 * id, parameter.kind.bytes());
            text += &format!(
                "{key}  - {{ id: {id}, offset: {offset}, size: {size}, alignment: 8, isImmutable: true }}\n"
            );
        }
        text
    }
}

pub fn block_label(function: &Function, block: BlockId) -> String {
    format!(".L{}.{}", function.name(), block.0)
}

/// `print` gives an instruction's lines, separated by semicolons.
pub fn assembly_file(
    functions: &[&Function],
    uses_memory: bool,
    print: fn(&Function, &Instruction) -> Option<String>,
) -> Option<String> {
    let mut text = "\t.text\n".to_owned();
    for function in functions {
        let name = function.name();
        text += &format!("\n\t.globl {name}\n\t.p2align 2\n\t.type {name}, @function\n{name}:\n");
        for (position, block) in function.blocks().iter().enumerate() {
            if position > 0 {
                text += &format!("{}:\n", block_label(function, block.id));
            }
            for (_, instruction) in function.instructions_in(block) {
                print(function, instruction)?.split("; ").for_each(|line| text.extend(["\t", line, "\n"]));
            }
        }
        text += &format!("\t.size {name}, .-{name}\n");
    }
    if uses_memory {
        text += &format!("\n\t.local {MEMORY_SYMBOL}\n\t.comm {MEMORY_SYMBOL}, {}, 4\n", 4 * MEMORY_WORDS);
    }
    Some(text + "\n\t.section .note.GNU-stack,\"\",@progbits\n")
}
