//! What an instruction of x86 reads and writes. The result is its first operand, as in Intel's syntax.

use smallvec::SmallVec;

use super::operand::{ListedOperand, memory_bytes, register};
use crate::listing::{
    AddressValue, Direction, FrameAccess, LineEffects, RegisterValues, SpillComment, Statement, Units, words,
};

const RAX: Units = Units::single(0, 0);
const RCX: Units = Units::single(0, 1);
const RDX: Units = Units::single(0, 2);
const RBX: Units = Units::single(0, 3);
pub(super) const RBP: Units = Units::single(0, 5);
const RSI: Units = Units::single(0, 6);
const RDI: Units = Units::single(0, 7);

/// What an instruction does with its first operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstOperand {
    Read,
    Written,
    Both,
}

pub(super) struct Decoded<'a> {
    statement: Statement<'a>,
    /// The mnemonic without the size that AT&T's syntax adds, for the instructions that are told by name.
    name: &'a str,
    operands: SmallVec<[ListedOperand; 4]>,
}

impl<'a> Decoded<'a> {
    pub fn new(statement: Statement<'a>) -> Self {
        let operands = statement.operands.iter().map(|operand| ListedOperand::new(operand)).collect();
        Self { name: unsized_name(statement.mnemonic), statement, operands }
    }

    fn register(&self, index: usize) -> Option<Units> {
        self.operands.get(index)?.register()
    }

    /// `word` is the size of a pointer.
    pub fn effects(&self, mark: Option<SpillComment>, values: &RegisterValues, word: i64) -> LineEffects {
        let mut effects = LineEffects::default();
        if self.name == "nop" || self.name == "xchg" && self.register(0) == self.register(1) {
            return effects;
        }
        let first = self.first();
        self.add_named_registers(first, &mut effects);
        self.add_implied_registers(&mut effects);
        effects.assignment = self.assignment(values, word);
        // A Windows handler is given its function's frame in rdx, or near it in ebp.
        effects.recovers_frame = match self.register(0) {
            Some(RBP) if word == 4 => self.name == "add",
            Some(RBP | RBX) => effects.reads.contains(&RDX),
            _ => false,
        };
        if self.is_plain_move() && first == FirstOperand::Written {
            effects.copy = self.register(0).zip(self.register(1));
        }
        effects.stores = self.name == "push"
            || first != FirstOperand::Read
                && matches!(self.operands[..], [ListedOperand::Memory(_) | ListedOperand::Other, ..]);
        effects.is_transfer = self.is_plain_move()
            && self.operands.iter().any(|operand| matches!(operand, ListedOperand::Memory(_)));
        if self.name != "lea" {
            self.add_access(first, mark, values, &mut effects);
        }
        if word == 8 {
            effects.stacked = self.stacked(values);
        }
        effects
    }

    fn stacked(&self, values: &RegisterValues) -> Option<FrameAccess> {
        let (direction, offset) = match self.name {
            "push" => (Direction::Store, -8),
            "pop" | "leave" => (Direction::Reload, 0),
            _ => return None,
        };
        let (base, register) =
            if self.name == "leave" { (RBP, RBP) } else { (Units::STACK_POINTER, self.register(0)?) };
        Some(FrameAccess::new(direction, values.of(base).moved_by(offset), 8, Some(register)))
    }

    fn first(&self) -> FirstOperand {
        const VECTOR_TESTS: [&str; 6] = ["ucomi", "comi", "ptest", "testp", "kortest", "ktest"];
        const OVERWRITING: [&str; 24] = [
            "mov",
            "set",
            "cvt",
            "sqrt",
            "rcp",
            "rsqrt",
            "round",
            "pshufd",
            "pshufhw",
            "pshuflw",
            "pmov",
            "pabs",
            "pext",
            "extractps",
            "lddqu",
            "k",
            "andn",
            "bextr",
            "bls",
            "bzhi",
            "pdep",
            "fst",
            "fist",
            "fnst",
        ];
        const ACCUMULATING: [&str; 8] =
            ["fm", "fnm", "pternlog", "permi2", "permt2", "pdp", "pmadd52", "dpbf"];
        let (count, mnemonic) = (self.operands.len(), self.statement.mnemonic);
        match self.name {
            "mov" | "lea" | "pop" | "popcnt" | "lzcnt" | "tzcnt" | "bsf" | "bsr" | "rorx" | "sarx"
            | "shlx" | "shrx" | "mulx" => return FirstOperand::Written,
            "add" | "sub" | "and" | "or" | "xor" if count == 2 => return FirstOperand::Both,
            "cmp" | "test" | "bt" | "push" | "call" | "jmp" | "mul" | "div" | "idiv" => {
                return FirstOperand::Read;
            }
            "imul" if count == 1 => return FirstOperand::Read,
            _ => {}
        }
        let legacy = mnemonic.strip_prefix('v').unwrap_or(mnemonic);
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| legacy.starts_with(prefix));
        if starts(&["j", "prefetch", "ldmxcsr"]) || starts(&VECTOR_TESTS) {
            return FirstOperand::Read;
        }
        let result = self.statement.operand(0);
        let overwrites = if mnemonic.starts_with('v') {
            let is_merged = result.ends_with('}') && !result.contains("{z}");
            self.register(0).is_none() || !starts(&ACCUMULATING) && !is_merged
        } else {
            let keeps_part = starts(&["movlp", "movhp", "movlh", "movhl", "andnp"])
                || matches!(mnemonic, "movss" | "movsd") && self.register(1).is_some();
            let has_own_result =
                count == 3 && matches!(self.name, "imul" | "add" | "sub" | "and" | "or" | "xor");
            starts(&OVERWRITING) && !(keeps_part && self.register(0).is_some()) || has_own_result
        };
        if overwrites {
            FirstOperand::Written
        } else if starts(&["f"]) && !mnemonic.starts_with('v') {
            FirstOperand::Read
        } else {
            FirstOperand::Both
        }
    }

    /// Whether the result is the same whatever the register held, as that of `xor eax, eax` is.
    fn ignores_sources(&self) -> bool {
        let [.., left, right] = self.operands[..] else { return false };
        let legacy = self.name.trim_start_matches(['v', 'p', 'k']);
        left.register().is_some()
            && left.register() == right.register()
            && ["xor", "sub", "sbb", "cmpeq", "xnor"].iter().any(|start| legacy.starts_with(start))
    }

    fn add_named_registers(&self, first: FirstOperand, effects: &mut LineEffects) {
        let ignores_sources = self.ignores_sources();
        // These take the rest of their vector from a register that compilers leave undefined.
        let has_filler = self.operands.len() > 2
            && self.statement.is_any(&["vcvtsi2", "vcvtusi2", "vcvtss2", "vcvtsd2", "vsqrts", "vrounds"]);
        for (index, operand) in self.operands.iter().enumerate() {
            match *operand {
                ListedOperand::Register { units, .. } => {
                    let is_result =
                        index == 0 && first == FirstOperand::Written || index == 1 && self.name == "mulx";
                    let is_ignored = ignores_sources || has_filler && index == 1;
                    if !is_result && !is_ignored {
                        effects.reads.push(units);
                    }
                    if is_result
                        || index == 0 && first == FirstOperand::Both
                        || matches!(self.name, "xchg" | "xadd")
                    {
                        effects.writes.push(units);
                    }
                }
                ListedOperand::Memory(memory) => {
                    effects.reads.extend(memory.base.into_iter().chain(memory.index))
                }
                _ => {}
            }
        }
        if let Some((_, masks)) = self.statement.operand(0).split_once('{') {
            effects.reads.extend(words(masks).filter_map(register));
        }
    }

    fn add_implied_registers(&self, effects: &mut LineEffects) {
        let is_byte = matches!(self.operands[..], [ListedOperand::Register { bytes: 1, .. }]);
        let (reads, writes): (&[Units], &[Units]) = match self.name {
            "call" => {
                (effects.is_call, effects.is_barrier) = (true, true);
                return;
            }
            "mul" | "imul" | "div" | "idiv" if is_byte => (&[RAX], &[RAX]),
            "mul" | "imul" if self.operands.len() == 1 => (&[RAX], &[RAX, RDX]),
            "div" | "idiv" => (&[RAX, RDX], &[RAX, RDX]),
            "mulx" => (&[RDX], &[]),
            "cltq" | "cwtl" | "cbtw" | "cdqe" | "cwde" | "cbw" | "cmpxchg" => (&[RAX], &[RAX]),
            "cltd" | "cqto" | "cwtd" | "cdq" | "cqo" | "cwd" => (&[RAX], &[RDX]),
            "cmpxchg8b" | "cmpxchg16b" => (&[RAX, RCX, RDX, RBX], &[RAX, RDX]),
            "cpuid" => (&[RAX], &[RAX, RCX, RDX, RBX]),
            "rdtsc" | "xgetbv" => (&[], &[RAX, RDX]),
            "syscall" => (&[RAX, RDI, RSI, RDX], &[RAX, RCX]),
            "leave" => (&[RBP], &[RBP]),
            "vzeroupper" | "vzeroall" => {
                effects.is_barrier = true;
                return;
            }
            _ => return,
        };
        effects.reads.extend_from_slice(reads);
        effects.writes.extend_from_slice(writes);
    }

    fn is_plain_move(&self) -> bool {
        self.operands.len() == 2
            && (self.name == "mov"
                || self.statement.is_any(&["mov", "vmov", "kmov"])
                    && !self.statement.is_any(&["movz", "movsx", "movsl", "movsb", "movsw"]))
    }

    fn add_access(
        &self,
        first: FirstOperand,
        mark: Option<SpillComment>,
        values: &RegisterValues,
        effects: &mut LineEffects,
    ) {
        let found = self.operands.iter().enumerate().find_map(|(at, operand)| match operand {
            ListedOperand::Memory(memory) => Some((at, *memory, memory.address(values)?)),
            _ => None,
        });
        let Some((at, memory, address)) = found else {
            let is_on_stack =
                |base: Units| base == Units::STACK_POINTER || base == RBP && values.of(RBP).base.is_stack();
            effects.has_unread_offset = self.operands.iter().any(
                |operand| matches!(operand, ListedOperand::Memory(memory) if memory.base.is_some_and(is_on_stack)),
            );
            return;
        };
        if mark.is_none() && !values.is_in_frame(address) {
            return;
        }
        effects.base = memory.base;
        // This changes nothing, and only probes the stack.
        if self.name == "or" && at == 0 && matches!(self.operands.get(1), Some(ListedOperand::Immediate(0))) {
            return;
        }
        let data = if self.is_plain_move() { self.register(1 - at) } else { None };
        let bytes = mark.and_then(|mark| mark.bytes);
        let bytes = bytes.unwrap_or_else(|| memory_bytes(&self.statement, &self.operands, at));
        // The x87 changes its rounding, and converts to integers, only through memory.
        let is_spill = self
            .statement
            .is_any(&["fnstcw", "fldcw", "fist", "fild", "stmxcsr", "ldmxcsr"])
            .then_some(false);
        let access =
            |direction| FrameAccess { is_spill, ..FrameAccess::new(direction, address, bytes, data) };
        let stores = at == 0 && first != FirstOperand::Read;
        // Arithmetic folded into a slot is marked as a spill, but reads the slot first.
        if !stores || first == FirstOperand::Both {
            effects.memory.push(access(Direction::Reload));
        }
        if stores {
            effects.memory.push(access(Direction::Store));
        }
    }

    fn assignment(&self, values: &RegisterValues, word: i64) -> Option<(Units, AddressValue)> {
        let stack = Units::STACK_POINTER;
        let value = |index: usize| self.operands.get(index)?.value(values);
        let last = self.operands.len().saturating_sub(1);
        let result = match self.name {
            "push" | "pushf" => return Some((stack, values.of(stack).moved_by(-word))),
            "pop" | "popf" => return Some((stack, values.of(stack).moved_by(word))),
            "push2" => return Some((stack, values.of(stack).moved_by(-2 * word))),
            "pop2" => return Some((stack, values.of(stack).moved_by(2 * word))),
            "leave" => return Some((stack, values.of(RBP).moved_by(word))),
            "xor" if self.ignores_sources() => AddressValue::constant(0),
            "mov" => value(1)?,
            "lea" if let ListedOperand::Memory(memory) = self.operands.get(1)? => memory.address(values)?,
            "add" if self.register(last).is_some() && self.register(0) != Some(stack) => {
                value(last.checked_sub(1)?)?.indexed_by(value(last))
            }
            "add" => value(last.checked_sub(1)?)?.plus(value(last)?)?,
            "sub" => value(last.checked_sub(1)?)?.minus(value(last)?)?,
            "and" => value(0).filter(|address| address.is_indexed)?,
            _ => return None,
        };
        // Only an address on the stack is worth following once it has an index.
        (!result.is_indexed || result.base.is_stack()).then_some((self.register(0)?, result))
    }
}

/// The registers of `rep movs` and its relatives, which `string` names or, after a bare `rep`, does not.
pub(super) fn of_repeated(string: &str) -> LineEffects {
    let source = if string.starts_with("stos") || string.starts_with("scas") { RAX } else { RSI };
    let mut effects = LineEffects { is_barrier: true, ..LineEffects::default() };
    effects.reads.extend([RCX, RDI, source]);
    effects.writes.extend([RCX, RDI]);
    effects
}

pub(super) fn unsized_name(mnemonic: &str) -> &str {
    let stem = mnemonic.strip_suffix(['b', 'w', 'l', 'q', 'p']).unwrap_or_default();
    match stem {
        "mov" | "lea" | "add" | "sub" | "and" | "or" | "xor" | "cmp" | "test" | "bt" | "push" | "pop"
        | "pushf" | "popf" | "push2" | "pop2" | "call" | "jmp" | "ret" | "mul" | "imul" | "div" | "idiv"
        | "mulx" | "nop" | "xchg" | "xadd" | "cmpxchg" | "leave" | "popcnt" | "lzcnt" | "tzcnt" | "bsf"
        | "bsr" | "rorx" | "sarx" | "shlx" | "shrx" => stem,
        _ => mnemonic,
    }
}
