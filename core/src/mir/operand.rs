//! Splits an instruction's operands on demand, without allocating.

use super::{BlockId, FrameIndex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand<'a> {
    /// As written, flags included.
    pub text: &'a str,
    /// `text` without its register flags.
    pub value: &'a str,
    pub flags: Flags,
    pub kind: OperandKind<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind<'a> {
    /// The name without its `$`.
    Physical(&'a str),
    Virtual(VirtualRegister<'a>),
    NoRegister,
    Immediate(i64),
    FrameIndex(FrameIndex),
    Block(BlockId),
    /// What a call preserves: `csr_amdgpu`, `CustomRegMask(…)`.
    RegisterMask(&'a str),
    Other,
}

/// `%name.sub_register:class`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VirtualRegister<'a> {
    pub name: &'a str,
    pub sub_register: Option<&'a str>,
    pub class: Option<&'a str>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        /// Left of `=`, or marked `def` or `implicit-def`.
        const DEF = 1;
        const IMPLICIT = 1 << 1;
        const KILLED = 1 << 2;
        const DEAD = 1 << 3;
        const UNDEF = 1 << 4;
        const RENAMABLE = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const INTERNAL = 1 << 7;
        const DEBUG_USE = 1 << 8;
    }
}

/// The definitions left of `=`, then the operands right of the opcode.
#[derive(Clone)]
pub struct Operands<'a> {
    pub(super) definitions: &'a str,
    pub(super) rest: &'a str,
}

impl<'a> Operand<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (flags, value) = split_flags(text);
        Self { text, value, flags, kind: kind(value) }
    }

    pub fn is_def(&self) -> bool {
        self.flags.contains(Flags::DEF)
    }

    pub fn is_implicit(&self) -> bool {
        self.flags.contains(Flags::IMPLICIT)
    }

    pub fn is_killed(&self) -> bool {
        self.flags.contains(Flags::KILLED)
    }

    pub fn is_dead(&self) -> bool {
        self.flags.contains(Flags::DEAD)
    }

    pub fn is_undef(&self) -> bool {
        self.flags.contains(Flags::UNDEF)
    }

    pub fn physical(&self) -> Option<&'a str> {
        if let OperandKind::Physical(name) = self.kind { Some(name) } else { None }
    }

    pub fn virtual_register(&self) -> Option<VirtualRegister<'a>> {
        if let OperandKind::Virtual(register) = self.kind { Some(register) } else { None }
    }

    pub fn immediate(&self) -> Option<i64> {
        if let OperandKind::Immediate(value) = self.kind { Some(value) } else { None }
    }

    pub fn frame_index(&self) -> Option<FrameIndex> {
        if let OperandKind::FrameIndex(index) = self.kind { Some(index) } else { None }
    }

    pub fn block(&self) -> Option<BlockId> {
        if let OperandKind::Block(block) = self.kind { Some(block) } else { None }
    }
}

impl<'a> Iterator for Operands<'a> {
    type Item = Operand<'a>;

    fn next(&mut self) -> Option<Operand<'a>> {
        if let Some(text) = split_first(&mut self.definitions) {
            let operand = Operand::parse(text);
            return Some(Operand { flags: operand.flags | Flags::DEF, ..operand });
        }
        split_first(&mut self.rest).map(Operand::parse)
    }
}

/// Takes the text up to the first comma that is outside parentheses, strings and comments.
pub(super) fn split_first<'a>(list: &mut &'a str) -> Option<&'a str> {
    const STOPS: [bool; 256] = byte_set(b",()\"/");
    let text = list.trim_ascii_start();
    let bytes = text.as_bytes();
    let (mut at, mut depth) = (0, 0u32);
    while let Some(&byte) = bytes.get(at) {
        if STOPS[usize::from(byte)] {
            match byte {
                b',' if depth == 0 => break,
                b'(' => depth += 1,
                b')' => depth = depth.saturating_sub(1),
                _ => at = last_of_token(bytes, at).unwrap_or(bytes.len() - 1),
            }
        }
        at += 1;
    }
    *list = text.get(at + 1..).unwrap_or_default();
    (!text.is_empty()).then(|| text[..at].trim_ascii_end())
}

/// The last byte of the string or comment that opens at `at`, or `at` itself if none does.
pub(super) fn last_of_token(bytes: &[u8], at: usize) -> Option<usize> {
    match &bytes[at..] {
        [b'"', rest @ ..] => memchr::memchr(b'"', rest).map(|length| at + 1 + length),
        [b'/', b'*', rest @ ..] => {
            rest.windows(2).position(|pair| pair == b"*/").map(|length| at + 3 + length)
        }
        _ => Some(at),
    }
}

pub(super) const fn byte_set(members: &[u8]) -> [bool; 256] {
    let (mut set, mut at) = ([false; 256], 0);
    while at < members.len() {
        set[members[at] as usize] = true;
        at += 1;
    }
    set
}

pub(super) fn split_flags(mut text: &str) -> (Flags, &str) {
    let mut flags = Flags::empty();
    while let Some((flag, rest)) = strip_flag(text) {
        (text, flags) = (rest, flags | flag);
    }
    (flags, text)
}

#[inline]
pub(super) fn strip_flag(text: &str) -> Option<(Flags, &str)> {
    let word = |word: &str, flag: Flags| Some((flag, text.strip_prefix(word)?.trim_ascii_start()));
    match text.as_bytes().first()? {
        b'i' => word("implicit ", Flags::IMPLICIT)
            .or_else(|| word("implicit-def ", Flags::IMPLICIT | Flags::DEF))
            .or_else(|| word("internal ", Flags::INTERNAL)),
        b'k' => word("killed ", Flags::KILLED),
        b'r' => word("renamable ", Flags::RENAMABLE),
        b'u' => word("undef ", Flags::UNDEF),
        b'd' => word("dead ", Flags::DEAD)
            .or_else(|| word("def ", Flags::DEF))
            .or_else(|| word("debug-use ", Flags::DEBUG_USE)),
        b'e' => word("early-clobber ", Flags::EARLY_CLOBBER),
        _ => None,
    }
}

/// Splits off the leading run of letters, digits and underscores.
pub(super) fn split_name(text: &str) -> (&str, &str) {
    const NAME: [bool; 256] = byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    text.split_at(text.bytes().take_while(|&byte| NAME[usize::from(byte)]).count())
}

fn kind(value: &str) -> OperandKind<'_> {
    match value.as_bytes() {
        b"$noreg" | b"_" => OperandKind::NoRegister,
        [b'$', .., b')'] => OperandKind::Physical(split_name(&value[1..]).0),
        [b'$', ..] => OperandKind::Physical(&value[1..]),
        [b'%', ..] => percent_operand(value),
        [b'-' | b'0'..=b'9', ..] => {
            let digits = &value[..value.bytes().take_while(|&byte| byte != b' ').count()];
            let number = digits.parse().or_else(|_| digits.parse::<u64>().map(u64::cast_signed));
            number.map_or(OperandKind::Other, OperandKind::Immediate)
        }
        _ if ["csr_", "CustomRegMask(", "<regmask"].iter().any(|start| value.starts_with(start)) => {
            OperandKind::RegisterMask(value)
        }
        _ => OperandKind::Other,
    }
}

fn percent_operand(value: &str) -> OperandKind<'_> {
    if !value.as_bytes().get(1).is_some_and(u8::is_ascii_digit) {
        if let Some(index) = FrameIndex::parse(value) {
            return OperandKind::FrameIndex(index);
        } else if let Some(block) = BlockId::parse(value) {
            return OperandKind::Block(block);
        }
        let others = ["%const.", "%jump-table.", "%subreg.", "%ir.", "%ir-block."];
        if others.iter().any(|start| value.starts_with(start)) {
            return OperandKind::Other;
        }
    }
    let (name, mut rest) = split_name(&value[1..]);
    let mut part = |mark| {
        let (part, tail) = split_name(rest.strip_prefix(mark)?);
        rest = tail;
        Some(part)
    };
    OperandKind::Virtual(VirtualRegister { name, sub_register: part('.'), class: part(':') })
}
