//! One line of assembly, in any of the syntaxes LLVM prints.

use smallvec::SmallVec;

use crate::report::Direction;

/// A line split at its comment, both parts trimmed.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub code: &'a str,
    pub comment: &'a str,
}

/// An instruction: a mnemonic and the operands between its top-level commas.
pub(super) struct Statement<'a> {
    pub mnemonic: &'a str,
    pub operands: SmallVec<[&'a str; 6]>,
}

impl<'a> Line<'a> {
    pub fn new(line: &'a str) -> Self {
        let line = line.trim_ascii();
        let bytes = line.as_bytes();
        let mut quoted = false;
        let mut marks =
            bytes.iter().enumerate().filter(|(_, byte)| matches!(byte, b'"' | b';' | b'/' | b'#' | b'@'));
        let start = marks.find(|&(at, &mark)| {
            let next = bytes.get(at + 1).copied().unwrap_or(b' ');
            quoted ^= mark == b'"';
            !quoted
                && match mark {
                    b';' => true,
                    b'/' => next == b'/',
                    // `#16` is an immediate and `@PLT` a relocation.
                    b'#' | b'@' => matches!(next, b' ' | b'#') || at == 0,
                    _ => false,
                }
        });
        let (code, comment) = line.split_at(start.map_or(line.len(), |(at, _)| at));
        Line {
            code: code.trim_ascii_end(),
            comment: comment.trim_start_matches([';', '/', '#', '@']).trim_ascii_start(),
        }
    }

    pub fn label(self) -> Option<&'a str> {
        self.code.strip_suffix(':').map(|label| label.trim_matches('"'))
    }

    pub fn is_instruction(self) -> bool {
        self.code.starts_with(|c: char| c.is_ascii_alphabetic())
            && self.label().is_none()
            && !(self.code.as_bytes().contains(&b'=') && self.code.contains(" = "))
    }

    /// The operands of the directive `name`, if this line is one.
    pub fn directive(self, name: &str) -> Option<&'a str> {
        self.code.strip_prefix(name).filter(|rest| rest.starts_with([' ', '\t'])).map(str::trim)
    }

    /// Reads a comment such as `16-byte Folded Spill`. The size of a scalable vector is unknown.
    pub fn marked_access(self) -> Option<(Direction, Option<u32>)> {
        let (size, rest) = self.comment.split_once(' ')?;
        let bytes =
            if size == "Unknown-size" { None } else { Some(size.strip_suffix("-byte")?.parse().ok()?) };
        match rest.trim_start_matches("Folded ").split(' ').next()? {
            "Spill" => Some((Direction::Store, bytes)),
            "Reload" => Some((Direction::Reload, bytes)),
            _ => None,
        }
    }
}

impl<'a> Statement<'a> {
    pub fn new(code: &'a str) -> Self {
        let (mnemonic, rest) =
            code.split_at(code.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(code.len()));
        let mut operands = SmallVec::new();
        let (mut start, mut depth) = (0, 0_u32);
        for (at, byte) in rest.bytes().enumerate() {
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                b',' if depth == 0 => {
                    operands.push(rest[std::mem::replace(&mut start, at + 1)..at].trim_ascii())
                }
                _ => {}
            }
        }
        operands.extend(Some(rest[start..].trim_ascii()).filter(|last| !last.is_empty()));
        Statement { mnemonic, operands }
    }

    /// The operand at `index`, or nothing.
    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().unwrap_or_default()
    }

    pub fn is_any(&self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.mnemonic.starts_with(prefix))
    }
}

/// The symbols, registers and numbers in a piece of code.
pub(super) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$')))
        .filter(|word| !word.is_empty())
}

/// Reads `16`, `#-16`, `$16` or `0x10`. Anything past 32 bits is no stack offset.
pub(super) fn immediate(text: &str) -> Option<i64> {
    let text = text.trim().trim_start_matches(['#', '$']);
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude =
        digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?;
    Some(sign * i64::from(magnitude.cast_signed()))
}

/// The number of the block that a label such as `.LBB0_3`, `LBB0_3` or `$BB0_3` starts.
pub(super) fn block_number(label: &str) -> Option<u32> {
    let (function, block) = label.trim_start_matches(['.', '$', 'L']).strip_prefix("BB")?.split_once('_')?;
    function.parse::<u32>().ok().and(block.parse().ok())
}

/// The block that an entry of a jump table leads to. Mach-O names it through a symbol, `L0_0_set_3`.
pub(super) fn table_entry(code: &str) -> Option<u32> {
    words(code).find_map(|word| block_number(word).or_else(|| word.split_once("_set_")?.1.parse().ok()))
}

/// Whether a label is one the compiler made up, rather than the name of a function or variable.
pub(super) fn is_local(label: &str) -> bool {
    const MACH_O: [&str; 8] = ["Ltmp", "ltmp", "Lfunc_", "Lloh", "LCPI", "lCPI", "LJTI", "Lexception"];
    label.starts_with(|c: char| matches!(c, '.' | '$') || c.is_ascii_digit())
        || block_number(label).is_some()
        || MACH_O.iter().any(|prefix| label.starts_with(prefix))
}
