//! One line of assembly, in any of the syntaxes that compilers print.

use serde::Serialize;
use smallvec::SmallVec;

/// What GCC calls the part of a frame that it spills to.
pub const SPILL_AREA: &str = "%sfp";

/// A line in its parts, each trimmed.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub label: Option<&'a str>,
    pub code: &'a str,
    pub comment: &'a str,
}

/// What a comment such as `16-byte Folded Spill` says.
#[derive(Clone, Copy)]
pub struct SpillComment {
    pub direction: Direction,
    /// Of a scalable vector, the bytes for each unit of its length, if the comment gives them.
    pub bytes: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub enum Direction {
    Store,
    Reload,
}

/// An instruction: a mnemonic and the operands between its top-level commas.
pub struct Statement<'a> {
    pub mnemonic: &'a str,
    pub operands: SmallVec<[&'a str; 6]>,
    /// What a disassembler says of an address, as in `jne 4c <main+0x1c>`. It is no part of the operands.
    pub symbol: &'a str,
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
                    b'#' | b'@' => matches!(next, b' ' | b'\t' | b'#' | b',') || at == 0,
                    _ => false,
                }
        });
        let (code, comment) = line.split_at(start.map_or(line.len(), |(at, _)| at));
        let (label, code) = split_label(code.trim_ascii_end());
        Line { label, code, comment: comment.trim_start_matches([';', '/', '#', '@']).trim_ascii_start() }
    }

    pub fn is_instruction(self) -> bool {
        // An encoding may be asked for in braces, as in `{vex} vpdpbusd`.
        let code = self.code.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let code = code.map_or(self.code, |(_, rest)| rest.trim_ascii_start());
        let length =
            code.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'));
        let (mnemonic, rest) = code.split_at(length.count());
        mnemonic.starts_with(|c: char| c.is_ascii_alphabetic())
            && rest.bytes().next().is_none_or(|byte| byte.is_ascii_whitespace())
            && !self.is_assignment()
            && !is_prose(mnemonic, rest)
    }

    /// Whether the line has text that is no label, instruction, directive or comment.
    pub fn is_stray(self) -> bool {
        let is_directive = self
            .code
            .strip_prefix('.')
            .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric()));
        !(self.code.is_empty() || is_directive || self.is_assignment() || self.is_instruction())
    }

    /// Whether the line stands for others that were left out, as `...` and `# ...` do.
    pub fn is_gap(self) -> bool {
        self.comment.ends_with("...")
            || self.code.starts_with(['.', '[', '(', '<', '…'])
                && (self.code.contains("...") || self.code.contains('…'))
                && self.is_stray()
    }

    /// Whether it has a piece of a spill comment, as a narrow terminal leaves when it cuts or wraps lines.
    pub fn has_broken_mark(self) -> bool {
        let after_size = self.comment.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_start = after_size.len() < self.comment.len()
            && after_size.starts_with('-')
            && ["-byte Spill", "-byte Reload", "-byte Folded Spill", "-byte Folded Reload"]
                .iter()
                .any(|whole| whole.len() > after_size.len() && whole.starts_with(after_size));
        is_start || self.code.ends_with(" Spill") || self.code.ends_with(" Reload")
    }

    /// Whether GCC's `-fverbose-asm` says that an operand is in its spill area.
    pub fn names_spill_area(self) -> bool {
        self.comment.contains(SPILL_AREA)
    }

    fn is_assignment(self) -> bool {
        self.code.split_once(' ').is_some_and(|(_, rest)| rest.starts_with("= "))
    }

    /// The operands of the directive `name`, if this line is one.
    pub fn directive(self, name: &str) -> Option<&'a str> {
        self.code.strip_prefix(name).filter(|rest| rest.starts_with([' ', '\t'])).map(str::trim)
    }

    /// Reads `8-byte Spill`, `vscale x 16-byte Folded Reload` or `Unknown-size Folded Spill`.
    pub fn mark(self) -> Option<SpillComment> {
        let (size, rest) = self.comment.strip_prefix("vscale x ").unwrap_or(self.comment).split_once(' ')?;
        let bytes = if size == "Unknown-size" { None } else { size.strip_suffix("-byte")?.parse().ok() };
        let direction = match rest.trim_start_matches("Folded ").split(' ').next()? {
            "Spill" => Direction::Store,
            "Reload" => Direction::Reload,
            _ => return None,
        };
        Some(SpillComment { direction, bytes })
    }
}

/// A label has a line to itself, or in inline assembly stands before an instruction.
fn split_label(code: &str) -> (Option<&str>, &str) {
    if let Some(label) = code.strip_suffix(':') {
        return (Some(label.trim_matches('"')), "");
    }
    let length = code.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'));
    let (label, rest) = code.split_at(length.count());
    match rest.strip_prefix(':') {
        Some(rest)
            if label.starts_with(|c: char| c == '.' || c.is_ascii_digit()) || rest.starts_with('\t') =>
        {
            (Some(label), rest.trim_ascii_start())
        }
        _ => (None, code),
    }
}

/// A capital starts a sentence, and no instruction is four plain words.
fn is_prose(first: &str, rest: &str) -> bool {
    if first.starts_with(|c: char| c.is_ascii_uppercase()) {
        return first.contains(|c: char| c.is_ascii_lowercase());
    }
    rest.bytes().all(|byte| byte.is_ascii_alphabetic() || matches!(byte, b' ' | b'.' | b'\''))
        && rest.split_ascii_whitespace().count() >= 3
}

impl<'a> Statement<'a> {
    pub fn new(code: &'a str) -> Self {
        let (mnemonic, rest) =
            code.split_at(code.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(code.len()));
        let annotated = rest.strip_suffix('>').and_then(|rest| rest.split_once('<'));
        let (rest, symbol) = annotated.filter(|(rest, _)| rest.ends_with([' ', '\t'])).unwrap_or((rest, ""));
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
        let last = rest[start..].trim_ascii();
        if !last.is_empty() {
            operands.push(last);
        }
        Statement { mnemonic, operands, symbol }
    }

    /// The operand at `index`, or nothing.
    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().unwrap_or_default()
    }

    pub fn last_operand(&self) -> &'a str {
        self.operands.last().copied().unwrap_or_default()
    }

    /// Whether the last operand is a label that a compiler gives to a block.
    pub fn names_block(&self) -> bool {
        let last = self.last_operand();
        let is_numbered =
            last.trim_start_matches('$').strip_prefix('L').is_some_and(|rest| rest.parse::<u32>().is_ok());
        self.symbol.contains('+')
            || last.contains("BB")
            || last.starts_with(".L")
            || is_numbered
            || starts_section(last)
    }

    /// Whether the mnemonic starts with any of these.
    pub fn is_any(&self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.mnemonic.starts_with(prefix))
    }
}

/// Whether a label is that of a block with a section of its own, as `-fbasic-block-sections` and
/// `-fsplit-machine-functions` make.
pub fn starts_section(label: &str) -> bool {
    let stem = label.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.ends_with(".__part.") || label.ends_with(".cold") || label.ends_with(".eh")
}

/// The symbols, registers and numbers in a piece of code.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$')))
        .filter(|word| !word.is_empty())
}

/// Reads `16`, `#-16`, `$16`, `- 16` or `0x10`.
pub(super) fn integer(text: &str) -> Option<i64> {
    let text = text.trim_ascii().trim_start_matches(['#', '$']);
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits.trim_ascii_start()));
    let magnitude: u64 = match digits.strip_prefix("0x") {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16).ok()?,
        None => digits.parse().ok()?,
    };
    // A disassembler writes a negative number with all its 64 bits.
    Some(magnitude.cast_signed().wrapping_mul(sign))
}

/// A number that could be an offset in a frame. It wraps at 32 bits, as the largest frames do.
pub fn immediate(text: &str) -> Option<i64> {
    let number = integer(text).filter(|number| number.unsigned_abs() <= u32::MAX.into())?;
    Some((number as i32).into())
}
