//! A program's allocations. Those that the slider can reach are worked out while the page is idle,
//! which leaves the frame of a move to the drawing.

use leptos::prelude::*;
use spillscope_core::Result;
use spillscope_core::engine::Shown;
use spillscope_core::teach::{Allocation, CompiledProgram, LoweredProgram, Options};

use super::lab::Lab;
use crate::{Shared, background, dom};

/// How many positions on each side of the slider are prepared, and after how long a rest.
const REACH: usize = 12;
const REST_MILLISECONDS: i32 = 150;
/// A longer program's allocation would hold up the page for more than a frame.
const MOST_STATEMENTS: usize = 500;

pub struct Current {
    pub options: Options,
    pub allocation: Allocation,
    pub listing: LoweredProgram,
    /// By function.
    pub shown: Vec<Shared<Shown>>,
}

struct Prepared {
    compiled: Shared<CompiledProgram>,
    options: Options,
    current: Result<Shared<Current>>,
}

#[derive(Clone, Copy, Default)]
pub struct Allocations(StoredValue<Vec<Prepared>>);

impl Allocations {
    pub fn get(self, compiled: &Shared<CompiledProgram>, options: &Options) -> Result<Shared<Current>> {
        self.find(compiled, options).unwrap_or_else(|| Current::new(compiled, options))
    }

    pub fn prepare_when_idle(self, lab: &'static Lab) {
        Effect::new(move || {
            // First, as what follows depends on it; see `widgets::watched`.
            let options = lab.options.get();
            let class = lab.varied.get();
            let statements = |compiled: &CompiledProgram| -> usize {
                compiled.program.functions.iter().map(|code| code.statements.len()).sum()
            };
            let Some(compiled) =
                lab.compiled.get().filter(|compiled| statements(compiled) <= MOST_STATEMENTS)
            else {
                return self.0.write_value().clear();
            };
            let (now, most) = (options.count(class), lab.available(class));
            let counts =
                (0..=REACH).flat_map(|distance| [now.saturating_sub(distance), now.saturating_add(distance)]);
            let wanted: Vec<Options> = counts
                .filter(|count| (1..=most).contains(count))
                .map(|count| lab.with_registers(class, count))
                .collect();
            background::spawn(async move {
                dom::sleep(REST_MILLISECONDS).await;
                for options in &wanted {
                    if self.find(&compiled, options).is_none() {
                        let current = Current::new(&compiled, options);
                        self.0.update_value(|all| {
                            all.retain(|each| each.compiled == compiled && wanted.contains(&each.options));
                            all.push(Prepared {
                                compiled: compiled.clone(),
                                options: options.clone(),
                                current,
                            });
                        });
                        dom::sleep(0).await;
                    }
                }
            });
        });
    }

    fn find(self, compiled: &Shared<CompiledProgram>, options: &Options) -> Option<Result<Shared<Current>>> {
        let all = self.0.read_value();
        Some(all.iter().find(|each| each.compiled == *compiled && each.options == *options)?.current.clone())
    }
}

impl Current {
    fn new(compiled: &Shared<CompiledProgram>, options: &Options) -> Result<Shared<Self>> {
        let allocation = compiled.0.allocate(options)?;
        let listing = allocation.lower()?;
        let shown = listing.shown().map(Shared::new).collect();
        Ok(Shared::new(Self { options: options.clone(), allocation, listing, shown }))
    }
}
