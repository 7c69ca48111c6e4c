//! Runs AMDGPU code on numbers, lane by lane, sharing nothing with the checker but the reader.
//!
//! Moves, address arithmetic, masks and scratch memory are computed. Every other instruction logs
//! what it reads and writes seeded noise, so two functions behave alike if their logs are equal.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use spillscope_core::flow::Control;
use spillscope_core::mir::{Function, Instruction, Operand, OperandKind};
use spillscope_core::targets::Config;
use spillscope_core::targets::amdgpu::registers::{Bank, Register};
use spillscope_core::targets::amdgpu::subtarget::Subtarget;

/// `None` is a value that nothing defined.
type Word = Option<u32>;
type Lanes = [Word; 64];
/// A register's name or bank, and a dword of it.
type Key<'a> = (&'a str, u16);

const MAX_STEPS: usize = 40_000;
const RUNS_THROUGH_MUTANT: usize = 6;
const MAX_RUNS: u64 = 4000;
const EXEC: [Key; 2] = [("special", 2), ("special", 3)];
const SCC: Key = ("special", 9);

/// What the runs through one line show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Behaviour {
    Same,
    /// With the difference that a run showed.
    Changed(String),
    Unreached,
}

/// Runs both functions on several sets of data that pass through `line`.
pub fn compare(reference: &Function, mutant: &Function, config: &Config, line: u32) -> Behaviour {
    let runs = (0..MAX_RUNS).map(|seed| (seed, Wave::new(reference, config, seed).run(line)));
    let mut behaviour = Behaviour::Unreached;
    for (seed, (expected, _)) in runs.filter(|(_, (_, passed))| *passed).take(RUNS_THROUGH_MUTANT) {
        let (found, _) = Wave::new(mutant, config, seed).run(line);
        let differs = |(a, b): &(&(u32, Word), &(u32, Word))| a.0 != b.0 || a.1.is_some() && a.1 != b.1;
        if let Some((at, _)) = expected.iter().zip(&found).find(differs) {
            return Behaviour::Changed(format!("with seed {seed}, line {} reads something else", at.0));
        } else if expected.len() != found.len() {
            return Behaviour::Changed(format!("with seed {seed} it takes another path"));
        }
        behaviour = Behaviour::Same;
    }
    behaviour
}

struct Wave<'a> {
    function: &'a Function,
    config: &'a Config,
    subtarget: Subtarget,
    seed: u64,
    /// Of virtual registers, from their classes.
    sizes: HashMap<&'a str, u16>,
    registers: HashMap<Key<'a>, Lanes>,
    memory: HashMap<u32, Lanes>,
    /// Each word that an opaque instruction or the caller reads, with the line.
    log: Vec<(u32, Word)>,
    line: u32,
    events: u64,
}

fn noise(input: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    hasher.finish() as u32
}

fn is_vector((name, _): Key) -> bool {
    name != "sgpr" && name != "special" && !name.contains('$')
}

fn is_callee_saved((bank, index): Key) -> bool {
    match bank {
        "sgpr" => (30..40).contains(&index) || index >= 96 || index >= 48 && index % 16 < 8,
        "vgpr" => index >= 40 && index % 16 >= 8,
        _ => false,
    }
}

impl<'a> Wave<'a> {
    fn new(function: &'a Function, config: &'a Config, seed: u64) -> Self {
        let definitions = function.instructions().flat_map(|(_, instruction)| instruction.definitions());
        let sizes = definitions.filter_map(|operand| {
            let register = operand.virtual_register()?;
            Some((
                register.name,
                register.class?.split('_').find_map(|word| word.parse::<u16>().ok())?.div_ceil(32),
            ))
        });
        let subtarget = Subtarget::of(config, function).expect("a known GPU");
        let (registers, memory) = (HashMap::new(), HashMap::new());
        Wave {
            function,
            config,
            subtarget,
            seed,
            sizes: sizes.collect(),
            registers,
            memory,
            log: Vec::new(),
            line: 0,
            events: 0,
        }
    }

    /// The log, and whether `line` ran.
    fn run(mut self, line: u32) -> (Vec<(u32, Word)>, bool) {
        let (function, mut passed, mut steps) = (self.function, false, 0);
        let mut next = 0;
        while let Some(block) = function.blocks().get(next).filter(|_| steps < MAX_STEPS) {
            (next, steps) = (next + 1, steps + 1);
            for (id, instruction) in function.instructions_in(block).filter(|(_, it)| !it.is_debug()) {
                (self.line, steps) = (function.line_of(id), steps + 1);
                passed |= self.line == line;
                if self.compute(instruction).is_some() {
                    continue;
                }
                self.opaque(instruction);
                let taken = match (self.config.control(instruction), instruction.opcode()) {
                    (Control::Return, opcode) => {
                        if !opcode.starts_with("S_ENDPGM") {
                            self.log_what_the_caller_keeps();
                        }
                        return (self.log, passed);
                    }
                    (_, "S_CBRANCH_EXECZ") => self.enabled().is_empty(),
                    (_, "S_CBRANCH_EXECNZ") => !self.enabled().is_empty(),
                    (control, _) => control == Control::Jump || noise((self.seed, self.events)) & 1 == 0,
                };
                if let Some(target) = instruction
                    .operands()
                    .find_map(|operand| function.position(operand.block()?))
                    .filter(|_| taken)
                {
                    next = target;
                    break;
                }
            }
        }
        (self.log, passed)
    }

    fn on_entry(&self, key: Key) -> Lanes {
        match key {
            ("sgpr", 32) => [Some(1 << 20); 64],
            ("sgpr" | "special", _) if key == EXEC[0] => {
                [Some(noise((self.seed, key)) | 1 << (self.seed % 32)); 64]
            }
            ("vgpr" | "agpr", _) => std::array::from_fn(|lane| Some(noise((self.seed, key, lane)))),
            _ if is_vector(key) => [None; 64],
            _ => [Some(noise((self.seed, key))); 64],
        }
    }

    fn get(&self, key: Key<'a>) -> Lanes {
        self.registers.get(&key).copied().unwrap_or_else(|| self.on_entry(key))
    }

    fn set(&mut self, key: Key<'a>, value: Lanes, lanes: &[usize]) {
        let mut new = if is_vector(key) { self.get(key) } else { [value[0]; 64] };
        lanes.iter().filter(|_| is_vector(key)).for_each(|&lane| new[lane] = value[lane]);
        self.registers.insert(key, new);
    }

    fn all_lanes(&self) -> Vec<usize> {
        (0..self.subtarget.wave_size as usize).collect()
    }

    fn enabled(&self) -> Vec<usize> {
        let mask = EXEC.map(|key| self.get(key)[0].unwrap_or(0));
        self.all_lanes().into_iter().filter(|lane| mask[lane / 32] >> (lane % 32) & 1 == 1).collect()
    }

    fn keys(&self, operand: &Operand<'a>) -> Vec<Key<'a>> {
        match (operand.kind, Register::of(operand)) {
            (_, Some(register)) => {
                let bank = match register.bank {
                    Bank::Sgpr => "sgpr",
                    Bank::Vgpr => "vgpr",
                    Bank::Agpr => "agpr",
                    Bank::Special => "special",
                    Bank::Ttmp => "$ttmp",
                };
                let is_mask = operand.is_implicit() && matches!(register, Register::EXEC | Register::VCC);
                let dwords = if is_mask { self.subtarget.mask_dwords() } else { register.dwords };
                (register.first..register.first + dwords).map(|index| (bank, index)).collect()
            }
            (OperandKind::Virtual(register), _) => match register.sub_register {
                Some(parts) => parts
                    .split('_')
                    .filter_map(|part| Some((register.name, part.strip_prefix("sub")?.parse().ok()?)))
                    .collect(),
                None => (0..self.sizes.get(register.name).copied().unwrap_or(1))
                    .map(|dword| (register.name, dword))
                    .collect(),
            },
            (OperandKind::Physical(_), _) => vec![(operand.value, 0)],
            _ => Vec::new(),
        }
    }

    fn value(&self, operand: &Operand<'a>, dword: usize) -> Option<Lanes> {
        match operand.kind {
            OperandKind::Immediate(number) => Some([Some((number >> (32 * dword.min(1))) as u32); 64]),
            OperandKind::FrameIndex(index) => Some([Some((index.0 as u32).wrapping_add(0x4000) << 16); 64]),
            _ => Some(self.get(*self.keys(operand).get(dword)?)),
        }
    }

    /// `None` if the instruction is opaque.
    fn compute(&mut self, instruction: &'a Instruction) -> Option<()> {
        let operands: Vec<Operand> =
            instruction.operands().filter(|operand| !operand.is_implicit()).collect();
        let (opcode, enabled) = (instruction.opcode().trim_end_matches("_term"), self.enabled());
        let to = operands.first().map(|operand| self.keys(operand)).unwrap_or_default();
        let name = opcode
            .trim_end_matches("_e32")
            .trim_end_matches("_e64")
            .trim_end_matches("_B32")
            .trim_end_matches("_B64");
        let operation: fn(u32, u32) -> u32 = match name.trim_end_matches("_SAVEEXEC") {
            "S_NOP" if instruction.operands().count() == 1 => return Some(()),
            "KILL" | "CFI_INSTRUCTION" | "ADJCALLSTACKUP" | "ADJCALLSTACKDOWN" | "BUNDLE" => return Some(()),
            "IMPLICIT_DEF" => {
                to.into_iter().for_each(|key| self.set(key, [None; 64], &enabled));
                return Some(());
            }
            "SI_SPILL_S32_TO_VGPR" | "V_WRITELANE" => {
                self.set(to[0], self.value(&operands[1], 0)?, &[operands[2].immediate()? as usize % 64]);
                return Some(());
            }
            "SI_RESTORE_S32_FROM_VGPR" | "V_READLANE" | "V_READFIRSTLANE" => {
                let lane = operands.get(2).map_or(Some(enabled.first().copied().unwrap_or(0)), |lane| {
                    Some(lane.immediate()? as usize % 64)
                })?;
                self.set(to[0], [self.value(&operands[1], 0)?[lane]; 64], &[]);
                return Some(());
            }
            "COPY" | "S_MOV" | "V_MOV" | "V_ACCVGPR_READ" | "V_ACCVGPR_WRITE" | "V_ACCVGPR_MOV" => |a, _| a,
            "S_NOT" => |a, _| !a,
            "S_AND" => |a, b| a & b,
            "S_ANDN2" => |a, b| a & !b,
            "S_OR" => |a, b| a | b,
            "S_ORN2" => |a, b| a | !b,
            "S_XOR" => |a, b| a ^ b,
            "S_ADD_I32" | "V_ADD_U32" => u32::wrapping_add,
            "S_LSHR" => u32::wrapping_shr,
            "S_LSHL" => u32::wrapping_shl,
            "V_LSHRREV" => |by, a| a.wrapping_shr(by),
            _ => return self.transfer(opcode, &operands),
        };
        let saves_mask = name.ends_with("_SAVEEXEC");
        let sources = |dword| {
            let first = self.value(operands.get(1)?, dword)?;
            Some([
                first,
                if saves_mask {
                    self.get(EXEC[dword])
                } else {
                    operands.get(2).map_or(Some(first), |it| self.value(it, dword))?
                },
            ])
        };
        let sources: Vec<[Lanes; 2]> = (0..to.len()).map(sources).collect::<Option<_>>()?;
        for (dword, [a, b]) in sources.into_iter().enumerate() {
            let result = std::array::from_fn(|lane| Some(operation(a[lane]?, b[lane]?)));
            self.set(to[dword], if saves_mask { b } else { result }, &enabled);
            if saves_mask {
                self.set(EXEC[dword], result, &[]);
            }
            if name.starts_with("S_") && name != "S_MOV" {
                self.set(SCC, [result[0].map(noise); 64], &[]);
            }
        }
        Some(())
    }

    /// Spill pseudos, and scratch accesses of whole dwords.
    fn transfer(&mut self, opcode: &str, operands: &[Operand<'a>]) -> Option<()> {
        let (mut lanes, mut shift) = (self.enabled(), 0);
        let parts: Vec<&Operand> = match opcode.split('_').collect::<Vec<_>>()[..] {
            ["SI", "SPILL", class, ..] => {
                lanes = if class.starts_with(['S', 'W']) { self.all_lanes() } else { lanes };
                vec![&operands[1]]
            }
            ["BUFFER", "LOAD" | "STORE", size, mode @ ("OFFSET" | "OFFEN")] if size.starts_with("DWORD") => {
                shift = self.subtarget.wave_size.ilog2();
                let at = if mode == "OFFEN" { 3 } else { 2 };
                [&operands[at], &operands[at + 1]].into_iter().chain(&operands[1..at - 1]).collect()
            }
            ["SCRATCH", "LOAD" | "STORE", size, ..] if size.starts_with("DWORD") => {
                operands[1..operands.len() - 1].iter().collect()
            }
            _ => return None,
        };
        let parts: Vec<Lanes> = parts.into_iter().map(|part| self.value(part, 0)).collect::<Option<_>>()?;
        for (dword, key) in (0..).zip(self.keys(&operands[0])) {
            let mut value = self.get(key);
            for &lane in &lanes {
                let first = parts[0][lane].map(|base| (base >> shift).wrapping_add(4 * dword));
                let address = parts[1..]
                    .iter()
                    .try_fold(first, |sum, part| Some(Some(sum?.wrapping_add(part[lane]?))))
                    .flatten();
                match address {
                    Some(address) if !operands[0].is_def() => {
                        self.memory.entry(address).or_insert([None; 64])[lane] = value[lane]
                    }
                    _ => value[lane] = address.and_then(|address| self.memory.get(&address)?[lane]),
                }
            }
            if operands[0].is_def() {
                self.set(key, value, &lanes);
            }
        }
        Some(())
    }

    fn opaque(&mut self, instruction: &'a Instruction) {
        let (enabled, opcode) = (self.enabled(), instruction.opcode());
        self.events += 1;
        for operand in instruction.operands().filter(|operand| !operand.is_def() && !operand.is_undef()) {
            for key in self.keys(&operand) {
                let (value, lanes) = (self.get(key), if is_vector(key) { &enabled[..] } else { &[0] });
                self.log.extend(lanes.iter().map(|&lane| (self.line, value[lane])));
            }
        }
        if opcode == "SI_CALL" {
            let keeps = |key: Key| {
                is_callee_saved(key) || key.0 == "sgpr" && key.1 < 4 && !self.subtarget.flat_scratch
            };
            let lost: Vec<Key> = ["sgpr", "vgpr"]
                .into_iter()
                .flat_map(|bank| (0..256).map(move |index| (bank, index)))
                .filter(|&key| !keeps(key))
                .collect();
            lost.into_iter().for_each(|key| self.set(key, [None; 64], &enabled));
        }
        let mask = EXEC.map(|key| self.get(key)[0].unwrap_or(0));
        let explicit: Vec<Key> = instruction.definitions().flat_map(|operand| self.keys(&operand)).collect();
        for (at, operand) in instruction.operands().enumerate().filter(|(_, operand)| operand.is_def()) {
            let keys = self.keys(&operand);
            let only_for_liveness = operand.is_implicit() && keys.iter().any(|key| explicit.contains(key));
            for (dword, key) in keys.into_iter().enumerate().filter(|_| !only_for_liveness) {
                let base = noise((self.seed, self.events, at, dword));
                // A comparison gives one bit for each enabled lane; vary how many are set.
                let bits = [noise(base), u32::MAX, 0][base as usize % (1 + self.seed as usize % 3)]
                    & mask[dword % 2];
                let is_mask = opcode.starts_with("V_") && !is_vector(key);
                let value = std::array::from_fn(|lane| {
                    Some(if is_mask { bits } else { base.wrapping_mul(2 * lane as u32 + 1) })
                });
                self.set(key, value, &enabled);
            }
        }
    }

    /// Callee-saved registers, the mask, and the lanes that were disabled on entry.
    fn log_what_the_caller_keeps(&mut self) {
        let enabled = self.enabled();
        let banks =
            ["sgpr", "vgpr", "agpr"].into_iter().flat_map(|bank| (0..256).map(move |index| (bank, index)));
        for key in banks.chain(EXEC) {
            let (now, then) = (self.get(key), self.on_entry(key));
            for lane in if is_vector(key) { self.all_lanes() } else { vec![0] } {
                if is_callee_saved(key) || key.0 == "special" || is_vector(key) && !enabled.contains(&lane) {
                    // What the original does not give back either is left to a later pass.
                    self.log.push((self.line, now[lane].filter(|_| now[lane] == then[lane])));
                }
            }
        }
    }
}
