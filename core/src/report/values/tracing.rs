//! Traces each store back to where its value was made, and each reload on to its use.

use arcstr::ArcStr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{self, Binding};
use super::flow::{CodePoint, ContentOrigin, HeldContent, ValueFlow, WordLocation};
use super::names::{NameId, VariableNames};
use super::partition::Partition;
use super::sources::SourceFiles;
use super::{Naming, assignment};
use crate::listing::Direction;
use crate::report::{Analysis, ReportCode, SlotMove};

/// The search for what made a merged value looks at no more than this many merges.
const MOST_MERGES: usize = 64;
/// The search for a reload's use looks at no more than this many instructions.
const FARTHEST_USE: usize = 400;

/// Where a value was made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Birth {
    At(usize),
    /// It arrived in the register with this unit.
    Argument(u32),
}

/// What one store or reload moves.
#[derive(Clone, Default)]
pub(super) struct TracedMove {
    pub variables: Vec<ArcStr>,
    pub birth: Option<Birth>,
    pub used_at: Option<usize>,
    /// An index into [`TracedValues::labels`].
    pub label: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ValueLabel {
    pub name: ArcStr,
    pub naming: Naming,
}

pub(super) struct TracedValues {
    /// One for each of [`Slots::spills`](crate::report::Slots::spills).
    pub moves: Vec<TracedMove>,
    pub labels: Vec<ValueLabel>,
    /// For each register that was asked about, the variable that it holds.
    pub registers: Vec<Option<ArcStr>>,
}

struct Tracer<'a> {
    analysis: &'a Analysis<'a>,
    sources: &'a SourceFiles,
    flow: ValueFlow<'a>,
    names: VariableNames,
    spills: Vec<&'a (usize, SlotMove)>,
    /// By spill, the words of its slot: as a store leaves them, or as a reload finds them.
    contents: Vec<Vec<HeldContent>>,
    makers: FxHashMap<HeldContent, Option<HeldContent>>,
}

/// `registers` are units whose values are to be named too, each at a position.
pub(super) fn trace(analysis: &Analysis, sources: &SourceFiles, registers: &[(u32, usize)]) -> TracedValues {
    let code = &*analysis.code;
    let mut flow = ValueFlow::new(analysis);
    let of_mir: Option<Vec<Binding>> = analysis.ir.as_ref().map(|ir| bindings::of_mir(analysis, ir));
    let mut names =
        VariableNames::ask(of_mir.as_deref().unwrap_or(&code.bindings), &analysis.slots, &mut flow);
    let spills: Vec<_> = analysis.slots.spills().collect();
    let mut contents = Vec::with_capacity(spills.len());
    for (slot, each) in &spills {
        let point = match each.direction {
            Direction::Store => CodePoint::after(code, each.position()),
            Direction::Reload => CodePoint::before(code, each.position()),
        };
        contents.push(
            flow.words(*slot, each).filter_map(|word| flow.content(WordLocation(word), point)).collect(),
        );
    }
    let held: Vec<_> = registers
        .iter()
        .map(|&(unit, position)| flow.content(WordLocation(unit), CodePoint::after(code, position)))
        .collect();
    flow.settle();
    names.settle(&flow);

    let mut tracer =
        Tracer { analysis, sources, flow, names, spills, contents, makers: FxHashMap::default() };
    let mut traces = TracedValues {
        moves: vec![TracedMove::default(); tracer.spills.len()],
        labels: Vec::new(),
        registers: held.into_iter().map(|content| tracer.name_of_register(content?)).collect(),
    };
    let mut numbers = FxHashMap::default();
    for web in tracer.webs() {
        let label = tracer.trace_web(&web, &mut traces.moves);
        let number = *numbers.entry(label).or_insert_with_key(|label| {
            traces.labels.push(label.clone());
            traces.labels.len() - 1
        });
        web.iter().for_each(|&at| traces.moves[at].label = number);
    }
    traces
}

impl Tracer<'_> {
    /// A web is the stores that some reloads may see, with those reloads. It is one spilled value, where a slot
    /// may hold several in turn.
    fn webs(&self) -> Vec<Vec<usize>> {
        let member = |spill: usize| self.flow.content_count() + spill as u32;
        let mut webs = Partition::default();
        let mut seen = FxHashSet::default();
        let mut previous: Vec<Option<usize>> = vec![None; self.analysis.slots.slots.len()];
        for (at, &&(slot, each)) in self.spills.iter().enumerate() {
            // An update in place keeps to its web, and so does a reload that no edge leads to, as in a landing pad.
            if let Some(earlier) = previous[slot].replace(at)
                && (self.contents[at].is_empty() || self.spills[earlier].1.position() == each.position())
            {
                webs.join(member(at), member(earlier));
            }
            let mut pending = self.contents[at].clone();
            while let Some(content) = pending.pop() {
                webs.join(content.0, member(at));
                if matches!(self.flow.cause(content), ContentOrigin::Merge { .. }) && seen.insert(content) {
                    pending.extend(self.flow.inputs(content));
                }
            }
        }
        let mut found: Vec<Vec<usize>> = Vec::new();
        let mut numbers = FxHashMap::default();
        for at in 0..self.spills.len() {
            let number = *numbers.entry(webs.find(member(at))).or_insert(found.len());
            found.resize_with(found.len().max(number + 1), Vec::new);
            found[number].push(at);
        }
        found
    }

    fn trace_web(&mut self, web: &[usize], traced: &mut [TracedMove]) -> ValueLabel {
        let analysis = self.analysis;
        let depth = |each: &SlotMove| analysis.loop_depth(analysis.code.block_at(each.position()));
        let stores =
            web.iter().map(|&at| &self.spills[at].1).filter(|each| each.direction == Direction::Store);
        let deepest = stores.map(depth).max().unwrap_or(0);
        let (mut mentions, mut births) = (Vec::new(), Vec::new());
        for &at in web {
            let each = self.spills[at].1;
            let names = self.names_of_move(at);
            traced[at].variables = self.spell(&names);
            traced[at].birth = self.contents[at].first().copied().and_then(|content| self.birth(content));
            if each.direction == Direction::Reload {
                traced[at].used_at = first_use(&analysis.code, &each);
                mentions.extend(names);
            } else if depth(&each) == deepest {
                // A pointer that a loop advances starts as some variable, but does not stay that.
                mentions.extend(names);
                births.extend(traced[at].birth);
            }
        }
        let names = self.names.rank(mentions);
        let birth = births.into_iter().max_by_key(|&birth| self.merit(birth));
        let variables = self.spell(&names[..names.len().min(1)]);
        for &at in web {
            traced[at].birth = traced[at].birth.or(birth);
            if traced[at].variables.is_empty() {
                traced[at].variables.clone_from(&variables);
            }
        }
        let uses = web.iter().map(|&at| traced[at].used_at.unwrap_or(self.spills[at].1.position()));
        let hottest_use = uses.max_by_key(|&position| self.merit(Birth::At(position)));
        let label = self.name(names.first().copied(), birth).or_else(|| self.describe(birth, hottest_use));
        let slot = analysis.slots.slots[self.spills[web[0]].0].index;
        let label = label
            .unwrap_or_else(|| ValueLabel { name: format!("slot {}", slot.0).into(), naming: Naming::Slot });
        if label.naming == Naming::Source {
            for &at in web {
                traced[at].variables.insert(0, label.name.trim_end_matches("[]").into());
            }
        }
        label
    }

    fn names_of_move(&mut self, at: usize) -> Vec<NameId> {
        let mut names = Vec::new();
        for nth in 0..self.contents[at].len() {
            let content = self.contents[at][nth];
            let is_store = self.spills[at].1.direction == Direction::Store;
            let maker = if is_store { self.maker(content) } else { None };
            let own = match (self.names.of(content, &self.flow), maker) {
                ([], Some(maker)) => self.names.of_root(maker),
                (own, _) => own,
            };
            for &name in own {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        names
    }

    fn name_of_register(&mut self, content: HeldContent) -> Option<ArcStr> {
        let birth = self.birth(content);
        let maker = self.maker(content);
        let named = self.names.of(content, &self.flow).first().or_else(|| self.names.of_root(maker?).first());
        Some(self.name(named.copied(), birth)?.name)
    }

    fn spell(&self, names: &[NameId]) -> Vec<ArcStr> {
        let mut spelt: Vec<ArcStr> = Vec::new();
        for &id in names {
            let name = &self.names.variable(id).name;
            if !spelt.contains(name) {
                spelt.push(name.clone());
            }
        }
        spelt
    }

    /// The debug info's name if it is the function's own; else the source's; else that of an inlined function.
    fn name(&self, stated: Option<NameId>, birth: Option<Birth>) -> Option<ValueLabel> {
        let stated = stated.filter(|&id| !self.names.is_vague(id));
        let label = |id| ValueLabel { name: self.names.label(id), naming: Naming::DebugInfo };
        if let Some(own) = stated.filter(|&id| !self.names.variable(id).is_inlined) {
            return Some(label(own));
        }
        let assigned = || {
            let Birth::At(position) = birth? else { return None };
            let source = self.analysis.own_source_at(position)?;
            let name = assignment::target(self.sources.text_of(source)?, source.column as usize)?;
            Some(ValueLabel { name: name.into(), naming: Naming::Source })
        };
        assigned().or(stated.map(label))
    }

    /// What to call a value that has no name.
    fn describe(&self, birth: Option<Birth>, used_at: Option<usize>) -> Option<ValueLabel> {
        let line = |name: String| ValueLabel { name: name.into(), naming: Naming::Line };
        match birth {
            Some(Birth::Argument(unit)) => {
                let name = format!("argument in {}", self.analysis.code.register_name(unit));
                Some(ValueLabel { name: name.into(), naming: Naming::Argument })
            }
            Some(Birth::At(position)) if let Some(source) = self.analysis.own_source_at(position) => {
                Some(line(format!("value from {source}")))
            }
            // What is hoisted out of a loop loses its line.
            _ => Some(line(format!("value for {}", self.analysis.source_at(used_at?)?))),
        }
    }

    fn birth(&mut self, content: HeldContent) -> Option<Birth> {
        let maker = self.maker(content)?;
        self.birth_of(maker)
    }

    fn birth_of(&self, root: HeldContent) -> Option<Birth> {
        let code = &self.analysis.code;
        match self.flow.cause(root) {
            // The lines above an excerpt may have written any register.
            ContentOrigin::Entry if !code.coverage.is_excerpt => {
                Some(Birth::Argument(self.flow.location(root).0))
            }
            ContentOrigin::Write { position, from: None } => Some(Birth::At(position as usize)),
            _ => None,
        }
    }

    /// The root of a content or, if that is a merge, the one among its inputs that tells most about it.
    fn maker(&mut self, content: HeldContent) -> Option<HeldContent> {
        let root = self.flow.root(content);
        if let Some(&known) = self.makers.get(&root) {
            return known;
        }
        let (mut merges, mut leaves) = (Vec::new(), Vec::new());
        let mut sort = |root: HeldContent, merges: &mut Vec<HeldContent>| match self.birth_of(root) {
            Some(birth) => leaves.push((self.merit(birth), root)),
            None if merges.len() < MOST_MERGES && !merges.contains(&root) => merges.push(root),
            None => {}
        };
        sort(root, &mut merges);
        let mut next = 0;
        while let Some(&merge) = merges.get(next) {
            for &input in self.flow.inputs(merge).iter().take(MOST_MERGES) {
                sort(self.flow.root(input), &mut merges);
            }
            next += 1;
        }
        // Of equals, the nearest.
        let maker = leaves.into_iter().rev().max_by_key(|&(merit, _)| merit).map(|(_, leaf)| leaf);
        self.makers.insert(root, maker);
        maker
    }

    /// An update in a loop tells more than the first value, and code with a line more than code without.
    fn merit(&self, birth: Birth) -> (u32, bool) {
        let Birth::At(position) = birth else { return (0, false) };
        let depth = self.analysis.loop_depth(self.analysis.code.block_at(position));
        (depth, self.analysis.own_source_at(position).is_some())
    }
}

/// The first instruction to do more with a reloaded value than copy it, as long as control has one way to go.
fn first_use(code: &ReportCode, reload: &SlotMove) -> Option<usize> {
    let Some(register) = reload.register else { return Some(reload.position()) };
    let mut holders: Vec<u32> = register.iter().collect();
    let mut block = code.block_at(reload.position());
    let mut position = reload.position() + 1;
    for _ in 0..FARTHEST_USE {
        if position == code.blocks[block].end {
            let [next] = code.graph.successors[block][..] else { return None };
            (block, position) = (next, code.blocks[next].start);
            continue;
        }
        let touches = code.touches_in(position..position + 1);
        let is_read = touches
            .iter()
            .any(|touch| !touch.writes && touch.units.iter().any(|unit| holders.contains(&unit)));
        for touch in touches.iter().filter(|touch| touch.writes) {
            holders.retain(|unit| !touch.units.iter().contains(unit));
        }
        match code.copy_at(position) {
            Some((_, to, _)) if is_read => holders.extend(to.iter()),
            _ if is_read => return Some(position),
            _ if holders.is_empty() => return None,
            _ => {}
        }
        position += 1;
    }
    None
}
