//! How many warps of a kernel fit on a multiprocessor (SM), and what holds it there.

use crate::report::{Occupancy, Saving, counted};

pub const WARP: u32 = 32;
/// No thread has more.
pub const MOST_REGISTERS: u32 = 255;
/// An SM has four schedulers, each with its own registers. A warp gets them in units of eight for each thread.
const SCHEDULERS: u32 = 4;
const REGISTERS_OF_SCHEDULER: u32 = 16384;
const REGISTER_UNIT: u32 = 8;

#[derive(Clone, Copy)]
pub struct Multiprocessor {
    /// 86 for `sm_86`.
    pub version: u32,
    warps: u32,
    blocks: u32,
    shared_kib: u32,
    barriers: u32,
}

/// What one block of a kernel takes, besides registers.
#[derive(Clone, Copy)]
pub struct ThreadBlock {
    pub threads: u32,
    /// Static and dynamic, without what the driver keeps for itself.
    pub shared_bytes: u32,
    pub barriers: u32,
}

/// The number in `sm_90a`.
pub fn version(cpu: &str) -> Option<u32> {
    cpu.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()
}

impl Multiprocessor {
    pub fn named(cpu: &str) -> Option<Self> {
        let version = version(cpu)?;
        let (warps, blocks, shared_kib) = match version {
            70 | 72 => (64, 32, 96),
            75 => (32, 16, 64),
            80 => (64, 32, 164),
            86 | 88 => (48, 16, 100),
            87 => (48, 16, 164),
            89 | 120 | 121 => (48, 24, 100),
            90 | 100 | 103 => (64, 32, 228),
            // CUDA 13 calls sm_101 sm_110.
            101 | 110 => (48, 24, 228),
            _ => return None,
        };
        // Before Hopper, barriers do not run out.
        let barriers = match version {
            ..90 => u32::MAX,
            90 | 100 | 103 => 2 * blocks,
            _ => blocks,
        };
        Some(Self { version, warps, blocks, shared_kib, barriers })
    }

    /// The shared memory that the driver takes for each block.
    pub fn reserved_bytes(&self) -> u32 {
        if self.version >= 80 { 1024 } else { 0 }
    }

    fn blocks_by_registers(&self, block: &ThreadBlock, registers: u32) -> u32 {
        let of_warp = registers.clamp(1, u16::MAX.into()).next_multiple_of(REGISTER_UNIT) * WARP;
        REGISTERS_OF_SCHEDULER / of_warp * SCHEDULERS / block.warps()
    }

    /// The fewest blocks that anything but registers allows, and what that is.
    fn blocks_by_the_rest(&self, block: &ThreadBlock) -> (u32, String) {
        let unit = if self.version >= 80 { 128 } else { 256 };
        let shared = (block.shared_bytes.min(1 << 30) + self.reserved_bytes()).next_multiple_of(unit);
        let limits = [
            (self.warps / block.warps(), "the size of a block".to_owned()),
            (self.blocks, format!("the limit of {} blocks", self.blocks)),
            (
                self.shared_kib * 1024 / shared.max(1),
                format!("{} bytes of shared memory for each block", block.shared_bytes),
            ),
            (
                self.barriers.checked_div(block.barriers).unwrap_or(u32::MAX),
                format!("{} for each block", counted(block.barriers as usize, "barrier")),
            ),
        ];
        limits.into_iter().min_by_key(|limit| limit.0).unwrap_or_default()
    }

    /// Each number of blocks that some count of registers allows, with the highest such count. Most blocks first.
    pub fn steps(&self, block: &ThreadBlock) -> Vec<(u32, u32)> {
        let most = self.blocks_by_the_rest(block).0;
        let mut steps: Vec<(u32, u32)> = Vec::new();
        for registers in (REGISTER_UNIT..=MOST_REGISTERS + 1).step_by(REGISTER_UNIT as usize) {
            let blocks = self.blocks_by_registers(block, registers).min(most);
            steps.pop_if(|step| step.0 == blocks);
            if blocks > 0 {
                steps.push((blocks, registers.min(MOST_REGISTERS)));
            }
        }
        steps
    }

    pub fn occupancy(&self, block: &ThreadBlock, registers: u32) -> Occupancy {
        let (allowed, cause) = self.blocks_by_the_rest(block);
        let blocks = self.blocks_by_registers(block, registers).min(allowed);
        let warps = blocks * block.warps();
        let next = self.steps(block).into_iter().rfind(|step| step.0 > blocks);
        let fewer = next.map(|(_, most)| registers.saturating_sub(most));
        let resident = format!("{} of {} threads", counted(blocks as usize, "block"), block.threads);
        let explanation = match fewer {
            _ if warps == self.warps => format!("{resident}: the most that this GPU runs."),
            Some(fewer) if blocks == 0 => format!(
                "A block of {} threads cannot be launched with {registers} registers; it takes {fewer} fewer.",
                block.threads
            ),
            Some(fewer) => {
                format!(
                    "{resident}. {} fewer would raise it. It uses {registers}.",
                    counted(fewer as usize, "register")
                )
            }
            None => format!("{resident}. Held there by {cause}; fewer registers would not raise it."),
        };
        Occupancy {
            waves: warps,
            most_waves: self.warps,
            noun: "warp",
            unit: "SM",
            title: "Warps per SM",
            explanation,
            savings: fewer.map(|registers| Saving { class: "GPR", registers }).into_iter().collect(),
            counted_waves: warps,
        }
    }
}

impl ThreadBlock {
    pub fn warps(&self) -> u32 {
        self.threads.div_ceil(WARP).max(1)
    }
}
