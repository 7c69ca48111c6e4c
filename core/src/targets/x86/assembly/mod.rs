//! x86's assembly language, in AT&T's syntax and in Intel's.

pub(super) mod counters;
mod effects;
mod operand;

use self::effects::{Decoded, RBP, unsized_name};
use self::operand::register;
use super::budget::Registers;
use crate::flow::Control;
use crate::listing::{
    CounterOperation, Dialect, FrameConvention, FrameOrder, Interpreter, Statement, Units, immediate, words,
};
use crate::mir::Function;
use crate::report::RegisterLimits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Att,
    Intel,
}

/// That of System V, whose argument registers include those of Windows. `al` counts a variadic call's vectors.
static FRAME: FrameConvention = FrameConvention {
    arguments: &[
        &Units::each(0, [7, 6, 2, 1, 8, 9]),
        &Units::each(1, [0, 1, 2, 3, 4, 5, 6, 7]),
        &Units::each(0, [0]),
    ],
    results: &[Units::single(0, 0), Units::single(0, 2), Units::single(1, 0), Units::single(1, 1)],
    pointer: Some(RBP),
    order: FrameOrder::Mixed,
    is_private: false,
};

impl Dialect for Syntax {
    fn triple(&self, file: &str) -> &'static str {
        if is_32_bit(file.lines()) { "i686" } else { "x86_64" }
    }

    fn recognises(&self, statement: &Statement) -> bool {
        // Other processors have `%r8` and `%sp` too.
        let is_own = |name: &str| {
            let is_named = name.len() == 3
                && name.starts_with(['r', 'e'])
                && !name.ends_with(|c: char| c.is_ascii_digit());
            name == "rip" || (is_named || name.contains("mm")) && register(name).is_some()
        };
        let has_percent = statement.operands.iter().any(|operand| operand.contains('%'));
        let names_register = statement.operands.iter().flat_map(|operand| words(operand)).any(is_own);
        match self {
            Self::Att => statement.mnemonic == "retq" || has_percent && names_register,
            Self::Intel => !has_percent && names_register,
        }
    }

    fn control(&self, code: &str) -> Control {
        match unsized_name(first_word(without_prefixes(code))) {
            "ret" | "ud2" | "hlt" => Control::Return,
            "jmp" => Control::Jump,
            name if name.starts_with('j') => Control::Terminator,
            _ => Control::Continues,
        }
    }

    fn jumps_indirectly(&self, statement: &Statement, comment: &str) -> bool {
        if comment.contains("TAILCALL") {
            return false;
        }
        let target = statement.operand(0);
        // What the address of the instruction leads to is a function's entry in a table of the linker's.
        !target.contains("rip")
            && (statement.mnemonic == "notrack"
                || target.starts_with('*')
                || target.contains('[')
                || register(target).is_some())
    }

    fn calls(&self, statement: &Statement) -> bool {
        statement.is_any(&["call"]) || statement.mnemonic == "addr32"
    }

    fn destination(&self, branch: &Statement, _: u64) -> Option<u64> {
        // A prefix makes the mnemonic part of the operand.
        let target = branch.last_operand().rsplit([' ', '\t']).next()?;
        u64::from_str_radix(target.trim_start_matches("0x"), 16).ok()
    }

    fn precedes_tail_call(&self, statement: &Statement) -> bool {
        let result = if *self == Self::Att { statement.last_operand() } else { statement.operand(0) };
        match unsized_name(statement.mnemonic) {
            "pop" | "leave" => true,
            name => name == "add" && register(result) == Some(Units::STACK_POINTER),
        }
    }

    /// Eight bytes are also taken to align the arguments of a call.
    fn opens_frame(&self, statement: &Statement) -> bool {
        let operands = [statement.operand(0), statement.last_operand()];
        let [result, source] = if *self == Self::Att { [operands[1], operands[0]] } else { operands };
        match unsized_name(statement.mnemonic) {
            "push" => register(result).is_some_and(|units| Registers.is_callee_saved(units)),
            "sub" => register(result) == Some(Units::STACK_POINTER) && immediate(source) > Some(8),
            _ => false,
        }
    }

    fn is_padding(&self, statement: &Statement) -> bool {
        matches!(unsized_name(statement.mnemonic), "nop" | "int3" | "cs" | "data16")
            || statement.mnemonic == "xchg" && statement.operand(0) == statement.operand(1)
    }

    fn knows_every_register(&self) -> bool {
        true
    }

    fn dwarf_register(&self, number: u16) -> Option<String> {
        const FIRST: [&str; 8] = ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"];
        match number {
            0..8 => Some(FIRST[usize::from(number)].to_owned()),
            8..=15 => Some(format!("r{number}")),
            17..33 => Some(format!("xmm{}", number - 17)),
            67..83 => Some(format!("xmm{}", number - 67 + 16)),
            _ => None,
        }
    }

    fn return_address_bytes(&self) -> i64 {
        8
    }

    fn frame(&self, triple: &str) -> Option<&'static FrameConvention> {
        (triple == "x86_64").then_some(&FRAME)
    }

    /// Only LLVM sorts its frames. GCC shows in its labels, and in saving rbp after r12.
    fn order(&self, function: &Function) -> Option<FrameOrder> {
        const PROLOGUE: usize = 24;
        let pushes =
            function.instructions().take(PROLOGUE).filter_map(|(_, each)| each.text().strip_prefix("push"));
        let saves_rbp_late =
            pushes.skip_while(|pushed| !pushed.contains("r12")).any(|pushed| pushed.contains("rbp"));
        let is_numbered =
            |label: &str| label.strip_prefix(".L").is_some_and(|rest| rest.parse::<u32>().is_ok());
        (saves_rbp_late || function.blocks().iter().any(|block| is_numbered(&block.label)))
            .then_some(FrameOrder::SpillsBelow)
    }

    fn reads_guard(&self, code: &str) -> bool {
        code.contains("fs:")
            && ["fs:40", "fs:0x28", "fs:[40]", "fs:[0x28]"].iter().any(|guard| code.contains(guard))
    }

    fn frame_registers(&self) -> &'static [&'static str] {
        &["rsp", "rbp", "esp", "ebp"]
    }

    fn operation(&self, statement: &Statement) -> CounterOperation {
        counters::of_assembly(statement, *self == Self::Att)
    }

    fn interpreter<'a>(&self, function: &'a Function, _: u32) -> Interpreter<'a> {
        let word = if is_32_bit(function.instructions().map(|(_, each)| each.text())) { 4 } else { 8 };
        let syntax = *self;
        Box::new(move |line, values| {
            let code = without_prefixes(line.code);
            if line.code.starts_with("rep")
                && !["ret", "bsf", "nop"].iter().any(|name| code.starts_with(name))
            {
                return effects::of_repeated(if code.is_empty() { line.comment } else { code });
            }
            let mut statement = Statement::new(code);
            // From here on, the result comes first.
            if syntax == Self::Att {
                statement.operands.reverse();
            }
            Decoded::new(statement).effects(line.mark(), values, word)
        })
    }
}

/// Goes by the first use of the stack pointer or of a wide register.
fn is_32_bit<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let width = |word| match word {
        "esp" | "pushl" | "retl" => Some(32),
        "rsp" | "rbp" | "rax" | "rdi" | "rip" | "retq" => Some(64),
        _ => None,
    };
    lines.flat_map(words).find_map(width) == Some(32)
}

fn first_word(code: &str) -> &str {
    &code[..code.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(code.len())]
}

fn without_prefixes(mut code: &str) -> &str {
    loop {
        match first_word(code) {
            prefix @ ("lock" | "rep" | "repz" | "repe" | "repnz" | "repne" | "notrack" | "bnd" | "cs"
            | "ds" | "data16" | "addr32" | "rex.W" | "rex64" | "{vex}" | "{evex}" | "{nf}") => {
                code = code[prefix.len()..].trim_ascii_start()
            }
            _ => return code,
        }
    }
}
