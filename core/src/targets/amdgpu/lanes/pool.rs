//! Hands out lanes, a dword each, in order of first use. A slot may straddle two VGPRs.

use std::collections::hash_map::Entry;
use std::fmt;

use rustc_hash::FxHashMap;

use crate::mir::{FrameIndex, Function, InstructionId};
use crate::targets::amdgpu::{Machine, Reason, Register, SearchClass, code};
use crate::targets::emit::{NewOperand, Value};
use crate::trace::{Place, Rewriter};

/// A VGPR whose lanes hold SGPRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    /// For callee saves, which a debugger must be able to find throughout the function.
    Physical(Register),
    /// For ordinary spills; the allocator gives it a register later.
    Virtual(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Lane {
    pub carrier: Carrier,
    pub index: u32,
}

pub struct Pool {
    assigned: FxHashMap<FrameIndex, Vec<Lane>>,
    pub virtuals: Vec<u32>,
    next_virtual: u32,
    /// The last lane handed out, of a virtual and of a physical VGPR.
    last: [Option<Lane>; 2],
}

impl Carrier {
    /// As an instruction's result, which is where a virtual register states its class.
    pub fn result(self) -> NewOperand<'static, Register> {
        match self {
            Self::Physical(register) => register.into(),
            Self::Virtual(number) => Value::Virtual(number, Some("vgpr_32")).into(),
        }
    }
}

impl Pool {
    pub fn new(function: &Function) -> Self {
        let next_virtual = super::first_free_virtual(function);
        Self { assigned: FxHashMap::default(), virtuals: Vec::new(), next_virtual, last: [None; 2] }
    }

    pub fn slots(&self) -> impl Iterator<Item = FrameIndex> {
        self.assigned.keys().copied()
    }

    /// The slot's lanes, which `user` causes to be assigned if it has none. `None` leaves it for memory.
    pub fn lanes(
        &mut self,
        machine: &mut Machine,
        rewriter: &mut Rewriter,
        user: InstructionId,
        slot: FrameIndex,
        physical: bool,
    ) -> Option<&[Lane]> {
        let vacant = match self.assigned.entry(slot) {
            Entry::Occupied(entry) => return Some(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let wave_size = machine.subtarget.wave_size;
        let dwords = u32::try_from(rewriter.function().frame().get(slot)?.size / 4)
            .ok()
            .filter(|&dwords| dwords <= wave_size)?;
        let (mut lanes, mut taken) = (Vec::new(), Vec::new());
        let last = &mut self.last[usize::from(physical)];
        for _ in 0..dwords {
            let lane = match last.filter(|lane| lane.index + 1 < wave_size) {
                Some(lane) => Lane { index: lane.index + 1, ..lane },
                None if physical => {
                    // The highest, so that the allocator keeps the low ones; the frame lowering moves it down.
                    let register = machine.unused(SearchClass::Vgpr).next_back()?;
                    machine.take_lane_vgpr(register);
                    taken.push(register);
                    Lane { carrier: Carrier::Physical(register), index: 0 }
                }
                None => {
                    self.virtuals.push(self.next_virtual);
                    self.next_virtual = self.next_virtual.checked_add(1)?;
                    Lane { carrier: Carrier::Virtual(self.next_virtual - 1), index: 0 }
                }
            };
            lanes.push(*last.insert(lane));
        }
        rewriter.because_of(user, Reason::LanesAssigned { slot, spans: spans(&lanes) });
        place(rewriter, slot, &lanes, wave_size);
        code::make_live_everywhere(rewriter, &taken);
        Some(vacant.insert(lanes))
    }
}

/// Records that `slot` is in `lanes`.
pub fn place(rewriter: &mut Rewriter, slot: FrameIndex, lanes: &[Lane], wave_size: u32) {
    for (part, &Lane { carrier, index }) in (0..).zip(lanes) {
        let register = carrier.to_string().into();
        rewriter.place(slot, Place::Lane { part, register, lane: index, lanes: wave_size });
    }
}

/// A run of lanes in one VGPR.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Span {
    pub carrier: Carrier,
    pub first: u32,
    pub last: u32,
}

pub fn spans(lanes: &[Lane]) -> Vec<Span> {
    let runs = lanes.chunk_by(|a, b| a.carrier == b.carrier);
    runs.map(|run| Span { carrier: run[0].carrier, first: run[0].index, last: run[run.len() - 1].index })
        .collect()
}

impl From<Carrier> for NewOperand<'_, Register> {
    fn from(carrier: Carrier) -> Self {
        match carrier {
            Carrier::Physical(register) => register.into(),
            Carrier::Virtual(number) => Value::Virtual(number, None).into(),
        }
    }
}

impl fmt::Display for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        NewOperand::from(*self).fmt(f)
    }
}

impl serde::Serialize for Carrier {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { carrier, first, last } = self;
        let name =
            if let Carrier::Physical(register) = carrier { register.short() } else { carrier.to_string() };
        if first == last {
            write!(f, "lane {first} of {name}")
        } else {
            write!(f, "lanes {first}–{last} of {name}")
        }
    }
}
