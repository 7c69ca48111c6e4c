//! Tells what a text is from its first decisive line.

use serde::Serialize;

use super::{head, printing_dialect};
use crate::listing::{DisassemblyRow, RowLayout, Statement};
use crate::mir::Instruction;
use crate::targets::{Options, TARGETS, Totals, dialects, foreign};
use crate::{Error, Result};

/// What the user handed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(rename = "InputKind"))]
pub enum Kind {
    /// A `.mir` file, or any part of one down to a single instruction.
    Mir,
    /// Output of `-print-after-all` and its relatives, or one function from it.
    Log,
    /// Assembly as a compiler or a disassembler prints it.
    Assembly,
    /// A trace exported as JSON.
    Trace,
    /// What a GPU compiler says of each function's registers and spills, without the code.
    Totals,
}

impl Kind {
    /// Classifies text whose line ends and Markdown fences are already dealt with.
    pub(super) fn of(text: &str) -> Result<Kind> {
        if text.trim().is_empty() {
            return Err(Error::invalid(0, "the input is empty; expected MIR, a pass log or assembly"));
        }
        if text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
            return Ok(Kind::Trace);
        }
        if RowLayout::of(head(text)).is_some() || printing_dialect(text).is_some() {
            return Ok(Kind::Assembly);
        }
        let lines = || text.lines().map(str::trim);
        let certain = lines().find_map(certain);
        if let Some(Ok(kind @ (Kind::Log | Kind::Mir | Kind::Trace))) = certain {
            return Ok(kind);
        }
        let is_marked = || {
            head(text)
                .lines()
                .any(|line| is_marked_access(line.trim()) && !line.trim().starts_with([';', '#', '/']))
        };
        if let Some(error) = foreign::output(head(text))
            && !is_marked()
        {
            return Err(error);
        }
        // Warnings quote source lines, so source counts only when nothing certain is found.
        if let Some(certain) = certain {
            return certain;
        }
        if Totals::find(text, &Options::default()).is_some() {
            return Ok(Kind::Totals);
        }
        // Demangled names look like C++.
        if is_mostly_assembly(head(text)) {
            return Ok(Kind::Assembly);
        }
        if let Some(error) = foreign::source(head(text)) {
            return Err(error);
        }
        if let Some(kind) = lines().find_map(likely) {
            return Ok(kind);
        }
        let advice = "for C, `clang -O2 -S file.c` writes assembly";
        Err(Error::invalid(1, format!("this is not MIR, a pass log or assembly; {advice}")))
    }
}

/// What a trimmed line proves the text to be.
fn certain(line: &str) -> Option<Result<Kind>> {
    const DIRECTIVES: [&str; 7] =
        [".text", ".file", ".section", ".globl", ".p2align", ".cfi_startproc", ".intel_syntax"];
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with(prefix));
    let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
    if line.contains("*** IR Dump ")
        || line.contains("# Machine code for function ")
        || starts(&["Frame Objects:", "Function Live Ins:"])
        || has_slot_index(line)
    {
        Some(Ok(Kind::Log))
    } else if starts(&["#", ";", "//"]) {
        None
    } else if starts(&["\"format\": \"spillscope", "{\"format\":\"spillscope"]) {
        Some(Ok(Kind::Trace))
    } else if starts(&["--- |", "tracksRegLiveness:"])
        || first == "body:" && rest.trim_start().starts_with('|')
        || line.contains(['$', '%']) && is_mir_code(line) && !line.contains("= Op")
    {
        Some(Ok(Kind::Mir))
    } else if starts(&["define ", "declare "]) && line.contains('@')
        || starts(&["target triple", "target datalayout", "source_filename"])
    {
        Some(Err(foreign::llvm_ir()))
    } else if is_marked_access(line)
        || DIRECTIVES.contains(&first) && !rest.starts_with('=')
        || starts(&[".LBB"])
        || is_opening_directive(line)
    {
        Some(Ok(Kind::Assembly))
    } else {
        None
    }
}

/// What a trimmed line suggests, though a program's source might have it too.
fn likely(line: &str) -> Option<Kind> {
    if line.starts_with("name:") || line.starts_with("body:") || is_mir_code(line) {
        return Some(Kind::Mir);
    }
    is_assembly_code(line).then_some(Kind::Assembly)
}

fn is_mostly_assembly(head: &str) -> bool {
    let lines = || head.lines().map(str::trim).filter(|line| !line.is_empty() && !line.ends_with(':'));
    2 * lines().filter(|line| is_assembly_code(line)).count() > lines().count().max(4)
}

/// Whether a trimmed line is one of MIR, a dump or assembly.
pub(super) fn is_code(line: &str) -> bool {
    has_slot_index(line)
        || is_mir_code(line)
        || is_assembly_code(line)
        || line.starts_with(".LBB")
        || matches!(DisassemblyRow::new(line), DisassemblyRow::Instruction(_))
}

fn is_marked_access(line: &str) -> bool {
    (line.ends_with(" Spill") || line.ends_with(" Reload"))
        && (line.contains("-byte ") || line.contains("Unknown-size "))
}

/// Whether a trimmed line is a mnemonic with a register among its operands.
fn is_assembly_code(line: &str) -> bool {
    let code = line.split([';', '#']).next().unwrap_or(line).trim_end();
    let (mnemonic, operands) = code.split_once([' ', '\t']).unwrap_or((code, ""));
    let operands = operands.trim_start();
    let is_mnemonic = mnemonic.starts_with(|c: char| c.is_ascii_lowercase())
        && mnemonic.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'.'));
    if !is_mnemonic || line.ends_with(';') || operands.contains('=') || operands.starts_with(['+', '*']) {
        return false;
    }
    let is_register = |word: &str| {
        let name = word.trim_end_matches(|c: char| c.is_ascii_digit());
        word == "sp" || name.len() == 1 && word.len() > 1
    };
    let is_recognised = || {
        let statement = Statement::new(code);
        dialects().any(|dialect| dialect.recognises(&statement))
    };
    // Prose has words in a row, where operands have commas.
    let first = operands.split([',', '[', '(', '{']).next().unwrap_or(operands).trim_end();
    let is_operand = !first.contains(' ') || first.to_ascii_lowercase().ends_with(" ptr");
    is_marked_access(line)
        || matches!(code, "ret" | "retl")
        || is_operand
            && (operands.split(|c: char| !c.is_ascii_alphanumeric()).any(is_register) || is_recognised())
}

/// Whether a trimmed line starts with a position such as `128B`.
fn has_slot_index(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len() && (rest.starts_with("B\t") || rest.starts_with("B "))
}

/// Whether a trimmed line is a directive with which some target starts a file.
pub(super) fn is_opening_directive(line: &str) -> bool {
    line.starts_with('.')
        && dialects().filter_map(|dialect| dialect.opening_directive()).any(|name| line.starts_with(name))
}

/// Whether a trimmed line is a block label or a machine instruction.
pub(crate) fn is_mir_code(line: &str) -> bool {
    if let Some(label) = line.strip_prefix("bb.") {
        return label.starts_with(|c: char| c.is_ascii_digit()) && label.ends_with(':');
    }
    let is_register = |word: &str| {
        word.strip_prefix(['$', '%'])
            .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric()))
    };
    let is_opcode = |word: &str| {
        word.bytes().filter(u8::is_ascii_uppercase).count() >= 2
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let is_known = |instruction: &Instruction| TARGETS.iter().any(|target| target.recognises(instruction));
    // Flags such as `renamable` and `frame-setup` are the only lower-case words before the opcode.
    let mut words = line
        .split_ascii_whitespace()
        .filter(|word| !word.starts_with(|c: char| c.is_ascii_lowercase()) || is_opcode(word));
    match words.next() {
        Some(first) if is_register(first) => {
            words.skip_while(|&word| word != "=").nth(1).is_some_and(is_opcode)
        }
        Some(first) if is_opcode(first) => words.any(is_register) || is_known(&Instruction::new(line)),
        _ => false,
    }
}
