//! ARM and Thumb: expands `LOAD_STACK_GUARD` into the guard's address and a load, all in its one register.

mod assembly;
mod budget;
mod moves;
mod reason;
mod semantics;
mod sequence;
mod subtarget;

use self::reason::Reason;
use self::sequence::Sequence;
use self::subtarget::{Subtarget, Symbol};
use super::{About, Config, FlagRule, Pass, Target, copies};
use crate::flow::Control;
use crate::isa::Isa;
use crate::mir::{Function, Instruction, InstructionId, Position};
use crate::trace::Rewriter;
use crate::{Error, Result, check, report};

pub struct Arm;

const PSEUDO: &str = "LOAD_STACK_GUARD";
const EXPAND: Pass = Pass { name: "postrapseudos", title: "Expand stack guard loads", followed_by: &[] };

static ISA: Isa = Isa::new(include_str!("../../../tables/arm.txt"));

static ABOUT: About = About {
    name: "arm",
    title: "ARM",
    triple: "armv7-linux-gnueabi",
    rules: "LLVM 22",
    cpus: &[],
    features: &[("Without movt", "+no-movt"), ("Thumb", "+thumb-mode")],
    passes: &[EXPAND],
    strategies: &[],
};

fn expand(id: InstructionId, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
    let (pseudo, line, cause) =
        (rewriter.function()[id].clone(), rewriter.line_of(id), rewriter.cause_of(id));
    let (Some(register), Some(guard)) =
        (pseudo.definitions().next().and_then(|to| to.physical()), guard(&pseudo))
    else {
        return Err(Error::invalid(line, "expected `$rN = LOAD_STACK_GUARD :: (load (s32) from @symbol)`"));
    };
    let subtarget = Subtarget::of(config, line)?;
    let sequence = Sequence::choose(&subtarget, Symbol::of(guard, config));
    let (at, location) = (Position::Before(id), super::shared::location(&pseudo));
    let Sequence { address, load, flag, .. } = sequence;
    let load = |memory| {
        format!("${register} = {load} killed ${register}, 0, 14 /* CC::al */, $noreg{location} :: {memory}")
    };
    let from_table = "(dereferenceable invariant load (s32) from got)";

    rewriter.because(
        cause,
        Reason::Address {
            guard: guard.to_owned(),
            method: sequence.method,
            is_indirect: sequence.is_indirect,
        },
    );
    let memory = if sequence.is_fused() { format!(" :: {from_table}") } else { String::new() };
    rewriter.insert(at, format_args!("${register} = {address} {flag}{guard}{location}{memory}"));
    if sequence.is_indirect && !sequence.is_fused() {
        rewriter.because(cause, Reason::ThroughTable).insert(at, load(from_table));
    }
    let memory = pseudo.memory_operands().collect::<Vec<_>>().join(", ");
    rewriter.because(cause, Reason::Load).insert(at, load(&memory));
    rewriter.remove(id);
    Ok(())
}

/// Only a module flag says so: the pseudo-instruction names a global all the same.
fn is_thread_local(config: &Config) -> bool {
    memchr::memmem::find(config.ir.text().as_bytes(), br#"!"stack-protector-guard", !"tls""#).is_some()
}

/// The `@symbol` in the first memory operand.
fn guard(pseudo: &Instruction) -> Option<&str> {
    let memory = pseudo.memory_operands().next()?;
    let symbol = &memory[memory.find(" from @")? + " from ".len()..];
    let end = match symbol.strip_prefix("@\"") {
        Some(quoted) => quoted.find('"')? + "@\"\"".len(),
        None => symbol.find([' ', ',', ')'])?,
    };
    Some(&symbol[..end])
}

impl Target for Arm {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn isa(&self) -> Option<&'static Isa> {
        Some(&ISA)
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        architecture.starts_with("thumb")
            || architecture.starts_with("arm") && !architecture.starts_with("arm64")
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        let defines_r = || instruction.definitions().any(|to| to.value.starts_with("$r"));
        instruction.opcode() == PSEUDO && defines_r()
            || matches!(instruction.opcode(), "BX_RET" | "LDMIA_RET")
    }

    fn control(&self, instruction: &Instruction) -> Control {
        let opcode = instruction.opcode();
        let is_conditional =
            || instruction.text().contains("/* CC::") && !instruction.text().contains("/* CC::al");
        match opcode.trim_start_matches("t2").trim_start_matches('t') {
            "B" | "BX" | "BRIND" | "BR_JT" | "BR_JTr" | "BR_JTm_rs" | "BR_JTm_i12" | "BR_JTadd" => {
                Control::Jump
            }
            name if name.contains("RET") || name.starts_with("TAILJMP") || name == "MOVPCLR" => {
                if is_conditional() {
                    Control::Terminator
                } else {
                    Control::Return
                }
            }
            _ => Control::guess(instruction),
        }
    }

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        super::stage::require_frame(function, &EXPAND)?;
        Ok(&EXPAND)
    }

    fn lower(&self, pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        super::stage::require_allocation(rewriter.function(), pass)?;
        let first =
            rewriter.function().instructions().find(|(_, instruction)| instruction.opcode() == PSEUDO);
        if let Some((id, _)) = first.filter(|_| is_thread_local(config)) {
            return Err(Error::unsupported(rewriter.line_of(id), "a stack guard in thread-local storage"));
        }
        let ids: Vec<_> = rewriter.function().instructions().map(|(id, _)| id).collect();
        for id in ids {
            match rewriter.function()[id].opcode() {
                PSEUDO => expand(id, config, rewriter)?,
                "COPY" => {
                    let subtarget = Subtarget::of(config, 0).ok();
                    copies::expand(id, rewriter, &|copy| {
                        subtarget
                            .and_then(|subtarget| moves::of(copy, &subtarget, config))
                            .into_iter()
                            .collect()
                    })?;
                }
                "SUBREG_TO_REG" | "MEMCPY" => {
                    _ = rewriter.because(rewriter.cause_of(id), Reason::OtherPseudo)
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn flags(&self) -> &'static [(&'static str, FlagRule)] {
        &[("arm-use-movt", FlagRule::RefusedIfOff("this way to rule out `movt`; use `-mattr=+no-movt`"))]
    }

    fn summary(&self, _: &Function, config: &Config) -> String {
        Subtarget::of(config, 0).map_or(ABOUT.title.to_owned(), |subtarget| subtarget.summary())
    }

    fn dialects(&self) -> &'static [&'static dyn crate::listing::Dialect] {
        &[&assembly::Syntax]
    }

    fn budget(&self) -> Option<&'static dyn report::Budget> {
        Some(&budget::Registers)
    }

    fn semantics(&self) -> Option<&'static dyn check::Semantics> {
        Some(&Arm)
    }
}
