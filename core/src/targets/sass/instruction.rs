//! One instruction in its parts: `@!P0 LDL.LU.64 R2, [R1+0x30]`.

use smallvec::SmallVec;

use crate::flow::Control;
use crate::listing::{Direction, Statement};

/// Every instruction since sm_70 is this long.
pub const INSTRUCTION_BYTES: u64 = 16;

pub struct SassInstruction<'a> {
    /// The predicate under which it runs, without the `@`.
    pub guard: Option<&'a str>,
    /// `LDL`.
    pub opcode: &'a str,
    /// `LU.64`.
    modifiers: &'a str,
    pub operands: SmallVec<[&'a str; 6]>,
    /// What nvdisasm adds between `(*"` and `"*)`.
    remark: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Destination<'a> {
    Label(&'a str),
    Address(u64),
}

/// A store to or a load from a thread's local memory.
#[derive(Clone, Copy)]
pub struct LocalAccess<'a> {
    pub direction: Direction,
    /// All that is added to `offset`: `R1`, `R2+UR4`, or nothing.
    pub base: &'a str,
    pub offset: i64,
    pub bytes: u32,
    pub data: &'a str,
    /// `.LU` tells the cache that the value is not needed again, which ptxas knows only of what it spilled.
    pub is_last_use: bool,
}

/// The opcode of a line of code, without the work of splitting its operands.
pub fn opcode_of(code: &str) -> &str {
    let code = split_guard(code).1;
    &code[..code.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count()]
}

fn split_guard(code: &str) -> (Option<&str>, &str) {
    match code.strip_prefix('@').and_then(|rest| rest.split_once([' ', '\t'])) {
        Some(("PT" | "UPT", rest)) => (None, rest.trim_ascii_start()),
        Some((guard, rest)) => (Some(guard), rest.trim_ascii_start()),
        None => (None, code),
    }
}

/// Whether an instruction with this opcode may go anywhere but to the next.
pub fn may_leave(opcode: &str) -> bool {
    matches!(opcode, "BRA" | "JMP" | "BRX" | "BRXU" | "JMX" | "JMXU" | "EXIT" | "RET" | "KILL" | "CALL")
}

/// Reads `0x30` or `-0x4`.
pub fn hexadecimal(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    Some(sign * i64::from(u32::from_str_radix(digits.strip_prefix("0x")?, 16).ok()?))
}

impl<'a> SassInstruction<'a> {
    pub fn new(code: &'a str) -> Self {
        let (guard, code) = split_guard(code);
        let (code, remark) = code.split_once("(*\"").unwrap_or((code, ""));
        let Statement { mnemonic, operands, .. } = Statement::new(code.trim_ascii_end());
        let (opcode, modifiers) = mnemonic.split_once('.').unwrap_or((mnemonic, ""));
        Self { guard, opcode, modifiers, operands, remark }
    }

    pub fn modifiers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.modifiers.split('.')
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers().any(|each| each == modifier)
    }

    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().unwrap_or_default()
    }

    /// How many bytes a load or a store moves for each thread.
    pub fn bytes(&self) -> u32 {
        let bytes = |modifier| match modifier {
            "U8" | "S8" => Some(1),
            "U16" | "S16" => Some(2),
            "64" | "U64" | "S64" | "F64" | "F32x2" | "F16x4" | "BF16x4" => Some(8),
            "128" | "F32x4" | "F16x8" | "BF16x8" => Some(16),
            "256" => Some(32),
            _ => None,
        };
        self.modifiers().find_map(bytes).unwrap_or(4)
    }

    pub fn local_access(&self) -> Option<LocalAccess<'a>> {
        let (direction, address, data) = match self.opcode {
            "STL" => (Direction::Store, self.operand(0), self.operand(1)),
            "LDL" => (Direction::Reload, self.operand(1), self.operand(0)),
            _ => return None,
        };
        // A descriptor may stand before the address: `desc[UR4][R1+0x8]`.
        let address = address.rsplit_once('[')?.1.strip_suffix(']')?;
        let (start, last) = address.rsplit_once('+').unwrap_or(("", address));
        let (base, offset) = hexadecimal(last).map_or((address, 0), |offset| (start, offset));
        Some(LocalAccess { direction, base, offset, bytes: self.bytes(), data, is_last_use: self.has("LU") })
    }

    /// A branch takes a second predicate as an operand, and `.DIV` and `.CONV` ask whether the warp is together.
    fn is_conditional(&self) -> bool {
        let first = self.operand(0).trim_start_matches('!');
        self.guard.is_some()
            || first.starts_with('P')
            || first.starts_with("UP")
            || self.has("DIV")
            || self.has("CONV")
    }

    pub fn control(&self, address: u64) -> Control {
        let unconditional = match self.opcode {
            "BRA" | "JMP" | "BRX" | "BRXU" | "JMX" | "JMXU" => Control::Jump,
            "EXIT" | "RET" | "KILL" => Control::Return,
            "CALL" if !self.is_call(address) => Control::Jump,
            _ => return Control::Continues,
        };
        if self.is_conditional() { Control::Terminator } else { unconditional }
    }

    /// The label or the address in the last operand, unless a register is added to that.
    pub fn target(&self) -> Option<Destination<'a>> {
        let last = self.operands.last().filter(|last| !last.starts_with(['R', 'U']))?;
        match last.strip_prefix("`(") {
            Some(label) => Some(Destination::Label(label.strip_suffix(')')?)),
            None => Some(Destination::Address(hexadecimal(last)?.try_into().ok()?)),
        }
    }

    /// Where a direct branch at `address` goes. ptxas leaves some long loops by a call over the branch
    /// that closes them, which never returns.
    pub fn destination(&self, address: u64) -> Option<Destination<'a>> {
        let target = self.target()?;
        let is_branch = match (self.opcode, target) {
            ("BRA" | "JMP", _) => true,
            ("CALL", Destination::Label(label)) => label.starts_with(".L"),
            ("CALL", Destination::Address(to)) => {
                self.guard.is_some() && self.has("REL") && to == address + 2 * INSTRUCTION_BYTES
            }
            _ => false,
        };
        is_branch.then_some(target)
    }

    pub fn is_call(&self, address: u64) -> bool {
        self.opcode == "CALL" && self.destination(address).is_none()
    }

    pub fn jumps_indirectly(&self) -> bool {
        matches!(self.opcode, "BRX" | "BRXU" | "JMX" | "JMXU")
    }

    /// The labels that nvdisasm lists beside an indirect jump.
    pub fn listed_targets(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let list = self.remark.strip_prefix("BRANCH_TARGETS ").and_then(|list| list.split('"').next());
        list.into_iter().flat_map(|list| list.split(',')).map(str::trim)
    }
}
