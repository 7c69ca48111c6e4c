//! The assembly languages of CPUs: enough of each to follow the stack pointer and see what is overwritten.

use super::effects::{Effects, Value, Values};
use super::statement::{Line, Statement, immediate, words};
use crate::flow::Control;
use crate::report::{Base, Direction, Units};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cpu {
    AArch64,
    Arm,
    X86Att,
    X86Intel,
    RiscV,
    Mips,
}

/// No one instruction moves more than an AMX tile.
const MAX_ACCESS_BYTES: u32 = 1024;

impl Cpu {
    /// Goes by the first register whose name only one of them has.
    pub fn identify(text: &str) -> Option<Self> {
        let tell = |line: Line| {
            let operands = line.code.split_once([' ', '\t'])?.1;
            words(operands).find_map(|word| {
                let numbered = |prefixes: &[char]| {
                    word.strip_prefix(prefixes).is_some_and(|number| number.parse::<u8>().is_ok())
                };
                Some(match word {
                    _ if operands.contains("%r") || operands.contains("%e") || operands.contains("%xmm") => {
                        Self::X86Att
                    }
                    "rsp" | "rbp" | "rax" | "eax" | "rdi" | "edi" | "esp" | "ptr" => Self::X86Intel,
                    "$sp" | "$ra" | "$zero" | "$fp" => Self::Mips,
                    "ra" | "zero" => Self::RiscV,
                    _ if numbered(&['a', 't']) || operands.ends_with("(sp)") => Self::RiscV,
                    _ if numbered(&['x', 'w']) => Self::AArch64,
                    "r0" | "r1" | "r4" | "r7" => Self::Arm,
                    _ => return None,
                })
            })
        };
        text.lines().map(Line::new).filter(|line| line.is_instruction()).find_map(tell)
    }

    pub fn triple(self) -> &'static str {
        match self {
            Self::AArch64 => "aarch64",
            Self::Arm => "armv7",
            Self::X86Att | Self::X86Intel => "x86_64",
            Self::RiscV => "riscv64",
            Self::Mips => "mips",
        }
    }

    pub fn control(self, statement: &Statement) -> Control {
        let last = statement.operands.last().copied().unwrap_or_default();
        match statement.mnemonic {
            "ret" | "retq" | "retl" | "retaa" | "retab" | "tail" | "ud2" | "brk" | "unimp" => Control::Return,
            "jr" | "jrc" | "bx" if matches!(last, "$ra" | "ra" | "lr") => Control::Return,
            "pop" | "pop.w" if last.ends_with("pc}") => Control::Return,
            "b" | "b.w" | "bc" | "j" | "jump" | "jmp" | "jmpq" | "jmpl" => Control::Jump,
            _ if self.jumps_indirectly(statement) => Control::Jump,
            _ if statement.is_any(&["b", "j", "cb", "tb"])
                && (last.contains("BB") || last.starts_with(".L")) =>
            {
                Control::Terminator
            }
            _ => Control::Continues,
        }
    }

    /// Whether a jump takes its target from a register or from memory.
    pub fn jumps_indirectly(self, statement: &Statement) -> bool {
        let target = statement.operand(0);
        match statement.mnemonic {
            "br" | "bx" | "jr" | "jrc" | "tbb" | "tbh" => true,
            "jmp" | "jmpq" | "jmpl" => {
                let is_register = target.len() <= 3 && target.starts_with(['r', 'e']);
                target.starts_with('*') || target.contains(" ptr [") || is_register
            }
            "add" | "mov" | "ldr" => self == Self::Arm && target == "pc",
            _ => false,
        }
    }

    pub fn calls(statement: &Statement) -> bool {
        matches!(statement.mnemonic, "bl" | "blr" | "blx")
            || statement.is_any(&["call", "jal", "jial", "bal", "blra"])
    }

    /// `marked` is what the instruction's comment says of it.
    pub fn effects(
        self,
        statement: &Statement,
        marked: Option<(Direction, Option<u32>)>,
        values: &Values,
    ) -> Effects {
        let register = |operand: &str| self.register(operand, values);
        let memory = statement
            .operands
            .iter()
            .position(|operand| operand.contains(['[', '(']) && register(operand).is_none());
        let mut effects = Effects { is_barrier: self.is_barrier(statement), ..Effects::default() };
        for (index, operand) in statement.operands.iter().enumerate() {
            let registers = words(operand).filter_map(register);
            if Some(index) != memory && self.writes(statement, index, memory) {
                effects.writes.extend(registers);
            } else {
                effects.reads.extend(registers);
            }
        }
        effects.assignment = self.assignment(statement, values);
        if self == Self::Arm && statement.operands.last().is_some_and(|last| last.starts_with('{')) {
            self.add_list(&mut effects, statement, marked.map(|(direction, _)| direction), values);
        }
        let Some(at) = memory.filter(|_| !statement.is_any(&["lea", "nop", "prfm"])) else { return effects };
        let Some((base, address)) = self.address(statement.operand(at), values) else { return effects };
        // `[sp, #-16]!` and `[sp], #16` move the base too.
        let step = immediate(statement.operand(at + 1)).filter(|_| matches!(self, Self::AArch64 | Self::Arm));
        if statement.operand(at).ends_with('!') || step.is_some() {
            effects.assignment = address.plus(Value::constant(step.unwrap_or(0))).map(|value| (base, value));
        }
        // An unmarked access of the frame may still touch a slot: one in a delay slot has no comment.
        let in_frame = address.base == Base::Entry(Units::STACK_POINTER.first as u16);
        let unmarked =
            if self.is_x86() || !effects.writes.is_empty() { Direction::Reload } else { Direction::Store };
        let Some((direction, bytes)) = marked.or(in_frame.then_some((unmarked, None))) else {
            return effects;
        };
        let data: Vec<&str> = statement
            .operands
            .iter()
            .enumerate()
            .filter(|&(index, _)| index != at && (step.is_none() || index < at))
            .map(|(_, &data)| data)
            .collect();
        let width = |data: &str| self.width(data).or(bytes).unwrap_or(4).clamp(1, MAX_ACCESS_BYTES);
        match data[..] {
            [first, second] if self == Self::AArch64 && statement.mnemonic.contains('p') => {
                let bytes = if statement.mnemonic == "ldpsw" { 4 } else { width(first) };
                let above = Value { offset: address.offset + i64::from(bytes), ..address };
                effects.memory.extend([
                    (direction, address, bytes, register(first)),
                    (direction, above, bytes, register(second)),
                ]);
            }
            _ => {
                let is_plain = data.len() == 1
                    && (!self.is_x86()
                        || statement.is_any(&["mov", "vmov", "kmov"])
                            && !statement.is_any(&["movz", "movsx", "movsl", "movsb", "movsw"]));
                let bytes = bytes.map_or_else(
                    || width(data.first().unwrap_or(&"")),
                    |bytes| bytes.clamp(1, MAX_ACCESS_BYTES),
                );
                effects.memory.push((
                    direction,
                    address,
                    bytes,
                    data.first().filter(|_| is_plain).and_then(|data| register(data)),
                ));
                // Arithmetic folded into a slot is marked as a spill, but reads the slot first.
                if direction == Direction::Store
                    && self.is_x86()
                    && !statement.is_any(&["mov", "vmov", "kmov", "set", "vext", "pext", "fst"])
                {
                    effects.memory.insert(0, (Direction::Reload, address, bytes, None));
                }
            }
        }
        effects
    }

    /// ARM's `push {r4, lr}`, and `ldm r0, {r1, r2}` that counts up from its base.
    fn add_list(
        self,
        effects: &mut Effects,
        statement: &Statement,
        marked: Option<Direction>,
        values: &Values,
    ) {
        let list = || words(statement.operands.last().unwrap_or(&""));
        let width: u32 = if list().all(|name| name.starts_with('d')) { 8 } else { 4 };
        let bytes = list().count() as i64 * i64::from(width);
        let stack = Units::STACK_POINTER;
        if statement.is_any(&["push", "vpush", "pop", "vpop"]) {
            let step = if statement.mnemonic.contains("push") { -bytes } else { bytes };
            effects.assignment = values.of(stack).plus(Value::constant(step)).map(|value| (stack, value));
        } else if let Some((direction, base)) = marked.zip(self.register(statement.operand(0), values)) {
            let start = values.of(base);
            let access = |(at, name): (i64, &str)| {
                let address = Value { offset: start.offset + at * i64::from(width), ..start };
                (direction, address, width, self.register(name, values))
            };
            effects.memory.extend((0..).zip(list()).map(access));
            let loaded = list().filter(|_| direction == Direction::Reload);
            effects.writes = loaded.filter_map(|name| self.register(name, values)).collect();
        }
    }

    fn is_x86(self) -> bool {
        matches!(self, Self::X86Att | Self::X86Intel)
    }

    fn register(self, operand: &str, values: &Values) -> Option<Units> {
        let name = match self {
            Self::X86Att => operand.trim_start_matches('%'),
            Self::Mips => operand.strip_prefix('$')?,
            _ => operand,
        };
        values.budget.physical(name.split('.').next()?)
    }

    /// The size in bytes that a register's name gives, on AArch64.
    fn width(self, register: &str) -> Option<u32> {
        let sizes =
            [("b", 1), ("h", 2), ("p", 2), ("w", 4), ("s", 4), ("x", 8), ("d", 8), ("q", 16), ("z", 16)];
        sizes
            .into_iter()
            .find(|(prefix, _)| self == Self::AArch64 && register.starts_with(prefix))
            .map(|(_, bytes)| bytes)
    }

    fn is_barrier(self, statement: &Statement) -> bool {
        const X86: [&str; 16] = [
            "call", "mul", "div", "idiv", "xchg", "xadd", "cmpxchg", "lock", "rep", "clt", "cqt", "cwt",
            "cdq", "cqo", "cpuid", "vzero",
        ];
        if self.is_x86() {
            statement.is_any(&X86) || statement.is_any(&["imul"]) && statement.operands.len() == 1
        } else {
            Self::calls(statement) || matches!(statement.mnemonic, "svc" | "ecall")
        }
    }

    fn writes(self, statement: &Statement, index: usize, memory: Option<usize>) -> bool {
        if self.control(statement) != Control::Continues
            || statement.is_any(&["cmp", "cmn", "tst", "test", "ccm", "fcmp", "ucomi", "push"])
        {
            return false;
        }
        match (self, memory) {
            (Self::X86Att, _) => index + 1 == statement.operands.len(),
            (Self::X86Intel, _) | (_, None) => index == 0,
            // Exclusive stores and atomics write a register too, and plain stores none.
            (_, Some(at)) => {
                let is_store = statement.is_any(&["s", "fs", "vs", "c.s"])
                    && !statement.is_any(&["stx", "stlx", "swp", "sc"]);
                index < at && (!is_store || statement.operand(at).starts_with('%'))
            }
        }
    }

    /// The base register and the address of `[sp, #16]`, `16(%rsp)` or `qword ptr [rsp + 16]`.
    fn address(self, operand: &str, values: &Values) -> Option<(Units, Value)> {
        let (base, offset) = match operand.split_once('[') {
            Some((_, inside)) => {
                let inside = inside.split(']').next()?;
                let (base, rest) = inside.split_at(inside.find([',', ' ']).unwrap_or(inside.len()));
                let rest = rest.trim_start_matches([',', ' ', '+']).replace(' ', "");
                match rest.strip_suffix(",mulvl") {
                    Some(vectors) => (base, immediate(vectors)? * 16),
                    None => (base, if rest.is_empty() { 0 } else { immediate(&rest)? }),
                }
            }
            None => {
                let (offset, inside) = operand.split_once('(')?;
                (
                    inside.split(')').next()?,
                    if offset.is_empty() { 0 } else { immediate(offset.trim_start_matches('*'))? },
                )
            }
        };
        let base = self.register(base, values)?;
        Some((base, values.of(base).plus(Value::constant(offset))?))
    }

    fn assignment(self, statement: &Statement, values: &Values) -> Option<(Units, Value)> {
        let count = statement.operands.len();
        let operand = |index: usize| {
            statement.operand(if self == Self::X86Att { count.wrapping_sub(index + 1) } else { index })
        };
        let value = |index| values.operand(operand(index), self.register(operand(index), values));
        let stack = Units::STACK_POINTER;
        let word = if statement.mnemonic.ends_with('l') { 4 } else { 8 };
        // x86 adds into its first operand; the others have one more, which AArch64 may shift.
        let (left, right) = if count == 2 { (0, 1) } else { (1, 2) };
        let right = || match (operand(3), value(right)?) {
            ("", right) => Some(right),
            ("lsl #12", right) if right.base == Base::Zero => Some(Value::constant(right.offset << 12)),
            _ => None,
        };
        let value = match statement
            .mnemonic
            .trim_end_matches(".w")
            .trim_end_matches(|suffix| self == Self::X86Att && matches!(suffix, 'q' | 'l'))
        {
            "push" if self.is_x86() => return Some((stack, values.of(stack).plus(Value::constant(-word))?)),
            "pop" if self.is_x86() => return Some((stack, values.of(stack).plus(Value::constant(word))?)),
            "mov" | "mv" | "move" | "li" if count == 2 => value(1)?,
            "lui" => Value::constant(immediate(operand(1))? << if self == Self::Mips { 16 } else { 12 }),
            "lea" => self.address(operand(1), values)?.1,
            "add" | "addi" | "addiw" | "addiu" | "daddiu" | "addu" | "daddu" => value(left)?.plus(right()?)?,
            "sub" | "subu" | "dsubu" => value(left)?.minus(right()?)?,
            _ => return None,
        };
        Some((self.register(operand(0), values)?, Value::constant(0).plus(value)?))
    }
}
