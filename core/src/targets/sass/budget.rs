//! The register classes for the report, their limits, and a kernel's occupancy under its launch settings.

use super::instruction::opcode_of;
use super::metadata::Recorded;
use super::occupancy::{MOST_REGISTERS, Multiprocessor, ThreadBlock};
use super::registers::{GENERAL, is_callee_saved};
use crate::isa::Isa;
use crate::listing::Units;
use crate::mir::{Function, Ir, IrFunction};
use crate::report::{
    Known, Limit, Occupancy, PressureClass, PressureRegisters, RegisterLimits, Resources, Step, Steps,
};
use crate::targets::{Config, Gpu, Options, Totals};

pub struct Budget;

/// Of the registers that a thread is given, the hardware keeps this many for itself.
pub const RESERVED: u32 = 2;
/// For a kernel with no launch bounds, unless an option says otherwise.
const USUAL_THREADS: u32 = 256;

/// The attributes that stand for what a cubin records.
const THREADS: &str = "nvvm.maxntid";
const REGISTER_LIMIT: &str = "nvvm.maxnreg";
const BARRIERS: &str = "barriers";
/// The code calls functions whose registers are not counted with its own.
const CALLS_OUT: &str = "calls-out";

const NAMEABLE: &str = "all that an instruction can name";
/// LLVM has no back end for SASS, and no name of a register is ever looked up.
static NO_TABLE: Isa = Isa::new("");
static FILE: PressureRegisters = PressureRegisters::new(&NO_TABLE, None, &CLASSES);
static CLASSES: [PressureClass; 3] = [
    PressureClass {
        name: "GPR",
        members: "",
        prefix: Some("R"),
        allocatable: MOST_REGISTERS - RESERVED,
        reason: "the most that a thread can have",
    },
    PressureClass { name: "PRED", members: "", prefix: Some("P"), allocatable: 7, reason: NAMEABLE },
    PressureClass { name: "UGPR", members: "", prefix: Some("UR"), allocatable: 63, reason: NAMEABLE },
];

pub fn definition(recorded: &Recorded, calls_out: bool) -> IrFunction {
    let mut header = "define void @f()".to_owned();
    let attributes = [
        (THREADS, recorded.threads),
        (REGISTER_LIMIT, recorded.register_limit),
        (BARRIERS, recorded.barriers),
        (CALLS_OUT, calls_out.then_some(1)),
    ];
    for (key, value) in attributes {
        header.extend(value.map(|value| format!(" \"{key}\"=\"{value}\"")));
    }
    Ir::read(header.into()).function("f").unwrap_or_default()
}

fn attribute(config: &Config, key: &str) -> Option<u32> {
    config.definition.attribute(key)?.parse().ok()
}

impl RegisterLimits for Budget {
    fn registers(&self) -> &'static PressureRegisters {
        &FILE
    }

    fn is_callee_saved(&self, register: Units) -> bool {
        register.class() == GENERAL && is_callee_saved(register.number())
    }

    fn is_kernel(&self, function: &Function) -> bool {
        let has = |opcode| function.instructions().any(|(_, each)| opcode_of(each.text()) == opcode);
        has("EXIT") && !has("RET")
    }

    fn execution_mask(&self) -> Option<&'static str> {
        Some("guard")
    }

    fn counts_operands_with_results(&self) -> bool {
        true
    }
}

/// How a kernel is launched, as far as that is known.
pub struct KernelLaunch {
    pub gpu: Multiprocessor,
    pub block: ThreadBlock,
    is_size_assumed: bool,
    knows_shared: bool,
}

impl KernelLaunch {
    /// `shared_bytes` are the static ones, and `None` if the kernel may use more than it declares.
    pub fn new(
        cpu: &str,
        options: &Options,
        threads: Option<u32>,
        shared_bytes: Option<u32>,
        barriers: u32,
    ) -> Option<Self> {
        let threads = options.block_size.or(threads);
        let block = ThreadBlock {
            threads: threads.unwrap_or(USUAL_THREADS),
            shared_bytes: shared_bytes.unwrap_or(0).saturating_add(options.shared_bytes.unwrap_or(0)),
            barriers,
        };
        let knows_shared = shared_bytes.or(options.shared_bytes).is_some();
        Some(Self {
            gpu: Multiprocessor::named(cpu)?,
            block,
            is_size_assumed: threads.is_none(),
            knows_shared,
        })
    }

    fn proviso(&self) -> Option<String> {
        let mut assumed = Vec::new();
        if self.is_size_assumed {
            assumed.push(format!("blocks of {} threads", self.block.threads));
        }
        if !self.knows_shared {
            assumed.push("too little shared memory to matter".to_owned());
        }
        (!assumed.is_empty()).then(|| format!("That assumes {}.", assumed.join(" and ")))
    }

    fn of(config: &Config, resources: &Resources) -> Option<Self> {
        let barriers = attribute(config, BARRIERS).unwrap_or(0);
        Self::new(
            &config.cpu.value,
            &config.options,
            attribute(config, THREADS),
            resources.stated?.shared_bytes,
            barriers,
        )
    }
}

impl Gpu for Budget {
    fn limits(&self, _: &Function, config: &Config) -> Vec<Limit> {
        let mut limits: Vec<Limit> = CLASSES
            .iter()
            .map(|class| Limit { registers: class.allocatable, reason: class.reason.to_owned() })
            .collect();
        if let Some(most) = attribute(config, REGISTER_LIMIT).filter(|&most| most < MOST_REGISTERS) {
            let cause = if attribute(config, THREADS).is_some() {
                "__launch_bounds__"
            } else {
                "-maxrregcount or __maxnreg__"
            };
            let reason = format!("{cause} allows {most}, of which the hardware keeps {RESERVED}");
            limits[GENERAL] = Limit { registers: most.saturating_sub(RESERVED), reason };
        }
        // Blackwell has more uniform registers, but NVIDIA does not say how many.
        if Multiprocessor::named(&config.cpu.value).is_none_or(|gpu| gpu.version >= 100) {
            limits.pop();
        }
        limits
    }

    fn occupancy(&self, _: &Function, config: &Config, resources: &Resources) -> Known<Occupancy> {
        let is_counted = resources.is_whole && attribute(config, CALLS_OUT).is_none();
        let counted = is_counted.then_some(resources.registers[GENERAL] + RESERVED);
        let registers = resources.stated.and_then(|stated| stated.all_vectors).or(counted);
        let launch = KernelLaunch::of(config, resources).filter(|launch| launch.knows_shared);
        let (Some(launch), Some(registers)) = (launch, registers) else { return Known::Unknown };
        let mut occupancy = launch.gpu.occupancy(&launch.block, registers);
        if launch.is_size_assumed {
            occupancy.explanation += " The size of a block is assumed, as the listing has no launch bounds.";
        }
        if let Some(bound) = attribute(config, THREADS).filter(|&bound| bound < launch.block.threads) {
            occupancy.explanation +=
                &format!(" Its launch bounds refuse a block of more than {bound} threads.");
        }
        Known::Inferred(occupancy)
    }

    fn steps(&self, _: &Function, config: &Config, resources: &Resources) -> Option<Steps> {
        let launch = KernelLaunch::of(config, resources)?;
        let (gpu, block) = (launch.gpu, launch.block);
        let step = |(blocks, registers): (u32, u32)| Step {
            waves: blocks * block.warps(),
            registers,
            setting: format!("__launch_bounds__({}, {blocks})", block.threads),
            proviso: launch.proviso(),
        };
        let stated = resources.stated.and_then(|stated| stated.all_vectors);
        Some(Steps {
            class: CLASSES[GENERAL].name,
            noun: "warp",
            used: stated.unwrap_or(resources.registers[GENERAL] + RESERVED),
            reserved: RESERVED,
            spare_percent: 6,
            steps: gpu.steps(&block).into_iter().map(step).collect(),
            ..Steps::default()
        })
    }

    fn lanes(&self, _: &Function, _: &Config) -> u32 {
        super::occupancy::WARP
    }

    fn is_sized_at_launch(&self) -> bool {
        true
    }

    fn totals(&self, text: &str, options: &Options) -> Option<Totals> {
        super::totals::read(text, options)
    }
}
