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
        let (mut flags, mut rest) = (Flags::empty(), text.as_bytes());
        while let Some((flag, tail)) = strip_flag(rest) {
            (flags, rest) = (flags.union(flag), tail.trim_ascii_start());
        }
        let value = &text[text.len() - rest.len()..];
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

    fn nth(&mut self, skipped: usize) -> Option<Operand<'a>> {
        for _ in 0..skipped {
            split_first(&mut self.definitions).or_else(|| split_first(&mut self.rest))?;
        }
        self.next()
    }
}

/// Takes the text up to the first comma that is outside parentheses, strings and comments.
pub(super) fn split_first<'a>(list: &mut &'a str) -> Option<&'a str> {
    if list.is_empty() {
        return None;
    }
    let text = list.trim_ascii_start();
    let (first, rest) = text.split_at(operand_length(text.as_bytes()));
    *list = rest.get(1..).unwrap_or_default();
    if text.is_empty() { None } else { Some(first.trim_ascii_end()) }
}

/// How far it is to the first comma that is outside parentheses, strings and comments, or to the end.
#[inline]
pub fn operand_length(bytes: &[u8]) -> usize {
    const STOPS: [bool; 256] = byte_set(b",()\"/");
    let (mut at, mut depth) = (0, 0u32);
    loop {
        at = find_in(bytes, at, &STOPS);
        match bytes.get(at) {
            None => return at,
            Some(b',') if depth == 0 => return at,
            Some(b'(') => depth += 1,
            Some(b')') => depth = depth.saturating_sub(1),
            _ => at = last_of_token(bytes, at).unwrap_or(bytes.len() - 1),
        }
        at += 1;
    }
}

/// The first position from `at` on whose byte is in `set`, or the end. All reading spends most of
/// its time here, so the loop is unrolled.
#[inline(always)]
pub(super) fn find_in(bytes: &[u8], mut at: usize, set: &[bool; 256]) -> usize {
    while let Some(&[a, b, c, d]) = bytes.get(at..at + 4) {
        match () {
            _ if set[a as usize] => return at,
            _ if set[b as usize] => return at + 1,
            _ if set[c as usize] => return at + 2,
            _ if set[d as usize] => return at + 3,
            _ => at += 4,
        }
    }
    while at < bytes.len() && !set[bytes[at] as usize] {
        at += 1;
    }
    at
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

/// Takes one of the words that may precede a register.
#[inline(always)]
pub fn strip_flag(text: &[u8]) -> Option<(Flags, &[u8])> {
    /// Arrays are compared as integers, where slices would call `memcmp`.
    #[inline(always)]
    fn word<'a, const N: usize>(text: &'a [u8], word: &[u8; N], flag: Flags) -> Option<(Flags, &'a [u8])> {
        match text.split_first_chunk() {
            Some((head, [b' ', tail @ ..])) if head == word => Some((flag, tail)),
            _ => None,
        }
    }
    match text {
        [b'i', b'm', _, _, _, _, _, _, b'-', ..] => {
            word(text, b"implicit-def", Flags::IMPLICIT.union(Flags::DEF))
        }
        [b'i', b'm', ..] => word(text, b"implicit", Flags::IMPLICIT),
        [b'i', ..] => word(text, b"internal", Flags::INTERNAL),
        [b'r', rest @ ..] => word(rest, b"enamable", Flags::RENAMABLE),
        [b'k', ..] => word(text, b"killed", Flags::KILLED),
        [b'u', rest @ ..] => word(rest, b"ndef", Flags::UNDEF),
        [b'd', b'e', b'a', ..] => word(text, b"dead", Flags::DEAD),
        [b'd', b'e', b'f', ..] => word(text, b"def", Flags::DEF),
        [b'd', rest @ ..] => word(rest, b"ebug-use", Flags::DEBUG_USE),
        [b'e', ..] => word(text, b"early-clobber", Flags::EARLY_CLOBBER),
        _ => None,
    }
}

/// Splits off the leading run of letters, digits and underscores.
pub(super) fn split_name(text: &str) -> (&str, &str) {
    const OTHERS: [bool; 256] = {
        let (mut set, mut byte) = ([true; 256], 0u8);
        while byte < 128 {
            set[byte as usize] = !byte.is_ascii_alphanumeric() && byte != b'_';
            byte += 1;
        }
        set
    };
    text.split_at(find_in(text.as_bytes(), 0, &OTHERS))
}

/// Whether an operand that starts with `%` is a register.
pub(super) fn is_virtual(value: &str) -> bool {
    let others =
        ["%stack.", "%fixed-stack.", "%bb.", "%const.", "%jump-table.", "%subreg.", "%ir.", "%ir-block."];
    value.as_bytes().get(1).is_some_and(u8::is_ascii_digit)
        || !others.iter().any(|start| value.starts_with(start))
}

fn kind(value: &str) -> OperandKind<'_> {
    match value.as_bytes() {
        b"$noreg" | b"_" => OperandKind::NoRegister,
        [b'$', .., b')'] => OperandKind::Physical(split_name(&value[1..]).0),
        [b'$', ..] => OperandKind::Physical(&value[1..]),
        [b'%', ..] => percent_operand(value),
        &[digit @ b'0'..=b'9'] => OperandKind::Immediate((digit - b'0').into()),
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
    if !is_virtual(value) {
        let block = || BlockId::parse(value).map_or(OperandKind::Other, OperandKind::Block);
        return FrameIndex::parse(value).map_or_else(block, OperandKind::FrameIndex);
    }
    let (name, mut rest) = split_name(&value[1..]);
    let mut part = |mark| {
        let (part, tail) = split_name(rest.strip_prefix(mark)?);
        rest = tail;
        Some(part)
    };
    OperandKind::Virtual(VirtualRegister { name, sub_register: part('.'), class: part(':') })
}
