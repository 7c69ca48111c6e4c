//! R600 has no stack. Private memory is a window of the register file: word `N` is channel X of
//! register `tN`, and a computed index goes through the address register `ar_x`.

mod reason;
mod semantics;
mod window;

use self::reason::Reason;
use self::window::Window;
use super::emit::{Emitter, NewInstruction, Opcode, RegisterName, implicit, implicit_def, killed_if, marked};
use super::{About, Config, Pass, Target, copies};
use crate::flow::Control;
use crate::isa::{Isa, isa_from};
use crate::mir::{Draft, Flags, Function, Instruction, InstructionId, Position};
use crate::trace::{Cause, Rewriter};
use crate::{Error, Result};

pub struct R600;

const REGISTERS: i64 = 128;
const CHANNELS: [&str; 4] = ["x", "y", "z", "w"];
const LOADS: [&str; 3] = ["R600_RegisterLoad", "R600_EXTRACT_ELT_V2", "R600_EXTRACT_ELT_V4"];
const STORES: [&str; 3] = ["R600_RegisterStore", "R600_INSERT_ELT_V2", "R600_INSERT_ELT_V4"];
const EXPAND: Pass =
    Pass { name: "postrapseudos", title: "Expand private memory accesses", followed_by: &[] };

static ISA: Isa = isa_from!("r600.txt");

static ABOUT: About = About {
    name: "r600",
    title: "R600",
    triple: "r600--",
    rules: "LLVM 22",
    cpus: &[],
    features: &[],
    passes: &[EXPAND],
    strategies: &[],
};

/// `value = R600_RegisterLoad offset, index, channel` or `R600_RegisterStore value, offset, index, channel`.
/// An element of a vector is reached in the same way, as `v0123_y` is channel Y of `t0` to `t3`.
struct PrivateAccess<'a> {
    is_load: bool,
    value: &'a str,
    /// The register that is added to the index, unless the access is direct.
    offset: Option<&'a str>,
    index: i64,
    channel: i64,
    is_element: bool,
}

impl<'a> PrivateAccess<'a> {
    fn is_one(instruction: &Instruction) -> bool {
        LOADS.contains(&instruction.opcode()) || STORES.contains(&instruction.opcode())
    }

    fn read(instruction: &'a Instruction) -> Option<Self> {
        let (is_load, mut operands) = (LOADS.contains(&instruction.opcode()), instruction.operands());
        if !matches!(instruction.opcode(), "R600_RegisterLoad" | "R600_RegisterStore") {
            return Self::read_element(instruction, is_load);
        }
        Some(Self {
            is_load,
            value: operands.next().filter(|value| value.is_def() == is_load)?.physical()?,
            offset: Some(operands.next()?.physical()?).filter(|&offset| offset != "indirect_base_addr"),
            index: operands.next()?.immediate()?,
            channel: operands.next()?.immediate()?,
            is_element: false,
        })
    }

    /// `value = R600_EXTRACT_ELT_V4 vector, offset` or `vector = R600_INSERT_ELT_V4 vector, value, offset`.
    fn read_element(instruction: &'a Instruction, is_load: bool) -> Option<Self> {
        let register = |at| instruction.operand(at)?.physical();
        let (numbers, channel) = register(1)?.strip_prefix('v')?.split_once('_')?;
        Some(Self {
            is_load,
            value: register(if is_load { 0 } else { 2 })?,
            offset: Some(register(if is_load { 2 } else { 3 })?),
            index: numbers.get(..1)?.parse().ok()?,
            channel: CHANNELS.iter().position(|&each| each == channel)? as i64,
            is_element: true,
        })
    }
}

fn expand(id: InstructionId, window: &Window, rewriter: &mut Rewriter) -> Result<()> {
    let (pseudo, line) = (rewriter.function()[id].clone(), rewriter.line_of(id));
    let PrivateAccess { is_load, value, offset, index, channel, is_element } = PrivateAccess::read(&pseudo)
        .ok_or_else(|| {
        Error::invalid(line, "expected a value register, an offset register, an index and a channel")
    })?;
    if channel != 0 && !is_element {
        let message = format!("private memory is in channel 0 (X), not in channel {channel}");
        return Err(Error::invalid(line, message));
    } else if !(0..REGISTERS).contains(&index) {
        let message = format!("there is no register t{index}; the file ends at t{}", REGISTERS - 1);
        return Err(Error::invalid(line, message));
    }
    let frame_index =
        if is_element { None } else { window.owner(&pseudo, offset.is_none().then_some(index)) };
    let cause = Cause { frame_index, ..rewriter.cause_of(id) };
    let emitter = Emitter::at(rewriter.function(), Position::Before(id));
    let word = match offset {
        None => {
            rewriter.because(cause, Reason::Direct { is_load, index });
            format!("t{index}_x")
        }
        Some(offset) => {
            rewriter.because(cause, Reason::Indirect { is_load, index, offset: offset.to_owned() });
            emitter.emit(
                rewriter,
                AluMove { to: "ar_x", from: offset, ..AluMove::default() }.code("MOVA_INT_eg"),
            );
            format!("addr{index}_{}", CHANNELS[channel as usize])
        }
    };
    let (to, from) = if is_load { (value, word.as_str()) } else { (word.as_str(), value) };
    let is_relative = offset.is_some();
    let (relative_to, relative_from) = (is_relative && !is_load, is_relative && is_load);
    let code = AluMove { to, from, writes: true, kills: false, relative_to, relative_from }.code("MOV");
    emitter.emit(rewriter, code.with_if(is_relative, marked(Flags::KILLED, implicit(RegisterName("ar_x")))));
    rewriter.remove(id);
    Ok(())
}

/// A vector is copied a channel at a time.
fn moves(copies::Transfer { to, from, kills }: copies::Transfer) -> Vec<Draft> {
    let (targets, sources) = (channels(to), channels(from));
    if targets.len() != sources.len() {
        return Vec::new();
    }
    let is_vector = targets.len() > 1;
    let each = targets.iter().zip(&sources).map(|(part, from)| {
        let channel =
            AluMove { to: part, from, writes: true, kills: kills && !is_vector, ..AluMove::default() };
        channel.code("MOV").with_if(is_vector, implicit_def(RegisterName(to))).draft()
    });
    each.collect()
}

/// `t1_xy` is `t1_x` and `t1_y`, and `v01_x` is `t0_x` and `t1_x`.
fn channels(name: &str) -> Vec<String> {
    match name.split_at_checked(1).and_then(|(letter, rest)| Some((letter, rest.split_once('_')?))) {
        Some(("t", (number, all))) => all.chars().map(|channel| format!("t{number}_{channel}")).collect(),
        Some(("v", (all, channel))) => all.chars().map(|number| format!("t{number}_{channel}")).collect(),
        _ => vec![name.to_owned()],
    }
}

/// An ALU instruction of one source with no modifiers, in a group of its own.
#[derive(Default)]
struct AluMove<'a> {
    to: &'a str,
    from: &'a str,
    writes: bool,
    kills: bool,
    /// Whether `ar_x` is added to that register's number.
    relative_to: bool,
    relative_from: bool,
}

impl<'a> AluMove<'a> {
    /// `None` if the instruction has a modifier that a plain move lacks.
    fn read(instruction: &'a Instruction) -> Option<Self> {
        let is_set = |at| Some(instruction.immediate(at)? != 0);
        let read = Self {
            to: instruction.operand(0)?.physical()?,
            from: instruction.operand(5)?.physical()?,
            writes: is_set(1)?,
            kills: false,
            relative_to: is_set(3)?,
            relative_from: is_set(7)?,
        };
        let plain = Instruction::new(read.code(instruction.opcode()).to_string());
        let mut explicit = instruction.operands().filter(|operand| !operand.is_implicit());
        plain
            .operands()
            .all(|wanted| explicit.next().is_some_and(|own| own.kind == wanted.kind))
            .then_some(read)
    }

    fn code(&self, opcode: &'a str) -> NewInstruction<'a, RegisterName<'a>> {
        let code = Opcode::named(opcode)
            .to(RegisterName(self.to))
            .number(self.writes)
            .with(0)
            .number(self.relative_to);
        let code = code
            .with(0)
            .with(killed_if(self.kills, RegisterName(self.from)))
            .with(0)
            .number(self.relative_from);
        code.with_all([0, -1, 1]).with(RegisterName("pred_sel_off")).with_all([0, 0])
    }
}

impl Target for R600 {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn isa(&self) -> Option<&'static Isa> {
        Some(&ISA)
    }

    fn owns_architecture(&self, architecture: &str) -> bool {
        architecture == "r600"
    }

    fn recognises(&self, instruction: &Instruction) -> bool {
        PrivateAccess::is_one(instruction) || instruction.text().ends_with("$pred_sel_off, 0, 0")
    }

    fn control(&self, instruction: &Instruction) -> Control {
        match instruction.opcode() {
            "RETURN" => Control::Return,
            "JUMP" | "BRANCH" => Control::Jump,
            _ => Control::guess(instruction),
        }
    }

    fn next_pass(&self, function: &Function, _: &Config) -> Result<&'static Pass> {
        super::stage::require_frame(function, &EXPAND)?;
        Ok(&EXPAND)
    }

    fn lower(&self, pass: &Pass, config: &Config, rewriter: &mut Rewriter) -> Result<()> {
        super::stage::require_allocation(rewriter.function(), pass)?;
        let window = Window::place(&config.definition, rewriter)?;
        for id in rewriter.function().select(|_| true) {
            if PrivateAccess::is_one(&rewriter.function()[id]) {
                expand(id, &window, rewriter)?;
            } else if rewriter.function()[id].opcode() == "COPY" {
                copies::expand(id, rewriter, &moves)?;
            }
        }
        Ok(())
    }

    fn semantics(&self) -> Option<&'static dyn super::Semantics> {
        Some(&R600)
    }
}
