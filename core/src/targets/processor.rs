//! Answers the report's questions about the processor of a configuration.

use std::sync::Arc;

use super::{Config, Options, Totals};
use crate::flow::Graph;
use crate::mir::{Function, Instruction, Ir};
use crate::report::{
    Direction, Known, Limit, Occupancy, PressureClass, Processor, RegisterLimits, Resources, Steps,
};

/// The part of a target that runs waves of threads, which share out its registers. Each method answers
/// the question that [`Processor`] asks under that name.
pub trait Gpu: Sync {
    fn limits(&self, function: &Function, config: &Config) -> Vec<Limit>;

    fn occupancy(&self, function: &Function, config: &Config, resources: &Resources) -> Known<Occupancy>;

    fn steps(&self, function: &Function, config: &Config, resources: &Resources) -> Option<Steps>;

    fn lanes(&self, function: &Function, config: &Config) -> u32;

    /// Whether [`Options::block_size`] and [`Options::shared_bytes`] apply, as the code does not fix them.
    fn is_sized_at_launch(&self) -> bool {
        false
    }

    /// The totals for each function that the target's compiler has printed anywhere in a text.
    fn totals(&self, text: &str, options: &Options) -> Option<Totals>;
}

impl Config {
    fn gpu(&self) -> Option<&'static dyn Gpu> {
        self.target?.gpu()
    }
}

impl Processor for Config {
    fn budget(&self) -> Option<&'static dyn RegisterLimits> {
        self.target?.budget()
    }

    fn ir(&self) -> &Arc<Ir> {
        &self.ir
    }

    fn graph(&self, function: &Function) -> Graph {
        Config::graph(self, function)
    }

    fn spill_pseudo(&self, instruction: &Instruction) -> Option<Direction> {
        self.target?.spill_pseudo(instruction)
    }

    fn limits(&self, function: &Function) -> Vec<Limit> {
        if let Some(gpu) = self.gpu() {
            return gpu.limits(function, self);
        }
        let limit =
            |class: &PressureClass| Limit { registers: class.allocatable, reason: class.reason.to_owned() };
        self.budget().iter().flat_map(|budget| budget.registers().classes).map(limit).collect()
    }

    fn occupancy(&self, function: &Function, resources: &Resources) -> Known<Occupancy> {
        self.gpu().map_or(Known::Unknown, |gpu| gpu.occupancy(function, self, resources))
    }

    fn steps(&self, function: &Function, resources: &Resources) -> Option<Steps> {
        self.gpu()?.steps(function, self, resources)
    }

    fn lanes(&self, function: &Function) -> u32 {
        self.gpu().map_or(1, |gpu| gpu.lanes(function, self))
    }
}
