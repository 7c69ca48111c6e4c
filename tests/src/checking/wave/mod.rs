//! Runs AMDGPU code on numbers, lane by lane, sharing only the reader and the target's facts with the checker.
//!
//! Moves, address arithmetic, masks and scratch memory are computed. Every other instruction logs
//! what it reads and writes seeded noise, so two functions behave alike if their logs are equal.
//! One that only computes may move a little or be repeated; the order of the others counts as behaviour.

mod reference;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use spillscope_core::flow::Control;
use spillscope_core::isa::Traits;
use spillscope_core::mir::{Function, Instruction, Operand, OperandKind};
use spillscope_core::targets::Config;
use spillscope_core::targets::amdgpu::registers::{Bank, Register};
use spillscope_core::targets::amdgpu::subtarget::Subtarget;

pub use self::reference::Reference;

/// `None` is a value that nothing defined.
type Word = Option<u32>;
type Lanes = [Word; 64];
/// A register's name or bank, and a dword of it.
type Key<'a> = (&'a str, u16);

const MAX_STEPS: usize = 40_000;
/// How far from its place in the log an instruction that only computes is looked for.
const NEARBY_EVENTS: usize = 64;
const STACK_ARGUMENT_BYTES: u32 = 512;
const EXEC: [Key; 2] = [("special", 2), ("special", 3)];
const SCC: Key = ("special", 9);

/// An opaque instruction, and each word that it reads.
struct Event {
    instruction: Instruction,
    words: Vec<Word>,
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
    /// Each event under the index of the original's that it stands for.
    log: BTreeMap<usize, Event>,
    /// The first index that the log lacks, and the one that was logged last.
    next: usize,
    last: usize,
    /// The log of the original, if this is a mutant.
    expected: &'a [Event],
    /// The positions of those that ran.
    blocks: HashSet<usize>,
}

fn noise(input: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    input.hash(&mut hasher);
    hasher.finish() as u32
}

/// Whether a mutant reads every word that the original defines.
fn agrees(expected: &[Word], found: &[Word]) -> bool {
    expected.len() == found.len() && expected.iter().zip(found).all(|(old, new)| old.is_none() || old == new)
}

/// Where `instruction` uses or defines the same register as `operand`, as implicitly.
fn position_in(instruction: &Instruction, operand: &Operand) -> Option<usize> {
    let role = |operand: &Operand| (operand.is_def(), operand.is_implicit());
    instruction.operands().position(|own| own.value == operand.value && role(&own) == role(operand))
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
    fn new(function: &'a Function, config: &'a Config, seed: u64, expected: &'a [Event]) -> Self {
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
            log: BTreeMap::new(),
            next: 0,
            last: 0,
            expected,
            blocks: HashSet::new(),
        }
    }

    /// Whether the run ends.
    fn run(&mut self) -> bool {
        let (function, mut next, mut steps) = (self.function, 0, 0);
        while let Some(block) = function.blocks().get(next) {
            if steps > MAX_STEPS {
                return false;
            }
            self.blocks.insert(next);
            (next, steps) = (next + 1, steps + 1);
            for (_, instruction) in function.instructions_in(block).filter(|(_, it)| !it.is_debug()) {
                steps += 1;
                if self.compute(instruction).is_some() {
                    continue;
                }
                let control = self.config.control(instruction);
                if instruction.opcode() != "S_BRANCH" {
                    self.opaque(instruction);
                }
                let taken = match (control, instruction.opcode()) {
                    (Control::Return, opcode) => {
                        if !opcode.starts_with("S_ENDPGM") {
                            let words = self.what_the_caller_keeps();
                            self.record(self.last + 1, Event { instruction: instruction.clone(), words });
                        }
                        return true;
                    }
                    (_, "S_CBRANCH_EXECZ") => self.enabled().is_empty(),
                    (_, "S_CBRANCH_EXECNZ") => !self.enabled().is_empty(),
                    _ => control == Control::Jump || noise((self.seed, self.last + 1)) & 1 == 0,
                };
                let target = instruction.operands().find_map(|operand| function.position(operand.block()?));
                if let Some(target) = target.filter(|_| taken) {
                    next = target;
                    break;
                }
            }
        }
        true
    }

    fn on_entry(&self, key: Key) -> Lanes {
        match key {
            ("sgpr", 32) => [Some(1 << 20); 64],
            ("sgpr" | "special", _) if key == EXEC[0] => {
                [Some(noise((self.seed, key)) | 1 << (self.seed % 32)); 64]
            }
            ("vgpr" | "agpr", _) => {
                let base = noise((self.seed, key)) | 1;
                std::array::from_fn(|lane| Some(base.wrapping_mul(2 * lane as u32 + 1)))
            }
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
                let lane = operands.get(2)?.immediate()? as usize % self.subtarget.wave_size as usize;
                self.set(*to.first()?, self.value(&operands[1], 0)?, &[lane]);
                return Some(());
            }
            "SI_RESTORE_S32_FROM_VGPR" | "V_READLANE" | "V_READFIRSTLANE" => {
                let lane = operands.get(2).map_or(Some(enabled.first().copied().unwrap_or(0)), |lane| {
                    Some(lane.immediate()? as usize % self.subtarget.wave_size as usize)
                })?;
                self.set(*to.first()?, [self.value(operands.get(1)?, 0)?[lane]; 64], &[]);
                return Some(());
            }
            "COPY" | "S_MOV" | "V_MOV" | "V_ACCVGPR_READ" | "V_ACCVGPR_WRITE" | "V_ACCVGPR_MOV" => |a, _| a,
            "S_NOT" => |a, _| !a,
            "S_AND" => |a, b| a & b,
            "S_ANDN2" => |a, b| a & !b,
            "S_OR" => |a, b| a | b,
            "S_ORN2" => |a, b| a | !b,
            "S_XOR" => |a, b| a ^ b,
            "S_ADD_I32" | "S_ADD_U32" | "V_ADD_U32" => u32::wrapping_add,
            "S_SUB_I32" | "S_SUB_U32" | "V_SUB_U32" => u32::wrapping_sub,
            "S_ADDC_U32" | "V_ADD_CO_U32" => return self.add_with_carry(opcode, &operands),
            "S_MUL_I32" => u32::wrapping_mul,
            "V_LSHLREV" => |by, a| a.wrapping_shl(by),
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
                    self.get(*EXEC.get(dword)?)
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
            if name.starts_with("S_") && !matches!(name, "S_MOV" | "S_MUL_I32") {
                self.set(SCC, [result[0].map(noise); 64], &[]);
            }
        }
        Some(())
    }

    fn add_with_carry(&mut self, opcode: &str, operands: &[Operand<'a>]) -> Option<()> {
        let (is_scalar, is_long) = (opcode.starts_with("S_"), opcode.ends_with("_e64"));
        let first = 1 + usize::from(is_long);
        let (a, b) = (self.value(operands.get(first)?, 0)?, self.value(operands.get(first + 1)?, 0)?);
        let carry = if is_scalar { self.get(SCC)[0].map(|flag| flag & 1) } else { Some(0) };
        let sums: [Option<u64>; 64] =
            std::array::from_fn(|lane| Some(u64::from(a[lane]?) + u64::from(b[lane]?) + u64::from(carry?)));
        let enabled = self.enabled();
        self.set(*self.keys(&operands[0]).first()?, sums.map(|sum| Some(sum? as u32)), &enabled);
        if is_scalar {
            self.set(SCC, [sums[0].map(|sum| (sum >> 32) as u32); 64], &[]);
            return Some(());
        }
        let bits = enabled.iter().try_fold(0, |bits, &lane| Some(bits | sums[lane]? >> 32 << lane));
        let carries = if is_long { self.keys(&operands[1]) } else { vec![("special", 0), ("special", 1)] };
        for (dword, key) in carries.into_iter().enumerate() {
            self.set(key, [bits.map(|bits| (bits >> (32 * dword)) as u32); 64], &[]);
        }
        Some(())
    }

    /// Spill pseudos, and scratch accesses of whole dwords.
    fn transfer(&mut self, opcode: &str, operands: &[Operand<'a>]) -> Option<()> {
        let (mut lanes, mut shift) = (self.enabled(), 0);
        let parts: Vec<&Operand> = match opcode.split('_').collect::<Vec<_>>()[..] {
            ["SI", "SPILL", class, ..] => {
                lanes = if class.starts_with(['S', 'W']) { self.all_lanes() } else { lanes };
                vec![operands.get(1)?]
            }
            ["BUFFER", "LOAD" | "STORE", size, mode @ ("OFFSET" | "OFFEN")] if size.starts_with("DWORD") => {
                shift = self.subtarget.wave_size.ilog2();
                let at = if mode == "OFFEN" { 3 } else { 2 };
                [operands.get(at)?, operands.get(at + 1)?].into_iter().chain(&operands[1..at - 1]).collect()
            }
            ["SCRATCH", "LOAD" | "STORE", size, ..] if size.starts_with("DWORD") => {
                operands.split_last()?.1.get(1..)?.iter().collect()
            }
            _ => return None,
        };
        let parts: Vec<Lanes> = parts.into_iter().map(|part| self.value(part, 0)).collect::<Option<_>>()?;
        for (dword, key) in (0..).zip(self.keys(&operands[0])) {
            let mut value = self.get(key);
            for &lane in &lanes {
                let first = parts.first()?[lane].map(|base| (base >> shift).wrapping_add(4 * dword));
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

    fn read(&self, operand: &Operand<'a>, enabled: &[usize], words: &mut Vec<Word>) {
        match operand.kind {
            OperandKind::Block(_) => {}
            OperandKind::Immediate(number) => words.push(Some(number as u32)),
            OperandKind::Physical(_) | OperandKind::Virtual(_) => {
                for key in self.keys(operand) {
                    let (value, lanes) = (self.get(key), if is_vector(key) { enabled } else { &[0] });
                    let is_ignored = operand.is_undef() && self.expected.is_empty();
                    words.extend(lanes.iter().map(|&lane| value[lane].filter(|_| !is_ignored)));
                }
            }
            _ => words.push(Some(noise(operand.value))),
        }
    }

    /// Implicit operands are not encoded, so a mutant reads those of the `original` instruction. Only
    /// where no convention fixes the register may it name another.
    fn inputs(&self, instruction: &'a Instruction, original: &'a Instruction) -> Vec<Word> {
        let (enabled, mut words) = (self.enabled(), vec![Some(noise(instruction.opcode()))]);
        for operand in instruction.operands().filter(|operand| !operand.is_def() && !operand.is_implicit()) {
            self.read(&operand, &enabled, &mut words);
        }
        let is_fixed = original.opcode() == "SI_CALL" || self.config.control(original) == Control::Return;
        for (at, operand) in original.operands().enumerate() {
            if operand.is_implicit() && !operand.is_def() {
                let is_renamed = !is_fixed && position_in(instruction, &operand).is_none();
                let other = instruction.operand(at).filter(|other| position_in(original, other).is_none());
                self.read(&other.filter(|_| is_renamed).unwrap_or(operand), &enabled, &mut words);
            }
        }
        words
    }

    /// What a callee finds above the stack pointer, and may overwrite.
    fn take_stack_arguments(&mut self, words: &mut Vec<Word>) {
        let shift = if self.subtarget.flat_scratch { 0 } else { self.subtarget.wave_size.ilog2() };
        let (top, enabled) = (self.get(("sgpr", 32))[0].unwrap_or(0) >> shift, self.enabled());
        for offset in (0..STACK_ARGUMENT_BYTES).step_by(4) {
            let value = self.memory.remove(&top.wrapping_add(offset));
            words.push(value.and_then(|value| value[*enabled.first()?]));
        }
    }

    fn only_computes(&self, instruction: &Instruction) -> bool {
        let isa = self.config.target.and_then(|target| target.isa());
        let info = isa.and_then(|isa| isa.instruction(instruction.opcode()));
        info.is_some_and(|info| (Traits::COMMUTES | Traits::REMATERIALISES).contains(info.traits))
    }

    /// The index of the original's event that an instruction stands for.
    fn counterpart(&self, instruction: &'a Instruction) -> usize {
        let end = self.expected.len().min(self.next + NEARBY_EVENTS);
        let mut open = (self.next..end).filter(|at| !self.log.contains_key(at));
        if !self.only_computes(instruction) {
            return open.find(|&at| !self.only_computes(&self.expected[at].instruction)).unwrap_or(self.next);
        }
        let done =
            (self.next.saturating_sub(NEARBY_EVENTS)..end).rev().filter(|at| self.log.contains_key(at));
        let is_same = |&at: &usize| {
            let Event { instruction: original, words } = &self.expected[at];
            original.opcode() == instruction.opcode() && agrees(words, &self.inputs(instruction, original))
        };
        open.chain(done).find(is_same).unwrap_or(self.next)
    }

    fn record(&mut self, index: usize, event: Event) {
        self.log.insert(index, event);
        self.last = index;
        while self.log.contains_key(&self.next) {
            self.next += 1;
        }
    }

    fn opaque(&mut self, instruction: &'a Instruction) {
        let (enabled, opcode) = (self.enabled(), instruction.opcode());
        let index = self.counterpart(instruction);
        let original = self.expected.get(index).map_or(instruction, |event| &event.instruction);
        let mut words = self.inputs(instruction, original);
        if opcode == "SI_CALL" || opcode.starts_with("SI_TCRETURN") {
            self.take_stack_arguments(&mut words);
        }
        self.record(index, Event { instruction: instruction.clone(), words });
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
            let at = position_in(original, &operand).filter(|_| operand.is_implicit()).unwrap_or(at);
            let only_for_liveness = operand.is_implicit() && keys.iter().any(|key| explicit.contains(key));
            for (dword, key) in keys.into_iter().enumerate().filter(|_| !only_for_liveness) {
                let base = noise((self.seed, index + 1, at, dword));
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
    fn what_the_caller_keeps(&self) -> Vec<Word> {
        let (enabled, mut words) = (self.enabled(), Vec::new());
        let banks =
            ["sgpr", "vgpr", "agpr"].into_iter().flat_map(|bank| (0..256).map(move |index| (bank, index)));
        for key in banks.chain(EXEC) {
            let is_owed = |lane: &usize| {
                is_callee_saved(key) || key.0 == "special" || is_vector(key) && !enabled.contains(lane)
            };
            let is_kept = self.registers.get(&key).is_none_or(|now| {
                let then = self.on_entry(key);
                self.all_lanes().into_iter().filter(is_owed).all(|lane| now[lane] == then[lane])
            });
            // What the original does not give back either is left to a later pass.
            words.push(is_kept.then_some(1));
        }
        words
    }
}
