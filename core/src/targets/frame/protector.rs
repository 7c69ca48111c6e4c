//! Which objects a stack protector keeps next to its guard, so that an overflow meets nothing else first.
//!
//! MIR does not record that, and `llc` reading it back mixes them with the rest. So it is worked out again
//! from the function's `alloca`s.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::guard;
use super::reason::Protected;
use crate::mir::types::{Type, split_name};
use crate::mir::{FrameIndex, ObjectKind, StackObject};
use crate::targets::Config;
use crate::trace::{Cause, Rewriter};

/// From this size on an array counts as large, unless the function says otherwise.
const BUFFER_BYTES: i64 = 8;

/// Nearest to the guard first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Risk {
    LargeArray,
    SmallArray,
    AddressTaken,
}

struct Alloca<'a> {
    name: &'a str,
    /// 0 if it is chosen at run time.
    bytes: i64,
    risk: Option<Risk>,
}

/// What a function's IR does with its values.
#[derive(Default)]
struct Uses<'a> {
    named: FxHashSet<&'a str>,
    /// Those that go anywhere but into the address of a load or store.
    escaping: FxHashSet<&'a str>,
}

/// Moves the objects at risk to the front, and leaves the others in their order.
pub fn put_protected_first(objects: &mut [StackObject], config: &Config, rewriter: &mut Rewriter) {
    let Some(guard) = guard(rewriter.function()) else { return };
    let mut risks = risks(objects, config);
    risks.remove(&guard);
    objects.sort_by_key(|object| risks.get(&object.index).map(|&risk| (risk, object.index)).ok_or(()));
    for object in objects {
        if let Some(&risk) = risks.get(&object.index) {
            rewriter.because(Cause::slot(object.index), Protected { slot: object.index, risk });
        }
    }
}

fn risks(objects: &[StackObject], config: &Config) -> FxHashMap<FrameIndex, Risk> {
    let uses = Uses::of(config.definition.body());
    let rule = Rule::of(config);
    let allocas: Vec<_> = config.definition.body().filter_map(|line| rule.alloca(line, &uses)).collect();
    let mut locals: Vec<_> = objects.iter().filter(|object| object.kind != ObjectKind::SpillSlot).collect();
    locals.sort_by_key(|object| object.index);
    // Objects are numbered as their `alloca`s stood. Merging two leaves a gap, and may move the one that stays.
    let is_in_order = (0..).zip(&locals).all(|(nth, object)| object.index.id() == nth);
    let by_name: FxHashMap<_, _> = allocas.iter().map(|it| (it.name[1..].trim_matches('"'), it)).collect();
    let mut by_size: FxHashMap<i64, Vec<&Alloca>> = FxHashMap::default();
    let is_numbered = |alloca: &&Alloca| alloca.name[1..].starts_with(|it: char| it.is_ascii_digit());
    for alloca in allocas.iter().rev().filter(is_numbered).filter(|it| uses.named.contains(it.name)) {
        by_size.entry(alloca.bytes).or_default().push(alloca);
    }
    let mut risks = FxHashMap::default();
    for object in locals {
        let nth = allocas.get(object.index.id() as usize).filter(|it| it.bytes == object.size);
        let alloca = match by_name.get(object.name.as_str()) {
            Some(&named) => Some(named),
            None if is_in_order => nth,
            None => by_size.get_mut(&object.size).and_then(Vec::pop),
        };
        risks.extend(alloca.and_then(|alloca| Some((object.index, alloca.risk?))));
    }
    risks
}

struct Rule<'a> {
    config: &'a Config,
    is_strong: bool,
    buffer_bytes: i64,
}

impl<'a> Rule<'a> {
    fn of(config: &'a Config) -> Self {
        let definition = &config.definition;
        let stated = definition.attribute("stack-protector-buffer-size").and_then(|bytes| bytes.parse().ok());
        let is_strong = definition.has("sspstrong") || definition.has("sspreq");
        Self { config, is_strong, buffer_bytes: stated.unwrap_or(BUFFER_BYTES) }
    }

    fn alloca<'b>(&self, line: &'b str, uses: &Uses) -> Option<Alloca<'b>> {
        let (name, rest) = split_name(line);
        if !name.starts_with('%') {
            return None;
        }
        let text = rest.strip_prefix(" = alloca ")?;
        let (kind, rest) = Type::read(text, &self.config.ir).unwrap_or_default();
        let count =
            rest.strip_prefix(", i").and_then(|rest| rest.split([' ', ',']).nth(1)).filter(|it| *it != "1");
        let count = count.map(|count| count.parse::<i64>().ok());
        // Without a strong protector only arrays of bytes count, and on Apple's systems any that stands alone.
        let is_any_array =
            self.is_strong || text.starts_with('[') && self.config.triple.value.contains("apple");
        let length = match count {
            Some(count) => Some(count.unwrap_or(i64::MAX)),
            None if is_any_array => kind.array,
            None => kind.byte_array,
        };
        let risk = match length {
            Some(length) if length >= self.buffer_bytes => Some(Risk::LargeArray),
            _ if !self.is_strong => None,
            Some(_) => Some(Risk::SmallArray),
            None => uses.escaping.contains(name).then_some(Risk::AddressTaken),
        };
        let bytes = count.unwrap_or(Some(1)).map_or(0, |count| kind.bytes.saturating_mul(count).max(1));
        Some(Alloca { name, bytes, risk })
    }
}

impl<'a> Uses<'a> {
    fn of(body: impl Iterator<Item = &'a str>) -> Self {
        let (mut uses, mut pending) = (Self::default(), Vec::new());
        let mut sources: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for line in body.filter(|line| !line.starts_with('#') && !line.contains("; preds = ")) {
            let (result, rest) = split_name(line);
            let code = rest.strip_prefix(" = ").unwrap_or(line);
            uses.named.extend(values(code));
            let (opcode, operands) = code.split_once(' ').unwrap_or((code, ""));
            match opcode {
                "load" | "ret" | "atomicrmw" | "alloca" => {}
                "store" => {
                    pending.extend(values(operands.rsplit_once(", ptr ").map_or("", |(value, _)| value)))
                }
                "getelementptr" => {
                    let operands = operands.split_once(", ptr ").map_or("", |(_, rest)| rest);
                    match values(operands).count() {
                        1 => sources.entry(result).or_default().extend(values(operands)),
                        _ => pending.extend(values(operands)),
                    }
                }
                "select" | "phi" | "bitcast" | "addrspacecast" => {
                    sources.entry(result).or_default().extend(values(operands));
                }
                _ if operands.contains("@llvm.lifetime.") || operands.contains("@llvm.dbg.") => {}
                _ => pending.extend(values(operands)),
            }
        }
        while let Some(value) = pending.pop() {
            if uses.escaping.insert(value) {
                pending.extend(sources.remove(value).into_iter().flatten());
            }
        }
        uses
    }
}

fn values(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('%').map(|(at, _)| split_name(&text[at..]).0)
}
