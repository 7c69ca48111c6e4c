//! Random AMDGPU functions with spill pseudos, as a register allocator leaves them.
//!
//! One set of registers is live throughout, and its size sets the pressure. A spill saves some of
//! them, reuses them across nested code, and reloads them.

use std::fmt::Write;

use fastrand::Rng;
use spillscope_core::targets::amdgpu::registers::{Bank, Register};
use spillscope_core::targets::amdgpu::subtarget::{Agprs, CPUS, Subtarget};

/// The live SGPRs start above those that carry a kernel's arguments and the resource.
const FIRST_SGPR: u16 = 16;
/// Where the masks of enclosing conditionals are kept.
const FIRST_MASK: u16 = 10;
const MAX_DEPTH: u16 = 3;

struct Generator {
    rng: Rng,
    subtarget: Subtarget,
    is_kernel: bool,
    has_calls: bool,
    spills_vectors: bool,
    live: Vec<Register>,
    objects: Vec<String>,
    locals: Vec<usize>,
    body: String,
    blocks: u32,
    masks: Vec<Register>,
}

/// A `.mir` file of one function, with a `RUN` line for `pass`.
pub fn generate(seed: u64, pass: &str) -> String {
    let mut rng = Rng::with_seed(seed);
    let cpu = CPUS[rng.usize(1..CPUS.len())];
    let (wave64, flat) = (rng.bool(), rng.u8(..4) == 0);
    let subtarget = Subtarget::named(cpu, wave64.then_some(64), flat).expect("a known GPU");
    let (is_kernel, has_calls) = (rng.bool(), rng.u8(..3) == 0);
    let sgprs = [8, 14, 40, 60, subtarget.addressable_sgprs - FIRST_SGPR - 8][rng.usize(..5)];
    // gfx908 reserves its last VGPR for moves between AGPRs and memory.
    let vgprs = [6, 12, 44, if subtarget.agprs == Agprs::Separate { 63 } else { 64 }][rng.usize(..4)];
    let agprs = if subtarget.agprs == Agprs::None { 0 } else { rng.u16(..3) * 4 };
    let scalars =
        (FIRST_SGPR..FIRST_SGPR + sgprs).filter(|index| !(30..35).contains(index)).map(Register::sgpr);
    let vectors =
        (0..vgprs).map(Register::vgpr).chain((0..agprs).map(|index| Register::new(Bank::Agpr, index, 1)));
    let mut generator = Generator {
        live: scalars.chain(vectors).collect(),
        spills_vectors: pass == "prologepilog",
        objects: Vec::new(),
        locals: Vec::new(),
        body: String::new(),
        blocks: 0,
        masks: Vec::new(),
        rng,
        subtarget,
        is_kernel,
        has_calls,
    };
    generator.function();

    let features = [
        if flat && subtarget.flat_scratch { "+enable-flat-scratch" } else { "" },
        if wave64 { "+wavefrontsize64" } else { "" },
    ];
    let features: Vec<&str> = features.into_iter().filter(|feature| !feature.is_empty()).collect();
    let features =
        if features.is_empty() { String::new() } else { format!(" -mattr={}", features.join(",")) };
    let (convention, arguments) = match (is_kernel, subtarget.architected_scratch, subtarget.flat_scratch) {
        (false, ..) => ("", String::new()),
        (_, true, _) => ("amdgpu_kernel ", "  isEntryFunction: true\n".to_owned()),
        (_, _, flat) => {
            let buffer =
                if flat { "" } else { "    privateSegmentBuffer: { reg: '$sgpr0_sgpr1_sgpr2_sgpr3' }\n" };
            let rest = "    flatScratchInit: { reg: '$sgpr4_sgpr5' }\n    privateSegmentWaveByteOffset: { reg: '$sgpr7' }\n";
            ("amdgpu_kernel ", format!("  isEntryFunction: true\n  argumentInfo:\n{buffer}{rest}"))
        }
    };
    let resource = if subtarget.flat_scratch { "$private_rsrc_reg" } else { "$sgpr0_sgpr1_sgpr2_sgpr3" };
    let Generator { objects, body, .. } = generator;
    let has_scalar_spills = body.contains("SI_SPILL_S");
    format!(
        "# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu={cpu}{features} -run-pass={pass} -o - %s
--- |
  declare void @callee()
  define {convention}void @f() {{ ret void }}
...
---
name: f
tracksRegLiveness: true
frameInfo: {{ maxAlignment: 4, hasCalls: {has_calls}, adjustsStack: {has_calls} }}
stack:
{}machineFunctionInfo:
  scratchRSrcReg: '{resource}'
  frameOffsetReg: '$sgpr33'
  stackPtrOffsetReg: '$sgpr32'
  hasSpilledSGPRs: {has_scalar_spills}
  hasSpilledVGPRs: true
{arguments}body: |
{body}...
",
        objects.concat()
    )
}

impl Generator {
    fn function(&mut self) {
        for _ in 0..self.rng.u8(..3) {
            let size = [16, 2040, 4088, 5000, 70_000][self.rng.usize(..5)];
            let alignment = [4, 4, 16, 64][self.rng.usize(..4)];
            let local = self.object(&format!("type: default, size: {size}, alignment: {alignment}"));
            self.locals.push(local);
        }
        self.body.push_str("  bb.0:\n");
        self.live_ins(&[]);
        self.define(&self.live.clone());
        self.spill(0);
        self.sequence(0);
        self.read(&self.live.clone());
        self.emit(if self.is_kernel { "S_ENDPGM 0" } else { "SI_RETURN" });
    }

    fn sequence(&mut self, depth: u16) {
        for _ in 0..self.rng.u8(1..4) {
            match self.rng.u8(..if depth < MAX_DEPTH { 10 } else { 4 }) {
                0 if self.has_calls && self.masks.is_empty() => self.call(),
                0..=2 if !self.locals.is_empty() && self.spills_vectors => self.take_address(),
                0..=3 => {
                    let register = self.pick();
                    self.read(&[register]);
                    self.define(&[register]);
                }
                4 => self.conditional(depth + 1),
                5 => self.repeat(depth + 1),
                _ => self.spill(depth + 1),
            }
        }
    }

    fn spill(&mut self, depth: u16) {
        let register = self.pick();
        let (bits, size) = (32 * register.dwords, 4 * register.dwords);
        let (class, stack, rest) = match register.bank {
            Bank::Sgpr => ("S", ", stack-id: sgpr-spill", "implicit $exec, implicit $sgpr32"),
            Bank::Agpr => ("A", "", "$sgpr32, 0, implicit $exec"),
            _ => ("V", "", "$sgpr32, 0, implicit $exec"),
        };
        let slot = self.object(&format!("type: spill-slot, size: {size}, alignment: 4{stack}"));
        let memory = |verb, way| format!(":: ({verb} (s{bits}) {way} %stack.{slot}, align 4, addrspace 5)");
        self.keeping_scc(&format!(
            "SI_SPILL_{class}{bits}_SAVE killed {register}, %stack.{slot}, {rest} {}",
            memory("store", "into")
        ));
        self.define(&[register]);
        self.sequence(depth);
        self.read(&[register]);
        self.keeping_scc(&format!(
            "{register} = SI_SPILL_{class}{bits}_RESTORE %stack.{slot}, {rest} {}",
            memory("load", "from")
        ));
        self.read(&[register]);
    }

    fn take_address(&mut self) {
        let local = self.locals[self.rng.usize(..self.locals.len())];
        let (register, instruction) = match self.rng.u8(..3) {
            0 => (self.live[0], format!("S_MOV_B32 %stack.{local}")),
            1 => (Register::vgpr(1), format!("V_MOV_B32_e32 %stack.{local}, implicit $exec")),
            _ if self.subtarget.flat_scratch => (
                Register::vgpr(2),
                format!("SCRATCH_LOAD_DWORD_SADDR %stack.{local}, 8, 0, implicit $exec, implicit $flat_scr"),
            ),
            _ => (
                Register::vgpr(2),
                format!(
                    "BUFFER_LOAD_DWORD_OFFEN %stack.{local}, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 8, 0, 0, implicit $exec"
                ),
            ),
        };
        self.keeping_scc(&format!("{register} = {instruction}"));
        self.read(&[register]);
    }

    /// Sometimes puts the instruction between a comparison and its use.
    fn keeping_scc(&mut self, instruction: &str) {
        let is_live = self.rng.u8(..3) == 0;
        if is_live {
            self.emit("S_CMP_EQ_U32 0, 1, implicit-def $scc");
        }
        self.emit(instruction);
        if is_live {
            self.emit("S_NOP 0, implicit killed $scc");
        }
    }

    fn call(&mut self) {
        let mask =
            if self.subtarget.agprs == Agprs::Unified { "csr_amdgpu_gfx90ainsts" } else { "csr_amdgpu" };
        let resource = if self.subtarget.flat_scratch { "" } else { ", implicit $sgpr0_sgpr1_sgpr2_sgpr3" };
        let stack = "0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32";
        self.emit(&format!("ADJCALLSTACKUP {stack}"));
        self.emit(&format!("dead $sgpr30_sgpr31 = SI_CALL $sgpr16_sgpr17, @callee, {mask}{resource}"));
        self.emit(&format!("ADJCALLSTACKDOWN {stack}"));
        self.define(&self.live.clone());
    }

    fn conditional(&mut self, depth: u16) {
        let (exec, bits) = (self.subtarget.exec(), self.subtarget.wave_size);
        let mask = Register::new(Bank::Sgpr, FIRST_MASK + 2 * self.masks.len() as u16, exec.dwords);
        let (then, join) = (self.new_block(), self.new_block());
        let condition = Register::new(Bank::Sgpr, FIRST_SGPR, exec.dwords);
        self.emit(&format!("{mask} = S_AND_SAVEEXEC_B{bits} {condition}, implicit-def $exec, implicit-def dead $scc, implicit $exec"));
        self.emit(&format!("S_CBRANCH_EXECZ %bb.{join}, implicit $exec"));
        self.masks.push(mask);
        self.start(then);
        self.sequence(depth);
        self.start(join);
        self.masks.pop();
        self.emit(&format!("{exec} = S_OR_B{bits} {exec}, killed {mask}, implicit-def dead $scc"));
    }

    fn repeat(&mut self, depth: u16) {
        let (header, exit) = (self.new_block(), self.new_block());
        self.start(header);
        self.sequence(depth);
        self.emit("S_CMP_EQ_U32 $sgpr16, 0, implicit-def $scc");
        self.emit(&format!("S_CBRANCH_SCC1 %bb.{header}, implicit killed $scc"));
        self.start(exit);
    }

    /// An aligned tuple of live registers.
    fn pick(&mut self) -> Register {
        loop {
            let start = self.live[self.rng.usize(..self.live.len())];
            let dwords: u16 = [1, 1, 2, 3, 4, 5, 8, 16][self.rng.usize(..8)];
            let register = Register::new(
                start.bank,
                start.first - start.first % dwords.next_power_of_two().min(4),
                dwords,
            );
            let is_wanted = if register.is_vector() {
                self.spills_vectors
            } else {
                !self.spills_vectors || self.rng.u8(..8) == 0
            };
            if is_wanted && register.each_dword().all(|dword| self.live.contains(&dword)) {
                return register;
            }
        }
    }

    fn object(&mut self, keys: &str) -> usize {
        self.objects.push(format!("  - {{ id: {}, {keys} }}\n", self.objects.len()));
        self.objects.len() - 1
    }

    fn new_block(&mut self) -> u32 {
        self.blocks += 1;
        self.blocks
    }

    fn start(&mut self, block: u32) {
        let _ = writeln!(self.body, "  bb.{block}:");
        self.live_ins(&[&self.live[..], &self.masks[..]].concat());
    }

    fn live_ins(&mut self, registers: &[Register]) {
        if !registers.is_empty() {
            let names: Vec<String> = registers.iter().map(Register::to_string).collect();
            self.emit(&format!("liveins: {}", names.join(", ")));
        }
    }

    fn define(&mut self, registers: &[Register]) {
        self.emit(
            &registers
                .iter()
                .fold("S_NOP 0".to_owned(), |text, register| format!("{text}, implicit-def {register}")),
        );
    }

    fn read(&mut self, registers: &[Register]) {
        self.emit(
            &registers
                .iter()
                .fold("S_NOP 0".to_owned(), |text, register| format!("{text}, implicit {register}")),
        );
    }

    fn emit(&mut self, line: &str) {
        let _ = writeln!(self.body, "    {line}");
    }
}
