//! MIPS compact branches, for release 6 and microMIPS. A branch that has no compact form keeps its
//! delay slot and gets a no-op there; finding a useful instruction for the slot is out of scope.

mod assembly;
mod branch;
mod budget;
mod compact;
mod reason;
mod semantics;

use self::branch::{Conditional, Jump, has_delay_slot};
use self::compact::Rules;
use self::reason::{Obstacle, Reason};
use super::emit::{Emitter, Opcode, RegisterName};
use super::{About, Assumption, Config, FlagRule, Pass, Strategy, Target};
use crate::flow::Control;
use crate::isa::{Isa, isa_from};
use crate::mir::{Function, Instruction};
use crate::trace::{Cause, Change, Rewriter};
use crate::{Error, Result, report};

pub struct Mips;

const SECOND_OPERAND: &str = "second-operand-2016";
const COMPACT: Pass =
    Pass { name: "mips-delay-slot-filler", title: "Make branches compact", followed_by: &[] };

static ISA: Isa = isa_from!("mips.txt");

static ABOUT: About = About {
    name: "mips",
    title: "MIPS",
    triple: "mipsel-linux-gnu",
    rules: "LLVM 22",
    cpus: &["mips32r2", "mips32r6", "mips64r2", "mips64r6"],
    features: &[("microMIPS", "+micromips")],
    passes: &[COMPACT],
    strategies: &[Strategy {
        name: SECOND_OPERAND,
        title: "Second operand only (2016)",
        pass: COMPACT.name,
        description: "Looks for $zero only in a branch's second operand, so one that has it first becomes a compact \
                      branch that cannot be encoded.",
    }],
};

fn is_r6(config: &Config) -> bool {
    let has = |feature| config.feature(feature) == Some(true);
    let cpu = config.cpu.value.as_str();
    cpu.ends_with("r6") || matches!(cpu, "i6400" | "i6500") || has("mips32r6") || has("mips64r6")
}

fn has_mode(config: &Config, mode: &str) -> bool {
    config.feature(mode).unwrap_or(config.definition.attribute(mode).is_some())
}

impl Target for Mips {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn isa(&self) -> Option<&'static Isa> {
        Some(&ISA)
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        architecture.starts_with("mips")
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        instruction.opcode().starts_with("PseudoReturn")
            || Conditional::read(instruction).is_some() && instruction.text().contains("implicit-def $at")
    }

    fn control(&self, instruction: &Instruction) -> Control {
        let opcode = instruction.opcode();
        match Jump::read(opcode) {
            Some((Jump::Register | Jump::Branch, ..)) => Control::Jump,
            Some((Jump::RegisterAndLink, ..)) => Control::Continues,
            _ if matches!(opcode, "J" | "J_MM" | "B_MM") || opcode.starts_with("PseudoIndirect") => {
                Control::Jump
            }
            _ => Control::guess(instruction),
        }
    }

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        super::stage::require_frame(function, &COMPACT)?;
        Ok(&COMPACT)
    }

    fn lower(&self, pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        super::stage::require_allocation(rewriter.function(), pass)?;
        let function = rewriter.function();
        if has_mode(config, "mips16") {
            return Err(Error::unsupported(function.line(), "MIPS16"));
        }
        let rules = Rules {
            is_r6: is_r6(config) && config.run_line.flag("mips-compact-branches") != Some("never"),
            is_micro: has_mode(config, "micromips"),
            sees_only_second_operand: config.uses_strategy(SECOND_OPERAND),
        };
        let is_filled =
            |id| function.is_bundled(id) || function.next(id).is_some_and(|next| function.is_bundled(next));
        let unfilled = function.instructions().filter(|&(id, each)| has_delay_slot(each) && !is_filled(id));
        let unfilled: Vec<_> = unfilled.map(|(id, _)| id).collect();
        let no_op = match (rules.is_micro, is_r6(config)) {
            (false, _) => "SLL",
            (true, false) => "SLL_MM",
            (true, true) => "SLL_MMR6",
        };
        for &id in &unfilled {
            let cause = rewriter.cause_of(id);
            match compact::form(&rewriter.function()[id], rules) {
                Ok((draft, reason)) => rewriter.because(cause, reason).rewrite(id, draft),
                Err(obstacle) => {
                    let position = rewriter.function().after(id);
                    rewriter.because(cause, Reason::KeepsDelaySlot { obstacle });
                    if let Obstacle::ConstantOutcome { is_taken } = obstacle
                        && let Some(real) = compact::stand_in(&rewriter.function()[id], is_taken)
                    {
                        rewriter.rewrite(id, real);
                    }
                    let no_op =
                        Opcode::named(no_op).to(RegisterName("zero")).with(RegisterName("zero")).with(0);
                    let id = Emitter::without_location(position).emit(rewriter, no_op);
                    rewriter.apply(Change::Bundled { id, bundled: true });
                }
            }
        }
        if !unfilled.is_empty() {
            rewriter.because(Cause::FUNCTION, Reason::Bundled).set_property("tracksRegLiveness", false);
        }
        Ok(())
    }

    fn flags(&self) -> &'static [(&'static str, FlagRule)] {
        &[("mips-compact-branches disable-mips-d* mips-tail-calls mips-jalr-reloc", FlagRule::Accepted)]
    }

    fn assume_processor(&self, function: &Function) -> Assumption {
        let is_wide = function.instructions().any(|(_, instruction)| instruction.text().contains("_64"));
        Assumption { cpu: if is_wide { "mips64r6" } else { "mips32r6" }, features: Vec::new() }
    }

    fn summary(&self, _: &Function, config: &Config) -> String {
        config.cpu.value.clone() + if has_mode(config, "micromips") { " · microMIPS" } else { "" }
    }

    fn dialects(&self) -> &'static [&'static dyn crate::listing::Dialect] {
        &[&assembly::Syntax]
    }

    fn budget(&self) -> Option<&'static dyn report::RegisterLimits> {
        Some(&budget::Registers)
    }

    fn semantics(&self) -> Option<&'static dyn super::Semantics> {
        Some(&Mips)
    }
}
