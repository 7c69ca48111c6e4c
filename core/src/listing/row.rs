//! One line of a disassembly, as objdump, llvm-objdump, otool, gdb, lldb or `perf annotate` prints it.

use super::Line;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum DisassemblyRow<'a> {
    /// The code of another object file starts here.
    Part,
    Function(&'a str),
    /// The function's code ends here.
    End,
    Label(&'a str),
    Instruction(Disassembled<'a>),
    /// The symbol that the linker will put into the instruction above.
    Relocation(&'a str),
    /// Either part may be missing, as gdb names a file once and then only numbers lines.
    Source {
        file: Option<&'a str>,
        line: Option<u32>,
    },
    /// Lines were left out here.
    Gap,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Disassembled<'a> {
    /// perf's browser numbers only the targets of branches.
    pub address: Option<u64>,
    /// A part of the line, without the address and the bytes.
    pub code: &'a str,
    /// From `<main+4>` after the address. The name is empty in `<+4>`.
    pub within: Option<(&'a str, u64)>,
    /// What perf prints beside it: a percentage, or a count of samples.
    pub share: Option<f32>,
}

/// What the instructions of a disassembly are told by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowLayout {
    Addressed,
    /// At most the targets of branches have an address, as in perf's browser or after `--no-addresses`.
    Bare,
}

impl RowLayout {
    /// `None` unless a text that starts so is a disassembly, or some lines from one.
    pub fn of(head: &str) -> Option<Self> {
        let (mut addressed, mut bare, mut others) = (0, 0, 0);
        let (mut has_file, mut has_heading) = (false, false);
        for line in head.lines().filter(|line| !line.trim_ascii().is_empty()) {
            match DisassemblyRow::new(line) {
                DisassemblyRow::Part => has_file = true,
                // `grep -n` and ctest number lines too, but do not indent the numbers.
                DisassemblyRow::Instruction(_)
                    if line.starts_with(' ') || line.find(':').is_none_or(|at| at > 5) =>
                {
                    addressed += 1
                }
                DisassemblyRow::Function(_) => {
                    has_heading |= !line.starts_with(['_', '"']) && !line.starts_with(['#', ';', '/'])
                }
                DisassemblyRow::Other
                    if (has_file || has_heading || line.contains('│')) && bare_row(line).is_some() =>
                {
                    bare += 1
                }
                DisassemblyRow::Other | DisassemblyRow::Instruction(_) => others += 1,
                _ => {}
            }
        }
        if bare > 2 * addressed && (has_file || has_heading && bare * 4 > others || bare > others) {
            return Some(Self::Bare);
        }
        (has_file || has_heading && addressed > 0 || addressed > 1 && addressed * 2 > others)
            .then_some(Self::Addressed)
    }

    pub fn row(self, line: &str) -> DisassemblyRow<'_> {
        match DisassemblyRow::new(line) {
            DisassemblyRow::Other if self == Self::Bare => bare_row(line).unwrap_or(DisassemblyRow::Other),
            row => row,
        }
    }
}

impl<'a> DisassemblyRow<'a> {
    /// False for a line that cannot start or end a function or a part, where that is quick to see.
    pub fn may_divide(line: &str) -> bool {
        matches!(line.trim_ascii_end().as_bytes().last(), Some(b':' | b'.')) || !line.starts_with([' ', '\t'])
    }

    /// Whether the label on the first line of a text is really a function, with a name such as `L2`. The labels
    /// that `--symbolize-operands` makes up have an address only in a GPU's code.
    pub fn label_is_function(name: &str, text: &str) -> bool {
        name.starts_with('L')
            && !text.starts_with('<')
            && !text.lines().skip(1).take(4).any(|line| with_address_in_comment(line.trim_ascii()).is_some())
    }

    pub fn new(line: &'a str) -> Self {
        let trimmed = line.trim_ascii();
        if let Some(row) = addressed(trimmed) {
            return row;
        }
        if let Some(row) = profiled(trimmed) {
            return row;
        }
        if let Some(instruction) = with_address_in_comment(trimmed) {
            return DisassemblyRow::Instruction(instruction);
        }
        if let Some(name) = heading(line) {
            return symbol(name);
        }
        if trimmed
            .split_once("file format ")
            .is_some_and(|(file, _)| file.trim_end().ends_with(':') && !file.contains('"'))
            && !line.starts_with([' ', '\t', '+', '-'])
        {
            return DisassemblyRow::Part;
        }
        if trimmed == "End of assembler dump." {
            return DisassemblyRow::End;
        }
        // objdump prints `...` after a tab in place of zeros.
        if line != "\t..." && matches!(trimmed, "..." | "# ..." | "[...]" | "…") {
            return DisassemblyRow::Gap;
        }
        source(line).unwrap_or(DisassemblyRow::Other)
    }
}

/// An object for RISC-V keeps its local labels, and `--symbolize-operands` makes some up.
fn symbol(name: &str) -> DisassemblyRow<'_> {
    let is_made_up = name.strip_prefix('L').is_some_and(|number| number.parse::<u32>().is_ok());
    if is_made_up || name.starts_with(".L") || name.starts_with("$x") {
        DisassemblyRow::Label(name)
    } else {
        DisassemblyRow::Function(name)
    }
}

/// The number at the start of a text, and the rest.
fn hexadecimal(text: &str) -> Option<(u64, &str)> {
    let text = text.strip_prefix("0x").unwrap_or(text);
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_hexdigit).count());
    Some((u64::from_str_radix(digits, 16).ok()?, rest))
}

/// A line that starts with an address, after a debugger's arrow or in lldb's `a.out[0x1130]`.
fn addressed(line: &str) -> Option<DisassemblyRow<'_>> {
    let line = line.strip_prefix("=>").or(line.strip_prefix("->")).map_or(line, str::trim_ascii_start);
    let is_end = |rest: &str| rest.starts_with([':', ' ', '\t']);
    let (address, rest) = hexadecimal(line).filter(|(_, rest)| is_end(rest)).or_else(|| {
        let (module, inside) = line.split_once("[0x")?;
        if module.contains([' ', '\t']) {
            return None;
        }
        let (address, rest) = hexadecimal(inside)?;
        Some((address, rest.strip_prefix(']')?))
    })?;
    let is_long = line.len() - rest.len() >= 8;
    let (within, rest) = match rest.strip_prefix(" <") {
        Some(name) if let Some(name) = name.strip_suffix(">:") => return Some(symbol(name)),
        Some(name)
            if name.ends_with("):")
                && let Some((name, _)) = name.split_once("> (File Offset: ") =>
        {
            return Some(symbol(name));
        }
        Some(inside) => {
            let end = [">:", "> "].iter().find_map(|end| inside.find(end))?;
            (Some(place(&inside[..end])), &inside[end + 2..])
        }
        None if is_long && rest.starts_with('\t') => (None, rest),
        None => (None, rest.strip_prefix(':').filter(|rest| rest.starts_with([' ', '\t']))?),
    };
    let rest = rest.trim_ascii_start();
    if rest.starts_with("R_") || rest.starts_with(|c: char| c.is_ascii_uppercase()) && rest.contains("_REL") {
        return Some(DisassemblyRow::Relocation(
            rest.split_once(['\t', ' ']).map_or("", |(_, symbol)| symbol.trim()),
        ));
    }
    let code = without_trailer(without_bytes(without_arrows(rest)));
    Some(
        instruction(Some(address), code)
            .map_or(DisassemblyRow::Other, |it| DisassemblyRow::Instruction(Disassembled { within, ..it })),
    )
}

fn instruction(address: Option<u64>, code: &str) -> Option<Disassembled<'_>> {
    let is_code = code.starts_with(|c: char| c.is_ascii_lowercase() || c == '{') && !code.ends_with(';');
    is_code.then_some(Disassembled { address, code, within: None, share: None })
}

/// Reads `main+0x10`, `main+16`, `+16` or `main`.
fn place(text: &str) -> (&str, u64) {
    let offset = |digits: &str| match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => digits.parse().ok(),
    };
    text.rsplit_once('+').and_then(|(name, digits)| Some((name, offset(digits)?))).unwrap_or((text, 0))
}

/// `--visualize-jumps` and perf draw branches in the margin.
fn without_arrows(text: &str) -> &str {
    text.trim_start_matches(|c: char| {
        !c.is_ascii() || matches!(c, ' ' | '\t' | '|' | '/' | '\\' | '-' | '>' | '+' | 'X' | ',' | '\'')
    })
}

/// `objdump -F` puts a file offset after an address, and `--debug-vars` draws lifetimes on the right.
fn without_trailer(code: &str) -> &str {
    match code.as_bytes() {
        [.., b'0'..=b'9' | b'a'..=b'f', b')'] => code.rsplit_once('(').map_or(code, |(before, inside)| {
            if inside.starts_with("File Offset: ") { before.trim_ascii_end() } else { code }
        }),
        [.., 0x80..=0xbf] => code.trim_end_matches(|c: char| c == ' ' || ('─'..='╿').contains(&c)),
        _ => code,
    }
}

fn without_bytes(mut text: &str) -> &str {
    loop {
        // Most rows are single bytes, which need none of the tests below.
        while let [high, low, b' ', ..] = text.as_bytes()
            && high.is_ascii_hexdigit()
            && low.is_ascii_hexdigit()
        {
            text = text[3..].trim_ascii_start();
        }
        let digits = text.strip_prefix("0x").unwrap_or(text);
        let length = digits.bytes().take_while(u8::is_ascii_hexdigit).count();
        if !matches!(length, 2 | 4 | 8) {
            return text;
        }
        let rest = digits[length..].trim_ascii_start();
        let is_word = rest.is_empty() || rest.len() < digits.len() - length;
        // These mnemonics are numbers too; as numbers, they encode a branch of RISC-V's.
        let is_mnemonic = matches!(&digits[..length], "fadd" | "fabd") && !rest.contains("bnez");
        let is_on_a_byte = matches!(&digits[..length], "addb" | "adcb" | "decb") && rest.contains('%');
        if !is_word || is_mnemonic || is_on_a_byte {
            return text;
        }
        text = rest;
    }
}

/// perf puts columns of figures, or blanks, ahead of a colon or a bar.
fn profiled(line: &str) -> Option<DisassemblyRow<'_>> {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | ' '));
    let figures = &line[..line.len() - rest.len()];
    let share = figures.split(' ').next().and_then(|first| first.parse().ok());
    if !figures.is_empty() && !figures.ends_with(' ') {
        return None;
    }
    let rest = rest.strip_prefix(':')?.trim_ascii_start();
    if share.is_some() {
        let Some(DisassemblyRow::Instruction(found)) = addressed(rest) else { return None };
        return Some(DisassemblyRow::Instruction(Disassembled { share, ..found }));
    }
    // Newer releases number the lines that are no instructions.
    let unnumbered = rest.split_once(' ').map_or("", |(_, rest)| rest.trim_ascii_start());
    let found = [rest, unnumbered]
        .into_iter()
        .filter_map(addressed)
        .find(|row| matches!(row, DisassemblyRow::Function(_)));
    Some(found.unwrap_or(DisassemblyRow::Other))
}

/// An indented line that may have perf's figures, its bar, an arrow and an offset ahead of the instruction.
fn bare_row(line: &str) -> Option<DisassemblyRow<'_>> {
    let trimmed = line.strip_prefix([' ', '\t', '│']).or(line.split_once('│').map(|_| line))?.trim_ascii();
    let (figures, rest) = match trimmed.split_once('│') {
        Some(sides) => sides,
        None => trimmed
            .split_once(' ')
            .filter(|(first, _)| first.contains('.') && first.parse::<f32>().is_ok())
            .unwrap_or(("", trimmed)),
    };
    let share = figures.split_ascii_whitespace().next().and_then(|first| first.parse().ok());
    let rest = without_arrows(rest);
    let found = match addressed(rest) {
        Some(DisassemblyRow::Instruction(found)) => found,
        Some(DisassemblyRow::Other) | None => instruction(None, without_bytes(rest))?,
        other => return other,
    };
    // Source may be printed among the instructions.
    let parts = Line::new(found.code);
    let code = parts.code.split('<').next().unwrap_or_default();
    let is_source = code.contains(['=', '"'])
        || code.ends_with(['{', ','])
        || found.code.contains(';')
        || matches!(code, "else" | "do");
    (!is_source && parts.is_instruction())
        .then_some(DisassemblyRow::Instruction(Disassembled { share, ..found }))
}

/// llvm-objdump prints a GPU's instruction first: `s_endpgm // 000000001F00: BF810000`.
fn with_address_in_comment(line: &str) -> Option<Disassembled<'_>> {
    let (code, comment) = line.split_once("// ")?;
    let (address, rest) = hexadecimal(comment)?;
    if comment.len() - rest.len() >= 12 && rest.starts_with(':') {
        instruction(Some(address), code.trim_ascii_end())
    } else {
        None
    }
}

/// The name in a heading that has no address.
fn heading(line: &str) -> Option<&str> {
    // A diff's hunk that names no function is given a name in quotes.
    if let Some(quoted) = line.strip_prefix("\"from line ") {
        return Some(&line[1..line.len() - quoted.len() + quoted.find('"')?]);
    }
    let line = line.trim_ascii_end().strip_suffix(':')?;
    if let Some(name) = line.trim_ascii_start().strip_prefix("Dump of assembler code for function ") {
        return Some(name);
    }
    if let Some(name) = line.strip_prefix('<') {
        return name.strip_suffix('>');
    }
    // lldb names the module first, and otool only the symbol.
    let in_module =
        line.split_once('`').filter(|(module, _)| !module.trim_ascii_start().contains([' ', '\t']));
    let is_symbol = line.starts_with('_')
        && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
    in_module.map(|(_, name)| name).or(is_symbol.then_some(line))
}

/// `/src/k.c:12 (discriminator 1)` from objdump, the same after `; ` from llvm-objdump, `k.c:` and then
/// `12\tcode` from gdb, and `** 12 code` from lldb.
fn source(line: &str) -> Option<DisassemblyRow<'_>> {
    let numbered = match line.strip_prefix("** ") {
        Some(rest) => rest.split_ascii_whitespace().next(),
        None => line.split_once('\t').map(|(number, _)| number),
    };
    if let Some(number) = numbered.and_then(|number| number.parse().ok()) {
        return Some(DisassemblyRow::Source { file: None, line: Some(number) });
    }
    let line = without_trailer(line.strip_prefix("; ").unwrap_or(line).trim_ascii_end());
    let (file, number) = line.split(" (discriminator").next()?.rsplit_once(':')?;
    let is_path = file.starts_with('/') || !file.contains([' ', '\t', '(']) && file.contains('.');
    if !is_path || file.starts_with("//") || file.starts_with("/*") {
        return None;
    }
    let line = if number.is_empty() { None } else { Some(number.parse().ok()?) };
    Some(DisassemblyRow::Source { file: Some(file), line })
}
