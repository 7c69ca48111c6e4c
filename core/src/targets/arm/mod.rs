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
use super::copies::{self, Transfer};
use super::emit::{Emitter, Opcode, RegisterName, Value, killed};
use super::{About, Config, FlagRule, Pass, Target, shared};
use crate::flow::Control;
use crate::isa::{Isa, isa_from};
use crate::mir::{Function, Instruction, InstructionId, Position};
use crate::trace::Rewriter;
use crate::{Error, Result, report};

pub struct Arm;

const PSEUDO: &str = "LOAD_STACK_GUARD";
const EXPAND: Pass = Pass { name: "postrapseudos", title: "Expand stack guard loads", followed_by: &[] };

static ISA: Isa = isa_from!("arm.txt");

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
    // Only a module flag says so: the pseudo-instruction names a global all the same.
    if memchr::memmem::find(config.ir.text().as_bytes(), br#"!"stack-protector-guard", !"tls""#).is_some() {
        return Err(Error::unsupported(line, "a stack guard in thread-local storage"));
    }
    let (Some(register), Some(guard)) =
        (pseudo.definitions().next().and_then(|to| to.physical()), guard(&pseudo))
    else {
        return Err(Error::invalid(line, "expected `$rN = LOAD_STACK_GUARD :: (load (s32) from @symbol)`"));
    };
    let subtarget = Subtarget::of(config, line)?;
    let sequence = Sequence::choose(&subtarget, Symbol::of(guard, config));
    let Sequence { method, is_indirect, address, load, flag } = sequence;
    let (emitter, register) =
        (Emitter::at(rewriter.function(), Position::Before(id)), RegisterName(register));
    let symbol = [flag, guard].concat();
    let address = Opcode::named(address).to(register).with(Value::Text(&symbol));
    let load = Opcode::named(load).to(register).with(killed(register)).with(0).with_all(moves::ALWAYS);
    let from_table = "(dereferenceable invariant load (s32) from got)";

    rewriter.because(cause, Reason::Address { guard: guard.to_owned(), method, is_indirect });
    if sequence.is_fused() {
        emitter.emit_access(rewriter, address, from_table);
    } else {
        emitter.emit(rewriter, address);
        if is_indirect {
            emitter.emit_access(rewriter.because(cause, Reason::ThroughTable), load.clone(), from_table);
        }
    }
    let memory = pseudo.memory_operands().collect::<Vec<_>>().join(", ");
    emitter.emit_access(rewriter.because(cause, Reason::Load), load, memory);
    rewriter.remove(id);
    Ok(())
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
        let is_conditional =
            || instruction.text().split("/* CC::").nth(1).is_some_and(|code| !code.starts_with("al"));
        match shared::control(&ISA, instruction) {
            Control::Jump | Control::Return if is_conditional() => Control::Terminator,
            control => control,
        }
    }

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        super::stage::require_frame(function, &EXPAND)?;
        Ok(&EXPAND)
    }

    fn lower(&self, pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        super::stage::require_allocation(rewriter.function(), pass)?;
        let subtarget = Subtarget::of(config, 0).ok();
        let moves = |copy: Transfer| Vec::from_iter(subtarget.and_then(|it| moves::of(copy, &it, config)));
        for id in rewriter.function().select(|_| true) {
            match rewriter.function()[id].opcode() {
                PSEUDO => expand(id, config, rewriter)?,
                "COPY" => copies::expand(id, rewriter, &moves)?,
                "SUBREG_TO_REG" | "MEMCPY" => {
                    rewriter.because_of(id, Reason::OtherPseudo);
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

    fn budget(&self) -> Option<&'static dyn report::RegisterLimits> {
        Some(&budget::Registers)
    }

    fn semantics(&self) -> Option<&'static dyn super::Semantics> {
        Some(&Arm)
    }
}
