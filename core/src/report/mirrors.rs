//! Finds where the value in a slot is in a register too, so that pressure counts it once.
//!
//! A register mirrors a word of a slot from a store or reload until the register dies or the slot is
//! stored again. A copy passes that on, and a block starts with what holds on all the ways into it.

use super::code::{ReportCode, SlotMove, Touch, take_before, within};
use super::slots::{SlotWords, Slots};
use crate::flow::BitSet;
use crate::listing::Direction;

/// Where one register's worth of a slot is in a register too.
#[derive(Clone, Copy)]
pub(super) struct MirroredStretch {
    pub slot: usize,
    /// It is in a register after each instruction from `start` to just before `end`, and on the way into `end`.
    pub start: usize,
    pub end: usize,
    /// Whether the instruction at `end` ends it, rather than the end of the block before that.
    pub is_ended: bool,
}

/// Pairs of a unit and the word that it mirrors, in order.
type State = Vec<(u32, u32)>;

struct MirrorSweep<'a> {
    code: &'a ReportCode,
    slots: &'a Slots,
    /// The units that are last used at each position, in order.
    deaths: &'a [(u32, u32)],
    words: SlotWords<'a>,
    /// By unit.
    mirrored: Vec<Option<u32>>,
    /// By word: the units that mirror it, and since when some has.
    holders: Vec<(Vec<u32>, usize)>,
    /// The units that were given a word in this block.
    touched: Vec<u32>,
    stretches: Vec<MirroredStretch>,
}

pub(super) fn stretches(
    code: &ReportCode,
    slots: &Slots,
    live_out: &[BitSet],
    deaths: &[(u32, u32)],
) -> Vec<MirroredStretch> {
    let words = slots.words();
    let mut sweep = MirrorSweep {
        code,
        slots,
        deaths,
        mirrored: vec![None; code.unit_count()],
        holders: vec![(Vec::new(), 0); words.owners.len()],
        words,
        touched: Vec::new(),
        stretches: Vec::new(),
    };
    // By block: what holds on the way in, once some way has been seen, and what was found under that.
    let mut entering: Vec<Option<State>> = vec![None; code.blocks.len()];
    let mut found = vec![Vec::new(); code.blocks.len()];
    let mut is_stale = vec![false; code.blocks.len()];
    let Some(&entry) = code.graph.reverse_postorder.first() else { return Vec::new() };
    (entering[entry], is_stale[entry]) = (Some(State::new()), true);
    while is_stale.contains(&true) {
        for &block in &code.graph.reverse_postorder {
            if !std::mem::take(&mut is_stale[block]) {
                continue;
            }
            let mut leaving = sweep.run(block, entering[block].as_deref().unwrap_or_default());
            leaving.retain(|&(unit, _)| live_out[block].contains(unit));
            found[block] = std::mem::take(&mut sweep.stretches);
            for &next in &code.graph.successors[block] {
                let earlier = entering[next].as_ref().map(Vec::len);
                let state = entering[next].get_or_insert_with(|| leaving.clone());
                state.retain(|pair| leaving.binary_search(pair).is_ok());
                is_stale[next] |= earlier != Some(state.len());
            }
        }
    }
    found.concat()
}

impl MirrorSweep<'_> {
    fn run(&mut self, block: usize, entering: &[(u32, u32)]) -> State {
        let code = self.code;
        let positions = code.blocks[block].clone();
        let mut moves = within(&self.slots.moves, positions.clone(), |(_, each)| each.position());
        if entering.is_empty() && moves.is_empty() {
            return State::new();
        }
        let mut touches = code.touches_in(positions.clone());
        let mut copies = within(&code.copies, positions.clone(), |copy| copy.0);
        let mut deaths = within(self.deaths, positions.clone(), |death| death.0 as usize);
        for &(unit, word) in entering {
            self.set(unit, Some(word), positions.start);
        }
        let mut gained = Vec::new();
        for position in positions.clone() {
            for &(_, to, from) in take_before(&mut copies, position + 1, |copy| copy.0) {
                let pairs = to.iter().zip(from.iter());
                gained.extend(pairs.filter_map(|(to, from)| Some((to, self.mirrored[from as usize]?))));
            }
            for (slot, each) in take_before(&mut moves, position + 1, |(_, each)| each.position()) {
                self.read_move(*slot, each, &mut gained);
            }
            for touch in
                take_before(&mut touches, position + 1, Touch::position).iter().filter(|touch| touch.writes)
            {
                touch.units.iter().for_each(|unit| self.set(unit, None, position));
            }
            for (unit, word) in gained.drain(..) {
                self.set(unit, Some(word), position);
            }
            for &(_, unit) in take_before(&mut deaths, position + 1, |death| death.0 as usize) {
                self.set(unit, None, position);
            }
        }

        let ended = self.stretches.len();
        let mut leaving = State::new();
        for unit in std::mem::take(&mut self.touched) {
            leaving.extend(self.mirrored[unit as usize].map(|word| (unit, word)));
            self.set(unit, None, positions.end);
        }
        self.stretches[ended..].iter_mut().for_each(|stretch| stretch.is_ended = false);
        leaving.sort_unstable();
        leaving
    }

    fn read_move(&mut self, slot: usize, each: &SlotMove, gained: &mut Vec<(u32, u32)>) {
        let words = self.words.of(slot, each);
        if each.direction == Direction::Store {
            for word in words.clone() {
                while let Some(&unit) = self.holders[word as usize].0.last() {
                    self.set(unit, None, each.position());
                }
            }
        }
        // A register of several words goes by its first.
        if let Some(register) = each.register {
            let step = (words.len() / register.count() as usize).max(1);
            gained.extend(register.iter().zip(words.step_by(step)));
        }
    }

    fn set(&mut self, unit: u32, word: Option<u32>, position: usize) {
        if let Some(old) = std::mem::replace(&mut self.mirrored[unit as usize], word) {
            let (units, start) = &mut self.holders[old as usize];
            units.retain(|&other| other != unit);
            if units.is_empty() && *start < position {
                let slot = self.words.owners[old as usize];
                self.stretches.push(MirroredStretch { slot, start: *start, end: position, is_ended: true });
            }
        }
        if let Some(new) = word {
            let (units, start) = &mut self.holders[new as usize];
            if units.is_empty() {
                *start = position;
            }
            units.push(unit);
            self.touched.push(unit);
        }
    }
}
