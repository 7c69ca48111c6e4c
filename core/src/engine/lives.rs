//! What a document says of the values of a function: across a pair, or from pass to pass of a log.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Document, Journey, Origin, PassRun, Scrutiny, Shown};
use crate::check::track;
use crate::life::{Life, LifeEvidence, Lives, PlaceKind, ValueId, Variables, Why, check_size};
use crate::mir::{FrameIndex, Instruction};
use crate::report::{Analysis, Processor};

/// How far ahead of the allocator a dump that names variables is looked for.
const PASSES_BACK: usize = 3;

/// The lives of a function's values, for each pass of its input that allocates registers.
#[derive(Default)]
pub struct FunctionLives {
    /// In pipeline order.
    rounds: Vec<AllocatorRun>,
    journeys: Vec<Journey>,
    /// By the pass that makes a slot and its number there, the index of its journey.
    starts: FxHashMap<(usize, FrameIndex), usize>,
    /// By each number that a slot ever has, the indices of the journeys that have it.
    numbered: FxHashMap<FrameIndex, Vec<usize>>,
}

struct AllocatorRun {
    /// In a log, an index into [`Document::passes`].
    pass: Option<usize>,
    lives: Lives,
}

/// A value of one of those passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassValue {
    /// `None` in a pair.
    pub pass: Option<usize>,
    pub value: ValueId,
}

/// All that there is to say of a value.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Account {
    /// Code stands between backticks.
    pub sentence: String,
    #[serde(flatten)]
    pub life: Life,
    pub why: Option<Why>,
    /// Empty but in a log.
    pub stages: Vec<ValueStage>,
}

/// What one pass of a log did with a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ValueStage {
    /// An index into [`Document::passes`].
    pub pass: usize,
    /// The slot that this is about, by its number after the pass.
    pub slot: Option<FrameIndex>,
    /// Code stands between backticks.
    pub event: String,
}

impl Shown {
    /// `None` unless this is a pair in MIR whose before has virtual registers, and is past its PHIs.
    pub fn lives(&self) -> Option<Lives> {
        let mut lives = self.lives_before(None, self.config.definition.has("optnone"))?;
        self.variables().name(&mut lives);
        Some(lives)
    }

    /// Whether [`Self::lives`] is worth asking for. This is quick.
    pub fn may_have_lives(&self) -> bool {
        let code = || self.trace.before.code().map(|(_, instruction)| instruction);
        !matches!(self.origin, Origin::Assembly(..) | Origin::Lowered(_))
            && !self.is_lone()
            && code().any(Instruction::has_virtual_register)
            && !code().any(Instruction::is_phi)
    }

    fn variables(&self) -> Variables {
        Variables::of(&self.trace.before, &self.config.ir, self.config.target.and_then(|target| target.isa()))
    }

    fn lives_before(&self, rewriter: Option<&Lives>, is_fast: bool) -> Option<Lives> {
        let (before, after, config) = (&self.trace.before, &self.trace.after, &self.config);
        if !self.may_have_lives() {
            return None;
        }
        let target = config.target?;
        let analysis = Analysis::of_mir(before, config, None);
        let tracks = match &self.conflict {
            Some(conflict) => Err(conflict.clone()),
            None => check_size(&analysis).and_then(|()| track(before, after, config)),
        };
        let is_dump = before.properties().flag("isDump");
        // Which registers the fast allocator had does not show in those that it used.
        let hides_reserved = is_fast && is_dump && !config.definition.has_all_attributes();
        Lives::of(LifeEvidence {
            before: &analysis,
            after,
            tracks,
            reserved: if hides_reserved { None } else { target.reserved_registers(before, config) },
            limits: if target.gpu().is_some() && config.ir.function(before.name()).is_some() {
                config.limits(before)
            } else {
                Vec::new()
            },
            may_reserve_more: is_dump,
            rewriter,
            is_fast,
        })
    }
}

impl From<&Shown> for FunctionLives {
    fn from(shown: &Shown) -> Self {
        let rounds = shown.lives().map(|lives| AllocatorRun { pass: None, lives });
        Self { rounds: rounds.into_iter().collect(), ..Self::default() }
    }
}

impl Document {
    /// Runs the proof once for a pair, and for a log once for each allocator and each rewriter.
    pub fn lives(&self, index: usize) -> FunctionLives {
        let passes = self.passes(index);
        if passes.is_empty() {
            return self.show(index, None).map(|shown| FunctionLives::from(&shown)).unwrap_or_default();
        }
        // An allocator's choices show only in the rewriter that follows it, so the last pass comes first.
        let mut rounds: Vec<AllocatorRun> = Vec::new();
        for (pass, run) in passes
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, run)| run.allocates() && run.scrutiny == Scrutiny::Required)
        {
            let next = rounds.last().filter(|next| next.pass.is_some_and(|next| passes[next].rewrites()));
            let rewriter = if run.rewrites() { None } else { next.map(|next| &next.lives) };
            let shown = self.show(index, Some(pass)).ok();
            let lives = shown.and_then(|shown| shown.lives_before(rewriter, run.pass == "regallocfast"));
            rounds.extend(lives.map(|lives| AllocatorRun { pass: Some(pass), lives }));
        }
        rounds.reverse();
        let mut variables = self.variables_before_allocation(index, &passes);
        rounds.iter_mut().for_each(|round| variables.name(&mut round.lives));
        let journeys = if rounds.is_empty() { Vec::new() } else { self.journeys(index) };
        let mut lives = FunctionLives { rounds, journeys, ..FunctionLives::default() };
        for (at, journey) in lives.journeys.iter().enumerate() {
            lives.starts.entry((journey.stages[0].pass, journey.stages[0].slot)).or_insert(at);
            for stage in &journey.stages {
                let journeys = lives.numbered.entry(stage.slot).or_default();
                if journeys.last() != Some(&at) {
                    journeys.push(at);
                }
            }
        }
        lives
    }

    /// The debug instructions are taken out just ahead of the first allocator, perhaps before its own dump.
    fn variables_before_allocation(&self, index: usize, passes: &[PassRun]) -> Variables {
        let first = passes.iter().position(PassRun::allocates).unwrap_or(0);
        let mut earlier = (first.saturating_sub(PASSES_BACK)..=first).rev();
        let has_debug = |shown: &Shown| shown.trace.before.instructions().any(|(_, it)| it.is_debug());
        let stated = earlier.find_map(|pass| self.show(index, Some(pass)).ok().filter(has_debug));
        let shown = stated.or_else(|| self.show(index, Some(first)).ok());
        shown.map(|shown| shown.variables()).unwrap_or_default()
    }
}

impl FunctionLives {
    /// Those across a pass of a log or, without one, across the pair.
    pub fn across(&self, pass: Option<usize>) -> Option<&Lives> {
        self.rounds.iter().find(|round| round.pass == pass).map(|round| &round.lives)
    }

    /// Each pass that has lives, in pipeline order.
    pub fn rounds(&self) -> impl Iterator<Item = (Option<usize>, &Lives)> {
        self.rounds.iter().map(|round| (round.pass, &round.lives))
    }

    pub fn life(&self, PassValue { pass, value }: PassValue) -> Option<&Life> {
        self.across(pass)?.values.get(value.0 as usize)
    }

    pub fn account(&self, of: PassValue) -> Option<Account> {
        let (lives, life) = (self.across(of.pass)?, self.life(of)?);
        let (sentence, why) = (lives.sentence(of.value), lives.why(of.value));
        Some(Account { sentence, why, stages: self.follow(&life.name), life: life.clone() })
    }

    /// The values that went to a slot or a lane, the costliest first.
    pub fn spilled(&self) -> Vec<PassValue> {
        let mut spilled = self.matching(Life::is_spilled);
        let cost = |&value: &PassValue| self.life(value).map_or(0.0, |life| life.cost);
        spilled.sort_by(|a, b| cost(b).total_cmp(&cost(a)));
        spilled
    }

    /// By its virtual register, with or without the `%`, or by a variable that it holds.
    pub fn named(&self, name: &str) -> Vec<PassValue> {
        let register = format!("%{}", name.trim_start_matches('%'));
        let mut values = Vec::new();
        for found in self.matching(|life| life.name == register || life.variables.iter().any(|it| it == name))
        {
            let origin =
                self.life(found).and_then(|life| self.origin(found.pass, &life.name)).unwrap_or(found);
            if !values.contains(&origin) {
                values.push(origin);
            }
        }
        values
    }

    fn matching(&self, wanted: impl Fn(&Life) -> bool) -> Vec<PassValue> {
        let mut found = Vec::new();
        for (pass, lives) in self.rounds() {
            found.extend(
                lives.all().filter(|&value| wanted(lives.life(value))).map(|value| PassValue { pass, value }),
            );
        }
        found
    }

    /// The values in the slot that has this number after a pass, each as the pass that spilled it has it.
    pub fn held_by(&self, pass: Option<usize>, slot: FrameIndex) -> Vec<PassValue> {
        let mut origins = Vec::new();
        match pass {
            None => origins.push((None, slot)),
            Some(pass) => {
                let journeys = self.numbered.get(&slot).into_iter().flatten().map(|&at| &self.journeys[at]);
                let journeys = journeys.filter(|journey| journey.is_at(pass, slot));
                origins.extend(journeys.map(|it| (Some(it.stages[0].pass), it.stages[0].slot)));
            }
        }
        let mut values = Vec::new();
        for (pass, slot) in origins {
            let held = self.across(pass).map(|lives| lives.held_by(slot)).unwrap_or_default();
            values.extend(held.iter().map(|&value| PassValue { pass, value }));
        }
        values
    }

    /// The value that a virtual register of some pass of a log was cut from, with the pass that first split
    /// or placed it.
    pub fn origin(&self, pass: Option<usize>, name: &str) -> Option<PassValue> {
        let (mut found, mut name) = (None, name);
        for (at, lives) in self.rounds.iter().rev().map(|it| (it.pass, &it.lives)).filter(|it| it.0 <= pass) {
            if let Some(value) = lives.find_whole(name).filter(|&value| !lives.life(value).is_untouched()) {
                (found, name) = (Some(PassValue { pass: at, value }), &lives.life(value).name);
            }
        }
        found.or_else(|| {
            let mut later = self.rounds().filter(|(at, _)| *at > pass);
            later.find_map(|(pass, lives)| {
                Some(PassValue {
                    pass,
                    value: lives.find(name).filter(|&it| !lives.life(it).is_untouched())?,
                })
            })
        })
    }

    /// A virtual register's name, and those of all that it is cut into.
    pub fn family(&self, name: &str) -> BTreeSet<String> {
        let mut names = BTreeSet::from([name.to_owned()]);
        for (_, lives) in self.rounds() {
            let values: Vec<ValueId> = names.iter().filter_map(|name| lives.find(name)).collect();
            let pieces = values.into_iter().flat_map(|value| &lives.life(value).pieces);
            names.extend(pieces.filter_map(|piece| piece.virtual_register.clone()));
        }
        names
    }

    /// What each pass of a log does with a virtual register, until it is in registers, lanes or memory.
    pub fn follow(&self, name: &str) -> Vec<ValueStage> {
        let (mut stages, mut names) = (Vec::new(), vec![name.to_owned()]);
        for AllocatorRun { pass, lives } in &self.rounds {
            let Some(pass) = *pass else { continue };
            let (mut left, mut placed) = (Vec::new(), Vec::new());
            for name in names {
                let Some(value) = lives.find(&name).filter(|&value| !lives.life(value).is_untouched()) else {
                    left.push(name);
                    continue;
                };
                let life = lives.life(value);
                left.extend(life.pieces.iter().filter_map(|piece| piece.virtual_register.clone()));
                match &life.pieces[..] {
                    [only] if only.kind == PlaceKind::Register && only.virtual_register.is_none() => {
                        placed.push(format!("`{name}` becomes `{}`", only.place));
                    }
                    _ => stages.push(ValueStage { pass, slot: None, event: lives.sentence(value) }),
                }
                stages.extend(life.slots().flat_map(|slot| self.slot_stages(pass, slot)));
            }
            if !placed.is_empty() {
                stages.push(ValueStage { pass, slot: None, event: placed.join(", ") + "." });
            }
            let mut seen = FxHashSet::default();
            left.retain(|name| seen.insert(name.clone()));
            names = left;
        }
        stages.sort_by_key(|stage| stage.pass);
        stages
    }

    /// What becomes of a slot after the pass that made it.
    fn slot_stages(&self, pass: usize, slot: FrameIndex) -> Vec<ValueStage> {
        let Some(&at) = self.starts.get(&(pass, slot)) else { return Vec::new() };
        let journey = &self.journeys[at];
        let (mut stages, mut number) = (Vec::new(), slot);
        for stage in &journey.stages[1..] {
            let event = format!("Slot {}: {}.", number.0, stage.event);
            stages.push(ValueStage { pass: stage.pass, slot: Some(stage.slot), event });
            // The numbers that lanes get later are ours, not LLVM's.
            if journey.is_object_after(stage.pass) {
                number = stage.slot;
            }
        }
        stages
    }
}
