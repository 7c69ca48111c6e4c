//! The registers that calls and returns read and write without naming them.

use smallvec::SmallVec;

use crate::flow::BitSet;
use crate::listing::{FrameConvention, Units};
use crate::report::{ReportCode, Touch, live_out, within};

/// The position of a call or a tail call, and the argument registers that hold something there.
pub(super) type Passable = (usize, SmallVec<[Units; 16]>);

/// Sets of the registers that carry arguments and results, each known by a bit.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Prepared {
    /// They hold something, whichever way control came.
    defined: u64,
    /// On some path, they were written and have not been read since.
    unread: u64,
}

struct PassingRegisters<'a> {
    frame: &'a FrameConvention,
    all: Vec<Units>,
}

/// Makes each call read the arguments that were set up for it and write the results that are read after
/// it, and each return read its results. `exits` are the positions at which control leaves the function, in
/// order, each with whether it returns.
pub(super) fn add_touches(
    code: &mut ReportCode,
    frame: &FrameConvention,
    exits: &[(usize, bool)],
) -> Vec<Passable> {
    let mut all: Vec<Units> =
        frame.arguments.iter().copied().flatten().chain(frame.results).copied().collect();
    all.sort_by_key(|units| units.first);
    all.dedup();
    let registers = PassingRegisters { frame, all };
    let mut at_end = vec![Prepared { defined: u64::MAX, unread: 0 }; code.blocks.len()];
    let (mut added, mut passable) = (Vec::new(), Vec::new());
    let mut is_reached = vec![false; code.blocks.len()];
    code.graph.reverse_postorder.iter().for_each(|&block| is_reached[block] = true);
    let unreached = (0..code.blocks.len()).filter(|&block| !is_reached[block]);
    // Arguments are set up shortly before their call, so what comes round a loop does not matter.
    for block in code.graph.reverse_postorder.iter().copied().chain(unreached) {
        let entering = code.graph.predecessors[block].iter().map(|&from| at_end[from]);
        let mut state = entering.fold(Prepared { defined: u64::MAX, unread: 0 }, |a, b| Prepared {
            defined: a.defined & b.defined,
            unread: a.unread | b.unread,
        });
        let positions = code.blocks[block].clone();
        let mut touches = code.touches_in(positions.clone()).iter().peekable();
        let calls = within(&code.calls, positions.clone(), |&at| at).iter().map(|&at| (at, false));
        for (position, returns) in calls.chain(within(exits, positions, |exit| exit.0).iter().copied()) {
            while let Some(touch) = touches.next_if(|touch| touch.position() <= position) {
                registers.apply(touch, &mut state);
            }
            if returns {
                let results = registers.members(state.unread & state.defined & registers.set(frame.results));
                added.extend(results.map(|units| Touch::new(position, units, false)));
                continue;
            }
            added.extend(registers.arguments(state).map(|units| Touch::new(position, units, false)));
            passable.push((position, registers.members(state.defined).collect()));
            state = Prepared { defined: registers.set(frame.results), unread: 0 };
        }
        touches.for_each(|touch| registers.apply(touch, &mut state));
        at_end[block] = state;
    }
    for &position in &code.calls {
        added.extend(frame.results.iter().map(|&units| Touch::new(position, units, true)));
    }
    code.touches.extend(added);
    code.touches.sort_by_key(|touch| (touch.position(), touch.writes));
    passable.sort_by_key(|each| each.0);
    passable
}

impl PassingRegisters<'_> {
    fn bit(&self, register: Units) -> u64 {
        self.all.binary_search_by_key(&register.first, |units| units.first).map_or(0, |at| 1 << at)
    }

    fn set(&self, registers: &[Units]) -> u64 {
        registers.iter().fold(0, |set, &register| set | self.bit(register))
    }

    fn members(&self, set: u64) -> impl Iterator<Item = Units> {
        (0..).zip(&self.all).filter(move |(at, _)| set >> at & 1 == 1).map(|(_, &units)| units)
    }

    fn apply(&self, touch: &Touch, state: &mut Prepared) {
        let bit = self.bit(touch.units);
        if touch.writes {
            (state.defined, state.unread) = (state.defined | bit, state.unread | bit);
        } else {
            state.unread &= !bit;
        }
    }

    /// Of each list, the last register that was written for nothing else, and those before it.
    fn arguments(&self, state: Prepared) -> impl Iterator<Item = Units> {
        self.frame.arguments.iter().flat_map(move |list| {
            let last = list.iter().rposition(|&units| state.unread & state.defined & self.bit(units) != 0);
            let passed = &list[..last.map_or(0, |last| last + 1)];
            passed.iter().copied().filter(move |&units| state.defined & self.bit(units) != 0)
        })
    }
}

/// Takes back the results that nothing reads, and gives the units that are live into each block.
pub(super) fn drop_unread_results(code: &mut ReportCode) -> Vec<BitSet> {
    let mut live = live_out(code);
    let mut is_kept = vec![true; code.touches.len()];
    for (touch, is_kept) in code.touches.iter().zip(&mut is_kept).rev() {
        let live = &mut live[code.block_at(touch.position())];
        if touch.writes && !live.contains(touch.units.first) {
            *is_kept = code.calls.binary_search(&touch.position()).is_err();
        }
        for unit in touch.units.iter() {
            if touch.writes {
                live.remove(unit);
            } else {
                live.insert(unit);
            }
        }
    }
    let mut is_kept = is_kept.into_iter();
    code.touches.retain(|_| is_kept.next() == Some(true));
    live
}
